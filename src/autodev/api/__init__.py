"""The public functions. Import them from `autodev`.

Each works as the command of its name does, but prints nothing and asks nothing. An option that is left out comes from
the `AUTODEV_*` variables and the config files.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from autodev.api.logged import Logged
from autodev.api.reports import CheckReport, EditReport, ProveReport, UpdateReport, standing
from autodev.commands import change, config
from autodev.commands import check as checking
from autodev.commands import fix as fixing
from autodev.commands import generate as generation
from autodev.commands import plan as planning
from autodev.commands import prove as proving
from autodev.commands import search as searching
from autodev.commands import update as updating
from autodev.commands.check import Drift, Stale  # noqa: F401
from autodev.commands.generate import Result, Suggestion  # noqa: F401
from autodev.commands.plan import Finding, PlanReport  # noqa: F401
from autodev.commands.proving import StepReport  # noqa: F401
from autodev.commands.request import Request, for_new_flake
from autodev.commands.search import FoundPackage, SearchReport  # noqa: F401
from autodev.commands.unmet import UnmetNeed  # noqa: F401
from autodev.commands.update import Change  # noqa: F401
from autodev.core.errors import AutodevError, InputError, UnavailableError  # noqa: F401
from autodev.core.notice import worded
from autodev.resolve.offers import Offer  # noqa: F401


class EditOptions(TypedDict, total=False):
    """What every function that changes an existing flake takes."""

    override_inputs: Mapping[str, str]
    allow_unfree: bool
    allow_insecure: bool
    dry_run: bool


def plan(
    folder: str | os.PathLike[str] = ".",
    *,
    verify: Literal["none", "check"] | None = None,
    packages: Sequence[str] = (),
    without: Sequence[str] = (),
    exclude: Sequence[str] = (),
    nixpkgs: str | None = None,
    override_inputs: Mapping[str, str] | None = None,
    allow_unfree: bool | None = None,
    allow_insecure: bool | None = None,
) -> PlanReport:
    """What the project needs, the evidence, and the packages chosen. Writes nothing."""
    request = _request(
        folder,
        verify=verify,
        with_packages=_listed(packages),
        without_packages=_listed(without),
        exclude=_listed(exclude),
        nixpkgs=nixpkgs,
        override_inputs=override_inputs,
        allow_unfree=allow_unfree,
        allow_insecure=allow_insecure,
    )
    return planning.report(for_new_flake(request)[0])


def generate(
    folder: str | os.PathLike[str] = ".",
    *,
    models: Sequence[str] = (),
    verify: Literal["none", "check", "enter"] | None = None,
    run: Sequence[str] = (),
    packages: Sequence[str] = (),
    without: Sequence[str] = (),
    exclude: Sequence[str] = (),
    nixpkgs: str | None = None,
    override_inputs: Mapping[str, str] | None = None,
    allow_unfree: bool | None = None,
    allow_insecure: bool | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> Result:
    """Write the project's flake.nix. When the result is not `ok`, nothing was written and its `error` says why."""
    request = _request(
        folder,
        models=_listed(models),
        verify=verify,
        run=_listed(run),
        with_packages=_listed(packages),
        without_packages=_listed(without),
        exclude=_listed(exclude),
        nixpkgs=nixpkgs,
        override_inputs=override_inputs,
        allow_unfree=allow_unfree,
        allow_insecure=allow_insecure,
        dry_run=dry_run,
        force=force,
    )
    return generation.generate(request)


def check(
    folder: str | os.PathLike[str] = ".",
    *,
    shell: str | None = None,
    verify: Literal["check", "enter"] | None = None,
    run: Sequence[str] = (),
    without: Sequence[str] = (),
    exclude: Sequence[str] = (),
    override_inputs: Mapping[str, str] | None = None,
) -> CheckReport:
    """Check the project's flake.nix with Nix, and find its drift from the project. Writes nothing."""
    request = _request(
        folder,
        shell=shell,
        verify=verify,
        run=_listed(run),
        without_packages=_listed(without),
        exclude=_listed(exclude),
        override_inputs=override_inputs,
    )
    report = checking.check(request)
    ok = report.passed and not (request.settings.strict and report.warnings)
    return CheckReport(
        ok=ok,
        drift=report.drift,
        warnings=worded(report.warnings),
        stale=list(report.stale),
        outdated=worded(report.outdated),
        **standing(report.verdict),
    )


