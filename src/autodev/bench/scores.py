"""The figures of a report."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from autodev.bench.results import Result

Z_95 = 1.959964
AUTHORS = ("model", "rule fix", "salvage", "rules")
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Score:
    passed: int
    ran: int
    not_run: int
    low: float  # the 95% interval of the pass rate
    high: float

    @property
    def rate(self) -> float:
        return self.passed / self.ran if self.ran else 0.0

    @property
    def interval(self) -> str:
        return f"{self.low * 100:.0f}\N{EN DASH}{self.high:.0%}" if self.ran else ""

    def __str__(self) -> str:
        return f"{self.passed}/{self.ran}" if self.ran else "not run"


def grouped(results: Iterable[Result], key: Callable[[Result], K]) -> dict[K, list[Result]]:
    groups: dict[K, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def ran(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.status != "not_run"]


def score(results: Sequence[Result]) -> Score:
    counted = ran(results)
    passed = sum(result.status == "passed" for result in counted)
    low, high = wilson(passed / len(counted), _effective_size(counted, passed)) if counted else (0.0, 1.0)
    return Score(passed, len(counted), len(results) - len(counted), low, high)


def wilson(rate: float, size: float) -> tuple[float, float]:
    spread = Z_95**2 / size
    centre, half = rate + spread / 2, math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return max(0.0, (centre - half) / (1 + spread)), min(1.0, (centre + half) / (1 + spread))


def _effective_size(results: Sequence[Result], passed: int) -> float:
    """Repeats of a cell are not independent: the more they agree, the nearer they come to counting once."""
    clusters = grouped(results, lambda result: replace(result.cell, repeat=1)).values()
    size, rate = len(results), passed / len(results)
    if len(clusters) == size or passed in (0, size):
        return len(clusters)
    variance = sum(sum((r.status == "passed") - rate for r in cluster) ** 2 for cluster in clusters) / size**2
    return min(size, max(len(clusters), rate * (1 - rate) / variance)) if variance else size


def passed_by(results: Sequence[Result], attempt: int) -> Score:
    """The score had the run stopped after that attempt. A flake that no attempt led to does not count."""
    late = (r.status == "passed" and not 0 < (r.passing_attempt or 0) <= attempt for r in results)
    return score([replace(r, status="failed") if is_late else r for r, is_late in zip(results, late, strict=True)])


def author(result: Result) -> str:
    return next((kind for kind in AUTHORS if result.author.startswith(kind)), result.author)


def failures(results: Iterable[Result]) -> Counter[str]:
    return Counter(result.failure for result in results if result.status == "failed")


def cost(results: Iterable[Result]) -> str:
    known = [result.cost for result in results if result.cost is not None]
    return f"${sum(known):.4f}" if known else ""


def unasked(results: Iterable[Result]) -> str:
    """The mean number of unasked packages in the shells that were judged."""
    counts = [len(result.unasked) for result in results if result.unasked is not None]
    return f"{sum(counts) / len(counts):.1f}" if counts else ""


def methods(results: Iterable[Result]) -> str:
    """How the passes were earned, as a sentence."""
    counts = Counter(result.judged_by for result in results if result.status == "passed")
    words = {
        "run": "by running the workflow in `nix develop`",
        "evaluation": "by evaluation against the declared tools",
    }
    said = [f"{counts[method]} {text}" for method, text in words.items() if counts[method]]
    return f"Passes were judged: {', and '.join(said)}." if said else ""


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
