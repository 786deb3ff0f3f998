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
            pkgs.vala # meson.build compiles vala, c
            pkgs.pkg-config # meson.build needs gtk4, which pkg-config finds
          ];

          buildInputs = [
            pkgs.gtk4 # meson.build depends on gtk4
          ];

          hardeningDisable = [ "fortify" ]; # meson.build is a Meson project

          shellHook = ''
            export XDG_DATA_DIRS="$GSETTINGS_SCHEMAS_PATH:$XDG_DATA_DIRS"
          '';
        };
      });
    };
}
