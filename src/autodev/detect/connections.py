"""Connections to servers, as a URL, a set of variables, a section of the settings or a container describes them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from urllib.parse import unquote

from autodev.core.need import Evidence, Naming, Need
from autodev.detect.base import table
from autodev.detect.scripts.programs import IMAGE, image_name, server_version, services

LOOPBACK = "127.0.0.1"
LOCAL = ("localhost", LOOPBACK, "0.0.0.0", "[::1]", "::1", "")
URL = re.compile(
    r"(?<![\w+])(?P<engine>[a-z]\w{1,20})(?:\+\w{1,20})?://(?:(?P<user>[^\s:@/\"']{0,80})(?::(?P<password>[^\s@/\"']{0,120}))?@)?"
    r"(?P<host>[\w.-]{0,80}|\[::1\])(?::(?P<port>\d{2,5}))?(?:/(?P<database>[\w%.-]{0,80}))?(?![^\s\"'`?;,)<])"
)
GO_MYSQL = re.compile(
    r"\b(?P<user>\w{1,80})(?::(?P<password>[^\s@\"']{0,120}))?@tcp\((?P<host>[\w.-]+)(?::(?P<port>\d+))?\)/(?P<database>[\w-]*)"
)
NAME = re.compile(r"\w[\w-]{0,62}|/", re.ASCII)
PLACEHOLDER = re.compile(r"[$<>{}\0]|%\(|%[sdv]\b")
_OTHER_ENVIRONMENT = re.compile(r"(?ms)^([ \t]*)[\"']?(?:production|prod|staging)[\"']?\s*:.*?(?=^\1\S|\Z)")
_ENGINE = re.compile(r"(?i)(?<![a-z])(postgis|postgres|pg|mysql|mariadb|trilogy|sqlite|mssql|sqlserver|oracle)")


@dataclass
class Connection:
    """An empty `service` is whichever SQL server the project has. No `host` at all is a local one."""

    service: str = ""
    parts: dict[str, str] = field(default_factory=dict)  # by the names in `keys` of connections.toml
    variables: dict[str, str] = field(default_factory=dict)
    extension: str = ""

    @property
    def is_local(self) -> bool:
        host = self.parts.get("host", "")
        return host in LOCAL or host.startswith("/")

    @property
    def is_contained(self) -> bool:
        """Whether its host is named as a container is, such as `db`."""
        return not self.is_local and NAME.fullmatch(self.parts["host"]) is not None


def service_of(word: str) -> str:
    """The server that an engine or a URL's scheme stands for, or the word itself if it is none of them."""
    return services("names").get(word) or {"pg": "postgresql", "ecto": "postgresql"}.get(word, word)


def _on_port(port: str) -> str:
    return next((name for name, row in table("clients")["servers"].items() if row["port"] == port), "")


def with_defaults(text: str) -> str:
    """Settings as they stand on a developer's machine where no variable is set."""
    for pattern in table("connections")["fallbacks"]:
        text = re.sub(pattern, r"\1", text)
    return _OTHER_ENVIRONMENT.sub(lambda found: "\n" * found[0].count("\n"), text)


def in_urls(text: str) -> Iterator[Connection]:
    for found in (
        *(URL.finditer(text) if "://" in text else ()),
        *(GO_MYSQL.finditer(text) if "@tcp(" in text else ()),
    ):
        parts = {key: unquote(value) for key, value in found.groupdict().items() if value}
        engine = parts.pop("engine", "mysql")
        service = "ollama" if parts.get("port") == "11434" else service_of(engine)
        if service in table("clients")["servers"]:
            yield Connection(service, parts, extension=table("connections")["extensions"].get(engine, ""))


@cache
def _setting(part: str, bare: bool) -> re.Pattern[str]:
    value = r"""(?:"([^"\n]*)"|'([^'\n]*)'|(""" + (r"""[^\s;,"'#]+""" if bare else r"\d+\b") + "))"
    return re.compile(
        rf"""(?i)(?<![\w-])(?:{table("connections")["keys"][part]})["']?]?[ \t]*(?:=>|[:=])[ \t]*{value}"""
    )


