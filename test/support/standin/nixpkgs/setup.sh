# The stand-in's stdenv. Like the real one, it orders PATH as: tools, the compiler, libraries, the basic programs.
_seen= _bins=

_activate() {
  local package next
  for package in "$@"; do
    [[ $_seen == *" $package "* ]] && continue
    _seen+=" $package "
    [ -d "$package/bin" ] && _bins+=${_bins:+:}$package/bin
    [ -d "$package/include" ] && export CPATH=${CPATH:+$CPATH:}$package/include
    [ -d "$package/lib/pkgconfig" ] && export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$package/lib/pkgconfig
    [ -f "$package/nix-support/setup-hook" ] && source "$package/nix-support/setup-hook"
    if [ -f "$package/nix-support/propagated" ]; then
      read -r next <"$package/nix-support/propagated"
      _activate $next
    fi
  done
  return 0
}

_activate ${nativeBuildInputs-} ${propagatedNativeBuildInputs-} ${_compiler-} ${buildInputs-} ${propagatedBuildInputs-} ${_basics-}
export PATH=$_bins
unset _seen _bins
