"""What a Python project installs for its tests, and which runner finds them."""

import ast
import configparser
import re
import shlex
from collections.abc import Iterator

from autodev.detect.base import table
from autodev.detect.ecosystems import python_manifests as manifests
from autodev.detect.ecosystems.python_manifests import for_development, normalise
from autodev.detect.scripts import shell
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.detect.workflow.calls import Seen
from autodev.detect.workflow.part import Part
from autodev.project.data import Data
from autodev.project.view import File

LISTS = "*[Rr]equirement*.txt requirements/*.txt test/*requirements*.txt tests/*requirements*.txt"
PIP = re.compile(r"\bpip3? install\b")
MAX_TESTS = 100


def read(part: Part) -> None:
    part.written = [*part.written, *_tox(part.marker.beside("tox.ini")), *_nox(part.marker.beside("noxfile.py"))]
    data = part.marker.beside("pyproject.toml").toml()
    setups = [manifests.setup_arguments(file) for file in part.files("setup.py setup.cfg")]
    extras = _extras(part, data, setups)
    groups = sorted(manifests.default_groups(data))
    lists = _lists(part)
    # A locking tool installs from its own manifest alone.
    files = [*part.files("pyproject.toml setup.py setup.cfg"), *lists] if part.row.get("pip") else [part.marker]
    declared = {item.name for file in files for item in manifests.requirements(file) if item.required or file in lists}
    declared |= {item.name for lines in extras.values() for item in manifests.parse(lines)}
    declared |= {name for need in part.survey.needs if need.required for name in need.values("package")}
    missing = [name for name in _for_tests(part) if name not in declared]
    for name in (*declared, *missing):
        part.provides.update([name, name.replace("-", "_"), *table("python")["commands"].get(name, "").split()])
    part.provides.update(["coverage"] if "pytest-cov" in part.provides else [])
    loose = [line for name in groups for line in data["dependency-groups"][name].texts]
    loose += [line for setup in setups for line in setup["tests_require"].texts]
    loose += _hatch(data)
    if part.value("installable"):
        package = ["-e", f".[{','.join(extras)}]" if extras else "."]
    else:
        package = []
        loose += data["project"]["dependencies"].texts + [line for lines in extras.values() for line in lines]
    listed = [word for file in lists for word in ("-r", part.relative(file.path))]
    named = [line for line in loose if line[:1].isalnum() and line.isprintable()]
    optional = [name for name, group in data["tool"]["poetry"]["group"].entries.items() if group["optional"]]
    part.facts |= {
        "lists": shlex.join(listed),
        "packages": shlex.join([*package, *dict.fromkeys([*named, *missing])]),
        "missing": shlex.join(missing),
        "extras": shlex.join(word for name in extras for word in (part.row.get("extra", ""), name)),
        "groups": shlex.join(word for name in groups for word in (part.row.get("group", ""), name)),
        "optional_groups": shlex.join(f"--with={name}" for name in optional if for_development(name)),
        "pytest": "yes" if "pytest" in part.provides else "",
        "root": "" if _has_root(part, data) else "--no-root",
    }


def _has_root(part: Part, data: Data) -> bool:
    """Whether Poetry can install the project itself."""
    poetry = data["tool"]["poetry"]
    name = re.sub(r"\W", "_", (data["project"]["name"].text or poetry["name"].text).lower())
    readme = poetry["readme"].text or data["project"]["readme"].text
    code = poetry["packages"] or part.files(f"{name}.py {name}/*.py src/{name}.py src/{name}/*.py")
    return bool(code) and (not readme or bool(part.marker.beside(readme)))


def _hatch(data: Data) -> list[str]:
    envs = [env for name, env in data["tool"]["hatch"]["envs"].entries.items() if re.search("default|test", name)]
    return [line for env in envs for line in env["dependencies"].texts + env["extra-dependencies"].texts]


