"""One cell, in a process of its own, so that it can be given a host and a time limit.

A folder holds the order and gets the answer, which is saved at each stage, so a cell that is cut short leaves one.
"""

from __future__ import annotations

import json
import signal
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from autodev.bench import samples
from autodev.bench.judge import Method, judge
from autodev.bench.results import Result, restore
from autodev.bench.selection import RULES, Cell
from autodev.commands import config
from autodev.commands.request import Request, for_new_flake
from autodev.core.errors import AutodevError, UnavailableError
from autodev.core.notice import worded
from autodev.core.verdict import Cause, Origin, Problem, Rung
from autodev.llm.base import ContextOverflowError, ModelTimeoutError
from autodev.prompt.template import GROUNDED
from autodev.repair import solve
from autodev.system.storage import write_atomically

ORDER, ANSWER = "order.json", "answer.json"


@dataclass(frozen=True)
class Order:
    cell: Cell
    root: str
    method: Method
    settings: dict[str, Any]


def work(order: Order, folder: Path) -> Result:
    cell, sample = order.cell, samples.load(Path(order.root))
    (folder / "copy").mkdir()
    copy = sample.copy_into(folder / "copy")
    prompt = GROUNDED if cell.prompt == RULES else cell.prompt
    flags = order.settings | {"prompt": prompt, "repair": cell.repair, "verify": "check"}
    request = Request(copy, config.load(copy, models=[cell.model] if cell.model else None, **flags))
    outcome = solve.write(*for_new_flake(request))
    if not (candidate := outcome.best):
        return Result(cell, "failed", rung=str(Rung.REJECTED), failure=Cause.NO_FLAKE, detail="No flake was written.")
    # `complete` is for the key to award: the generator's word on it rests on the detector.
    rung = min(candidate.verdict.rung, Rung.EVALUATES)
    result = Result(cell, "failed", rung=str(rung), author=str(candidate.author), flake=candidate.text)
    if not outcome.accepted:
        return _failed(result, candidate.verdict.problems)
    _answer(folder, result)
    plan, ours = candidate.plan, candidate.origin is Origin.RULES
    files = plan.shell.files, candidate.flake.edits
    judgement = judge(sample, copy, candidate.text, request.settings, order.method, candidate.origin, *files)
    result = replace(result, judged_by=judgement.method, rung=str(judgement.rung), detail=judgement.remark)
    result = replace(result, unasked=judgement.unasked)
    if judgement.passed:
        return replace(result, status="passed")
    # What the rules had to leave out, such as an unfree package, often is the reason.
    result = _failed(result, judgement.problems)
    reasons = worded([*plan.warnings, *(each.notice for each in plan.unmet)]) if ours else []
    return replace(result, detail="\n".join([result.detail, *reasons]))


def _failed(result: Result, problems: tuple[Problem, ...]) -> Result:
    detail = "\n".join(f"{problem.message}\n{problem.output}".strip() for problem in problems)
    return replace(result, failure=str(problems[0].cause if problems else Cause.NO_FLAKE), detail=detail)


def _stopped(cell: Cell, error: AutodevError) -> Result:
    """An outage says nothing about the model, so its cell counts as not run."""
    if isinstance(error, ModelTimeoutError):
        return Result(cell, "failed", failure="timeout", detail=str(error))
    if isinstance(error, UnavailableError):
        return Result(cell, "not_run", failure="unavailable", detail=str(error))
    kind = "context_overflow" if isinstance(error, ContextOverflowError) else "error"
    return Result(cell, "failed", failure=kind, detail=str(error))


def _answer(folder: Path, result: Result) -> None:
    write_atomically(folder / ANSWER, json.dumps(asdict(result)))


def main(folder: Path) -> int:
    # Unwinding is what ends Nix and the workflow's programs.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    order = restore(Order, json.loads((folder / ORDER).read_bytes()))
    try:
        _answer(folder, work(order, folder))
    except AutodevError as error:
        _answer(folder, _stopped(order.cell, error))
    except KeyboardInterrupt:
        return 130
    return 0
