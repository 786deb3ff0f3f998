"""One step of a project's workflow: a command that installs its dependencies, builds it or tests it."""

from dataclasses import dataclass
from enum import StrEnum

from autodev.core.need import Evidence
from autodev.core.shell import DEFAULT


class Phase(StrEnum):
    """What a step is for. The members are in the order in which the phases run."""

    INSTALL = "install"
    BUILD = "build"
    TEST = "test"


@dataclass(frozen=True)
class Step:
    """A command to run in the shell, and where the project says so."""

    phase: Phase
    command: str
    """One bash command line, which sets any variables that it needs."""
    folder: str
    """Where it runs, from the top of the project. The top itself is the empty string."""
    evidence: Evidence
    shell: str = DEFAULT
    """The one that it runs in."""
