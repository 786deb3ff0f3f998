"""scripts/score-labels, on a repository made here and the twin's nixpkgs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/score-labels"
FILES = {
    "go.mod": "module a\n\ngo 1.21\n",
    "a.go": 'package a\n\n// #cgo pkg-config: zlib\nimport "C"\n',
    "shell.nix": "{ pkgs }: pkgs.mkShell { packages = [ pkgs.jq ]; }\n",
}


@pytest.fixture
def score(standin, tmp_path):
    clone = tmp_path / "clones/owner+name"
    clone.mkdir(parents=True)
    for name, text in FILES.items():
        (clone / name).write_text(text)
    git = ["git", "-C", clone, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "a"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    def run(**label):
        (tmp_path / "labels.jsonl").write_text(json.dumps({"repo": "owner/name", "commit": commit, **label}))
        inputs = " ".join(f"{name}={ref}" for name, ref in standin.overrides.items())
        command = [sys.executable, SCRIPT, tmp_path / "labels.jsonl", tmp_path / "clones"]
        env = os.environ | {"AUTODEV_OVERRIDE_INPUTS": inputs}
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_shell_that_holds_the_label_is_complete(score):
    status, said = score(commands=["go|tinygo", "make"], versions={"go": ">=1.21"}, libraries=["zlib"])
    assert (status, said.splitlines()[-1]) == (0, "1 of 1 complete, 1 evaluate, 0.00 unasked packages a shell")


def test_each_kind_of_lack_is_a_miss_and_the_project_s_nix_files_do_not_help(score):
    status, said = score(commands=["go", "jq"], versions={"go": "<1.10"}, libraries=["openssl"])
    assert status == 1
    assert "missing: jq; go <1.10, has 1." in said
    assert "; openssl  unasked: zlib\n0 of 1 complete" in said


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({}, "labels.jsonl:1 is not a label"),
        ({"commands": [], "repo": "owner/other"}, "There is no clone of owner/other"),
        ({"commands": [], "commit": "1" * 40}, "lacks the commit"),
    ],
)
def test_bad_input_is_named(score, label, cause):
    status, said = score(**label)
    assert (status, cause in said) == (1, True)