def in_section(text: str, *, bare: bool, engine: str = "") -> Iterator[Connection]:
    """One for each database that it names."""
    found = {
        part: ["".join(groups) for groups in _setting(part, bare).findall(text)]
        for part in table("connections")["keys"]
    }
    found["host"] = [host for host in found["host"] if not PLACEHOLDER.search(host)]  # an unset variable
    urls = list(in_urls(text))
    parts = (urls[0].parts if urls else {}) | {part: values[0] for part, values in found.items() if values}
    named = _ENGINE.search(" ".join([*found["engine"], text.partition("\n")[0] if bare and "\n" in text else ""]))
    word = named[1].lower() if named else ""
    service = service_of(word) or (urls[0].service if urls else engine or _on_port(parts.get("port", "")))
    service = service or "postgresql" * bool(re.search(r"(?i)\bdbname=|\bhost=.*\busername=", text))
    extension = table("connections")["extensions"].get(word, "")
    for database in found["database"] or [parts.get("database", "")]:
        yield Connection(service, parts | {"database": database}, extension=extension)
    yield from (Connection(service_of(e[1].lower())) for e in map(_ENGINE.search, found["engine"][1:]) if e)


def in_variables(variables: Mapping[str, str]) -> Iterator[Connection]:
    """Each URL, and each group such as DB_HOST and DB_NAME. Variables that hold a placeholder are left out."""
    known = table("connections")
    groups: dict[str, Connection] = {}
    for name, value in variables.items():
        for connection in in_urls(value):
            connection.variables = {} if PLACEHOLDER.search(value) else {name: value}
            yield connection
        found = re.fullmatch(rf"((?:\w+_)??({'|'.join(known['prefixes'])}))_?(ROOT_)?(\w+)", name)
        part = found and next(
            (part for part, keys in known["keys"].items() if re.fullmatch(keys, found[4].lower())), ""
        )
        if found and part and "://" not in value and not PLACEHOLDER.search(value):
            group = groups.setdefault(found[1] + (found[3] or ""), Connection(known["prefixes"][found[2]]))
            group.parts |= ({"user": "root"} if found[3] else {}) | {part: "" if value == "null" else value}
            group.variables |= {name: value} if value not in ("", "null") else {}
    for group in groups.values():
        named = _ENGINE.search(group.parts.get("engine", ""))
        group.service = group.service or (
            service_of(named[1].lower()) if named else _on_port(group.parts.get("port", ""))
        )
        yield group


def in_container(image: str, variables: Mapping[str, str], ports: Sequence[str]) -> Iterator[Connection]:
    """What a server's image makes of its variables, and the port that it has on the host."""
    name = image_name(image)[0]
    if not (service := services("names").get(name)):
        return
    usual = table("clients")["servers"][service]["port"]
    published = (found[1] for port in ports if (found := re.search(rf"(?:^|:)(\d+):{usual}\b", port)))
    extension = table("connections")["extensions"].get(name, "")
    yield Connection(service, {"port": next(published, "")}, extension=extension)
    for each in in_variables(variables):
        yield Connection(service, {key: each.parts.get(key, "") for key in ("user", "password", "database")})


def started(words: Sequence[str]) -> tuple[str, dict[str, str], list[str]] | None:
    """The image, variables and ports, if the command runs a server in a container that the host can reach."""
    if words[0] not in ("docker", "podman") or "run" not in words[1:3]:
        return None
    line = " ".join(words)
    # An option's value may be named as the image is: `--name postgres`.
    images = (
        word
        for before, word in pairwise(words)
        if image_name(word)[0] in services("names") and not re.search(r"=|^/", word)
        if not re.fullmatch(r"--(?:name|hostname|network\S*|user|link|volume)|-[huv]", before)
    )
    ports = re.findall(r" (?:-[dit]*p|--publish)[ =]?(\S+)", line)
    image = next(images, None)
    if not image or not (ports or re.search(r"--net(?:work)?[ =]host", line)):
        return None
    return image, dict(re.findall(r" (?:-e|--env)[ =]?(\w+)=(\S*)", line)), ports


def started_in_ci(words: Sequence[str], evidence: Evidence, *, required: bool) -> Iterator[Need]:
    """The server that a command of a CI job starts, in a container or as the runner's own. `evidence` says where."""
    container = started(words)
    names = [container[0]] if container else words[1:] if words[0] in ("systemctl", "service") else []
    for name in names if container or "start" in names else ():
        if service := services("names").get(image_name(name)[0].removesuffix(".service").removesuffix("-server")):
            cited = replace(evidence, why=f"starts {name}{evidence.why}")
            details = in_container(*container) if container else ()
            options = [(k, v) for each in details for k, v in each.parts.items() if v and not PLACEHOLDER.search(v)]
            yield Need(Naming.SERVICE, service, cited, server_version(name), required, options=(*IMAGE, *options))
