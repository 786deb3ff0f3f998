"""What the detectors of languages with a package manager share: from a dependency to what it needs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from autodev.detect.base import table
from autodev.detect.clients import local_server
from autodev.detect.scope import is_aside
from autodev.needs import Evidence, Naming, Need, Platform, Supplied, Weight, from_specs
from autodev.project.view import File, Project
from autodev.versions import Constraint

# Folders that hold a project's chores and add-ons. The project builds without them.
SIDE = re.compile(
    r"""(?:^|/)(?:
        scripts?|tools?|tooling|hack|ci|utils?|misc|extras?|bindings?|deploy(?:ments?)?|infra|docker|release
      | experiment(?:s|al)|archived?|deprecated|legacy|old|android|ios|(?:[\w.]+[-_])?vscode(?:[-_]\w+)?
      | (?:sample|example|demo)s?[-_][\w-]+
    )/""",
    re.VERBOSE | re.IGNORECASE,
)
SOURCE_SUFFIXES = (
    "c cc cpp cxx clj cljs cr cs dart erl ex fs gleam go groovy hs java jl js jsx kt lua mjs ml nim php pl py R rb rs "
    "scala sh sv swift tex ts tsx v vhd vue zig"
)


def is_side(file: File) -> bool:
    return SIDE.search(file.path) is not None


def sources(project: Project, suffixes: str, below: str = "") -> list[str]:
    """The project's own source files with these space-separated suffixes."""
    paths = project.find(*(f"*.{suffix}" for suffix in suffixes.split()))
    prefix = f"{below}/" if below else ""
    return [path for path in paths if path.startswith(prefix) and not is_aside(path[len(prefix) :])]


def mainly(project: Project, suffixes: str) -> bool:
    """Whether at least a third of the project's source files have these suffixes."""
    count = len(sources(project, suffixes))
    return count > 0 and count * 3 >= len(sources(project, SOURCE_SUFFIXES))


def upwards(file: File, *names: str) -> Iterator[File]:
    """The files of these names in a file's folder and each folder above it, nearest first."""
    parts = file.folder.split("/") if file.folder else []
    for depth in range(len(parts), -1, -1):
        yield from filter(None, (file.project.file("/".join([*parts[:depth], name])) for name in names))


def pin_weight(file: File) -> Weight:
    """The pin file at the top speaks for the whole project, and a nested one for its part."""
    return Weight.MANIFEST if file.folder else Weight.PIN_FILE


def first_line(file: File) -> str:
    return next((line for raw in file.text.splitlines() if (line := raw.partition("#")[0].strip())), "")


def constraint(file: File, what: str, text: str, *grammars: Callable[[str], Constraint | None]) -> Constraint | None:
    """`text` read by the first grammar that takes it. What none can read gives a warning."""
    text = text.strip()
    if text in ("", "*", "x", "latest"):
        return None
    readable = text.isascii() and len(text) < 200
    found = next(filter(None, (grammar(text) for grammar in grammars)), None) if readable else None
    if not found:
        file.warn(
            f"gives the {what} version as {text[:60]!r}, which is not understood. It is ignored", file.line_of(text)
        )
    return found


def implied(
    file: File, specs: str, evidence: Evidence, *, required: bool = True, platform: Platform | None = None
) -> Iterator[Need]:
    """The needs in a table's entry. A client's server is required only if the project expects it on this machine."""
    for need in from_specs(specs, evidence, required=required, platform=platform):
        if need.naming is Naming.SERVICE and need.required:
            place = local_server(file.project, need.name)
            why = f"{evidence.why}, and {place} expects a local server" if place else evidence.why
            need = replace(need, required=place is not None, evidence=replace(evidence, why=why))
        yield need


def model_server(file: File, packages: Iterable[str]) -> Iterator[Need]:
    """Ollama's clients talk to this machine by default, so it is required unless the project has other providers."""
    names = list(packages)
    if client := next((name for name in names if re.search(r"(?<![a-z])ollama(?![a-z])", name)), None):
        others = any(re.search(table("clients")["model-providers"], name) for name in names)
        yield Need(Naming.SERVICE, "ollama", file.cite(f"depends on {client}", client), required=not others)


def supplied(file: File, packages: Iterable[str], commands: dict[str, str]) -> Iterator[Supplied]:
    """The commands that these packages install: those in `commands`, or else the package's own name."""
    namesakes = table("clients")["namesakes"].split()
    evidence = file.cite("installs it")
    for package in dict.fromkeys(packages):
        for command in commands.get(package, "" if package in namesakes else package).split():
            yield Supplied(Naming.COMMAND, command, evidence)


def reachable(graph: dict[str, list[str]], start: Iterable[str]) -> dict[str, str]:
    """Every package that `start` leads to, with the starting package that leads to it."""
    found = {name: name for name in start}
    queue = list(found)
    for name in queue:
        for dependency in graph.get(name, ()):
            if dependency not in found:
                found[dependency] = found[name]
                queue.append(dependency)
    return found
