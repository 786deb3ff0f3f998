"""The modules of Python's standard library that a project uses and that do not come with the interpreter."""

import re
from collections.abc import Iterator, Sequence

from autodev.core.need import Evidence, Need
from autodev.detect.base import table, tool
from autodev.detect.ecosystems.python_manifests import Dependency
from autodev.detect.limits import source_text
from autodev.detect.scope import is_side, is_test, source_files
from autodev.project.view import File, Project


def split_off(project: Project, declared: Sequence[tuple[File, Dependency]]) -> Iterator[Need]:
    for module, row in table("python")["split-off"].items():
        through = (
            file.cite(f"depends on {item.written}, which imports {module}", item.written)
            for file, item in declared
            if item.required and item.name in row["packages"].split()
        )
        names = [name for name in row["imports"].split() if not project.find(f"{name}.py")]
        if evidence := next(through, None) or next(_imports(project, names), None):
            yield tool("python3", evidence, options=(("package", module),))


def _imports(project: Project, names: Sequence[str]) -> Iterator[Evidence]:
    statement = re.compile(rf"^[ \t]*(?:from |import (?:[\w.]+(?: as \w+)?, *)*)({'|'.join(names)})\b", re.MULTILINE)
    for file in source_files(project, "py"):
        text = source_text(file)
        if any(name in text for name in names) and (is_test(file.path) or not is_side(file)):
            yield from (file.cite(f"imports {found[1]}", found) for found in statement.finditer(text))
