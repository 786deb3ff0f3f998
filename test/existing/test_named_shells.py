"""`check`, `fix`, `add`, `remove`, `prove` and chat on a flake with several shells, with real Nix."""

import tomllib

import pytest

from autodev.flake.packages import entries
from autodev.flake.source import Flake
from support.existing import written
from support.nix import flake

PACKAGE = '{"scripts": {"test": "node t.js"}}'
BY_HAND = flake("pkgs.jq").replace("default =", "ci = pkgs.mkShell { packages = [ pkgs.jq pkgs.curl ]; };\ndefault =")


def part(name, version, test="1"):
    check = f"import sys\nassert sys.version.startswith('{version}.') and sys.prefix.endswith('/{name}/.venv')"
    return {
        f"{name}/.python-version": version,
        f"{name}/requirements.txt": "",
        f"{name}/check.py": check,
        f"{name}/Makefile": f"test:\n\tpython3 check.py\n\ttest {test}\n",
    }


NODES = {"a/.nvmrc": "22", "a/package.json": PACKAGE, "b/.nvmrc": "24", "b/package.json": PACKAGE}


def listed(root, *names):
    whole = Flake((root / "flake.nix").read_text())
    return [[entry.name for entry in entries(whole.at(name))] for name in names]


def recorded(root):
    return tomllib.loads((root / "autodev.toml").read_text())


@pytest.fixture
def generated(standin, folder, autodev):
    root = folder(NODES)
    assert autodev("generate", root, "--verify", "none").status == 0
    return root


def test_each_part_is_judged_and_mended_in_its_own_shell(generated, autodev):
    (generated / "a/.nvmrc").write_text("24")
    (generated / "b/.nvmrc").write_text("22")
    ran = autodev("check", generated, "--json")
    assert [(each["shell"], each["package"]) for each in ran.json["unmet"]] == [("a", "nodejs_24"), ("b", "nodejs_22")]
    assert ran.status == 1
    assert ran.json["problems"][0]["message"].startswith("In the shell a: ")
    assert autodev("check", generated, "--shell", "default").status == 0
    assert autodev("fix", generated, "--shell", "b").status == 0
    assert listed(generated, "a", "b") == [["nodejs_22"], ["nodejs_22"]]
    assert autodev("fix", generated).status == 0
    assert (generated / "flake.nix").read_text() == autodev("generate", generated, "--dry-run", "--verify", "none").out


def test_parts_that_come_to_agree_are_still_judged_by_their_own_shells(generated, autodev):
    (generated / "a/.nvmrc").write_text("24")
    assert [each["shell"] for each in autodev("check", generated, "--json").json["unmet"]][-1:] == ["a"]
    assert autodev("fix", generated).status == 0
    assert listed(generated, "a", "b") == [["nodejs_24"], ["nodejs_24"]]


def test_every_shell_is_evaluated_on_every_system(standin, folder, autodev):
    broken = BY_HAND.replace("pkgs.curl", '(if system == "aarch64-darwin" then pkgs.no-such else pkgs.curl)')
    ran = autodev("check", folder({"flake.nix": broken}))
    assert ran.status == 1
    assert "aarch64-darwin" in ran.out


@pytest.mark.parametrize("style", ["flake-utils", "let-bound"])
def test_fix_adds_the_shell_of_a_part_for_which_the_default_will_not_do(standin, folder, autodev, style):
    root = folder(NODES | written("nodejs_22", style))
    assert "has no shell b, and the default will not do" in autodev("check", root).out
    assert "Run `autodev fix`" in autodev("check", root, "--shell", "b").err
    assert autodev("fix", root).status == 0
    assert listed(root, "default", "a", "b") == [["git", "nodejs_22"], [], ["nodejs_24"]]


def test_a_change_reaches_one_shell_or_else_every_part_and_survives_generate(generated, autodev):
    assert autodev("add", "jq", "-C", generated).status == 0
    assert autodev("add", "ripgrep", "-C", generated, "--shell", "a").status == 0
    assert autodev("remove", "jq", "-C", generated, "--shell", "b").status == 0
    expected = [["jq"], ["nodejs_22", "jq", "ripgrep"], ["nodejs_24"]]
    assert listed(generated, "default", "a", "b") == expected
    assert recorded(generated)["shells"] == {
        "a": {"folder": "a", "packages": ["ripgrep"]},
        "b": {"folder": "b", "without": ["jq"]},
    }
    assert autodev("generate", generated, "--force").status == 0
    assert listed(generated, "default", "a", "b") == expected
    assert autodev("remove", "jq", "-C", generated).status == 0
    assert listed(generated, "default", "a", "b") == [[], ["nodejs_22", "ripgrep"], ["nodejs_24"]]


