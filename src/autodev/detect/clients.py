"""Whether a project that has a server's client expects that server on the developer's machine."""

import re
from weakref import WeakKeyDictionary

from autodev.detect.base import table
from autodev.detect.scope import is_aside
from autodev.project.view import File, Project

MAX_FILES = 120
MAX_BYTES = 100_000
SQL = {"postgresql", "mysql"}
COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*|;|<!--).*", re.MULTILINE)
ELSEWHERE = re.compile(r"prod|staging|docker|deploy|helm|k8s", re.IGNORECASE)

_answers: WeakKeyDictionary[Project, dict[str, str]] = WeakKeyDictionary()


def local_server(project: Project, service: str) -> str | None:
    """The file and line where the development or test settings point at a local server of this kind."""
    if project not in _answers:
        _answers[project] = _search(project)
    return _answers[project].get(service)


def _settings_files(project: Project) -> list[File]:
    known = table("clients")
    paths = project.find(*known["settings"].split())
    in_folder = re.compile(known["settings-folders"])
    paths += [path for path in project.paths if in_folder.search(path)]
    own = (path for path in dict.fromkeys(paths) if not is_aside(path.replace("/resources/", "/")))
    return [project.file(path) for path in own if not ELSEWHERE.search(path)][:MAX_FILES]


def _search(project: Project) -> dict[str, str]:
    known = table("clients")
    places: dict[str, str] = {}
    chosen: dict[str, str] = {}
    embedded = False
    for file in _settings_files(project):
        text = COMMENT.sub("", file.text[:MAX_BYTES]).lower()
        if not chosen and (match := re.search(known["choice"], text)):
            chosen[known["drivers"].get(match[1], match[1])] = _place(file, match)
        if file.name == "database.php":
            continue  # it describes every connection that the framework knows, used or not
        embedded = embedded or re.search(known["embedded"], text) is not None
        for service, server in known["servers"].items():
            if service in places or not any(word in text for word in server["words"]):
                continue
            if match := re.search("|".join(server["local"]).replace("HOST", known["host"]), text):
                places[service] = _place(file, match)
    # A project that can run on SQLite, or has a choice of SQL servers, needs no one of them until it picks one.
    if chosen or embedded or places.keys() >= SQL:
        places = {service: place for service, place in places.items() if service not in SQL}
    return places | chosen


def _place(file: File, match: re.Match[str]) -> str:
    line = match.string.count("\n", 0, match.start()) + 1
    return f"{file.path}:{line}"
