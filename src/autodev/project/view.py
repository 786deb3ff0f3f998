"""A project's files, each read and parsed at most once."""

from __future__ import annotations

import fnmatch
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autodev.core.errors import InputError
from autodev.core.need import Evidence, Weight
from autodev.core.notice import Notice
from autodev.core.verdict import Unmet
from autodev.project import formats
from autodev.project.data import Data
from autodev.project.decoding import decode
from autodev.project.ignores import MAX_IGNORE_BYTES
from autodev.project.walk import Skipped, walk

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_FILE_BYTES = 16 << 20
MAX_WARNINGS = 100
KEPT_CHARACTERS = 16 << 20  # of all the source files together
# A benchmark project's answer key.
ANSWER_KEY = "autodev-bench.toml"
_WILDCARD = re.compile(r"[*?]|\[.*\]")


class File:
    """One path in a project. A file that is absent or unreadable is false or empty, never an exception."""

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.folder, _, self.name = path.rpartition("/")
        self.fault: Notice | None = None  # why it could not be read or parsed
        self.kept: str | None = None  # its text as a source file
        self._parsed: dict[str, Any] = {}

    def __bool__(self) -> bool:
        if self.path in self.project.path_set:
            return True
        if skipped := self.project.skipped.get(self.path):
            self.reject(skipped.code, **skipped.fields)
        return False

    def __repr__(self) -> str:
        return f"File({self.path!r})"

    def beside(self, path: str) -> File:
        return self.project.file(posixpath.join(self.folder, path))

    def read(self, limit: int) -> str | None:
        """At most the first `limit` bytes, uncached. None for a binary, absent or unreadable file."""
        if (data := self._bytes(limit + 1)) is None:
            return None
        if len(data) <= limit:
            return decode(data)
        # Cut between two characters, and then leave out the unfinished line, unless it is the only one.
        ends = range(limit - limit % 4, 0, -4)
        text = decode(data[: next((end for end in ends[:4] if not 0x80 <= data[end] < 0xC0), ends.start)])
        return text and (text[: text.rfind("\n") + 1] or text)

    def _bytes(self, limit: int) -> bytes | None:
        if not self:
            return None
        try:
            with open(f"{self.project.root}/{self.path}", "rb") as file:
                return file.read(limit)
        except OSError as error:
            self.reject("denied", cause=error.strerror)
            return None

    @cached_property
    def text(self) -> str:
        if self.size > MAX_FILE_BYTES:
            self.reject("too-large", megabytes=MAX_FILE_BYTES >> 20)
            return ""
        text = decode(self._bytes(self.size) or b"")
        # A file with a bare lower-case name is read only in case it is a script, and may well be a program.
        if text is None and ("." in self.name or not self.name.islower()):
            self.reject("not-text")
        return text or ""

    @cached_property
    def size(self) -> int:
        try:
            return os.stat(f"{self.project.root}/{self.path}").st_size if self else 0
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
                self.reject("invalid", error.line, format=name, cause=str(error))
        return self._parsed[name]

    def line_of(self, at: str | int | re.Match[str]) -> int:
        """The line of a substring's first use, of a match in `text`, or the line number itself. Otherwise 1."""
        if isinstance(at, int):
            return at
        offset = self.text.find(at) if isinstance(at, str) else at.start()
        return self.text.count("\n", 0, max(offset, 0)) + 1

    def cite(self, why: str, at: str | int | re.Match[str] = 1, weight: Weight = Weight.MANIFEST) -> Evidence:
        return Evidence(self.path, self.line_of(at), why, weight)

    def warn(self, code: str, line: int | None = None, **fields: Any) -> Notice:
        """Warn about this file, in the words that core/wording/project.toml has for `code`."""
        path = self.project.prefix + self.path
        notice = Notice(f"project.{code}", place=Evidence(path, line, "").place, path=path, line=line, **fields)
        self.project.warn(notice)
        return notice

    def reject(self, code: str, line: int | None = None, **fields: Any) -> None:
        """Warn that the file cannot be read or parsed, so that what it asks for is unknown."""
        self.fault = self.warn(code, line, **fields)


