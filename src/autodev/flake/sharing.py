"""Keeping an edit to one shell: which other outputs a place in the text reaches, and how to part from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from autodev.flake import layout, scope, shells, syntax
from autodev.flake.mentions import Path, is_reference, reach
from autodev.flake.scope import Expr
from autodev.flake.source import Edits, Flake, UnsafeEditError
from autodev.flake.syntax import SETS, Edit

# An expression, and the attribute of its value that depends on the place in question. Systems are left out of paths.
Flow = tuple[Expr, Path]
SELF = ("self", "self'", "config")
FRAMES = ("outputs", "perSystem", "flake", "imports", "config")  # around outputs, and no part of their names
KEEP_NAMES = ("import", "callPackage", "mkFlake", "recursiveUpdate", "optionalAttrs", "mkIf")


def other_user(place: Expr) -> str | None:
    """The name of an output, other than the shell, whose value depends on this place."""
    flake = place.file.flake
    others = {path[:2] for path in _outputs(place)} - {("devShells", flake.shell)}
    if others and not shells.default_shells(flake):
        others -= {path[:2] for shell in shells.shells(flake) for path in _outputs(shell.call)}
    return next((".".join(path) or "another output" for path in sorted(others) if not _is_default(flake, path)), None)


def _is_default(flake: Flake, path: Path) -> bool:
    if path[:1] == ("devShell",):
        ours = {shell.call.key for shell in shells.shells(flake)}
        return all(shell.call.key in ours for shell in shells.named(flake, "default", ("devShell",)))
    return path == ("devShells",) and shells.names(flake) <= {flake.shell}


def require_own(place: Expr) -> None:
    if other := other_user(place):
        raise UnsafeEditError(f"{place.place} is also part of {other}, which would change with it")


def unshared(flake: Flake, find: Callable[[Flake], Sequence[Expr]]) -> Flake:
    """The flake with the places that `find` gives made the shell's own, by copying the definitions that hold them."""
    for _ in range(shells.MAX_NESTING):
        shared = next((place for place in find(flake) if other_user(place)), None)
        if not (copy := shared and next(_copies(shared), None)):
            break
        flake = flake.edited(copy)
    for place in find(flake):
        require_own(place)
    return flake


def _copies(place: Expr) -> Iterator[Edits]:
    """For each of the shell's own references that leads to a shared place, its definition in its stead."""
    used = (expr for shell in shells.shells(place.file.flake) for expr in reach(shell.call))
    for use in used:
        if not (is_reference(use.node) or use.kind == "variable_expression") or len(steps := scope.trail(use)) == 1:
            continue
        source = next((step for step in steps if not is_reference(step.node)), steps[-1])
        origin = scope.inherited_from(source)
        if source.under or scope.is_parameter(source) or source.kind == "function_expression":
            continue
        leads = not shells.as_shell(steps[-1]) and any(each.key == place.key for each in reach(source))
        if leads and other_user(source) and not other_user(use) and _means_the_same(origin or source, use):
            text = layout.moved(source.file, source.node, layout.indent_at(use.file, use.node.start_byte))
            text = f"{syntax.operand(origin.text)}.{text}" if origin else text
            yield [(use.file, edit) for edit in layout.define(use.file, use.node, text)]


def _means_the_same(source: Expr, at: Expr) -> bool:
    def meaning(where: Expr, name: str) -> object:
        bound = scope.binder(where, name)
        return bound.key if bound else [each.key for each in scope.withs(where) if not _within(each, source)]

    free = (each for each in scope.variables(source.file) if _within(each, source))
    for each in free:
        bound = scope.binder(each, each.text)
        inner = _within(bound, source) if bound else any(_within(opened, source) for opened in scope.withs(each))
        if (not bound and scope.binder(at, each.text)) or not (
            inner or meaning(each, each.text) == meaning(at, each.text)
        ):
            return False
    return source.file is at.file


def _within(inner: Expr, outer: Expr) -> bool:
    return inner.file is outer.file and syntax.inside(inner.node, outer.node)


