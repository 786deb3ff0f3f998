"""Reads what a failed step printed: whose fault it is, and what the shell lacked. The wordings are in data/."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from autodev.core.need import Evidence, Naming, Need, Weight, from_specs
from autodev.core.run import Blame, Failure, Ran, Run
from autodev.core.step import Phase
from autodev.core.version import Constraint, parse_version
from autodev.detect import ranges
from autodev.nix.diagnosis import printable
from autodev.resolve.catalog import catalog

MAX_NEEDS = 8
TOO_NEW = (("too-new", "true"),)  # the options of a need for a release line below the shell's
_NOT_FOUND = 127  # the status of a shell that cannot find a command
_CLASS_FILE = 44  # a class file's version, less this, is Java's
_GRAMMARS: dict[str, Callable[[str], Constraint | None]] = {
    "floor": Constraint.floor,
    "pinned": Constraint.pinned,
    "npm": ranges.npm,
    "pep440": ranges.pep440,
    "comparisons": ranges.comparisons,
    "intervals": ranges.intervals,
    "before": lambda text: ranges.comparisons(f"< {parse_version(text)[0] + 1}"),
    "class_file": lambda text: Constraint.floor(str(parse_version(text)[0] - _CLASS_FILE)),
    "before_class_file": lambda text: ranges.comparisons(f"< {parse_version(text)[0] - _CLASS_FILE}"),
    # The first Java that refuses each old source level.
    "compiles": lambda text: ranges.comparisons({"5": "< 9", "6": "< 12"}.get(text[-1], "< 20")),
}


@dataclass(frozen=True)
class _Sign:
    """A place in the output that blames the shell or the network, or that only suggests a need."""

    end: int
    blame: Blame
    loose: bool
    needs: tuple[Need, ...]


def read(ran: Ran, supplied: Collection[str] = ()) -> Failure:
    """`supplied` are the commands that the project's own package manager installs, which are never needs."""
    if ran.idle:
        return Failure(Blame.UNKNOWN, ran.idle)
    text, installing = cleaned(ran.output), ran.step.phase is Phase.INSTALL
    wrong, report = _first(text, "assertions", *([] if installing else ["compilers"])), _first(text, "reports")
    confirmed = _confirmed(ran)
    signs = sorted(_signs(text, "--run" if ran.step.evidence.file == "--run" else "prove"), key=lambda sign: sign.end)
    if wrong and ran.status != _NOT_FOUND:
        # What came before the failures was survived, and so was a loose complaint that no failure quotes.
        start = min(match.start() for match in (wrong, report) if match)
        signs = [
            sign
            for sign in signs
            if (confirmed or _first(_line(text, sign.end), "assertions") if sign.loose else sign.end > start)
        ]
    guesses = [sign for sign in signs if sign.blame is Blame.UNKNOWN]
    own = [sign for sign in signs if any(_is_own(need, supplied) for need in sign.needs)]
    signs = [sign for sign in signs if sign not in own and sign not in guesses]
    if firm := [sign for sign in signs if confirmed or not sign.loose] or signs:
        lacks = [sign for sign in firm if sign.blame is Blame.SHELL]
        # Tests fail one by one, so any lack counts. A build ends at the last thing that it complains of.
        if not (report and lacks) and firm[-1].blame is Blame.NETWORK:
            return Failure(Blame.NETWORK, _line(text, firm[-1].end))
        needs = {_key(need): need for sign in (*lacks, *signs) for need in sign.needs}
        return Failure(Blame.SHELL, _line(text, lacks[0].end), tuple(needs.values())[:MAX_NEEDS])
    if unsure := own or guesses:
        return Failure(Blame.UNKNOWN, _line(text, unsure[0].end), () if own else guesses[0].needs)
    if around := _first(text, "surroundings"):
        return Failure(Blame.UNKNOWN, _line(text, around.end()))
    doubt = _first(text, "doubts")
    fault = wrong or _first(text, "manifests") or (None if doubt else report)
    if fault and not ran.timed_out and ran.status != _NOT_FOUND:
        return Failure(Blame.PROJECT, _line(text, fault.end()))
    return Failure(Blame.UNKNOWN, _line(text, doubt.end()) if doubt else "")


