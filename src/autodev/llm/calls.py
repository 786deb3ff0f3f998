"""What a call to any server shares: its progress, its retries and its room for thoughts."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from autodev.core.errors import UnavailableError
from autodev.core.message import Message
from autodev.core.progress import Progress
from autodev.llm.base import ContextOverflowError, ModelTimeoutError, Reply
from autodev.llm.clean import after_thoughts
from autodev.llm.deadline import Deadline
from autodev.prompt.budget import MESSAGE_TOKENS, estimate

T = TypeVar("T")

RETRY_PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 60.0
QUESTION_SECONDS = 20.0  # for anything but a reply
THINKING_TOKENS = 6144  # a model's thoughts count against the cap on its reply
PADDING_PIECES = 24


class TransientError(UnavailableError):
    """The same request may work in a moment."""

    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


def with_retries(call: Callable[[], T], progress: Progress, deadline: Deadline | None = None) -> T:
    for pause in RETRY_PAUSES:
        try:
            return call()
        except TransientError as error:
            if error.pause > LONGEST_PAUSE or (deadline and max(pause, error.pause) >= deadline.left):
                raise
            progress.tick("the server failed; trying again")
            time.sleep(max(pause, error.pause))
    return call()


def after(first: Reply, second: Reply) -> Reply:
    """The second reply, with the cost of both."""
    return replace(
        second,
        tokens_in=first.tokens_in + second.tokens_in,
        tokens_out=first.tokens_out + second.tokens_out,
        seconds=first.seconds + second.seconds,
    )


def size(messages: Sequence[Message]) -> int:
    return sum(estimate(message.content) + MESSAGE_TOKENS for message in messages)


def wire(messages: Sequence[Message]) -> list[dict[str, str]]:
    """A file name that is not UTF-8 cannot go into JSON as it is."""
    return [{"role": item.role, "content": item.content.encode(errors="replace").decode()} for item in messages]


def overflow(name: str, context: int) -> ContextOverflowError:
    return ContextOverflowError(
        f"The prompt does not fit the window of {name}, taken to be {context} tokens. Give its true size with "
        "--context, or send less with --depth or --exclude."
    )


def reply_deadline(name: str, seconds: float) -> Deadline:
    said = f"{name} did not finish within {seconds:g} seconds. Raise --timeout, or use a smaller model or prompt."
    return Deadline(seconds, ModelTimeoutError(said))


class Listener:
    """Gathers one streamed reply. `cap` is for the answer, and `room` for the answer and the thoughts together."""

    def __init__(self, messages: Sequence[Message], cap: int, room: int, progress: Progress) -> None:
        self.cap, self.room, self.progress = cap, room, progress
        self.tokens_in = size(messages)
        self.parts: list[str] = []
        self.pieces = 0
        self._thought = False
        self._blank = 0
        self._started = time.monotonic()
        progress.tick(f"reading about {self.tokens_in} tokens")

    def hear(self, text: object, thought: object = None) -> None:
        if isinstance(text, str) and text:
            self.parts.append(text)
            self._blank = self._blank + 1 if text.isspace() else 0
        if text or thought:
            self.pieces += 1
            self._thought |= bool(thought)
            self.progress.tick(f"{'writing' if text else 'thinking'}, {self.pieces} tokens")

    @property
    def text(self) -> str:
        return "".join(self.parts).encode(errors="replace").decode()

    @property
    def thought(self) -> bool:
        """Whether the model thought, in a field of its own or in its text."""
        return self._thought or after_thoughts(self.text) != self.text

    @property
    def overran(self) -> bool:
        """Some servers ignore the cap. A piece is at least a token, but a proxy may split them further."""
        if self.pieces > 4 * self.room:
            return True
        return len(self.parts) > 4 * self.cap and estimate(after_thoughts(self.text)) > 4 * self.cap

    @property
    def padding(self) -> bool:
        """Under a schema, a model may go on with white space until it reaches the cap."""
        return self._blank >= PADDING_PIECES

    def reply(self, finished: bool, wants_json: bool, tokens_in: object = None, tokens_out: object = None) -> Reply:
        text = self.text
        return Reply(
            text,
            tokens_in if isinstance(tokens_in, int) and tokens_in else self.tokens_in,
            tokens_out if isinstance(tokens_out, int) and tokens_out else max(self.pieces, estimate(text)),
            time.monotonic() - self._started,
            truncated=not (finished or (wants_json and _is_json(after_thoughts(text)))),
        )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
