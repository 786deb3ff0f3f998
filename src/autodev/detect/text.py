"""Reading build files by pattern, where no parser for their language is at hand."""

import re


def without_comments(text: str, marker: str, *, quotes: str = '"') -> str:
    """The text with comments blanked, so that every offset stays. `marker` is a pattern that matches a comment."""
    strings = "|".join(rf"{quote}(?:[^{quote}\\\n]|\\.){{0,2000}}{quote}" for quote in quotes)
    return re.sub(rf"{strings}|({marker})", lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)


def bracketed(text: str, start: int, pair: str = "()") -> str:
    """What lies between the bracket at `start` and its partner."""
    depth, text = 0, text[start : start + 100_000]
    for match in re.finditer(f"[{re.escape(pair)}]", text):
        depth += 1 if match[0] == pair[0] else -1
        if not depth:
            return text[1 : match.start()]
    return text[1:]
