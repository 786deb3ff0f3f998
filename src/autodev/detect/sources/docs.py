"""The commands and prerequisites in the parts of the docs that are about building, testing and developing."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Naming, Need, Weight, from_specs
from autodev.core.version import Constraint
from autodev.detect.base import pattern, table
from autodev.detect.limits import first_files
from autodev.detect.scripts.follow import Workflow
from autodev.detect.scripts.installs import is_library
from autodev.detect.scripts.programs import canonical, command_for, is_familiar, listed, services
from autodev.detect.scripts.site import SIDE_JOB, Site, Trust
from autodev.detect.scripts.tasks import Snippet
from autodev.detect.sources.docs_outline import BULLET, Part, parts
from autodev.project.view import File

MAX_FILES = 50
DOCUMENT = pattern("paths", "documents")
DEVELOPING = pattern("phrases", "developing")
PREREQUISITES = pattern("phrases", "prerequisites")
NEEDING = pattern("phrases", "needing")
SETTING_UP = pattern("phrases", "setting_up")
FROM_CHECKOUT = pattern("phrases", "from_checkout")
ELSEWHERE = pattern("phrases", "elsewhere")
HEDGED = pattern("phrases", "hedged")
# Programs whose names are everyday words count only where they are written as names.
EVERYDAY = re.compile(r"go|just|task|stack|expect|dot|v|r|flex|ant|lake|mill|forge|fish|trunk|hatch|cue|swift|node")
NAME = re.compile(
    r"(?<![\w./-])(\.NET|[A-Za-z][\w+-]*(?:\.js)?)(?![\w/-]|\.\w)"
    r"(?:[\s`*_\](,:]{0,6}(?:SDK |version |>=|≥|\^|v){0,2}\s?(\d{1,3}(?:\.\d+){0,2})(?![\w-]{2}))?"
)


def read(workflow: Workflow) -> None:
    documents = {
        workflow.project.file(path): found for path in workflow.project.paths if (found := DOCUMENT.fullmatch(path))
    }
    for file in first_files(list(documents), MAX_FILES):
        is_readme = file.name.lower().startswith("readme")
        if not (is_readme and file.folder not in ("", ".github")):
            _document(workflow, file, is_guide=bool(documents[file]["guide"]) or file.name.startswith("INSTALL"))
    brewfile = workflow.project.file("Brewfile")
    site = Site("docs", Trust.MENTION, required=True)
    workflow.install(
        Naming.BREW, re.findall(r"""(?m)^brew ["'](?:.*/)?([\w@.+-]+)""", brewfile.text), brewfile, 1, site
    )
    # Heroku's list, Binder's, and Streamlit's, whose name others use too.
    hosted = ["packages.txt"] if "streamlit" in workflow.project.file("requirements.txt").text else []
    for file in map(workflow.project.file, ("Aptfile", "apt.txt", "binder/apt.txt", *hosted)):
        workflow.install(Naming.APT, re.findall(r"(?m)^([a-z][\w.+-]+)\s*$", file.text), file, 1, site)


def _document(workflow: Workflow, file: File, is_guide: bool) -> None:
    every = [piece for part in parts(file) for piece in _by_comment(part)]
    titles = {part.headings[0] for part in every if part.headings}
    # Where the way to get the project is to clone it, setting it up is developing it.
    cloned = any(part.is_code and FROM_CHECKOUT.search(part.text) for part in every if _sets_up(part, titles))
    for part in every:
        # A heading above all the others is the project's name.
        headings = part.headings[1:] if len(titles) == 1 else part.headings
        path = " / ".join(headings)
        listing = bool(PREREQUISITES.search(path) or PREREQUISITES.search(part.lead[-200:]))
        setting_up = bool(SETTING_UP.search(path))
        developing = bool(DEVELOPING.search(path)) or (is_guide and (setting_up or listing or not headings))
        developing |= cloned and (listing or _sets_up(part, titles))
        if not (developing or listing or setting_up or is_guide or not file.name.lower().startswith("readme")):
            continue
        hedged = HEDGED.search(part.lead[-250:]) or (not part.is_code and HEDGED.search(part.text))
        aside = any(_is_aside(heading) for heading in headings) or bool(hedged)
        site = Site("docs", Trust.MENTION, not aside, group=file.path, testing="test" in "".join(headings[-1:]).lower())
        # Homebrew's list may be the only one, but the commands for macOS are its own.
        for_macos = re.search(r"(?i)mac\s?os|os ?x", path) and not re.search(r"(?i)linux|unix|ubuntu", path)
        before = len(workflow.installs)
        for text in [part.text] if part.is_code else _inline_commands(part.text):
            working = site if developing and not for_macos else replace(site, installs_only=True)
            workflow.run(Snippet(file, part.line, text), working)
            if developing and part.is_code:
                _unfamiliar(workflow, file, part, site)
        added = workflow.installs[before:]
        if not (developing or listing or any(is_library(each.name) for each in added)):
            del workflow.installs[before:]  # what users install to run the project
        if not part.is_code and (PREREQUISITES.search("".join(headings[-2:])) or developing or listing):
            announced = listing or (BULLET.match(part.text) and NEEDING.search(part.lead[-200:]))
            if announced or NEEDING.search(part.text):
                _prerequisites(workflow, file, part, site)


