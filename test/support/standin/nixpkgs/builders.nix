# stdenv and the functions that make packages. Refusals are worded as nixpkgs words them.
{ lib, system, config, host, pkgs }:
let
  inherit (lib) concatMapStrings escapeShellArg flatten optionalString;
  platform = lib.systems.elaborate system;
  dependencies = [ "nativeBuildInputs" "buildInputs" "propagatedBuildInputs" "propagatedNativeBuildInputs" ];

  refusal = attrs:
    let
      meta = attrs.meta or { };
      allowed = kind: listed: config."allow${kind}" or false || (config."allow${kind}Predicate" or (_: listed)) attrs;
    in
    if meta.unfree or false && !allowed "Unfree" (lib.elem (lib.getName attrs) (config.allowUnfreePackages or [ ])) then
      "has an unfree license (‘unfree’)\n\na) To temporarily allow unfree packages, set NIXPKGS_ALLOW_UNFREE."
    else if meta.broken or false && !config.allowBroken or false then
      "has problems:\n- broken: This package is broken."
    else if !lib.meta.availableOn platform attrs then
      "is not available on the requested hostPlatform:\n  hostPlatform.system = \"${system}\""
    else if meta.knownVulnerabilities or [ ] != [ ] && !allowed "Insecure" (lib.elem attrs.name (config.permittedInsecurePackages or [ ])) then
      "is marked as insecure\n\nKnown issues:\n - ${toString meta.knownVulnerabilities}"
    else
      null;

  checked = name: kind: values:
    if lib.all (value: lib.isDerivation value || !(lib.isAttrs value || lib.isFunction value)) (flatten values) then values
    else throw "Dependency is not of a valid type: element 1 of ${kind} for ${name}";

  # `buildCommand` runs with the host's basic programs, so that stdenv's own parts can be made this way too.
  make = given:
    let
      attrs = if lib.isFunction given then given (attrs // { finalPackage = package; }) else given;
      name = attrs.name or "${attrs.pname}-${attrs.version}";
      made = derivation (
        removeAttrs attrs [ "meta" "passthru" "env" ] // attrs.env or { }
        // lib.genAttrs dependencies (kind: checked name kind (attrs.${kind} or [ ]))
        // {
          inherit name system;
          outputs = [ "out" ];
          builder = host.bash;
          args = [ "-ec" ''
            source ${./setup.sh}
            PATH=${host.basics}
            eval "''${buildCommand-mkdir $out}"
            [ -z "$propagatedBuildInputs" ] || { mkdir -p $out/nix-support; echo $propagatedBuildInputs >$out/nix-support/propagated; }
          '' ];
        }
      );
      why = refusal (attrs // { inherit name; });
      guarded = value: if why == null then value else throw "Refusing to evaluate package '${name}' in ${toString ./packages.nix}:1 because it ${why}";
      package = attrs // attrs.passthru or { } // lib.genAttrs [ "out" "bin" "dev" "lib" ] (_: package) // {
        inherit name system;
        inherit (made) drvAttrs;
        type = "derivation";
        outputName = "out";
        meta = attrs.meta or { };
        drvPath = guarded made.drvPath;
        outPath = guarded made.outPath;
        override = _: package;
        overrideAttrs = change: make (attrs // (if lib.isFunction change then change attrs else change));
      };
    in
    package;

  script = name: text: ''
    printf '#!%s\n%s\n' ${host.bash} ${escapeShellArg text} >$out/bin/${escapeShellArg name}
    chmod +x $out/bin/${escapeShellArg name}
  '';

  # A package whose commands start the host's. `reply` is its answer to a question about its version, for when the
  # host has another version; without one the host's program answers.
  standIn = { pname, version, commands ? [ pname ], reply ? null, modules ? [ ], headers ? [ ], before ? "", extra ? "", ... }@attrs:
    let
      command = name:
        let
          real = host.programs.${name} or host.programs.${lib.head (lib.split "\\." name)} or null;
          answer = if reply == null then "${pname} ${version}" else reply;
        in
        script name ''
          ${before}
          ${optionalString (reply != null || real == null) ''case "$*" in --version | -version | version | --script-version | -v | -V) echo ${escapeShellArg answer}; exit ;; esac''}
          ${if real == null then ''echo "${name} is a stand-in: this machine does not have it" >&2; exit 69'' else ''exec ${escapeShellArg real} "$@"''}
        '';
      module = name: "printf 'Name: ${name}\\nDescription: stand-in\\nVersion: ${version}\\nLibs: ${attrs.link or ""}\\n' >$out/lib/pkgconfig/${name}.pc\n";
      header = name: ''
        mkdir -p "$(dirname $out/include/${name})"
        printf '#if __has_include_next(<${name}>)\n#include_next <${name}>\n#endif\n' >$out/include/${name}
      '';
    in
    make (removeAttrs attrs [ "commands" "reply" "modules" "headers" "before" "extra" ] // {
      meta = lib.optionalAttrs (commands != [ ]) { mainProgram = lib.head commands; } // attrs.meta or { };
      buildCommand = "mkdir -p $out/bin $out/lib/pkgconfig\n" + concatMapStrings command commands
        + concatMapStrings module modules + concatMapStrings header headers + extra;
    });

  stdenvWith = cc:
    let
      initialPath = with pkgs; [ coreutils findutils diffutils gnused gnugrep gawk gnutar gzip gnumake bash patch ];
      stdenv = make {
        name = "stdenv-stand-in";
        buildCommand = "mkdir $out; { echo _compiler=${toString cc} _basics=\\\"${toString initialPath}\\\"; cat ${./setup.sh}; } >$out/setup";
        passthru = platform // {
          inherit cc initialPath;
          hostPlatform = platform;
          buildPlatform = platform;
          mkDerivation = attrs: make (final: (if lib.isFunction attrs then attrs final else attrs) // { inherit stdenv; });
        };
      };
    in
    stdenv;

  shellWith = lib.makeOverridable ({ stdenv }: {
    __functor = _: { packages ? [ ], inputsFrom ? [ ], ... }@attrs:
      let
        merged = kind: attrs.${kind} or [ ] ++ flatten (lib.catAttrs kind inputsFrom);
      in
      stdenv.mkDerivation ({ name = "nix-shell"; } // removeAttrs attrs [ "packages" "inputsFrom" ] // lib.genAttrs dependencies merged // {
        nativeBuildInputs = packages ++ merged "nativeBuildInputs";
        shellHook = lib.concatStringsSep "\n" (lib.catAttrs "shellHook" (inputsFrom ++ [ attrs ]));
      });
  });
