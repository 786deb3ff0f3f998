"""What is run in a shell to prove it, and where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autodev.core.need import Evidence, Weight
from autodev.core.shell import DEFAULT
from autodev.core.step import Phase, Step

if TYPE_CHECKING:
    from autodev.llm.base import Reply
    from autodev.verify.places import Scratch
    from autodev.verify.servers import Servers


@dataclass(frozen=True)
class Proof:
    steps: tuple[Step, ...]
    copy: Scratch | None = None  # None is the project's own folder, as for `--run`
    servers: Servers | None = None  # None starts none
    replies: Sequence[tuple[str, Reply]] = ()  # of the models that were asked to choose the steps, with their names


def given_steps(commands: Sequence[str], shell: str = DEFAULT) -> tuple[Step, ...]:
    """The commands of `--run`."""
    evidence = Evidence("--run", None, "names it", Weight.USER, "user")
    return tuple(Step(Phase.TEST, command, "", evidence, shell) for command in commands)
