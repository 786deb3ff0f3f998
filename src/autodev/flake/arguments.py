"""Widening a call that composes a package of listed parts, without taking away what the flake has in it."""

from autodev.flake import layout, scope, syntax
from autodev.flake.scope import Expr
from autodev.flake.source import Flake
from autodev.flake.syntax import Edit


def of_calls(flake: Flake, function: str) -> list[Expr]:
    """The set of arguments in each call of a function of this name."""
    nodes = (Expr(file, node) for file in flake.sources for node in syntax.walk(file.root))
    calls = (scope.spine(each) for each in nodes if each.kind == "apply_expression")
    given = (scope.value(arguments[0]) for head, arguments in calls if head.last_name == function)
    return [each for each in given if each.kind in syntax.SETS]


def widened(flake: Flake, function: str, wanted: str) -> Flake:
    """Each call gets the items of the lists, and the switches that are on, of the call in the text `wanted`."""
    for name, value in scope.own_members(of_calls(Flake(wanted), function)[0]):
        items = [syntax.source(each) for each in syntax.elements(value.node)] if value.kind == "list_expression" else []
        for item in items or ["true"] * (value.text == "true"):
            calls = of_calls(flake, function)
            flake = flake.edited((each.file, edit) for each in calls if name and (edit := _with(each, name, item)))
    return flake


def _with(arguments: Expr, name: str, item: str) -> Edit | None:
    """None where it is there already, or is computed."""
    if not (own := scope.member(arguments, name)):
        value = item if item == "true" else f"[ {item} ]"
        return layout.add_binding(arguments.file, arguments.node, f"{name} = {value};")
    if own.text == "false":
        return Edit.replacing(own.node, item)
    if own.kind != "list_expression" or item in map(syntax.source, held := syntax.elements(own.node)):
        return None
    return layout.insert(own.file, own.node, held, item)
