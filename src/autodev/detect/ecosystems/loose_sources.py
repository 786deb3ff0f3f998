"""Languages whose projects often have no manifest: the compiler for what most of the sources are written in."""

import re
from collections.abc import Iterator

from autodev.core.need import Need, Weight, from_specs
from autodev.detect.base import detector, table
from autodev.detect.limits import source_text
from autodev.detect.manifests import share, sources
from autodev.detect.scope import ROOT_MANIFESTS, own
from autodev.project.view import Project


@detector
def detect(project: Project) -> Iterator[Need]:
    declared = any(ROOT_MANIFESTS.fullmatch(path.rpartition("/")[2]) for path in project.paths if path.count("/") < 3)
    least = 0.6 if declared else 0.3
    for language, row in table("loose_sources").items():
        if share(project, row["suffixes"]) < least:
            continue
        if "unless" in row and own(project, *row["unless"].split()):
            continue
        marked = (file for file in sources(project, row["suffixes"]) if re.search(row["says"], source_text(file)))
        if file := next(marked, None):
            yield from from_specs(row["needs"], file.cite(f"is {language} source", weight=Weight.HINT))
