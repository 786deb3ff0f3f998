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
          loaderPath =
            if pkgs.stdenv.hostPlatform.isDarwin then "DYLD_FALLBACK_LIBRARY_PATH" else "LD_LIBRARY_PATH";
          pythonLibraries = pkgs.lib.makeLibraryPath [
            pkgs.stdenv.cc.cc
            pkgs.zlib
            pkgs.file
          ];
          python = pkgs.python312.buildEnv.override {
            makeWrapperArgs = [
              "--prefix"
              loaderPath
              ":"
              pythonLibraries
            ];
          };
        in
        {
          default = pkgs.mkShell {
            packages = [
              python # .python-version pins Python 3.12
              pkgs.uv # pyproject.toml configures uv
            ];

            buildInputs = [
              pkgs.file # pyproject.toml depends on python-magic
            ];

            env = {
              UV_PYTHON_DOWNLOADS = "never";
              UV_PYTHON_PREFERENCE = "only-system";
            };
          };
        }
      );
    };
}
