"""Needs that a file states outright, by the rows of data/rules.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

from autodev.core.need import Need, Weight, from_specs
from autodev.detect.base import table
from autodev.detect.limits import MAX_SOURCES, first_files, source_text
from autodev.detect.manifests import optional
from autodev.detect.pins import constraint
from autodev.detect.ranges import GRAMMARS
from autodev.detect.scope import SIDE, mainly, own
from autodev.project.data import Data
from autodev.project.view import File, Project

PORTS = re.compile(r"(?i)(?:^|/)(?:ports?|deps|zephyr)/")


@dataclass(frozen=True)
class Rule:
    """A row. The top of the table says what each field means."""

    needs: str
    why: str
    file: str = ""
    anywhere: str = ""
    within: str = ""
    central: bool = False
    tests: bool = False
    if_says: str = ""
    if_has: str = ""
    unless: str = ""
    mainly: str = ""
    find: str = ""
    otherwise: str = ""
    key: str = ""
    always: bool = False
    version: str = ""
    title: str = ""
    at: str = ""
    weight: str = "manifest"


def stated(where: File | Project, group: str, source: str = "rules") -> Iterator[Need]:
    """What a group's rules find in a manifest and beside it, or from a project's top folder."""
    return (need for found in by_rule(where, group, source) for need in found)


def by_rule(where: File | Project, group: str, source: str) -> Iterator[list[Need]]:
    """The needs of each rule that holds, in the order of the table `source`."""
    home = where if isinstance(where, File) else where.file(".")
    for rule in (Rule(**table(source).get("every-rule", {}) | row) for row in table(source)[group]):
        if not _holds(rule, home):
            continue
        if rule.within:
            searched = first_files(_below(rule, home, rule.within), MAX_SOURCES)
            files = list(islice((file for file in searched if re.search(rule.find, source_text(file), re.M)), 1))
        else:
            named = [home.beside(name) for name in rule.file.split()] or [home]
            files = own(home.project, *rule.anywhere.split())[:1] if rule.anywhere else named
        if found := [need for file in files if file for need in _apply(rule, file)]:
            yield found if not rule.mainly or mainly(home.project, rule.mainly) else list(optional(found))


def _below(rule: Rule, home: File, names: str) -> list[File]:
    """The project's own files of these names in a manifest's folder or below it."""
    prefix = f"{home.folder}/" if home.folder else ""
    files = [file for file in own(home.project, *names.split(), tests=rule.tests) if file.path.startswith(prefix)]
    rests = ((file, file.path.removeprefix(prefix)) for file in files)
    return [file for file, rest in rests if not (SIDE.search(rest) or PORTS.search(rest))] if rule.central else files


def _holds(rule: Rule, home: File) -> bool:
    if (rule.if_has and not _below(rule, home, rule.if_has)) or (rule.unless and _below(rule, home, rule.unless)):
        return False
    return not rule.if_says or re.search(rule.if_says, home.text, re.MULTILINE) is not None


def _apply(rule: Rule, file: File) -> list[Need]:
    match = re.search(rule.find, file.text, re.MULTILINE) if rule.find else None
    found = match[match.lastindex or 0] if match else _value(file, rule.key) if rule.key else ""
    found = rule.otherwise if rule.otherwise and match and not match.lastindex else found
    version = None
    if grammar := GRAMMARS.get(rule.version):
        version = constraint(file, rule.title, found, grammar) if rule.title else grammar(found)
    if (rule.find or rule.key) and not (rule.always or (version if grammar else found)):
        return []
    why = rule.why.format(found=found, version=version and version.text)
    evidence = file.cite(why, rule.at or match or 1, Weight[rule.weight.upper()])
    return from_specs(rule.needs.format(found=found), evidence, version=version)


def _value(file: File, key: str) -> str:
    data = file.toml() if file.name.endswith(".toml") else file.yaml() if file.name.endswith(".yml") else file.json()
    return reduce(Data.__getitem__, key.split("."), data).text
