"""`autodev search`, and the suggestions that come from it."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from autodev.commands.search import search
from autodev.resolve.search import MAX_WORDS, find, suggest
from support.existing import autodev

QUERIES = tomllib.loads((Path(__file__).parents[1] / "data/search.toml").read_text())


@pytest.mark.parametrize(("name", "first", "five"), [("tuned", 37, 37), ("held-out", 17, 18)])
def test_the_documented_scores_hold(name, first, five):
    right = [[hit.info.attr in wanted.split() for hit in find(query, 5)] for query, wanted in QUERIES[name].items()]
    assert sum(any(each[:1]) for each in right) >= first
    assert sum(map(any, right)) >= five


@pytest.mark.parametrize(
    ("query", "attr", "match"),
    [
        ("jq", "jq", "name"),
        ("rg", "ripgrep", "command"),
        ("libz.so.1", "zlib", "library"),
        ("json processor", "jq", "description"),
        ("ripgrpe", "ripgrep", "spelling"),
        ("nodejs_22", "nodejs_22", "name"),
    ],
)
def test_a_result_says_how_it_matched(query, attr, match):
    best = search(query).results[0]
    assert (best.attr, best.match) == (attr, match)


def test_a_program_comes_once_with_all_its_versions():
    results = search("node@18", 50).results
    assert [each.attr for each in results if each.attr.startswith("nodejs_")] == []
    lines = {each.line: each for each in results[0].versions}
    assert (lines["22"].attr, lines["22"].release) == ("nodejs_22", None)
    assert lines["18"].release
    # Today's nodejs_20 is insecure, and an older release's is not.
    assert (bool(lines["20"].release), lines["20"].insecure) == (True, False)


def test_restrictions_are_marked(capsys):
    terraform = autodev(capsys, "search", "terraform", "-n", 1).out
    assert terraform.splitlines()[0].endswith("(unfree)")
    assert "1.6 (unfree), 1.5, " in terraform
    assert "(only x86_64-linux, aarch64-linux)" in autodev(capsys, "search", "strace", "-n", 1).out
    assert "(insecure)" in autodev(capsys, "search", "nodejs_20", "-n", 1).out.splitlines()[0]
    assert "only" not in autodev(capsys, "search", "dart", "-n", 1).out


def test_the_limit_says_that_it_left_some_out(capsys):
    answer = autodev(capsys, "search", "json", "--limit", 3, "--json").json
    assert (answer["ok"], len(answer["results"]), answer["more"]) == (True, 3, True)
    assert search(" ".join(f"word{n}" for n in range(MAX_WORDS + 1))).warnings


@pytest.mark.parametrize(("words", "status"), [(["zzqqxxjj"], 1), (["?!"], 2), ([""], 2), (["jq", "-n", 0], 2)])
def test_no_result_and_bad_input_fail(capsys, words, status):
    ran = autodev(capsys, "search", *words, "--json")
    assert (ran.status, ran.json["ok"]) == (status, False)


@pytest.mark.parametrize("text", ['"jq', "jq AND NOT (", "attr:* NEAR jq^", "___ jq", "jq \udcff\0 日本語", "c++ jq"])
def test_no_text_is_read_as_a_query_of_sqlites(text):
    assert "jq" in [hit.info.attr for hit in find(text)]


def test_suggestions_go_by_meaning_before_spelling():
    assert suggest("cuda")[0] == "cudatoolkit"
    assert "cudd" not in suggest("cuda")
    assert "pest" not in suggest("pytest")
    assert [suggest(name)[0] for name in ("nodjs", "scala340", "pythons")] == ["nodejs", "scala", "python3"]
    assert suggest("") == []


def test_generating_loads_neither_the_search_nor_the_descriptions(folder):
    root = folder({"go.mod": "module a\n"})
    code = "import sys; from autodev.cli.main import run; assert not run(sys.argv[1:]); print(*sys.modules)"
    line = [sys.executable, "-c", code, "generate", root, "--verify", "none"]
    loaded = subprocess.run(line, capture_output=True, text=True, check=True).stdout.split()
    assert not {"autodev.resolve.search", "autodev.resolve.descriptions"} & set(loaded)
