"""What a framework's settings and calls, and Git's attributes, need beyond the declared dependencies."""

from collections.abc import Iterator

from autodev.core.need import Need
from autodev.detect.base import detector
from autodev.detect.rules import stated
from autodev.project.view import Project


@detector
def detect(project: Project) -> Iterator[Need]:
    yield from stated(project, "frameworks")
    yield from stated(project, "git")
