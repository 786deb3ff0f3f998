"""Reading a plain command line straight from a command's signature.

Typer loads pydantic to convert even one flag, which is a quarter of a run that needs no Nix. So strings, switches and
one folder are read here. Anything else, and every mistake, is left to Typer.
"""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer.models import OptionInfo


def arguments(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """What Typer would pass to the command in place of its defaults, or None when Typer has to say."""
    options: dict[str, tuple[str, Any]] = {}
    hints = get_type_hints(command, include_extras=True)
    for name in inspect.signature(command).parameters:
        kind, info = get_args(hints[name])
        if isinstance(info, OptionInfo):
            options |= dict.fromkeys((info.default, *(info.param_decls or ())), (name, kind))  # type: ignore[arg-type]

    given: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if not word.startswith("-") and "folder" not in given and os.access(word, os.R_OK):
            given["folder"] = Path(word)
            continue
        flag, joined, value = word.partition("=") if word.startswith("--") else (word, "", "")
        name, kind = options.get(flag, ("", None))
        if kind in (bool, bool | None) and not joined:
            given[name] = True
        elif kind in (str | None, list[str] | None) and (value := value if joined else next(rest, "")):
            given[name] = value if kind == str | None else [*given.get(name, ()), value]
        else:
            return None
    return given
