"""CI jobs, whichever service runs them. Those that build and test on Linux speak for the project."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Naming, Need, Weight
from autodev.core.service import Detail
from autodev.detect.base import tool
from autodev.detect.clients import SQL
from autodev.detect.limits import within
from autodev.detect.scripts.follow import Workflow
from autodev.detect.scripts.programs import IMAGE, image_name, listed, other_server, server_version, services
from autodev.detect.scripts.site import SIDE_JOB, Site, Trust
from autodev.detect.scripts.tasks import Snippet, embedded
from autodev.detect.sources import ci_github, ci_others
from autodev.detect.sources.ci_job import Job, JobCommand, Setup
from autodev.detect.sources.containers import base_image

MAX_JOBS = 400
TESTS = re.compile(r"(?<![a-z])(?:(?:unit|py)?test(?:s|ing|suite)?|r?specs?|unit)(?![a-z])", re.IGNORECASE)
BUILDS = re.compile(r"(?<![a-z])(?:builds?|compile|checks?|ci|main|linux|ubuntu|verify)(?![a-z])", re.IGNORECASE)
RUNS_TESTS = re.compile(r"\w (?:run )?(?:test|check)(?![\w:-])|\b(?:pytest|ctest|rspec|phpunit|nextest|tox)\b")
FOR_TOOLS = re.compile(r"sonar|pre-commit|semantic-release|install .{0,80}\b(?:meson|conan|gcovr|cmake|ninja)\b")
# A job may do these along with its tests.
ALONGSIDE = re.compile(r"lint\w*|fmt|format\w*|clippy|cover\w*|style", re.IGNORECASE)
# In the name of a step, these are about the machine and not about the project.
HOUSEKEEPING = re.compile(r"update|upgrade|clean", re.IGNORECASE)
# A line that names SQLite, other than to install it.
ON_SQLITE = re.compile(r"(?im)^(?!.*(?:install|extensions:|libsqlite|pdo_sqlite)).*sqlite")


def read(workflow: Workflow) -> None:
    jobs = [*ci_github.jobs(workflow.project), *ci_others.jobs(workflow.project)]
    ranked = sorted(((_rank(job), job) for job in jobs), key=lambda pair: -pair[0])
    for count, (rank, job) in enumerate(ranked, 1):
        if not within(job.file, count, MAX_JOBS, "jobs in all of CI"):
            break
        # A job with a name that says nothing counts only where none says more.
        required = rank > 1 or (rank == 1 and ranked[0][0] == 1)
        workflow.tested_in_ci |= required
        group = f"{job.file.path} {job.name}"
        _job(workflow, job, Site("ci", Trust.MENTION, required, f" in the {job.name} job", "", group, rank))


def _is_side(name: str) -> bool:
    return bool(SIDE_JOB.search(ALONGSIDE.sub("", name) if TESTS.search(name) else name))


def _rank(job: Job) -> int:
    names = f"{job.name} {job.title}"
    stem = "" if job.file.name.startswith(".") else job.file.name.rpartition(".")[0]
    # `test` is a test job even in lint.yml, but not in windows.yml.
    side_file = SIDE_JOB.search(ALONGSIDE.sub("", stem) if TESTS.search(names) or BUILDS.search(stem) else stem)
    runs_tests = any(isinstance(step, JobCommand) and RUNS_TESTS.search(step.text) for step in job.steps)
    # Their titles may speak of anything, as in "Debug and release builds".
    plain = TESTS.fullmatch(job.name) or (BUILDS.fullmatch(job.name) and runs_tests)
    if job.aside or side_file or _is_side(job.name) or (_is_side(job.title) and not plain):
        return 0
    if re.search(r"integration|acceptance|nightly|compat|downstream", f"{job.name} {stem}", re.IGNORECASE):
        return 1
    if TESTS.fullmatch(job.name) or BUILDS.fullmatch(job.name):
        return 3
    if TESTS.search(f"{names} {stem}") or BUILDS.search(f"{names} {stem}"):
        return 2
    return 2 if runs_tests else 1


def _job(workflow: Workflow, job: Job, site: Site) -> None:
    file = job.file
    for image in job.images:
        base_image(workflow, image, file, file.line_of(image), site)
    workflow.found += _servers(job, site)
    for step in job.steps:
        here = site.only_if(step.certain and not _is_side(HOUSEKEEPING.sub("", step.title)))
        if isinstance(step, JobCommand):
            start = Snippet(step.file, embedded(step.file, step.written).line, step.text)
            workflow.run(start, here.within(step.folder), job.variables | step.variables)
        else:
            for_tests = step.name in listed("runtimes") and _tests_follow(job, step)
            _setup(workflow, step, replace(here, trust=Trust.KNOWN) if for_tests else here)


def _servers(job: Job, site: Site) -> Iterator[Need]:
    file = job.file
    servers = {service: image for image in job.services if (service := services("names").get(image_name(image)[0]))}
    # A project that is tested on several databases needs none of them in particular.
    choice = servers.keys() >= SQL or ON_SQLITE.search(file.text)
    for service, image in servers.items():
        required = site.required and not (choice and service in SQL)
        evidence = file.cite(f"starts {image}{site.where}", image, Weight.HINT)
        version = server_version(image) if site.required else None
        options = (*IMAGE, (Detail.TESTED, "true"))
        yield Need(Naming.SERVICE, service, evidence, version, required, options=options)
    alone = not (choice or servers.keys() & SQL)
    for section, required in (("other_servers", True), ("other_databases", alone)):
        for image in job.services:
            if command := other_server(image, section):
                evidence = file.cite(f"starts {image}{site.where}", image)
                yield tool(command, evidence, required=site.required and required)


def _tests_follow(job: Job, setup: Setup) -> bool:
    """Whether a runtime is set up for the tests: the job runs them, and has no other use for it."""
    later = [step for step in job.steps[job.steps.index(setup) :] if isinstance(step, JobCommand)]
    other_use = any(FOR_TOOLS.search(step.text) for step in later)
    return not other_use and any(RUNS_TESTS.search(step.text) or TESTS.search(step.title or job.name) for step in later)


def _setup(workflow: Workflow, step: Setup, site: Site) -> None:
    line = step.file.line_of(step.mark)
    if step.naming is not Naming.COMMAND:
        workflow.install(step.naming, step.name.split(), step.file, line, site)
        return
    workflow.command(step.name, step.file, line, site, "sets up")
    for version in step.versions:
        workflow.version(step.name, version, step.file, line, site)
