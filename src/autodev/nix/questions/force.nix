# Evaluates shells to their derivations, one system after another, and names each system on stderr as it begins.
# Applied to a flake's devShells. Null for `systems` or `names` is all of them.
{
  systems,
  except,
  names,
  # Null is the whole shell. Otherwise its lists, and in full only their packages of these names.
  pnames,
}:
shells:
let
  inherit (builtins)
    attrNames
    concatMap
    deepSeq
    elem
    filter
    foldl'
    isAttrs
    trace
    ;
  among = wanted: set: filter (name: wanted == null || elem name wanted) (attrNames set);
  listed = shell: concatMap (name: shell.${name} or [ ]) [ "nativeBuildInputs" "buildInputs" ];
  parts =
    shell:
    if pnames == null || !(shell ? nativeBuildInputs) then
      [ shell ]
    else
      filter (package: isAttrs package && (!(package ? pname) || elem package.pname pnames)) (listed shell);
  force = set: map (part: part.drvPath) (concatMap (name: parts set.${name}) (among names set));
in
foldl' (_: system: trace "autodev ${system}" (deepSeq (force shells.${system}) null)) null (
  filter (system: !elem system except) (among systems shells)
)
