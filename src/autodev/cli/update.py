"""`autodev update`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autodev.cli import common as c
from autodev.cli.check import show_diff, standing
from autodev.cli.prove import account, exit_status

if TYPE_CHECKING:
    from autodev.commands.update import Change, Updated

REVISION_WIDTH = 12


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    nixpkgs: Annotated[
        str | None, typer.Option("--nixpkgs", metavar="REF", help="Move to this release, such as 26.11, or this URL.")
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--input", metavar="NAME", help="Move this input, and not nixpkgs. Repeatable.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Move every input.")] = False,
    prove: Annotated[
        bool | None, typer.Option("--prove", help="Write only if the project's own steps pass on the new inputs.")
    ] = None,
    isolate: c.Isolate = None,
    run: c.Run = None,
    model: c.Models = None,
    attempts: c.Attempts = None,
    repair: c.Repair = None,
    override_input: c.OverrideInput = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    strict: c.Strict = None,
    yes: c.Yes = None,
    dry_run: c.DryRun = None,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Move nixpkgs in DIR/flake.lock forward, repair what that breaks, and show the versions before and after.

    The flake and the lock are written together. Exits 1, with nothing written, if what breaks cannot be repaired.
    """
    from autodev.commands.update import update

    with c.Terminal(quiet) as terminal:
        flags = {"models": model, "attempts": attempts, "repair": repair, "override_inputs": override_input, "run": run}
        flags |= {"allow_unfree": allow_unfree, "allow_insecure": allow_insecure, "strict": strict, "isolate": isolate}
        request = c.make_request(c.project(folder, in_folder), terminal, prove=prove, yes=yes, dry_run=dry_run, **flags)
        result = update(request, nixpkgs, names or (), every=every)
    for warning in result.warnings:
        c.warn(warning)
    if as_json:
        c.say_json(result.to_json())
    else:
        show_diff(result.diff)
        c.say("\n".join(_account(result)))
    if result.error:
        c.fail(str(result.error))
        raise typer.Exit(exit_status(result.proof) if result.proof else 1)


def _account(result: Updated) -> list[str]:
    changed = [each for each in result.versions if each.before != each.after]
    lines = [*_table("Input", result.inputs, REVISION_WIDTH), *_table("Package", changed)]
    if same := [each.name for each in result.versions if each not in changed]:
        lines.append(f"At the same version: {', '.join(same)}")
    lines += [*(f"Fix: {each.rstrip('.')}." for each in result.fixes), standing(result.standing)]
    lines += [*(account(result.proof) if result.proof else ()), *(f"To do: {each}" for each in result.advice)]
    if result.paths:
        lines.append(f"{'Wrote' if result.written else 'Would write'} {', '.join(result.paths)}.")
    elif result.ok:
        lines.append("Nothing to update.")
    return lines


def _table(title: str, changes: Sequence[Change], width: int | None = None) -> list[str]:
    rows = [(each.name, (each.before or "-")[:width], (each.after or "-")[:width]) for each in changes]
    rows = [(title, "Before", "After"), *rows]
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    return [*(f"{name:{first}}  {before:{second}}  {after}" for name, before, after in rows), ""] if changes else []
