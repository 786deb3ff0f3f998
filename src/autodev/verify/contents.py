"""The `complete` rung: an evaluated shell's packages, against what the project requires."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autodev.core.need import Weight
from autodev.core.notice import Notice
from autodev.core.verdict import Held, Lack, Unmet
from autodev.core.version import parse_version
from autodev.flake import text
from autodev.resolve import families
from autodev.resolve.catalog import catalog
from autodev.resolve.plan import Plan, Requirement, Use
from autodev.resolve.tables import table

_RUST = ("cargo", "rustc", "rustdoc")
# These fetch whichever version the project asks for, so their own says nothing.
LAUNCHERS = {"rustup": _RUST, "corepack": ("pnpm", "yarn"), "corepack-nodejs": ("corepack", "pnpm", "yarn")}
# Toolchains from overlays, which the catalog does not list.
_RUST_BUNDLE = re.compile(r"(rust|cargo|rustc)-(default|minimal|complete|mixed|stable|beta|nightly)(-.*)?")
# Several versions in one package, of which the project's own files choose.
_SIDE_BY_SIDE = {"dotnet"}
# A language's modules carry its name: python3.13-pytest-8.4.2.
_INTERPRETER = re.compile(r"^[a-z]+\d+\.[\d.]+-(?=[A-Za-z])")
_WRAPPING = re.compile(r"(-(wrapper|wrapped|unwrapped|interactive|env|with-\w+))+$")
_NO_PROGRAMS = {"lib", "dev", "man", "devman", "doc", "devdoc", "info", "data", "static", "debug"}
_NO_LIBRARY = {"bin", "man", "devman", "doc", "devdoc", "info", "data", "debug"}
# The variables that show a library only to the loader, or to the linker. Any other may be the build's own.
_SEARCH_PATHS = {
    Use.LOAD: r"\w*LD_\w*(LIBRARY_PATH|PRELOAD)|QT_PLUGIN_PATH|QML2?_IMPORT_PATH",
    Use.LINK: r"LIBRARY_PATH|\w*LDFLAGS\w*",
}
_ASSIGNMENT_OR_PATH = re.compile(r"(?<![\w$=/-])([A-Za-z_]\w*)\+?=|(/[0-9a-z]{32}-[\w+.?=-]+)|\$\{?(\w+)|\n|;")


@dataclass(frozen=True)
class Member:
    pname: str
    version: str
    main: str = ""
    group: int = -1  # the entry of the shell that brought it
    direct: bool = False
    on_path: bool = True  # whether its programs are; not for what is only referred to, or for a `lib` output
    alias: str = ""  # the name in its store path, where that differs
    use: Use | None = Use.COMPILE  # what its library is good for; None where only the programs came
    output: str = "out"
    outputs: tuple[str, ...] = ()  # all that the package has, where they are known
    apart: tuple[str, ...] = ()  # commands that it once had, and that are now packages of their own
    only: tuple[str, ...] = ()  # where a script starts it, the commands that the script stands for
    sealed: bool = False  # a bundle of which only the name can be seen

    def is_one_of(self, pnames: Iterable[str]) -> bool:
        own = {_bare(name) for name in (self.pname, self.alias) if name}
        return any(_bare(name) in own for name in pnames)

    def gives(self, command: str) -> bool:
        bundled = _RUST if _RUST_BUNDLE.fullmatch(self.pname) else LAUNCHERS.get(self.pname, ())
        return command in bundled or command == self.main

    def may_give(self, command: str) -> bool:
        """Whether this output is the one that would have the command."""
        split = table("features")["outputs"].get(self.pname, {})
        if command in split or self.output in split.values():
            return self.on_path and split.get(command) == self.output
        if command.endswith("-config") and "dev" in self.outputs and self.output == "bin":
            return False
        return self.on_path and command not in self.apart and (not self.only or command in self.only)


def _bare(name: str) -> str:
    return _WRAPPING.sub("", _INTERPRETER.sub("", name))


def members(shell: Mapping[str, Any]) -> list[Member]:
    """Everything in the shell, in PATH order."""
    found: list[Member] = []
    for number, group in enumerate(shell["groups"]):
        for position, package in enumerate(group["packages"]):
            for member in _brought(package, group["direct"] and position == 0):
                found.append(replace(member, group=number, use=None if group.get("basic") else member.use))
    found += [replace(_referred(path, listed=True), direct=True) for path in shell["named"]]
    return [*found, *_in_variables(shell)]


def _brought(package: Mapping[str, Any], direct: bool) -> Iterator[Member]:
    """A package, and what it is joined from or refers to."""
    (name, version), output, apart = _split(package["name"]), package["output"], tuple(package["apart"])
    whole = package["development"]
    programs = whole or output == package["bin"] or output not in {"out", *_NO_PROGRAMS}
    use = Use.COMPILE if whole else None if output in _NO_LIBRARY else Use.LINK
    own = Member(package["pname"] or name, package["version"] or version, package["main"], -1, direct, programs, name)
    yield replace(own, use=use, output=output, outputs=tuple(package["outputs"]), apart=apart)
    for member in map(_referred, package["joined"]):
        yield replace(member, apart=apart, on_path=programs and member.on_path)
    # A script named after the program that it starts stands for that program.
    for path in re.findall(rf"(/[0-9a-z]{{32}}-[^/\s]+)/bin/{re.escape(own.main)}(?![\w.-])", package["script"]):
        family = families.of_command(own.main)
        tool = family.name if family and own.main in family.aliases else own.main
        yield _referred(path, Use.LOAD, only=(own.main, tool))
    yield from (replace(_referred(path, Use.LOAD), on_path=False) for path in package["used"])


def _in_variables(shell: Mapping[str, Any]) -> Iterator[Member]:
    """The packages that variables and the hook refer to. The variable says what each is good for."""
    lines = [name + "=" + re.sub(r"[=;\n]", " ", value) for name, value in shell["settings"]]
    paths: list[tuple[str, str]] = []
    flows: dict[str, set[str]] = {}  # the variables into which each is put
    variable = ""
    for match in _ASSIGNMENT_OR_PATH.finditer("\n".join([*lines, shell["hook"].replace("\\\n", "")])):
        if match[2]:
            paths.append((variable, match[2]))
        elif match[3]:
            flows.setdefault(match[3], set()).add(variable)
        else:
            variable = match[1] or ""
    # A path outside any assignment may be linked into a folder that the hook puts on PATH.
    flows[""] = {"PATH"} if re.search(r"\bPATH\b", shell["hook"]) else set()
    for variable, path in paths:
        ends = {variable, *flows.get(variable, ())}
        use = next((use for use, names in _SEARCH_PATHS.items() if re.fullmatch(names, variable)), Use.COMPILE)
        member = _referred(path, Use.LOAD if variable == "PATH" else use)
        yield replace(member, on_path=member.on_path and "PATH" in ends)


def held(found: Sequence[Member]) -> tuple[Held, ...]:
    direct = {(member.pname, member.version) for member in found if member.direct}
    unique: dict[tuple[str, str], Held] = {}
    for member in sorted(found, key=lambda member: not member.on_path):
        key = (member.pname, member.version)
        unique.setdefault(key, Held(*key, member.main, key in direct))
    return tuple(unique.values())


def applies(requirement: Requirement, system: str) -> bool:
    systems, platform = requirement.package.systems, requirement.need.platform
    return (systems is None or system in systems) and (platform is None or system.endswith(platform))


def providers(requirement: Requirement, found: Sequence[Member]) -> list[Member]:
    command = requirement.command
    named = [m for m in found if m.is_one_of(requirement.pnames) and not _is_namesake(m, requirement)]
    if command is not None:
        return [m for m in found if m.may_give(command) and (m in named or m.gives(command))]
    package = requirement.package
    if package.library:
        output = package.attr.rpartition(".")[2]  # as in glibc.static
        return [m for m in named if m.use and m.use >= requirement.use and output not in {*m.outputs} - {m.output}]
    program = requirement.need.evidence.weight is Weight.USER and catalog().commands(package.attr)
    return [member for member in named if member.on_path or requirement.module or not program]


def _is_namesake(member: Member, requirement: Requirement) -> bool:
    """A language's client or binding has the name of the real thing: python3.13-ollama is no Ollama."""
    package = requirement.package
    if not _INTERPRETER.match(member.alias) or "." in package.attr or requirement.module:
        return False
    return member.version != package.version and catalog().info(package.attr) is not None


