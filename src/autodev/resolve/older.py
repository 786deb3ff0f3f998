"""A pinned release line that the main nixpkgs lacks, or marks insecure, taken from an older release."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo
from autodev.core.shell import Input, release_of
from autodev.core.version import Constraint, parse_version, show_version
from autodev.flake import text
from autodev.resolve import releases, versioning
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.releases import Line, Release, Standing
from autodev.resolve.tables import table
from autodev.resolve.versioning import Versions

MAX_TRIES = 3  # each may download a release


def offer(
    draft: Draft, versions: Mapping[str, Versions], offered: dict[str, list[PackageInfo]], *, plain: bool
) -> set[str]:
    """Adds an older release's package to what is offered for each want that nothing current meets. Gives their keys."""
    lines = {key: line for key, infos in offered.items() if (line := _dropped(draft, key, versions[key], infos))}
    ruby = _exact_ruby(draft, versions["ruby"]) if "ruby" in offered and not plain else None
    if ruby and "ruby" in lines and not ruby.insecure and lines["ruby"].version != ruby.version:
        del lines["ruby"]  # no release has that patch, and the nearest is not called for
    for key in sorted(lines, key=lambda key: len(lines[key].places)):
        others = [info for info in offered[key] if not lines[key].whole.allows(info.version)]
        info = _find(draft, lines[key], list(lines.values()))
        # CI's line was only a preference, and another that fits is better than a version that does not.
        if not info and (newest := line_for(key, replace(versions[key], hints=[]))) and newest != lines[key]:
            info = _find(draft, newest, list(lines.values()))
        if info and not (info.insecure and len(others) < len(offered[key])):
            offered[key] = [*others, info]
    if ruby and not draft.confirmed:  # the table knows a branch's line, but not its patch
        offered["ruby"] = [e for e in offered["ruby"] if not (release_of(e.attr) and e.version == ruby.version)]
    if ruby and all(info.version != ruby.version for info in offered["ruby"]):
        offered["ruby"].append(draft.take(Release(table("older")["exact-ruby"]["release"], ruby=True), ruby))
    return {*lines, *["ruby"] * bool(ruby)}


def line_for(key: str, versions: Versions) -> Line | None:
    """The line that a pin or a bounded range asks for. Of several, the one that CI uses, else the newest.

    One whose last patch will not do is still the nearest version.
    """
    firm = versions.firm
    if not firm or key not in releases.tools() or not all(span.high for span in firm.spans):
        return None

    def rank(line: Line) -> tuple[object, ...]:
        version, hinted = parse_version(line.version), any(hint.allows(line.version) for hint in versions.hints)
        return firm.allows(line.version), version[:2] == firm.pin[:2], hinted, version

    fitting = (line for line in releases.lines() if line.tool == key and firm.both(line.whole))
    return max(fitting, key=rank, default=None)


def _dropped(draft: Draft, key: str, versions: Versions, offered: list[PackageInfo]) -> Line | None:
    """The line to look for elsewhere. An attribute that the user names is taken at its word."""
    firm, source = versions.firm, versions.source
    if not (firm and source and key in releases.tools()) or any(e.attr == source.name and e.insecure for e in offered):
        return None
    wraps = releases.tools()[key].get("wraps")
    if not wraps and any(firm.allows(info.version) and not info.insecure for info in offered):
        return None
    if not (line := line_for(key, versions)):
        return None
    sound = [e for e in offered if (firm.allows(e.version) or line.whole.allows(e.version)) and not e.insecure]
    if wraps and all(line.whole.allows(info.version) for info in sound):
        exact = draft.source.confirm([info.attr for info in sound]) if draft.confirmed else {}
        sound = [info for info in exact.values() if not info.insecure]
    return None if sound else line


def _find(draft: Draft, line: Line, every: list[Line]) -> PackageInfo | None:
    """From the best place that has the line. One that the shell uses, or that other lines share, goes first."""

    def rank(release: Release) -> tuple[int, ...]:
        shared = sum(each.places.get(release) is Standing.BRANCH for each in every)
        return line.places[release], release not in draft.releases.values(), -shared

    def is_free(release: Release) -> bool:
        same = (each for each in draft.releases.values() if each.name == release.name)
        agrees = draft.taken.get(release.name, release.url) == release.url
        return agrees and release.url != draft.shell.nixpkgs and next(same, release) == release

    places = sorted(filter(is_free, line.places), key=rank)
    # After two branches the commit, which is known to have the line, is a better last try than a third.
    tries = dict.fromkeys([*places[: MAX_TRIES - 1], *(each for each in places if each.commit), *places])
    found: list[tuple[Release, PackageInfo]] = []
    for release in list(tries)[:MAX_TRIES]:
        if info := next((info for info in _held(draft, line, release) if line.whole.allows(info.version)), None):
            found.append((release, info))
            if not info.insecure:
                break
    return draft.take(*min(found, key=lambda each: bool(each[1].insecure))) if found else None


