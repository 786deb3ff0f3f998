"""The shell's attributes beside its packages: variables, the hook and `hardeningDisable`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from autodev.flake import layout, scope, sharing, shells, syntax, text
from autodev.flake.hook import ROOT, uses_root
from autodev.flake.mentions import reach
from autodev.flake.scope import Expr
from autodev.flake.shells import DevShell
from autodev.flake.source import Edits, Flake
from autodev.flake.spelling import Speller
from autodev.flake.syntax import SETS, Edit

HOOK, HARDENING = "shellHook", "hardeningDisable"
EXPORT = re.compile(r"export (\w+)=(.*)")


def values(flake: Flake, *path: str) -> list[Expr]:
    return [found for shell in shells.shells(flake) if (found := shell.attribute(*path))]


def variable(flake: Flake, name: str) -> list[Expr]:
    """Its value in each default shell, as `env.NAME` or as plain `NAME`."""
    return values(flake, "env", name) + values(flake, name)


def _remark(value: Expr) -> Edit | None:
    """The comment that ends the line of an attribute, or the place for one."""
    file, binding = value.file, value.node.parent
    if not (binding and binding.type == "binding" and layout.is_alone(file, binding)):
        return None
    found = layout.comment_after(file, binding)
    return Edit(binding.end_byte, found.end, found.text) if found else Edit.inserting(binding.end_byte, "")


def reason(value: Expr) -> str:
    return found.text.removeprefix("#").strip() if (found := _remark(value)) else ""


def with_reason(flake: Flake, found: Sequence[Expr], old: str, new: str) -> Flake:
    """Another reason, or none, beside each of these values that has the old one."""
    places = ((each.file, _remark(each)) for each in found if reason(each) == text.reason(old)[2:])
    return flake.edited((file, Edit(at.start, at.end, text.followed("", new))) for file, at in places if at)


def hook_strings(flake: Flake) -> list[Expr]:
    return [each for hook in values(flake, HOOK) for each in reach(hook) if each.kind in syntax.STRINGS]


def hook_has(flake: Flake, line: str) -> bool:
    return any(_line_in(each, line) for each in hook_strings(flake))


def hook_uses_root(flake: Flake) -> bool:
    return any(uses_root(each.text) for each in hook_strings(flake))


def _line_in(string: Expr, line: str) -> re.Match[bytes] | None:
    spelt = line if string.kind == "indented_string_expression" else text.quoted(line)
    rows = (rb"[ \t]*" + re.escape(syntax.encode(row.strip())) + rb"[ \t]*\r?\n" for row in spelt.split("\n"))
    pattern = re.compile(rb"(?m)^" + b"".join(rows))
    return pattern.search(string.file.data, string.node.start_byte, string.node.end_byte)


def is_set(flake: Flake, name: str) -> bool:
    """Whether the shell gives a variable a value, as an attribute or in its hook."""
    exported = re.compile(rf"\bexport {re.escape(name)}=")
    return bool(variable(flake, name)) or any(exported.search(each.text) for each in hook_strings(flake))


def assigned(line: str) -> str | None:
    """The variable whose value an entry of a hook replaces. One that is only extended, as PATH is, does not count."""
    match = EXPORT.match(line)
    return match[1] if match and f"${match[1]}" not in match[2] else None


def _in_own_shell(flake: Flake, edits: Callable[[DevShell], Edits]) -> Flake:
    flake = sharing.own_shell(flake)
    return flake.edited(edit for shell in shells.shells(flake) for edit in edits(shell))


def add_variable(flake: Flake, name: str, write: Callable[[Speller], str]) -> Flake:
    """Beside the shell's other variables, in their style."""

    def edits(shell: DevShell) -> Edits:
        at, env = shell.written, scope.member(shell.arguments, "env")
        speller = Speller(at, [scope.spine(shell.call)[0]])
        line = f"{text.attr_path(name)} = {write(speller)};"
        if env and not env.under and env.kind in SETS and shell.holds(env):
            return [(at.file, layout.add_binding(at.file, env.node, line)), *speller.edits]
        capitals = any(key and key.isupper() for key, _ in scope.members(shell.arguments))
        plain = (not env.under or env.key != at.key) if env else capitals or shell.overrides
        return [(at.file, layout.add_attribute(at.file, at.node, line if plain else f"env.{line}")), *speller.edits]

    return _in_own_shell(flake, edits)


