"""The folders below the top of a project that could have versions of their own."""

import posixpath
from collections.abc import Sequence

from autodev.core.need import Need, Weight
from autodev.detect.base import pattern
from autodev.detect.scope import is_side, upwards
from autodev.project.view import File, Project

MANIFESTS = pattern("paths", "root_manifests"), pattern("paths", "other_manifests")
PINS, LOCKS = pattern("paths", "pins"), pattern("paths", "locks")


def folders(project: Project, needs: Sequence[Need]) -> list[str]:
    """Each has a pin file, or a manifest that is no member of a workspace. None unless one of them names a version."""
    firm = [need for need in needs if need.evidence.weight > Weight.HINT and need.evidence.file in project.path_set]
    if not any(need.version and "/" in need.evidence.file for need in firm):
        return []
    built = {need.evidence.file for need in firm if need.required}
    found = set()
    for file in map(project.file, {need.evidence.file for need in firm if need.required or need.version}):
        if (
            file.folder
            and not is_side(file)
            and not any(name.startswith(".") for name in file.folder.split("/"))
            and (PINS.fullmatch(file.name) or (file.path in built and _is_a_build(file, built)))
        ):
            found.add(file.folder)
    return sorted(found)


def _is_a_build(file: File, built: set[str]) -> bool:
    """A manifest below one of its own kind belongs to that one's build, unless it has a lock file to itself."""
    if not any(each.fullmatch(file.name) for each in MANIFESTS):
        return False
    if not any(other.path in built for other in upwards(file, file.name) if other is not file):
        return True
    locks = file.project.find("*lock*")
    return any(posixpath.dirname(path) == file.folder and LOCKS.fullmatch(posixpath.basename(path)) for path in locks)
