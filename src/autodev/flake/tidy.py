"""Keeping the parts of a flake that are laid out as `render` does in that layout, once they have been edited.

This only formats: a binding, or the whole flake, is laid out anew when it has the words that `render` would give it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from autodev.flake import layout, reading, sharing, shells, syntax
from autodev.flake.render import render
from autodev.flake.source import MAIN, Flake, Source
from autodev.flake.syntax import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

# Words that differ between two ways to write the same thing, such as `legacyPackages` and an `import` with no options.
NEUTRAL = frozenset("( ) [ ] { } ${ ++ = ; . : , let in import inherit legacyPackages pkgsFor buildInputs".split())  # noqa: SIM905


@dataclass
class _Line:
    """A line that `render` wrote, as it now stands, with what a person has put around it."""

    text: str
    remark: str
    above: list[str] = field(default_factory=list)


def tidied(original: Flake, edited: Flake, before: str, after: str) -> Flake:
    """`before` and `after` are what `render` writes for the two shells."""
    return edited if edited.text == original.text else laid_out(original, _by_binding(original, edited, before, after))


def _by_binding(original: Flake, edited: Flake, before: str, after: str) -> Flake:
    if any(sharing.other_user(shell.arguments) for shell in shells.shells(edited)):
        return edited  # the order of a list is part of its value
    files = (original.main, edited.main, Flake(before).main, Flake(after).main)
    mine, now, old, new = map(_bindings, files)
    edits = []
    for path in mine.keys() & now.keys() & old.keys() & new.keys():
        was, wanted = layout.moved(files[2], old[path][0], ""), layout.moved(files[3], new[path][0], "")
        if was == wanted or len(mine[path]) > 1 or _words(now[path]) != _words(new[path]):
            continue
        if lines := _recognised(original.main, mine[path][0], was.split("\n")):
            first, *rest = now[path]
            text = "\n".join(_merged(lines, was.split("\n"), wanted.split("\n")))
            indent = layout.indent_at(edited.main, first.start_byte)
            edits.append(Edit.replacing(first, layout.indented(edited.main, text, indent)))
            edits += [layout.delete_binding(edited.main, each) for each in rest]
    return edited.edited((edited.main, edit) for edit in edits)  # of two that nest, the outer one counts


def laid_out(original: Flake, edited: Flake) -> Flake:
    """Rendered again, if all of the original is in that layout, whoever chose its packages, variables and hook."""
    was = reading.read_all(original) if edited.text != original.text else None
    if not (was and render(was) == original.text and (now := reading.read_all(edited))):
        return edited
    result = edited.with_texts({MAIN: render(now)})
    said = [(_words([each.main.root]), sorted(re.findall(r"#.*", each.text))) for each in (result, edited)]
    return result if said[0] == said[1] else edited


def _words(bindings: list[Node]) -> set[str]:
    """What they say. A condition on a list that holds only comments says nothing."""
    found, waiting = set(), list(bindings)
    while waiting:
        node = waiting.pop()
        last = syntax.child(node, "argument")
        empty = last and last.type == "list_expression" and not syntax.elements(last)
        if node.type != "comment" and not (empty and "optionals" in syntax.source(node)):
            found |= set() if node.children else {*syntax.source(node).split()}
            waiting += node.children
    return found - NEUTRAL


def _bindings(file: Source) -> dict[syntax.Names, list[Node]]:
    """By the first name of each, and of those around it. So `env.A` and `env.B` go together; servers do not."""
    found: dict[syntax.Names, list[Node]] = {}
    for node in (each for each in syntax.walk(file.root) if each.type == "binding"):
        around = [each for each in (node, *syntax.ancestors(node)) if each.type == "binding"]
        paths = map(syntax.names, around)
        found.setdefault(tuple(path[-1 if path[0] == "servers" else 0] for path in paths), []).append(node)
    return found


def _recognised(file: Source, node: Node, ours: list[str]) -> list[_Line] | None:
    """The binding's lines, if but for comments and blank lines they are ours."""
    blocks = [each for each in syntax.walk(node) if each.type == "comment" and syntax.source(each).startswith("/*")]
    bare = syntax.apply(
        file.text, [Edit.replacing(each, re.sub(r"[^\r\n]", "\0", syntax.source(each))) for each in blocks]
    )
    written, start = (
        layout.moved(file, node, "").replace("\r\n", "\n"),
        len(syntax.decode(file.data[: node.start_byte])),
    )
    masks = bare[start : start + len(syntax.source(node))].replace("\r\n", "\n").split("\n")
    lines: list[_Line] = []
    above: list[str] = []
    for line, mask in zip(written.split("\n"), masks, strict=True):
        code, expected = re.sub(r" ?\0+", "", mask).strip(), ours[len(lines)] if len(lines) < len(ours) else "\0"
        rest = code.removeprefix(expected.strip())
        if code.startswith(expected.strip()) and (rest.startswith(" #") or not rest) and bool(line) == bool(expected):
            if _margin(line) != _margin(expected):
                return None
            inline = [line.strip()[m.start() : m.end()] for m in re.finditer(r"\0+", mask.strip())]
            lines.append(_Line(line.lstrip(), " ".join([*inline, rest.strip()]).strip(), above))
            above = []
        elif not code or code.startswith("#"):
            above.append(line)
        else:
            return None
    return lines if len(lines) == len(ours) else None


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _merged(lines: list[_Line], old: list[str], new: list[str]) -> Iterator[str]:
    """The new lines, with each comment still at the line that it stood at, or where that line was."""
    matcher = SequenceMatcher(None, [each.strip() for each in old], [each.strip() for each in new], autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            for line, was, now in zip(lines[start:end], old[start:end], new[new_start:new_end], strict=True):
                yield from (each and _margin(now) + each.removeprefix(_margin(was)) for each in line.above)
                yield _margin(now) + line.text
        else:
            margin = _margin(next((each for each in new[new_start:] if each), ""))
            kept = (each.strip() for line in lines[start:end] for each in (*line.above, line.remark))
            yield from (margin + each for each in kept if each)
            yield from new[new_start:new_end]
