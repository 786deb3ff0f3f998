"""Whether a project bears out what a model says it needs."""

import re
from dataclasses import dataclass

from autodev.core.need import Evidence, Need, Weight
from autodev.detect.run import toolchains
from autodev.project.view import Project
from autodev.prompt.digest import Digest
from autodev.prompt.leads import Tool, called_in, tool_named
from autodev.prompt.passages import MAX_FILE_BYTES, Passage, given, passages_of, words
from autodev.resolve.catalog import catalog

MAX_FILES = 300
# Lock files name everything that anything might use, and a flake that is being replaced proves nothing.
_NO_WITNESS = re.compile(r"(?i)(?:[.-]lock(?:\.\w+)?|\.sum|\.svg)$|(?:^|/)(?:licen[cs]e|copying|changelog|flake\.nix)")
# Where a word is being run, installed or imported, rather than merely said.
_BEFORE_USE = (
    r"(?:^(?:[$@>-] ?)?|`|\$\(|(?:&&|\||run:|RUN|exec|sudo|#!\S*/(?:env )?) ?"
    r"|\b(?:install|add|[Rr]equires?|[Nn]eeds?)\b.{0,120} )"
)


class BadCitationError(Exception):
    """Why a claim does not count. The message follows the tool's name."""


@dataclass(frozen=True)
class Claim:
    """Untrusted text."""

    tool: str
    file: str


@dataclass(frozen=True)
class Addition:
    need: Need
    attr: str
    guessed_for: str = ""  # the extension that it is said to compile, where the project does not name it
    firm: bool = True  # otherwise it is only a suggestion, until a run confirms it


def check_claim(claim: Claim, project: Project, digest: Digest, model: str) -> Addition | None:
    """The addition, or None for what the shell has already. Raises BadCitationError."""
    lead = next((lead for lead in digest.leads if lead.tool.name == claim.tool), None)
    tool = lead.tool if lead else tool_named(claim.tool.removeprefix("pkgs."))
    if tool is None:
        raise BadCitationError("is no package or command in nixpkgs")
    if digest.holdings.cover(tool):
        return None
    file = project.file(re.sub(r":\d+$", "", claim.file))
    if not file:
        raise BadCitationError("cites a file that the project does not have")
    passage = (
        lead.passage if lead and lead.passage.file == file.path else _mention(project, file.path, tool, in_prose=True)
    )
    kind = next((kind for kind, paths in digest.foreign.items() if file.path in paths), None)
    if passage:
        evidence = Evidence(
            file.path, passage.line, f"names {tool.name}, which {model} found needed", Weight.HINT, model
        )
        firm = digest.uncharted or evidence.place in digest.sought or _is_more_than_a_mention(passage, tool)
        return Addition(Need(tool.naming, tool.name, evidence), tool.attr, firm=firm)
    if kind and _may_be_its_compiler(tool):
        evidence = Evidence(file.path, None, f"needs {tool.name}, according to {model}", Weight.HINT, model)
        return Addition(
            Need(tool.naming, tool.name, evidence), tool.attr, "" if lead else kind, digest.uncharted or bool(lead)
        )
    raise BadCitationError(f"is not asked for in {file.path}")


def _is_more_than_a_mention(passage: Passage, tool: Tool) -> bool:
    """The docs say that the build or the tests need it, or run it to build or test.

    Scripts, CI and containers do not count: the rules have read those, and found that the workflow does without.
    """
    names = _names(tool)
    if not passage.in_docs:
        return False
    if passage.kind == "command":
        return passage.is_about_workflow and not names.isdisjoint(called_in(passage.text))
    return any(map(passage.demands, names))


def find_use(project: Project, tool: Tool, model: str, *, in_prose: bool = False) -> Evidence | None:
    """Where the project runs, installs or is written for a tool that a model named with no citation."""
    names = _names(tool)
    for path in [path for path in project.paths if not _NO_WITNESS.search(path)][:MAX_FILES]:
        if path.endswith((f".{tool.name}", f".{tool.attr}")):
            return Evidence(path, None, f"is written for {tool.name}", Weight.HINT, model)
        text = project.file(path).read(MAX_FILE_BYTES) or ""
        if any(name in text for name in names) and (passage := _mention(project, path, tool, in_prose=in_prose)):
            return Evidence(path, passage.line, f"uses {tool.name}", Weight.HINT, model)
    return None


def _names(tool: Tool) -> set[str]:
    names = {tool.attr, *(name for name in catalog().commands(tool.attr) if len(name) > 3)}
    return (names - given() - words("ordinary")) | {tool.name}


def _mention(project: Project, path: str, tool: Tool, *, in_prose: bool) -> Passage | None:
    """The best line that uses the tool, its package or one of its commands, unless it is about something else.

    With `in_prose` a line need only name it, unless the name is an ordinary word.
    """
    either = "|".join(map(re.escape, _names(tool)))
    used = re.compile(rf"{_BEFORE_USE}(?:{either})(?![\w/(=:-]|\.\w| ?=)")
    named = re.compile(rf"(?<![\w-])(?:lib)?(?:{either})(?![^\W\d]|-(?!dev|\d))", re.IGNORECASE)
    ordinary = tool.name in words("ordinary") or len(tool.name) < 3

    def counts(passage: Passage) -> bool:
        if not in_prose:
            return bool(used.search(passage.text))
        return bool(named.search(passage.text)) and (passage.kind == "command" or not ordinary)

    found = (passage for passage in passages_of(project, path) if counts(passage) and passage.score >= 0)
    return max(found, key=lambda passage: passage.score, default=None)


def _may_be_its_compiler(tool: Tool) -> bool:
    """A toolchain that the rules know is not the one for a language that they do not."""
    commands = set(catalog().commands(tool.attr)) - given()
    return bool(commands) and commands.isdisjoint(toolchains())
