# The package set: the rows of packages.toml, over the rest of nixpkgs' names, which evaluate and cannot be built.
{ lib, data, pkgs, twin }:
let
  inherit (lib) escapeShellArg optionalAttrs optionalString;
  words = text: lib.filter (word: word != "") (lib.splitString " " text);
  attrsOf = text: map (attr: lib.getAttrFromPath (lib.splitString "." attr) pkgs) (words text);

  # A row, with its defaults and what the installer knows of it. `build` makes its package: the view, then `script`.
  complete = attr: given:
    let
      row = { pname = lib.last (lib.splitString "." attr); programs = row.pname; } // given // data.builds.${attr} or { } // {
        inherit attr build meta;
      };
      main = lib.head (lib.splitString "=" (lib.head (words row.programs ++ [ "*" ])));
      meta = optionalAttrs (main != "*") { mainProgram = main; }
        // optionalAttrs (row.unfree or false) { unfree = true; }
        // optionalAttrs (row.linux or false) { platforms = lib.platforms.linux; }
        // optionalAttrs (row.insecure or false && !data.older) { knownVulnerabilities = [ "This release has reached its end of life." ]; };
      wrapping = lib.mapAttrsToList (name: value: "--set-default ${name} ${escapeShellArg value}") row.defaults or { }
        ++ lib.optional (row ? path) "--suffix PATH : ${lib.makeBinPath (attrsOf row.path)}";
      build = { script ? "", hook ? row.hook or "", ... }@more:
        let
          attrs = { inherit (row) pname version; propagatedBuildInputs = attrsOf row.propagates or ""; }
            // removeAttrs more [ "script" "hook" ] // { meta = meta // more.meta or { }; };
        in
        if !row ? view then twin.lacking attr attrs
        else twin.make (attrs // {
          buildCommand = ''
            [ -d ${row.view} ] || { ${twin.refuse attr "it is not installed. Run scripts/twin-env ${attr}"}; }
            prefix=${row.prefix}
            source ${./make-wrapper.sh}
            cp -a ${row.view} $out
            find $out -type f -exec sed -i "s|$prefix|$out|g" {} +
            ${script}
            ${optionalString (wrapping != [ ]) "for program in $out/bin/*; do wrapProgram $program ${toString wrapping}; done"}
            ${optionalString (hook != "") "mkdir -p $out/nix-support; echo ${escapeShellArg hook} | sed s,@out@,$out,g >$out/nix-support/setup-hook"}
          '';
        });
    in
    row;

  rows = lib.mapAttrs complete data.table;
  under = parent: lib.listToAttrs (lib.concatMap
    (attr: lib.optional (lib.hasPrefix "${parent}." attr) (lib.nameValuePair (lib.removePrefix "${parent}." attr) rows.${attr}))
    (lib.attrNames rows));
  recipes = import ./recipes.nix { inherit lib pkgs twin rows; } // import ./python.nix { inherit lib pkgs twin; modules = under "pythonModules"; };

  packageOf = row:
    if row ? removed && !(data.older && row ? view) then throw row.removed
    else (recipes.${row.recipe or ""} or (_: row.build { })) row;
  entries = lib.concatMap
    (row: let value = packageOf row; in map (attr: { path = lib.splitString "." attr; inherit value; }) ([ row.attr ] ++ words row.aliases or ""))
    (lib.filter (row: !lib.hasPrefix "pythonModules." row.attr) (lib.attrValues rows));

  # Puts entries into a set, and those with a longer path into its members.
  place = set: entries: set // lib.mapAttrs
    (name: found:
      if lib.length (lib.head found).path == 1 then (lib.head found).value
      else place set.${name} or { } (map (entry: entry // { path = lib.tail entry.path; }) found))
    (lib.groupBy (entry: lib.head entry.path) entries);

  systems = { x = [ "x86_64-linux" ]; a = [ "aarch64-linux" ]; d = lib.platforms.darwin; };
  listed = attr: node:
    let
      field = lib.elemAt (lib.splitString "\t" node);
      has = letter: text: lib.match ".*${letter}.*" text != null;
    in
    if lib.isAttrs node then
      optionalAttrs (node ? "") (listed attr node."") // lib.mapAttrs (name: listed "${attr}.${name}") (removeAttrs node [ "" ])
    else if has "t" (field 2) then throw "'${attr}' has been removed"
    else twin.lacking attr {
      name = lib.replaceStrings [ " " "@" "/" "~" ] [ "-" "" "-" "-" ] (field 0 + optionalString (field 1 != "") "-${field 1}");
      pname = field 0;
      version = field 1;
      meta = {
        unfree = has "u" (field 2);
        broken = has "b" (field 2);
        knownVulnerabilities = lib.optional (has "i" (field 2)) "nixpkgs marks this release as insecure.";
        platforms = lib.concatMap (letter: lib.optionals (has letter (field 3)) systems.${letter}) (lib.attrNames systems);
      };
    };

  all = place (lib.mapAttrs listed data.catalog) entries;
  each = names: f: lib.listToAttrs (map f (lib.filter (name: data.table ? ${name}) names));
  numbered = prefix: lib.genList (n: "${prefix}${toString n}") 30;
in
all
// each (numbered "python3") (name: lib.nameValuePair "${name}Packages" pkgs.${name}.pkgs)
// each (numbered "nodejs_") (name: lib.nameValuePair "nodejs-slim_${lib.removePrefix "nodejs_" name}" pkgs.${name}.slim)
// {
  python3Packages = pkgs.python3.pkgs;
  nodejs-slim = pkgs.nodejs.slim;
  phpPackages = all.phpPackages or { } // pkgs.php.packages;
  phpExtensions = all.phpExtensions or { } // pkgs.php.extensions;
  dotnetCorePackages = all.dotnetCorePackages // {
    combinePackages = paths: pkgs.symlinkJoin { inherit paths; pname = "dotnet"; version = "combined"; meta.mainProgram = "dotnet"; };
  };

  # Faults that nixpkgs has somewhere, under names that tests can count on.
  # Free itself, and refused for what it depends on.
  terraform-wrapper = twin.make { pname = "terraform-wrapper"; version = "1.0"; buildInputs = [ pkgs.terraform ]; };
  broken-tool = twin.make { pname = "broken-tool"; version = "0.1"; meta.broken = true; };
  unbuildable-tool = twin.make { pname = "unbuildable-tool"; version = "0.1"; buildCommand = "echo 'it does not compile' >&2; exit 1"; };
  # Another package on each kind of system, whose `meta` knows nothing of the other.
  split-tool = twin.make { pname = "split-tool"; version = "0.1"; meta = {
    description = "Tool for\n two systems";
    platforms = if pkgs.stdenv.hostPlatform.isLinux then lib.platforms.linux else lib.platforms.darwin;
  }; };
  # An error that tryEval cannot catch.
  aborting-tool = abort "this package's expression is faulty";
}
