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
            pkgs.cmake # CMakeLists.txt is a CMake project
            pkgs.pkg-config # CMakeLists.txt needs Qt6Svg, which pkg-config finds
          ];

          buildInputs = [
            pkgs.qt6.qtsvg # CMakeLists.txt looks for Qt6
            pkgs.qt6.qtbase # CMakeLists.txt looks for Qt6
          ];

          hardeningDisable = [ "fortify" ]; # CMakeLists.txt is a CMake project

          env.QT_PLUGIN_PATH = pkgs.lib.makeSearchPathOutput "bin" pkgs.qt6.qtbase.qtPluginPrefix [
            pkgs.qt6.qtsvg
            pkgs.qt6.qtbase
          ];
        };
      });
    };
}
