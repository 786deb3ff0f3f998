"""What the words given to `add` and `remove` mean for one flake, and which of them autodev.toml is to keep."""

from collections.abc import Sequence
from dataclasses import dataclass

from autodev.core.errors import InputError
from autodev.core.need import Need
from autodev.flake.packages import entries
from autodev.flake.source import Flake
from autodev.repair.following import attr_of
from autodev.repair.planner import Planner
from autodev.resolve import extensions, releases, wishes
from autodev.resolve.names import program


@dataclass(frozen=True)
class Choices:
    listed: list[str]  # the attributes that the shell lists now
    wanted: dict[str, Need]  # by the word that asks for each
    gone: list[str]  # the listed attributes to take out
    absent: list[str]  # names that the shell lacks, and that are no longer to be asked for
    added: tuple[str, ...]  # for `packages` in autodev.toml
    removed: tuple[str, ...]  # for `without`


def read_choices(flake: Flake, planner: Planner, add: Sequence[str], remove: Sequence[str]) -> Choices:
    """A plain `node` leaves an earlier `node@22` standing, and removing one of two versions leaves the other."""
    listed = [attr for entry in entries(flake) if (attr := attr_of(entry, planner.plan))]
    wanted = {word: wishes.wanted(word, planner.packages) for word in add}
    unwanted = list(dict.fromkeys(_unwanted(word, listed, planner) for word in remove))
    programs = list(map(program, wanted))
    if twice := [word for word in wanted if programs.count(program(word)) > 1]:
        raise InputError(f"{' and '.join(twice)} are the same program. Name it once.")
    chosen = set(map(program, planner.settings.with_packages))
    staying = {*programs, *(program(attr) for attr in listed if attr not in unwanted)}
    return Choices(
        listed,
        wanted,
        gone=[attr for attr in unwanted if attr in listed],
        absent=[name for name in unwanted if name not in listed],
        added=(
            *(e for e in wanted if wishes.names_a_version(e) or program(e) not in chosen),
            *_kept(unwanted, planner),
        ),
        removed=tuple(releases.current(attr) for attr in unwanted if program(attr) not in staying),
    )


def _kept(unwanted: list[str], planner: Planner) -> list[str]:
    """The server, where only an extension that now goes had asked for it."""
    asking = [e.need.name for e in planner.plan.choices if e.package and program(e.package.attr) == "postgresql"]
    orphaned = asking and all(name in unwanted and extensions.requested(name) for name in asking)
    return ["postgresql"] if orphaned and "postgresql" not in map(program, unwanted) else []


def _unwanted(word: str, listed: list[str], planner: Planner) -> str:
    """What the shell lacks may still be removed from the plan, so that `check` stops asking for it."""
    if extensions.requested(word) and word in planner.settings.with_packages:
        return word
    try:
        return wishes.unwanted(word, listed, planner.packages)
    except wishes.UnclearNameError as error:
        plan = planner.plan
        planned = [*(e.attr for e in plan.shell.packages), *(e.name for e in plan.unmet), *(planner.stale or ())]
        if error.ambiguous or program(word) not in {*map(program, planned)} - {*map(program, listed)}:
            raise
        return wishes.name_of(word)
