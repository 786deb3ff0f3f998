# Packages under their real names, with versions and refusals like those of nixpkgs 26.11.
{ lib, host, pkgs }:
let
  inherit (pkgs) standIn;
  words = text: lib.filter (word: lib.isString word && word != "") (lib.split "[ \n]+" text);
  tool = pname: version: commands: standIn { inherit pname version; commands = words commands; };
  library = pname: version: modules: headers: link: more:
    standIn ({ inherit pname version link; commands = [ ]; modules = words modules; headers = words headers; } // more);
  linuxOnly = { meta.platforms = lib.platforms.linux; };
  insecure = { meta.knownVulnerabilities = [ "This release has reached its end of life." ]; };
  # The member of a family that the host has answers for itself.
  unlessHost = command: line: reply: if lib.hasPrefix "${line}." (host.versions.${command} or "") then null else reply;

  python = line: patch:
    let
      modules = lib.genAttrs [ "pip" "pytest" "requests" "setuptools" "virtualenv" "numpy" "tox" "coverage" ] (pname: standIn {
        inherit pname;
        name = "python${line}-${pname}-1.0";
        version = "1.0";
        propagatedBuildInputs = [ self ];
      });
      self = standIn {
        pname = "python3";
        version = "${line}.${patch}";
        commands = [ "python3" "python" "python${line}" ];
        reply = unlessHost "python3" line "Python ${line}.${patch}";
        passthru = {
          pkgs = modules;
          pythonVersion = line;
          executable = "python${line}";
          interpreter = "${self}/bin/python${line}";
          withPackages = choose: self.buildEnv.override { extraLibs = choose modules; };
          buildEnv.override = { extraLibs ? [ ], makeWrapperArgs ? [ ] }: pkgs.buildEnv {
            name = "${self.name}-env";
            paths = [ self ] ++ extraLibs;
            nativeBuildInputs = [ pkgs.makeWrapper ];
            postBuild = "for program in $out/bin/*; do wrapProgram $program ${toString makeWrapperArgs}; done";
          };
        };
      };
    in
    self;

  node = line: rest: more:
    let
      version = "${line}.${rest}";
      slim = standIn ({ inherit version; pname = "nodejs-slim"; commands = [ "node" ]; reply = unlessHost "node" line "v${version}"; } // more);
    in
    pkgs.symlinkJoin {
      inherit version;
      pname = "nodejs";
      paths = [ slim (tool "npm" "10.9.2" "npm npx") ];
      meta = { mainProgram = "node"; } // more.meta or { };
    };

  jdk = version:
    let
      self = standIn {
        inherit version;
        pname = "openjdk";
        commands = words "java javac jar";
        reply = "openjdk version \"${version}\"";
        extra = "mkdir -p $out/lib/openjdk; ln -s $out/bin $out/lib/openjdk/bin";
        passthru.home = "${self}/lib/openjdk";
      };
    in
    self;

  go = version: standIn { inherit version; pname = "go"; commands = [ "go" "gofmt" ]; reply = "go version go${version}"; };
  labelled = pname: version: commands: reply: standIn { inherit pname version; commands = words commands; reply = "${reply} ${version}"; };

  php = version:
    let
      extensions = lib.genAttrs (words "apcu gd imagick intl mbstring redis xdebug xsl") (name: tool "php-${name}" version "");
      unwrapped = tool "php" version "php";
      extended = chosen: pkgs.symlinkJoin {
        inherit version;
        pname = "php-with-extensions";
        paths = [ unwrapped ];
        postBuild = "# ${toString chosen}";
        meta.mainProgram = "php";
        passthru = {
          inherit unwrapped extensions;
          packages.composer = tool "composer" "2.9.5" "composer";
          withExtensions = choose: extended (choose { enabled = chosen; all = extensions; });
        };
      };
    in
    extended [ ];
in
with pkgs;
{
  bash = tool "bash" "5.3p9" "bash sh";
  bashInteractive = bash;
  coreutils = tool "coreutils" "9.11" ''
    basename cat chmod cmp comm cp cut date dirname echo env expr false head id install ln ls mkdir mktemp mv nproc od
    printenv printf pwd readlink realpath rm rmdir seq sleep sort stat tail tee test timeout touch tr true uname uniq wc yes
  '';
  diffutils = tool "diffutils" "3.12" "diff";
  findutils = tool "findutils" "4.10.0" "find xargs";
  gawk = tool "gawk" "5.4.0" "awk";
  gnugrep = tool "gnugrep" "3.12" "grep";
  gnumake = tool "gnumake" "4.4.1" "make";
  gnused = tool "gnused" "4.9" "sed";
  gnutar = tool "gnutar" "1.35" "tar";
  gzip = tool "gzip" "1.14" "gzip";
  patch = tool "patch" "2.8" "patch";
  gcc = tool "gcc-wrapper" "15.2.0" "gcc cc g++ c++ cpp ar as ld nm objcopy objdump ranlib strip" // { cc = library "gcc" "15.2.0" "" "" "" { }; };
  clang = tool "clang-wrapper" "21.1.8" "clang clang++";

  python311 = python "3.11" "15";
  python312 = python "3.12" "13";
  python313 = python "3.13" "13";
  python314 = python "3.14" "4";
  python3 = python313;
  python3Packages = python3.pkgs;
  python311Packages = python311.pkgs;
  python312Packages = python312.pkgs;
  python313Packages = python313.pkgs;
  poetry = tool "poetry" "2.3.2" "poetry";
  uv = tool "uv" "0.11.8" "uv";

  nodejs_20 = node "20" "20.2" insecure;
  nodejs_22 = node "22" "23.1" { };
  nodejs_24 = node "24" "16.0" { };
  nodejs = nodejs_24;
  corepack = tool "corepack" "0.34.7" "corepack pnpm yarn";
  pnpm = pnpm_10;
  pnpm_10 = labelled "pnpm" "10.33.0" "pnpm" "";
  yarn = labelled "yarn" "1.22.22" "yarn" "";

  jdk17 = jdk "17.0.19";
  jdk21 = jdk "21.0.11";
  jdk25 = jdk "25.0.3";
  jdk = jdk21;
  gradle = labelled "gradle" "8.14.4" "gradle" "Gradle";
  maven = labelled "maven" "3.9.12" "mvn" "Apache Maven";
  sbt = labelled "sbt" "1.12.9" "sbt" "sbt runner version:\n";
  scala = labelled "scala" "3.3.7" "scala" "Scala code runner version";

  cargo = tool "cargo" "1.95.0" "cargo";
  rustc = tool "rustc-wrapper" "1.95.0" "rustc rustdoc";
  clippy = tool "clippy" "1.95.0" "cargo-clippy clippy-driver";
  rustfmt = tool "rustfmt" "1.95.0" "rustfmt cargo-fmt";
  rustup = tool "rustup" "1.29.0" "rustup cargo rustc";
  rust-analyzer = tool "rust-analyzer" "2026-04-27" "rust-analyzer";
  rustPlatform.bindgenHook = tool "rust-bindgen-hook" "1" "";
  rustPlatform.rustLibSrc = tool "rust-lib-src" "1.95.0" "";

  go_1_25 = go "1.25.11";
  go_1_26 = go "1.26.4";
  go = go_1_26;
  julia = tool "julia" "1.12.6" "julia";
  julia-bin = tool "julia-bin" "1.12.6" "julia";
  ruby = tool "ruby" "3.4.9" "ruby bundle gem rake";
  perl = tool "perl" "5.42.0" "perl prove";
  php83 = php "8.3.31";
  php84 = php "8.4.22";
  php = php84;
  phpPackages = pkgs.php.packages;
  zig = tool "zig" "0.16.0" "zig";
  dotnet-sdk = dotnet-sdk_8;
  dotnet-sdk_8 = dotnetCorePackages.sdk_8_0;
  dotnet-sdk_9 = dotnetCorePackages.sdk_9_0;
  dotnetCorePackages = {
    sdk_8_0 = labelled "dotnet-sdk-wrapped" "8.0.422" "dotnet" "";
    sdk_9_0 = labelled "dotnet-sdk-wrapped" "9.0.315" "dotnet" "";
    combinePackages = paths: symlinkJoin { inherit paths; pname = "dotnet"; version = "combined"; meta.mainProgram = "dotnet"; };
  };

  cmake = tool "cmake" "4.1.2" "cmake ctest";
  cowsay = tool "cowsay" "3.8.4" "cowsay";
  curl = tool "curl" "8.19.0" "curl";
  git = tool "git" "2.53.0" "git";
  hello = standIn { pname = "hello"; version = "2.12.3"; before = "[ $# = 0 ] && echo 'Hello, world!' && exit"; };
  jq = tool "jq" "1.8.1" "jq";
  just = tool "just" "1.50.0" "just";
  meson = standIn { pname = "meson"; version = "1.10.2"; propagatedBuildInputs = [ python3 ]; };
  ninja = tool "ninja" "1.13.2" "ninja";
  postgresql = tool "postgresql" "17.10" "psql postgres initdb pg_ctl";
  protobuf = tool "protobuf" "34.1" "protoc";
  redis = tool "redis" "8.6.3" "redis-cli redis-server";
  ripgrep = tool "ripgrep" "15.1.0" "rg";
  ruff = tool "ruff" "0.15.12" "ruff";
  strace = standIn ({ pname = "strace"; version = "7.0"; } // linuxOnly);
  which = tool "which" "2.23" "which";
  # It sees only the shell's own modules, as the real one does.
  pkg-config = standIn { pname = "pkg-config-wrapper"; version = "0.29.2"; commands = [ "pkg-config" ]; before = "export PKG_CONFIG_LIBDIR=/nonexistent"; };

  alsa-lib = library "alsa-lib" "1.2.15.3" "alsa" "alsa/asoundlib.h" "" linuxOnly;
  file = library "file" "5.47" "libmagic" "magic.h" "" { commands = [ "file" ]; };
  libffi = library "libffi" "3.5.2" "libffi" "ffi.h" "-lffi" { };
  libiconv = library "libiconv" "1.19" "" "" "" { };
  libpq = library "libpq" "18.4" "libpq" "libpq-fe.h" "" { passthru.pg_config = tool "pg_config" "18.4" "pg_config"; };
  libsodium = library "libsodium" "1.0.21" "libsodium" "sodium.h" "" { };
  libxml2 = library "libxml2" "2.15.2" "libxml-2.0" "" "" { };
  libyaml = library "libyaml" "0.2.5" "yaml-0.1" "yaml.h" "" { };
  openssl = library "openssl" "3.6.2" "openssl libssl libcrypto" "openssl/ssl.h" "-lssl -lcrypto" { commands = [ "openssl" ]; };
  sqlite = library "sqlite" "3.51.2" "sqlite3" "sqlite3.h" "-lsqlite3" { commands = [ "sqlite3" ]; };
  zlib = library "zlib" "1.3.2" "zlib" "zlib.h" "-lz" { };

  terraform = standIn { pname = "terraform"; version = "1.15.7"; meta.unfree = true; };
  opentofu = tool "opentofu" "1.11.6" "tofu";
  # Free itself, and refused for what it depends on.
  terraform-wrapper = standIn { pname = "terraform-wrapper"; version = "1.0"; buildInputs = [ terraform ]; };
  broken-tool = standIn { pname = "broken-tool"; version = "0.1"; meta.broken = true; };
  unbuildable-tool = standIn { pname = "unbuildable-tool"; version = "0.1"; extra = "echo 'it does not compile' >&2; exit 1"; };
  # An error that tryEval cannot catch.
  aborting-tool = abort "this package's expression is faulty";

  darwin.apple_sdk = throw "darwin.apple_sdk has been removed as it was a legacy compatibility stub";
  exa = throw "'exa' has been removed because it is unmaintained upstream. Consider using 'eza', a maintained fork";
  eza = tool "eza" "0.23.4" "eza";
  go_1_23 = throw "Go 1.23 is end-of-life and 'go_1_23' has been removed. Please use a newer Go toolchain.";
  nodePackages = throw "nodePackages has been removed. Many packages are now available at the top level.";
  nodejs_18 = throw "Node.js 18.x has reached End-Of-Life and has been removed";
  pkgconfig = throw "'pkgconfig' has been renamed to/replaced by 'pkg-config'";
  python39 = throw "python39 has been removed, as it has reached its end of life";
}
