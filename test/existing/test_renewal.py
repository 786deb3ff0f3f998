"""`fix` follows the project and keeps hand edits. The catalog stands in for Nix, except through the command line."""

from pathlib import Path

import pytest

from autodev import Stale, check
from autodev.commands import config
from autodev.commands.request import Request, for_new_flake
from autodev.flake.render import render, rendered
from autodev.flake.source import Flake
from autodev.repair.renewal import up_to_date
from autodev.resolve import tables
from autodev.system.storage import bundled
from support.existing import written

DATA = Path(__file__).parents[1] / "data"
SAMPLES = sorted(path.stem for path in (DATA / "snapshots").iterdir())
GO, NODE = {"go.mod": "module a\n\ngo 1.24\n"}, {"package.json": '{"scripts": {"test": "node t.js"}}'}
CGO = {**GO, "a.go": 'package a\n// #include <stdio.h>\nimport "C"\n'}
RUBY, JAVA = {"Gemfile": 'gem "rake"\n'}, {"pom.xml": "<project/>"}
MAGIC = {"pyproject.toml": '[project]\nname = "a"\ndependencies = ["python-magic"]\n', "uv.lock": "version = 1\n"}
PLAIN_UV = {**MAGIC, "pyproject.toml": '[project]\nname = "a"\ndependencies = ["requests"]\n'}
PARTS = {f"{part}/package.json": NODE["package.json"] for part in "ab"} | {"a/.nvmrc": "22", "b/.nvmrc": "18", **GO}


def toml(text):
    return {**GO, "autodev.toml": text}


def ci(version):
    steps = f"      - uses: actions/setup-node@v4\n        with: {{ node-version: {version} }}\n      - run: npm test\n"
    return {
        **NODE,
        ".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n{steps}",
    }


def php(*extensions):
    return {"composer.json": '{"require": {' + ", ".join(f'"ext-{each}": "*"' for each in extensions) + "}}"}


def server(url, more="", name="DATABASE_URL"):
    return {**GO, ".env.example": f"{name}={url}\n", "migrations/1.sql": more}


SHOP = server("postgres://shop:secret@localhost:5433/shop", "CREATE EXTENSION vector; CREATE EXTENSION pg_trgm;")


def planner_of(root):
    return for_new_flake(Request(root, config.load(root, verify="none", allow_unfree=True, allow_insecure=True)))[0]


def renewed(text, planner):
    """The result, which a second run leaves alone."""
    files = {"services.nix": (tables.DATA / "services.nix").read_text()} if "services.nix" in text else {}
    edited = up_to_date(Flake(text, files.get), planner, planner.plan)
    assert up_to_date(edited.flake, planner, planner.plan).flake.text == edited.flake.text
    return edited


@pytest.fixture
def change(folder):
    """The flake for one project, and a planner and the flake for another."""

    def make(before, after):
        old, new = planner_of(folder(before, "before")), planner_of(folder(after, "after"))
        return render(old.plan.shell), new, render(new.plan.shell)

    return make


def with_line(text, line, after="packages = [\n"):
    head, found, rest = text.partition(after)
    assert found
    return head + found + rest[: len(rest) - len(rest.lstrip(" "))] + line + "\n" + rest


