"""The one loop: take the first new proposal, check it, keep the best, and go on until one is accepted.

A proposer looks at the loop and yields candidates, and advice on what it could not do. The proposers are asked in
order and from the top after every check, so a model is asked only when no rule has anything left to try, and the rules
get every flake that a model writes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from autodev.core.notice import Notice
from autodev.repair.candidate import Candidate
from autodev.verify.verifier import Verifier

Proposer = Callable[["Loop"], Iterable[Candidate | Notice]]


class Stop(StrEnum):
    ACCEPTED = auto()
    NOT_THE_SHELL = auto()  # the project or the network is at fault
    NO_PROPOSAL = auto()  # nobody has anything new to try
    ROUNDS = auto()  # the rules had more to try, and had used `max_rounds`
    ATTEMPTS = auto()  # the models have used `max_attempts`


@dataclass
class Loop:
    verifier: Verifier
    proposers: Sequence[Proposer]
    second_opinions: Sequence[Proposer] = ()  # the only ones that are asked once the shell seems not to be at fault
    max_rounds: int = 12  # of rule fixes on one flake; each costs a check by Nix
    max_attempts: int = 3  # answers, from all models together
    listeners: Sequence[Callable[[Candidate], None]] = ()  # each hears of every check
    finishers: Sequence[Proposer] = ()  # the only ones that are asked once a flake is accepted; theirs must be too

    attempts: int = field(default=0, init=False)
    checked: list[Candidate] = field(default_factory=list, init=False)
    best: Candidate | None = field(default=None, init=False)
    advice: list[Notice] = field(default_factory=list, init=False)  # what is left to do to `best` by hand
    _out_of_rounds: bool = field(default=False, init=False)

    def run(self, start: Candidate | None = None) -> Stop:
        """Afterwards `best` is the result, accepted or not."""
        proposal = start or self._next_proposal()
        while proposal:
            candidate = self._check(proposal)
            if self._is_better(candidate):
                self.best, self.advice = candidate, []
            self.checked.append(candidate)
            for listener in self.listeners:
                listener(candidate)
            proposal = self._next_proposal()
        if self.accepted:
            return Stop.ACCEPTED
        if self._cleared:
            return Stop.NOT_THE_SHELL
        if self.attempts >= self.max_attempts:
            return Stop.ATTEMPTS
        return Stop.ROUNDS if self._out_of_rounds else Stop.NO_PROPOSAL

    @property
    def latest(self) -> Candidate | None:
        return self.checked[-1] if self.checked else None

    @property
    def accepted(self) -> bool:
        return self.best is not None and self.verifier.accepts(self.best.verdict)

    @property
    def _cleared(self) -> bool:
        return self.best is not None and self.verifier.clears(self.best.verdict)

    def result_of(self, proposal: Candidate) -> Candidate | None:
        """The best that has come of a proposal, through any rule fixes. None if it has not been checked."""
        line = [each for each in self.checked if [each, *each.ancestors][-1].key == proposal.key and not each.is_futile]
        return max(reversed(line), key=lambda candidate: candidate.rank, default=None)

    def _next_proposal(self) -> Candidate | None:
        seen = {candidate.key for candidate in self.checked}
        for proposer in self.finishers if self.accepted else self.second_opinions if self._cleared else self.proposers:
            for proposal in proposer(self):
                if isinstance(proposal, Notice):
                    if self.latest is self.best and proposal not in self.advice:
                        self.advice.append(proposal)
                elif proposal.key in seen:
                    continue
                elif proposal.rounds > self.max_rounds:
                    self._out_of_rounds = True
                else:
                    return proposal
        return None

    def _check(self, proposal: Candidate) -> Candidate:
        return replace(proposal, verdict=self.verifier.verify(*proposal.to_verify))

    def _is_better(self, candidate: Candidate) -> bool:
        if self.best is None or self.verifier.accepts(candidate.verdict):
            return True
        if self.accepted or candidate.is_futile or candidate.rank < self.best.rank:
            return False
        # With one fault mended and the next one showing, the rank is the same, and yet that is where to go on from.
        return candidate.rank > self.best.rank or (self.best in candidate.ancestors and candidate.hides_faults)
