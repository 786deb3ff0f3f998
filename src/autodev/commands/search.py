"""`autodev search`: packages of the bundled catalog as plain data. It needs no project, no Nix and no network."""

from dataclasses import asdict, dataclass
from typing import Any

from autodev.core.errors import InputError
from autodev.core.notice import Notice, worded
from autodev.resolve import descriptions
from autodev.resolve import search as finder
from autodev.resolve.catalog import SYSTEM_LETTERS, catalog
from autodev.resolve.offers import Offer, offers

LIMIT = 10


@dataclass(frozen=True)
class FoundPackage:
    attr: str
    version: str
    description: str  # empty where nixpkgs has none
    match: str  # name, command, library, description or spelling
    commands: list[str]
    systems: list[str]
    unfree: bool
    insecure: bool
    broken: bool
    versions: list[Offer]  # every release line to be had, newest first


@dataclass(frozen=True)
class SearchReport:
    query: str
    nixpkgs: str  # the release that the catalog describes
    results: list[FoundPackage]  # best first
    more: bool  # whether the limit left some out
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"ok": bool(self.results), **asdict(self)}


def search(query: str, limit: int = LIMIT) -> SearchReport:
    """Finds packages by name, command, library or description. Finding none is no error: `results` is then empty."""
    if not (terms := finder.terms(query)):
        raise InputError("There is no word to search for. Give a name, a command or a description: json processor.")
    if limit < 1:
        raise InputError(f"The limit is {limit}. Give one of 1 or more.")
    hits = finder.find(query, limit + 1)
    cut = [Notice("search.too-many-words", count=finder.MAX_WORDS)] * (len(terms) > finder.MAX_WORDS)
    return SearchReport(query, catalog().release, list(map(_found, hits[:limit])), len(hits) > limit, worded(cut))


def _found(hit: finder.Hit) -> FoundPackage:
    info = hit.info
    return FoundPackage(
        info.attr,
        info.version,
        descriptions.of(info.attr).description,
        hit.match,
        list(catalog().commands(info.attr)),
        [system for system in SYSTEM_LETTERS if system in info.systems],
        bool(info.unfree),
        bool(info.insecure),
        info.broken,
        offers(info.attr),
    )
