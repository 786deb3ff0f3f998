"""The bundled table of older releases of nixpkgs: which of them has a release line, and under what name."""

import csv
import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

from autodev.core.shell import RUBY_INPUT, release_of
from autodev.core.version import Constraint, Span, following, parse_version, show_version
from autodev.resolve import families
from autodev.resolve.tables import DATA, table

FILE = DATA / "older.tsv"
FIRST_FOR_APPLE_SILICON = "21.11"


@dataclass(frozen=True)
class Release:
    """A release branch, a commit that led up to it, or the copy of it that nixpkgs-ruby builds with."""

    number: str
    commit: str = ""
    ruby: bool = False

    @property
    def name(self) -> str:
        return RUBY_INPUT if self.ruby else f"nixpkgs-{self.number.replace('.', '_')}"

    @property
    def url(self) -> str:
        if self.ruby:
            return f"github:bobvanderlinden/{RUBY_INPUT}"
        return f"github:NixOS/nixpkgs/{self.commit or f'nixos-{self.number}'}"

    @property
    def is_flake(self) -> bool:
        """nixpkgs got its flake.nix in 2020, at first in a form that Nix no longer reads."""
        return self.number > ("20.09" if self.commit else "20.03")

    def has(self, system: str) -> bool:
        return system != "aarch64-darwin" or self.number >= FIRST_FOR_APPLE_SILICON

    def qualified(self, attr: str) -> str:
        return f"{self.name.removeprefix('nix')}.{attr}"

    def spellings(self, attr: str) -> list[str]:
        """The one that this release is expected to use, and then any other."""
        for pattern, (former, until) in table("older")["formerly"].items():
            if match := re.fullmatch(pattern, attr):
                return [match.expand(former), attr][:: 1 if self.number <= until else -1]
        return [attr]


class Standing(IntEnum):
    """What the table says of a line in one release. The lowest is tried first."""

    BRANCH = 0
    COMMIT = 1
    NEIGHBOUR = 2  # only an evaluation can tell whether it has the line
    INSECURE = 3


@dataclass(frozen=True)
class Line:
    """A row of data/older.tsv, which scripts/refresh-older describes."""

    tool: str
    version: str  # the last that nixpkgs had
    attr: str
    places: dict[Release, Standing]

    @cached_property
    def whole(self) -> Constraint:
        """Every version of the line."""
        family, version = families.of_attr(self.tool) or families.alone(self.tool), parse_version(self.version)
        line = version[: family.width(version)]
        return Constraint((Span(line, following(line)),), show_version(line))

    @property
    def unfree(self) -> bool:
        since = parse_version(tools()[self.tool].get("unfree", ""))
        return bool(since and parse_version(self.version) >= since)


def tools() -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = table("older")["tool"]
    return found


@cache
def lines() -> list[Line]:
    def place(word: str, commit: str) -> tuple[Release, Standing]:
        marks = {"!": Standing.INSECURE, "?": Standing.NEIGHBOUR, "@": Standing.COMMIT}
        standing = next((standing for mark, standing in marks.items() if mark in word), Standing.BRANCH)
        return Release(word.strip("!?@"), commit * ("@" in word)), standing

    return [
        Line(row["tool"], row["version"], row["attr"], dict(place(w, row["rev"]) for w in row["places"].split()))
        for row in csv.DictReader(FILE.read_text("ascii").splitlines(), delimiter="\t")
        if row["places"] != "-"
    ]


@cache
def urls() -> frozenset[str]:
    """Of every input that the table may give a flake."""
    return frozenset({Release("", ruby=True).url, *(each.url for line in lines() for each in line.places)})


def current(attr: str) -> str:
    """Today's attribute for the same program: `nodejs` for `pkgs-22_11.nodejs-16_x`. Any other name stays."""
    if not release_of(attr):
        return attr
    name = attr.partition(".")[2]
    last = name.rpartition(".")[2] if name.startswith("beam.") else name
    renamed = {former: now for now, (former, _) in table("older")["formerly"].items() if now.startswith("lib")}
    in_set = f"beamPackages.{last}" if last != name else re.sub(r"^corepack_\d+$", "corepack", name)
    return renamed.get(name) or tool_of(last) or in_set


def tool_of(attr: str) -> str | None:
    return next((tool for tool, facts in tools().items() if re.fullmatch(facts["attrs"], attr)), None)


def version_in(attr: str) -> str:
    """What an attribute of an older release shows of its version by its name, or else "": 18 for its `nodejs_18`."""
    if exact := re.search(r"\.ruby-([\d.]+)$", attr):
        return exact[1]
    digits = re.sub(r"\D", "", attr.rpartition(".")[2])
    for line in lines() if digits and release_of(attr) else ():
        parts = re.findall(r"\d+", line.version)
        named = (parts[:count] for count in (1, 2, 3) if "".join(parts[:count]) == digits)
        if line.tool == current(attr) and re.sub(r"\D", "", line.attr) == digits:
            return ".".join(next(named, parts[:2]))
    return ""
