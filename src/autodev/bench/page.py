"""The HTML report: one file, with no script and nothing to fetch. Every string is escaped unless `tag` made it."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autodev.bench import scores
from autodev.bench.results import Result, Run, Saved
from autodev.bench.selection import CATEGORIES
from autodev.prompt.template import GROUNDED

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
STATUS = {"passed": "passed", "failed": "failed", "not_run": "not run"}
# What XML cannot hold, and the marks that reorder text.
_ILLEGIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
Group = tuple[str, str, str]  # suite, contestant, prompt


class Markup(str):
    __slots__ = ()


def legible(text: str) -> str:
    return _ILLEGIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def tag(name: str, *children: str, **attributes: str) -> Markup:
    given = "".join(f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items())
    inside = "".join(child if isinstance(child, Markup) else html.escape(child) for child in children)
    return Markup(f"<{name}{given}>{inside}</{name}>")


def facts(run: Run) -> list[tuple[str, str]]:
    pairs = [
        ("Started", run.started),
        ("Shard", run.shard),
        ("autodev", f"{run.autodev} (files {run.code})"),
        ("Commit", run.commit),
        ("Nix", run.nix),
        ("nixpkgs", run.nixpkgs),
        ("nixpkgs revision", run.nixpkgs_revision),
        *((f"Digest of {name}", digest or "not reported") for name, digest in run.models.items()),
        ("Ollama hosts", ", ".join(run.hosts)),
        ("Hardware", run.hardware),
        ("Judged by", f"{run.method}: {run.method_reason}" if run.method_reason else "running the workflow"),
        ("Limits", f"{run.attempts} attempts and {scores.duration(run.time_limit)} a cell"),
    ]
    return [(name, value) for name, value in pairs if value]


def figures(result: Result) -> list[tuple[str, str]]:
    pairs = [
        ("Judged by", result.judged_by),
        ("Rung", result.rung),
        ("Author", result.author),
        ("Unasked packages", "" if result.unasked is None else ", ".join(result.unasked) or "none"),
        ("Attempts", str(result.attempts or "")),
        ("Passing attempt", str(result.passing_attempt or "")),
        ("Tokens", f"{result.tokens_in:,} in, {result.tokens_out:,} out" if result.attempts else ""),
        ("Cost", scores.cost([result])),
        ("Run", result.run),
    ]
    return [(name, value) for name, value in pairs if value]


def caveats(saved: Saved) -> Iterator[str]:
    """What makes the cells of one report less than comparable."""
    runs = [saved.runs[run] for run in {r.run for r in scores.ran(saved.results.values())} if run in saved.runs]
    varying = {
        "builds of autodev": {run.code for run in runs},
        "revisions of nixpkgs": {run.nixpkgs_revision for run in runs},
        "limits on attempts": {str(run.attempts) for run in runs},
    }
    for name, digest in sorted(pair for run in runs for pair in run.models.items()):
        varying.setdefault(f"builds of {name}", set()).add(digest)
    if mixed := [f"{len(values)} {what}" for what, values in varying.items() if len(values) > 1]:
        yield f"These results come from {', and '.join(mixed)}."
    if saved.damaged:
        yield f"Lines of the results file that are damaged and were passed over: {saved.damaged}."


def render(saved: Saved) -> str:
    every = saved.complete()
    total = scores.score(every)
    groups = scores.grouped(every, lambda result: (result.cell.suite, result.cell.contestant, result.cell.prompt))
    anchors = {group: f"cells-{number}" for number, group in enumerate(groups)}
    summary = f"{total.passed} passed, {total.ran - total.passed} failed, {total.not_run} not run."
    reasons = dict.fromkeys(result.detail for result in every if result.status == "not_run")
    body = [
        tag("h1", "autodev benchmark"),
        tag("p", tag("strong", summary), " ", scores.methods(every).replace("`", "")),
        *(tag("p", text, class_="notice") for text in caveats(saved)),
        *([tag("details", tag("summary", "Why cells were not run"), _list(reasons))] if reasons else []),
    ]
    for suite, own in scores.grouped(every, lambda result: result.cell.suite).items():
        body += [tag("h2", f"The {suite} suite"), *_suite(suite, own, anchors)]
    body += [tag("h2", "Cells"), *(_group(group, own, anchors[group]) for group, own in groups.items())]
    body += [tag("h2", "Runs"), *(tag("section", tag("h3", r.id), _terms(facts(r))) for r in saved.runs.values())]
    style = Markup((Path(__file__).parent / "page.css").read_text("utf-8"))
    head = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    parts = tag("head", Markup(head), tag("title", "autodev benchmark"), tag("style", style)), tag("body", *body)
    return legible(f"<!doctype html>\n{tag('html', *parts, lang='en')}\n")


def _suite(suite: str, results: Sequence[Result], anchors: dict[Group, str]) -> Iterator[Markup]:
    rows, used = scores.grouped(results, lambda result: result.cell.contestant), [r.cell.prompt for r in results]
    prompts = list(dict.fromkeys([*(name for name in CATEGORIES["all"] if name in used), *used]))
    heat, totals = [], len({result.cell.prompt for result in results if result.cell.written_whole}) > 1
    for name, own in rows.items():
        by_prompt = scores.grouped(own, lambda result: result.cell.prompt)
        cells = [_heat(by_prompt[p], anchors[suite, name, p]) if p in by_prompt else tag("td") for p in prompts]
        whole = [result for result in own if result.cell.written_whole]
        heat.append([name, *cells, *([_heat(whole) if whole else tag("td")] if totals else [])])
    yield tag("h3", "Pass rate by model and prompt")
    yield tag("p", "Cells passed of those that ran, with the 95% confidence interval. Select one to see its cells.")
    yield _table(["Model", *(name.replace("_", " ") for name in prompts), *["all whole flakes"] * totals], heat, "heat")
    rows = scores.grouped(results, lambda r: r.cell.contestant + f", {GROUNDED}" * (r.cell.prompt == GROUNDED))
    rows = {name: own for name, own in rows.items() if scores.ran(own)}
    if asked := {name: own for name, own in rows.items() if any(result.attempts for result in own)}:
        attempts = range(1, max(result.attempts for result in results) + 1)
        yield tag("h3", "Pass rate by attempt")
        yield tag("p", "Each column includes those before it. The last adds flakes that salvage or the rules wrote.")
        yield _table(
            ["Model", *(f"By attempt {number}" for number in attempts), "In the end"],
            (
                [name, *(_rate(scores.passed_by(own, number)) for number in attempts), _rate(scores.score(own))]
                for name, own in asked.items()
            ),
        )
    if kinds := scores.failures(results).most_common():
        counts = {name: count for name, own in rows.items() if (count := scores.failures(own))}
        yield tag("h3", "Kinds of failure")
        yield _table(
            ["Kind", *counts, "All"],
            (
                [kind, *(str(own[kind] or "") for own in counts.values()), _bar(count / kinds[0][1], str(count))]
                for kind, count in kinds
            ),
        )
    if rows:
        yield tag("h3", "Authors of the passing flakes, and what was spent")
        header = ["Model", *(f"By {kind}" for kind in scores.AUTHORS), "Unasked packages a shell"]
        header += ["Time", "Tokens in", "Tokens out", "Cost"]
        yield _table(header, ([name, *_spent(own)] for name, own in rows.items()))


def _spent(results: Sequence[Result]) -> list[str]:
    authors = Counter(scores.author(result) for result in results if result.status == "passed")
    return [
        *(str(authors[kind] or "") for kind in scores.AUTHORS),
        scores.unasked(results),
        scores.duration(sum(result.seconds for result in results)),
        f"{sum(result.tokens_in for result in results):,}",
        f"{sum(result.tokens_out for result in results):,}",
        scores.cost(results),
    ]


def _heat(results: Sequence[Result], anchor: str = "") -> Markup:
    score = scores.score(results)
    left_out = [tag("small", f"{score.not_run} not run")] if score.ran and score.not_run else []
    inside = tag("strong", str(score)), tag("small", score.interval), *left_out
    shade = f"shade-{round(score.rate * 5)}" if score.ran else "absent"
    return tag("td", tag("a", *inside, href=f"#{anchor}") if anchor else tag("div", *inside), class_=shade)


def _rate(score: scores.Score) -> Markup:
    return _bar(score.rate, f"{score.rate:.0%} ", tag("small", f"{score}, {score.interval}"))


def _bar(share: float, *label: str) -> Markup:
    return tag("td", tag("div", tag("div", style=f"width:{share:.1%}"), class_="bar"), *label)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> Markup:
    head = tag("thead", tag("tr", *(tag("th", text, scope="col") for text in header)))
    lines = (
        tag("tr", tag("th", name, scope="row"), *(c if isinstance(c, Markup) else tag("td", c) for c in cells))
        for name, *cells in rows
    )
    return tag("div", tag("table", head, tag("tbody", *lines), class_=kind), class_="wide")


def _group(group: Group, results: Sequence[Result], anchor: str) -> Markup:
    suite, contestant, prompt = group
    title = tag("h3", f"{contestant}, {prompt}, {suite} suite: {scores.score(results)}")
    return tag("section", title, *map(_cell, results), id=anchor)


def _cell(result: Result) -> Markup:
    cell = result.cell
    outcome = f"{scores.author(result)}, by {result.judged_by}" if result.status == "passed" else result.failure
    summary = tag(
        "summary",
        tag("span", STATUS[result.status], class_=f"status {result.status}"),
        tag("span", f"{cell.project}{f' #{cell.repeat}' if cell.repeat > 1 else ''}", class_="project"),
        tag("small", outcome if result.status == "not_run" else f"{outcome}, {scores.duration(result.seconds)}"),
    )
    texts = (("Remarks", result.detail), ("Flake", result.flake), ("Transcript", result.transcript))
    parts = (part for title, text in texts if text for part in (tag("h4", title), tag("pre", text, tabindex="0")))
    return tag("details", summary, _terms(figures(result)), *parts, class_="cell")


def _terms(pairs: Iterable[tuple[str, str]]) -> Markup:
    return tag("dl", *(part for name, value in pairs for part in (tag("dt", name), tag("dd", value))))


def _list(items: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", item) for item in items))
