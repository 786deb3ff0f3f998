"""`autodev add` and `autodev remove`: propose a change, show its diff, apply it, and take it back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autodev.commands import config, files
from autodev.commands.choices import Choices, read_choices
from autodev.commands.request import Request, for_own_flake
from autodev.core.errors import AutodevError, InputError
from autodev.core.need import Need, Weight
from autodev.core.notice import Notice, worded
from autodev.core.shell import DEFAULT, Shell
from autodev.core.step import Step
from autodev.core.verdict import DRIFT, Lack, Origin, Rung, Verdict
from autodev.core.version import parse_version, show_version
from autodev.flake import shells
from autodev.flake.mentions import shell_mentions
from autodev.flake.source import MAIN, Flake
from autodev.nix.evaluate import Scope
from autodev.repair import following, solve
from autodev.repair.candidate import USER, Candidate
from autodev.repair.planner import Planner
from autodev.resolve import wishes
from autodev.resolve.names import program
from autodev.resolve.plan import Plan, Requirement
from autodev.verify.verifier import Verifier

# The text of each file before and after. None is no file.
Applied = Mapping[str, tuple[str | None, str | None]]
# An edit that was refused for one of these reasons has not made the change that was asked for.
FATAL = ("flake.cannot_add", "flake.cannot_remove", "flake.cannot_replace")


class ChangeError(AutodevError):
    """The change cannot be made, or would leave the shell worse."""

    def __init__(self, cause: object) -> None:
        self.cause = f"{str(cause).rstrip('. ')}."
        super().__init__(f"{self.cause} Nothing was changed.")


class BrokenFlakeError(ChangeError):
    """The flake failed before the change too."""


@dataclass(frozen=True)
class Proposal:
    root: Path
    before: Flake
    after: Flake
    verdict: Verdict
    descriptions: tuple[str, ...]  # "added ffmpeg", "replaced nodejs_20 with nodejs_22"
    added: tuple[str, ...] = ()  # the choices to record
    removed: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[Notice, ...] = ()  # things to do next, such as how to start a service
    needs: tuple[Need, ...] = ()  # those that a run found, to record too
    held: tuple[str, ...] = ()  # the words that were asked for, each with the version that the shell has for it
    shell: Shell | None = None  # the one whose own choices they are; None is the whole project
    steps: tuple[Step, ...] = ()  # those that a model chose, to record too

    @property
    def diff(self) -> str:
        return files.diff(self.before, self.after)


@dataclass(frozen=True)
class _Change:
    """What was done to one shell."""

    flake: Flake
    plan: Plan
    choices: Choices
    wanted: dict[str, Requirement]  # by the word that asks for each
    done: tuple[str, ...]
    refused: tuple[Notice, ...]  # the lesser parts that could not be made


def propose(job: Request, add: Sequence[str] = (), remove: Sequence[str] = (), start: Flake | None = None) -> Proposal:
    """Adding a version, as in `node@22`, replaces the one that the shell has. All of the change is made, or none.

    `start` stands in for the flake on disk. Raises wishes.UnclearNameError, which holds candidates, or ChangeError.
    """
    if not add and not remove:
        raise InputError("Name at least one package, such as ffmpeg or node@22.")
    flake = start or files.load(job.project.root)
    if flake.main.root.has_error:
        raise BrokenFlakeError(f"{MAIN} is not valid Nix. Run `autodev fix` first")
    old, verifier = for_own_flake(job, flake)

    def edit(planner: Planner) -> tuple[Candidate, Planner, list[_Change]]:
        changes = _in_each_shell(flake.at(planner.name), planner, add, remove)
        verifier.scope = Scope(edited=True, added=_plainly_added(planner.plan, changes))
        return *_edited(planner, changes), changes

    with verifier.predicting(lambda: edit(old.from_catalog())[0].to_verify):
        edited, new, changes = edit(old)
        wanted = {word: found for each in reversed(changes) for word, found in each.wanted.items()}
        outcome = solve.settle(edited, new, verifier, admit=bool(wanted))
    best, plan = outcome.best or edited, edited.plan
    _require_no_worse(best.verdict, changes, outcome.advice, Candidate(flake, Origin.USER, USER, old.plan), verifier)

    warnings = [*(notice for each in changes for notice in each.refused), *outcome.advice]
    for each in changes:
        name = each.plan.shell.name
        warnings += _losses(best.flake.at(name), old.plan.shells[name], each.choices)
    if best.verdict.rung is Rung.UNCHECKED:
        warnings.append(Notice("repair.change-unchecked", cause=str(old.connection.outage or "")))
    known = [*old.plan.warnings, *(each.notice for each in old.plan.unmet)]
    warnings += [e for e in (*plan.warnings, *(each.notice for each in plan.unmet)) if e not in known]
    said = tuple(each.strip() for each in worded([*warnings, *(each.message for each in best.verdict.problems)]))
    notes = tuple(note for note in plan.notes if note not in old.plan.notes)
    held = tuple(map(_as_held, wanted, wanted.values()))
    made = Proposal(
        job.project.root, flake, best.flake, best.verdict, best.fixes, *_recorded(changes), said, notes, held=held
    )
    return replace(made, shell=plan.shell if old.is_one_of_several else None)


def apply(proposal: Proposal) -> Applied:
    """Writes the flake and records the choices, or does neither. The result is plain data, which `revert` takes."""
    root = proposal.root
    applied = files.to_write(root, proposal.before, proposal.after, proposal.verdict.lock)
    if proposal.added or proposal.removed or proposal.needs or proposal.steps:
        old = files.read(root, config.PROJECT_FILE)
        choices = proposal.added, proposal.removed, proposal.needs
        new = config.with_recorded(root, *choices, shell=proposal.shell, steps=proposal.steps)
        if new != old:
            applied[config.PROJECT_FILE] = old, new
    files.replace(root, applied)
    return applied


def revert(root: Path, applied: Applied) -> None:
    """Refuses if any of the files has been edited since."""
    files.replace(root, {path: (new, old) for path, (old, new) in applied.items()})


def _requirement(word: str, need: Need, plan: Plan) -> Requirement:
    """The package that the plan chose for a word, if it is what was asked for."""
    asked = [each for each in plan.choices if each.need.evidence.weight is Weight.USER]
    choice = next(each for each in asked if program(each.need.name) == program(word))
    if choice.package is None:
        raise ChangeError(f"{word} {choice.remark}")
    found = next(each for each in plan.requirements if each.package.attr == choice.package.attr)
    outside = need.version and not need.version.pin and not need.version.allows(found.package.version)
    on_line = found.version is not None or (not need.version and found.package.attr == wishes.name_of(word))
    if wishes.names_a_version(word) and (outside or not on_line):
        refusals = (e for e in plan.unmet if e.lack is Lack.CONSENT and program(e.name) == program(word))
        cure = next((each.notice["cure"] for each in refusals), f"The nearest is {found.package.attr}")
        raise ChangeError(f"{word} cannot be had from this flake's nixpkgs. {cure}")
    return found


def _as_held(word: str, found: Requirement) -> str:
    """`node@22` for `node@22.11.0`, where the shell has another patch of that line."""
    name, _, asked = word.partition("@")
    pin, version = parse_version(asked), parse_version(found.package.version)
    if not found.version or not found.version.pin or version[: len(pin)] == pin:
        return word
    return f"{name}@{show_version(found.version.spans[0].low)}"


def _in_each_shell(flake: Flake, planner: Planner, add: Sequence[str], remove: Sequence[str]) -> list[_Change]:
    """Each change is made to the flake of the one before.

    What is asked of the whole project reaches the default shell and those of its parts, unless a part says otherwise.
    """
    if not planner.plan.parts:
        return [_changed(flake, planner, add, remove)]
    shares = planner.choosing(config.with_choices(planner.settings, add, remove)).shares
    changes: list[_Change] = []
    unlisted: dict[str, wishes.UnclearNameError] = {}
    found: set[str] = set()
    for name, share in planner.shares.items():
        if name != DEFAULT and not (share.folder and shells.shells(flake.at(name))):
            continue
        one, going = planner.of(name), []
        settings = shares[name].settings if name in shares else config.with_choices(one.settings, add, remove)
        for word in (word for word in remove if word in settings.without_packages):
            try:
                read_choices(flake.at(name), one, (), [word])
                going.append(word)
            except wishes.UnclearNameError as error:
                unlisted.setdefault(word, error)
        changes.append(_changed(flake.at(name), one, [word for word in add if word in settings.with_packages], going))
        flake, found = changes[-1].flake, found | {*going}
    if unknown := next((error for word, error in unlisted.items() if word not in found), None):
        raise unknown
    return changes


def _recorded(changes: list[_Change]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    added = dict.fromkeys(word for each in changes for word in each.choices.added)
    return tuple(added), tuple(dict.fromkeys(word for each in changes for word in each.choices.removed))


def _edited(old: Planner, changes: list[_Change]) -> tuple[Candidate, Planner]:
    """The flake with every change, and a planner that has the new choices."""
    new, plan = old.choosing(config.with_choices(old.settings, *_recorded(changes))), old.plan
    for each in changes:
        plan = plan.with_shell(each.plan) if plan.parts else each.plan
    new.plan = plan
    fixes = [
        Notice("shells.fix", name=e.plan.shell.name, fix=fix) if plan.parts else fix for e in changes for fix in e.done
    ]
    return Candidate(changes[-1].flake.at(old.name), Origin.USER, USER, plan, fixes=tuple(map(str, fixes))), new


def _plainly_added(old: Plan, changes: list[_Change]) -> tuple[str, ...] | None:
    """The names of the new packages. None where more has changed than a list of nixpkgs' own packages."""
    pnames: set[str] = set()
    for each in changes:
        before, after = old.shells[each.plan.shell.name].shell, each.plan.shell
        known = {requirement.package: requirement.pnames for requirement in each.plan.requirements}
        new = {*after.packages} - {*before.packages} | {wanted.package for wanted in each.wanted.values()}
        if replace(before, packages=after.packages) != after or any(e.expression or e not in known for e in new):
            return None
        pnames = pnames.union(*(known[package] for package in new))
    return tuple(sorted(pnames))


