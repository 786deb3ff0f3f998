"""`autodev prove`: run the project's workflow in its flake's shell, and repair the shell until that passes."""

from dataclasses import dataclass, replace

from autodev.commands import change, files, proving
from autodev.commands.check import Report, report
from autodev.commands.request import Request, for_own_flake
from autodev.core.author import Author
from autodev.core.notice import Notice
from autodev.core.verdict import Origin, Rung
from autodev.repair import solve
from autodev.repair.candidate import USER, Candidate


@dataclass(frozen=True)
class Proven:
    standing: Report  # of the flake with the repairs that were kept
    proof: proving.ProofReport
    author: Author
    fixes: tuple[str, ...]
    diff: str
    written: list[str]
    advice: tuple[Notice, ...]
    usage: solve.Usage

    @property
    def ok(self) -> bool:
        return self.standing.verdict.rung is Rung.RUNS


def prove(request: Request) -> Proven:
    """A repair is kept, in the flake and in autodev.toml, only if the steps get further with it."""
    root = request.project.root
    flake = files.load(root)
    planner, verifier = for_own_flake(request, flake, needs_nix=True)
    verifier.proof = proving.agreed_proof(request, planner)
    outcome = solve.mend(Candidate(flake, Origin.USER, USER, planner.plan), planner, verifier)
    if not (outcome.best and outcome.best.verdict.run and outcome.best.verdict.run.ran):
        outcome = replace(outcome, best=outcome.checked[0])
    best = outcome.best
    assert best
    needs, steps = proving.found_needs(planner, best), proving.found_steps(planner, verifier.proof, best)
    repair = change.Proposal(root, flake, best.flake, best.verdict, best.fixes, needs=needs, steps=steps)
    written = list(change.apply(repair)) if (repair.diff or steps) and not request.settings.dry_run else []
    if steps and written:
        request.progress.note(str(Notice("prove.kept_steps", model=steps[0].evidence.author)))
    standing, proof = report(planner, best.flake, best.verdict, Rung.RUNS), proving.report(verifier.proof, outcome)
    return Proven(standing, proof, best.author, best.fixes, repair.diff, written, outcome.advice, outcome.usage)
