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
          php = pkgs.php.withExtensions ({ enabled, all }: enabled ++ [ all.xsl ]);
        in
        {
          default = pkgs.mkShell {
            packages = [
              php # composer.json requires PHP ^8.3
              php.packages.composer # composer.json is installed by Composer
            ];
          };
        }
      );
    };
}