def unmet(plan: Plan, found: Sequence[Member], system: str) -> tuple[Unmet, ...]:
    """Every required need that the shell does not meet. Those that a package of the plan would meet are first."""
    meetable = [short for each in plan.requirements if applies(each, system) for short in _of(each, found, system)]
    beyond = [_remaining(each, plan.met_by.get(each), found, system) for each in plan.unmet]
    return tuple(dict.fromkeys(filter(None, [*meetable, *beyond])))


def _of(requirement: Requirement, found: Sequence[Member], system: str) -> Iterable[Unmet]:
    """One for each package, since that package brings the rest."""
    sealed = any(member.sealed for member in providers(requirement, found))
    parts = [
        replace(requirement, version=None) if system in requirement.any_version_on else requirement,
        *(each for each in requirement.also if applies(each, system) and not (each.module and sealed)),
    ]
    return {short.package: short for each in reversed(parts) if (short := _shortfall(each, found))}.values()


def _shortfall(requirement: Requirement, found: Sequence[Member]) -> Unmet | None:
    name, attr, evidence = subject(requirement), requirement.package.attr, requirement.need.evidence
    wanted, matching = requirement.version, providers(requirement, found)
    fields: dict[str, Any] = {"name": name, "evidence": evidence, "wanted": wanted and wanted.text, "package": attr}
    if not matching:
        code = "resolve.missing-module" if requirement.module else "resolve.missing"
        return Unmet(Lack.MISSING, notice=Notice(code, written=text.package(attr), **fields), **fields)
    versions = [] if matching[0].pname in LAUNCHERS else _versions_in_use(requirement, matching)
    if not wanted or not versions or any(map(wanted.allows, versions)):
        return None
    fields["found"] = versions[0]
    return Unmet(Lack.VERSION, notice=Notice("resolve.other-version", written=text.package(attr), **fields), **fields)


