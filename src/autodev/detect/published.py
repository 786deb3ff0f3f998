"""What the project publishes of its servers as development defaults: ports, accounts, databases and extensions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from autodev.core.need import Naming, Need
from autodev.core.service import Detail
from autodev.detect import connections
from autodev.detect.base import pattern, table
from autodev.detect.clients import COMMENT, SQL, own_paths, settings_files, settings_sections
from autodev.detect.connections import LOOPBACK, NAME, PLACEHOLDER, Connection, with_defaults
from autodev.detect.limits import MAX_SOURCES, first_files, source_text
from autodev.detect.scope import own
from autodev.detect.scripts.shell import read
from autodev.project.data import Data
from autodev.project.view import File, Project

Options = tuple[tuple[str, str], ...]
CI_FILE = re.compile(r"\.github/workflows/|\.circleci/|\.(?:travis|gitlab-ci)\.yml")
MAX_DEPTH = 6  # of a CI job's service, from the top of its file


def detailed(project: Project, needs: list[Need]) -> list[Need]:
    """The needs, where each for a server has that server's details as options, and the extensions of the migrations."""
    servers = [need for need in needs if need.naming is Naming.SERVICE]
    if not servers:
        return needs
    found = list(_connections(project, servers))
    overriding = own(project, *table("connections")["overriding"].split(), tests=True)
    kept = "".join(COMMENT.sub("", file.text) for file in overriding)
    names = {need.name for need in servers}
    options = {name: _options(name, found, kept) for name in names}
    result = [_with(need, options[need.name]) if need.naming is Naming.SERVICE else need for need in needs]
    return [*result, *(_extensions(project) if "postgresql" in names else ())]


def _with(need: Need, options: Options) -> Need:
    """What a need states itself comes first, unless that is only how CI starts an image."""
    return replace(need, options=(*options, *need.options) if need.values("image") else (*need.options, *options))


def example_variables(file: File) -> dict[str, str]:
    variables: dict[str, str] = {}
    lines = re.findall(r"""(?m)^[ \t]*(?:export )?(\w+) *= *(?:"(.*?)"|'(.*?)'|(\S*))""", file.text)
    for name, *value in lines:
        text = re.sub(r"\$\{?(\w+)\b(?!:)\}?", lambda found: variables.get(found[1], found[0]), "".join(value))
        variables[name] = with_defaults(text)[:1000]
    return variables


def containers(project: Project) -> Iterator[tuple[File, int, tuple[str, dict[str, str], list[str]]]]:
    """The servers that the project's scripts start with `docker run`, each with its file and line."""
    for file in first_files(own(project, "*.sh", "Makefile", "justfile", "Justfile", tests=True)):
        if re.search(r"(?:docker|podman) (?:container )?run", file.text) and _is_published(file.path):
            text = with_defaults(re.sub(r"(?m)^\t[@-]*", "", file.text))
            for call in read(text).calls:
                if container := connections.started(call.words):
                    yield file, call.line + 1, container


def _is_published(path: str) -> bool:
    return not pattern("connections", "private").search(path)


def _connections(project: Project, servers: list[Need]) -> Iterator[Connection]:
    """Those that a developer uses come before those of containers and CI."""
    for file in own(project, *table("connections")["examples"].split(), tests=True):
        if _is_published(file.path):
            yield from connections.in_variables(example_variables(file))
    settings = [each for evidence, each in settings_sections(project) if _is_published(evidence.file)]
    for file in settings_files(project):
        if _is_published(file.path) and not re.search(r"(?:^|\.)env\b", file.name):
            settings += connections.in_urls(with_defaults(COMMENT.sub("", source_text(file))))
    yield from (replace(each, parts=each.parts | {"configured": "true"}) for each in settings)
    for _, _, container in containers(project):
        yield from connections.in_container(*container)
    started = dict.fromkeys(e.evidence.file for e in servers if e.values("image") or CI_FILE.match(e.evidence.file))
    for file in sorted(map(project.file, started), key=lambda file: "compose" not in file.name):
        for each in _in_yaml(file.yaml(), MAX_DEPTH, set()) if file.name.endswith((".yml", ".yaml")) else ():
            # Rails takes DATABASE_URL for every environment, so the one that CI has for its tests would do harm.
            yield replace(each, variables={}) if project.find("database.yml") else each


