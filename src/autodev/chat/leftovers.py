"""What a request asks for that no rule read as a package, so that none of it is dropped in silence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autodev.chat import vocabulary as v
from autodev.chat.classifier import Kind, Request, is_order
from autodev.chat.cues import PLACES, Act, heading_act, objects
from autodev.chat.things import FILLER, NAMING, THING

_BETWEEN = re.compile(r"((?:\s*(?:,|&|\s\+|\b(?:and|or|plus|as well as)\b))+)")
# What follows an object and says why, where or when.
_TAIL = re.compile(r"(?:\(| (?:for|to|from|in|into|on|so|as|if|when|that|which|with|like|because|instead|too)\b).*")
_ARTICLE = re.compile(r"(?:an?|the|some|my|our|your|that|this|those|these) ")
_NAMES_A_PACKAGE = re.compile(rf"\b(?:{NAMING})\b")
_ANNOUNCING = re.compile(r"^$|:$|\b(?:following|below|above|whatever|everything|anything|what|shell|flake)\b")
_WANTING = re.compile(r"\b(?:i|we)(?: also)?(?: need| want|'d like| would like) (?!to\b)")
_CHANGING = (Act.ADD, Act.REMOVE, Act.UPGRADE, Act.DOWNGRADE, Act.SWITCH)
_SOMEWHERE_ELSE = re.compile(rf"\b(?:to|from|in|into|on) (?:\w+ ){{0,2}}(?:{PLACES})\b")


@dataclass(frozen=True)
class Leftover:
    text: str
    adding: bool
    listed: bool  # one word in a list of packages
    plain: bool = False  # everyday English, such as "a test", which may be no business of the shell's


def leftovers(request: Request) -> list[Leftover]:
    clause = request.clause
    if clause.quoted or request.kind in (Kind.QUESTION, Kind.UNDO, Kind.FIX):
        return []
    if clause.item and not clause.things and re.fullmatch(r"[\w.+-]+", clause.shape):
        act = heading_act(clause.heading)
        return [Leftover(clause.shape, act is Act.ADD, True)] if act in (Act.ADD, Act.REMOVE) else []
    act, said = objects(clause.shape)
    wanted = request.kind is not Kind.REMARK if clause.things else is_order(clause) or _WANTING.search(clause.shape)
    if act not in _CHANGING or not wanted or _SOMEWHERE_ELSE.search(said):
        return []
    adding, naming = act is not Act.REMOVE, _NAMES_A_PACKAGE.search(clause.shape)
    if clause.things:
        members = _members(said) if re.search(THING, said) else ()
        return [Leftover(text, adding, " " not in text, not naming) for text in members]
    text = said.strip(" .!?")
    plain = not naming or _is_plain(text) or bool(_ANNOUNCING.search(text))
    return [Leftover(text or clause.shape, adding, False, plain)]


def _members(said: str) -> Iterator[str]:
    """The parts of a list that hold no package, and the names that stand loose beside one."""
    parts, explained = _BETWEEN.split(said.rstrip(" .!?")), False
    for place in range(0, len(parts), 2):
        head = _TAIL.sub("", " " + parts[place].strip(" :")).strip() or parts[place].strip()
        words = re.sub(f"^{FILLER}", "", f"{head} ").split()
        aside = place == len(parts) - 1 and parts[place - 1].strip() == ","  # as in "add jq, thanks"
        if re.search(THING, head):
            skipped = v.words("grammar") | v.words("trailing") | v.words("described")
            loose = words if re.match(THING, words[0]) else []  # as in "add jq xh age"
            yield from (word for word in loose if word not in skipped and v.is_attribute(word))
        elif len(words) == 1 and v.is_attribute(words[0]) and not _ARTICLE.match(head):
            yield from words * (not explained and not (aside and words[0] in v.words("grammar")))
        elif words and not explained and not aside and not _is_plain(head):
            yield head
        explained = explained or head != parts[place].strip(" :")


def _is_plain(text: str) -> bool:
    """Whether it is another instruction, as "test it" is, or ends in an everyday noun."""
    words = re.findall(r"[\w.+'-]+", _TAIL.sub("", text)) or [""]
    everyday = v.words("ordinary") | v.words("described") | v.words("elsewhere")
    return words[-1] in everyday or (not _ARTICLE.match(text) and words[0] in everyday | v.words("grammar"))
