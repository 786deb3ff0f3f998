"""`autodev update`: move the lock, repair what that breaks, and write both or neither."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from autodev.commands import config, files, proving, writing
from autodev.commands.check import Report, report
from autodev.commands.fix import show_code
from autodev.commands.request import Request, for_own_flake
from autodev.core.author import Author
from autodev.core.errors import InputError, UnavailableError
from autodev.core.need import Need
from autodev.core.notice import Notice, worded
from autodev.core.shell import Input
from autodev.core.verdict import Origin, Problem, Rung, Verdict
from autodev.flake import lock, overlays
from autodev.flake.inputs import inputs, nixpkgs_input
from autodev.flake.source import LOCK, Flake
from autodev.nix import locking
from autodev.nix.header import Header, read_header
from autodev.nix.workspace import lock_of
from autodev.repair import solve
from autodev.repair.candidate import USER, Candidate
from autodev.resolve.plan import Plan
from autodev.verify.verifier import Verifier


@dataclass(frozen=True)
class Change:
    """A package's version, or an input's revision. None is one that the shell or the lock does not have."""

    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Updated:
    """What `update` came to. When `ok` is false nothing was written, and `error` says why."""

    standing: Report  # of the flake on the new inputs, with its repairs
    nixpkgs: Change  # its URL
    inputs: list[Change]  # those that moved
    versions: list[Change]  # of every package of the shell
    author: Author
    fixes: tuple[str, ...]
    diff: str
    advice: tuple[Notice, ...]
    usage: solve.Usage
    warnings: list[str]
    proof: proving.ProofReport | None = None
    error: Notice | None = None
    paths: tuple[str, ...] = ()  # the files that change
    written: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.error is None

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "error": self.error and str(self.error),
            **self.standing.to_json(),
            **(asdict(self.proof) if self.proof else {}),
            "nixpkgs": asdict(self.nixpkgs),
            "inputs": [asdict(each) for each in self.inputs],
            "changes": [asdict(each) for each in self.versions if each.before != each.after],
            "author": str(self.author),
            "fixes": list(self.fixes),
            "diff": self.diff,
            "advice": worded(self.advice),
            "warnings": self.warnings,
            "written": list(self.written),
            "attempts": self.usage.attempts,
            "trace": self.usage.trace and str(self.usage.trace),
        }


def update(request: Request, nixpkgs: str | None = None, names: Sequence[str] = (), *, every: bool = False) -> Updated:
    """Moves nixpkgs, or else the inputs in `names`, or `every` one. `nixpkgs` is a release or a URL to move it to.

    With the setting `prove`, the project's workflow must pass on the new inputs.
    """
    root, settings = request.project.root, request.settings
    flake, old_lock = files.load(root), lock_of(root)
    if old_lock is None and os.path.lexists(root / LOCK):
        raise InputError(str(Notice("upkeep.lock_not_plain")))
    url = config.load(root, nixpkgs=nixpkgs).nixpkgs if nixpkgs else None if names else settings.project_nixpkgs
    moved, warnings = _moved(request, flake, url, names, every)
    if url and settings.project_nixpkgs and not config.release_in(url):
        warnings.append(Notice("upkeep.key_dropped"))

    planner, verifier = for_own_flake(request, moved, needs_nix=True)
    if settings.prove:
        verifier.proof = proving.agreed_proof(request, planner)
    outcome = solve.renew(Candidate(moved, Origin.USER, USER, planner.plan), planner, verifier)
    best = outcome.best or outcome.checked[0]
    before = _before(for_own_flake(request, flake, needs_nix=True, may_ask=False)[1], flake, planner.plan)
    warnings += [Notice("upkeep.unknown_before")] * (not before.usable)

    standing, new_lock = report(planner, best.flake, best.verdict, verifier.target), moved.edits.get(LOCK)
    new_lock = new_lock and (best.verdict.lock or new_lock)  # a repair may have brought an input
    name = nixpkgs_input(flake)
    result = Updated(
        standing,
        Change(name, inputs(flake).get(name), inputs(moved).get(name)),
        [each for each in _changes(lock.pins(old_lock), lock.pins(new_lock or old_lock)) if each.before != each.after],
        _changes(_versions(before, best.plan), _versions(best.verdict, best.plan)) if best.verdict.usable else [],
        best.author,
        best.fixes,
        files.diff(flake, best.flake),
        outcome.advice,
        outcome.usage,
        worded([*warnings, *standing.warnings, *outcome.usage.warnings]),
        proving.report(verifier.proof, outcome) if verifier.proof else None,
    )
    if not outcome.accepted and (verifier.target > Rung.COMPLETE or not _is_no_worse(best.verdict, before)):
        return replace(result, error=Notice("upkeep.broken", target=verifier.target))
    if settings.strict and result.warnings:
        return replace(result, error=Notice("upkeep.strict"))

    show_code(request, best, flake)
    texts = {**({LOCK: (old_lock, new_lock)} if new_lock else {}), **files.changes(flake, best.flake)}
    return _written(request, result, {**texts, **_project_file(request, url, proving.found_needs(planner, best))})


def _written(request: Request, result: Updated, texts: files.Texts) -> Updated:
    root, added = request.project.root, writing.Written()
    texts = {path: (old, new) for path, (old, new) in texts.items() if old != new}
    if request.settings.dry_run:
        return replace(result, paths=tuple(texts))
    files.replace(root, texts)
    if new := [path for path, (old, _) in texts.items() if old is None]:
        writing.intend_to_add(root, request.settings, new, added)
    return replace(result, paths=tuple(texts), written=tuple(texts), warnings=result.warnings + worded(added.warnings))


def _moved(
    request: Request, flake: Flake, url: str | None, names: Sequence[str], every: bool
) -> tuple[Flake, list[Notice]]:
    """The flake with the new URL, and with the new lock among its edits unless an input is overridden."""
    nix, name = for_own_flake(request, flake, needs_nix=True)[0].connection.nix, nixpkgs_input(flake)
    assert nix
    header = read_header(nix, flake.text)
    if isinstance(header, Problem):
        raise InputError(str(Notice("upkeep.unreadable", cause=header.message.splitlines()[0].rstrip("."))))
    own = [each for each, declared in header.inputs.items() if "follows" not in declared]
    moving = list(dict.fromkeys([*names, *own * every, *[name] * bool(url or not (names or every))]))
    for each in moving:
        _require_movable(header, each)
    moved = overlays.repoint(flake, Input(name, url)) if url else flake
    if url and inputs(moved)[name] != url:
        raise InputError(str(Notice("upkeep.no_url", name=name, url=url)))
    if header.overrides(nix.overrides):
        # Nix replaces the entry of an input whose URL has changed. Any other would stay behind the repaired flake.
        behind = {*moving} - {name} if moved is not flake else {*moving}
        if behind & lock.pins(lock_of(request.project.root)).keys() and not request.settings.dry_run:
            raise InputError(str(Notice("upkeep.overridden")))
        return moved, [Notice("upkeep.unlocked")]
    request.progress.step(f"Locking {', '.join(moving)}")
    moved = moved.with_texts({LOCK: locking.moved(nix, request.project, moved, moving)})
    pinned = [each for each in moving if re.search(r"[/=][0-9a-f]{40}\b", inputs(flake).get(each, ""))]
    return moved, [Notice("upkeep.pinned", name=each) for each in pinned if not (every or (url and each == name))]


def _require_movable(header: Header, name: str) -> None:
    if name not in header.inputs:
        raise InputError(str(Notice("upkeep.no_input", name=name, names=list(header.inputs))))
    if other := header.inputs[name].get("follows"):
        raise InputError(str(Notice("upkeep.follows", name=name, other=str(other).partition("/")[0])))


def _before(verifier: Verifier, flake: Flake, plan: Plan) -> Verdict:
    """How the flake stood. That its old inputs can no longer be fetched is no reason to stay on them."""
    try:
        return verifier.verify(flake, Origin.USER, plan, Rung.COMPLETE)
    except UnavailableError:
        return Verdict(Rung.UNCHECKED)


def _is_no_worse(verdict: Verdict, before: Verdict) -> bool:
    known = {(problem.cause, problem.subject) for problem in before.problems}
    return verdict.usable and all((problem.cause, problem.subject) in known for problem in verdict.problems)


def _versions(verdict: Verdict, plan: Plan) -> dict[str, str]:
    """Of the listed packages, and of the required ones that are behind a wrapper. The first on PATH counts."""
    required = {pname for each in plan.requirements for pname in each.pnames}
    shown = [each for each in verdict.held if each.version and (each.direct or each.pname in required)]
    return {each.pname: each.version for each in reversed(shown)}


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    return [Change(name, before.get(name), after.get(name)) for name in sorted({*before, *after})]


def _project_file(request: Request, url: str | None, needs: Sequence[Need]) -> dict[str, tuple[str | None, str]]:
    """autodev.toml with the needs that a run found, and with the new release if it names the old one."""
    root, named = request.project.root, request.settings.project_nixpkgs
    url = url if named not in (None, url) else None
    if not (needs or url):
        return {}
    recorded = config.with_recorded(root, needs=needs, nixpkgs=url)
    return {config.PROJECT_FILE: (files.read(root, config.PROJECT_FILE), recorded)}
