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
            pkgs.ruby_3_3 # .ruby-version pins Ruby 3.3
          ];

          shellHook = ''
            root=$(pwd -P); while [[ $root && ! -f $root/flake.nix ]]; do root=''${root%/*}; done
            [[ $root''${DEV_SHELL_ROOT-} ]] || echo "No flake.nix here or above, so the shell keeps its files here. Set DEV_SHELL_ROOT to move them." >&2
            export PROJECT_ROOT=$(realpath -m "''${DEV_SHELL_ROOT:-''${root:-.}}")
            export GEM_HOME="$PROJECT_ROOT/.gems"
            mkdir -p "$GEM_HOME" && echo '*' >"$GEM_HOME/.gitignore"
            export PATH="$PATH:$GEM_HOME/bin"
          '';
        };
      });
    };
}
