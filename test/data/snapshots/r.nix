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
            pkgs.R # DESCRIPTION describes an R package
          ];

          shellHook = ''
            root=$(pwd -P); while [[ $root && ! -f $root/flake.nix ]]; do root=''${root%/*}; done
            [[ $root''${DEV_SHELL_ROOT-} ]] || echo "No flake.nix here or above, so the shell keeps its files here. Set DEV_SHELL_ROOT to move them." >&2
            export PROJECT_ROOT=$(realpath -m "''${DEV_SHELL_ROOT:-''${root:-.}}")
            export R_LIBS_USER="$PROJECT_ROOT/.r-library"
            mkdir -p "$R_LIBS_USER" && echo '*' >"$R_LIBS_USER/.gitignore"
          '';
        };
      });
    };
}
