"""The verdict on each shell of an evaluated flake, and one verdict from them all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from autodev.core.notice import Notice
from autodev.core.verdict import Cause, Lack, Problem, Rung, Unmet, Verdict
from autodev.resolve.plan import Plan
from autodev.verify import contents

CAUSES = {Lack.MISSING: Cause.MISSING_NEED, Lack.VERSION: Cause.WRONG_VERSION}


class Judged:
    """One shell against its plan. `answer` is what Nix says that it holds."""

    def __init__(self, plan: Plan, answer: Mapping[str, Any], system: str) -> None:
        self.name, self.answer, self.found = plan.shell.name, answer, contents.members(answer)
        unmet = contents.unmet(plan, self.found, system)
        drift = tuple(Problem(CAUSES[each.lack], str(each.notice), each.name) for each in unmet if each.package)
        rung = Rung.EVALUATES if unmet else Rung.COMPLETE
        self.verdict = Verdict(rung, drift, contents.held(self.found), answer["hook"], unmet=unmet)
        lacking = {each.package for each in unmet}
        self.needed = [e for e in plan.requirements if contents.applies(e, system) and e.package.attr not in lacking]

    def reached(self, rung: Rung, problems: Iterable[Problem] = ()) -> None:
        """Unmet needs are a forecast. They hold the rung down unless the steps prove it wrong."""
        rung = self.verdict.rung if self.verdict.unmet and rung < Rung.RUNS else rung
        self.verdict = replace(self.verdict, rung=rung, problems=(*self.verdict.problems, *problems))


def joined(present: Sequence[Judged], absent: Sequence[Judged]) -> Verdict:
    """The lowest rung, and every problem with its shell's name. The first shell is the default.

    `absent` are the parts to which the flake gives no shell of their own, and for which the default was judged.
    """
    if len(every := [*present, *absent]) == 1:
        return present[0].verdict
    problems: list[Problem] = []
    unmet: dict[tuple[Unmet, str], Unmet] = {}
    for shell in every:
        for problem in shell.verdict.problems:
            told = Notice(
                "shells.absent" if shell in absent else "shells.problem", name=shell.name, said=problem.message
            )
            problems.append(replace(problem, message=str(told), shell=shell.name))
        for each in shell.verdict.unmet:
            unmet.setdefault((each, shell.name if each.package else ""), replace(each, shell=shell.name))
    verdicts = {shell.name: shell.verdict for shell in present}
    decisive = max(verdicts.values(), key=lambda verdict: (bool(verdict.failure), bool(verdict.run)))
    rung = min(shell.verdict.rung for shell in every)
    whole = replace(present[0].verdict, rung=rung, problems=tuple(problems), unmet=tuple(unmet.values()))
    return replace(whole, run=decisive.run, failure=decisive.failure, shells=verdicts)
