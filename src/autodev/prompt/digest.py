"""The little of a project that the grounded prompt shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from autodev.project.view import Project
from autodev.prompt.budget import estimate, head
from autodev.prompt.leads import Holdings, Lead, find_leads, foreign_sources
from autodev.prompt.passages import Passage, passages_of, read, retrieve, telling_files
from autodev.prompt.ranking import Rank, by_rank, rank
from autodev.prompt.tree import shown
from autodev.resolve.plan import Plan

LINE_CHARS = 110
NOTES_TOKENS = 110
SOURCE_TOKENS = 40
MAX_READABLE = 5
MAX_LISTED = 16


@dataclass(frozen=True)
class Digest:
    holdings: Holdings
    uncharted: bool  # the rules do not know the project's main language
    shell: Sequence[str]
    unmapped: Sequence[str]
    notes: Sequence[Passage]
    leads: Sequence[Lead]
    foreign: dict[str, list[str]]
    samples: dict[str, str]  # the start of one file of each foreign kind
    readable: Sequence[str]  # files that the model may ask for
    sought: frozenset[str] = frozenset()  # the places that require something for which the rules found no package

    def __str__(self) -> str:
        more = ", ..." if len(self.shell) > MAX_LISTED else ""
        lines = [f"Shell has: {', '.join(self.shell[:MAX_LISTED]) or 'nothing'}{more}"]
        if self.readable:
            lines.append(f"Files: {', '.join(map(shown, self.readable))}")
        if self.unmapped:
            lines.append(f"No package found for: {', '.join(self.unmapped)}")
        lines += [f"{shown(note.file)}: {_around(note.text)}" for note in self.notes]
        lines += [f"No compiler yet for {shown(path)}: {start}" for path, start in self.samples.items()]
        lines.append("Candidates:" if self.leads else "Candidates: none")
        for lead in self.leads:
            section = f" [{shown(lead.passage.heading)}]" if lead.passage.heading else ""
            place = shown(lead.passage.file) + section
            lines.append(f"- {lead.tool.name} in {place}: {_around(lead.passage.text, lead.word)}")
        return "\n".join(lines)


def digest(project: Project, plan: Plan) -> Digest:
    passages = retrieve(project)
    holdings = Holdings(project, plan)
    foreign, mostly = foreign_sources(project, plan)
    uncharted = mostly or not plan.shell.packages
    leads = find_leads(holdings, plan, passages, uncharted)
    quoted = {lead.passage.text for lead in leads}
    notes = [
        passage
        for passage in passages
        if passage.text not in quoted
        and passage.kind != "data"
        and (uncharted or (passage.score >= 4 and passage.in_docs and passage.has("demands")))
    ]
    files = telling_files(project)
    if uncharted:
        files += [path for path in sorted(project.paths, key=by_rank)[:50] if rank(path) is not Rank.BULK]
    return Digest(
        holdings,
        uncharted,
        [package.attr for package in plan.shell.packages],
        [shown(f"{need.name} ({need.evidence.file})") for need in plan.unmapped if need.required][:MAX_READABLE],
        _within(notes, NOTES_TOKENS if uncharted else NOTES_TOKENS // 2),
        leads,
        foreign,
        {paths[0]: _start(project, paths[0]) for paths in foreign.values()},
        [path for path in list(dict.fromkeys(files))[: 4 * MAX_READABLE] if read(project, path)][:MAX_READABLE],
        frozenset(need.evidence.place for need in plan.unmapped if need.required),
    )


def excerpt(project: Project, path: str, tokens: int) -> str:
    """A file that the model asked for: whole if it fits, else its most telling lines in their order."""
    text = read(project, path).strip()
    if estimate(text) <= tokens:
        return text
    best = sorted(passages_of(project, path), key=lambda passage: -passage.score)
    return head("\n".join(_around(passage.text) for passage in _within(best, tokens)), tokens)


def _within(passages: Sequence[Passage], tokens: int) -> list[Passage]:
    kept: dict[str, Passage] = {}
    for passage in passages:
        if passage.text not in kept:
            tokens -= estimate(f"{passage.file}: {_around(passage.text)}\n")
            if tokens < 0:
                break
            kept[passage.text] = passage
    return sorted(kept.values(), key=lambda passage: (passage.file, passage.line))


def _start(project: Project, path: str) -> str:
    return shown(head(" ".join(read(project, path)[:2000].split()), SOURCE_TOKENS))


def _around(text: str, word: str = "") -> str:
    start = max(0, min(text.find(word) - LINE_CHARS // 2, len(text) - LINE_CHARS))
    return shown(text[start : start + LINE_CHARS])
