"""What is known of the shell from reading alone: the flake's text, and the plan by the bundled catalog."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from autodev.chat import vocabulary
from autodev.commands import files
from autodev.commands.request import Request, for_own_flake
from autodev.core.shell import DEFAULT
from autodev.flake import layout, scope, shells
from autodev.flake.packages import entries
from autodev.repair.following import attr_of
from autodev.resolve.catalog import catalog
from autodev.resolve.plan import Choice, Plan


@dataclass(frozen=True)
class Listed:
    attr: str
    place: str
    comment: str
    conditional: bool

    @property
    def version(self) -> str:
        info = catalog().info(self.attr)
        return info.version if info else ""


class Facts:
    """Never starts Nix."""

    def __init__(self, request: Request) -> None:
        request.settings = replace(request.settings, verify="none", run=())
        self.flake = files.load(request.project.root).at(request.settings.shell or DEFAULT)
        self.planner, _ = for_own_flake(request, self.flake, may_ask=False)

    @property
    def plan(self) -> Plan:
        return self.planner.plan

    @cached_property
    def listed(self) -> list[Listed]:
        found: dict[str, Listed] = {}
        for entry in entries(self.flake):
            if name := entry.name if entry.mention else attr_of(entry, self.plan):
                comment = layout.comment_after(entry.expr.file, entry.expr.node)
                remark = comment.text.lstrip("# ").strip() if comment else ""
                found.setdefault(name, Listed(name, entry.expr.place, remark, entry.within.conditional))
        return list(found.values())

    @property
    def attrs(self) -> list[str]:
        return [each.attr for each in self.listed]

    def held(self, word: str) -> list[Listed]:
        """The shell's entries that a name stands for, in whatever version."""
        key, name = vocabulary.key(word), word.partition("@")[0]
        same = [each for each in self.listed if vocabulary.key(each.attr) == key]
        return same or [each for each in self.listed if name in catalog().commands(each.attr)]

    def choices(self, word: str) -> list[Choice]:
        """The project's needs that a package meets, the required ones first."""
        every = (*self.plan.choices, *self.plan.optional)
        return [each for each in every if each.package and vocabulary.key(each.package.attr) == vocabulary.key(word)]

    @property
    def arguments(self) -> dict[str, str]:
        """What the shell is given beside its lists of packages, as Nix text."""
        given = [member for shell in shells.shells(self.flake) for member in scope.members(shell.arguments)]
        given += [member for name, value in given if name == "env" for member in scope.members(value)]
        return {name: value.text for name, value in given if name and name not in (*shells.LISTS, "env")}
