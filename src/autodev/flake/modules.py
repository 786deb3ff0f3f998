"""The list of a `withPackages` that a person wrote, such as PostgreSQL's extensions."""

import re

from autodev.flake import layout, scope, sharing, syntax
from autodev.flake.mentions import reach
from autodev.flake.scope import Expr
from autodev.flake.source import Flake


def following(entry: Expr, old: str, new: str) -> Flake | None:
    """Gives an entry's own list what `new` has, and takes out what only `old` had. None where it has no such list."""
    had, has = (re.findall(r"\bps\.([\w-]+)", text) for text in (old, new))
    calls = (scope.spine(each) for each in reach(entry) if each.kind == "apply_expression")
    choose = next((arguments[0] for head, arguments in calls if head.last_name == "withPackages"), None)
    function = choose and scope.value(choose)
    name, body = (function.part("universal"), function.part("body")) if function else (None, None)
    if not (name and body) or had == has or "optionals" in new:
        return None
    prefix = "" if body.kind == "with_expression" else f"{name.text}."
    listing = body if prefix else body.part("body")
    if not listing or listing.kind != "list_expression":
        return None
    sharing.require_own(listing)
    file, items = listing.file, syntax.elements(listing.node)
    own = {syntax.source(item).rpartition(".")[2]: item for item in items}
    edits = [layout.delete(file, own[each]) for each in had if each in own and each not in has]
    if added := [prefix + each for each in has if each not in own]:
        joint = "\n" if "\n" in listing.text else " "
        edits.append(layout.insert(file, listing.node, items, joint.join(added)))
    return file.flake.edited((file, edit) for edit in edits)
