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


def test_add_remove_and_fix_change_a_flake(standin, folder, capsys):
    root = folder(GO)
    flake = library.generate(root).flake
    preview = library.add(root, ["jq"], dry_run=True)
    assert (preview.changes, preview.written, (root / "flake.nix").read_text()) == (["added jq"], [], flake)
    assert library.add(root, "jq").written == ["flake.nix", "autodev.toml"]
    assert "-            pkgs.jq" in library.remove(root, ["jq"]).diff
    with pytest.raises(library.InputError, match="no-such-package"):
        library.add(root, ["no-such-package"])
    folder({"package.json": '{"scripts": {"test": "node test.js"}}'})
    fixed = library.fix(root)
    assert (type(fixed), fixed.ok, fixed.rung, fixed.written) == (library.EditReport, True, "complete", ["flake.nix"])
    assert library.check(root).ok
    assert capsys.readouterr() == ("", "")


def test_update_gives_the_versions(standin, folder):
    root = folder(GO)
    library.generate(root)
    report = library.update(root, nixpkgs="unstable")
    assert (report.ok, report.written, [each.name for each in report.versions]) == (True, ["flake.nix"], ["go"])
    assert "nixos-unstable" in (root / "flake.nix").read_text()


def test_search_needs_no_project():
    assert "jq" in [each.attr for each in library.search("json processor", limit=3).results]


def test_prove_runs_only_with_consent(twin, folder):
    root = folder({"Makefile": "test:\n\tjq -n 1\n"})
    library.generate(root)
    with pytest.raises(library.InputError):
        library.prove(root)
    assert [step.result for step in library.prove(root, yes=True).steps] == ["passed"]
    failed = library.prove(root, yes=True, run=["false"])
    assert (failed.ok, failed.rung, failed.steps[0].status) == (False, "enters", 1)
