"""Which part of the project each shell of an existing flake is for, and the one that `--shell` names."""

from dataclasses import replace

from autodev.core.errors import InputError
from autodev.core.notice import Notice
from autodev.core.settings import Declared
from autodev.core.shell import DEFAULT
from autodev.detect import parts
from autodev.flake import shells
from autodev.flake.render import heading
from autodev.flake.source import Flake
from autodev.flake.text import string
from autodev.repair.planner import Planner
from autodev.resolve.parts import spelt


def for_shells_of(flake: Flake, planner: Planner, *, judging: bool) -> Planner:
    """A planner for the flake's shells, or for the one in the settings."""
    chosen, names = planner.settings.shell, shells.names(flake)
    if chosen:
        _require(flake, chosen, names, planner)
    found = {}
    for name, folder in _folders(names - {DEFAULT}, planner).items():
        ours = heading(folder).strip() in flake.text
        if ours or judging or name == chosen:
            own = planner.settings.shells.get(name, Declared())
            found[name] = replace(own, folder=folder, inherits=ours)
    if found:
        planner = replace(planner, settings=replace(planner.settings, shells={**planner.settings.shells, **found}))
    return planner.of(chosen) if chosen else planner


def _folders(names: set[str], planner: Planner) -> dict[str, str]:
    """A shell that is named for a part's folder is that part's, even where all parts could share one."""
    if not names:
        return {}
    placed = {name: share.folder for name, share in planner.shares.items() if share.folder}
    free = sorted({*parts.folders(planner.project, planner.needs), *planner.project.parts} - {*placed.values()})
    found = {}
    for name in sorted(names - placed.keys()):
        same = [folder for folder in free if name in (spelt(folder), spelt(folder.rpartition("/")[2]))]
        if len(same) == 1:
            found[name] = same[0]
            free.remove(same[0])
    return found


def _require(flake: Flake, name: str, names: set[str], planner: Planner) -> None:
    """Refuses a name that the flake's text does not have. Where its shells' names are computed, Nix will tell."""
    names = names if any(shells.outputs_named(flake, ("devShells",))) else {DEFAULT}
    computed = any(spelling in file.text for file in flake.sources for spelling in (string(name), f" {name} ="))
    if names and name not in names and name != DEFAULT and not computed:
        code = "shells.unknown-part" if name in planner.shares else "shells.unknown"
        raise InputError(str(Notice(code, name=name, names=sorted(names))))
