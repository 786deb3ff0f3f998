"""How far up the ladder a flake got, and what stopped it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto

from autodev.core.need import Evidence
from autodev.core.notice import Notice
from autodev.core.run import Failure, Run


class Rung(IntEnum):
    REJECTED = -1  # checked, and it is not Nix syntax or is not allowed
    UNCHECKED = 0
    PARSES = 1
    EVALUATES = 2
    COMPLETE = 3
    ENTERS = 4
    RUNS = 5

    def __str__(self) -> str:
        return self.name.lower()


class Origin(Enum):
    """Who wrote a flake, which decides how far it is trusted."""

    RULES = auto()
    MODEL = auto()  # allowed inputs only, no fetching, and its shellHook needs consent
    USER = auto()  # any inputs and imports, so it is checked beside the project's files


class Cause(StrEnum):
    NO_FLAKE = auto()
    SYNTAX = auto()
    FORBIDDEN = auto()
    NO_SHELL = auto()
    UNKNOWN_NAME = auto()
    REMOVED = auto()
    NOT_A_PACKAGE = auto()
    UNFREE = auto()
    INSECURE = auto()
    BROKEN = auto()
    UNSUPPORTED = auto()
    NO_FILE = auto()
    EVALUATION = auto()
    MISSING_NEED = auto()
    WRONG_VERSION = auto()
    EMPTY = auto()
    BUILD = auto()
    ENTER = auto()
    COMMAND = auto()


DRIFT = (Cause.MISSING_NEED, Cause.WRONG_VERSION)


@dataclass(frozen=True)
class Problem:
    cause: Cause
    message: str  # the cause in a few lines, with no trace and no store hash
    subject: str = ""  # the attribute, package, need or command at fault
    line: int | None = None
    output: str = ""  # the tail of what a failed command printed
    imported: str = ""  # the file at fault, where that is not flake.nix
    version: str = ""  # of the package at fault
    system: str = ""  # the one on which it happens, where that is not this one
    shell: str = ""  # the one at fault, where several were judged


class Lack(StrEnum):
    MISSING = auto()  # the shell lacks a package that nixpkgs has
    VERSION = auto()  # it holds another release line
    NO_PACKAGE = auto()  # no usable package is known for the name
    CONSENT = auto()  # the package is unfree or insecure, and was not allowed
    UNREADABLE = auto()  # a manifest could not be read, so its needs are unknown


@dataclass(frozen=True)
class Unmet:
    """A required need that a shell does not meet."""

    lack: Lack
    name: str
    evidence: Evidence
    notice: Notice  # the cause and the next step
    wanted: str | None = None  # the versions that would do
    found: str | None = None  # the version in the shell
    package: str | None = None  # the attribute that would meet it; None where autodev cannot
    shell: str = ""  # the one that lacks it, where several were judged


@dataclass(frozen=True)
class Held:
    """A package in an evaluated shell."""

    pname: str
    version: str
    main: str = ""
    direct: bool = True  # listed in the shell, rather than propagated, wrapped or part of stdenv


@dataclass(frozen=True)
class Verdict:
    rung: Rung
    problems: tuple[Problem, ...] = ()
    held: tuple[Held, ...] = ()  # in PATH order
    hook: str = ""  # the evaluated shellHook
    lock: str | None = None  # flake.lock, when the true inputs were used
    unmet: tuple[Unmet, ...] = ()  # those that autodev could meet are among the problems too
    warnings: tuple[Notice, ...] = ()
    run: Run | None = None  # if any steps were started
    failure: Failure | None = None  # what the output of a failed step says
    # Where several shells were judged, the verdict on each that the flake has. `held` and `hook` are the default's.
    shells: Mapping[str, Verdict] = field(default_factory=dict, hash=False)

    @property
    def usable(self) -> bool:
        """Whether this system's shell evaluates, whatever else fails."""
        return self.rung >= Rung.EVALUATES or bool(self.held)

    def has(self, *causes: Cause) -> bool:
        return any(problem.cause in causes for problem in self.problems)

    def reaches(self, target: Rung) -> bool:
        """A need that autodev cannot meet holds the rung at `evaluates`, and yet no better flake can be had."""
        if target <= Rung.EVALUATES:
            return self.rung >= target
        return self.rung >= Rung.EVALUATES and not self.problems
