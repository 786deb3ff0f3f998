"""The libraries that a plain Makefile links."""

import re
from collections.abc import Iterator

from autodev.core.need import Need, from_specs
from autodev.detect.base import table
from autodev.detect.c.trial import CLEAN, Blame, Trial, modules, survey
from autodev.detect.dependencies import linked
from autodev.detect.make import Interpreter, Local, Rule, uncommented
from autodev.detect.scripts.shell import join
from autodev.project.view import File

PKG_CONFIG = re.compile(r"\b(?:pkg-config|pkgconf)\s+([^`)|;&]*)")
COMPILES = re.compile(
    r"\$[({](?:\w*CC|\w*CXX|FC|F90|F77|LD|LINK\S*|COMPILER|CPP|\w*(?:LIBS|LDFLAGS))[)}]"
    r"|\b(?:g?cc|clang|[gc]\+\+|valac|gfortran|nvcc|mpi(?:cc|cxx|c|f90))(?:\+\+)?\s"
)
SUBMAKE = re.compile(r"(?:MAKE[)}]|\bmake)\s+-C\s*(\S+)|\bcd\s+(\S+)\s*(?:&&|;)\s*(?:\$.MAKE|make)")
SIDE_TARGET = re.compile(r"bench|fuzz|cov|prof|example|demo|win|mingw|\.exe|wasm|web|android|static|[at]san|bsd")


def read(file: File) -> Iterator[Need]:
    return survey(file, lambda trial: Build(file, trial).follow())


class Build(Interpreter):
    """Follows a Makefile in one trial, and keeps the failed checks that each value depends on."""

    unknown = ""

    def __init__(self, file: File, trial: Trial) -> None:
        super().__init__(file, file.folder)
        self.trial = trial
        self.variables["PKG_CONFIG"] = "pkg-config"
        self.places: dict[str, tuple[File, int]] = {}
        self.blames: dict[str, Blame] = {}
        self.causes: dict[int, Blame] = {}  # of the conditions, by depth
        self.blame = CLEAN  # of what the current line has read

    def follow(self) -> None:
        self.read(self.file)
        used = [(line, file, number) for line, file, number in self._recipes() if COMPILES.search(line)]
        used += _main_lines(self.target_variables)
        # Built-in rules use these without naming them.
        implicit = [name for name in self.places if re.fullmatch(r"LDLIBS|LDFLAGS|LIBS|C(?:XX|PP)?FLAGS", name)]
        text = "\n".join(file.text for file in self.included)
        for line, file, number in [(f"$({name})", *self.places[name]) for name in implicit] + used:
            self._flags(self.expand(line), file, number, text)

    def _recipes(self) -> Iterator[tuple[str, File, int]]:
        """The main targets' commands. A Makefile that one of them runs adds its own as it is met."""
        for line, file, number in _main_lines(self.written):
            yield line, file, number
            if match := SUBMAKE.search(line):
                self.folder = join(file.folder, self.expand(match[1] or match[2]))
                self.read(file.project.file(join(self.folder, "Makefile")))

    def holds(self, condition: re.Match[str]) -> bool:
        self.blame = self.causes.get(len(self.taken), CLEAN) if condition[1] else CLEAN
        answer = super().holds(condition)
        self.causes[len(self.taken)] = self.blame
        return answer

    def _open_causes(self) -> list[Blame]:
        return [self.causes.get(depth, CLEAN) for depth in range(len(self.taken))]

    def statement(self, file: File, number: int, line: str) -> Rule | None:
        self.trial.step()
        self.blame = CLEAN
        if line.startswith("$(error"):
            self.trial.fail(*self._open_causes())
        return super().statement(file, number, line)

    def assign(self, name: str, operator: str, value: str, place: tuple[File, int]) -> None:
        if operator.startswith((":", "!")) or f"$({name})" in value:
            value = self.expand(value).replace("$", "$$")
        super().assign(name, operator, value, place)
        self.blames[name] = self.blame.union(*self._open_causes())
        self.places.setdefault(name, place)

    def variable(self, name: str) -> str:
        self.blame |= self.blames.get(name, CLEAN)
        return super().variable(name)

    def function(self, name: str, text: str, local: Local, depth: int) -> str:
        if name in ("pkg-config", "pkgconf"):  # meant for the shell
            return f"`{name} {self.expand(text, local, depth)}`"
        return super().function(name, text, local, depth)

    def shell(self, command: str) -> str:
        if re.search(r"\buname\b", command):
            system = self.trial.platform if re.search(r"\btr\b", command) else self.trial.platform.title()
            return "x86_64" if re.search(r"uname -[mp]", command) else system
        if (match := PKG_CONFIG.search(command)) and re.search(r"--(?:exists|atleast|modversion)", match[1]):
            blame = self.trial.check(modules(_operands(match[1]), self.file.cite("checks for it", "--exists")))
            self.blame |= blame
            if "echo $?" in command:
                return "1" if blame else "0"
            answer = re.search(rf"{'[|][|]' if blame else '&&'}\s*echo\s+[\"']?([\w-]+)", command)
            return answer[1] if answer else "" if blame else "1"
        return f"`{command}`" if "config" in command or "pkgconf" in command else ""

    def _flags(self, text: str, file: File, number: int, whole: str) -> None:
        def place(word: str) -> tuple[File, int]:
            owners = (name for name, value in self.variables.items() if word in value and name in self.places)
            return self.places.get(next(owners, ""), (file, number))

        for match in PKG_CONFIG.finditer(text):
            for name in _operands(match[1]).split() if "--exists" not in match[1] else ():
                source, line = place(name)
                self.trial.check(modules(name, source.cite(f"asks pkg-config for {name}", line)), required=True)
        for name in re.findall(r"[`(\s]([\w.]+[-_]config)\s+--", text):
            self.trial.check(
                from_specs(table("c")["programs"].get(name, ""), file.cite(f"runs {name}", number)), required=True
            )
        for name in re.findall(r"(?<!\S)-l(\w[\w.+-]*)", text):
            source, line = place(f"-l{name}")
            if not re.search(rf"lib{re.escape(name)}\.(?:a|so|\$)", whole) and not file.project.find(f"lib{name}.a"):
                self.trial.check(linked(name, source.cite(f"links -l{name}", line)), required=True)
        for name in re.findall(r"--pkg[ =](\S+)", text):
            self.trial.check(modules(name, file.cite(f"compiles Vala with {name}", number)), required=True)


def _operands(text: str) -> str:
    text = re.sub(r"(?<!\S)(?:-\S*|\d?>\s*/\S+|\d>$)|[\"']", " ", text)
    return re.sub(r"[<>]?=\s*\S*", " ", text)


def _main_lines(rules: list[Rule]) -> Iterator[tuple[str, File, int]]:
    for rule in rules:
        if not SIDE_TARGET.search(rule.targets):
            yield from ((uncommented(raw), rule.file, number) for number, raw in rule.recipe.items())
