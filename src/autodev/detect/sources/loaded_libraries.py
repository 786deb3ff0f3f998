"""Libraries that the project's own code opens through a foreign function interface."""

import re
from collections.abc import Iterator

from autodev.core.need import Naming, Need, Weight
from autodev.detect.base import detector, table
from autodev.detect.limits import MAX_SOURCES, first, first_files, source_text
from autodev.detect.scope import TESTS, is_side, source_paths
from autodev.project.view import File, Project

SHARED_OBJECT = r"""["']lib([\w+.-]{1,60}?)\.so(?:\.\d+){0,3}["']"""
# A library that the code can do without, or that comes with a driver or the host.
OPTIONAL = re.compile(
    r"(?i)allow_fail|optional|kind = .(?:static|framework)|\bpcall\b"
    r"|(?:except|rescue)[^\n]{0,80}\n\s+(?:pass|return|continue|\w+ = )"
)
HOSTS = re.compile(r"(?i)cu(?:da|blas|dnn)\w*|nv\w+|amdhip\w*|rocm\w*|system\w*|__\w+|python.*|.*\.(?:dll|drv)")


@detector
def detect(project: Project) -> Iterator[Need]:
    for suffixes, (command, calls, before) in table("programs")["loaders"].items():
        named = re.compile(SHARED_OBJECT + rf"""|(?:{before or "(?!)"})["'](\w[\w.+-]{{0,60}})["']""")
        files = [project.file(path) for path in source_paths(project, suffixes) if not TESTS.search(path)]
        for file in first_files(files, MAX_SOURCES):
            text = source_text(file)
            if any(call in text for call in calls) and not is_side(file):
                yield from _opened(file, named, command)


def _opened(file: File, named: re.Pattern[str], command: str) -> Iterator[Need]:
    for match in first(file, list(named.finditer(file.text)), 200, "libraries"):
        name = match[1] or re.sub(r"^lib|\.(?:so|dylib)\b.*", "", match[2])
        if HOSTS.fullmatch(name) or file.project.find(f"lib{name}.*", f"{name}.c", f"{name}.cpp", f"{name}.h"):
            continue
        statement = "\n".join(file.text[match.start() : match.start() + 400].split("\n")[:3])
        conditional = "cfg" in file.text[max(match.start() - 120, 0) : match.start()] and not command
        required = not (OPTIONAL.search(statement) or conditional)
        evidence = file.cite(f"{'opens' if command else 'links'} lib{name}", match, Weight.HINT)
        if name.lower() not in table("c")["system"]["libraries"].split():
            yield Need(Naming.LINK, name, evidence, required=required, loaded_by=command or None)
