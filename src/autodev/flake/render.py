"""A shell as the text of a flake, laid out as nixfmt would."""

from collections.abc import Iterator

from autodev.core.shell import Input, Package, Shell
from autodev.flake import beside, hook, text
from autodev.flake.source import Flake
from autodev.flake.syntax import operand
from autodev.flake.text import attr_path, attrset, conditional_listing, indent, listing, string


def render(shell: Shell) -> str:
    names = ["nixpkgs", *(each.name for each in _every_input(shell)), "..."]
    arguments = "{ " + ", ".join(names) + " }:" if len(names) < 4 else "{\n" + indent(",\n".join(names)) + "\n}:"
    body = "{\n" + indent(_dev_shells(shell)) + "\n};"
    outputs = "\n".join([arguments, "let", indent("\n".join(_helpers(shell))), "in", body])
    return "{\n" + indent(f"{_inputs(shell)}\n\noutputs =\n{indent(outputs)}") + "\n}\n"


def rendered(shell: Shell) -> Flake:
    """With the files that go beside it."""
    return Flake(render(shell), edits=beside.files(shell))


def expression(package: Package) -> str:
    return package.expression or text.package(package.attr)


def _every_input(shell: Shell) -> list[Input]:
    return list({wanted.name: wanted for each in shell.every for wanted in each.inputs}.values())


def _inputs(shell: Shell) -> str:
    lines = [f"nixpkgs.url = {string(shell.nixpkgs)};", *map(text.declaration, _every_input(shell))]
    return f"inputs = {attrset(lines)};" if len(lines) > 1 else f"inputs.{lines[0]}"


def _helpers(shell: Shell) -> Iterator[str]:
    yield f"systems = {listing(map(string, shell.systems))};"
    overlays = [f"{each.name}.{text.OVERLAY}" for each in _every_input(shell) if each.overlay]
    options = [f"overlays = {listing(overlays)};"] if overlays else []
    for kind in ("unfree", "insecure"):
        if names := dict.fromkeys(name for each in shell.every for name in getattr(each, kind)):
            options.append(f"config.{text.predicate(kind, names)}")
    if options:
        yield "pkgsFor =\n" + indent(f"system:\nimport nixpkgs {attrset(['inherit system;', *options])};")
    pkgs = "(pkgsFor system)" if options else "nixpkgs.legacyPackages.${system}"
    yield f"{text.FRAME} {pkgs});"


def _dev_shells(shell: Shell) -> str:
    """One shell has its `let` around the set of shells. Several each have their own, since the same names recur."""
    if shell.others:
        members = "\n\n".join(_member(each, _let(each)) for each in shell.every)
        return f"devShells = forAllSystems (pkgs: {attrset([members])});"
    only = attrset([_member(shell)])
    if let := _let(shell):
        return "devShells = forAllSystems (\n" + indent(f"pkgs:\n{let}{only}") + "\n);"
    return f"devShells = forAllSystems (pkgs: {only});"


def heading(folder: str) -> str:
    """The line above a part's shell."""
    return text.comment(f"For {folder}/") + "\n" if folder else ""


def _member(shell: Shell, let: str = "") -> str:
    name, call = attr_path(shell.name), "pkgs.mkShell {\n" + indent("\n\n".join(_arguments(shell))) + "\n};"
    return heading(shell.folder) + (f"{name} =\n{indent(let + call)}" if let else f"{name} = {call}")


def _let(shell: Shell) -> str:
    bound = {each.set_name: each.packages for each in shell.inputs if each.packages} | shell.bindings
    bindings = "\n".join(text.binding(name, value) for name, value in bound.items())
    return f"let\n{indent(bindings)}\nin\n" if bound else ""


def _arguments(shell: Shell) -> Iterator[str]:
    for name, library in (("packages", False), ("buildInputs", True)):
        items = [(_item(package), package.systems) for package in shell.packages if package.library == library]
        if items or not library:
            value = conditional_listing(items, shell.systems, expand=True)
            hangs = not value.startswith("[") and "\n++ " in value
            yield f"{name} =\n{indent(value)};" if hangs else f"{name} = {value};"
    if shell.hardening_disable:
        yield _setting(shell, "hardeningDisable", listing(map(string, shell.hardening_disable)))
    if variables := [_setting(shell, name, value) for name, value in shell.env.items()]:
        yield f"env = {attrset(variables)};" if len(variables) > 1 else f"env.{variables[0]}"
    if shell.hook:
        yield f"shellHook = {text.script(hook.entries(shell))};"


def _setting(shell: Shell, name: str, value: str) -> str:
    return text.followed(f"{attr_path(name)} = {value};", shell.reasons.get(name, ""))


def _item(package: Package) -> str:
    written = operand(package.expression) if package.expression else expression(package)
    return text.commented(written, package.reason)
