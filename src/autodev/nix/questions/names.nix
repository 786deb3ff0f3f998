# The attribute names of a package set, with none of them evaluated.
{ path, system }:
nixpkgs:
builtins.attrNames (builtins.foldl' (set: name: set.${name} or { }) nixpkgs.legacyPackages.${system} path)
