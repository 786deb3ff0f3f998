"""The inverse of `render`: a flake in autodev's frame, read back as a shell. Who wrote each part is not judged here."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, takewhile

from autodev.core.shell import DEFAULT, OLDER_SET, RUST_OVERLAY, Input, Package, Shell
from autodev.flake import allow, attributes, hook, layout, scope, shells, syntax, text
from autodev.flake.inputs import inputs
from autodev.flake.packages import Entry, entries
from autodev.flake.scope import Expr
from autodev.flake.source import MAIN, Flake


def read_all(flake: Flake) -> Shell | None:
    """The default shell, with the others in the order of the text."""
    default = read(flake.at(DEFAULT))
    named = [flake.at(name) for name in shells.names(flake) - {DEFAULT}] if default else []
    named.sort(key=lambda each: [shell.call.node.start_byte for shell in shells.default_shells(each)])
    return default and replace(default, others=list(filter(None, map(read, named))))


def read(flake: Flake) -> Shell | None:
    """None for a flake in another frame. Each line of the hook is an entry of its own."""
    if not text.is_framed(flake.text) or flake.main.root.has_error:
        return None
    found = shells.default_shells(flake)
    listed = scope.binder(found[0].call, "systems") if len(found) == 1 else None
    if not listed or found[0].call.file is not flake.main:
        return None
    systems = tuple(filter(None, map(syntax.literal, syntax.elements(listed.node))))
    shell = Shell(inputs(flake).get("nixpkgs", ""), systems, [_package(each, systems) for each in entries(flake)])
    shell.bindings = dict(_bindings(found[0].call))
    shell.inputs = list(_inputs(flake, shell.bindings))
    shell.unfree, shell.insecure = allow.named(flake, "unfree"), allow.named(flake, "insecure")
    for name, value in (each for env in attributes.values(flake, "env") for each in scope.members(env)):
        if name:
            shell.env[name], shell.reasons[name] = _written(value), attributes.reason(value)
    for value in attributes.values(flake, attributes.HARDENING):
        shell.hardening_disable += filter(None, map(syntax.literal, syntax.elements(value.node)))
        shell.reasons[attributes.HARDENING] = attributes.reason(value)
    shell.name, shell.folder = flake.shell, _folder(found[0].call)
    script = "".join(_script(each) for each in attributes.hook_strings(flake) if each.file.path == MAIN)
    shell.hook = script.replace(f"{hook.root(shell)}\n", "").split("\n")[:-1]
    return shell


def is_empty(flake: Flake) -> bool:
    """Whether the shell has nothing left, not even a comment."""
    sites = (each.site or each.call for each in shells.shells(flake))
    return all("".join(each.text.split()) == "pkgs.mkShell{packages=[];}" for each in sites)


def _written(expr: Expr) -> str:
    return layout.moved(expr.file, expr.node, "").replace("\r\n", "\n")


def _package(entry: Entry, systems: tuple[str, ...]) -> Package:
    item = entry.expr
    comment = layout.reason_of(item.file, item.node)
    written = _written(item.part("expression") or item if item.kind == "parenthesized_expression" else item)
    return Package(
        entry.name or written,
        "",
        comment.text.removeprefix("#").strip() if comment else "",
        entry.within.role == "buildInputs",
        _systems(entry, systems),
        None if written == text.package(entry.name) else written,
    )


def _systems(entry: Entry, systems: tuple[str, ...]) -> tuple[str, ...] | None:
    """Those that the entry's condition stands for. Empty for a condition that `render` does not write."""
    listed = entry.within.expr
    if not entry.within.conditional or not listed.node.parent:
        return None
    said = [syntax.words(each.text) for each in scope.spine(listed.at(listed.node.parent))[1][:1]]
    some = (each for count in range(1, min(len(systems), 4)) for each in combinations(systems, count))
    return next((each for each in some if [syntax.words(text.system_condition(each, systems))] == said), ())


def _bindings(call: Expr) -> Iterator[tuple[str, str]]:
    """Those between the function of `pkgs` and the shell. A `let` around all the shells is the default's."""
    limit = "function_expression" if call.file.flake.shell == DEFAULT else "binding"
    around = takewhile(lambda node: node.type != limit, syntax.ancestors(call.node))
    for let in (call.at(node) for node in around if node.type == "let_expression"):
        yield from ((name, _written(value)) for name, value in scope.own_members(let) if name)


def _inputs(flake: Flake, bindings: dict[str, str]) -> Iterator[Input]:
    """Takes the package set of each older release out of the bindings."""
    for name, url in inputs(flake).items():
        if (name, url) == (RUST_OVERLAY.name, RUST_OVERLAY.url):
            yield RUST_OVERLAY
        elif re.fullmatch(f"nix{OLDER_SET}", name) and name.removeprefix("nix") in bindings:
            plain = scope.member(Expr(flake.main, flake.main.root), "inputs", name, "flake")
            yield Input(name, url, packages=bindings.pop(name.removeprefix("nix")), flake=not plain)


def _script(string: Expr) -> str:
    if string.kind != "indented_string_expression":
        return ""
    return textwrap.dedent(string.text[2:-2].replace("\r\n", "\n")).strip("\n") + "\n"


def _folder(call: Expr) -> str:
    """The one that the heading of a part's shell names."""
    binding = next((node for node in syntax.ancestors(call.node) if node.type == "binding"), call.node)
    above = syntax.decode(call.file.data[: layout.line_start(call.file, binding.start_byte)])
    found = re.search(r"# For (.+)/\r?\n\Z", above)
    return found[1] if found else ""
