"""`autodev generate`: plan, solve, judge, write."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autodev.commands import moving, proving, writing
from autodev.commands.config import INTEL_MAC, INTEL_MAC_NIXPKGS
from autodev.commands.plan import ShellReport, shell_reports
from autodev.commands.request import Request, for_new_flake
from autodev.commands.unmet import UnmetNeed, described
from autodev.core.notice import Notice, worded
from autodev.core.settings import Settings
from autodev.core.verdict import Cause, Origin, Problem, Rung
from autodev.flake import beside
from autodev.flake.source import LOCK, MAIN, Flake
from autodev.repair import solve
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Stop
from autodev.repair.planner import Planner
from autodev.verify import project_code
from autodev.verify.proof import Proof

OUTPUT_LINES = 20


@dataclass(frozen=True)
class Suggestion:
    """A package that a model named and that the shell was not given, since nothing bears it out."""

    package: str
    model: str
    file: str
    line: int | None
    command: str  # which adds it

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return str(Notice("repair.suggested", place=place, **asdict(self)))


@dataclass
class Result:
    """What `generate` came to. When `ok` is false nothing was written, and `error` says why."""

    ok: bool
    rung: str
    author: str
    attempts: int
    flake: str
    packages: list[str]
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    error: str | None = None
    trace: Path | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    unmet: list[UnmetNeed] = field(default_factory=list)  # each is among the warnings or the problems too
    proof: proving.ProofReport | None = None  # with `prove`
    shells: list[ShellReport] = field(default_factory=list)  # where the rules wrote the flake
    files: dict[str, str] = field(default_factory=dict)  # those beside the flake, with their text; none in a dry run
    not_carried: list[str] = field(default_factory=list)  # from other tools' files; each is among the notes too
    suggestions: list[Suggestion] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        proof = fields.pop("proof") or {}
        return {**fields, **proof, "trace": str(self.trace) if self.trace else None}


def generate(request: Request) -> Result:
    settings, root = request.settings, request.project.root
    if not settings.dry_run:
        writing.require_room(root, settings)
    planner, verifier = for_new_flake(request, _nixpkgs_in(root) if settings.force else None)
    if settings.prove:
        verifier.proof = proving.agreed_proof(request, planner)
    outcome = solve.write(planner, verifier)
    result, best = _result(planner, outcome), outcome.best
    if verifier.proof:
        result.proof = proving.report(verifier.proof, outcome)
        _add_spent(result, verifier.proof, settings)
    if not (best and outcome.accepted):
        result.error = _failure(planner, outcome, verifier.target)
        return result
    if settings.strict and result.warnings:
        result.ok, result.error = False, "--strict allows no warnings, so nothing was written. Settle them, or drop it."
        return result
    if best.origin is Origin.MODEL and (hook := _hook(best)):
        request.progress.alert(str(Notice("repair.model-hook", hook=hook)))
    if best.origin is Origin.RULES and best.plan.code:
        request.progress.alert(str(Notice("settings.code-written", code=project_code.listing(best.plan.code))))
    if not settings.dry_run:
        named = best.plan.shell.files if best.origin is Origin.RULES else []
        parts = [
            each for each in best.plan.shell.others if best.origin is Origin.RULES or each.name in best.verdict.shells
        ]
        found, moved = proving.found_needs(planner, best), moving.to_record(planner)
        lock, steps = best.verdict.lock, proving.found_steps(planner, verifier.proof, best)
        written = writing.write(root, settings, best.text, lock, named, found, parts, moved, result.files, steps)
        result.written = written.files
        result.notes += worded(written.notes)
        result.warnings += worded(written.warnings)
    elif result.files:
        result.notes.append(str(Notice("services.inlined", names=list(result.files))))
        result.flake, result.files = beside.inlined(best.flake), {}
    return result


def _add_spent(result: Result, proof: Proof, settings: Settings) -> None:
    """What it took to choose the steps."""
    for model, reply in proof.replies:
        result.tokens_in, result.tokens_out = result.tokens_in + reply.tokens_in, result.tokens_out + reply.tokens_out
        if (cost := reply.cost(settings.prices.get(model))) is not None:
            result.cost = (result.cost or 0) + cost


def _nixpkgs_in(root: Path) -> str | None:
    """That of the flake which is being replaced."""
    from autodev.commands import files
    from autodev.flake.lock import nixpkgs_ref

    text = files.read(root, MAIN)
    return nixpkgs_ref(Flake(text), files.read(root, LOCK)) if text else None


def _result(planner: Planner, outcome: solve.Outcome) -> Result:
    best, usage, settings = outcome.best, outcome.usage, planner.settings
    result = Result(outcome.accepted, str(Rung.REJECTED), "", usage.attempts, "", [], trace=usage.trace)
    result.tokens_in, result.tokens_out, result.cost = usage.tokens_in, usage.tokens_out, usage.cost
    result.suggestions = [
        Suggestion(attr, need.evidence.author, need.evidence.file, need.evidence.line, f"autodev add {attr}")
        for attr, need in outcome.suggestions.items()
    ]
    warnings: list[object] = [*planner.project.warnings, *(best or planner).plan.warnings]
    if best:
        verdict = best.verdict
        result.rung, result.author, result.flake = str(verdict.rung), str(best.author), best.text
        result.files = dict(best.flake.edits)
        result.packages, result.unmet = _packages(best), described(verdict.unmet)
        result.shells = shell_reports(best.plan) if best.origin is Origin.RULES else []
        result.notes = worded([*(best.plan.notes if best.origin is Origin.RULES else ()), *best.notes])
        result.not_carried = worded(moving.left_behind(planner.project, best.plan))
        result.notes += result.not_carried
        if best.origin is Origin.MODEL and (lacking := project_code.absent(planner.plan, best.text)):
            warnings.append(Notice("settings.not-in-models", names=lacking))
        warnings += [*(each.notice for each in verdict.unmet if not each.package), *best.warnings, *verdict.warnings]
        (warnings if outcome.accepted else result.problems).extend(map(_described, verdict.problems))
    if outage := planner.connection.outage:
        warnings.append(Notice("repair.flake-unchecked", cause=str(outage)))
    if INTEL_MAC in settings.systems and settings.nixpkgs == INTEL_MAC_NIXPKGS:
        result.notes.append(str(Notice("repair.intel-mac", nixpkgs=INTEL_MAC_NIXPKGS)))
    result.warnings = worded([*warnings, *usage.warnings])
    return result


def _packages(candidate: Candidate) -> list[str]:
    if candidate.origin is Origin.RULES:
        return list(dict.fromkeys(package.attr for package in candidate.plan.packages))
    from autodev.flake.packages import listed

    return listed(candidate.text)


def _hook(candidate: Candidate) -> str:
    """As Nix evaluated it, or else as it is written."""
    if candidate.verdict.rung > Rung.UNCHECKED:
        return candidate.verdict.hook.strip()
    from autodev.flake.shells import outputs_named

    return "\n".join(value.text for _, _, value in outputs_named(candidate.flake, ("shellHook",)))


def _described(problem: Problem) -> str:
    return "\n".join([problem.message, *(f"  | {line}" for line in problem.output.splitlines()[-OUTPUT_LINES:])])


def _failure(planner: Planner, outcome: solve.Outcome, target: Rung) -> str:
    best, usage = outcome.best, outcome.usage
    kept = f" The attempts are kept in {usage.trace}." if usage.trace else ""
    if best and best.verdict.has(Cause.EMPTY) and best.verdict.unmet:
        return f"The shell would meet none of the project's needs, so nothing was written.{kept} Settle one of them."
    if best and planner.settings.prove:
        cure = "To write the flake all the same, drop --prove."
    elif best and best.verdict.has(Cause.COMMAND):
        cure = "If the command lacks a package, add it with --with. To write the flake all the same, drop --run."
    elif planner.settings.models:
        more = " or more --attempts" if outcome.stop is Stop.ATTEMPTS else ""
        other = "no model at all" if planner.plan.choices else "name the packages with --with"
        cure = f"Try a larger model{more}, or {other}."
    else:
        cure = "Adjust the packages with --with and --without, or see the flake with --dry-run --verify none."
    tries = f" after {usage.attempts} attempt{'s' * (usage.attempts > 1)}" if usage.attempts else ""
    reached = f" (the best was `{best.verdict.rung}`)" if best else ""
    return f"No flake reached `{target}`{tries}{reached}, so nothing was written.{kept} {cure}"
