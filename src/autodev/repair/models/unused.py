"""Taking out of a model's flake the packages that the project has no use for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from autodev.core.need import Naming
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo
from autodev.core.verdict import Origin
from autodev.detect.run import toolchains
from autodev.flake import edit
from autodev.flake.packages import entries
from autodev.flake.shells import outputs_named
from autodev.flake.source import UnsafeEditError
from autodev.prompt.leads import Tool, foreign_sources
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.models.citations import find_use
from autodev.repair.planner import Planner
from autodev.resolve.catalog import catalog
from autodev.resolve.names import program

NOTICE = "repair.unused"


class DropUnused:
    """A proposer for a flake that is accepted already, so a package stays if the flake is worse without it."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._in_use: dict[str, bool] = {}

    def __call__(self, loop: Loop) -> Iterator[Candidate]:
        """Without all of them, and failing that without each in turn."""
        best = loop.best
        if not (best and best.origin is Origin.MODEL):
            return
        unused = self._unused(best)
        for attrs in [unused] * (len(unused) > 1) + [[attr] for attr in unused]:
            try:
                flake = edit.remove(best.flake, [each.expr for each in entries(best.flake) if each.name in attrs])
            except UnsafeEditError:
                continue
            earlier = [attr for note in best.notes if note.code == NOTICE for attr in note["attrs"]]
            note = Notice(NOTICE, model=best.author.model, attrs=[*earlier, *attrs])
            fixed = best.fixed(flake, [f"removed {', '.join(attrs)}: nothing in the project calls for that"])
            yield replace(fixed, notes=(*(each for each in best.notes if each.code != NOTICE), note))
            # The loop goes on with this proposer only when it has seen that flake, and did not take it.
            self._in_use |= dict.fromkeys(attrs, True) if len(attrs) == 1 else {}

    def _unused(self, candidate: Candidate) -> list[str]:
        plan = candidate.plan
        planned = [*plan.packages, *(each.package for each in plan.optional if each.package)]
        programs = {program(package.attr) for package in planned}
        pnames = {name for each in plan.requirements for part in (each, *each.also) for name in part.pnames}
        hook = " ".join(value.text for _, _, value in outputs_named(candidate.flake, ("shellHook",)))
        in_hook = set(re.findall(r"[\w+-]+", hook))
        attrs = list(dict.fromkeys(entry.name for entry in entries(candidate.flake) if entry.mention))
        found = self._planner.packages.lookup(attrs)
        return [
            attr
            for attr in attrs
            if (info := found.get(attr))
            and not (program(attr) in programs or info.pname in pnames or in_hook & _commands(info))
            and not self._is_in_use(info, candidate.author.model)
        ]

    def _is_in_use(self, info: PackageInfo, model: str) -> bool:
        if info.attr not in self._in_use:
            # A library or a language's module is never run, so to be named is all that it can show.
            named = "." in info.attr or not _commands(info)
            tool = Tool(info.pname if named else info.main or info.pname, info.attr, Naming.NIX)
            unjudged = self._is_uncharted and _commands(info).isdisjoint(toolchains())
            self._in_use[info.attr] = unjudged or bool(find_use(self._planner.project, tool, model, in_prose=named))
        return self._in_use[info.attr]

    @cached_property
    def _is_uncharted(self) -> bool:
        """Where the rules do not know a language, they can tell only that it is none of those that they know."""
        plan = self._planner.plan
        return not plan.choices or bool(foreign_sources(self._planner.project, plan)[0])


def _commands(info: PackageInfo) -> set[str]:
    return {*catalog().commands(info.attr), info.main} - {""}
