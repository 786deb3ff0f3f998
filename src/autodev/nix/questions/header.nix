# What a flake says of itself before any input is fetched.
{ folder }:
let
  flake = import (/. + folder + "/flake.nix");
  outputs = flake.outputs or null;
  plain =
    value:
    if builtins.isAttrs value then
      builtins.listToAttrs (
        map (name: {
          # An attribute named outPath or __toString would stand for the whole set in JSON.
          name = if name == "outPath" || name == "__toString" then "${name} " else name;
          value = plain value.${name};
        }) (builtins.attrNames value)
      )
    else if builtins.isString value || builtins.isBool value then
      value
    else
      null;
in
if builtins.isAttrs flake then
  {
    type = "set";
    keys = builtins.attrNames flake;
    inputs = plain (flake.inputs or { });
    arguments = if builtins.isFunction outputs then builtins.attrNames (builtins.functionArgs outputs) else null;
  }
else
  { type = builtins.typeOf flake; }
