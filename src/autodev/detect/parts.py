"""The parts of a project: the folders below its top that are built on their own."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from autodev.core.need import Need, Weight
from autodev.detect.base import pattern, table
from autodev.detect.manifests import BORROWED, root_manifests
from autodev.detect.scope import ROOT_MANIFESTS, SOURCES, TESTS, is_aside, is_side, own, source_paths, upwards
from autodev.detect.sources.services import COMPOSE
from autodev.project.view import File, Project

OTHER_MANIFESTS, PINS, LOCKS, HOMES = (pattern("paths", key) for key in ("other_manifests", "pins", "locks", "parts"))
NATIVE = table("paths")["native"].split()
LICENCE = re.compile(r"licen[cs]e|copying", re.IGNORECASE)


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
    shown |= _near_the_top(project)
    shown |= {folder for file in own(project, *COMPOSE) for folder in _built_by(file)}
    foreign = {f for f in shown if is_aside(f"{f}/", project) or TESTS.search(f"{f}/") or BORROWED.search(f"{f}/")}
    return {folder for folder in shown - foreign - {""} if manifests(project, folder)}


def _near_the_top(project: Project) -> set[str]:
    """Those with sources, and with no licence of their own, which a copy of someone else's library would have."""
    near, chores = pattern("paths", "near_the_top"), pattern("paths", "chore_manifests")
    paths = takewhile(lambda path: path.count("/") < 3, project.paths)
    files = (project.file(p) for p in paths if ROOT_MANIFESTS.fullmatch(posixpath.basename(p)) and near.fullmatch(p))
    found = {file.folder for file in files if not (is_side(file) or chores.fullmatch(file.name))}
    unlicensed = (f for f in found if not any(map(LICENCE.match, project.names_in(f))))
    return {folder for folder in unlicensed if source_paths(project, SOURCES, folder)}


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
    """A manifest below one of its own kind may belong to that one's build, unless it has a lock file to itself."""
    kind = NATIVE if file.name in NATIVE else [file.name]
    above = [other for other in upwards(file, *kind) if other.folder != file.folder and other.path in built]
    if file.name == "package.json":
        above = [each for each in above if "workspaces" in each.json() or each.beside("pnpm-workspace.yaml")]
    member = above and not pattern("paths", "standalone").fullmatch(file.name)
    return _is_manifest(file.name) and (not member or any(map(LOCKS.fullmatch, file.project.names_in(file.folder))))


def folders(project: Project, needs: Sequence[Need]) -> list[str]:
    """Those that could have versions of their own: each has a build or a pin file."""
    firm = [need for need in needs if need.evidence.weight > Weight.HINT and need.evidence.file in project.path_set]
    built = {need.evidence.file for need in firm if need.required}
    cited = map(project.file, {need.evidence.file for need in firm if need.required or need.version})
    central = (f for f in cited if f.folder in project.parts or not is_aside(f.path, project))
    found = {f.folder for f in central if PINS.fullmatch(f.name) or (f.path in built and is_a_build(f, built))}
    return sorted(found - {""})
