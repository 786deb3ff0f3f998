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
            pkgs.zig_0_15 # .zigversion pins zig 0.15.2
            pkgs.pkg-config # build.zig needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # build.zig links z
          ];

          hardeningDisable = [ "fortify" ]; # build.zig links z
        };
      });
    };
}
