"""The newest Python on which a project's pinned and locked packages install."""

import re
from collections.abc import Iterator

from autodev.core.version import Constraint, Version, show_version
from autodev.detect import ranges
from autodev.detect.base import table
from autodev.detect.caps import Cap, ceiling, runs_on
from autodev.detect.dependencies import reachable
from autodev.detect.ecosystems import python_manifests as manifests
from autodev.detect.ecosystems.python_manifests import Dependency
from autodev.detect.scope import upwards
from autodev.project.view import File

WHEEL = re.compile(r"-cp3(\d\d?)-cp3\w+-(?:manylinux|macosx)")
ANY_PYTHON = re.compile(r"-(?:none-any|(?:none|abi3)-(?:manylinux|macosx)[\w.]+)\.whl")
SOURCE = re.compile(r"\.(?:tar\.\w+|zip)[\"']")
REQUIRES = re.compile(r"""\n(?:python-versions|requires[-_]python) = ["'](.*)["']""")
CONDITIONAL = re.compile(r"\nmarkers? = .*(?:python|win32|Windows|extra)")


def caps(file: File, declared: list[Dependency]) -> Iterator[Cap]:
    """By the lock file where there is one, and else by the versions that the manifest accepts."""
    direct = [item for item in declared if item.required and item.accepts is not None and not item.build]
    lock = next(upwards(file, *manifests.LOCKS), None) if file.name == "pyproject.toml" else None
    if lock and lock.folder == file.folder:
        return _locked(lock, set(reachable(manifests.locked(lock), (item.name for item in direct))))
    if lock := file.beside("pylock.toml"):
        return _locked(lock, None)
    if file.name == "Pipfile" and (lock := file.beside("Pipfile.lock")):
        file, direct = lock, [item for item in manifests.requirements(lock) if item.accepts is not None]
    known = [item for item in direct if item.name in table("python")["runs-on"]]
    return (cap for item in known for cap in _by_table(file, item.name, item.accepts or "", item.written))


def _by_table(file: File, name: str, accepts: str, at: str) -> Iterator[Cap]:
    accepted = ranges.pep440(accepts) or ranges.npm(accepts)
    if accepted and (below := ceiling(runs_on("python", name, accepted), 2)):
        line = re.search(rf"""(?<![\w.#-]){re.escape(at)}(?![\w.-])""", file.text)
        lack = "does not run on" if name in table("python")["pure"].split() else "has no wheels for"
        why = f"asks for {name} {accepted.text}, which {lack} Python {show_version(below)} or later"
        yield Cap(below, file, why, line or 1)


def _locked(lock: File, installed: set[str] | None) -> Iterator[Cap]:
    entries: dict[str, list[str]] = {}
    for name, entry in manifests.entries(lock):
        entries.setdefault(name, []).append(entry)
    for name, (entry, *others) in entries.items():
        # A package that is locked at several versions has one for each range of Pythons.
        if not others and (installed is None or name in installed) and not CONDITIONAL.search(entry):
            yield from _package(lock, name, entry)


def _package(lock: File, name: str, entry: str) -> Iterator[Cap]:
    version = found[1] if (found := re.search(r"""^version = ["']([\w.+!-]{1,40})""", entry, re.MULTILINE)) else ""
    at = entry.partition("\n")[0]
    requires = found[1] if (found := REQUIRES.search(entry)) else ""
    if "<" in requires and (3,) < (below := ceiling(ranges.pep440(requires), 2)) < (4,):
        yield Cap(below, lock, f"locks {name} {version}, which requires Python {requires}", at)
    if ANY_PYTHON.search(entry) or name in table("python")["falls-back"].split():
        return
    known = ceiling(runs_on("python", name, Constraint.pinned(version)), 2)
    if below := _above_wheels(entry) or known:
        why = f"locks {name} {version}, which has no wheels for Python {show_version(below)} or later"
        # Most packages compile where they have no wheel, if their source is to be had.
        yield Cap(below, lock, why, at, firm=bool(known) or not SOURCE.search(entry))


def _above_wheels(entry: str) -> Version:
    minors = WHEEL.findall(entry)
    return (3, max(map(int, minors)) + 1) if minors else ()
