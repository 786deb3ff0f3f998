"""Secrets that are known by their own shape, whatever stands around them."""

import importlib
import logging
import re
import warnings
from collections.abc import Iterator
from functools import cache

from autodev.system.secrets import Span

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{0,60}-----|\Z)", re.DOTALL
)
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        (?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|gsk_|dop_v1_|dckr_pat_|rubygems_|shpat_|whsec_|xox[abeprs]-|xapp-
           |[sr]k_(?:live|test)_|sk-|pypi-Ag|hvs\.|ya29\.|AGE-SECRET-KEY-)(?=[\w-]{0,80}[0-9A-Z])[\w-]{16,}
      | (?:AKIA|ASIA)[0-9A-Z]{16} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
# Those of detect-secrets' detectors that know a token alone. Only their patterns are used: nothing is verified online.
DETECTORS = {
    "artifactory": "ArtifactoryDetector",
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
# Some of those patterns take quadratic time, so they see one word at a time, of a bounded length.
_WORD = re.compile(r"[\w.:-]{20,300}", re.ASCII)
_BASE64 = re.compile(r"[\w+/-]{20,}+={0,2}", re.ASCII)
# Checksums, public keys, a binary cache's among them, and the symbols in a linker's errors.
_PUBLIC = re.compile(r"(?i:sha\d|hash|sum\b|integrity|digest|public)|[h-]1:|ssh-(?:rsa|ed)|\b_+[ZR]|/nix/store/")


def certain(text: str) -> Iterator[Span]:
    return (match.span() for pattern in (_PRIVATE_KEY, _TOKEN) for match in pattern.finditer(text))


def likely(text: str, scanner: bool) -> Iterator[Span]:
    for word in _BASE64.finditer(text):
        before = text[max(word.start() - 30, 0) : word.start()].rpartition("\n")[2]
        if _is_random(word[0]) and not _PUBLIC.search(before + word[0][:12]):
            yield word.span()
    for word in _WORD.finditer(text) if scanner else ():
        if re.search(r"[^\W_]{12}", word[0]) and re.search(r"\d", word[0]):
            found = (match for pattern in _scanners_patterns() for match in pattern.finditer(word[0]))
            yield from ((word.start() + match.start(), word.end()) for match in found)


def _is_random(word: str) -> bool:
    """Both cases and digits in one long run, and little that reads as words. Hex is more often a checksum."""
    runs = re.findall(r"[A-Za-z0-9+]{16,}", word)
    mixed = any(all(len(re.findall(kind, run)) >= 2 for kind in ("[a-z]+", "[A-Z]+", "[0-9]")) for run in runs)
    return mixed and sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", word))) < 0.45 * len(word)


@cache
def _scanners_patterns() -> list[re.Pattern[str]]:
    shown = warnings.showwarning
    modules = {name: importlib.import_module(f"detect_secrets.plugins.{name}") for name in DETECTORS}
    if warnings.showwarning is not shown:  # its import diverts the whole program's warnings
        logging.captureWarnings(False)
    return [pattern for name, module in modules.items() for pattern in getattr(module, DETECTORS[name]).denylist]
