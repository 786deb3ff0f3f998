"""What a clause's words say should happen to each thing in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from autodev.chat import vocabulary
from autodev.chat.parser import Clause
from autodev.chat.things import FILLER, SEPARATOR, THING, Pointer, Thing


class Act(StrEnum):
    ADD = auto()
    REMOVE = auto()
    KEEP = auto()  # leave it as it is, in the shell or out of it
    SWITCH = auto()  # add it in place of its rival, or of what was just added
    UPGRADE = auto()
    DOWNGRADE = auto()
    RESTORE = auto()  # as it was before its last change
    SAME = auto()  # whatever was last done or asked
    MENTION = auto()  # named, and no rule knows why


@dataclass(frozen=True)
class Cue:
    act: Act
    thing: Thing
    stated: bool = False  # a statement that implies it, such as "we use Redis", rather than a request
    swap: bool = False  # half of a replacement, which is made whole or not at all


_VERBS = "|".join(f"(?P<{name}>{'|'.join(said)})" for name, said in vocabulary.table()["verbs"].items())
_CONTRACTED = r"(?P<like>'d (?:really |also )?(?:like|love|prefer))|(?P<lacking>n't have)"
_PREFIX = re.compile(rf"\b(?:{_VERBS})(?![\w'])|{_CONTRACTED}")
_SWAPPING = re.compile(r"\b(?:use|went|(?:replac|swap|switch|mov|migrat|chang|exchang|trad)(?:e?|p?ed|p?ing|e?s))\b")
_VERSIONING = (Act.UPGRADE, Act.DOWNGRADE, Act.RESTORE)
_ACTS = {"need": Act.ADD, "like": Act.ADD, "lack": Act.ADD, "lacking": Act.ADD, "use": Act.ADD}
_NEGATED = re.compile(r"(?:n't|\b(?:dont|not|never|no longer|no need|no reason|without|avoid|stop))(?: [\w']+){0,3} ?$")
_NOT_NEGATED = re.compile(r"\b(?:forget|mind|hurt|why not|why don't|not only)\b")
_BE = (
    r"(?:'s| is| are| was| be|"
    r"(?: (?:can|could|should|must|will|needs? to|has to|have to|ought to))(?: \w+)?? (?:be|get))"
)
_REALLY = r"(?: (?:also|now|still|really|all|both|just|definitely|completely|probably))*"
_SUFFIXES = (
    (Act.RESTORE, r" was (?:a (?:mistake|bad idea|typo)|an accident|wrong)"),
    (
        Act.KEEP,
        rf"{_REALLY}(?: (?:can|should|must|has to|needs to))? (?:stays?|"
        rf"remains?)\b|{_BE}{_REALLY} (?:fine|ok|okay|already)\b|"
        r" (?:should|must)(?: not|n't) be (?:removed|dropped|added|touched|changed)| can wait",
    ),
    (
        Act.REMOVE,
        rf"{_REALLY} (?:can|should|must|has to|have to|needs? to){_REALLY} (?:go(?! in| on| to)|come out)\b|"
        rf"(?:{_BE})?{_REALLY} (?:removed|dropped|deleted|uninstalled|"
        r"taken out|gone|unused|unnecessary|obsolete|redundant|"
        r"useless|dead weight|retired|(?:back )?(?:out|off)(?! of date| for| with))\b|(?:n't|'s not|'s no longer|"
        r" isn't| aren't| is not| are not| not|(?: is| are)? no longer)"
        r"(?: \w+)? (?:needed|required|used|necessary|wanted|"
        r"in use)\b| (?:i|we) (?:don't|no longer) (?:need|use|want)[ .!?]*$",
    ),
    (
        Act.ADD,
        rf"{_BE}{_REALLY} (?:missing|needed|required|added|installed|included|available|a must|on (?:the )?path)\b|"
        r" (?:should|must|needs? to|has to|have to)(?: also)? (?:be|"
        r"go) (?:in|there)\b| (?:added|back)\b(?! to)| in[ .!?]*$|"
        rf" (?:would|will){_REALLY} (?:be (?:\w+ )?(?:nice|good|great|better|handy|useful|helpful)|help|come in handy)",
    ),
)
_ABSENT = r"(?:isn't|is not|aren't) (?:there|installed|available|found|in the|on|part of)"
_LACKING = re.compile(rf":? (?:command )?not found|(?: just)? {_ABSENT}")
_NOT_REFUSING = r"(?:(?:do|live) |(?:can't|cannot|won't|fails?|breaks?)(?: \w+){0,5} )without|there(?:'s| is) no"
_THE_SHELL = re.compile(r"\b(?:shell|flake|dev env\w*|locally)\b")
_RUN = rf"{THING}(?:(?: ?{SEPARATOR})+ ?{FILLER}{THING})*"
PLACES = "|".join(sorted(vocabulary.words("elsewhere")))
_ELSEWHERE = re.compile(rf"({_RUN}) (?:to|from|in|into|on) (?:(?:the|my|our|your|this) )?(?:\w+ )??(?:{PLACES})\b")
_OLD, _NEW = (rf"{FILLER}(?P<{side}>{_RUN})" for side in ("old", "new"))
_SWAPS = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?:replac|swap|switch|exchang|trad|chang)\w* (?:out )?{_OLD} (?:out |over )?(?:with|for|by|to) {_NEW}",
        rf"\b(?:switch|mov|migrat|chang|go|went)\w* (?:\w+ ){{0,3}}from {_OLD} (?:over )?to {_NEW}",
        rf"\b(?:switch|mov|migrat)\w* (?:\w+ ){{0,3}}to {_NEW} from {_OLD}",
        rf"{_NEW},? (?:\w+ ){{0,3}}?(?:instead of|rather than|in place of|"
        rf"replaces|(?:to|will|should) replace|is replacing) {_OLD}",
        rf"{_OLD} (?:\w+ ){{0,3}}?(?:replaced (?:by|with)|in favou?r of) {_NEW}",
        rf"\b(?:use|want|prefer|rather (?:have|use)) {_NEW},? (?:not|than|over) {_OLD}",
        rf"{_OLD} ?(?:->|=>|→) ?{_NEW}",
    )
]
_HEADINGS = (
    (
        Act.KEEP,
        r"out of scope|later|future|nice.to.have|not (?:now|yet)|already|keep|non-goals?|(?:n't|not) (?:add|install)",
    ),
    (Act.REMOVE, r"remov|drop|delet|\brid\b|no longer|(?:n't|not) (?:need|requir|use)|unused|can go|take out"),
    (Act.ADD, r"\badd|install|need|requir|stack|tool|dependenc|prerequisite|missing|want|\blike\b|set ?up|wish"),
)
# Where no verb governs a thing: what stands before it, what follows it, and the act. The first row that fits counts.
_IDIOMS = (
    (r"\bmake $", " available", Act.ADD),
    ("", r" instead\b", Act.SWITCH),
    (rf"\bmake (?:that|{THING}) $", "", Act.SWITCH),
)
_ECHOES = (
    (r"^\W*(?:(?:oh|and|also),? )*$", r" (?:too|as well|also)\b", Act.SAME),
    (rf"\bdo {THING} (?:for|with) $", "", Act.SAME),
)
_SUPPLYING = re.compile(
    r" (?:(?:the|a|an|my|our) )?(?:dev )?(?:shell|env\w*|flake|"
    rf"support)(?: (?:to|that))? (?:with|to|for|has|have) {FILLER}"
    rf"| (?:us |me )?(?:up |down |back )?to {FILLER}| (?:that )?(?:we|"
    rf"i|everyone) (?:have|has) {FILLER}| (?:{THING} )?(?:with|on) "
)
_JOINED = re.compile(rf"{THING}(?:(?: ?{SEPARATOR})+ ?| ){FILLER}$")


def cues(clause: Clause) -> list[Cue]:
    """One for each thing that is asked for or named. A thing that only says what another is for has none."""
    shape, found = clause.shape, _swaps(clause)
    for run in re.finditer(_RUN, shape):
        act = _suffixed(shape[: run.start()], shape[run.end() :])
        for mark in re.findall(THING, run[0]) if act or _LACKING.match(shape, run.end()) else ():
            found.setdefault(mark, Cue(act or Act.ADD, clause.thing(mark), stated=not act))
    previous: Cue | None = None
    for mark in re.finditer(THING, shape):
        if mark[0] not in found and (cue := _prefixed(clause, mark, previous)):
            found[mark[0]] = cue
        previous = found.get(mark[0])
    elsewhere = "" if _THE_SHELL.search(shape) else "".join(_ELSEWHERE.findall(shape))
    return [found[mark] for mark in sorted(found) if mark not in elsewhere]


def _suffixed(before: str, rest: str) -> Act | None:
    """What the words after a run of things ask for: "jq can go"."""
    if not (act := next((act for act, pattern in _SUFFIXES if re.match(pattern, rest)), None)):
        return None
    verb = governing[0] if (governing := _governing(before)) else None
    if (act, verb) == (Act.REMOVE, Act.KEEP) and rest.startswith(" out"):
        return Act.KEEP
    if before.endswith(("neither ", "no ")):
        return Act.REMOVE if act is Act.ADD else Act.KEEP
    if verb and _NEGATED.search(before):
        return Act.REMOVE if (act, verb) == (Act.ADD, Act.REMOVE) else Act.KEEP
    return act


def lead(shape: str) -> tuple[str, str] | None:
    """The first verb that asks for something, and the words before it."""
    verb = next((each for each in _PREFIX.finditer(shape) if each.lastgroup not in ("use", "lack", "lacking")), None)
    verb = verb or _SWAPPING.search(shape)
    return (verb[0], shape[: verb.start()]) if verb else None


def objects(shape: str) -> tuple[Act | None, str]:
    """What the first verb that asks for something asks, and the words after it."""
    verb, before = lead(shape) or ("", "")
    governing = _governing(before + verb)
    return governing[0] if governing else None, shape[len(before + verb) :]


def heading_act(heading: str) -> Act | None:
    return next((act for act, said in _HEADINGS if re.search(said, heading)), None)


def _swaps(clause: Clause) -> dict[str, Cue]:
    for pattern in _SWAPS:
        if match := pattern.search(clause.shape):
            before = clause.shape[: match.start()]
            refused = _NEGATED.search(before) and not _NOT_NEGATED.search(before)
            return {
                mark: Cue(Act.KEEP if refused else act, clause.thing(mark), swap=True)
                for group, act in (("old", Act.REMOVE), ("new", Act.ADD))
                for mark in re.findall(THING, match[group])
            }
    return {}


def _governing(before: str) -> tuple[Act, bool, str] | None:
    """The last verb's act, whether it only states something, and the words that follow it."""
    verbs = list(_PREFIX.finditer(before))
    if not verbs:
        return None
    verb = verbs[-1]
    name, ahead = verb.lastgroup or "", before[: verb.start()]
    act = _ACTS.get(name) or Act(name)
    negated = _NEGATED.search(ahead)
    if verb[0].startswith("forget") and negated:
        act = Act.ADD
    elif negated and not _NOT_NEGATED.search(ahead) and not name.startswith("lack"):
        unwanted = name in ("need", "use", "like") or (verb[0] == "include" and "should" in ahead)
        act = Act.REMOVE if unwanted and not re.search(r"\byet\b", before) else Act.KEEP
    order = verb[0] == "use" and not re.search(r"(?<!can )(?<!could )\b(?:we|i|they|tests|all|also|who) $", ahead)
    stated = act is Act.ADD and (name.startswith("lack") or (name == "use" and not order))
    return act, stated, before[verb.end() :]


