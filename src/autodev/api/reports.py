"""The results of the functions that work on an existing flake, as plain data."""

from dataclasses import dataclass, field
from typing import Any

from autodev.commands.check import Drift, Stale
from autodev.commands.proving import StepReport
from autodev.commands.unmet import UnmetNeed, described
from autodev.commands.update import Change
from autodev.core.verdict import Verdict


@dataclass(frozen=True)
class CheckReport:
    """How an existing flake stands. `drift` gives some of the `problems` in detail."""

    ok: bool
    rung: str
    problems: list[str]
    drift: list[Drift]
    warnings: list[str]
    unmet: list[UnmetNeed] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)  # neither this nor the next makes `ok` false
    outdated: list[str] = field(default_factory=list)  # what else `fix` would change in autodev's own lines


@dataclass(frozen=True, kw_only=True)
class EditReport:
    """What was done to a flake, and how it stands afterwards."""

    ok: bool
    rung: str
    problems: list[str]
    unmet: list[UnmetNeed]
    changes: list[str]
    diff: str
    written: list[str]  # empty after a dry run
    warnings: list[str]
    advice: list[str]  # what is left to do by hand


@dataclass(frozen=True, kw_only=True)
class UpdateReport(EditReport):
    inputs: list[Change]  # the revisions that moved
    versions: list[Change]  # of every package of the shell
    error: str | None


@dataclass(frozen=True, kw_only=True)
class ProveReport(EditReport):
    steps: list[StepReport]
    blame: str | None  # shell, project, network or unknown; None when every step passed
    cause: str | None
    log: str | None


def standing(verdict: Verdict) -> dict[str, Any]:
    """The fields that every report has."""
    problems = [problem.message for problem in verdict.problems]
    return {"rung": str(verdict.rung), "problems": problems, "unmet": described(verdict.unmet)}
