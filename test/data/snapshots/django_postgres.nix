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
      devShells = forAllSystems (
        pkgs:
        let
          pythonLibraries = pkgs.lib.makeLibraryPath [
            pkgs.stdenv.cc.cc
            pkgs.zlib
          ];
          python = pkgs.python3.buildEnv.override {
            makeWrapperArgs = [
              "--prefix"
              "LD_LIBRARY_PATH"
              ":"
              pythonLibraries
            ];
          };
          services = pkgs.callPackage ./services.nix {
            servers.postgresql = {
              port = 5432;
              users = [ { name = "shop"; } ];
              databases = [ "shop" ];
              extensions = [ "pg_trgm" ];
              env = {
                PGHOST = "127.0.0.1";
                PGPORT = "5432";
              };
            };
          };
        in
        {
          default = pkgs.mkShell {
            packages = [
              python # requirements.txt describes a Python project
              pkgs.postgresql # requirements.txt depends on psycopg, and shop/settings.py:9 expects a local server
            ];

            shellHook = ''
              root=$(pwd -P); while [[ $root && ! -f $root/flake.nix ]]; do root=''${root%/*}; done
              export PROJECT_ROOT=$(realpath -m "''${DEV_SHELL_ROOT:-''${root:-.}}")
              export PATH="${services}/bin:$PATH" SERVICES_ROOT="$PROJECT_ROOT"
              eval "$(services env)"
            '';
          };
        }
      );
    };
}