def _prefixed(clause: Clause, mark: re.Match[str], previous: Cue | None) -> Cue | None:
    """What the words before a thing ask for. `previous` is the cue of the thing before it."""
    thing, before, rest = clause.thing(mark[0]), clause.shape[: mark.start()], clause.shape[mark.end() :]
    if re.search(rf"(?:^|\W)(?:no|not|without|minus) {FILLER}$", before) and not re.search(_NOT_REFUSING, before):
        return Cue(Act.REMOVE if re.search(r"\b(?:anymore|any more|please)\b", rest) else Act.KEEP, thing)
    if thing.pointer is Pointer.PREVIOUS:
        return Cue(Act.RESTORE, thing) if re.search(r"\b(?:back|revert|restore|return|use|want)\b", before) else None
    if previous and _JOINED.search(before):
        return replace(previous, thing=thing)
    return (
        _governed(thing, before, rest)
        or _given_a_version(thing, before)
        or _by_table(_IDIOMS, thing, before, rest)
        or _headed(clause, thing, before)
        or _by_table(_ECHOES, thing, before, rest)
        or _mentioned(thing, before, previous)
    )


def _governed(thing: Thing, before: str, rest: str) -> Cue | None:
    """The last verb's cue, where the thing is its object."""
    if not (governing := _governing(before)):
        return None
    act, stated, between = governing
    joined = _JOINED.search(before)
    listed = re.search(rf"{SEPARATOR} ?{FILLER}$", between) and (not joined or "," in joined[0] or " for " in rest)
    supplied = act in (Act.ADD, Act.UPGRADE) and _SUPPLYING.fullmatch(between)
    if not (re.fullmatch(rf":? ?{FILLER}", between) or listed or supplied):
        return None
    if act is Act.ADD and re.match(r" instead\b(?! of)", rest):
        return Cue(Act.SWITCH, thing, stated)
    # "Drop it to 17" removes nothing.
    moved = act in _VERSIONING or (act is Act.REMOVE and " to " in thing.text)
    return Cue(Act.ADD if supplied or (thing.version and moved) else act, thing, stated)


