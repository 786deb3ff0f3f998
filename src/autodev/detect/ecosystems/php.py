"""PHP: the interpreter, its extensions and Composer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Detected, Evidence, Need, Weight
from autodev.core.version import Constraint
from autodev.detect import ranges
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import from_table, model_server, supplied
from autodev.detect.limits import first_files
from autodev.detect.pins import constraint, first_line
from autodev.detect.rules import stated
from autodev.detect.scope import is_side, mainly, own, source_paths
from autodev.project.view import File, Project


@detector
def detect(project: Project) -> Iterator[Detected]:
    files = list(first_files(own(project, "composer.json")))
    for file in files:
        # Linters are often kept in manifests of their own, so that their dependencies stay apart.
        main = not is_side(file) and "vendor-bin/" not in file.path
        for finding in (*_manifest(file), *_lock(file.beside("composer.lock"))):
            if main or not isinstance(finding, Need):
                yield finding
            else:
                yield replace(finding, required=False, version=None, options=())
    if not files and mainly(project, "php"):
        yield tool("php", project.file(source_paths(project, "php")[0]).cite("is PHP source"))
        yield from stated(project, "php")
    pin = project.file(".php-version")
    if version := constraint(pin, "PHP", first_line(pin), Constraint.pinned):
        yield tool("php", pin.cite(f"pins PHP {version.text}", 1, Weight.PIN_FILE), version)


def _extension(name: str, evidence: Evidence) -> Need:
    name = name.lower().removeprefix("ext-").removeprefix("zend-").replace("-", "_")
    return tool("php", evidence, options=(("extension", name),))


def _manifest(file: File) -> Iterator[Detected]:
    known, data = table("php"), file.json()
    for section in ("require", "require-dev"):
        text = data[section]["php"].text or data[section]["php-64bit"].text
        if version := constraint(file, "PHP", text, ranges.comparisons, ranges.npm):
            yield tool("php", file.cite(f"requires PHP {version.text}", text), version)
    yield from stated(file, "composer")
    packages = [*data["require"].entries, *data["require-dev"].entries]
    for name in packages:
        evidence = file.cite(f"requires {name}", f'"{name}"')
        for extension in [name] if name.startswith("ext-") else known["extensions"].get(name, "").split():
            yield _extension(extension, evidence)
        yield from from_table(file, "php", [name], "requires {}", evidence.line or 1)
    yield from model_server(file, packages)
    yield from supplied(file, (name for name in packages if name in known["commands"]), known["commands"])


def _lock(lock: File) -> Iterator[Detected]:
    data = lock.json()
    packages = [*data["packages"], *data["packages-dev"]]
    provided = {name for package in packages for name in package["provide"].entries}
    wanted: dict[str, str] = {}
    floors: list[tuple[Constraint, str]] = []
    for package in packages:
        name = package["name"].text
        for extension in package["require"].entries:
            if extension.startswith("ext-") and extension not in provided:
                wanted.setdefault(extension, name)
        if version := constraint(lock, "PHP", package["require"]["php"].text, ranges.comparisons, ranges.npm):
            floors.append((version, name))
        yield from supplied(lock, (re.sub(r".*/", "", path) for path in package["bin"].texts), {})
    for extension, name in wanted.items():
        yield _extension(extension, lock.cite(f"has {name}, which requires {extension}", f'"{extension}"'))
    # `composer install` refuses a PHP that any locked package does. The tightest bounds stand for the rest.
    highest = sorted(floors, key=lambda pair: min(span.low for span in pair[0].spans))[-1:]
    capped = [pair for pair in floors if all(span.high for span in pair[0].spans)]
    for version, name in highest + sorted(capped, key=lambda pair: max(span.high for span in pair[0].spans))[:1]:
        yield tool("php", lock.cite(f"has {name}, which requires PHP {version.text}", f'"name": "{name}"'), version)
