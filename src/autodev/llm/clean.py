"""Finds the flake in a model's reply, among fences, thought blocks and prose.

The reply is read from left to right, and each stretch of Nix is stepped over token by token. So a fence or a tag inside
a Nix string is never mistaken for the reply's own.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autodev.llm.tokens import CLOSERS, OPENERS, Token, tokens

_THOUGHT = r"(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis|seed:think)"
_OPENS = rf"<{_THOUGHT}>|\[{_THOUGHT}\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSES = rf"</{_THOUGHT}>|\[/{_THOUGHT}\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final"
_KEYS = r"(?:description|inputs|outputs|nixConfig|devShells?)\b"
_LANDMARK = re.compile(
    rf"""(?P<opens>(?i:{_OPENS})) | (?P<closes>(?i:{_CLOSES}))
      | (?P<code>
          (?:^|(?<=```)|(?<=```nix)) [ \t]*
          (?: (?:rec[ ]*)?\{{ | let(?=\s+[\w.-]+\s*=|\s+inherit\b|[ \t]*$) | with[ ]\(?import\b | import[ ]<
            | (?:pkgs\.)?mkShell[ ]*\{{ | \w+[ ]*@[ ]*\{{ | pkgs:\s | {_KEYS}[\w.${{}}"-]*[ \t]*= )
        | \{{(?=\s*{_KEYS}[ ]*[.=]) )
    """,
    re.VERBOSE | re.MULTILINE,
)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_ENDING = re.compile(rf"```|~~~|<\|\w+\|>|</\w+>|(?i:{_OPENS}|{_CLOSES})")
_SENTENCE = re.compile(r"(?:\*\*|\d+\. )|[A-Z][a-z']*[,:.!]?(?: [^\s=;{]+){2}(?![^\n]*;[ \t]*$)|[A-Z][a-z]+:", re.M)
_MORE_CODE = re.compile(r"[:@;,})\].]|//|in\b|inherit\b|[\w.${}\"-]+[ \t]*=(?!=)")
_SIGNS = [
    (weight, re.compile(pattern))
    for weight, pattern in (
        (4, r"\boutputs\s*[=.]"),
        (4, r"\bmkShell|\bdev[Ss]hell"),
        (2, r"\binputs\s*[=.]"),
        (1, r"\b(?:nix)?pkgs\b|\b(?:packages|buildInputs|dependencies|description)\s*="),
    )
]


@dataclass
class _Block:
    text: str
    whole: bool  # every bracket that it opens is closed
    thought: bool

    @property
    def likeness(self) -> int:
        return sum(weight for weight, sign in _SIGNS if sign.search(self.text))


def clean(reply: str) -> str:
    """The flake, with a final newline, or "" when the reply holds none. Cleaning it again changes nothing."""
    text = re.sub(r"\r+\n?", "\n", reply.replace("\ufeff", "").replace("\0", ""))
    while (inner := _best(text)) != text:
        text = inner
    return text + "\n" if text else ""


def after_thoughts(reply: str) -> str:
    """What follows the thought that a reply opens with, which is nothing if that thought never ends."""
    if not re.match(rf"\s*(?:{_OPENS})", reply, re.IGNORECASE):
        return reply
    end = re.search(_CLOSES, reply, re.IGNORECASE)
    return reply[end.end() :] if end else ""


def _best(text: str) -> str:
    """Of equally likely blocks the last wins, for models quote the example or the faulty flake before their answer."""
    blocks = [block for block in _blocks(text) if block.likeness]
    best = max(reversed(blocks), key=lambda block: (not block.thought, block.likeness, block.whole), default=None)
    return best.text if best else ""


def _blocks(text: str) -> list[_Block]:
    """Every stretch of Nix outside finished thoughts. A draft in a thought that never ends may be all there is."""
    blocks: list[_Block] = []
    position, thought_from = 0, None
    while mark := _LANDMARK.search(text, position):
        if mark["code"]:
            end, whole = _extent(text, mark.start())
            start = _with_comments(text, mark.start(), position)
            blocks.append(_Block(_dedented(text[start:end]), whole, thought_from is not None))
            position = max(end, mark.end())
            continue
        if mark["closes"]:
            del blocks[thought_from or 0 :]
            thought_from = None
        elif thought_from is None:
            thought_from = len(blocks)
        position = mark.end()
    return blocks


def _extent(text: str, start: int) -> tuple[int, bool]:
    """Where the Nix that begins at `start` ends, and whether it is whole."""
    end, depth, unclosed = start, 0, False
    for token in _until_prose(text, start):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        end, unclosed = token.end, token.kind == "unclosed"
    whole = depth == 0 and not unclosed
    # With a quote missing, what looked like a string may have run through the closing fence.
    fence = None if whole else _FENCE.search(text, start, end)
    return fence.start() if fence else end, whole


def _until_prose(text: str, start: int) -> Iterator[Token]:
    depth, lets, previous = 0, 0, ""
    comments: list[Token] = []  # held back, since `# Notes` after the flake is a heading
    for token in tokens(text, start):
        if token.kind == "comment":
            comments.append(token)
            continue
        if (token.text == "`" and depth <= 0) or _ENDING.match(text, token.start):
            return
        if text[token.start - 1 : token.start] == "\n" and _SENTENCE.match(text, token.start):
            return
        finished = depth <= 0 and not lets and previous in ("}", "};")
        if finished and not _MORE_CODE.match(text, token.start):
            return
        if finished and token.text in (".", ",") and not re.match(r"\.\w|,\s*\n", text[token.start : token.end + 9]):
            return
        yield from (*comments, token)
        comments.clear()
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        lets += (token.text == "let") - (token.text == "in" and lets > 0) if depth == 0 else 0
        # `with import <nixpkgs> { };` and `pkgs = import x { };` go on, whereas `{ ... };` is a finished flake.
        previous = "};" if previous + token.text == "};" and text[start:].lstrip()[:1] == "{" else token.text


def _with_comments(text: str, start: int, limit: int) -> int:
    """The start of the comment lines just above a block, such as `# flake.nix`."""
    while start > limit and text[start - 1] == "\n":
        above = text.rfind("\n", 0, start - 1) + 1
        if above < limit or not text[above:start].lstrip().startswith("#"):
            break
        start = above
    return start


def _dedented(text: str) -> str:
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return "\n".join(line.removeprefix(indent) for line in text.split("\n")).strip()
