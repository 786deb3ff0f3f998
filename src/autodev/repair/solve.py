"""The loop, set up for each task: which proposers it has, and in which order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.core.verdict import Origin, Rung
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop, Proposer, Stop
from autodev.repair.planner import Planner
from autodev.repair.policy import Rule, by_rules
from autodev.repair.rules import plans
from autodev.verify.verifier import Verifier

if TYPE_CHECKING:
    from autodev.repair.models.session import Task


@dataclass(frozen=True)
class Usage:
    """What the models were used for."""

    attempts: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    trace: Path | None = None
    warnings: tuple[Notice, ...] = ()
    suspected_by: str = ""  # the model that put the best candidate's failure down to the project


@dataclass(frozen=True)
class Outcome:
    stop: Stop
    checked: Sequence[Candidate]
    best: Candidate | None  # None if nobody wrote a flake
    advice: tuple[Notice, ...] = ()
    usage: Usage = field(default_factory=Usage)
    suggestions: Mapping[str, Need] = field(default_factory=dict)  # by attribute, a model's unconfirmed additions

    @property
    def accepted(self) -> bool:
        return self.stop is Stop.ACCEPTED


def write(planner: Planner, verifier: Verifier) -> Outcome:
    """A new flake: the rules', with any model's additions, or a model's own."""
    settings = planner.settings
    full = settings.repair == "full"
    ours = [plans.confirm_packages, plans.plain_packages, *_for_failed_steps(planner) * full]
    proposers = [by_rules(Origin.RULES, ours, planner)]
    if not settings.models:
        with verifier.predicting(lambda: Candidate.rendered(planner.from_catalog().plan).to_verify):
            if not (planner.plan.choices or planner.plan.shell.packages or verifier.proof):
                raise planner.nothing_found()
            return _run(planner, verifier, proposers, Candidate.rendered(planner.plan))

    # Rules alone must not pay for loading any of this.
    from autodev.repair.models.grounded import AddToPlan
    from autodev.repair.models.unused import DropUnused
    from autodev.repair.models.whole import WriteWhole
    from autodev.repair.rules import packages, parts, shape

    if settings.prompt == "grounded":
        outcome = _run(planner, verifier, proposers, task=(adding := AddToPlan(planner)))
        return replace(outcome, suggestions=adding.suggestions(outcome.best))
    # Putting right comes before taking out.
    rules: list[Rule] = [shape.frame, packages.mend, plans.meet_needs, shape.trim, *_for_failed_steps(planner)]
    proposers.append(by_rules(Origin.MODEL, [*map(shape.heeding_the_user, rules), parts.add_shells] * full, planner))
    return _run(planner, verifier, proposers, task=WriteWhole(planner), finishers=[DropUnused(planner)] * full)


def mend(start: Candidate, planner: Planner, verifier: Verifier) -> Outcome:
    """The user's flake, with the smallest edits that take it up the ladder."""
    from autodev.repair.rules import packages, parts, shape

    settings, task = planner.settings, None
    rules: list[Rule] = [shape.punctuation, shape.default_shell, packages.mend, parts.add_shells]
    # What the rules forecast comes first, unless the steps decide.
    after_running = _for_failed_steps(planner)
    rules += [*after_running, plans.meet_needs] if settings.prove else [plans.meet_needs, *after_running]
    proposers = [by_rules(Origin.USER, rules * (settings.repair == "full"), planner)]
    if settings.models and settings.repair != "none":
        from autodev.repair.models.edits import EditFlake

        task = EditFlake(planner, verifier)
    return _run(planner, verifier, proposers, start, task)


