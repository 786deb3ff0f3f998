"""Whether an evaluated shell holds what a label lists. Of autodev's knowledge it uses only the catalog's file lists."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from packaging.specifiers import SpecifierSet

from autodev.resolve.catalog import catalog

RUST = {"cargo", "rustc", "rustfmt", "cargo-clippy"}
# Packages whose files the catalog does not list, by a pattern for their names.
UNLISTED = {
    r"androidsdk": {"sdkmanager", "adb"},
    r"texlive(?:-combined-\w+)?": {"latexmk", "pdflatex", "xelatex", "lualatex"},
    r"rust-(?:default|minimal|complete)|(?:cargo|rustc)": RUST,
    r"corepack.*": {"corepack", "pnpm", "yarn"},
    r"mongodb(?:-ce)?": {"mongod"},
    r"nodejs": {"node", "npm", "npx"},
    r"php-composer": {"composer"},
    r"ruby": {"ruby", "bundle"},
}
LAUNCHER = re.compile(r"corepack.*|rustup")  # these fetch the version that the project names
HARMLESS = {"pkg-config"}  # beside any library

Package = dict[str, str]


@dataclass(frozen=True)
class Label:
    """One line of a labels file. In `commands` and `libraries`, `a|b` means either."""

    repo: str
    commit: str
    commands: list[str]
    versions: dict[str, str] = field(default_factory=dict)
    libraries: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Score:
    missing: list[str]
    unasked: list[str] | None = None  # None when there is no shell


@cache
def _commands_by_name() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for attr in catalog().attrs:
        if info := catalog().info(attr):
            found[info.pname].update(catalog().commands(attr))
    return found


def _commands(package: Package) -> set[str]:
    name = package["name"]
    found = _commands_by_name().get(name, set()) - {"corepack"} | {package.get("program", "")}
    found = found.union(*(commands for pattern, commands in UNLISTED.items() if re.fullmatch(pattern, name)))
    if cross := re.fullmatch(r"(.+-)gcc-wrapper", name):
        found |= {cross[1] + command for command in _commands_by_name()["gcc-wrapper"]}
    return found


def _names(either: str) -> set[str]:
    """The names of the derivations behind `a|b`."""
    return {info.pname if (info := catalog().info(attr)) else attr for attr in either.split("|")}


def _number(version: str) -> str:
    return match[0] if (match := re.match(r"\d+(?:\.\d+)*", version)) else ""


def judge(shell: dict[str, Any], label: Label) -> Score:
    """`shell` is the answer of contents.nix."""
    members = [package for entry in shell["listed"] for package in entry["members"]]
    on_path: dict[str, Package] = {}
    for package in (*members, *shell["standard"]):
        for command in _commands(package):
            on_path.setdefault(command, package)
    missing = [either for either in label.commands if on_path.keys().isdisjoint(either.split("|"))]
    for command, bounds in label.versions.items():
        if (first := on_path.get(command)) and not LAUNCHER.fullmatch(first["name"]):
            version = _number(first["version"])
            if not version or version not in SpecifierSet(bounds):
                missing.append(f"{command} {bounds}, has {version or 'no version'}")

    loaded = [package for entry in (*shell["listed"], shell) for package in entry["loads"]]
    held = {package["name"] for package in (*members, *loaded)}
    missing += [either for either in label.libraries if held.isdisjoint(_names(either))]

    words = "|".join([*label.commands, *label.libraries, *label.optional])
    asked = {*words.split("|"), *_names(words), *(HARMLESS if label.libraries else ())}
    unasked = [
        entry["members"][0]["name"]
        for entry in shell["listed"]
        if all(asked.isdisjoint({package["name"], *_commands(package)}) for package in entry["members"])
    ]
    return Score(missing, unasked)