CHANGES = {
    "a tool goes": ({**GO, **NODE}, NODE),
    "a pin moves": ({**NODE, ".nvmrc": "22"}, {**NODE, ".nvmrc": "24"}),
    "a pin goes": ({**NODE, ".nvmrc": "22"}, NODE),
    "an older release": ({**NODE, ".nvmrc": "18"}, {**NODE, ".nvmrc": "22"}),
    "the version in CI": (ci(22), ci(26)),
    "a library on the loader path": (MAGIC, PLAIN_UV),
    "python": (MAGIC, GO),
    "a hook": ({**GO, **RUBY}, GO),
    "a binding": ({**NODE, **JAVA}, NODE),
    "hardening": (CGO, GO),
    "an overlay": ({**GO, "Cargo.toml": "[package]", "rust-toolchain.toml": '[toolchain]\nchannel = "nightly"'}, GO),
    "consent": ({**GO, "main.tf": 'terraform { required_version = ">= 1.0" }'}, GO),
    "an extension": (php("imagick", "redis"), php("redis")),
    "a variable": (toml('[env]\nA = "1"\nB = "2"'), toml('[env]\nB = "3"')),
    "the project's hook": (toml('hook = "echo one"'), toml('hook = "echo two"')),
    "no hook": (toml('hook = "echo one"\n[env]\nA = { template = "{{root}}/a" }'), GO),
    "a server": (toml('services = ["postgresql", "redis"]'), toml('services = ["redis"]')),
    "the last server": (SHOP, GO),
    "every server": (toml(f"services = {list(tables.table('features')['service'])}"), GO),
    "a server's settings": (SHOP, server("postgres://app@localhost/app", name="MAIN_DATABASE_URL")),
    "a server's extension": (SHOP, {**SHOP, "migrations/1.sql": "CREATE EXTENSION postgis;"}),
    "a server's databases": (toml('[services.mysql]\ndatabases = ["a", "b"]'), toml("[services.mysql]\nport = 3307")),
    "parts": (PARTS, {**NODE, **GO}),
    "one part": (PARTS, {**PARTS, "b/.nvmrc": "26"}),
}
BOTH_WAYS = [pytest.param(*pair[::way], id=f"{name}{way:+}") for name, pair in CHANGES.items() for way in (1, -1)]


@pytest.mark.parametrize(("before", "after"), BOTH_WAYS)
def test_an_untouched_flake_comes_out_as_a_new_one(change, before, after):
    old, planner, new = change(before, after)
    assert old != new == renewed(old, planner).flake.text


@pytest.mark.parametrize(("before", "after"), BOTH_WAYS)
def test_a_package_added_by_hand_is_all_that_differs_from_a_new_flake(change, before, after):
    old, planner, new = change(before, after)
    result = renewed(with_line(old, "pkgs.hello # to greet"), planner)
    assert sorted(result.flake.text.split("\n")) == sorted(with_line(new, "pkgs.hello # to greet").split("\n"))
    assert not result.refused


@pytest.mark.parametrize("number", range(len(SAMPLES)), ids=SAMPLES)
def test_every_line_of_a_sample_is_known_as_ours(number):
    """It fails for a new reason, variable or hook until resolve/replay.py or resolve/data/written.toml covers it."""
    planner = planner_of(bundled("projects") / SAMPLES[number - 9])
    old = (DATA / f"snapshots/{SAMPLES[number]}.nix").read_text()
    assert renewed(old, planner).flake.text == render(planner.plan.shell)


@pytest.mark.parametrize("file", sorted((DATA / "earlier").iterdir()), ids=lambda file: file.stem)
def test_a_flake_of_an_earlier_version_follows(file):
    for sample in (file.stem.partition("-")[2], "zig"):
        planner = planner_of(bundled("projects") / sample)
        assert renewed(file.read_text(), planner).flake.text == render(planner.plan.shell)


def test_an_earlier_hook_is_replaced_where_it_stood():
    planner = planner_of(bundled("projects") / "ruby_bundler")
    mine = ('/bin"\n', '/bin"\n            ls "$GEM_HOME"\n')
    old = (DATA / "earlier/876b532-ruby_bundler.nix").read_text()
    assert renewed(old.replace(*mine), planner).flake.text == render(planner.plan.shell).replace(*mine)


