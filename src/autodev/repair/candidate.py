"""A flake that might do, and which of two is the better."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from autodev.core.author import Author, Role
from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.core.verdict import Cause, Origin, Rung, Verdict
from autodev.flake.render import rendered
from autodev.flake.source import Flake
from autodev.resolve.plan import Plan

RULES, USER = Author(Role.RULES), Author(Role.USER)
# Who gets the credit once a rule has changed their flake.
_FIXED = {(Origin.MODEL, Role.MODEL): Role.FIXED_MODEL, (Origin.USER, Role.USER): Role.FIXED_USER}


@dataclass(frozen=True, eq=False)
class Candidate:
    flake: Flake
    origin: Origin
    author: Author
    plan: Plan  # the needs that it is judged by
    verdict: Verdict = Verdict(Rung.UNCHECKED)  # noqa: RUF009
    warnings: tuple[Notice, ...] = ()
    notes: tuple[Notice, ...] = ()
    fixes: tuple[str, ...] = ()  # all that was done to the flake as it came
    latest_fixes: tuple[str, ...] = ()
    parent: Candidate | None = field(default=None, repr=False)  # what a round of rule fixes made it from
    guess: Need | None = None  # what a model chose for the step that failed in `parent`

    @staticmethod
    def rendered(plan: Plan, author: Author = RULES, warnings: Iterable[Notice] = ()) -> Candidate:
        return Candidate(rendered(plan.shell), Origin.RULES, author, plan, warnings=tuple(warnings))

    def fixed(self, flake: Flake, fixes: Iterable[object], plan: Plan | None = None) -> Candidate:
        """After one more round of rule fixes."""
        done = tuple(dict.fromkeys(map(str, fixes)))
        author = replace(self.author, role=_FIXED.get((self.origin, self.author.role), self.author.role))
        changed = replace(self, flake=flake, author=author, plan=plan or self.plan, parent=self, guess=None)
        return replace(changed, fixes=(*self.fixes, *done), latest_fixes=done)

    @property
    def text(self) -> str:
        return self.flake.text

    @property
    def to_verify(self) -> tuple[Flake, Origin, Plan]:
        return self.flake, self.origin, self.plan

    @property
    def key(self) -> tuple[object, ...]:
        return self.origin, self.flake.text, *sorted(self.flake.edits.items())

    @property
    def ancestors(self) -> list[Candidate]:
        """Nearest first. The last came from the user, a model or a plan."""
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def rounds(self) -> int:
        return len(self.ancestors)

    @property
    def rank(self) -> tuple[int, ...]:
        """The rung; then a flake beats none, and a shell that evaluates one that does not; then the most steps passed
        and the fewest problems.

        Until the shell evaluates, Nix stops at the first fault, so the number of problems says nothing. Once a step has
        failed, only the steps count.
        """
        verdict = self.verdict
        if verdict.run and verdict.run.failed:
            return Rung.ENTERS, True, True, verdict.run.passed, -1
        return verdict.rung, bool(self.text), verdict.usable, 0, -len(verdict.problems) if verdict.usable else 0

    @property
    def hides_faults(self) -> bool:
        """Whether only its first fault shows, so that mending that one may leave the rank as it is."""
        return self.verdict.rung < Rung.EVALUATES or self.verdict.has(Cause.COMMAND)

    @cached_property
    def is_futile(self) -> bool:
        """Whether it was changed after a step had failed, and that step gets no further."""
        earlier = next((each.verdict.run for each in self.ancestors if each.verdict.failure), None)
        if not (earlier and self.verdict.run and self.verdict.failure):
            return False
        from autodev.verify.failures import bears_out, further

        since = [self, *takewhile(lambda each: not each.verdict.failure, self.ancestors)]
        if guess := since[-1].guess:
            return not bears_out(guess, earlier, self.verdict.run)
        return not further(earlier, self.verdict.run)
