"""Counting tokens without the model's tokenizer, and sharing out its window."""

import re

REPLY_TOKENS = 1536
ERROR_TOKENS = 256  # Nix's complaint and the request to fix it
MESSAGE_TOKENS = 8  # the chat template around one message

# Small vocabularies split words every few letters, and give a token to each digit and nearly each mark.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}|\n[ \t]{0,8}| ?[!-/:-@\[-`{-~]| {1,8}|.", re.DOTALL)


def estimate(text: str) -> int:
    """A little more than most tokenizers count, for prose, code and hashes alike."""
    return len(_PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def reply_room(context: int) -> int:
    """The cap on one reply, which a small window lowers."""
    return min(REPLY_TOKENS, context // 4)


def prompt_room(context: int) -> int:
    """What a first prompt may take, so that a reply, an error and a second reply still fit."""
    return context - 2 * reply_room(context) - min(ERROR_TOKENS, context // 16) - 4 * MESSAGE_TOKENS


def head(text: str, tokens: int) -> str:
    """The longest start of `text` within `tokens`, ending with a whole line where there is one."""
    text = text[: max(tokens, 0) * 9]
    while (size := estimate(text)) > max(tokens, 0):
        text = text[: min(len(text) - 1, len(text) * max(tokens, 0) // size)]
        text = text[: text.rfind("\n") + 1] or text
    return text
