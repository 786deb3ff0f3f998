"""Credentials. Files that hold them are never read or copied; those inside other text are blanked by `redact`.

The modules beside this one each find spans of one kind. They load when there is first a text to blank. Every pattern
in them is anchored or bounded, so that the time stays in proportion to the text.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

Span = tuple[int, int]

REDACTED = "<redacted>"
SECRET = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-](?!(?:.*[._-])?(?:example|sample|template|dist)$)[^/]+)? | [^/]+\.env | \.envrc\.(?:local|private)
      | \.npmrc | \.pypirc | [._]netrc | \.pgpass | \.my\.cnf | \.git-credentials | \.htpasswd | \.dockercfg
      | \.s3cfg | \.boto | \.terraformrc | kubeconfig | \.(?:bash|zsh|python|psql|mysql)_history | [^/]+\.tfvars\.json
      | \.dev\.vars | \.vault-token | auth\.json | \.?credentials | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
      | \.?(?:secrets?|credentials|service[-_]?account[^/]*|client_secret[^/]*)\.(?:json|ya?ml|toml|ini|txt|xml)
      | [^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | (?:\.ssh|\.aws|\.gnupg|\.kube|\.secrets)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_VARIABLE = re.compile(
    r"(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|CREDENTIALS?)(?:_|$)", re.IGNORECASE
)


def is_secret(path: str) -> bool:
    return SECRET.search(path) is not None


def holds_token(text: str) -> bool:
    """Whether it has a private key or a known service's token. A development password is neither."""
    from autodev.system.secrets import shapes

    return any(shapes.certain(text))


def redact(text: str, more: Iterable[str] = (), *, path: str = "", scanner: bool = True) -> str:
    """The text with private keys, tokens, passwords, the environment's secrets and `more` blanked, line for line.

    `path` is the file that the text is from: of one that exists to hold settings, only the keys are left.
    Without `scanner`, detect-secrets is not loaded. That is for text that stays on this machine.
    """
    from autodev.system.secrets import settings, shapes

    spans = [*_in_context(text), *shapes.certain(text), *shapes.likely(text, scanner), *settings.values(path, text)]
    for value in _in_environment().union(filter(None, more)):
        spans += (match.span() for match in re.finditer(re.escape(value), text))
    parts, done = [], 0
    for start, end in _merged(spans):
        # The indentation stays, as it tells what the following lines belong to.
        parts += [text[done:start], re.sub(r"\S(?:[^\n]*\S)?", REDACTED, text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def secrets_among(variables: Mapping[str, str], files: Iterable[Path]) -> set[str]:
    """The credentials in what the user passes to a command, so that they are known when printed alone."""
    texts = [f"{name}={value}" for name, value in variables.items()]
    for file in filter(os.path.isfile, files):
        with contextlib.suppress(OSError), file.open(encoding="utf-8", errors="replace") as opened:
            texts.append(opened.read(1 << 16))
    values = {text[start:end] for text in texts for start, end in _in_context(text)}
    values.update(value for value in variables.values() if re.fullmatch(r"(?=.*\d)\w[\w+/=-]{15,}", value))
    return {value for value in values if not re.fullmatch(r".{0,7}|[a-z]{1,15}", value)}


def _in_context(text: str) -> Iterator[Span]:
    from autodev.system.secrets import idioms, named

    yield from named.values(text)
    yield from idioms.values(text)


def _in_environment() -> set[str]:
    """The secrets among this process's variables. Commands inherit them, and may print any."""
    found = set()
    for name in filter(_VARIABLE.search, os.environ):
        value = os.environ[name].strip()
        # A password such as `postgres` is also a word that an error needs, and a path only says where a secret is.
        if len(value) >= 8 and (name.endswith(("API_KEY", "_TOKEN")) or not re.fullmatch(r"[a-z]{1,15}|/\S*", value)):
            found.add(value)
    return found


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
