"""Finding Nix and running it."""

from __future__ import annotations

import contextlib
import json
import math
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from autodev.core.errors import InputError, UnavailableError
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.version import parse_version, show_version
from autodev.flake.text import string
from autodev.nix import diagnosis
from autodev.nix.cache import Entry
from autodev.system import process

OLDEST = (2, 18)
EVALUATION, DOWNLOAD = "AUTODEV_NIX_TIMEOUT", "AUTODEV_DOWNLOAD_TIMEOUT"
SECONDS = {EVALUATION: 600, DOWNLOAD: 3600}  # by the variable that sets each limit
BUILD_SECONDS = 4 * 3600
FLAKES = ("--extra-experimental-features", "nix-command flakes", "--option", "accept-flake-config", "false")
NO_BUILDS = ("--option", "allow-import-from-derivation", "false")
NO_FETCHES = ("--option", "restrict-eval", "true", "--option", "allowed-uris", "")
INSTALL = "Install it from https://nixos.org/download, or name its binary in AUTODEV_NIX."


@cache
def question(name: str) -> str:
    """The text of a Nix function that returns JSON."""
    return (Path(__file__).parent / "questions" / f"{name}.nix").read_text("utf-8")


def applied(name: str, argument: object) -> str:
    """A question, given its JSON argument."""
    return f"({question(name)}) (builtins.fromJSON {string(json.dumps(argument))})"


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """An empty private folder whose path can stand in a flake reference."""
    try:
        parent = os.path.realpath(tempfile.gettempdir())
        parent = parent if re.fullmatch(r"[\w/.+-]+", parent, re.ASCII) else os.path.realpath("/tmp")
        with tempfile.TemporaryDirectory(prefix="autodev-", dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise UnavailableError(
            f"Cannot prepare a scratch folder for Nix: {error}. Check the free space and permissions of TMPDIR."
        ) from error


@dataclass(frozen=True)
class Nix:
    binary: str
    version: str
    system: str
    store: str
    overrides: Mapping[str, str] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    cancel: threading.Event | None = None  # once it is set, every command of this Nix ends as after a timeout

    @staticmethod
    def find(settings: Settings, progress: Progress) -> Nix:
        """Raises UnavailableError when Nix is missing, too old or cannot start."""
        named = os.environ.get("AUTODEV_NIX")
        found = shutil.which(named or "nix")
        if not found and named:
            raise UnavailableError(f"AUTODEV_NIX names {named}, which is not a program. Correct it or unset it.")
        if not found:
            raise UnavailableError(f"Nix is not on PATH. {INSTALL}")
        binary, stat = os.path.abspath(found), os.stat(found)
        setup = [os.environ.get(name) for name in ("NIX_CONFIG", "NIX_CONF_DIR", "NIX_REMOTE", "NIX_STORE_DIR")]
        entry = Entry("nix", os.path.realpath(binary), stat.st_mtime_ns, stat.st_size, setup)
        if (facts := entry.read()) is None:
            entry.write(facts := _identify(binary))
        version, system, store = facts
        overrides = {name: _anchored(ref) for name, ref in settings.override_inputs.items()}
        return Nix(binary, version, system, store, overrides, progress)

    def run(
        self,
        args: Sequence[str],
        cwd: Path | None = None,
        *,
        limit: str = EVALUATION,
        on_stderr: Callable[[str], None] | None = None,
    ) -> process.Finished:
        """Evaluate something. A failure that is not the flake's own raises UnavailableError."""
        done = self.start(args, cwd, _seconds(limit), limit=limit, on_stderr=on_stderr)
        if done.status:
            diagnosis.raise_outage(done.status, done.stderr)
        return done

    def start(
        self,
        args: Sequence[str],
        cwd: Path | None,
        seconds: float,
        *,
        flakes: bool = True,
        env: Mapping[str, str] | None = None,
        limit: str = EVALUATION,
        on_stderr: Callable[[str], None] | None = None,
    ) -> process.Finished:
        """Like `run`, but the caller judges the failure. Without `flakes`, the user's configuration decides."""
        command = [self.binary, *(FLAKES if flakes else ()), *args]
        try:
            return process.run(command, cwd=cwd, env=env, timeout=seconds, on_stderr=on_stderr, cancel=self.cancel)
        except TimeoutError:
            cure = f"Check the network and the Nix daemon, or raise {limit}."
            raise UnavailableError(f"`nix {args[0]}` did not finish in {seconds:g} seconds. {cure}") from None
        except OSError as error:
            raise UnavailableError(f"Cannot start {self.binary}: {error.strerror}. {INSTALL}") from error


def limit_to_fetch(refs: Iterable[str]) -> str:
    """The limit on a command that may have to fetch these."""
    return EVALUATION if all(re.match(r"path:|(?:\w+\+)?file:|[./]", ref) for ref in refs) else DOWNLOAD


def _seconds(limit: str) -> float:
    text = os.environ.get(limit) or str(SECONDS[limit])
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"{limit} is {text!r}. Set it to a number of seconds above zero.")


def _anchored(ref: str) -> str:
    """Nix runs in scratch folders, where a relative path would mean something else."""
    match = re.fullmatch(r"(path:(?!/)|(?=\.))([^?#]*)(.*)", ref)
    return f"{match[1]}{os.path.abspath(match[2])}{match[3]}" if match else ref


def _identify(binary: str) -> list[str]:
    unknown = Nix(binary, "", "", "")
    said = unknown.start(["--version"], None, min(30, _seconds(EVALUATION)), flakes=False)
    # Other implementations put their own name and number first: `nix (Determinate Nix 3.6.2) 2.29.0`.
    match = re.match(r"nix\S* \(.*\) (\d\S*)", said.stdout)
    if not match:
        raise UnavailableError(f"{binary} does not answer --version as Nix does. {INSTALL}")
    if parse_version(match[1]) < OLDEST:
        raise UnavailableError(
            f"Nix {match[1]} is too old: nixpkgs needs {show_version(OLDEST)} or newer. "
            "Upgrade it, or name a newer binary in AUTODEV_NIX."
        )
    done = unknown.run(["eval", "--json", "--impure", "--expr", "[ builtins.currentSystem builtins.storeDir ]"])
    if done.status:
        raise UnavailableError(f"Nix does not work: {diagnosis.cause_of(done.stderr)}. Check its configuration.")
    return [match[1], *json.loads(done.stdout)]
