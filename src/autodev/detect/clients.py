"""Whether a project that has a server's client expects that server on the developer's machine."""

import re
from collections.abc import Iterator
from functools import cache
from weakref import WeakKeyDictionary

from autodev.core.need import Evidence, Weight
from autodev.detect.base import table
from autodev.detect.connections import Connection, in_section, with_defaults
from autodev.detect.limits import MAX_SOURCES, first, first_files, source_text
from autodev.detect.scope import SIDE, SOURCES, TESTS, is_aside, is_test, source_paths
from autodev.project.view import File, Project

MAX_SETTINGS = 200_000  # characters
MAX_SECTIONS = 100  # in one file
SQL = {"postgresql", "mysql"}
COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*|;|<!--|-- ).*", re.MULTILINE)
ELSEWHERE = re.compile(r"prod|staging|docker|deploy|helm|k8s", re.IGNORECASE)
DEVELOPMENT = re.compile(r"(?:^|/)(?:(?:dev|test)\.\w+|appsettings\.(?:Dev|Test)\w*\.json)$")

_answers: WeakKeyDictionary[Project, dict[str, str]] = WeakKeyDictionary()
_coded: WeakKeyDictionary[Project, dict[str, str]] = WeakKeyDictionary()
_sections: WeakKeyDictionary[Project, list[tuple[Evidence, Connection]]] = WeakKeyDictionary()


def local_server(project: Project, service: str) -> str | None:
    """The file and line where the settings, the tests or else the code point at a local server of this kind."""
    if project not in _answers:
        _answers[project] = _in_tests(project) | _in_settings(project)
    return _answers[project].get(service) or (_in_code(project).get(service) if _is_open(project, service) else None)


def _is_open(project: Project, service: str) -> bool:
    """Whether the settings leave it to the code to say. Of SQL databases, any word of theirs is the last."""
    return service not in SQL or not (SQL | {"sqlite"}) & _answers[project].keys()


def _in_code(project: Project) -> dict[str, str]:
    """Small applications connect where they start, or leave the address to their Makefile or README."""
    if project not in _coded:
        known = table("clients")
        paths = [*source_paths(project, SOURCES), *project.find(*known["beside-code"].split())]
        paths = [path for path in paths if not (is_test(path) or SIDE.search(path) or ELSEWHERE.search(path))]
        paths = [path for path in paths if not re.search(known["every-connection"], path)]
        places: dict[str, str] = {}
        opened: dict[str, str] = {}
        embedded = hosted = False
        for file, text in _texts(project, paths, *known["hosts"], *known["marks"].split()):
            text = text.lower()
            embedded = embedded or re.search(known["embedded"], text) is not None
            hosted = hosted or re.search(known["hosted"], text) is not None
            places = _servers(file, text, "code") | places
            for service, server in known["servers"].items():
                if "opens" in server and (match := re.search(server["opens"], text)):
                    opened.setdefault(service, _place(file, match))
        places = places if hosted else opened | places
        choice = embedded or places.keys() >= SQL
        _coded[project] = {service: place for service, place in places.items() if not (choice and service in SQL)}
    return _coded[project]


def own_paths(project: Project, paths: list[str]) -> list[str]:
    """Without those of examples and fixtures. Resources, where the JVM keeps settings and migrations, count."""
    return [e for e in dict.fromkeys(paths) if not is_aside(re.sub(r"\bresources/|__tests__/", "", e), project)]


def _texts(project: Project, paths: list[str], *marks: str) -> Iterator[tuple[File, str]]:
    """Each of the project's own files that holds one of the marks, with no comments."""
    for file in first_files([project.file(path) for path in own_paths(project, paths)], MAX_SOURCES):
        text = source_text(file)
        if not marks or any(map(text.lower().__contains__, marks)):
            yield file, COMMENT.sub("", text)


