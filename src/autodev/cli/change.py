"""`autodev add` and `autodev remove`."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from autodev.cli import common as c
from autodev.cli.check import MEANINGS, show_diff
from autodev.core.notice import worded

Words = Annotated[
    list[str],
    typer.Argument(metavar="PKG...", help="Attributes, commands or everyday names: ffmpeg rg node@22."),
]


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
