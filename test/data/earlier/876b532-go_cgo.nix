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
            pkgs.go # go.mod requires Go 1.22 or later
            pkgs.pkg-config # adler.go needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # adler.go links zlib with cgo
          ];

          hardeningDisable = [ "fortify" ];

          env.GOTOOLCHAIN = "local";
        };
      });
    };
}
