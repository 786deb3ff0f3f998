"""A Makefile's targets, with variables and conditions worked out as for a plain `make` on Linux."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autodev.detect.scripts.shell import TOP, join
from autodev.detect.scripts.tasks import Step, Task, Tasks, recipe_text
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.project.view import File

MAX_DEPTH = 30
MAX_EXPANSIONS = 50_000
MAX_VALUE = 20_000
BUILT_IN = {"MAKE": "make", "CC": "cc", "CXX": "c++", "AR": "ar", "AS": "as", "LD": "ld", "RM": "rm -f", "CPP": "cpp"}
BUILT_IN |= {"YACC": "yacc", "LEX": "lex", "FC": "gfortran", "SHELL": "sh", "HOME": f"{UNKNOWN}", "GOPATH": UNKNOWN}
ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)*([^\s:=#?+!]+)\s*(\?|\+|!|:{1,3})?=\s*(.*)", re.DOTALL)
CONDITION = re.compile(r"(else\s+)?(ifn?eq|ifn?def)\b\s*(.*)", re.DOTALL)
# What make's own rules compile with, which a Makefile need not mention in any recipe.
IMPLICIT = "$(CFLAGS) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(LDLIBS)"


@dataclass
class Rule:
    file: File
    line: int
    prerequisites: list[str]
    recipe: dict[int, str] = field(default_factory=dict)  # by line number


def _split(text: str, separator: str) -> list[str]:
    """At each separator that is outside brackets."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf"[(){{}}{separator}]", text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if mark[0] == separator and depth <= 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]


def _stem(pattern: str, word: str) -> str | None:
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if pattern == word else None
    fits = word.startswith(before) and word.endswith(after) and len(word) >= len(before) + len(after)
    return word[len(before) : len(word) - len(after)] if fits else None


def _replaced(pattern: str, replacement: str, text: str) -> str:
    stems = ((word, _stem(pattern, word)) for word in text.split())
    return " ".join(word if stem is None else replacement.replace("%", stem, 1) for word, stem in stems)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    number = 1
    for line in re.split(r"(?<!\\)\n", text.replace("\r\n", "\n")):
        yield number, line
        number += line.count("\n") + 1


