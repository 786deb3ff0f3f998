"""Nix and the user's nixpkgs for as long as they answer, and the bundled catalog from then on."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autodev.core.errors import UnavailableError
from autodev.core.packages import PackageSource
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.resolve.catalog import catalog

if TYPE_CHECKING:
    from autodev.nix.runner import Nix
    from autodev.resolve.releases import Release


class Connection:
    """`nixpkgs_input` is the flake's name for nixpkgs, which an override may go by."""

    def __init__(self, root: Path, settings: Settings, progress: Progress, nixpkgs_input: str = "nixpkgs") -> None:
        self._root, self._settings, self._progress, self._input = root, settings, progress, nixpkgs_input
        self.outage: UnavailableError | None = None  # why Nix is not used, although it was wanted
        self.lock: str | None = None  # stands in for the project's flake.lock
        self._older: dict[Release, PackageSource] = {}
        self.before_asking: Callable[[], None] | None = None  # hears that nixpkgs is about to be evaluated

    @cached_property
    def nix(self) -> Nix | None:
        if self._settings.verify == "none":
            return None
        from autodev.nix.runner import Nix

        try:
            return Nix.find(self._settings, self._progress)
        except UnavailableError as error:
            self.give_up(error)
            return None

    @cached_property
    def packages(self) -> PackageSource:
        if not self.nix:
            return catalog()
        from autodev.nix.probe import Nixpkgs
        from autodev.nix.workspace import lock_of

        ref = self.nix.overrides.get(self._input, self._settings.nixpkgs or catalog().release)
        source = Nixpkgs(self.nix, ref, self._settings.systems, self.lock or lock_of(self._root))
        source.before_asking = lambda: self.before_asking() if self.before_asking else None
        return source

    def release(self, release: Release, systems: tuple[str, ...]) -> PackageSource | None:
        """An older release, at the revision that the project's lock has for it."""
        if not self.nix:
            return None
        from autodev.nix.probe import Nixpkgs
        from autodev.nix.workspace import lock_of

        if release not in self._older:
            lock = self.lock or lock_of(self._root)
            self._older[release] = Nixpkgs(self.nix, release.url, systems, lock, release.name, flake=release.is_flake)
        return self._older[release]

    @property
    def system(self) -> str:
        return self.nix.system if self.nix else self._settings.systems[0]

    def give_up(self, error: UnavailableError) -> None:
        """Carry on without Nix, unless the user asked for a check."""
        if self._settings.requires_nix:
            raise error
        self.outage, self.nix, self.packages = error, None, catalog()