def _changed(flake: Flake, old: Planner, add: Sequence[str], remove: Sequence[str]) -> _Change:
    choices = read_choices(flake, old, add, remove)
    planner = old.choosing(config.with_choices(old.settings, choices.added, choices.removed))
    new = planner.plan
    wanted = {word: _requirement(word, need, new) for word, need in choices.wanted.items()}
    for package in new.shell.packages:
        if package.attr in choices.removed and following.is_ours(flake, package):
            raise ChangeError(f"{package.attr} comes with another of the shell's packages, so it cannot go by itself")
    unmet = {program(each.package.attr) for each in wanted.values() if not following.meets(flake, old, each)}
    lacking = [e.attr for e in old.plan.shell.packages if program(e.attr) in unmet and e.attr not in choices.listed]
    edited = following.follow(flake, old, old.plan, new, lacking, choices.gone)
    edited = following.with_servers(edited, planner, [program(each.package.attr) for each in wanted.values()])
    if fatal := [each for each in edited.refused if each.code in FATAL]:
        raise ChangeError(fatal[0])
    absent = [f"{name} was not in the shell's lists, and is no longer asked for" for name in choices.absent]
    return _Change(edited.flake, new, choices, wanted, (*absent, *map(str, edited.done)), edited.refused)


def _require_no_worse(
    verdict: Verdict, changes: list[_Change], advice: Sequence[Notice], start: Candidate, verifier: Verifier
) -> None:
    """Raises unless the shell has what was asked for, and nothing is wrong that was not wrong before."""
    wanted = {
        (name, e.package.attr) for each in changes for e in each.wanted.values() for name in ("", each.plan.shell.name)
    }
    if failed := [each for each in verdict.unmet if (each.shell, each.package) in wanted]:
        raise ChangeError(f"The edit did not take effect. {failed[0].notice}")
    if not (faults := [problem for problem in verdict.problems if problem.cause not in DRIFT]):
        return
    before = verifier.verify(start.flake, start.origin, start.plan)
    known = {(problem.cause, problem.subject) for problem in before.problems}
    if verdict.held and all((problem.cause, problem.subject) in known for problem in faults):
        return
    # Taking a package out of a broken shell may be the first step in mending it.
    if not before.usable and not wanted and verdict.rung >= before.rung:
        return
    refusal = f"Nix refused the result: {faults[0].message.rstrip('.')}."
    if not before.usable:
        raise BrokenFlakeError(f"{refusal} The flake failed before this change too; run `autodev fix` first")
    raise ChangeError(" ".join([refusal, *worded(advice)]))


def _losses(flake: Flake, old: Plan, choices: Choices) -> list[Notice]:
    """Where the flake or the project still uses what was taken out."""
    used = {each.attr: each.expr.place for each in reversed(shell_mentions(flake)) if each.attr in choices.gone}
    needed = {
        each.package.attr: each.need.evidence
        for each in reversed(old.choices)
        if each.package
        and each.need.evidence.weight is not Weight.USER
        and program(each.package.attr) in map(program, choices.removed)
    }
    return [
        *(Notice("repair.still-used", place=place, attr=attr) for attr, place in used.items()),
        *(Notice("repair.still-needed", attr=attr, evidence=evidence) for attr, evidence in needed.items()),
    ]
