"""Spelling values as Nix text. Whatever comes from a project or a model passes through here, and stays text."""

import re
import textwrap
from collections.abc import Iterable, Sequence

KEYWORDS = frozenset(("assert", "else", "if", "in", "inherit", "let", "or", "rec", "then", "with"))
_ESCAPES = (("\0", ""), ("\\", "\\\\"), ('"', '\\"'), ("${", "\\${"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t"))


def string(text: str) -> str:
    """A string literal. Nix cannot hold NUL, so that alone is dropped."""
    for character, escaped in _ESCAPES:
        text = text.replace(character, escaped)
    return f'"{text}"'


def attr_path(attr: str) -> str:
    plain = re.compile(r"[A-Za-z_][A-Za-z0-9_'-]*")
    return ".".join(
        part if plain.fullmatch(part) and part not in KEYWORDS else string(part) for part in attr.split(".")
    )


def path(relative: str) -> str:
    """A file beside the flake."""
    return (
        f"./{relative}"
        if re.fullmatch(r"[\w.+-]+(/[\w.+-]+)*", relative, re.ASCII)
        else f"(./. + {string('/' + relative)})"
    )


def comment(text: str) -> str:
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())


def indent(text: str, levels: int = 1) -> str:
    return textwrap.indent(text, "  " * levels)


def listing(items: Iterable[str], *, expand: bool = False) -> str:
    """As nixfmt lays out a list: on one line only when it has a single short item."""
    items = list(items)
    if not items or (len(items) == 1 and not expand and "\n" not in items[0]):
        return " ".join(["[", *items, "]"])
    return "[\n" + indent("\n".join(items)) + "\n]"


def attrset(bindings: Sequence[str]) -> str:
    if len(bindings) == 1 and "\n" not in bindings[0]:
        return f"{{ {bindings[0]} }}"
    return "{\n" + indent("\n".join(bindings)) + "\n}"


def system_condition(systems: Sequence[str], among: Sequence[str]) -> str:
    """True on exactly `systems`, of those in `among`."""
    platform = "pkgs.stdenv.hostPlatform"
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
