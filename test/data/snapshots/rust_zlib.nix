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
            pkgs.cargo # Cargo.toml describes a Rust project
            pkgs.rustc # goes with cargo
            pkgs.pkg-config # build.rs needs z, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # build.rs links z
          ];

          hardeningDisable = [ "fortify" ]; # build.rs links z
        };
      });
    };
}
