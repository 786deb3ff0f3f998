"""The classifier: whether a clause asks for a change, asks a question, or might be either."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from autodev.chat.cues import Act, Cue, cues
from autodev.chat.parser import Clause
from autodev.chat.things import THING, Pointer


class Kind(StrEnum):
    CHANGE = auto()
    DOUBTFUL = auto()  # proposed like a change, but only a person can agree to it
    UNDECIDED = auto()  # doubtful, and a model may settle it
    QUESTION = auto()
    UNDO = auto()
    FIX = auto()
    REMARK = auto()


@dataclass(frozen=True)
class Request:
    kind: Kind
    clause: Clause
    cues: list[Cue] = field(default_factory=list)


_LEAD = re.compile(
    r"(?:(?:ok|okay|so|and|but|also|oh|hm+|um+|well|now|then|hey|hi|btw|by the way|actually|wait|sorry|great|cool|"
    r"thanks|right|alright|anyway|finally|lastly|first|second|next|quick question|question|one more thing|"
    r"just curious|out of curiosity|no(?=,)|yes|yeah|please|pls|kindly|just)\b\W*)*"
)
_TELL = (
    r"tell|explain|show|list|describe|remind me|let (?:me|us) know|check (?:if|whether|what|which)|clarify|"
    r"confirm|say|walk me|help me understand|find out|give me (?:a|the) (?:list|rundown|summary|overview|reason)"
)
_QUESTION = re.compile(
    rf"(?:why|what|whats|which|how|hows|where|when(?= (?:did|was|do|is))|who|whose|wh?at's|(?:{_TELL})|"
    rf"(?:can|could|would|will) (?:you|u|someone) (?:please |also |just )*(?:{_TELL})|any (?:idea|reason|clue)|"
    r"is|isn't|are|aren't|was|were|does|doesn't|did|didn't|has|am|will|won't|would|should|can|could|may|"
    rf"(?:do|don't|have|haven't) (?:i|we|you)|got {THING}|anything)(?![\w'])"
)
_WONDERING = re.compile(
    r"\b(?:wonder(?:ing|ed)?|curious|(?:to|n't|not) (?:know|understand|see|get|remember)|not sure|no (?:idea|clue)|unclear|"
    r"confused|forg[eo]t|ask(?:ed|ing)?|puzzl\w+)\b.{0,20}\b(?:why|what|which|how|where|whether|if|about)\b"
)
_POLITE = re.compile(
    r"(?:(?:can|could|would|will) (?:you|u|ya|someone|somebody)|(?:can|could|may) (?:i|we) (?:please |also )*(?:get|have)|"
    r"(?:do|would) you mind|mind|any chance|do you think you could|would it be possible|"
    r"i(?: was|'m| am) wondering if you could)\b"
)
_LET_US = re.compile(r"(?:can|could) we\b")
_SUGGESTION = re.compile(
    r"(?:(?:how|what) about \w+ing|why not|why don't (?:we|you)|shall (?:i|we)|should(?:n't)? we)\b"
)
_WEIGHING = re.compile(r"\b(?:safe(?:ly)?|break(?:s|ing)?|harm|okay to|ok to|or not|or (?:is|do|does|would|will))\b")
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|might|may(?! (?:i|we))|possibly|not sure|unsure|thinking (?:about|of)|consider\w*|tempted|debating|"
    r"wonder\w*|whether|suppose|in case|unless|if|suggest\w*)\b"
)
_COURTESY = re.compile(
    r"\bif (?:possible|you (?:can|could|would|don't mind|get a|have a)|(?:that|it)'s (?:ok|not)|needed|necessary)|"
    rf"\b(?:great|nice|good|helpful|grateful|awesome|lovely|appreciate {THING}|love {THING}) if|"
    rf"\bif (?:{THING} (?:is not|isn't|is missing|is still)|not already|we (?:don't|haven't))"
)
_NOT_NOW = re.compile(
    r"\b(?:eventually|some ?day|one day|at some point|down the (?:line|road)|in (?:the )?future|next (?:quarter|year)|"
    r"not (?:yet|now|right now)|later(?! today)|used to|previously|(?:last|previous|old) (?:job|company|team|project)|"
    r"on my (?:own )?(?:laptop|machine)|at home)\b"
)
_PAST = re.compile(r"\b(?:was|were|had|tried|evaluated|looked|discussed|talked|thanks?|works?|already|rejected)\b")
_UNDO = re.compile(
    rf"(?:(?:can|could) you )?(?:please )?(?:(?:undo|revert|reverse|roll ?back|scratch|cancel)(?: {THING}| (?:the|my|that|your) "
    rf"(?:last |previous |latest )?(?:change|step|edit))?|(?:take|roll|change) {THING} back|go back|"
    rf"put (?:{THING}|things|everything) back (?:how|the way|as) .*)(?:,? please)?\W*"
)
_FIX = re.compile(
    r"(?:(?:can|could) you )?(?:please )?(?:fix|repair|mend) (?:the|my|our) (?:dev )?(?:flake(?:\.nix)?|shell)(?:,? please)?\W*"
)
# A message that asks for this much makes requests of its statements: "The service uses Redis. Set up the shell."
_COMMISSION = re.compile(
    r"\b(?:set|update|prepare|sort|adjust|configure|get|make|bring)\b.{0,30}\b(?:shell|env|environment|flake|tooling)\b|"
    r"\b(?:shell|environment|flake)\b.{0,30}\b(?:accordingly|match|reflect|cover)|\b(?:project )?brief\b|"
    rf"\b(?:fix|sort|handle|take care of|set) (?:{THING}|that|this)"
)
_ECHO = re.compile(
    rf"(?:\W|{THING}|\b(?:and|also|too|as well|plus|oh|now|then|please|pls|what about|how about|the)\b)+"
)


def classify(clauses: Sequence[Clause]) -> list[Request]:
    commissioned = any(
        _COMMISSION.search(clause.shape) and not _is_question(clause) and not clause.quoted for clause in clauses
    )
    requests: list[Request] = []
    for clause in clauses:
        request = _classified(clause, commissioned, len(clauses) == 1)
        before = requests[-1] if requests and requests[-1].clause.sentence == clause.sentence else None
        if before and request.kind in (Kind.CHANGE, Kind.UNDECIDED, Kind.UNDO, Kind.FIX):
            request = _continuing(before, request)
        requests.append(request)
    return requests


def _continuing(before: Request, request: Request) -> Request:
    """In "how do I add jq and remove curl?", the second verb is as much a question as the first."""
    shape = request.clause.shape
    if re.search(r"\b(?:please|pls)\b", shape) or _POLITE.match(_body(request.clause)):
        return request
    gap = request.clause.whole.partition(before.clause.shape)[2].partition(shape)[0]
    if before.kind is Kind.QUESTION and re.match(r"if\b", _body(before.clause)) is None:
        chained = gap.strip(", ") in ("and", "or", "then", "and then") and not re.match(_TELL, _body(before.clause))
        if (chained and before.cues) or request.kind is Kind.UNDECIDED:
            return replace(request, kind=Kind.REMARK)
        return replace(request, kind=Kind.DOUBTFUL) if "?" in request.clause.whole and request.cues else request
    if before.kind is Kind.DOUBTFUL and gap.strip(", ") in ("and", "or", "then", ""):
        return replace(request, kind=Kind.DOUBTFUL if request.cues else Kind.REMARK)
    return request


def _body(clause: Clause) -> str:
    lead = _LEAD.match(clause.shape)
    return clause.shape[lead.end() if lead else 0 :]


def _is_polite(clause: Clause) -> bool:
    body = _body(clause)
    return bool(_POLITE.match(body) or _LET_US.match(body)) and not re.search(rf"\b(?:{_TELL})\b", body)


def _is_question(clause: Clause) -> bool:
    body = _body(clause)
    if _is_polite(clause):
        return bool(_WEIGHING.search(clause.whole))
    wish = re.match(
        r"(?:would|could|should)(?: also| really)? (?:be|like|love|use)\b|what (?:i|we)(?:'d)? (?:need|want|like)", body
    )
    return bool((_QUESTION.match(body) and not wish) or _WONDERING.search(body))


def _classified(clause: Clause, commissioned: bool, alone: bool) -> Request:
    body, found = _body(clause), cues(clause)
    named = any(thing.pointer is not Pointer.IT or thing.version for thing in clause.things)
    if _UNDO.fullmatch(body) and not named and not clause.quoted and ("?" not in body or _is_polite(clause)):
        return Request(Kind.UNDO, clause)
    if _FIX.fullmatch(body) and not clause.quoted and ("?" not in body or _is_polite(clause)):
        return Request(Kind.FIX, clause)
    if _ECHO.fullmatch(clause.shape) and clause.things and not (clause.item and clause.heading):
        return _bare(clause, alone)
    acts = [cue for cue in found if cue.act is not Act.MENTION]
    if acts and _SUGGESTION.match(body):
        return Request(Kind.DOUBTFUL, clause, acts)
    if _is_question(clause):
        return Request(Kind.REMARK if clause.quoted else Kind.QUESTION, clause, acts)
    polite = any(_is_polite(replace(clause, shape=shape)) for shape in (clause.shape, clause.whole))
    asks = clause.last and "?" in clause.shape and not polite
    if asks and all(cue.stated or cue.act is Act.SAME for cue in acts):
        same = acts and all(cue.act is Act.SAME for cue in acts)
        return Request(Kind.DOUBTFUL, clause, acts) if same else Request(Kind.QUESTION, clause)
    if not found or (not acts and (clause.quoted or _PAST.search(body))):
        return Request(Kind.REMARK, clause)
    if _NOT_NOW.search(body) and not re.search(r"\b(?:please|so|for|before)\b", body):
        return Request(Kind.REMARK, clause)
    if all(cue.act is Act.KEEP for cue in found):
        return Request(Kind.CHANGE, clause, found)
    # "Can we drop X?" may be asking whether anything needs it.
    weighs = _LET_US.match(body) and "please" not in body and all(cue.act is Act.REMOVE for cue in acts)
    condition = re.match(r"if\b", _COURTESY.sub("", _body(replace(clause, shape=clause.whole))))
    hedged = _HEDGE.search(_COURTESY.sub("", body)) or condition
    if asks or weighs or hedged or clause.quoted or any(cue.thing.shaky for cue in found if cue in acts):
        return Request(Kind.DOUBTFUL, clause, acts or found)
    if not acts or (all(cue.stated for cue in acts) and not commissioned):
        inquiring = re.search(r"\b(?:why|what|which|how|where|purpose|reason|point of)\b", body)
        return Request(Kind.QUESTION if inquiring and not acts else Kind.UNDECIDED, clause, found)
    return Request(Kind.CHANGE, clause, found)


def _bare(clause: Clause, alone: bool) -> Request:
    """Names and little else: "jq too", "and openssl?", "node 22 please"."""
    shape, things = clause.shape, clause.things
    again = re.search(r"\b(?:too|as well|also|plus|about)\b|^\W*(?:oh,? )?and\b", shape)
    asks = "?" in shape or "about" in shape
    if again:
        return Request(Kind.DOUBTFUL if asks else Kind.CHANGE, clause, [Cue(Act.SAME, thing) for thing in things])
    if asks:
        return Request(Kind.QUESTION, clause)
    if signs := re.findall(rf"(?:^|\s)([+-]){THING}", shape):
        acts = [Act.ADD if sign == "+" else Act.REMOVE for sign in signs]
        return Request(Kind.CHANGE, clause, [Cue(act, thing) for act, thing in zip(acts, things, strict=False)])
    if re.search(r"please|pls", shape) or all(thing.version for thing in things):
        return Request(Kind.DOUBTFUL if clause.quoted else Kind.CHANGE, clause, [Cue(Act.ADD, each) for each in things])
    named = [
        Cue(Act.MENTION, thing) for thing in things if thing.pointer is Pointer.NAME and (alone or not thing.shaky)
    ]
    return Request(Kind.DOUBTFUL if named else Kind.REMARK, clause, named)
