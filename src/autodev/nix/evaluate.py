"""The `evaluates` rung: `nix flake check` passes everywhere, and this system has a shell of packages."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from autodev.core.shell import DEFAULT
from autodev.core.verdict import Cause, Problem
from autodev.nix import diagnosis
from autodev.nix.cache import Entry
from autodev.nix.runner import DOWNLOAD, NO_BUILDS, Nix, applied, limit_to_fetch
from autodev.system import process

# Evaluation that writes nothing to the store is faster, but cannot read back a path that it has just made.
_NEEDS_THE_STORE = re.compile(
    r"path '[^']*' (?:is not valid|did not exist in the store during evaluation)|no write access to the Nix store"
)
# Some builds of Nix check only that a shell looks like a derivation. Those that go on to evaluate it say so.
_FORCED = re.compile(
    r"^checking derivation devShells\.\S+\n(?:(?!checking ).*\n)*?derivation evaluated to ", re.MULTILINE
)
_NOT_BUILT = "This is import from derivation, which runs a build during evaluation."


@dataclass(frozen=True)
class Scope:
    """How much of a flake is evaluated. By default, every output on every system."""

    systems: tuple[str, ...] = ()  # set where it has only shells, for these systems, which then go side by side
    edited: bool = False  # only the shells that are described can have changed
    added: tuple[str, ...] | None = None  # and only by gaining packages of these names, or by losing some


@dataclass(frozen=True)
class Staged:
    """A flake in its scratch folder, and the flags that every command on it takes."""

    nix: Nix
    folder: Path
    overrides: Sequence[str]
    limits: Sequence[str]
    query: str = ""
    sources: Sequence[str] = ()  # what restricted evaluation may still fetch
    shell: str = DEFAULT  # the one to describe or enter
    others: Sequence[str] = ()  # further ones to describe, where the flake has them
    scope: Scope = Scope()

    @property
    def ref(self) -> str:
        return f"path:{self.folder}{self.query}"

    @property
    def shell_ref(self) -> str:
        name = quote(f'"{self.shell}"')
        return self.ref if self.shell == DEFAULT else f"{self.ref}#devShells.{self.nix.system}.{name}"

    @property
    def asking(self) -> str:
        return applied("shell", {"system": self.nix.system, "name": self.shell, "others": self.others})

    @property
    def flags(self) -> list[str]:
        allowed = ["--option", "allowed-uris", " ".join(self.sources)] if self.sources else []
        return [*self.overrides, *self.limits, *allowed, "--no-write-lock-file", "--no-eval-cache"]

    def ask(self, function: str) -> process.Finished:
        args = ["eval", "--json", f"{self.ref}#devShells", "--apply", function, *self.flags]
        done = self.nix.run([*args, "--read-only"], self.folder)
        return self.nix.run(args, self.folder) if _needs_the_store(done) else done

    def force(self, systems: Sequence[str] | None) -> process.Finished:
        """Evaluates the shells of these systems, or of all that there are."""
        edited = self.scope.edited
        wanted = {"names": [self.shell, *self.others] if edited else None, "pnames": self.scope.added}
        return self.ask(applied("force", {"systems": systems, "except": [self.nix.system] * edited, **wanted}))

    def check(self, system: str) -> process.Finished:
        """`nix flake check`, on one system, or on all if none is named."""
        which = ["--option", "system", system] if system else ["--all-systems"]
        done = self.nix.run(["flake", "check", self.ref, "--no-build", *which, *self.flags], self.folder)
        if _needs_the_store(done) or not (done.status or _FORCED.search(done.stderr)):
            forced = self.force([system] if system else None)
            return replace(forced, stderr=forced.stderr if done.status else done.stderr + forced.stderr)
        return done

    def checks(self) -> list[Callable[[], process.Finished]]:
        """What must pass beside the question about this system's shells. Each is a process of its own."""
        if self.scope.edited:
            return [partial(self.force, None)]
        *others, last = [system for system in self.scope.systems if system != self.nix.system] or [""]
        return [*(partial(self.force, [system]) for system in others), partial(self.check, last)]


@dataclass(frozen=True)
class Evaluation:
    problems: tuple[Problem, ...] = ()
    shell: dict[str, Any] | None = None  # the answer of questions/shell.nix, if there is a shell
    lock: str | None = None
    sources: tuple[str, ...] = ()  # URI prefixes of the locked inputs


def evaluate(flake: Staged) -> Evaluation:
    nix = flake.nix
    if flake.query and flake.overrides:
        # Nix hides `self.rev` while a lock is unwritten. This one never leaves the scratch folder.
        nix.run(["flake", "lock", flake.ref, *flake.overrides], flake.folder)
    unwritten = ["--no-write-lock-file"] if flake.overrides else []
    args = ["flake", "metadata", "--json", flake.ref, *flake.overrides, *flake.limits, *unwritten]
    done = nix.run(args, flake.folder, limit=limit_to_fetch(flake.overrides[2::3]) if flake.overrides else DOWNLOAD)
    if done.status:
        problem = diagnosis.diagnose(done.stderr, [str(flake.folder), *_flake_in(done.stderr)])
        return Evaluation((problem,))
    facts, lock_file = json.loads(done.stdout), flake.folder / "flake.lock"
    lock = lock_file.read_text("utf-8") if not flake.overrides and lock_file.exists() else None

    content = facts["locked"].get("narHash")
    inputs = {
        name: node | {"locked": node.get("locked", {}).get("narHash") or node.get("locked")}
        for name, node in facts["locks"]["nodes"].items()
    }
    entry = Entry(
        "shell", nix.version, nix.system, nix.store, flake.asking, content, inputs, flake.limits, astuple(flake.scope)
    )
    sources = tuple(uri for node in facts["locks"]["nodes"].values() for uri in _prefixes(node.get("locked", {})))
    if (known := entry.read()) is None:
        roots = [str(flake.folder), *filter(None, [facts.get("path")])]
        problems, shell = _evaluate(replace(flake, sources=sources), roots)
        known = [[astuple(problem) for problem in problems], shell]
        # A failure that came of a build may not come again.
        if content and (not problems or NO_BUILDS[1] in flake.limits):
            entry.write(known)
    return Evaluation(tuple(Problem(Cause(cause), *rest) for cause, *rest in known[0]), known[1], lock, sources)


