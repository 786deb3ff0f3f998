"""A dev shell as data. `resolve` makes one and `flake` renders it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

SYSTEMS = ("x86_64-linux", "aarch64-linux", "aarch64-darwin")
DEFAULT = "default"  # the shell that `nix develop` enters
RUBY_INPUT = "nixpkgs-ruby"
# What a flake calls the packages of an older release: `pkgs-24_11` for those of the input `nixpkgs-24_11`.
OLDER_SET = r"pkgs-(?:\d\d_\d\d|ruby)"


def release_of(attr: str) -> str:
    """`pkgs-24_11` for `pkgs-24_11.nodejs_18`, and "" for an attribute of the main nixpkgs."""
    match = re.match(rf"({OLDER_SET})\.", attr)
    return match[1] if match else ""


def nearest(path: str, folders: Iterable[str]) -> str:
    """The innermost of the folders that is this path or holds it. The top of the project is the empty string."""
    return max((folder for folder in folders if f"{path}/".startswith(f"{folder}/")), key=len, default="")


@dataclass(frozen=True)
class Package:
    """One entry of the shell."""

    attr: str  # that of an older release begins with the name of its package set
    version: str
    reason: str
    library: bool = False
    systems: tuple[str, ...] | None = None  # None is all of the shell's systems
    expression: str | None = None  # Nix text, where `pkgs.<attr>` is not enough; it may name a binding
    author: str = "rules"


@dataclass(frozen=True)
class Input:
    """An input beside nixpkgs. The shell's expressions may name it."""

    name: str
    url: str
    overlay: str | None = None  # the attribute that its default overlay adds; such an input follows the flake's nixpkgs
    packages: str | None = None  # for an older release, the Nix text of its package set
    flake: bool = True

    @property
    def set_name(self) -> str:
        return self.name.removeprefix("nix")


RUST_OVERLAY = Input("rust-overlay", "github:oxalica/rust-overlay", overlay="rust-bin")


@dataclass
class Shell:
    nixpkgs: str
    systems: tuple[str, ...] = SYSTEMS
    packages: list[Package] = field(default_factory=list)
    bindings: dict[str, str] = field(default_factory=dict)  # let-bound name to Nix text
    env: dict[str, str] = field(default_factory=dict)  # variable to Nix text
    hardening_disable: list[str] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)  # for a variable or `hardeningDisable`, where no package is
    hook: list[str] = field(default_factory=list)  # entries of bash, as flake/hook.py describes them
    unfree: list[str] = field(default_factory=list)  # package names allowed by consent
    insecure: list[str] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # the project's files that the flake names
    beside: dict[str, str] = field(default_factory=dict)  # the files that are written with the flake, and their text
    servers: list[str] = field(default_factory=list)  # those that its `services` command starts
    folder: str = ""  # of the part that it is for, below the flake's
    name: str = DEFAULT
    others: list[Shell] = field(default_factory=list)  # the flake's named shells, where this is its default

    @property
    def every(self) -> list[Shell]:
        return [self, *self.others]
