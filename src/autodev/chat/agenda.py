"""What a message comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autodev.chat.answers import Question
from autodev.chat.classifier import Kind
from autodev.chat.history import Clarification
from autodev.chat.leftovers import Leftover
from autodev.chat.vocabulary import key


@dataclass
class Change:
    """Made whole or not at all."""

    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    sure: bool = True
    order: bool = True  # asked for outright, and not by a statement
    pointed: bool = False  # it rests on a pronoun, which may mean anything in the message
    inferred: bool = False  # no rule saw a request in it


@dataclass
class Agenda:
    changes: list[Change] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    clarifications: list[Clarification] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unread: list[Leftover] = field(default_factory=list)  # asked for, and not understood
    special: Kind | None = None  # UNDO or FIX
    undos: int = 1
    subjects: list[str] = field(default_factory=list)
    act: str = ""  # as in Turn

    def weigh(self, long: bool) -> None:
        """Makes doubtful the changes that the rest of the message puts in doubt."""
        requested = any(each.sure and not each.inferred for each in self.changes)
        asked = [each for each in self.questions if each.topic != "start"]
        general, about = any(not each.words for each in asked), {key(word) for each in asked for word in each.words}
        for change in self.changes:
            # "We don't need curl. Why is it here?" asks a question, and only suggests a change.
            keys = {key(word) for word in (*change.add, *change.remove)}
            suggested = not change.order and bool(asked) and (change.pointed or general or bool(keys & about))
            # Small models take a letter's background ("they run Tomcat") for requests.
            guessed = change.inferred and (long or (bool(self.questions) and not requested))
            change.sure &= not (suggested or guessed)

    def admit(self, leftovers: Sequence[Leftover], long: bool) -> None:
        """Keeps those that were evidently meant for the shell. A long text asks people for other things too."""
        idle = not (self.changes or self.questions or self.clarifications or self.remarks or self.special)
        meant = (each for each in leftovers if each.listed or (not long and (idle or not each.plain)))
        self.unread = list(dict.fromkeys(meant))
