"""What `resolve` decided for a project: the shell, and the account of each need."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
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
    # With several shells, the plan for each by its name, the default first. This plan then speaks for the whole flake.
    parts: dict[str, Plan] = field(default_factory=dict)

    @property
    def shells(self) -> dict[str, Plan]:
        """A plan of one shell for each shell."""
        return self.parts or {self.shell.name: self}

    @property
    def packages(self) -> list[Package]:
        """Those of every shell."""
        return list(dict.fromkeys(package for shell in self.shell.every for package in shell.packages))

    def with_shell(self, plan: Plan, found: Iterable[Need] = ()) -> Plan:
        """With a new plan for one of its shells, which has found these further needs."""
        return joined(list((self.parts | {plan.shell.name: plan}).values()), [*self.needs, *found])


def joined(plans: Sequence[Plan], needs: list[Need]) -> Plan:
    """The plan of a flake with these shells. Its requirements are those of the first, which is the default."""
    files = list(dict.fromkeys(file for plan in plans for file in plan.shell.files))
    shell = replace(plans[0].shell, others=[plan.shell for plan in plans[1:]], files=files)
    whole = replace(plans[0], shell=shell, needs=needs, parts={plan.shell.name: plan for plan in plans})
    for name in ("choices", "optional", "unmapped", "unmet", "warnings", "notes"):
        setattr(whole, name, list(dict.fromkeys(each for plan in plans for each in getattr(plan, name))))
    whole.code = {need: text for plan in plans for need, text in plan.code.items()}
    whole.notes += [Notice("shells.enter", folder=each.folder, name=each.name) for each in shell.others if each.folder]
    return whole
