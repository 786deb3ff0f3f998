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
            pkgs.pkg-config # svgsize.pro needs Qt6Core, which pkg-config finds
          ];

          buildInputs = [
            pkgs.qt6.qtbase # svgsize.pro is a qmake project for Qt 6
            pkgs.qt6.qtsvg # svgsize.pro adds it to QT
          ];

          hardeningDisable = [ "fortify" ]; # svgsize.pro is a qmake project for Qt 6

          env.QT_PLUGIN_PATH = pkgs.lib.makeSearchPathOutput "bin" pkgs.qt6.qtbase.qtPluginPrefix [
            pkgs.qt6.qtbase
            pkgs.qt6.qtsvg
          ];
        };
      });
    };
}
