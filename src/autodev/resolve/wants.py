"""From needs in any vocabulary to groups of needs that one package can meet."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from autodev.core.need import Naming, Need, Weight, from_specs
from autodev.core.notice import Notice
from autodev.core.service import Detail
from autodev.core.version import Constraint, parse_version, show_version
from autodev.resolve import distro, extensions, families, names
from autodev.resolve.catalog import catalog
from autodev.resolve.families import Family
from autodev.resolve.tables import features, table, words

WITH_MKSHELL = Notice("resolve.with-mkshell")
INTERPRETER = "*"  # as `loaded_by`: whichever of Python and Ruby the shell has


@dataclass
class Want:
    """Everything that asks for one package. `attrs` are the ones that may meet it, best first."""

    family: Family
    attrs: list[str]
    needs: list[Need] = field(default_factory=list)

    @property
    def required(self) -> list[Need]:
        return [need for need in self.needs if need.required]

    def values(self, key: str) -> list[str]:
        return list(dict.fromkeys(value for need in self.required for value in need.values(key)))


class Wants:
    def __init__(self, needs: Iterable[Need]) -> None:
        self.by_key: dict[str, Want] = {}
        self.keys: dict[Need, list[str]] = {}  # the wants that each need joined
        self.remarks: dict[Need, Notice] = {}  # why a need takes no package
        self.features: dict[str, Need] = {}
        self.leads: dict[str, str] = {}  # for a feature, the key of the want that it is about
        self.services: dict[str, Need] = {}
        for need in needs:
            self.add(need)

    def add(self, need: Need) -> None:
        keys = self.keys.setdefault(need, [])
        for part in self._parts(need, need):
            if remark := _ambient(part):
                self.remarks[need] = remark
            elif attrs := names.candidates(part):
                keys.append(self._join(part, attrs))

    def add_implied(self, without: set[str]) -> None:
        """The tools that the required ones cannot work without."""
        for key, want in list(self.by_key.items()):
            for need in want.required if key not in without else ():
                linked = need.kind == "library" and not need.loaded_by
                specs = "cmd:pkg-config" if linked else table("features")["implies"].get(need.name, "")
                why = f"needs {need.name}, which pkg-config finds" if linked else f"uses {need.name}, which needs it"
                for implied in from_specs(specs, replace(need.evidence, why=why)):
                    known = self.by_key.get(names.candidates(implied)[0])
                    if not known or not any(each.platform is None for each in known.required):
                        self.add(implied)

    def add_modules(self, without: set[str]) -> None:
        """A module that is listed beside the shell's Python is bundled with it, so that it takes no PYTHONPATH."""
        python = self.by_key.get("python3")
        for key, want in list(self.by_key.items()) if python and python.required and "python3" not in without else ():
            if python and key not in without and (name := loose_module(want)):
                evidence = replace(want.required[0].evidence, weight=Weight.HINT)
                python.needs.append(Need(Naming.COMMAND, "python3", evidence, options=(("package", name),)))

    def add_caused(self, without: set[str], unwanted: Collection[str]) -> None:
        """The features that the project's other needs switch on, less the unwanted. `without` are keys of wants."""
        causes = [(word, need) for need in self.keys if need.required for word in self._causes(need, without)]
        for name, row in features().items():
            for word, need in causes if "when" in row and name not in self.features else ():
                if re.fullmatch(row["when"], word) and (row.get("asked") or need.evidence.weight is not Weight.USER):
                    self.features[name] = need
                    self.leads |= {name: word.removeprefix("nix:")} if word.startswith("nix:") else {}
                    break
        self.features = {name: need for name, need in self.features.items() if name not in unwanted}

    def _causes(self, need: Need, without: set[str]) -> list[str]:
        """The words by which a feature's `when` knows a need."""
        words = [f"nix:{key}" for key in self.keys[need] if key not in without]
        words += [f"cmd:{need.name}"] * (need.naming is Naming.COMMAND)
        return words + ["linked"] * (need.kind == "library" and not need.loaded_by)

    def _feature(self, whole: Need, need: Need) -> Iterator[Need]:
        row = features()[need.name]
        self.remarks[whole] = Notice("resolve.set-up")
        # A tool that can download its program insists on no version, so its own only guides the choice.
        evidence = replace(need.evidence, weight=Weight.HINT) if "download" in row else need.evidence
        parts = from_specs(row.get("needs", ""), evidence, required=need.required, platform=need.platform)
        if need.required:
            self.features.setdefault(need.name, need)
            for attr in [attr for part in parts[:1] for attr in names.candidates(part)][:1]:
                self.leads[need.name] = attr
        options = (*need.options, ("feature", need.name), *[("library", "")] * row.get("library", False))
        return (replace(each, version=need.version, options=options) for each in parts)

    def _parts(self, whole: Need, need: Need) -> Iterator[Need]:
        tables = table("features")
        if distro.is_noise(need):
            self.remarks[whole] = Notice("resolve.base-system")
        elif need.naming in distro.DISTROS:
            for each in distro.translate(need):
                opened = each.kind == "library" and not each.loaded_by and distro.is_run_time_library(need)
                yield from self._parts(whole, replace(each, loaded_by=INTERPRETER) if opened else each)
        elif need.naming is Naming.FEATURE:
            yield from self._feature(whole, need) if need.name in features() else ()
        elif need.naming is Naming.SERVICE and need.name in tables["service"]:
            if need.required:
                self.services.setdefault(need.name, need)
            yield replace(need, naming=Naming.COMMAND, name=tables["service"][need.name]["command"])
        elif need.naming is Naming.NIX and (extension := extensions.requested(need.name)):
            options: tuple[tuple[str, str], ...] = ((Detail.EXTENSION, extension),)
            yield replace(need, naming=Naming.COMMAND, name="postgres", version=None, options=options)
        elif need.naming is Naming.COMMAND and need.name in tables["python_commands"]:
            options = (("package", tables["python_commands"][need.name]),)
            yield replace(need, name="python3", version=None, options=options)
        elif need.naming is Naming.COMMAND and (match := re.fullmatch(r"(python|lua)(\d\.\d+)", need.name)):
            yield replace(need, name=match[1], version=Constraint.pinned(match[2]))
        else:
            yield need

    def _join(self, need: Need, attrs: list[str]) -> str:
        family = families.of_attr(attrs[0])
        if family and attrs[0] != family.default and need.naming is Naming.NIX and not need.version:
            need = replace(need, version=_version_in(attrs[0], family))
        key = family.default if family else attrs[0]
        want = self.by_key.setdefault(key, Want(family or families.alone(key), [key] if family else attrs))
        want.needs.append(need)
        if need.required and not family:
            want.attrs = [attr for attr in want.attrs if attr in attrs]
        if need.required and need.naming in (Naming.COMMAND, Naming.NIX):
            for name, service in table("features")["service"].items():
                asked = need.name == service["command"] or need.evidence.weight is Weight.USER
                if asked and names.everyday(service["command"]) == [key]:
                    self.services.setdefault(name, need)
        return key


