"""Toolchains that nixpkgs bundles with their extensions or modules, rather than listing those beside them."""

import re
from collections.abc import Callable, Iterator

from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.tables import table
from autodev.resolve.wants import Want, Wants


def _php_extension(name: str) -> str:
    name = name.lower().removeprefix("ext-")
    return "" if any(name in listed.split() for listed in table("features")["php"].values()) else name


def _python_package(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower())
    return {"yaml": "pyyaml", "gi": "pygobject3", "pil": "pillow", "cairo": "pycairo"}.get(name, name)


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


def _asked(want: Want) -> Iterator[tuple[str, str]]:
    """Each module as the project names it, and its attribute."""
    if want.family.name in MODULES:
        option, package_set, spell = MODULES[want.family.name]
        for value in want.values(option):
            if re.fullmatch(r"[\w+-]+", name := spell(value), re.ASCII):
                yield value, f"{package_set}.{name}"


def attrs_for(wants: Wants) -> list[str]:
    return [attr for want in wants.by_key.values() for _, attr in _asked(want)]


def modules(draft: Draft, pick: Pick, prefix: str, *, warn: bool = True, has: str = "") -> str:
    """A Nix list of the tool's modules that nixpkgs has, or "" for none. `has` is one that the tool brings itself."""
    items: dict[str, tuple[str, ...] | None] = {}
    for value, attr in _asked(pick.want):
        if attr.partition(".")[2] == has:
            continue
        info = draft.known.get(attr)
        on = tuple(system for system in draft.shell.systems if info and system in info.systems)
        if info and on and not (info.broken or info.unfree or info.insecure):
            items[f"{prefix}.{text.attr_path(attr.partition('.')[2])}"] = None if on == draft.shell.systems else on
        elif warn:
            lack = "nixpkgs has no usable package for it" if draft.confirmed else "only Nix can look it up"
            draft.warnings.append(f"The shell's {pick.want.family.name} lacks {value}: {lack}.")
    return text.conditional_listing(items.items(), draft.shell.systems) if items else ""


def _call(function: str, argument: str, body: str) -> str:
    if "\n" not in body or (body.startswith("[") and "\n++" not in body):
        return f"{function} ({argument}: {body})"
    return f"{function} (\n" + text.indent(f"{argument}:\n{body}") + "\n)"


def php(draft: Draft) -> None:
    if not (pick := draft.tool("php")):
        return
    if extensions := modules(draft, pick, "all"):
        joint = " ++ " if "\n" not in extensions else "\n++ "
        pick.write(_call(f"{pick.text}.withExtensions", "{ enabled, all }", f"enabled{joint}{extensions}"))
    if composer := draft.picks.get("php.packages.composer"):
        draft.bind(pick, "php")
        composer.write("php.packages.composer")


def with_packages(draft: Draft) -> None:
    for name, binding in (("lua", "lua"), ("luajit", "luajit"), ("perl", "perl"), ("latexmk", "texlive")):
        # Most of the names that a document or a Perl script uses come with the base package, under other names.
        if (pick := draft.tool(name)) and (found := modules(draft, pick, "ps", warn=name.startswith("lua"))):
            draft.bind(pick, binding, _call(f"{pick.text}.withPackages", "ps", found))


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
    found = modules(draft, pick, "pkgs.dotnetCorePackages", has=f"aspnetcore_{pick.major}_0")
    runtimes = re.findall(r"pkgs\.dotnetCorePackages\.\w+", found)
    combined = f"pkgs.dotnetCorePackages.combinePackages {text.listing([pick.text, *runtimes])}"
    draft.bind(pick, "dotnet", combined if runtimes else None)


RECIPES = (php, with_packages, lua_tools, dotnet)
