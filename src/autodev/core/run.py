"""What happened when steps ran in a shell, and whose fault a failure is."""

from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from autodev.core.need import Need
from autodev.core.step import Step


@dataclass(frozen=True)
class Ran:
    """A step that was started."""

    step: Step
    status: int | None  # None when it was ended before it finished
    seconds: float
    output: str  # the end of what it printed, with secrets blanked: long enough to find a cause in, too long to show
    timed_out: bool = False
    # The line which shows that no test ran, in this step or an earlier one. With it, status 0 is no pass.
    idle: str = ""

    @property
    def passed(self) -> bool:
        return self.status == 0 and not self.idle


@dataclass(frozen=True)
class Run:
    """The steps that were started, in order. Only the last can have failed."""

    ran: tuple[Ran, ...] = ()
    log: Path | None = None

    @property
    def passed(self) -> int:
        return sum(each.passed for each in self.ran)

    @property
    def failed(self) -> Ran | None:
        return self.ran[-1] if self.ran and not self.ran[-1].passed else None


class Blame(StrEnum):
    SHELL = auto()  # it lacks a program, a library, a version or a server
    PROJECT = auto()  # its own test fails, or its code does not compile
    NETWORK = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Failure:
    """What the output of a failed step says."""

    blame: Blame
    line: str = ""  # the line of output that decided the blame, if one did
    needs: tuple[Need, ...] = ()  # when the shell is blamed, or else a guess
