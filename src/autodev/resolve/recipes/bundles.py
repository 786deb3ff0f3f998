"""Toolchains that nixpkgs bundles with their extensions or modules, rather than listing those beside them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from autodev.core.need import Need, Weight
from autodev.core.notice import Notice
from autodev.core.verdict import Lack, Unmet
from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.plan import Requirement
from autodev.resolve.tables import table
from autodev.resolve.wants import Want, Wants

# Names from imports and distributions. Python has gdbm built in.
PYTHON_NAMES = {"yaml": "pyyaml", "gi": "pygobject3", "pil": "pillow", "cairo": "pycairo", "tk": "tkinter", "gdbm": ""}


def _php_extension(name: str) -> str:
    name = name.lower().removeprefix("ext-")
    return "" if any(name in listed.split() for listed in table("features")["php"].values()) else name


def _python_package(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower())
    return PYTHON_NAMES.get(name, name)


def _dotnet_runtime(version: str) -> str:
    return "aspnetcore_" + "_".join([*version.split("."), "0"][:2])


# For each tool: the option that names a module, the package set that has it, and its name there.
MODULES: dict[str, tuple[str, str, Callable[[str], str]]] = {
    "php": ("extension", "phpExtensions", _php_extension),
    "python3": ("package", "python3Packages", _python_package),
    "lua": ("rock", "luaPackages", str.lower),
    "luajit": ("rock", "luaPackages", str.lower),
    "perl": ("module", "perlPackages", lambda name: re.sub(r"::|-", "", name)),
    "latexmk": ("package", "texlivePackages", str.lower),
    "dotnet": ("runtime", "dotnetCorePackages", _dotnet_runtime),
}
# Most of the names that a document or a Perl script uses come with the base package, under other names.
LOOSELY_NAMED = ("perl", "latexmk")
# An evaluated shell shows the modules of these. PHP's are named only inside its php.ini.
VISIBLE = ("python3", "lua", "luajit")


def _asked(want: Want) -> Iterator[tuple[str, str]]:
    """Each module as the project names it, and its attribute."""
    if want.family.name in MODULES:
        option, package_set, spell = MODULES[want.family.name]
        for value in want.values(option):
            if re.fullmatch(r"[\w+-]+", name := spell(value), re.ASCII):
                yield value, f"{package_set}.{name}"


def attrs_for(wants: Wants) -> list[str]:
    return [attr for want in wants.by_key.values() for _, attr in _asked(want)]


def _extra(pick: Pick) -> list[tuple[str, str]]:
    """The modules that the tool does not bring itself, as an SDK does its own runtime."""
    return [(value, attr) for value, attr in _asked(pick.want) if not attr.endswith(f".aspnetcore_{pick.major}_0")]


def without_modules(draft: Draft) -> None:
    for pick in draft.picks.values():
        for value, attr in _extra(pick):
            _lacks(draft, pick, value, attr, Notice("resolve.module-plain"))


def _asking(pick: Pick, value: str) -> Need:
    needs = (need for need in pick.want.required if value in need.values(MODULES[pick.want.family.name][0]))
    return max(needs, key=lambda need: need.evidence.weight)


def _lacks(draft: Draft, pick: Pick, value: str, attr: str, why: Notice) -> None:
    if (tool := pick.want.family.name) in LOOSELY_NAMED:
        return
    need = _asking(pick, value)
    notice = Notice("resolve.module", tool=tool, name=value, evidence=need.evidence, why=why)
    if need.evidence.weight > Weight.HINT:
        draft.lacks(need, Unmet(Lack.NO_PACKAGE, value, need.evidence, notice), [attr.partition(".")[2]])
    else:
        draft.warnings.append(notice)


def modules(draft: Draft, pick: Pick, prefix: str, but: str = "") -> str:
    """A Nix list of the tool's modules that nixpkgs has, or "" for none."""
    items: dict[str, tuple[str, tuple[str, ...] | None]] = {}
    for value, attr in (each for each in _extra(pick) if each[0] != but):
        info = draft.known.get(attr)
        on = tuple(system for system in draft.shell.systems if info and system in info.systems)
        if info and on and not (info.broken or info.unfree or info.insecure):
            need, item = _asking(pick, value), f"{prefix}.{text.attr_path(attr.partition('.')[2])}"
            items.setdefault(
                item, (text.followed(item, need.evidence.reason), None if on == draft.shell.systems else on)
            )
            if need.evidence.weight > Weight.HINT and pick.want.family.name in VISIBLE:
                package = replace(pick.package, systems=on)
                pick.modules.append(Requirement(need, package, frozenset({info.pname}), module=value))
        else:
            why = Notice("resolve.module-absent" if draft.confirmed else "resolve.module-unchecked")
            _lacks(draft, pick, value, attr, why)
    return text.conditional_listing(items.values(), draft.shell.systems, expand=True) if items else ""


def call(function: str, argument: str, body: str) -> str:
    if "\n" not in body or (body.startswith("[") and "\n++" not in body):
        return f"{function} ({argument}: {body})"
    return f"{function} (\n" + text.indent(f"{argument}:\n{body}") + "\n)"


def php(draft: Draft) -> None:
    if not (pick := draft.tool("php")):
        return
    if extensions := modules(draft, pick, "all"):
        joint = " ++ " if "\n" not in extensions else "\n++ "
        pick.write(call(f"{pick.text}.withExtensions", "{ enabled, all }", f"enabled{joint}{extensions}"))
    if composer := draft.picks.get("php.packages.composer"):
        draft.bind(pick, "php")
        composer.write("php.packages.composer")


def with_packages(draft: Draft) -> None:
    for name, binding in (("lua", "lua"), ("luajit", "luajit"), ("perl", "perl"), ("latexmk", "texlive")):
        if (pick := draft.tool(name)) and (found := modules(draft, pick, "ps")):
            draft.bind(pick, binding, call(f"{pick.text}.withPackages", "ps", found))


def lua_tools(draft: Draft) -> None:
    """LuaRocks and busted run on the Lua that they were built for, so they come from the shell's own."""
    if lua := draft.tool("luajit") or draft.tool("lua"):
        for pick in draft.picks.values():
            name = pick.package.attr.removeprefix("luaPackages.")
            if name in ("luarocks", "busted"):
                pick.write(f"{lua.operand}.pkgs.{name}")


def dotnet(draft: Draft) -> None:
    """One `dotnet` finds only the runtimes under its own root."""
    if not (pick := draft.tool("dotnet")):
        return
    found = modules(draft, pick, "pkgs.dotnetCorePackages")
    runtimes = re.findall(r"pkgs\.dotnetCorePackages\.\w+", found)
    combined = f"pkgs.dotnetCorePackages.combinePackages {text.listing([pick.text, *runtimes])}"
    draft.bind(pick, "dotnet", combined if runtimes else None)


RECIPES = (php, with_packages, lua_tools, dotnet)
