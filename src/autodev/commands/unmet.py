"""A need that is not met, as plain data for the results of every command."""

from collections.abc import Iterable
from dataclasses import dataclass

from autodev.core.verdict import Unmet


@dataclass(frozen=True)
class UnmetNeed:
    """A required need that the shell does not meet."""

    name: str
    lack: str  # missing, version, no_package, consent or unreadable
    wanted: str | None  # the versions that would do
    found: str | None  # the version in the shell; None when it is not there at all
    package: str | None  # the attribute that would meet the need; None where autodev cannot
    file: str
    line: int | None
    message: str
    shell: str = ""  # the one that lacks it, where several were judged


def described(unmet: Iterable[Unmet]) -> list[UnmetNeed]:
    return [
        UnmetNeed(
            e.name, str(e.lack), e.wanted, e.found, e.package, e.evidence.file, e.evidence.line, str(e.notice), e.shell
        )
        for e in unmet
    ]
