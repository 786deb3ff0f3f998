"""Finding what a sentence talks about: packages by name, and phrases that point at one."""

import re
from collections.abc import Collection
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

NAMING = r"add|adding|install|installing|include|remove|removing|uninstall|drop|delete|ditch|rid of|replace|swap"
_LEADING = (
    "|".join(said for verb in ("add", "remove", "need") for said in v.table()["verbs"][verb])
    + rf"|from {THING} to|than|make (?:that|{THING})|uses?|using|"
    r"have|has|like|take|keep|with|without|"
    r"instead of|rather than|(?:switch|move|change|migrate)\w*(?: over)? (?:to|from)|same (?:\w+ )?for|is|are|does|"
    r"what's|why|about|start|run|provides?|gives|explain|upgrade|update|bump|downgrade|pin|lose|missing|no|version of"
)
_AFTER_NAMING = re.compile(rf"\b(?:{NAMING}):? {FILLER}$")
_AFTER_LEADING = re.compile(rf"\b(?:{NAMING}|{_LEADING}):? {FILLER}$")
_IN_A_LIST = re.compile(rf"{THING}(?: \([^()]*\)| for [\w -]{{1,30}}?)?(?: ?{SEPARATOR})* {FILLER}$|{THING}[,/]$")
_SUBJECT = re.compile(r":? (?:is|are|isn't|can|should|would|has to|needs to|must|too|as well|please|command not)\b")
_COMPLETE = re.compile(
    r"\s*(?:$|[,.;:!?)&+/]|- |(?:and|n|or|too|as well|please|pls|to (?:the|my|our|it|this|v?\d)|from|in|into|for|with|"
    r"instead|again|back|out|anymore|any more|here|there|so|because|but|then|now|installed|available|do|if)\b)"
)
_DETERMINED = re.compile(r"\b(?:a|an|the|some|our|my|your) $")
_PERSON = re.compile(r" (?:from|said|says|asked|asks|told|thinks|mentioned|wrote|reported|joins|joined|and I)\b")
_LISTED = re.compile(
    rf"\s*(?:$|[.;!?)(]|(?:{SEPARATOR}|(?:please|pls|too|as well|instead|"
    r"(?:to|from|in) the (?:dev )?(?:shell|flake))\b))"
)
_START = re.compile(r"(?<![\w.'@])(?<!\w[+-])(?:\w|\.net)")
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
    Pointer.THEM: r"the last two(?! \w+s\b)|(?:both|all) of (?:them|those|these)|them(?: both| all)?|they|"
    r"(?:those|these|both)(?: two)?",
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
    for start in (match.start() for match in _START.finditer(lower)):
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


def _thing(
    text: str, lower: str, start: int, before: str, known: Collection[str], item: bool
) -> tuple[Thing, int] | None:
    if (phrase := _phrases().match(lower, start)) and (thing := _pointed(phrase, before)):
        return thing, phrase.end()
    if (number := _BARE_VERSION.match(lower, start)) and _COMPLETE.match(lower, number.end()):
        return Thing("", Pointer.VERSION, version=_version(number)), number.end()
    word = _WORD.match(text, start)
    return (thing, word.end()) if word and (thing := _named(word, before, known, item)) else None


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
    return None if _points_nowhere(phrase[0], before, rest) else Thing("", Pointer[phrase.lastgroup or ""])


def _points_nowhere(pronoun: str, before: str, rest: str) -> bool:
    """As in "that script", "they can both go" and "it would be nice"."""
    verb = re.match(r" (?:can|one|needed|get|come|be|should|was|has to|off|work|\w+ly)\b", rest)
    alone = verb or _COMPLETE.match(rest) or _VERSION_AFTER.match(rest)
    if pronoun in ("that", "this", "those", "these", "both") and not alone:
        return True
    if pronoun == "it" and re.match(r" (?:would|is|was|seems|looks|turns|be possible|possible|safe|ok|okay)\b", rest):
        return not before or bool(re.search(r"\b(?:would|is) $", before))
    floating = pronoun == "both" and re.search(r"\b(?:can|could|should|must|will|are) $", before)
    return bool(floating or re.match(r" to (?:have|include|be able)\b", rest))


def _describes(rest: str) -> bool:
    following = re.match(r"(?: [\d.]+)? (?!part of\b)(\w+)", rest)
    return bool(following and following[1] in v.words("described"))


@dataclass(frozen=True)
class _Word:
    """A word that may be a name, and what its place in the sentence says."""

    text: str
    before: str
    after: str
    item: bool

    def follows(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self.before) for pattern in patterns)

    @property
    def led(self) -> bool:
        return self.follows(_AFTER_LEADING, _IN_A_LIST)

    @property
    def complete(self) -> bool:
        return bool(_COMPLETE.match(self.after))

    @property
    def opens(self) -> bool:
        return not re.sub(r"\b(?:and|also|oh|plus|but)\b|\W", "", self.before) and not re.search(THING, self.before)


