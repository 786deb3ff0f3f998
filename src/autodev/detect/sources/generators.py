"""Code generators and migration tools that a file speaks for. A generator whose output is committed is optional."""

import re
from collections.abc import Iterator

from autodev.core.need import Need, Weight
from autodev.detect.base import detector, table, tool
from autodev.detect.limits import MAX_SOURCES, first_files, source_text
from autodev.detect.rules import stated
from autodev.detect.scope import own, source_files
from autodev.detect.scripts.shell import join
from autodev.project.data import Data
from autodev.project.view import File, Project


@detector
def detect(project: Project) -> Iterator[Need]:
    for file in own(project, "buf.gen.yaml"):
        plugins = list(file.yaml()["plugins"])
        required = _missing(file, [plugin["out"] for plugin in plugins], (".pb.", "_pb", ".connect."))
        yield tool("buf", file.cite("configures buf", weight=Weight.HINT), required=required)
        for plugin in plugins:
            name = plugin["local"].text or plugin["name"].text or plugin["plugin"].text
            if name and "/" not in name:
                command = name if plugin["local"] else f"protoc-gen-{name}"
                yield tool(command, file.cite(f"runs {command}", name, Weight.HINT), required=required)
    for file in own(project, "sqlc.yaml", "sqlc.yml", "sqlc.json"):
        data = file.json() if file.name.endswith(".json") else file.yaml()
        outputs = [target["out"] for entry in data["sql"] for target in entry["gen"].entries.values()]
        outputs += [package["path"] for package in data["packages"]]
        required = _missing(file, outputs, (".sql.", "models.", "Models."))
        yield tool("sqlc", file.cite("configures sqlc", weight=Weight.HINT), required=required)
    for file in own(project, "*.templ")[:1]:
        generated = file.beside(file.name.removesuffix(".templ") + "_templ.go")
        if project.find("go.mod"):
            yield tool("templ", file.cite("is compiled by templ", weight=Weight.HINT), required=not generated)
    yield from _migrations(project)
    yield from stated(project, "side-tools")


def _migrations(project: Project) -> Iterator[Need]:
    """The tool that a project's SQL migrations are written for, unless its own code applies them."""
    files = [file for file in first_files(own(project, "*.sql"), MAX_SOURCES) if "migrat" in file.folder.lower()]
    for command, row in table("programs")["migrations"].items() if files else ():
        file = next((file for file in files[:20] if re.search(row["sql"], f"{file.name}\n{file.text}")), None)
        manifests = "\n".join(each.text for each in own(project, *row["manifest"].split()))
        if file and re.search(row["says"], manifests):
            embedded = any(row["embedded"] in source_text(each) for each in source_files(project, "go rs"))
            yield tool(command, file.cite(f"is a migration for {command}", weight=Weight.HINT), required=not embedded)


def _missing(file: File, outputs: list[Data], marks: tuple[str, ...]) -> bool:
    """True when none of the output folders holds a file with a generated name."""
    folders = tuple(join(file.folder, output.text) for output in outputs if output.text)
    inside = (path for path in file.project.paths if path.startswith(folders))
    return bool(folders) and not any(mark in path for path in inside for mark in marks)
