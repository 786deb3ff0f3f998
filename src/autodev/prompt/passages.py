"""Lexical retrieval: the lines of a project's manifests, CI and docs that speak of building and testing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from autodev.detect.scripts.programs import listed
from autodev.detect.sources.docs import HEDGED, NEEDING
from autodev.project.view import Project
from autodev.prompt.ranking import Rank, by_rank, rank
from autodev.prompt.tables import table
from autodev.resolve import tables
from autodev.system.secrets import redact

MAX_FILES = 40
MAX_FILE_BYTES = 64 << 10
MAX_LINE = 600

_PROSE = re.compile(r"\.(?:md|markdown|rst|txt|org|adoc)$|(?:^|/)(?:readme|install|building|hacking)$", re.I)
_SCRIPT = re.compile(r"(?:make|just|docker|container)file[\w.]*$|\.(?:sh|bash|mk)$", re.I)
_HOW_TO = re.compile(r"(?:^|/)[\w-]*(?:build|install|develop|contribut|hacking|setup|test|check|compil)[^/]*$", re.I)
_FENCE = re.compile(r"\s*(?:```|~~~|\#\+(?:begin|end)_src)\s*(\w*)", re.I)
_SHELLS = frozenset({"", "bash", "console", "fish", "sh", "shell", "text", "zsh"})
_TARGET = re.compile(r"(?![A-Z]+ )([\w./-]+)[^:=]*:(?![=/])")
_STEP = re.compile(r"\s*(?:- )?name:\s*(.+)")
_RUN = re.compile(r"(\s*(?:- )?)(?:run|cmds?|commands?|\w*script):\s*(.*)")


@cache
def words(key: str) -> frozenset[str]:
    return frozenset(table("words")[key].split())


@cache
def given() -> frozenset[str]:
    """Names that are no addition: the shell's own words, what mkShell brings, and what belongs to the host."""
    ambient = tables.words("ambient", "host") | tables.words("ambient", "stdenv_packages")
    return ambient.union(listed("ignored"), words("installers"))


@cache
def _terms(key: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(words(key)))})", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    """One line, with its secrets blanked."""

    file: str
    line: int
    text: str
    kind: str  # "command", "prose" or "data"
    heading: str = ""  # the section, make target or CI step that it is in

    @property
    def in_docs(self) -> bool:
        return _is_doc(self.file)

    def has(self, key: str) -> bool:
        return _terms(key).search(f"{self.heading} {self._wording}") is not None

    @property
    def is_about_workflow(self) -> bool:
        """Whether its heading is about the build or the tests, and about nothing beside them."""
        return bool(_terms("workflow").search(self.heading)) and not self.has("aside")

    def demands(self, word: str) -> bool:
        """Whether one of its sentences says outright that the build or the tests need this."""
        sentences = (each for each in re.split(r"[.;!?] ", self._wording) if word.lower() in each.lower())
        plain = [each for each in sentences if not HEDGED.search(each.replace("n't", " not"))]
        return not self.has("aside") and any(NEEDING.search(e) and _terms("workflow").search(e) for e in plain)

    @property
    def _wording(self) -> str:
        return re.sub(r"://\S+", "", self.text)

    @cached_property
    def score(self) -> int:
        """Above zero where the line is more likely about building and testing than about anything else."""
        setting = f"{self.file.rpartition('/')[2].replace('Dockerfile', '')} {self.heading}"
        total = int(self.kind == "command")
        for key, weight in (("demands", 2), ("building", 2), ("aside", -3)):
            total += weight * sum(_terms(key).search(text) is not None for text in (setting, self._wording))
        return total


def telling_files(project: Project) -> list[str]:
    """Manifests, CI, and the docs and scripts whose names speak of building, the most telling first."""
    found = [
        path
        for path in project.paths
        if path.count("/") < 3
        and not re.search(r"/readme[^/]*$", path, re.IGNORECASE)
        and (
            rank(path) <= Rank.GUIDE
            or (path.count("/") < 2 and _HOW_TO.search(path) and (_PROSE.search(path) or _SCRIPT.search(path)))
        )
    ]
    return sorted(found, key=lambda path: (path.count("/") > 0 and rank(path) is Rank.MANIFEST, by_rank(path)))


def read(project: Project, path: str) -> str:
    file = project.file(path)
    return redact(file.read(MAX_FILE_BYTES) or "", path=file.path) if file else ""


def passages_of(project: Project, path: str) -> list[Passage]:
    lines = [line[:MAX_LINE] for line in read(project, path).split("\n")]
    kinds = (_in_prose if _is_doc(path) else _in_script if _SCRIPT.search(path) else _in_data)(lines)
    return [
        Passage(path, number, " ".join(line.split()), kind, heading.strip()[:40])
        for number, (line, (kind, heading)) in enumerate(zip(lines, kinds, strict=True), 1)
        if kind and line.strip()
    ]


def retrieve(project: Project) -> list[Passage]:
    """Every line of the telling files, the best first."""
    found = [passage for path in telling_files(project)[:MAX_FILES] for passage in passages_of(project, path)]
    return sorted(found, key=lambda passage: -passage.score)


def _is_doc(path: str) -> bool:
    return _PROSE.search(path) is not None and rank(path) is not Rank.MANIFEST


def _in_prose(lines: list[str]) -> Iterator[tuple[str, str]]:
    heading, fence = "", None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if mark := _FENCE.match(line):
            fence = mark[1].lower() if fence is None else None
            yield "", heading
        elif fence is not None:
            yield "command" if fence in _SHELLS else "", heading
        elif re.match(r"[#=]+ ", line) or re.fullmatch(r"([=~^-])\1{2,}\s*", following):
            heading = line.lstrip("#= ")
            yield "", heading
        elif re.match(r"(?: {4}|\t)\s*[^\s*-]|\s*\$ ", line):
            yield "command", heading
        else:
            yield "" if re.match(r"\s*(?:\[?!\[|<|\||\[[^\]]*\]:|\W*$)", line) else "prose", heading


def _in_script(lines: list[str]) -> Iterator[tuple[str, str]]:
    heading, continued = "", False
    for line in lines:
        if target := _TARGET.match(line):
            heading = target[1]
        kind = "prose" if re.match(r"\s*#(?!!)", line) else "command"
        yield "data" if target or continued else kind, heading
        continued = line.endswith("\\")


def _in_data(lines: list[str]) -> Iterator[tuple[str, str]]:
    heading, block = "", None
    for line in lines:
        if block is not None and (not line.strip() or len(line) - len(line.lstrip()) > block):
            yield "command", heading
            continue
        block = None
        if step := _STEP.match(line):
            heading = step[1]
        if run := _RUN.match(line):
            block = len(run[1])
        yield "command" if run else "data", heading
