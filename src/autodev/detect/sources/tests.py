"""Programs that the tests start, and the shell test frameworks."""

import re

from autodev.detect.base import pattern
from autodev.detect.limits import MAX_SOURCES, first, first_files, source_text
from autodev.detect.scope import is_aside, is_test
from autodev.detect.scripts.follow import Workflow
from autodev.detect.scripts.programs import canonical, listed
from autodev.detect.scripts.site import SIDE_JOB, Site, Trust
from autodev.detect.scripts.tasks import Snippet
from autodev.project.view import File

SOURCES = "py js mjs cjs ts go rs rb php java kt scala ex exs cs hs lua"
STARTERS = ("subprocess", "os.system", "exec", "spawn", "Command", "Process", "Open3", "system(", "System.cmd", "popen")
START = pattern("phrases", "starts_program")
# A test that looks for a program, or can be skipped, does not insist on it.
LOOKS_FIRST = re.compile(
    r"which\b|LookPath|find_executable|command -v|FileNotFoundError|ENOENT|skipif|skipUnless|SkipTest|pytest\.skip"
    r"|\.Skipf?\(|\.skip\b|#\[ignore|markTestSkipped|[aA]ssume(?:True|That)|//go:build",
    re.IGNORECASE,
)


def read(workflow: Workflow) -> None:
    project = workflow.project
    site = Site("tasks", Trust.KNOWN, required=True, where=" in a test")
    paths = project.find(*(f"*.{extension}" for extension in SOURCES.split()))
    tests = [project.file(path) for path in paths if is_test(path) and _is_own(path)]
    for file in first_files(tests, MAX_SOURCES):
        text = source_text(file)
        if any(starter in text for starter in STARTERS):
            _source(workflow, file, site)
    for file in first_files([project.file(path) for path in project.find("*.bats") if _is_own(path)]):
        here = site.only_if(not SIDE_JOB.search(file.path) and "integration" not in file.path)
        workflow.command("bats", file, 1, here, "is run by")
        text = re.sub(r"(?m)^@test .*\{\s*?$", "{", file.text)
        text = re.sub(r"(?m)^([ \t]*)run (?:[-!]\S* )*", r"\1", text)
        workflow.run(Snippet(file, 1, text), here.only_if(not re.search(r"\bskip\b", text)))
    if file := project.file(".shellspec"):
        workflow.command("shellspec", file, 1, Site("tasks", Trust.KNOWN, required=True), "configures")
    _shell_project(workflow)


def _is_own(path: str) -> bool:
    return not is_aside(path.replace("__tests__/", ""))


def _source(workflow: Workflow, file: File, site: Site) -> None:
    starts = list(START.finditer(file.text))
    insists = bool(starts) and not (LOOKS_FIRST.search(file.text) or SIDE_JOB.search(file.folder))
    for found in first(file, starts, 1000, "calls"):
        if canonical(found[1]) in listed("known") | listed("helpers"):
            alternative = canonical(found[1]) in ("yarn", "pnpm", "bun", "deno") and not workflow.has_files_for(
                found[1]
            )
            workflow.command(found[1], file, file.line_of(found), site.only_if(insists and not alternative))


def _shell_project(workflow: Workflow) -> None:
    """Where shell is most of the code, the programs that it calls are the project's dependencies."""
    project = workflow.project
    scripts = [path for path in project.find("*.sh", "*.bash", "*.zsh", "*.bats") if _is_own(path)]
    others = project.find(*(f"*.{extension}" for extension in f"{SOURCES} c cpp tf ml zig swift nix".split()))
    if len(others) > min(len(scripts) / 2, 10):
        return
    bare = [path for path in project.paths if re.fullmatch(r"(?:bin/|libexec/)?[a-z][\w-]*", path)]
    for file in first_files([project.file(path) for path in (*bare, *scripts)]):
        if not SIDE_JOB.search(file.path) and not file.name.endswith(".bats"):
            workflow.script(f"./{file.path}", (), Site("ci", Trust.KNOWN, required=True, rank=0))