def loose_module(want: Want) -> str | None:
    """The name of a Python module that is asked for as a package of its own, and not only for its command."""
    found = re.search(r"\bpython\d*(?:Packages|\.pkgs)\.([\w-]+)$", want.family.default)
    return found[1] if found and any(need.naming is not Naming.COMMAND for need in want.required) else None


def _version_in(attr: str, family: Family) -> Constraint | None:
    """`nodejs_22` and `python310` name a release line, whether or not nixpkgs still has it."""
    if info := catalog().info(attr):
        version = parse_version(info.version)
        return Constraint.pinned(show_version(version[: family.width(version)]))
    numbers = re.findall(r"\d+", attr)
    if family.line == 2 and len(numbers) == 1:
        numbers = [numbers[0][0], numbers[0][1:]]
    return Constraint.pinned(".".join(filter(None, numbers)))


def _ambient(need: Need) -> Notice | None:
    """Why the need takes no package, if so. What the user asks for always does."""
    if need.evidence.weight is Weight.USER:
        return None
    if need.naming in (Naming.LINK, Naming.CMAKE, Naming.PKG_CONFIG):
        return WITH_MKSHELL if need.name.lower() in words("ambient", "libc") else None
    if need.naming in (Naming.COMMAND, Naming.NIX):
        if need.name in words("ambient", "host"):
            return Notice("resolve.host")
        pinned = need.version and need.version.pin and need.evidence.weight > Weight.HINT
        if need.name in ("gcc", "g++") and not pinned:
            return WITH_MKSHELL
        if need.naming is Naming.COMMAND and need.name in _stdenv_commands():
            return WITH_MKSHELL
        if need.name in words("ambient", "stdenv_packages") and not catalog().links(need.name):
            return WITH_MKSHELL
    return None


@cache
def _stdenv_commands() -> frozenset[str]:
    return words("ambient", "stdenv").union(*map(catalog().commands, words("ambient", "stdenv_packages")))
