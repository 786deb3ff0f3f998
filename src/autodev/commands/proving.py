"""What `prove` and `generate --prove` share: the steps, consent to them, and the account of their run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from autodev.commands.request import Request
from autodev.core.errors import AutodevError, InputError
from autodev.core.need import PROJECT_FILE, Need
from autodev.core.notice import Notice, worded
from autodev.core.run import Blame, Ran
from autodev.core.shell import DEFAULT
from autodev.core.step import Phase, Step
from autodev.core.verdict import Rung
from autodev.repair.candidate import Candidate
from autodev.repair.planner import Planner
from autodev.repair.solve import Outcome
from autodev.resolve.catalog import catalog
from autodev.verify.proof import Proof, given_steps

if TYPE_CHECKING:
    from autodev.llm.base import Reply


@dataclass(frozen=True)
class StepReport:
    """One step of the workflow, where the project shows it, and what became of it."""

    phase: str  # install, build or test
    command: str
    folder: str
    file: str
    line: int | None
    why: str
    result: str = "not_run"  # or passed, failed or timed_out
    status: int | None = None
    seconds: float | None = None
    shell: str = DEFAULT
    author: str = "rules"  # who chose it: or "user", or a model's name

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{self.phase:8}{self.command}{self.where}  # {place} {self.why}"

    @property
    def where(self) -> str:
        said = [f"in {self.folder}"] * bool(self.folder) + [f"shell {self.shell}"] * (self.shell != DEFAULT)
        return f"  ({', '.join(said)})" * bool(said)


@dataclass(frozen=True)
class ProofReport:
    steps: list[StepReport]
    tested: bool  # whether any of the steps is a test
    sandboxed: bool
    blame: str | None = None  # None when every step passed
    cause: str | None = None  # the blame in words
    tried: list[str] = field(default_factory=list)  # the changes that were not kept
    log: str | None = None
    suspected_by: str | None = None  # a model that takes it for the project's fault, which leaves `blame` as it is


def agreed_proof(request: Request, planner: Planner) -> Proof:
    """The steps and where they will run. Raises unless there are some, and the user agrees to them."""
    from autodev.repair.servers import for_proof
    from autodev.verify.places import Scratch

    nix, settings = planner.connection.nix, request.settings
    assert nix
    steps = given_steps(settings.run, planner.name) or planner.steps
    replies: list[tuple[str, Reply]] = []
    if not steps and settings.models:
        from autodev.repair.models.workflow import chosen_steps

        steps = chosen_steps(planner, replies)
    if not steps:
        raise AutodevError(str(Notice("prove.no_steps", root=request.project.root)))
    # Bubblewrap runs outside the sandbox, so it never comes from a nixpkgs that the project names.
    own = settings.nixpkgs if settings.nixpkgs != settings.project_nixpkgs else None
    copy = Scratch.find(nix, own or catalog().release, settings)
    where = Notice(f"prove.{'unsandboxed' if copy.unsandboxed else 'isolated' if copy.isolate else 'sandboxed'}")
    listing = "\n".join(f"  {step}" for step in step_reports(steps))
    warning = f"{copy.unsandboxed}\n" if copy.unsandboxed else ""
    if not request.consent.to_run(listing, Notice("prove.will_run", warning=warning, where=where, steps=listing)):
        raise InputError(str(Notice("prove.declined")))
    return Proof(steps, copy, for_proof(planner, steps), replies)


def step_reports(steps: Sequence[Step], ran: Sequence[Ran] = ()) -> list[StepReport]:
    reports = [
        StepReport(str(e.phase), e.command, e.folder, by.file, by.line, by.why, shell=e.shell, author=by.author)
        for e, by in ((step, step.evidence) for step in steps)
    ]
    for number, each in enumerate(ran):
        result = "timed_out" if each.timed_out else "passed" if each.passed else "failed"
        reports[number] = replace(reports[number], result=result, status=each.status, seconds=round(each.seconds, 2))
    return reports


def report(proof: Proof, outcome: Outcome) -> ProofReport:
    verdict = outcome.best.verdict if outcome.best else None
    run = verdict.run if verdict else None
    result = ProofReport(
        step_reports(proof.steps, run.ran if run else ()),
        tested=any(step.phase is Phase.TEST for step in proof.steps),
        sandboxed=bool(proof.copy and proof.copy.bwrap),
        tried=worded(map(_tried, _dropped(outcome))),
        log=str(run.log) if run and run.log else None,
    )
    if verdict and verdict.rung is Rung.RUNS:
        return result
    # With no step to read, it is the shell that does not evaluate, build or start.
    blame, line = (verdict.failure.blame, verdict.failure.line) if verdict and verdict.failure else (Blame.SHELL, "")
    code = f"prove.blame_{'idle' if run.failed.idle else blame}" if run and run.failed else "prove.blame_start"
    model = outcome.usage.suspected_by
    code = "reader.suspicion" if model and code == "prove.blame_unknown" else code
    cause = Notice(code, line=f": {line[:300]}" if line else ".", model=model)
    return replace(result, blame=str(blame), cause=str(cause), suspected_by=model or None)


def found_needs(planner: Planner, best: Candidate) -> tuple[Need, ...]:
    """The needs that the runs found, and that autodev.toml does not have yet."""
    found = (need for need in best.plan.needs if need.evidence.file == PROJECT_FILE and need not in planner.needs)
    return tuple(replace(need, shell=planner.name) if planner.is_one_of_several else need for need in found)


def found_steps(planner: Planner, proof: Proof | None, best: Candidate) -> tuple[Step, ...]:
    """The steps that a model has just chosen, for autodev.toml, unless their run suggests that they are wrong."""
    run, failure = best.verdict.run, best.verdict.failure
    borne_out = run and run.ran and not (failure and failure.blame is Blame.UNKNOWN)
    return proof.steps if proof and proof.replies and borne_out and not planner.is_one_of_several else ()


def _dropped(outcome: Outcome) -> list[Candidate]:
    kept = [outcome.best, *outcome.best.ancestors] if outcome.best else []
    return [each for each in outcome.checked if each.latest_fixes and each not in kept]


def _tried(candidate: Candidate) -> Notice:
    problems = candidate.verdict.problems
    if candidate.verdict.failure or not problems:
        return Notice("prove.tried", fixes=candidate.latest_fixes, result=Notice("prove.no_further"))
    said = [problems[-1].message.splitlines()[0], *problems[-1].output.splitlines()[-1:]]
    return Notice("prove.tried", fixes=candidate.latest_fixes, result=" ".join(said).rstrip("."))
