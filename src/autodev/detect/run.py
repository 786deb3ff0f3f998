"""Running every detector on a project."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import replace

from autodev.core.need import Detected, Naming, Need, Supplied, Weight
from autodev.core.service import Detail
from autodev.detect import ecosystems, exact, parts, published, sources, views
from autodev.detect.base import DETECTORS, Detect, table
from autodev.detect.unreadable import unreadable
from autodev.project.view import Project


def detectors() -> list[Detect]:
    """Ecosystems first, so that a package's first reason is its manifest."""
    for package in (ecosystems, sources):
        for module in pkgutil.iter_modules(package.__path__):
            importlib.import_module(f"{package.__name__}.{module.name}")
    return [DETECTORS[name] for name in sorted(DETECTORS)]


def toolchains() -> frozenset[str]:
    """Every command that some ecosystem may ask for."""
    return frozenset(tool for row in table("ecosystems").values() for tool in row["tools"].split())


def detected(project: Project) -> list[Detected]:
    return [item for detector in detectors() for item in detector(project)]


def detect(project: Project, declared: Iterable[str] = ()) -> list[Need]:
    """Every need, once. `declared` are the folders that the user says are parts."""
    needs = _from_the_top(project)
    project.parts = {*parts.stated(project), *declared}
    for further in (views.overlooked, views.pins_below, views.pins_above):
        needs += list(further(project, needs, _from_the_top))
    return list(dict.fromkeys(needs))


def detect_within(project: Project, folders: Iterable[str], needs: list[Need]) -> list[Need]:
    """With all that these parts need. From the top, a tool that several parts use is often found in only the first."""
    return list(dict.fromkeys([*needs, *views.within(project, folders, needs, _from_the_top)]))


def _from_the_top(project: Project) -> list[Need]:
    """What the project supplies itself is no need, unless a manifest asks for that command."""
    found = detected(project)
    project.unreadable = list(unreadable(project))
    supplied = {(item.naming, item.name) for item in found if isinstance(item, Supplied)}
    project.supplied = {name for naming, name in supplied if naming is Naming.COMMAND}
    needs = []
    for need in (item for item in found if isinstance(item, Need)):
        weak = need.evidence.weight is Weight.HINT or (
            need.kind == "service" and need.evidence.file not in project.left_behind
        )
        if not weak or need.values(Detail.TESTED) or (need.naming, need.name) not in supplied:
            needs.append(exact.enforced(project, need))
        elif need.kind == "service" or need.version:
            needs.append(replace(need, required=False))
    return list(dict.fromkeys(published.detailed(project, [*needs, *exact.in_step(project, needs)])))
