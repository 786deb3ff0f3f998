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
              users = [ { name = "shop"; } ]; # the project names shop
              databases = [ "shop" ]; # the project names shop
              extensions = [ "pg_trgm" ]; # the project names pg_trgm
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
              [[ $root''${DEV_SHELL_ROOT-} ]] || echo "No flake.nix here or above, so the shell keeps its files here. Set DEV_SHELL_ROOT to move them." >&2
              export PROJECT_ROOT=$(realpath -m "''${DEV_SHELL_ROOT:-''${root:-.}}")
              unset PYTHONPATH
              # A virtual environment on this Python. One that you made yourself is never changed.
              venv="$PROJECT_ROOT/.venv" python=$(realpath "$(type -P python3)")
              if [[ -e $venv && ! -e $venv/.made-for && ! $venv/bin/python -ef $python ]]; then
                echo "$venv is on another Python, so this shell uses $venv-nix. Delete it to have just one." >&2
                venv+=-nix
              fi
              if [[ ! -e $venv || -e $venv/.made-for && $(<"$venv/.made-for") != "$python $venv" ]]; then
                [[ ! -e $venv ]] || echo "$venv is out of date, and is made again. Install your packages anew." >&2
                rm -rf "$venv" && mkdir -p "$venv" && echo '*' >"$venv/.gitignore" && touch "$venv/.made-for"
                "$python" -m venv "$venv" && echo "$python $venv" >"$venv/.made-for"
              fi
              export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH
              export PATH="${services}/bin:$PATH" SERVICES_ROOT="$PROJECT_ROOT"
              eval "$(services env)"
            '';
          };
        }
      );
    };
}
