"""Starting the servers that a workflow needs, for as long as its steps run."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from autodev.core.shell import Shell
from autodev.core.verdict import Problem
from autodev.nix.shell import Built
from autodev.resolve.tables import table

PORT_TAKEN = 3  # the status of `services up`
# The package that services.nix makes is named after its servers.
_OWN = re.compile(r"(/[^\s\"':]+-services-([a-z-]+))/bin")


@dataclass(frozen=True)
class Servers:
    """What a proof knows of the project's servers, whatever the flake is."""

    spare: Shell | None = None  # has them all, for those that the flake's own command does not start
    supplied: frozenset[str] = frozenset()  # by a compose file, so that no flake has to hold them
    by_steps: frozenset[str] = frozenset()  # the workflow starts these itself

    def script(self, hook: str, build: Callable[[Shell], Built | Problem]) -> str | Problem:
        """Bash that starts them in a shell with this hook, leaves a `$status`, and stops them at its end."""
        found = _OWN.search(hook)
        own = found[2].split("-") if found else []
        commands = [(f"{found[1]}/bin/services", name) for name in own if found and name not in self.by_steps]
        lines = [f"serve {shlex.quote(command)} {name}" for command, name in commands]
        rows = table("features")["service"]
        covered = {*own, *self.by_steps, *(rows[name].get("replaces") for name in own if name in rows)}
        if self.spare and (others := [name for name in self.spare.servers if name not in covered]):
            if isinstance(built := build(self.spare), Problem):
                return built
            for name in others:
                # A server that the flake should have and lacks is not made up for, so that the steps show the lack.
                held = "true" if name in self.supplied else f"type -P {rows[name]['command']} >/dev/null"
                lines.append(f"if {held}; then spare {shlex.quote(built.path)} {name}; fi")
        return _FUNCTIONS + "\n".join(lines) + "\n" if lines else ""


_FUNCTIONS = """\
status=0 stop=
trap 'eval "$stop" &>/dev/null' EXIT
serve() {
  ((status)) && return
  stop+=$(printf 'PATH=%q %q down %s;' "$PATH" "$1" "$2")
  "$1" up "$2" >&2; status=$?
}
spare() {
  eval "$(PATH=$1 services env "$2")"
  PATH=$PATH:$1 serve "$(PATH=$1 type -P services)" "$2"
}
"""
