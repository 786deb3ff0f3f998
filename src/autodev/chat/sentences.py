"""A message as sentences, without what surrounds them in an email or a document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

MAX_SENTENCE = 600
WRAPPED = 50  # a line at least this long that ends without a mark runs on into the next

_HEADER = re.compile(r"(?:from|to|cc|bcc|date|sent|reply-to):\s|-+ ?(?:forwarded|original) message|on .*wrote:$", re.I)
_SUBJECT = re.compile(r"subject:\s*(?:(?:re|fwd?):\s*)*", re.I)
_GREETING = re.compile(r"(?:[Hh]i|[Hh]ey|[Hh]ello|[Dd]ear|(?:[Gg]ood )?[Mm]orning)(?: [\w-]+){0,2}(?: ?[,!]+|$)\s*")
_CLOSING = re.compile(
    r"(?:--|(?:many )?thanks(?: \w+){0,2}|thank you|thx|cheers|best|(?:\w+ )?regards|best wishes|sincerely)[,.!]?"
    r"(?: (?-i:[A-Z])\w+)?",
    re.I,
)
_POSTSCRIPT = re.compile(r"p\.? ?(?:p\.? ?)?s\b[.:]*\s*", re.I)
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]?\]\s*)?")
_ADDRESS = re.compile(r"\b\w{2,10}://\S+|\b[\w.+-]{1,64}@[A-Za-z][\w-]*\.[\w.]+")
_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+")
_PLAIN = str.maketrans({"\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"', "\u2014": " - ", "\u2013": " - "})


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str = ""  # what introduces the list that it is an item of
    item: bool = False
    quoted: bool = False  # someone else's earlier words, or a subject line


def sentences(message: str) -> list[Sentence]:
    """Quoted text comes first, because it is older and what follows may overrule it."""
    found = []
    for block in _blocks(message):
        for number, text in enumerate(_END.split(block.text)):
            first = number == 0
            for piece in re.findall(rf"\S.{{0,{MAX_SENTENCE}}}(?:\s|$)", text):
                found.append(Sentence(piece.strip(), block.heading * first, block.item and first, block.quoted))
    return sorted(found, key=lambda sentence: not sentence.quoted)


def _blocks(message: str) -> list[Sentence]:
    """Paragraphs and list items, each on one line."""
    blocks: list[Sentence] = []
    further: list[list[str]] = []  # each block's lines after its first
    heading, previous, runs_on = "", "", False
    for raw, quoted in _lines(message):
        line = raw.strip()
        if not line:
            runs_on = False
            continue
        bullet = None if line.startswith("+") and not heading else _BULLET.match(line)
        indented = bool(blocks) and blocks[-1].item and raw.startswith("  ") and not previous.endswith(":")
        previous, opening = line, ""
        if not bullet and (runs_on or indented) and blocks[-1].quoted == quoted and not line.startswith("#"):
            further[-1].append(line)
            opening = f"{heading[-MAX_SENTENCE:]} "
        elif bullet or (heading.endswith(":") and len(line.split()) <= 3 and not line.endswith((":", "."))):
            blocks.append(Sentence(line[bullet.end() if bullet else 0 :], heading, True, quoted))
        else:
            blocks.append(Sentence(line.lstrip("# "), quoted=quoted))
        further += [[]] * (len(blocks) - len(further))
        if not blocks[-1].item:
            heading = _END.split(opening + line.lstrip("# "))[-1]
        unfinished = len(line) >= WRAPPED or re.search(r"(?:,|\b(?:and|or|the|to|with|not|n't))$", line)
        runs_on = bool(unfinished) and not line.endswith((".", "!", "?", ":")) and not blocks[-1].item
    return [replace(block, text=" ".join([block.text, *rest])) for block, rest in zip(blocks, further, strict=True)]


def _lines(message: str) -> Iterator[tuple[str, bool]]:
    signed = started = False
    for raw in message.translate(_PLAIN).splitlines():
        raw = "".join(char if char.isprintable() else " " for char in raw)
        quoted = raw.lstrip().startswith(">")
        raw = _ADDRESS.sub(" ", raw.lstrip("> ") if quoted else raw).replace("**", "")
        line = " ".join(raw.split())
        if subject := _SUBJECT.match(line):
            yield from ((line[subject.end() :], True), ("", False))
        elif _HEADER.match(line) or line.startswith("```"):
            yield "", quoted
        elif started and _CLOSING.fullmatch(line):
            signed = True
        elif postscript := _POSTSCRIPT.match(line):
            signed = False
            yield from (("", quoted), (line[postscript.end() :], quoted))
        elif not (signed and not quoted and _is_signature(line)):
            greeting = _GREETING.match(line)
            line = line[greeting.end() :] if greeting else line
            started = started or bool(line)
            yield "  " * raw.startswith("  ") + line, quoted


def _is_signature(line: str) -> bool:
    """A name or a job title, as opposed to an afterthought."""
    words = re.findall(r"[^\W\d]+", line)
    return len(words) < 2 or sum(word[0].isupper() for word in words) * 2 > len(words)
