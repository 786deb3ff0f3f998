"""The changes that a model may choose from for a failed step, and the need that each stands for."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from autodev.core import environment
from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.core.version import Constraint, parse_version, show_version
from autodev.detect import ranges
from autodev.prompt.passages import given
from autodev.prompt.tables import table
from autodev.repair.candidate import Candidate
from autodev.resolve import descriptions, search, tables
from autodev.resolve.catalog import catalog
from autodev.resolve.families import families
from autodev.resolve.names import program
from autodev.resolve.resolver import ASKED
from autodev.system.secrets import redact

MAX_PACKAGES = 3
NEAR_BEST = 0.6  # of the best score, for a package to be offered
MAX_OPTIONAL = 2
MAX_VARIABLES = 3
ABOUT_WORDS = 6
MAX_VALUES = 60
# Node's error codes look like variables.
_VARIABLE = re.compile(
    r"(?<![\w./-])(?!ERR_)(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|TZ|LANG)\b|(?<=[$'\"`])[A-Z]{3,}\b", re.ASCII
)
# One word, or the address of a server on this machine.
_VALUE = re.compile(r"(?:\w+://)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/[\w/-]*)?|\w[\w.+-]*(?:/[\w+-]+)*", re.ASCII)
_RELEASE = re.compile(r"\d+(?:\.\d+){0,2}", re.ASCII)


class Verb(StrEnum):
    ADD = auto()
    START = auto()
    DOWNGRADE = auto()
    UPGRADE = auto()
    SET = auto()


class RefusedError(Exception):
    """An answer that is not acted on. Its argument is a Notice that says why."""


@dataclass(frozen=True)
class Remedy:
    verb: Verb
    need: Need  # a toolchain's has the version that the shell holds, and a variable's has no value yet
    about: str = ""

    @property
    def label(self) -> str:
        return f"{self.verb} {self.need.name}"

    def completed(self, value: str) -> Need:
        """With the value that the model gave. Raises RefusedError."""
        if self.verb is Verb.SET:
            need = environment.variable(self.need.name, value, self.need.evidence)
            if not (len(value) <= 80 and _VALUE.fullmatch(value) and _is_harmless(need)):
                raise RefusedError(Notice("reader.bad-value", name=need.name))
            return need
        if self.verb in (Verb.ADD, Verb.START):
            return self.need
        assert self.need.version
        held, named = self.need.version.pin, _RELEASE.search(value)
        if named and (line := parse_version(named[0])[: len(held)]) != held and len(line) == len(held):
            return replace(self.need, version=Constraint.pinned(show_version(line)))
        beyond = f"<{show_version(held)}" if self.verb is Verb.DOWNGRADE else f">{show_version(held)}"
        return replace(self.need, version=ranges.npm(beyond))


def offered(candidate: Candidate, log: str, loader: str | None, own: Collection[str]) -> list[Remedy]:
    """For the failure that ends with `log`. `loader` is the command that could not open a library, if one could not."""
    services = list(_services(candidate, log))
    started = {each.need.name for each in services}
    added = [*packages(candidate, log, loader, own), *_optional(candidate, log)]
    return [
        *services,
        *variables(candidate, log),
        *(each for each in added if each.need.name not in started),
        *_versions(candidate),
    ]


def packages(candidate: Candidate, text: str, loader: str | None, own: Collection[str] = ()) -> list[Remedy]:
    """What a search for the text finds, and the shell lacks. `own` are the names of the project's files."""
    had = _programs(candidate)
    known = {*own, *had, *(command for attr in had for command in catalog().commands(attr))}
    plain = re.compile(table("failure")["commonplace"])
    words = [e for e in search.terms(text) if not (e.rpartition("/")[2] in known or plain.fullmatch(e))]
    hits = search.find(" ".join(words[-search.MAX_WORDS :]), 3 * MAX_PACKAGES)
    hits = [hit for hit in hits if not hit.info.broken and program(hit.info.attr) not in had]
    found = []
    for attr in (hit.info.attr for hit in hits[:MAX_PACKAGES] if hit.score >= hits[0].score * NEAR_BEST):
        need = Need(Naming.NIX, attr, ASKED, loaded_by=loader if catalog().links(attr) else None)
        commands = [word for word in words if word != attr and word in catalog().commands(attr)]
        found.append(Remedy(Verb.ADD, need, f"has {commands[0]}" if commands else _about(attr)))
    return found