def own_shell(flake: Flake) -> Flake:
    """The flake with a default shell that can take more attributes: its own call, or an override of a shared one."""
    edits = []
    for shell in shells.required(flake):
        if other_user(shell.arguments):
            site = shell.site or shell.call
            require_own(site)
            indent = layout.indent_at(site.file, site.node.start_byte)
            text = f"{syntax.operand(site.text)}.overrideAttrs (old: {{{site.file.newline}{indent}}})"
            edits.append((site.file, Edit.replacing(site.node, text)))
    return flake.edited(edits) if edits else flake


def _outputs(place: Expr) -> set[Path]:
    """Follows a value outwards, through every name that it is given, to the outputs that it ends in."""
    found, seen = set(), set()
    waiting: list[Flow] = [(place, ())]
    while waiting:
        expr, path = waiting.pop()
        if (state := (expr.key, expr.kind, path)) in seen or len(path) > shells.MAX_NESTING:
            continue
        seen.add(state)
        flake = expr.file.flake
        if expr.node.parent:
            waiting += _outwards(expr, expr.at(expr.node.parent), path)
        elif expr.file is flake.main:
            output = tuple(name for name in path if name not in FRAMES)
            found.add(output)
            selves = (each for file in flake.sources for each in scope.variables(file) if each.text in SELF)
            waiting += [(each, output) for each in selves if _is_selected_from(each)]
        else:
            paths = (Expr(file, node) for file in flake.sources for node in syntax.walk(file.root))
            waiting += [(each, path) for each in paths if each.file.loaded(each.node) is expr.file]
    return found


def _is_selected_from(expr: Expr) -> bool:
    return expr.node.parent is not None and expr.node.parent.type in ("select_expression", "inherit_from")


def _outwards(expr: Expr, parent: Expr, path: Path) -> Iterator[Flow]:
    if parent.kind == "binding":
        yield from _bound(parent, syntax.names(parent.node), path)
    elif parent.kind == "inherited_attrs" and parent.node.parent:
        yield from _bound(parent.at(parent.node.parent), (expr.text,), path)
    elif parent.kind == "inherit_from":
        for name in syntax.name_nodes(parent.node):
            yield from ((parent.at(name), rest) for rest in _selected(path, (syntax.literal(name),)))
    elif parent.kind == "select_expression" and syntax.child(parent.node, "expression") == expr.node:
        yield from ((parent, rest) for rest in _selected(path, syntax.names(parent.node)))
    else:
        yield parent, path if _keeps_names(expr, parent) else ()


def _bound(binding: Expr, names: syntax.Names, path: Path) -> Iterator[Flow]:
    holder = binding.at(next(node for node in syntax.ancestors(binding.node) if node.type != "binding_set"))
    if holder.kind in SETS:
        yield holder, _named(names) + path
    if holder.kind != "attrset_expression" and names and names[0]:
        bound = next((value for key, value in scope.own_members(holder) if key == names[0]), None)
        yield from ((use, _named(names[1:]) + path) for use in (scope.uses(bound, names[0]) if bound else ()))


def _named(names: syntax.Names) -> Path:
    return tuple(name for name in names if name and not scope.is_system(name))


def _selected(path: Path, names: syntax.Names) -> list[Path]:
    """What is left of the path after a selection. Nothing if it selects another attribute."""
    chosen = _named(names)
    return [path[len(chosen) :]] if all(a == b for a, b in zip(path, chosen, strict=False)) else []


def _keeps_names(expr: Expr, parent: Expr) -> bool:
    """Whether the attributes of a value are still attributes of the expression around it."""
    if parent.kind == "apply_expression" and syntax.child(parent.node, "argument") == expr.node:
        head = scope.spine(parent)[0].last_name
        each_system = scope.value(expr).kind == "function_expression" and not shells.as_shell(parent)
        return each_system or head in KEEP_NAMES
    if parent.kind == "list_expression":
        return parent.node.parent is not None and syntax.names(parent.node.parent) == ("imports",)
    return parent.kind != "formal" and syntax.child(parent.node, "environment") != expr.node