def renew(start: Candidate, planner: Planner, verifier: Verifier) -> Outcome:
    """As `mend`, once what autodev wrote in the flake is what it would write now, unless that does worse."""
    renewed, advice = _renewed(start, planner, verifier) if planner.settings.repair == "full" else (start, ())
    outcome = mend(renewed, planner, verifier)
    if renewed is not start and not outcome.accepted and (best := outcome.best):
        plain = mend(start, planner.choosing(replace(planner.settings, models=())), verifier)
        if plain.best and plain.best.rank > best.rank:
            cause = next((problem.message.splitlines()[0].rstrip(".") for problem in best.verdict.problems), "")
            outcome, advice = replace(plain, usage=outcome.usage), (Notice("upkeep.not_renewed", cause=cause),)
    return replace(outcome, advice=tuple(dict.fromkeys((*outcome.advice, *advice))))


def _renewed(start: Candidate, planner: Planner, verifier: Verifier) -> tuple[Candidate, tuple[Notice, ...]]:
    """By the first plan with which the flake evaluates, of those that `write` would try."""
    from autodev.repair.following import explained
    from autodev.repair.renewal import up_to_date

    fallbacks = (each for rule in (plans.confirm_packages, plans.plain_packages) for each in rule(start, planner))
    tried = []
    for plan in (each.plan for each in chain([start], fallbacks) if isinstance(each, Candidate)):
        edited = up_to_date(start.flake, planner, plan)
        renewed = start.fixed(edited.flake, explained(edited.done, plan), plan)
        renewed = replace(renewed, notes=edited.done) if renewed.key != start.key else start
        tried.append((renewed, edited.refused))
        if (renewed is start and plan is start.plan) or (
            verifier.verify(renewed.flake, start.origin, plan, Rung.EVALUATES).rung is Rung.EVALUATES
        ):
            return tried[-1]
    return tried[0]


def settle(start: Candidate, planner: Planner, verifier: Verifier, *, admit: bool) -> Outcome:
    """The user's flake after a change. `admit` sees to what a new package calls for.

    That is consent, a condition for the systems that have it, and a shell that stands where it can be checked.
    """
    from autodev.repair.rules import packages, shape

    return _run(
        planner, verifier, [by_rules(Origin.USER, [shape.default_shell, packages.admit] * admit, planner)], start
    )


def _for_failed_steps(planner: Planner) -> list[Rule]:
    """A guess is tried only in a scratch copy, where a run leaves nothing behind."""
    return [
        plans.meet_failed_command,
        *[plans.step_down, plans.try_optional, plans.try_oldest_line] * planner.settings.prove,
    ]


def _run(
    planner: Planner,
    verifier: Verifier,
    proposers: Sequence[Proposer],
    start: Candidate | None = None,
    task: Task | None = None,
    finishers: Sequence[Proposer] = (),
) -> Outcome:
    def announce(candidate: Candidate) -> None:
        # The fixes to the user's flake are told with its diff.
        for fix in candidate.latest_fixes if candidate.origin is not Origin.USER or planner.settings.prove else ():
            planner.progress.note(f"{fix}." if candidate.guess else f"Rule fix: {fix}.")

    doubts = [
        by_rules(origin, [plans.try_oldest_line], planner) for origin in Origin if planner.settings.repair == "full"
    ]
    start = start and replace(start, flake=start.flake.at(start.plan.shell.name))
    loop = Loop(
        verifier, proposers, doubts, max_attempts=planner.settings.attempts, listeners=[announce], finishers=finishers
    )
    if task:
        from autodev.repair.models.reader import ReadFailure
        from autodev.repair.models.session import Session

        reader = ReadFailure(planner, task)
        reads = planner.settings.prove and planner.settings.repair == "full"
        session = Session(planner, reader if reads else task, loop)
        loop.second_opinions = [*doubts, *[session.propose] * reads]
        loop.proposers, loop.listeners = [*proposers, session.propose, task.fall_back], [announce, session.record]
        with session:
            stop = loop.run(start)
        usage = Usage(
            loop.attempts, *session.spent, session.trace.folder, session.warnings, reader.suspected_by(loop.best)
        )
    else:
        stop, usage = loop.run(start), Usage()
    best = loop.best if loop.best and loop.best.text else None
    return Outcome(stop, loop.checked, best, tuple(loop.advice), usage)