def _remaining(need: Unmet, met_by: Requirement | None, found: Sequence[Member], system: str) -> Unmet | None:
    """What the plan could not meet, as it stands in this shell."""
    if met_by is None:
        return need
    if not applies(met_by, system) or not (short := _shortfall(met_by, found)):
        return None
    if need.found in (None, short.found):
        return need
    parts = {key: need.notice[key] for key in ("asks", "lack", "cure")}
    notice = Notice("resolve.version" if short.found else "resolve.version-absent", found=short.found, **parts)
    return replace(need, notice=notice, found=short.found)


def subject(requirement: Requirement) -> str:
    return requirement.module or requirement.command or requirement.need.name


def _versions_in_use(requirement: Requirement, matching: Sequence[Member]) -> list[str]:
    """The first on PATH wins. A wrapper with no version of its own has that of what it wraps."""
    first = [m for m in matching if requirement.command is None or m.group == matching[0].group]
    versions = [member.version for member in first if parse_version(member.version)]
    return versions if requirement.command is None or requirement.command in _SIDE_BY_SIDE else versions[:1]


def _split(name: str) -> tuple[str, str]:
    """As Nix reads a name: the version begins at the first dash that no letter follows."""
    match = re.fullmatch(r"(.*?)-([^A-Za-z][^-]*).*", name)
    return (match[1], match[2]) if match else (name, "")


def _referred(path: str, use: Use = Use.COMPILE, *, listed: bool = False, only: tuple[str, ...] = ()) -> Member:
    """What a store path's name shows. stdenv follows a `listed` development output to the others."""
    name = path.rpartition("/")[2].partition("-")[2]
    pname, version = _split(_INTERPRETER.sub("", name))
    output = last if version and (last := name.rpartition("-")[2]).isalpha() else "out"
    library = None if output in _NO_LIBRARY else min(use, Use.LINK) if output in ("lib", "static") else use
    programs = output not in _NO_PROGRAMS or (listed and output == "dev")
    member = Member(pname, version, on_path=programs, alias=_split(name)[0], use=library, output=output, only=only)
    return replace(member, sealed=bool(re.search(r"-env$|-with-", name)))
