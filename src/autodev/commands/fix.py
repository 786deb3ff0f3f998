"""`autodev fix`: bring autodev's own lines up to date, and take the flake up the ladder by the smallest edit."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from autodev.commands import files
from autodev.commands.check import Report, report
from autodev.commands.request import Request, for_own_flake
from autodev.core.author import Author, Role
from autodev.core.notice import Notice
from autodev.core.verdict import Origin
from autodev.flake.inputs import inputs
from autodev.flake.source import Flake
from autodev.repair import solve
from autodev.repair.candidate import USER, Candidate
from autodev.verify import project_code

ADDITIONS = ("flake.added", "flake.set", "flake.hook_added")


@dataclass(frozen=True)
class Repair:
    before: Report
    after: Report  # of the same flake as `before` where nothing ranked higher
    advice: tuple[Notice, ...] = ()  # what is left to do by hand
    usage: solve.Usage = field(default_factory=solve.Usage)
    fixes: tuple[str, ...] = ()
    author: Author = USER
    partial_diff: str = ""  # edits that are called for, and that do not by themselves raise the rung
    texts: files.Texts = field(default_factory=dict)  # of each file, before and after

    @property
    def diff(self) -> str:
        return files.diff(self.before.flake, self.after.flake)

    @property
    def paths(self) -> list[str]:
        return list(self.texts)


def fix(request: Request) -> Repair:
    repair = propose(request)
    if not request.settings.dry_run:
        files.replace(request.project.root, repair.texts)
    return repair


def propose(request: Request) -> Repair:
    """Writes nothing. The flake stays as it is unless the result ranks higher, or as high and is up to date."""
    flake = files.load(request.project.root)
    planner, verifier = for_own_flake(request, flake, needs_nix=True)
    start = Candidate(flake, Origin.USER, USER, planner.plan)
    outcome = solve.renew(start, planner, verifier)
    first = outcome.checked[0]
    if renewed := first.parent is not None:
        first = replace(start, verdict=verifier.verify(flake, start.origin, start.plan))
    best, before = outcome.best or first, report(planner, flake, first.verdict, verifier.target)
    unchanged = Repair(before, before, outcome.advice, outcome.usage)
    # A model's edit that only parses may mean anything. A rule's mend of the punctuation cannot.
    if best is first or (best.author.role is Role.MODEL and not best.verdict.usable):
        return unchanged
    if best.rank <= first.rank and not (renewed and best.rank == first.rank and best.verdict.usable):
        stuck = replace(before, verdict=replace(first.verdict, problems=best.verdict.problems))
        return replace(unchanged, after=stuck, partial_diff=files.diff(flake, best.flake))
    after = report(planner, best.flake, best.verdict, verifier.target)
    if inputs(best.flake).keys() - inputs(flake).keys():  # what the user should know of an older release
        told = (each for each in best.plan.notes if each.code in ("resolve.end-of-life", "resolve.exact-ruby"))
        after = replace(after, warnings=(*after.warnings, *told))
    show_code(request, best, flake)
    if any((each["fix"] if each.code == "shells.fix" else each).code in ADDITIONS for each in best.notes):
        request.progress.note(str(Notice("upkeep.keep_out")))
    texts = files.to_write(request.project.root, flake, best.flake, best.verdict.lock)
    return replace(unchanged, after=after, fixes=best.fixes, author=best.author, texts=texts)


def show_code(request: Request, best: Candidate, before: Flake) -> None:
    """Tells the user of what the project's files have just put into the flake that could execute."""
    absent = project_code.beyond(best.plan, best.text)
    if written := [need for need in project_code.beyond(best.plan, before.text) if need not in absent]:
        request.progress.alert(str(Notice("settings.code-written", code=project_code.listing(written))))