def fix(
    folder: str | os.PathLike[str] = ".",
    *,
    shell: str | None = None,
    models: Sequence[str] = (),
    **options: Unpack[EditOptions],
) -> EditReport:
    """Repair the project's flake.nix and bring it in line with the project, keeping every edit made by hand."""
    request = _request(folder, shell=shell, models=_listed(models), **options)
    done = fixing.fix(request)
    warnings = worded([*done.after.warnings, *done.usage.warnings])
    return EditReport(
        ok=done.after.passed and not (request.settings.strict and warnings),
        changes=list(done.fixes),
        diff=done.diff,
        written=[] if request.settings.dry_run else done.paths,
        warnings=warnings,
        advice=worded(done.advice),
        **standing(done.after.verdict),
    )


def add(
    folder: str | os.PathLike[str], packages: Sequence[str], *, shell: str | None = None, **options: Unpack[EditOptions]
) -> EditReport:
    """Add packages to the dev shell, or change a version. A change that cannot be made raises, and writes nothing."""
    return _changed(_request(folder, shell=shell, **options), _listed(packages), ())


def remove(
    folder: str | os.PathLike[str], packages: Sequence[str], *, shell: str | None = None, **options: Unpack[EditOptions]
) -> EditReport:
    """Take packages out of the dev shell. A change that cannot be made raises, and writes nothing."""
    return _changed(_request(folder, shell=shell, **options), (), _listed(packages))


def search(words: str, *, limit: int = searching.LIMIT) -> SearchReport:
    """Find packages by name, command, library or description, offline."""
    return searching.search(words, limit)


def update(
    folder: str | os.PathLike[str] = ".",
    *,
    nixpkgs: str | None = None,
    inputs: Sequence[str] = (),
    prove: bool = False,
    yes: bool = False,
    **options: Unpack[EditOptions],
) -> UpdateReport:
    """Move nixpkgs or the given `inputs` forward, and repair what that breaks. Unless `ok`, nothing was written."""
    done = updating.update(_request(folder, prove=prove, yes=yes, **options), nixpkgs, _listed(inputs))
    return UpdateReport(
        ok=done.ok,
        changes=list(done.fixes),
        diff=done.diff,
        written=list(done.written),
        warnings=done.warnings,
        advice=worded(done.advice),
        inputs=done.inputs,
        versions=done.versions,
        error=str(done.error) if done.error else None,
        **standing(done.standing.verdict),
    )


def prove(
    folder: str | os.PathLike[str] = ".",
    *,
    yes: bool = False,
    shell: str | None = None,
    run: Sequence[str] = (),
    isolate: bool = False,
    models: Sequence[str] = (),
    **options: Unpack[EditOptions],
) -> ProveReport:
    """Run the project's own steps in a sandboxed copy, and repair the shell until they pass. `yes` is the consent."""
    given = {"shell": shell, "run": _listed(run), "isolate": isolate, "models": _listed(models), **options}
    done = proving.prove(_request(folder, prove=True, yes=yes, **given))
    return ProveReport(
        ok=done.ok,
        changes=list(done.fixes),
        diff=done.diff,
        written=done.written,
        warnings=worded([*done.standing.warnings, *done.usage.warnings]),
        advice=worded(done.advice),
        steps=done.proof.steps,
        blame=done.proof.blame,
        cause=done.proof.cause,
        log=done.proof.log,
        **standing(done.standing.verdict),
    )


def _changed(request: Request, added: Sequence[str], removed: Sequence[str]) -> EditReport:
    proposal = change.propose(request, added, removed)
    return EditReport(
        ok=True,
        changes=list(proposal.descriptions),
        diff=proposal.diff,
        written=[] if request.settings.dry_run else list(change.apply(proposal)),
        warnings=list(proposal.warnings),
        advice=worded(proposal.notes),
        **standing(proposal.verdict),
    )


def _listed(values: Sequence[str]) -> list[str]:
    """To a type checker a string is a sequence of strings, so one is taken as one value."""
    return [values] if isinstance(values, str) else list(values)


def _request(folder: str | os.PathLike[str], **options: Any) -> Request:
    return Request(Path(folder), config.load(Path(folder), **options), Logged())
