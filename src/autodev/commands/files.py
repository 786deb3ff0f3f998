"""The user's flake on disk: reading it exactly, showing a change, and writing all of a change or none."""

import difflib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from autodev.core.errors import AutodevError, InputError
from autodev.flake import syntax
from autodev.flake.inputs import inputs
from autodev.flake.source import LOCK, MAIN, Flake
from autodev.system.storage import exclusive, write_together

MAX_BYTES = 2 << 20


def load(root: Path) -> Flake:
    """Imported files are read when first needed, and only once, so the flake stays what was checked."""
    text = read(root, MAIN)
    if text is not None:
        return Flake(text, cache(lambda path: read(root, path)))
    if not os.path.lexists(root / MAIN):
        raise InputError(f"{root} has no {MAIN}. Write one with `autodev generate`.")
    raise InputError(
        f"Cannot read {root / MAIN}. It must be a readable file of at most {MAX_BYTES >> 20} MB inside the project."
    )


def _target(root: Path, path: str) -> Path | None:
    """The file itself, behind any link, if that is in the project."""
    return Path(os.path.realpath(root / path)) if _is_inside(root, path) and (root / path).is_file() else None


def read(root: Path, path: str) -> str | None:
    with suppress(OSError):
        if (real := _target(root, path)) and real.stat().st_size <= MAX_BYTES:
            return syntax.decode(real.read_bytes())
    return None


def changes(before: Flake, after: Flake) -> dict[str, tuple[str, str]]:
    """The old and the new text of each Nix file that differs."""
    paths = (MAIN, *sorted({*before.edits, *after.edits} - {LOCK}))
    pairs = {path: (before.file(path), after.file(path)) for path in paths}
    return {path: (old.text, new.text) for path, (old, new) in pairs.items() if old and new and old.text != new.text}


def to_write(root: Path, before: Flake, after: Flake, lock: str | None) -> dict[str, tuple[str | None, str]]:
    """The changed files. Where the inputs changed and Nix locked the true ones, the project's flake.lock follows."""
    texts: dict[str, tuple[str | None, str]] = dict(changes(before, after))
    if texts and lock and inputs(before) != inputs(after) and (old := read(root, LOCK)) not in (None, lock):
        texts[LOCK] = old, lock
    return texts


def diff(before: Flake, after: Flake) -> str:
    """A unified diff that `git apply` and `patch -p1` accept."""
    lines = (
        line
        for path, (old, new) in changes(before, after).items()
        for line in difflib.unified_diff(_lines(old), _lines(new), f"a/{path}", f"b/{path}")
    )
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def replace(root: Path, texts: Mapping[str, tuple[str | None, str | None]]) -> None:
    """Takes every file from its old text to its new one, or none of them. None is no file.

    Refuses if any has another text by now.
    """
    with exclusive(root):
        for path, (old, _) in texts.items():
            if read(root, path) != old or not _is_inside(root, path):
                raise AutodevError(
                    f"{path} has been changed in the meantime, so nothing was written. Check it and retry."
                )
        write_together({_target(root, path) or root / path: new for path, (_, new) in texts.items()})


def _is_inside(root: Path, path: str) -> bool:
    return Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root))
