"""Which parts of a shell autodev wrote, told from the flake's text alone. In doubt, a part is the person's.

A package is known by the reason beside it. Anything else is known by being what the recipes write, for the project as
it is or for the packages that the flake lists. resolve/data/written.toml has the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from autodev.core.shell import Package, Shell
from autodev.flake import beside, hook, text
from autodev.flake.attributes import HARDENING
from autodev.flake.render import expression
from autodev.flake.spelling import free_names
from autodev.flake.syntax import Names
from autodev.project.view import Project
from autodev.resolve import families, replay
from autodev.resolve.catalog import catalog
from autodev.resolve.names import program
from autodev.resolve.plan import Plan
from autodev.resolve.tables import table

_CITATION = re.compile(r"(\S*[./]\S*|\w*[fF]ile|[A-Z]{4,}|\w+-[\w-]+|configure|dune|[\w ]+/\S+) ((\w+)(?: .*)?)")
CALL = "pkgs.callPackage ./"
CUT_AT = 72  # the length of a reason that an earlier version cut, perhaps inside its file's name


def is_reason(comment: str) -> bool:
    """Whether a comment is worded as the rules word a reason."""
    known = table("written")["reasons"]
    if re.fullmatch(known["bare"], comment) or (len(comment) == CUT_AT and comment.endswith("...")):
        return True
    found = _CITATION.fullmatch(comment)
    return bool(found and found[3] in known["verbs"].split() and not re.fullmatch(known["others"], found[2]))


def is_choice(comment: str) -> bool:
    return re.fullmatch(table("written")["reasons"]["chosen"], comment) is not None


def _comment(reason: str) -> str:
    return text.reason(reason).removeprefix("# ")


def _without(patterns: Iterable[str], written: str) -> str:
    for pattern in patterns:
        written = re.sub(pattern, "", written)
    return written


def _words_of(written: str) -> set[str]:
    return set(re.findall(r"[\w-]+", written))


def _is_our_server(key: Names, written: str, planned: str) -> bool:
    """Whether each line of its settings is planned, has a reason that names its value, or follows from the rest."""
    row = table("features")["service"].get(key[-1])
    if not row:
        return False
    usual = row.get("env", {}) | row["url"]
    lines, wanted = (re.findall(r"(?m)^ *(.*?)(?: # (.*))?$", each) for each in (written, planned))
    given = " ".join(code for code, _ in lines if not re.match(r"(env\.)?[A-Z]", code))
    frame = f"{table('written')['expressions']['server']} {key[-1]} {row['port']} {row.get('admin', '')}"

    def is_ours(code: str, why: str) -> bool:
        name, named = code.removeprefix("env.").partition(" ")[0], why.removeprefix("the project names ")
        if why and (named == why or named.removeprefix("the ") == name):
            return named != why
        known = f"{frame} {name} {usual[name]} {given}" if name in usual else f"{frame} {named}"
        return "#" not in code and _words_of(named) <= _words_of(code) <= _words_of(known)

    return all(line in wanted or is_ours(*line) for line in lines)


class Authorship:
    """`held` is a shell as the flake has it, and `plan` is for the same shell and the project as it is now."""

    def __init__(self, held: Shell, plan: Plan, project: Project) -> None:
        self.plan, self.planned, self.project = plan, plan.shell, project
        self.held = replace(held, packages=[self._named(package) for package in held.packages])

    @cached_property
    def ours(self) -> Shell:
        """The shell without what a person added or changed."""
        shell = replace(self.held, packages=self._packages, hook=self._hook[0])
        shell.env = {name: value for name, value in shell.env.items() if self._is_our_variable(name, value)}
        shell.hardening_disable = list(filter(self._is_our_flag, shell.hardening_disable))
        shell.reasons = {key: why for key, why in shell.reasons.items() if is_reason(why)}
        used = self._reached([*map(expression, shell.packages), *shell.env.values(), text.script(shell.hook)])
        shell.bindings = {name: self._unedited(name, value) for name, value in shell.bindings.items() if name in used}
        called = re.findall(r"callPackage \./(\S+) ", " ".join(shell.bindings.values()))
        shell.beside = {path: written for path in called for each in self._replayed for written in each.beside.values()}
        shell.unfree, shell.insecure = self._allowed("unfree"), self._allowed("insecure")
        return shell

    @property
    def their_packages(self) -> list[Package]:
        return [package for package in self.held.packages if package not in self._packages]

    @property
    def their_hook(self) -> list[str]:
        return self._hook[1]

    @cached_property
    def deleted(self) -> list[str]:
        """The variables that were written with packages which have not changed since, and that the flake lacks."""
        lacking = (self.planned.env.keys() - self.held.env.keys()) & table("written")["variables"].keys()
        same = [each for each in self._packages if (new := self._successor(each)) and self._has_same_reason(each, new)]
        return sorted(lacking & replay.bare(replace(self.held, packages=same)).env.keys()) if lacking else []

    def _unedited(self, name: str, written: str) -> str:
        """The call of a file beside the flake, with the plan's settings for each server that a person has set up."""
        if not written.startswith(CALL):
            return written
        planned, held = beside.arguments(self.planned.bindings.get(name, "")), beside.arguments(written)
        kept = (planned.get(key) if key in self._their_servers else each for key, each in held.items())
        return written.partition("\n")[0] + "\n" + text.indent("\n".join(filter(None, kept))) + "\n}"

    @cached_property
    def _their_servers(self) -> list[Names]:
        calls = {name: each for name, each in self.held.bindings.items() if each.startswith(CALL)}
        return [
            key
            for name, call in calls.items()
            for key, each in beside.arguments(call).items()
            if re.search(r"(?m)^ {0,2}#", call)  # a remark among the servers
            or not _is_our_server(key, each, beside.arguments(self.planned.bindings.get(name, "")).get(key, ""))
        ]

    def _serves_them(self, package: Package) -> bool:
        rows = filter(None, (table("features")["service"].get(key[-1]) for key in self._their_servers))
        return any(program(row["command"]) == program(package.attr) for row in rows)

    def _named(self, package: Package) -> Package:
        """Under the plan's attribute, where it is a toolchain or a variant whose text does not show that."""
        same = (each for each in self.planned.packages if each.expression and each.expression == package.expression)
        return package if catalog().info(package.attr) else replace(package, attr=next(same, package).attr)

    def _successor(self, package: Package) -> Package | None:
        same = [each for each in self.planned.packages if program(each.attr) == program(package.attr)]
        return next((each for each in same if each.attr == package.attr), same[0] if same else None)

    @staticmethod
    def _has_same_reason(package: Package, new: Package) -> bool:
        return package.reason == _comment(new.reason)

    @cached_property
    def _packages(self) -> list[Package]:
        return [each for each in self.held.packages if each.systems != () and self._is_our_package(each)]

    def _is_our_package(self, package: Package) -> bool:
        new = self._successor(package)
        if new and self._has_same_reason(package, new):
            recognised = bool(new.reason)
        else:
            extended = new and package.reason.startswith(f"{_comment(new.reason)} ")
            recognised = is_reason(package.reason) and not extended and bool(new or self._is_unfounded(package))
        if not recognised or package.reason.startswith(self._unreadable) or self._has_own_version(package, new):
            return False
        return self._is_our_text(expression(package), gone=new is None) and bool(new or not self._serves_them(package))

    @cached_property
    def _unreadable(self) -> tuple[str, ...]:
        return tuple(f"{each.evidence.file} " for each in self.project.unreadable)

    def _is_unfounded(self, package: Package) -> bool:
        """Whether the reason for a package that the plan lacks has ceased to hold."""
        weighed = [*self.plan.choices, *self.plan.optional]
        names = {name for each in weighed for name in (each.need.name, *([each.package.attr] if each.package else []))}
        if program(package.attr) in map(program, names):
            return True
        cited, _, why = package.reason.partition(" ")
        if package.reason in (_comment(each.reason) for each in self.planned.packages) and self.project.file(cited):
            return bool(re.search(r"\b(it|its|the)\b", why))  # or else the line was copied, or its package exchanged
        file, said = self.project.file(cited), re.fullmatch(r"(?:uses|runs) (\S+)", why)
        return not (file and said and re.search(rf"(?<![\w-]){re.escape(said[1])}(?![\w-])", file.text))

    def _has_own_version(self, package: Package, new: Package | None) -> bool:
        """Whether it names a version that its reason does not account for, and that will do."""
        family = families.of_attr(package.attr)
        if not family or package.attr in (family.default, new and new.attr) or not re.search(r"\d", package.attr):
            return False
        accounted = re.search(table("written")["reasons"]["versioned"], package.reason.partition(" ")[2])
        if accounted and not (new and self._has_same_reason(package, new)):
            return False
        info = catalog().info(package.attr)
        wanted = [each.version for each in self.plan.requirements if each.package == new and each.version]
        return bool(info and all(each.allows(info.version) for each in wanted))

    def _reached(self, texts: Sequence[str]) -> set[str]:
        """The bindings that these texts name, directly or not."""
        found, waiting = set[str](), list(texts)
        while waiting:
            named = (self.held.bindings.keys() & free_names(waiting.pop())) - found
            found, waiting = found | named, [*waiting, *(self.held.bindings[name] for name in named)]
        return found

    def _is_our_text(self, written: str, *, gone: bool) -> bool:
        """Whether a recipe could have written every word of an expression, and of the bindings that it names."""
        known = table("written")["expressions"]
        texts = [written, *(self.held.bindings[name] for name in self._reached([written]))]
        gone = gone and not any(
            " # " in each for each in texts
        )  # where modules have reasons, one without is a person's
        texts = [re.sub(r"(?m)^ *\S+ # (.*)$", lambda line: line[0] * (not is_reason(line[1])), each) for each in texts]
        rest = (_without([*known["varying"], *known["items"] * gone], each) for each in texts)
        return _words_of(" ".join(rest)) <= self._words

    @cached_property
    def _words(self) -> set[str]:
        planned, held = self.planned, self.held
        texts = [
            table("written")["expressions"]["words"],
            *map(expression, planned.packages),
            *planned.bindings.values(),
        ]
        texts += [each.attr for each in held.packages if is_reason(each.reason) or is_choice(each.reason)]
        return _words_of(" ".join([*texts, *held.bindings]))

    @cached_property
    def _replayed(self) -> list[Shell]:
        return list(replay.variants(replace(self.held, packages=self._packages)))

    def _lists(self, attr: str) -> bool:
        return not attr or any(program(each.attr) == program(attr) for each in self._packages)

    def _is_our_variable(self, name: str, value: str) -> bool:
        if self.planned.env.get(name) == value or is_reason(self.held.reasons[name]):
            return not self.held.reasons[name].startswith(self._unreadable)
        if self.held.reasons[name]:
            return False
        if row := table("written")["variables"].get(name):
            return self._lists(row[0]) and re.fullmatch(row[1], value) is not None
        return any(shell.env.get(name) == value for shell in self._replayed)

    def _is_our_flag(self, flag: str) -> bool:
        if flag in self.planned.hardening_disable:
            return True
        # Earlier versions gave no reason, and turned a flag off only for cgo.
        of_cgo = self._lists("go") and not any(program(each.attr) == "go" for each in self.planned.packages)
        of_cgo = of_cgo or any("cgo" in each.reason for each in self._packages)
        return flag == "fortify" and (of_cgo or is_reason(self.held.reasons[HARDENING]))

    def _allowed(self, kind: str) -> list[str]:
        """Any name may be for a dependency of a person's own package."""
        own = {name for each in self._packages if (info := catalog().info(each.attr)) for name in getattr(info, kind)}
        own |= set(getattr(self.planned, kind))
        return [name for name in getattr(self.held, kind) if name in own or not self.their_packages]

    @cached_property
    def _hook(self) -> tuple[list[str], list[str]]:
        """autodev's entries, and the other lines."""
        lines, ours, theirs = list(self.held.hook), list[str](), list[str]()
        while lines:
            count = self._entry_at(lines)
            (ours if count else theirs).append("\n".join(lines[: count or 1]))
            del lines[: count or 1]
        # An entry that builds on a variable which a person sets stays with it.
        assigned = set(re.findall(r"\bexport (\w+)=", "\n".join(theirs))) - {"PATH"}
        kept = [each for each in ours if each not in self.planned.hook and assigned & {*re.findall(r"\$(\w+)", each)}]
        return [each for each in ours if each not in kept], [*theirs, *kept]

    def _entry_at(self, lines: list[str]) -> int:
        """How many of these lines make up an entry of autodev's."""
        if lines[0] == hook.OWN_START:
            counts = range(2, len(lines) + 1)
            return next((n for n in counts if hook.own(lines[1 : n - 1]) == "\n".join(lines[:n])), 0)
        varying = table("written")["hooks"]["varying"]
        for entry in self._entries():
            count = entry.count("\n") + 1
            if _without(varying, "\n".join(lines[:count])) == _without(varying, entry):
                return count
        return 0

    def _entries(self) -> Iterator[str]:
        yield from self.planned.hook
        for shell in self._replayed:
            yield from (spelt for entry in shell.hook for spelt in hook.spellings(entry))
