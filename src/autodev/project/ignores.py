"""git's ignore patterns, for folders with and without git.

Matching goes name by name rather than through one regular expression for each pattern, so no pattern can make it
backtrack for long, and the hundreds of lines of a template .gitignore cost nothing until a path resembles one.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from autodev.project import git
from autodev.project.decoding import decode

MAX_IGNORE_BYTES = 1 << 20
MAX_PATTERN = 1000
CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "space": " \t"}
_SPECIAL = re.compile(r"\\(.)|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*+)\]|[*?]")


class _Rule(NamedTuple):
    needle: str  # plain text that every matching path holds
    ignores: bool
    folders_only: bool
    anchored: bool
    parts: list[str]

    def matches(self, names: Sequence[str]) -> bool:
        if not self.anchored:
            return _fits(names[-1], self.parts[0])
        reached = [0]  # how many names the parts so far can have used up
        for number, part in enumerate(self.parts, 1):
            if part == "**":  # at the end it means what is in the folder, and not the folder
                reached = list(range(reached[0] + (number == len(self.parts)), len(names) + 1))
            else:
                reached = [at + 1 for at in reached if at < len(names) and _fits(names[at], part)]
            if not reached:
                return False
        return reached[-1] == len(names)


def _fits(name: str, part: str) -> bool:
    return name == part if (glob := _glob(part)) is None else fnmatchcase(name, glob)


@cache
def _glob(part: str) -> str | None:
    """One name's pattern as fnmatch spells it. None for a plain name."""

    def respelt(match: re.Match[str]) -> str:
        if match[1]:
            return f"[{match[1]}]" if match[1] in "*?[" else match[1]
        if match[3] is None:
            return match[0]
        members = re.sub(r"\[:(\w+):\]", lambda named: CLASSES.get(named[1], ""), match[3])
        return f"[{'!' if match[2] else ''}{members}]"

    return _SPECIAL.sub(respelt, part) if _SPECIAL.search(part) else None


def _rule(line: str) -> _Rule | None:
    text = line.rstrip(" ")
    text += " " if text.endswith("\\") and text != line else ""
    body = text.removeprefix("!").removesuffix("/")
    if not body or text.startswith("#") or len(body) > MAX_PATTERN:
        return None
    parts = body.removeprefix("/").split("/")
    needle = max((plain for part in parts for plain in _SPECIAL.sub("/", part).split("/")), key=len)
    return _Rule(needle, not text.startswith("!"), text.endswith("/"), "/" in body, parts)


class Ignores:
    """The patterns of one file. It lies in the project's folder `base`, or outside, with `above` leading in."""

    def __init__(self, lines: Iterable[str], base: str = "", above: str = "") -> None:
        self.base, self.above = base, above
        self.rules = [(rule.needle, rule) for line in lines if (rule := _rule(line))][::-1]

    def verdict(self, path: str) -> bool | None:
        """True to ignore, False to keep, None when no pattern speaks of it. A folder ends in a slash."""
        path = self.above + path[len(self.base) :]
        for needle, rule in self.rules:
            if needle in path and (path[-1] == "/" or not rule.folders_only):  # noqa: SIM102
                if rule.matches(path.removesuffix("/").split("/")):
                    return rule.ignores
        return None


def ignored(path: str, ignores: Sequence[Ignores]) -> bool:
    """`ignores` are weakest first. The folders that lead to the path are not weighed."""
    for rules in reversed(ignores):
        if (verdict := rules.verdict(path)) is not None:
            return verdict
    return False


def read(file: Path) -> list[str]:
    try:
        if not file.is_file():
            return []
        with file.open("rb") as stream:
            return (decode(stream.read(MAX_IGNORE_BYTES)) or "").split("\n")
    except OSError:
        return []


def inherited(root: Path, has_tracked: bool) -> list[Ignores]:
    """What the enclosing repository and the user ignore, weakest first."""
    if (top := git.top_level(root)) is None:
        return []
    files = [(file, top) for file in git.exclude_files(top)]
    files += [(parent / ".gitignore", parent) for parent in reversed(root.parents) if parent.is_relative_to(top)]
    sources = [(read(file), folder) for file, folder in files]

    def seen_from(start: Path) -> list[Ignores]:
        return [
            Ignores(lines, above="" if folder == start else f"{start.relative_to(folder)}/")
            for lines, folder in sources
            if start.is_relative_to(folder)
        ]

    # A folder that a repository wholly ignores, as a home folder's does with `*`, is no part of that repository.
    way = [folder for folder in (root, *root.parents) if folder != top and folder.is_relative_to(top)]
    if not has_tracked and any(ignored(f"{each.name}/", seen_from(each.parent)) for each in way):
        return []
    return seen_from(root)
