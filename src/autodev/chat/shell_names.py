"""Which of a flake's shells a message is about."""

import re

from autodev.core.errors import InputError
from autodev.core.notice import Notice
from autodev.flake import shells
from autodev.flake.source import Flake

_NAME = r"[`'\"]?(?:\.#)?(?P<name>\w(?:[\w.+-]*\w)?)[`'\"]?"
_SHELL = r"(?:dev(?:elopment)?[ -]?)?(?:shell|env(?:ironment)?)"
_PLACE = r"(?P<place>\b(?:in|into|to|from|for|of|on) +)?"
_PHRASES = (
    rf"{_PLACE}(?:\b(?:the|my|our) +)?(?<![\w.#-]){_NAME}(?:'s)? +{_SHELL}\b(?! script)",
    rf"{_PLACE}(?:\b(?:the|my|our) +)?(?:\b{_SHELL} +(?:(?:named|called) +)?|(?=\.#)|\bdevShells\.){_NAME}",
)
# Words that stand before "shell" and name none.
_ORDINARY = re.compile(r"the|my|our|your|an?|this|that|dev\w*|nix|same|current|main|local|usual|project|flake")


def named(message: str, flake: Flake) -> tuple[str | None, str]:
    """The shell that the message names, if any, and the message with "the shell" in its stead."""
    known = {name.lower(): name for name in shells.names(flake)}
    found: list[str] = []

    def plain(match: re.Match[str]) -> str:
        name = match["name"].lower()
        # Where there are several, a change that is meant for an unknown one must not reach the default.
        unknown = (
            len(known) > 1 and match["place"] and match.re.pattern == _PHRASES[0] and not _ORDINARY.fullmatch(name)
        )
        if name not in known and not unknown:
            return match[0]
        found.append(known.get(name, name))
        return f"{match['place'] or ''}the shell"

    for phrase in _PHRASES:
        message = re.sub(phrase, plain, message, flags=re.IGNORECASE)
    found += [
        name for name in known.values() if found and re.search(rf"\b{re.escape(name)} (?:and|or) the shell", message)
    ]
    if len(set(found)) > 1:
        raise InputError(str(Notice("shells.one-at-a-time", names=sorted(set(found)))))
    return next(iter(found), None), message
