"""The files that autodev writes beside a flake, and the settings that the flake calls them with."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from autodev.core.shell import Shell
from autodev.flake import layout, sharing, shells, syntax
from autodev.flake.scope import Expr
from autodev.flake.source import Edits, Flake, UnsafeEditError
from autodev.flake.syntax import Edit
from autodev.flake.text import indent

MARK = b"Written by autodev"  # in the first line of such a file


def files(shell: Shell) -> dict[str, str]:
    """The text of each, for all of a flake's shells."""
    return {path: text for each in shell.every for path, text in each.beside.items()}


def avoid(shell: Shell, root: Path) -> None:
    """Gives a file another name where the project has one of its own by that name."""
    for path in files(shell):
        names = (path.replace(".nix", f"-{number}.nix") if number > 1 else path for number in count(1))
        free = next(name for name in names if not os.path.lexists(root / name) or _is_ours(root / name))
        for each in (each for each in shell.every if path in each.beside):
            each.beside[free] = each.beside.pop(path)
            each.bindings = {name: text.replace(f" ./{path} ", f" ./{free} ") for name, text in each.bindings.items()}


def _is_ours(path: Path) -> bool:
    """It is read directly, as some people have git ignore their flake."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return MARK in file.readline(200)
    return False


def settled(flake: Flake, original: Flake, before: Shell, after: Shell) -> Flake:
    """With the files that the flake now calls and the project lacks, and without those that it has stopped calling.

    One that a person has edited always stays as it is.
    """
    known = files(before) | files(after)
    whole = flake.with_texts({path: text for path, text in files(after).items() if not flake.file(path)})
    used, was_used = ({file.path for file in each.sources} for each in (whole, original))
    texts = {path: text for path, text in whole.edits.items() if path in used}
    unused = (file for path in was_used - used if (file := flake.file(path)))
    return flake.with_texts(texts | {file.path: "" for file in unused if file.text == known.get(file.path)})


def inlined(flake: Flake) -> str:
    """The flake as one file, for printing: the text of each file beside it stands in place of its path."""
    main = flake.main
    edits = []
    for node in syntax.walk(main.root):
        if file := main.imported(node):
            text = layout.indented(main, f"(\n{indent(file.text)})", layout.indent_at(main, node.start_byte))
            edits.append(Edit.replacing(node, text))
    return syntax.apply(main.text, edits)


def from_shell(flake: Flake, call: str) -> str:
    """The call as the file that holds the shell must write it, which may lie in a folder."""
    depth = shells.required(flake)[0].call.file.path.count("/")
    return call.replace(" ./", " " + "../" * depth, 1) if depth else call


def with_arguments(call: Expr, old: str, new: str) -> Flake:
    """Applies the difference between two calls to the flake's own, argument by argument, so a person's edits stay."""
    file, argument = call.file, syntax.child(call.node, "argument")
    if not argument or argument.type not in syntax.SETS:
        raise UnsafeEditError(f"{call.place} is written in the flake's own way")
    sharing.require_own(call)
    own = {syntax.names(node): node for node in syntax.bindings(argument)}
    had, has = arguments(old), arguments(new)
    edits: Edits = []
    for name in (name for name in had | has if had.get(name) != has.get(name)):
        node, text = own.get(name), has.get(name)
        if node is None and name[:1] in own:
            raise UnsafeEditError(f"{call.place} is written in the flake's own way")
        if node is None:
            edits += [(file, layout.add_binding(file, argument, text))] if text else []
        elif not text:
            edits.append((file, layout.delete_binding(file, node)))
        elif syntax.words(syntax.source(node)) in (syntax.words(had.get(name, "")), syntax.words(text)):
            margin = layout.indent_at(file, node.start_byte)
            edits.append((file, Edit.replacing(node, layout.indented(file, text, margin))))
        else:
            raise UnsafeEditError(f"{file.place(node)} is written in the flake's own way")
    return file.flake.edited(edits)


def arguments(call: str) -> dict[syntax.Names, str]:
    file = Flake(call).main
    argument = next((node for node in syntax.walk(file.root) if node.type in syntax.SETS), None)
    nodes = syntax.bindings(argument) if argument else []
    return {syntax.names(node): layout.moved(file, node, "") for node in nodes}
