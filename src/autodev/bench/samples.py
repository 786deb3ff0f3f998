"""The projects of a benchmark, and the key in which each says what a good shell does for it."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autodev.core.errors import InputError
from autodev.core.version import Constraint
from autodev.detect import ranges
from autodev.project import formats
from autodev.project.view import ANSWER_KEY
from autodev.project.walk import walk
from autodev.system.storage import bundled

FORMAT = 1
STANDARD, OWN, EVERY_SUITE = "standard", "own", "all"
KEYS = ("version", "suite", "workflow", "commands", "libraries", "versions", "optional")
# These would give the answer away.
WITHHELD = (ANSWER_KEY, "flake.nix", "flake.lock")


@dataclass(frozen=True)
class Sample:
    root: Path
    suite: str
    workflow: tuple[str, ...]
    commands: tuple[tuple[str, ...], ...]  # of each group, any one will do
    libraries: tuple[tuple[str, ...], ...]  # attributes of nixpkgs, grouped likewise
    versions: Mapping[str, Constraint]
    optional: tuple[str, ...] = ()  # commands and attributes that are harmless; any other package is unasked

    @property
    def name(self) -> str:
        return self.root.name

    def files(self) -> list[str]:
        paths = walk(self.root, own_only=False)
        return sorted(path for path in paths if path not in WITHHELD and "__pycache__" not in path.split("/"))

    def copy_into(self, parent: Path) -> Path:
        """A fresh, writable copy without the key."""
        target = parent / self.name
        target.mkdir()
        for path in self.files():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.root / path, target / path)
            (target / path).chmod(0o755 if (self.root / path).stat().st_mode & 0o100 else 0o644)
        return target

    def digest(self) -> str:
        return digest_of(self.root, [ANSWER_KEY, *self.files()])


def digest_of(root: Path, paths: Sequence[str]) -> str:
    total = hashlib.sha256()
    for path in paths:
        total.update(
            path.encode(errors="surrogateescape") + b"\0" + hashlib.sha256((root / path).read_bytes()).digest()
        )
    return total.hexdigest()[:16]


def select(folder: Path | None = None, suite: str | None = None, names: Sequence[str] = ()) -> list[Sample]:
    """With neither suite nor names: the standard suite of the bundled projects, or all of the user's own."""
    root = (folder or bundled("projects")).resolve()
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give --projects a project, or a folder of projects.")
    roots = [root] if (root / ANSWER_KEY).is_file() else sorted(key.parent for key in root.glob(f"*/{ANSWER_KEY}"))
    if not roots:
        raise InputError(
            f"Neither {root} nor a folder in it has an {ANSWER_KEY}. Write one for each project, such as:\n"
            '  version = 1\n  workflow = ["cargo test"]\n  commands = ["cargo"]'
        )
    known = [path.name for path in roots]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"There is no project {unknown[0]!r}. The projects are {', '.join(known)}.")
    found = [load(path) for path in roots if not names or path.name in names]
    suite = suite or (EVERY_SUITE if folder or names else STANDARD)
    if chosen := [sample for sample in found if suite in (sample.suite, EVERY_SUITE)]:
        return chosen
    suites = sorted({sample.suite for sample in found})
    raise InputError(f"No project is in the suite {suite!r}. Use {', '.join(suites)} or {EVERY_SUITE}.")


def load(root: Path) -> Sample:
    path = root / ANSWER_KEY
    try:
        return _read(root, formats.parse_toml(path.read_text("utf-8")))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except ValueError as error:
        raise InputError(f"{path} cannot be used: {str(error).rstrip('.')}. Correct it and run again.") from error


def _read(root: Path, key: Mapping[str, Any]) -> Sample:
    if key.get("version") != FORMAT:
        raise ValueError(f"this autodev reads `version = {FORMAT}`, and the file has {key.get('version', 'none')}")
    if unknown := sorted(key.keys() - set(KEYS)):
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(KEYS)}")
    if not isinstance(suite := key.get("suite", OWN), str):
        raise ValueError("`suite` must be a name")
    workflow, commands, libraries = _texts(key, "workflow"), _groups(key, "commands"), _groups(key, "libraries")
    if not workflow or not (commands or libraries):
        raise ValueError("it needs a `workflow`, and `commands` or `libraries`, or any shell would pass")
    if not isinstance(written := key.get("versions", {}), dict):
        raise ValueError("`versions` must be a table")
    versions = {}
    for name, text in written.items():
        if not any(name in group for group in (*commands, *libraries)):
            raise ValueError(f"`versions` names {name}, which is in neither `commands` nor `libraries`")
        if not isinstance(text, str) or not (constraint := ranges.comparisons(text)):
            raise ValueError(f'the version of {name} must be a range such as ">=22,<23"')
        versions[name] = constraint
    return Sample(root, suite, workflow, commands, libraries, versions, _texts(key, "optional"))


def _texts(key: Mapping[str, Any], name: str) -> tuple[str, ...]:
    items = key.get(name, [])
    if not isinstance(items, list) or not all(isinstance(item, str) and item.strip(" \t\n|") for item in items):
        raise ValueError(f"`{name}` must be a list of strings, none of them empty")
    return tuple(items)


def _groups(key: Mapping[str, Any], name: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(item.replace("|", " ").split()) for item in _texts(key, name))
