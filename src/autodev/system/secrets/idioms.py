"""Secrets that are known by their place: in an address, after a program's option, or in a pair of name and value."""

import re
from collections.abc import Iterator

from autodev.system.secrets import Span, extent
from autodev.system.secrets.named import literals, value_at
from autodev.system.secrets.settings import in_lines
from autodev.system.secrets.words import Hint, hint, is_harmless

# Each is tried only in a text that holds one of its words. The group `value` is the secret.
_PLACES = {
    "://": (
        r"://[^\s/:@\"']{0,200}+(?:@[\w.-]{1,100}+)?:(?!\d{1,5}/)(?P<value>[^\s\"'<>]{1,300})@(?=[\w\[$({/])",
        r"://(?P<value>[\w-]{20,300}+)@",
        r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks|webhook\.office\.com|hooks\.zapier\.com)"
        r"/(?P<value>[\w/@-]+)",
        r"/(?:web)?hooks?/(?:[\w-]{1,40}/){0,3}(?P<value>(?=[a-z_-]{0,40}\d)[\w-]{16,})",
    ),
    "@tcp( @unix(": (r"\w:(?P<value>[^\s:\"']{1,200})@(?:tcp|unix)\(",),
    "jdbc:oracle sqlplus": (r"(?:jdbc:oracle:\w{1,8}:|sqlplus (?:-\w+ )?)\w{1,60}/(?P<value>[^\s@]{1,200})",),
    "bearer basic token": (r"\b(?:Bearer|Basic|token) (?P<value>(?=[\w.~+/-]{0,80}[0-9=])[\w.~+/=-]{12,})",),
    "authorization": (
        r"authorization[\"']?\]? ?[:=,] ?[\"']?(?:Bearer|Basic|token|api-?key|bot) (?P<value>[^\s\"']+)",
    ),
    "cookie:": (r"\bcookie: (?P<value>[\w.-]{1,80}=[^\n\"']+)",),
    "identified": (r"\bidentified (?:with \w{1,40} )?by (?:password )?[\"']?(?P<value>[^\s\"';][^\n\"';]*)",),
    "chpasswd": (
        r"\becho [\"']?\w{1,40}:(?P<value>[^\n\"'|]{1,200})[\"']? ?\| ?(?:sudo )?chpasswd",
        r"chpasswd:\s{1,20}list: \|\s{1,20}(?P<value>\w{1,40}:\S+(?:\s{1,20}\w{1,40}:\S+)*)",
    ),
    "bundle_": (r"\bBUNDLE_\w{1,60}__\w{1,20}(?:=|: )[\"']?[\w.@-]{1,80}:(?P<value>[^\s\"']+)",),
    "community": (r"\b(?:r[ow]community6?|snmp-server community) (?P<value>\S+)",),
    "password": (r"password[\w\"'\])]{1,20}(?:\.(?:type|fill|send_?keys)\(|, ?with: )[\"'](?P<value>[^\"'\n]{1,200})",),
    "-stdin sudo": (
        r"\b(?:echo|printf) (?:-n )?[\"']?(?P<value>[^\n\"'|]{1,200}?)[\"']? ?\|"
        r"(?: ?sudo (?-i:-S)|[^\n|]{0,200}-stdin)",
    ),
    "$2 $argon $apr1 $6$ $5$ md5 scram-": (
        r"(?P<value>(?:\$(?:2[aby]|argon2\w{1,2}|apr1|[56])|SCRAM-SHA-256)\$[\w$=,.:/+]{16,}|\bmd5[0-9a-f]{32}\b)",
    ),
    "login credentials account password": (
        r"\b(?:login|credentials|account|password)\W{0,3}:\W{1,4}[\w.@-]{1,60}`? / `?(?P<value>[^\s`]+)",
        r"\b(?:the|with|and|default) password (?:is |of )?`(?P<value>[^`\n]{1,100})`",
    ),
    "auth": (r"auth\w{0,10} ?[=:(] ?[(\[]?[\"'][^\"'\n]{1,100}[\"'], ?[\"'](?P<value>[^\"'\n]{1,200})[\"']\)",),
}
# A program, and the options after which it takes a password. Long options with telling names need no row.
_OPTIONS = {
    r"mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?|unrar": r"-p(?=\S)",
    r"(?:docker|podman|buildah|skopeo|oras|az|cf|oc|registry) login|mongo\w{0,8}|sshpass|twine|security": r"-p[ =]?",
    r"curl|http": r"(?:-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user|-a)[ =]?[\"']?[^\s:\"']{0,100}:",
    r"redis-cli|valkey-cli": r"(?:-a|AUTH|auth) ",
    r"sqlcmd|bcp|isql|zip|unzip|mosquitto_[ps]ub|ipmitool|security": r"-P ?",
    r"ldap[a-z]{3,8}": r"-w ?",
    r"openssl": r"(?:-k |pass:)",
    r"keytool|jarsigner|apksigner": r"(?:-\w{0,8}pass |pass:)",
    r"ssh-keygen": r"-[NP] ",
    r"nuget|choco": r"(?:-k|-ApiKey|setapikey|-Password) ",
    r"signtool(?:\.exe)?": r"/p ",
    r"htpasswd": r"-\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}(?=[^\s>|]{1,200}[ \t]{0,9}(?:$|[>|&;]))",
    r"rabbitmqctl": r"(?:add_user|change_password) \S{1,100} ",
    r"smbclient": r"-U ?[^\s%]{1,100}%",
    r"lftp": r"-u ?[^\s,]{1,100},",
    r"net use": r"/(?:user|USER):\S{1,100} (?!/)",
    r"mc (?:alias set|config host add)": r"https?://\S{1,200} \S{1,100} ",
    r"gh secret set": r"(?:--body[ =]|-b ?)",
    r"create secret": r"--from-literal[ =][\"']?[\w.-]{1,100}=",
    r"nmcli": r"(?:password|wifi-sec\.psk) ",
    r"vault": r"login (?!-)",
    r"ConvertTo-SecureString": r"(?:-String |(?=[\"']))",
}
_PROGRAM = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({name})' for name in _OPTIONS)})(?=[ \t\"])")
_OPTION = [re.compile(rf"(?<=[\s\"']){option}", re.MULTILINE) for option in _OPTIONS.values()]
_COMMAND = re.compile(r"(?:\\\r?\n|(?! && | \| |; )[^\n]){0,600}")
_NAMES = re.compile(
    r"""(?:\b|(?<=Parameter))(?i:name|key)["']?(?:[ \t]{0,20}[:=][ \t]{0,20}["']?|>)([\w.:/-]{1,100}+)["']?"""
)
_VALUE = r"""(?i:value|default)["']?[ \t]{0,20}[:=][ \t]{0,20}"""
_THEN_VALUE = re.compile(
    rf"""(?:\s{{1,40}}(?!name|key|value)\w{{1,20}}=["'][^"'\n]{{0,80}}["']){{0,3}}(?:
        [\s,]{{0,100}}["']?(?:Parameter|--|\w{{1,20}}:)?{_VALUE}
      | (?P<element>(?:</\w{{1,8}})?>(?:\s{{0,100}}<(?:value|string)>)?)
    )""",
    re.VERBOSE,
)
_VALUE_FIRST = re.compile(rf"""(?:[{{-] ?["']?|<\w+ ){_VALUE}(?=(?:"[^"\n]*"|[^\n"]*),?\s+["']?\Z)""")
# What opens a connection takes the password by position.
_CONNECTS = re.compile(r"(?:[cC]onnect(?:ion)?|PDO|mysqli|Sequelize|[oO]pen_?[dD][bB]|[sS]ign_?[iI]n|[bB]ind(?:_s)?)\(")
_THIRD = re.compile(r"""[^,()\n]{1,200}, ?["'][^"'\n]{1,100}["'], ?["']([^"'\n]{1,200})["']""")
_TABLES = {
    "|": re.compile(r"^\|(?P<head>[^\n]{1,300})\n\|[ :|-]{3,300}\r?\n(?P<rows>(?:\|[^\n]*+\n?)*+)", re.MULTILINE),
    ",": re.compile(r'^(?P<head>[\w"]{1,40}+(?:,[\w"]{1,40}+){1,100})\r?\n(?P<rows>(?:[^\n,]*+,[^\n]*+\n?)*+)', re.M),
}
_KIND_SECRET = re.compile(r"^kind: [\"']?Secret\b", re.MULTILINE)
_DATA = re.compile(r"^(?:data|stringData):[ \t\r]*$", re.MULTILINE)


