"""The parts of a project: the folders below its top that are built on their own."""

import posixpath
from collections.abc import Collection, Iterator, Sequence

from autodev.core.need import Need, Weight
from autodev.detect.base import pattern
from autodev.detect.manifests import BORROWED, root_manifests
from autodev.detect.scope import ROOT_MANIFESTS, TESTS, is_aside, is_side, own, upwards
from autodev.detect.sources.services import COMPOSE
from autodev.project.view import File, Project

OTHER_MANIFESTS, PINS, LOCKS, HOMES = (pattern("paths", key) for key in ("other_manifests", "pins", "locks", "parts"))


def stated(project: Project) -> set[str]:
    """The folders that the project shows to be parts, whatever their size and language.

    Each has a manifest. Compose builds it, or it has an image or a pin of its own, or lies where parts are kept.
    """
    shown = {file.folder for file in own(project, "Dockerfile", "Containerfile") if not is_side(file)}
    homed = {posixpath.dirname(path) for path in project.paths if path.count("/") == 2 and HOMES.match(path)}
    shown |= {folder for folder in homed if not is_side(project.file(f"{folder}/file"))}
    # A name such as `legacy` marks a chore only beside a build at the top.
    pinned = {file.folder for file in own(project, *pin_names(project))}
    shown |= pinned & homed if root_manifests(project) else pinned
    shown |= {folder for file in own(project, *COMPOSE) for folder in _built_by(file)}
    foreign = {f for f in shown if is_aside(f"{f}/") or TESTS.search(f"{f}/") or BORROWED.search(f"{f}/")}
    return {folder for folder in shown - foreign - {""} if manifests(project, folder)}


def _built_by(compose: File) -> Iterator[str]:
    for service in compose.yaml()["services"].entries.values():
        context = service["build"].text or service["build"]["context"].text
        for path in filter(None, (context, service["build"]["dockerfile"].text)):
            folder = path if path == context else posixpath.join(context, posixpath.dirname(path))
            yield compose.beside(folder).path


def manifests(project: Project, folder: str) -> list[File]:
    return [project.file(posixpath.join(folder, name)) for name in project.names_in(folder) if _is_manifest(name)]


def _is_manifest(name: str) -> bool:
    return bool(ROOT_MANIFESTS.fullmatch(name) or OTHER_MANIFESTS.fullmatch(name))


def pin_names(project: Project) -> list[str]:
    names = {posixpath.basename(path) for path in project.find(".*", "*.toml", "global.json", "rust-toolchain")}
    return sorted(filter(PINS.fullmatch, names))


def pins_several(file: File) -> bool:
    """Whether it is a version manager's, and so may pin any tool."""
    return any(word in file.name for word in ("tool", "mise", "rtx", "sdkman")) and "rust" not in file.name


def is_a_build(file: File, built: Collection[str]) -> bool:
    """A manifest below one of its own name belongs to that one's build, unless it has a lock file to itself."""
    member = any(other.path in built for other in upwards(file, file.name) if other is not file)
    return _is_manifest(file.name) and (not member or any(map(LOCKS.fullmatch, file.project.names_in(file.folder))))


def folders(project: Project, needs: Sequence[Need]) -> list[str]:
    """Those that could have versions of their own: each has a build or a pin file. None unless one names a version."""
    firm = [need for need in needs if need.evidence.weight > Weight.HINT and need.evidence.file in project.path_set]
    if not any(need.version and "/" in need.evidence.file for need in firm):
        return []
    built = {need.evidence.file for need in firm if need.required}
    cited = map(project.file, {need.evidence.file for need in firm if need.required or need.version})
    central = (f for f in cited if f.folder in project.parts or not (is_side(f) or is_aside(f.path, project)))
    found = {f.folder for f in central if PINS.fullmatch(f.name) or (f.path in built and is_a_build(f, built))}
    return sorted(found - {""})
