"""What a model names with no good ground stays out of the shell. The replies are scripted."""

import tomllib

import pytest

from autodev.core.verdict import Rung
from autodev.flake.packages import listed
from support.nix import flake
from support.solving import solved

GO = {"go.mod": "module example.test/app\n\ngo 1.22\n", "main.go": "package main\n"}
NODE = {"package.json": "{}", ".nvmrc": "22\n"}
QUIETLY = "type cowsay >/dev/null 2>&1 || { echo 'no cow to talk'; exit 1; }"


def naming(*tools, file="README.md"):
    return {"candidates": {}, "tools": [{"tool": tool, "file": file} for tool in tools]}


@pytest.fixture
def generate(folder, autodev, ollama_server):
    def run(files, reply, *flags):
        ollama_server.reply(reply)
        return autodev("generate", folder(files), "-m", "tiny", "--attempts", "1", *flags)

    return run


@pytest.mark.parametrize(
    ("file", "text", "added"),
    [
        ("README.md", "The build needs lemon.", True),
        ("README.md", "Install lemon to run the tests.", True),
        ("README.md", "## Building\n\n    lemon grammar.y\n", True),
        ("README.md", "Works well with lemon.", False),
        ("README.md", "## Requirements\n\n- lemon\n", False),
        ("README.md", "The viewer needs lemon. The tests need nothing.", False),
        ("README.md", "The build doesn't require lemon.", False),
        ("README.md", "## Agents\n\n    lemon grammar.y\n", False),
        ("README.md", "## Building a toolchain\n\n    pkg install lemon\n", False),
        ("tools/regen.sh", "lemon grammar.y\n", False),
    ],
)
def test_a_mention_is_a_suggestion_and_more_is_an_addition(generate, file, text, added):
    ran = generate(GO | {file: f"# app\n\n{text}"}, naming("lemon", file=file), "--verify", "none", "--json")
    assert ("lemon" in ran.json["packages"], ran.json["author"] != "rules") == (added, added)
    assert [each["package"] for each in ran.json["suggestions"]] == ["lemon"] * (not added)


def test_a_suggestion_has_its_place_and_the_command_that_adds_it(generate, autodev, tmp_path):
    files, flags = GO | {"README.md": "Works well with lemon.\n"}, ("--verify", "none", "--force")
    said = generate(files, naming("lemon"), *flags).err
    assert "(README.md:1), but nothing confirms it. To add it: autodev add lemon" in said
    (found,) = generate(files, naming("lemon"), *flags, "--json").json["suggestions"]
    assert found == {
        "package": "lemon",
        "model": "tiny",
        "file": "README.md",
        "line": 1,
        "command": "autodev add lemon",
    }
    assert generate(files, naming("lemon"), *flags, "--json", "--without", "lemon").json["suggestions"] == []


def test_a_mention_is_enough_where_the_rules_know_nothing(generate):
    files = {"square.4th": ": square dup * ;\n", "README.md": "Written for Gforth.\n"}
    assert generate(files, naming("gforth"), "--verify", "none", "--json").json["packages"] == ["gforth"]


def test_a_run_confirms_one_suggestion_and_not_the_other(twin, generate, tmp_path):
    twin.needs("bubblewrap", "cowsay", "hello", "nodejs_22")
    files = NODE | {"README.md": "Goes well with hello, or with cowsay.\n"}
    ran = generate(files, naming("hello", "cowsay"), "--prove", "--yes", "--json", "--run", QUIETLY)
    assert (ran.json["rung"], set(ran.json["packages"])) == ("runs", {"nodejs_22", "cowsay"})
    assert [each["package"] for each in ran.json["suggestions"]] == ["hello"]
    (kept,) = tomllib.loads((tmp_path / "project/autodev.toml").read_text())["needs"]
    assert (kept["need"], kept["author"]) == ("cmd:cowsay", "tiny")


@pytest.fixture
def whole(standin, folder, ollama_server):
    def run(text, files=NODE, **changes):
        ollama_server.reply(text)
        settings = standin.settings(models=("tiny",), prompt="file_contents_shallow", **changes)
        return solved(folder(files), settings).best

    return run


def test_what_the_project_has_no_use_for_is_dropped_and_named(whole):
    files = NODE | {"README.md": "Run `jq . a.json`.\n"}
    best = whole(flake("pkgs.nodejs_22 pkgs.cargo pkgs.jq pkgs.hello pkgs.cowsay"), files, with_packages=("cowsay",))
    assert (listed(best.text), best.verdict.rung) == (["nodejs_22", "jq", "cowsay"], Rung.COMPLETE)
    assert str(best.author) == "rule fix of tiny's flake"
    assert "no use for them: cargo, hello." in str(best.notes[-1])


def test_only_full_repair_drops(whole):
    assert listed(whole(flake("pkgs.nodejs_22 pkgs.cargo"), repair="model").text) == ["nodejs_22", "cargo"]


def test_what_a_run_needs_stays(whole, standin):
    standin.needs("cowsay", "hello", "jq", "nodejs_22")
    best = whole(flake("pkgs.nodejs_22 pkgs.cowsay pkgs.hello pkgs.jq"), run=(QUIETLY,))
    assert (listed(best.text), best.verdict.rung) == (["nodejs_22", "cowsay"], Rung.RUNS)
    assert [note["attrs"] for note in best.notes] == [["hello", "jq"]]


def test_in_a_language_that_no_rule_knows_only_the_known_toolchains_go(whole):
    assert listed(whole(flake("pkgs.cargo pkgs.hello"), {"square.4th": ": square dup * ;\n"}).text) == ["hello"]
