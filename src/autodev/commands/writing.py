"""Putting an accepted flake into the project, without losing anything that was there."""

import itertools
import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autodev.commands import config
from autodev.core.errors import InputError
from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.core.settings import Settings
from autodev.core.shell import Shell
from autodev.core.step import Step
from autodev.detect.sources.services import ENV_EXAMPLES
from autodev.project import git
from autodev.system.storage import exclusive, write_together


@dataclass
class Written:
    files: list[str] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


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


def write(
    root: Path,
    settings: Settings,
    flake: str,
    lock: str | None,
    named: Sequence[str] = (),
    needs: Sequence[Need] = (),
    parts: Sequence[Shell] = (),
    moved: Mapping[str, Sequence[Need]] | None = None,
    beside: Mapping[str, str] | None = None,
    steps: Sequence[Step] = (),
) -> Written:
    """Writes every file or none.

    `named` are the project's files that the flake reads, which git must know of too. `needs` and `steps` go into
    autodev.toml, as does what has `moved` in from other tools' files. `parts` are the flake's named shells.
    """
    written, batch = Written(), _Batch()
    with exclusive(root):
        require_room(root, settings)
        try:
            if needs or moved or steps:
                recorded = config.with_recorded(root, needs=needs, moved=moved, steps=steps)
                written.notes += [Notice("prove.kept_steps", model=step.evidence.author) for step in steps[:1]]
                written.notes += [Notice("settings.moved", files=list(moved))] if moved else []
                batch.contents[(root / config.PROJECT_FILE).resolve()] = recorded.encode()
                written.files.append(config.PROJECT_FILE)
            # The flake goes last: if a kill comes between two of them, the next run is not refused.
            for name, content in (*(beside or {}).items(), ("flake.lock", lock), ("flake.nix", flake)):
                if content is not None:
                    _replace(root / name, content.encode(errors="replace"), batch, written)
            if settings.direnv:
                for shell in (None, *(each for each in parts if each.folder)):
                    _use_flake(root, shell, batch, written)
            write_together(batch.contents, batch.modes)
        except InputError:
            for link in batch.links:
                link.unlink()
            raise
        intend_to_add(root, settings, [*written.files, *named], written)
    return written


@dataclass
class _Batch:
    contents: dict[Path, bytes] = field(default_factory=dict)
    modes: dict[Path, int] = field(default_factory=dict)
    links: list[Path] = field(default_factory=list)  # backups that are made already


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.exists() else None
    except OSError as error:
        raise InputError(
            f"Cannot read {path} to keep its contents: {error.strerror}. Check its permissions."
        ) from error


def _replace(path: Path, content: bytes, batch: _Batch, written: Written) -> None:
    written.files.insert(0, path.name)
    names = (f"{path.name}.bak{f'.{number}' if number else ''}" for number in itertools.count())
    backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    if path.is_symlink():  # a copy of what it points to could bring any private file into the project
        backup.symlink_to(os.readlink(path))
        batch.links.append(backup)
    elif (old := _read(path)) == content:
        return
    elif old is not None:
        batch.contents[backup], batch.modes[backup] = old, path.stat().st_mode & 0o777
    if os.path.lexists(path):
        written.notes.insert(0, Notice("repair.backup", name=path.name, backup=backup.name))
    batch.contents[path] = content


def _use_flake(root: Path, part: Shell | None, batch: _Batch, written: Written) -> None:
    """In the .envrc of the project's top, or of a part."""
    name = f"{part.folder}/.envrc" if part else ".envrc"
    path, line = (
        root / name,
        f"use flake {posixpath.relpath('.', part.folder)}#{part.name}\n" if part else "use flake\n",
    )
    if path.is_symlink():
        written.warnings.append(Notice("repair.envrc-link"))
        return
    old = _read(path) or b""
    lines = b""
    if not re.search(rb"^[^#\n]*\buse[ _]flake\b", old, re.MULTILINE):
        # direnv by itself watches only a flake in the folder of the .envrc.
        watched = [posixpath.relpath(each, part.folder) for each in ("flake.nix", "flake.lock")] if part else []
        lines += (f"watch_file {' '.join(watched)}\n" * bool(watched) + line).encode()
        written.notes.append(Notice("shells.envrc", folder=part.folder) if part else Notice("repair.envrc-added"))
    # After the flake, so that the user's own values win. direnv loads one .envrc, so a part's names the top's .env too.
    places = {"": f" {posixpath.relpath('.env', part.folder)}", part.folder: ""} if part else {"": ""}
    for folder, argument in places.items():
        example = next((e for each in ENV_EXAMPLES if (root / (e := posixpath.join(folder, each))).is_file()), None)
        if example and not re.search(rb"^[^#\n]*(?:\bdotenv|\.env\b)", old, re.MULTILINE):
            lines += f"dotenv_if_exists{argument}\n".encode()
            written.notes.append(Notice("settings.dotenv-added", name=name, example=example))
    if other := re.search(rb"(?m)^[^#\n]*?\b(use[ _](?:nix|devenv|flox|mise|asdf)|devbox generate direnv)\b", old):
        written.notes.append(Notice("settings.envrc-other", name=name, line=other[1].decode()))
    if lines:
        batch.contents[path] = old + (b"\n" if old and not old.endswith(b"\n") else b"") + lines
        written.files.append(name)


def intend_to_add(root: Path, settings: Settings, names: Sequence[str], written: Written) -> None:
    """Nix does not see a file that git does not know. An .envrc may hold secrets, so it is never added."""
    if not (settings.git_add and git.top_level(root)):
        return
    tracked = git.git(root, "ls-files", "-z", "--", *names).stdout.split("\0")
    if not (new := [name for name in names if name not in tracked and posixpath.basename(name) != ".envrc"]):
        return
    failed = {name: done for name in new if (done := git.intend_to_add(root, name)).status}
    if added := [name for name in new if name not in failed]:
        written.notes.append(Notice("repair.git-added", names=" ".join(added)))
    for name, done in failed.items():
        cause = (done.stderr.strip().splitlines() or ["no reason given"])[0].rstrip(":.")
        written.warnings.append(Notice("repair.git-refused", name=name, cause=cause))