def _held(draft: Draft, line: Line, release: Release) -> Iterator[PackageInfo]:
    attrs = [*release.spellings(line.attr), line.tool.rpartition(".")[2]]
    if (found := draft.ask(release, attrs)) is not None:
        yield from (found[attr] for attr in attrs if attr in found)
    elif line.places[release] is not Standing.NEIGHBOUR and (
        systems := tuple(filter(release.has, draft.shell.systems))
    ):
        pname = "python" if line.attr == "python27" else {"jdk": "openjdk"}.get(line.tool, attrs[-1])
        unfree = (pname,) * line.unfree
        insecure = (pname,) * (line.places[release] is Standing.INSECURE)
        yield PackageInfo(attrs[0], pname, line.version, systems, unfree, insecure)


def _exact_ruby(draft: Draft, versions: Versions) -> PackageInfo | None:
    """The very patch that Bundler insists on, if nixpkgs-ruby can build it."""
    from autodev.detect import ranges

    def within(key: str) -> bool:
        return bool((span := ranges.npm(table("older")["exact-ruby"][key])) and span.allows(exact))

    asked, firm = draft.wants.by_key["ruby"].values("exact"), versions.firm
    exact = next((each for each in asked if firm and firm.allows(each)), "")
    if not re.fullmatch(r"\d+\.\d+\.\d+", exact) or not within("builds"):
        return None
    systems = tuple(each for each in draft.shell.systems if each.endswith("linux") or within("darwin"))
    insecure = ("openssl",) * within("insecure-openssl")
    return PackageInfo(f"ruby-{exact}", "ruby", exact, systems, insecure=insecure) if systems else None


def settle(draft: Draft, key: str, pick: Pick, offered: list[PackageInfo]) -> None:
    """Say where an old line comes from, and give the systems that lack it the nearest version."""
    info, release, family = pick.info, draft.release(pick), pick.want.family
    if not release and not info.insecure:
        return
    version = parse_version(info.version)
    line = show_version(version[: family.width(version)])
    name = f"{family.name} {line}"
    if not (release and release.ruby) or line_for(key, Versions(Constraint.pinned(line))):
        draft.notes.append(Notice("resolve.end-of-life", name=name))
    if release and release.ruby:
        draft.notes.append(Notice("resolve.exact-ruby", version=info.version))
    elif info.insecure:
        draft.warnings.append(Notice("resolve.compiles", name=name))
    elif release:
        draft.notes.append(Notice("resolve.older", name=name, input=release.name))
        draft.notes.append(Notice("resolve.older-switch"))
    if release and not (draft.confirmed or release.commit or release.ruby):
        pick.package = replace(pick.package, version=line)
    wanted = draft.systems_for(pick.want.required)
    if release and (lacking := [system for system in wanted if system not in info.systems]):
        usable = [each for each in offered if not release_of(each.attr) and set(lacking) <= set(each.systems)]
        nearest = versioning.best(pick.versions, family, usable, lambda each: each.unfree == info.unfree != ())
        fields = {"name": name, "systems": " or ".join(lacking), "found": nearest and nearest.version}
        draft.warnings.append(Notice("resolve.older-nearest" if nearest else "resolve.older-none", **fields))
        if nearest:
            pick.package = replace(
                pick.package, systems=None if len(wanted) == len(draft.shell.systems) else (*wanted,)
            )
            draft.stand_in(pick, nearest)


def inputs(draft: Draft) -> Iterator[Input]:
    """One for each older release that the shell draws on, allowing by name what was consented to."""
    for name, release in sorted(draft.releases.items()):
        if infos := [pick.info for pick in draft.picks.values() if release_of(pick.info.attr) == name]:
            options = [f"overlays = [ {release.name}.{text.OVERLAY} ];"] * release.ruby
            for kind in ("unfree", "insecure"):
                names = sorted({each for info in infos for each in getattr(info, kind)})
                options += [f"config.{text.predicate(kind, names, 'pkgs.lib')}"] * bool(names)
            source = f"{release.name}.inputs.nixpkgs" if release.ruby else release.name
            packages = text.package_set(source, options, imported=not release.is_flake)
            yield Input(release.name, release.url, packages=packages, flake=release.is_flake)
