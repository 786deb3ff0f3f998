"""Finds the JSON answer in a model's reply. A server that enforces no schema lets thoughts and fences through."""

import contextlib
import json
import re
from collections.abc import Iterable

from autodev.llm.clean import after_thoughts
from autodev.project.data import Data

MAX_OBJECTS = 200  # counted from the reply's end, since a runaway model may open thousands
_START = re.compile(r'\{\s*"')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)  # models write real line breaks inside strings


def read_json(text: str, keys: Iterable[str]) -> Data | None:
    """The object that ends last among those with one of these keys. One that was cut off keeps its whole members."""
    wanted, text = set(keys), after_thoughts(text)
    found = (_object(text[start.start() :], start.start()) for start in list(_START.finditer(text))[-MAX_OBJECTS:])
    answers = [(end, value) for end, value in found if wanted & value.keys()]
    return Data(max(answers, key=lambda answer: answer[0])[1]) if answers else None


def _object(text: str, offset: int) -> tuple[int, dict[str, object]]:
    """Where the object that opens the text ends, and its members."""
    with contextlib.suppress(ValueError, RecursionError):
        try:
            value, end = _DECODER.raw_decode(text)
        except json.JSONDecodeError as error:
            kept, closers = _whole_part(text[: error.pos])
            value, end = _DECODER.decode(kept + closers), len(kept)
        return offset + end, value
    return offset, {}


def _whole_part(text: str) -> tuple[str, str]:
    """The text up to its last closing bracket, and the brackets that are still open there."""
    closers, whole = "", ("", "")
    for token in _TOKEN.finditer(text):
        if token[0] in ("{", "["):
            closers = ("}" if token[0] == "{" else "]") + closers
        elif token[0] in ("}", "]"):
            closers = closers[1:]
            whole = text[: token.end()], closers
    return whole
