"""Which of the files that cannot be read leave the project's required needs unknown."""

import re
from collections.abc import Iterator

from autodev.core.need import Evidence
from autodev.core.verdict import Lack, Unmet
from autodev.detect.base import pattern
from autodev.detect.manifests import BORROWED
from autodev.detect.scope import ROOT_MANIFESTS, TESTS, is_aside, is_side
from autodev.project.view import File, Project

OTHER_MANIFESTS = pattern("paths", "other_manifests")
PINS = pattern("paths", "pins")
MERGE = re.compile(r"^<{7} ", re.MULTILINE)
PLACEHOLDER = re.compile(r"\{\{|\{%|<%")


def unreadable(project: Project) -> Iterator[Unmet]:
    """The project's own manifests and pin files that the detectors could not read. Call it after they have run."""
    for file in filter(_decides_needs, project.opened()):
        if not file.fault and (markers := MERGE.search(file.text)):
            file.reject("merge-markers", file.line_of(markers))
        if file.fault:
            yield Unmet(
                Lack.UNREADABLE, file.path, Evidence(file.path, file.fault["line"], "cannot be read"), file.fault
            )


def _decides_needs(file: File) -> bool:
    if PINS.fullmatch(file.path):
        return True
    if not (ROOT_MANIFESTS.fullmatch(file.name) or OTHER_MANIFESTS.fullmatch(file.name)):
        return False
    if is_aside(file.path) or is_side(file) or TESTS.search(file.path) or BORROWED.search(file.path):
        return False
    return not (file.folder and file.fault and PLACEHOLDER.search(file.path + file.text))
