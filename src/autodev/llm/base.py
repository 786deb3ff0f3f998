"""What the rest of autodev knows of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from autodev.core.errors import AutodevError, UnavailableError
from autodev.core.message import Message, Schema


@dataclass(frozen=True)
class Reply:
    """Untrusted text. The counts are the server's, or estimates where it gave none."""

    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0.0
    truncated: bool = False  # the model was stopped before it had finished

    def cost(self, price: tuple[float, float] | None) -> float | None:
        """`price` is in dollars a million tokens: in, out."""
        return (self.tokens_in * price[0] + self.tokens_out * price[1]) / 1e6 if price else None


class ContextOverflowError(AutodevError):
    """The messages do not fit the model's window. Nothing was generated, so the caller may send fewer."""


class ModelTimeoutError(UnavailableError):
    """One call took longer than `Settings.timeout`."""


class Model(Protocol):
    name: str  # as the user gave it: `smollm2`, `openai:gpt-5`
    host: str  # who receives the messages, with no credentials: `127.0.0.1:11434`
    context: int  # the most tokens that the messages and the reply may take together

    def chat(
        self,
        messages: Sequence[Message],
        *,
        schema: Schema | None = None,
        max_tokens: int | None = None,
        steady: bool = False,
    ) -> Reply:
        """One answer. Raises ContextOverflowError or UnavailableError.

        Servers enforce a schema only in part and do not show it to the model: describe it, and validate the reply.
        `steady` asks Ollama for the likeliest answer, not a sample. Hosted models often refuse that, so are not asked.
        """
        ...
