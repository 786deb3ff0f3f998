"""Allowing unfree and insecure packages by name, in the flake's own import of nixpkgs."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from autodev.core.shell import release_of
from autodev.flake import layout, scope, sharing, shells, syntax
from autodev.flake.mentions import is_import_of_nixpkgs, is_reference, path_of, shell_mentions
from autodev.flake.scope import Expr, Follower
from autodev.flake.source import Flake, UnsafeEditError
from autodev.flake.syntax import SETS, Edit
from autodev.flake.text import predicate as setting
from autodev.flake.text import string

__all__ = ["Refusal", "allow", "allows", "disallow", "package_sets", "setting", "with_option"]

Refusal = Literal["unfree", "insecure"]
PERMITTED = "permittedInsecurePackages"


def allows(flake: Flake, kind: Refusal, name: str) -> bool:
    """Whether the flake lets this package through already, as far as its text shows."""
    for package_set in (*package_sets(flake), *_older_sets(flake)):
        config = _config(package_set)
        everything = config and scope.member(config, "allowUnfree") if kind == "unfree" else None
        if everything and scope.value(everything).text == "true":
            return True
        listed = config and _names_list(config, kind)
        for item in syntax.elements(listed.node) if listed else ():
            text = syntax.literal(item) or ""
            if text == name or (text.startswith(f"{name}-") and text[len(name) + 1 :][:1].isdigit()):
                return True
    return False


def named(flake: Flake, kind: Refusal) -> list[str]:
    """The names that the shell's own nixpkgs lets through."""
    configs = filter(None, map(_config, package_sets(flake)))
    lists = filter(None, (_names_list(config, kind) for config in configs))
    return [name for each in lists for name in map(syntax.literal, syntax.elements(each.node)) if name]


def allow(flake: Flake, kind: Refusal, name: str, version: str = "") -> Flake:
    """The caller has the user's consent. `version` is for a flake that lists insecure packages with theirs."""
    if not (found := package_sets(flake)):
        raise UnsafeEditError("the flake does not import nixpkgs itself, so there is no place for its config")
    return flake.edited((each.file, _allow_in(each, kind, name, version)) for each in found)


def disallow(flake: Flake, kind: Refusal, name: str) -> Flake:
    """Take a name out of the flake's predicate, unless another output may depend on it."""
    edits = []
    for config in filter(None, map(_config, package_sets(flake))):
        rule, listed = _rule(config, kind), _names_list(config, kind)
        items = syntax.elements(listed.node) if listed and not sharing.other_user(listed) else []
        for item in (each for each in items if syntax.literal(each) == name):
            whole = rule.node.parent if rule and len(items) == 1 and syntax.inside(item, rule.node) else None
            edits += [(listed.file, layout.delete(listed.file, whole or item))] if listed else []
    return flake.edited(edits)


@lru_cache(maxsize=8)
def package_sets(flake: Flake) -> list[Expr]:
    """Each `import nixpkgs { ... }` or `nixpkgs.legacyPackages.${system}` that the shell draws on."""
    found = {}
    for shell in shells.shells(flake):
        for start in (*(layer.call for layer in shell.layers), *(each.expr for each in shell.lists)):
            inner = (start.at(node) for node in syntax.walk(start.node))
            for expr in (*scope.withs(start), *inner):
                if expr.kind == "variable_expression" or is_reference(expr.node):
                    value = scope.value(expr)
                    value = _unextended(_for_a_system(value) or value)
                    if path_of(value) == () and (is_import_of_nixpkgs(value) or "legacyPackages" in value.text):
                        found[value.key] = value
    return list(found.values())


@lru_cache(maxsize=8)
def _older_sets(flake: Flake) -> list[Expr]:
    named = shell_mentions(flake) if "pkgs-" in flake.text else ()
    bound = (scope.binder(each.expr, release_of(each.attr)) for each in named if release_of(each.attr))
    return [scope.value(each) for each in bound if each]


