"""Which manifests are the project's own build."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import TypeVar

from autodev.core.need import Detected, Need
from autodev.detect.base import tool
from autodev.detect.limits import MAX_SOURCES, first, first_files
from autodev.detect.scope import ROOT_MANIFESTS, SOURCES, is_aside, is_side, own
from autodev.project.view import File, Project

# Where a C project keeps its glue for other languages, and its copies of libraries.
BORROWED = re.compile(r"(?:^|/)(?:wrappers?|ports?|deps|ext)/", re.IGNORECASE)
Item = TypeVar("Item", Need, Detected)


def sources(project: Project, extensions: str, *, tests: bool = True) -> Iterator[File]:
    return first_files(own(project, *(f"*.{extension}" for extension in extensions.split()), tests=tests), MAX_SOURCES)


def share(project: Project, extensions: str) -> float:
    """The part of the project's own source files that has these extensions."""

    def total(names: str) -> int:
        return sum(not is_aside(path, project) for path in project.find(*(f"*.{name}" for name in names.split())))

    mine = total(extensions)
    return mine and mine / total(f"{SOURCES} {extensions}")


def root_manifests(project: Project) -> list[str]:
    return list(filter(ROOT_MANIFESTS.fullmatch, takewhile(lambda path: "/" not in path, project.paths)))


def weighed(project: Project, files: list[File], extensions: str) -> list[tuple[File, bool]]:
    """Each manifest, and whether the project's build depends on it.

    Beside another ecosystem's manifest, one counts only when a fair part of the code is in its language.
    """
    if not files:
        return []
    rivals = set(root_manifests(project)) - {file.path for file in files}
    part = share(project, extensions)
    at_root = any(not file.folder for file in files) and (not rivals or part >= 0.04 or not share(project, SOURCES))
    nested = at_root or part >= 0.1 or (not rivals and not share(project, "c cc cpp py sh"))
    return [
        (
            file,
            (part >= 0.5 and not at_root if is_side(file) or BORROWED.search(file.path) else nested)
            if file.folder
            else at_root,
        )
        for file in first_files(files)
    ]


def each(
    project: Project, files: list[File], extensions: str, read: Callable[[File], Iterable[Need]]
) -> Iterator[Need]:
    """What `read` finds in every manifest. One that is not the project's build gives optional needs with no version."""
    for file, required in weighed(project, files, extensions):
        yield from read(file) if required else optional(read(file))


def optional(found: Iterable[Item]) -> Iterator[Item]:
    """What a manifest beside the project's own build asks for: nothing is required, and no version counts."""
    return (replace(item, required=False, version=None) if isinstance(item, Need) else item for item in found)


def guides(project: Project) -> list[File]:
    paths = project.find("README*", "[Rr]eadme*", "INSTALL*", "BUILD*.md", "CONTRIBUTING*", "HACKING*", "DEVELOP*")
    return [project.file(path) for path in paths if "/" not in path]


def count(files: Iterable[File], pattern: str) -> int:
    return sum(len(re.findall(pattern, first(file, file.text, 500_000))) for file in files)


def mentions(project: Project, pattern: str) -> int:
    """How strongly the project's instructions, and less so its CI, recommend a command."""
    workflows = [project.file(path) for path in project.find("*.yml", "*.yaml") if path.startswith(".")]
    return min(count(guides(project), pattern), 3) * 2 + min(count(first_files(workflows), pattern), 3)


def lone(project: Project, extensions: str, command: str) -> Iterator[Need]:
    """The toolchain for sources that have no manifest, when they are most of the project."""
    for file in islice(sources(project, extensions), 1):
        main = share(project, extensions) >= (0.5 if root_manifests(project) else 0.3)
        yield tool(command, file.cite(f"is run by {command}"), required=main)