def no_test_ran(passed: Iterable[Ran]) -> str:
    """The line that says so, if every test step does. What `--run` names need not be a test."""
    steps = (each for each in passed if each.step.phase is Phase.TEST and each.step.evidence.file != "--run")
    line = ""
    for text in (_lines(each.output) for each in steps):
        if not (match := _first(text, "no_test")) or _first(text, "some_test"):
            return ""
        line = _line(text, match.end())
    return line


def bearing(optional: Iterable[Need], ran: Ran, supplied: Collection[str] = ()) -> list[Need]:
    """Those of the optional needs that the step's errors name, unless the project or the network is at fault."""
    failure = read(ran, supplied)
    if failure.blame in (Blame.PROJECT, Blame.NETWORK):
        return []
    words = re.findall(r"[a-z][a-z\d+]+", " ".join([*errors(ran), *(need.name for need in failure.needs)]).lower())
    stems = set(map(_stem, words)) - {""}
    return [need for need in optional if not _is_own(need, supplied) and _stem(need.name) in stems][:MAX_NEEDS]


def further(before: Run, after: Run) -> bool:
    """Whether a change helped: more steps pass, or the same one now fails without the old complaint."""
    passed = before.passed, after.passed
    if passed[0] != passed[1] or not (before.failed and after.failed) or after.failed.timed_out:
        return passed[1] > passed[0]
    old, confirmed = read(before.failed), _confirmed(before.failed)
    was, now = ({_steady(line) for line in errors(ran)} for ran in (before.failed, after.failed))
    if not old.needs:
        return old.blame in (Blame.SHELL, Blame.UNKNOWN) and bool(was - now and now - was)
    # A complaint may only have been outweighed, so it is looked for in all of the output.
    earlier, later = (list(_signs(cleaned(ran.output), "")) for ran in (before.failed, after.failed))
    gone = {_key(need) for need in old.needs} - {_key(need) for sign in later for need in sign.needs}
    fatal = {_key(need) for sign in earlier if confirmed or not sign.loose for need in sign.needs}
    return bool(gone & fatal or (gone and now - was))


def bears_out(guess: Need, before: Run, after: Run) -> bool:
    """Whether a need that no rule read in the output has helped.

    A wrong version or value changes the complaint too, so these must make the step pass. A package or server has also
    helped if the output has stopped naming it, or if the step gets further and its errors do not name it.
    """
    if after.passed != before.passed or not (before.failed and after.failed) or after.failed.timed_out:
        return further(before, after)
    if guess.version or guess.naming is Naming.VARIABLE:
        return False
    names = {name.lower() for name in (guess.name, *catalog().commands(guess.name))}
    texts = cleaned(before.failed.output), cleaned(after.failed.output), "\n".join(errors(after.failed))
    was, now, complaints = (names.intersection(re.findall(r"\w(?:[\w+-]*\w)?", text.lower())) for text in texts)
    return bool(was and not now) or (further(before, after) and not complaints)


def loader(text: str) -> str | None:
    """The command that would have opened a library, by the wording of the error."""
    return next((command for command, sign in _table()["loaders"].items() if re.search(sign, text)), None)


def _confirmed(ran: Ran) -> bool:
    return ran.status == _NOT_FOUND or bool(_first(ran.output, "confirmations"))


def errors(ran: Ran) -> list[str]:
    return [line for line in cleaned(ran.output).split("\n") if _first(line, "errors", "assertions")]


def _is_own(need: Need, supplied: Collection[str]) -> bool:
    known = (*supplied, *_table()["output"]["own_tools"].split())
    return need.naming is Naming.COMMAND and not (need.version or need.options) and need.name in known


