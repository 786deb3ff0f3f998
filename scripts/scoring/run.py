"""From a label and a clone to a score: export the commit, run `autodev generate`, and evaluate the flake."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from autodev.core.errors import InputError
from autodev.core.verdict import Problem
from autodev.nix.header import read_header
from autodev.nix.runner import NO_BUILDS, Nix, scratch
from scoring.judge import Label, Score, judge

CONTENTS = Path(__file__).with_name("contents.nix")
# These would give the answer away.
ANSWERS = ("*.nix", "*flake.lock", "*.envrc", "*devenv.*", "*devbox.*", ".flox", "autodev.toml")


def read_labels(path: Path) -> list[Label]:
    labels = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            labels.append(Label(**json.loads(line)))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}:{number} is not a label: {error}. docs/benchmarks.md has the keys.") from error
    return labels


def export(label: Label, clones: Path, project: Path) -> None:
    """Checks the commit out into a new repository, so that no setting or hook of the clone's takes effect."""
    clone = clones / label.repo.replace("/", "+")
    objects = next((path for name in ("", "*/", ".git/", "*/.git/") for path in clone.glob(f"{name}objects")), None)
    if not objects:
        raise InputError(f"There is no clone of {label.repo}. Clone it as {clone}.")

    def git(*words: str) -> int:
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(["git", "-C", project, *words], env=env, capture_output=True).returncode

    project.mkdir()
    git("init")
    (project / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n")
    if git("read-tree", "--", label.commit):
        raise InputError(f"{clone} lacks the commit {label.commit}. Fetch it.")
    git("rm", "-rf", "--cached", "--ignore-unmatch", "--", *ANSWERS)
    git("checkout-index", "--all")  # a partial clone may lack large files, and still gives the others


def evaluate(nix: Nix, project: Path, label: Label) -> Score:
    """Judges the project's flake.nix. Only it and the files that it names are copied to the store."""
    text = (project / "flake.nix").read_text()
    if isinstance(header := read_header(nix, text), Problem):
        return Score([header.message])
    flags = header.overrides(nix.overrides, every_copy=True)
    if nix.overrides and (others := [name for name in header.inputs if name not in flags]):
        return Score([f"no override for the input {others[0]}"])
    with scratch() as folder:
        for path in ("flake.nix", *re.findall(r"(?<![\w./])\./(\.?\w[\w.+-]*(?:/\.?\w[\w.+-]*)*)", text)):
            if (project / path).is_file():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(project / path, folder / path)
        shell = f"path:{folder}#devShells.{nix.system}.default"
        question = ["--apply", CONTENTS.read_text()]
        done = nix.run(["eval", "--json", "--no-write-lock-file", *NO_BUILDS, *flags, shell, *question])
    if done.status:
        return Score([f"does not evaluate: {done.stderr.strip().splitlines()[-1].strip()}"])
    return judge(json.loads(done.stdout), label)


def score(nix: Nix, label: Label, clones: Path) -> Score:
    with scratch() as folder:
        project = folder / Path(label.repo).name
        export(label, clones, project)
        flags = ["--quiet", "--allow-unfree", "--allow-insecure"]
        command = [sys.executable, "-m", "autodev", "generate", str(project), *flags]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if not (project / "flake.nix").exists():
            return Score([f"no flake: {' '.join(done.stderr.split())[-200:]}"])
        return evaluate(nix, project, label)
