"""C, C++ and Vala: choosing the build system that the project really uses, and reading it."""

import importlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from autodev.core.need import Naming, Need
from autodev.detect.base import detector, table, tool
from autodev.detect.limits import MAX_SOURCES, first_files
from autodev.detect.manifests import count, guides, mentions, optional, root_manifests, share, sources, weighed
from autodev.detect.rules import by_rule, stated
from autodev.detect.scope import own
from autodev.project.view import File, Project

EXTENSIONS = "c cc cpp cxx h hh hpp vala cu ino f f90 F90 m"
SYSTEMS: dict[str, dict[str, str]] = table("c")["build-systems"]
RUNNER = re.compile(r"(?:^|/)(?:linux|windows|android)/")
READERS = ("meson", "autotools", "cmake", "qmake", "make")
# These link the machine's libraries, by scripts that are not followed.
SCRIPTED = ("scons", "premake", "premake4")
GRADLE_NATIVE = r"""(?:plugin: *|\bid\W{1,3}|`)["']?(?:c|cpp|cpp-application|cpp-library)["'`]"""


@detector
def detect(project: Project) -> Iterator[Need]:
    native = share(project, EXTENSIONS)
    found = {system: files for system in SYSTEMS if (files := _tops(project, system, native))}
    if not found:
        if native >= 0.25 and (not root_manifests(project) or count(own(project, "build.gradle*"), GRADLE_NATIVE)):
            yield from _for_board(project, "ide", (*_compiler(project), *_from_sources(project)))
            yield from stated(project, "c")
        return
    depth = min(file.path.count("/") for files in found.values() for file in files)
    # A Makefile at the top often only drives the real build in a folder below.
    if found.get("make") and not re.search(r"\$[({](?:CC|CXX)|\bg(?:cc|\+\+)|CFLAGS", found["make"][0].text):
        depth = min((f.path.count("/") for s, files in found.items() for f in files if s != "make"), default=depth)
    found = {s: near for s, files in found.items() if (near := [f for f in files if f.path.count("/") <= depth])}
    chosen = _choose(project, found)
    for system, files in found.items():
        if system != chosen and system != "make":
            yield tool(SYSTEMS[system]["tool"], files[0].cite("is a second way to build the project"), required=False)
    # Meson and Autoconf also build Python, Rust and JavaScript programs, so at the top they always count.
    always = chosen in ("meson", "autotools") and not depth
    for file, required in weighed(project, list(first_files(found[chosen], 8)), EXTENSIONS):
        needs = _for_board(file, "firmware", _read(chosen, file))
        yield from needs if required or always else optional(needs)
    yield from stated(project, "c")


def _for_board(where: File | Project, group: str, needs: Iterable[Need]) -> Iterator[Need]:
    """A build's needs, and its board's if it has one. What firmware links and includes then comes with its SDK."""
    board = next(by_rule(where, group, "platforms"), [])
    yield from board
    for need in needs:
        yield replace(need, required=False) if board and need.naming in (Naming.LINK, Naming.HEADER) else need


def _tops(project: Project, system: str, native: float) -> list[File]:
    # Flutter drives the build files in its platform folders, with tools of its own.
    files = [
        file
        for file in first_files(own(project, *SYSTEMS[system]["files"].split()), MAX_SOURCES)
        if not (project.find("pubspec.yaml") and RUNNER.search(file.path))
    ]
    if system == "qmake" and files:
        from autodev.detect.c.qmake import is_project

        return [file for file in files if is_project(file)]
    if system in ("cmake", "meson"):
        return [file for file in files if not file.folder or re.search(r"(?i)\bproject\s*\(", file.text)]
    return files if native or system == "autotools" else []


def _choose(project: Project, found: dict[str, list[File]]) -> str:
    """The system that the instructions and CI use most."""
    if len(found) == 1:
        return next(iter(found))

    def score(system: str) -> int:
        uses = mentions(project, SYSTEMS[system]["called"])
        if system == "make":
            # Every other system ends in `make` too.
            others = "|".join(SYSTEMS[other]["called"] for other in found if other != "make")
            wrapper = count(found["make"][:1], rf"{others}|\$[({{](?:CMAKE|MESON)")
            if wrapper or count(guides(project), others) or not uses:
                return -1
        return uses

    return max(found, key=score)


def _read(system: str, file: File) -> Iterator[Need]:
    if system not in READERS:
        yield tool(SYSTEMS[system]["tool"], file.cite(f"is built with {SYSTEMS[system]['tool']}"))
        yield from _from_sources(file.project) if system in SCRIPTED else ()
        return
    needs: list[Need] = list(importlib.import_module(f"autodev.detect.c.{system}").read(file))
    yield from needs
    if system == "cmake" and _is_plain(file):
        from autodev.detect.c import includes

        yield from (need for need in includes.read(file.project) if need.required)
    if system == "make":
        # Where the Makefile names libraries, sources that include others are probably not in the default build.
        said = any(need.required for need in needs) or file.beside("configure")
        yield from _compiler(file.project)
        for need in _from_sources(file.project):
            yield replace(need, required=False) if said and need.kind == "library" and need.naming != "h" else need


def _is_plain(file: File) -> bool:
    """One CMake file that has no choices and fetches nothing may count on whatever headers the machine has."""
    alone = len(file.project.find("CMakeLists.txt", ".gitmodules", "conanfile.*", "vcpkg.json")) == 1
    return alone and not re.search(r"(?i)\b(?:option|if|include|add_subdirectory) ?\(", file.text)


def _compiler(project: Project) -> Iterator[Need]:
    """Every shell has it, so this is all that a plain C project may need."""
    for file in islice(sources(project, "c cc cpp cxx"), 1):
        yield tool("cc", file.cite("is C or C++ source"))


def _from_sources(project: Project) -> Iterator[Need]:
    from autodev.detect.c import includes

    yield from includes.read(project)
    for extensions, command in (("vala", "valac"), ("y yy", "bison"), ("l ll", "flex")):
        for file in islice(sources(project, extensions, tests=False), 1):
            if command == "valac" or re.search(r"^%%", file.text, re.MULTILINE):
                yield tool(command, file.cite(f"is compiled by {command}"))