def _given_a_version(thing: Thing, before: str) -> Cue | None:
    ordered = re.search(r"\b(?:make|set|change|switch|move|take|revert|go (?:up|down|to))\b", before)
    wished = re.search(r" (?:should|must|needs?|has|to) ", thing.text.lower())
    return Cue(Act.ADD, thing) if thing.version and (ordered or wished) else None


def _by_table(rows: Iterable[tuple[str, str, Act]], thing: Thing, before: str, rest: str) -> Cue | None:
    fitting = (act for ahead, after, act in rows if re.search(ahead, before) and re.match(after, rest))
    return next((Cue(act, thing) for act in fitting), None)


def _headed(clause: Clause, thing: Thing, before: str) -> Cue | None:
    """The cue of a list's heading, or of a label such as "Unused:"."""
    listed_as = heading_act(clause.heading) if clause.item else None
    if listed_as and re.fullmatch(rf"(?:[\w /-]{{1,30}}: )?{FILLER}", before):
        return Cue(listed_as, thing)
    if label := re.fullmatch(rf"([\w /'-]{{1,40}}): {FILLER}", before):
        labelled = heading_act(label[1])
        return Cue(labelled or Act.ADD, thing, stated=not labelled)
    return None


def _mentioned(thing: Thing, before: str, previous: Cue | None) -> Cue | None:
    governing = _governing(before)
    explains = re.search(r"\b(?:for|to|in|of|on|from|by) (?:\w+ ){0,2}$", before) and (governing or previous)
    passed_over = thing.pointer is Pointer.VERSION or explains or (governing and _JOINED.search(before))
    return None if passed_over else Cue(Act.MENTION, thing)
