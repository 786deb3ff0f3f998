"""Finding a flake's default shell, and the lists of packages in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from autodev.flake import scope, syntax
from autodev.flake.scope import Expr, Follower
from autodev.flake.source import Flake
from autodev.flake.syntax import SETS

MK_SHELL = ("mkShell", "mkShellNoCC")
MAKERS = (*MK_SHELL, "devShell", "mkDerivation", "shellFor")
TOOL_LISTS = ("packages", "nativeBuildInputs")
LISTS = (*TOOL_LISTS, "buildInputs", "propagatedBuildInputs", "propagatedNativeBuildInputs")
OUTPUTS = ("devShells", "devShell")
JOINERS = ("concatLists", "flatten", "unique")
MAX_NESTING = 12


@dataclass(frozen=True)
class PackageList:
    """A list that is written out, or the set in `attrValues { inherit (pkgs) jq; }`."""

    expr: Expr
    role: str  # the shell's attribute that it is part of
    conditional: bool
    via: tuple[Expr, ...] = ()  # the bound names that led to it

    @property
    def items(self) -> list[Expr]:
        if self.expr.kind in SETS:
            return [value for _, value in scope.own_members(self.expr)]
        return [self.expr.at(node) for node in syntax.elements(self.expr.node)]


@dataclass(frozen=True)
class DevShell:
    call: Expr
    maker: str

    @property
    def arguments(self) -> Expr:
        """The set that is given to the maker."""
        given = scope.value(scope.spine(self.call)[1][-1])
        return scope.value(given.part("body") or given) if given.kind == "function_expression" else given

    @property
    def roles(self) -> dict[str, Expr]:
        # shellFor's `packages` are the Haskell packages under development.
        wanted = LISTS[1:] if self.maker in ("shellFor", "mkDerivation") else LISTS
        return {name: value for name, value in reversed(scope.members(self.arguments)) if name in wanted and name}

    @property
    def lists(self) -> list[PackageList]:
        in_order = sorted(self.roles.items(), key=lambda role: LISTS.index(role[0]))
        return [found for role, value in in_order for found in lists_in(value, role)]


def default_shells(flake: Flake) -> list[DevShell]:
    """The shells that `nix develop` would enter: one, or one for each system where they are written apart."""
    found = _named(flake, "default", 0)
    return list({shell.call.key: shell for shell in found}.values())


def shells(flake: Flake) -> list[DevShell]:
    """The default shells, or else the only `mkShell` there is, however it is reached."""
    if found := default_shells(flake):
        return found
    calls = every_shell(flake)
    return calls if len(calls) == 1 else []


def every_shell(flake: Flake) -> list[DevShell]:
    calls = (Expr(file, node) for file in flake.sources for node in syntax.walk(file.root))
    made = (as_shell(call) for call in calls if call.kind == "apply_expression")
    return [shell for shell in made if shell and shell.maker in MK_SHELL]


def outputs_named(flake: Flake, wanted: tuple[str, ...]) -> Iterator[tuple[str, Expr, Expr]]:
    """Each place where a set binds one of these names: the name, its node, and its value."""
    for file in flake.sources:
        for node in syntax.walk(file.root):
            for binding in syntax.bindings(node) if node.type in SETS else ():
                path = syntax.names(binding)
                for index, (name, part) in enumerate(zip(path, syntax.name_nodes(binding), strict=True)):
                    if name is None or name not in wanted:
                        continue
                    if binding.type != "binding":
                        yield name, Expr(file, part), Expr(file, part)
                    elif index + 1 < len(path):
                        yield name, Expr(file, part), Expr(file, node, under=path[: index + 1])
                    elif value := syntax.child(binding, "expression"):
                        yield name, Expr(file, part), Expr(file, value)


def _named(flake: Flake, name: str, depth: int) -> list[DevShell]:
    outputs = list(outputs_named(flake, OUTPUTS))
    modern = [value for output, _, value in outputs if output == "devShells"]
    legacy = [value for output, _, value in outputs if output == "devShell" and name == "default"]
    for values in (modern, legacy):
        if found := [shell for value in values for shell in _descend(value, name, depth)]:
            return found
    return []


def _descend(expr: Expr, name: str, depth: int) -> list[DevShell]:
    if depth > MAX_NESTING:
        return []
    expr = scope.value(expr)
    if shell := as_shell(expr):
        return [shell]
    if expr.kind == "select_expression":  # self.devShells.${system}.other
        path = syntax.names(expr.node)
        return _named(expr.file.flake, path[-1], depth + 6) if "devShells" in path and path[-1] else []
    held = scope.members(expr)
    inner = [value for key, value in held if key == name][:1] or [value for key, value in held if scope.is_system(key)]
    if expr.kind == "if_expression":
        inner = [branch for field in ("consequence", "alternative") if (branch := expr.part(field))]
    elif not held and (body := Follower().for_each_system(expr)):
        inner = [body]
    return [shell for value in inner for shell in _descend(value, name, depth + 1)]


def as_shell(expr: Expr) -> DevShell | None:
    head, arguments = scope.spine(expr)
    function, given = scope.spine(scope.value(head))
    count = len(arguments) + len(given)
    path = syntax.names(function.node) if function.kind == "select_expression" else ()
    if arguments and function.last_name == "override" and count == 2:  # mkShell.override { stdenv = ...; } { ... }
        maker = path[-2] if len(path) > 1 else syntax.source(syntax.child(function.node, "expression"))
    else:
        maker = function.last_name if arguments and count == 1 else None
    return DevShell(expr, maker) if maker and maker in MAKERS else None


def lists_in(expr: Expr, role: str, conditional: bool = False, via: tuple[Expr, ...] = ()) -> Iterator[PackageList]:
    """The written lists that an expression joins together."""
    waiting = [(expr, conditional, via)]
    seen = set()
    while waiting:
        expr, conditional, via = waiting.pop()
        steps = scope.trail(expr)
        expr = steps[-1]
        via += tuple(step for step in steps[:-1] if step.kind != "parenthesized_expression" and step.last_name)
        if expr.key in seen:
            continue
        seen.add(expr.key)
        head, arguments = scope.spine(expr)
        inner = scope.operands(expr, "++")
        if expr.kind == "list_expression":
            yield PackageList(expr, role, conditional, via)
            items = (expr.at(node) for node in syntax.elements(expr.node))
            inner = [item for item in items if is_list(item)]
        elif expr.kind == "if_expression":
            inner, conditional = [part for field in ("consequence", "alternative") if (part := expr.part(field))], True
        elif head.last_name in ("optionals", "optional") and len(arguments) == 2:
            inner, conditional = arguments[1:], True
        elif head.last_name in JOINERS:
            inner = arguments
        elif head.last_name == "attrValues" and arguments and scope.value(arguments[0]).kind in SETS:
            yield PackageList(scope.value(arguments[0]), role, conditional, via)
        waiting += [(part, conditional, via) for part in reversed(inner)]


def is_list(expr: Expr) -> bool:
    expr = scope.value(expr)
    called = scope.spine(expr)[0].last_name if expr.kind == "apply_expression" else ""
    return expr.kind == "list_expression" or called in ("optionals", *JOINERS) or bool(scope.operands(expr, "++"))