def remove(flake: Flake, found: Sequence[Expr]) -> Flake:
    """Take out the bindings of these values, and an `env` that is left empty."""
    edits = []
    for value in found:
        sharing.require_own(value)
        binding = value.node if scope.is_inherited(value) else value.node.parent
        around = list(syntax.ancestors(binding)) if binding else []
        if len(around) > 2 and around[0].named_child_count == 1 and syntax.names(around[2]) == ("env",):
            binding = around[2]
        edits += [(value.file, layout.delete_binding(value.file, binding))] if binding else []
    return flake.edited(edits)


def line_after(flake: Flake, entry: str) -> list[str]:
    """The line of the hook that follows an entry, if there is one."""
    found = filter(None, (_line_in(each, entry) for each in hook_strings(flake)))
    lines = (syntax.decode(match.string[match.end() :].partition(b"\n")[0]).strip() for match in found)
    return [line for line in lines if line]


def add_to_hook(flake: Flake, lines: Sequence[str], ahead_of: Sequence[str] = ()) -> Flake:
    """Before the first of the entries `ahead_of` that the hook has, or else last."""

    def edits(shell: DevShell) -> Edits:
        own = scope.member(shell.arguments, HOOK)
        hook = own and scope.value(own)
        if hook and not sharing.other_user(hook) and (edit := _more_lines(hook, lines, ahead_of)):
            return [(hook.file, edit)]
        script = text.script(["", *lines] if own or shell.overrides else lines)
        return shell.extended(HOOK, "+", Speller(shell.written).expression(script), '""')

    return _in_own_shell(flake, edits)


def _more_lines(hook: Expr, lines: Sequence[str], ahead_of: Sequence[str]) -> Edit | None:
    """At the end of a string of several lines, but before an `exec`, after which nothing runs."""
    file, node = hook.file, hook.node
    indented = hook.kind == "indented_string_expression"
    if hook.kind not in syntax.STRINGS or not layout.starts_line(file, node.children[-1]):
        return None
    if indented and file.newline != "\n":
        return None  # Nix would hand each CR to the shell
    margins = re.findall(r"\n( *)\S", hook.text.removesuffix(syntax.source(node.children[-1])))
    margin = min(margins, key=len, default=layout.indent_at(file, node.end_byte) + layout.step(file))
    leaves = re.compile(rb"\n" + margin.encode() + rb"exec [^<>\d]").search(file.data, node.start_byte, node.end_byte)
    rows = "\n".join(lines).split("\n")
    written = "".join(margin * bool(row) + (row if indented else text.quoted(row)) + file.newline for row in rows)
    end = leaves.start() + 1 if leaves else layout.line_start(file, node.end_byte)
    rooted = file.data.find(f"export {ROOT}=".encode(), node.start_byte, end) if any(map(uses_root, lines)) else -1
    places = (found.start() for entry in ahead_of if (found := _line_in(hook, entry)))
    return Edit.inserting(next((place for place in places if rooted < place < end), end), written)


def remove_from_hook(flake: Flake, line: str) -> Flake:
    def holding(flake: Flake) -> list[Expr]:
        return [each for each in hook_strings(flake) if _line_in(each, line)]

    flake = sharing.unshared(flake, holding)
    found = ((each.file, _line_in(each, line)) for each in holding(flake))
    flake = flake.edited((file, Edit(*match.span(), "")) for file, match in found if match)
    return remove(flake, [hook for hook in values(flake, HOOK) if not hook.text.strip("'\" \t\r\n")])


def hardening(flake: Flake, flag: str) -> list[Expr]:
    """The items of `hardeningDisable` that name a flag."""
    lists = (each for value in values(flake, HARDENING) for each in shells.lists_in(value, HARDENING))
    return [item for each in lists for item in each.items if syntax.literal(item.node) == flag]


def disable_hardening(flake: Flake, flag: str) -> Flake:
    def edits(shell: DevShell) -> Edits:
        own = scope.member(shell.arguments, HARDENING)
        if own and own.kind == "list_expression" and shell.holds(own):
            return [(own.file, layout.insert(own.file, own.node, syntax.elements(own.node), text.string(flag)))]
        return shell.extended(HARDENING, "++", text.listing([text.string(flag)]), "[ ]")

    return _in_own_shell(flake, edits)


def enable_hardening(flake: Flake, flag: str) -> Flake:
    flake = sharing.unshared(flake, lambda flake: hardening(flake, flag))
    flake = flake.edited((item.file, layout.delete(item.file, item.node)) for item in hardening(flake, flag))
    return remove(flake, [each for each in values(flake, HARDENING) if syntax.words(each.text) == ["[", "]"]])
