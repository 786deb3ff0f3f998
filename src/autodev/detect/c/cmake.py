"""What a CMake project looks for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from autodev.core.need import Evidence, Naming, Need, from_specs
from autodev.core.version import Constraint, parse_version
from autodev.detect.base import table, tool
from autodev.detect.c.cmake_language import Interpreter
from autodev.detect.c.cmake_syntax import Command, parse
from autodev.detect.c.trial import CLEAN, NAME, Blame, Trial, checked_header, modules, program, survey
from autodev.detect.dependencies import linked
from autodev.project.data import Data
from autodev.project.view import File

KEYWORD = re.compile(
    r"""REQUIRED|QUIET|EXACT|CONFIG|MODULE|GLOBAL|COMPONENTS|IMPORTED_TARGET|NAMES|NAMES_PER_DIR|STATIC_TARGET
    |NO_[A-Z_]+""",
    re.VERBOSE,
)
LAST = re.compile(r"HINTS|PATHS|PATH_SUFFIXES|DOC|OPTIONAL_COMPONENTS|CONFIGS|ENV|/.*")
FOUND_PATHS = re.compile(r"\$\{(\w+?)(?:_LINK)?_(?:LIBRARIES|LIBRARY|LIBS|LDFLAGS|INCLUDE_DIRS?)\}")
ELSEWHERE = re.compile(r"WIN|MSVC|MINGW|ANDROID|EMSCRIPTEN|IOS|BSD|HAIKU|VITA|SunOS", re.IGNORECASE)


def read(file: File) -> Iterator[Need]:
    match = re.search(r"cmake_minimum_required\s*\(\s*VERSION\s+\"?(\d[\d.]*)", file.text, re.IGNORECASE)
    yield tool("cmake", file.cite("is a CMake project", match or 1), Constraint.floor(match[1]) if match else None)
    if match and parse_version(match[1].rpartition("...")[2]) < (3, 5):
        yield from from_specs("feature:cmake-old-policies", file.cite("predates CMake 3.5", match))
    presets = file.beside("CMakePresets.json")
    generators, settings = _presets(presets)
    if any("Ninja" in generator for generator in generators):
        yield tool("ninja", presets.cite("builds with Ninja", "Ninja"))
    yield from survey(file, lambda trial: Build(file, trial, settings).follow())


def _presets(file: File) -> tuple[list[str], dict[str, str]]:
    """The generators of the presets that apply here, and the switches of the one that a developer would choose."""
    presets = {preset["name"].text: preset for preset in file.json()["configurePresets"]}

    def lineage(preset: Data, depth: int = 0) -> list[Data]:
        parents = [presets[name] for name in preset["inherits"].texts[:4] if name in presets and depth < 4]
        return [preset, *(older for parent in parents for older in lineage(parent, depth + 1))]

    usable = {
        name: lineage(preset)
        for name, preset in presets.items()
        if preset["hidden"].text != "true" and not ELSEWHERE.search(name.replace("darwin", ""))
    }
    generators = [next(filter(None, (one["generator"].text for one in line)), "") for line in usable.values()]
    chosen = next((usable[name] for name in ("default", "dev", "develop", "debug") if name in usable), [])
    variables = (entry for preset in reversed(chosen) for entry in preset["cacheVariables"].entries.items())
    return generators, {name: value.text or value["value"].text for name, value in variables}


def _names(args: list[str]) -> list[str]:
    return [arg for arg in takewhile(lambda arg: not LAST.fullmatch(arg), args) if not KEYWORD.fullmatch(arg)]


class Build(Interpreter):
    def __init__(self, file: File, trial: Trial, settings: dict[str, str]) -> None:
        super().__init__(file, trial, settings)
        self.fetched: set[str] = set()
        self.searches: dict[str, list[Need]] = {}
        self.links: dict[str, Evidence] = {}

    def follow(self) -> None:
        self.enter(self.file, folder=True)
        common = table("c")["link"]
        for word, evidence in self.links.items():
            name = word.removeprefix("-l").removeprefix("lib").removesuffix(".a").removesuffix(".so")
            built = not self.targets.isdisjoint((word, name)) or name.lower() in self.fetched
            if not built and (word.startswith("-l") or name in common or not self.has_foreign_targets):
                self.trial.check(linked(name, evidence), required=True)
        for branch, file in {id(branch): (branch, file) for branch, file in self.skipped}.values():
            self.file = file
            self._mention(branch)

    def _mention(self, branch: Command) -> None:
        """Lists, as optional, what a branch that the default build skips would look for."""
        if not any(ELSEWHERE.search(text) or text == "APPLE" for text, _ in branch.words):
            for command in branch.body:
                self.line, words = command.line, [text for text, _ in command.words if "$" not in text]
                if command.name == "find_package" and words[:1] == [text for text, _ in command.words[:1]] != []:
                    self.trial.mention(self._package(words[0], _names(words[1:])))
                elif command.name in ("pkg_check_modules", "pkg_search_module"):
                    self.trial.mention(modules(_names(words[1:]), self.cite("can use it, when an option is set")))

    def cite(self, why: str) -> Evidence:
        return self.file.cite(why, self.line)

    def _record(self, prefix: str, blame: Blame) -> None:
        for name in {prefix, prefix.upper()}:
            self.put(f"{name}_FOUND", "" if blame else "1", blame)
            for suffix in ("LIBRARIES", "LIBRARY", "INCLUDE_DIR", "INCLUDE_DIRS", "EXECUTABLE", "LINK_LIBRARIES"):
                self.put(f"{name}_{suffix}", "" if blame else "/found", blame)

    def on_project(self, args: list[str]) -> None:
        here = self.get("CMAKE_CURRENT_SOURCE_DIR")
        top = str(here == self.get("CMAKE_SOURCE_DIR"))
        self.cache.setdefault("CMAKE_PROJECT_NAME", (args[0], CLEAN))
        self.put("PROJECT_NAME", args[0])
        for prefix in ("PROJECT", args[0]):
            self.put(f"{prefix}_SOURCE_DIR", here)
            self.put(f"{prefix}_IS_TOP_LEVEL", top)
        self.on_enable_language(args[1:])

    def on_enable_language(self, args: list[str]) -> None:
        for language in args:
            if specs := table("c")["languages"].get(language.lower()):
                self.trial.require(specs, self.cite(f"compiles {language}"))

    def on_message(self, args: list[str]) -> None:
        if args[0] in ("FATAL_ERROR", "SEND_ERROR"):
            self.trial.fail(*self.causes)

    def on_set_package_properties(self, args: list[str]) -> None:
        if "REQUIRED" in args and self.get(f"{args[0]}_FOUND") == "":
            self.trial.fail(self.read)

    def on_find_package(self, args: list[str]) -> None:
        name, rest = args[0], _names(args[1:])
        if name == "QT" and "NAMES" in args:
            name = "Qt6" if "Qt6" in rest else "Qt5"
            rest = [word for word in rest if not re.fullmatch(r"Qt\d", word)]
            self.put("QT_VERSION_MAJOR", name[2])
            args = [*args, "REQUIRED"]
        if name.startswith("Qt5") and any(check[0][1].startswith("Qt6") for cause in self.causes for check in cause):
            self.trial.fail(*self.causes)  # Qt 5 is only the fallback
        if name.startswith("Qt") and name[2:3].isdigit() and "REQUIRED" in args:
            self.cache.setdefault("QT_VERSION_MAJOR", (name[2], CLEAN))
        own = name.lower() in self.fetched or name == self.get("CMAKE_PROJECT_NAME")
        blame = self.trial.check([] if own else self._package(name, rest), required="REQUIRED" in args)
        for prefix in (name, *(f"{name}{joint}{part}" for part in rest[:30] for joint in ("", "_"))):
            self._record(prefix, blame)
        for key in table("c")["cmake"] if name == "X11" and not blame else ():
            if key.startswith("x11/"):
                missing = self.trial.check(from_specs(table("c")["cmake"][key], self.cite("can use it with X11")))
                self.put(f"X11_{key[4:].capitalize()}_FOUND", "" if missing else "1", missing)
        if name == "PkgConfig":
            self._record("PKG_CONFIG", blame)

    on_find_dependency = on_find_package

    def _package(self, name: str, components: list[str]) -> list[Need]:
        evidence = self.cite(f"looks for {name}")
        parts = [part for part in components if NAME.fullmatch(part) and not part[0].isdigit()]
        if re.fullmatch(r"Qt[56]|KF[56]", name):
            names = [f"{name}{part}" for part in parts] + [f"{name}Core"] * name.startswith("Qt")
            return [Need(Naming.CMAKE, one, evidence) for one in names]
        known = table("c")["cmake"]
        if name.lower() in known:
            specs = [known[name.lower()], *(known.get(f"{name}/{part}".lower(), "") for part in parts)]
            specs += [f"pc:xcb-{part.lower()}" for part in parts if name.lower() == "xcb" and part.lower() != "xcb"]
            return from_specs(" ".join(specs), evidence)
        if not NAME.fullmatch(name) or name in ("Qt", "KF"):
            return []
        return self._searched(name, evidence) or [Need(Naming.CMAKE, name, evidence)]

    def _searched(self, name: str, evidence: Evidence) -> list[Need]:
        """What the project's own Find module for this package looks for."""
        module = self.module(f"Find{name}")
        if not module:
            return []
        if name not in self.searches:
            self.searches[name] = []
            outer, inner = self.trial, Trial(self.trial.file, self.trial.platform, set())
            state = self.line, self.read, self.skipped, self.links, self.cache
            self.trial, self.skipped, self.links, self.cache = inner, [], {}, dict(self.cache)
            inner.steps = outer.steps
            with self.inside(module, scoped=True):
                self.run(parse(module.text))
            outer.steps, self.trial = inner.steps, outer
            self.line, self.read, self.skipped, self.links, self.cache = state
            checks = [needs for needs in inner.asked.values() if needs and needs[0].name not in (name, "pkg-config")]
            stem = name.lower().removeprefix("lib")
            checks = [needs for needs in checks if needs[0].naming is not Naming.HEADER]
            checks.sort(key=lambda needs: (stem not in needs[0].name.lower(), needs[0].naming is not Naming.PKG_CONFIG))
            # A module that fetches what it cannot find always succeeds, so a name that nixpkgs lacks is not unmet.
            fetches = re.search(r"(?i)FetchContent_|ExternalProject_Add", module.text) is not None
            first = checks[0] if checks else [Need(Naming.CMAKE, name, evidence)]
            self.searches[name] = first
            outer.downloadable.update([tuple((need.naming, need.name) for need in first)] if fetches else [])
        evidence = replace(evidence, why=f"{evidence.why}, through {module.name}")
        return [replace(need, evidence=evidence) for need in self.searches[name]]

    def on_pkg_check_modules(self, args: list[str], limit: int | None = None) -> None:
        needs = modules(_names(args[1:]), self.cite("asks pkg-config for it"))[:limit]
        self._record(args[0], self.trial.check(needs, required="REQUIRED" in args))

    def on_pkg_search_module(self, args: list[str]) -> None:
        self.on_pkg_check_modules(args, limit=1)

    def on_pkg_get_variable(self, args: list[str]) -> None:
        self.trial.check(modules(args[1:2], self.cite("reads its pkg-config variables")), required=True)
        self.put(args[0], "/found")

    def _find(self, args: list[str], needs: list[Need]) -> None:
        blame = self.trial.check(needs, required="REQUIRED" in args)
        self.put(args[0], f"{args[0]}-NOTFOUND" if blame else "/found", blame)

    def on_find_library(self, args: list[str]) -> None:
        self._find(args, _library(_names(args[1:]), self.cite("looks for the library")))

    def on_find_program(self, args: list[str]) -> None:
        self._find(args, program(_names(args[1:]), self.cite("looks for the program")))

    def on_find_path(self, args: list[str]) -> None:
        self._find(args, checked_header(next(iter(_names(args[1:])), ""), self.cite("looks for its header")))

    def on_check_include_file(self, args: list[str]) -> None:
        if len(args) > 1:
            self._find([args[1]], checked_header(args[0].partition(";")[0], self.cite(f"looks for {args[0]}")))

    on_check_include_files = on_check_include_file_cxx = on_check_include_file

    def on_check_library_exists(self, args: list[str]) -> None:
        self._find(args[-1:], linked(args[0], self.cite("looks for the library")))

    def on_add_library(self, args: list[str]) -> None:
        self.targets.add(args[0])

    on_add_executable = on_qt_add_library = on_qt_add_executable = on_add_custom_target = on_add_library

    def on_fetchcontent_declare(self, args: list[str]) -> None:
        self.has_foreign_targets = True
        if "FIND_PACKAGE_ARGS" in args:
            names = [later for word, later in pairwise(args) if word == "NAMES"]
            self.trial.download(args[0], self.trial.check(self._package(names[0] if names else args[0], [])))
        self.trial.download(args[0], *self.causes)
        self.fetched.add(args[0].lower())
        if "GIT_REPOSITORY" in args:
            self.trial.check([tool("git", self.cite(f"fetches {args[0]} with git"))])

    on_externalproject_add = on_fetchcontent_declare

    def on_cpmaddpackage(self, args: list[str], *more: str) -> None:
        name = args[1] if args[0] == "NAME" and len(args) > 1 else re.split("[@#]", args[0].rpartition("/")[2])[0]
        self.on_fetchcontent_declare([name, "GIT_REPOSITORY", *more])

    def on_cpmfindpackage(self, args: list[str]) -> None:
        self.on_cpmaddpackage(args, "FIND_PACKAGE_ARGS")

    def on_target_link_libraries(self, args: list[str]) -> None:
        self.on_link_libraries(args[1:])

    def on_link_libraries(self, args: list[str]) -> None:
        for word in (word for arg in args for word in re.split(r"[;\s]+", arg)):
            package, imported, target = word.partition("::")
            variable = word.removesuffix("-NOTFOUND") if word.endswith("-NOTFOUND") else None
            if imported and word not in self.targets and package.lower() not in self.fetched:
                variable = f"{target if package == 'PkgConfig' else package}_FOUND".upper()
            if package == "X11" and imported:
                self._extension(target)
            if variable:
                self._insist(variable)
            elif NAME.fullmatch(word.removeprefix("-l")) and word not in table("c")["system"]["link-keywords"].split():
                self.links.setdefault(word, self.cite(f"links {word}"))

    def _extension(self, name: str) -> None:
        """FindX11 stands for many libraries, and only its uses tell which."""
        specs = table("c")["cmake"].get(f"x11/{name.lower()}", "")
        self.trial.require(specs, self.cite(f"links {name}"))

    def _insist(self, variable: str) -> None:
        self.read = CLEAN
        value = self.get(variable)
        if not value or value.endswith("NOTFOUND"):
            self.trial.fail(self.read)

    def run(self, commands: list[Command]) -> str:
        for command in commands:
            if jump := super().run([command]):
                return jump
            self._used(command)
        return ""

    def _used(self, command: Command) -> None:
        """A library that is linked or included, or a program that the build runs, has to have been found."""
        words = [text for text, _ in command.words]
        if command.name in ("target_link_libraries", "include_directories", "target_include_directories"):
            for word in words:
                if match := FOUND_PATHS.fullmatch(word):
                    self._insist(f"{match[1]}_FOUND")
                elif match := re.fullmatch(r"\$\{X11_(\w+)_LIB\}", word):
                    self._extension(match[1])
        elif command.name in ("bison_target", "flex_target"):
            self._insist(f"{command.name.partition('_')[0].upper()}_FOUND")
        elif command.name == "add_test" or (command.name == "add_custom_command" and "OUTPUT" in words):
            for word in (after for before, after in pairwise(words) if before == "COMMAND"):
                if match := re.fullmatch(r"\$\{(\w+)\}", word):
                    self._insist(match[1])
                elif word in table("c")["programs"]:
                    self.trial.check(program([word], self.cite(f"runs {word}")), required=True)


def _library(names: list[str], evidence: Evidence) -> list[Need]:
    plain = [re.sub(r"^lib|\.(?:a|so|dylib)$", "", name) for name in names if "$" not in name]
    plain.sort(key=lambda name: name not in table("c")["link"])
    return linked(plain[0], evidence) if plain else []
