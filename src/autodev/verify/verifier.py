"""Judging a flake for one project: the rung that is asked for, and what each origin of a flake is held to."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from autodev.core.errors import AutodevError, UnavailableError
from autodev.core.notice import Notice
from autodev.core.progress import Progress
from autodev.core.run import Blame
from autodev.core.verdict import Cause, Origin, Problem, Rung, Verdict
from autodev.flake.source import Flake
from autodev.nix.connection import Connection
from autodev.project.view import Project
from autodev.resolve.plan import Plan
from autodev.verify.consent import Consent
from autodev.verify.head_start import HeadStart
from autodev.verify.proof import Proof

if TYPE_CHECKING:
    from autodev.nix.evaluate import Scope

WITH_MKSHELL = Notice("resolve.with-mkshell")


class Verifier:
    """`floor` is the lowest rung that will do where there is Nix."""

    def __init__(self, project: Project, connection: Connection, consent: Consent, floor: Rung) -> None:
        self._project, self._connection, self._consent, self._floor = project, connection, consent, floor
        self._settings = consent.settings
        self.proof: Proof | None = None  # the workflow, once the user has agreed to it
        self.scope: Scope | None = None  # set where an edit cannot have changed the rest of the flake
        self._head_start: HeadStart | None = None

    @contextlib.contextmanager
    def predicting(self, predict: Callable[[], tuple[Flake, Origin, Plan]]) -> Iterator[None]:
        """Once nixpkgs has to be asked, begins to evaluate what `predict` makes without it."""
        self._connection.before_asking = partial(self._start_ahead, predict)
        try:
            yield
        finally:
            self._stop_ahead(None)

    def _start_ahead(self, predict: Callable[[], tuple[Flake, Origin, Plan]]) -> None:
        from autodev.verify.ladder import Ladder

        self._connection.before_asking = None
        try:
            flake, origin, plan = predict()
        except AutodevError:
            return
        nix, scope, silent = self._connection.nix, self.scope, replace(self._consent, progress=Progress())
        # An older release is not to be fetched on a guess, and a user's flake is entered under other limits.
        if (
            not nix
            or any(e.packages for e in plan.shell.inputs)
            or (origin is Origin.USER and self.target > Rung.COMPLETE)
        ):
            return

        def evaluate(cancel: threading.Event) -> None:
            ladder = Ladder(replace(nix, cancel=cancel), self._project, silent)
            ladder.climb(flake.text, origin, Rung.EVALUATES, plan, flake.edits, scope)

        self._head_start = HeadStart(flake, evaluate)

    def _stop_ahead(self, checked: Flake | None) -> None:
        started, self._head_start, self._connection.before_asking = self._head_start, None, None
        if started:
            started.finish(checked)

    @property
    def target(self) -> Rung:
        """The rung at which a flake is good enough."""
        if not self._connection.nix:
            return Rung.UNCHECKED
        if self._settings.run or self.proof:
            return Rung.RUNS
        return Rung.ENTERS if self._settings.verify == "enter" else self._floor

    def accepts(self, verdict: Verdict) -> bool:
        if self.proof:
            return verdict.rung is Rung.RUNS
        return verdict.reaches(self.target) and not verdict.has(Cause.EMPTY)

    def clears(self, verdict: Verdict) -> bool:
        """Whether the workflow fails for a reason that no change to the shell would mend."""
        return bool(self.proof and verdict.failure and verdict.failure.blame in (Blame.PROJECT, Blame.NETWORK))

    def verify(self, flake: Flake, origin: Origin, plan: Plan, up_to: Rung = Rung.RUNS) -> Verdict:
        """Up to the target, and `complete` at least. `up_to` stops it sooner."""
        up_to = min(up_to, max(self.target, Rung.COMPLETE))
        if origin is Origin.USER:
            return self._climb(flake, origin, plan, up_to)
        if origin is Origin.MODEL:
            verdict = self._of_a_model(flake, plan, up_to)
            return _unless_empty(verdict, plan, any(held.direct for held in verdict.held) or not verdict.usable)
        try:
            verdict = self._climb(flake, origin, plan, up_to)
        except UnavailableError as error:
            self._connection.give_up(error)  # a flake from the rules is worth having unchecked
            verdict = self._climb(flake, origin, plan, up_to)
        return _unless_empty(verdict, plan, bool(plan.packages))

    def _climb(self, flake: Flake, origin: Origin, plan: Plan, up_to: Rung) -> Verdict:
        if not (nix := self._connection.nix):
            return Verdict(Rung.UNCHECKED, unmet=tuple(plan.unmet) if origin is Origin.RULES else ())
        from autodev.verify.ladder import Ladder

        self._consent.progress.step("Checking the flake with Nix")
        self._stop_ahead(flake)
        ladder = Ladder(nix, self._project, self._consent, self.proof)
        return ladder.climb(flake.text, origin, up_to, plan, flake.edits, self.scope)

    def _of_a_model(self, flake: Flake, plan: Plan, up_to: Rung) -> Verdict:
        from autodev.verify import unwanted

        if not flake.text:
            return Verdict(Rung.REJECTED, (Problem(Cause.NO_FLAKE, str(Notice("repair.no-flake"))),))
        listed = unwanted.find(flake, self._connection.packages, self._consent)
        if refused := [Problem(Cause(e.refusal), f"{e.notice} Remove it.", e.attr) for e in listed if e.refusal]:
            return Verdict(Rung.REJECTED, tuple(refused))
        verdict, warnings = self._climb(flake, Origin.MODEL, plan, up_to), [each.notice for each in listed]
        if verdict.rung is Rung.UNCHECKED:
            if flake.main.root.has_error:
                return Verdict(Rung.REJECTED, (Problem(Cause.SYNTAX, "syntax error"),))
            warnings.append(Notice("repair.model-unchecked"))
        elif not plan.choices and Rung.COMPLETE <= verdict.rung < Rung.RUNS:
            warnings.append(Notice("repair.untested"))
        return replace(verdict, warnings=tuple(warnings))


def _unless_empty(verdict: Verdict, plan: Plan, holds_packages: bool) -> Verdict:
    """A shell with no package passes every check that Nix makes. It will do only if mkShell itself meets a need."""
    pointless = not plan.choices or (
        verdict.unmet and not any(choice.remark == WITH_MKSHELL for choice in plan.choices)
    )
    if holds_packages or not pointless or verdict.rung is Rung.RUNS:
        return verdict
    problem = Problem(Cause.EMPTY, str(Notice("repair.empty")))
    return replace(verdict, rung=min(verdict.rung, Rung.EVALUATES), problems=(*verdict.problems, problem))