def _in_tests(project: Project) -> dict[str, str]:
    kinds = {*SOURCES.split(), *table("clients")["test-settings"].split()}
    paths = [path for path in project.paths if is_test(path) and path.rpartition(".")[2] in kinds]
    paths += filter(DEVELOPMENT.search, project.paths)
    places: dict[str, str] = {}
    for file, text in _texts(project, paths, *table("clients")["hosts"]):
        places = _servers(file, text.lower(), "tests") | places
    return places


def settings_files(project: Project) -> list[File]:
    """The files that may hold development and test settings."""
    return [project.file(path) for path in own_paths(project, _settings_paths(project))]


def settings_sections(project: Project) -> list[tuple[Evidence, Connection]]:
    """The connections that settings give in parts. Evidence of more weight than a hint is from a decisive file."""
    if project not in _sections:
        _sections[project] = list(_read_sections(project))
    return _sections[project]


def _read_sections(project: Project) -> Iterator[tuple[Evidence, Connection]]:
    for row in table("connections")["settings"]:
        paths = [path for path in project.find(*row["files"].split()) if not ELSEWHERE.search(path)]
        for file, text in _texts(project, paths, row.get("mark", "")):
            other = row.get("unless")
            engine = other["engine"] if other and other["has"] in file.beside(other["file"]).text else row.get("engine")
            text = with_defaults(first(file, text, MAX_SETTINGS))
            for section in first(file, list(re.finditer(row["section"], text)), MAX_SECTIONS, "database settings"):
                weight = Weight.MANIFEST if row.get("decisive") and not TESTS.search(file.path) else Weight.HINT
                evidence = file.cite("", text.count("\n", 0, section.start()) + 1, weight)
                for each in in_section(section[0], bare=row.get("bare", False), engine=engine or ""):
                    yield evidence, each


def _settings_paths(project: Project) -> list[str]:
    known = table("clients")
    folders = filter(re.compile(known["settings-folders"]).search, project.paths)
    return [path for path in (*project.find(*known["settings"].split()), *folders) if not ELSEWHERE.search(path)]


def _in_settings(project: Project) -> dict[str, str]:
    known = table("clients")
    places: dict[str, str] = {}
    chosen: dict[str, str] = {}
    embedded = False
    for file, text in _texts(project, _settings_paths(project)):
        text = text.lower()
        if not chosen and (match := re.search(known["choice"], text)):
            chosen[known["drivers"].get(match[1], match[1])] = _place(file, match)
        if not re.search(known["every-connection"], file.path):
            embedded = embedded or re.search(known["embedded"], text) is not None
            places = _servers(file, text, "settings") | places
    for evidence, each in settings_sections(project):
        embedded = embedded or each.service == "sqlite"
        if each.service in SQL and each.is_local and "host" in each.parts:
            places.setdefault(each.service, evidence.place)
    # A project that can run on SQLite, or has a choice of SQL servers, needs no one of them until it picks one.
    if chosen or embedded or places.keys() >= SQL:
        places = {service: place for service, place in places.items() if service not in SQL} | {"sqlite": ""}
    return places | chosen


def _servers(file: File, text: str, kind: str) -> dict[str, str]:
    return {
        service: _place(file, match)
        for service, server in table("clients")["servers"].items()
        if any(word in text for word in (*server["words"], server["port"]))
        if (match := _pattern(service, kind).search(text))
    }


@cache
def _pattern(service: str, kind: str) -> re.Pattern[str]:
    known = table("clients")
    server = known["servers"][service]
    pattern = "|".join([*known["addresses"], *server.get("addresses", ()), *server.get(kind, ())])
    parts = {"HOST": _either(known["hosts"]), "PORT": server["port"], "NAME": _either(server["words"])}
    return re.compile(re.sub("HOST|PORT|NAME", lambda word: parts[word[0]], pattern))


def _either(words: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})"


def _place(file: File, match: re.Match[str]) -> str:
    line = match.string.count("\n", 0, match.end()) + 1
    return f"{file.path}:{line}"
