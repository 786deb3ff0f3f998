"""Rules that change the plan, and then make the flake follow it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from autodev.core.need import Naming, Need, recorded
from autodev.core.notice import Notice
from autodev.core.run import Blame
from autodev.core.verdict import Rung
from autodev.core.version import Constraint, Span, parse_version, show_version
from autodev.flake.render import rendered
from autodev.repair.candidate import Candidate
from autodev.repair.planner import Planner
from autodev.repair.policy import POLICIES, Proposals, for_whole_flake
from autodev.resolve.families import families
from autodev.resolve.plan import Plan

MAX_STEPS_DOWN = 3


@for_whole_flake
def confirm_packages(candidate: Candidate, planner: Planner) -> Proposals:
    """Plans again from each package's full evaluation, which alone shows an insecure or missing dependency."""
    if candidate.verdict.rung >= Rung.EVALUATES or not planner.connection.nix:
        return
    plan, confirmed = candidate.plan, set[str]()
    while new := {package.attr for package in plan.packages} - confirmed:
        planner.progress.step("Evaluating each package on its own")
        planner.packages.confirm(new)
        plan, confirmed = planner.resolve(plan.needs), confirmed | new
    yield candidate.fixed(rendered(plan.shell), (), plan)


@for_whole_flake
def plain_packages(candidate: Candidate, planner: Planner) -> Proposals:
    """Does without the overrides and overlays, and then without older releases, one of which Nix may have refused."""
    if candidate.verdict.rung >= Rung.EVALUATES or not planner.connection.nix:
        return
    cause = next((problem.message.splitlines()[0] for problem in candidate.verdict.problems), "").rstrip(".")
    for each in (planner, planner.choosing(replace(planner.settings, older_releases=False))):
        plan = each.resolve(candidate.plan.needs, plain=True)
        plain = candidate.fixed(rendered(plan.shell), (), plan)
        yield replace(plain, warnings=(*plain.warnings, Notice("resolve.plain", cause=cause)))
        if not any(shell.inputs for shell in plan.shell.every):
            break


def meet_needs(candidate: Candidate, planner: Planner) -> Proposals:
    """Gives the shell the plan's packages that it lacks or holds at another version, and all that goes with them."""
    if lacking := [each.package for each in candidate.verdict.unmet if each.package]:
        yield from _following(candidate, planner, candidate.plan, lacking)


def meet_failed_command(candidate: Candidate, planner: Planner) -> Proposals:
    """Adds what a failed step said that it lacked: all of it, and then each part alone."""
    if failure := candidate.verdict.failure:
        found = [(need, need.evidence.why) for need in failure.needs if not need.values("too-new")]
        for tried in [found, *([each] for each in found)]:
            yield from _with_needs(candidate, planner, tried)


def step_down(candidate: Candidate, planner: Planner) -> Proposals:
    """Tries older release lines, nearest first, of an interpreter that is too new for what the failed step ran.

    A known ceiling goes first, and the oldest line that the project allows goes last.
    """
    failure = candidate.verdict.failure
    too_new = (need for need in (failure.needs if failure else ()) if need.values("too-new"))
    for need in sorted(too_new, key=lambda need: not need.version):
        family = families()[need.name]
        held = (each.version for each in candidate.verdict.held if each.pname in _pnames(candidate.plan, need))
        version = parse_version(next(held, ""))
        if not version or (need.version and need.version.allows(show_version(version))):
            continue
        why = f"failed on {need.name} {show_version(version[: family.line])}"
        below = need.version.spans[0].high if need.version else version[: family.line]
        for _ in range(1 if need.version else MAX_STEPS_DOWN):
            older = replace(need, version=Constraint((Span((), below),), f"<{show_version(below)}"), options=())
            plan = planner.extended(candidate.plan, [older])
            chosen = next((each.package for each in plan.choices if each.need == older), None)
            # What the project itself says of the version stands.
            conflicts = {each for each in plan.warnings if each.code == "resolve.conflict"} - {*candidate.plan.warnings}
            if conflicts or not chosen or parse_version(chosen.version) >= below:
                break
            yield from _with_needs(candidate, planner, [(older, why)])
            below = parse_version(chosen.version)[: family.line]
        allowed = (e.version for e in candidate.plan.requirements if e.command == need.name and e.version)
        floor = next((version.spans[0].low[: family.line] for version in allowed if version.spans), ())
        if len(floor) == family.line and floor < below:
            oldest = replace(need, version=Constraint.pinned(show_version(floor)), options=())
            yield from _with_needs(candidate, planner, [(oldest, why)])


