"""Reading the requirements out of Python's many kinds of manifest."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autodev.core.need import Platform
from autodev.project.data import Data
from autodev.project.view import File

# Groups, extras and requirements files that building and testing install.
DEVELOPMENT = re.compile(r"(?:requirements?|dev|develop|development|tests?|testing|base|common|local|main|core|[-_.])+")
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
MACHINES: dict[Platform, dict[str, str]] = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"},
    "darwin": {"sys_platform": "darwin", "platform_system": "Darwin", "platform_machine": "arm64"},
}
NEWEST = {"os_name": "posix", "python_version": "3.99", "python_full_version": "3.99.0", "platform_release": "99"}


@dataclass(frozen=True)
class Dependency:
    name: str  # normalised
    written: str
    extras: tuple[str, ...]
    required: bool
    platform: Platform | None = None
    build: bool = False  # installed only into the isolated build environment
    version: str = ""
    accepts: str | None = ""  # the range of versions, as written; None where it depends on the version of Python

    @property
    def keys(self) -> list[str]:
        return [self.name, *(f"{self.name}[{extra}]" for extra in self.extras)]


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def platforms(marker: str) -> list[Platform]:
    """Where an environment marker holds."""
    if not marker.strip():
        return list(MACHINES)
    from packaging.markers import Marker

    try:
        parsed = Marker(marker)
        return [name for name, machine in MACHINES.items() if parsed.evaluate(NEWEST | machine)]
    except (ValueError, KeyError, RecursionError):
        return list(MACHINES)


def parse(lines: list[str], required: bool = True, *, build: bool = False) -> Iterator[Dependency]:
    for line in lines:
        text, _, marker = re.split(r"(?:^|\s)(?:#|--|\\)", line)[0].partition(";")
        match = re.match(r"\s*([A-Za-z0-9][\w.-]*) *(?:\[([^\]]*)\])? *(?:$|[<>=!~@(]=* *([\d.]*))", text)
        if match and (where := platforms(marker)):
            extras = tuple(normalise(extra) for extra in re.findall(r"[\w.-]+", match[2] or ""))
            only = where[0] if len(where) == 1 else None
            accepts = text[match.end(2) + 1 if match[2] is not None else match.end(1) :].strip(" ()")
            yield Dependency(normalise(match[1]), match[1], extras, required, only, build, match[3] or "", accepts)


def for_development(name: str) -> bool:
    return DEVELOPMENT.fullmatch(name.lower()) is not None


def _from_table(packages: Data, required: bool) -> Iterator[Dependency]:
    """Poetry's and Pipenv's `name = { version = ..., extras = [...] }`."""
    for name, spec in packages.entries.items():
        system = spec["platform"].text
        marker = spec["markers"].text or (f"sys_platform == {system!r}" if system else "")
        marker = marker or (f"sys_platform {spec['sys_platform'].text}" if spec["sys_platform"] else "")
        accepts = spec.text or spec["version"].text
        line = f"{name}[{','.join(spec['extras'].texts)}]=={accepts.lstrip('^~=<> ')};{marker}"
        for item in parse([line] if name != "python" else [], required and not spec["optional"]):
            yield replace(item, accepts=None if spec["python"] else accepts)


def default_groups(data: Data) -> set[str]:
    """The dependency groups that development installs, with those that they include."""
    groups = data["dependency-groups"].entries
    defaults = data["tool"]["uv"]["default-groups"].texts
    chosen = [name for name in groups if for_development(name) or name in defaults or defaults == ["all"]]
    for name in chosen:
        included = (item["include-group"].text for item in groups[name])
        chosen.extend(other for other in included if other in groups and other not in chosen)
    return set(chosen)


def _pyproject(data: Data) -> Iterator[Dependency]:
    tools = data["tool"]
    yield from parse(data["project"]["dependencies"].texts + tools["uv"]["dev-dependencies"].texts)
    yield from parse(data["build-system"]["requires"].texts, build=True)
    defaults = default_groups(data)
    for name, group in data["dependency-groups"].entries.items():
        yield from parse(group.texts, name in defaults)
    for name, extra in data["project"]["optional-dependencies"].entries.items():
        yield from parse(extra.texts, for_development(name))
    for name, group in tools["pdm"]["dev-dependencies"].entries.items():
        yield from parse(group.texts, for_development(name))
    for name, env in tools["hatch"]["envs"].entries.items():
        wanted = name in ("default", "hatch-test") or for_development(name)
        yield from parse(env["dependencies"].texts + env["extra-dependencies"].texts, wanted)
    yield from _from_table(tools["poetry"]["dependencies"], True)
    yield from _from_table(tools["poetry"]["dev-dependencies"], True)
    for group in tools["poetry"]["group"].entries.values():
        yield from _from_table(group["dependencies"], not group["optional"])


def syntax_tree(file: File) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(file.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def setup_arguments(file: File) -> Data:
    """The literal arguments of setup.py's `setup(...)`, or the same from setup.cfg."""
    if file.name == "setup.cfg":
        config = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
        try:
            config.read_string(file.text)
        except configparser.Error as error:
            file.reject(
                "invalid", getattr(error, "lineno", None), format="INI", cause=error.message.split("\n")[0].rstrip(".")
            )
            return Data()
        lines = {name: {k: (v or "").strip().split("\n") for k, v in config[name].items()} for name in config}
        return Data({**lines.get("options", {}), "extras_require": lines.get("options.extras_require")})
    nodes = list(ast.walk(tree)) if (tree := syntax_tree(file)) else []
    names = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def value(node: ast.expr | None, depth: int) -> object:
        match node if depth < 5 else None:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name):
                return value(names.get(name), depth + 1)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [value(item, 4) for item in items]
            case ast.BinOp(left=left, right=right):
                return Data(value(left, depth + 1)).texts + Data(value(right, depth + 1)).texts
            case ast.Dict(keys=keys, values=items) if depth < 2:
                return {str(value(key, 4)): value(item, 2) for key, item in zip(keys, items, strict=True)}
        return None

    wanted = ("install_requires", "setup_requires", "tests_require", "extras_require", "python_requires")
    return Data(
        {node.arg: value(node.value, 0) for node in nodes if isinstance(node, ast.keyword) and node.arg in wanted}
    )