in
rec {
  inherit standIn;
  hostPlatform = platform;
  stdenv = stdenvWith pkgs.gcc;
  clangStdenv = stdenvWith pkgs.clang;
  stdenvNoCC = stdenvWith null;
  mkShell = shellWith { inherit stdenv; };
  mkShellNoCC = shellWith { stdenv = stdenvNoCC; };
  callPackage = file: given:
    let f = if lib.isFunction file then file else import file;
    in lib.makeOverridable f (builtins.intersectAttrs (builtins.functionArgs f) pkgs // given);

  runCommand = name: attrs: buildCommand: make (attrs // { inherit name buildCommand; });
  writeShellScriptBin = name: text: runCommand name { inherit text; meta.mainProgram = name; } "mkdir -p $out/bin\n${script name text}";
  fetchurl = _: throw "The stand-in nixpkgs downloads nothing";
  makeWrapper = runCommand "make-shell-wrapper-hook" { } "mkdir -p $out/nix-support; cp ${./make-wrapper.sh} $out/nix-support/setup-hook";
  makeBinaryWrapper = makeWrapper;
  buildEnv = symlinkJoin;
  symlinkJoin = { paths, postBuild ? "", ... }@attrs: make (removeAttrs attrs [ "postBuild" ] // {
    paths = map (path: "${path}") (flatten paths);
    buildCommand = ''
      for path in $paths; do
        (cd $path; find . -type d) | while read -r folder; do mkdir -p "$out/$folder"; done
        (cd $path; find . ! -type d) | while read -r file; do [ -e "$out/$file" ] || ln -s "$path/''${file#./}" "$out/$file"; done
      done
      ${postBuild}
    '';
  });
}
