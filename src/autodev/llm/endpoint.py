"""Where the model servers are, as the environment says."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from autodev.core.errors import InputError
from autodev.system.secrets import REDACTED, redact

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_PREFIX = "openai:"


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)  # may hold a user name and password
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def encrypted(self) -> bool:
        return self.url.startswith("https:")

    @property
    def local(self) -> bool:
        name = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost"
        return address.is_loopback or address.is_unspecified

    def quote(self, said: object) -> str:
        """A server's or a library's words, fit to show: one short line, and no key even where it was echoed."""
        text = str(said)
        for secret in (self.key, urlsplit(self.url).password or ""):
            if len(secret) >= 8:
                text = text.replace(secret, REDACTED)
            elif len(secret) >= 4 and not secret.isalpha():  # `x`, `none` and `ollama` stand in for a key
                text = re.sub(rf"(?<![\w.-]){re.escape(secret)}(?![\w-])", REDACTED, text)
        text = " ".join(redact(text[:4000]).split())
        return "".join(filter(str.isprintable, text))[:300].rstrip(".") or "no reason given"


def ollama_endpoint(host: str = "") -> Endpoint:
    """`host`, else OLLAMA_HOST, as Ollama reads it: `h` means port 11434, but `http://h` means 80."""
    value = host.strip().strip("\"'") or _variable("OLLAMA_HOST")
    try:
        parts = urlsplit(value if "://" in value else f"http://{value}")
        port = parts.port or ({"http": 80, "https": 443}[parts.scheme] if "://" in value else 11434)
        if parts.scheme not in ("http", "https") or " " in value or not value.isprintable():
            raise ValueError
    except (ValueError, KeyError):
        raise InputError("OLLAMA_HOST is not an address. Set it to something like 127.0.0.1:11434.") from None
    name = parts.hostname or "127.0.0.1"
    user, at, _ = parts.netloc.rpartition("@")
    path = parts.path.rstrip("/").removesuffix("/v1").removesuffix("/api")
    url = f"{parts.scheme}://{user}{at}{f'[{name}]' if ':' in name else name}:{port}{path}"
    return Endpoint(url, _key("OLLAMA_API_KEY"))


def openai_endpoint() -> Endpoint:
    url = _variable("OPENAI_BASE_URL") or OPENAI_URL
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise InputError("OPENAI_BASE_URL is not an address. Set it to something like http://127.0.0.1:8080/v1.")
    return Endpoint(url.rstrip("/"), _key("OPENAI_API_KEY"))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip().strip("\"'").strip()


def _key(name: str) -> str:
    key = _variable(name)
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds characters that no key has. Copy the key again.")
    return key