def _extras(part: Part, data: Data, setups: list[Data]) -> dict[str, list[str]]:
    """The extras that are for development or that CI installs, with their requirements."""
    every = data["project"]["optional-dependencies"].entries | data["tool"]["poetry"]["extras"].entries
    for setup in setups:
        every |= setup["extras_require"].entries
    asked = " ".join(call.text for call in part.written if re.search(r"\b(?:install|sync)\b", call.text))
    named = re.findall(r"[\w-]+", " ".join(re.findall(r"(?:\.\[|--extras?[ =]|-E )([\w,-]+)", asked)))
    # Extras that are declared to conflict cannot be installed together.
    everything = "--all-extras" in asked and not data["tool"]["uv"]["conflicts"]
    wanted = (name for name in every if for_development(name) or name in named or everything)
    return {name: every[name].texts for name in wanted if re.fullmatch(r"\w[\w.-]*", name)}


def _lists(part: Part) -> list[File]:
    asked = {shell.join(part.folder, word) for call in part.written if PIP.search(call.text) for word in call.words}
    files = [file for file in part.files(LISTS) if not re.search(r"doc|lint", file.name)]
    usual = [file for file in files if for_development(file.name.removesuffix(".txt"))]
    return usual or [file for file in files if file.path in asked] or files[:1]


def _for_tests(part: Part) -> list[str]:
    """The packages that the tests use, whether a manifest names them or only CI does."""
    if not part.value("tests"):
        return []
    sources = "\n".join(file.text[:20_000] for file in part.files(part.row["test_files"])[:MAX_TESTS])
    modules = set(re.findall(r"(?m)^[ \t]*(?:import|from) (\w+)", sources))
    imported = {table("python")["imports"].get(name, normalise(name)) for name in modules}
    words = [word for call in part.written if PIP.search(call.text) for word in call.words if UNKNOWN not in word]
    by_hand = [item.name for item in manifests.parse(words)]
    names = [name for name in by_hand if name in imported or re.match(r"pytest(?!.*(?:github|annot))", name)]
    if part.value("wants_pytest") or part.like(r"\bpytest\b"):
        names.append("pytest")
        settings = "\n".join(file.text for file in part.files("pyproject.toml pytest.ini setup.cfg tox.ini"))
        plugins = table("workflow")["pytest_plugins"]
        names += [name for name, sign in plugins.items() if re.search(sign, f"{settings}\n{sources}")]
    return list(dict.fromkeys(names))


def _tox(file: File) -> Iterator[Seen]:
    """The default environment of tox.ini, as the calls that tox would make."""
    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(file.text)
    except configparser.Error:
        return

    def lines(key: str) -> list[str]:
        text = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", config.get("testenv", key, fallback=""))
        text = re.sub(r"\{toxinidir\}/?", "./", text)
        # A line that begins with a factor, as in `py38: mock`, is for some environments only.
        return [line for line in text.split("\n") if line and not re.match(r"[\w!,{}.-]+: ", line)]

    line = file.line_of("[testenv]")
    variables = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in lines("setenv"))}
    wanted = [*(each.removeprefix("-r").strip() for each in lines("deps")), f".[{','.join(lines('extras'))}]"]
    yield Seen(("pip", "install", *wanted), file, line, file.folder)
    for call in shell.read("\n".join(lines("commands")), folder=file.folder).calls:
        yield Seen(call.words, file, line, call.folder, {k: v for k, v in variables.items() if "{" not in v})


def _nox(file: File) -> Iterator[Seen]:
    """The test sessions of noxfile.py, as the calls that nox would make."""
    tree = manifests.syntax_tree(file)
    sessions = [node for node in tree.body if isinstance(node, ast.FunctionDef) and "test" in node.name] if tree else []
    for node in (node for session in sessions for node in ast.walk(session)):
        match node:
            case ast.Call(func=ast.Attribute(attr="install" | "run" as verb), args=[_, *_] as given):
                words = [str(each.value) if isinstance(each, ast.Constant) else UNKNOWN for each in given]
                yield Seen((*(("pip", "install") if verb == "install" else ()), *words), file, node.lineno, file.folder)
