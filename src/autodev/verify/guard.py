"""What a model's flake may not do, and which of its parts would run as code."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from autodev.core.environment import RUN_ON_ENTERING
from autodev.core.verdict import Cause, Problem
from autodev.flake import syntax
from autodev.nix.header import Header
from autodev.resolve import releases

# These give a clear message early. What stops a computed name is the restricted mode that the flake is evaluated in.
_FETCHER = re.compile(
    r"(?:__)?(?:fetch(?:[A-Z]\w*|url|zip|git|hg|svn|bzr|cvs|darcs|fossil|patch2?|torrent|s3|ipfs)|getFlake)"
)
_BUILDER = re.compile(
    r"derivation(?:Strict)?|mkDerivation|override(?:Python)?Attrs|overrideDerivation|runCommand\w*|toFile"
    r"|write(?:[A-Z]\w*|rs)|makeSetupHook|build[A-Z]\w*(?:Package|Application|Module|Env)|postBuild"
)


def refusals(text: str, header: Header, nixpkgs: str | None) -> Iterator[Problem]:
    """`nixpkgs` is the user's own choice of that input, which is allowed wherever it points."""
    names = _names(text)
    if "nixConfig" in header.keys:
        yield Problem(Cause.FORBIDDEN, "`nixConfig` is not allowed. Remove it.", "nixConfig", names.get("nixConfig"))
    for name, declared in header.inputs.items():
        known = "follows" in declared or header.well_known(name) or (nixpkgs and declared.get("url") == nixpkgs)
        known = known or str(declared.get("url")) in releases.urls()
        if not (known and _is_plain(declared)):
            shown = f" ({declared['url']})" if "url" in declared else ""
            message = f"The input '{name}'{shown} is not allowed. Take every package from a release of nixpkgs."
            yield Problem(Cause.FORBIDDEN, message, name, names.get(name))
    for name, line in names.items():
        if _FETCHER.fullmatch(name):
            message = f"`{name}` is not allowed: the flake may download nothing itself. Use a package from nixpkgs."
            yield Problem(Cause.FORBIDDEN, message, name, line)


def own_code(text: str, variables: Collection[str]) -> list[str]:
    """Ways other than the shellHook in which entering the shell would run what the model wrote."""
    builders = [name for name in _names(text) if _BUILDER.fullmatch(name)]
    return builders + [name for name in variables if RUN_ON_ENTERING.fullmatch(name)]


def _is_plain(declared: Mapping[str, Any]) -> bool:
    """It names one source, and its own inputs only follow the flake's."""
    nested = declared.get("inputs", {})
    return (
        declared.keys() <= {"url", "inputs", "follows", "flake"}
        and not {"url", "follows"} <= declared.keys()
        and isinstance(nested, dict)
        and all(isinstance(entry, dict) and entry.keys() == {"follows"} for entry in nested.values())
    )


def _names(text: str) -> dict[str, int]:
    """Every variable and attribute name, with the line of its first use."""
    found: dict[str, int] = {}
    for node in syntax.walk(syntax.parse(text).root_node):
        quoted = node.parent is not None and node.parent.type in ("attrpath", "inherited_attrs")
        if (node.type == "identifier" or quoted) and (name := syntax.literal(node)):
            found.setdefault(name, node.start_point[0] + 1)
    return found
