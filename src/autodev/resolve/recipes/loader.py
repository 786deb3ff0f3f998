"""Libraries that a tool opens at run time go on that tool's loader path alone.

A shell-wide LD_LIBRARY_PATH would also reach the host's programs, and crash those built against another glibc.
"""

import re
from collections.abc import Mapping, Sequence

from autodev.core.need import Weight
from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.recipes import bundles
from autodev.resolve.recipes.python import folders, is_scripts_with_pip
from autodev.resolve.tables import table

LINUX, DARWIN = "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"
# What manylinux wheels expect of the system, beyond glibc.
WHEELS = ("stdenv.cc.cc", "zlib")
# The first release whose makeWrapper has --inherit-argv0, and the last whose Python may not pass it by itself.
TOLD_ARGV0 = ("22.05", "25.11")


def wrap(draft: Draft) -> None:
    # Nothing says what opens a library that the user asks for, so it reaches every tool that is wrapped anyway.
    asked = [
        pick
        for pick in draft.picks.values()
        if pick.package.library and any(need.evidence.weight is Weight.USER for need in pick.want.required)
    ]
    for pick in list(draft.picks.values()):
        libraries, python = draft.loaded_by(pick), pick.want.family.name == "python3"
        if libraries or (python and _takes_wheels(draft, pick)):
            libraries += [each for each in asked if each not in libraries]
        if python:
            _python(draft, pick, libraries)
        elif libraries:
            _any_tool(draft, pick, libraries)


def _library_path(draft: Draft, name: str, libraries: Sequence[Pick], own: Mapping[str, tuple[str, ...] | None]) -> str:
    items = dict(own) | {library.operand: library.package.systems for library in libraries}
    found = text.conditional_listing(items.items(), draft.shell.systems)
    argument = "(\n" + text.indent(found) + "\n)" if "optionals" in found else found
    draft.shell.bindings[f"{name}Libraries"] = f"pkgs.lib.makeLibraryPath {argument}"
    return f"{name}Libraries"


def _variable(draft: Draft) -> str:
    draft.shell.bindings["loaderPath"] = f'if pkgs.stdenv.hostPlatform.isDarwin then "{DARWIN}" else "{LINUX}"'
    return "loaderPath"


def _for_wheels(draft: Draft, python: Pick) -> dict[str, tuple[str, ...] | None]:
    """From the release that this Python comes from, on the systems where it does."""
    on = tuple(system for system in draft.shell.systems if system not in python.elsewhere) if python.elsewhere else None
    release = draft.release(python)
    return {text.package(release.qualified(attr) if release else attr): on for attr in WHEELS}


def _takes_wheels(draft: Draft, python: Pick) -> bool:
    return "python-wheels" in draft.wants.features or is_scripts_with_pip(python)


def _python(draft: Draft, pick: Pick, libraries: Sequence[Pick]) -> None:
    """Python's own wrapper keeps its name in argv, so a virtual environment made from it goes through it too."""
    arguments, flags, has_venv = [], [], bool(folders(draft, pick))
    # A virtual environment that sees a pip already gets none of its own.
    if found := bundles.modules(draft, pick, f"{pick.text}.pkgs", but="pip" if has_venv else ""):
        arguments.append(f"extraLibs = {found};")
        arguments += [f"postBuild = {text.script(_sharing(found))};"] if has_venv else []
    if libraries or _takes_wheels(draft, pick):
        variable = _variable(draft) if libraries else text.string(LINUX)
        path = _library_path(draft, "python", libraries, _for_wheels(draft, pick))
        flags = [text.string("--prefix"), variable, text.string(":"), path]
    if has_venv and (arguments or flags) and _loses_its_name(draft, pick):
        flags.insert(0, text.string("--inherit-argv0"))
    arguments += [f"makeWrapperArgs = {text.listing(flags)};"] if flags else []
    if arguments:
        draft.bind(pick, "python", f"{pick.text}.buildEnv.override {text.attrset(arguments)}")


def _loses_its_name(draft: Draft, python: Pick) -> bool:
    """Whether the wrapper of this Python's release keeps its name only when it is told to."""
    main = re.search(r"-(\d\d\.\d\d)\b", draft.shell.nixpkgs)
    number = release.number if (release := draft.release(python)) else main[1] if main else None
    return number is not None and TOLD_ARGV0[0] <= number <= TOLD_ARGV0[1]


def _sharing(modules: str) -> list[str]:
    """Lines that show the modules to every virtual environment of this Python, and start their commands in it."""
    commands = [name for name in table("features")["python_commands"] if re.search(rf"pkgs\.{name}\s", modules)]
    lines = [
        "# Every virtual environment sees these modules, after its own.",
        "cd $out/lib/python3*/",
        """echo "import site; site.addsitedir('$PWD/site-packages')" >sitecustomize.py""",
    ]
    for name in commands:
        lines += [
            f"rm -f $out/bin/{name}",
            f'makeWrapper $(type -P env) $out/bin/{name} --add-flags "python3 -m {name}"',
        ]
    # On a system that gets no module, the folder is a link to Python's own.
    return ["if [ ! -L $out/lib ]; then", *map(text.indent, lines), "fi"] if "optionals" in modules else lines


def _any_tool(draft: Draft, pick: Pick, libraries: Sequence[Pick]) -> None:
    family = pick.want.family.name
    name = "".join(c for c in family if c.isascii() and c.isalpha()) or "tool"
    variable, path = _variable(draft), _library_path(draft, name, libraries, {})
    script = f'for program in "$out"/bin/*; do\n  wrapProgram "$program" --prefix ${{{variable}}} : ${{{path}}}\ndone'
    fields = [
        f"pname = {text.string(pick.info.pname)};",
        f"inherit ({pick.text}) version;",
        # Wrapper scripts such as gradlew start Java from JAVA_HOME, so the whole home is wrapped.
        f"paths = [ {pick.operand}{'.home' if family == 'java' else ''} ];",
        "nativeBuildInputs = [ pkgs.makeWrapper ];",
        f"postBuild = ''\n{text.indent(script)}\n'';",
    ]
    draft.bind(pick, f"{name}WithLibraries", f"pkgs.symlinkJoin {text.attrset(fields)}")
