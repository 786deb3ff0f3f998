"""`autodev generate`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autodev.cli import common as c
from autodev.cli.check import MEANINGS
from autodev.cli.prove import account, exit_status
from autodev.core.verdict import Rung

if TYPE_CHECKING:
    from autodev.commands.generate import Result


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    model: c.Models = None,
    prompt: c.Prompt = None,
    depth: c.Depth = None,
    attempts: c.Attempts = None,
    context: c.Context = None,
    timeout: c.Timeout = None,
    repair: c.Repair = None,
    verify: c.Verify = None,
    run: c.Run = None,
    prove: Annotated[
        bool | None, typer.Option("--prove", help="Write the flake only once the project's own tests pass in it.")
    ] = None,
    isolate: c.Isolate = None,
    nixpkgs: c.Nixpkgs = None,
    override_input: c.OverrideInput = None,
    with_: c.With = None,
    without: c.Without = None,
    exclude: c.Exclude = None,
    editor_tools: c.EditorTools = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    strict: c.Strict = None,
    yes: c.Yes = None,
    dry_run: c.DryRun = None,
    force: Annotated[bool | None, typer.Option("--force", help="Replace flake.nix, and keep a backup.")] = None,
    direnv: Annotated[bool | None, typer.Option("--direnv", "-d", help="Add `use flake` to .envrc.")] = None,
    no_git_add: Annotated[bool, typer.Option("--no-git-add", help="Do not `git add -N` the new files.")] = False,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Write DIR/flake.nix, checked by Nix. With no model, rules alone write it."""
    from autodev.commands.generate import generate
    from autodev.core.errors import InputError

    folder = c.project(folder, in_folder)
    with c.Terminal(quiet) as terminal:
        request = c.make_request(
            folder,
            terminal,
            models=model,
            prompt=prompt,
            depth=depth,
            attempts=attempts,
            context=context,
            timeout=timeout,
            repair=repair,
            verify=verify,
            run=run,
            prove=prove,
            isolate=isolate,
            nixpkgs=nixpkgs,
            override_inputs=override_input,
            with_packages=with_,
            without_packages=without,
            exclude=exclude,
            editor_tools=editor_tools,
            allow_unfree=allow_unfree,
            allow_insecure=allow_insecure,
            strict=strict,
            yes=yes,
            dry_run=dry_run,
            force=force,
            direnv=direnv,
            git_add=False if no_git_add else None,
        )
        if prompt and not request.settings.models:
            raise InputError("--prompt is for a model. Name one with --model, or see the prompt with `autodev prompt`.")
        if depth is not None and request.settings.prompt == "grounded":
            raise InputError("--depth is for a prompt that lists the project. Name one, such as -p 1_shot_shallow.")
        result = generate(request)
    unmet = [each.message for each in result.unmet if each.message not in result.problems]
    for warning in result.warnings:
        if warning not in unmet:
            c.warn(warning)
    if as_json:
        c.say_json(result.to_json())
    elif result.ok and dry_run:
        c.say(result.flake)
    if not result.ok:
        for line in [*unmet, *result.problems, result.error or ""]:
            c.fail(line)
        if result.proof:
            terminal.alert("\n".join(account(result.proof)))
        raise typer.Exit(exit_status(result.proof) if result.proof else 1)
    for note in (*result.notes, *map(str, result.suggestions)):
        (terminal.alert if note in result.not_carried else terminal.note)(note)
    (terminal.note if dry_run or as_json or quiet else c.say)(_summary(result, folder))
    for line in unmet:
        terminal.alert(f"Unmet:    {line}")


def _summary(result: Result, folder: Path) -> str:
    spent = f", {result.tokens_in} tokens in and {result.tokens_out} out" if result.tokens_in else ""
    spent += f", ${result.cost:.4f}" if result.cost else ""
    lines = [
        f"Packages: {', '.join(result.packages) or 'only those of mkShell'}",
        f"Author:   {result.author}{f' (attempts: {result.attempts}{spent})' if result.attempts else ''}",
        f"Checked:  {result.rung} ({MEANINGS[Rung[result.rung.upper()]]})",
    ]
    lines += account(result.proof) if result.proof else []
    if result.trace:
        lines.append(f"Trace:    {result.trace}")
    if result.written:
        enter = "nix develop" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && nix develop"
        lines.append(f"Wrote {', '.join(result.written)}. Enter the shell with: {enter}")
    return "\n".join(lines)
