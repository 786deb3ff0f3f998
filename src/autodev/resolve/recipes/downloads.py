"""Tools that download their own program: pointing them at nixpkgs' build, where that breaks nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from autodev.core.notice import Notice
from autodev.core.version import Constraint, parse_version, show_version
from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.tables import features


def point(draft: Draft, name: str, pick: Pick, row: Mapping[str, Any]) -> None:
    """Everywhere if nixpkgs has the project's release, and otherwise only on NixOS, if at all."""
    needs = [need for need in pick.want.required if name in need.values("feature")]
    wanted, found = [need.version for need in needs if need.version], pick.info.version
    if "same" in row and wanted and (line := _line(found, row["same"])) and _within(wanted, line):
        _everywhere(draft, pick, row, line)
        return
    line = _line(found, row.get("works", 0))
    usable = not line or all(each.both(line) for each in wanted)
    if usable and (linux := [each for each in pick.package.systems or draft.shell.systems if "linux" in each]):
        _on_nixos(draft, pick, row, linux)
        draft.notes.append(Notice("platforms.download-nixos", name=name, attr=pick.info.attr, found=found))
    elif wanted:
        fields = {"place": needs[0].evidence.place, "wanted": wanted[0].text}
        draft.warnings.append(Notice("platforms.download-other", name=name, found=found, **fields))
    draft.left_out.setdefault(
        draft.wants.leads[name], Notice("platforms.only-nixos" if usable else "platforms.own-download")
    )


def unlist(draft: Draft) -> None:
    """Keep off PATH what only NixOS uses. It would hide the host's browser, and Prisma's engines set variables."""
    for key in draft.picks.keys() & draft.left_out.keys():
        causes = (need.values("feature") for need in draft.picks[key].want.required)
        if all(any("download" in features()[name] for name in names) for names in causes):
            del draft.picks[key]
        else:
            del draft.left_out[key]


def _line(version: str, width: int) -> Constraint | None:
    return Constraint.pinned(show_version(parse_version(version)[:width]))


def _within(wanted: Sequence[Constraint], line: Constraint) -> bool:
    """Whether every version that the project may install is on this line."""
    return all((met := each.both(line)) is not None and met.spans == each.spans for each in wanted)


def _package(pick: Pick, row: Mapping[str, Any]) -> str:
    return text.package(".".join(filter(None, [pick.info.attr, row.get("part")])))


def _everywhere(draft: Draft, pick: Pick, row: Mapping[str, Any], line: Constraint) -> None:
    if row["same"] == 1 and pick.info.attr == pick.want.family.default:
        # The default moves on to the next release, and the project's does not.
        for info in draft.source.lookup([f"{pick.info.attr}_{pick.major}"]).values():
            pick.info, pick.package = info, replace(pick.package, attr=info.attr)
    package, pick.version = _package(pick, row), pick.version or line
    if "part" in row:
        pick.write(package)
    for variable, value in row.get("points", {}).items():
        written = package if value == "@package@" else text.string(value).replace("@package@", f"${{{package}}}")
        draft.set_variable(variable, written, pick)


def _on_nixos(draft: Draft, pick: Pick, row: Mapping[str, Any], linux: Sequence[str]) -> None:
    """The path goes through a variable, so that the hook is plain bash, which can be put into any flake."""
    holder = "NIXOS_" + re.sub(r"\W", "_", pick.want.family.name).upper()
    draft.set_variable(holder, _package(pick, row), replace(pick, package=replace(pick.package, systems=tuple(linux))))
    lines = [f'export {variable}="{value}"' for variable, value in row.get("points", {}).items()]
    lines += ['. "@package@/nix-support/setup-hook"'] * row.get("setup_hook", False)
    body = text.indent("\n".join(lines)).replace("@package@", f"${holder}")
    draft.shell.hook.append(f"if [ -e /etc/NIXOS ]; then\n{body}\nfi")
