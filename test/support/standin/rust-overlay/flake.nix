{
  description = "A stand-in for rust-overlay";
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixpkgs-unstable";

  outputs =
    _:
    let
      overlay = final: _: {
        rust-bin =
          let
            toolchain = profile: version: final.lib.makeOverridable (_: final.symlinkJoin {
              pname = "rust-${profile}";
              inherit version;
              paths = map (pname: final.standIn { inherit pname version; reply = "${pname} ${version}"; }) [ "rustc" "cargo" ];
            }) { };
            release = version: { default = toolchain "default" version; minimal = toolchain "minimal" version; };
            latest = final.rustc.version;
            versionOf = channel:
              if builtins.match "[0-9]+\\.[0-9]+" channel != null then "${channel}.0"
              else if builtins.match "[0-9.]+" channel != null then channel
              else latest;
            fromRustupToolchain = { channel, profile ? "default", ... }: toolchain profile (versionOf channel);
          in
          {
            inherit fromRustupToolchain;
            stable = final.lib.genAttrs (builtins.genList (n: "1.${toString (70 + n)}.0") 26) release // { latest = release latest; };
            beta.latest = release latest;
            nightly.latest = release latest;
            selectLatestNightlyWith = choose: choose (release latest);
            fromRustupToolchainFile = file:
              let
                text = builtins.readFile file;
                bare = builtins.match "([^\r\n]+)\r?\n?" text;
              in
              fromRustupToolchain (if bare == null then (fromTOML text).toolchain else { channel = builtins.head bare; });
          };
      };
    in
    {
      overlays.default = overlay;
      overlays.rust-overlay = overlay;
    };
}
