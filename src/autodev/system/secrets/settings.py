"""Files that exist to hold settings. Their keys say what a project needs, and any value or comment may be a secret."""

import re
from collections.abc import Iterator

from autodev.system.secrets import Span, extent

_FILE = re.compile(
    r"""(?:^|/)(?:
        \.?env(?:[._-][\w.-]+)?\.(?:example|sample|template|dist|local|json|ya?ml) | \.env[._-][^/]+ | \.flaskenv
      | [^/]+\.env\.\w+ | \.bundle/config | \.yarnrc(?:\.yml)? | \.gemrc | \.condarc | pip\.(?:conf|ini)
      | nuget\.config | (?:web|app|connectionstrings)(?:\.\w+)?\.config | (?:\.m2/|\.mvn/|maven-|ci[_-])?settings\.xml
      | (?:app|launch|local\.)settings(?:\.[\w-]+)?\.json | (?:cypress\.env|[^/]+[._]postman_environment)\.json
      | (?:application|bootstrap)(?:-[\w-]+)?\.(?:properties|ya?ml)
      | (?:gradle|local|keystore|key|signing|sentry|secrets?|db|database|config)\.properties
      | (?:config|settings|database|parameters)(?:[.-][\w-]+)?\.(?:ini|cfg)
      | (?<!\.vscode/)(?:settings|database|parameters|secrets?)(?:[.-][\w-]+)?\.(?:json|ya?ml|toml)
      | (?<!\.mvn/)config/(?:default|development|production|staging|local|test|storage)\.(?:json|ya?ml|toml)
      | (?:group|host)_vars/.+ | values(?:[.-][\w-]+)?\.ya?ml
    )(?:\.(?:example|sample|template|dist))?$""",
    re.VERBOSE | re.IGNORECASE,
)
_KEY = re.compile(
    r"""[ \t]*+(?:(?:export|-|\#)(?:[ \t]++|$))?(?:
        (?P<key>"[^"\n]*+"|[\w.@/:-]+?)(?:[ \t]*+=(?!=|\s*$)|:(?=\s|$))[ \t]*+ | [A-Z_]++=(?=\s*$) | \[[\w .:"-]*+\]
    )?""",
    re.VERBOSE,
)
_EXPORT = re.compile(r"(?:^|(?<=[\s;]))\w++=", re.MULTILINE)
_SHELL_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|\\.|[^\s"'\\])*+""", re.DOTALL)
_JSON = re.compile(
    r""""(?P<key>(?:\\.|[^"\\\n])*+)"\s*+:\s*+|"(?P<text>(?:\\.|[^"\\\n])*+)"?|(?P<other>//.*|[^\s"{}\[\],]++)"""
)
_XML = re.compile(
    r"""<!--(?P<comment>.*?)(?:-->|\Z) | <!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z) | \s(?:key|name)="[^"<]*+"
      | ="(?P<double>[^"]*+) | ='(?P<single>[^']*+) | >(?P<text>[^<]++)""",
    re.VERBOSE | re.DOTALL,
)
# What is left of the values: switches, and those that name a toolchain's version or a kind of database.
_SWITCH = re.compile(r"""["']?(?:true|false|null)["']?\s*""", re.IGNORECASE)
_SCHEME = re.compile(r"""["']?(?:jdbc:)?[a-z][a-z2+]{1,20}://""")
_TELLING = re.compile(
    r"""(?:version|sdk)\W{1,9}v?\d{1,4}(?:\.\d{1,4}){0,3}(?:-[a-z]{1,10}\d{0,2})?["']?\s*$
      | (?:adapter|driver|dialect|engine|connection|nodeLinker)\W{1,9}[a-z.-]{1,40}\d?["']?\s*$""",
    re.VERBOSE | re.IGNORECASE,
)


def values(path: str, text: str) -> Iterator[Span]:
    """Nothing for any other file. The text need not parse, as it may be cut short."""
    if path.rpartition("/")[2].startswith(".envrc"):
        spans = _in_script(text)
    elif not _FILE.search(path):
        return
    elif text.lstrip("\ufeff \t\r\n").startswith(("<", "{")):
        found = (_XML if text.lstrip("\ufeff \t\r\n")[0] == "<" else _JSON).finditer(text)
        spans = (match.span(match.lastgroup) for match in found if match.lastgroup not in (None, "key"))
    else:
        spans = in_lines(text)
    for start, end in spans:
        if not (_SWITCH.fullmatch(text, start, end) or _TELLING.search(text, max(start - 30, 0), end)):
            scheme = _SCHEME.match(text, start, end)
            yield scheme.end() if scheme else start, end


def in_lines(text: str) -> Iterator[Span]:
    """All but the key that a line starts with, in YAML, TOML, INI, properties or dotenv."""
    start = 0
    while start < len(text):
        end = extent.line_end(text, start)
        key = _KEY.match(text[start : min(end, start + 300)])
        value = start + (key.end() if key else 0)
        if key and key["key"]:
            if quotation := extent.quoted(text, value):
                end = max(end, extent.line_end(text, quotation[1]))
            elif text[value:end].strip() and not text.startswith(("&", "#"), value):
                end = extent.below(text, end, key.start("key"))[1]
        yield value, end
        start = end + 1


def _in_script(text: str) -> Iterator[Span]:
    """An .envrc also has commands, such as `use flake`, which stay."""
    start = 0
    while (name := _EXPORT.search(text, start)) and (value := _SHELL_WORD.match(text, name.end())):
        if not value[0].lstrip('"').startswith("$("):
            yield value.span()
        start = value.end()
