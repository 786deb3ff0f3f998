"""A shell.nix and a devenv.nix."""

import re
from collections.abc import Iterator
from itertools import islice

from autodev.core.service import Detail
from autodev.core.version import Constraint
from autodev.detect.base import table
from autodev.detect.limits import within
from autodev.detect.moving import nix_values as values
from autodev.detect.moving.move import Move, version_in
from autodev.detect.scripts.programs import command_for, services
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.flake import scope, shells, syntax
from autodev.flake.packages import listed
from autodev.flake.scope import Expr
from autodev.flake.source import Flake, Source

MAX_FILES = 20
LISTS = (*shells.LISTS, "targetPkgs")
# Attributes that mean nothing to whoever works in the shell.
IDLE = (
    "name",
    "pname",
    "version",
    "src",
    "meta",
    "description",
    "strictDeps",
    "phases",
    "pure",
    "enableParallelBuilding",
)
Settings = dict[tuple[str, ...], Expr]


def _top(move: Move) -> Source:
    project = move.file.project
    source = Flake("", lambda path: project.file(path).text or None).file(move.file.path)
    assert source
    return source


def shell_nix(move: Move) -> None:
    top = _top(move)
    if re.search(r"fetchTarball|fetchGit|sources\.nix|npins", top.text):
        move.leave("the pinned nixpkgs", "pin", re.search(r"fetchTarball|fetchGit|sources\.nix|npins", top.text) or 1)
    calls = (Expr(top, node) for node in syntax.walk(top.root) if node.type == "apply_expression")
    made = [shell for call in calls if (shell := shells.as_shell(call)) and shell.maker in shells.MK_SHELL]
    whole = values.body(Expr(top, top.root))
    shell = shells.as_shell(whole) or (made[0] if len(made) == 1 else None)
    arguments = [shell.arguments] if shell else scope.spine(scope.value(whole.part("expression") or whole))[1]
    members = [member for each in arguments for member in scope.members(each)]
    if not members or top.root.has_error:
        for attr in listed(top.text):
            move.package(attr)
    if not shell or not members or shell.overrides:
        move.leave("the way in which it makes its shell", "computed", values.line_of(move, whole))
    for name, value in dict(reversed(members)).items() if shell and scope.operands(shell.arguments, "//") else members:
        _attribute(move, name or "", value)


def _attribute(move: Move, name: str, value: Expr) -> None:
    line = values.line_of(move, value)
    if name in LISTS:
        values.packages(move, values.body(value))
    elif name in ("shellHook", "preShellHook", "postShellHook", "profile"):
        move.hook(values.text(value), line)
    elif name == "env" and (members := scope.members(value)):
        for key, each in members:
            move.variable(key or UNKNOWN, values.text(each), values.line_of(move, each))
    elif re.match(r"_*[A-Z]|\w+_\w", name) or (name.islower() and name not in IDLE and value.kind in syntax.STRINGS):
        move.variable(name, values.text(value), line)
    elif name not in IDLE:
        move.leave(name or "a computed name", "venv" if name == "venvDir" else "no-equivalent", line)


def devenv(move: Move) -> None:
    files = [_top(move)]
    for file in files:
        settings = dict(islice(_flattened(values.body(Expr(file, file.root)), ()), values.MAX_ITEMS + 1))
        within(move.file, len(settings), values.MAX_ITEMS, "settings")
        for item, _ in values.items(settings.pop(("imports",))) if ("imports",) in settings else ():
            if (other := file.imported(item.node)) and len(files) < MAX_FILES:
                files += [other] if other not in files else []
            else:
                move.leave(f"the import {item.text}", "computed", values.line_of(move, item))
        _devenv(move, settings)
    if move.file.beside("devenv.yaml").yaml()["imports"]:
        move.leave("the imports of devenv.yaml", "no-equivalent", 1)


def _flattened(expr: Expr, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Expr]]:
    members = scope.members(values.plain(expr)) if len(path) < 5 else []
    if not members and values.plain(expr).kind not in syntax.SETS:
        yield path or ("the whole file",), expr
    # `a.b = 1; a.c = 2;` gives the set `a` once for each.
    for name, value in {(name, value.key): (name, value) for name, value in members}.values():
        yield from _flattened(value, (*path, name or "..."))


