"""Rules for the shape of a flake: its syntax, its frame and the place of its shell."""

import re
from dataclasses import replace

from autodev.core.notice import Notice
from autodev.core.shell import DEFAULT, OLDER_SET
from autodev.core.verdict import Cause, Rung
from autodev.flake import edit
from autodev.flake.inputs import inputs
from autodev.flake.outputs import expose
from autodev.flake.packages import entries
from autodev.flake.source import Flake, UnsafeEditError
from autodev.repair.candidate import Candidate
from autodev.repair.planner import Planner
from autodev.repair.policy import Proposals, Rule, for_whole_flake
from autodev.repair.rules import structure
from autodev.repair.rules.structure.draft import Draft
from autodev.repair.rules.structure.slips import mend_syntax
from autodev.resolve import releases
from autodev.verify import unwanted

OTHER_INPUTS = {"flake-utils": "github:numtide/flake-utils", "rust-overlay": "github:oxalica/rust-overlay"}


@for_whole_flake
def punctuation(candidate: Candidate, _: Planner) -> Proposals:
    """Commas, semicolons, quotes and brackets, where no word has to go."""
    for file in candidate.flake.sources if candidate.verdict.has(Cause.SYNTAX) else ():
        text, done = mend_syntax(file.text) if file.root.has_error else (file.text, [])
        if done and re.findall(r"\w+", text) == re.findall(r"\w+", file.text):
            yield candidate.fixed(candidate.flake.with_texts({file.path: text}), done)


@for_whole_flake
def default_shell(candidate: Candidate, planner: Planner) -> Proposals:
    """Puts the shell where `nix develop` looks for it."""
    if candidate.flake.shell != DEFAULT:
        return
    try:
        if candidate.verdict.has(Cause.NO_SHELL) and (exposed := expose(candidate.flake, planner.connection.system)):
            yield candidate.fixed(exposed[0], [exposed[1]])
    except UnsafeEditError as error:
        yield Notice("repair.by-hand", task=error)


def frame(candidate: Candidate, planner: Planner) -> Proposals:
    """Every fix that the text of a model's flake calls for by itself."""
    if candidate.verdict.rung < Rung.COMPLETE:
        yield from _fixed(candidate, structure.fix_structure(_draft(candidate, planner)))


def trim(candidate: Candidate, planner: Planner) -> Proposals:
    """The last resorts for a model's flake, most of which take something out."""
    draft, verdict = _draft(candidate, planner), candidate.verdict
    if verdict.rung < Rung.EVALUATES:
        yield from _fixed(candidate, structure.trim_refused(draft, verdict))
    if verdict.rung == Rung.EVALUATES:
        yield from _fixed(candidate, structure.name_pkgs(draft))
    yield from _fixed(candidate, structure.drop_hook(draft, verdict))


def prepared(candidate: Candidate, planner: Planner) -> Candidate:
    """A model's flake as it is first checked. That check would otherwise download whichever old nixpkgs it names.

    With no check to come, this is the only chance for the other fixes too.
    """
    first = structure.fix_branch if planner.connection.nix else structure.fix_structure
    fixed = next(_fixed(candidate, first(_draft(candidate, planner))), candidate)
    assert isinstance(fixed, Candidate)
    return replace(_without_unwanted(fixed, planner), parent=None)


def heeding_the_user(rule: Rule) -> Rule:
    """The rule, and then without any package that the user left out or did not allow."""

    def heeding(candidate: Candidate, planner: Planner) -> Proposals:
        for proposal in rule(candidate, planner):
            yield proposal if isinstance(proposal, Notice) else _without_unwanted(proposal, planner)

    return heeding


def _without_unwanted(candidate: Candidate, planner: Planner) -> Candidate:
    flake, done = candidate.flake, []
    for each in () if flake.main.root.has_error else unwanted.find(flake, planner.packages, planner.consent):
        try:
            flake = edit.remove(flake, [entry.expr for entry in entries(flake) if entry.name == each.attr])
        except UnsafeEditError:
            continue
        done.append(f"removed {each.attr}: {each.why}")
    if not done:
        return candidate
    return replace(candidate.fixed(flake, done), latest_fixes=(*candidate.latest_fixes, *done), parent=candidate.parent)


def _fixed(candidate: Candidate, fix: structure.Fix | None) -> Proposals:
    if fix:
        yield candidate.fixed(Flake(fix.text), fix.descriptions)


def _draft(candidate: Candidate, planner: Planner) -> Draft:
    renamed = {name: url for name, url in inputs(candidate.flake).items() if url in OTHER_INPUTS.values()}
    older = {name: url for name, url in inputs(candidate.flake).items() if re.fullmatch(f"nix{OLDER_SET}", name)}
    renamed |= {name: url for name, url in older.items() if url in releases.urls()}
    renamed |= {each.name: each.url for each in candidate.plan.shell.inputs if each.packages}
    allowed = {**renamed, "nixpkgs": candidate.plan.shell.nixpkgs, **OTHER_INPUTS}
    return Draft(candidate.text, allowed, planner.connection.system)
