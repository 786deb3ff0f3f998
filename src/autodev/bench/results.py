"""The results file: JSON Lines, with a record for each run and each finished cell. It is only ever added to."""

import fcntl
import json
import os
import typing
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from autodev.bench.selection import Cell
from autodev.core.errors import InputError

FORMAT = 1
FILE = "results.jsonl"
Status = Literal["passed", "failed", "not_run"]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """What one invocation ran on."""

    id: str
    started: str
    autodev: str
    commit: str
    code: str  # a digest of autodev's own files, which tells apart what the commit cannot
    nix: str
    nixpkgs: str
    nixpkgs_revision: str
    hardware: str
    method: str
    attempts: int
    time_limit: float
    method_reason: str = ""
    models: dict[str, str] = field(default_factory=dict)  # name to digest
    hosts: list[str] = field(default_factory=list)
    shard: str = ""
    selection: str = ""  # the same for every shard of one matrix
    cells: list[Cell] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    cell: Cell
    status: Status
    run: str = ""
    conditions: str = ""  # a digest of all but autodev itself that bears on the result
    finished: str = ""
    judged_by: str = ""  # empty when there was no flake to judge
    rung: str = ""
    attempts: int = 0
    passing_attempt: int | None = None
    author: str = ""
    failure: str = ""
    detail: str = ""
    seconds: float = 0.0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    flake: str = ""
    transcript: str = ""
    unasked: list[str] | None = None  # the shell's packages that the key does not call for; None if it was not judged


@dataclass
class Saved:
    runs: dict[str, Run] = field(default_factory=dict)
    results: dict[Cell, Result] = field(default_factory=dict)  # the one that counts, for each cell
    damaged: int = 0  # lines that could not be read

    def add(self, record: Run | Result) -> None:
        """A later result replaces an earlier one, but a cell that was not run never hides one that was."""
        if isinstance(record, Run):
            self.runs[record.id] = record
        elif (earlier := self.results.get(record.cell)) is None or _standing(record) >= _standing(earlier):
            self.results[record.cell] = record

    def complete(self) -> list[Result]:
        """A result for every cell that some run set out to do."""
        unfinished = partial(Result, failure="unfinished", detail="The run has not reached it. Run it again.")
        planned = {cell: unfinished(cell, "not_run", run.id) for run in self.runs.values() for cell in run.cells}
        return list((planned | self.results).values())


def _standing(result: Result) -> tuple[bool, str]:
    return result.status != "not_run", result.finished


def append(folder: Path, records: Iterable[Run | Result]) -> None:
    """Safe beside other processes that do the same, and on disk when it returns."""
    lines = (
        json.dumps({"version": FORMAT, "kind": "run" if isinstance(record, Run) else "cell", **asdict(record)})
        for record in records
    )
    data = "".join(f"{line}\n" for line in lines).encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Transcripts quote the projects' files.
        with open(os.open(folder / FILE, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = os.fstat(file.fileno()).st_size
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + data if torn else data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"Cannot save results in {folder}: {error.strerror}. Free some space, or choose another folder with --out."
        ) from error


def read(files: Sequence[Path]) -> Saved:
    saved = Saved()
    for file in files:
        for record in read_from(file)[0]:
            if record:
                saved.add(record)
            else:
                saved.damaged += 1
    return saved


def read_from(file: Path, offset: int = 0) -> tuple[list[Run | Result | None], int]:
    """The whole lines after `offset`, with None for a damaged one, and the offset to go on from."""
    try:
        with file.open("rb") as stream:
            stream.seek(offset)
            *lines, rest = stream.read().split(b"\n")
            return [_record(line, file) for line in lines if line.strip()], stream.tell() - len(rest)
    except FileNotFoundError:
        return [], offset
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Give a folder that holds {FILE}.") from error


def _record(line: bytes, file: Path) -> Run | Result | None:
    try:
        data = json.loads(line)
        if data["version"] != FORMAT:
            raise InputError(
                f"{file} has results of version {data['version']!r}, and this autodev reads {FORMAT}. "
                "Upgrade autodev, or choose another folder with --out."
            )
        return restore(Run, data) if data["kind"] == "run" else restore(Result, data)
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def restore(kind: type[T], data: Any) -> T:
    """A dataclass from its JSON. Raises TypeError unless every value has the type declared for it."""
    return typing.cast("T", _typed(kind, data))


def _typed(kind: Any, value: Any) -> Any:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        hints = typing.get_type_hints(kind)
        return kind(**{f.name: _typed(hints[f.name], value[f.name]) for f in fields(kind) if f.name in value})
    if origin is list and isinstance(value, list):
        return [_typed(parts[0], item) for item in value]
    if origin is dict and isinstance(value, dict):
        return {name: _typed(parts[1], item) for name, item in value.items()}
    if type(None) in parts:
        return None if value is None else _typed(parts[0], value)
    exact = kind is Any or type(value) is kind or (kind, type(value)) == (float, int)
    if exact or (origin is Literal and value in parts):
        return value
    raise TypeError(f"{value!r} is not {kind}")
