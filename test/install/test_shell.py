"""The command among other programs: shells' completion, terminals, pipes and pre-commit."""

import contextlib
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.git import repository

GO = {"go.mod": "module a\n\ngo 1.25\n"}
COLOUR = re.compile(r"\x1b\[(?:[\d;]*;)?(?:3[0-8]|9[0-7])[;m]")


@pytest.fixture(autouse=True)
def _on_path(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/autodev").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m autodev "$@"\n')
    (tmp_path / "bin/autodev").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR", "ZDOTDIR", "EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)


@contextlib.contextmanager
def terminal(command, cwd):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        command, cwd=cwd, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as child:
        os.close(theirs)
        try:
            yield ours
        finally:
            child.kill()
            os.close(ours)


def shown(screen, until=None):
    """What appears, up to `until` or the program's end."""
    text = ""
    with contextlib.suppress(OSError):
        while not (until and until in text) and select.select([screen], [], [], 60)[0]:
            if not (chunk := os.read(screen, 4096)):
                break
            text += chunk.decode(errors="replace")
    return text


TYPED = {
    "autodev gen": "generate",
    "autodev generate --allow-un": "--allow-unfree",
    "autodev check --verify e": "enter",
    "autodev prompt -p 1_shot_d": "1_shot_deep",
    "autodev models pu": "pull",
    "autodev plan some": "somewhere",
}


@pytest.mark.install
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_once_completion_is_installed(folder, tmp_path, monkeypatch, shell):
    if not shutil.which(shell):
        pytest.skip(f"this machine has no {shell}")
    root = folder({"somewhere/a": ""})
    monkeypatch.setenv("HOME", str(home := folder({}, "home")))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    subprocess.run([shell, "-c", "autodev --install-completion; true"], capture_output=True, check=True)
    if shell == "fish":
        for typed, word in TYPED.items():
            done = subprocess.run([shell, "-c", f"complete -C '{typed}'"], cwd=root, capture_output=True, check=True)
            assert done.stdout.decode().startswith(word)
        return
    with terminal([shell, "-i"], root) as screen:
        if shell == "zsh":  # its first Tab only loads the function
            os.write(screen, b"autodev \t\x01: \n")
        for typed, word in TYPED.items():
            # Ctrl-A goes back to the start of the line, to have it printed rather than run.
            os.write(screen, f"{typed}\t\x01printf '<%s>' \x05 END\n".encode())
            assert f"<{word}" in shown(screen, "<END>")


@pytest.mark.parametrize("no_colour", [False, True])
def test_a_terminal_gets_colour_unless_no_color_is_set(folder, monkeypatch, no_colour):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")
    with terminal(["autodev", "generate", "--verify=none"], folder(GO)) as screen:
        text = shown(screen)
    assert "flake.nix" in text
    assert bool(COLOUR.search(text)) is not no_colour


def test_without_a_terminal_there_is_no_spinner_and_no_question(folder):
    command = ["autodev", "generate", "--verify=none", "--with=terraform"]
    done = subprocess.run(command, cwd=(root := folder(GO)), input=b"y\n", capture_output=True, check=True)
    assert not re.search(rb"[\x1b\r]|\[y/N\]", done.stdout + done.stderr)
    assert b"unfree" in done.stderr
    assert "allowUnfree" not in (root / "flake.nix").read_text()


def test_the_pre_commit_hook_passes_until_the_project_drifts(standin, autodev, folder):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    root = repository(folder(GO))
    autodev("generate", root)

    def status():
        env = os.environ | {"GIT_INDEX_FILE": ".git/index"}
        return subprocess.run(
            shlex.split(hook["entry"]), cwd=root, env=env, capture_output=True, check=False
        ).returncode

    assert status() == 0
    folder({"package.json": '{"scripts": {"test": "node test.js"}}'})
    assert status() == 1
