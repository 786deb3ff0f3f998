"""Ruby: the interpreter, Bundler, and what gems compile against, load or call."""

import re
from collections.abc import Iterator

from autodev.core.need import Detected, Naming, Need
from autodev.core.version import Constraint, show_version
from autodev.detect import caps, ranges
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import from_table, model_server, reachable, supplied
from autodev.detect.limits import first_files
from autodev.detect.manifests import optional
from autodev.detect.pins import constraint, first_line, pin_weight
from autodev.detect.rules import stated
from autodev.detect.scope import is_side, mainly, own, source_paths
from autodev.project.view import File, Project

LOCKS = {"Gemfile": "Gemfile.lock", "gems.rb": "gems.locked"}
STRING = r"""["']([^"'\n]*)["']"""


@detector
def detect(project: Project) -> Iterator[Detected]:
    files = list(first_files(own(project, *LOCKS, "*.gemspec")))
    central = mainly(project, "rb")
    any_main = False
    for file in files:
        gems = list(_gems(file))
        chores = bool(gems) and all(re.match(table("ruby")["chores"], name) for name, _, _ in gems)
        main = (central and not file.folder) or not (is_side(file) or chores)
        any_main = any_main or main
        found: list[Detected] = [*_interpreter(file), *_packages(file, gems)]
        yield from found if main else optional(found)
    if central and not files:
        yield tool("ruby", project.file(source_paths(project, "rb")[0]).cite("is Ruby source"))
    for file in own(project, ".ruby-version"):
        text = first_line(file)
        if version := Constraint.pinned(text.removeprefix("ruby-")):
            if not is_side(file):
                evidence = file.cite(f"pins Ruby {version.text}", 1, pin_weight(file))
                yield tool("ruby", evidence, version, required=any_main or central)
        elif text.startswith(("jruby", "truffleruby")):
            yield tool(text.partition("-")[0], file.cite(f"pins {text[:40]}"), required=not file.folder)
        elif text not in ("", "system", "ruby"):
            file.warn("not-a-version", 1, tool="Ruby", text=text[:60])
    for file in own(project, "extconf.rb") if any_main else ():
        yield from _extension(file)


def _interpreter(file: File) -> Iterator[Need]:
    line = r"^[ \t]*ruby[ (]+(?![ =])(.*)" if file.name in LOCKS else r"^[^#\n]*required_ruby_version *=(.*)"
    match = re.search(line, file.text, re.MULTILINE)
    if match and (version := constraint(file, "Ruby", _requirement(file, match[1]), ranges.comparisons)):
        # Bundler refuses any other patch, and reads "3.3" as 3.3.0.
        exact = file.name in LOCKS and version.pin and not re.search(r"jruby|truffleruby", match[1])
        options = (("exact", show_version((*version.pin, 0, 0)[:3])),) if exact else ()
        yield tool("ruby", file.cite(f"requires Ruby {version.text}", match), version, options=options)
    yield tool("ruby", file.cite("describes a Ruby project"))
    if file.name in LOCKS:
        yield tool("bundle", file.cite("is installed by Bundler"))
        yield from stated(file.beside(LOCKS[file.name]), "bundler-lock")
        yield from caps.needs("ruby", _caps(file.beside(LOCKS[file.name])))


def _caps(lock: File) -> Iterator[caps.Cap]:
    for name in table("ruby")["runs-on"]:
        before = r"^BUNDLED WITH\n +" if name == "bundler" else rf"^    {name} \("
        match = re.search(rf"{before}(\d[\d.]*\d)", lock.text, re.MULTILINE)
        if match and (below := caps.ceiling(caps.runs_on("ruby", name, Constraint.pinned(match[1])), 2)):
            why = f"locks {name} {match[1]}, which does not run on Ruby {show_version(below)} or later"
            yield caps.Cap(below, lock, why, match)


