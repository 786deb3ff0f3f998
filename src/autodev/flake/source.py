"""A flake and the files that it imports, as text that can be edited."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from autodev.core.errors import AutodevError
from autodev.core.shell import DEFAULT
from autodev.flake import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

MAIN = "flake.nix"
LOCK = "flake.lock"  # among a flake's edits, it stands in for the project's own


class UnsafeEditError(AutodevError):
    """The flake is written in a way that this edit could damage. The message says why."""


class Source:
    """One parsed file."""

    def __init__(self, flake: Flake, path: str, text: str) -> None:
        self.flake, self.path, self.text = flake, path, text
        self.data = syntax.encode(text)
        self.root = syntax.parse(text).root_node
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def line(self, node: Node) -> int:
        return self.data.count(b"\n", 0, node.start_byte) + 1

    def place(self, node: Node) -> str:
        return f"{self.path}:{self.line(node)}"

    def loaded(self, node: Node) -> Source | None:
        """The Nix file that is evaluated because of this node."""
        return self.imported(node) if node.type == "path_expression" and not _is_a_source_folder(node) else None

    def imported(self, node: Node) -> Source | None:
        """The Nix file that a path such as `./shell.nix` or `./nix` names, if it is in the project."""
        if node.type != "path_expression" or node.named_child_count != 1:
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), syntax.source(node)))
        if path.startswith(("/", "../")) or path == "..":
            return None
        return self.flake.file(path if path.endswith(".nix") else posixpath.normpath(f"{path}/default.nix"))


Edits = list[tuple[Source, syntax.Edit]]


class Flake:
    """Never changes: an edit gives a new one. `read` gives the text of another file of the project, or None.

    Reading and editing "the shell" means the one named `shell`.
    """

    def __init__(
        self,
        text: str,
        read: Callable[[str], str | None] = lambda _: None,
        edits: Mapping[str, str] | None = None,
        shell: str = DEFAULT,
    ) -> None:
        self.text, self.shell = text, shell
        self.edits = dict(edits or {})  # the other files that differ from what `read` gives; "" removes one
        self._read = read
        self._files: dict[str, Source | None] = {}

    @cached_property
    def main(self) -> Source:
        return Source(self, MAIN, self.text)

    def file(self, path: str) -> Source | None:
        if path == MAIN:
            return self.main
        if path not in self._files:
            text = self.edits[path] or None if path in self.edits else self._read(path)
            self._files[path] = None if text is None else Source(self, path, text)
        return self._files[path]

    @cached_property
    def sources(self) -> list[Source]:
        """flake.nix, then every Nix file that it leads to."""
        found = [self.main]
        for file in found:
            for node in syntax.walk(file.root):
                if (other := file.loaded(node)) and other not in found:
                    found.append(other)
        return found

    def with_texts(self, texts: Mapping[str, str]) -> Flake:
        others = {path: text for path, text in {**self.edits, **texts}.items() if path != MAIN}
        changed = {path: text for path, text in others.items() if text != self._read(path)}
        return Flake(texts.get(MAIN, self.text), self._read, changed, self.shell)

    def at(self, shell: str) -> Flake:
        """The same flake, to be read and edited at another of its shells."""
        return self if shell == self.shell else Flake(self.text, self._read, self.edits, shell)

    def edited(self, edits: Iterable[tuple[Source, syntax.Edit]]) -> Flake:
        by_file: dict[Source, list[syntax.Edit]] = {}
        for file, edit in edits:
            by_file.setdefault(file, []).append(edit)
        if not by_file:
            return self
        result = self.with_texts({file.path: syntax.apply(file.text, some) for file, some in by_file.items()})
        for file in by_file:
            after = result.file(file.path)
            if after and after.root.has_error and not file.root.has_error:
                raise UnsafeEditError(f"the edit would break the syntax of {file.path}")
        return result


def _is_a_source_folder(node: Node) -> bool:
    """`src = ./.` does not load the default.nix that the folder may have, as `import ./.` does."""
    if syntax.source(node).endswith(".nix") or node.parent is None or node.parent.type == "list_expression":
        return False
    return not syntax.source(syntax.child(node.parent, "function")).endswith(("import", "callPackage"))