def variables(candidate: Candidate, text: str) -> list[Remedy]:
    """The harmless ones that the text names, and that neither the project nor a recipe sets."""
    taken = {*candidate.plan.shell.env, *(each.name for each in candidate.plan.needs if environment.is_setting(each))}
    needs = [environment.variable(name, "placeholder-1", ASKED) for name in dict.fromkeys(_VARIABLE.findall(text))]
    free = [Remedy(Verb.SET, need) for need in needs if need.name not in taken and _is_harmless(need)]
    return free[-MAX_VARIABLES:]


def values(name: str, text: str) -> list[str]:
    """The words of the text that the variable could be set to."""
    words = dict.fromkeys(match[0].rstrip(".") for match in _VALUE.finditer(text))
    return [word for word in words if name not in word and "redacted" not in word][:MAX_VALUES]


def _is_harmless(need: Need) -> bool:
    """It runs no code, turns off no check, and is no secret, which a flake must not hold."""
    setting = environment.shown(need)
    evades = re.search(table("failure")["evasive"], need.name)
    return environment.is_valid(need) and not (environment.could_execute(need) or evades or redact(setting) != setting)


def _optional(candidate: Candidate, log: str) -> list[Remedy]:
    """The plan's optional finds, first those that the log names."""
    had = _programs(candidate)
    finds = {e.package.attr: e.need for e in candidate.plan.optional if e.package and e.need.kind != "service"}
    attrs = sorted((attr for attr in finds if program(attr) not in had), key=lambda attr: finds[attr].name not in log)
    return [Remedy(Verb.ADD, replace(finds[e], naming=Naming.NIX, name=e), _about(e)) for e in attrs[:MAX_OPTIONAL]]


def _services(candidate: Candidate, log: str) -> Iterator[Remedy]:
    """Those that the log or the project names; failing that all, if the step tried to reach a server."""
    rows = {name: row for name, row in tables.table("features")["service"].items() if "replaces" not in row}
    finds = {each.need.name for each in candidate.plan.optional if each.need.kind == "service"}
    named = [name for name, row in rows.items() if _names(log, [name, row["title"], str(row["port"])]) or name in finds]
    for name in named or (rows if re.search(table("failure")["connecting"], log) else ()):
        if name not in candidate.plan.shell.servers:
            about = "".join(map(_about, catalog().providers(Naming.COMMAND, rows[name]["command"])[:1]))
            yield Remedy(Verb.START, Need(Naming.SERVICE, name, ASKED), f"{about}, port {rows[name]['port']}")


def _versions(candidate: Candidate) -> Iterator[Remedy]:
    for family in families().values():
        pnames = {family.default, *family.pnames}
        held = next((each.version for each in candidate.verdict.held if each.direct and each.pname in pnames), "")
        if line := show_version(parse_version(held)[: family.line]):
            need = Need(Naming.COMMAND, family.name, ASKED, Constraint.pinned(line))
            yield from (Remedy(verb, need, f"from {line}") for verb in (Verb.UPGRADE, Verb.DOWNGRADE))


def _programs(candidate: Candidate) -> set[str]:
    return {*given(), *(program(each.pname) for each in candidate.verdict.held if each.direct)}


def _names(text: str, words: Iterable[str]) -> bool:
    return any(re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE) for word in words)


def _about(attr: str) -> str:
    return " ".join(descriptions.of(attr).description.split()[:ABOUT_WORDS])