def _requirement(file: File, arguments: str) -> str:
    """The versions that a call of `ruby` names, or that it reads from a version manager's file."""
    if named := re.match(rf"(?:file: *|:file *=> *|(?:File|IO)\.read\b[^\"']*){STRING}", arguments):
        found = re.search(r"""(?m)^(?:ruby[-\s="']*)?(\d[\d.]*)["']?\s*(?:#|$)""", file.beside(named[1]).text)
        return found[1] if found else ""
    if "#{" in arguments or (file.name in LOCKS and not re.match(STRING, arguments)):
        return ""
    # Keywords such as `engine:` follow the requirements.
    return ", ".join(re.findall(STRING, re.split(r"#|\b\w+: |:\w+ *=>", arguments)[0]))


def _installed(options: str) -> bool:
    """Whether a plain `bundle install` on the standard Ruby installs a gem or block with these options."""
    if re.search(r"optional(?::| *=>) *true|\bENV\b|install_if", options):
        return False
    platforms = re.search(r"\bplatforms?\b(.*)", options)
    return not platforms or re.search(r"\b(?:mri|ruby)", platforms[1]) is not None


def _gems(file: File) -> Iterator[tuple[str, int, bool]]:
    """Each gem's name and line, and whether it is installed by default."""
    blocks: list[bool] = []
    for number, raw in enumerate(file.text.splitlines(), 1):
        line = raw.partition("#")[0].strip()[:500]
        if match := re.match(r"(?:gem|\w+\.add_\w*dependency)[ (]+(?:[\"']|%q<)([\w.-]+)(.*)", line):
            yield match[1], number, all(blocks) and _installed(match[2])
        elif re.search(r"\bdo(?: *\|.*\|)?$|^(?:if|unless|case|begin|def)\b", line):
            blocks.append(_installed(line))
        elif blocks and line == "else":
            blocks[-1] = True
        elif blocks and line == "end":
            blocks.pop()


def _locked(lock: File) -> tuple[dict[str, list[str]], set[str]]:
    """Each gem's dependencies, and the gems that come compiled for Linux."""
    entries = re.findall(r"^    ([\w.-]+) \((.*)\)\n((?:      .*\n)*)", lock.text, re.MULTILINE)
    graph = {name: re.findall(r"^ +([\w.-]+)", below, re.MULTILINE) for name, _, below in entries}
    return graph, {name for name, version, _ in entries if "-linux" in version}


def _packages(file: File, gems: list[tuple[str, int, bool]]) -> Iterator[Detected]:
    known = table("ruby")
    lock = file.beside(LOCKS.get(file.name, "Gemfile.lock"))
    graph, compiled = _locked(lock)
    graph = graph or {name: below.split() for name, below in known["brings"].items()}
    lines = {name: number for name, number, _ in gems}
    wanted = reachable(graph, (name for name, _, installed in gems if installed))
    for name, through in (reachable(graph, lines) | wanted).items():
        why = "depends on {}" if name == through else f"depends on {through}, which brings in {{}}"
        for section in ("packages",) if name in compiled else ("packages", "compiled"):
            needs = from_table(file, "ruby", [name], why, lines[through], required=name in wanted, section=section)
            yield from (need for need in needs if name == through or need.kind != "service")
    yield from model_server(file, lines)
    yield from supplied(file, wanted, known["commands"])


def _extension(file: File) -> Iterator[Need]:
    if "rb_sys" in file.text:
        yield Need(Naming.FEATURE, "libclang", file.cite("builds a Rust extension with rb-sys", "rb_sys"))
    for match in re.finditer(
        rf"^[^#\n]*?\b(pkg_config|have_library|find_library)[ (]+{STRING}.*", file.text, re.MULTILINE
    ):
        naming = Naming.PKG_CONFIG if match[1] == "pkg_config" else Naming.LINK
        # A check whose failure does nothing only turns a feature off.
        fatal = re.search(r"\b(?:abort|raise|unless|asplode|missing)\b", match[0]) is not None
        if re.fullmatch(r"[\w.+-]+", match[2]):
            yield Need(naming, match[2], file.cite(f"looks for {match[2]}", match), required=fatal)
