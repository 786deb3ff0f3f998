{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.11";

  outputs =
    { nixpkgs, ... }:
    let
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "aarch64-darwin"
      ];
      forAllSystems = f: nixpkgs.lib.genAttrs systems (system: f nixpkgs.legacyPackages.${system});
    in
    {
      devShells = forAllSystems (pkgs: {
        default = pkgs.mkShell {
          packages = [
            pkgs.ghc # roundtrip.cabal is Haskell
            pkgs.cabal-install # roundtrip.cabal is a Cabal project
            pkgs.pkg-config # roundtrip.cabal needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # roundtrip.cabal depends on zlib
          ];

          hardeningDisable = [ "fortify" ]; # roundtrip.cabal depends on zlib
        };
      });
    };
}
