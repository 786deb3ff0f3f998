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
            pkgs.autoconf # configure.ac is an Autoconf project
            pkgs.automake # configure.ac needs Automake and aclocal
            pkgs.pkg-config # configure.ac needs zlib, which pkg-config finds
          ];

          buildInputs = [
            pkgs.zlib # configure.ac checks for z
          ];

          hardeningDisable = [ "fortify" ]; # configure.ac is an Autoconf project
        };
      });
    };
}
