"""Each project's conversation, in the user's state folder. docs/chat.md describes the format."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autodev.core.errors import InputError
from autodev.core.progress import Progress
from autodev.system.storage import user_folder, write_atomically

VERSION = 1
KEPT_TURNS = 200
KEPT_UNDOS = 20


@dataclass
class Clarification:
    """A question to the user. The chosen option joins `add` or `remove`, as `act` says."""

    question: str
    options: list[str] = field(default_factory=list)
    act: str = "add"
    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)


@dataclass
class Offer:
    """A change that was shown and has not been agreed to."""

    add: list[str]
    remove: list[str]
    digest: str  # of the diff, so that a later "yes" agrees to nothing else
    kind: str = "change"  # or "undo" or "fix"
    undos: int = 1


@dataclass
class Turn:
    text: str
    task: int = 1
    status: str = "nothing"
    time: str = ""
    subjects: list[str] = field(default_factory=list)  # the packages that it was about
    act: str = ""  # the last thing asked for: "add", "remove", "version", or "ask" and a topic
    added: list[str] = field(default_factory=list)  # attributes that came into the shell
    removed: list[str] = field(default_factory=list)
    files: dict[str, list[str | None]] = field(default_factory=dict)  # the text before and after, for undoing
    undone: bool = False
    offer: Offer | None = None
    clarifications: list[Clarification] = field(default_factory=list)
    shell: str | None = None  # the one that it named


class History:
    def __init__(self, root: Path, progress: Progress) -> None:
        self.root, self.progress = os.path.realpath(root), progress
        self.path = user_folder("state") / "chats" / f"{hashlib.sha256(os.fsencode(self.root)).hexdigest()[:24]}.json"
        self.turns: list[Turn] = []

    @contextmanager
    def opened(self) -> Iterator[list[Turn]]:
        """The turns, for one process at a time. Nothing is changed in a project whose history cannot be kept."""
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            lock = os.open(self.path.with_suffix(".lock"), os.O_WRONLY | os.O_CREAT, 0o600)
        except OSError as error:
            raise InputError(
                f"Cannot keep the conversation in {self.path.parent}: {error.strerror}. "
                "Set AUTODEV_STATE_DIR to a folder that you can write."
            ) from error
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.progress.alert("Waiting for another `autodev chat` in this project to finish its turn.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.turns = self._read()
            yield self.turns
        finally:
            os.close(lock)

    def save(self) -> None:
        del self.turns[:-KEPT_TURNS]
        for turn in [turn for turn in self.turns if turn.files][:-KEPT_UNDOS]:
            turn.files = {}
        record = {"version": VERSION, "project": self.root, "turns": [asdict(turn) for turn in self.turns]}
        write_atomically(self.path, json.dumps(record, indent=1) + "\n", 0o600)

    def _read(self) -> list[Turn]:
        try:
            record = json.loads(self.path.read_bytes())
            if record["version"] != VERSION:
                raise InputError(
                    f"{self.path} has format version {record['version']!r}, and this autodev reads {VERSION}. "
                    "Upgrade autodev, or remove that file to start afresh."
                )
            return [_turn(each) for each in record["turns"]]
        except FileNotFoundError:
            return []
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            aside = self.path.replace(self.path.with_suffix(".damaged"))
            self.progress.alert(f"The conversation so far could not be read, so it starts afresh. It is now {aside}.")
            return []


def _turn(record: dict[str, Any]) -> Turn:
    turn = Turn(**record)
    turn.offer = Offer(**record["offer"]) if turn.offer else None
    turn.clarifications = [Clarification(**each) for each in record.get("clarifications", ())]
    asked = [word for each in turn.clarifications for word in (each.question, *each.options, *each.add, *each.remove)]
    offered = [*turn.offer.add, *turn.offer.remove] if turn.offer else []
    texts = [text for before, after in turn.files.values() for text in (before or "", after or "")]
    words = (
        turn.text,
        turn.shell or "",
        turn.status,
        turn.act,
        *turn.subjects,
        *turn.added,
        *turn.removed,
        *asked,
        *offered,
        *texts,
    )
    if not isinstance(turn.task, int) or not all(isinstance(word, str) for word in words):
        raise TypeError
    return turn
