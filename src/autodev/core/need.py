"""What a project needs, in the project's own words. `detect` finds these and `resolve` meets them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Literal

from autodev.core.version import Constraint

Platform = Literal["linux", "darwin"]
PROJECT_FILE = "autodev.toml"
# The option of a need that counts only for a flake which takes over from the file that states it, such as a linter.
MOVED = ("moved", "")


class Naming(StrEnum):
    """The vocabulary that a need's name belongs to. The values are the prefixes used in data files."""

    COMMAND = "cmd"  # a program on PATH: python3, protoc
    PKG_CONFIG = "pc"  # a pkg-config module: libxml-2.0
    CMAKE = "cmake"  # a find_package name: ZLIB, Qt6Svg
    LINK = "lib"  # a library as the linker names it: z for libz.so
    HEADER = "h"  # an include path: yaml.h
    SERVICE = "service"  # a local server: postgresql
    FEATURE = "feature"  # something that takes more than a package; see resolve/data/features.toml
    APT = "apt"
    APK = "apk"
    DNF = "dnf"
    PACMAN = "pacman"
    BREW = "brew"
    NIX = "nix"  # a name that the user, a model or the project's own Nix files gave
    VARIABLE = "env"  # a variable of the shell; core/environment.py makes these and hooks
    HOOK = "hook"


class Weight(IntEnum):
    """How far a source is trusted when versions disagree."""

    HINT = 1  # CI, Dockerfiles and docs, which go stale
    MANIFEST = 2
    PIN_FILE = 3
    USER = 4


@dataclass(frozen=True)
class Evidence:
    """Where a need was seen. `why` completes a sentence that begins with the file's name: "pins Node 22"."""

    file: str
    line: int | None
    why: str
    weight: Weight = Weight.MANIFEST
    author: str = "rules"  # or "user", or a model's name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def reason(self) -> str:
        """As a flake gives it. That outlives line numbers, so it names only the file."""
        return f"{self.file} {self.why}".strip()

    def __str__(self) -> str:
        return f"{self.place} {self.why}".strip()


@dataclass(frozen=True)
class Need:
    """One thing that a file asks for. An optional need's version counts when another need requires the same tool."""

    naming: Naming
    name: str
    evidence: Evidence
    version: Constraint | None = None
    required: bool = True
    platform: Platform | None = None
    loaded_by: str | None = None  # the command that opens this library at run time, so it must be on its loader path
    options: tuple[tuple[str, str], ...] = ()  # (key, value) details that a recipe in resolve/ reads
    shell: str = ""  # the one in which a run found it, where there are several

    @property
    def kind(self) -> Literal["tool", "library", "service"]:
        if self.naming is Naming.SERVICE:
            return "service"
        linked = self.naming in (Naming.PKG_CONFIG, Naming.CMAKE, Naming.LINK, Naming.HEADER)
        packaged = self.naming is not Naming.COMMAND and self.name.endswith(("-dev", "-devel"))
        return "library" if linked or packaged else "tool"

    def values(self, key: str) -> list[str]:
        return [value for option, value in self.options if option == key]


@dataclass(frozen=True)
class Supplied:
    """The project brings this itself: a command from its package manager, or a service from a compose file."""

    naming: Naming
    name: str
    evidence: Evidence


Detected = Need | Supplied  # what a detector yields


def recorded(need: Need, reason: str, author: str = "rules") -> Need:
    """A need that a run found, as the project's file keeps it. A version that it demanded counts as much as a pin."""
    weight = Weight.PIN_FILE if need.version else Weight.HINT
    evidence = Evidence(PROJECT_FILE, None, f"says that {reason}", weight, author)
    options = need.options if need.naming is Naming.VARIABLE else (("reason", reason),)
    return replace(need, evidence=evidence, required=True, options=options)


def from_specs(
    specs: str,
    evidence: Evidence,
    *,
    required: bool = True,
    platform: Platform | None = None,
    version: Constraint | None = None,
) -> list[Need]:
    """Needs from the notation of the data files: `cmd:pkg-config pc:alsa@linux lib:magic>python3 ?cmd:ffmpeg`.

    `@` limits a need to one platform, `>` names the command that loads it at run time, and `?` makes it optional.
    """
    platforms: dict[str, Platform] = {"linux": "linux", "darwin": "darwin"}
    needs = []
    for spec in specs.split():
        prefix, _, name = spec.removeprefix("?").partition(":")
        name, _, only = name.partition("@")
        name, _, loader = name.partition(">")
        where = platforms[only] if only else platform
        if platform in (None, where):
            wanted = required and not spec.startswith("?")
            needs.append(Need(Naming(prefix), name, evidence, version, wanted, where, loader or None))
    return needs
