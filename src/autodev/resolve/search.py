"""Finding packages in the catalog by name, command, library or description.

Each word scores a package by the best of: the package is or installs just that; SQLite's BM25 over names and
descriptions; and a like spelling. A package's score is the sum over the words, raised if it is much used.
"""

import math
import re
import sqlite3
import threading
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from autodev.core.need import Naming
from autodev.core.packages import PackageInfo
from autodev.resolve import descriptions, families, names, ranking
from autodev.resolve.catalog import catalog
from autodev.resolve.tables import words

Match = Literal["name", "command", "library", "description", "spelling"]

MAX_WORDS = 40
FILLER = frozenset({"a", "an", "and", "for", "in", "is", "of", "on", "or", "that", "the", "to", "with"})
# What a match is worth, in units of its word's rarity. BM25 gives about 1 for a word that a description has once.
EXACT, SPELLING, PREFIX = 1.6, 1.2, 0.8
NEXT = 0.7  # multiplies each further package that matches in the same way
ALONE = 4  # multiplies an exact match of the whole query
COMMON = 20  # a word in more descriptions than this is English, whichever package has a command of that name
USED, KNOWN, LESSER = 0.07, 0.2, 0.8  # see `_standing`

_WORD = re.compile(r"(?<![\w+-])-l\w[\w+.-]*|\w[\w+./@-]*")
_VERSION = re.compile(r"v?\d[\d.]*x?")
_LIBRARY = re.compile(r"-l(.+)|lib(.+?)(?:\.so(?:\.\d+)*|\.a|(?:\.\d+)*\.dylib)?")
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Hit:
    info: PackageInfo
    match: Match  # of the word that counted for most
    score: float
    whole: bool  # every word matched


def find(text: str, limit: int = 10) -> list[Hit]:
    """The best packages for some words, or for a line of a log. The versions and aliases of one program come once.

    Only the first MAX_WORDS of `terms(text)` count.
    """
    asked = terms(text)[:MAX_WORDS]
    scores: dict[str, list[tuple[float, Match]]] = {}
    for word in asked:
        for attr, scored in _scored(word, alone=len(asked) == 1).items():
            scores.setdefault(attr, []).append(scored)
    for attr in names.everyday("-".join(asked))[:1] if len(asked) > 1 else ():
        scores.setdefault(attr, []).append((EXACT * _rarity(1), "name"))
    hits = [
        Hit(info, max(each)[1], sum(score for score, _ in each) * _standing(info), len(each) >= len(asked))
        for attr, each in scores.items()
        if (info := catalog().info(attr))
    ]
    best: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, len(hit.info.attr), hit.info.attr)):
        if len(best) == limit:
            break
        program = names.program(hit.info.attr)
        best.setdefault(program, hit if hit.info.attr in asked else _by_its_usual_name(hit, program))
    return list(best.values())


def _by_its_usual_name(hit: Hit, program: str) -> Hit:
    """`gh` for its alias `github-cli`. A variant, such as `btop-cuda`, stays."""
    usual = catalog().info(program)
    is_alias = usual and usual.version == hit.info.version and not hit.info.attr.startswith(f"{program}-")
    return replace(hit, info=usual) if usual and is_alias else hit


def suggest(name: str, limit: int = 5) -> list[str]:
    """What someone may have meant by a name that is no package: `nodjs`, `scala340`, `cuda`, `fuzzy finder`."""
    hits = [hit for hit in find(name.rpartition(".")[2], limit + 1) if hit.whole and hit.info.attr != name]
    return [hit.info.attr for hit in hits[:limit] if hit.score > hits[0].score / 2]


def terms(text: str) -> list[str]:
    """The words that tell packages apart, each once. A version is none: a package is found with all its versions."""
    found = [word.partition("@")[0].removeprefix("pkgs.").rstrip("./-")[:80] for word in _WORD.findall(text)]
    telling = [word for word in found if word.lower() not in FILLER and not _VERSION.fullmatch(word)]
    return list(dict.fromkeys(filter(None, telling or found)))


@cache
def _index() -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE packages USING fts5(attr, description, tokenize=porter)")
    rows = ((attr, about.description) for attr, about in descriptions.every().items())
    index.executemany("INSERT INTO packages VALUES (?, ?)", rows)
    return index


def _ranked(query: str) -> dict[str, float]:
    with _ONE_AT_A_TIME:
        return dict(_index().execute("SELECT attr, -bm25(packages) FROM packages WHERE packages MATCH ?", (query,)))


def _scored(word: str, alone: bool) -> dict[str, tuple[float, Match]]:
    texts, exact = _ranked(f'"{word}"'), _exact(word)
    unit, lower = _rarity(len(texts)), word.lower()
    # BM25 favours short descriptions more than they deserve, so it is averaged with a flat score.
    found: list[tuple[float, str, Match]] = [
        ((score + 2 * unit) / 3, attr, "name" if lower in attr.lower() else "description")
        for attr, score in texts.items()
    ]
    if not alone and len(texts) > COMMON:
        exact = {attr: match for attr, match in exact.items() if match == "name"}
    worth = unit * EXACT * (ALONE if alone else 1)
    found += [(worth * NEXT**place, attr, exact[attr]) for place, attr in enumerate(exact)]
    if len(word) > 2:
        found += [(unit * (PREFIX + (attr in texts) / 2), attr, "name") for attr in _ranked(f'attr: ^"{word}"*')]
    if not exact and (alone or not texts):
        # A word that descriptions use is rarely a slip of the finger.
        alike = names.similar(word, likeness=0.85 if texts else 0.75)
        found += [(_rarity(1) * SPELLING * NEXT**place, attr, "spelling") for place, attr in enumerate(alike)]
    return {attr: (score, match) for score, attr, match in sorted(found)}


def _exact(word: str) -> dict[str, Match]:
    """The packages that are called this or install it, best first."""
    providers, file = catalog().providers, word.rpartition("/")[2]
    linked = [*providers(Naming.PKG_CONFIG, file.removesuffix(".pc")), *providers(Naming.CMAKE, word)]
    if library := _LIBRARY.fullmatch(file):
        linked = providers(Naming.LINK, library[1] or library[2]) + linked
    if word.endswith((".h", ".hpp", ".hh")):
        linked = next(filter(None, (providers(Naming.HEADER, e) for e in (word, word.partition("/")[0], file))), [])
    commands = providers(Naming.COMMAND, file)

    def match(attr: str) -> Match:
        installs = attr.lower() != word.lower() and attr in commands + linked
        return "name" if not installs else "command" if attr in commands else "library"

    return {attr: match(attr) for attr in (*names.everyday(word), *commands, *linked)}


def _rarity(count: int) -> float:
    """BM25's weight for a word that so many packages have."""
    return math.log((len(descriptions.every()) - count + 0.5) / (max(count, 1) + 0.5))


def _standing(info: PackageInfo) -> float:
    """Favours what nixpkgs itself uses much and what autodev's tables name, over variants and unusable packages."""
    marks = (
        info.broken or not info.systems,
        info.insecure,
        info.pname in words("preferred", "imitators"),
        info.attr != info.pname and ranking.VARIANT.search(info.attr) and not families.of_attr(info.attr),
        "." in info.attr,
    )
    used = USED * min(math.log1p(descriptions.of(info.attr).users), 5)
    return (1 + used + KNOWN * (info.attr in names.table_attrs())) * LESSER ** sum(map(bool, marks))