def _devenv(move: Move, settings: Settings) -> None:
    groups: dict[tuple[str, ...], Settings] = {}
    for path, value in settings.items():
        path = path[1:] if path[0] == "config" and len(path) > 1 else path
        width = 2 if path[0] in ("languages", "services", "env", "processes") else 1
        groups.setdefault(path[:width], {})[path[width:]] = value
    for (kind, *names), group in groups.items():
        line = values.line_of(move, first := next(iter(group.values())))
        if kind in ("packages", "enterShell") and () in group:
            _attribute(move, "shellHook" if kind == "enterShell" else kind, first)
        elif kind == "env" and names:
            move.variable(names[0], values.text(first), line)
        elif kind in ("scripts", "tasks"):
            move.leave_tasks(list(dict.fromkeys(path[0] for path in group if path)), kind, on_path=kind == "scripts")
        elif kind in ("languages", "services") and names and () not in group:
            if _enabled(group.pop(("enable",), None)):
                (_language if kind == "languages" else _service)(move, names[0], group, line)
        elif kind not in IDLE:
            why = {"dotenv": "dotenv", "processes": "no-server"}.get(kind, "no-equivalent")
            move.leave(".".join([kind, *names]), "computed" if kind in ("env", "languages", "services") else why, line)


def _enabled(value: Expr | None) -> bool:
    return value is not None and values.plain(value).text != "false"


def _texts(value: Expr | None) -> list[str]:
    return [text for item, _ in (values.items(value) if value else ()) if UNKNOWN not in (text := values.text(item))]


def _language(move: Move, name: str, group: Settings, line: int) -> None:
    commands = table("moving")["languages"].get(name, command_for(name)).split()
    version = "".join(_texts(group.pop(("version",), None)))
    options = [(key, text) for key in ("component", "target") for text in _texts(group.pop((f"{key}s",), None))]
    options += [("extension", text) for text in _texts(group.pop(("extensions",), None))]
    options += [("package", text) for text in _texts(group.pop(("packages",), None) if name == "texlive" else None)]
    options += [("channel", text) for text in _texts(group.pop(("channel",), None)) if text in ("nightly", "beta")]
    for index, command in enumerate(commands):
        move.tool(command, "" if index else version, line, () if index else options)
    for path, value in group.items():
        if path[-1] == "package":
            values.package(move, value)
        elif path == ("libraries",) and commands:
            values.libraries(move, value, commands[0])
        elif path in (("venv", "enable"), ("bundler", "enable"), ("npm", "enable"), ("versionFile",)) or not _enabled(
            value
        ):
            continue  # the shell has these anyway
        elif len(path) == 2 and path[1] == "enable" and path[0] not in ("lsp", "manylinux"):
            move.tool(path[0], "", values.line_of(move, value))
        else:
            why = "downloads" if {"install", "sync", "requirements"} & set(path) else "no-equivalent"
            move.leave(".".join(["languages", name, *path]), why, values.line_of(move, value))


def _service_settings(group: Settings) -> Iterator[tuple[str, str]]:
    """Takes them out of the group."""
    for key, paths in table("moving")["service_settings"].items():
        for path in paths.split():
            texts = _texts(group.pop(tuple(path.split(".")), None))
            yield from ((key, text) for text in texts if key != Detail.PORT or text.isdigit())


def _service(move: Move, name: str, group: Settings, line: int) -> None:
    if not (service := services("names").get(name)):
        return move.leave(f"the service {name}", "no-server", line)
    package = group.pop(("package",), None)
    found = re.search(r"postgresql_(\d+)", values.plain(package).text) if package else None
    version: Constraint | None = version_in(found[1]) if found else None
    options = [(Detail(key), text) for key, text in _service_settings(group) if "{{" not in text]
    keys = {"user": Detail.USER, "pass": Detail.PASSWORD, "password": Detail.PASSWORD}
    for key, named in (("initialDatabases", Detail.DATABASE), ("ensureUsers", Detail.USER)):
        for item, _ in values.items(group.pop((key,))) if (key,) in group else ():
            for field, detail in {"name": named, **keys}.items():
                options += [(detail, text) for text in _texts(scope.member(item, field)) if "{{" not in text]
    move.service(service, version, line, options)
    if package and re.match(r"mysql\d", attr := values.attribute(package)):
        move.leave(f"MySQL itself ({attr})", "mariadb", values.line_of(move, package))
    elif package and not (found and attr):
        values.package(move, package)
    if extensions := group.pop(("extensions",), None):
        values.bundle(move, service, extensions)
    for path, value in group.items():
        if path[0] not in ("listen_addresses", "bind"):  # the shell's servers listen on loopback
            move.leave(".".join(["services", name, *path]), "no-equivalent", values.line_of(move, value))
    return None
