"""The prompt for a failed step: fixed instructions and examples, which a server can cache, then a short question."""

import re
from collections.abc import Mapping, Sequence

from autodev.core.message import Message, Schema
from autodev.prompt.budget import estimate, head
from autodev.prompt.questions import choice, closed, few_shot
from autodev.prompt.tables import table
from autodev.prompt.tree import shown
from autodev.system.secrets import redact

LOG_TOKENS = 170
LINE_CHARS = 200
STEP_TOKENS = 40
SEARCH, PROJECT, OTHER = "search", "project", "other"
_FOLDERS = re.compile(r"/\S*/store/[0-9a-z]{32}-|(?:file://)?/build/src/[^/\s]+/")


def log_end(output: str, telling: Sequence[str]) -> str:
    """The last of the `telling` lines, and then as many of the last others as there is room for, in their order."""
    noise = re.compile(table("failure")["noise"])
    lines = [line for line in dict.fromkeys(map(_short, redact(output).split("\n"))) if not noise.match(line)]
    first = {_short(redact(line)) for line in telling}
    kept: set[str] = set()
    room = LOG_TOKENS
    for line in sorted(lines, key=lambda line: line in first)[::-1]:
        if (room := room - estimate(line) - 1) < 0 and kept:
            break
        kept.add(line)
    return "\n".join(line for line in lines if line in kept)


def _short(line: str) -> str:
    return shown(" ".join(_FOLDERS.sub("", line).split())[:LINE_CHARS])


def messages(command: str, log: str, tried: Sequence[str], choices: Mapping[str, str]) -> list[Message]:
    """What differs between two attempts comes last."""
    step = head(_short(redact(command)), STEP_TOKENS)
    lines = [
        f"Step: {step}",
        "Log:",
        log or "(nothing)",
        *(f"Did not help: {each}" for each in tried),
        listing(choices),
    ]
    examples = [(example["asked"], example["said"]) for example in table("failure")["examples"]]
    return few_shot(table("failure")["instructions"], examples, "\n".join(lines))


def listing(choices: Mapping[str, str]) -> str:
    """Each choice is given with what there is to say of it."""
    plain = [label for label in choices if label in (SEARCH, PROJECT, OTHER)]
    lines = [f"{label}: {about}" if about else label for label, about in choices.items() if label not in plain]
    return "\n".join(["Choices:", *lines, ", ".join(plain)])


def value_question(name: str, usage: str) -> str:
    return f'{usage}\nWhich value of {name} makes the step pass? Answer with that "value" alone.'.strip()


def value_schema(values: Sequence[str]) -> Schema:
    return closed({"value": choice(values)})


def schema(choices: Mapping[str, str]) -> Schema:
    return closed({"cause": {"type": "string"}, "answer": choice(list(choices)), "value": {"type": "string"}})
