"""Everything that a run can be told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from autodev.core.need import Need
from autodev.core.shell import SYSTEMS
from autodev.core.step import Phase, Step

Repair = Literal["full", "model", "none"]
Verify = Literal["none", "check", "enter"]


@dataclass(frozen=True)
class Declared:
    """What autodev.toml says of one named shell."""

    folder: str = ""  # of its part. With none it is the shell of the part of its name, or else builds on the default.
    packages: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    inherits: bool = True  # whether the packages that the user asks of the whole project are asked of it too


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...] = ()
    prompt: str = "grounded"
    depth: int | None = None
    attempts: int = 3
    context: int | None = None
    timeout: float = 600  # seconds for one model call
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # dollars a million tokens: in, out
    repair: Repair = "full"
    verify: Verify | None = None  # None is `check` where Nix works, and `none` where it does not
    run: tuple[str, ...] = ()
    step_timeout: int | None = None  # seconds; None is an hour in a scratch copy, and four in the project's folder
    prove: bool = False
    workflow: Mapping[Phase, tuple[Step, ...]] = field(default_factory=dict)  # the phases that the project sets
    needs: tuple[Need, ...] = ()  # those of autodev.toml: what runs found, and its variables, hook and services
    shell: str | None = None  # the one to work on; None is all that the project has
    shells: Mapping[str, Declared] = field(default_factory=dict)
    # What was carried from other tools' files, by their paths. `needs` has that of the files which are gone.
    moved: Mapping[str, tuple[Need, ...]] = field(default_factory=dict)
    isolate: bool = False
    pass_variables: tuple[str, ...] = ()  # what steps in a scratch copy get of the user's own
    pass_files: tuple[str, ...] = ()
    nixpkgs: str | None = None  # None is the catalog's release
    project_nixpkgs: str | None = None  # the release that autodev.toml names; `nixpkgs` has it unless a flag wins
    override_inputs: Mapping[str, str] = field(default_factory=dict)
    systems: tuple[str, ...] = SYSTEMS
    exclude: tuple[str, ...] = ()
    with_packages: tuple[str, ...] = ()
    without_packages: tuple[str, ...] = ()
    editor_tools: bool = False
    older_releases: bool = True
    allow_unfree: bool = False
    allow_insecure: bool = False
    strict: bool = False
    yes: bool = False
    dry_run: bool = False
    force: bool = False
    direnv: bool = False
    git_add: bool = True

    @property
    def requires_nix(self) -> bool:
        return bool(self.verify or self.run or self.prove)
