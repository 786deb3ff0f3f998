"""`autodev doctor`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from autodev.cli.common import InFolder, Json, Nixpkgs, OverrideInput, Quiet, Terminal, make_request, say, say_json
from autodev.core.errors import UnavailableError

if TYPE_CHECKING:
    from autodev.nix.health import Check

SHOWN_MODELS = 8


def command(
    folder: InFolder = Path(),
    nixpkgs: Nixpkgs = None,
    override_input: OverrideInput = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Check Nix, flakes, nixpkgs and the model servers. Exits 3 when one that autodev would use is unavailable."""
    from autodev.nix.health import examine
    from autodev.resolve.catalog import catalog

    with Terminal(quiet) as terminal:
        settings = make_request(folder, terminal, nixpkgs=nixpkgs, override_inputs=override_input or None).settings
        findings = list(examine(settings, settings.nixpkgs or catalog().release, terminal))
        terminal.step("Asking the model servers")
        findings += _servers()
    healthy = all(finding.state != "error" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        say("\n".join(f"{finding.state:<8} {finding.name:<8} {finding.detail}" for finding in findings))
    if not healthy:
        raise typer.Exit(UnavailableError.exit_code)


def _servers() -> Iterator[Check]:
    from autodev.llm.connect import server_states
    from autodev.nix.health import Check

    for server in server_states():
        name = server.kind.lower()
        if server.problem and server.configured:
            yield Check(name, "error", server.problem)
        elif server.problem:
            yield Check(name, "note", f"{server.problem} Only --model needs it.")
        elif server.models:
            more = len(server.models) - SHOWN_MODELS
            models = ", ".join(server.models[:SHOWN_MODELS]) + (f" and {more} more" if more > 0 else "")
            yield Check(name, "ok", f"{server.host} has {models}")
        else:
            cure = " Fetch one with `autodev models pull NAME`." if name == "ollama" else ""
            yield Check(name, "note", f"{server.host} answers, and lists no model.{cure}")
