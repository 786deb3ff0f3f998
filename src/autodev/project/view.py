"""A project's files, each read and parsed at most once."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autodev.errors import InputError
from autodev.needs import Evidence, Weight
from autodev.project import formats
from autodev.project.data import Data
from autodev.project.decoding import decode
from autodev.project.walk import walk

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_FILE_BYTES = 16 << 20
# A benchmark project's answer key.
ANSWER_KEY = "autodev-bench.toml"


class File:
    """One path in a project. A file that is absent or unreadable is false or empty, never an exception."""

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.folder, _, self.name = path.rpartition("/")
        self._parsed: dict[str, Any] = {}

    def __bool__(self) -> bool:
        return self.path in self.project.path_set

    def __repr__(self) -> str:
        return f"File({self.path!r})"

    def beside(self, path: str) -> File:
        return self.project.file(posixpath.join(self.folder, path))

    def read(self, limit: int) -> str | None:
        """At most the first `limit` bytes, uncached. None for a binary or unreadable file."""
        try:
            with (self.project.root / self.path).open("rb") as file:
                data = file.read(limit)
        except OSError as error:
            self.warn(f"cannot be read ({error.strerror}), so it was skipped")
            return None
        return decode(data[: data.rfind(b"\n") + 1] or data if len(data) == limit else data)

    @cached_property
    def text(self) -> str:
        if not self:
            return ""
        if self.size > MAX_FILE_BYTES:
            self.warn(f"is larger than {MAX_FILE_BYTES >> 20} MB, so it was skipped")
            return ""
        return self.read(self.size + 1) or ""

    @cached_property
    def size(self) -> int:
        try:
            return (self.project.root / self.path).stat().st_size
        except OSError:
            return 0

    def toml(self) -> Data:
        return Data(self._parse("TOML", formats.parse_toml))

    def json(self) -> Data:
        return Data(self._parse("JSON", formats.parse_json))

    def yaml(self) -> Data:
        return Data(self._parse("YAML", formats.parse_yaml))

    def xml(self) -> Element | None:
        root: Element | None = self._parse("XML", formats.parse_xml)
        return root

    def _parse(self, name: str, parse: Callable[[str], Any]) -> Any:
        if name not in self._parsed:
            try:
                self._parsed[name] = parse(self.text) if self.text.strip() else None
            except formats.FormatError as error:
                self._parsed[name] = None
                self.warn(f"is not valid {name} ({error}). What it asks for is missing until it is fixed", error.line)
        return self._parsed[name]

    def line_of(self, at: str | int | re.Match[str]) -> int:
        """The line of a substring's first use, of a match in `text`, or the line number itself. Otherwise 1."""
        if isinstance(at, int):
            return at
        offset = self.text.find(at) if isinstance(at, str) else at.start()
        return self.text.count("\n", 0, max(offset, 0)) + 1

    def cite(self, why: str, at: str | int | re.Match[str] = 1, weight: Weight = Weight.MANIFEST) -> Evidence:
        return Evidence(self.path, self.line_of(at), why, weight)

    def warn(self, text: str, line: int | None = None) -> None:
        message = f"{Evidence(self.path, line, text)}."
        if message not in self.project.warnings:
            self.project.warnings.append(message)


class Project:
    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        try:
            self.root = root.resolve(strict=True)
            next(self.root.iterdir(), None)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read the folder {root}: {cause}. Give the project's top folder.") from error
        self.exclude = exclude
        self.warnings: list[str] = []
        self._files: dict[str, File] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Relative paths, shallowest first."""
        found = (path for path in walk(self.root, self.exclude) if path != ANSWER_KEY)
        return sorted(found, key=lambda path: (path.count("/"), path))

    @cached_property
    def path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        """Paths by their name, and by `*.extension`."""
        index: dict[str, list[str]] = {}
        for path in self.paths:
            name = path.rpartition("/")[2]
            index.setdefault(name, []).append(path)
            if "." in name:
                index.setdefault(f"*.{name.rpartition('.')[2]}", []).append(path)
        return index

    def file(self, path: str) -> File:
        path = posixpath.normpath(path)
        if path not in self._files:
            self._files[path] = File(self, path)
        return self._files[path]

    def find(self, *names: str) -> list[str]:
        """Paths at any depth whose last part matches a name or glob, shallowest first."""
        found: set[str] = set()
        for name in names:
            if re.fullmatch(r"(\*\.)?[^*?\[.]+|[^*?\[]+", name):
                found.update(self._index.get(name, ()))
            else:
                matching = fnmatch.filter(self._index, name)
                found.update(path for key in matching if not key.startswith("*.") for path in self._index[key])
        return sorted(found, key=lambda path: (path.count("/"), path))
