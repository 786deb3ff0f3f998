"""A model writes the whole flake."""

from collections.abc import Iterator
from contextlib import suppress

from autodev.core.author import Author, Role
from autodev.core.errors import UnavailableError
from autodev.core.verdict import Origin
from autodev.flake.source import Flake
from autodev.llm.base import ContextOverflowError, Model, Reply
from autodev.llm.clean import clean
from autodev.prompt import budget, template
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.models.briefing import Attempt, Briefing
from autodev.repair.models.salvage import salvage
from autodev.repair.models.session import Session
from autodev.repair.planner import Planner
from autodev.repair.rules.shape import prepared

# Token counts are estimates. When the server finds a prompt too long, it is made again for this share of the window.
SHARES = (1.0, 0.75, 0.5)
REPEATS_ALLOWED = 1  # after which the same model is not asked again under `--repair full`


class WriteWhole:
    def __init__(self, planner: Planner) -> None:
        template.load(planner.settings.prompt)  # a mistyped name should not wait for nixpkgs to download
        self._planner, self._plan, self._briefing = planner, planner.plan, Briefing(planner)
        self._full = planner.settings.repair == "full"
        self._attempts: list[Attempt] = []
        self.stalled = False
        self._require_nix()

    def attempt(self, model: Model, session: Session) -> Iterator[Candidate]:
        reply = self._ask(model, session)
        text = clean(reply.text)
        if earlier := next((each for each in self._attempts if _is_same(each, reply, text)), None):
            session.remark(f"{model.name} repeated an answer that had already failed.")
            self._attempts.append(Attempt(model.name, reply, text, earlier.result, repeated=True))
            repeats = sum(each.repeated and each.model == model.name for each in self._attempts)
            self.stalled = self._full and repeats > REPEATS_ALLOWED
            return
        proposal = Candidate(Flake(text), Origin.MODEL, Author(Role.MODEL, model.name), self._plan)
        if text:
            session.trace.keep(f"attempt-{session.loop.attempts}.nix", text)
            proposal = prepared(proposal, self._planner) if self._full else proposal
        yield proposal
        self._require_nix()
        self._attempts.append(Attempt(model.name, reply, text, session.loop.result_of(proposal) or proposal))
        self._planner.progress.note(f"Attempt {session.loop.attempts} failed: {self._attempts[-1].summary}")

    @property
    def can_fall_back(self) -> bool:
        return self._full and bool(self._attempts)

    def fall_back(self, loop: Loop) -> Iterator[Candidate]:
        if self.can_fall_back:
            yield from salvage(self._planner, loop, self._attempts)

    def _ask(self, model: Model, session: Session) -> Reply:
        again = self._attempts and self._planner.settings.repair != "none"
        session.announce(model, "to correct the flake" if again else "for a flake")

        def ask(share: float) -> Reply:
            messages = self._briefing.messages(context := int(model.context * share), self._attempts)
            session.disclose(model, self._briefing.prompt(context).files)
            return session.ask(model, messages, budget.reply_room(model.context))

        for share in SHARES[:-1]:
            with suppress(ContextOverflowError):
                return ask(share)
        return ask(SHARES[-1])

    def _require_nix(self) -> None:
        """Without Nix anything is accepted, which is good enough only for the rules."""
        if outage := self._planner.connection.outage:
            raise UnavailableError(
                f"{outage} A flake that a model writes whole has to be checked; without -p, rules write it."
            )


def _is_same(earlier: Attempt, reply: Reply, text: str) -> bool:
    """Giving back the flake that it was asked to correct is a repeat too."""
    if not text:
        return not earlier.text and earlier.reply.text.split() == reply.text.split()
    return text.split() in (earlier.text.split(), earlier.result.text.split())
