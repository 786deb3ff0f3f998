"""Names in a project's text that are real packages and that the shell lacks: the choices that a model is given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from autodev.detect.run import detectors
from autodev.detect.scope import is_aside
from autodev.needs import Evidence, Naming, Supplied
from autodev.project.view import Project
from autodev.prompt.passages import Passage, passages_of, read, words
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
_CUE = re.compile(r"(?:\b(?:needs?|requires?|install|with|by|using|uses?|and|or|the)|[,:\[*-]|^\d+\.) ?$", re.I)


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
        findings = (finding for detector in detectors() for finding in detector(self.project))
        return {finding.name for finding in findings if isinstance(finding, Supplied)}

    def cover(self, tool: Tool) -> bool:
        info = catalog().info(tool.attr)
        if tool.attr in self.attrs or (info and info.pname in self.pnames):
            return True
        if not {tool.name, tool.attr}.isdisjoint(words("given") | self.commands | self.supplied):
            return True
        # A second package with the same commands would hide the one that the rules chose.
        return not self.commands.isdisjoint(set(catalog().commands(tool.attr)) - words("given"))


def find_leads(project: Project, plan: Plan, passages: Sequence[Passage], holdings: Holdings) -> list[Lead]:
    """The likeliest few, one for each package. With a plan at hand, a line must speak of building to count."""
    least = 2 if plan.shell.packages else -3
    optional = [(choice.need.name, _cited(project, choice.need.evidence)) for choice in plan.optional if choice.package]
    named = [(word, passage) for word, passage in optional if passage]
    named += [
        (word, passage) for passage in passages[:MAX_PASSAGES] for word in _names(passage, bool(plan.shell.packages))
    ]
    named = sorted((pair for pair in named if pair[1].score >= least), key=lambda pair: -pair[1].score)
    found = (Lead(tool, passage, word) for word, passage in named if (tool := tool_named(word)))
    leads: dict[str, Lead] = {}
    for lead in (*_for_unmapped(project, plan), *found):
        info = catalog().info(lead.tool.attr)
        own_name = lead.tool.name == project.root.name.lower() and bool(plan.shell.packages)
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


def _names(passage: Passage, demanded_only: bool) -> Iterator[str]:
    if passage.kind == "command":
        yield from _in_command(passage.text)
    elif passage.kind == "prose":
        for span in re.findall(r"`+([^`]+)`", passage.text):
            yield from (name for name in _in_command(span) if " " in span or name not in words("ordinary"))
        if passage.has("demands") or not demanded_only:
            yield from _in_sentence(re.sub(r"`[^`]*`|\(?\w+://\S+", " ; ", passage.text))


def _in_command(text: str) -> Iterator[str]:
    text = re.sub(r"""(?<!\S)\#(?!!).*|"[^"]*"|'[^']*'""", "", text)
    yield from (name for name in _COMMAND.findall(text) if not name.isupper())
    for arguments in _INSTALL.findall(text):
        for argument in arguments.split():
            if re.fullmatch(_NAME, name := argument.partition("@")[0].rpartition("/")[2]):
                yield name


def _in_sentence(text: str) -> Iterator[str]:
    """Words that are used as names: written with a capital, followed by a version, or led in by "needs"."""
    for match in re.finditer(_NAME, text):
        word, before = match[0], text[: match.start()]
        named = not word.islower() or _CUE.search(before) or re.match(r" v?\d", text[match.end() :])
        if named and len(word) > 2 and word.lower() not in words("ordinary"):
            yield word


def foreign_sources(project: Project, plan: Plan) -> dict[str, list[str]]:
    """Source files in languages that no rule knows, by extension, the commonest first."""
    sources = [path for path in project.paths if rank(path) is Rank.SOURCE and not is_aside(path)]
    kinds: dict[str, list[str]] = {}
    for path in sources:
        kind = re.search(r"[^/]\.(\w{1,8})$", path)
        if kind and not kind[1].isdigit() and kind[1].lower() not in words("known_extensions"):
            kinds.setdefault(kind[1], []).append(path)
    least = FOREIGN_SHARE * len(sources) if plan.shell.packages else 1
    common = sorted((kind for kind in kinds if len(kinds[kind]) >= least), key=lambda kind: -len(kinds[kind]))
    return {kind: kinds[kind] for kind in islice((kind for kind in common if read(project, kinds[kind][0])), 2)}