def _named(match: re.Match[str], before: str, known: Collection[str], item: bool) -> Thing | None:
    text, rest = match[0].removeprefix("pkgs."), match.string[match.end() :]
    word, lower = _Word(text, before, rest.lower().lstrip('"'), item), text.lower()
    thing = Thing("", name=text if catalog().info(text) and not catalog().info(lower) else lower)
    if match.string[: match.start()].endswith(("`", '"')) and rest.startswith(("`", '"', "@")) and v.meanings(text):
        return thing
    if _is_prose(word):
        return None
    glued = re.fullmatch(r"([a-z]+?)-?v?(\d+(?:\.\d+)*)", lower)
    if glued and not v.is_attribute(lower) and glued[1] in v.familiar() and v.is_versioned(glued[1]):
        return Thing("", name=glued[1], version=glued[2])
    if lower in v.words("ordinary"):
        if _is_a_listed_program(word):
            return thing
        usual = lower in known or lower in v.words("usual")
        return replace(thing, shaky=not usual) if _is_meant_as_a_tool(word, usual) and v.meanings(lower) else None
    if lower in v.familiar() or lower in known:
        return None if text.istitle() and not word.led and _PERSON.match(rest) else thing
    return _unfamiliar(word, thing, known)


def _is_prose(word: _Word) -> bool:
    """Grammar, or a word that describes the next one."""
    lower, after = word.text.lower(), word.after
    if lower in v.words("grammar") or not re.search("[a-z]", lower) or _describes(after) or re.match(r"'t\b", after):
        return True
    modified = re.match(r" (\w+)", after)
    return bool(modified and modified[1] in v.words("ordinary") - v.words("trailing") and word.follows(_DETERMINED))


def _is_a_listed_program(word: _Word) -> bool:
    """As in "add watch" and "we need jq, less and file"."""
    if word.text.lower() not in v.words("programs") or not _LISTED.match(word.after) or word.follows(_DETERMINED):
        return False
    following = re.match(rf"(?: ?{SEPARATOR})+ ([\w.+-]*\w)", word.after)
    name = following[1] if following else ""
    first = (
        word.led
        and v.is_attribute(name)
        and name not in (v.words("ordinary") - v.words("programs")) | v.words("grammar")
    )
    return bool(word.follows(_AFTER_NAMING, _IN_A_LIST) or first or (word.item and word.opens))


def _is_meant_as_a_tool(word: _Word, usual: bool) -> bool:
    """For an English word that is also a package."""
    numbered = families.of_command(word.text.lower()) and re.match(r"[ @](?:to |version )?v?\d\.\d", word.after)
    if numbered or (word.text == "Go" and not word.opens):
        return True
    subject = (word.item and word.complete) or re.match(r" (?:is|can|too)\b", word.after)
    placed = (word.led and word.complete) or (word.opens and subject)
    plain = word.follows(_AFTER_NAMING) and re.fullmatch(r"(?: (?:to|from) the \w+| please)?\W*", word.after)
    return bool((usual and placed) or plain) and not word.follows(_DETERMINED)


def _unfamiliar(word: _Word, thing: Thing, known: Collection[str]) -> Thing | None:
    """A word that no table lists is a name only in a name's place."""
    naming, attribute, subject = word.follows(_AFTER_NAMING), v.is_attribute(word.text), _SUBJECT.match(word.after)
    alone = word.item or subject or (word.complete and not re.match(r"[,!] ", word.after))
    short = len(word.text) < 3 and not (attribute and word.text.islower() and (word.led or word.item))
    placed = (word.led or (word.opens and alone)) and (not short or word.follows(_AFTER_NAMING, _IN_A_LIST))
    if not (placed and (v.meanings(word.text) or catalog().removed(word.text.lower()))):
        return thing if _is_asked_for(word) else None
    plainly = naming or word.item or (attribute and not word.follows(_DETERMINED)) or v.key(thing.name) in known
    return replace(thing, shaky=not plainly) if any((word.complete, naming, attribute, subject)) else None


def _is_asked_for(word: _Word) -> bool:
    """Whether a word that names no package is the object of a request, and so deserves to be refused by name."""
    continued = word.follows(_IN_A_LIST) and re.search(rf"\b(?:{NAMING})\b.*(?:,|and|with) $", word.before)
    ordered = (word.follows(_AFTER_NAMING) or continued) and not re.search(r"\b(?:an?|some) $", word.before)
    swapped = re.search(rf"\b(?:replace|swap) {THING} (?:with|for|by) $", word.before)
    whole = word.complete or _VERSION_AFTER.match(word.after)
    return bool(whole and (ordered or swapped or (word.led and v.is_misspelt(word.text))))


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
