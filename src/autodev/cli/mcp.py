"""`autodev mcp`."""

import importlib.util
import os
from pathlib import Path
from typing import Annotated

import typer

from autodev.cli import common as c
from autodev.core.errors import InputError


def command(
    folder: c.InFolder = Path(),
    allow_run: Annotated[
        bool, typer.Option("--allow-run", help="Let the agent run the project's code, with `prove`.")
    ] = False,
    allow_unfree: c.AllowUnfree = None,
    allow_insecure: c.AllowInsecure = None,
) -> None:
    """Serve plan, generate, check, fix, add, remove, search, update and prove to a coding agent, over stdio.

    The tools work on this folder and those inside it.
    """
    if not importlib.util.find_spec("mcp"):
        raise InputError("`autodev mcp` needs the mcp package. Install autodev with its extra: pip install '.[mcp]'")
    from autodev.mcp.server import Tools, server

    request = c.make_request(folder, c.Terminal(), allow_unfree=allow_unfree, allow_insecure=allow_insecure)
    # Every command that the server starts reads these.
    for key in ("allow_unfree", "allow_insecure"):
        os.environ[f"AUTODEV_{key.upper()}"] = str(getattr(request.settings, key))
    if request.settings.verify == "enter" and not allow_run:  # entering a shell runs its hook
        os.environ["AUTODEV_VERIFY"] = "check"
    server(Tools(request.project.root, allow_run)).run("stdio")
