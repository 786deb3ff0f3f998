"""What a name says of its value, and what a value says of itself."""

import re
from enum import Enum
from functools import lru_cache


class Hint(Enum):
    NONE = "says nothing"
    WEAK = "secret if the value looks made up, as `key` is"
    STRONG = "secret whatever the value, as `password` is"


# Every name that gives a hint holds one of these.
STEM = re.compile(
    r"pass|pw|secret|token|cred|key|auth|salt|pepper|psk|pat(?![a-z])|pin(?![a-z])|cookie|session|sig|dsn|webhook"
    r"|mnemonic|seed|login|licen[cs]e|hmac",
    re.IGNORECASE,
)
_STRONG = re.compile(
    r"""(?:pass(?:word|wd|phrase|code)|(?:[a-z]_|db|store|key|require|ssh|root|admin|user|smtp)pass|(?<!old)\Bpwd
        |(?:[a-z]_|db|root|bind)pw|secret|token|credentials?|mnemonic|seed_phrase|_salt|_pepper|psk|_auth|masterauth|auth_ident
        |(?:api|app|access|private|auth|account|signing|encryption|license|master|client|deploy)_?key
       )(?:_?(?:key|base|value|b64|base64|hex|confirm(?:ation)?|hash|\d+))*$""",
    re.VERBOSE,
)
_WEAK = re.compile(
    r"""pass(?:word|wd|phrase)|secret|(?:^|_)(?:pass|pw|pwd|tokens?|creds?|credentials?|keys?|auth|authorization|salt
        |pepper|pat|pin|cookie|hmac)(?:_|$)|(?:^|_)(?:session(?:_?id)?|sig|signature|dsn|webhook|login)$|[a-z]key$""",
    re.VERBOSE,
)
# Names of something about a secret, and keys that open nothing.
_ABOUT = re.compile(
    r"""_(?:file|path|dir|url|uri|endpoint|host|port|name|user|username|env|var|type|length|size|version|ttl|timeout
        |expiry|method|mode|algorithm|alg|format|header|field|label|prefix|regex|pattern|command|cmd|ref|class|error
        |provider|backend|plugin|encoding|encryption)s?$
      |(?:^|_)(?:cache|restore|primary|foreign|sort|partition|public|pub|hot|short|translation|project|group)_?keys?$
      |^(?:id_token|persist_credentials|pass_?env|cancellation_token|nopasswd)$""",
    re.VERBOSE,
)
# A variable, a version (a dependency may be called jsonwebtoken), a place, a type, a switch or a complaint.
_HARMLESS = re.compile(
    r"""\$[{(]|\$(?:[A-Z_][A-Z_0-9]*|[a-z_]+|\d)(?![\w$])|\$env:|\{\{|\#\{|<%|%\(?\w+[%)]|\{\w*\}$|<[\w -]+>
      |(?:[~^<>=!]+\s?v?\d+(?:\.[\dx*]+)*|v?\d+(?:\.[\dx*]+)+)(?:[-+.]?(?:[a-z]{1,8}\.?\d*))?(?:$|[\s,;)])
      |(?:workspace|npm|file|link|catalog|github):|[a-z][\w+:]{1,20}://|(?:\.{1,2}|~)/|/(?:[a-z.]+/)+[\w.-]*$|\W*$
      |(?:self|this|process|os|env|var|local|args|opts|options|config|settings|secrets|params|req|request|github)\.\w
      |(?i:true|false|null|none|nil|undefined|yes|no|on|off|str|string|bytes|int|bool|boolean|read|write|latest|inherit
        |required|optional|SecretStr|expired|invalid|incorrect|failed|mismatch|changed)[,;)]*$
      |(?i:unbound\ variable|(?:is\ |parameter\ |command\ )?not\ (?:set|found|defined)|no\ such|(?:field|is)\ required
        |must\ be|missing|parameter\ null|permission\ denied)""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def hint(name: str) -> Hint:
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name.lstrip("-.:"))).lower()
    if _ABOUT.search(words):
        return Hint.NONE
    if _STRONG.search(words) or name in ("Pwd", "pwd") or (name.isupper() and re.search(r"._key$", words)):
        return Hint.STRONG
    return Hint.WEAK if _WEAK.search(words) else Hint.NONE


def is_harmless(value: str) -> bool:
    return _HARMLESS.match(value[:300]) is not None


def looks_made_up(value: str) -> bool:
    """Unlike a word, a variable's name, a file's name, or words and numbers with dashes between them."""
    value = value[:300]
    plain = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|(?:(?:[A-Za-z]++\d{0,3}|\d{1,4})[-_./:]++)+(?:[A-Za-z]++\d?|\d{1,3})"
    if len(value) < 6 or is_harmless(value) or re.search(r"\s", value) or re.fullmatch(plain, value):
        return False
    if re.fullmatch(r"(?i:sha|md|[hre]s|aes|base|utf|oauth|ed|x|u?int|float)\d+", value):
        return False
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]|(?:[a-z][A-Z]{1,2}[a-z]?){4}", value))


def is_secret_value(given: Hint, value: str) -> bool:
    return not is_harmless(value) if given is Hint.STRONG else given is Hint.WEAK and looks_made_up(value)
