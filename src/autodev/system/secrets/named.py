"""Values that are given to a telling name, in any language: `DB_PASSWORD=x`, `"apiKey": "x"`, `setToken("x")`."""

import re
from collections.abc import Iterator

from autodev.system.secrets import Span, extent
from autodev.system.secrets.words import STEM, Hint, hint, is_harmless, is_secret_value, looks_made_up

_NAME = re.compile(r"[\w.-]++")
_LINK = re.compile(
    r"""(?:\\?["'`]|\*\*)?(?:\[\d{0,4}\]|[\])])?(?:
        (?:(?::\ ?|\ )[&\w][\w\[\]<>?.]{0,20}(?=\ {1,40}=\ ))?[ \t]{0,40}
        (?P<assigns>=>|<-|\|\|=?|\?\?=?|\?:|===?(?=\ ["'])|[:?+]?=(?!=)|:-|:(?!:)|\ or\ (?=["']))(?:\*\*(?=\ ))?
      | (?P<calls>\() | (?P<lists>,)(?:\ ?default[=:])? | (?P<fills>>) | (?P<spaces>\ (?:is:?|\|)\ |[ \t])
    )[ \t]{0,80}""",
    re.VERBOSE,
)
_OPENING = re.compile(r"(?:(?:\(|\\\r?\n)\s{0,80}|(?:!!?\w{1,10}|&\w{1,40})\ |\r?\n\s{0,80}(?=[\"']))*+")
_WORD = re.compile(r"(?:\\.|[^\s\"'`])++")
_CODE = re.compile(r"(?:new |await |&)?[A-Za-z_][\w.:!]{0,80}+[(\[](?:.{0,300}[)\]]|\s*$)|[\[{]|\w+ ?(?:\|\||\?\?|or )")
_LITERAL = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'""")
_ITEM = re.compile(r"""^[ \t]*+- ["']?([^\s"']++)["']?[ \t\r]*$""", re.MULTILINE)
_CONTENT = re.compile(r"\s{0,200}(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?</", re.DOTALL)
_NESTED = re.compile(r"""\s*+(?:[-#{\[]|["']?[\w.<-]++["']?\s?(?::(?:\s|$)|[=(.]))""")
_NEXT_ITEM = re.compile(r"""["']?(?:,\s{0,80}(?=["'][^-])|\r?\n[ \t]{0,80}- (?!["']?-))""")
_OPENS_BLOCK = re.compile(r"""["']?(?:(?::| =)? ?\{|:\r?(?=\n))""")
_DEFAULT = re.compile(r"""(?<![\w-])(?i:default|value)["']? *+[:=] *+""")
_ALONE = re.compile(r"[^\s{]{1,200}+[ \t\r]{0,40}$", re.MULTILINE)
_SETS = re.compile(r"""=|["']? ?(?:=>?|:) ?["']""")
_AT_START = re.compile(r"""[ \t]*+(?:(?:[-*#;]|//)[ \t]*+)?(?:\*\*|["'])?""")
_DECLARES = re.compile(r"(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx?(?: -\w+)*|define|fastcgi_param) +|\b(?i:set)\(|^\s*)$")
_IN_ENVIRONMENT = re.compile(r"(?:environment|env|variables):[ \t\r]*\n(?:[ \t]*+[-#][^\n]*+\n)*+[ \t]*+- [\"']?\Z")


def values(text: str) -> Iterator[Span]:
    done = 0  # a name inside a value that is already blanked is not read, which keeps the time linear
    for name in _NAME.finditer(text):
        if name.start() < done or not STEM.search(word := name[0][-100:]) or (given := hint(word)) is Hint.NONE:
            continue
        for span in _following(text, name, given):
            done = max(done, span[1])
            yield span


def _following(text: str, name: re.Match[str], given: Hint) -> Iterator[Span]:
    if name[0].startswith("--") and (item := _NEXT_ITEM.match(text, name.end())):
        yield from value_at(text, item.end(), given)
    elif given is Hint.STRONG and (default := _default(text, name)):
        yield from value_at(text, default, given)
    elif link := _LINK.match(text, name.end()):
        # `PASS: test_a` is a test's result, but `pass = "a"` is a password.
        short = name[0].lower() in ("pass", "pw") and _SETS.match(text, name.end())
        yield from _linked(text, name, link, Hint.STRONG if short else given)


def _default(text: str, name: re.Match[str]) -> int | None:
    """Where the value starts in a block that declares the name, as Terraform's variables do."""
    if not (opens := _OPENS_BLOCK.match(text, name.end())):
        return None
    near = text[opens.end() : opens.end() + 600]
    indent = len(ahead := extent.before(text, name.start())) - len(ahead.lstrip())
    block = near.partition("}")[0] if opens[0].endswith("{") else near[: extent.below(near, 0, indent)[1]]
    return opens.end() + found.end() if (found := _DEFAULT.search(block)) else None


def _linked(text: str, name: re.Match[str], link: re.Match[str], given: Hint) -> Iterator[Span]:
    ahead, start = extent.before(text, name.start()), link.end()
    if link["assigns"]:
        yield from _assigned(text, name, link, given)
    elif link["calls"]:
        yield from literals(text, start)
    elif link["fills"]:
        if ahead.endswith("<") and (content := _CONTENT.match(text, start)) and is_secret_value(given, content[1]):
            yield content.span(1)
    elif link["lists"]:  # getenv("TOKEN", "x") and {password, "x"}, but not a list of names
        if re.search(r"""(?:\( ?["':]|\{)$""", ahead) and extent.quoted(text[start : start + 300], 0):
            yield from value_at(text, start, given)
    elif not text.startswith("-", start) and link[0][0] not in "\"'":
        declared = name[0].startswith("--") or (name[0].isupper() and ahead.strip() and _DECLARES.search(ahead))
        literal = text.startswith(("'", '"'), start) and (name[0].isupper() or not re.search(r"[A-Za-z] $", ahead))
        directive = not ahead.strip() and name[0].islower() and _ALONE.match(text, start)  # requirepass x
        declared = declared or (directive and re.search("pass|auth|secret", name[0]))
        if declared or literal or given is Hint.STRONG or not ahead.strip():
            yield from value_at(text, start, given if declared or literal else Hint.WEAK)