GO_LINE = "pkgs.go # go.mod requires Go 1.24 or later"
EDITS = {
    "no comment": (GO_LINE, "pkgs.go"),
    "own comment": (GO_LINE, "pkgs.go # for my tools"),
    "own comment on a file": (GO_LINE, "pkgs.go # tools/gen.sh needs it"),
    "a longer comment": (GO_LINE, f"{GO_LINE}; and so do I"),
    "a model's": (GO_LINE, "pkgs.go # README.md names go, which m found needed"),
    "asked for": (GO_LINE, "pkgs.go # asked for by name"),
    "an override": ("pkgs.go ", "(pkgs.go.overrideAttrs { doCheck = false; }) "),
    "a version": ("pkgs.nodejs ", "pkgs.nodejs_22 "),
    "another package": ("pkgs.nodejs ", "pkgs.bun "),
    "a value": ('"local"', '"auto"'),
    "a variable": ('"local";', '"local";\n          env.MINE = "1";'),
    "hardening": ('"local";', '"local";\n          hardeningDisable = [ "format" ];'),
    "a hook": (
        '"local";',
        "\"local\";\n          shellHook = ''\n            export PATH=\"$PATH:$PWD/bin\"\n          '';",
    ),
    "a remark": ("packages = [", "# ours\n          packages = ["),
    "systems": ('        "aarch64-darwin"\n', '        "x86_64-darwin"\n'),
    "another shell": ("default =", f"ci = pkgs.mkShell {{ packages = [\n{GO_LINE}\n]; }};\n        default ="),
}


@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_a_hand_edit_is_kept(change, folder, old, new):
    text, planner, _ = change({**GO, **NODE}, {**NODE, **RUBY})
    assert old in text
    text = text.replace(old, new)
    assert renewed(text, planner_of(folder({}, "before"))).flake.text == text or "bun" in new
    result = renewed(text, planner).flake.text
    assert "pkgs.ruby" in result
    assert all(line.strip() in result for line in new.split("\n") if line.strip() not in old)


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (MAGIC, "pkgs.zlib\n", "pkgs.zlib\n            pkgs.libGL\n"),
        (php("redis"), "all.redis", "all.xdebug all.redis"),
        (GO, '"local";', '"local";\n\n          hardeningDisable = [ "fortify" ];'),
        (GO, "env.GOTOOLCHAIN", "# env.GOTOOLCHAIN"),
        (toml('services = ["redis"]'), "6379", "7000"),
        (toml('hook = "echo a"'), "echo a\n", "echo a\n            echo mine\n"),
        (RUBY, ".gems", "vendor"),
        (RUBY, 'export PATH="$PATH:$GEM', '# export PATH="$PATH:$GEM'),
        ({**GO, "notes.sh": "$runner jq"}, GO_LINE, f"{GO_LINE}\n            pkgs.jq # notes.sh runs jq"),
    ],
)
def test_an_edit_inside_our_lines_is_not_fought_over(change, files, old, new):
    text, planner, _ = change(files, files)
    assert old in text
    result = renewed(text.replace(old, new), planner)
    assert (result.flake.text, result.done, result.refused) == (text.replace(old, new), (), ())


@pytest.mark.parametrize("after", [SHOP, GO], ids=["kept", "dropped"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("port = 5433", "port = 7000"),
        ('[ "shop" ]', '[ "shop" "shop_test" ]'),
        ('[ "shop" ]', '[ "mine" ]'),
        ("databases = [", 'extensions = [ "citext" ];\ndatabases = ['),
        ("ps.pgvector #", "ps.postgis\nps.pgvector #"),
        ('PGHOST = "127.0.0.1";', 'PGHOST = "127.0.0.1";\nPGAPPNAME = "shop";'),
        ('PGHOST = "127.0.0.1";', 'PGHOST = "localhost";'),
        ("users = [", "# ask before changing\nusers = ["),
        ("servers.postgresql = {", "# ask before changing\nservers.postgresql = {"),
    ],
)
def test_a_server_that_a_person_has_set_up_stays_whole(change, after, old, new):
    text, planner, _ = change(SHOP, after)
    assert old in text
    result = renewed(text.replace(old, new), planner).flake.text
    assert new in result
    assert all(each in result for each in ("pkgs.postgresql", "ps.pgvector", "services env", "PROJECT_ROOT="))


