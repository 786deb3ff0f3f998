"""The variables and hooks that are needs. They go into the shell last, and win over what other recipes have set."""

import re
from collections.abc import Iterable, Sequence

from autodev.core.environment import Piece, Value, could_execute, is_text, is_valid
from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.flake import hook, text
from autodev.resolve import names
from autodev.resolve.draft import Draft

# These would not last in `env`: they are mkShell's own attributes, or stdenv, a compiler or `nix develop` resets them.
EXPORTED = re.compile(
    r"\w*[a-z]\w*|_\w*|NIX_\w+|PATH|HOME|SHELL|CONFIG_SHELL|TERM|TZ|TE?MP(?:DIR)?|SSL_CERT_FILE|XDG_DATA_DIRS|PS[0-4]|IFS"
    r"|CC|CXX|FC|AR|AS|LD|NM|RANLIB|STRIP|STRINGS|SIZE|READELF|OBJCOPY|OBJDUMP|PKG_CONFIG"
)
COMPILER = re.compile(r"stdenv\.cc(?:\.cc(?:\.lib)?|\.libc)?")
# What may follow a package's attribute: its outputs, and the folders that it names.
MEMBERS = frozenset({"out", "dev", "lib", "bin", "man", "doc", "home", "browsers", "sitePackages", "interpreter"})


class _NoPackageError(Exception):
    """A value refers to an attribute that the shell cannot have."""


def apply(draft: Draft, needs: Sequence[Need]) -> dict[Need, str]:
    """Gives those that could execute, each with the text that the flake has for it."""
    written: dict[Need, str] = {}
    lines: list[str] = []
    for need in _in_force(needs):
        if not is_valid(need):
            draft.warnings.append(Notice("settings.invalid", place=need.evidence.place, name=need.name))
            continue
        try:
            written[need] = _put(draft, need, lines)
        except _NoPackageError as error:
            draft.warnings.append(
                Notice("settings.no-package", place=need.evidence.place, name=need.name, attr=str(error))
            )
    if lines:
        draft.shell.hook.append(hook.own(lines))
    return {need: spelt for need, spelt in written.items() if could_execute(need)}


def _in_force(needs: Sequence[Need]) -> list[Need]:
    """The winning need for each variable, after those that it builds on, and then each hook once."""
    ranked = sorted(needs, key=lambda need: need.evidence.weight)
    variables: list[Need] = []
    for need in (need for need in ranked if need.naming is Naming.VARIABLE):
        extends = (Piece.VARIABLE, need.name) in need.options
        variables = [e for e in variables if e.name != need.name or (extends and e.options != need.options)] + [need]
    hooks = {need.options: need for need in ranked if need.naming is Naming.HOOK and need.options}
    return [*variables, *hooks.values()]


def _put(draft: Draft, need: Need, lines: list[str]) -> str:
    """Puts it into `env`, in place of a recipe's own line, or among `lines`."""
    shell, name = draft.shell, need.name
    if need.naming is Naming.HOOK:
        lines.append(_script(draft, need.options).strip("\n"))
        return lines[-1]
    line = _script(draft, [(Piece.TEXT, f'export {name}="'), *_in_quotes(need.options), (Piece.TEXT, '"')])
    if name == "PATH" and (Piece.VARIABLE, name) not in need.options:
        draft.warnings.append(Notice("settings.whole-path", place=need.evidence.place))
    kinds = {kind for kind, _ in need.options}
    extends = (Piece.VARIABLE, name) in need.options
    setting = [each for each in shell.hook if re.search(rf"\b{name}=|\bunset\b.*\b{name}\b", each)]
    if not (setting or kinds & {Piece.ROOT, Piece.VARIABLE} or EXPORTED.fullmatch(name)):
        shell.env[name], shell.reasons[name] = _string(draft, need.options), need.evidence.reason
        return f"{text.attr_path(name)} = {shell.env[name]};"
    if not extends:
        shell.env.pop(name, None)
    plain = re.compile(rf"^export {name}=[^;\n]*$", re.MULTILINE)
    if len(setting) == 1 and plain.search(setting[0]) and Piece.VARIABLE not in kinds:
        # The recipe's later lines may use it.
        shell.hook[shell.hook.index(setting[0])] = plain.sub(lambda _: line, setting[0])
    else:
        lines.append(line)
    return line


def _in_quotes(value: Value) -> Iterable[tuple[str, str]]:
    """As bash reads it between double quotes."""
    for kind, piece in value:
        yield kind, re.sub(r'([\\"$`])', r"\\\1", piece).replace("\n", "\"$'\\n'\"") if kind == Piece.TEXT else piece


def _script(draft: Draft, value: Iterable[tuple[str, str]]) -> str:
    """As it stands in the shellHook."""
    done, bash = "", ""
    for kind, piece in value:
        if kind in (Piece.PACKAGE, Piece.LIBRARIES):
            done, bash = f"{done}{text.in_script(bash)}${{{_reference(draft, kind, piece)}}}", ""
        else:
            bash += piece if kind == Piece.TEXT else f"${{{piece or hook.top(draft.shell)}}}"
    return done + text.in_script(bash)


def _string(draft: Draft, value: Value) -> str:
    if is_text(value):
        return text.string("".join(piece for _, piece in value))
    if len(value) == 1 and value[0][0] == Piece.LIBRARIES:
        return _reference(draft, *value[0], lines=True)
    parts = (
        re.sub(r"\$\Z", r"\\$", text.string(piece)[1:-1])
        if kind == Piece.TEXT
        else f"${{{_reference(draft, kind, piece)}}}"
        for kind, piece in value
    )
    return f'"{"".join(parts)}"'


def _reference(draft: Draft, kind: str, attrs: str, *, lines: bool = False) -> str:
    """The Nix expression for a package or a search path. It leaves a package out on the systems that lack it."""
    found, systems = [_package(draft, attr) for attr in attrs.split()], draft.shell.systems
    if kind == Piece.PACKAGE:
        package, on = found[0]
        return f"pkgs.lib.optionalString {text.system_condition(on, systems)} {package}" if on else package
    listing = text.conditional_listing(found, systems)
    if any(on for _, on in found):
        listing = f"(\n{text.indent(listing)}\n)"
    return f"pkgs.lib.makeLibraryPath {listing if lines else ' '.join(listing.split())}"


def _package(draft: Draft, attr: str) -> tuple[str, tuple[str, ...] | None]:
    """Its Nix text, and the systems that have it unless all do."""
    if COMPILER.fullmatch(attr):
        return text.package(attr), None
    owner, _, member = attr.rpartition(".")
    base, suffix = (owner, f".{member}") if owner and member in MEMBERS else (attr, "")
    info, shell = draft.source.lookup([base]).get(base) if names.ATTRIBUTE.fullmatch(base) else None, draft.shell
    if info and not info.broken and {*info.unfree} <= {*shell.unfree} and {*info.insecure} <= {*shell.insecure}:
        on = tuple(system for system in shell.systems if system in info.systems)
        if on:
            return text.package(attr), None if on == shell.systems else on
    for pick in draft.picks.values():  # from an older release, or the nearest version
        if names.program(pick.info.attr) == names.program(base):
            return pick.operand + suffix, pick.package.systems
    raise _NoPackageError(attr)
