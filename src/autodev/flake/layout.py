"""Putting an item into a list or a set, or taking one out, the way the lines around it are laid out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from autodev.flake import syntax
from autodev.flake.source import Source
from autodev.flake.syntax import Edit
from autodev.flake.text import commented, is_framed, listing

if TYPE_CHECKING:
    from tree_sitter import Node

# A list this long that is in order is taken to be kept in order.
SORTED_FROM = 4


def line_start(file: Source, at: int) -> int:
    return file.data.rfind(b"\n", 0, at) + 1


def line_end(file: Source, at: int) -> int:
    """Where the line's text ends, before its CR or LF."""
    match = re.compile(rb"\r?\n|\Z").search(file.data, at)
    return match.start() if match else len(file.data)


def indent_at(file: Source, at: int) -> str:
    before = file.data[line_start(file, at) : line_end(file, at)]
    return syntax.decode(before[: len(before) - len(before.lstrip(b" \t"))])


def starts_line(file: Source, node: Node) -> bool:
    return not file.data[line_start(file, node.start_byte) : node.start_byte].strip()


def _rest_of_line(file: Source, node: Node) -> bytes:
    return file.data[node.end_byte : line_end(file, node.end_byte)]


def is_alone(file: Source, node: Node) -> bool:
    """Nothing else is on its lines, but for a comment after it."""
    return starts_line(file, node) and _rest_of_line(file, node).lstrip()[:1] in (b"", b"#")


def comment_after(file: Source, node: Node) -> Edit | None:
    """The span and text of the comment that follows an item on its line."""
    rest = _rest_of_line(file, node).lstrip()
    end = line_end(file, node.end_byte)
    return Edit(end - len(rest), end, syntax.decode(rest)) if rest.startswith(b"#") else None


def step(file: Source) -> str:
    """One level of indentation, as this file does it."""
    match = re.search(r"^(\t| {1,8})[^\s#]", file.text, re.MULTILINE)
    return match[1] if match else "  "


def indented(file: Source, text: str, indent: str) -> str:
    """Later lines of the text, moved in to stand below its first."""
    first, *rest = text.split("\n")
    return file.newline.join([first, *(indent + line if line else "" for line in rest)])


def moved(file: Source, node: Node, indent: str) -> str:
    """A node's text for a line with another indentation."""
    margin = indent_at(file, node.start_byte)
    return re.sub(rf"\n{margin}(?=[^\r\n])", f"\n{indent}", syntax.source(node))


def insert(
    file: Source, container: Node, items: Sequence[Node], text: str, reason: str = "", ahead_of: Node | None = None
) -> Edit:
    """A new item for a list or a set: last, unless an order says otherwise. With a reason if the others have one.

    In autodev's own frame it always has its reason, by which it is known later.
    """
    close, own = container.children[-1], bool(reason) and is_framed(file.text)
    if own and not container.named_child_count:
        written = listing([commented(text, reason)], expand=True)
        return Edit.replacing(container, indented(file, written, indent_at(file, container.start_byte)))
    if not starts_line(file, close):
        return _insert_inline(file, container, items, text)
    heads = [item for item in items if starts_line(file, item)]
    indent = indent_at(file, heads[-1].start_byte) if heads else indent_at(file, close.start_byte) + step(file)
    explained = own or sum(reason_of(file, item) is not None for item in items) * 2 >= len(items)
    line = indent + indented(file, commented(text, reason if explained else ""), indent)
    following = _next_in_order(file, container, items, text) or (ahead_of if ahead_of in heads else None)
    while following and (above := following.prev_sibling) and above.type == "comment" and starts_line(file, above):
        following = above
    return Edit.inserting(line_start(file, (following or close).start_byte), line + file.newline)


def reason_of(file: Source, item: Node) -> Edit | None:
    """An item's own comment: after it, or above one that takes several lines."""
    above = item.prev_sibling
    if "\n" in syntax.source(item) and above and above.type == "comment" and starts_line(file, above):
        return Edit.replacing(above, syntax.source(above))
    return comment_after(file, item)


def _insert_inline(file: Source, container: Node, items: Sequence[Node], text: str) -> Edit:
    close = container.children[-1]
    indent = indent_at(file, (items[-1] if items else close).start_byte)
    text = indented(file, text, indent)
    if not items:
        spaced = file.data[close.start_byte - 1 : close.start_byte] == b" "
        return Edit.inserting(close.start_byte, f"{text} " if spaced else f" {text} ")
    gap = file.newline + indent if starts_line(file, items[-1]) else " "
    return Edit.inserting(items[-1].end_byte, gap + text)