def values(text: str) -> Iterator[Span]:
    lower = text.lower()
    for words, patterns in _PLACES.items():
        for pattern in patterns if any(word in lower for word in words.split()) else ():
            found = re.finditer(pattern, text, re.IGNORECASE)
            yield from (match.span("value") for match in found if not is_harmless(match["value"]))
    yield from _after_options(text)
    yield from _in_pairs(text)
    yield from _in_tables(text)
    for call in _CONNECTS.finditer(text):
        yield from (span for span in literals(text, call.end()) if "," in text[call.end() : span[0]])
        if (third := _THIRD.match(text, call.end())) and not is_harmless(third[1]):
            yield third.span(1)
    if "Secret" in text:
        yield from _in_kubernetes(text)


def _after_options(text: str) -> Iterator[Span]:
    done = 0
    for program in _PROGRAM.finditer(text):
        if program.start() < done or not (command := _COMMAND.match(text, program.end())):
            continue
        for option in _OPTION[(program.lastindex or 1) - 1].finditer(text, *command.span()):
            for span in value_at(text, option.end(), Hint.STRONG) if option.end() >= done else ():
                done = span[1]
                yield span


def _in_pairs(text: str) -> Iterator[Span]:
    """`name: TOKEN` beside `value: x`, in YAML, JSON, HCL or XML."""
    done = 0
    for name in _NAMES.finditer(text):
        if name.start() < done or (given := hint(name[1])) is Hint.NONE:
            continue
        start = max(name.start() - 300, 0)
        if link := _THEN_VALUE.match(text, name.end()):
            for span in _paired(text, link, given):
                done = span[1]
                yield span
        elif link := _VALUE_FIRST.search(text, start, name.start()):
            yield from _paired(text, link, given)


