"""The release lines of a program that are to be had, by the catalog and the table of older releases."""

from dataclasses import dataclass

from autodev.core.version import Version, parse_version, show_version
from autodev.resolve import families, names, releases
from autodev.resolve.catalog import catalog
from autodev.resolve.releases import Standing


@dataclass(frozen=True)
class Offer:
    line: str  # as it follows the @ in `nodejs@18`
    version: str  # for an older release, the last that nixpkgs had of the line
    attr: str
    release: str | None  # the older release of nixpkgs that has it, such as 24.05
    unfree: bool
    insecure: bool


def offers(attr: str) -> list[Offer]:
    """One for each line, newest first. A line that is insecure today comes from a release where it was not."""
    program = names.program(attr)
    family = families.of_attr(program) or families.alone(program)

    def line_of(version: str) -> Version:
        parsed = parse_version(version)
        return parsed[: family.width(parsed)]

    infos = catalog().lookup([family.default, attr], family.patterns).values()
    every = [
        Offer(show_version(line_of(e.version)), e.version, e.attr, None, bool(e.unfree), bool(e.insecure))
        for e in infos
        if e.systems and not e.broken
    ]
    for line in (each for each in releases.lines() if each.tool == program):
        release = min(line.places, key=line.places.__getitem__)
        insecure = line.places[release] is Standing.INSECURE
        every.append(Offer(line.whole.text, line.version, line.attr, release.number, line.unfree, insecure))
    best: dict[Version, Offer] = {}
    for offer in sorted(every, key=lambda offer: offer.insecure):
        best.setdefault(line_of(offer.version), offer)
    return [best[line] for line in sorted(best, reverse=True) if line]
