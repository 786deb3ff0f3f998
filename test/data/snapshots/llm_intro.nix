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
          services = pkgs.callPackage ./services.nix {
            servers.ollama = {
              port = 11434;
              env.OLLAMA_HOST = "http://127.0.0.1:11434";
            };
          };
        in
        {
          default = pkgs.mkShell {
            packages = [
              jdk # build.sbt is an sbt build
              (pkgs.sbt.override { jre = jdk; }) # build.sbt is an sbt build
              pkgs.ollama # build.sbt depends on j-ollama
            ];

            env.JAVA_HOME = jdk.home;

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
