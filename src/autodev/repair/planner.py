"""From a project to plans: what the rules read in it, met from the user's nixpkgs."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

from autodev.core.errors import AutodevError, InputError, UnavailableError
from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo, PackageSource, Refusal, UnknownPackageError
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.shell import DEFAULT, Input, nearest
from autodev.core.step import Phase, Step
from autodev.detect import parts
from autodev.detect.moving.move import not_moved
from autodev.detect.run import detect, detect_within, toolchains
from autodev.flake import beside
from autodev.nix.connection import Connection
from autodev.project.view import Project
from autodev.resolve.names import program
from autodev.resolve.parts import Share, divide
from autodev.resolve.plan import Plan, joined
from autodev.resolve.resolver import resolve
from autodev.verify.consent import Consent


@dataclass
class Planner:
    """It plans every shell that the project calls for. `of` gives a planner for one of them."""

    project: Project
    settings: Settings
    progress: Progress
    connection: Connection
    consent: Consent
    # The user's choices that this nixpkgs lacks. They must not keep an existing flake from being mended; None refuses.
    stale: list[str] | None = None
    whole: Planner | None = field(default=None, repr=False)  # set where this plans only the shell `name`
    name: str = DEFAULT
    folder: str = ""
    beside: tuple[Input, ...] = ()  # the inputs of the other shells

    @property
    def packages(self) -> PackageSource:
        return self.connection.packages

    @property
    def is_one_of_several(self) -> bool:
        return self.whole is not None and self.whole.shares.keys() != {self.name}

    @cached_property
    def needs(self) -> list[Need]:
        self.progress.step("Reading the project")
        declared = {name: each.folder for name, each in self.settings.shells.items() if each.folder}
        for name, folder in declared.items():
            if not self.project.below(folder):
                raise InputError(str(Notice("shells.no-folder", name=name, folder=folder)))
        found = detect(self.project, declared.values())
        found = detect_within(self.project, (e.folder for e in self._divided(found).values() if e.folder), found)
        if self.stale is not None:  # a flake that has not taken over from another tool's file may live beside it
            found = not_moved(found, self.project.left_behind.keys() - self.settings.moved.keys())
        return [*found, *self.settings.needs]

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The project's workflow, with the phases that autodev.toml sets in place of those that the rules find."""
        from autodev.detect import workflow

        if self.whole:
            here = self.name if self.folder else DEFAULT
            return tuple(replace(step, shell=self.name) for step in self.whole.steps if step.shell == here)
        own, names = self.settings.workflow, {each.folder: name for name, each in self.shares.items() if each.folder}
        found = workflow.find(self.project, self.needs, names) if own.keys() < set(Phase) else ()
        steps = (step for phase in Phase for step in own.get(phase, [s for s in found if s.phase is phase]))
        return tuple(replace(step, shell=names.get(nearest(step.folder, names), DEFAULT)) for step in steps)

    @cached_property
    def shares(self) -> dict[str, Share]:
        """What each of the project's shells is made from."""
        return self._divided(self.needs)

    def _divided(self, needs: list[Need]) -> dict[str, Share]:
        return divide(needs, parts.folders(self.project, needs), toolchains(), self.settings)

    def of(self, name: str) -> Planner:
        """A planner for one shell. One that the project does not call for is held to what the default is."""
        if self.whole:
            return self
        plans = self.plan.shells
        share = self.shares.get(name) or replace(self.shares[DEFAULT], name=name)
        one = self._of(share, [plan for other, plan in plans.items() if other != name])
        if name in plans:
            one.plan = plans[name]
        return one

    def _of(self, share: Share, others: Iterable[Plan]) -> Planner:
        beside = tuple(each for plan in others for each in plan.shell.inputs)
        one = replace(self, settings=share.settings, whole=self, name=share.name, folder=share.folder or "")
        one.needs, one.beside = share.needs, beside
        return one

    @cached_property
    def plan(self) -> Plan:
        """What the rules make of the project."""
        return self.resolve(self.needs)

    def extended(self, plan: Plan, needs: Iterable[Need]) -> Plan:
        return self.resolve([*plan.needs, *needs])

    def choosing(self, settings: Settings) -> Planner:
        """A planner for the same project, with other packages asked for or left out."""
        other = replace(self, settings=settings)
        other.needs = self.needs
        return other

    def from_catalog(self) -> Planner:
        """A planner for the same project that asks neither Nix nor the user."""
        silent = Progress()
        offline = Connection(self.project.root, replace(self.settings, verify="none"), silent)
        consent = replace(self.consent, may_ask=False)
        other = replace(self, progress=silent, connection=offline, consent=consent, stale=copy(self.stale))
        other.whole = self.whole and self.whole.from_catalog()
        other.needs = self.needs
        return other

    def resolve(self, needs: list[Need], *, plain: bool = False) -> Plan:
        """`plain` leaves out overrides and overlays."""
        if self.whole:
            return self._resolve(needs, plain)
        plans: list[Plan] = []
        for share in self._divided(needs).values():
            plan = self._of(share, plans).resolve(share.needs, plain=plain)
            if share.folder is None and self.stale is not None and not self.settings.shell:
                # A flake's shell for no part may be for anything, so only its own packages are asked of it.
                own = {program(word) for word in self.settings.shells[share.name].packages}
                plan = replace(plan, requirements=[e for e in plan.requirements if program(e.package.attr) in own])
            plans.append(plan)
        return joined(plans, needs) if len(plans) > 1 else plans[0]

    def _resolve(self, needs: list[Need], plain: bool) -> Plan:
        chosen = tuple(word for word in self.settings.with_packages if word not in (self.stale or ()))
        if self.connection.nix:
            self.progress.step("Asking nixpkgs")
        try:
            settings = replace(self.settings, with_packages=chosen)
            asked = (needs, settings, self.packages, self._consents, self.connection.release)
            plan = resolve(*asked, plain=plain, name=self.name, folder=self.folder, beside=self.beside)
        except UnavailableError as error:
            self.connection.give_up(error)
        except UnknownPackageError as error:
            if self.stale is None or error.word not in chosen:
                raise
            self.stale.append(error.word)
        else:
            beside.avoid(plan.shell, self.project.root)
            return replace(plan, unmet=[*plan.unmet, *self.project.unreadable])
        return self._resolve(needs, plain)

    def nothing_found(self) -> AutodevError:
        notices = [*self.project.warnings, *self.plan.warnings, *(each.notice for each in self.plan.unmet)]
        notices += [notice for left in self.project.left_behind.values() for notice in left]
        unread = "".join(f" {notice}" for notice in list(dict.fromkeys(notices))[:3])
        return AutodevError(
            f"No rule found anything to build or test in {self.project.root}.{unread} "
            "Let a model look with --model MODEL, or name the packages with --with PACKAGE."
        )

    def _consents(self, kind: Refusal, info: PackageInfo) -> bool:
        return self.consent.to_package(kind, info.pname, info.version)
