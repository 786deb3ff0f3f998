"""The rule that gives a part of the project a shell of its own."""

from autodev.core.notice import Notice
from autodev.core.shell import Shell
from autodev.flake import difference, outputs
from autodev.flake.source import UnsafeEditError
from autodev.repair.candidate import Candidate
from autodev.repair.following import explained
from autodev.repair.planner import Planner
from autodev.repair.policy import Proposals, for_whole_flake
from autodev.resolve.names import program


@for_whole_flake
def add_shells(candidate: Candidate, _: Planner) -> Proposals:
    """For each part that has none, and for which the default shell will not do."""
    verdict, flake, done = candidate.verdict, candidate.flake, []
    lacking = {each.shell for each in verdict.unmet if each.package} - verdict.shells.keys()
    for name, plan in ((name, plan) for name, plan in candidate.plan.parts.items() if name in lacking):
        try:
            empty = Shell(plan.shell.nixpkgs, plan.shell.systems, name=name, folder=plan.shell.folder)
            edited = difference.apply(outputs.with_shell(flake, name).at(name), empty, plan.shell, program)
        except UnsafeEditError as error:
            yield Notice("shells.by-hand", name=name, cause=str(error))
            continue
        yield from edited.refused
        flake = edited.flake.at(flake.shell)
        done += [Notice("shells.added", name=name)]
        done += [Notice("shells.fix", name=name, fix=fix) for fix in explained(edited.done, plan)]
    yield candidate.fixed(flake, done)
