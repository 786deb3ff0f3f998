from autodev.flake.render import render
from autodev.resolve.catalog import catalog
from support.resolving import attrs, need, plan_of


def flake(*needs, **settings):
    return " ".join(render(plan_of(*needs, **settings).shell).split())


def test_run_time_libraries_reach_python_alone():
    plan = plan_of("cmd:python3", "feature:python-wheels", "lib:magic>python3")
    assert "pkgs.stdenv.cc.cc pkgs.zlib pkgs.file" in " ".join(plan.shell.bindings["pythonLibraries"].split())
    assert "pythonLibraries" in plan.shell.bindings["python"]
    assert (plan.shell.env, plan.shell.hook) == ({}, [])


def test_any_other_tool_is_wrapped_with_the_libraries_that_it_opens():
    text = flake("cmd:ruby", "pc:vips>ruby")
    assert "rubyLibraries = pkgs.lib.makeLibraryPath [ pkgs.vips ];" in text
    assert "paths = [ pkgs.ruby ];" in text
    assert "packages = [ rubyWithLibraries #" in text


def test_uv_stays_on_the_shells_python_unless_nixpkgs_lacks_the_version():
    assert plan_of("cmd:uv").shell.env == {"UV_PYTHON_DOWNLOADS": '"never"', "UV_PYTHON_PREFERENCE": '"only-system"'}
    assert plan_of("cmd:uv", need("cmd:python3", "3.8"), older_releases=False).shell.env == {}


def test_go_stays_local_only_when_the_patch_level_is_met():
    assert plan_of(need("cmd:go", ">=1.26.4")).shell.env == {"GOTOOLCHAIN": '"local"'}
    assert plan_of(need("cmd:go", ">=1.26.5")).shell.env == {}


def test_cgo_turns_fortify_off():
    assert 'hardeningDisable = [ "fortify" ];' in flake("cmd:go", "feature:cgo")


def test_the_shared_glibc_precedes_the_static_one():
    assert attrs("feature:static-libc") == ["glibc", "glibc.static"]


def test_build_tools_use_the_shells_jdk():
    text = flake(need("cmd:java", "17"), "cmd:sbt", "cmd:lein", "cmd:mvn")
    for part in ("jdk = pkgs.jdk17;", "sbt.override { jre = jdk; }", "leiningen.override { inherit jdk; }"):
        assert part in text
    assert "env.JAVA_HOME = jdk.home;" in text


def test_an_unchecked_flake_does_not_risk_sbt_on_an_old_jdk():
    plan = plan_of(need("cmd:java", "8"), "cmd:sbt", source=catalog())
    assert "override" not in render(plan.shell)
    assert "refuses JDK 8" in str(plan.warnings[0])


def test_corepack_serves_a_pnpm_that_nixpkgs_has_dropped():
    for version in ("8.15.1", "9.1.0"):
        plan = plan_of(need("cmd:pnpm", version, "package.json", launched="true"), consent=True)
        assert ([p.attr for p in plan.shell.packages], plan.warnings) == (["corepack", "nodejs"], [])
    assert attrs(need("cmd:pnpm", "11.0.1", "package.json", launched="true"))[0] == "pnpm"


def test_a_toolchain_file_is_the_one_source_of_rust():
    plan = plan_of(
        need("cmd:cargo", "1.80", "rust-toolchain.toml", toolchain_file="rust-toolchain.toml"), "cmd:rustfmt"
    )
    assert plan.shell.bindings == {"rust": "pkgs.rust-bin.fromRustupToolchainFile ./rust-toolchain.toml"}
    assert (len(plan.shell.packages), plan.shell.files, plan.warnings) == (1, ["rust-toolchain.toml"], [])
    assert plan.requirements[0].version.allows("1.80.1")


def test_a_target_beyond_the_toolchain_file_joins_the_files_own():
    file = need("cmd:cargo", file="rust-toolchain", toolchain_file="rust-toolchain", target="a-none")
    assert '.override { targets = [ "a-none" "b-none" ]; }' in flake(file, need("cmd:cargo", target="b-none"))


def test_rust_comes_from_nixpkgs_unless_that_cannot_serve():
    assert attrs(need("cmd:cargo", ">=1.70")) == ["cargo", "rustc"]
    assert attrs(need("cmd:cargo", target="wasm32-unknown-unknown")) == ["cargo", "rustc", "lld"]
    assert 'channel = "nightly";' in flake(need("cmd:cargo", channel="nightly"))
    assert 'targets = [ "thumbv7em-none-eabihf" ];' in flake(need("cmd:cargo", target="thumbv7em-none-eabihf"))
    assert "rust-overlay" not in flake(need("cmd:cargo", channel="nightly"), plain=True)


def test_composer_comes_from_the_php_with_the_extensions():
    plan = plan_of(need("cmd:php", extension="libxml mbstring imagick nonesuch"), "cmd:composer")
    assert "enabled\n  ++ [\n    all.imagick # manifest says so\n  ]\n)" in plan.shell.bindings["php"]
    assert plan.shell.packages[1].expression == "php.packages.composer"
    assert [each.name for each in plan.unmet] == ["nonesuch"]


def test_dotnet_root_ends_in_share_dotnet():
    assert 'env.DOTNET_ROOT = "${dotnet}/share/dotnet";' in flake("cmd:dotnet")


def test_a_service_is_explained_and_never_started():
    plan = plan_of("service:postgresql", "service:redis", "service:valkey")
    assert [package.attr for package in plan.shell.packages] == ["postgresql", "valkey"]
    assert [str(note).endswith("services up") for note in plan.notes] == [True, True]
    assert plan.shell.servers == ["postgresql", "valkey"]
    assert "services up" not in "".join(plan.shell.hook)


def test_a_client_alone_gets_no_advice_on_starting_a_server():
    assert plan_of("cmd:psql").notes == []


def test_a_run_time_package_of_debian_goes_on_the_interpreters_loader_path():
    assert "pkgs.vips" in plan_of("cmd:python3", "apt:libvips42").shell.bindings["pythonLibraries"]
    assert plan_of("cmd:python3", "apt:libvips-dev").shell.bindings == {}


def test_ruby_and_r_install_packages_inside_the_project():
    hook = "\n".join(plan_of("cmd:ruby", "cmd:Rscript").shell.hook).split("\n")
    assert {'export GEM_HOME="$PROJECT_ROOT/.gems"', 'export R_LIBS_USER="$PROJECT_ROOT/.r-library"'} <= set(hook)
