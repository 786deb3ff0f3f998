"""Dividing a project's needs among shells: one for each part where parts need different versions, and a default.

What is written nearest to a part counts most. A part also gets what the folders above it ask of every part.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from autodev.core.need import Naming, Need, Weight
from autodev.core.settings import Declared, Settings
from autodev.core.shell import DEFAULT, nearest
from autodev.core.version import Constraint
from autodev.resolve import names, releases, versioning
from autodev.resolve.resolver import ASKED
from autodev.resolve.wants import Want, Wants

TOP = ""
MAX_SHELLS = 24  # for parts that nobody declared. Every check evaluates each of them on every system.


@dataclass(frozen=True)
class Share:
    """What one shell is made from."""

    name: str
    folder: str | None  # None for a shell that the user declared for no part. It builds on the default.
    needs: list[Need]
    settings: Settings


def divide(
    needs: Sequence[Need], folders: Sequence[str], toolchains: frozenset[str], settings: Settings
) -> dict[str, Share]:
    """The shells by name, the default first. `folders` are the parts that are built on their own."""
    declared = {each.folder: name for name, each in settings.shells.items() if each.folder}
    if not (settings.shells or any(need.version and nearest(need.evidence.file, folders) for need in needs)):
        return {DEFAULT: Share(DEFAULT, TOP, list(needs), settings)}
    layout = _Layout([need for need in needs if not need.shell], list(dict.fromkeys([*folders, *declared])), toolchains)
    named = _named([*layout.apart(settings.without_packages), *declared], declared)
    shared = layout.shared(list(named.values()))
    places: dict[str, str | None] = {DEFAULT: TOP, **named}
    places |= {name: None for name in settings.shells if name not in places}
    shares = {}
    for name, folder in places.items():
        own = layout.of(folder) if folder else shared
        said = settings.shells.get(name, Declared())
        words = settings.with_packages if said.inherits else ()
        asked = tuple(word for word in words if not folder or layout.accepts(folder, word))
        chosen = _choosing(replace(settings, with_packages=asked), said)
        # What a run found in a shell that is no more goes to the default.
        found = [need for need in needs if need.shell and (need.shell if need.shell in places else DEFAULT) == name]
        shares[name] = Share(name, folder, [*own, *found], chosen)
    return shares


def _choosing(settings: Settings, own: Declared) -> Settings:
    """A shell's own word on a package replaces the project's."""
    said = {names.program(word) for word in (*own.packages, *own.without)}
    asked, left_out = (
        tuple(word for word in words if names.program(word) not in said)
        for words in (settings.with_packages, settings.without_packages)
    )
    return replace(settings, with_packages=asked + own.packages, without_packages=left_out + own.without)


def _named(folders: Sequence[str], declared: Mapping[str, str]) -> dict[str, str]:
    """Each folder by its shell's name: the folder's own, or its whole path where that would be unclear."""
    folders = sorted(set(folders))
    short = [spelt(folder.rpartition("/")[2]) for folder in folders]
    taken, named = {DEFAULT, *declared.values()}, {}
    for folder, name in zip(folders, short, strict=True):
        if folder not in declared:
            name = spelt(folder) if short.count(name) > 1 or name in taken else name
            while name in taken:
                name += "-part"
            taken.add(name)
        named[declared.get(folder, name)] = folder
    return named


def spelt(path: str) -> str:
    """A name that needs no quotes in Nix or in bash."""
    name = re.sub(r"\W+", "-", path, flags=re.ASCII).strip("-")
    return name if name[:1].isalpha() else f"part-{name}".rstrip("-")


class _Layout:
    """A project's needs by the folder that has them, and the versions that each folder accepts."""

    def __init__(self, needs: Sequence[Need], folders: list[str], toolchains: frozenset[str]) -> None:
        self.needs, self.folders, self.toolchains = needs, folders, toolchains
        self.home = {need: nearest(need.evidence.file, folders) for need in needs}
        self.wants = Wants(need for need in needs if need.naming in (Naming.COMMAND, Naming.NIX))
        # The toolchains that some manifest builds with, by the folders of those manifests.
        self.builds: dict[str, set[str]] = {}
        for need in needs:
            if need.required and need.name in toolchains and need.evidence.weight is Weight.MANIFEST:
                self.builds.setdefault(self.home[need], set()).update(self._keys(need))
        self.claims = {key: dict(self._claims(want)) for key, want in self.wants.by_key.items() if _varies(key, want)}
        self.disputes = {key: found for key in self.claims if (found := self._disputes(key))}

    def _keys(self, need: Need) -> list[str]:
        return self.wants.keys.get(need, [])

    def _is_disputed(self, need: Need) -> bool:
        return not self.disputes.keys().isdisjoint(self._keys(need))

    def _claims(self, want: Want) -> Iterator[tuple[str, Constraint]]:
        by_folder: dict[str, list[Need]] = {}
        for need in (need for need in want.needs if need.version):
            by_folder.setdefault(nearest(need.evidence.file, self.folders), []).append(need)
        for folder, own in by_folder.items():
            if firm := versioning.settle(replace(want, needs=own)).firm:
                yield folder, firm

    def _disputes(self, key: str) -> set[str]:
        """The folders that want a version of this tool which another rules out."""
        pairs = combinations(self.claims[key].items(), 2)
        found = {each for (one, first), (other, second) in pairs if not first.both(second) for each in (one, other)}
        needs = self.wants.by_key[key].required
        channels = {
            nearest(need.evidence.file, self.folders): name for need in needs for name in need.values("channel")
        }
        previews = {name if name.startswith(("nightly", "beta")) else "" for name in channels.values()}
        return found | {*channels} if len(previews) > 1 else found

    def apart(self, without: Sequence[str]) -> list[str]:
        """The folders that get a shell. Where the top has a build, the parts that agree with it stay in its shell."""
        unwanted = set(map(names.program, without))
        disputed = {f for key, found in self.disputes.items() if names.program(key) not in unwanted for f in found}
        # A folder that only holds a pin for the parts below it is no part itself.
        parts = [f for f in self.folders if f in self.builds or not any(_is_below(e, f) for e in self.folders)]
        if disputed and TOP not in self.builds and len(parts) <= MAX_SHELLS:
            return [folder for folder in parts if folder in self.builds or folder in disputed]
        return [f for f in parts if any(each and (each == f or _is_below(f, each)) for each in disputed)][:MAX_SHELLS]

    def accepts(self, folder: str, word: str) -> bool:
        """Whether a package that the user asks of the whole project suits a part."""
        wanted = Wants([names.request(word, ASKED)]).by_key
        return all(
            self._suits(key, need.version, self._above(folder)[:-1]) for key in wanted for need in wanted[key].needs
        )

    def _above(self, folder: str) -> list[str]:
        """The folder, then those around it, and the top last."""
        return [folder, *sorted((f for f in self.folders if _is_below(folder, f)), key=len, reverse=True), TOP]

    def _suits(self, key: str, version: Constraint | None, folders: Sequence[str]) -> bool:
        if not version or key not in self.claims:
            return True
        widened = self.wants.by_key[key].family.widened(version)
        return all(claim.both(widened) for folder in folders if (claim := self.claims[key].get(folder)))

    def of(self, folder: str) -> list[Need]:
        """A part's own needs, every service, and what it takes from the folders above it."""
        levels = self._above(folder)
        own = [need for need in self.needs if self.home[need] == folder or need.kind == "service"]
        if folder not in self.builds:  # then only its pin says what it is written in
            own = [replace(need, required=True) if self._is_disputed(need) else need for need in own]
        outer = (need for need in self.needs if self.home[need] in levels[1:] and need.kind != "service")
        return [*own, *filter(None, (self._inherited(need, levels) for need in outer))]

    def _inherited(self, need: Need, levels: list[str]) -> Need | None:
        """A part with no build of its own, such as a workspace's member, takes all of the one above."""
        keys, own = self._keys(need), self.builds.get(levels[0])
        if not all(self._suits(key, need.version, levels[: levels.index(self.home[need])]) for key in keys):
            return _unversioned(need) if need.required and not own else None
        if not own or not self._is_of_a_build(need):
            return need
        if need.evidence.weight is Weight.PIN_FILE and not own.isdisjoint(keys):
            return need
        return replace(need, required=False) if need.version and keys else None

    def _is_of_a_build(self, need: Need) -> bool:
        """Whether it serves one build, and so is of no use to the others, unlike a task runner or a linter."""
        if need.kind == "library" or need.naming is Naming.FEATURE:
            return need.evidence.weight is Weight.MANIFEST
        return any(key in built for key in self._keys(need) for built in self.builds.values())

    def shared(self, apart: list[str]) -> list[Need]:
        """The default shell's needs: all but the parts' own, and the packages on which every part agrees."""
        if not apart:
            return list(self.needs)
        owner = {need: nearest(need.evidence.file, apart) for need in self.needs}
        asked = [{(n.naming, n.name) for n in self.needs if n.required and owner[n] == folder} for folder in apart]
        common = set.intersection(*asked) if len(apart) > 1 else set()
        found = []
        for need in self.needs:
            disputed = self._is_disputed(need)
            if need.kind == "service" or (not owner[need] and not (disputed and self._only_leads_on(need, apart))):
                found.append(need)
            elif owner[need] and owner[need] not in self.builds and TOP in self.builds:
                found.append(_unversioned(need))  # the top installs a workspace's members
            elif (need.naming, need.name) in common and not disputed and self._stands_alone(need):
                found.append(need)
        return found

    def _stands_alone(self, need: Need) -> bool:
        """False for what only serves a toolchain that the default shell may lack, such as its package manager."""
        serves = need.name in self.toolchains and self.claims.keys().isdisjoint(self._keys(need))
        return not (serves or need.loaded_by or need.naming is Naming.FEATURE)

    def _only_leads_on(self, need: Need, apart: list[str]) -> bool:
        """Whether it is a pin in a folder above some of the parts, and so speaks for those alone."""
        return bool(self.home[need]) and any(_is_below(folder, self.home[need]) for folder in apart)


def _varies(key: str, want: Want) -> bool:
    """Whether it is a needed tool that can be had in several versions."""
    several = want.family.patterns or key in releases.tools() or want.family.name == "cargo"
    return bool(several and want.required)


def _unversioned(need: Need) -> Need:
    return replace(need, version=None, options=()) if need.version else need


def _is_below(folder: str, other: str) -> bool:
    return folder.startswith(f"{other}/")
