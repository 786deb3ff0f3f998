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
          services = pkgs.callPackage ./services.nix {
            servers.redis = {
              port = 6379;
              env.REDIS_URL = "redis://localhost:6379/2"; # the project names REDIS_URL
            };
          };
        in
        {
          default = pkgs.mkShell {
            packages = [
              pkgs.nodejs # package.json describes a Node package
              pkgs.redis # package.json depends on ioredis, and .env.example:1 expects a local server
            ];

            shellHook = ''
              root=$(pwd -P); while [[ $root && ! -f $root/flake.nix ]]; do root=''${root%/*}; done
              [[ $root''${DEV_SHELL_ROOT-} ]] || echo "No flake.nix here or above, so the shell keeps its files here. Set DEV_SHELL_ROOT to move them." >&2
              export PROJECT_ROOT=$(realpath -m "''${DEV_SHELL_ROOT:-''${root:-.}}")
              export PATH="${services}/bin:$PATH" SERVICES_ROOT="$PROJECT_ROOT"
              eval "$(services env)"
            '';
          };
        }
      );
    };
}
