"""Putting a person's shell where `nix develop` looks for it: at `devShells.<system>.default`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autodev.core.shell import DEFAULT
from autodev.flake import layout, scope, sharing, shells, syntax
from autodev.flake.render import heading
from autodev.flake.scope import Expr
from autodev.flake.source import Flake, UnsafeEditError
from autodev.flake.spelling import Speller
from autodev.flake.syntax import SETS, Edit
from autodev.flake.text import attr_path

if TYPE_CHECKING:
    from tree_sitter import Node

OUTPUT = "devShells"
MEANT = re.compile(r"(?:dev(?:elop(?:ment)?)?|default)?[_-]?(?:dev)?sh?ell?s?|devenvs?", re.IGNORECASE)
PER_SYSTEM = re.compile(r"each\w*System|perSystem")


@dataclass(frozen=True)
class Route:
    """The way from an output's name to one shell."""

    names: tuple[Node, ...]
    per_system: bool  # a function such as `forAllSystems` lies on the way, and supplies the system
    shell: Expr  # as it is written there
    bare: bool  # it is that function's whole body, and so has no name


def expose(flake: Flake, system: str) -> tuple[Flake, str] | None:
    """The flake with its shell as the default, and what was done. Other shells keep their names."""
    outputs = list(_outputs(flake))
    routes = [route for output in outputs for route in _routes(output, (), False, 0)]
    if not routes and not shells.every_shell(flake):
        raise UnsafeEditError("Add a dev shell: the flake has none. `autodev generate --dry-run` prints one to copy")
    defaults = [route for route in routes if _own_name(route) in (None, "default")]
    if not defaults and len({_own_name(route) for route in routes}) > 1:
        choice = ", ".join(sorted({str(_own_name(route)) for route in routes}))
        raise UnsafeEditError(f"Name one of the shells ({choice}) `default`, so that `nix develop` finds it")
    edits = [edit for route in routes for edit in _mend_path(route, system)]
    edits += [edit for route in defaults or routes for edit in _mend_end(route)]
    if not edits:
        return None
    return flake.edited((flake.main, edit) for edit in edits), f"made the shell {OUTPUT}.<system>.default"


def _outputs(flake: Flake) -> Iterator[Expr]:
    """The bindings of flake.nix that are named like a shell output."""
    for node in syntax.walk(flake.main.root):
        for binding in syntax.bindings(node) if node.type in SETS else ():
            around = [each for each in syntax.ancestors(binding) if each.type == "binding"]
            outer = [syntax.names(each)[0] for each in around]
            named = binding.type == "binding" and MEANT.fullmatch(syntax.names(binding)[0] or "")
            if named and set(outer) <= {"outputs", "perSystem"}:
                yield Expr(flake.main, binding)


def _routes(binding: Expr, names: tuple[Node, ...], per_system: bool, depth: int) -> Iterator[Route]:
    names += tuple(syntax.name_nodes(binding.node))
    value, bare = binding.part("expression"), False
    while value and depth < shells.MAX_NESTING:
        if shells.as_shell(scope.value(value)):
            yield Route(names, per_system, value, bare)
            return
        if value.kind in SETS:
            inner = (value.at(each) for each in syntax.bindings(value.node) if each.type == "binding")
            yield from (route for each in inner for route in _routes(each, names, per_system, depth + 1))
            return
        if value.kind == "apply_expression":
            value, per_system, bare = value.part("argument"), True, True
        else:
            value = value.part({**scope.WRAPPERS, "function_expression": "body"}.get(value.kind, "none"))


def _systems(route: Route) -> list[Node]:
    return [node for node in route.names[1:] if scope.is_system(syntax.literal(node))]


def _own_name(route: Route) -> str | None:
    last = route.names[-1]
    return None if route.bare or len(route.names) == 1 or last in _systems(route) else syntax.literal(last)


