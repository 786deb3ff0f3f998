"""The tools that `autodev mcp` serves, and what they may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from autodev import __version__
from autodev.mcp import calling

INSTRUCTIONS = (
    "Writes and maintains the Nix dev shell (flake.nix) of the project in the folder where it was started. "
    "Begin with `generate`, or `check` if there is a flake. Only `prove` shows that the project's tests pass in it. "
    "Every result has `ok`; `unmet` lists the needs that the shell does not meet."
)
READS = ToolAnnotations(read_only_hint=True)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=True)

Call = Context[Any, Any]
Folder = Annotated[str, Field(description="The project, relative to the folder where the server was started.")]
Shell = Annotated[str, Field(description="The name of one of the flake's shells.")]
Packages = Annotated[list[str], Field(description="Attributes, commands or everyday names: ffmpeg, rg, node@22.")]
Without = Annotated[list[str], Field(description="Packages to leave out.")]
DryRun = Annotated[bool, Field(description="Give the result and write nothing.")]
# Never an address, which could lead out of the folder.
Release = Annotated[
    str, Field(description="A release such as 26.05, or unstable.", pattern=r"^(\d\d\.\d\d|unstable|)$")
]


@dataclass(frozen=True)
class Tools:
    """Consent is the user's to give, when they start the server. No argument of a tool gives it."""

    root: Path
    allow_run: bool = False

    async def plan(
        self, ctx: Call, folder: Folder = ".", packages: Packages = [], without: Without = []
    ) -> CallToolResult:
        """What the project needs, the file and line that say so, the packages chosen, and its build and test steps."""
        return await self._call(ctx, "plan", folder, {"--with": packages, "--without": without})

    async def generate(
        self,
        ctx: Call,
        folder: Folder = ".",
        packages: Packages = [],
        without: Without = [],
        nixpkgs: Release = "",
        force: Annotated[bool, Field(description="Replace flake.nix, and keep a backup.")] = False,
        dry_run: DryRun = False,
    ) -> CallToolResult:
        """Write a flake.nix for the project, checked by Nix."""
        options = {"--with": packages, "--without": without, "--nixpkgs": nixpkgs, "--force": force}
        return await self._call(ctx, "generate", folder, {**options, "--dry-run": dry_run})

    async def check(self, ctx: Call, folder: Folder = ".", shell: Shell = "") -> CallToolResult:
        """Check the project's flake.nix with Nix, and report what its shell lacks or no longer needs."""
        return await self._call(ctx, "check", folder, {"--shell": shell})

    async def fix(self, ctx: Call, folder: Folder = ".", shell: Shell = "", dry_run: DryRun = False) -> CallToolResult:
        """Repair flake.nix and bring it in line with the project, keeping every edit made by hand."""
        return await self._call(ctx, "fix", folder, {"--shell": shell, "--dry-run": dry_run})

    async def add(
        self, ctx: Call, packages: Packages, folder: Folder = ".", shell: Shell = "", dry_run: DryRun = False
    ) -> CallToolResult:
        """Add packages to the dev shell, or change a version."""
        return await self._call(ctx, "add", folder, {"--shell": shell, "--dry-run": dry_run}, packages)

    async def remove(
        self, ctx: Call, packages: Packages, folder: Folder = ".", shell: Shell = "", dry_run: DryRun = False
    ) -> CallToolResult:
        """Take packages out of the dev shell."""
        return await self._call(ctx, "remove", folder, {"--shell": shell, "--dry-run": dry_run}, packages)

    async def search(self, ctx: Call, words: str, limit: Annotated[int, Field(ge=1)] = 10) -> CallToolResult:
        """Find packages by name, command, library or description, with the versions to be had."""
        return await calling.call(ctx, "search", {"--limit": limit}, [words])

    async def update(
        self, ctx: Call, folder: Folder = ".", nixpkgs: Release = "", dry_run: DryRun = False
    ) -> CallToolResult:
        """Move flake.lock forward, or to another release; repair what that breaks; and list the changed versions."""
        return await self._call(ctx, "update", folder, {"--nixpkgs": nixpkgs, "--dry-run": dry_run})

    async def prove(
        self,
        ctx: Call,
        folder: Folder = ".",
        shell: Shell = "",
        run: Annotated[list[str], Field(description="Commands to run in place of the project's own steps.")] = [],
        dry_run: DryRun = False,
    ) -> CallToolResult:
        """Run the project's own install, build and test steps in a copy, and repair the shell until they pass."""
        if not self.allow_run:
            return _refusal(
                "`prove` runs the project's code, and this server has no leave to. Ask the user to start it as "
                "`autodev mcp --allow-run`. `plan` lists the steps that would run."
            )
        options = {"--yes": True, "--shell": shell, "--run": run, "--dry-run": dry_run}
        return await self._call(ctx, "prove", folder, options)

    async def _call(
        self, ctx: Call, command: str, folder: str, options: Mapping[str, object], words: Sequence[str] = ()
    ) -> CallToolResult:
        if not (place := (self.root / folder).resolve()).is_relative_to(self.root):
            return _refusal(f"{folder} is outside {self.root}, where the server was started. Name a folder inside.")
        return await calling.call(ctx, command, {"-C": place, **options}, words)


def _refusal(message: str) -> CallToolResult:
    return calling.result({"ok": False, "error": message})


def server(tools: Tools) -> MCPServer[Any]:
    made: MCPServer[Any] = MCPServer("autodev", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for reader in (tools.plan, tools.check, tools.search):
        made.add_tool(reader, annotations=READS)
    for writer in (tools.generate, tools.fix, tools.add, tools.remove, tools.update, tools.prove):
        made.add_tool(writer, annotations=WRITES)
    return made
