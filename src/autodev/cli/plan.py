"""`autodev plan`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autodev.cli import common as c

if TYPE_CHECKING:
    from autodev.commands.plan import Finding

MAX_REASONS = 3


def command(
    folder: c.Folder = Path(),
    in_folder: c.InFolder = Path(),
    verify: c.Verify = None,
    nixpkgs: c.Nixpkgs = None,
    override_input: c.OverrideInput = None,
    with_: c.With = None,
    without: c.Without = None,
    exclude: c.Exclude = None,
    editor_tools: c.EditorTools = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    as_json: c.Json = False,
    quiet: c.Quiet = False,
) -> None:
    """Show what DIR needs, the file and line that say so, and the package chosen. Writes nothing."""
    from autodev.commands.plan import report
    from autodev.commands.request import for_new_flake

    folder = c.project(folder, in_folder)
    with c.Terminal(quiet) as terminal:
        request = c.make_request(
            folder,
            terminal,
            verify=verify,
            nixpkgs=nixpkgs,
            override_inputs=override_input,
            with_packages=with_,
            without_packages=without,
            exclude=exclude,
            editor_tools=editor_tools,
            allow_unfree=allow_unfree,
            allow_insecure=allow_insecure,
        )
        planner, _ = for_new_flake(request)
        plan = report(planner)
    if not (plan.required or plan.optional or plan.unmapped or plan.steps):
        raise planner.nothing_found()
    for warning in plan.warnings:
        c.warn(warning)
    if as_json:
        c.say_json(plan.to_json())
        return
    source, sections = "the bundled catalog" if plan.source == "catalog" else plan.nixpkgs, {}
    for shell in plan.shells:
        name = f" {shell.name}" * (len(plan.shells) > 1) + f", for {shell.folder}/" * bool(shell.folder)
        held = [found for attr in shell.packages for found in shell.required if found.package == attr]
        sections[f"In the shell{name} (from {source})"] = held
    sections |= {
        "Needed, with no package of their own": [found for found in plan.required if not found.package],
        "Optional (add one with --with)": [f for f in plan.optional if f.package and f.package not in plan.packages],
        "No package known": plan.unmapped,
    }
    blocks = ["\n".join([f"{title}:", *_lines(found)]) for title, found in sections.items() if found]
    if plan.steps:
        blocks.append("\n".join(["Workflow (run it with `autodev prove`):", *(f"  {step}" for step in plan.steps)]))
    c.say("\n\n".join([*blocks, *plan.notes]))


def _lines(findings: Sequence[Finding]) -> Iterator[str]:
    """One entry for each package, with its first few reasons. --json has them all."""
    groups: dict[str, list[str]] = {}
    for found in findings:
        title = f"{found.package} {found.package_version}" if found.package else f"{found.name} ({found.remark})"
        place = f"{found.file}:{found.line}" if found.line else found.file
        asked = " ".join(filter(None, (found.name, found.version)))
        groups.setdefault(title.strip(), []).append(f"{place} {found.why} [{asked}]".strip())
    for title, reasons in groups.items():
        unique = list(dict.fromkeys(reasons))
        yield f"  {title}"
        yield from (f"      {reason}" for reason in unique[:MAX_REASONS])
        if len(unique) > MAX_REASONS:
            yield f"      and {len(unique) - MAX_REASONS} more"
