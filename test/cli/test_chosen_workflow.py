"""Where the rules find no workflow, a model chooses among the docs' commands. The replies are scripted."""

import tomllib

import pytest

from autodev.commands import config
from autodev.core.errors import InputError
from support.nix import flake

DOCS = """
    # tally

    ## Usage

        ./tally.x 12

    ## Checking

    ```sh
    cp cases.in cases.out
    cmp cases.in cases.out
    ```
"""
FILES = {"README.md": DOCS, "cases.in": "1\n"}
COPY, COMPARE = "cp cases.in cases.out", "cmp cases.in cases.out"
CHOICE = {"./tally.x 12": "other", COPY: "build", COMPARE: "test"}


@pytest.fixture
def prove(twin, folder, autodev, ollama_server):
    twin.needs("bubblewrap")

    def run(*replies, files=FILES, flags=("--yes",)):
        ollama_server.reply(*replies)
        root = folder({"flake.nix": flake(), **files})
        return root, autodev("prove", root, "-m", "tiny", "--json", *flags)

    return run


def steps(ran, *keys):
    return [tuple(step[key] for key in keys) for step in ran.json["steps"]]


def test_the_steps_are_quoted_and_credited_and_not_asked_for_again(prove, autodev, ollama_server):
    root, ran = prove(CHOICE | {"touch invented": "test"})
    assert (ran.status, ran.json["written"]) == (0, ["autodev.toml"])
    assert steps(ran, "phase", "command", "file", "line", "author") == [
        ("build", COPY, "README.md", 10, "tiny"),
        ("test", COMPARE, "README.md", 11, "tiny"),
    ]
    assert "README.md:11 gives it, and tiny chose it" in ran.err
    assert ollama_server.requests[0]["format"]["required"] == list(CHOICE)

    again = autodev("prove", root, "--yes", "--json", "-m", "tiny")
    assert (again.status, again.json["written"], len(ollama_server.requests)) == (0, [], 1)
    assert steps(again, "command", "author") == [(COPY, "tiny"), (COMPARE, "tiny")]
    assert "autodev.toml says that tiny chose it from README.md:11" in again.err
    assert autodev("prove", root).status == 2


def test_without_consent_nothing_runs_and_nothing_is_kept(prove):
    root, ran = prove(CHOICE, flags=())
    assert (ran.status, COMPARE in ran.err, (root / "autodev.toml").exists()) == (2, True, False)


def test_a_dry_run_keeps_nothing(prove):
    root, ran = prove(CHOICE, flags=("--yes", "--dry-run"))
    assert (ran.status, (root / "autodev.toml").exists()) == (0, False)


def test_steps_that_fail_for_no_known_reason_are_not_kept(prove):
    root, ran = prove({COMPARE: "test"}, files=FILES | {"cases.out": "2\n"}, flags=("--yes", "--repair", "none"))
    assert (ran.status, ran.json["blame"], (root / "autodev.toml").exists()) == (1, "unknown", False)


def test_the_lines_of_a_block_keep_their_order(prove):
    _, ran = prove({COPY: "test", COMPARE: "install"})
    assert (ran.status, steps(ran, "phase", "command")) == (0, [("test", COPY), ("test", COMPARE)])


@pytest.mark.parametrize(
    "reply", [dict.fromkeys(CHOICE, "other"), {"touch x": "test"}, {COPY: ["test"]}, "Run it.", ""]
)
def test_a_reply_that_chooses_nothing_lists_the_commands(prove, reply):
    _, ran = prove(reply)
    assert (ran.status, "tiny chose none" in ran.json["error"]) == (1, True)
    assert f"{COMPARE}  # README.md:11" in ran.json["error"]


def test_the_next_model_is_asked_when_one_chooses_nothing(prove, ollama_server):
    ollama_server.models = ["tiny:latest", "large:latest"]
    _, ran = prove({}, CHOICE, flags=("--yes", "-m", "large"))
    assert steps(ran, "author") == [("large",), ("large",)]


@pytest.mark.parametrize(
    ("files", "status"),
    [({"README.md": "Counts things.\n"}, 1), (FILES | {"Makefile": "test:\n\tcmp a a\n", "a": ""}, 0)],
)
def test_no_model_is_asked_with_nothing_to_quote_or_with_steps_from_the_rules(prove, ollama_server, files, status):
    _, ran = prove(files=files)
    assert (ran.status, ollama_server.requests) == (status, [])


def test_generate_keeps_them_and_counts_the_tokens(twin, folder, autodev, ollama_server):
    twin.needs("bubblewrap", "jq")
    ollama_server.reply(CHOICE, {"candidates": {}}, tokens=(100, 10))
    root = folder(FILES | {"autodev.toml": '# Ours.\nversion = 1\npackages = ["jq"]\n'})
    ran = autodev("generate", root, "--prove", "--yes", "--json", "-m", "tiny")
    assert (ran.status, ran.json["rung"], ran.json["tokens_in"]) == (0, "runs", 200)
    text = (root / "autodev.toml").read_text()
    assert text.startswith("# Ours.\n")
    assert tomllib.loads(text)["workflow"]["test"] == [{"run": COMPARE, "author": "tiny", "from": "README.md:11"}]


@pytest.mark.parametrize("key", ["author = 3", 'from = "a\\nb"'])
def test_a_bad_credit_is_refused(folder, key):
    with pytest.raises(InputError, match="workflow"):
        config.load(folder({"autodev.toml": f'version = 1\n[workflow]\ntest = [{{ run = "x", {key} }}]'}))
