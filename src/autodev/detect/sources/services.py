"""Local servers that the project's configuration expects, and those that a compose file supplies."""

import re
from collections.abc import Iterator

from autodev.core.need import Detected, Naming, Need, Supplied, Weight
from autodev.core.service import Detail
from autodev.detect.base import detector, table
from autodev.detect.clients import SQL, local_server, settings_sections
from autodev.detect.limits import first, source_text
from autodev.detect.published import containers
from autodev.detect.scope import is_aside, own, source_files
from autodev.detect.scripts.programs import IMAGE, image_name, server_version, services
from autodev.detect.scripts.shell import read
from autodev.project.view import File, Project

COMPOSE = ("docker-compose*.yml", "docker-compose*.yaml", "compose*.yml", "compose*.yaml")
ENV_EXAMPLES = (".env.example", ".env.sample", ".env.template", ".env.dist", "env.example", "env.sample")
LOCAL = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])"
URL = re.compile(rf"=\s*[\"']?(?:jdbc:)?([a-z0-9]+)(?:\+\w+)?://(?:[^\s@/]*@)?(?:{LOCAL}|/)")
SETTING = re.compile(r"(?:DB|DATABASE)_(?:CONNECTION|ADAPTER|ENGINE|DRIVER|TYPE|CLIENT)\s*=\s*[\"']?(\w+)")


@detector
def detect(project: Project) -> Iterator[Detected]:
    for path in project.find(*COMPOSE):
        if (path.startswith(".docker/") or not is_aside(path)) and "prod" not in path:
            yield from _compose(project.file(path))
    for file in own(project, "Procfile", "Procfile.dev", "supervisord.conf", "process-compose.y*ml"):
        yield from _processes(file)
    yield from _settings(project)
    yield from _built_in(project)
    for file in own(project, *ENV_EXAMPLES):
        yield from _environment(file)
    for file, line, (image, _, _) in containers(project):
        service = services("names")[image_name(image)[0]]
        evidence = file.cite(f"starts {image}", line, Weight.HINT)
        # Settings often leave the engine unsaid, where the project has only one.
        unsaid = (e for _, e in settings_sections(project) if not e.service and e.is_local and "host" in e.parts)
        expected = local_server(project, service) is not None or (service in SQL and any(unsaid))
        yield Need(Naming.SERVICE, service, evidence, server_version(image), expected, options=IMAGE)


def _settings(project: Project) -> Iterator[Need]:
    """Decisive files choose the database if they agree. Any other counts unless the project can do without."""
    found = settings_sections(project)
    for evidence, each in {evidence: each for evidence, each in found if each.service in SQL}.items():
        if evidence.weight > Weight.HINT:
            rivals = [other for place, other in found if place.weight > Weight.HINT and other.service]
            required = all(other.service == each.service for other in rivals)
        else:
            required = each.is_local and local_server(project, each.service) is not None
        file = project.file(evidence.file)
        yield _need(file, each.service, f"keeps its data in {each.service}", evidence.line or 1, required)


def _built_in(project: Project) -> Iterator[Need]:
    """With no manifest this is an application, and the only database that its code can talk to is required."""
    known = table("clients")["built-in"]
    files = (
        []
        if project.find("pom.xml", "build.gradle*") or project.file("composer.json")
        else source_files(project, known["suffixes"])
    )
    calls: dict[str, tuple[File, int]] = {}
    for file in files:
        text = source_text(file)
        for service in sorted({*SQL, "sqlite"} - calls.keys()):
            if call := re.search(known[service], text):
                calls[service] = file, file.line_of(call)
    for service in sorted(SQL & calls.keys()):
        file, line = calls[service]
        yield _need(
            file, service, f"connects to {service}", line, len(calls) == 1 or bool(local_server(project, service))
        )


def _need(file: File, service: str, why: str, line: int, required: bool = True) -> Need:
    return Need(Naming.SERVICE, service, file.cite(why, line, Weight.HINT), required=required)


def _compose(file: File) -> Iterator[Detected]:
    """A server that publishes no port serves only the other containers, and not a dev shell."""
    for name, entry in file.yaml()["services"].entries.items():
        image, known = entry["image"].text, services("names")
        if not (service := known.get(image_name(re.sub(r"\$\{\w+:?-", "", image))[0]) or known.get(name)):
            continue
        evidence = file.cite(f"starts {image or service}", image or name, Weight.HINT)
        options = (*IMAGE, (Detail.SUPPLIED, "true"))
        yield Need(Naming.SERVICE, service, evidence, server_version(image), required=False, options=options)
        if entry["ports"] or entry["network_mode"].text == "host":
            evidence = file.cite(f"starts {service}", image or name, Weight.HINT)
            for each in ("redis", "valkey") if service in ("redis", "valkey") else (service,):
                yield Supplied(Naming.SERVICE, each, evidence)


def _processes(file: File) -> Iterator[Need]:
    for number, line in enumerate(first(file, file.text.splitlines(), 2000, "lines"), 1):
        if entry := re.match(r"\s*[\w-]+\s*[:=]\s*[\"']?(.*)", line):
            for call in read(entry[1].rstrip("\"'")).calls:
                command = call.words[0].rpartition("/")[2]
                if (service := services("commands").get(command)) and not re.match(r"\s*(?:user|name)\b", line):
                    yield _need(file, service, f"starts {command}", number)


def _environment(file: File) -> Iterator[Need]:
    for number, line in enumerate(first(file, file.text.splitlines(), 20_000, "lines"), 1):
        if line.lstrip().startswith("#"):
            continue
        found = URL.search(line[:1000]) or SETTING.search(line[:1000])
        service = services("names").get(found[1]) if found else None
        if re.search(rf"{LOCAL}:11434", line):
            service = "ollama"
        if service:
            yield _need(file, service, f"points at a local {service} server", number)
