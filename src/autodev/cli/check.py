"""`autodev check`, and how a flake's standing is shown by every command that works on an existing one."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from autodev.cli import common as c
from autodev.core.shell import DEFAULT
from autodev.core.verdict import Problem, Rung

if TYPE_CHECKING:
    from autodev.commands.check import Report

MEANINGS = {
    Rung.REJECTED: "it is not a flake that Nix can read",
    Rung.UNCHECKED: "Nix has not checked it",
    Rung.PARSES: "the syntax is sound, but Nix cannot evaluate all of it",
    Rung.EVALUATES: "Nix accepts it, but the shell does not meet every need of the project",
    Rung.COMPLETE: "Nix accepts it and it holds every need that was found; the shell was not entered",
    Rung.ENTERS: "the shell starts and its tools answer",
    Rung.RUNS: "every command passes in the shell",
}
OUTPUT_LINES = 20


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    shell: c.Shell = None,
    verify: c.Verify = None,
    run: c.Run = None,
    override_input: c.OverrideInput = None,
    without: c.Without = None,
    exclude: c.Exclude = None,
    strict: c.Strict = None,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Check DIR/flake.nix with Nix, and report where its shell has drifted from the project. Nothing is written.

    Exits 1 if it fails or lacks what autodev could give it, 2 if there is no flake and 3 if Nix cannot run.
    """
    from autodev.commands.check import check

    folder = c.project(folder, in_folder)
    with c.Terminal(quiet) as terminal:
        flags = {"override_inputs": override_input, "without_packages": without, "exclude": exclude}
        request = c.make_request(folder, terminal, verify=verify, run=run, strict=strict, shell=shell, **flags)
        report = check(request)
    ok = report.passed and not (request.settings.strict and report.warnings)
    for warning in report.warnings:
        c.warn(warning)
    if as_json:
        c.say_json({"ok": ok, "attempts": 0, "author": "user", **report.to_json()})
    else:
        behind = [f"Stale{f' in {e.shell}' * (e.shell != DEFAULT)}: {e.message}" for e in report.stale]
        behind += [f"Pending fix: {each}." for each in report.outdated if report.passed]
        c.say("\n".join([standing(report), *behind]))
    if not report.passed or report.stale or report.outdated:
        where = "" if folder == Path() else f" {shlex.quote(str(folder))}"
        where += f" --shell {shlex.quote(shell)}" if shell else ""
        terminal.note(f"See what can be repaired with: autodev fix{where} --dry-run")
    raise typer.Exit(0 if ok else 1)


def standing(report: Report) -> str:
    rung = report.verdict.rung
    return "\n".join([f"Checked: {rung} ({MEANINGS[rung]})", *map(_shown, report.verdict.problems)])


def _shown(problem: Problem) -> str:
    place = f"flake.nix:{problem.line}: " if problem.line else ""
    printed = [f"| {line}" for line in problem.output.splitlines()[-OUTPUT_LINES:]]
    return "- " + "\n  ".join([*f"{place}{problem.message}".splitlines(), *printed])


def show_diff(diff: str) -> None:
    """In colour on a terminal. Elsewhere byte for byte, so that it can be piped to `git apply`."""
    import sys

    if not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
        sys.stdout.flush()
        return
    from rich.console import Console
    from rich.text import Text

    console, styles = Console(soft_wrap=True), {"+": "green", "-": "red", "@": "cyan"}
    for line in c.printable(diff).splitlines():
        console.print(Text(line, style=styles.get(line[:1], "")))