class Makefile(Tasks):
    noun = "target"

    def __init__(self, file: File, folder: str) -> None:
        super().__init__(file)
        self.folder, self.default = folder, ""
        self.variables = BUILT_IN | dict.fromkeys(("CURDIR", "PWD"), f"{TOP}/{folder}")
        self.rules: dict[str, list[Rule]] = {}
        self.shells: list[str] = []  # the `$(shell ...)` commands met in the latest expansions
        self.budget = MAX_EXPANSIONS
        self.included: set[str] = set()
        self.startup: list[str] = []  # the `$(shell ...)` commands that say which files to include
        self._read(file)
        self.default = self.expand("$(.DEFAULT_GOAL)").strip() or self.default
        self.patterns = [name for name in self.rules if "%" in name and name != "%"]
        self.phony = {name for rule in self.rules.get(".PHONY", ()) for name in rule.prerequisites}

    @property
    def names(self) -> list[str]:
        return [name for name in self.rules if not name.startswith(".") and "%" not in name and UNKNOWN not in name]

    def _read(self, file: File) -> None:
        self.included.add(file.path)
        taken: list[bool | None] = []  # for each open condition; None once an earlier branch was taken
        rule: Rule | None = None
        defining = ""
        for number, raw in _lines(file.text):
            line = re.sub(r"(?<!\\)#.*", "", re.sub(r"\\\n\s*", " ", raw)).strip()
            if defining:
                if line == "endef":
                    defining = ""
                elif all(taken):
                    self.variables[defining] += raw.strip() + "\n"
            elif raw.startswith("\t") and rule:
                if all(taken):
                    rule.recipe[number] = raw[1:]
            elif condition := CONDITION.match(line):
                earlier = taken.pop() if condition[1] and taken else False
                taken.append(self._holds(condition[2], condition[3]) if earlier is False else None)
            elif line == "else" and taken:
                taken[-1] = True if taken[-1] is False else None
            elif line == "endif":
                del taken[-1:]
            elif define := re.match(r"define\s+([^\s=:]+)", line):
                defining = define[1]
                self.variables[defining] = "" if all(taken) else self.variables.get(defining, "")
            elif line and all(taken):
                rule = self._statement(file, number, line)

    def _statement(self, file: File, number: int, line: str) -> Rule | None:
        if assignment := ASSIGNMENT.match(line):
            name, operator, value = self.expand(assignment[1]), assignment[2], assignment[3]
            before = self.variables.get(name, "")
            value = f"$(shell {value})" if operator == "!" else value.replace(f"$({name})", before)
            if operator != "?" or name not in self.variables or name in BUILT_IN:
                self.variables[name] = (f"{before} {value}" if operator == "+" else value)[:MAX_VALUE]
        elif include := re.match(r"[-s]?include\s+(.*)", line):
            self.shells = []
            paths = self._wildcard(self.expand(include[1]))
            self.startup += self.shells
            for path in paths:
                other = file.project.file(join(self.folder, path))
                if other.path not in self.included and len(self.included) < 50:
                    self._read(other)
        elif len(sides := _split(line, ":")) > 1:
            rest, *inline = _split(sides[-1], ";")
            if any(len(_split(_split(side, ";")[0], "=")) > 1 or side.startswith("=") for side in sides[1:]):
                return None  # a variable for these targets alone
            rule = Rule(file, number, self.expand(rest).replace("|", " ").split())
            rule.recipe = {number: ";".join(inline)} if inline else {}
            for target in self.expand(sides[0]).rstrip("&").split():
                if suffixes := re.fullmatch(r"(\.[a-z]+)(\.[a-z]+)", target):
                    target, rule.prerequisites = f"%{suffixes[2]}", [f"%{suffixes[1]}"]
                stem = _stem(sides[1].strip(), target) if len(sides) > 2 else None
                names = [name.replace("%", stem) for name in rule.prerequisites] if stem else rule.prerequisites
                self.rules.setdefault(target, []).append(Rule(file, number, names, rule.recipe))
                if not self.default and not target.startswith(".") and "%" not in target:
                    self.default = target
            return rule
        return None

    def _holds(self, keyword: str, text: str) -> bool:
        if keyword.endswith("def"):
            return bool(self.variables.get(self.expand(text).strip())) == (keyword == "ifdef")
        sides = _split(text[1:-1], ",") if text.startswith("(") else text.split(None, 1)
        return (len({self.expand(side).strip(" \"'") for side in sides}) == 1) == (keyword == "ifeq")

    def get(self, name: str) -> Task | None:
        project = self.file.project
        rules = [(rule, "") for rule in self.rules.get(name, ())]
        if not any(rule.recipe for rule, _ in rules):
            fitting = [(r, stem) for p in self.patterns if (stem := _stem(p, name)) for r in self.rules[p]]
            rules += [(rule, stem) for rule, stem in fitting if self._can_make(rule, stem)][:1]
        if not rules:
            return None
        # A generated file that is committed does not have to be made again.
        task = Task(folder=self.folder, certain=name in self.phony or not project.file(join(self.folder, name)))
        task.after = [word.replace("%", stem) for rule, stem in rules for word in rule.prerequisites]
        automatic = {"@": name, "<": "".join(task.after[:1]), "^": " ".join(task.after[:20])}
        self.budget = MAX_EXPANSIONS // 10
        for rule, stem in rules:
            self.shells = []
            if name == self.default:
                self.shells += self.startup
                self.expand(IMPLICIT)
            lines: list[str] = []
            start = min(rule.recipe, default=rule.line)
            for number, text in rule.recipe.items():
                lines += [""] * (number - start - len(lines))
                lines += self.expand(text, automatic | {"*": stem}).split("\n")
            task.steps += [Step(rule.file, start, recipe_text(lines))] if lines else []
            for text in dict.fromkeys(self.shells):
                at = rule.file.line_of(text[:20]) if text[:20] in rule.file.text else start
                task.steps.append(Step(rule.file, at, recipe_text([text])))
        return task

    def _can_make(self, rule: Rule, stem: str) -> bool:
        sources = [word.replace("%", stem) for word in rule.prerequisites if "%" in word]
        return all(
            name in self.rules
            or self.file.project.file(join(self.folder, name))
            or self.file.project.find(posixpath.basename(name))
            or any(_stem(pattern, name) for pattern in self.patterns)
            for name in sources
        )

    def expand(self, text: str, local: Mapping[str, str] | None = None, depth: int = 0) -> str:
        pieces, at = [], 0
        while (start := text.find("$", at)) >= 0:
            pieces.append(text[at:start])
            opening, at = text[start + 1 : start + 2], start + 2
            inside = opening
            if opening in ("(", "{"):
                level, at = 0, len(text)
                for mark in re.compile(r"[()]" if opening == "(" else r"[{}]").finditer(text, start):
                    level += 1 if mark[0] == opening else -1
                    if not level:
                        at = mark.end()
                        break
                inside = text[start + 2 : at - 1]
            self.budget -= 1
            spent = self.budget < 0 or depth > MAX_DEPTH
            pieces.append("$" if opening == "$" else UNKNOWN if spent else self._value(inside, local or {}, depth + 1))
        return "".join([*pieces, text[at:]])[:MAX_VALUE]

    def _value(self, inside: str, local: Mapping[str, str], depth: int) -> str:
        if function := re.match(r"([a-z-]+)\s+(.*)", inside, re.DOTALL):
            return self._function(function[1], function[2], local, depth)
        name, _, change = self.expand(inside, local, depth).partition(":")
        value = local[name] if name in local else self.expand(self.variables.get(name, ""), local, depth)
        old, equals, new = change.partition("=")
        if equals:
            return _replaced(old, new, value) if "%" in old else _replaced(f"%{old}", f"%{new}", value)
        # A variable that nothing sets is empty, but `$(TOOL) build` must not read as a call of `build`.
        return UNKNOWN if local and name not in local and name not in self.variables and len(name) > 2 else value

    def _function(self, name: str, text: str, local: Mapping[str, str], depth: int) -> str:
        raw = _split(text, ",")
        if name == "shell":
            return self._shell(self.expand(text, local, depth).strip())
        if name == "foreach" and len(raw) > 2:
            words = self.expand(raw[1], local, depth).split()[:30]
            return " ".join(self.expand(",".join(raw[2:]), {**local, raw[0].strip(): word}, depth) for word in words)
        if name == "if":
            chosen = raw[1:2] if self.expand(raw[0], local, depth).strip(f" {UNKNOWN}") else raw[2:]
            return self.expand(",".join(chosen), local, depth)
        values = [self.expand(part, local, depth) for part in raw]
        first, second, third = [*values, "", ""][:3]
        match name:
            case "call":
                numbered = {str(n): value for n, value in enumerate(values)}
                return self.expand(self.variables.get(first.strip(), ""), {**local, **numbered}, depth)
            case "wildcard":
                return " ".join(self._wildcard(first))
            case "patsubst":
                return _replaced(first.strip(), second.strip(), third)
            case "subst":
                return third.replace(first, second[:200]) if first else third
            case "addprefix" | "addsuffix":
                return _replaced("%", f"{first[:200]}%" if name == "addprefix" else f"%{first[:200]}", second)
            case "filter" | "filter-out":
                patterns, keep = first.split()[:50], name == "filter"
                return " ".join(w for w in second.split() if any(_stem(p, w) is not None for p in patterns) == keep)
            case "findstring":
                return first if first in second else ""
            case "basename":
                return " ".join(posixpath.splitext(word)[0] for word in first.split())
            case "notdir":
                return " ".join(map(posixpath.basename, first.split()))
            case "strip" | "sort" | "or":
                return next((value.strip() for value in values if value.strip(f" {UNKNOWN}")), "")
            case "firstword":
                return "".join(first.split()[:1])
            case "abspath" | "realpath":
                return f"{TOP}/{join(self.folder, first)}"
        return "" if name in ("info", "warning", "error", "eval") else UNKNOWN

    def _shell(self, command: str) -> str:
        if found := re.match(r"(?:command -v|which|type -[pP])\s+([\w.+-]+)", command):
            return found[1]
        if re.match(r"(?:sh -c ')?uname(?: -s)?\s*(?:$|2>|\|)", command):
            return "linux" if "tr " in command else "Linux"
        if command == "pwd":
            return f"{TOP}/{self.folder}"
        if search := re.match(r"""find\s+([\w./-]+)\s.*?-name\s+["']?\\?([\w*.]+)""", command):
            below = join(self.folder, search[1])
            paths = [path for path in self.file.project.find(search[2]) if path.startswith(below)][:30]
            return " ".join(path.removeprefix(f"{self.folder}/") for path in paths)
        self.shells.append(command)
        return UNKNOWN

    def _wildcard(self, patterns: str) -> list[str]:
        project, found = self.file.project, []
        for pattern in (join(self.folder, word) for word in patterns.split()[:100]):
            paths = fnmatch.filter(project.paths, pattern) if "*" in pattern else [pattern]
            found += [path for path in paths if path in project.path_set and path.count("/") == pattern.count("/")][:50]
        return [posixpath.relpath(f"/{path}", f"/{self.folder}") for path in found]
