"""What the recipes write for the packages that a flake lists, when the files that asked for them may be gone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from autodev.core.need import Evidence, Naming, Need, from_specs
from autodev.core.settings import Settings
from autodev.core.shell import Shell
from autodev.resolve import names, releases
from autodev.resolve.catalog import catalog
from autodev.resolve.resolver import resolve
from autodev.resolve.tables import features, table

# A recipe may go by the files that ask for a tool: one manifest, several, or source alone.
LAYOUTS = (("pyproject.toml",), ("a/pyproject.toml", "b/pyproject.toml"), ("main.py",))


def bare(shell: Shell) -> Shell:
    """The shell for these packages alone."""
    return _resolved(shell, _needs(shell, LAYOUTS[0]))


def variants(shell: Shell) -> Iterator[Shell]:
    """The shells for these packages with each layout, and with the servers and features that they could be for."""
    listed = {names.program(package.attr) for package in shell.packages}
    evidence = Evidence("", None, "")
    more = [Need(Naming.FEATURE, name, evidence) for name in _features(listed)]
    more += [Need(Naming.SERVICE, name, evidence) for name in _services(listed)]
    for files in LAYOUTS:
        yield _resolved(shell, _needs(shell, files))
    yield _resolved(shell, [*_needs(shell, LAYOUTS[0]), *more])


def _needs(shell: Shell, files: Sequence[str]) -> list[Need]:
    attrs = (releases.current(package.attr) for package in shell.packages)
    return [Need(Naming.NIX, attr, Evidence(file, None, "")) for attr in attrs for file in files]


def _features(listed: Collection[str]) -> Iterator[str]:
    for name, row in features().items():
        needs = from_specs(row.get("needs", ""), Evidence("", None, ""))
        if (
            not needs
            or "download" in row
            or any(names.program(attr) in listed for need in needs for attr in names.candidates(need))
        ):
            yield name


def _services(listed: Collection[str]) -> list[str]:
    return [name for name, row in table("features")["service"].items() if names.program(row["command"]) in listed]


def _resolved(shell: Shell, needs: list[Need]) -> Shell:
    settings = Settings(nixpkgs=shell.nixpkgs, systems=shell.systems, older_releases=False)
    return replace(resolve(needs, settings, catalog(), lambda *_: True).shell, folder=shell.folder)
