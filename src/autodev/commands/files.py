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
from autodev.project import git
from autodev.system.storage import exclusive, write_together

MAX_BYTES = 2 << 20
Texts = dict[str, tuple[str | None, str | None]]  # of each file, before and after. None is no file.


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


def changes(before: Flake, after: Flake) -> Texts:
    """Each Nix file that differs."""
    paths = (MAIN, *sorted({*before.edits, *after.edits} - {LOCK}))
    pairs = {path: (before.file(path), after.file(path)) for path in paths}
    texts = {path: (old.text if old else None, new.text if new else None) for path, (old, new) in pairs.items()}
    return {path: (old, new) for path, (old, new) in texts.items() if old != new}


def to_write(root: Path, before: Flake, after: Flake, lock: str | None) -> Texts:
    """The changed files. Where the inputs changed and Nix locked the true ones, the project's flake.lock follows."""
    texts = changes(before, after)
    if texts and lock and inputs(before) != inputs(after) and (old := read(root, LOCK)) not in (None, lock):
        texts[LOCK] = old, lock
    return texts


def diff(before: Flake, after: Flake) -> str:
    """A unified diff that `git apply` and `patch -p1` accept."""
    lines = (
        line
        for path, (old, new) in changes(before, after).items()
        for line in difflib.unified_diff(
            _lines(old or ""),
            _lines(new or ""),
            "/dev/null" if old is None else f"a/{path}",
            "/dev/null" if new is None else f"b/{path}",
        )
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
    # Where git tracks the flake, Nix sees no file that git does not know of.
    made = [path for path, (old, _) in texts.items() if old is None and path.endswith(".nix")]
    for path in made if made and MAIN in git.tracked_files(root) else ():
        git.intend_to_add(root, path)


def _is_inside(root: Path, path: str) -> bool:
    return Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root))