def is_conda(manifest: File) -> bool:
    return manifest.name.endswith((".yml", ".yaml"))


def requirements(file: File) -> Iterator[Dependency]:
    if file.name == "pyproject.toml":
        yield from _pyproject(file.toml())
    elif file.name == "Pipfile":
        yield from _from_table(file.toml()["packages"], True)
        yield from _from_table(file.toml()["dev-packages"], True)
    elif file.name == "Pipfile.lock":
        yield from (item for group in ("default", "develop") for item in _from_table(file.json()[group], True))
    elif file.name in ("setup.py", "setup.cfg"):
        arguments = setup_arguments(file)
        yield from parse(arguments["install_requires"].texts + arguments["tests_require"].texts)
        yield from parse(arguments["setup_requires"].texts, build=True)
        for name, extra in arguments["extras_require"].entries.items():
            yield from parse(extra.texts, for_development(name))
    elif is_conda(file):
        yield from parse([line for item in file.yaml()["dependencies"] for line in item["pip"].texts])
    else:
        yield from parse(file.text.splitlines(), for_development(file.name.rpartition(".")[0]))


def entries(lock: File) -> Iterator[tuple[str, str]]:
    """Each package's name in a lock file, and the text about it.

    Lock files run to megabytes, and their writers keep one layout, so they are scanned and not parsed.
    """
    for entry in lock.text.split("[[packages]]\n" if lock.name == "pylock.toml" else "[[package]]\n")[1:]:
        if name := re.search(r"""^name = ["']([\w.-]+)""", entry, re.MULTILINE):
            yield normalise(name[1]), entry.partition("\n[metadata")[0]


def locked(lock: File) -> dict[str, list[str]]:
    """Each package of uv.lock, poetry.lock or pdm.lock, with what it always depends on."""
    graph: dict[str, list[str]] = {}
    for name, entry in entries(lock):
        names = []
        if listed := re.search(r"^dependencies = \[\n((?: .*\n)*)", entry, re.MULTILINE):
            names = re.findall(r'^ +(?:\{ name = )?"([\w.-]+)(?!.*(?:marker|;))', listed[1], re.MULTILINE)
        elif listed := re.search(r"^\[package\.dependencies\]\n((?:.+\n)*)", entry, re.MULTILINE):
            names = re.findall(r'^([\w.-]+) = (?!.*(?:marker|optional))["{]', listed[1], re.MULTILINE)
        graph.setdefault(name, []).extend(map(normalise, names))
    return graph
