"""Finding what a sentence talks about: packages by name, and phrases that point at one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from autodev.chat import vocabulary as v
from autodev.resolve import families
from autodev.resolve.catalog import catalog

# In a sentence's shape each thing is one private-use character, so that patterns can speak of it. `\W` matches it.
FIRST, THING = 0xE000, "[\ue000-\uefff]"
LATEST = "latest"

FILLER = (
    r"(?:(?:also|both|just|only|me|us|in|back|the|a|an|some|our|my|that|plain|good|old|new|newer|recent|latest|newest|"
    r"local|proper|unused|please|maybe|packages?|tools?|library|command|called|named|version of) )*"
)
SEPARATOR = r"(?:,|\b(?:and|n)\b|\bor\b|\bnor\b|\bplus\b|&|\+|/|:|\bas well as\b|\b(?:along|together) with\b)"

_NAMING = r"add|adding|install|installing|include|remove|removing|uninstall|drop|delete|ditch|rid of|replace|swap"
_LEADING = (
    rf"gimme|than|make (?:that|{THING})|needs?|wants?|requires?|uses?|using|get|give|"
    r"have|has|like|put|bring|throw in|take|keep|try|with|without|"
    r"instead of|rather than|(?:switch|move|change|migrate)\w*(?: over)? (?:to|from)|same (?:\w+ )?for|is|are|does|"
    r"what's|why|about|start|run|provides?|gives|explain|upgrade|update|bump|downgrade|pin|lose|missing|no|version of"
)
_AFTER_NAMING = re.compile(rf"\b(?:{_NAMING}):? {FILLER}$")
_AFTER_LEADING = re.compile(rf"\b(?:{_NAMING}|{_LEADING}):? {FILLER}$")
_IN_A_LIST = re.compile(rf"{THING}(?: \([^()]*\)| for [\w -]{{1,30}}?)?(?: ?{SEPARATOR})* {FILLER}$|{THING}[,/]$")
_SUBJECT = re.compile(r":? (?:is|are|isn't|can|should|would|has to|needs to|must|too|as well|please|command not)\b")
_COMPLETE = re.compile(
    r"\s*(?:$|[,.;:!?)&+/]|- |(?:and|n|or|too|as well|please|pls|to (?:the|my|our|it|this|v?\d)|from|in|into|for|with|"
    r"instead|again|back|out|anymore|any more|here|there|so|because|but|then|now|installed|available|do|if)\b)"
)
_DETERMINED = re.compile(r"\b(?:a|an|the|some|our|my|your) $")
_PERSON = re.compile(r" (?:from|said|says|asked|asks|told|thinks|mentioned|wrote|reported|joins|joined|and I)\b")
_WORD = re.compile(r"(?<!\./)[A-Za-z0-9_](?:[\w.+-]{0,60}[\w+])?")

_NUMBER = (
    r"v?(\d{1,3}(?:\.\d+){0,2})(?:\.x)?(\+| or (?:newer|later|higher|above))?"
    r"(?![\w%]|[.:]\d| ?(?:[ap]m|times|(?:minute|hour|day|week|month|year)s?|people|of)\b)"
)
_VERSION_AFTER = re.compile(
    r"`?(?: version)?(?: (?:is |from )v?[\d.]+(?= to ))?(?:@| ?\(|"
    r" ?(?:==?|:|->) ?| ?(?P<floor>>=) ?| (?:back |up |down |over )?"
    r"(?:to|at|(?:should|must|needs? to|has to|to) (?:be|go to)(?: on| at)?|(?:(?:should|"
    r"must|needs to|has to) be )?(?:bumped|upgraded|updated|downgraded|pinned) to) | )"
    rf"(?:version |release )?{_NUMBER}(?: lts)?\)?"
)
_VERSION_BEFORE = re.compile(r"\b(?:version |v)?(\d{1,3}(?:\.\d+){0,2}) (?:version )?(?:of|for) (?:the )?$")
_LATEST_BEFORE = re.compile(r"\b(?:latest|newest|most recent) (?:(?:version|release) of )?$")
_LATEST_AFTER = re.compile(r"@latest| to (?:the )?(?:latest|newest|most recent)(?: version| release| one)?")
_BARE_VERSION = re.compile(
    rf"(?:^|(?<=\bto )|(?<=\buse )|(?<=\btry )|(?<=\bwith )|(?<=\bmeant )|(?<=\bneed )|(?<=\bwant )|(?<=, )|"
    rf"(?<=\bactually )|(?<=\babout ))(?:version )?{_NUMBER}"
)


class Pointer(Enum):
    """How a thing is named."""

    NAME = auto()
    IT = auto()
    THEM = auto()
    ADDED = auto()  # what I just added
    REMOVED = auto()
    ALL_ADDED = auto()
    FIRST = auto()  # the first one
    SECOND = auto()
    LAST = auto()
    BEFORE_LAST = auto()
    EVERYTHING = auto()
    PREVIOUS = auto()  # the previous version
    OTHER = auto()  # the other one, the other database
    THE_KIND = auto()  # the database
    A_KIND = auto()  # a database, something to parse JSON
    VERSION = auto()  # a bare 21


@dataclass(frozen=True)
class Thing:
    text: str
    pointer: Pointer = Pointer.NAME
    name: str = ""
    version: str = ""
    kind: tuple[str, ...] = ()
    shaky: bool = False  # it may be an English word that happens to be a command

    @property
    def word(self) -> str:
        """As `autodev add` takes it."""
        return f"{self.name}@{self.version}" if self.version else self.name


_WHO = r"(?:that |which )?(?:i|we|you)(?:'ve| have| had)? (?:just |last |previously )?"
_WHO += r"(?:(?:had|made|asked|told) (?:you|me) (?:to )?)?"
_ADDED = r"(?:add(?:ed)?|install(?:ed)?|put in|asked for)(?: (?:just now|earlier|before|last|today|so far|a \w+ ago))?"
_REMOVED = r"(?:removed?|drop(?:ped)?|deleted|took out|uninstalled)(?: (?:just now|earlier|before|last))?"
_ONE = r"(?:one|thing|package|tool|addition)"
_WHAT = rf"(?:what|whatever|(?:the|that|those) (?:last |two )?(?:{_ONE}s?|stuff))"
_POINTERS = {
    Pointer.ALL_ADDED: rf"(?:everything|all (?:of )?(?:the \w+ )?)\s?{_WHO}{_ADDED}",
    Pointer.FIRST: rf"the (?:first(?: {_ONE})?(?: {_WHO}{_ADDED}| of (?:those|them)|(?=[ .!]*$))|first {_ONE}|former)",
    Pointer.SECOND: rf"the second {_ONE}(?: {_WHO}{_ADDED})?",
    Pointer.ADDED: rf"{_WHAT} (?:{_WHO}|was (?:just )?){_ADDED}|(?:the|my) (?:last|latest) addition",
    Pointer.REMOVED: rf"{_WHAT} (?:{_WHO}|was (?:just )?){_REMOVED}",
    Pointer.BEFORE_LAST: rf"the {_ONE} before (?:that|it|last)",
    Pointer.LAST: rf"(?:the|that) (?:last {_ONE}|latter)",
    Pointer.OTHER: rf"the (?:other(?: {_ONE}|s|(?= ?(?:$|[,.?!]|too)))|rest)",
    Pointer.EVERYTHING: r"(?:everything|all (?:the )?packages)(?: else)?(?= except| but| apart| other|\W*$)",
    Pointer.PREVIOUS: r"the (?:previous|old|original|earlier) (?:version|one)(?! of)|"
    r"(?:what|how|the way|where) (?:(?:we|i) had(?: it)?|(?:it|things|we) (?:was|were)(?: on)?)(?: before)?",
    Pointer.THEM: (
        r"the last two(?! \w+s\b)|(?:both|all) of (?:them|those|"
        r"these)|them(?: both| all)?|they|(?:those|these|both)(?: two)?"
    ),
    Pointer.IT: r"it(?!')|(?:that|this)(?: one| package| tool)?",
}


@cache
def _phrases() -> re.Pattern[str]:
    spellings = "|".join(map(re.escape, sorted(v.table()["spellings"], key=len, reverse=True)))
    kinds = "|".join(v.table()["kinds"])
    pointers = "|".join(f"(?P<{pointer.name}>{pattern})" for pointer, pattern in _POINTERS.items())
    return re.compile(
        r"(?P<some>(?:something|(?:an?|some|the|that) (?:\w+ )?(?:tool|program|utility|thing|one|package)) "
        rf"(?:to|for|that(?! (?:i|we|you)\b)|which) (?:(?!and |but |so )[\w-]+ ?){{1,7}}(?<! )"
        rf"|(?:the|that) (?!last|first|second|other)\w+ (?:tool|program|utility|thing|package) {_WHO}{_ADDED})"
        r"|(?P<article>the other|the|that|our|both|all(?: the)?|(?:an?|some) (?:kind|sort|type) of|an?|"
        rf"some|another|which|what) (?:[a-z-]+ )??(?P<kind>{kinds})"
        rf"(?: server| tool)?(?: {_WHO}(?:{_ADDED}|{_REMOVED}))?(?![\w-])|"
        rf"(?P<spelling>{spellings})(?![\w-])|(?:{pointers})\b"
    )


def find(text: str, known: Collection[str], item: bool = False) -> tuple[str, list[Thing]]:
    """The sentence's shape, in lower case, and the things that its marks stand for.

    `known` are the names in the shell and the conversation. An `item` of a list may be a name and nothing else.
    """
    lower = "".join(char.lower()[0] for char in text)
    shape, found, at = "", list[Thing](), 0
    for start in _starts(lower):
        if start < at:
            continue
        before = (shape + lower[at:start]).replace('"', "")
        if not (hit := _thing(text, lower, start, before, known, item)):
            continue
        thing, end = hit
        before = before.removesuffix("`")
        if thing.pointer is not Pointer.VERSION:
            thing, before, end = _versioned(thing, before, lower, end)
        shape, at = before + chr(FIRST + len(found)), end + lower.startswith(("`", '"'), end)
        found.append(replace(thing, text=text[start:end].strip("`")))
    return shape + lower[at:], found


def _starts(lower: str) -> Iterator[int]:
    return (match.start() for match in re.finditer(r"(?<![\w.'@])(?<!\w[+-])(?:\w|\.net)", lower))


def _thing(
    text: str, lower: str, start: int, before: str, known: Collection[str], item: bool
) -> tuple[Thing, int] | None:
    if (phrase := _phrases().match(lower, start)) and (thing := _pointed(phrase, before)):
        return thing, phrase.end()
    if (number := _BARE_VERSION.match(lower, start)) and _COMPLETE.match(lower, number.end()):
        return Thing("", Pointer.VERSION, version=_version(number)), number.end()
    if (word := _WORD.match(text, start)) and (thing := _named(word, before, known, item)):
        return thing, word.end()
    return None


def _pointed(phrase: re.Match[str], before: str) -> Thing | None:
    rest = phrase.string[phrase.end() :]
    if phrase["spelling"]:
        return None if _describes(rest) else Thing("", name=v.table()["spellings"][phrase["spelling"]])
    if phrase["some"]:
        definite = phrase[0].startswith("th")
        return Thing("", Pointer.THE_KIND if definite else Pointer.A_KIND, kind=v.kind_of(phrase[0]))
    if article := phrase["article"]:
        between = phrase.string[phrase.end("article") : phrase.start("kind")].strip()
        if _describes(rest) or (between in v.familiar() and v.kind_of(phrase[0]) == v.kind_of(phrase["kind"])):
            return None
        pointer = Pointer.A_KIND if article.split()[0] in ("a", "an", "some", "another") else Pointer.THE_KIND
        return Thing("", Pointer.OTHER if article == "the other" else pointer, kind=v.kind_of(phrase[0]))
    pointer = Pointer[phrase.lastgroup or ""]
    alone = (
        _COMPLETE.match(rest)
        or _VERSION_AFTER.match(rest)
        or re.match(r" (?:can|one|needed|get|come|be|should|was|has to|off|work|\w+ly)\b", rest)
    )
    if phrase[0] in ("that", "this", "those", "these", "both") and not alone:
        return None
    floating = phrase[0] == "both" and re.search(r"\b(?:can|could|should|must|will|are) $", before)
    if floating or re.match(r" to (?:have|include|be able)\b", rest):
        return None
    if phrase[0] == "it" and re.match(r" (?:would|is|was|seems|looks|turns|be possible|possible|safe|ok|okay)\b", rest):
        return None if not before or re.search(r"\b(?:would|is) $", before) else Thing("", pointer)
    return Thing("", pointer)


def _describes(rest: str) -> bool:
    following = re.match(r"(?: [\d.]+)? (?!part of\b)(\w+)", rest)
    return bool(following and following[1] in v.words("described"))


def _named(match: re.Match[str], before: str, known: Collection[str], item: bool) -> Thing | None:
    word, rest = match[0].removeprefix("pkgs."), match.string[match.end() :]
    lower, after = word.lower(), rest.lower().lstrip('"')
    name = word if catalog().info(word) and not catalog().info(lower) else lower
    if match.string[: match.start()].endswith(("`", '"')) and rest.startswith(("`", '"', "@")) and v.meanings(word):
        return Thing("", name=name)
    if lower in v.words("grammar") or not re.search("[a-z]", lower) or _describes(after) or re.match(r"'t\b", after):
        return None
    modified = re.match(r" (\w+)", after)
    if modified and modified[1] in v.words("ordinary") - v.words("trailing") and _DETERMINED.search(before):
        return None
    glued = re.fullmatch(r"([a-z]+?)-?v?(\d+(?:\.\d+)*)", lower)
    if glued and not v.is_attribute(lower) and (glued[1] in v.familiar() and v.is_versioned(glued[1])):
        return Thing("", name=glued[1], version=glued[2])
    naming, complete = bool(_AFTER_NAMING.search(before)), bool(_COMPLETE.match(after))
    listed = bool(_IN_A_LIST.search(before))
    leads = naming or listed or bool(_AFTER_LEADING.search(before))
    opens = not re.sub(r"\b(?:and|also|oh|plus|but)\b|\W", "", before) and not re.search(THING, before)
    if lower in v.words("ordinary"):
        usual = lower in known or lower in ("go", "just", "make", "bat", "tree", "ant", "black", "boost", "fish")
        article = _DETERMINED.search(before)
        numbered = bool(families.of_command(lower) and re.match(r"[ @](?:to |version )?v?\d\.\d", after))
        proper = word == "Go" and not opens
        placed = (leads and complete) or (opens and ((item and complete) or re.match(r" (?:is|can|too)\b", after)))
        plain = naming and re.fullmatch(r"(?: (?:to|from) the \w+| please)?\W*", after)
        meant = numbered or proper or (not article and ((usual and placed) or plain))
        return Thing("", name=name, shaky=not usual) if meant and v.meanings(lower) else None
    if lower in v.familiar() or lower in known:
        return None if word.istitle() and not leads and _PERSON.match(rest) else Thing("", name=name)
    placed = leads or (opens and (item or (complete and not re.match(r"[,!] ", after)) or _SUBJECT.match(after)))
    if placed and (v.meanings(word) or catalog().removed(lower)) and (len(lower) > 2 or naming or listed):
        if complete or naming or v.is_attribute(word) or _SUBJECT.match(after):
            plainly = naming or item or (v.is_attribute(word) and not _DETERMINED.search(before))
            return Thing("", name=name, shaky=not plainly and v.key(name) not in known)
        return None
    whole = complete or _VERSION_AFTER.match(after)
    in_order = naming or (
        listed and re.search(rf"\b(?:{_NAMING})\b", before) and re.search(r"(?:,|and|with) $", before)
    )
    swapped = re.search(rf"\b(?:replace|swap) {THING} (?:with|for|by) $", before)
    if whole and (
        (in_order and not re.search(r"\b(?:an?|some) $", before)) or swapped or (leads and v.is_misspelt(word))
    ):
        return Thing("", name=name)
    return None


def _version(number: re.Match[str]) -> str:
    digits, upward = number.groups()[-2:]
    return f">={digits}" if upward or number.groupdict().get("floor") else digits


def _versioned(thing: Thing, before: str, lower: str, end: int) -> tuple[Thing, str, int]:
    """The thing with the version that stands beside it, and the text on either side without that version."""
    if latest := _LATEST_AFTER.match(lower, end):
        return replace(thing, version=LATEST), before, latest.end()
    if number := _VERSION_AFTER.match(lower, end):
        thing, end = replace(thing, version=_version(number)), number.end()
        if further := re.compile(rf" (?:to|with|for|->) {_NUMBER}").match(lower, end):
            thing, end = replace(thing, version=_version(further)), further.end()
    elif earlier := _VERSION_BEFORE.search(before):
        thing, before = replace(thing, version=earlier[1]), before[: earlier.start()]
    elif earlier := _LATEST_BEFORE.search(before):
        thing, before = replace(thing, version=LATEST), before[: earlier.start()]
    return thing, before, end
