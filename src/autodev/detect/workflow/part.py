"""A folder that one tool builds, and the commands that data/workflow.toml gives for it."""

from __future__ import annotations

import fnmatch
import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from autodev.core.need import Evidence, Naming, Need
from autodev.core.shell import nearest
from autodev.detect.base import table
from autodev.detect.scope import SOURCES, is_aside, source_paths
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.detect.workflow.calls import Recorder, Seen, quote
from autodev.project.view import File, Project

MAX_FILES = 1000
PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
Row = Mapping[str, Any]


def matches(pattern: str, text: str) -> bool:
    """Whether one of the patterns under [calls] is found in a command's text."""
    return re.search(table("workflow")["calls"][pattern], text, re.VERBOSE) is not None


class Survey:
    """What all parts of a project share: the programs of its shell, and the commands that it writes down."""

    def __init__(self, project: Project, needs: Sequence[Need], apart: Collection[str] = ()) -> None:
        self.project, self.needs, self.apart = project, needs, apart
        commands = [need for need in needs if need.naming is Naming.COMMAND]
        self.shell = {need.name for need in needs if need.required}
        self.absent = {need.name for need in commands} - self.shell
        # The files that start one of the shell's servers, or ask for it.
        self.serving = {need.evidence.file for need in needs if need.naming is Naming.SERVICE and need.required}
        self.recorder = Recorder(project)

    def shell_of(self, folder: str) -> str:
        """The folder whose shell is used in this one."""
        return nearest(folder, self.apart)

    @cached_property
    def written(self) -> list[Seen]:
        return Recorder(self.project).written()


@dataclass(eq=False)
class Part:
    survey: Survey
    family: str
    row: Row
    marker: File
    facts: dict[str, str] = field(default_factory=dict)  # bash text for placeholders, from an ecosystem's reader
    evidence: dict[str, Evidence] = field(default_factory=dict)  # by phase, where it is more than the manifest
    provides: set[str] = field(default_factory=set)  # the programs and modules that its install steps bring
    written: list[Seen] = field(default_factory=list)  # the calls that CI, the docs, tox and nox make in its folder

    @cached_property
    def folder(self) -> str:
        apart = self.row.get("cited") and not source_paths(self.marker.project, SOURCES, self.marker.folder)
        return "" if self.row.get("loose") or apart else self.marker.folder

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/") if self.folder else path

    def files(self, globs: str) -> list[File]:
        """The files that match, from this folder. Only a leading `**/` stands for any depth."""
        project, found = self.marker.project, []
        for glob in globs.split():
            deep, plain = glob.startswith("**/"), glob.removeprefix("**/")
            for path in project.find(posixpath.basename(plain)):
                inner = self.relative(path)
                if self.folder and inner == path:
                    continue
                if deep:
                    # Below src/, a folder such as com/example is the project's own.
                    aside = is_aside(re.sub(r"\bsrc/.*|__tests__/", "", inner))
                    fits = not aside and fnmatch.fnmatchcase(f"/{inner}", f"*/{plain}")
                else:
                    fits = inner.count("/") == plain.count("/") and fnmatch.fnmatchcase(inner, plain)
                found += [path] if fits else []
        return [project.file(path) for path in list(dict.fromkeys(found))[:MAX_FILES]]

    def meets(self, condition: Row) -> dict[str, str] | None:
        """The placeholders that a condition fills when it holds, and otherwise None."""
        on_disk = self.marker.project.root / self.folder
        if (
            not self.survey.shell.issuperset(condition.get("shell", "").split())
            or ("exists" in condition and not (on_disk / condition["exists"]).exists())
            or self.files(condition.get("lacks", ""))
            or ("when" in condition and not self.value(condition["when"]))
            or ("unless" in condition and self.value(condition["unless"]))
        ):
            return None
        files = self.files(condition["has"]) if "has" in condition else [self.marker]
        said = re.compile(condition.get("says", ""), re.MULTILINE)
        for file in files:
            if match := said.search(file.text if said.pattern else ""):
                paths = [re.sub(r"^-", "./-", self.relative(each.path)) for each in (file, *files)]
                values = {"file": paths[0], "folder": posixpath.dirname(paths[0]) or "."}
                values |= {str(number): text or "" for number, text in enumerate(match.groups(), 1)}
                return {key: shlex.quote(text) for key, text in values.items()} | {"files": shlex.join(paths[1:])}
        return None

    def commands(self, key: str) -> list[str]:
        """The commands of the first of a key's choices that holds."""
        entry = self.row.get(key, [])
        for choice in entry if isinstance(entry, list) else [entry]:
            choice = {"run": choice} if isinstance(choice, str) else choice
            if "like" in choice:
                return [quote(self._borrowed(choice["like"], choice["keep"]))]
            if (values := self.meets(choice)) is not None:
                run = choice.get("run", "yes")
                filled = (self._filled(text, values) for text in ([run] if isinstance(run, str) else run))
                return [text for text in filled if text]
        return []

    def value(self, key: str) -> str:
        return self.facts[key] if key in self.facts else "".join(self.commands(key))

    def _filled(self, text: str, values: Mapping[str, str]) -> str:
        """A placeholder with no value takes the space before it away."""

        def fill(match: re.Match[str]) -> str:
            value = values[match[2]] if match[2] in values else self.value(match[2])
            return value and match[1] + value

        return re.sub(rf"( ?){PLACEHOLDER.pattern}", fill, text).strip()

    def like(self, pattern: str) -> Seen | None:
        """The first written call of this kind that turns on tests of the shell's servers, or else is a plain one."""
        calls = [call for call in self.written if re.search(pattern, call.text)]
        served = (call for call in calls if call.file.path in self.survey.serving and matches("served", call.text))
        return next(chain(served, (call for call in calls if not matches("special", call.text))), None)

    def _borrowed(self, pattern: str, keep: str) -> Iterator[str]:
        """The arguments of a written call that are worth keeping, alone or with their values."""
        words = list(call.words[1:60]) if (call := self.like(pattern)) else []
        while words:
            size = next((n for n in (2, 1) if re.fullmatch(keep, " ".join(words[:n]))), 0)
            if UNKNOWN not in "".join(words[:size]):
                yield from words[:size]
            del words[: size or 1]

    @property
    def variables(self) -> str:
        """The settings that CI gives the tests, as the start of a command."""
        call, wanted = self.like(table("workflow")["calls"]["with_settings"]), self.row.get("variables", "(?!)")
        settings = [
            f"{name}={shlex.quote(value)}"
            for name, value in (call.variables if call else {}).items()
            if re.fullmatch(wanted, name, re.ASCII) and re.fullmatch(r"[ -#%-~]{1,200}", value)
        ]
        return f"export {' '.join(settings)} && " if settings else ""