def _next_in_order(file: Source, container: Node, items: Sequence[Node], text: str) -> Node | None:
    if container.type != "list_expression" or len(items) < SORTED_FROM:
        return None
    written = [syntax.source(item).lower() for item in items]
    headings = any(part.type == "comment" and starts_line(file, part) for part in container.children)
    if headings or written != sorted(written) or not all(is_alone(file, item) for item in items):
        return None
    return next((item for item, name in zip(items, written, strict=True) if name > text.lower()), None)


def insert_after(file: Source, item: Node, text: str) -> Edit:
    """A neighbour for an item: on the next line if the item has a line to itself."""
    indent = indent_at(file, item.start_byte)
    if is_alone(file, item):
        return Edit.inserting(line_end(file, item.end_byte), file.newline + indent + indented(file, text, indent))
    return Edit.inserting(item.end_byte, " " + indented(file, text, indent))


def add_binding(file: Source, attrset: Node, text: str) -> Edit:
    return insert(file, attrset, syntax.bindings(attrset), text)


def add_attribute(file: Source, attrset: Node, text: str, after: Node | None = None) -> Edit:
    """A binding for a shell, set apart by a blank line if its others are. The hook stays last."""
    own = syntax.bindings(attrset)
    rest = [each for each in own if syntax.names(each) != ("shellHook",)]
    after = after or (rest[-1] if rest and not text.startswith("shellHook") else None) or (own[-1] if own else None)
    if after is None:
        return add_binding(file, attrset, text)
    edit = insert_after(file, after, text)
    gaps = [file.data[first.end_byte : second.start_byte] for first, second in pairwise(own)]
    spaced = any(re.search(rb"\n\r?\n", gap) for gap in gaps) if gaps else "\n" in syntax.source(after)
    akin = text.startswith("env.") and syntax.names(after)[:1] == ("env",)
    return Edit(edit.start, edit.end, file.newline * (spaced and not akin and is_alone(file, after)) + edit.text)


def delete_binding(file: Source, node: Node) -> Edit:
    """With the blank line that set it apart."""
    edit = delete(file, node)
    blank = re.search(rb"\n(\r?\n)\Z", file.data[: edit.start])
    closing = re.match(rb"[ \t]*(\r?\n|\}|in\b)", file.data[edit.end :])
    return Edit(blank.start(1), edit.end, "") if blank and closing else edit


def delete(file: Source, node: Node) -> Edit:
    """An item that has its lines to itself takes them along, with the comment that ends them."""
    if is_alone(file, node):
        return Edit(line_start(file, node.start_byte), line_end(file, node.end_byte) + _newline_after(file, node), "")
    before = file.data[line_start(file, node.start_byte) : node.start_byte]
    rest = _rest_of_line(file, node)
    spaces_before, spaces_after = len(before) - len(before.rstrip()), len(rest) - len(rest.lstrip())
    if starts_line(file, node) or not spaces_before:
        return Edit(node.start_byte, node.end_byte + spaces_after, "")
    touching = not spaces_after and rest[:1] not in (b"", b"]", b";", b"}")
    return Edit(node.start_byte - (0 if touching else spaces_before), node.end_byte, "")


def _newline_after(file: Source, node: Node) -> int:
    end = line_end(file, node.end_byte)
    return 2 if file.data[end : end + 2] == b"\r\n" else len(file.data[end : end + 1])


def define(file: Source, name: Node, value: str) -> list[Edit]:
    """A value in place of a variable or a selection. `inherit a;` becomes `a = value;`."""
    statement = name.parent.parent if name.parent and name.parent.type == "inherited_attrs" else None
    if statement is None:
        loose = name.parent is not None and name.parent.type in ("binding", "source_code", "interpolation")
        return [Edit.replacing(name, value if loose else syntax.operand(value))]
    binding = f"{syntax.source(name)} = {value};"
    if len(syntax.name_nodes(statement)) == 1:
        return [Edit.replacing(statement, binding)]
    return [delete(file, name), insert_after(file, statement, binding)]


def add_formal(file: Source, formals: Node, name: str) -> Edit:
    """One more argument for `{ a, b }:`, set apart as the last two are."""
    named = formals.children_by_field_name("formal")
    if not named:
        return Edit.inserting(formals.start_byte + 1, f" {name},")
    gap = syntax.decode(file.data[named[-2].end_byte : named[-1].start_byte]) if len(named) > 1 else ", "
    return Edit.inserting(named[-1].end_byte, (gap if gap.strip() == "," else ", ") + name)


def delete_formal(formal: Node) -> Edit | None:
    named = formal.parent.children_by_field_name("formal") if formal.parent else []
    index = named.index(formal)
    if index:
        return Edit(named[index - 1].end_byte, formal.end_byte, "")
    return Edit(formal.start_byte, named[1].start_byte, "") if len(named) > 1 else None
