"""A model that Ollama serves."""

import contextlib
import re
from collections.abc import Generator, Sequence
from typing import Any, cast

from autodev.core.errors import InputError
from autodev.core.message import Message, Schema
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm import calls, schemas
from autodev.llm.base import Reply
from autodev.llm.clean import after_thoughts
from autodev.llm.deadline import Deadline
from autodev.llm.ollama_server import OllamaServer, ollama
from autodev.prompt.budget import ERROR_TOKENS, estimate, reply_room

# Memory and reading time grow with the window, so more than this must be asked for with --context.
USUAL_LIMIT = 32768
SMALLEST_WINDOW = 8192
UNREPORTED_WINDOW = 4096
OVERFLOW = re.compile(r"exceeds? .*context|context (length|size|window).* exceed|prompt (is )?too long", re.IGNORECASE)


class OllamaModel:
    def __init__(self, name: str, settings: Settings, progress: Progress) -> None:
        self.name, self.settings, self.progress = name, settings, progress
        self.server = OllamaServer()
        shown = calls.with_retries(lambda: self.server.show(name), progress)
        abilities = shown["capabilities"].texts
        if abilities and "completion" not in abilities:
            raise InputError(f"{name} cannot chat; it offers {', '.join(abilities)}. Choose a chat model.")
        info = shown["model_info"]
        family = info["general.architecture"].text
        reported = info[f"{family}.context_length"].value
        if isinstance(reported, int) and reported > 0:
            self.context = min(reported, settings.context or USUAL_LIMIT)
        else:
            self.context = settings.context or UNREPORTED_WINDOW
        if settings.context and settings.context > self.context:
            progress.note(f"{name} has a window of {self.context} tokens, so --context {settings.context} is lowered.")
        self._thinks = "thinking" in abilities
        self._always_thinks = self._thinks and family.replace("-", "") == "gptoss"
        cloud = "ollama.com" if re.search(r"[:-]cloud$", name) else ""
        self.relayed_to = re.sub(r"^\w+://|:443$", "", shown["remote_host"].text) or cloud
        self.host = self.relayed_to or self.server.endpoint.host
        self._window = 0
        self._thinks_unasked = False

    def chat(
        self,
        messages: Sequence[Message],
        *,
        schema: Schema | None = None,
        max_tokens: int | None = None,
        steady: bool = False,
    ) -> Reply:
        cap = min(max_tokens or reply_room(self.context), self.context // 2)
        extra: dict[str, Any] = {}
        if schema is not None:
            if self.relayed_to:
                messages = schemas.spelt_out(messages, schema)
            else:
                extra["format"] = schemas.sendable(schema)
            if self._thinks:  # a closed choice is not worth minutes of thought
                extra["think"] = "low" if self._always_thinks else False
        deadline = calls.reply_deadline(self.name, self.settings.timeout)

        def ask(thinks: bool) -> Reply:
            room = min(cap + calls.THINKING_TOKENS, self.context) if thinks else cap
            self._fit_window(calls.size(messages), room)
            options = {"num_ctx": self._window, "num_predict": room} | ({"temperature": 0} if steady else {})
            request = {"options": options, **extra}
            return calls.with_retries(
                lambda: self._ask(messages, cap, schema is not None, request, deadline), self.progress, deadline
            )

        if self._thinks_unasked or (self._thinks and extra.get("think") is not False):
            return ask(thinks=True)
        first = ask(thinks=False)
        return calls.after(first, ask(thinks=True)) if first.truncated and self._thinks_unasked else first

    def _fit_window(self, prompt: int, cap: int) -> None:
        """A new `num_ctx` reloads the model, so the first call picks one that should last for every attempt."""
        if prompt + cap <= self._window:
            return
        thoughts = calls.THINKING_TOKENS if self._thinks else 0
        wanted = prompt + max(cap, thoughts + self.settings.attempts * (reply_room(self.context) + ERROR_TOKENS))
        self._window = min(self.context, max(SMALLEST_WINDOW, 1 << (wanted - 1).bit_length()))

    def _ask(
        self, messages: Sequence[Message], cap: int, wants_json: bool, request: dict[str, Any], deadline: Deadline
    ) -> Reply:
        heard = calls.Listener(messages, cap, request["options"]["num_predict"], self.progress)
        last = None
        with deadline.enforced(), self.server.explained(self.name), self.server.client(deadline) as client:
            try:
                stream = client.chat(self.name, calls.wire(messages), stream=True, **request)
                with contextlib.closing(cast("Generator[ollama.ChatResponse]", stream)) as parts:
                    for last in parts:
                        heard.hear(last.message.content, last.message.thinking)
                        if heard.overran or (wants_json and heard.padding):
                            break
            except ollama.ResponseError as error:
                if error.status_code == 413 or OVERFLOW.search(str(error.error)):
                    raise calls.overflow(self.name, self.context) from None
                raise
        if last is None:
            raise calls.TransientError(f"Ollama at {self.host} sent an empty answer. See the server's log.")
        # A server too old to know `truncate` cuts the front of the prompt, and then reports a full window.
        if (last.prompt_eval_count or 0) >= self._window:
            raise calls.overflow(self.name, self.context)
        if last.done_reason == "length" and not (self._thinks and request.get("think") is not False):
            # Some models think though told not to, or though their template does not say so. A cloud may hide it.
            unseen = estimate(after_thoughts(heard.text)) < (cap if self.relayed_to else 1)
            self._thinks_unasked |= heard.thought or unseen
        return heard.reply(last.done_reason == "stop", wants_json, last.prompt_eval_count, last.eval_count)
