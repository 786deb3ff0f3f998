"""What a Meson project looks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autodev.core.need import Evidence, Naming, Need, from_specs
from autodev.detect.base import table, tool
from autodev.detect.c.meson_language import Feature, Interpreter, flat, strings
from autodev.detect.c.trial import CLEAN, NAME, Blame, Trial, checked_header, modules, program, survey
from autodev.detect.dependencies import linked
from autodev.detect.rules import stated
from autodev.project.view import File

ELSEWHERE = re.compile(r"windows|darwin|bsd|android|cygwin|sunos|haiku|emscripten", re.IGNORECASE)


@dataclass(frozen=True)
class Thing:
    """A machine, a compiler, a module, or the result of a check."""

    kind: str
    name: str = ""
    blame: Blame = CLEAN


def read(file: File) -> Iterator[Need]:
    yield from stated(file, "meson")
    yield from survey(file, lambda trial: Build(file, trial).follow())


class Build(Interpreter):
    def __init__(self, file: File, trial: Trial) -> None:
        super().__init__(file, trial)
        self.top = file
        self.options: dict[str, Any] = {"buildtype": "debug", "default_library": "shared", "prefix": "/usr/local"}
        self.provided: set[str] = set()

    def follow(self) -> None:
        for name in ("meson_options.txt", "meson.options", "meson.build"):
            self.enter(self.top.beside(name))
        for condition, body, file in self.skipped:
            for node in () if ELSEWHERE.search(str(condition)) else body:
                match node[2] if node[0] == "assign" else node:
                    case ("call", None, "dependency", [("value", str(name)), *_], _, line):
                        self.file, self.line = file, line
                        self.trial.mention(self._dependency(name, []))

    def cite(self, why: str) -> Evidence:
        return self.file.cite(why, self.line)

    def _check(self, needs: list[Need], named: dict[str, Any], name: str, *, default: bool = True) -> Thing:
        required = named.get("required", default)
        if required == Feature("disabled"):
            self.trial.mention(needs)
            return Thing("missing")
        blame = self.trial.check(needs, required=required is True or required == Feature("enabled"))
        self.read |= blame
        return Thing("missing" if blame else "found", name, blame)

    def builtin(self, name: str) -> Any:
        return Thing("machine") if name.endswith("_machine") else Thing("meson") if name == "meson" else None

    def other(self, name: str, args: list[Any], named: dict[str, Any]) -> Any:
        if name == "custom_target":
            self._insist(named.get("command"))
        if name == "configuration_data":
            return {}
        return Thing("found") if name == "declare_dependency" else Thing("missing") if name == "disabler" else None

    def _insist(self, command: Any) -> None:
        first = next(flat(command), None)
        if isinstance(first, Thing):
            self.trial.fail(first.blame)
        elif isinstance(first, str) and first in table("c")["programs"]:
            self.trial.check(program([first], self.cite(f"runs {first}")), required=True)

    def on_option(self, args: list[Any], named: dict[str, Any]) -> None:
        kind, choices = self.text(named.get("type")), strings(named.get("choices"))
        defaults = {"boolean": True, "feature": "auto", "combo": next(iter(choices), ""), "array": choices}
        value = named.get("value", defaults.get(kind, ""))
        if kind == "boolean":
            value = value in (True, "true")
        self.options[self.text(args[0])] = Feature(self.text(value)) if kind == "feature" else value

    def on_get_option(self, args: list[Any], named: dict[str, Any]) -> Any:
        return self.options.get(self.text(args[0]))

    def on_project(self, args: list[Any], named: dict[str, Any]) -> None:
        self.on_add_languages(args[1:], {})
        for name, _, value in (setting.partition("=") for setting in strings(named.get("default_options"))):
            feature = isinstance(self.options.get(name), Feature)
            self.options[name] = Feature(value) if feature else {"true": True, "false": False}.get(value, value)

    def on_add_languages(self, args: list[Any], named: dict[str, Any]) -> bool:
        specs = " ".join(table("c")["languages"].get(language.lower(), "") for language in strings(args))
        needs = from_specs(specs, self.cite(f"compiles {', '.join(strings(args))}"))
        return self._check(needs, named, "").kind == "found"

    def on_error(self, args: list[Any], named: dict[str, Any]) -> None:
        self.trial.fail(*self.causes)

    def on_assert(self, args: list[Any], named: dict[str, Any]) -> None:
        if not args[0]:
            self.trial.fail(self.read)

    def on_subproject(self, args: list[Any], named: dict[str, Any]) -> Thing:
        if not self.top.beside(f"subprojects/{self.text(args[0])}/meson.build"):
            self.trial.download(self.text(args[0]), *self.causes)
        self.provided.add(self.text(args[0]))
        return Thing("found")

    def on_dependency(self, args: list[Any], named: dict[str, Any]) -> Thing:
        name = self.text(args[0])
        if not NAME.fullmatch(name):
            return Thing("missing")
        subproject = next(iter(strings(named.get("fallback"))), name)
        if name in self.provided or self.top.beside(f"subprojects/{subproject}/meson.build"):
            return Thing("found", name)
        needs = self._dependency(name, strings(named.get("modules")))
        if named.get("method") == "cmake":
            needs = from_specs(f"cmake:{name} cmd:cmake", self.cite(f"depends on {name}"))
        return self._check(needs, named, name)

    def _dependency(self, name: str, parts: list[str]) -> list[Need]:
        evidence, known = self.cite(f"depends on {name}"), table("c")["meson"]
        if name in ("qt5", "qt6"):
            names = [Need(Naming.CMAKE, f"Qt{name[2]}{part}", evidence) for part in ("Core", *parts)]
            return [*names, tool("pkg-config", evidence)]
        return from_specs(known[name.lower()], evidence) if name.lower() in known else modules(name, evidence)

    def on_find_program(self, args: list[Any], named: dict[str, Any]) -> Thing:
        names = strings(args)
        if script := next(filter(None, map(self.file.beside, names)), None):
            match = re.match(r"#!.*\b(python3|perl|ruby)", script.text)
            names = [match[1]] if match else []
        return self._check(program(names, self.cite("looks for the program")), named, "")

    def on_import(self, args: list[Any], named: dict[str, Any]) -> Thing:
        module = self.text(args[0]).removeprefix("unstable-")
        self._check(from_specs(table("c")["meson-modules"].get(module, ""), self.cite(f"imports {module}")), named, "")
        return Thing("module", module)

    def method(self, owner: Any, name: str, args: list[Any], named: dict[str, Any]) -> Any:
        if not isinstance(owner, Thing):
            return super().method(owner, name, args, named)
        first = next(iter(strings(args)), "")
        if owner.kind == "machine":
            return {"system": self.trial.platform, "cpu_family": "x86_64", "endian": "little"}.get(name)
        if owner.kind == "meson":
            if name in ("override_dependency", "override_find_program"):
                self.provided.add(first)
            return Thing("compiler") if name == "get_compiler" else name == "can_run_host_binaries" or None
        if owner.kind == "compiler":
            return self._compiler(name, first, named)
        if owner.kind == "module":
            return self._module(owner.name, name, named)
        if name in ("get_variable", "get_pkgconfig_variable") and (key := first or self.text(named.get("pkgconfig"))):
            if key.startswith("have_"):
                return "true"  # nixpkgs builds libraries with their features on
            return key.replace("_", "-") if key.replace("_", "-") in table("c")["programs"] else "/found"
        return owner.kind == "found" if name == "found" else owner if name == "partial_dependency" else None

    def _compiler(self, name: str, first: str, named: dict[str, Any]) -> Any:
        if name == "find_library":
            vapi = "dirs" in named and self.file.project.find(f"{first}.vapi")
            return self._check([] if vapi else linked(first, self.cite(f"links {first}")), named, first)
        if name in ("has_header", "check_header", "has_header_symbol"):
            return (
                self._check(checked_header(first, self.cite(f"looks for {first}")), named, first, default=False).kind
                == "found"
            )
        if name in ("get_id", "get_argument_syntax"):
            return "clang" if (name, self.trial.platform) == ("get_id", "darwin") else "gcc"
        return name.startswith(("has_", "compiles", "links")) or None

    def _module(self, module: str, name: str, named: dict[str, Any]) -> Thing:
        known = table("c")["meson-modules"]
        specs = known.get(f"{module}.{name}", "")
        if name == "post_install":
            specs = " ".join(known.get(key, "") for key, value in named.items() if value)
        return self._check(from_specs(specs, self.cite(f"uses Meson's {module}.{name}")), named, "")
