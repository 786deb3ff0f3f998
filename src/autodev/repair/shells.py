"""Rules see one shell at a time. This shows them each shell of a flake, and makes whole flakes of what they propose."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from autodev.core.notice import Notice
from autodev.flake.render import rendered
from autodev.repair.candidate import Candidate
from autodev.repair.planner import Planner

Rule = Callable[[Candidate, Planner], Iterable[Candidate | Notice]]


def in_each_shell(rule: Rule, candidate: Candidate, planner: Planner, *, renders: bool) -> Iterator[Candidate | Notice]:
    """The rule's first change to every shell at once, which saves checks, and then each of its changes alone."""

    def changes(whole: Candidate, name: str) -> Iterator[Candidate | Notice]:
        part = view(whole, name)
        for proposal in rule(part, planner.of(name)):
            if isinstance(proposal, Notice):
                yield proposal
            elif (joined := _joined(whole, part, proposal, renders)).key != whole.key:
                yield joined

    names, merged = list(candidate.verdict.shells or candidate.plan.parts), candidate
    for name in names:
        merged = next((each for each in changes(merged, name) if isinstance(each, Candidate)), merged)
    if merged is not candidate:
        yield replace(merged, parent=candidate, latest_fixes=merged.fixes[len(candidate.fixes) :])
    for name in names:
        yield from changes(candidate, name)


def view(whole: Candidate, name: str) -> Candidate:
    """The candidate as if this were its only shell."""
    verdict = whole.verdict.shells.get(name, whole.verdict)
    return replace(whole, flake=whole.flake.at(name), plan=whole.plan.shells[name], verdict=verdict)


def _joined(whole: Candidate, part: Candidate, proposal: Candidate, renders: bool) -> Candidate:
    name = part.plan.shell.name
    found = [replace(need, shell=name) for need in proposal.plan.needs if need not in part.plan.needs]
    plan = whole.plan.with_shell(proposal.plan, found)
    flake = rendered(plan.shell) if renders else proposal.flake.at(whole.flake.shell)
    fixes = [Notice("shells.fix", name=name, fix=fix) for fix in proposal.latest_fixes]
    return replace(whole.fixed(flake, fixes, plan), warnings=proposal.warnings, notes=proposal.notes)
