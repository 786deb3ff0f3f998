"""Detected which of a build's checks have to succeed.

A build file is followed as if nothing optional were installed. When that reaches an error, the failed check that led
there is granted and the file is followed again. What was granted, or asked for outright, is required.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from autodev.core.need import Evidence, Naming, Need, Platform, Weight, from_specs
from autodev.detect.base import table
from autodev.detect.limits import within
from autodev.project.view import File

Check = tuple[tuple[Naming, str], ...]
Blame = frozenset[Check]  # the failed checks that a value depends on
CLEAN: Blame = frozenset()
PLATFORMS: tuple[Platform, ...] = ("linux", "darwin")
MAX_ROUNDS = 8
MAX_STEPS = 40_000
MAX_VALUE = 20_000
NAME = re.compile(r"\w[\w.+-]{0,80}", re.ASCII)


class OutOfStepsError(Exception):
    """The build file loops, or is larger than is worth following."""


class Trial:
    """One pass over a build file."""

    def __init__(self, file: File, platform: Platform, granted: set[Check]) -> None:
        self.file, self.platform, self.granted = file, platform, granted
        self.asked: dict[Check, list[Need]] = {}
        self.required: dict[Check, list[Need]] = {}
        self.blamed: set[Check] = set()
        self.downloadable: set[Check] = set()
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        if not within(self.file, self.steps, MAX_STEPS, "steps"):
            raise OutOfStepsError

    def check(self, needs: Iterable[Need], *, required: bool = False) -> Blame:
        """Looks for these. The answer is empty when they are found."""
        wanted = [need for need in needs if need.platform in (None, self.platform)]
        key = tuple((need.naming, need.name) for need in wanted)
        self.asked.setdefault(key, wanted)
        # Without its test framework a build goes on, and has no tests.
        testing = any(name.lower() in table("c")["system"]["testing"].split() for _, name in key)
        if required or testing or key in self.granted:
            self.required.setdefault(key, wanted)
        present = {name for check in self.required for name in check}
        return CLEAN if present.issuperset(key) else frozenset({key})

    def mention(self, needs: list[Need]) -> None:
        """Notes what a branch that the default build skips would look for."""
        self.asked.setdefault(tuple((need.naming, need.name) for need in needs), needs)

    def require(self, specs: str, evidence: Evidence) -> None:
        self.check(from_specs(specs, evidence), required=True)

    def fail(self, *causes: Blame) -> None:
        """The build stops here. `causes` are the conditions that led here, outermost first."""
        cause = next((cause for cause in reversed(causes) if cause), CLEAN)
        choices = [check for check in self.asked if check in cause]
        if not choices or self.blamed.intersection(choices):
            return
        # Few libraries install a CMake package, so a later way to find the same library is the safer one.
        first = choices[0]
        if first[0][0] is Naming.CMAKE:
            stem = first[0][1].lower().removeprefix("lib").removeprefix("unofficial-")
            first = next((c for c in choices if c[0][0] is Naming.PKG_CONFIG and stem in c[0][1].lower()), first)
        self.blamed.add(first)

    def download(self, name: str, *causes: Blame) -> None:
        """The build fetches a library. If that is because it was not found, the shell should have it."""
        stem = name.lower().removeprefix("lib").removeprefix("google")
        for check in frozenset().union(*causes):
            if any(stem in part.lower() for _, part in check):
                self.blamed.add(check)
                self.downloadable.add(check)


def survey(file: File, follow: Callable[[Trial], None]) -> Iterator[Need]:
    """Every need that `follow` meets, each limited to the platform that has it."""
    trials = []
    downloadable: set[tuple[Naming, str]] = set()
    for platform in PLATFORMS:
        granted: set[Check] = set()
        for rounds in count(1):
            trial = Trial(file, platform, granted)
            with suppress(OutOfStepsError, RecursionError):
                follow(trial)
            downloadable.update(*trial.downloadable)
            if trial.blamed <= granted or not within(file, rounds + 1, MAX_ROUNDS, "rounds of checks"):
                break
            granted |= trial.blamed
        trials.append(trial)
    seen = set()
    for required in (True, False):
        found = [_flat(trial.required if required else trial.asked) for trial in trials]
        for platform, needs in zip(PLATFORMS, found, strict=True):
            for key, need in needs.items():
                if key not in seen and (required or need.naming is not Naming.HEADER):
                    seen.add(key)
                    only = None if all(key in other for other in found) else platform
                    # The build gets by without these, so one that nixpkgs lacks is not unmet.
                    evidence = replace(need.evidence, weight=Weight.HINT) if key in downloadable else need.evidence
                    yield replace(need, evidence=evidence, required=required and need.required, platform=only)


def _flat(checks: dict[Check, list[Need]]) -> dict[tuple[Naming, str], Need]:
    needs: dict[tuple[Naming, str], Need] = {}
    for need in (need for group in checks.values() for need in group):
        known = needs.setdefault((need.naming, need.name), need)
        if need.required and not known.required:
            needs[need.naming, need.name] = need
    return needs


def modules(words: Sequence[str] | str, evidence: Evidence) -> list[Need]:
    """pkg-config modules from a list such as `glib-2.0 >= 2.70, cairo`."""
    text = re.sub(r"[<>!]?=\s*[^\s,]*|[<>]\s*[^\s,]*", " ", words if isinstance(words, str) else " ".join(words))
    names = [name for name in re.split(r"[\s,]+", text) if NAME.fullmatch(name) and re.search("[A-Za-z]", name)]
    renamed = table("c")["pkg-config"]
    return [need for name in names for need in from_specs(renamed.get(name, f"pc:{name}"), evidence)]


def program(names: Sequence[str], evidence: Evidence) -> list[Need]:
    """The first of some alternative programs. Nothing when any of them comes with the system or the compiler."""
    data = table("c")
    names = [name.removeprefix("/usr/bin/") for name in names]
    if not set(names).isdisjoint(data["system"]["programs"].split()):
        return []
    plain = [name for name in names if NAME.fullmatch(name) and not name.endswith((".exe", ".bat", ".sh"))]
    plain.sort(key=lambda name: name not in data["programs"] and bool(re.search(r"\d$|\.py$", name)))
    return from_specs(data["programs"].get(plain[0], f"cmd:{plain[0]}"), evidence) if plain else []


def checked_header(path: str, evidence: Evidence) -> list[Need]:
    """What it takes for a check of this header to pass. Nothing for one of the C or C++ library."""
    system = table("c")["system"]
    standard = path.removesuffix(".h") in system["headers"].split() or "." not in path
    if (
        standard
        or path.partition("/")[0] in system["header-folders"].split()
        or not NAME.fullmatch(path.replace("/", ""))
    ):
        return header(path, evidence)
    return header(path, evidence) or [Need(Naming.HEADER, path, evidence)]


def header(path: str, evidence: Evidence) -> list[Need]:
    """The library that a well-known header belongs to."""
    known = table("c")["headers"]
    return from_specs(known.get(path) or known.get(f"{path.partition('/')[0]}/", ""), evidence)
