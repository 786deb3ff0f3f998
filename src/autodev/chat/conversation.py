"""One project's conversation.

chat = Conversation(root, yes=True)  # the flags are fields of Settings
response = chat.send("add redis and tell me how to start it")
print(response.status, response.diff, response.text)
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autodev.chat import answers, changes, indicator, shell_names, summarizer, vocabulary
from autodev.chat.advisor import Advisor
from autodev.chat.agenda import Agenda, Change
from autodev.chat.classifier import Kind
from autodev.chat.facts import Facts
from autodev.chat.history import Clarification, History, Offer, Turn
from autodev.chat.understanding import understand
from autodev.commands import change, config, files
from autodev.commands.change import Proposal
from autodev.commands.request import Request
from autodev.core.errors import AutodevError, InputError
from autodev.core.progress import Progress
from autodev.core.verdict import Rung
from autodev.system.secrets import redact

MAX_MESSAGE = 100_000
KEPT_TEXT = 300
COMMANDS = {
    "/undo": "take back the last change",
    "/history": "list the turns so far",
    "/forget": "delete this project's history",
    "/help": "show this",
}


@dataclass
class Step:
    """One diff, and what became of it."""

    diff: str
    descriptions: Sequence[str]
    rung: Rung | None = None  # None for an undo, which restores bytes and asks Nix nothing
    doubtful: bool = False
    warnings: Sequence[str] = ()
    applied: bool = False
    declined: bool = False


@dataclass
class Response:
    steps: list[Step] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    clarifications: list[Clarification] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)  # of the shell after this turn
    flake: str = ""
    task: int = 0
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def status(self) -> str:
        """The first that holds, so that "changed" means that nothing is left over."""
        states = {
            "failed": self.failures,
            "unclear": self.clarifications,
            "proposed": any(not step.applied and not step.declined for step in self.steps),
            "changed": any(step.applied for step in self.steps),
            "declined": self.steps,
            "answered": self.answers,
        }
        return next((name for name, holds in states.items() if holds), "nothing")

    @property
    def diff(self) -> str:
        return "".join(step.diff for step in self.steps)

    @property
    def text(self) -> str:
        """What is said in reply, apart from diffs, failures and warnings."""
        asked = [
            "\n".join([each.question, *(f"  {number}. {option}" for number, option in enumerate(each.options, 1))])
            for each in self.clarifications
        ]
        return "\n".join([*self.remarks, *self.answers, *asked])


# Shows a step and asks for consent. None means that there is nobody to ask.
Consent = Callable[[Step], bool | None]


class Conversation:
    def __init__(
        self, root: Path, progress: Progress | None = None, consent: Consent = lambda _: None, **flags: Any
    ) -> None:
        self.root, self.progress, self.consent, self.flags = root, progress or Progress(), consent, flags
        self.settings = config.load(root, **flags)
        self.history = History(root, self.progress)
        self.advisor = Advisor(self.settings, self.progress)
        self.facts()

    def request(self, shell: str | None = None) -> Request:
        """A new one each time, since the files may have changed."""
        return Request(
            self.root, config.load(self.root, **{**self.flags, "shell": shell or self.settings.shell}), self.progress
        )

    def facts(self, shell: str | None = None) -> Facts:
        return Facts(self.request(shell))

    def send(self, message: str) -> Response:
        if not message.strip():
            raise InputError('The message is empty. Say what you want, such as "add ffmpeg" or "why is openssl here?".')
        if len(message) > MAX_MESSAGE:
            raise InputError(f"The message is longer than {MAX_MESSAGE:,} characters. Send the part about the shell.")
        self.advisor.begin()
        with self.history.opened() as turns:
            exchange = _Exchange(self, turns, message.strip())
            try:
                exchange.run()
            finally:
                exchange.record()
        response = exchange.response
        response.packages, response.flake = exchange.facts.attrs, exchange.facts.flake.text
        response.warnings += self.advisor.warnings
        response.calls, response.tokens_in = self.advisor.calls, self.advisor.tokens_in
        response.tokens_out = self.advisor.tokens_out
        return response


class _Exchange:
    """One message and its response."""

    def __init__(self, chat: Conversation, turns: list[Turn], message: str) -> None:
        self.chat, self.turns, self.message = chat, turns, message
        self.facts = chat.facts()
        self.response = Response(task=turns[-1].task + 1 if turns else 1)
        self.turn = Turn(redact(message)[:KEPT_TEXT], time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        self._agreed = ""  # the digest of the diff that this message says yes to
        self._kept = True

    def run(self) -> None:
        if self.message.startswith("/") and len(self.message.split()) == 1:
            self._command(self.message.lower())
            return
        self.turn.shell, self.message = shell_names.named(self.message, self.facts.flake)
        if not self.turn.shell and indicator.continuation(self.turns, self.message):
            self.turn.shell = self.turns[-1].shell
        self.facts = self.chat.facts(self.turn.shell) if self.turn.shell else self.facts
        found, response = self._understood(), self.response
        self.turn.subjects, self.turn.act = found.subjects, found.act
        response.remarks += found.remarks
        response.clarifications += [*found.clarifications, *changes.about_unread(found.unread, self.facts.attrs)]
        if found.special is Kind.UNDO:
            self._undo(found.undos)
        elif found.special is Kind.FIX:
            self._fix()
        sure, doubtful = ([each for each in found.changes if each.sure == wanted] for wanted in (True, False))
        self._change(sure, doubtful=False)
        if (offer := self.turn.offer) and offer.kind == "change" and doubtful:
            # Both wait for one answer, so they must be one diff.
            response.steps.pop()
            doubtful.insert(0, Change(offer.add, offer.remove))
        self._change(doubtful, doubtful=True)
        response.answers += [answers.answer(question, self.facts, self.turns) for question in found.questions]
        if response.status == "nothing" and not response.remarks:
            response.remarks.append(f"I found no request or question about the shell in that. {answers.HELP}")

    def record(self) -> None:
        response, turn = self.response, self.turn
        turn.task, turn.status, turn.clarifications = response.task, response.status, response.clarifications
        if self._kept and not self.chat.settings.dry_run:
            self.turns.append(turn)
            self.chat.history.save()

    def _understood(self) -> Agenda:
        reply, waiting = indicator.continuation(self.turns, self.message), indicator.waiting(self.turns)
        if not reply or not waiting:
            if indicator.is_yes_or_no(self.message):
                return Agenda(remarks=["Nothing is waiting for an answer."])
            return understand(self.message, self.facts, self.turns, self.chat.advisor)
        self.response.task = waiting.task
        if reply.declined:
            return Agenda(remarks=["Left as it is."], subjects=waiting.subjects)
        found = Agenda(subjects=list(waiting.subjects), act=waiting.act)
        found.clarifications = [each for each in waiting.clarifications if each is not reply.clarified]
        if (offer := waiting.offer) and reply.agreed:
            self._agreed = offer.digest
        if offer and offer.kind != "change":
            found.special, found.undos = Kind(offer.kind) if reply.agreed else None, offer.undos
        elif offer:
            found.changes.append(Change(offer.add, offer.remove, sure=False))
        if asked := reply.clarified:
            made = Change(list(asked.add), list(asked.remove))
            (made.remove if asked.act == "remove" else made.add).extend(reply.chosen)
            found.changes.append(made)
            found.subjects = [word.partition("@")[0] for word in reply.chosen]
            found.act = "version" if "@" in reply.chosen[0] else asked.act
        return found

    def _command(self, name: str) -> None:
        self._kept = name == "/undo"
        if name == "/undo":
            self._undo(1, commanded=True)
        elif name == "/history":
            lines = [f"{t.task:3}  {t.text.splitlines()[0][:50]:50}  {summarizer.outcome(t)}" for t in self.turns]
            self.response.answers.append("\n".join(lines) or "Nothing has been said yet.")
        elif name == "/forget" and not self.chat.settings.dry_run:
            for path in (self.chat.history.path, self.chat.history.path.with_suffix(".damaged")):
                path.unlink(missing_ok=True)
            self.response.answers.append("The history is deleted. The flake stays as it is.")
        elif name == "/forget":
            self.response.answers.append(f"This would delete {self.chat.history.path}.")
        elif name == "/help":
            self.response.answers += [answers.HELP, *(f"  {each:10}{does}" for each, does in COMMANDS.items())]
        else:
            raise InputError(f"There is no command {name}. The commands are {', '.join(COMMANDS)}.")

    def _change(self, wanted: Sequence[Change], doubtful: bool) -> None:
        if not wanted:
            return
        tried, response = changes.attempt(self.chat.request(self.turn.shell), wanted), self.response
        (response.warnings if doubtful and not self._agreed else response.failures).extend(tried.failures)
        response.clarifications += tried.clarifications
        if not (proposal := tried.proposal):
            return
        if not proposal.diff:
            response.remarks += proposal.descriptions or [f"The shell has {' and '.join(tried.add)} already."]
            if doubtful or not (proposal.descriptions or any("@" in word for word in proposal.added)):
                return
        self._offer(proposal, Offer(tried.add, tried.remove, _digest(proposal.diff)), doubtful)

    def _fix(self) -> None:
        proposal, left = changes.repaired(self.chat.request(self.turn.shell))
        (self.response.warnings if proposal else self.response.failures).extend(left)
        if proposal:
            self._offer(proposal, Offer([], [], _digest(proposal.diff), Kind.FIX), doubtful=False)
        elif not left:
            self.response.remarks.append("Nix finds nothing wrong with the flake.")

    def _offer(self, proposal: Proposal, offer: Offer, doubtful: bool) -> None:
        described = proposal.descriptions or tuple(f"recorded {word} in autodev.toml" for word in proposal.added)
        doubtful = doubtful and offer.digest != self._agreed
        step = Step(proposal.diff, described, proposal.verdict.rung, doubtful, proposal.warnings)
        self.response.warnings += [each for each in proposal.warnings if each not in self.response.warnings]
        if self._agrees(step, offer):
            applied = change.apply(proposal)
            for path, (old, new) in applied.items():
                self.turn.files[path] = [self.turn.files.get(path, [old])[0], new]
            self._done(step, list(applied))
            asked = self.turn.act == "ask start"
            self.response.remarks += [str(e) for e in proposal.notes if not (asked and e.code == "resolve.service")]

    def _agrees(self, step: Step, offer: Offer, commanded: bool = False) -> bool:
        self.response.steps.append(step)
        settings = self.chat.settings
        if settings.dry_run:
            return False
        if commanded or offer.digest == self._agreed or (settings.yes and not step.doubtful):
            return True
        answer = self.chat.consent(step)
        step.declined, self.turn.offer = answer is False, offer if answer is None else None
        return bool(answer)

    def _done(self, step: Step, paths: list[str]) -> None:
        step.applied, before, self.facts = True, self.facts.attrs, self.chat.facts(self.turn.shell)
        self.response.written += [path for path in paths if path not in self.response.written]
        order = [vocabulary.key(word) for word in self.turn.subjects]
        new = [attr for attr in self.facts.attrs if attr not in before]
        self.turn.added += sorted(new, key=lambda attr: [*order, vocabulary.key(attr)].index(vocabulary.key(attr)))
        self.turn.removed += [attr for attr in before if attr not in self.facts.attrs]

    def _undo(self, count: int, commanded: bool = False) -> None:
        undone = [turn for turn in reversed(self.turns) if turn.files and not turn.undone][:count]
        if not undone:
            self.response.remarks.append("There is no change to undo.")
            return
        applied: dict[str, tuple[str | None, str]] = {}
        for turn in undone:
            for path, (old, new) in turn.files.items():
                now = applied[path][0] if path in applied else files.read(self.chat.root, path)
                if now != new:
                    raise AutodevError(
                        f"{path} has been edited since that change ({summarizer.outcome(turn)}), and undoing it would "
                        "lose the edit. Ask for the opposite change instead."
                    )
                applied[path] = old, applied[path][1] if path in applied else new or ""
        flake = self.facts.flake
        earlier = {path: old or "" for path, (old, _) in applied.items() if path != config.PROJECT_FILE}
        said = [f"undid ({summarizer.outcome(turn)})" for turn in undone]
        step = Step(files.diff(flake, flake.with_texts(earlier)), said)
        if self._agrees(step, Offer([], [], _digest(step.diff), Kind.UNDO, count), commanded):
            change.revert(self.chat.root, applied)
            self._done(step, list(applied))
            self.turn.subjects = self.turn.subjects or undone[0].subjects
            for turn in undone:
                turn.undone = True


def _digest(diff: str) -> str:
    return hashlib.sha256(diff.encode(errors="replace")).hexdigest()
