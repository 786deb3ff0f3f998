"""Which manifests are the project's own build, and what their pins and dependencies imply."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from autodev.detect import clients
from autodev.detect.base import table, tool
from autodev.detect.scope import TESTS, is_aside, own
from autodev.needs import Evidence, Naming, Need, Weight, from_specs
from autodev.project.view import File, Project
from autodev.versions import Constraint

SOURCES = """c cc cpp cxx vala cs fs vb ex exs erl gleam hs ml zig jl R r lua pm pl nim cr dart swift elm tf tex typ
    v sv vhd vhdl py js jsx ts tsx vue svelte rs go java kt scala clj rb php f90 d adb lisp el sh"""
ROOT_MANIFESTS = re.compile(
    r"""package\.json | deno\.jsonc? | pyproject\.toml | setup\.py | requirements\.txt | Cargo\.toml | go\.(?:mod|work)
    | pom\.xml | (?:build|settings)\.gradle(?:\.kts)? | build\.(?:sbt|mill|zig) | deps\.edn | project\.clj | Gemfile
    | composer\.json | CMakeLists\.txt | meson\.build | configure\.ac | mix\.exs | rebar\.config | gleam\.toml
    | (?:stack|pubspec)\.yaml | cabal\.project | dune-project | Project\.toml | DESCRIPTION | shard\.yml
    | Package\.swift | Makefile\.PL | cpanfile | .+\.(?:slnx?|[cf]sproj|cabal|nimble|rockspec)""",
    re.VERBOSE,
)
# Folders for what ships beside the product: other languages' bindings, deployment and one-off tools.
SIDE = re.compile(
    r"(?:^|/)(?:bindings?|wrappers?|ports?|tools?|scripts?|misc|extras?|deploy\w*|ci|papers?|deps|ext)/", re.IGNORECASE
)
LOCAL_SERVERS = {
    "postgresql": r"postgres(?:ql)?://[^\s\"']{0,80}(?:localhost|127\.0\.0\.1)|[Hh]ost=localhost[^\n]{0,80}(?:5432|dbname|Database=)",
    "mysql": r"mysql://[^\s\"']{0,80}(?:localhost|127\.0\.0\.1)|localhost[^\n]{0,20}3306",
    "redis": r"(?:localhost|127\.0\.0\.1)[^\n]{0,20}6379|redis://(?:localhost|127\.0\.0\.1)",
    "mongodb": r"mongodb://[^\s\"']{0,80}(?:localhost|127\.0\.0\.1)",
    "rabbitmq": r"amqp://[^\s\"']{0,80}(?:localhost|127\.0\.0\.1)",
    "memcached": r"(?:localhost|127\.0\.0\.1)[^\n]{0,20}11211",
    "ollama": r"(?:localhost|127\.0\.0\.1):11434",
}
DEVELOPMENT = re.compile(
    r"(?:^|/)(?:[\w.]+\.Tests?/|(?:config/)?(?:dev|test)\.\w+$|appsettings\.(?:Dev|Test)\w*\.json$)"
)
MAX_SCANNED = 300


def sources(project: Project, extensions: str, *, tests: bool = True, limit: int = MAX_SCANNED) -> list[File]:
    return own(project, *(f"*.{extension}" for extension in extensions.split()), tests=tests)[:limit]


def share(project: Project, extensions: str) -> float:
    """The part of the project's own source files that has these extensions."""

    def total(names: str) -> int:
        return sum(not is_aside(path) for path in project.find(*(f"*.{name}" for name in names.split())))

    mine = total(extensions)
    return mine and mine / total(f"{SOURCES} {extensions}")


def root_manifests(project: Project) -> list[str]:
    return [path for path in project.paths[:500] if "/" not in path and ROOT_MANIFESTS.fullmatch(path)]


def weighed(project: Project, files: list[File], extensions: str) -> list[tuple[File, bool]]:
    """Each manifest, and whether the project's build depends on it.

    Beside another ecosystem's manifest, one counts only when a fair part of the code is in its language.
    """
    if not files:
        return []
    rivals = set(root_manifests(project)) - {file.path for file in files}
    part = share(project, extensions)
    at_root = any(not file.folder for file in files) and (not rivals or part >= 0.04 or not share(project, SOURCES))
    nested = at_root or part >= 0.1 or (not rivals and not share(project, "c cc cpp py sh"))
    return [
        (file, (part >= 0.5 and not at_root if SIDE.search(file.path) else nested) if file.folder else at_root)
        for file in files[:MAX_SCANNED]
    ]