def _signs(text: str, source: str) -> Iterator[_Sign]:
    services = {str(port): service for service, port in _table()["ports"].items()}
    opener, seen = loader(text), set()
    # Of two patterns that end at the same word, the later is the more exact.
    for row in reversed(_table()["sign"]):
        for match in (match for pattern in row["patterns"] for match in _compiled(pattern).finditer(text)):
            found = {key.removeprefix("other_"): value for key, value in match.groupdict().items() if value}
            name = found.get("name", services.get(found.get("port", ""), "")).rstrip(".")
            specs = row.get("needs", "")
            if match.end() in seen or ("{}" in specs and not _is_need(name)):
                continue
            if "oldest" in found and parse_version(found["asked"]) >= parse_version(found["oldest"]):
                continue
            seen.update([match.end()] if specs else [])
            version = _GRAMMARS[row["versions"]](found["version"]) if "versions" in row else None
            version = ranges.comparisons(f"<{row['since']}") if "since" in row else version
            needs = from_specs(specs.format(name), Evidence(source, None, ""), version=version)
            needs = [replace(need, options=TOO_NEW) for need in needs] if "too_new" in row else needs
            explained = tuple(_explained(need, opener if row.get("loaded") else need.loaded_by) for need in needs)
            blame = Blame.NETWORK if "network" in row else Blame.UNKNOWN if "guess" in row else Blame.SHELL
            yield _Sign(match.end(), blame, "loose" in row, explained)


def _is_need(name: str) -> bool:
    return bool(name) and not re.fullmatch(_table()["output"]["no_needs"], name)


def _explained(need: Need, loaded_by: str | None) -> Need:
    """A version that a run demanded counts for as much as a pin."""
    verb = "reach" if need.naming is Naming.SERVICE else "find"
    why = f"could not {verb} {'lib' if need.naming is Naming.LINK else ''}{need.name}"
    why, weight = (
        (f"asked for {need.name} {need.version.text}", Weight.PIN_FILE) if need.version else (why, Weight.HINT)
    )
    return replace(need, evidence=replace(need.evidence, why=why, weight=weight), loaded_by=loaded_by)


def _key(need: Need) -> tuple[object, ...]:
    return need.naming, need.name, need.version, need.loaded_by


def _stem(name: str) -> str:
    """What the names of one thing share: `libxml-2.0`, `libxml2-dev` and `libxml/parser.h` give `xml`."""
    stem = re.split(r"[^a-z+]", name.lower().removeprefix("lib"))[0]
    return "postgres" if stem == "postgresql" else stem if len(stem) > 1 else ""


def _steady(text: str) -> str:
    """Without what differs between two runs that fail alike: store paths, temporary names and numbers."""
    return re.sub(r"\S*/\S*|0x\w+|\d+", "", text)


def _lines(output: str) -> str:
    lines = map(str.rstrip, printable(output).replace("\r", "").split("\n"))
    return "".join(f"{line[:500]}{line[500:][-1000:]}\n" for line in lines)


@lru_cache(maxsize=4)
def cleaned(output: str) -> str:
    text = _lines(output)
    for pattern in _table()["output"]["ignored"]:
        text = _compiled(pattern).sub(lambda match: match.groupdict().get("kept") or "", text)
    return text


def _first(text: str, *kinds: str) -> re.Match[str] | None:
    matches = (_compiled(pattern).search(text) for kind in kinds for pattern in _table()["output"][kind])
    return min(filter(None, matches), key=lambda match: match.start(), default=None)


def _line(text: str, end: int) -> str:
    return text[text.rfind("\n", 0, max(end - 1, 0)) + 1 :].partition("\n")[0].strip()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"(?<=[a-z:]) (?=[A-Za-z<])", r"\\s+", pattern)  # uv and CMake wrap what they quote
    for word, meaning in _table()["words"].items():
        pattern = pattern.replace(word, meaning)
    return re.compile(pattern, re.MULTILINE | re.ASCII)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data/failures.toml").read_text("utf-8"))