def _paired(text: str, link: re.Match[str], given: Hint) -> Iterator[Span]:
    start, ahead = link.end(), extent.before(text, link.end())
    if link.lastgroup == "element":
        end = text.find("</", start, start + extent.REACH)
        if end > start and "<" not in text[start:end] and given is Hint.STRONG and not is_harmless(text[start:end]):
            yield start, end
    elif re.fullmatch(r"[ -]*value: +", ahead) and given is Hint.STRONG and not text.startswith(("'", '"'), start):
        end = extent.line_end(text, start)
        if extent.BLOCK.match(text, start) or not is_harmless(text[start:end]):
            yield start, extent.below(text, end, ahead.index("value"))[1]
    else:
        yield from value_at(text, start, given)


def _in_tables(text: str) -> Iterator[Span]:
    """The cells under a heading such as Password, in Markdown or CSV."""
    for mark, pattern in _TABLES.items():
        for table in pattern.finditer(text):
            names = [name.strip('*" \r') for name in table["head"].split(mark)]
            secret = {place for place, name in enumerate(names) if hint(name) is Hint.STRONG}
            cells = re.compile(rf'(?:^\|)?("[^"\n]*+"|[^{mark}\n]*+)(?:[{mark}]|(\n|$))', re.MULTILINE)
            column = 0
            for cell in cells.finditer(text, *table.span("rows")) if secret else ():
                value = cell[1].strip()
                if column in secret and not is_harmless(value) and (mark == "," or " " not in value):
                    yield cell.span(1)
                column = 0 if cell[2] else column + 1


def _in_kubernetes(text: str) -> Iterator[Span]:
    """All the data of a Secret, whatever its keys are called."""
    start = 0
    for document in text.split("\n---"):
        for data in _DATA.finditer(document) if _KIND_SECRET.search(document) else ():
            begin, end = extent.below(document, data.end(), 0)
            yield from ((start + begin + a, start + begin + b) for a, b in in_lines(document[begin:end]))
        start += len(document) + len("\n---")
