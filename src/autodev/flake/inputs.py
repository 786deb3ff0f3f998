"""What a flake says of its inputs, read from its text so that nothing is fetched."""

from autodev.flake import scope, syntax
from autodev.flake.scope import Expr
from autodev.flake.source import Flake


def inputs(flake: Flake) -> dict[str, str]:
    """Each input's name and URL. The URL is empty for one that is only an argument of `outputs`, or has no `url`."""
    top = Expr(flake.main, flake.main.root)
    found: dict[str, str] = {}
    for key, declared in scope.members(top):
        for name, entry in scope.members(declared) if key == "inputs" else ():
            url = scope.member(entry, "url")
            if name:
                found[name] = (url and syntax.literal(url.node)) or found.get(name, "")
    outputs = scope.member(top, "outputs")
    function = scope.value(outputs).node if outputs else None
    for name, node in scope.parameters(function).items() if function else ():
        if name != "self" and node.parent and node.parent.type == "formal":
            found.setdefault(name, "")
    return found


def nixpkgs_input(flake: Flake) -> str:
    """The name of the input that the packages come from."""
    declared = inputs(flake)
    others = (name for name, url in declared.items() if "nixpkgs" in url.lower() or "channels.nixos.org" in url)
    return "nixpkgs" if "nixpkgs" in declared else next(others, "nixpkgs")
