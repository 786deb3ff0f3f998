# What one system's shell holds, in the order in which stdenv builds PATH. Applied to a flake's devShells.
# The answer's `others` has the same for each of the further names that is a shell.
{
  system,
  name,
  others,
}:
shells:
let
  inherit (builtins)
    attrNames
    concatMap
    elem
    filter
    genericClosure
    getContext
    hasContext
    isAttrs
    isList
    isString
    replaceStrings
    ;

  isPackage = value: isAttrs value && value.type or "" == "derivation";
  flatten = value: if isList value then concatMap flatten value else [ value ];
  values = names: set: flatten (map (name: set.${name} or [ ]) names);
  packagesIn = names: set: filter isPackage (values names set);
  text = value: if isString value then builtins.unsafeDiscardStringContext value else "";

  # The outputs that some strings or packages refer to, named as their store paths are.
  referred = concatMap (
    value:
    let
      context = getContext value;
      named = drv: output: replaceStrings [ ".drv" ] [ (if output == "out" then "" else "-${output}") ] drv;
    in
    if isString value then
      concatMap (drv: map (named drv) (context.${drv}.outputs or [ "out" ])) (attrNames context)
    else if isPackage value then
      [ (text value.outPath) ]
    else
      [ ]
  );

  # stdenv lists a package by its development output, which alone has the headers and brings the others along.
  outputOr = name: package: if elem name (package.outputs or [ ]) then name else "out";
  isDevelopment = package: package.outputName or "out" == package.outputDev or (outputOr "dev" package);

  propagated = [
    "propagatedNativeBuildInputs"
    "propagatedBuildInputs"
  ];
  scripts = [
    "buildCommand"
    "text"
    "postBuild"
    "makeWrapperArgs"
  ];

  describe =
    package:
    let
      made = package.drvAttrs or package;
    in
    {
      name = text package.name;
      pname = text (package.pname or "");
      version = text (package.version or "");
      main = text (package.meta.mainProgram or "");
      output = package.outputName or "out";
      outputs = package.outputs or [ "out" ];
      bin = package.outputBin or (outputOr "bin" package);
      development = isDevelopment package;
      # Programs that have become packages of their own.
      apart = filter (name: package ? ${name}) [ "pg_config" ];
      joined = referred (filter isString (values [ "paths" ] package) ++ values [ "pkgs" "chosenOutputs" ] made);
      # The Android SDK links its parts into place as it is installed.
      used = referred (values (scripts ++ (if package.name == "androidsdk" then [ "installPhase" ] else [ ])) made);
      script = text (made.text or "");
    };

  # A package, then what it propagates or wraps.
  family =
    root:
    let
      node = package: {
        key = text package.outPath;
        inherit package;
      };
      brings = package: (if isDevelopment package then propagated else [ ]) ++ [ "paths" "unwrapped" ];
      next = { package, ... }: map node (packagesIn (brings package) package);
    in
    map ({ package, ... }: describe package) (genericClosure {
      startSet = [ (node root) ];
      operator = next;
    });

  tools = [
    "depsBuildBuild"
    "nativeBuildInputs"
    "propagatedNativeBuildInputs"
  ];
  libraries = [
    "buildInputs"
    "propagatedBuildInputs"
  ];
  listed = direct: map (root: { inherit direct; packages = family root; });
  settings = set: concatMap (name: map (value: [ name (text "${value}") ]) (filter refers (values [ name ] set))) (attrNames set);
  refers = value: isPackage value || isString value && hasContext value;

  contents =
    shell:
    let
      stdenv = if isAttrs (shell.stdenv or null) then shell.stdenv else { };
      standard = names: map (root: { direct = false; basic = true; packages = [ (describe root) ]; }) (packagesIn names stdenv);
      compiler = stdenv.cc or null;
      variables = removeAttrs (shell.drvAttrs or { }) (tools ++ libraries ++ [ "stdenv" "builder" "args" ]);
    in
    {
      drv = text shell.drvPath;
      system = shell.system or system;
      hook = text (shell.shellHook or "");
      variables = attrNames variables;
      strings = filter (value: isString value && value != "" && !hasContext value) (values (tools ++ libraries) shell);
      groups =
        listed true (packagesIn tools shell ++ filter isPackage (shell.config.devshell.packages or [ ]))
        ++ listed false (filter isPackage [ compiler ])
        ++ listed true (packagesIn libraries shell)
        ++ standard [ "initialPath" ];
      named = referred (filter isString (values (tools ++ libraries) shell));
      settings = settings (removeAttrs variables [ "shellHook" ] // (if isAttrs (variables.env or null) then variables.env else { }));
    };
  here = shells.${system};
  further = filter (other: isPackage (here.${other} or null)) others;
in
if !isAttrs shells || !isAttrs (shells.${system} or null) then
  { systems = if isAttrs shells then attrNames shells else [ ]; }
else if !here ? ${name} then
  { names = attrNames here; }
else if !isPackage here.${name} then
  { type = builtins.typeOf here.${name}; }
else
  contents here.${name}
  // {
    others = builtins.listToAttrs (map (other: { name = other; value = contents here.${other}; }) further);
  }
