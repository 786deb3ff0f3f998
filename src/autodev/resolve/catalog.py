"""The bundled facts about nixpkgs. They suggest names, and stand in for Nix where it is absent.

The file is gzipped text. Its first line is `autodev-catalog FORMAT RELEASE`. Each other line has the tab-separated
attribute, pname, version, status letters, system letters, and what the package installs as ` cmd:gcc pc:zlib `.
One search of that text answers a question, so no index has to be built at start-up.
"""

import re
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterator, KeysView, Mapping
from dataclasses import replace
from functools import cache, cached_property

from autodev.core.need import Naming
from autodev.core.packages import PackageInfo
from autodev.core.shell import release_of
from autodev.resolve import ranking, releases
from autodev.resolve.tables import DATA, table

FORMAT = 1
FILE = DATA / "catalog.tsv.gz"
STATUS_LETTERS = {"unfree": "u", "insecure": "i", "broken": "b", "throws": "t"}
SYSTEM_LETTERS = {"x86_64-linux": "x", "aarch64-linux": "a", "aarch64-darwin": "d"}


class Catalog:
    def __init__(self, text: str) -> None:
        self._text = text
        self.release = text[: text.index("\n")].split()[2]
        self._providers: dict[tuple[Naming, str], list[str]] = {}

    @cached_property
    def _lines(self) -> list[str]:
        return sorted(self._text.splitlines()[1:])

    def _row(self, attr: str) -> str:
        """Empty for an unknown attribute."""
        at = bisect_left(self._lines, f"{attr}\t")
        return next((line for line in self._lines[at : at + 1] if line.partition("\t")[0] == attr), "")

    @cached_property
    def attrs(self) -> KeysView[str]:
        """Every attribute, the removed ones too."""
        return dict.fromkeys(line.partition("\t")[0] for line in self._lines).keys()

    def removed(self, attr: str) -> bool:
        return bool(row := self._row(attr)) and "t" in row.split("\t", 4)[3]

    def info(self, attr: str) -> PackageInfo | None:
        """Of an older release's attribute, only what its name tells: the program, and perhaps the release line."""
        if release_of(attr):
            now = self.info(releases.current(attr))
            return now and replace(now, attr=attr, version=releases.version_in(attr), unfree=(), insecure=())
        if not (row := self._row(attr)) or self.removed(attr):
            return None
        _, pname, version, status, letters, _ = row.split("\t")
        systems = tuple(system for system, letter in SYSTEM_LETTERS.items() if letter in letters)
        systems += ("x86_64-darwin",) if "d" in letters else ()
        unfree, insecure = ((pname,) if letter in status else () for letter in "ui")
        return PackageInfo(attr, pname, version, systems, unfree, insecure, "b" in status)

    def lookup(self, attrs: Collection[str], patterns: Collection[str] = ()) -> Mapping[str, PackageInfo]:
        names = list(attrs)
        for pattern in patterns:
            prefix, dot, name = pattern.rpartition(".")
            names += re.findall(rf"\n({re.escape(prefix + dot)}(?:{name.replace('(', '(?:')}))\t", self._text)
        return {name: info for name in names if (info := self.info(name))}

    def confirm(self, attrs: Collection[str]) -> Mapping[str, PackageInfo]:
        return self.lookup(attrs)

    def defined(self, attrs: Collection[str], patterns: Collection[str] = ()) -> Collection[str]:
        return [*self.lookup(attrs, patterns), *(attr for attr in attrs if f"\n{attr}." in self._text)]

    def why_not(self, attr: str) -> str:
        return ""

    def commands(self, attr: str) -> tuple[str, ...]:
        return tuple(re.findall(r" cmd:(\S+)", self._row(releases.current(attr))))

    def links(self, attr: str) -> bool:
        """Whether it installs anything to compile or link against."""
        return any(f" {prefix}:" in self._row(attr) for prefix in ("pc", "lib", "cmake", "h"))

    def is_library(self, attr: str) -> bool:
        """Whether that is what it is for. Many libraries also install a helper program, but not one of their name."""
        own = attr.rpartition(".")[2].lower()
        named = any(own.startswith(command.lower()) for command in self.commands(attr))
        return self.links(attr) and not named and (" pc:" in self._row(attr) or not self.commands(attr))

    def providers(self, naming: Naming, name: str) -> list[str]:
        """The attributes that install this command, module, library or header. The canonical one is first."""
        if (naming, name) not in self._providers:
            key = name.lower() if naming is Naming.CMAKE else name
            found = [
                (info, self._row(attr).count(" ")) for attr in self._having(naming, key) if (info := self.info(attr))
            ]
            ranked = [info.attr for info, size in sorted(found, key=lambda each: ranking.rank(name, *each))]
            preferred = table("preferred").get(naming.value, {}).get(key, "").split()
            self._providers[naming, name] = list(dict.fromkeys(preferred + ranked))
        return list(self._providers[naming, name])

    def pnames(self, naming: Naming, name: str) -> set[str]:
        return {info.pname for info in self.lookup(self.providers(naming, name)).values()}

    def _having(self, naming: Naming, name: str) -> Iterator[str]:
        at = 0
        while name.isprintable() and " " not in name and (at := self._text.find(f" {naming}:{name} ", at + 1)) > 0:
            start = self._text.rfind("\n", 0, at) + 1
            yield self._text[start : self._text.index("\t", start)]


@cache
def catalog() -> Catalog:
    return Catalog(zlib.decompress(FILE.read_bytes(), wbits=31).decode())
