"""Making a flake that was not just rendered follow a change of plan: which two shells to apply the difference of."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.core.shell import RUBY_INPUT, Package, Shell, release_of
from autodev.core.version import Constraint
from autodev.flake import arguments, difference, layout, shells
from autodev.flake.packages import Entry, entries
from autodev.flake.source import Flake
from autodev.repair.planner import Planner
from autodev.resolve import releases
from autodev.resolve.catalog import catalog
from autodev.resolve.names import program
from autodev.resolve.plan import Plan, Requirement
from autodev.resolve.recipes import android, services
from autodev.resolve.resolver import ASKED
from autodev.resolve.tables import table

REASON_START = 40  # characters, by which the rules' comment on a package is known


def follow(
    flake: Flake, planner: Planner, old: Plan, new: Plan, lacking: Collection[str] = (), gone: Collection[str] = ()
) -> difference.Edited:
    """`planner` made `old`. `lacking` are packages of `old` to put in all the same, and `gone` any to take out."""
    if android.SDK in lacking and arguments.of_calls(flake, android.FUNCTION):
        # The flake has an SDK, and lacks only some of its parts.
        wider = arguments.widened(flake, android.FUNCTION, new.shell.bindings[android.BINDING])
        rest = follow(wider, planner, old, new, [attr for attr in lacking if attr != android.SDK], gone)
        return replace(rest, done=(Notice("flake.changed", attr=android.SDK),) * (wider != flake) + rest.done)
    before = _as_it_stands(flake, planner, old.needs, lacking) if lacking else old.shell
    had, has = ({program(each.attr) for each in shell.packages} for shell in (before, new.shell))
    # What only comes along with a change neither displaces the flake's own version of it, nor takes that away.
    settled = [
        each.package
        for each in new.requirements
        if program(each.package.attr) not in had
        and each.package.attr not in lacking
        and (each.package in old.shell.packages or meets(flake, planner, each))
    ]
    ours = [each for each in before.packages if program(each.attr) in has or each.attr in gone or is_ours(flake, each)]
    # A plain package that is listed, and yet lacking, gives way to the toolchain of its name, with its other parts.
    listed = [entry.name for entry in entries(flake) if entry.mention]
    outdone = {program(each.attr) for each in new.shell.packages if each.attr in lacking and each.attr in listed}
    plain = dict.fromkeys([*gone, *(attr for attr in listed if program(attr) in outdone)])
    named = [Package(attr, "", "") for attr in plain if all(each.attr != attr for each in ours)]
    after = replace(new.shell, packages=[each for each in new.shell.packages if each.attr not in gone])
    return difference.apply(flake, replace(before, packages=[*ours, *settled, *named]), after, program)


def with_servers(edited: difference.Edited, planner: Planner, programs: Collection[str]) -> difference.Edited:
    """Gives `services` those of these programs that are servers, where the flake had only their packages."""
    flake, rows = edited.flake, table("features")["service"]
    unserved = {
        program(rows[name]["command"])
        for name in planner.plan.shell.servers
        if not any(re.search(rf"\bservers\.{name}\b", shell.arguments.file.text) for shell in shells.shells(flake))
    }
    if unserved.isdisjoint(programs):
        return edited
    before, after = (_as_it_stands(flake, planner, planner.plan.needs, e) for e in (unserved, unserved - {*programs}))
    held = {name: value for name, value in after.bindings.items() if name != services.BINDING} | before.bindings
    more = difference.apply(flake, replace(before, packages=after.packages, bindings=held), after, program)
    return difference.Edited(more.flake, edited.done + more.done, edited.refused + more.refused)


def _as_it_stands(flake: Flake, planner: Planner, needs: list[Need], lacking: Collection[str]) -> Shell:
    """The shell without these packages. Where one is to enter or leave an older release, it has the flake's line."""
    kept, planned = {}, {program(attr): attr for attr in lacking}
    for entry in entries(flake):
        name, info = program(entry.name), catalog().info(entry.name)
        moves = name in planned and name in releases.tools() and release_of(entry.name) + release_of(planned[name])
        if moves and info and (line := Constraint.pinned(info.version)):
            comment = layout.comment_after(entry.expr.file, entry.expr.node)
            reason = comment.text.lstrip("# ") if comment else ""
            ours = any(each.evidence.file and reason.startswith(f"{each.evidence.file} ") for each in needs)
            options = (("exact", info.version),) * (f"nix{release_of(entry.name)}" == RUBY_INPUT)
            kept[name] = Need(Naming.NIX, name, replace(ASKED, why=reason) if ours else ASKED, line, options=options)
    asked = tuple(word for word in planner.settings.with_packages if program(word) not in kept)
    without = (*planner.settings.without_packages, *(releases.current(e) for e in lacking if program(e) not in kept))
    settings = replace(planner.settings, with_packages=asked, without_packages=without)
    return planner.choosing(settings).resolve([*needs, *kept.values()]).shell


def meets(flake: Flake, planner: Planner, wanted: Requirement) -> bool:
    """Whether the flake lists this program wherever it is wanted, and only in versions that will do."""
    same = [entry for entry in entries(flake) if entry.mention and program(entry.name) == program(wanted.package.attr)]
    found = planner.packages.lookup([entry.name for entry in same])
    if not any(entry.name in found and (wanted.package.systems or not entry.within.conditional) for entry in same):
        return False
    return all(wanted.version.allows(info.version) for info in found.values()) if wanted.version else True


def is_ours(flake: Flake, package: Package) -> bool:
    """Whether the flake has the comment that the rules write beside this package."""
    return bool(package.reason) and any(f"# {package.reason[:REASON_START]}" in file.text for file in flake.sources)


def attr_of(entry: Entry, plan: Plan) -> str:
    """The package that an entry stands for, also behind a wrapper or a toolchain that the rules wrote."""
    planned = (each.attr for each in plan.shell.packages if each.expression == entry.expr.text)
    return entry.name if entry.mention else next(planned, entry.name)


def explained(done: Iterable[Notice], plan: Plan) -> Iterator[str]:
    """Each change, with the evidence for any package that it brought."""
    evidence = {each.package.attr: each.need.evidence for each in plan.requirements}
    for change in done:
        field = {"flake.added": "attr", "flake.replaced": "new"}.get(change.code)
        yield f"{change}: {evidence[change[field]]}" if field and change[field] in evidence else str(change)