def _in_yaml(data: Data, depth: int, seen: set[int]) -> Iterator[Connection]:
    """A compose file's or CI's servers, and the variables that anything else there is given."""
    given = data["env"] or data["environment"] or data["variables"]
    pairs = [(name, value.text) for name, value in given.entries.items()] or [
        e.partition("=")[::2] for e in given.texts
    ]
    variables = {name: with_defaults(value[:1000]) for name, value in pairs}
    ports = [with_defaults(each.text) or f"{each['published'].text}:{each['target'].text}" for each in data["ports"]]
    served = list(connections.in_container(with_defaults(data["image"].text[:1000]), variables, ports))
    yield from served or connections.in_variables(variables)
    children = list(data) if isinstance(data.value, list) else list(data.entries.values())
    for child in children if depth else ():
        if isinstance(child.value, dict | list) and id(child.value) not in seen:  # an alias repeats what was read
            seen.add(id(child.value))
            yield from _in_yaml(child, depth - 1, seen)


def _options(service: str, found: list[Connection], kept: str) -> Options:
    """`kept` is the text of the files in which tests set variables of their own."""
    names = {service, *["redis"] * (service == "valkey"), *[""] * (service in SQL)}
    ours = [each for each in found if each.service in names and (each.is_local or each.is_contained)]
    usual = table("clients")["servers"][service]["port"]
    # A container's name comes with the port inside it, which says nothing of the host's.
    ports = [each.parts["port"] for each in ours if each.is_local and each.parts.get("port", "").isdecimal()]
    port = next(iter(ports), usual)
    options: list[tuple[str, str]] = [(Detail.PORT, port)] * bool(ports)
    variables: dict[str, str] = {}
    for each in ours:
        options += _account(service, each.parts, dict.fromkeys(value for key, value in options if key == Detail.USER))
        if NAME.fullmatch(database := each.parts.get("database", "")):
            options.append((Detail.DATABASE, database))
        options += [(Detail.AVAILABLE, each.extension)] * bool(each.extension)
        options += [(Detail.CONFIGURED, "true")] * ("configured" in each.parts)
        variables = {name: _on_loopback(each, name, value, port) for name, value in each.variables.items()} | variables
    if any(re.search(rf"""\b{name}["']?(?:\s*=|, |" value|\]\s*\|\|=)""", kept) for name in variables):
        variables, options = {}, [*options, (Detail.CONFIGURED, "true")]
    options += [(Detail.VARIABLE, f"{name}={value}") for name, value in sorted(variables.items())]
    return tuple(each for at, each in enumerate(options) if each[0] == Detail.PASSWORD or each not in options[:at])


def _account(service: str, parts: Mapping[str, str], known: Mapping[str, Any]) -> Options:
    password = parts.get("password", "")
    user = parts.get("user") or "default" * bool(password and service in ("redis", "valkey"))
    if user in known or not NAME.fullmatch(user):
        return ()
    return ((Detail.USER, user), *[(Detail.PASSWORD, password)] * bool(password and not PLACEHOLDER.search(password)))


def _on_loopback(connection: Connection, name: str, value: str, port: str) -> str:
    """A variable's value, for the one server that the shell starts."""
    host, own_port = connection.parts.get("host", ""), connection.parts.get("port", "")
    local = host if host == "localhost" else LOOPBACK
    if value == host and re.search(r"(?:HOST|HOSTNAME|SERVER)$", name):
        return local
    if value == own_port and name.endswith("PORT"):
        return port
    address = re.escape(host) + (f":{own_port}" if own_port else "")
    return re.sub(rf"(?<=[/@(]){address}(?![\w:@.-])", f"{local}:{port}", value, count=1) if host else value


def _extensions(project: Project) -> Iterator[Need]:
    known = table("connections")["migrations"]
    suffixes, paths = tuple(f".{suffix}" for suffix in known["suffixes"].split()), re.compile(known["paths"])
    named = [path for path in project.paths if path.endswith(suffixes) and paths.search(path)]
    files = [project.file(path) for path in own_paths(project, named)]
    found: dict[tuple[str, str], Need] = {}
    for file in first_files(files, MAX_SOURCES):
        if "extension" in (text := source_text(file)).lower():
            text = COMMENT.sub("", text)
            for detail, match in ((detail, match) for detail, each in _statements() for match in each.finditer(text)):
                name = table("connections")["extensions"].get(match[1], match[1].lower())
                evidence = file.cite(f"creates the extension {name}", text.count("\n", 0, match.start()) + 1)
                need = Need(Naming.SERVICE, "postgresql", evidence, required=False, options=((detail, name),))
                found.setdefault((detail, name), need)
    return iter(found.values())


@cache
def _statements() -> list[tuple[Detail, re.Pattern[str]]]:
    known = table("connections")["migrations"]
    kinds = ((Detail.EXTENSION, known["repeatable"]), (Detail.AVAILABLE, known["once"]))
    return [(detail, re.compile(each)) for detail, patterns in kinds for each in patterns]
