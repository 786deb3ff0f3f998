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
            pkgs.pkg-config # CMakeLists.txt needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # CMakeLists.txt looks for ZLIB
          ];

          hardeningDisable = [ "fortify" ]; # CMakeLists.txt is a CMake project
        };
      });
    };
}
