"""Finding the shell that `Flake.shell` names, and the lists of packages in it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from autodev.core.shell import DEFAULT
from autodev.flake import layout, scope, syntax
from autodev.flake.scope import Expr, Follower
from autodev.flake.source import Edits, Flake, UnsafeEditError
from autodev.flake.syntax import SETS, Edit

MK_SHELL = ("mkShell", "mkShellNoCC")
OVERRIDE = "overrideAttrs"
MAKERS = (*MK_SHELL, "devShell", "mkDerivation", "shellFor", OVERRIDE)
TOOL_LISTS = ("packages", "nativeBuildInputs")
LISTS = (*TOOL_LISTS, "buildInputs", "propagatedBuildInputs", "propagatedNativeBuildInputs")
OUTPUTS = ("devShells", "devShell")
JOINERS = ("concatLists", "flatten", "unique")
MAX_NESTING = 12


@dataclass(frozen=True)
class PackageList:
    """A list that is written out, the set in `attrValues { inherit (pkgs) jq; }`, or `optional condition jq`."""

    expr: Expr
    role: str  # the shell's attribute that it is part of
    conditional: bool

    @property
    def items(self) -> list[Expr]:
        if self.expr.kind in SETS:
            return [value for _, value in scope.own_members(self.expr)]
        if self.expr.kind == "apply_expression":
            return scope.spine(self.expr)[1][1:]
        return [self.expr.at(node) for node in syntax.elements(self.expr.node)]


@dataclass(frozen=True)
class DevShell:
    call: Expr
    maker: str
    site: Expr | None = None  # what the output is bound to, which may be a name for the call, or a helper's call

    @property
    def overrides(self) -> bool:
        return self.maker == OVERRIDE

    @cached_property
    def layers(self) -> list[DevShell]:
        """The shell, then those that it is an `overrideAttrs` of."""
        found = [self]
        while found[-1].overrides and len(found) < MAX_NESTING:
            head = scope.spine(found[-1].call)[0]
            path, base = syntax.names(head.node)[:-1], head.part("expression")
            for name in path:
                base = base and Follower().member(base, name)
            below = _descend(base, "default", 1) if base else _through_self(head.file.flake, path, 1)
            if not below:
                break
            found.append(below[0])
        return found

    def attribute(self, *path: str) -> Expr | None:
        return next(filter(None, (scope.member(layer.arguments, *path) for layer in self.layers)), None)

    def holds(self, value: Expr) -> bool:
        """Whether a value is written out in the maker's own argument."""
        within = value.file is self.arguments.file and syntax.inside(value.node, self.arguments.node)
        return within and not scope.is_inherited(value)

    @property
    def written(self) -> Expr:
        """The set in which a new attribute takes effect."""
        arguments = self.arguments
        while sides := scope.operands(arguments, "//"):
            arguments = sides[-1]
        if arguments.kind not in SETS:
            raise UnsafeEditError(f"the shell at {self.call.place} is given a set that is computed")
        return arguments

    def extended(self, name: str, operator: str, addition: str, empty: str) -> Edits:
        """Join something to the end of an attribute, which is made if there is none."""
        value, file = scope.member(self.arguments, name), self.arguments.file
        if value is None:
            return self._new_attribute(name, operator, addition, empty)
        if not self.holds(value):
            raise UnsafeEditError(f"the shell at {self.call.place} takes its {name} from elsewhere")
        node = open_end(value).node
        joint = syntax.child(node, "operator")
        on_own_line = joint and layout.starts_line(file, joint)
        gap = file.newline + layout.indent_at(file, joint.start_byte) if joint and on_own_line else " "
        text = f"{gap}{operator} {layout.indented(file, addition, layout.indent_at(file, node.end_byte))}"
        if node.type == "if_expression":
            return [(file, Edit.inserting(node.start_byte, "(")), (file, Edit.inserting(node.end_byte, ")" + text))]
        return [(file, Edit.inserting(node.end_byte, text))]

    def _new_attribute(self, name: str, operator: str, addition: str, empty: str) -> Edits:
        at, edits = self.written, []
        if self.overrides:
            given = scope.value(scope.spine(self.call)[1][-1])
            while (body := given.part("body")) and body.kind == "function_expression":
                given = body
            old = syntax.source(syntax.child(given.node, "universal"))
            if given.kind in SETS:
                edits = [Edit.inserting(given.node.start_byte, "(old: "), Edit.inserting(given.node.end_byte, ")")]
            elif not old:
                raise UnsafeEditError(f"the override at {self.call.place} has no name for what it overrides")
            addition = f"({old or 'old'}.{name} or {empty}) {operator} {addition}"
        lists = [each for each in syntax.bindings(at.node) if syntax.names(each)[:1] in [(n,) for n in LISTS]]
        edits.append(
            layout.add_attribute(
                at.file, at.node, f"{name} = {addition};", lists[-1] if lists and name in LISTS else None
            )
        )
        return [(at.file, edit) for edit in edits]

    @cached_property
    def arguments(self) -> Expr:
        """The set that is given to the maker."""
        given = scope.value(scope.spine(self.call)[1][-1])
        for _ in range(2):  # `final: old: { ... }`
            given = scope.value(given.part("body") or given) if given.kind == "function_expression" else given
        return given

    @property
    def roles(self) -> dict[str, Expr]:
        # shellFor's `packages` are the Haskell packages under development.
        wanted = LISTS[1:] if self.maker in ("shellFor", "mkDerivation", OVERRIDE) else LISTS
        return {name: value for name, value in reversed(scope.members(self.arguments)) if name in wanted and name}

    @cached_property
    def lists(self) -> list[PackageList]:
        found: list[PackageList] = []
        replaced: set[str] = set()  # by an override that does not build on the old value
        for layer in self.layers:
            roles = {role: value for role, value in layer.roles.items() if role not in replaced}
            found += [each for role in LISTS if role in roles for each in lists_in(roles[role], role)]
            for role in (role for role, value in roles.items() if role not in syntax.words(value.text)):
                replaced |= {*TOOL_LISTS} if role in TOOL_LISTS else {role}
        return found