class Project:
    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        try:
            self.root = root.resolve(strict=True)
            next(self.root.iterdir(), None)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read the folder {root}: {cause}. Give the project's top folder.") from error
        self.exclude = exclude
        self.warnings: list[Notice] = []
        self.unreadable: list[Unmet] = []  # the manifests and pin files among the warnings; `detect` fills it
        self.supplied: set[str] = set()  # the commands that its own package managers install, once it has been read
        self.parts: set[str] = set()  # the folders that are built on their own, whatever their size and name; likewise
        self.prefix = ""  # the way to a view's root from that of its project
        self.left_behind: dict[str, list[Notice]] = {}  # each file that a flake takes over from, with what it cannot
        self.skipped: dict[str, Skipped] = {}  # reasons, which become warnings when a file is asked for
        self.room = KEPT_CHARACTERS
        self._found: dict[tuple[str, ...], list[str]] = {}
        self._files: dict[str, File] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Relative paths, shallowest first."""
        found = [path for path in walk(self.root, self.exclude, skipped=self.skipped) if path != ANSWER_KEY]
        for folder in sorted(path for path in self.skipped if path.endswith("/")):
            self.file(folder).warn(self.skipped[folder].code, **self.skipped[folder].fields)
        for path in found:
            if path.endswith(".gitignore") and os.path.getsize(self.root / path) > MAX_IGNORE_BYTES:
                self.file(path).warn("limit", limit=MAX_IGNORE_BYTES, what="bytes")
        return _shallowest_first(found)

    @cached_property
    def path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in (*self.paths, *self.skipped):
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    @cached_property
    def _names_by_extension(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._by_name:
            if "." in name:
                index.setdefault(name.rpartition(".")[2], []).append(name)
        return index

    def file(self, path: str) -> File:
        path = posixpath.normpath(path)
        if path not in self._files:
            self._files[path] = File(self, path)
        return self._files[path]

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for folder, _, name in (path.rpartition("/") for path in self.paths):
            index.setdefault(folder, []).append(name)
        return index

    def names_in(self, folder: str) -> list[str]:
        """Those of the files that lie directly in a folder."""
        return self._by_folder.get(folder, [])

    def below(self, folder: str) -> list[str]:
        """The paths of the files at any depth in a folder, from that folder."""
        return [path[len(folder) + 1 :] for path in self.paths if path.startswith(f"{folder}/")]

    def view(self, folder: str, paths: Iterable[str]) -> Project:
        """Another folder as a project that has only these files."""
        view = Project(self.root / folder)
        view.prefix, view.paths = f"{folder}/", _shallowest_first(paths)
        return view

    def opened(self) -> list[File]:
        """Every file that has been asked for, shallowest first."""
        return [self._files[path] for path in _shallowest_first(self._files)]

    def warn(self, notice: Notice) -> None:
        if notice not in self.warnings and len(self.warnings) <= MAX_WARNINGS:
            full = len(self.warnings) == MAX_WARNINGS
            self.warnings.append(Notice("project.too-many-warnings", limit=MAX_WARNINGS) if full else notice)

    def find(self, *names: str) -> list[str]:
        """Paths at any depth whose last part matches a name or glob, shallowest first."""
        if names not in self._found:
            self._found[names] = self._find(names)
        return list(self._found[names])

    def _find(self, names: tuple[str, ...]) -> list[str]:
        found = {path for glob in names for name in self._names(glob) for path in self._by_name.get(name, ())}
        for path in sorted(found & self.skipped.keys()):
            found.remove(path)
            # A manifest that is missed matters. One more source file or document does not.
            if self.file(path).name in names and path.count("/") < 2:
                self.file(path).reject(self.skipped[path].code, **self.skipped[path].fields)
        return _shallowest_first(found)

    def _names(self, glob: str) -> list[str]:
        plain = _WILDCARD.split(glob)
        if len(plain) == 1:
            return [glob]
        _, dot, extension = plain[-1].rpartition(".")
        names = self._names_by_extension.get(extension, []) if dot else self._by_name
        needle = max(plain, key=len)
        alike = [name for name in names if needle in name]
        return fnmatch.filter(alike, glob) if alike and glob != f"*.{extension}" else alike


def _shallowest_first(paths: Iterable[str]) -> list[str]:
    return sorted(sorted(paths), key=lambda path: path.count("/"))
