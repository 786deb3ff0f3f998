"""A model behind any OpenAI-compatible endpoint. Servers differ, so requests adapt to what each one refuses."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import openai

from autodev.core.errors import UnavailableError
from autodev.core.message import Message, Schema
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm import calls, schemas
from autodev.llm.base import Reply
from autodev.llm.clean import after_thoughts
from autodev.llm.deadline import Deadline
from autodev.llm.endpoint import OPENAI_PREFIX, OPENAI_URL
from autodev.llm.openai_server import OpenAIServer, UnlistedError
from autodev.project.data import Data
from autodev.prompt.budget import estimate, reply_room

LOCAL_WINDOW = 4096  # what Ollama's own /v1 gives, and it cuts silently beyond that
HOSTED_WINDOW = 16384
USUAL_LIMIT = 32768  # tokens cost money, so more than this must be asked for with --context
FIRST_THOUGHTS = 1024  # tokens, for any model, since no server says beforehand that one thinks
WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length", "n_ctx")
OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum context|(prompt|input) is too long|too many (input )?tokens", re.I
)
CAP_REACHED = re.compile(r"output limit was reached|max_\w*tokens (was )?reached", re.I)
CAP_TOO_HIGH = re.compile(
    r"(?=.*(max_\w*tokens|in the completion))"
    r".*(too (large|high|big)|at most|less than|exceed|maximum|range|between|<=|\d > \d)",
    re.I | re.DOTALL,
)


class OpenAIModel:
    def __init__(self, name: str, settings: Settings, progress: Progress) -> None:
        self.name, self.settings, self.progress = name, settings, progress
        self.server = OpenAIServer()
        endpoint = self.server.endpoint
        self.host = endpoint.host
        self._id = name.removeprefix(OPENAI_PREFIX)
        try:
            entry = self._entry(calls.with_retries(self.server.models, progress))
        except UnlistedError:
            entry = Data()
        sizes = (part[key].value for part in (entry, entry["meta"]) for key in WINDOW_FIELDS)
        reported = next((size for size in sizes if isinstance(size, int) and size > 0), 0)
        if reported:
            self.context = min(reported, settings.context or USUAL_LIMIT)
        else:
            self.context = settings.context or (HOSTED_WINDOW if endpoint.encrypted else LOCAL_WINDOW)
        official = endpoint.url == OPENAI_URL
        self._cap_names = ["max_completion_tokens", "max_tokens"][:: 1 if official else -1]
        self._formats = ["json_schema", "json_object", "text"]
        self._streams = self._counts_usage = True
        self._skips_thoughts = not endpoint.encrypted  # hosted services do not know the switch, and think fast
        self._thoughts = FIRST_THOUGHTS
        self._highest_cap = 1 << 20

    def _entry(self, listed: dict[str, Data]) -> Data:
        for name, entry in listed.items():
            if {name, name.rpartition("/")[2], name.removesuffix(":latest")} & {self._id, self._id.partition(":")[0]}:
                return entry
        if len(listed) > 1:  # a server with one model usually answers to any name
            near = difflib.get_close_matches(self._id, listed, 5, 0.4) or sorted(listed)[:5]
            raise UnavailableError(
                f"The server at {self.host} has no model {self._id}. It has "
                f"{self.server.endpoint.quote(', '.join(near))}; `autodev models list` shows them all."
            )
        return next(iter(listed.values()), Data())

    def chat(
        self,
        messages: Sequence[Message],
        *,
        schema: Schema | None = None,
        max_tokens: int | None = None,
        steady: bool = False,
    ) -> Reply:
        cap = min(max_tokens or reply_room(self.context), self.context // 2)
        deadline = calls.reply_deadline(self.name, self.settings.timeout)
        sendable = None if schema is None else schemas.sendable(schema)

        def ask() -> Reply:
            return calls.with_retries(
                lambda: self._adapting(messages, sendable, cap, deadline), self.progress, deadline
            )

        first = ask()
        # Thoughts may be hidden and uncounted, so the sign of them is a reply that was cut before it filled its cap.
        if not first.truncated or estimate(after_thoughts(first.text)) >= cap:
            return first
        had, self._thoughts = self._room(messages, cap), calls.THINKING_TOKENS
        return calls.after(first, ask()) if self._room(messages, cap) > had else first

    def _room(self, messages: Sequence[Message], cap: int) -> int:
        """The cap with room for thoughts. A hosted model's window is larger than the part of it that prompts use."""
        spare = self._highest_cap if self.server.endpoint.encrypted else self.context - calls.size(messages)
        return max(cap, min(cap + self._thoughts, spare, self._highest_cap))

    def _adapting(self, messages: Sequence[Message], schema: Schema | None, cap: int, deadline: Deadline) -> Reply:
        """Each refusal that is understood removes one option for good, so this ends."""
        with deadline.enforced(), self.server.explained(self._id):
            while True:
                room = self._room(messages, cap)
                try:
                    return self._ask(messages, schema, cap, deadline)
                except openai.APIConnectionError:
                    raise
                except openai.APIError as error:
                    status, said = getattr(error, "status_code", 400), f"{error.message} {error.code}"
                    if status == 400 and CAP_REACHED.search(said):
                        return Reply("", calls.size(messages), room, truncated=True)
                    if status in (400, 422) and room > cap and CAP_TOO_HIGH.match(said):
                        self._highest_cap = room // 2
                    elif status == 413 or (status in (400, 422, 500) and OVERFLOW.search(said)):
                        raise calls.overflow(self.name, self.context) from None
                    elif status not in (400, 403, 422, 501) or not self._give_way(said, schema is not None):
                        raise

    def _give_way(self, complaint: str, has_schema: bool) -> bool:
        if self._skips_thoughts and re.search("chat_template_kwargs|enable_thinking", complaint):
            self._skips_thoughts = False
        elif self._cap_names[0] in complaint and len(self._cap_names) > 1:
            del self._cap_names[0]
        elif self._counts_usage and re.search("stream_options|include_usage", complaint):
            self._counts_usage = False
        elif self._streams and re.search(r"\bstream", complaint, re.I):
            self._streams = self._counts_usage = False
        elif has_schema and len(self._formats) > 1 and re.search("format|schema|json|grammar", complaint, re.I):
            del self._formats[0]
        else:
            return False
        return True

    def _ask(self, messages: Sequence[Message], schema: Schema | None, cap: int, deadline: Deadline) -> Reply:
        room = self._room(messages, cap)
        request: dict[str, Any] = {self._cap_names[0]: room}
        if self._counts_usage:
            request["stream_options"] = {"include_usage": True}
        if schema is not None and self._skips_thoughts:  # a closed choice is not worth minutes of thought
            request["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
        if schema is not None and self._formats[0] == "json_schema":
            shape = {"name": "answer", "schema": schema, "strict": schemas.is_strict(schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif schema is not None:
            messages = schemas.spelt_out(messages, schema)
            if self._formats[0] == "json_object":
                request["response_format"] = {"type": "json_object"}
        heard = calls.Listener(messages, cap, room, self.progress)
        reason, usage = "", Data()
        with self.server.client(deadline) as client:
            for chunk in self._chunks(client, {"messages": calls.wire(messages), **request}):
                usage = chunk["usage"] or usage
                choice = next(iter(chunk["choices"]), Data())
                said = choice["delta"] or choice["message"]
                heard.hear(said["content"].text or said["refusal"].text, said["reasoning_content"] or said["reasoning"])
                reason = choice["finish_reason"].text or reason
                if heard.overran or (schema is not None and heard.padding):
                    reason = "length"
                    break
        if not reason:
            raise self.server.failure("its answer ended early")
        counts = usage["prompt_tokens"].value, usage["completion_tokens"].value
        return heard.reply(reason not in ("length", "content_filter"), schema is not None, *counts)

    def _chunks(self, client: openai.OpenAI, request: dict[str, Any]) -> Iterator[Data]:
        """The library validates nothing, so replies are read as data of any shape."""
        create = client.chat.completions.with_streaming_response.create
        try:
            with create(model=self._id, stream=self._streams, **request) as response:
                if "event-stream" in response.headers.get("content-type", ""):
                    for chunk in response.parse(to=openai.Stream[object]):
                        yield Data(chunk)
                    return
                whole = Data(json.loads(response.read()))
        except Exception as error:
            # Once a reply has begun, errors come raw from whichever HTTP library this version of the client uses.
            if "HTTPError" in {kind.__name__ for kind in type(error).__mro__}:
                raise self.server.failure("it broke off the connection") from None
            raise
        if whole["error"]:
            raise self.server.failure(whole["error"]["message"].text or whole["error"].text)
        yield whole
