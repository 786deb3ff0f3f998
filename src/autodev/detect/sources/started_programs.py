"""Converters and other helper programs that the application itself starts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Need, Weight
from autodev.detect.base import detector, table, tool
from autodev.detect.limits import source_text
from autodev.detect.scope import is_side, is_test, source_files
from autodev.detect.scripts.programs import canonical, listed
from autodev.detect.sources.tests import SOURCES, START, STARTERS
from autodev.project.view import File, Project

MANY = 4  # a project that can start more has back ends to choose from
FIRST_WORD = re.compile(r"""["'`]([A-Za-z][\w-]{0,20})["'`\s]""")
# A command line that is put together before the call: `["ffmpeg", "-i"` or `"ffmpeg -i`.
OPTION = re.compile(r"""(?:["'],\s{0,80}["']| )-{1,2}[A-Za-z]""")


@detector
def detect(project: Project) -> Iterator[Need]:
    found: dict[str, Need] = {}
    names = {*listed("helpers"), *table("programs")["interpreters"], "python", "Rscript"}
    for file in source_files(project, f"{SOURCES} R jl"):
        text = "" if is_test(file.path) or is_side(file) else source_text(file)
        for match in FIRST_WORD.finditer(text) if any(starter in text for starter in STARTERS) else ():
            if match[1] not in names or (name := canonical(match[1])) in found or not _is_started(text, match):
                continue
            if name in listed("helpers") or _runs_own_script(file, name):
                found[name] = tool(name, file.cite(f"starts {match[1]}", match, Weight.HINT))
    return (replace(need, required=len(found) <= MANY) for need in found.values())


def _is_started(text: str, word: re.Match[str]) -> bool:
    calls = START.finditer(text, max(word.start() - 250, 0), word.end())
    return bool(OPTION.match(text, word.end(1))) or any(call.end() == word.end() for call in calls)


def _runs_own_script(file: File, command: str) -> bool:
    """Whether this is an interpreter, and the file names a script for it that the project holds."""
    suffix = table("programs")["interpreters"].get(command)
    return bool(suffix) and any(path.rpartition("/")[2] in file.text for path in file.project.find(f"*.{suffix}"))
