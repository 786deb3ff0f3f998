"""An Ollama server: its models, and its failures in words that name the cure."""

import contextlib
import difflib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

import httpx

from autodev.core.errors import InputError, UnavailableError
from autodev.llm.calls import QUESTION_SECONDS, TransientError
from autodev.llm.deadline import Deadline
from autodev.llm.endpoint import Endpoint, ollama_endpoint
from autodev.project.data import Data

__all__ = ["Installed", "OllamaServer", "ollama"]

PULL_SILENCE_SECONDS = 600.0


@contextlib.contextmanager
def _without_addresses() -> Iterator[None]:
    names = [name for name in os.environ if name == "OLLAMA_HOST" or name.upper().endswith("_PROXY")]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


# Importing the library makes a client from the environment, which raises on an address that it dislikes.
with _without_addresses():
    import ollama


@dataclass(frozen=True)
class Installed:
    name: str
    digest: str
    size: int
    parameters: str
    quantization: str


class OllamaServer:
    def __init__(self, endpoint: Endpoint | None = None) -> None:
        self.endpoint = endpoint or ollama_endpoint()
        self._shown = Data()

    def client(self, deadline: Deadline | None) -> ollama.Client:
        """No proxy stands between us and this machine, and no redirect takes files to a host that was not named."""
        try:
            return ollama.Client(
                self.endpoint.url,
                timeout=httpx.Timeout(deadline.seconds if deadline else PULL_SILENCE_SECONDS, connect=5),
                trust_env=not self.endpoint.local,
                follow_redirects=False,
                headers={"authorization": "replaced before it is sent"},
                auth=self._prepare,
                event_hooks={"request": [deadline.watch] if deadline else [], "response": [self._keep_shown]},
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise InputError(
                f"Cannot set up a connection to Ollama: {self.endpoint.quote(error)}. "
                "Check OLLAMA_HOST and the proxy and certificate variables."
            ) from None

    def _prepare(self, request: httpx.Request) -> httpx.Request:
        """Ollama silently cuts what does not fit unless told not to, and the library has no argument for that."""
        endpoint, headers, body = self.endpoint, request.headers.copy(), request.content
        for name in ("authorization", "content-length"):
            headers.pop(name, None)
        if endpoint.key and (endpoint.encrypted or endpoint.local):
            headers["authorization"] = f"Bearer {endpoint.key}"
        if request.url.path.endswith("/api/chat"):
            body = json.dumps(json.loads(body) | {"truncate": False, "shift": False}).encode()
        request = httpx.Request(
            request.method, request.url, headers=headers, content=body, extensions=request.extensions
        )
        url = httpx.URL(endpoint.url)
        return next(httpx.BasicAuth(url.username, url.password).auth_flow(request)) if url.username else request

    def _keep_shown(self, response: httpx.Response) -> None:
        """The library drops `remote_host`, which says that a model runs elsewhere."""
        if response.request.url.path.endswith("/api/show") and response.is_success:
            self._shown = Data(json.loads(response.read()))

    @contextlib.contextmanager
    def explained(self, model: str = "") -> Iterator[None]:
        host, quote = self.endpoint.host, self.endpoint.quote
        try:
            yield
        except ollama.ResponseError as error:
            raise self._refusal(error, model) from None
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise UnavailableError(
                f"No Ollama server answers at {host}. Start one with `ollama serve`, or set OLLAMA_HOST."
            ) from None
        except httpx.TimeoutException:
            raise self._silent() from None
        except httpx.HTTPError as error:
            raise TransientError(
                f"Ollama at {host} broke off the connection ({quote(error)}). See its log; it may be out of memory."
            ) from None
        except (ValueError, TypeError, AttributeError):
            raise self._stranger() from None

    @contextlib.contextmanager
    def _asking(self, model: str = "", seconds: float = QUESTION_SECONDS) -> Iterator[ollama.Client]:
        deadline = Deadline(seconds, self._silent())
        with self.explained(model), deadline.enforced(), self.client(deadline) as client:
            yield client

    def _silent(self) -> UnavailableError:
        return UnavailableError(f"Ollama at {self.endpoint.host} stopped answering. Restart it and try again.")

    def _stranger(self) -> UnavailableError:
        return UnavailableError(
            f"The server at {self.endpoint.host} does not answer like Ollama. Check OLLAMA_HOST; for an "
            "OpenAI-compatible server, set OPENAI_BASE_URL and use `-m openai:NAME`."
        )

    def _refusal(self, error: ollama.ResponseError, model: str) -> UnavailableError:
        host, status, said = self.endpoint.host, error.status_code, self.endpoint.quote(error.error)
        if status == 404 and model:
            near = difflib.get_close_matches(model, [item.name for item in self.installed()], 3)
            hint = f" It has {', '.join(near)}." if near else ""
            return UnavailableError(
                f"Ollama at {host} has no model {model}.{hint} Get it with `autodev models pull {model}`."
            )
        if status in (404, 405) or 300 <= status < 400:
            return self._stranger()
        if status in (401, 403):
            return UnavailableError(
                f"Ollama at {host} refused access ({said}). Set OLLAMA_API_KEY, which is sent only over https or to "
                "this machine, or run `ollama signin` for a cloud model."
            )
        if re.search("requires more .*memory", said):
            return UnavailableError(f"Ollama at {host} says: {said}. Use a smaller model, or a lower --context.")
        kind = TransientError if status in (-1, 408, 429) or status >= 500 else UnavailableError
        return kind(f"Ollama at {host} failed: {said}. See the server's log, or try another model.")

    def installed(self, timeout: float = QUESTION_SECONDS) -> list[Installed]:
        with self._asking(seconds=timeout) as client:
            models = client.list().models
        found = []
        for item in map(Data, (model.model_dump() for model in models)):
            details = item["details"]["parameter_size"].text, item["details"]["quantization_level"].text
            found.append(Installed(item["model"].text, item["digest"].text, int(item["size"].text or 0), *details))
        return sorted(found, key=lambda item: item.name)

    def show(self, model: str) -> Data:
        # The library insists on fields that cloud models and old servers leave out, so its own parse may fail.
        self._shown = Data()
        with self._asking(model) as client:
            try:
                client.show(model)
            except ValueError:
                if not self._shown.entries:
                    raise
        return self._shown

    def pull(self, model: str) -> Iterator[tuple[str, int, int]]:
        """The state of a download as it changes: what is happening, bytes done, bytes in all."""
        status = ""
        with self.explained(), self.client(None) as client:
            try:
                for part in client.pull(model, stream=True):
                    status = self.endpoint.quote(part.status or "")
                    yield status, part.completed or 0, part.total or 0
            except ollama.ResponseError as error:
                said = self.endpoint.quote(error.error)
                if re.search("does not exist|not found|invalid model name", said):
                    raise InputError(f"There is no model {model} to pull ({said}). Check its name.") from None
                raise UnavailableError(
                    f"Ollama could not pull {model}: {said}. Check its network and free space, then pull again."
                ) from None
        if status != "success":
            raise UnavailableError(f"The download of {model} stopped early. Pull it again to resume.")

    def remove(self, model: str) -> None:
        with self._asking() as client:
            try:
                client.delete(model)
            except ollama.ResponseError as error:
                if error.status_code != 404:
                    raise
                raise InputError(
                    f"Ollama at {self.endpoint.host} has no model {model}. See `autodev models list`."
                ) from None
