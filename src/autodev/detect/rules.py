"""Needs that a file states outright, by the rows of data/rules.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

from autodev.core.need import Need, Weight, from_specs
from autodev.detect.base import table
from autodev.detect.limits import MAX_SOURCES, first_files, source_text
from autodev.detect.pins import constraint
from autodev.detect.ranges import GRAMMARS
from autodev.detect.scope import own
from autodev.project.data import Data
from autodev.project.view import File, Project


@dataclass(frozen=True)
class Rule:
    """A row. The top of the table says what each field means."""

    needs: str
    why: str
    file: str = ""
    anywhere: str = ""
    within: str = ""
    find: str = ""
    key: str = ""
    always: bool = False
    version: str = ""
    title: str = ""
    at: str = ""
    weight: str = "manifest"


def stated(where: File | Project, group: str) -> Iterator[Need]:
    """What a group's rules find in a manifest and beside it, or from a project's top folder."""
    home = where if isinstance(where, File) else where.file(".")
    for rule in (Rule(**row) for row in table("rules")[group]):
        if rule.anywhere:
            files = own(home.project, *rule.anywhere.split())[:1]
        elif rule.within:
            searched = first_files(own(home.project, *rule.within.split()), MAX_SOURCES)
            files = list(islice((file for file in searched if re.search(rule.find, source_text(file), re.M)), 1))
        else:
            files = [home.beside(name) for name in rule.file.split()] or [home]
        for file in filter(None, files):
            yield from _apply(rule, file)


def _apply(rule: Rule, file: File) -> list[Need]:
    match = re.search(rule.find, file.text, re.MULTILINE) if rule.find else None
    found = match[match.lastindex or 0] if match else _value(file, rule.key) if rule.key else ""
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