def _for_a_system(expr: Expr) -> Expr | None:
    """What `pkgsFor.${system}.jq` is selected from."""
    start = expr.part("expression") if expr.kind == "select_expression" else None
    chosen = start and scope.is_system(syntax.names(expr.node)[0]) and Follower().member(start, None)
    return scope.value(chosen) if chosen else None


def _unextended(expr: Expr) -> Expr:
    """`pkgs.extend overlay` keeps the config of `pkgs`."""
    for _ in range(shells.MAX_NESTING):
        head, arguments = scope.spine(expr)
        base = head.part("expression") if arguments and head.last_name in ("extend", "appendOverlays") else None
        if base is None or len(syntax.names(head.node)) > 1:
            break
        expr = scope.value(base)
    return expr


def _config(package_set: Expr) -> Expr | None:
    head, arguments = scope.spine(package_set)
    return scope.member(arguments[1], "config") if head.last_name == "import" and len(arguments) == 2 else None


def _rule(config: Expr, kind: Refusal) -> Expr | None:
    predicate = scope.member(config, f"allow{kind.title()}Predicate")
    return predicate or scope.member(config, PERMITTED if kind == "insecure" else "allowUnfreePackages")


def _names_list(config: Expr, kind: Refusal) -> Expr | None:
    rule = _rule(config, kind)
    found = rule and scope.value(rule)
    if found and found.kind == "function_expression" and (body := found.part("body")):
        head, arguments = scope.spine(scope.value(body))
        found = scope.value(arguments[1]) if head.last_name == "elem" and len(arguments) == 2 else None
    return found if found and found.kind == "list_expression" else None


def _allow_in(package_set: Expr, kind: Refusal, name: str, version: str) -> Edit:
    file = package_set.file
    if not is_import_of_nixpkgs(package_set):
        nixpkgs_name = package_set.text.partition(".legacyPackages.")[0]
        return with_option(package_set, "config." + setting(kind, [name], f"{nixpkgs_name}.lib"))
    nixpkgs, given = scope.spine(package_set)[1]
    config = _config(package_set)
    if config and _rule(config, kind):
        listed = _names_list(config, kind)
        with_version = kind == "insecure" and not scope.member(config, "allowInsecurePredicate")
        if listed is None or listed.file is not file or (with_version and not version):
            raise UnsafeEditError(f"the flake has its own rule for {kind} packages at {config.place}")
        text = string(f"{name}-{version}" if with_version else name)
        return layout.insert(file, listed.node, syntax.elements(listed.node), text)
    line = setting(kind, [name], f"{nixpkgs.text}.lib")
    target = scope.value(config) if config and not config.under else scope.value(given)
    if target.kind not in SETS or target.file is not file or nixpkgs.kind == "spath_expression":
        raise UnsafeEditError(f"the config of nixpkgs at {package_set.place} is computed")
    return layout.add_binding(file, target.node, line if config and not config.under else f"config.{line}")


def with_option(package_set: Expr, line: str) -> Edit:
    """One more argument for nixpkgs. `legacyPackages` takes none, so it becomes an import."""
    file, node = package_set.file, package_set.node
    if is_import_of_nixpkgs(package_set):
        given = scope.value(scope.spine(package_set)[1][1])
        if given.kind not in SETS or given.file is not file:
            raise UnsafeEditError(f"the arguments of nixpkgs at {package_set.place} are computed")
        return layout.add_binding(file, given.node, line)
    nixpkgs, _, system = package_set.text.partition(".legacyPackages.")
    if not system:
        raise UnsafeEditError(f"nixpkgs at {package_set.place} is configured elsewhere")
    system = system.strip('"')
    system = system[2:-1] if system.startswith("${") else string(system)
    lines = ["inherit system;" if system == "system" else f"system = {system};"]
    lines += line.split("\n")
    text = "\n".join([f"import {nixpkgs} {{", *(layout.step(file) + line for line in lines), "}"])
    text = layout.indented(file, text, layout.indent_at(file, node.start_byte))
    return Edit.replacing(node, text if node.parent and node.parent.type == "binding" else f"({text})")
