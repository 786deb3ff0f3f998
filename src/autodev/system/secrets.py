"""Credentials. Files that hold them are never read or copied; those inside other text are blanked by `redact`."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

SECRET = re.compile(
    r"""(?:^|/)(?:
        \.env(?:\.(?!(?:.*\.)?(?:example|sample|template|dist)$)[^/]+)? | [^/]+\.env | \.envrc\.(?:local|private)
      | \.npmrc | \.pypirc | [._]netrc | \.pgpass | \.my\.cnf | \.git-credentials | \.htpasswd | \.dockercfg
      | \.s3cfg | \.boto | \.terraformrc | kubeconfig | \.(?:bash|zsh|python|psql|mysql)_history | [^/]+\.tfvars\.json
      | \.dev\.vars | \.vault-token | auth\.json | \.?credentials | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
      | \.?(?:secrets?|credentials|service[-_]?account[^/]*|client_secret[^/]*)\.(?:json|ya?ml|toml|ini|txt|xml)
      | [^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | (?:\.ssh|\.aws|\.gnupg|\.kube|\.secrets)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)


def is_secret(path: str) -> bool:
    return SECRET.search(path) is not None


REDACTED = "<redacted>"
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{0,60}-----|\Z)", re.DOTALL
)
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        (?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|gsk_|dop_v1_|dckr_pat_|rubygems_|shpat_|whsec_|xox[abeprs]-|xapp-
           |[sr]k_(?:live|test)_|sk-|pypi-Ag|hvs\.|ya29\.|AGE-SECRET-KEY-)(?=[\w-]{0,80}[0-9A-Z])[\w-]{16,}
      | (?:AKIA|ASIA)[0-9A-Z]{16} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|token|credentials?|_auth"
    r"|(?:api|access|private|auth|account|signing|encryption|license|master)[_.-]?key)(?:[_-]?(?:key|base)){0,2}"
)
# In each of these, the group `value` is the secret.
_IN_CONTEXT = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        r"://[^\s/:@]{0,200}:(?P<value>[^\s/]{1,300})@",
        r"://(?P<value>[\w-]{20,300})@",
        r"\b(?:Bearer|Basic|token) (?P<value>(?=[\w.~+/-]{0,80}[0-9=])[\w.~+/=-]{12,})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]+)",
        rf"<[\w.-]{{0,40}}?{_NAME}>(?P<value>[^<\n]{{1,500}})<",
        rf"""{_NAME}["']?(?:\]|:[ \t]?\w{{1,12}})?[ \t]{{0,40}}(?:=>|[:?]?=|:|[ \t]|["'],)[ \t]{{0,40}}"""
        r"""(?P<quote>["'])(?P<value>(?![\s,:)])(?:\\.|(?!(?P=quote))[^\\\n]){1,4000})(?P=quote)""",
        rf"""{_NAME}(?:=|[ \t]{{0,40}}(?:[:?]?=|:)[ \t]{{1,40}}(?=\S{{1,4000}}[ \t]{{0,40}}(?:$|\#)))"""
        r"""(?P<value>[^\s"'=]\S*)""",
        r"""(?:--(?:password|token|api-key)|^[ \t]{0,40}ENV \w{0,60}(?:password|secret|token|_key))"""
        r""" (?P<value>[^\s"'-]\S*)""",
    )
]
# A variable, a call, a version range (a dependency may be called jsonwebtoken) or a switch.
_HARMLESS = re.compile(
    r"""\$[{(]|\$[A-Z_]+\b|\{\{|<redacted>|[\[{(|]|[\w.]+[(\[].*[)\]][,;]?$|(?:[~^<>=]+\s?\d+|v?\d+\.[\dx*])|\*$
      |(?i:true|false|null|none|nil|yes|no|str|string|read|write|latest)[,;)]?$""",
    re.VERBOSE,
)
_VARIABLE = re.compile(
    r"(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|CREDENTIALS?)(?:_|$)", re.IGNORECASE
)


def holds_token(text: str) -> bool:
    """Whether it has a private key or a known service's token. A development password is neither."""
    return bool(_PRIVATE_KEY.search(text) or _TOKEN.search(text))


def _in_environment() -> set[str]:
    """The secrets among this process's variables. Commands inherit them, and may print any."""
    found = set()
    for name in filter(_VARIABLE.search, os.environ):
        value = os.environ[name].strip()
        # A password such as `postgres` is also a word that an error needs, and a path only says where a secret is.
        if len(value) >= 8 and (name.endswith(("API_KEY", "_TOKEN")) or not re.fullmatch(r"[a-z]{1,15}|/\S*", value)):
            found.add(value)
    return found


def redact(text: str, more: Iterable[str] = ()) -> str:
    """The text with private keys, tokens, passwords, the environment's secrets and `more` blanked, line for line."""
    for value in sorted(_in_environment().union(more), key=len, reverse=True):
        text = text.replace(value, REDACTED + "\n" * value.count("\n"))
    text = _PRIVATE_KEY.sub(lambda match: REDACTED + "\n" * match[0].count("\n"), text)
    text = _TOKEN.sub(REDACTED, text)
    for pattern in _IN_CONTEXT:
        text = pattern.sub(_blank_value, text)
    return text


def secrets_among(variables: Mapping[str, str], files: Iterable[Path]) -> set[str]:
    """The credentials in what the user passes to a command, so that they are known when printed alone."""
    texts = [f"{name}={value}" for name, value in variables.items()]
    for file in filter(os.path.isfile, files):
        with contextlib.suppress(OSError), file.open(encoding="utf-8", errors="replace") as opened:
            texts.append(opened.read(1 << 16))
    values = {match["value"] for text in texts for pattern in _IN_CONTEXT for match in pattern.finditer(text)}
    values.update(value for value in variables.values() if re.fullmatch(r"(?=.*\d)\w[\w+/=-]{15,}", value))
    return {value for value in values if not (_HARMLESS.match(value) or re.fullmatch(r".{0,7}|[a-z]{1,15}", value))}


def _blank_value(match: re.Match[str]) -> str:
    if _HARMLESS.match(match["value"]):
        return match[0]
    start, end = (offset - match.start() for offset in match.span("value"))
    return match[0][:start] + REDACTED + match[0][end:]
