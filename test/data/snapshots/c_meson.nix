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
            pkgs.meson # meson.build is a Meson project
            pkgs.ninja # meson.build is a Meson project, which builds with Ninja
            pkgs.pkg-config # meson.build needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # meson.build depends on zlib
          ];

          hardeningDisable = [ "fortify" ]; # meson.build is a Meson project
        };
      });
    };
}
