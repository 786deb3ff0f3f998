"""Which of a project's files speak for the project itself."""

import re
from collections.abc import Iterator
from functools import lru_cache

from autodev.detect.base import pattern
from autodev.detect.limits import MAX_SOURCES, first_files
from autodev.project.view import File, Project

ASIDE = pattern("paths", "aside")
TESTS = re.compile(r"(?:^|/)(?:tests?|specs?|testing|testsuite|e2e|t)/", re.IGNORECASE)
TEST_FILE = re.compile(r"(?:^|/)test_[^/]+$|[._-](?:test|spec)s?\.\w+$|/__tests__/|^__tests__/|\w\.Tests?/")
SIDE = pattern("paths", "side")
NAMED_ASIDE = pattern("paths", "aside_or_home")
ROOT_MANIFESTS = pattern("paths", "root_manifests")
SOURCES = """adb c cc clj cljs cpp cr cs cxx d dart el elm erl ex exs f90 fs gleam go groovy hs java jl js jsx kt lisp
    lua mjs ml nim php pl pm py R r rb rs scala sh sv svelte swift tex tf ts tsx typ v vala vb vhd vhdl vue zig"""


def is_aside(path: str, project: Project | None = None) -> bool:
    """With a `project`, a top folder that holds the project itself is not aside, whatever its name."""
    folder = path[: path.rfind("/") + 1]
    if not _is_aside(folder):
        return False
    top, _, rest = folder.partition("/")
    return _is_aside(rest) if project and NAMED_ASIDE.fullmatch(top) and _is_home(project, top) else True


@lru_cache(8)
def _is_home(project: Project, folder: str) -> bool:
    """Generators and tutorials call an application `demo` or `website`, and then there is little else."""
    if project.file("manage.py") and project.file(f"{folder}/settings.py"):
        return True
    rest = [path for path in project.paths if not path.startswith(f"{folder}/")]
    manifests = {path for path in rest if ROOT_MANIFESTS.fullmatch(path.rpartition("/")[2])} - {"requirements.txt"}
    sources = project.find(*(f"*.{suffix}" for suffix in SOURCES.split()))
    outside = sum(not path.startswith(f"{folder}/") for path in sources)
    return not manifests and outside < min(3, len(sources) - outside)


@lru_cache(1 << 16)
def _is_aside(folder: str) -> bool:
    # Below these, folders such as com/example/demo are the names of packages.
    return ASIDE.search(re.sub(r"\bsrc/(?:main/(?:java|kotlin|scala)|com)/.*", "", folder)) is not None


def is_test(path: str) -> bool:
    return bool(TESTS.search(path) or TEST_FILE.search(path))


def own(project: Project, *names: str, tests: bool = False) -> list[File]:
    """Files of these names or globs, shallowest first, outside fixtures, examples and docs sites.

    Manifests below a test folder are usually fixtures, so that folder is searched only when `tests` is set.
    """
    paths = (path for path in project.find(*names) if not is_aside(path, project) and (tests or not TESTS.search(path)))
    return [project.file(path) for path in paths]


def is_side(file: File) -> bool:
    return SIDE.search(file.path) is not None


def source_paths(project: Project, suffixes: str, below: str = "") -> list[str]:
    """The project's own source files with these space-separated suffixes."""
    paths = project.find(*(f"*.{suffix}" for suffix in suffixes.split()))
    prefix = f"{below}/" if below else ""
    return [path for path in paths if path.startswith(prefix) and not is_aside(path[len(prefix) :], project)]


def mainly(project: Project, suffixes: str) -> bool:
    """Whether at least a third of the project's source files have these suffixes."""
    count = len(source_paths(project, suffixes))
    return count > 0 and count * 3 >= len(source_paths(project, SOURCES))


def upwards(file: File, *names: str) -> Iterator[File]:
    """The files of these names in a file's folder and each folder above it, nearest first."""
    parts = file.folder.split("/") if file.folder else []
    for depth in range(len(parts), -1, -1):
        yield from filter(None, (file.project.file("/".join([*parts[:depth], name])) for name in names))


def source_files(project: Project, suffixes: str) -> Iterator[File]:
    return first_files([project.file(path) for path in source_paths(project, suffixes)], MAX_SOURCES)
