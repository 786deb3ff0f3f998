"""Variables and hooks, from needs and from autodev.toml, into a flake."""

import pytest

from autodev.core.environment import could_execute, from_template, hook, variable
from autodev.core.need import Evidence, Weight
from autodev.core.settings import Settings
from autodev.resolve.resolver import resolve
from autodev.verify.project_code import absent
from support.resolving import Packages, plan_of

SEEN = Evidence("settings", 1, "sets it")
GO = {"go.mod": "module a\n\ngo 1.24\n"}


def test_the_weightier_value_wins_and_either_wins_over_a_recipe():
    own = variable("GOTOOLCHAIN", "auto", Evidence("own", 1, "", Weight.USER))
    assert plan_of("cmd:go", own, variable("GOTOOLCHAIN", "path", SEEN)).shell.env["GOTOOLCHAIN"] == '"auto"'


def test_a_value_takes_the_place_of_a_recipes_export():
    lines = "\n".join(plan_of("cmd:ruby", variable("GEM_HOME", "/gems", SEEN)).shell.hook)
    assert lines.count("GEM_HOME=") == 1
    assert lines.index('export GEM_HOME="/gems"') < lines.index("$GEM_HOME/bin")


@pytest.mark.parametrize("name", ["shellHook", "name", "buildInputs", "CC", "TZ", "npm_config_prefix"])
def test_what_mkshell_owns_or_resets_is_exported(name):
    shell = plan_of(variable(name, "x", SEEN)).shell
    assert not shell.env
    assert f'export {name}="x"' in shell.hook[0]


def test_a_package_in_a_value_is_left_out_where_nixpkgs_lacks_it():
    values = {"A": "{{pkgs.openssl.dev}}/x", "B": "{{libs zlib alsa-lib}}", "C": "{{pkgs.no-such-thing}}"}
    plan = plan_of(*(variable(name, from_template(text), SEEN) for name, text in values.items()))
    assert plan.shell.env["A"] == '"${pkgs.openssl.dev}/x"'
    assert "isLinux [ pkgs.alsa-lib ]" in plan.shell.env["B"]
    assert "C" not in plan.shell.env
    assert [each["attr"] for each in plan.warnings] == ["no-such-thing"]


RISKY = """BASH_ENV LD_PRELOAD LD_LIBRARY_PATH NODE_OPTIONS PATH PYTHONPATH PYTHONSTARTUP RUBYOPT PERL5OPT GOFLAGS CC
JAVA_TOOL_OPTIONS RUSTC_WRAPPER GIT_SSH_COMMAND shellHook preHook stdenv npm_config_script_shell PIP_INDEX_URL PS4"""


@pytest.mark.parametrize("name", RISKY.split())
def test_these_could_execute(name):
    assert could_execute(variable(name, "x", SEEN))


def test_plain_settings_could_not_execute_unless_they_hold_a_command():
    for name in ("APP_MODE", "NODE_ENV", "PORT", "DATABASE_URL", "PGHOST", "RUST_LOG", "PYTHONUNBUFFERED", "TZ"):
        assert not could_execute(variable(name, "dev ${x}", SEEN))
    assert could_execute(variable("JOBS", "a[$(id)]", SEEN))
    assert could_execute(hook("true", SEEN))


def test_generate_keeps_the_settings_and_shows_what_could_execute(folder, autodev):
    settings = "nixpkgs = 'unstable'\nhook = 'echo hi'\n[env]\nAPP_MODE = 'dev ${x}'\nPORT = 80\nBASH_ENV = 'x.sh'\n"
    root = folder({**GO, "autodev.toml": settings})
    for _ in range(2):
        ran = autodev("generate", root, "--force", "--quiet", "--verify", "none")
    flake = (root / "flake.nix").read_text()
    assert all(each in flake for each in ('APP_MODE = "dev \\${x}";', 'PORT = "80";', "echo hi", "nixos-unstable"))
    assert "BASH_ENV=x.sh" in ran.err
    assert "echo hi" in ran.err
    assert "APP_MODE" not in ran.err


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("nixpkgs = 'github:someone/nixpkgs'", "For an address"),
        ("nixpkgs = 25.05", "in quotes"),
        ("env = ['A=1']", "a table of variables"),
        ("[env]\n'A B' = 'x'", "env.A B in"),
        ("[env]\nUID = '1'", "bash keeps"),
        ("[env]\nA = 1.10", "text in quotes"),
        ('[env]\nA = "\\u001b[2K"', "control characters"),
        ("services = ['oracle']", "must be among"),
        ("[services.redis]\nport = 'x'", "services.redis.port in"),
        ("[services.redis]\nhost = 'x'", "some of version, port"),
        ("[moved.x]\nneeds = [{ need = 'cmd:cargo', with = ['toolchain-file=/x'] }]", "a list such as"),
        ("hook = 1", "text in quotes"),
        ("[[needs]]\nneed = 'env:A'", "tables such as"),
    ],
)
def test_bad_settings_are_named(folder, autodev, settings, said):
    ran = autodev("generate", folder({**GO, "autodev.toml": settings}), "--verify", "none")
    assert ran.status == 2
    assert said in ran.err


def test_what_a_models_flake_lacks_is_named():
    plan = plan_of(variable("KEPT", "1", SEEN), variable("LOST", "1", SEEN), hook("true", SEEN))
    assert absent(plan, '{ KEPT = "1"; }') == ["LOST", "hook"]


def test_path_is_extended_by_each_source_and_a_parts_shell_finds_the_top():
    paths = [variable("PATH", from_template(f"{{{{root}}}}/{name}:{{{{env.PATH}}}}"), SEEN) for name in "ab"]
    (lines,) = resolve(paths, Settings(), Packages(), lambda *_: False, folder="apps/web").shell.hook
    assert [f"{{PROJECT_ROOT%/*/*}}/{name}:" in lines for name in "ab"] == [True, True]
