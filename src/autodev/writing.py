"""Putting an accepted flake into the project, without losing anything that was there."""

import contextlib
import fcntl
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autodev.errors import InputError
from autodev.project import git
from autodev.settings import Settings
from autodev.storage import write_atomically


@dataclass
class Written:
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def require_room(root: Path, settings: Settings) -> None:
    """Fails before any work is done if the flake could not be written."""
    flake = root / "flake.nix"
    if os.path.lexists(flake) and not settings.force:
        raise InputError(
            f"{flake} exists, and was kept. `autodev check` and `autodev fix` work on it; "
            "--force replaces it and leaves a backup; --dry-run prints a new one."
        )
    for path in (flake, root / "flake.lock", *([root / ".envrc"] if settings.direnv else [])):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a plain file. Move it away, and run this again.")
    if not os.access(root, os.W_OK):
        raise InputError(f"{root} is read-only. Make it writable, or print the flake with --dry-run.")


@contextlib.contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """One writer at a time in a project. The lock is on the folder itself, so it leaves no file behind."""
    descriptor = os.open(root, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def write(root: Path, settings: Settings, flake: str, lock: str | None, named: Sequence[str] = ()) -> Written:
    """`named` are the project's files that the flake reads, which git must know of too."""
    written = Written()
    with exclusive(root):
        require_room(root, settings)
        for name, content in (("flake.nix", flake), ("flake.lock", lock)):
            if content is not None:
                _replace(root / name, content.encode(), written)
        if settings.direnv:
            _use_flake(root / ".envrc", written)
        if settings.git_add and git.top_level(root):
            _intend_to_add(root, [*written.files, *named], written)
    return written


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.exists() else None
    except OSError as error:
        raise InputError(
            f"Cannot read {path} to keep its contents: {error.strerror}. Check its permissions."
        ) from error


def _replace(path: Path, content: bytes, written: Written) -> None:
    old = _read(path)
    if old is not None and old != content:
        names = (f"{path.name}.bak{f'.{number}' if number else ''}" for number in itertools.count())
        backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
        write_atomically(backup, old, path.stat().st_mode & 0o777)
        written.notes.append(f"The old {path.name} is kept as {backup.name}.")
    if old != content:
        write_atomically(path, content)
    written.files.append(path.name)


def _use_flake(path: Path, written: Written) -> None:
    if path.is_symlink():
        written.warnings.append(
            ".envrc is a link, so it was left alone. Add `use flake` to the file that it points to."
        )
        return
    old = _read(path) or b""
    if not re.search(rb"^[^#\n]*\buse[ _]flake\b", old, re.MULTILINE):
        write_atomically(path, old + (b"\n" if old and not old.endswith(b"\n") else b"") + b"use flake\n")
        written.files.append(path.name)
        written.notes.append("Added `use flake` to .envrc. Run `direnv allow` to turn it on.")


def _intend_to_add(root: Path, names: Sequence[str], written: Written) -> None:
    """Nix does not see a file that git does not know. An .envrc may hold secrets, so it is never added."""
    tracked = git.git(root, "ls-files", "-z", "--", *names).stdout.split("\0")
    if not (new := [name for name in names if name not in tracked and name != ".envrc"]):
        return
    failed = {name: done for name in new if (done := git.git(root, "add", "--intent-to-add", "--", name)).status}
    if added := [name for name in new if name not in failed]:
        written.notes.append(f"Ran `git add -N {' '.join(added)}`, since Nix sees only what git knows of.")
    for name, done in failed.items():
        cause = (done.stderr.strip().splitlines() or ["no reason given"])[0].rstrip(":.")
        written.warnings.append(
            f"git did not add {name} ({cause}). Nix will not see it until you run `git add -f -N {name}`."
        )
