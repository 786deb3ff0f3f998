"""Makefiles, justfiles, Taskfiles, package scripts and the scripts that are named for their job."""

import re

from autodev.detect.limits import first, first_files
from autodev.detect.scope import own
from autodev.detect.scripts.follow import Workflow
from autodev.detect.scripts.site import SIDE_JOB, Site, Trust
from autodev.detect.scripts.tasks import Tasks

MAIN = ("all", "build", "test", "tests", "check")
PACKAGE_MAIN = ("build", "test", "preinstall", "install", "postinstall", "prepare")
ENTRY_SCRIPT = re.compile(r"(?:(?:scripts?|bin)/)?(?:build|(?:run[-_]?)?tests?|autogen)(?:\.sh)?")
SETUP_SCRIPT = re.compile(
    r"(?:(?:scripts?|bin|tests?)/)?(?:setup|bootstrap|(?:install|setup|get)[-_](?:\w+[-_])?(?:dep\w*|tools|req\w+|env|dev))"
    r"(?:\.sh)?"
)
# The tasks that make a database's schema, which comes before the tests whether or not they say so.
MIGRATION = re.compile(r"(?:(?:db|run)[-_:/]?)?migrat(?:e|ions?)(?:[-_:/]?(?:up|db|run))?")
SITE = Site("tasks", Trust.ANY, required=True)
WELL_KNOWN = Site("tasks", Trust.KNOWN, required=True)


def read(workflow: Workflow) -> None:
    project = workflow.project
    if makefile := workflow.makefile("") or workflow.makefile("src"):
        _start(workflow, makefile, [makefile.default, *MAIN])
    for runner in ("just", "task", "mise"):
        if tasks := workflow.tasks_of(runner, ""):
            _start(workflow, tasks, [tasks.default, *MAIN])
            site = SITE.only_if(any(name in tasks.names for name in MAIN))
            workflow.command(runner, tasks.file, 1, site, "is run by")
    for runner, names in (("npm", ["package.json"]), ("composer", ["composer.json"]), ("deno", ["deno.json*"])):
        for file in first_files(own(project, *names)):
            if tasks := workflow.tasks_of(runner, file.folder):
                _start(workflow, tasks, list(PACKAGE_MAIN))
    for path in project.paths:
        if path.count("/") > 1:
            break
        if ENTRY_SCRIPT.fullmatch(path) or (path in ("bootstrap", "bootstrap.sh") and project.file("configure.ac")):
            workflow.script(f"./{path}", (), SITE)
        elif SETUP_SCRIPT.fullmatch(path):
            workflow.script(f"./{path}", (), Site("ci", Trust.MENTION, True, group=path))


def _start(workflow: Workflow, tasks: Tasks, main: list[str]) -> None:
    if "test" not in tasks.names:
        main += [name for name in tasks.names if re.fullmatch(r"unit|unit.?tests?|tests?.unit|spec", name)]
    for name in main:
        # Beside a test task, these are where the linters are.
        site = WELL_KNOWN if name in ("check", "default") and "test" in tasks.names else SITE
        workflow.task(tasks, name, site.only_if(not (name in tasks.names and SIDE_JOB.fullmatch(name))))
    for name in filter(MIGRATION.fullmatch, tasks.names):
        workflow.task(tasks, name, WELL_KNOWN)
    for name in first(tasks.file, tasks.names, 2000, "tasks") if not tasks.file.folder else ():
        workflow.task(tasks, name, SITE.only_if(False))
