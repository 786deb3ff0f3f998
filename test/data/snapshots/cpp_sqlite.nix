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
            pkgs.ninja # CMakePresets.json builds with Ninja
            pkgs.pkg-config # CMakeLists.txt looks for PkgConfig
          ];

          buildInputs = [
            pkgs.sqlite # CMakeLists.txt asks pkg-config for it
          ];

          hardeningDisable = [ "fortify" ]; # CMakeLists.txt is a CMake project
        };
      });
    };
}
