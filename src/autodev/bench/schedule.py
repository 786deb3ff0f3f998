"""Everything that is settled before the first cell starts: what runs where, what is kept, and how it is judged."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autodev import __version__
from autodev.bench import judge, machine, results, samples, selection
from autodev.bench.results import Result, Run
from autodev.bench.selection import Cell
from autodev.commands import config
from autodev.core.errors import InputError, UnavailableError
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm.connect import BEST_EFFORT, connect
from autodev.llm.endpoint import OPENAI_PREFIX, ollama_endpoint
from autodev.nix.probe import Nixpkgs
from autodev.nix.runner import Nix, scratch
from autodev.prompt import template
from autodev.resolve.catalog import catalog
from autodev.system.secrets import redact

# The user's settings that reach a cell. The rest, such as extra packages, would tilt the score.
SHARED = (
    *("attempts", "depth", "context", "timeout", "prices", "nixpkgs", "override_inputs", "exclude"),
    *("allow_unfree", "allow_insecure", "yes"),
)
CHOICES = {
    "repair": ("model", "full", "none"),
    "judge": ("auto", "run", "evaluation"),
    "reuse": ("same", "any", "none"),
}


@dataclass(frozen=True)
class Options:
    category: str | None = None
    models: Sequence[str] = ()
    projects: Path | None = None
    suite: str | None = None
    only: Sequence[str] = ()
    repair: str = "model"
    repeat: int = 1
    shard: str | None = None
    hosts: Sequence[str] = ()
    jobs: int = 1  # cells at once, for each host
    time_limit: float = 3600
    judge: str = "auto"
    reuse: str = "same"
    out: Path = Path("results")
    flags: Mapping[str, Any] = field(default_factory=dict)  # fields of Settings

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"--{name} is {value!r}, but must be one of {', '.join(allowed)}.")
        for name in ("repeat", "jobs", "time_limit"):
            if (value := getattr(self, name)) <= 0:
                raise InputError(f"--{name.replace('_', '-')} is {value}, but must be above zero.")


@dataclass(frozen=True)
class Matrix:
    samples: list[samples.Sample]
    every: list[Cell]
    cells: list[Cell]  # this shard's

    @staticmethod
    def of(options: Options) -> Matrix:
        prompts = selection.prompts_of(options.category)
        chosen = samples.select(options.projects, options.suite, options.only)
        every = selection.cells(prompts, options.models, chosen, options.repair, options.repeat)
        own = selection.shard(every, *selection.parse_shard(options.shard)) if options.shard else every
        return Matrix(chosen, every, own)


@dataclass(frozen=True)
class Task:
    cell: Cell
    root: str
    conditions: str
    hosts: list[str]  # those that can serve it
    refusal: str = ""  # why it cannot run at all


@dataclass(frozen=True)
class Schedule:
    """Plain data, so that other processes can be handed it."""

    run: Run
    out: str
    settings: dict[str, Any]
    lanes: list[str]  # the Ollama host of each cell that may run at once
    tasks: list[Task]
    kept: list[Result]


@dataclass(frozen=True)
class _Served:
    hosts: list[str]
    digest: str = ""
    refusal: str = ""


def prepare(options: Options, matrix: Matrix, progress: Progress) -> Schedule:
    """Records the run. Raises UnavailableError when Nix or nixpkgs cannot be used."""
    with scratch() as nowhere:
        loaded = config.load(nowhere, **options.flags)
    for sample in matrix.samples:
        list(judge.requirements(sample))  # a key that names something unknown should not wait for its turn to fail
    saved = results.read([options.out / results.FILE])
    nix = Nix.find(loaded, progress)
    for host in options.hosts:
        try:
            ollama_endpoint(host)
        except InputError:
            raise InputError(f"--host is {redact(host)!r}, but must be an address such as 127.0.0.1:11434.") from None
    loaded = replace(loaded, override_inputs=nix.overrides)
    hosts = list(dict.fromkeys(options.hosts or [os.environ.get("OLLAMA_HOST", "")]))
    names = dict.fromkeys(cell.model for cell in matrix.cells)
    served = {name: _served(name, hosts, loaded, progress) for name in names}
    run = _run(options, matrix, loaded, nix, served, progress)
    settings = {name: getattr(loaded, name) for name in SHARED}
    roots = {sample.name: (str(sample.root), sample.digest()) for sample in matrix.samples}
    prompts = {name: _prompt_text(name) for name in {cell.prompt for cell in matrix.cells}}
    tasks, kept = [], []
    for cell in matrix.cells:
        model, (root, files) = served[cell.model], roots[cell.project]
        earlier = saved.results.get(cell)
        before = saved.runs.get(earlier.run) if earlier else None
        # A model that has since been removed keeps the results that it earned.
        weights = before.models.get(cell.model, "") if before and model.refusal else model.digest
        conditions = _digest(files, prompts[cell.prompt], weights, run.method, settings | {"prices": None})
        same_code = options.reuse == "any" or (options.reuse == "same" and before and before.code == run.code)
        if earlier and same_code and earlier.conditions == conditions and _is_final(earlier, before, run):
            kept.append(earlier)
        else:
            tasks.append(Task(cell, root, conditions, model.hosts, model.refusal))
    results.append(options.out, [run])
    lanes = [host for _ in range(options.jobs) for host in hosts]
    return Schedule(run, str(options.out.resolve()), json.loads(json.dumps(settings)), lanes, tasks, kept)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _is_final(result: Result, then: Run | None, run: Run) -> bool:
    more_time = result.failure == "timeout" and then is not None and run.time_limit > then.time_limit
    return result.status != "not_run" and not more_time


def _run(
    options: Options, matrix: Matrix, settings: Settings, nix: Nix, served: Mapping[str, _Served], progress: Progress
) -> Run:
    progress.step("Asking nixpkgs")
    ref = settings.nixpkgs or catalog().release
    nixpkgs = Nixpkgs(nix, ref, settings.systems)
    revision = nixpkgs.revision
    reason = "--judge asked for it" if options.judge == "evaluation" else judge.obstacle(nix, ref)
    if reason and options.judge == "run":
        progress.alert(f"Building may take very long: {reason}.")
        reason = ""
    used = {host for name, each in served.items() if name and not name.startswith(OPENAI_PREFIX) for host in each.hosts}
    return Run(
        id=os.urandom(4).hex(),
        started=now(),
        autodev=__version__,
        commit=machine.commit(),
        code=machine.code(),
        nix=nix.version,
        nixpkgs=redact(nixpkgs.ref),
        nixpkgs_revision=revision,
        hardware=machine.hardware(),
        method="evaluation" if reason else "run",
        method_reason=reason,
        attempts=settings.attempts,
        time_limit=options.time_limit,
        models={name: each.digest for name, each in served.items() if name and not each.refusal},
        hosts=sorted(ollama_endpoint(host).host for host in used),
        shard=options.shard or "",
        selection=_digest([cell.id for cell in matrix.every]),
        cells=matrix.cells,
    )


def _served(name: str, hosts: list[str], settings: Settings, progress: Progress) -> _Served:
    if not name:
        return _Served(hosts)
    progress.step(f"Looking for {name}")
    if name.startswith(OPENAI_PREFIX):
        try:
            connect(name, settings, progress)
        except UnavailableError as error:
            return _Served([], refusal=str(error))
        return _Served(hosts)
    digests, refusals = {}, []
    for host in hosts:
        try:
            digests[host] = _weights(name, host, progress)
        except UnavailableError as error:
            refusals.append(str(error))
    if not digests:
        return _Served([], refusal=" ".join(dict.fromkeys(refusals)))
    if len(set(digests.values())) > 1:
        raise InputError(f"The hosts have different builds of {name}. Pull it again on each, or use one of them.")
    for refusal in refusals:
        progress.alert(refusal)
    return _Served(list(digests), next(iter(digests.values())))


def _weights(name: str, host: str, progress: Progress) -> str:
    from autodev.llm.ollama_server import OllamaServer

    server, names = OllamaServer(endpoint := ollama_endpoint(host)), (name.lower(), f"{name.lower()}:latest")
    if not (found := [item.digest for item in server.installed() if item.name.lower() in names]):
        raise UnavailableError(f"{name} is not installed at {endpoint.host}. Get it with `ollama pull {name}`.")
    if relay := server.show(name)["remote_host"].text or (not endpoint.local and endpoint.host):
        progress.alert(f"The projects' files will be sent to {endpoint.quote(relay)}, for {name}. {BEST_EFFORT}")
    return found[0]


def _prompt_text(name: str) -> str:
    return "" if name in (selection.RULES, template.GROUNDED) else repr(template.load(name))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
