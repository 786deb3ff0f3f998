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
          jdk = pkgs.jdk;
        in
        {
          default = pkgs.mkShell {
            packages = [
              jdk # pom.xml is a Maven build
              pkgs.maven # pom.xml is a Maven build
            ];

            env.JAVA_HOME = jdk.home;
          };
        }
      );
    };
}
