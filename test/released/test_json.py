"""Exit codes, and JSON keys at every depth with their types. A later version may add keys."""

import json
import os
import shlex

import pytest

# Each is a project and a command line, which is run inside it.
RUNS = [
    "node: generate",
    "mixed: generate --dry-run --verify none",
    "mixed: generate --strict --with terraform",
    "node: generate --run false",
    "node: generate --run true --direnv",
    "node: generate -m tiny -p 1_shot_shallow",
    "node: generate -m junk -p 1_shot_shallow --attempts 1 --repair none",
    "mixed: plan",
    "mixed: plan --verify none",
    "sound: check",
    "sound: check --verify enter",
    "sound: check --run 'echo oh; false'",
    "drifted: check",
    "misspelt: check",
    "sound: fix",
    "drifted: fix",
    "misspelt: fix --dry-run",
    "sound: fix --run false -m junk --attempts 1",
    "sound: add postgres",
    "sound: add curl --dry-run",
    "sound: remove jq",
    "sound: chat -y add curl",
    "sound: chat add curl",
    "sound: chat --dry-run add curl",
    "sound: chat why is node here?",
    "sound: chat add a database",
    "sound: chat -y add nosuchthingatall",
    "sound: chat lovely weather",
    "node: prompt",
    "node: prompt -p 1_shot_deep",
    "empty: models list",
    "empty: doctor",
]
# Scripts compare these, so their values are part of the promise.
CODES = {"ok", "status", "rung", "rung_before", "target", "source", "cause", "role", "written", "applied", "doubtful"}
TYPES = {dict: "object", list: "list", str: "string", bool: "boolean", int: "number", float: "number"}
# The release called a shell complete that lacked a package for want of consent.
CORRECTED = {"mixed: generate --strict --with terraform": {".rung": "evaluates"}}
# A server now comes with the command that starts it.
CORRECTED["sound: add postgres"] = {".written": ["autodev.toml", "flake.nix", "services.nix"]}


def leaves(value, path=""):
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, f"{path}[]")


def outline(ran):
    types, codes = {}, {}
    for path, value in leaves(ran.json):
        types.setdefault(path, set()).update([] if value is None else [TYPES[type(value)]])
        if path.rpartition(".")[2] in CODES:
            codes.setdefault(path, sorted(value) if isinstance(value, list) else value)
    return {"exit": ran.status, "codes": codes, "types": {path: " ".join(sorted(each)) for path, each in types.items()}}


@pytest.mark.parametrize("run", RUNS)
def test_a_command_answers_as_the_release_did(run, autodev, release, standin, ollama_server, monkeypatch):
    project, _, line = run.partition(": ")
    monkeypatch.chdir(release.project(project))
    ollama_server.always(lambda request: release.good_flake if "tiny" in request["model"] else "banana")
    ran = autodev(*shlex.split(line), "--json")
    now, answers = outline(ran), release.json("answers.json")
    if os.environ.get("AUTODEV_TEST_RECORD"):
        answers[run] = now
        (release.data / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
    then = answers[run]
    then["codes"] |= CORRECTED.get(run, {})
    assert now["exit"] == then["exit"], ran.err
    assert {path: now["codes"].get(path) for path in then["codes"]} == then["codes"]
    # A list of sentences may now be empty, and what was null may have a value.
    assert [path for path in then["types"] if path not in now["types"] and not path.endswith("[]")] == []
    typed = {path: kind for path, kind in then["types"].items() if kind and path in now["types"]}
    assert {path: now["types"][path] for path in typed} == typed
