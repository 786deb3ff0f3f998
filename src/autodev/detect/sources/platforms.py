"""Platforms and downloaded programs that the project's files state outright, and its Conda environment."""

from collections.abc import Iterator

from autodev.core.need import Need
from autodev.detect.base import detector
from autodev.detect.conda import environment
from autodev.detect.rules import stated
from autodev.project.view import Project


@detector
def detect(project: Project) -> Iterator[Need]:
    yield from stated(project, "project", "platforms")
    yield from environment(project)
