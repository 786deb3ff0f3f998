"""`autodev prove`, and how the run of a workflow is shown."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autodev.cli import common as c
from autodev.cli.check import show_diff, standing
from autodev.core.errors import UnavailableError
from autodev.core.notice import Notice, worded
from autodev.core.run import Blame

if TYPE_CHECKING:
    from autodev.commands.proving import ProofReport


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    yes: c.Yes = None,
    run: Annotated[
        list[str] | None, typer.Option("--run", metavar="CMD", help="Run this in place of the workflow. Repeatable.")
    ] = None,
    shell: c.Shell = None,
    isolate: c.Isolate = None,
    model: c.Models = None,
    attempts: c.Attempts = None,
    context: c.Context = None,
    timeout: c.Timeout = None,
    repair: c.Repair = None,
    override_input: c.OverrideInput = None,
    without: c.Without = None,
    exclude: c.Exclude = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    dry_run: c.DryRun = None,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Run the project's own install, build and test steps in the shell of DIR/flake.nix, in a sandboxed copy.

    What a step lacks is added to the flake and kept in autodev.toml. Exits 0 when every step passes, 1 when one fails,
    2 without consent, and 3 when Nix or the network is unavailable.
    """
    from autodev.commands.prove import prove

    folder = c.project(folder, in_folder)
    with c.Terminal(quiet) as terminal:
        flags = {"models": model, "attempts": attempts, "context": context, "timeout": timeout, "repair": repair}
        flags |= {"override_inputs": override_input, "without_packages": without, "exclude": exclude, "run": run}
        flags |= {"allow_unfree": allow_unfree, "allow_insecure": allow_insecure, "isolate": isolate, "shell": shell}
        result = prove(c.make_request(folder, terminal, prove=True, yes=yes, dry_run=dry_run, **flags))
    warnings = worded([*result.standing.warnings, *result.usage.warnings])
    for warning in warnings:
        c.warn(warning)
    if as_json:
        made = {"author": str(result.author), "fixes": result.fixes, "diff": result.diff, "written": result.written}
        spent = {"attempts": result.usage.attempts, "trace": result.usage.trace and str(result.usage.trace)}
        said = {"warnings": warnings, "advice": worded(result.advice)}
        c.say_json({"ok": result.ok, **result.standing.to_json(), **asdict(result.proof), **made, **spent, **said})
    else:
        show_diff(result.diff)
        lines = [*(f"Fix: {each}." for each in result.fixes), standing(result.standing), *account(result.proof)]
        lines += [f"To do: {each}" for each in result.advice]
        c.say("\n".join([*lines, *[f"Wrote {', '.join(result.written)}."] * bool(result.written)]))
    raise typer.Exit(0 if result.ok else exit_status(result.proof))


def account(proof: ProofReport) -> list[str]:
    lines = [
        f"  {step.result.replace('_', ' '):10}{step.command}"
        + step.where
        + ("" if step.seconds is None else f"  [{step.seconds:.1f} s]")
        for step in proof.steps
    ]
    ending = proof.cause or (None if proof.tested else str(Notice("prove.no_tests")))
    return [*lines, *proof.tried, *filter(None, [ending, proof.log and f"The log is in {proof.log}."])]


def exit_status(proof: ProofReport) -> int:
    return UnavailableError.exit_code if proof.blame == Blame.NETWORK else 1
