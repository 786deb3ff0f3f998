"""What the rules may do to a flake, which depends on who wrote it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autodev.core.notice import Notice
from autodev.core.verdict import Origin
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop, Proposer
from autodev.repair.planner import Planner
from autodev.repair.shells import Rule as Rule
from autodev.repair.shells import in_each_shell

Proposals = Iterator[Candidate | Notice]
WHOLE: set[Rule] = set()


@dataclass(frozen=True)
class Policy:
    renders: bool = False  # a new plan is rendered afresh; otherwise its difference is applied to the text
    guesses: bool = False  # a doubtful name is wrong before Nix says so, and a likely meaning is good enough
    drops: bool = False  # a package that cannot be had is taken out, rather than left to the user
    whole_flake: bool = False  # other outputs and other systems are put right too


POLICIES = {
    Origin.RULES: Policy(renders=True),
    Origin.MODEL: Policy(guesses=True, drops=True, whole_flake=True),
    Origin.USER: Policy(),
}


def for_whole_flake(rule: Rule) -> Rule:
    """Marks a rule that is shown all of a flake's shells at once. Any other is shown each in turn."""
    WHOLE.add(rule)
    return rule


def by_rules(origin: Origin, rules: Sequence[Rule], planner: Planner) -> Proposer:
    """A proposer that tries these rules, in order, on the latest candidate if it is of this origin.

    When a change for a failed step has come to nothing, they go back to the candidate that it was made to.
    """

    def proposals(rule: Rule, candidate: Candidate) -> Iterable[Candidate | Notice]:
        if rule in WHOLE or not candidate.plan.parts:
            return rule(candidate, planner)
        return in_each_shell(rule, candidate, planner, renders=POLICIES[origin].renders)

    def propose(loop: Loop) -> Proposals:
        line = [loop.latest, *(each for each in loop.latest.ancestors if each.verdict.failure)] if loop.latest else []
        for candidate in line:
            if candidate.origin is origin and candidate.text and not candidate.is_futile:
                for rule in rules:
                    yield from proposals(rule, candidate)
                if candidate.verdict.failure:
                    return

    return propose