def test_a_line_added_to_the_projects_hook_outlives_a_change_to_that(change):
    text, planner, _ = change(toml('hook = "echo a"'), toml('hook = "echo b"'))
    text = text.replace("echo a\n", "echo a\n            echo mine\n")
    result = renewed(text, planner)
    assert "echo mine" in result.flake.text
    assert [each.code for each in result.refused] == ["upkeep.own_edited"]


def test_a_deleted_variable_stays_out_with_a_word(change):
    text, planner, _ = change(GO, GO)
    text = text.replace('\n          env.GOTOOLCHAIN = "local";\n', "")
    result = renewed(text, planner)
    assert (result.flake.text, [each["name"] for each in result.refused]) == (text, ["GOTOOLCHAIN"])


def test_a_persons_own_version_gets_no_variable_for_another(change):
    text, planner, _ = change(GO, {**GO, **JAVA})
    result = renewed(with_line(text, "pkgs.jdk17"), planner).flake.text
    assert "pkgs.maven" in result
    assert (result.count("jdk"), "JAVA_HOME" in result) == (1, False)


def test_a_manifest_that_cannot_be_read_takes_nothing_away(change):
    text, planner, _ = change(MAGIC, {**MAGIC, "pyproject.toml": "[project"})
    assert "pkgs.file # pyproject.toml depends on python-magic" in renewed(text, planner).flake.text


def test_a_flake_that_autodev_never_wrote_is_left_alone(change):
    text = written(f"\n{GO_LINE}\n")["flake.nix"].decode()
    assert renewed(text, change(NODE, NODE)[1]).flake.text == text


def test_check_reports_what_fix_removes(standin, folder, autodev):
    root = folder({**GO, **NODE})
    assert autodev("generate", root).status == 0
    assert autodev("add", "just", "-C", root).status == 0
    (root / "go.mod").unlink()
    checked = autodev("check", root, "--json", "--strict")
    assert checked.status == 0
    assert [(e["kind"], e["name"]) for e in checked.json["stale"]] == [("package", "go"), ("variable", "GOTOOLCHAIN")]
    assert "Stale: the project no longer needs go." in autodev("check", root).out
    report = check(root)
    assert (report.ok, report.stale) == (True, [Stale(**each) for each in checked.json["stale"]])

    fixed = autodev("fix", root, "--json").json
    assert (fixed["ok"], fixed["rung_before"], fixed["written"]) == (True, "complete", ["flake.nix"])
    assert (root / "flake.nix").read_text() == autodev("generate", root, "--dry-run").out
    assert autodev("check", root, "--json").json["stale"] == []


def test_a_removal_that_breaks_a_persons_line_is_not_made(standin, folder, autodev):
    root = folder({**GO, **NODE})
    autodev("generate", root)
    text = (root / "flake.nix").read_text().replace("devShells = forAllSystems", "devShells = let all = forAllSystems")
    text = text.replace(
        "      });\n", "      }); in assert builtins.length all.x86_64-linux.default.nativeBuildInputs == 2; all;\n"
    )
    (root / "flake.nix").write_text(text)
    (root / "go.mod").unlink()
    result = autodev("fix", root, "--json").json
    assert (result["problems"], result["written"]) == ([], [])
    assert "was not brought up to date" in result["advice"][0]


def test_code_from_the_project_is_shown_when_fix_writes_it(standin, folder, autodev):
    root = folder(GO)
    autodev("generate", root)
    (root / "autodev.toml").write_text('hook = "echo welcome"\n')
    assert "can run code as you" in autodev("fix", root, "-q").err
    assert "echo welcome" in (root / "flake.nix").read_text()


def test_the_file_beside_the_flake_comes_and_goes(folder):
    served, plain = planner_of(folder(toml('services = ["redis"]'), "a")), planner_of(folder(GO, "b"))
    files = rendered(served.plan.shell).edits
    assert renewed(render(plain.plan.shell), served).flake.edits == files != {}
    after = up_to_date(Flake(render(served.plan.shell), files.get), plain, plain.plan).flake
    assert (after.text, after.file("services.nix")) == (render(plain.plan.shell), None)