def try_oldest_line(candidate: Candidate, planner: Planner) -> Proposals:
    """Tries each toolchain at the oldest line that the project allows and the main nixpkgs has.

    A toolchain that is newer than the project has met can fail its build or tests just as a fault of its own would.
    """
    failure = candidate.verdict.failure
    for wanted in candidate.plan.requirements if failure and failure.blame in (Blame.PROJECT, Blame.UNKNOWN) else ():
        if not (wanted.version and (family := families().get(wanted.command or ""))):
            continue
        held = parse_version(next((each.version for each in candidate.verdict.held if each.pname in wanted.pnames), ""))
        offered = planner.packages.lookup([], family.patterns).values()
        usable = (info.version for info in offered if not (info.insecure or info.unfree or info.broken))
        lines = [parse_version(version)[: family.line] for version in usable if wanted.version.allows(version)]
        if (oldest := min(lines, default=held)) < held[: family.line]:
            need = Need(Naming.COMMAND, family.name, wanted.need.evidence, Constraint.pinned(show_version(oldest)))
            why = f"failed on {family.name} {show_version(held[: family.line])}"
            yield from _with_needs(candidate, planner, [(need, why)])


def _pnames(plan: Plan, need: Need) -> set[str]:
    return {need.name}.union(*(each.pnames for each in plan.requirements if each.command == need.name))


def try_optional(candidate: Candidate, planner: Planner) -> Proposals:
    """Adds, one at a time, those of the plan's optional finds that the failed step's errors bear on."""
    from autodev.verify.failures import bearing

    if failed := candidate.verdict.run and candidate.verdict.run.failed:
        optional = [each.need for each in candidate.plan.optional if each.package]
        for need in bearing(optional, failed, planner.project.supplied):
            yield from _with_needs(candidate, planner, [(need, f"failed without {need.name}")])


def _with_needs(candidate: Candidate, planner: Planner, found: Sequence[tuple[Need, str]]) -> Proposals:
    """Each need comes with what the failed step did that shows it."""
    failed = candidate.verdict.run and candidate.verdict.run.failed
    if not (failed and found):
        return
    phase = failed.step.phase
    needs = [recorded(need, f"the {phase} step {why}") if planner.settings.prove else need for need, why in found]
    yield from with_needs(candidate, planner, needs)


def with_needs(candidate: Candidate, planner: Planner, needs: Sequence[Need]) -> Proposals:
    """Makes the flake meet these too, if one of its steps has failed."""
    if not candidate.verdict.failure:
        return
    plan = planner.extended(candidate.plan, [need for need in needs if need not in candidate.plan.needs])
    # The plan may have had the package all along, and the flake lack it.
    chosen = {each.package.attr for each in plan.choices if each.package and each.need in needs}
    lacking = [each.package for each in candidate.verdict.unmet if each.package in chosen and each.package]
    yield from _following(candidate, planner, candidate.plan if plan.shell == candidate.plan.shell else plan, lacking)


def _following(candidate: Candidate, planner: Planner, plan: Plan, lacking: Collection[str] = ()) -> Proposals:
    if POLICIES[candidate.origin].renders:
        new = [each for each in plan.shell.packages if each not in candidate.plan.shell.packages]
        yield candidate.fixed(rendered(plan.shell), (f"added {each.attr}: {each.reason}" for each in new), plan)
        return
    from autodev.repair.following import explained, follow

    edited = follow(candidate.flake, planner, candidate.plan, plan, lacking)
    yield from edited.refused
    yield candidate.fixed(edited.flake, explained(edited.done, plan), plan)
