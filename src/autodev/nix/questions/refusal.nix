# Fails with nixpkgs' own words when an attribute cannot be used.
{ path, system }:
nixpkgs:
let
  pkgs = import nixpkgs {
    inherit system;
    config = { };
    overlays = [ ];
  };
  package = builtins.foldl' (set: name: set.${name}) pkgs path;
in
builtins.seq (package.drvPath or (throw "it is not a package")) null