def _sets_up(part: Part, titles: set[str]) -> bool:
    """Whether a part is under a heading about setting up, or under none but the title."""
    untitled = len(part.headings) < 2 and len(titles) < 2
    return untitled or any(SETTING_UP.search(heading) for heading in part.headings)


def _by_comment(part: Part) -> Iterator[Part]:
    """A comment in a block of commands, such as `# Optional`, speaks of the lines below it."""
    line = part.line
    for text in re.split(r"(?m)^(?=# )", part.text) if part.is_code else [part.text]:
        comment = text.partition("\n")[0] if text.startswith("# ") else ""
        yield replace(part, line=line, text=text, lead=f"{part.lead} {comment}".strip())
        line += text.count("\n")


def _is_aside(heading: str) -> bool:
    if re.search(r"linux|ubuntu|debian|unix", heading, re.IGNORECASE):
        return False
    rest = re.sub(r"(?i)\b(?:required|system) packages|mac\s?os", "", heading)
    if re.search(r"(?i)\btest", heading):
        rest = re.sub(r"(?i)lint\w*|format\w*|cover\w*|style", "", rest)
    return bool(SIDE_JOB.search(rest) or ELSEWHERE.search(rest))


def _inline_commands(text: str) -> Iterator[str]:
    for code in re.findall(r"`([^`]{3,400})`", text):
        first, space, _ = code.partition(" ")
        runs = first in ("sudo", "make", "apt", "apt-get", "brew", "dnf", "pacman", "apk") or is_familiar(
            canonical(first)
        )
        if first.startswith("./") or (space and runs):
            yield code


def _unfamiliar(workflow: Workflow, file: File, part: Part, site: Site) -> None:
    """A word that no table knows is a need only as the plain `WORD build` or `WORD test`."""
    for found in re.finditer(r"(?m)^([a-z][a-z0-9-]{2,}) (?:build|test)\s*$", part.text):
        if not is_familiar(canonical(found[1])):
            line = part.line + part.text.count("\n", 0, found.start())
            workflow.command(found[1], file, line, replace(site, trust=Trust.ANY))


def _prerequisites(workflow: Workflow, file: File, part: Part, site: Site) -> None:
    text = re.sub(r"\]\([^)]*\)|\]\[[^\]]*\]", "]", part.text)
    text = re.sub(r"<?https?://\S+", "", text)
    item = BULLET.match(text)
    # After its name, an item of a list goes on to explain.
    text = re.split(r" [-\u2013\u2014] |\. | for | to ", text[item.end() :])[0] if item else text
    databases = {services("names").get(word, word) for word in re.findall(r"\w+", part.text.lower())}
    choice = len(databases & {"postgresql", "mysql", "sqlite", "sqlite3"}) > 1
    for found in NAME.finditer(text):
        word, before = found[1], text[: found.start()]
        command, evidence = command_for(word), file.cite(f"lists {word} as a prerequisite", part.line, Weight.HINT)
        as_name = before.endswith(("`", "[", "*")) or (word[0].isupper() and before.strip()[-1:] not in ("", "."))
        if EVERYDAY.fullmatch(word.lower()) and not (as_name or found[2] or (item and not before and len(text) < 25)):
            continue
        required = site.required and not re.search(r"\b(?:or|like|e\.g\.|such as|via|using|with)\W*$", before[-30:])
        if service := services("names").get(word.lower()):
            workflow.found.append(Need(Naming.SERVICE, service, evidence, required=required and not choice))
        elif re.fullmatch(r"lib[\w+-]+-dev", word):
            workflow.install(Naming.APT, [word], file, part.line, site.only_if(required))
        elif specs := table("system_packages")["in_prose"].get(word.lower()):
            workflow.found += from_specs(specs, evidence, required=required and bool(item))
        elif is_familiar(command) and command not in workflow.own_programs and (item or as_name or found[2]):
            wanted = command in listed("known") and workflow.has_files_for(command) and command != "sqlite3"
            is_part = word.lower() in ("npm", "pip", "bundler", "rustup", "gem", "corepack", "nimble")
            version = Constraint.floor(found[2]) if found[2] and required and not is_part else None
            if wanted or version:
                workflow.found.append(Need(Naming.COMMAND, command, evidence, version, required and wanted))
