"""The command lines in a project's docs that could be steps, word for word. A model chooses among them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autodev.core.need import Evidence, Weight
from autodev.detect.limits import first_files
from autodev.detect.scripts import shell
from autodev.detect.sources import docs
from autodev.detect.sources.docs_outline import Part, parts
from autodev.detect.workflow.calls import Recorder, Seen
from autodev.detect.workflow.fitness import text, work
from autodev.detect.workflow.part import matches
from autodev.project.view import File, Project

MAX_LINES = 200  # of commands in one document
MAX_LENGTH = 200
_MOVING = re.compile(r"(?P<make>mkdir [\w ./-]+)?(?:(?(make)(?:&&|;) *)cd (?P<to>[\w./-]+))?")
_CALL = re.compile(r"(?:[a-z_.]|\w+/)[\w./+-]*(?<!/)(?:$| (?![=:{](?: |$)))")  # and not output, or another language
_DATA = re.compile(r"(?<!-o)(?<!>)[ '\"](?:[\w.-]+/)*([\w-]+\.(?:txt|json|csv|png|jpe?g|wav|mp[34]))(?![\w.])")
_BLANK = r"\$\{_\}|<[\w .-]+>|\[[\w .|-]+\](?<! \])|(?<![/.])\.\.\.|path/to|\byour[-_]"  # for the reader to fill in


@dataclass(frozen=True)
class Quote:
    command: str  # after any lines of its block that only set variables
    folder: str
    evidence: Evidence
    heading: str
    lead: str  # the sentence that brings it in
    block: int  # the line at which its block or paragraph begins
    before: tuple["Quote", ...] = ()  # the lines of its block that make folders for it


@dataclass
class _Block:
    """What the lines so far have done to the shell in which the next is typed."""

    folder: str = ""
    settings: list[str] = field(default_factory=list)
    made: list[Quote] = field(default_factory=list)
    worked: bool = False  # whether a command has run that may have made a folder


def quotes(project: Project) -> list[Quote]:
    """In the order of the docs. What is no step by docs/workflow.md is left out, as is a line with blanks to fill."""
    found: dict[tuple[str, str], Quote] = {}
    recorder, names = Recorder(project), {path.rpartition("/")[2] for path in project.paths}
    files = [project.file(path) for path in project.paths if docs.DOCUMENT.fullmatch(path)]
    for file in first_files(files, docs.MAX_FILES):
        written = [quote for part in parts(file) for quote in _of_part(file, part)]
        if len(written) > MAX_LINES:
            file.warn("limit", limit=MAX_LINES, what="commands")
        named = Counter(name for quote in written for name in set(_DATA.findall(quote.command)))
        for quote in written[:MAX_LINES]:
            # An input that the project lacks, and that no other line could have made, is the reader's own.
            example = any(named[name] == 1 and name not in names for name in _DATA.findall(quote.command))
            if not example and _can_be_a_step(recorder, file, quote):
                found.setdefault((quote.command, quote.folder), quote)
    return list(found.values())


def _of_part(file: File, part: Part) -> Iterator[Quote]:
    block = _Block()
    for line, command, lead in _lines(file, part):
        about = file.cite("gives it", line, Weight.HINT), "".join(part.headings[-1:]), lead, part.line
        if moving := _MOVING.fullmatch(command):
            block.made += [Quote(moving["make"].strip(), block.folder, *about)] if moving["make"] else []
            folder = shell.join(block.folder, moving["to"] or ".")
            # The folder that cloning or unpacking makes is the project's top.
            fetched = not (block.folder or block.made or block.worked or file.project.below(folder))
            block.folder = "" if fetched and not folder.startswith(("..", "/")) else folder
        elif re.fullmatch(r"(?:export \w+=|source |\. )[^;&|]*", command):
            block.settings.append(command)
        else:
            block.worked |= not matches("no_step", command)
            yield Quote(" && ".join([*block.settings, command]), block.folder, *about, tuple(block.made))


def _lines(file: File, part: Part) -> Iterator[tuple[int, str, str]]:
    """Each command of a block, or in the backticks of a paragraph, with its line and what is said of it."""
    if not part.is_code:
        lines = file.text.splitlines()[part.line - 1 : part.line + 50]
        for span in re.finditer(r"`+(?:\$ )?([^`]+)`+", part.text):
            command = span[1].strip()
            if " " in command or command.startswith("./"):
                line = next((n for n, each in enumerate(lines) if command[:20] in each), 0)
                yield part.line + line, command, re.split(r"[.!?] ", part.text[: span.start()])[-1].strip()
        return
    lead = part.lead
    for found in re.finditer(r"(?m)^(?:.*\\\n)*.*", part.text):
        command, *comment = re.split(
            r"(?:^| +)# ", re.sub(r"^[\w@~:/.-]+\$ | *\\\n *", " ", found[0]).strip(), maxsplit=1
        )
        if command and shell.parse(command).has_error:  # the comment's mark may be inside quotes
            command, comment = found[0].strip(), []
        if command:
            yield part.line + part.text.count("\n", 0, found.start()), command, "".join(comment) or lead
        elif comment:
            lead = comment[0]


def _can_be_a_step(recorder: Recorder, file: File, quote: Quote) -> bool:
    command = quote.command
    whole = len(command) <= MAX_LENGTH and command.isprintable() and not re.search(_BLANK, command)
    if not whole or shell.parse(command).has_error:
        return False
    written = [Seen(call.words, file, 1, call.folder) for call in shell.read(command, folder=quote.folder).calls]
    if any(matches("no_step", text(call)) or not _CALL.match(call.text) for call in written):
        return False
    calls = [each for call in written for each in recorder.reached(call)]
    if any(matches(kind, text(call)) for call in calls for kind in ("forbidden", "endless")):
        return False
    outside = any(call.folder.startswith(("..", "/")) for call in written) or re.search(r"~/|\$\{?HOME", command)
    return not outside and bool(work(calls) or (calls and re.search(r"> ?\w", command)))
