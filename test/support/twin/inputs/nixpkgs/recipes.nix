# Packages that are more than their view. Each recipe takes a row of packages.toml, and the arguments that `override`
# takes in nixpkgs. In a script, $prefix is the build.
{ lib, pkgs, twin, rows }:
let
  triple = "x86_64-conda-linux-gnu";
  gcc = rows.gcc.prefix;
  sysroot = "${gcc}/${triple}/sysroot";

  # stdenv.cc.cc, as far as it goes on a loader path.
  runtime = rows.gcc.build { pname = "gcc"; script = "linkEntries $prefix/runtime $out/lib"; };

  compiler = { c, cxx, tools }: row:
    let
      wrap = kind: name: tool: ''
        { echo "#!$BASH"; echo "tool=(${tool}) kind=${kind} runtime=${runtime}/lib store=${builtins.storeDir}"; cat ${./cc-wrapper.sh}; } >$out/bin/${name}
        chmod +x $out/bin/${name}
      '';
    in
    row.build {
      meta.mainProgram = c;
      passthru = { cc = runtime; libc = pkgs.glibc; isGNU = c == "gcc"; isClang = c == "clang"; };
      script = ''
        mkdir $out/bin
        ${lib.concatStrings (lib.mapAttrsToList (wrap "cc") tools)}
        ${wrap "ld" "ld" "${gcc}/bin/${triple}-ld"}
        ln -s ${c} $out/bin/cc
        ln -s ${cxx} $out/bin/c++
        for name in addr2line ar as c++filt gcov gprof nm objcopy objdump ranlib readelf size strings strip ld.bfd; do
          ln -s ${gcc}/bin/${triple}-$name $out/bin/$name
        done
      '';
      hook = ''
        addCompilerFlags() {
          if [ -d $1/include ]; then export NIX_CFLAGS_COMPILE+=" -isystem $1/include"; fi
          if [ -d $1/lib ]; then export NIX_LDFLAGS+=" -L$1/lib"; fi
        }
        addEnvHooks 0 addCompilerFlags
        export NIX_CC=@out@ CC=${c} CXX=${cxx} AR=ar AS=as LD=ld NM=nm RANLIB=ranlib STRIP=strip OBJCOPY=objcopy OBJDUMP=objdump
        export TWIN_LIBC=${sysroot}/usr
      '';
    };
  clangFlags = "--target=${triple} --sysroot=${sysroot} --gcc-toolchain=${gcc}";

  onNode = node: row: row.build {
    script = "for program in $out/bin/*; do makeWrapper ${node}/bin/node $program --add-flags $(readlink -f $program); done";
  };
  wrapAll = arguments: "for program in $out/bin/*; do makeWrapper $(readlink -f $program) $program ${arguments}; done";

  # Its answers lead to the package, where the build's would lead to the headers of all its dependencies.
  pgConfig = row: package: twin.make {
    pname = "pg_config";
    inherit (row) version;
    meta.mainProgram = "pg_config";
    buildCommand = ''
      mkdir -p $out/bin
      printf '#!%s\nset -o pipefail\n%s\n' $BASH '${row.prefix}/bin/pg_config "$@" | ${pkgs.gnused}/bin/sed "s|${row.prefix}|${package}|g"' >$out/bin/pg_config
      chmod +x $out/bin/pg_config
    '';
  };
