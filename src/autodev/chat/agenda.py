"""What a message comes to."""

from dataclasses import dataclass, field

from autodev.chat.answers import Question
from autodev.chat.classifier import Kind
from autodev.chat.history import Clarification


@dataclass
class Change:
    """Made whole or not at all."""

    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    sure: bool = True
    order: bool = True  # asked for outright, and not by a statement


@dataclass
class Agenda:
    changes: list[Change] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    clarifications: list[Clarification] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    special: Kind | None = None  # UNDO or FIX
    undos: int = 1
    subjects: list[str] = field(default_factory=list)
    act: str = ""  # as in Turn
