"""Libraries that C, C++ and Vala sources name, for a project whose build files do not."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Need
from autodev.detect.c.trial import header
from autodev.detect.dependencies import from_table
from autodev.detect.limits import source_text
from autodev.detect.manifests import sources
from autodev.project.view import File, Project

DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if\w*|else|elif|endif|include)\b[ \t]*([^\n]*)", re.MULTILINE)
ELSEWHERE = re.compile(r"win32|win64|windows|mingw|msvc|macos|darwin|cocoa|android|bsd|emscripten", re.IGNORECASE)
PLATFORM = r"_*(?:APPLE|MACH|MACOSX|WIN32|WIN64|MSC_VER|MINGW32|EMSCRIPTEN|linux|unix|cplusplus)_*"
PLATFORM_TEST = re.compile(rf"!{PLATFORM}|{PLATFORM}(?:\|\|{PLATFORM})*")
BUNDLED = re.compile(r"(?i)(?:^|/)(?:3rd[-_]?party|libs/[^/]+|third[-_]?party|include/(?:SDL\d?|SFML|GL|GLFW))/")


def read(project: Project) -> Iterator[Need]:
    """An include is required unless it is behind a condition."""
    seen = set()
    for file in sources(project, "c cc cpp cxx h hh hpp"):
        for path, line, always in () if ELSEWHERE.search(file.path) or BUNDLED.search(file.path) else _includes(file):
            for need in header(path, file.cite(f"includes <{path}>", line)):
                if (need.name, always) not in seen and not _is_own(project, path):
                    seen.add((need.name, always))
                    yield replace(need, required=always and need.required)
    for file in sources(project, "vala"):
        for match in re.finditer(r"^using (\w+)", file.text, re.MULTILINE):
            yield from from_table(file, "c", [match[1]], "uses {}", match, section="vala")


def _is_own(project: Project, path: str) -> bool:
    """A copy that the project keeps for another platform does not count."""
    copies = project.find(path.rpartition("/")[2])
    # The headers of a library that is kept as a Windows binary lie in include/, beside its lib/.
    prebuilt = {each.partition("/lib/")[0] for each in project.find("*.lib", "*.dll.a")}
    copies = [copy for copy in copies if copy.partition("/include/")[0] not in prebuilt]
    return any(f"/{copy}".endswith(f"/{path}") and not ELSEWHERE.search(copy) for copy in copies)


def _on_linux(directive: str, condition: str) -> bool | None:
    """Whether a test of the platform holds. None for any other condition."""
    if not PLATFORM_TEST.fullmatch(condition := re.sub(r"defined|/[/*].*|[\s()]", "", condition)):
        return None
    return bool(re.search(r"linux|unix|cplusplus", condition)) != (directive == "ifndef" or condition[0] == "!")


def _includes(file: File) -> Iterator[tuple[str, int, bool]]:
    text = source_text(file)
    stack: list[bool | None] = []  # None where it is not known, or an earlier branch was taken
    for index, match in enumerate(DIRECTIVE.finditer(text)):
        if match[1].startswith("if"):
            guard = index == 0 and match[1] == "ifndef" and f"define {match[2].strip()}" in text
            stack.append(guard or _on_linux(match[1], match[2]))
        elif match[1] == "endif":
            del stack[-1:]
        elif match[1] != "include":
            stack[-1:] = [(match[1] == "else" or _on_linux("if", match[2])) if stack[-1:] == [False] else None]
        elif path := re.match(r'[<"]([\w./+-]+)[>"]', match[2]):
            yield path[1], text.count("\n", 0, match.start()) + 1, all(stack)
