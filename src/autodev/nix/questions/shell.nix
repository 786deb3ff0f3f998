# What one system's default shell holds, in the order in which stdenv builds PATH. Applied to a flake's devShells.
{ system }:
shells:
let
  inherit (builtins)
    attrNames
    concatMap
    filter
    genericClosure
    getContext
    hasContext
    isAttrs
    isList
    isString
    ;

  isPackage = value: isAttrs value && value.type or "" == "derivation";
  flatten = value: if isList value then concatMap flatten value else [ value ];
  values = names: set: flatten (map (name: set.${name} or [ ]) names);
  packagesIn = names: set: filter isPackage (values names set);
  text = value: if isString value then builtins.unsafeDiscardStringContext value else "";

  # The derivations that some strings or packages refer to.
  referred = concatMap (
    value:
    if isString value then
      attrNames (getContext value)
    else if isPackage value then
      [ (text value.drvPath) ]
    else
      [ ]
  );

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
      joined = referred (values [ "paths" ] package ++ values [ "pkgs" "chosenOutputs" ] made);
      used = referred (values scripts made);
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
      next = { package, ... }: map node (packagesIn (propagated ++ [ "paths" "unwrapped" ]) package);
    in
    map ({ package, ... }: describe package) (genericClosure {
      startSet = [ (node root) ];
      operator = next;
    });

  shell = shells.${system}.default;
  stdenv = if isAttrs (shell.stdenv or null) then shell.stdenv else { };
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
  standard = names: map (root: { direct = false; basic = true; packages = [ (describe root) ]; }) (packagesIn names stdenv);
  compiler = stdenv.cc or null;
  variables = removeAttrs (shell.drvAttrs or { }) (tools ++ libraries ++ [ "stdenv" "builder" "args" ]);
in
if !isAttrs shells || !isAttrs (shells.${system} or null) then
  { systems = if isAttrs shells then attrNames shells else [ ]; }
else if !shells.${system} ? default then
  { names = attrNames shells.${system}; }
else if !isPackage shell then
  { type = builtins.typeOf shell; }
else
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
    hooked = referred (values [ "shellHook" ] shell);
    used = referred (values (attrNames variables) variables);
  }
