"""From a model's name to a model that answers. The client libraries are slow to import, so they load here on demand."""

import os
from dataclasses import dataclass

from autodev.core.errors import AutodevError, InputError
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm.base import Model
from autodev.llm.endpoint import OPENAI_PREFIX

STATE_SECONDS = 5.0
BEST_EFFORT = "Blanking their secrets is best effort."


@dataclass(frozen=True)
class ServerState:
    kind: str  # "Ollama" or "OpenAI"
    host: str = ""
    models: tuple[str, ...] = ()  # as `-m` takes them
    problem: str = ""  # the cause and the cure; empty when the server answers
    configured: bool = False  # the user's environment names it, so a problem is worth a warning


def connect(name: str, settings: Settings, progress: Progress) -> Model:
    """Raises UnavailableError unless the server answers and has the model. Sends nothing of the project."""
    if not name.removeprefix(OPENAI_PREFIX).strip() or not name.isprintable():
        raise InputError(f"{name!r} is not a model's name. Use an Ollama name such as smollm2, or openai:NAME.")
    model: Model
    if name.startswith(OPENAI_PREFIX):
        from autodev.llm.openai_model import OpenAIModel

        model = hosted = OpenAIModel(name, settings, progress)
        endpoint, relayed = hosted.server.endpoint, False
    else:
        from autodev.llm.ollama_model import OllamaModel

        model = served = OllamaModel(name, settings, progress)
        endpoint, relayed = served.server.endpoint, bool(served.relayed_to)
    if relayed or not endpoint.local:
        how = "" if endpoint.encrypted or endpoint.local else ", unencrypted"
        progress.alert(f"Parts of this project's files will be sent to {model.host}{how}, for {name}. {BEST_EFFORT}")
    return model


def server_states() -> list[ServerState]:
    """Ollama, and the OpenAI endpoint if the environment names one. Never raises."""
    return [state for state in (_state("Ollama", bool(os.environ.get("OLLAMA_HOST"))), openai_state()) if state]


def openai_state() -> ServerState | None:
    """None unless the environment names an endpoint or a key."""
    return _state("OpenAI", True) if os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY") else None


def _state(kind: str, configured: bool) -> ServerState:
    host = ""
    try:
        if kind == "Ollama":
            from autodev.llm.ollama_server import OllamaServer

            host = (server := OllamaServer()).endpoint.host
            names = [item.name for item in server.installed(STATE_SECONDS)]
        else:
            from autodev.llm.openai_server import OpenAIServer

            host = (hosted := OpenAIServer()).endpoint.host
            names = [OPENAI_PREFIX + hosted.endpoint.quote(name) for name in sorted(hosted.models(STATE_SECONDS))]
    except AutodevError as error:
        return ServerState(kind, host, problem=str(error), configured=configured)
    return ServerState(kind, host, tuple(names), configured=configured)
