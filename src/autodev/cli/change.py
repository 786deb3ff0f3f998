"""`autodev add` and `autodev remove`."""

import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from autodev.cli import common as c
from autodev.cli.check import MEANINGS, show_diff
from autodev.core.errors import InputError
from autodev.core.notice import worded

Words = Annotated[
    list[str],
    typer.Argument(metavar="PKG...", help="Attributes, commands or everyday names: ffmpeg rg node@22."),
]


def _without_a_folder(words: list[str], folder: Path, terminal: c.Terminal) -> tuple[list[str], Path]:
    """Asks about a word that may be meant as the project, as `web` in `add jq web`. Other commands take one there."""
    from autodev.resolve import families
    from autodev.resolve.catalog import catalog

    for word in filter(os.path.isdir, words) if folder == Path() and len(words) > 1 else ():
        if (catalog().info(word) or families.of_command(word)) and not os.path.exists(Path(word, "flake.nix")):
            continue
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise InputError(
                f"{word} is a folder here. Write `-C {word}` if it is the project, or pkgs.{word} if it is a package."
            )
        if terminal.confirm(f"Did you mean {word} as the project's folder, as with `-C {word}`?"):
            return [each for each in words if each != word], Path(word)
    return words, folder


def _command(adding: bool, summary: str) -> Callable[..., None]:
    def command(
        words: Words,
        folder: c.InFolder = Path(),
        shell: c.Shell = None,
        verify: c.Verify = None,
        run: c.Run = None,
        override_input: c.OverrideInput = None,
        allow_unfree: c.AllowUnfree = None,
        allow_insecure: c.AllowInsecure = None,
        dry_run: c.DryRun = None,
        as_json: c.Json = False,
        quiet: c.Quiet = False,
    ) -> None:
        from autodev.commands import change
        from autodev.commands.unmet import described
        from autodev.flake.packages import entries

        with c.Terminal(quiet) as terminal:
            words, folder = _without_a_folder(words, folder, terminal)
            flags = {"override_inputs": override_input, "allow_unfree": allow_unfree, "allow_insecure": allow_insecure}
            request = c.make_request(folder, terminal, verify=verify, run=run, shell=shell, **flags)
            proposal = change.propose(request, add=words) if adding else change.propose(request, remove=words)
            written = [] if dry_run else list(change.apply(proposal))
        rung = proposal.verdict.rung
        for warning in proposal.warnings:
            c.warn(warning)
        if as_json:
            c.say_json(
                {
                    "ok": True,
                    "rung": str(rung),
                    "attempts": 0,
                    "author": "user",
                    "changes": proposal.descriptions,
                    "packages": list(dict.fromkeys(entry.name for entry in entries(proposal.after) if entry.name)),
                    "diff": proposal.diff,
                    "written": written,
                    "warnings": proposal.warnings,
                    "notes": worded(proposal.notes),
                    "unmet": [asdict(each) for each in described(proposal.verdict.unmet)],
                    "flake": proposal.after.text,
                }
            )
            return
        show_diff(proposal.diff)
        said = "; ".join(proposal.descriptions) or f"the shell has {' and '.join(proposal.held or words)} already"
        ending = f"Wrote {', '.join(written)}." if written else "Nothing was written."
        for line in (f"Change:  {said}", *worded(proposal.notes), f"Checked: {rung} ({MEANINGS[rung]})", ending):
            terminal.note(line)

    command.__doc__ = f"{summary}\n\nNix checks the edit first. The choice is kept in autodev.toml."
    return command


add = _command(True, "Add packages to the dev shell, or change a version with NAME@VERSION, and print the diff.")
remove = _command(False, "Take packages out of the dev shell, and print the diff.")
