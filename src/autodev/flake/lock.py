"""What a flake's inputs are locked to, from its text and its flake.lock."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from autodev.flake.inputs import inputs, nixpkgs_input
from autodev.flake.source import Flake

REFERENCES = {
    **dict.fromkeys(("github", "gitlab", "sourcehut"), "{type}:{owner}/{repo}/{rev}"),
    "tarball": "tarball+{url}",
    "git": "git+{url}?rev={rev}",
    "path": "path:{path}",
}


def nixpkgs_ref(flake: Flake, lock: str | None) -> str | None:
    """The input's URL. One that follows another's, or has none, is whatever the lock says that it came to."""
    name = nixpkgs_input(flake)
    url = inputs(flake).get(name, "")
    if url and not url.startswith((".", "path:.")):
        return url
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        locks = json.loads(lock or "")
        locked = locks["nodes"][_node(locks, [name])]["locked"]
        return REFERENCES[locked["type"]].format(**locked)
    return None


def pins(lock: str | None) -> dict[str, str]:
    """The commit, or else the content's hash, at which each of the flake's own inputs is locked."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        locks = json.loads(lock or "")
        own = locks["nodes"][locks["root"]]["inputs"]
        locked = {name: locks["nodes"][node]["locked"] for name, node in own.items() if isinstance(node, str)}
        return {name: each.get("rev") or each.get("narHash", "") for name, each in locked.items()}
    return {}


def without(lock: str, names: Collection[str]) -> str:
    """The lock with no entry for these inputs, so that Nix locks them anew and leaves the others."""
    locks = json.loads(lock)
    root = locks["nodes"][locks["root"]]
    root["inputs"] = {name: node for name, node in root.get("inputs", {}).items() if name not in names}
    return json.dumps(locks)


def _node(locks: dict[str, Any], path: list[str]) -> str:
    """An input is a node's name, or for `follows`, a path from the root."""
    node: str = locks["root"]
    for name in path:
        found = locks["nodes"][node]["inputs"][name]
        node = found if isinstance(found, str) else _node(locks, found)
    return node
