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
            export GEM_HOME="$PWD/.gems"
            export PATH="$PATH:$GEM_HOME/bin"
          '';
        };
      });
    };
}
