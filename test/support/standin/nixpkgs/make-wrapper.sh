makeWrapper() {
  local program=$1 wrapper=$2 lines= flags=
  shift 2
  while [ $# -gt 0 ]; do
    case $1 in
      --set) lines+="export $2=$(printf %q "$3")"$'\n'; shift 3 ;;
      --set-default) lines+="export $2=\${$2-$(printf %q "$3")}"$'\n'; shift 3 ;;
      --prefix) lines+="export $2=$(printf %q "$4")\${$2:+$3\$$2}"$'\n'; shift 4 ;;
      --suffix) lines+="export $2=\${$2:+\$$2$3}$(printf %q "$4")"$'\n'; shift 4 ;;
      --unset) lines+="unset $2"$'\n'; shift 2 ;;
      --add-flags) flags+=" $2"; shift 2 ;;
      --argv0) shift 2 ;;
      --inherit-argv0 | --resolve-argv0) shift ;;
      *) echo "makeWrapper does not understand $1" >&2; return 1 ;;
    esac
  done
  mkdir -p "${wrapper%/*}"
  rm -f "$wrapper"
  printf '#!%s\n%sexec %q%s "$@"\n' "$BASH" "$lines" "$program" "$flags" >"$wrapper"
  chmod +x "$wrapper"
}

wrapProgram() {
  local hidden=${1%/*}/.${1##*/}-wrapped
  mv "$1" "$hidden"
  makeWrapper "$hidden" "$@"
}
