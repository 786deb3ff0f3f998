"""A project's Conda environment, whatever its file is called and wherever it lies."""

import re
from collections.abc import Iterator

from autodev.core.need import Need
from autodev.detect.base import tool
from autodev.detect.limits import first_files
from autodev.detect.manifests import count, guides, root_manifests
from autodev.detect.scope import is_aside, is_side, mainly, source_paths, upwards
from autodev.project.view import File, Project

SUFFIXES = "py ipynb R Rmd"
NAMED = re.compile(r"(?i)conda|mamba|env|requirements|dependencies")
# These folders are aside for other manifests, and a usual place for this one.
KEPT_IN = re.compile(r"^\.(?:ci|conda|binder|devcontainer|github)/")
OTHER_USE = re.compile(r"(?i)doc|rtd|lint|binder|win|mac|osx|min|old|nightly|upstream")
CREATES = r"(?:conda|mamba) +(?:env +(?:create|update)|create\b.* (?:-f|--file))"


def files(project: Project) -> list[File]:
    """The environment files, with the one that a developer would use first."""
    paths = [path for path in project.find("*.yml", "*.yaml") if NAMED.search(path) and path.count("/") < 4]
    own = [project.file(path) for path in paths if not is_aside(KEPT_IN.sub("", path))]
    told = "".join(guide.text for guide in guides(project)) if own else ""

    def rank(file: File) -> tuple[bool, ...]:
        return (
            not re.search(rf"(?<![\w.-]){re.escape(file.name)}", told),
            bool(OTHER_USE.search(file.path)),
            not file.name.startswith("environment."),
        )

    return sorted(filter(_is_environment, first_files(own)), key=rank)


def _is_environment(file: File) -> bool:
    """Helm charts and Ansible roles have `dependencies` too, but not a list of plain names beside these keys."""
    listed = re.search(r"(?m)^dependencies:.*\n\s*(?:#.*\n\s*)*- +(?![\w-]+:\s)[\"']?\w", file.text)
    return bool(listed and re.search(r"(?m)^(?:channels|name):|^ *- +python\b", file.text))


def environment(project: Project) -> Iterator[Need]:
    """It is required where the instructions create it, or where it is all that says what the project's code needs."""
    for file in files(project)[:1]:
        alone = not any(upwards(file, "pyproject.toml", "setup.py", "requirements.txt", "pixi.toml"))
        code = mainly(project, SUFFIXES) or (not is_side(file) and source_paths(project, SUFFIXES, file.folder))
        required = (alone and bool(code or not root_manifests(project))) or count(guides(project), CREATES) > 0
        yield tool("micromamba", file.cite("describes a Conda environment"), required=required)
