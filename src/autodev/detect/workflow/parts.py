"""Dividing a project into the parts that are built on their own."""

from collections.abc import Callable, Iterator

from autodev.core.need import Naming, Weight
from autodev.detect.base import table
from autodev.detect.limits import first_files
from autodev.detect.manifests import BORROWED
from autodev.detect.scope import SOURCES, is_side, is_test, mainly, own, source_paths
from autodev.detect.workflow import javascript, python
from autodev.detect.workflow.part import Part, Row, Survey
from autodev.project.view import File, Project

MAX_MARKERS = 400
MAX_PARTS = 24
MAX_DEPTH = 3
# For the ecosystems whose commands depend on more than conditions can say.
READERS: dict[str, Callable[[Part], None]] = {"javascript": javascript.read, "python": python.read}


def parts(survey: Survey) -> list[Part]:
    """Every part, in the order of the table's ecosystems, and shallowest first within each."""
    found = [part for family, row in table("workflow")["ecosystems"].items() for part in _family(survey, family, row)]
    if len(found) > MAX_PARTS:
        kept = sorted(found, key=lambda part: part.marker.path.count("/"))
        kept[MAX_PARTS].marker.warn("too-many-parts", limit=MAX_PARTS)
        found = [part for part in found if part in kept[:MAX_PARTS]]
    for part in found:
        part.written = [call for call in survey.written if call.folder == part.folder]
        if part.family in READERS:
            READERS[part.family](part)
    return found


def _family(survey: Survey, family: str, shared: Row) -> list[Part]:
    rows = [{"name": name, **shared, **row} for name, row in shared.get("tools", {family: {}}).items()]
    candidates = [part for row in rows for part in _candidates(survey, family, row)]
    central = [part for part in candidates if _is_central(part)]
    chosen: list[Part] = []
    # Sources with no manifest count only where there is none, and chores only where there is nothing else.
    pool = central or candidates
    for part in sorted([p for p in pool if not p.row.get("loose")] or pool, key=lambda p: p.marker.path.count("/")):
        if len(chosen) <= MAX_PARTS and not any(_covers(other, part) for other in chosen):
            chosen.append(part)
    return chosen


def _is_central(part: Part) -> bool:
    marker = part.marker
    return marker.folder in marker.project.parts or not (is_side(marker) or BORROWED.search(marker.path))


def _covers(top: Part, part: Part) -> bool:
    if top.survey.shell_of(top.folder) != top.survey.shell_of(part.folder):
        return False
    below = not top.folder or part.folder.startswith(f"{top.folder}/")
    return top.folder == part.folder or (below and ("covers" not in top.row or bool(top.value("covers"))))


def _candidates(survey: Survey, family: str, row: Row) -> Iterator[Part]:
    if not survey.shell.issuperset(row.get("shell", "").split()):
        return
    if row.get("loose"):
        suffixes = row["files"].replace("*.", "")
        central = mainly(survey.project, suffixes) and not _only_helpers(survey.project, suffixes)
        files = own(survey.project, *row["files"].split(), tests=True)[:1] if central else []
    elif row.get("cited"):
        needs = (need for need in survey.needs if need.name == row["shell"] and need.evidence.weight > Weight.HINT)
        cited = {need.evidence.file for need in needs}
        files = [survey.project.file(path) for path in survey.project.find(*row["files"].split()) if path in cited]
    else:
        every = (file for glob in row["files"].split() for file in own(survey.project, glob))
        files = [file for file in every if file.path.count("/") <= MAX_DEPTH]
        files = list(first_files(files, MAX_MARKERS))
    for file in files:
        part = Part(survey, family, row, file)
        if _is_built(survey, row, file) and part.meets(row) is not None:
            yield part


def _only_helpers(project: Project, suffixes: str) -> bool:
    """Whether these sources all lie among the tests of code that has tests in its own language."""
    sources = set(source_paths(project, suffixes))
    others = [path for path in source_paths(project, SOURCES) if path not in sources and not path.endswith(".sh")]
    return all(map(is_test, sources)) and {is_test(path) for path in others} == {True, False}


def _is_built(survey: Survey, row: Row, file: File) -> bool:
    """False for a manifest whose tool the rules found optional, or that belongs to another package manager."""
    if file.name == "package.json" and javascript.uses(file) != row["name"]:
        return False
    tools = row.get("programs", row.get("shell", "")).split()
    needs = [need for need in survey.needs if need.evidence.file == file.path and need.naming is Naming.COMMAND]
    verdicts = [need.required for need in needs if need.name in tools and not need.version]
    return any(verdicts) or not verdicts