def value_at(text: str, start: int, given: Hint) -> Iterator[Span]:
    """A quotation or one word, if it is a secret. Its start decides that, so only a secret is read to its end."""
    near = text[start : start + 300]
    if _may_quote(near) and (inside := extent.quoted(near, 0)):
        if is_secret_value(given, near[slice(*inside)].strip()) and (span := extent.quoted(text, start)):
            yield span
    elif (word := _WORD.match(near)) and is_secret_value(given, word[0].rstrip(".,;)")):
        yield start, start + len((_WORD.match(text, start) or word)[0].rstrip(",;"))


def _may_quote(text: str) -> bool:
    """Not the end of another quotation, as in `input("Password: ")`."""
    return not re.match(r"""["'](?:[,;)]*+(?:\s|$)|[,)] ?["'])""", text)


def _assigned(text: str, name: re.Match[str], link: re.Match[str], given: Hint) -> Iterator[Span]:
    ahead = extent.before(text, name.start())
    opening = _OPENING.match(text, link.end(), link.end() + 300)
    start = opening.end() if opening else link.end()
    rest = text[link.end() : link.end() + 400].partition("\n")[0].rstrip()
    leads = _AT_START.fullmatch(ahead) is not None
    if ahead.endswith("${"):  # a default: ${TOKEN:-x}
        if link["assigns"] != ":" or not rest.startswith(("?", "+")):
            default = rest.partition("}")[0]
            yield from [(link.end(), link.end() + len(default))] * is_secret_value(given, default)
    elif extent.quoted(text[start : start + 300], 0):
        yield from value_at(text, start, given)
        yield from literals(text, link.end()) if start > link.end() or re.search(r"""["'] ?[+.\\]""", rest) else ()
    elif leads and (not rest or extent.BLOCK.match(rest)) and link["assigns"] == ":":
        yield from _underneath(text, link.end(), len(ahead), given, bool(rest))
    elif _CODE.match(rest):
        yield from literals(text, link.end())
    elif rest.rstrip(",;)") != name[0].rpartition(".")[2] or link["assigns"] == ":":
        yield from _bare(text, name, link, given, leads)


def _bare(text: str, name: re.Match[str], link: re.Match[str], given: Hint, leads: bool) -> Iterator[Span]:
    """With no quotes, a setting's value is the rest of its line. In a command or a sentence it is one word."""
    start, ahead = link.end(), extent.before(text, name.start())
    rest = text[start : start + 400].partition("\n")[0].rstrip()
    tight = link[0] == "="
    if is_harmless(rest) or (link[0].startswith("= ") and name[0].isupper()):
        return
    if tight and leads and ahead.strip():
        leads = bool(_IN_ENVIRONMENT.search(text[max(name.start() - extent.REACH, 0) : name.start()]))
    elif tight:
        leads = leads and not re.fullmatch(r"[A-Z\d_]+|-.*", name[0]) and not re.search(r"&&|;\s", rest)
    if leads and given is Hint.STRONG:
        end = extent.line_end(text, start)
        yield start, extent.below(text, end, len(ahead))[1] if link["assigns"] == ":" else end
    elif tight and ahead.rstrip().endswith(";") and given is Hint.STRONG:  # in a connection string
        yield start, start + len(re.split(r"""[;"']""", rest)[0])
    elif tight and given is Hint.STRONG and (quote := re.search(r"""(?:Environment=|-e |--env[ =])(["'])$""", ahead)):
        yield start, start + len(rest.partition(quote[1])[0])
    else:
        sure = tight or name[0].isupper() or link[0][0] in "\"'" or ahead.endswith(("{", "{ ", ", "))
        last = re.fullmatch(r"\S+(?:\s+#.*)?", rest) and not re.search(r"(?i:unexpected|invalid|unknown) $", ahead)
        yield from value_at(text, start, given if sure or last else Hint.WEAK)


def _underneath(text: str, start: int, indent: int, given: Hint, block: bool) -> Iterator[Span]:
    """YAML's value on the following lines: a text, or a list. A mapping's keys speak for themselves."""
    if (first := text.find("\n", start)) < 0:
        return
    near = text[first : first + extent.REACH]
    lines = near[: extent.below(near, 0, indent)[1]]
    if block or not _NESTED.match(lines):
        if is_secret_value(given, lines.strip().partition("\n")[0]):
            yield extent.below(text, first, indent)
    else:
        items = (item for item in _ITEM.finditer(lines) if looks_made_up(item[1]))
        yield from ((first + item.start(1), first + item.end(1)) for item in items)


def literals(text: str, start: int) -> Iterator[Span]:
    """The odd-looking strings of an expression, which goes on past a line's end while a bracket is open."""
    depth, end = int(text[start - 1] == "("), min(start + 600, len(text))
    for mark in re.finditer(rf"{_LITERAL.pattern}|[(\[{{]|[)\]}}]|\n", text[start:end]):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0 or (depth == 0 and mark[0] == "\n"):
            return
        if mark.lastindex and looks_made_up(mark[mark.lastindex]):
            yield start + mark.start(mark.lastindex), start + mark.end(mark.lastindex)
