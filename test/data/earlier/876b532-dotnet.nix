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
          dotnet = pkgs.dotnet-sdk;
        in
        {
          default = pkgs.mkShell {
            packages = [
              dotnet # global.json asks for SDK 8.0.100 with rollForward latestFeature
            ];

            env.DOTNET_ROOT = "${dotnet}/share/dotnet";
          };
        }
      );
    };
}
