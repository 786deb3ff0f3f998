"""`autodev fix`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from autodev.cli import common as c
from autodev.cli.check import show_diff, standing
from autodev.core.notice import worded

if TYPE_CHECKING:
    from autodev.commands.fix import Repair


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    shell: c.Shell = None,
    model: c.Models = None,
    attempts: c.Attempts = None,
    context: c.Context = None,
    timeout: c.Timeout = None,
    repair: c.Repair = None,
    verify: c.Verify = None,
    run: c.Run = None,
    override_input: c.OverrideInput = None,
    without: c.Without = None,
    exclude: c.Exclude = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    strict: c.Strict = None,
    yes: c.Yes = None,
    dry_run: c.DryRun = None,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Repair DIR/flake.nix in place, bring the lines that autodev wrote up to date, and print the diff.

    Hand edits are kept. Rules go first, then any model. Nothing is written if Nix ranks the result lower.
    """
    from autodev.commands.fix import fix

    folder = c.project(folder, in_folder)
    with c.Terminal(quiet) as terminal:
        request = c.make_request(
            folder,
            terminal,
            shell=shell,
            models=model,
            attempts=attempts,
            context=context,
            timeout=timeout,
            repair=repair,
            verify=verify,
            run=run,
            override_inputs=override_input,
            without_packages=without,
            exclude=exclude,
            allow_unfree=allow_unfree,
            allow_insecure=allow_insecure,
            strict=strict,
            yes=yes,
            dry_run=dry_run,
        )
        result = fix(request)
    warnings = worded([*result.after.warnings, *result.usage.warnings])
    ok = result.after.passed and not (request.settings.strict and warnings)
    for warning in warnings:
        c.warn(warning)
    written = not request.settings.dry_run
    if as_json:
        c.say_json({"ok": ok, **_to_json(result, written), "warnings": warnings})
    else:
        show_diff(result.diff)
        tell = terminal.note if ok else terminal.alert
        tell("\n".join(_account(result, written, bool(request.settings.models))))
    raise typer.Exit(0 if ok else 1)


def _account(result: Repair, written: bool, had_model: bool) -> list[str]:
    lines = [f"Fix: {each.rstrip('.')}." for each in result.fixes] + [standing(result.after)]
    if result.partial_diff:
        lines += ["These edits are called for too, but are not enough by themselves:", result.partial_diff.rstrip()]
    lines += [f"To do: {each}" for each in result.advice]
    if result.diff:
        lines.append(f"{'Wrote' if written else 'Would write'} {', '.join(result.paths)}; by {result.author}.")
    else:
        lines.append("Nothing to fix." if result.after.passed else "Nothing was changed.")
    if not result.after.passed and not result.advice and not had_model:
        lines.append("No rule can mend the rest. Let a model try with --model MODEL.")
    if result.usage.trace:
        lines.append(f"The trace is in {result.usage.trace}.")
    return lines


def _to_json(result: Repair, written: bool) -> dict[str, Any]:
    usage = result.usage
    return {
        **result.after.to_json(),
        "rung_before": str(result.before.verdict.rung),
        "author": str(result.author),
        "fixes": result.fixes,
        "diff": result.diff,
        "partial_diff": result.partial_diff,
        "advice": worded(result.advice),
        "written": result.paths if written else [],
        "attempts": usage.attempts,
        "tokens_in": usage.tokens_in,
        "tokens_out": usage.tokens_out,
        "cost": usage.cost,
        "trace": str(usage.trace) if usage.trace else None,
    }
