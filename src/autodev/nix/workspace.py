"""The scratch copy of a flake that Nix is shown, so that it never sees or changes the project itself."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from autodev.core.errors import InputError
from autodev.core.verdict import Origin
from autodev.flake import syntax
from autodev.project import git
from autodev.project.view import MAX_FILE_BYTES, Project
from autodev.project.walk import walk


def fill(
    folder: Path, project: Project, text: str, origin: Origin, files: Iterable[str], edits: Mapping[str, str]
) -> None:
    own = origin is Origin.USER
    written = {**edits, "flake.nix": text}
    if (lock := edits.get("flake.lock") or lock_of(project.root)) is not None:
        if _is_lock(lock):
            written["flake.lock"] = lock
        elif own:
            raise InputError("flake.lock is damaged. Restore it, or delete it and run `nix flake lock`.")
    paths = walk(project.root, own_only=False) if own else (path for path in files if project.file(path))
    hidden = _hidden_from_nix(project.root) if own else set()
    for path in paths:
        if path not in written and path not in hidden and path != "flake.lock":
            with contextlib.suppress(PermissionError, FileNotFoundError):
                _copy(project.root / path, _place(folder, path))
    for path, content in written.items():
        _place(folder, path).write_bytes(syntax.encode(content))


def untracked(root: Path, path: str) -> str | None:
    """The file that Nix would have found at `path` if git tracked it."""
    return min((each for each in _hidden_from_nix(root) if f"{each}/".startswith(f"{path}/")), default=None)


def _hidden_from_nix(root: Path) -> set[str]:
    """Where git tracks the flake, Nix sees nothing that it does not track."""
    if "flake.nix" not in git.tracked_files(root):
        return set()
    return set(git.git(root, "ls-files", "-z", "--others", "--exclude-standard").stdout.split("\0"))


def _place(folder: Path, path: str) -> Path:
    place = Path(os.path.normpath(folder / path))
    if not place.is_relative_to(folder):
        raise InputError(f"{path} is outside the project, so the flake cannot use it. Move it inside.")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _copy(source: Path, target: Path) -> None:
    """A hard link where possible. Nothing writes to a file that came this way."""
    try:
        os.link(source.resolve(), target)
    except FileExistsError:
        pass
    except OSError:
        shutil.copy(source, target)


def lock_of(root: Path) -> str | None:
    """The project's flake.lock. It is read directly, because many projects have git ignore it."""
    file = root / "flake.lock"
    with contextlib.suppress(OSError):
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_FILE_BYTES:
            return syntax.decode(file.read_bytes())
    return None


def _is_lock(text: str) -> bool:
    try:
        lock = json.loads(text)
        return bool(lock["version"] and isinstance(lock["nodes"][lock["root"]], dict))
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
