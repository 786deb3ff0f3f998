"""Scripted model servers on loopback, which the real client libraries talk to.

`server.reply("text")` queues an answer; a dict is sent as JSON, and a function is given the request and returns either.
`server.requests` holds the body of each chat request, and `server.seen` every request of any kind.
"""

import contextlib
import hashlib
import json
import re
import socket
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        script = self.server.script
        script.seen.append(Seen(self.path, {key.lower(): value for key, value in self.headers.items()}, body))
        with contextlib.suppress(ConnectionError):  # a client may hang up once it has heard enough
            script.route(self, body)

    do_GET = do_POST = do_DELETE = serve

    def send(self, status, body, kind="application/json", headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ScriptedServer:
    CHAT = ""

    def __init__(self):
        self.requests, self.seen = [], []
        self.models = None  # the names that exist; None means any name
        self.overrides = {}  # path to (status, body)
        self._queue, self._always = deque(), None
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.script = self
        self.host = f"127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if not self._stopping.is_set():
            self._stopping.set()
            self._http.shutdown()
            self._http.server_close()

    def reply(self, *answers, **how):
        """`how`: `reason` ("length", or None for a stream that just ends), `thinking`, `tokens` (in, out)."""
        self._queue.extend(self._answering(answer, how) for answer in answers)
        return self

    def always(self, answer, **how):
        """The answer whenever the queue is empty."""
        self._always = self._answering(answer, how)
        return self

    def fail(self, status, message="scripted failure", headers=None, code=None):
        return self.raw(status, self.error(message, code), headers=headers)

    def raw(self, status, body, kind="application/json", headers=None):
        self._queue.append(lambda handler, _: handler.send(status, body, kind, headers))
        return self

    def overflow(self):
        return self.fail(400, "the input length exceeds the context length")

    def hang(self):
        self._queue.append(lambda *_: self._stopping.wait())
        return self

    def drip(self, start, piece):
        """Send `start`, and then `piece` for as long as the client listens."""

        def act(handler, _):
            handler.wfile.write(start.encode())
            while not self._stopping.wait(0.02):
                handler.wfile.write(piece.encode())

        self._queue.append(act)
        return self

    def crash(self):
        """Begin an answer and hang up in the middle of it."""

        def act(handler, _):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: 99\r\n\r\n")
            handler.connection.shutdown(socket.SHUT_RDWR)

        self._queue.append(act)
        return self

    @property
    def prompts(self):
        """The text of all the messages of each chat request."""
        return ["\n".join(message["content"] for message in request["messages"]) for request in self.requests]

    def _answering(self, answer, how):
        def act(handler, body):
            value = answer(body) if callable(answer) else answer
            text = value if isinstance(value, str) else json.dumps(value)
            pieces = re.findall(r" ?\S+|\s", text)
            counted = (sum(len(message["content"]) for message in body["messages"]) // 4 + 1, len(pieces))
            self.stream(handler, pieces, how.get("reason", "stop"), how.get("thinking"), how.get("tokens", counted))

        return act

    def has(self, name):
        return self.models is None or name in self.models or f"{name}:latest" in self.models

    def route(self, handler, body):
        if handler.path in self.overrides:
            handler.send(*self.overrides[handler.path])
        elif "model" in body and handler.path != "/api/pull" and not self.has(body["model"]):
            handler.send(404, self.error(f"model '{body['model']}' not found"))
        elif handler.path == self.CHAT:
            self.requests.append(body)
            act = self._queue.popleft() if self._queue else self._always
            act(handler, body) if act else handler.send(400, self.error("the test queued no reply"))
        else:
            self.other(handler, body)


class OllamaServer(ScriptedServer):
    CHAT = "/api/chat"

    def __init__(self):
        super().__init__()
        self.context, self.architecture, self.capabilities = 8192, "llama", ["completion"]

    def error(self, message, code=None):
        return {"error": message}

    def lines(self, handler, parts):
        handler.send(200, "".join(json.dumps(part) + "\n" for part in parts), "application/x-ndjson")

    def stream(self, handler, pieces, reason, thinking, tokens):
        said = [{"content": "", "thinking": thinking}] * bool(thinking) + [{"content": piece} for piece in pieces]
        parts = [{"message": {"role": "assistant", **item}, "done": False} for item in said]
        if reason:
            counts = {"prompt_eval_count": tokens[0], "eval_count": tokens[1]}
            parts.append(
                {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": reason} | counts
            )
        self.lines(handler, parts)

    def other(self, handler, body):
        if handler.path == "/api/show":
            info = {"general.architecture": self.architecture, f"{self.architecture}.context_length": self.context}
            handler.send(200, {"model_info": info, "capabilities": self.capabilities})
        elif handler.path == "/api/tags":
            details = {"parameter_size": "1.7B", "quantization_level": "Q4_K_M"}
            models = [
                {"model": name, "digest": hashlib.sha256(name.encode()).hexdigest(), "size": 10**9, "details": details}
                for name in (["tiny:latest"] if self.models is None else self.models)
            ]
            handler.send(200, {"models": models})
        elif handler.path == "/api/pull":
            self.models = [*(self.models or []), body["model"]]
            layer = [{"status": "pulling 1a2b", "digest": "1a2b", "total": 100, "completed": n} for n in (0, 50, 100)]
            self.lines(handler, [{"status": "pulling manifest"}, *layer, {"status": "success"}])
        elif handler.path == "/api/delete":
            self.models = [name for name in self.models or [] if name not in (body["model"], f"{body['model']}:latest")]
            handler.send(200, "")
        else:
            handler.send(404, "404 page not found", "text/plain")


class OpenAIServer(ScriptedServer):
    CHAT = "/v1/chat/completions"

    def error(self, message, code=None):
        return {"error": {"message": message, "type": "invalid_request_error", "code": code}}

    def stream(self, handler, pieces, reason, thinking, tokens):
        deltas = [{"reasoning_content": thinking}] * bool(thinking) + [{"content": piece} for piece in pieces]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if reason:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
            if tokens:
                chunks.append({"choices": [], "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}})
        events = [json.dumps(chunk) for chunk in chunks] + ["[DONE]"] * bool(reason)
        handler.send(200, "".join(f"data: {event}\n\n" for event in events), "text/event-stream")

    def other(self, handler, body):
        if handler.path == "/v1/models":
            handler.send(200, {"data": [{"id": name} for name in (["tiny"] if self.models is None else self.models)]})
        else:
            handler.send(404, "404 page not found", "text/plain")


@pytest.fixture
def _no_pauses(monkeypatch):
    monkeypatch.setattr("autodev.llm.calls.RETRY_PAUSES", (0, 0))


@pytest.fixture
def ollama_server(monkeypatch, _isolated, _no_pauses):
    server = OllamaServer()
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    yield server
    server.stop()


@pytest.fixture
def openai_server(monkeypatch, _isolated, _no_pauses):
    server = OpenAIServer()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{server.host}/v1")
    yield server
    server.stop()
