"""A plan while it is being made. Recipes work on this."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo, PackageSource, UnknownPackageError
from autodev.core.shell import Package, Shell, release_of
from autodev.core.verdict import Unmet
from autodev.core.version import Constraint, parse_version
from autodev.flake import text
from autodev.flake.syntax import operand
from autodev.resolve import successors
from autodev.resolve.catalog import catalog
from autodev.resolve.plan import Requirement, use_of
from autodev.resolve.releases import Release
from autodev.resolve.versioning import Versions
from autodev.resolve.wants import INTERPRETER, Want, Wants

# Opens an older release on some systems. None where there is no Nix to ask.
OpenRelease = Callable[[Release, tuple[str, ...]], PackageSource | None]


@dataclass
class Pick:
    """The package chosen for a want."""

    want: Want
    versions: Versions
    info: PackageInfo
    package: Package
    version: Constraint | None  # what any flake must meet; None where nixpkgs cannot
    shortfall: Unmet | None = None  # the version is not one that the project accepts
    modules: list[Requirement] = field(default_factory=list)
    companions: list[Package] = field(default_factory=list)
    stand_in: PackageInfo | None = None  # what the systems `elsewhere` get, for which the older release lacks it
    elsewhere: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.package.expression or text.package(self.package.attr)

    @property
    def operand(self) -> str:
        return f"({self.text})" if " " in self.text or "\n" in self.text else self.text

    @property
    def major(self) -> int:
        return (*parse_version(self.info.version), 0)[0]

    def write(self, expression: str) -> None:
        self.package = replace(self.package, expression=expression)


@dataclass
class Draft:
    shell: Shell
    wants: Wants
    source: PackageSource
    known: Mapping[str, PackageInfo]
    confirmed: bool  # whether Nix, rather than the catalog, gave the facts
    picks: dict[str, Pick] = field(default_factory=dict)  # by the key of their want
    left_out: dict[str, Notice] = field(default_factory=dict)  # why a want has no pick, unless its name is unknown
    words: dict[Need, str] = field(default_factory=dict)  # the user's requests, as written
    unmet: dict[Unmet, Requirement] = field(default_factory=dict)  # each with what would meet it
    warnings: list[Notice] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    open_release: OpenRelease | None = None
    releases: dict[str, Release] = field(default_factory=dict)  # the older ones, by the names of their package sets
    taken: dict[str, str] = field(default_factory=dict)  # the URLs of the inputs that the flake's other shells have

    def release(self, pick: Pick) -> Release | None:
        return self.releases.get(release_of(pick.info.attr))

    def ask(self, release: Release, attrs: Collection[str]) -> dict[str, PackageInfo] | None:
        """Those of the attributes that evaluate in an older release. None where only the table can answer."""
        if not (systems := tuple(filter(release.has, self.shell.systems))):
            return {}
        if release.ruby or not self.open_release or not (source := self.open_release(release, systems)):
            return None
        return {attr: info for attr, info in source.confirm(attrs).items() if info.systems and not info.broken}

    def take(self, release: Release, info: PackageInfo) -> PackageInfo:
        """An older release's package, under the name that the flake has for it."""
        attr = release.qualified(info.attr)
        self.releases[release_of(attr)] = release
        return replace(info, attr=attr)

    def stand_in(self, pick: Pick, current: PackageInfo) -> None:
        """Give the systems for which the older release lacks a package the main nixpkgs' instead."""
        on = [system for system in self.shell.systems if system in pick.info.systems]
        pick.stand_in, pick.elsewhere = current, tuple(system for system in self.shell.systems if system not in on)
        self.shell.unfree = sorted({*self.shell.unfree, *current.unfree})
        parts = [
            f"if {text.system_condition(on, self.shell.systems)} then",
            pick.text,
            "else",
            text.package(current.attr),
        ]
        name = re.sub(r"\W", "", pick.want.family.name.rpartition(".")[2]) + "ForSystem"
        self.bind(pick, name, " ".join(parts))

    def tool(self, name: str) -> Pick | None:
        """By its family's name: a main command, or else an attribute."""
        return next((pick for pick in self.picks.values() if pick.want.family.name == name), None)

    def systems_for(self, needs: Iterable[Need]) -> list[str]:
        platforms = {need.platform for need in needs}
        return [system for system in self.shell.systems if None in platforms or system.rpartition("-")[2] in platforms]

    def lacks(self, need: Need, unmet: Unmet, pnames: Iterable[str] = ()) -> None:
        """Record a need with no package. Another flake meets it with one of `pnames`, or a package of its name."""
        if any(each.name == unmet.name and held.need.platform == need.platform for each, held in self.unmet.items()):
            return
        module = "" if unmet.name == need.name else unmet.name
        plain = unmet.name.lower().removeprefix("lib").removesuffix(".h").removesuffix("-dev")
        alike = {unmet.name, plain, f"lib{plain}", *pnames, *catalog().pnames(need.naming, unmet.name)}
        command = need.name if need.naming is Naming.COMMAND and not module else None
        package = Package(unmet.name, "", "", library=need.kind == "library")
        self.unmet[unmet] = Requirement(need, package, frozenset(alike), command, use=use_of(need), module=module)

    def unknown(self, need: Need) -> UnknownPackageError:
        if "." in need.name and not self.confirmed:
            message = f"Only Nix can look {need.name} up, as the bundled catalog lacks it. Run this with Nix."
        else:
            message = successors.unknown(need.name, self.source)[0]
        return UnknownPackageError(self.words.get(need, need.name), message)

    def bind(self, pick: Pick, name: str, expression: str | None = None) -> None:
        """Name the package in the flake's `let`, as `expression` if one is given."""
        if pick.text != name:
            self.shell.bindings[name] = expression or pick.text
            pick.write(name)

    def set_variable(self, variable: str, value: str, pick: Pick) -> None:
        """Set a variable that refers to a package. It is empty on the systems that lack that package."""
        if (on := pick.package.systems) and set(on) != set(self.shell.systems):
            value = f"pkgs.lib.optionalString {text.system_condition(on, self.shell.systems)} {operand(value)}"
        self.shell.env[variable] = value

    def loaded_by(self, pick: Pick) -> list[Pick]:
        """The libraries that a tool opens at run time."""
        family = pick.want.family
        commands = {family.name, *family.aliases, *family.brings}
        commands |= {INTERPRETER} if family.name in ("python3", "ruby") else set()

        def opened(need: Need) -> bool:
            return need.loaded_by in commands

        return [other for other in self.picks.values() if other is not pick and any(map(opened, other.want.required))]
