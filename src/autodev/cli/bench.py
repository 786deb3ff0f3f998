"""`autodev bench`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autodev.cli import common as c
from autodev.core.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from autodev.bench.results import Result
    from autodev.bench.running import Executor
    from autodev.bench.schedule import Matrix, Schedule

MERGE = "merge"
# `just test` sets one that goes through pytest, which an installed autodev does not have.
executor: Executor | None = None


def _option(names: str, value: str, text: str) -> Any:
    return typer.Option(*names.split(), metavar=value, help=text, show_default=False)


def command(
    category: Annotated[str | None, typer.Argument(metavar="[CATEGORY]", show_default=False)] = None,
    models: Annotated[list[str] | None, typer.Argument(metavar="[MODEL]...", show_default=False)] = None,
    model: Annotated[list[str] | None, _option("--model -m", "MODEL", "The same as MODEL.")] = None,
    projects: Annotated[Path | None, _option("--projects", "DIR", "Your own project, or a folder of them.")] = None,
    suite: Annotated[str | None, _option("--suite", "NAME", "standard (default), extended or all.")] = None,
    only: Annotated[list[str] | None, _option("--only", "PROJECT", "Only this project. Repeatable.")] = None,
    repair: Annotated[str, _option("--repair", "HOW", "model (default), full or none.")] = "model",
    repeat: Annotated[int, _option("--repeat", "N", "Run each cell N times.")] = 1,
    judge: Annotated[str, _option("--judge", "HOW", "auto (default), run or evaluation.")] = "auto",
    time_limit: Annotated[int, _option("--time-limit", "SECONDS", "The limit on one cell (3600).")] = 3600,
    host: Annotated[list[str] | None, _option("--host", "HOST", "An Ollama server to use. Repeatable.")] = None,
    jobs: Annotated[int, _option("--jobs", "N", "Cells at once for each host (1).")] = 1,
    shard: Annotated[str | None, _option("--shard", "I/N", "Run the Ith of N parts.")] = None,
    out: Annotated[Path, _option("--out", "DIR", "Where results and reports go (results).")] = Path("results"),
    reuse: Annotated[
        str, _option("--reuse", "WHICH", "Saved results to keep: of the same autodev (default), any, or none.")
    ] = "same",
    listing: Annotated[bool, typer.Option("--list", help="Print the cells and run nothing.")] = False,
    attempts: c.Attempts = None,
    context: c.Context = None,
    timeout: c.Timeout = None,
    nixpkgs: c.Nixpkgs = None,
    override_input: c.OverrideInput = None,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
    yes: Annotated[bool | None, typer.Option("--yes", "-y", help="Enter shells that run a model's code.")] = None,
    quiet: c.Quiet = False,
) -> None:
    """Find out which model and prompt can set up a project.

    CATEGORY is a prompt (1_shot_shallow), a family (1_shot, file_contents, directory_structure), prompts (all six, the
    default), grounded, rules, all, or a prompt file. With no MODEL, the six standard ones are tried.

    `autodev bench merge DIR... --out DIR` joins the results of shards.
    """
    from autodev.bench import reports, running
    from autodev.bench.schedule import Matrix, Options, prepare

    if category == MERGE:
        _merge([Path(name) for name in models or ()], out)
        return
    if not all("=" in pair for pair in override_input or ()):
        raise InputError(
            "--override-input takes a name and a flake reference: --override-input nixpkgs path:../nixpkgs"
        )
    flags = {"attempts": attempts, "context": context, "timeout": timeout, "nixpkgs": nixpkgs}
    consents = {"allow_unfree": allow_unfree, "allow_insecure": allow_insecure, "yes": yes}
    options = Options(
        category=category,
        models=[*(models or ()), *(model or ())],
        projects=projects,
        suite=suite,
        only=only or (),
        repair=repair,
        repeat=repeat,
        shard=shard,
        hosts=host or (),
        jobs=jobs,
        time_limit=time_limit,
        judge=judge,
        reuse=reuse,
        out=out,
        flags=flags | consents | {"override_inputs": dict(pair.split("=", 1) for pair in override_input or ())},
    )
    matrix = Matrix.of(options)
    with c.Terminal(quiet) as terminal:
        (terminal.note if listing else c.say)(_size(matrix, shard))
        if listing:
            c.say("\n".join(f"{x.model or '-'}\t{x.prompt}\t{x.project}\t{x.repeat}" for x in matrix.cells))
            return
        schedule = prepare(options, matrix, terminal)
        _announce(schedule, terminal)
    try:
        done = _follow(schedule, executor or running.run_all, quiet)
    except KeyboardInterrupt:
        c.warn(f"Interrupted. The finished cells are saved in {out}, and the same command carries on from there.")
        raise
    finally:
        reports.write(out)
    by_cell = {result.cell: result for result in [*schedule.kept, *done]}
    _conclude([by_cell[cell] for cell in matrix.cells], out)


def _merge(sources: Sequence[Path], out: Path) -> None:
    from autodev.bench import page, reports

    if not sources:
        raise InputError("Name the folders to merge: autodev bench merge DIR... --out DIR")
    saved = reports.merge(sources, out)
    gaps = list(reports.gaps(saved))
    for warning in [*page.caveats(saved), *gaps]:
        c.warn(warning)
    _conclude(saved.complete(), out)
    if gaps:
        raise typer.Exit(1)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _size(matrix: Matrix, shard: str | None) -> str:
    every = matrix.every
    models, prompts = {cell.model for cell in every if cell.model}, {cell.prompt for cell in every if cell.model}
    rows = [f"{_count(len(models), 'model')} x {_count(len(prompts), 'prompt')}"] if models else []
    rows += [] if all(cell.model for cell in every) else ["the rules"]
    repeats = f", {every[-1].repeat} times" if every[-1].repeat > 1 else ""
    whole = f"{' and '.join(rows)} on {_count(len(matrix.samples), 'project')}{repeats}"
    return f"{_count(len(matrix.cells), 'cell')}: {f'shard {shard} of ' if shard else ''}{whole}."


def _announce(schedule: Schedule, terminal: c.Terminal) -> None:
    run, refused = schedule.run, Counter(task.refusal for task in schedule.tasks if task.refusal)
    for refusal, number in refused.items():
        terminal.alert(f"{_count(number, 'cell')} will not run. {refusal}")
    if schedule.kept:
        terminal.alert(f"Keeping {_count(len(schedule.kept), 'saved result')}; --reuse none runs those cells again.")
    if run.method_reason:
        terminal.alert(f"Judging by evaluation against the declared tools: {run.method_reason}.")
    else:
        terminal.note("Judging by running each project's workflow in `nix develop`.")


def _follow(schedule: Schedule, execute: Executor, quiet: bool) -> list[Result]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    done: list[Result] = []
    refused = {task.cell for task in schedule.tasks if task.refusal}
    total, console = len(schedule.tasks) - len(refused), Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=quiet or not sys.stderr.isatty()) as bar:
        counter = bar.add_task("", total=total)

        def heard(result: Result) -> None:
            done.append(result)
            if result.cell not in refused and not quiet:
                bar.advance(counter)
                place = f"[{int(bar.tasks[0].completed):>{len(str(total))}}/{total}]"
                console.out(c.printable(f"{place} {_line(result)}"), highlight=False)

        execute(schedule, heard)
    return done


def _line(result: Result) -> str:
    from autodev.bench import page, scores

    cell, attempt = result.cell, f", attempt {result.passing_attempt}" if result.passing_attempt else ""
    outcome = f"{scores.author(result)}{attempt}" if result.status == "passed" else result.failure
    what = " ".join(filter(None, (cell.model, cell.prompt, cell.project, f"#{cell.repeat}" * (cell.repeat > 1))))
    why = f" {result.detail}" if result.status == "not_run" else ""
    why += f" unasked: {', '.join(result.unasked)}" if result.unasked else ""
    return f"{page.STATUS[result.status]:<7} {what} ({outcome}, {scores.duration(result.seconds)}){why}"


def _conclude(every: Sequence[Result], out: Path) -> None:
    from autodev.bench import reports, scores

    total = scores.score(every)
    if total.ran:
        _table(every)
    if kinds := scores.failures(every).most_common():
        c.say(f"Failures: {', '.join(f'{kind} {number}' for kind, number in kinds)}.")
    c.say(f"{total.passed} passed, {total.ran - total.passed} failed, {total.not_run} not run.")
    if methods := scores.methods(every):
        c.say(methods)
    c.say(f"Report: {out / reports.PAGE}")
    if not total.ran:
        raise UnavailableError("No cell ran. Settle the causes above, or name a model from `autodev models list`.")
    if total.passed < total.ran:
        raise typer.Exit(1)


def _table(every: Sequence[Result]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from autodev.bench import scores

    for (suite, name), own in scores.grouped(every, lambda r: (r.cell.suite, r.cell.contestant)).items():
        if not scores.ran(own):
            continue
        title = Text(c.printable(f"{name}, {suite} suite"), style="bold")
        table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("Prompt", overflow="fold")
        for heading in ("Passed", "95% interval", "Unasked", "Time", "Tokens"):
            table.add_column(heading, justify="right", no_wrap=True)
        rows = scores.grouped(own, lambda result: result.cell.prompt)
        whole = [result for result in own if result.cell.written_whole]
        totals = [("all whole flakes", whole)] if len({result.cell.prompt for result in whole}) > 1 else []
        for prompt, part in [*rows.items(), *totals]:
            score, tokens = scores.score(part), sum(result.tokens_in + result.tokens_out for result in part)
            time = scores.duration(sum(result.seconds for result in part))
            spent = time, f"{tokens:,} {scores.cost(part)}"
            table.add_row(Text(c.printable(prompt)), str(score), score.interval, scores.unasked(part), *spent)
        Console().print(table)
