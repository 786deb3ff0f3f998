"""What the rows of the tables of features put into a shell."""

import re
from collections.abc import Mapping
from typing import Any

from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.core.verdict import Lack, Unmet
from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.recipes import downloads
from autodev.resolve.tables import features

QT = ("qt5", "qt6", "kdePackages")


def apply(draft: Draft, *, plain: bool) -> None:
    shell = draft.shell
    for name, need in draft.wants.features.items():
        row = features()[name]
        if "absent" in row:
            _absent(draft, name, need, row["absent"])
        pick = draft.picks.get(draft.wants.leads.get(name, ""))
        if name in draft.wants.leads and not pick:
            continue  # its package was refused or left out
        if pick and "download" in row:
            downloads.point(draft, name, pick, row["download"])
        elif pick:
            _set_up(draft, name, pick, row, plain=plain)
        flags = [*shell.hardening_disable, *row.get("hardening_disable", [])]
        shell.hardening_disable = ["all"] if "all" in flags else list(dict.fromkeys(flags))
        if "hardening_disable" in row:
            shell.reasons.setdefault("hardeningDisable", need.evidence.reason)
        shell.hook += [entry for entry in row.get("hook", []) if entry not in shell.hook]
        draft.notes += [Notice(f"platforms.{row['note']}")] if "note" in row else []
    downloads.unlist(draft)


def _absent(draft: Draft, name: str, need: Need, row: Mapping[str, str]) -> None:
    notice = Notice("platforms.absent", title=row["title"], evidence=need.evidence, source=row["source"], name=name)
    draft.lacks(need, Unmet(Lack.NO_PACKAGE, name, need.evidence, notice), row.get("pnames", "").split())
    draft.wants.remarks[need] = Notice("platforms.not-supplied")


def _set_up(draft: Draft, name: str, pick: Pick, row: Mapping[str, Any], *, plain: bool) -> None:
    if "override" in row and not plain:
        binding = re.sub(r"-(.)", lambda letter: letter[1].upper(), name)
        draft.bind(pick, binding, f"{pick.text}.override {text.attrset([row['override']])}")
    if pick.info.unfree:
        draft.shell.unfree = sorted({*draft.shell.unfree, *row.get("unfree", "").split()})
    for variable, value in row.get("env", {}).items():
        draft.set_variable(variable, re.sub(r"@(\w+)@", lambda hole: _filled(draft, pick, hole[1]), value), pick)


def _filled(draft: Draft, pick: Pick, hole: str) -> str:
    """The Nix text for `@hole@` in a row's variable."""
    package_set = pick.info.attr.rpartition(".")[0]
    if hole == "modules":
        modules = [each for each in draft.picks.values() if each.info.attr.partition(".")[0] in QT]
        listed = ((each.text, each.package.systems) for each in modules if each.package.library)
        found = text.conditional_listing(listed, draft.shell.systems)
        return "(\n" + text.indent(found) + "\n)" if "optionals" in found else found
    return pick.text if hole == "package" else text.package(package_set or "cudaPackages")


def cross_prefixes(draft: Draft) -> None:
    """Give a cross compiler's programs the prefix by which the project calls them, where nixpkgs has another."""
    for pick in draft.picks.values():
        own = pick.info.pname.removesuffix("-gcc-wrapper")
        called = {need.name.removesuffix("-gcc") for need in pick.want.required if need.name.endswith("-gcc")}
        if pick.info.attr.startswith("pkgsCross.") and (others := sorted(called - {own})):
            links = "\n".join(f'  ln -s "$program" "{other}\'\'${{program#{own}}}"' for other in others)
            fields = [
                f"inherit ({pick.text}) pname version;",
                f"paths = [ {pick.text} ];",
                "postBuild = " + text.script(['cd "$out/bin"', f"for program in {own}-*; do", links, "done"]) + ";",
            ]
            draft.bind(pick, own.partition("-")[0] + "Gcc", f"pkgs.symlinkJoin {text.attrset(fields)}")
