"""Adding a package to a flake's shell, in the style of the list that it joins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from autodev.core.shell import SYSTEMS, Package
from autodev.flake import layout, scope, sharing, shells, syntax, text
from autodev.flake.mentions import mention, path_of, reach
from autodev.flake.scope import Expr
from autodev.flake.shells import DevShell, PackageList
from autodev.flake.source import Edits, Flake, UnsafeEditError
from autodev.flake.spelling import Speller, Terms
from autodev.flake.syntax import SETS


def add(
    flake: Flake,
    package: Package,
    bindings: Mapping[str, str] | None = None,
    named: frozenset[str] = frozenset(),
    ahead_of: Sequence[Expr] = (),
    among: Sequence[str] = SYSTEMS,
) -> Flake:
    """Put a package in the default shell, under a condition if only some of the systems `among` have it."""
    terms, found = Terms(bindings or {}, named), shells.shells(flake)
    joined = [_join(shell, package, terms, ahead_of, among) for shell in found]
    if found and all(joined):
        return flake.edited(edit for edits in joined for edit in edits)
    flake = sharing.own_shell(flake)
    return flake.edited(
        edit
        for shell in shells.shells(flake)
        for edit in _join(shell, package, terms, ahead_of, among) or _extend(shell, package, terms, among)
    )


def _roles(package: Package) -> tuple[str, ...]:
    return ("buildInputs",) if package.library else (*shells.TOOL_LISTS, "buildInputs")


def _join(shell: DevShell, package: Package, terms: Terms, ahead_of: Sequence[Expr], among: Sequence[str]) -> Edits:
    """Into a list that is there, and is the shell's alone."""
    for role in _roles(package):
        fitting = [each for each in shell.lists if each.role == role and takes(each, package.systems, among)]
        # The longest list of packages from the top of nixpkgs is most likely the general one.
        for each in sorted(fitting, key=lambda each: (_is_of_a_subset(each), -len(each.items))):
            if not _serves_more(each, shell) and (edits := _insert(each, package, terms, ahead_of)):
                return edits
        if role in shell.roles and (package.systems or _has_libraries(shell)):
            break
    return []


def _has_libraries(shell: DevShell) -> bool:
    """Whether its `buildInputs` are for libraries, since it has `packages` for its tools."""
    return "packages" in shell.roles


def _serves_more(found: PackageList, shell: DevShell) -> bool:
    """Whether another output uses the list, or another of the shell's attributes, such as a library path."""
    others = (value for name, value in scope.members(shell.arguments) if name not in shells.LISTS and not value.under)
    elsewhere = not shell.holds(found.expr) and any(e.key == found.expr.key for value in others for e in reach(value))
    return elsewhere or sharing.other_user(found.expr) is not None


def _extend(shell: DevShell, package: Package, terms: Terms, among: Sequence[str]) -> Edits:
    """`++ [ ... ]` at the end of one of the shell's attributes, or a new attribute."""
    roles = [*_roles(package), "packages"]
    roles = [role for role in roles if role != "packages" or shell.maker in (*shells.MK_SHELL, "devShell")]
    own = [role for role in _roles(package) if role in shell.roles and shell.holds(shell.roles[role])]
    role = next(iter(own or [role for role in roles if role not in shell.roles]), None)
    if role is None:
        raise UnsafeEditError(f"the shell at {shell.call.place} takes its packages from elsewhere")
    at = shells.open_end(shell.roles[role]) if own else shell.written
    speller = Speller(at, _neighbours(shell, at))
    explained = any(layout.reason_of(item.file, item.node) for each in shell.lists for item in each.items)
    explained = explained or text.is_framed(at.file.text)
    item = text.commented(speller.package(package, terms), package.reason if explained else "")
    return [*shell.extended(role, "++", addition(speller, package.systems, item, among), "[ ]"), *speller.edits]


def addition(speller: Speller, systems: Sequence[str] | None, item: str, among: Sequence[str] = SYSTEMS) -> str:
    """A list of one item, for these systems."""
    written = text.listing([item], expand="#" in item)
    return written if systems is None else f"{speller.optionals()} {speller.condition(systems, among)} {written}"


def takes(found: PackageList, systems: Sequence[str] | None, among: Sequence[str] = SYSTEMS) -> bool:
    """Whether the list's condition, or lack of one, is the one wanted."""
    if systems is None or not found.conditional:
        return systems is None and not found.conditional
    condition, wanted = condition_of(found), text.system_condition(systems, among)
    if condition is None or found.expr.kind == "apply_expression":
        return False
    return condition.text == wanted or condition.last_name == wanted.rpartition(".")[2]


def condition_of(found: PackageList) -> Expr | None:
    """The test of the one `optionals` that the list is under."""
    around = (node for node in syntax.ancestors(found.expr.node) if node.type == "apply_expression")
    calls = [scope.spine(found.expr.at(node)) for node in around]
    conditions = [arguments[0] for head, arguments in calls if head.last_name == "optionals"]
    return conditions[0] if len(conditions) == 1 else None


def _is_of_a_subset(found: PackageList) -> bool:
    return any(path_of(opened) for opened in scope.withs(found.expr)[:1])


def _insert(found: PackageList, package: Package, terms: Terms, ahead_of: Sequence[Expr]) -> Edits:
    file, items = found.expr.file, found.items
    if found.expr.kind in SETS:
        inherited = [item for item in items if (named := mention(item)) and not named.base and scope.is_inherited(item)]
        if not inherited or package.expression or not syntax.is_identifier(package.attr):
            return []
        return [(file, layout.insert_after(file, inherited[-1].node, package.attr))]
    speller = Speller(found.expr, items)
    following = next((item.node for item in items if item.key in {each.key for each in ahead_of}), None)
    nodes, written = [item.node for item in items], speller.package(package, terms)
    return [(file, layout.insert(file, found.expr.node, nodes, written, package.reason, following)), *speller.edits]


def _neighbours(shell: DevShell, at: Expr) -> list[Expr]:
    """What shows how nixpkgs is named at this place: the items in it, or else the `pkgs.mkShell` around it."""
    items = [item for each in shell.lists for item in each.items if item.file is at.file]
    same = [
        item for item in items if syntax.inside(item.node, at.node) and len(scope.withs(item)) == len(scope.withs(at))
    ]
    maker = [scope.spine(shell.call)[0]] if at.file is shell.call.file else []
    return same or ([] if scope.withs(at) else maker)
