"""`autodev check`: how far the project's own flake gets, and where it has drifted from the project."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from autodev.commands import files
from autodev.commands.request import Request, for_own_flake
from autodev.commands.unmet import described
from autodev.core.notice import Notice, worded
from autodev.core.shell import DEFAULT
from autodev.core.verdict import Origin, Rung, Verdict
from autodev.flake.source import MAIN, Flake
from autodev.project import git
from autodev.repair import renewal
from autodev.repair.planner import Planner

# The changes that take something out: what it is, and the field that names it.
REMOVALS = {
    "flake.removed": ("package", "attr"),
    "flake.unset": ("variable", "name"),
    "flake.hook_removed": ("hook", "line"),
    "flake.hardening_on": ("hardening", "flag"),
    "flake.disallowed": ("consent", "name"),
    "flake.input_removed": ("input", "name"),
    "upkeep.shell_removed": ("shell", "name"),
}


@dataclass(frozen=True)
class Drift:
    """A need that the shell lacks, or holds at another version, and that autodev could meet."""

    name: str
    wanted: str | None  # the versions that would do
    found: str | None  # the version in the shell; None when it is not there at all
    package: str  # the attribute that meets the need
    file: str
    line: int | None
    message: str


@dataclass(frozen=True)
class Stale:
    """Something that autodev wrote for a need that is gone."""

    kind: str  # package, variable, hook, hardening, consent, input or shell
    name: str
    shell: str
    message: str


@dataclass(frozen=True)
class Report:
    flake: Flake
    verdict: Verdict
    target: Rung
    warnings: tuple[Notice, ...]
    shell: str = DEFAULT  # the one that was asked for
    stale: tuple[Stale, ...] = ()
    outdated: tuple[Notice, ...] = ()  # what else `fix` would change in autodev's own lines

    @property
    def passed(self) -> bool:
        return self.verdict.reaches(self.target)

    @property
    def drift(self) -> list[Drift]:
        return [
            Drift(each.name, each.wanted, each.found, attr, each.evidence.file, each.evidence.line, str(each.notice))
            for each in self.verdict.unmet
            if (attr := each.package)
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "rung": str(self.verdict.rung),
            "target": str(self.target),
            "problems": [asdict(problem) for problem in self.verdict.problems],
            "drift": [asdict(drift) for drift in self.drift],
            **_contents(self.verdict),
            "shells": [
                {"name": name, "rung": str(each.rung), **_contents(each)}
                for name, each in (self.verdict.shells or {self.shell: self.verdict}).items()
            ],
            "stale": [asdict(each) for each in self.stale],
            "outdated": worded(self.outdated),
            "unmet": [asdict(each) for each in described(self.verdict.unmet)],
            "warnings": worded(self.warnings),
            "flake": self.flake.text,
        }


def _contents(verdict: Verdict) -> dict[str, Any]:
    held = [each for each in verdict.held if each.direct]
    return {
        "packages": [each.pname for each in held],
        "versions": {each.pname: each.version for each in reversed(held)},
    }


def check(request: Request) -> Report:
    """Writes nothing. Raises UnavailableError without Nix, since a check that did not run must not pass."""
    flake = files.load(request.project.root)
    planner, verifier = for_own_flake(request, flake, needs_nix=True, may_ask=False)
    result = report(planner, flake, verifier.verify(flake, Origin.USER, planner.plan), verifier.target)
    changes = renewal.up_to_date(flake, planner, planner.plan).done
    judged = {each: _stale(each, planner.name) for each in changes}
    outdated = tuple(change for change, stale in judged.items() if not stale)
    return replace(result, stale=tuple(filter(None, judged.values())), outdated=outdated)


def _stale(change: Notice, shell: str) -> Stale | None:
    if change.code == "shells.fix":
        return _stale(change["fix"], change["name"])
    if change.code not in REMOVALS:
        return None
    kind, field = REMOVALS[change.code]
    return Stale(kind, change[field], shell, str(Notice(f"upkeep.stale_{kind}", name=change[field])))


def report(planner: Planner, flake: Flake, verdict: Verdict, target: Rung) -> Report:
    warnings = [*planner.plan.warnings, *(each.notice for each in verdict.unmet if not each.package)]
    warnings += [*(Notice("repair.stale", word=word) for word in planner.stale or ()), *planner.project.warnings]
    # A flake that git does not know yet is checked beside the files that git would track.
    if (tracked := git.tracked_files(planner.project.root)) and MAIN not in tracked:
        warnings += [Notice("repair.untracked", path=file.path) for file in flake.sources if file.path not in tracked]
    return Report(flake, verdict, target, tuple(dict.fromkeys(warnings)), planner.name)
