"""Spelling values as Nix text. Whatever comes from a project or a model passes through here, and stays text."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from autodev.core.shell import SYSTEMS, Input, release_of
from autodev.flake.syntax import is_identifier

OVERLAY = "overlays.default"
FRAME = "forAllSystems = f: nixpkgs.lib.genAttrs systems (system: f"
MAX_CITED, MAX_REASON = 255, 72  # characters of a reason's first word, and of the rest
_ESCAPES = (("\0", ""), ("\\", "\\\\"), ('"', '\\"'), ("${", "\\${"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t"))


def is_framed(flake: str) -> bool:
    """Whether a flake has the frame that `render` writes, in any layout."""
    return "".join(FRAME.split()) in "".join(flake.split())


def string(text: str) -> str:
    """A string literal. Nix cannot hold NUL, so that alone is dropped."""
    for character, escaped in _ESCAPES:
        text = text.replace(character, escaped)
    return f'"{text}"'


def quoted(text: str) -> str:
    """What stands between `''`s, as it must be written between `"`s."""
    escapes = {"''$": "\\$", "''\\'": "'", "\\": "\\\\", '"': '\\"'}
    return re.sub("|".join(map(re.escape, escapes)), lambda found: escapes[found[0]], text)


def script(lines: Sequence[str]) -> str:
    return "''\n" + indent("\n".join(lines)) + "\n''"


def in_script(text: str) -> str:
    """Text as it must be written between `''`s, where an interpolation may follow it."""
    return re.sub(r"'(?='|\$(?:\{|\Z))|\$(?=\{|\Z)", lambda found: "''$" if found[0] == "$" else "''\\'", text)


def attr_path(attr: str) -> str:
    parts = re.split(r"\.", attr, maxsplit=1 if attr.startswith("pkgs-ruby.ruby-") else 0)
    return ".".join(part if is_identifier(part) else string(part) for part in parts)


def package(attr: str) -> str:
    return attr_path(attr) if release_of(attr) else f"pkgs.{attr_path(attr)}"


def package_set(source: str, options: Sequence[str] = (), *, imported: bool = False) -> str:
    """Another nixpkgs for the system of `pkgs`."""
    if not options and not imported:
        return f"{source}.legacyPackages.${{pkgs.stdenv.hostPlatform.system}}"
    return f"import {source} {attrset(['inherit (pkgs.stdenv.hostPlatform) system;', *options])}"


def path(relative: str) -> str:
    """A file beside the flake."""
    return (
        f"./{relative}"
        if re.fullmatch(r"[\w.+-]+(/[\w.+-]+)*", relative, re.ASCII)
        else f"(./. + {string('/' + relative)})"
    )


def comment(text: str) -> str:
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())


def reason(text: str) -> str:
    """Why a package is there, as the comment beside it. It loses whole words only, and never the file that it cites."""
    first, _, rest = comment(text).removeprefix("# ").partition(" ")
    rest = textwrap.shorten(rest, MAX_REASON, placeholder=" ...", break_on_hyphens=False, break_long_words=False)
    return comment(f"{first} {rest}" if len(first) <= MAX_CITED else "...")


def commented(item: str, why: str) -> str:
    return f"{reason(why)}\n{item}" if "\n" in item and why.strip() else followed(item, why)


def followed(line: str, why: str) -> str:
    return f"{line} {reason(why)}" if why.strip() else line


def binding(name: str, value: str) -> str:
    return f"{name} = {value};" if "\n" in value or len(name + value) <= 96 else f"{name} =\n  {value};"


def declaration(wanted: Input, nixpkgs: str = "nixpkgs") -> str:
    """An input, as it is written among `inputs`."""
    url = f"url = {string(wanted.url)};"
    if not wanted.flake:
        return f"{wanted.name} = {attrset([url, 'flake = false;'])};"
    if not wanted.overlay:
        return f"{wanted.name}.{url}"
    return f"{wanted.name} = {attrset([url, f'inputs.nixpkgs.follows = {string(nixpkgs)};'])};"


def predicate(kind: str, names: Iterable[str], lib: str = "nixpkgs.lib") -> str:
    """The setting of nixpkgs' `config` that allows these unfree or insecure packages and no others."""
    name = f"allow{kind.title()}Predicate ="
    test = f"builtins.elem ({lib}.getName pkg) {listing(map(string, names))};"
    if "\n" in test:
        return f"{name}\n" + indent(f"pkg:\n{test}")
    return f"{name} pkg: {test}" if len(name + test) <= 87 else f"{name}\n  pkg: {test}"


def indent(text: str, levels: int = 1) -> str:
    return textwrap.indent(text, "  " * levels)


def listing(items: Iterable[str], *, expand: bool = False) -> str:
    """As nixfmt lays out a list: on one line only when it has a single short item."""
    items = list(items)
    if not items or (len(items) == 1 and not expand and "\n" not in items[0]):
        return " ".join(["[", *items, "]"])
    return "[\n" + indent("\n".join(items)) + "\n]"


def attrset(bindings: Sequence[str]) -> str:
    if len(bindings) == 1 and "\n" not in bindings[0] and "; # " not in bindings[0]:
        return f"{{ {bindings[0]} }}"
    return "{\n" + indent("\n".join(bindings)) + "\n}"


def system_condition(
    systems: Sequence[str], among: Sequence[str] = SYSTEMS, platform: str = "pkgs.stdenv.hostPlatform"
) -> str:
    """True on exactly `systems`, of those in `among`."""
    for part, flag in (
        ("-linux", "isLinux"),
        ("-darwin", "isDarwin"),
        ("x86_64-", "isx86_64"),
        ("aarch64-", "isAarch64"),
    ):
        if set(systems) == {system for system in among if part in system}:
            return f"{platform}.{flag}"
    others = [system for system in among if system not in systems]
    if len(others) == 1 < len(systems):
        return f"({platform}.system != {string(others[0])})"
    return "(" + " || ".join(f"{platform}.system == {string(system)}" for system in systems) + ")"


def conditional_listing(
    items: Iterable[tuple[str, tuple[str, ...] | None]], among: Sequence[str], *, expand: bool = False
) -> str:
    """Items with the systems that have them, None for all: a list, then a conditional one for each set of systems."""
    groups: dict[tuple[str, ...] | None, list[str]] = {None: []}
    for item, systems in items:
        groups.setdefault(systems, []).append(item)
    lists = [
        (f"pkgs.lib.optionals {system_condition(systems, among)} " if systems else "") + listing(group, expand=expand)
        for systems, group in groups.items()
        if group
    ]
    return "\n++ ".join(lists) or "[ ]"