def _evaluate(flake: Staged, roots: Sequence[str]) -> tuple[list[Problem], dict[str, Any] | None]:
    system, cancel = flake.nix.system, flake.nix.cancel or threading.Event()
    flake = replace(flake, nix=replace(flake.nix, cancel=cancel))
    jobs: list[Callable[[], process.Finished]] = [partial(flake.ask, flake.asking), *flake.checks()]
    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            asked, *others = [each.result() for each in [pool.submit(job) for job in jobs]]
        except BaseException:
            cancel.set()
            raise
    checked = next((done for done in others if done.status), others[-1])
    answer = {} if asked.status else json.loads(asked.stdout)
    shell = answer if "drv" in answer else None
    # This system's fault comes first: it is the one that the user meets.
    failures = [diagnosis.diagnose(done.stderr, roots) for done in (asked, checked) if done.status]
    if asked.status and "does not provide attribute" in failures[0].message:
        faults = [each for each in failures[1:] if each.message != failures[0].message]
        return [*faults, _no_shell(flake, _misnamed(checked.stderr))], None
    if asked.status:
        return [_explained(failures[0])], None
    problems = [_on_system(_explained(failure), checked.stderr, system) for failure in failures]
    if shell is None:
        return [_no_shell(flake, _instead(answer, system)), *(p for p in problems if p.cause != Cause.NO_SHELL)], None
    if shell["system"] != system:
        problems.append(_no_shell(flake, f"What stands there is built for {shell['system']}."))
    for name in dict.fromkeys(name for each in (shell, *shell["others"].values()) for name in each["strings"]):
        message = f"{json.dumps(name)} in the package list is a string, which installs nothing. Name it as pkgs.NAME."
        problems.append(Problem(Cause.NOT_A_PACKAGE, message, name))
    return problems, shell


def _needs_the_store(done: process.Finished) -> bool:
    return bool(done.status and _NEEDS_THE_STORE.search(diagnosis.cause_of(done.stderr)))


def _prefixes(locked: dict[str, Any]) -> list[str]:
    """Nix fetches a locked input during evaluation, under the same limits as the flake's own code."""
    if "repo" in locked:
        return [f"{locked['type']}:{locked['owner']}/{locked['repo']}/"]
    # A prefix must end at a slash, and these URIs go on with a query.
    parent = str(locked.get("url") or locked.get("path") or "").partition("?")[0].rpartition("/")[0]
    kind = "hg" if locked.get("type") == "mercurial" else locked.get("type")
    return [f"path:{parent}/"] if kind == "path" else [f"{kind}+{parent}/", f"{parent}/"] if parent else []


def _flake_in(stderr: str) -> list[str]:
    return re.findall(r"(/\S+-source)/flake\.nix", stderr)[:1]


def _explained(problem: Problem) -> Problem:
    built = problem.cause is Cause.FORBIDDEN and problem.message.startswith("cannot build")
    return replace(problem, message=f"{problem.message}\n{_NOT_BUILT}") if built else problem


def _on_system(problem: Problem, stderr: str, own: str) -> Problem:
    """Says so when it is another system that fails."""
    named = re.findall(r"^trace: autodev (\S+)", stderr, re.MULTILINE)[-1:]
    system = next(iter(named or re.findall(r"while checking the \w+ '\w+\.([\w-]+)\.", stderr)), own)
    if system == own:
        return problem
    return replace(problem, message=f"{problem.message}\nThis happens on {system}.", system=system)


def _no_shell(flake: Staged, remark: str) -> Problem:
    message = f"The flake has no shell at devShells.{flake.nix.system}.{flake.shell}. {remark}"
    return Problem(Cause.NO_SHELL, message.strip(), flake.nix.system)


def _misnamed(stderr: str) -> str:
    pattern = r"(?:unknown flake output|flake output attribute) '([^'.]*[sS]hell[^'.]*)"
    match = re.search(pattern, stderr)
    return f"The output is named `devShells`, not `{match[1]}`." if match else ""


def _instead(answer: dict[str, Any], system: str) -> str:
    if "type" in answer:
        return f"What stands there is a {answer['type']}, not a call of pkgs.mkShell."
    names = answer.get("names") or answer.get("systems") or []
    if "drvPath" in names:
        return "The shell stands too high: it needs a system and then the name `default`."
    return f"`devShells{f'.{system}' if 'names' in answer else ''}` has: {', '.join(names[:8]) or 'nothing'}."