def _mend_path(route: Route, system: str) -> Iterator[Edit]:
    """The output's name, and exactly one level for the system."""
    first, at = route.names[0], route.shell.at(route.names[0])
    around = (at.at(node) for node in syntax.ancestors(first))
    wrappers = (_wrapper_name(each) for each in around if each.kind in ("apply_expression", "binding"))
    given = route.per_system or any(map(PER_SYSTEM.fullmatch, wrappers))
    name = OUTPUT
    if not given and not _systems(route):
        name += ".${system}" if scope.binder(at, "system") else f".{_named_system(at) or system}"
    for node in _systems(route) if given else ():
        before = route.names[route.names.index(node) - 1]
        if before.parent == node.parent:
            yield Edit(before.end_byte, node.end_byte, "")
    if name != syntax.source(first):
        yield Edit.replacing(first, name)


def _wrapper_name(expr: Expr) -> str:
    return (syntax.names(expr.node)[-1] or "") if expr.kind == "binding" else scope.spine(expr)[0].last_name


def _named_system(at: Expr) -> str | None:
    """The one system that the flake takes its packages for."""
    named = {match[0] for match in scope.SYSTEM.finditer(at.file.text)}
    return named.pop() if len(named) == 1 else None


def _mend_end(route: Route) -> Iterator[Edit]:
    """`default` at the end. A shell with a name of its own keeps it, since people and scripts ask for it by that."""
    node, last, name = route.shell.node, route.names[-1], _own_name(route)
    if route.bare:
        yield Edit.inserting(node.start_byte, "{ default = ")
        yield Edit.inserting(node.end_byte, "; }")
    elif name is None:
        yield Edit.inserting(last.end_byte, ".default")
    elif name != "default" and last.parent and (binding := last.parent.parent):
        if syntax.literal(route.names[0]) != OUTPUT or not scope.binder(route.shell.at(binding), "self"):
            raise UnsafeEditError(f"Rename the shell {name} at {route.shell.place} to {OUTPUT}.<system>.default")
        alias = f"default = self.{OUTPUT}.{_this_system(route)}.{syntax.source(last)};"
        yield from _beside(route.shell.at(binding), alias)


def with_shell(flake: Flake, name: str, folder: str = "") -> Flake:
    """The flake with an empty shell of this name beside the default."""
    edits = []
    for shell in shells.required(flake):
        site = shell.site or shell.call
        binding = site.at(site.node.parent or site.node)
        if binding.kind != "binding" or syntax.names(binding.node)[-1] != DEFAULT:
            raise UnsafeEditError(f"the default shell at {site.place} is not written as `default = ...`")
        speller = Speller(site)
        member = f"{heading(folder)}{attr_path(name)} = {speller.attr('mkShell')} {{\n  packages = [\n  ];\n}};"
        edits += [*((site.file, edit) for edit in _beside(binding, member)), *speller.edits]
    return flake.edited(edits)


def without_shell(flake: Flake, name: str) -> Flake:
    """The flake without a part's shell, its heading and the blank line above that."""
    edits = []
    for shell in shells.default_shells(flake.at(name)):
        sharing.require_own(shell.call)
        binding = next(node for node in syntax.ancestors(shell.call.node) if node.type == "binding")
        whole = layout.delete(flake.main, binding)
        above = re.search(rb"(?<=\n)(\r?\n)?[ \t]*# For .*\n\Z", flake.main.data[: whole.start])
        edits.append((flake.main, Edit(above.start() if above else whole.start, whole.end, "")))
    return flake.edited(edits)


def _beside(binding: Expr, member: str) -> Iterator[Edit]:
    """Another member for the set in which a binding ends."""
    node, path = binding.node, syntax.name_nodes(binding.node)
    if None in syntax.names(node):  # Nix lets a computed name be bound only once
        yield Edit(path[-2].end_byte, path[-1].start_byte, " = { ")
        member = layout.indented(binding.file, member, layout.indent_at(binding.file, node.start_byte))
        yield Edit.inserting(node.end_byte, f" {member} }};")
    else:
        written = syntax.decode(binding.file.data[node.start_byte : path[-1].start_byte])
        yield layout.insert_after(binding.file, node, written + member)


def _this_system(route: Route) -> str:
    at = route.shell.at(route.names[-1])
    if written := _systems(route):
        return syntax.source(written[0])
    return "${system}" if scope.binder(at, "system") else "${pkgs.stdenv.hostPlatform.system}"
