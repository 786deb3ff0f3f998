"""What a command is given, and the planner and verifier that it works with."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from autodev.core.errors import InputError
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.verdict import Rung
from autodev.flake.source import LOCK, Flake
from autodev.nix.connection import Connection
from autodev.project.view import Project
from autodev.repair.planner import Planner
from autodev.verify.consent import Consent
from autodev.verify.verifier import Verifier


class Request:
    """A project, the settings, and the user to report to and ask."""

    def __init__(self, root: Path, settings: Settings, progress: Progress | None = None) -> None:
        self.settings, self.progress = settings, progress or Progress()
        self.project = Project(root, settings.exclude)
        self.consent = Consent(settings, self.progress)


def for_new_flake(request: Request, nixpkgs: str | None = None) -> tuple[Planner, Verifier]:
    """`nixpkgs` is the input to write where the settings name none."""
    project, settings = request.project, replace(request.settings, nixpkgs=request.settings.nixpkgs or nixpkgs)
    consent = replace(request.consent, settings=settings) if nixpkgs else request.consent
    connection = Connection(project.root, settings, request.progress)
    floor = Rung.COMPLETE if settings.repair == "full" else Rung.EVALUATES
    planner = Planner(project, settings, request.progress, connection, consent)
    return planner, Verifier(project, connection, consent, floor)


def for_own_flake(
    request: Request, flake: Flake, *, needs_nix: bool = False, may_ask: bool = True
) -> tuple[Planner, Verifier]:
    """The flake's own nixpkgs, its lock and the packages that it allows are the authority."""
    from autodev.commands.own_shells import for_shells_of
    from autodev.flake import allow, inputs, lock
    from autodev.nix.workspace import lock_of

    project, settings = request.project, request.settings
    if needs_nix and settings.verify == "none":
        raise InputError("Only Nix can tell how a flake is doing, and `verify` is none. Use --verify check.")
    nixpkgs = lock.nixpkgs_ref(flake, flake.edits.get(LOCK) or lock_of(project.root)) or settings.nixpkgs
    settings = replace(settings, nixpkgs=nixpkgs, verify=settings.verify or ("check" if needs_nix else None))
    connection = Connection(project.root, settings, request.progress, inputs.nixpkgs_input(flake))
    connection.lock = flake.edits.get(LOCK)
    consent = replace(request.consent, settings=settings, may_ask=may_ask, granted=partial(allow.allows, flake))
    planner = Planner(project, settings, request.progress, connection, consent, stale=[])
    return for_shells_of(flake, planner, judging=needs_nix), Verifier(project, connection, consent, Rung.COMPLETE)