def test_a_hand_written_shell_is_changed_alone_and_held_only_to_its_own_packages(standin, folder, autodev):
    root = folder({"flake.nix": BY_HAND.replace("[ pkgs.jq ]", "[ pkgs.jq pkgs.nodejs ]"), "package.json": PACKAGE})
    assert autodev("add", "ripgrep", "-C", root, "--shell", "ci").status == 0
    assert autodev("add", "hello", "-C", root).status == 0
    assert listed(root, "default", "ci") == [["jq", "nodejs", "hello"], ["jq", "curl", "ripgrep"]]
    assert autodev("check", root).status == 0
    assert [each["name"] for each in autodev("check", root, "--shell", "ci", "--json").json["unmet"]] == [
        "node",
        "hello",
    ]
    assert autodev("generate", root, "--force", "--verify", "none").status == 0
    assert listed(root, "ci") == [["nodejs", "hello", "ripgrep"]]


def test_a_hand_written_shell_with_the_name_of_a_part_s_folder_is_held_to_that_part(standin, folder, autodev):
    files = {"flake.nix": BY_HAND.replace("ci =", "ui ="), "apps/ui/package.json": PACKAGE, "go.mod": "module a"}
    assert [e["name"] for e in autodev("check", folder(files), "--shell", "ui", "--json").json["unmet"]] == ["node"]


@pytest.mark.parametrize("words", [["check"], ["fix"], ["add", "jq"], ["remove", "jq"], ["prove", "--yes"]])
def test_an_unknown_name_is_refused_with_the_names(standin, folder, autodev, words):
    ran = autodev(*words, "-C", folder({"flake.nix": BY_HAND}), "--shell", "cu")
    assert ran.status == 2
    assert "no shell named cu. It has ci, default." in ran.err


def test_nix_tells_the_names_of_shells_that_are_computed(standin, folder, autodev):
    made = "in builtins.mapAttrs (_: each: each) {"
    root = folder({"flake.nix": BY_HAND.replace("in {", made)})
    assert autodev("check", root, "--shell", "ci", "--json").json["packages"] == ["jq", "curl"]
    assert "has: ci, default" in autodev("check", root, "--shell", "cu").out


@pytest.mark.parametrize("message", ["remove jq from the ci shell", "In the `ci` dev shell, drop jq"])
def test_chat_knows_a_shell_by_its_name(folder, autodev, message):
    root = folder({"flake.nix": BY_HAND})
    assert autodev("chat", message, "-C", root, "--verify", "none").status in (0, 1)
    assert autodev("chat", "yes", "-C", root, "--verify", "none").status == 0
    assert listed(root, "default", "ci") == [["jq"], ["curl"]]


def test_chat_changes_no_other_shell_in_place_of_an_unknown_one(folder, autodev):
    root = folder({"flake.nix": BY_HAND})
    ran = autodev("chat", "remove jq from the docs shell", "-C", root, "--verify", "none", "--yes")
    assert "It has ci, default." in ran.err
    assert listed(root, "default", "ci") == [["jq"], ["jq", "curl"]]


def test_prove_runs_each_part_on_its_own_python_and_mends_only_the_shell_that_lacks(twin, folder, autodev):
    twin.needs("bubblewrap", "python311", "python312", "jq")
    root = folder(part("api", "3.11") | part("worker", "3.12", "`$$(printf 'j%s' q) -n 1` = 1"))
    assert autodev("generate", root, "--verify", "none").status == 0
    ran = autodev("prove", root, "--yes", "--json")
    assert (ran.status, ran.json["rung"]) == (0, "runs"), ran.json["problems"]
    tests = [(step["folder"], step["shell"], step["result"]) for step in ran.json["steps"] if step["phase"] == "test"]
    assert tests == [("api", "api", "passed"), ("worker", "worker", "passed")]
    assert ["jq" in each for each in listed(root, "default", "api", "worker")] == [False, False, True]
    assert [(each["need"], each["shell"]) for each in recorded(root)["needs"]] == [("cmd:jq", "worker")]
    assert autodev("generate", root, "--dry-run", "--verify", "none").out.count("pkgs.jq") == 1
    alone = autodev("prove", root, "--yes", "--json", "--shell", "api")
    assert (alone.status, {step["folder"] for step in alone.json["steps"]}) == (0, {"api"})


def test_a_part_has_its_own_venv_and_shares_the_servers(twin, folder, autodev):
    twin.needs("python311", "python312", "redis")
    root = folder(part("apps/api", "3.11") | part("apps/worker", "3.12") | {"autodev.toml": 'services = ["redis"]'})
    assert autodev("generate", root, "--verify", "none").status == 0
    asked = 'test "$SERVICES_ROOT" = "$PWD" && test "$VIRTUAL_ENV" = "$PWD/apps/api/.venv"'
    ran = autodev("check", root, "--shell", "api", "--run", asked)
    assert ran.status == 0, ran.out
