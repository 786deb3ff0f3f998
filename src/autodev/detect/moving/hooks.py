"""Which statements of another tool's hook can run whenever a shell is entered, which has to be instant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from autodev.core.environment import UNPRINTABLE
from autodev.detect.base import pattern, table
from autodev.detect.scripts import shell
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.flake.syntax import walk
from autodev.system.secrets import holds_token

if TYPE_CHECKING:
    from tree_sitter import Node

COMPUTED = "{{...}}"  # how UNKNOWN is shown
SHOWN = 70


def sifted(script: str, missing: set[str]) -> tuple[str, list[tuple[str, str]]]:
    """The hook without what cannot stay, and each such statement with the reason.

    `missing` are the variables and commands that the shell will lack. What is left out adds its own, so that no
    statement stays that would run with an empty path or in the wrong folder.
    """
    script = script.replace(UNKNOWN, COMPUTED)
    if len(script) > shell.MAX_TEXT or (root := shell.parse(_masked(script))).has_error:
        return "", [(_shown(script), "not-bash")]
    data, kept, left, done, strayed = script.encode(errors="replace"), b"", [], 0, False
    for node, end in _statements(root):
        text = data[node.start_byte : end].decode(errors="replace")
        why = "depends" if strayed else _objection(node, text, missing)
        if why:
            left.append((_shown(text), why))
            missing.update(_defined(node))
            strayed = strayed or _changes_folder(node)
        elif not pattern("moving", "idle").fullmatch(text):
            kept += data[done:end]
        done = end
    return kept.decode(errors="replace").strip(), left


def _masked(script: str) -> str:
    """With a word of the same length for each placeholder, which bash would take for the start of a group."""
    return re.sub(r"\{\{[\w .+-]*\}\}", lambda found: "x" * len(found[0]), script, flags=re.ASCII)


def _statements(root: Node) -> Iterator[tuple[Node, int]]:
    """Each with its end, which takes in the `;` or `&` and a comment after it. A comment above goes with it too."""
    for node in (each for each in root.named_children if each.type != "comment"):
        last = node
        while (after := last.next_sibling) and after.start_point[0] == last.end_point[0]:
            if after.type not in (";", "&", "comment"):
                break
            last = after
        yield node, last.end_byte


def _objection(node: Node, text: str, missing: set[str]) -> str | None:
    if COMPUTED in text:
        return "computed"
    if holds_token(text) or UNPRINTABLE.search(text):
        return "secret" if holds_token(text) else "invalid"
    calls = [" ".join([re.sub(r".*/", "", call.words[0]), *call.words[1:]]) for call in shell.read(_masked(text)).calls]
    for why, commands in table("moving")["commands"].items():
        if any(re.fullmatch(commands, call[:500]) for call in calls):
            return str(why)
    nodes = list(walk(node))
    if any(each.type == "&" for each in (*nodes, node.next_sibling or node)):
        return "server"
    if any(each.type == "command_name" and shell.source(each) == "exec" for each in nodes):
        return "leaves"
    used = {shell.source(each) for each in nodes if each.type == "command_name"}
    used.update(re.findall(r"(?:\{\{env\.|\$\{?)(\w+)", text))
    if any(map(pattern("moving", "own_variables").fullmatch, used)):
        return "tool"
    return "depends" if used & missing else None


def _defined(node: Node) -> set[str]:
    """Variables that every shell has keep a value even so."""
    named = (each for each in walk(node) if each.type in ("variable_assignment", "function_definition"))
    own = (each for each in named if not (each.parent and each.parent.type == "command"))
    return {shell.source(each.child_by_field_name("name")) for each in own} - {"PATH", "HOME", "LD_LIBRARY_PATH"}


def _changes_folder(node: Node) -> bool:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type == "command_name" and shell.source(node) in ("cd", "pushd"):
            return True
        if node.type not in ("subshell", "command_substitution", "function_definition"):
            waiting += node.children
    return False


def _shown(text: str) -> str:
    first, *rest = ("..." if holds_token(text) else text.strip()).split("\n")
    return f"{first[:SHOWN]} ..." if rest or len(first) > SHOWN else first
