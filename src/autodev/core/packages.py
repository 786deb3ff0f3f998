"""What is known about nixpkgs attributes, whether it comes from the bundled catalog or from Nix."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from autodev.core.errors import InputError

Refusal = Literal["unfree", "insecure"]  # why nixpkgs wants consent for a package


class UnknownPackageError(InputError):
    """This nixpkgs has no package for `word`, which is as the user wrote it."""

    def __init__(self, word: str, message: str) -> None:
        super().__init__(message)
        self.word = word


@dataclass(frozen=True)
class PackageInfo:
    """An attribute that exists and does not throw."""

    attr: str
    pname: str
    version: str
    systems: tuple[str, ...]
    unfree: tuple[str, ...] = ()  # names to allow before it evaluates: its own, and its dependencies' once known
    insecure: tuple[str, ...] = ()
    broken: bool = False
    main: str = ""
    description: str = ""  # from Nix only; the catalog's are in resolve/descriptions.py


class PackageSource(Protocol):
    def lookup(self, attrs: Collection[str], patterns: Collection[str] = ()) -> Mapping[str, PackageInfo]:
        """The usable packages among `attrs` and the attributes that match a pattern.

        A pattern is an optional package set and a POSIX regular expression for a whole name in it, with no dot of its
        own: `nodejs_[0-9]+`, `beam.interpreters.erlang_[0-9]+`.
        """

    def confirm(self, attrs: Collection[str]) -> Mapping[str, PackageInfo]:
        """As `lookup`, with what only a full evaluation shows: the dependencies' refusals and the exact systems."""

    def defined(self, attrs: Collection[str], patterns: Collection[str] = ()) -> Collection[str]:
        """As `lookup`, but only the names, and functions and package sets count too."""

    def why_not(self, attr: str) -> str:
        """What nixpkgs says when the attribute is used. Empty when it works, or when that is not known."""
