"""Which of a project's files speak for the project itself."""

import re

from autodev.project.view import File, Project

# Folders whose manifests describe something other than the project's own build.
ASIDE = re.compile(
    r"""(?:^|/)(?:
        (?:[\w.]+[-_])?(?:fixtures?|examples?|samples?|demos?|templates?|playgrounds?|benchmarks?) | __\w+__
      | test[-_]?(?:data|cases|files|projects?|resources) | resources | snapshots | sbt-test | benche?s? | fuzz
      | docs?(?:[-_]\w+)? | documentation | website | site | www | book | tutorials? | contrib | extern(?:als?)?
      | subprojects | packaging | debian | editors? | \.[^/]+
    )/""",
    re.VERBOSE | re.IGNORECASE,
)
TESTS = re.compile(r"(?:^|/)(?:tests?|specs?|testing|testsuite|e2e|t)/", re.IGNORECASE)


def is_aside(path: str) -> bool:
    return ASIDE.search(path) is not None


def own(project: Project, *names: str, tests: bool = False) -> list[File]:
    """Files of these names or globs, shallowest first, outside fixtures, examples and docs sites.

    Manifests below a test folder are usually fixtures, so that folder is searched only when `tests` is set.
    """
    paths = (path for path in project.find(*names) if not is_aside(path) and (tests or not TESTS.search(path)))
    return [project.file(path) for path in paths]
