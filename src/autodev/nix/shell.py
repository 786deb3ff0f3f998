"""Building a flake's shell, and starting a command in it."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from autodev.core.errors import UnavailableError
from autodev.core.progress import Progress
from autodev.core.verdict import Cause, Problem
from autodev.nix import diagnosis
from autodev.nix.build_log import BuildLog
from autodev.nix.cache import Entry
from autodev.nix.evaluate import Staged
from autodev.nix.runner import BUILD_SECONDS, Nix, scratch


@dataclass(frozen=True)
class Built:
    """A shell that can be entered without Nix."""

    script: str  # bash that sets its variables and runs its hook. It makes no temporary folder, but uses TMPDIR.
    record: str  # Nix's own record of it. While that is in the store, so is everything that the shell holds.
    bash: str
    path: str


def build(flake: Staged, derivation: str, progress: Progress) -> Built | Problem:
    """Fetches or builds everything, and runs no hook. A `derivation` that was built before costs no call of Nix."""
    entry = Entry("built", flake.nix.version, derivation)
    if derivation and (known := entry.read()) and os.path.exists(Built(*known).record):
        return Built(*known)
    progress.step("Building the shell")
    log = BuildLog(progress)
    with scratch() as work:
        args = ["print-dev-env", "--profile", f"{work}/shell", "--log-format", "internal-json", flake.shell_ref]
        done = flake.nix.start([*args, *flake.flags], work, BUILD_SECONDS, on_stderr=log.hear)
        record = (work / "shell").resolve()
    if done.status:
        said = "\n".join(log.errors)
        diagnosis.raise_outage(done.status, said)
        message = diagnosis.cause_of(said)
        name = re.search(r"'([^'/]+?)(?:-\d[^']*)?\.drv'", message)
        output = "\n".join(log.output) or said
        return Problem(Cause.BUILD, f"The shell does not build: {message}", name[1] if name else "", output=output)
    # A store that Nix keeps under another root cannot be read from here.
    variables = json.loads(record.read_text("utf-8", "replace"))["variables"] if record.exists() else {}
    bash, path = (variables.get(name, {}).get("value", "") for name in ("builder", "PATH"))
    script = done.stdout.replace("$(mktemp -d -t nix-shell.XXXXXX)", "$TMPDIR").replace(f"{work}/", "/tmp/")
    built = Built(script, str(record), bash, path)
    if derivation:
        entry.write(astuple(built))
    return built


def develop(
    flake: Staged,
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    seconds: float,
    cancel: threading.Event,
    hear: Callable[[str], None],
) -> None:
    """Enters as the user would, with `nix develop`. Raises TimeoutError once `cancel` is set."""
    args = ["develop", flake.shell_ref, *flake.flags, "--command", *command]
    try:
        replace(flake.nix, cancel=cancel).start(args, folder, seconds, env=env, on_stderr=hear)
    except UnavailableError:
        if cancel.is_set():
            raise TimeoutError from None
        raise


def program(nix: Nix, nixpkgs: str, package: str, name: str) -> str:
    """The path of a program that autodev itself needs. Raises UnavailableError, with the cause alone."""
    ref = nix.overrides.get("nixpkgs", nixpkgs)
    entry = Entry("program", nix.store, nix.system, ref, package, name)
    if (known := entry.read()) and os.path.exists(known):
        return str(known)
    nix.progress.step(f"Getting {package}")
    args = ["build", "--no-link", "--print-out-paths", "--no-write-lock-file", f"{ref}#{package}"]
    done = nix.start(args, Path("/"), BUILD_SECONDS)
    for path in (f"{output}/bin/{name}" for output in done.stdout.splitlines()):
        if os.path.exists(path):
            entry.write(path)
            return path
    cause = diagnosis.cause_of(done.stderr).partition("\n")[0] if done.status else f"it has no {name}"
    raise UnavailableError(cause)