def each(
    project: Project, files: list[File], extensions: str, read: Callable[[File], Iterable[Need]]
) -> Iterator[Need]:
    """What `read` finds in every manifest. One that is not the project's build gives optional needs with no version."""
    for file, required in weighed(project, files, extensions):
        yield from read(file) if required else optional(read(file))


def optional(needs: Iterable[Need]) -> Iterator[Need]:
    return (replace(need, required=False, version=None) for need in needs)


def guides(project: Project) -> list[File]:
    paths = project.find("README*", "[Rr]eadme*", "INSTALL*", "BUILD*.md", "CONTRIBUTING*", "HACKING*", "DEVELOP*")
    return [project.file(path) for path in paths if "/" not in path]


def count(files: Iterable[File], pattern: str) -> int:
    return sum(len(re.findall(pattern, file.text[:100_000])) for file in files)


def mentions(project: Project, pattern: str) -> int:
    """How strongly the project's instructions, and less so its CI, recommend a command."""
    workflows = [project.file(path) for path in project.find("*.yml", "*.yaml") if path.startswith(".")][:30]
    return min(count(guides(project), pattern), 3) * 2 + min(count(workflows, pattern), 3)


def bound(file: File, text: str, parse: Callable[[str], Constraint | None]) -> Constraint | None:
    """A version range, with a warning when there is one and it cannot be read."""
    version = parse(text) if text.strip() else None
    if version is None and text.strip() not in ("", "*", "any", "-any"):
        file.warn(
            f"asks for version {text.strip()[:40]!r}, which was not understood and is ignored", file.line_of(text)
        )
    return version


def pin_file(project: Project, name: str, command: str) -> Iterator[Need]:
    """A version manager's file, which holds one version."""
    file = project.file(name)
    if text := next(iter(file.text.split()), ""):
        version = bound(file, re.sub(r"^[A-Za-z-]+(?=\d)", "", text), Constraint.pinned)
        yield tool(command, file.cite(f"pins {command} {text[:40]}", weight=Weight.PIN_FILE), version, required=False)


def without_comments(text: str, marker: str, *, quotes: str = '"') -> str:
    """The text with comments blanked, so that every offset stays. `marker` is a pattern that matches a comment."""
    strings = "|".join(rf"{quote}(?:[^{quote}\\\n]|\\.){{0,2000}}{quote}" for quote in quotes)
    return re.sub(rf"{strings}|({marker})", lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)


def bracketed(text: str, start: int, pair: str = "()") -> str:
    """What lies between the bracket at `start` and its partner."""
    depth, text = 0, text[start : start + 100_000]
    for match in re.finditer(f"[{re.escape(pair)}]", text):
        depth += 1 if match[0] == pair[0] else -1
        if not depth:
            return text[1 : match.start()]
    return text[1:]


def local_server(project: Project, service: str) -> Evidence | None:
    """Where tests or development settings name a server on this machine."""
    if place := clients.local_server(project, service):
        path, _, line = place.rpartition(":")
        return Evidence(path, int(line), f"expects a local {service} server")
    paths = [path for path in project.paths if (TESTS.search(path) or DEVELOPMENT.search(path)) and not is_aside(path)]
    for file in map(project.file, paths[:MAX_SCANNED] if service in LOCAL_SERVERS else ()):
        if file.size < 200_000 and (match := re.search(LOCAL_SERVERS[service], file.text)):
            return file.cite(f"expects a local {service} server", match)
    return None


def implied(file: File, ecosystem: str, names: Iterable[str], *, required: bool = True) -> Iterator[Need]:
    """What these dependencies need, by the `packages` table of detect/data/<ecosystem>.toml."""
    known = table(ecosystem)["packages"]
    for name in dict.fromkeys(names):
        if name in known:
            for need in from_specs(known[name], file.cite(f"depends on {name}", name), required=required):
                if need.naming is not Naming.SERVICE:
                    yield need
                elif required and (evidence := local_server(file.project, need.name)):
                    yield replace(need, evidence=evidence)
                else:
                    yield replace(need, required=False)


def linked(name: str, evidence: Evidence, *, required: bool = True) -> list[Need]:
    """A library as the linker names it, unless the C library or another operating system has it."""
    if not re.fullmatch(r"\w[\w.+-]*", name) or name.lower() in table("c")["system"]["libraries"].split():
        return []
    return from_specs(table("c")["link"].get(name, f"lib:{name}"), evidence, required=required)


def lone(project: Project, extensions: str, command: str) -> Iterator[Need]:
    """The toolchain for sources that have no manifest, when they are most of the project."""
    for file in sources(project, extensions, limit=1):
        main = share(project, extensions) >= (0.5 if root_manifests(project) else 0.3)
        yield tool(command, file.cite(f"is run by {command}"), required=main)
