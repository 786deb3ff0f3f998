"""Splits text that is meant to be Nix into tokens. Unlike a parser it takes anything, so it can read a broken reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

OPENERS = {"{": "}", "${": "}", "[": "]", "(": ")"}
CLOSERS = frozenset(OPENERS.values())

_TOKEN = re.compile(
    r"""(?P<comment> \#[^\r\n]* | /\*(?s:.){0,4000}?\*/ )
      | (?P<string> " | '' )
      | (?P<quoted> '[^'\n]{1,200}' )
      | (?P<uri> [A-Za-z][\w+.-]{0,40}:[\w%/?:@&=+$.!~*-]+ )
      | (?P<path> (?:[\w.+-]{0,200}|~)(?:/[\w.+-]+)+ )
      | (?P<lookup> <[\w.+/-]{1,200}> )
      | (?P<word> [A-Za-z_][\w'-]* )
      | (?P<number> \d+(?:\.\d+)* )
      | (?P<mark> \$\{ | \.\.\. | \+\+ | // | -> | && | \|\| | [=!<>]= | \S )
    """,
    re.VERBOSE | re.ASCII,
)
# What matters inside each kind of string. The escapes come first, so that they hide the quote or `${` within them.
_IN_STRING = {
    '"': re.compile(r'\\.|\$\$|\$\{|"', re.DOTALL),
    "''": re.compile(r"'''|''\$|''\\.|\$\$|\$\{|''", re.DOTALL),
}


@dataclass(frozen=True)
class Token:
    kind: str  # a group of _TOKEN, or "unclosed" for a string that runs to the end of the text
    text: str
    start: int
    end: int
    first: bool  # nothing but space comes before it on its line


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    """The tokens from `start` on. A string is one token, with whatever it interpolates."""
    position = start
    while match := _TOKEN.search(text, position):
        kind, end = match.lastgroup or "mark", match.end()
        if kind == "string":
            closed = _string_end(text, end, match[0])
            kind, end = ("string", closed) if closed else ("unclosed", len(text))
        first = position == start or "\n" in text[position : match.start()]
        yield Token(kind, text[match.start() : end], match.start(), end, first)
        position = end


def _string_end(text: str, position: int, quote: str) -> int | None:
    inside = [quote]
    while inside:
        pattern = _IN_STRING.get(inside[-1], _TOKEN)
        if not (match := pattern.search(text, position)):
            return None
        position = match.end()
        if match[0] == (inside[-1] if pattern is not _TOKEN else "}"):
            inside.pop()
        elif match[0] in ("{", "${"):
            inside.append("{")
        elif match.lastgroup == "string":
            inside.append(match[0])
    return position