def open_end(value: Expr) -> Expr:
    """The part of a value that something joined to its end would be joined to."""
    while value.kind in ("with_expression", "let_expression", "assert_expression") and (body := value.part("body")):
        value = body
    return value


@lru_cache(maxsize=8)
def default_shells(flake: Flake) -> list[DevShell]:
    """The shells that `nix develop` would enter: one, or one for each system where they are written apart."""
    found = named(flake, flake.shell)
    return list({shell.call.key: shell for shell in found}.values())


def shells(flake: Flake) -> list[DevShell]:
    """The default shells, or else the only `mkShell` there is, however it is reached."""
    if (found := default_shells(flake)) or flake.shell != DEFAULT:
        return found
    calls = every_shell(flake)
    return calls if len(calls) == 1 else []


def required(flake: Flake) -> list[DevShell]:
    if not (found := shells(flake)):
        raise UnsafeEditError(f"no {flake.shell} shell made with mkShell could be found in the text")
    return found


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


def names(flake: Flake) -> set[str]:
    """What the flake's shells are called."""
    found: set[str] = set()
    waiting = [value for _, _, value in outputs_named(flake, ("devShells",))]
    for value in itertools.islice(waiting, scope.MAX_STEPS):
        held = scope.members(value)
        found |= {key for key, _ in held if key and not scope.is_system(key)}
        waiting += [inner for key, inner in held if scope.is_system(key)]
        waiting += [body] if not held and (body := Follower().for_each_system(value)) else []
    return found


def named(flake: Flake, name: str, among: tuple[str, ...] = OUTPUTS, depth: int = 0) -> list[DevShell]:
    outputs = list(outputs_named(flake, among))
    modern = [value for output, _, value in outputs if output == "devShells"]
    legacy = [value for output, _, value in outputs if output == "devShell" and name == "default"]
    for values in (modern, legacy):
        if found := [shell for value in values for shell in _descend(value, name, depth)]:
            return found
    return []


def _descend(expr: Expr, name: str, depth: int) -> list[DevShell]:
    if depth > MAX_NESTING:
        return []
    site, expr = expr, scope.value(expr)
    if shell := as_shell(expr):
        return [replace(shell, site=site)]
    if expr.kind == "select_expression":
        return [replace(each, site=site) for each in _through_self(expr.file.flake, syntax.names(expr.node), depth)]
    held = scope.members(expr)
    inner = [value for key, value in held if key == name][:1] or [value for key, value in held if scope.is_system(key)]
    if expr.kind == "if_expression":
        inner = [branch for field in ("consequence", "alternative") if (branch := expr.part(field))]
    elif not held and (body := Follower().for_each_system(expr)):
        inner = [body]
    return [shell for value in inner for shell in _descend(value, name, depth + 1)]


def _through_self(flake: Flake, path: syntax.Names, depth: int) -> list[DevShell]:
    """For `self.devShells.${system}.other`."""
    return named(flake, path[-1], depth=depth + 6) if "devShells" in path and path[-1] else []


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


def lists_in(expr: Expr, role: str) -> Iterator[PackageList]:
    """The written lists that an expression joins together."""
    waiting = [(expr, False)]
    seen = set()
    while waiting:
        expr, conditional = waiting.pop()
        expr = scope.value(expr)
        if expr.key in seen:
            continue
        seen.add(expr.key)
        head, arguments = scope.spine(expr)
        inner = scope.operands(expr, "++")
        if expr.kind == "list_expression":
            yield PackageList(expr, role, conditional)
            items = (expr.at(node) for node in syntax.elements(expr.node))
            inner = [item for item in items if is_list(item)]
        elif expr.kind == "if_expression":
            inner, conditional = [part for field in ("consequence", "alternative") if (part := expr.part(field))], True
        elif head.last_name == "optional" and len(arguments) == 2 and not is_list(arguments[1]):
            yield PackageList(expr, role, conditional=True)
        elif head.last_name in ("optionals", "optional") and len(arguments) == 2:
            inner, conditional = arguments[1:], True
        elif head.last_name in JOINERS:
            inner = arguments
        elif head.last_name == "attrValues" and arguments and scope.value(arguments[0]).kind in SETS:
            yield PackageList(scope.value(arguments[0]), role, conditional)
        waiting += [(part, conditional) for part in reversed(inner)]


def is_list(expr: Expr) -> bool:
    expr = scope.value(expr)
    called = scope.spine(expr)[0].last_name if expr.kind == "apply_expression" else ""
    return expr.kind == "list_expression" or called in ("optionals", *JOINERS) or bool(scope.operands(expr, "++"))
