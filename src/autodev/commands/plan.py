"""`autodev plan`: a plan as plain data, for people and programs."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from autodev.commands.proving import StepReport, step_reports
from autodev.commands.unmet import UnmetNeed, described
from autodev.core.notice import Notice, worded
from autodev.repair.planner import Planner
from autodev.resolve.plan import Choice, Plan


@dataclass(frozen=True)
class Finding:
    """One need, where it was seen, and the package that meets it."""

    name: str
    kind: str  # tool, library or service
    version: str | None  # as the project wrote it
    file: str
    line: int | None
    why: str
    package: str | None
    package_version: str | None
    remark: str


@dataclass(frozen=True)
class ShellReport:
    name: str
    folder: str  # of its part; empty for the default, and for a shell that is for no part
    packages: list[str]
    required: list[Finding]


def shell_reports(plan: Plan) -> list[ShellReport]:
    """The default first."""
    return [
        ShellReport(name, e.shell.folder, [each.attr for each in e.packages], list(map(_finding, e.choices)))
        for name, e in plan.shells.items()
    ]


@dataclass(frozen=True)
class PlanReport:
    source: str  # "nixpkgs" when Nix confirmed the names, else "catalog"
    nixpkgs: str
    packages: list[str]
    required: list[Finding]
    optional: list[Finding]
    unmapped: list[Finding]
    warnings: list[str]
    notes: list[str]
    unmet: list[UnmetNeed] = field(default_factory=list)  # each is among the warnings too
    steps: list[StepReport] = field(default_factory=list)
    shells: list[ShellReport] = field(default_factory=list)  # the other keys speak for them all

    def to_json(self) -> dict[str, Any]:
        return {"ok": True, **asdict(self)}


def report(planner: Planner) -> PlanReport:
    plan, outage = planner.plan, planner.connection.outage
    steps = step_reports(planner.steps)
    offline = [Notice("repair.from-catalog", cause=str(outage))] if outage else []
    return PlanReport(
        plan.source,
        plan.shell.nixpkgs,
        list(dict.fromkeys(package.attr for package in plan.packages)),
        [_finding(choice) for choice in plan.choices],
        [_finding(choice) for choice in plan.optional],
        [
            replace(_finding(Choice(need, None)), remark="required" if need.required else "optional")
            for need in plan.unmapped
        ],
        worded([*planner.project.warnings, *plan.warnings, *(each.notice for each in plan.unmet), *offline]),
        worded(plan.notes),
        described(plan.unmet),
        steps,
        shell_reports(plan),
    )


def _finding(choice: Choice) -> Finding:
    need, package = choice.need, choice.package
    return Finding(
        need.name,
        need.kind,
        need.version.text if need.version else None,
        need.evidence.file,
        need.evidence.line,
        need.evidence.why,
        package.attr if package else None,
        package.version if package else None,
        str(choice.remark or ""),
    )
