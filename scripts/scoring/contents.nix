# The packages of a dev shell, for judge.py. Applied to the shell's derivation.
shell:
let
  inherit (builtins) attrNames attrValues concatLists genericClosure getContext isList isString;

  leaves = value: if isList value then concatLists (map leaves value) else [ value ];
  packages = values: builtins.filter (value: value.type or "" == "derivation") (leaves values);

  # The names of the derivations that some strings refer to. A wrapper shows what it wraps and loads only in this way.
  mentioned = values: leaves (map (text: attrNames (getContext text)) (builtins.filter isString (leaves values)));
  named = path: builtins.parseDrvName (builtins.head (builtins.match "[^-]*-(.*)" (builtins.replaceStrings [ ".drv" ] [ "" ] (baseNameOf path))));

  item = package: {
    key = builtins.unsafeDiscardStringContext package.outPath;
    inherit package;
  };
  brought =
    { package, ... }:
    map item (packages [
      (package.propagatedBuildInputs or [ ])
      (package.propagatedNativeBuildInputs or [ ])
      (package.unwrapped or [ ])
      (package.paths or [ ])
    ]);
  facts = package: builtins.parseDrvName package.name // { program = package.meta.mainProgram or ""; };

  entry = root: {
    members =
      map ({ package, ... }: facts package) (genericClosure {
        startSet = [ (item root) ];
        operator = brought;
      })
      ++ map named (mentioned (root.paths or [ ]));
    loads = map named (mentioned [ (root.buildCommand or "") (root.postBuild or "") (root.text or "") ]);
  };
in
{
  derivation = shell.drvPath;
  listed = map entry (packages [ shell.nativeBuildInputs shell.buildInputs ]);
  standard = map facts (packages [ shell.stdenv.cc shell.stdenv.initialPath ]);
  loads = map named (mentioned (attrValues shell.drvAttrs));
}
