"""Platforms and downloaded programs that the project's files state outright, and its Conda environment."""

from collections.abc import Iterator

from autodev.core.need import Need
from autodev.detect.base import detector
from autodev.detect.conda import environment
from autodev.detect.limits import source_text
from autodev.detect.rules import stated
from autodev.detect.scope import source_files
from autodev.project.view import Project


@detector
def detect(project: Project) -> Iterator[Need]:
    yield from stated(project, "project", "platforms")
    # One search tells whether the sources are worth one for each toolkit.
    if any("gi.require_version" in source_text(file) for file in source_files(project, "py")):
        yield from stated(project, "pygobject", "platforms")
    yield from environment(project)
