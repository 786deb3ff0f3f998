"""Python: the interpreter, the installer, and what packages compile against, load or call."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from autodev.core.need import Detected, Naming, Need, Weight
from autodev.core.version import Constraint
from autodev.detect import caps, conda, ranges
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import from_table, model_server, reachable, supplied
from autodev.detect.ecosystems import python_caps, python_stdlib
from autodev.detect.ecosystems import python_manifests as manifests
from autodev.detect.ecosystems.python_manifests import Dependency
from autodev.detect.limits import source_text
from autodev.detect.pins import constraint, first_line, pin_weight
from autodev.detect.rules import stated
from autodev.detect.scope import is_side, mainly, own, source_files, source_paths, upwards
from autodev.detect.scripts.programs import listed
from autodev.project.data import Data
from autodev.project.formats import FormatError, parse_toml
from autodev.project.view import File, Project

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
LISTS = ("*[Rr]equirement*.txt", "*requirements*.in")
LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv", "pixi.lock": "pixi"}
PRINT_STATEMENT = re.compile(r"""^[ \t]*print +(?:["']|[\w.]+(?:[(\[]|$))""", re.MULTILINE)
# A line of a cell, as the notebook's JSON holds it.
NOTEBOOK_IMPORT = r'"(?:import ([A-Za-z]\w*)[\w.]*(?: as \w+)?(?:,[\w, .]*)?(?:\\n)?"|from ([A-Za-z]\w*)[\w.]* import )'


@detector
def detect(project: Project) -> Iterator[Detected]:
    lists = [file for file in own(project, "*.txt") if file.folder.rpartition("/")[2] == "requirements"]
    lists += [file for file in own(project, *LISTS, tests=True) if file.folder in ("test", "tests")]
    lists += conda.files(project)[:1]
    files = [file for file in dict.fromkeys(own(project, *MANIFESTS, *LISTS) + lists) if _is_manifest(file)]
    declared = {file: list(manifests.requirements(file)) for file in files}
    main = [file for file in files if _builds_the_project(file, declared[file])]
    keys = {key for file in main for item in declared[file] if item.required for key in item.keys}
    for file in files:
        for finding in (*_interpreter(file), *_installer(file), *_packages(file, declared[file], keys)):
            yield replace(finding, required=False) if isinstance(finding, Need) and file not in main else finding
    for file in (file for file in main if not manifests.is_conda(file)):
        yield from caps.needs("python3", python_caps.caps(file, declared[file]))
    if not main and mainly(project, "py ipynb"):
        yield from _scripts(project)
    if main or mainly(project, "py ipynb"):
        yield from python_stdlib.split_off(project, [(file, item) for file in main for item in declared[file]])
        yield from _python_2(project)
        yield from stated(project, "python")
    for file in own(project, "pixi.toml"):
        yield tool("pixi", file.cite("is a Pixi workspace"), required=not is_side(file))
    yield from _pins(project)


def _is_manifest(file: File) -> bool:
    """Many of these files only configure a linter or a changelog tool."""
    if file.name == "pyproject.toml":
        data = file.toml()
        installers = any(name in data["tool"] for name in ("poetry", "pdm", "uv", "hatch", "flit", "pixi"))
        return installers or any(name in data for name in ("project", "build-system", "dependency-groups"))
    if file.name == "setup.cfg":
        return "[options" in file.text
    if file.name == "setup.py":
        return re.search(r"setuptools|distutils|skbuild", file.text) is not None
    if manifests.is_conda(file):
        return "dependencies:" in file.text and re.search(r"\bpython\b|\bpip\b", file.text) is not None
    return True


def _builds_the_project(file: File, declared: list[Dependency]) -> bool:
    project = file.project
    if is_side(file):
        return not file.folder.count("/") and mainly(project, "py")
    if mainly(project, "py pyx ipynb") or not source_paths(project, "c cpp go java js php rb rs ts"):
        return True
    chores = re.compile(table("python")["chores"])
    if declared and all(chores.match(item.name) for item in declared):
        return False
    compiled = any(item.build and item.name in table("python")["backends"] for item in declared)
    runnable = any(item.required for item in declared) and file.name.endswith(".txt")
    return compiled or runnable or bool(source_paths(project, "py pyx ipynb", file.folder))


def _version(file: File, text: str, why: str = "requires Python") -> Iterator[Need]:
    if version := constraint(file, "Python", text, ranges.pep440, ranges.npm, ranges.comparisons):
        yield tool("python3", file.cite(f"{why} {version.text}", text), version)


def _interpreter(file: File) -> Iterator[Need]:
    if file.name == "pyproject.toml":
        data = file.toml()
        yield from _version(file, data["project"]["requires-python"].text)
        yield from _version(file, data["tool"]["poetry"]["dependencies"]["python"].text)
        for name, group in data["tool"]["uv"]["dependency-groups"].entries.items():
            for need in _version(file, group["requires-python"].text, f"has a {name} group that requires Python"):
                # Any group can be asked for, and a higher floor costs nothing. A ceiling binds only a default group.
                if name in manifests.default_groups(data) or "<" not in group["requires-python"].text:
                    yield need
    elif file.name == "Pipfile":
        wanted = file.toml()["requires"]
        yield from _version(file, wanted["python_full_version"].text or wanted["python_version"].text)
    elif file.name in ("setup.py", "setup.cfg"):
        yield from _version(file, ",".join(manifests.setup_arguments(file)["python_requires"].texts))
    elif manifests.is_conda(file) and (match := re.search(r"- *python *([<>=][<>=\d.,* ]+)", file.text)):
        yield from _version(file, match[1])
    yield tool("python3", file.cite("describes a Python project"))


def _installer(file: File) -> Iterator[Need]:
    if manifests.is_conda(file):
        return
    tools = file.toml()["tool"] if file.name == "pyproject.toml" else Data()
    configured = {
        "poetry": tools["poetry"],
        "uv": "uv" in tools or "rye" in tools,
        "pdm": tools["pdm"]["dev-dependencies"] or tools["pdm"]["scripts"],
        "pixi": tools["pixi"],
    }
    locks = list(upwards(file, *LOCKS, "uv.toml"))
    # A project that moved to another installer often keeps the old lock, but not the old settings. uv needs none.
    near = [lock for lock in locks if lock.folder == locks[0].folder]
    current = [lock for lock in near if lock.name == "uv.lock" or configured.get(LOCKS.get(lock.name, ""))]
    chosen = {LOCKS.get(lock.name, "uv"): lock.cite("shows the installer") for lock in (current or near)[:1]}
    if not chosen and (name := next((name for name, present in configured.items() if present), None)):
        chosen[name] = file.cite(f"configures {name}", f"[tool.{name}")
    if not chosen and file.name.endswith(".txt") and "uv pip compile" in file.text[:400]:
        yield tool("uv", file.cite("was compiled by uv"), required=False)
    if tools["hatch"]["envs"] or file.beside("hatch.toml").toml()["envs"]:
        yield tool("hatch", file.cite("has Hatch environments", "[tool.hatch.envs"), required=not chosen)
    bounds = {"uv": tools["uv"]["required-version"].text, "poetry": tools["poetry"]["requires-poetry"].text}
    for name, evidence in chosen.items():
        if version := constraint(file, name, bounds.get(name, ""), ranges.pep440, ranges.npm):
            evidence = file.cite(f"requires {name} {version.text}", bounds[name])
        yield tool(name, evidence, version)


def _packages(file: File, declared: list[Dependency], everywhere: set[str]) -> Iterator[Detected]:
    known = table("python")
    lock = next(upwards(file, *manifests.LOCKS), None) if file.name == "pyproject.toml" else None
    graph = manifests.locked(lock) if lock and lock.folder == file.folder else {}
    installed = [item for item in declared if not item.build]
    if installed:
        yield Need(Naming.FEATURE, "python-wheels", file.cite("has dependencies, whose wheels may hold native code"))

    replaced = {key for key, others in known["unless"].items() if not everywhere.isdisjoint(others.split())}
    for item in declared:
        why = f"{'builds with' if item.build else 'depends on'} {item.written}"
        read = partial(
            from_table, file, "python", why=why, at=item.written, required=item.required, platform=item.platform
        )
        for key in item.keys:
            for need in (need for need in read([key]) if key not in replaced or need.kind == "service"):
                yield replace(need, version=_playwright(item, lock)) if need.name == "playwright" else need
        yield from read([item.name] if item.build else [], section="backends")
    direct = [item.name for item in installed if item.required]
    for name, through in reachable(
        graph, (item.name for item in installed if item.required and not item.platform)
    ).items():
        if lock and name != through and name not in replaced:
            needs = from_table(lock, "python", [name], f"brings in {{}} through {through}", f'\nname = "{name}"')
            yield from (need for need in needs if need.kind == "library")
    yield from model_server(file, direct)
    yield from supplied(file, ["pip", *(item.name for item in installed)], known["commands"])
    yield from supplied(file, (name for name in graph if name in known["commands"]), known["commands"])
    for script in file.toml()["project"]["scripts"].entries if file.name == "pyproject.toml" else ():
        yield from supplied(file, [script], {})


def _playwright(item: Dependency, lock: File | None) -> Constraint | None:
    if locked := re.search(r'\nname = "playwright"\nversion = "([\d.]+)', lock.text if lock else ""):
        return Constraint.pinned(locked[1])
    accepts = item.accepts if item.name == "playwright" else None
    return (ranges.pep440(accepts) or ranges.npm(accepts)) if accepts else None


def _pins(project: Project) -> Iterator[Need]:
    for file in own(project, ".python-version", "runtime.txt"):
        text = first_line(file)
        match = re.match(r"(?:c?python[-@]?|v)?(\d+(?:\.\d+)*)", text)
        if match and not is_side(file):
            weight = Weight.HINT if file.name == "runtime.txt" else pin_weight(file)
            evidence = file.cite(f"pins Python {match[1]}", text, weight)
            yield tool("python3", evidence, Constraint.pinned(match[1]), required=not file.folder)
        elif not match and file.name == ".python-version" and text not in ("", "system"):
            file.warn("not-a-version", 1, tool="CPython", text=text[:60])


def _python_2(project: Project) -> Iterator[Need]:
    """One forgotten script says nothing, so more files have to print by the statement than by the function."""
    old, new = [], 0
    for file in source_files(project, "py"):
        text = source_text(file)
        if "print " in text and (match := PRINT_STATEMENT.search(text)) and not manifests.syntax_tree(file):
            old.append(file.cite("is written in Python 2", match))
        else:
            new += "print(" in text
    if len(old) > new:
        yield tool("python3", old[0], Constraint.pinned("2.7"), required=False)


def _scripts(project: Project) -> Iterator[Detected]:
    """With no manifest, the imports say which packages to put beside the interpreter."""
    paths = source_paths(project, "py ipynb")
    local = {part.removesuffix(".py") for path in paths for part in path.split("/")}
    yield tool("python3", project.file(paths[0]).cite("is Python source"))
    for file in source_files(project, "py ipynb"):
        if file.name.endswith(".ipynb"):
            yield tool("python3", file.cite("is a Jupyter notebook"), options=(("package", "notebook"),))
            for match in re.finditer(NOTEBOOK_IMPORT, file.text):
                yield from _imported(file, match[1] or match[2], file.line_of(match), local)
        elif header := re.search(r"^# /// script\n((?:#.*\n)*?)# ///$", file.text, re.MULTILINE):
            try:
                data = Data(parse_toml(re.sub(r"(?m)^# ?", "", header[1])))
            except FormatError as error:
                file.warn("inline-metadata", file.line_of(header), cause=str(error))
                continue
            yield tool("uv", file.cite("declares its dependencies inline", header))
            yield from _version(file, data["requires-python"].text)
            declared = list(manifests.parse(data["dependencies"].texts))
            yield from _packages(file, declared, {key for item in declared for key in item.keys})
        elif tree := manifests.syntax_tree(file):
            for node in tree.body:
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                names += [node.module] if isinstance(node, ast.ImportFrom) and node.module and not node.level else []
                for name in names:
                    yield from _imported(file, name.partition(".")[0], node.lineno, local)


def _imported(file: File, module: str, line: int, local: set[str]) -> Iterator[Need]:
    if module in local or module == "google" or module in sys.stdlib_module_names:
        return
    package = table("python")["imports"].get(module, manifests.normalise(module))
    evidence = file.cite(f"imports {module}", line)
    yield tool("python3", evidence, options=(("package", package),))
    # nixpkgs' build of a package has its libraries, but not always the programs that it starts.
    for need in from_table(file, "python", [package], evidence.why, line):
        if need.kind == "service" or need.name in listed("helpers") or need.name == "java":
            yield need
    yield from model_server(file, [package])
