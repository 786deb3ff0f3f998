"""An OpenAI-compatible server: its models, and its failures in words that name the cure."""

import contextlib
import json
import re
from collections.abc import Iterator

import openai

from autodev.core.errors import AutodevError, InputError, UnavailableError
from autodev.llm import calls
from autodev.llm.deadline import Deadline
from autodev.llm.endpoint import OPENAI_URL, Endpoint, openai_endpoint
from autodev.project.data import Data


class UnlistedError(UnavailableError):
    """The list of models was refused with 401. Some servers do that to a key with which they chat."""


class OpenAIServer:
    def __init__(self, endpoint: Endpoint | None = None) -> None:
        self.endpoint = endpoint or openai_endpoint()
        if self.endpoint.url == OPENAI_URL and not self.endpoint.key:
            raise UnavailableError("OPENAI_API_KEY is not set. Set it, or set OPENAI_BASE_URL to your own server.")

    def client(self, deadline: Deadline) -> openai.OpenAI:
        """The library's own retries would repeat a timeout and an empty account too, so they are off."""
        try:
            return openai.OpenAI(
                base_url=self.endpoint.url,
                api_key=self.endpoint.key or "none",
                timeout=deadline.seconds,
                max_retries=0,
                http_client=openai.DefaultHttpxClient(
                    trust_env=not self.endpoint.local, follow_redirects=False, event_hooks={"request": [deadline.watch]}
                ),
            )
        except (ImportError, ValueError, OSError) as error:
            raise InputError(
                f"Cannot set up a connection to {self.endpoint.host}: {self.endpoint.quote(error)}. "
                "Check OPENAI_BASE_URL and the proxy and certificate variables."
            ) from None

    def models(self, timeout: float = calls.QUESTION_SECONDS) -> dict[str, Data]:
        """By name. Empty where the server does not list them, or the key may only chat."""
        deadline = Deadline(timeout, self._silent())
        with deadline.enforced(), self.explained(), self.client(deadline) as client:
            try:
                listing = Data(json.loads(client.models.with_raw_response.list().text))
            except openai.APIStatusError as error:
                if error.status_code in (400, 403, 404, 405, 501) or "scope" in error.message:
                    return {}
                if error.status_code == 401:
                    raise UnlistedError(
                        f"The server at {self.endpoint.host} does not list its models (HTTP 401). It may chat all the "
                        "same: try `-m openai:NAME`, and check OPENAI_API_KEY if that fails too."
                    ) from None
                raise
        return {item["id"].text: item for item in listing["data"] if item["id"].text}

    @contextlib.contextmanager
    def explained(self, model: str = "") -> Iterator[None]:
        host = self.endpoint.host
        try:
            yield
        except openai.APIStatusError as error:
            raise self._refusal(error, model) from None
        except openai.APITimeoutError:
            raise self._silent() from None
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ProxyError"):
                raise UnavailableError(
                    f"No server answers at {host} ({self.endpoint.quote(error.__cause__)}). "
                    "Start it, or check OPENAI_BASE_URL and the network."
                ) from None
            raise calls.TransientError(f"The server at {host} broke off the connection. Try again.") from None
        except openai.APIError as error:
            raise self.failure(error.message) from None
        except ValueError:
            raise UnavailableError(
                f"The server at {host} does not answer like an OpenAI endpoint. Check OPENAI_BASE_URL, which usually "
                "ends in /v1."
            ) from None

    def _silent(self) -> UnavailableError:
        return UnavailableError(f"The server at {self.endpoint.host} does not answer. Check it and OPENAI_BASE_URL.")

    def failure(self, said: object, pause: float = 0.0) -> calls.TransientError:
        message = f"The server at {self.endpoint.host} failed: {self.endpoint.quote(said)}. Try again later."
        return calls.TransientError(message, pause)

    def _refusal(self, error: openai.APIStatusError, model: str) -> AutodevError:
        host, status = self.endpoint.host, error.status_code
        said = self.endpoint.quote(Data(error.body)["message"].text or error.message)
        if status in (401, 403):  # the answer often quotes part of the key, so it is not shown
            cure = "Check OPENAI_API_KEY and what it may use" if self.endpoint.key else "Set OPENAI_API_KEY"
            return UnavailableError(f"The server at {host} refused the key (HTTP {status}). {cure}.")
        if status == 402 or "insufficient_quota" in error.message or error.code == "insufficient_quota":
            return UnavailableError(f"The account at {host} has no credit left. Add some, or use another model.")
        if status == 404 or 300 <= status < 400:
            return UnavailableError(
                f"The server at {host} has no model {model or 'list'} at this address ({said}). Check the name, and "
                "OPENAI_BASE_URL, which usually ends in /v1."
            )
        if status in (408, 409, 429) or status >= 500:
            wait = error.response.headers.get("retry-after", "")
            return self.failure(said, float(wait) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", wait) else 0.0)
        return UnavailableError(f"The server at {host} refused the request: {said}. Try another model.")
