"""The packages and the text that Nix expressions stand for, as far as that shows without running Nix."""

import itertools
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from autodev.core.need import Platform
from autodev.detect.base import pattern, table
from autodev.detect.moving.move import ROOT, Move
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.flake import scope, syntax
from autodev.flake.mentions import OF_A_PACKAGE, mention
from autodev.flake.packages import ADJUSTERS, NAME, package_of
from autodev.flake.scope import Expr

MAX_ITEMS = 2000
MAX_DEPTH = 8
MAX_TEXT = 200_000
# Functions that give their last argument.
PASSING = ("mkDefault", "mkForce", "mkBefore", "mkAfter", "mkOverride", "toString", "flatten", "concatLists", "unique")
_PACKAGE_SET = re.compile(r"^(?:[\w-]*(?:pkgs|stable|nightly|master)[\w'-]*\.)(?=.)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def plain(expr: Expr) -> Expr:
    for _ in range(MAX_DEPTH):
        head, arguments = scope.spine(expr := scope.value(expr))
        formal = expr.node.parent if scope.is_parameter(expr) and expr.text != "pkgs" else None
        if formal and (default := expr.at(formal).part("default")):
            expr = default
        elif arguments and head.last_name in PASSING:
            expr = arguments[-1]
        else:
            break
    return expr


def body(expr: Expr) -> Expr:
    """What a file gives, once it is called with its arguments."""
    for _ in range(MAX_DEPTH):
        if (expr := scope.value(expr)).kind != "function_expression" or not (inner := expr.part("body")):
            break
        expr = inner
    return expr


def items(expr: Expr) -> Iterator[tuple[Expr, Platform | None]]:
    """What some joined lists hold, each with the one platform that it is for. A part that is computed is one item."""
    waiting: list[tuple[Expr, Platform | None]] = [(expr, None)]
    for _ in range(MAX_ITEMS):
        if not waiting:
            return
        written, platform = waiting.pop()
        if (inner := _parts(plain(written), platform)) is None:
            yield written, platform
        waiting += reversed(inner or ())
    yield from waiting[:1] and [(expr, None)]


def _parts(expr: Expr, platform: Platform | None) -> list[tuple[Expr, Platform | None]] | None:
    head, arguments = scope.spine(expr)
    if expr.kind == "list_expression":
        return [(expr.at(node), platform) for node in syntax.elements(expr.node)]
    if sides := scope.operands(expr, "++"):
        return [(side, platform) for side in sides]
    if head.last_name in ("optional", "optionals", "mkIf") and len(arguments) == 2:
        return [(arguments[1], _platform(arguments[0].text) or platform)]
    if head.last_name == "attrValues" and arguments and (members := scope.members(arguments[0])):
        return [(value, platform) for _, value in members]
    condition, first, second = map(expr.part, ("condition", "consequence", "alternative"))
    if condition and first and second:
        if only := _platform(condition.text):
            return [(first, only), (second, "darwin" if only == "linux" else "linux")]
        return [(first, platform)]
    return [] if expr.text == "null" else None


def _platform(condition: str) -> Platform | None:
    found = re.fullmatch(r"[(\s]*(!?)[(\s]*[\w.]*is(Linux|Darwin)[)\s]*", condition)
    return found and ("linux" if (found[2] == "Linux") != bool(found[1]) else "darwin")


def attribute(expr: Expr) -> str:
    """`openssl.dev` for `pkgs.openssl.dev`, however the file came by its packages. Empty for anything else."""
    expr = scope.value(expr)
    if found := mention(expr):
        path = [name or "" for name in syntax.names(expr.node)] if expr.kind == "select_expression" else []
        start = next((index for index, name in enumerate(path) if name in OF_A_PACKAGE), len(path))
        return ".".join([found.attr, *path[start:]])
    if not re.fullmatch(NAME, expr.text) or expr.text in ("true", "false", "null"):
        return ""
    if _PACKAGE_SET.match(expr.text):
        return _PACKAGE_SET.sub("", expr.text)
    bound = scope.binder(expr, first := expr.text.partition(".")[0])
    free = not bound or scope.is_parameter(bound) or scope.is_inherited(bound)
    return expr.text if free and first not in ("config", "inputs", "lib", "builtins", "self") else ""


def packages(move: Move, expr: Expr) -> None:
    for item, platform in items(expr):
        package(move, item, platform)


def package(move: Move, item: Expr, platform: Platform | None = None) -> None:
    head, arguments = scope.spine(expr := plain(item))
    if arguments and head.last_name in ADJUSTERS:
        head, arguments = scope.spine(expr := plain(arguments[-1]))
    line = line_of(move, item)
    if not arguments and (attr := attribute(expr)):
        return move.package(attr, platform=platform)
    if head.last_name == "symlinkJoin" and arguments and (paths := scope.member(arguments[0], "paths")):
        for inner, _ in items(paths):
            move.package(attribute(inner) or _shown(inner), platform=platform)
        return move.leave(f"the wrapper {_shown(item)}", "computed", line)
    owner, _, maker = (attribute(head) if arguments else "").rpartition(".")
    found = package_of(expr)
    if not (base := owner if maker in OF_A_PACKAGE or re.match("with[A-Z]", maker) else found.attr if found else ""):
        return move.leave(_shown(item), "computed", line)
    move.package(base.removesuffix(".buildEnv"), platform=platform)
    modules = scope.member(arguments[0], "extensions") if maker == "buildEnv" else None
    if modules or maker in ("withPackages", "withExtensions"):
        bundle(move, base, modules or arguments[0])
    else:
        move.leave(f"the changes to {base}", "computed", line)
    return None


def libraries(move: Move, expr: Expr, command: str) -> None:
    """Those that a tool opens as it runs."""
    for item, platform in items(expr):
        line = line_of(move, item)
        if attr := attribute(item):
            move.package(attr, platform=platform, loaded_by=command)
        else:
            move.leave(_shown(item), "computed", line)


def bundle(move: Move, attr: str, modules: Expr) -> None:
    """`modules` is a list, or a function that gives one."""
    line, modules = line_of(move, modules), plain(modules)
    listing = modules.part("body") if modules.kind == "function_expression" else modules
    row = next((row for name, row in table("moving")["bundles"].items() if re.fullmatch(name, attr)), None)
    names = []
    for item, _ in items(listing or modules):
        name = syntax.literal(item.node) or (item.last_name if plain(item).kind != "apply_expression" else "")
        if row and name:
            names += [name] if name not in ("enabled", "pip") else []
        else:
            move.leave(f"{attr}'s {_shown(item)}", "computed" if row else "no-modules", line)
    if row and names:
        move.modules(row[0], row[1], names, line)


def line_of(move: Move, expr: Expr) -> int:
    return expr.file.line(expr.node) if expr.file.path == move.file.path else 1


def _shown(expr: Expr) -> str:
    words = " ".join(expr.text.split())
    return words if len(words) < 60 else f"{words[:50]} ..."


class _Depth(NamedTuple):
    """Ends definitions that are recursive, or that multiply."""

    level: int
    steps: Iterator[int]

    def deeper(self) -> "_Depth":
        return _Depth(self.level + 1, self.steps)


def text(expr: Expr) -> str:
    """A template for what Nix would make of a value in a string."""
    return _text(expr, _Depth(0, itertools.count()))


def _text(expr: Expr, depth: _Depth) -> str:
    if depth.level > MAX_DEPTH or next(depth.steps) > MAX_ITEMS:
        return UNKNOWN
    if (expr := plain(expr)).kind in syntax.STRINGS:
        return _string(expr, depth)
    if expr.kind in ("integer_expression", "float_expression") or expr.text in ("true", "false"):
        return {"true": "1", "false": ""}.get(expr.text, expr.text)
    if expr.kind == "path_expression" and expr.node.named_child_count == 1 and expr.text.startswith("."):
        return posixpath.normpath(posixpath.join(ROOT, posixpath.dirname(expr.file.path), expr.text))
    if sides := scope.operands(expr, "+"):
        return _joined("", sides, depth)
    if expr.kind == "list_expression":
        return _joined(" ", [item for item, _ in items(expr)], depth)
    if found := re.fullmatch(r"config\.(?:devenv\.root|git\.root|env\.DEVENV_ROOT|env\.(\w+))", expr.text):
        return f"{{{{env.{found[1]}}}}}" if found[1] else ROOT
    if re.fullmatch(r"config(?:\.[\w-]+)+", expr.text):
        setting = _setting(body(Expr(expr.file, expr.file.root)), expr.text.split(".")[1:])
        return _text(setting, depth.deeper()) if setting else UNKNOWN
    if pattern("moving", "not_a_path").fullmatch(attr := attribute(expr)):
        return UNKNOWN
    return f"{{{{pkgs.{attr}}}}}" if re.fullmatch(r"\w[\w.+-]*", attr, re.ASCII) else _called(expr, depth)


def _setting(module: Expr, path: list[str]) -> Expr | None:
    """The value that a module itself gives to one of its options."""
    inner = (value for name, value in scope.members(plain(module)) if name == path[0])
    return next(filter(None, (_setting(value, path[1:]) if path[1:] else value for value in inner)), None)


def _joined(joint: str, parts: list[Expr], depth: _Depth) -> str:
    result = ""
    for index, part in enumerate(parts):
        result += joint * bool(index) + _text(part, depth.deeper())
        if UNKNOWN in result or len(result) > MAX_TEXT:
            return UNKNOWN
    return result


def _called(expr: Expr, depth: _Depth) -> str:
    head, arguments = scope.spine(expr)
    held = [item for item, _ in items(arguments[-1])] if arguments else []
    if head.last_name == "makeLibraryPath" and held and all(attrs := [attribute(item) for item in held]):
        return "{{libs " + " ".join(attrs) + "}}"
    if head.last_name == "concatStringsSep" and len(arguments) == 2:
        return _joined(_text(arguments[0], depth.deeper()), held, depth)
    if head.last_name == "getEnv" and held and (name := syntax.literal(held[0].node)):
        return f"{{{{env.{name}}}}}"
    return UNKNOWN


def _string(expr: Expr, depth: _Depth) -> str:
    indented = expr.kind == "indented_string_expression"
    margin = min(map(len, re.findall(r"\n( *)[^ \n]", expr.text[:-2])), default=0) if indented else 0
    result = ""
    for node in expr.node.named_children:
        written = syntax.source(node)
        if node.type == "interpolation" and (inner := syntax.child(node, "expression")):
            result += _text(expr.at(inner), depth.deeper()) if len(result) < MAX_TEXT else UNKNOWN
        elif node.type == "escape_sequence":
            result += "''" if written == "'''" else _ESCAPES.get(written[-1], written[-1])
        elif node.type == "string_fragment":
            result += re.sub(rf"\n {{0,{margin}}}", "\n", written)
    return re.sub(r"\A *\n|(?<=\n) *\Z|\A +", "", result) if indented else result
