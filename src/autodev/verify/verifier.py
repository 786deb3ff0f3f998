"""Judging a flake for one project: the rung that is asked for, and what each origin of a flake is held to."""

from dataclasses import replace

from autodev.core.errors import UnavailableError
from autodev.core.notice import Notice
from autodev.core.run import Blame
from autodev.core.verdict import Cause, Origin, Problem, Rung, Verdict
from autodev.flake.source import Flake
from autodev.nix.connection import Connection
from autodev.project.view import Project
from autodev.resolve.plan import Plan
from autodev.verify.consent import Consent
from autodev.verify.proof import Proof

WITH_MKSHELL = Notice("resolve.with-mkshell")


class Verifier:
    """`floor` is the lowest rung that will do where there is Nix."""

    def __init__(self, project: Project, connection: Connection, consent: Consent, floor: Rung) -> None:
        self._project, self._connection, self._consent, self._floor = project, connection, consent, floor
        self._settings = consent.settings
        self.proof: Proof | None = None  # the workflow, once the user has agreed to it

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

        return Ladder(nix, self._project, self._consent, self.proof).climb(flake.text, origin, up_to, plan, flake.edits)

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