in
{
  gcc = compiler {
    c = "gcc";
    cxx = "g++";
    tools = lib.genAttrs [ "gcc" "g++" "cpp" ] (name: "$prefix/bin/${triple}-${name}");
  };
  clang = compiler {
    c = "clang";
    cxx = "clang++";
    tools = {
      clang = "$prefix/bin/clang --no-default-config ${clangFlags} -B${gcc}/${triple}/bin";
      "clang++" = "$prefix/bin/clang --driver-mode=g++ --no-default-config ${clangFlags} -B${gcc}/${triple}/bin";
    };
  };
  bindgenHook = row: row.build {
    hook = ''
      export LIBCLANG_PATH=${row.prefix}/lib
      addBindgenFlags() {
        export BINDGEN_EXTRA_CLANG_ARGS="--sysroot=${sysroot} -isystem ${row.prefix}/lib/clang/${lib.versions.major row.version}/include $NIX_CFLAGS_COMPILE"
      }
      _lastHooks+=" addBindgenFlags"
    '';
  };
  m4User = row: row.build { script = wrapAll "--set-default M4 $prefix/bin/m4"; };
  cowsay = row: row.build {
    script = ''
      modules=$(printf %s: $prefix/usr/lib/*/perl-base $prefix/usr/lib/*/perl5/* $prefix/usr/share/perl/*.*.*)
      makeWrapper $prefix/usr/bin/perl $out/bin/cowsay --add-flags $prefix/usr/games/cowsay \
        --set PERL5LIB $modules --set COWPATH $prefix/usr/share/cowsay/cows
    '';
  };
  git = row: row.build { script = wrapAll "--set-default GIT_SSL_CAINFO /etc/ssl/certs/ca-certificates.crt"; };

  # With the machine's own authorities too, or a shell that holds it could not reach a mirror.
  cacert = row: row.build {
    script = ''
      mkdir -p $out/etc/ssl/certs
      cat $prefix/ssl/cacert.pem $(find /etc/ssl/certs/ca-certificates.crt 2>/dev/null) >$out/etc/ssl/certs/ca-bundle.crt
    '';
    hook = "export NIX_SSL_CERT_FILE=@out@/etc/ssl/certs/ca-bundle.crt SSL_CERT_FILE=@out@/etc/ssl/certs/ca-bundle.crt";
  };

  node = row:
    let
      # Where node-gyp finds the headers that it would otherwise download. Newer npm warns of the older name.
      variable = if lib.versionOlder row.version "24" then "npm_config_nodedir" else "npm_package_config_node_gyp_nodedir";
      slim = row.build {
        pname = "nodejs-slim";
        script = "rm $out/bin/np[mx]; mkdir $out/include; ln -s $prefix/include/node $out/include";
        hook = "export ${variable}=@out@";
      };
    in
    pkgs.symlinkJoin {
      inherit (row) pname version meta;
      paths = [ slim ];
      postBuild = "ln -s ${row.view}/bin/np[mx] $out/bin";
      passthru = { inherit slim; };
    };
  onNode = row: lib.makeOverridable ({ nodejs ? pkgs.nodejs }: onNode nodejs row) { };
  onSlimNode = row: lib.makeOverridable ({ nodejs-slim ? pkgs.nodejs-slim, nodejs ? nodejs-slim }: onNode nodejs row) { };

  jdk = row:
    let
      self = row.build {
        meta.mainProgram = "java";
        passthru.home = "${self}/lib/openjdk";
        script = ''
          java=$(readlink -f $prefix/bin/javac)
          home=''${java%/bin/javac}
          mkdir -p $out/lib/openjdk/bin $out/bin
          for part in conf include jmods jre lib release; do [ ! -e $home/$part ] || ln -s $home/$part $out/lib/openjdk; done
          find $home/bin/ \( -name 'j*' -o -name keytool -o -name serialver \) -exec ln -s -t $out/lib/openjdk/bin {} +
          ln -s $out/lib/openjdk/bin/* $out/bin
        '';
        hook = ''if [ -z "''${JAVA_HOME-}" ]; then export JAVA_HOME=@out@/lib/openjdk; fi'';
      };
    in
    self;
  maven = row: lib.makeOverridable ({ jdk_headless ? pkgs.jdk_headless }: row.build { script = wrapAll "--set-default JAVA_HOME ${jdk_headless.home}"; }) { };
  gradle = row: lib.makeOverridable ({ java ? pkgs.jdk, javaToolchains ? [ ] }: row.build { script = wrapAll "--set-default JAVA_HOME ${java.home}"; }) { };
  # It asks Maven Central alone, where by itself it would go on to other hosts for what is not there.
  sbt = row: lib.makeOverridable ({ jre ? pkgs.jre }: row.build {
    propagatedBuildInputs = [ pkgs.ncurses ];
    script = ''
      printf '[repositories]\nlocal\nmaven-central\n' >$out/repositories
      ${wrapAll ''--add-flags "-java-home ${jre.home} -Dsbt.repository.config=$out/repositories -Dsbt.override.build.repos=true"''}
    '';
  }) { };

  libpq = row: let self = row.build { passthru.pg_config = pgConfig row self; }; in self;
  postgresql = row:
    let
      lacking = pname: twin.lacking "${row.attr}.pkgs.${pname}" { name = pname; };
      self = row.build {
        # finish.py moves the server's socket. In libpq, the folder's name is compiled into the code.
        script = ''
          for program in $out/bin/*; do
            case ''${program##*/} in
              postgres | initdb | pg_ctl) ;;
              *) makeWrapper $(readlink -f $program) $program --set-default PGHOST /run/postgresql ;;
            esac
          done
        '';
        passthru = {
          pg_config = pgConfig row self;
          psqlSchema = lib.versions.major row.version;
          pkgs = lib.genAttrs [ "pgvector" "postgis" "timescaledb" "pg_cron" "pgtap" "pg_partman" "pgaudit" ] lacking
            // lib.optionalAttrs (pkgs.withPgvector ? ${row.attr}) { pgvector = pkgs.symlinkJoin { name = "pgvector"; paths = [ pkgs.withPgvector.${row.attr} ]; }; };
          withPackages = choose: pkgs.buildEnv {
            name = "postgresql-and-plugins-${row.version}";
            paths = choose self.pkgs ++ [ self ];
            inherit (self) passthru;
          };
        };
      };
    in
    self;
  rabbitmq = row: row.build {
    script = ''
      for program in $out/bin/*; do
        makeWrapper $prefix/lib/rabbitmq/sbin/''${program##*/} $program --prefix PATH : $prefix/lib/erlang/bin
      done
    '';
  };
  mariadb = row: row.build { script = wrapAll "--set-default MY_BASEDIR_VERSION $prefix/usr"; };

  php = row:
    let
      lacking = pname: version: twin.lacking pname { inherit pname version; meta.mainProgram = pname; };
      extensions = lib.genAttrs [ "apcu" "gd" "imagick" "intl" "mbstring" "redis" "xdebug" "xsl" ] (name: lacking "php-${name}" row.version);
      unwrapped = row.build { };
      extended = chosen: pkgs.symlinkJoin {
        inherit (row) version meta;
        pname = "php-with-extensions";
        paths = [ unwrapped ];
        postBuild = "# ${toString chosen}";
        passthru = {
          inherit unwrapped extensions;
          packages.composer = lacking "composer" "2.9.5";
          withExtensions = choose: extended (choose { enabled = chosen; all = extensions; });
        };
      };
    in
    extended [ ];
}
