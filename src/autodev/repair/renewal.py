"""Making the lines that autodev wrote in a flake follow the project: the shell of those lines, against the plan's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from autodev.core.notice import Notice
from autodev.core.shell import DEFAULT, SYSTEMS, Shell
from autodev.flake import beside, difference, outputs, reading, shells
from autodev.flake.difference import Edited
from autodev.flake.hook import OWN_START
from autodev.flake.render import render
from autodev.flake.source import MAIN, Flake, UnsafeEditError
from autodev.flake.spelling import free_names
from autodev.flake.tidy import laid_out
from autodev.repair.authorship import Authorship, is_choice, is_reason
from autodev.repair.planner import Planner
from autodev.resolve.names import program
from autodev.resolve.plan import Plan


def up_to_date(flake: Flake, planner: Planner, plan: Plan) -> Edited:
    """What autodev wrote in a flake, brought to what it would write for this plan. Any other flake stays as it is."""
    held = reading.read_all(flake) if flake.text != render(plan.shell) else None
    reasons = [package.reason for shell in (held.every if held else ()) for package in shell.packages]
    if not held or (reasons and not any(is_reason(each) or is_choice(each) for each in reasons)):
        return Edited(flake, (), ())
    # A part that is gone leaves the plan of an empty shell. Any other shell that the plan lacks is a person's.
    gone = [each for each in held.others if each.folder and each.name not in plan.shells and not planner.whole]
    plans = {each.name: Plan(Shell(held.nixpkgs, name=each.name), plan.source) for each in gone} | plan.shells
    now, done, refused = flake, list[Notice](), list[Notice]()
    for name, each in plans.items():
        edited = _in_shell(now.at(name), planner, each, stays=name in plan.shells)
        told = [Notice("shells.fix", name=name, fix=e) if len(plans) > 1 else e for e in edited.done]
        now, done, refused = edited.flake.at(flake.shell), [*done, *told], [*refused, *edited.refused]
    if _is_untouched(flake, held, planner, plans):  # so its order and layout follow too
        now, refused = beside.settled(now.with_texts({MAIN: render(plan.shell)}), flake, plan.shell, plan.shell), []
    return Edited(now, tuple(done or [Notice("upkeep.reworded")] * (now.text != flake.text)), tuple(refused))


def _is_untouched(flake: Flake, held: Shell, planner: Planner, plans: dict[str, Plan]) -> bool:
    if any(each.name not in plans for each in held.every) or planner.is_one_of_several:
        return False
    # Systems that differ from the usual ones were chosen, in the settings or else in the flake.
    if held.systems != SYSTEMS and planner.settings.systems == SYSTEMS:
        return False
    judged = [Authorship(each, plans[each.name], planner.project) for each in held.every]
    written = render(replace(judged[0].ours, others=[each.ours for each in judged[1:]]))
    return _unwrapped(written) == _unwrapped(flake.text) and not any(each.deleted for each in judged)


def _in_shell(flake: Flake, planner: Planner, plan: Plan, *, stays: bool) -> Edited:
    """Makes a shell that the flake lacks. One that does not stay goes, unless it holds something of a person's."""
    new, done = plan.shell, list[Notice]()
    try:
        if not shells.shells(flake):
            flake = laid_out(flake, outputs.with_shell(flake.at(DEFAULT), new.name, new.folder)).at(new.name)
            done.append(Notice("upkeep.shell_added", name=new.name))
        if not (held := reading.read(flake)):
            return Edited(flake, (), ())
        before, left_out = _settled(flake, Authorship(held, plan, planner.project))
        edited = difference.apply(flake, before, new, program)
        if not stays and reading.is_empty(edited.flake):
            removed = Notice("upkeep.shell_removed", name=new.name)
            return Edited(laid_out(edited.flake, outputs.without_shell(edited.flake, new.name)), (removed,), ())
    except UnsafeEditError as error:
        return Edited(flake, (), (Notice("upkeep.cannot_shell", name=new.name, reason=str(error)),))
    return Edited(edited.flake, (*done, *edited.done), (*edited.refused, *left_out))


def _unwrapped(text: str) -> str:
    """An earlier version broke this line at another width."""
    return re.sub(r"Predicate =\s+pkg:", "Predicate = pkg:", text)


def _settled(flake: Flake, authorship: Authorship) -> tuple[Shell, list[Notice]]:
    """autodev's part of the shell, with the plan's own for what a person has decided, so that this does not differ."""
    ours, held, new = authorship.ours, authorship.held, authorship.planned
    theirs = {program(each.attr) for each in authorship.their_packages} - {program(each.attr) for each in ours.packages}
    spelt = {each.expression for each in authorship.their_packages} - {None}
    packages = [each for each in new.packages if program(each.attr) in theirs or each.expression in spelt]
    # A person's `jdk21` is no reason to bind the plan's `jdk`, or to point JAVA_HOME at it.
    unbound = {each.expression or "" for each in packages} - held.bindings.keys()
    remarks = re.findall(r"(?m)^[ \t]*#[ \t]*(.*?)\s*$", flake.text)
    commented = [name for name in new.env if any(re.match(rf"(env\.)?{name} ?=", each) for each in remarks)]
    absent = [name for name in new.env if name not in held.env and name in (*commented, *authorship.deleted)]
    env = {
        name: value
        for name, value in new.env.items()
        if name not in ours.env and (name in held.env or name in absent or unbound & {*free_names(value)})
    }
    hook = [each for each in new.hook if each not in ours.hook and _is_adapted(each, authorship.their_hook)]
    before = replace(ours, packages=[*ours.packages, *packages], env=ours.env | env, hook=[*hook, *ours.hook])
    before.reasons = ours.reasons | {name: why for name, why in new.reasons.items() if name in env}
    kept = (held.bindings.keys() & new.bindings.keys()) - ours.bindings.keys()
    before.bindings = ours.bindings | {name: new.bindings[name] for name in kept | (unbound & new.bindings.keys())}
    told = [Notice("upkeep.left_out", name=name) for name in absent if name not in commented]
    own = [line.strip() for each in hook if each.startswith(OWN_START) for line in each.split("\n")[1:-1]]
    return before, told + [Notice("upkeep.own_edited")] * any(line not in flake.text for line in own)


def _is_adapted(entry: str, theirs: Iterable[str]) -> bool:
    """Whether half of an entry's lines are among a person's, even if commented out."""
    if entry.startswith(OWN_START):
        return OWN_START in theirs
    lines = {line.strip("# ") for line in entry.split("\n") if " " in line.strip()}
    return bool(lines) and 2 * len(lines & {line.strip("# ") for line in theirs}) >= len(lines)
