"""`autodev search`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from autodev.cli import common as c

if TYPE_CHECKING:
    from autodev.commands.search import FoundPackage
    from autodev.resolve.offers import Offer

Words = Annotated[
    list[str], typer.Argument(metavar="WORDS...", help="A name, a command, a library or what the package does.")
]
Limit = Annotated[int, typer.Option("--limit", "-n", metavar="N", help="How many packages to show.")]
MAX_COMMANDS = 6


def command(words: Words, limit: Limit = 10, as_json: c.Json = False, quiet: c.Quiet = False) -> None:
    """Find packages in the bundled catalog, best first: rg, libssl.so, "json processor". Exits 1 if there is none."""
    from autodev.commands.search import search

    report, terminal = search(" ".join(words), limit), c.Terminal(quiet)
    for warning in report.warnings:
        c.warn(warning)
    if as_json:
        c.say_json(report.to_json())
    elif report.results:
        c.say("\n".join(line for found in report.results for line in _lines(found)))
        terminal.note(f"Add one with `autodev add NAME` or NAME@VERSION.{' --limit shows more.' * report.more}")
    else:
        terminal.alert("The bundled catalog has nothing like that. Try other words, or search.nixos.org.")
    raise typer.Exit(0 if report.results else 1)


def _lines(found: FoundPackage) -> Iterator[str]:
    from autodev.core.shell import SYSTEMS

    marks = [mark for mark in ("unfree", "insecure", "broken") if getattr(found, mark)]
    if len(found.systems) < len(SYSTEMS):
        marks.append(f"only {', '.join(found.systems)}" if found.systems else "on none of the usual systems")
    yield f"{found.attr} {found.version}".strip() + f" ({'; '.join(marks)})" * bool(marks)
    if found.description:
        yield f"    {found.description}"
    if found.commands and found.commands != [found.attr]:
        rest = len(found.commands) - MAX_COMMANDS
        yield f"    Commands: {', '.join(found.commands[:MAX_COMMANDS])}" + f" and {rest} more" * (rest > 0)
    for title, older in (("Versions", False), ("From older nixpkgs", True)):
        if len(found.versions) > 1 and (offers := [each for each in found.versions if bool(each.release) == older]):
            yield f"    {title}: {', '.join(map(_shown, offers))}"


def _shown(offer: Offer) -> str:
    return offer.line + " (unfree)" * offer.unfree + " (insecure)" * offer.insecure
