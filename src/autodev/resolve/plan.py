"""What `resolve` decided for a project: the shell, and the account of each need."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.core.shell import Package, Shell
from autodev.core.verdict import Unmet
from autodev.core.version import Constraint


class Use(IntEnum):
    """What can be done with a library. Each allows those before it."""

    LOAD = 1
    LINK = 2
    COMPILE = 3


def use_of(need: Need) -> Use:
    if need.kind != "library" or need.loaded_by:
        return Use.LOAD
    return Use.LINK if need.naming is Naming.LINK else Use.COMPILE


@dataclass(frozen=True)
class Requirement:
    """What any flake must hold to be `complete`, whoever wrote it."""

    need: Need
    package: Package  # what the rules chose for it
    pnames: frozenset[str]  # a package of any of these names meets it
    command: str | None = None  # what must then be on PATH; None for a library
    version: Constraint | None = None  # only as strict as nixpkgs can meet
    use: Use = Use.LOAD
    module: str = ""  # set where `pnames` are those of one of the package's modules or extensions
    any_version_on: tuple[str, ...] = ()  # the systems for which the older release lacks it
    also: tuple[Requirement, ...] = ()  # the package's other commands, its headers and its modules


@dataclass(frozen=True)
class Choice:
    need: Need
    package: Package | None
    remark: Notice | None = None  # why there is no package, such as "comes with mkShell"


@dataclass
class Plan:
    shell: Shell
    source: str  # "nixpkgs" when Nix confirmed the names, else "catalog"
    needs: list[Need] = field(default_factory=list)  # what it was made from
    choices: list[Choice] = field(default_factory=list)  # the required needs
    optional: list[Choice] = field(default_factory=list)
    unmapped: list[Need] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    unmet: list[Unmet] = field(default_factory=list)  # the required needs that this shell does not meet
    met_by: dict[Unmet, Requirement] = field(default_factory=dict)  # what another flake would hold to meet them
    code: dict[Need, str] = field(default_factory=dict)  # variables and hooks that could execute, with their Nix text
    warnings: list[Notice] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)  # things to do next, such as how to start a service
