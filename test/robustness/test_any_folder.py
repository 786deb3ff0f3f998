"""Folders with odd names, odd places and hostile contents."""

import os
import shutil
import subprocess
import sys

import pytest

from autodev.project.walk import MAX_DEPTH
from support.git import git, repository

GO = {"go.mod": "module a\n\ngo 1.25\n"}
DEEP = 10_000


def planned(autodev, root):
    ran = autodev("plan", root, "--verify=none", "--json")
    assert ran.status == 0, ran.err
    return ran.json["packages"], ran.json["warnings"]


def unprivileged(*arguments):
    """Runs autodev so that permissions bind it, even for root."""
    command = [sys.executable, "-P", "-m", "autodev", *map(str, arguments)]
    if os.geteuid() == 0:
        lowered = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        if not shutil.which("setpriv") or subprocess.run([*lowered, "true"], check=False).returncode:
            pytest.skip("root ignores permissions, and setpriv cannot change that here")
        command = lowered + command
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["my café #1 ?dir=x 100%", "-${x} 'a\" [*]\n"])
def test_any_folder_name_is_generated_and_checked(standin, autodev, folder, name):
    root = repository(folder(GO, name), commit=True)
    assert autodev("generate", root, "--json").json["rung"] == "complete"
    checked = autodev("check", root, "--json").json
    assert (checked["rung"], checked["warnings"]) == ("complete", [])


@pytest.mark.parametrize("place", ["worktree", "submodule", "subfolder"])
def test_the_flake_is_added_to_the_repository_that_holds_the_folder(standin, autodev, folder, tmp_path, place):
    origin = repository(folder({**GO, "app/go.mod": GO["go.mod"]}), commit=True)
    root = {"worktree": tmp_path / "tree", "submodule": origin / "module", "subfolder": origin / "app"}[place]
    if place == "worktree":
        git(origin, "worktree", "add", root)
    elif place == "submodule":
        git(origin, "submodule", "add", origin, "module")
    assert autodev("generate", root, "--json").json["warnings"] == []
    assert "flake.nix" in git(root, "ls-files").split()
    assert autodev("check", root).status == 0


def test_names_that_are_not_utf8_reach_neither_the_flake_nor_the_terminal_raw(autodev, folder):
    try:
        root = folder({"caf\udce9/go.mod": GO["go.mod"], "caf\udce9/package.json": "{"}, "\udcff")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    ran = autodev("generate", repository(root, commit=True), "--verify=none")
    assert ran.status == 0
    assert "caf\\udce9/package.json:1 is not valid JSON" in ran.err
    assert "pkgs.go" in (root / "flake.nix").read_text("utf-8")


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2 << 30)


HOSTILE = {
    "fifo": ("package.json", os.mkfifo, "not a plain file"),
    "loop": ("package.json", lambda path: path.symlink_to(path.name), "link"),
    "device": ("Cargo.toml", lambda path: path.symlink_to("/dev/zero"), "leaves the project"),
    "2 GB": ("package.json", sparse, "larger than 16 MB"),
    "deep JSON": ("package.json", lambda path: path.write_text("[" * DEEP + "]" * DEEP), "nested"),
    "deep TOML": ("Cargo.toml", lambda path: path.write_text("a." * DEEP + "a = 1"), "nested"),
    "deep XML": ("pom.xml", lambda path: path.write_text("<a>" * DEEP + "</a>" * DEEP), "nested"),
    "XML bomb": ("pom.xml", lambda path: path.write_text('<!DOCTYPE a [<!ENTITY a "a">]><a>&a;</a>'), "entities"),
    "YAML bomb": (
        "compose.yaml",
        lambda path: path.write_text("".join(f"k{n}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))),
        "expands",
    ),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_file_is_named_and_the_rest_is_used(autodev, folder, kind):
    name, make, cause = HOSTILE[kind]
    make((root := folder(GO)) / name)
    packages, warnings = planned(autodev, root)
    assert "go" in packages
    assert [warning.startswith(name) and cause in warning for warning in warnings] == [True]


def test_what_no_rule_asks_for_is_passed_over_in_silence(autodev, folder):
    root = folder(GO)
    (root / "loop").symlink_to(".")
    (root / "result").symlink_to("/")
    os.mkfifo(root / ".gitignore")
    sparse(root / "data.bin")
    assert planned(autodev, root) == (["go"], [])


def test_folders_nested_too_deeply_are_named(autodev, folder):
    root = folder({**GO, "d/" * (MAX_DEPTH + 5) + "Cargo.toml": ""})
    packages, (warning,) = planned(autodev, root)
    assert packages == ["go"]
    assert "more than 100 folders deep" in warning


def test_an_ignored_folder_is_never_listed(autodev, folder, monkeypatch):
    root = folder({**GO, ".gitignore": "cache/", "node_modules/a/b": "", "target/a/b": "", "cache/a/b": ""})
    listed, scan = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(os.path.realpath(path)) or scan(path))
    assert planned(autodev, root) == (["go"], [])
    assert {path for path in listed if path.startswith(str(root.resolve()))} == {str(root.resolve())}


def test_what_may_not_be_read_is_named_and_a_read_only_folder_is_refused(folder):
    root = folder({**GO, ".nvmrc": "22", "locked/a": ""})
    modes = {root / ".nvmrc": 0, root / "locked": 0, root: 0o500}
    try:
        for path, mode in modes.items():
            path.chmod(mode)
        printed = unprivileged("generate", root, "--verify=none", "--dry-run")
        refused = unprivileged("generate", root, "--verify=none")
    finally:
        for path in modes:
            path.chmod(0o700)
    assert "pkgs.go" in printed.stdout
    assert all(f"{name} cannot be read (Permission denied)" in printed.stderr for name in (".nvmrc", "locked"))
    assert (refused.returncode, "is read-only" in refused.stderr) == (2, True)


def test_reading_runs_none_of_the_projects_code(autodev, folder, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    python, shell = f"open({str(ran)!r}, 'w')\n", f"touch {ran}"
    files = dict.fromkeys(["setup.py", "conftest.py", "noxfile.py", "yaml.py", "sitecustomize.py"], python)
    files |= {
        "Makefile": f"A := $(shell {shell})\ntest:\n\t$(A)\n",
        "justfile": f"a := `{shell}`\ntest:\n  {{{{a}}}}\n",
        "test.sh": f"#!/bin/sh\nA=$({shell})\n",
        "Gemfile": f"`{shell}`\n",
        "CMakeLists.txt": f"project(a C)\nexecute_process(COMMAND {shell})\n",
        "compose.yaml": f"services: !!python/object/apply:os.system ['{shell}']\n",
    }
    monkeypatch.chdir(folder(files))
    assert "ruby" in planned(autodev, ".")[0]
    assert not ran.exists()
