import subprocess
import sys

import pytest

import autodev as library

GO = {"go.mod": "module a\n\ngo 1.25\n"}


def test_plan_gives_needs_with_their_evidence(folder, capsys):
    report = library.plan(str(folder(GO)), verify="none", packages="jq")
    assert isinstance(report, library.PlanReport)
    assert sorted(report.packages) == ["go", "jq"]
    assert ("go", "go.mod") in [(found.name, found.file) for found in report.required]
    assert capsys.readouterr() == ("", "")


def test_generate_writes_what_the_command_writes(autodev, folder):
    root = folder(GO)
    preview = library.generate(root, verify="none", dry_run=True)
    assert (preview.ok, preview.rung, preview.written) == (True, "unchecked", [])
    assert preview.flake == autodev("generate", root, "--verify", "none", "--dry-run").out
    assert library.generate(root, verify="none").written == ["flake.nix"]
    assert (root / "flake.nix").read_text() == preview.flake
    with pytest.raises(library.InputError, match="exists"):
        library.generate(root, verify="none")


def test_check_passes_a_new_flake_and_then_finds_drift(standin, folder):
    root = folder(GO)
    assert library.generate(root).rung == "complete"
    assert library.check(root) == library.CheckReport(True, "complete", [], [], [])
    folder({"package.json": '{"scripts": {"test": "node test.js"}}'})
    report = library.check(root)
    assert (report.ok, report.rung) == (False, "evaluates")
    assert [(drift.file, drift.found) for drift in report.drift] == [("package.json", None)]


def test_errors_have_their_own_types(folder, monkeypatch):
    monkeypatch.setenv("AUTODEV_NIX", "/nonexistent")
    with pytest.raises(library.UnavailableError):
        library.generate(folder(GO), verify="check")
    with pytest.raises(library.InputError, match="one of none, check, enter"):
        library.plan(folder(GO), verify="all")


def test_importing_loads_nothing_else_and_every_public_name_exists():
    code = "import sys, autodev; print([name for name in sys.modules if 'autodev' in name]); from autodev import *"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"['autodev']\n"
    assert not hasattr(library, "Job")
