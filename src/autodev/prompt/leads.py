"""Names in a project's text that are real packages and that the shell lacks: the choices that a model is given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from autodev.core.need import Evidence, Naming, Supplied
from autodev.detect.run import detected
from autodev.detect.scope import TESTS, is_aside
from autodev.project.view import Project
from autodev.prompt.passages import Passage, given, passages_of, read, words
from autodev.prompt.ranking import Rank, rank
from autodev.resolve.catalog import catalog
from autodev.resolve.names import similar
from autodev.resolve.plan import Plan
from autodev.resolve.ranking import kinship

MAX_LEADS = 6
MAX_PASSAGES = 400
FOREIGN_SHARE = 0.2  # of the source files, before an unknown extension counts as one of the project's languages

_NAME = r"[A-Za-z][\w+]*(?:[.-][\w+]+)*"
_COMMAND = re.compile(
    rf"""(?: ^(?:-\ )?(?:\w+:\ |RUN\ |[$>%]\ |[@-]+|[A-Z_]+\ [?:]?=\ |\#!\S*[/\ ])? | (?:&&|\|\|?|;|\$\((?:shell)?)\ ? )
        (?:(?:sudo|exec|env|time|then|do|\w+=\S*)\ )* ({_NAME}) (?=$|[\ )](?![:?+]?=))""",
    re.VERBOSE,
)
_INSTALL = re.compile(r"\b(?:apt(?:-get)?|apk|dnf|yum|brew|cargo|go|pipx|uv tool) (?:-\S+ )*(?:install|add) ([^&|;#]+)")
_CUE = re.compile(r"(?:\b(?:needs?|requires?|depends on|install)(?: \S+(?:,| and))*|^(?:[*+-]|\d+\.)) [\[*_]*$", re.I)
_LOOSE_CUE = re.compile(r"(?:\b(?:with|by|using|uses?|and|or|the) |[,:] |\[)$", re.I)


@dataclass(frozen=True)
class Tool:
    """A name that the catalog knows."""

    name: str
    attr: str
    naming: Naming  # COMMAND, or NIX where the name is a package's


@dataclass(frozen=True)
class Lead:
    tool: Tool
    passage: Passage
    word: str  # as the project writes it


@cache
def tool_named(word: str) -> Tool | None:
    known = catalog()
    for name in dict.fromkeys((word, word.lower())):
        providers = known.providers(Naming.COMMAND, name)
        if known.info(name) and name not in providers:
            return Tool(name, name, Naming.NIX)
        if providers:
            return Tool(name, providers[0], Naming.COMMAND)
    return None


class Holdings:
    """What needs no adding: the rules' packages, what every shell has, and what the project installs for itself."""

    def __init__(self, project: Project, plan: Plan) -> None:
        self.project = project
        self.attrs = {package.attr for package in plan.shell.packages}
        self.commands = {command for attr in self.attrs for command in catalog().commands(attr)}
        self.commands |= {choice.need.name for choice in plan.choices}
        self.pnames = {info.pname for attr in self.attrs if (info := catalog().info(attr))}
        self.pnames |= {pname for requirement in plan.requirements for pname in requirement.pnames}

    @cached_property
    def supplied(self) -> set[str]:
        return {item.name for item in detected(self.project) if isinstance(item, Supplied)}

    def cover(self, tool: Tool) -> bool:
        info = catalog().info(tool.attr)
        if tool.attr in self.attrs or (info and info.pname in self.pnames):
            return True
        if not {tool.name, tool.attr}.isdisjoint(given() | self.commands | self.supplied):
            return True
        # A second package with the same commands would hide the one that the rules chose.
        return not self.commands.isdisjoint(set(catalog().commands(tool.attr)) - given())


def find_leads(holdings: Holdings, plan: Plan, passages: Sequence[Passage], uncharted: bool) -> list[Lead]:
    """The likeliest few, one for each package.

    Where the rules know the language, they have read the scripts already. What is left is what they took to be
    optional, and what the docs say that building or testing requires.
    """
    project = holdings.project
    optional = [(choice.need.name, _cited(project, choice.need.evidence)) for choice in plan.optional if choice.package]
    named = [(word, cited) for word, cited in optional if cited and (cited.kind != "prose" or _is_package(word))]
    for passage in passages[:MAX_PASSAGES]:
        if uncharted or passage.in_docs:
            named += [(word, passage) for word in _names(passage, uncharted)]
    if not uncharted:
        named = [(word, each) for word, each in named if each.score >= 2 and not each.has("aside")]
    named.sort(key=lambda pair: -pair[1].score)
    found = (Lead(tool, passage, word) for word, passage in named if (tool := tool_named(word)))
    leads: dict[str, Lead] = {}
    for lead in (*_for_unmapped(project, plan), *found):
        info = catalog().info(lead.tool.attr)
        own_name = lead.tool.name == project.root.name.lower() and not uncharted
        if info and info.systems and not (info.broken or own_name or holdings.cover(lead.tool)):
            leads.setdefault(lead.tool.attr, lead)
    return list(leads.values())[:MAX_LEADS]


def _cited(project: Project, evidence: Evidence) -> Passage | None:
    return next((each for each in passages_of(project, evidence.file) if each.line == evidence.line), None)


def _for_unmapped(project: Project, plan: Plan) -> Iterator[Lead]:
    """For a need that the rules could not map, the package of the nearest name."""
    for need in [need for need in plan.unmapped if need.required][: MAX_LEADS // 2]:
        name = re.sub(r"-dev(?:el)?$", "", need.name)
        near = [attr for attr in similar(name) if (info := catalog().info(attr)) and kinship(name, info) <= 1]
        if near and (passage := _cited(project, need.evidence)):
            yield Lead(Tool(near[0], near[0], Naming.NIX), passage, need.name)


def _names(passage: Passage, uncharted: bool) -> Iterator[str]:
    if passage.kind == "command":
        yield from _in_command(passage.text)
    elif passage.kind == "prose":
        for span in re.findall(r"`+([^`]+)`", passage.text):
            yield from (name for name in _in_command(span) if " " in span or _is_package(name))
        if uncharted or passage.has("demands"):
            yield from _in_sentence(re.sub(r"`[^`]*`|\(?\w+://\S+", " ; ", passage.text), uncharted)


def called_in(text: str) -> list[str]:
    """The programs that a line of shell starts."""
    return [name for name in _COMMAND.findall(_unquoted(text)) if name[0].islower()]


def _unquoted(text: str) -> str:
    return re.sub(r"""(?<!\S)\#(?!!).*|"[^"]*"|'[^']*'""", "", text)


def _in_command(text: str) -> Iterator[str]:
    yield from called_in(text)
    for arguments in _INSTALL.findall(_unquoted(text)):
        for argument in arguments.split():
            if re.fullmatch(_NAME, name := argument.partition("@")[0].rpartition("/")[2]):
                yield name


def _in_sentence(text: str, uncharted: bool) -> Iterator[str]:
    """Words that are used as names: first in a list item, followed by a version, or led in by "needs"."""
    for match in re.finditer(_NAME, text):
        word, before = match[0], text[: match.start()]
        named = _CUE.search(before) or re.match(r" v?\d", text[match.end() :])
        if (named or (uncharted and (not word.islower() or _LOOSE_CUE.search(before)))) and _is_package(word):
            yield word


def _is_package(word: str) -> bool:
    """Thousands of English words are a command of some package. Few are the name of the package itself."""
    tool = tool_named(word.lower()) if len(word) > 2 and word.lower() not in words("ordinary") else None
    return bool(tool and (info := catalog().info(tool.attr)) and kinship(word, info) <= 2)


def foreign_sources(project: Project, plan: Plan) -> tuple[dict[str, list[str]], bool]:
    """Source files in languages that no rule knows, by extension, and whether the project is mostly of those."""
    sources = [
        path for path in project.paths if rank(path) is Rank.SOURCE and not is_aside(path) and not TESTS.search(path)
    ]
    cited = {choice.need.evidence.file.rpartition(".")[2] for choice in plan.choices if choice.package}
    kinds: dict[str, list[str]] = {}
    for path in sources:
        kind = re.search(r"[^/]\.(\w{1,8})$", path)
        if kind and not kind[1].isdigit() and kind[1].lower() not in words("known_extensions") and kind[1] not in cited:
            kinds.setdefault(kind[1], []).append(path)
    least = FOREIGN_SHARE * len(sources) if plan.shell.packages else 1
    common = sorted((kind for kind in kinds if len(kinds[kind]) >= least), key=lambda kind: -len(kinds[kind]))
    found = {kind: kinds[kind] for kind in islice((kind for kind in common if read(project, kinds[kind][0])), 2)}
    return found, 2 * sum(map(len, found.values())) > len(sources)
