"""Where a value ends."""

import re

from autodev.system.secrets import Span

_QUOTED = re.compile(
    r"""(?:[bruf@LN]{1,2}|\$|<<)?(?:
        \"\"\"(.*?)(?:\"\"\"|\Z) | '''(.*?)(?:'''|\Z) | \\"([^"\n]*?)\\" | ''([^\s',;)][^'\n]*+)''
      | "((?:\\.|[^"\\\n])*+)(?:"|$) | '((?:\\.|''|[^'\\\n])*+)(?:'|$) | `([^`\n]*+)`
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_HEREDOC = re.compile(r"<<[-~<]?['\"]?([A-Z]\w{0,30})['\"]?[ \t\r]*\n(.*?)(?:^[ \t]*+\1\b|\Z)", re.DOTALL | re.M)
_LINE = re.compile(r"\n([ \t]*+)([^\n]*)")
_REST = re.compile(r"(?:\\\r?\n|[^\n])*")
BLOCK = re.compile(r"[|>][-+\d]{0,2}[ \t\r]*+(?:#[^\n]{0,200})?$", re.MULTILINE)
REACH = 4000  # characters; how far anything looks for the end of a quotation that spans lines, or for a line's start


def quoted(text: str, start: int) -> Span | None:
    """Inside the quotation or here-document that opens at `start`. One that never closes ends with its line."""
    if document := _HEREDOC.match(text, start):
        return document.span(2)
    if not (match := _QUOTED.match(text, start)):
        return None
    begin, end = match.span(match.lastindex or 0)
    if end == match.end() and (close := text.find(text[begin - 1], end, end + REACH)) > 0:
        return begin, close if text[close + 1 : close + 2] in "\r\n,;" else end
    return begin, end


def line_end(text: str, start: int) -> int:
    """Past the lines that a backslash joins to it."""
    match = _REST.match(text, start)
    return match.end() if match else start


def before(text: str, start: int) -> str:
    """What its line holds ahead of `start`, as far as 200 characters."""
    return text[max(start - 200, 0) : start].rpartition("\n")[2]


def below(text: str, end: int, indent: int) -> Span:
    """The lines after the one that ends at `end`, for as long as they are indented by more than `indent`."""
    last = end
    while (line := _LINE.match(text, last)) and (len(line[1]) > indent or not line[2].strip()):
        last = line.end()
    return end, last
