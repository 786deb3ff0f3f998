"""The grounded prompt: fixed instructions and examples, which a server can cache, and then one project's digest."""

import json
from collections.abc import Sequence
from typing import Any

from autodev.llm.base import Message, Schema
from autodev.prompt.digest import Digest

NEEDED = ("build", "test")
USES = (*NEEDED, "optional")
MAX_TOOLS = 8

INSTRUCTIONS = """\
You find the tools that a project's dev shell still lacks. Answer in JSON.
"tools": each tool, the file that shows it, and its use: "build" or "test" if that fails without it, else "optional".
If a source file has no compiler yet, name the command of its compiler or interpreter.
"read": null, or one of the files if you must see it first."""


def _answer(*tools: tuple[str, str, str]) -> str:
    return json.dumps(
        {"tools": [dict(zip(("tool", "file", "use"), tool, strict=True)) for tool in tools], "read": None}
    )


EXAMPLES = (
    (
        """\
Shell has: go
Files: go.mod, Makefile, README.md
Candidates:
- goreleaser in Makefile [dist]: goreleaser build --snapshot
- ragel in Makefile [build]: ragel -Z lexer.rl
- ffmpeg in README.md [Install]: Works well together with ffmpeg.""",
        _answer(
            ("goreleaser", "Makefile", "optional"), ("ragel", "Makefile", "build"), ("ffmpeg", "README.md", "optional")
        ),
    ),
    (
        """\
Shell has: nothing
Files: README, main.vala
No compiler yet for main.vala: void main () { print ("hi"); }
Candidates:
- bats in README [Tests]: Run `bats tests`.
- vim in README: I edit it with Vim.""",
        _answer(("valac", "main.vala", "build"), ("bats", "README", "test"), ("vim", "README", "optional")),
    ),
    (
        """\
Shell has: nodejs, pnpm
Files: package.json
Candidates: none""",
        _answer(),
    ),
)


def messages(digest: Digest) -> list[Message]:
    examples = [message for asked, said in EXAMPLES for message in (Message("user", asked), Message("assistant", said))]
    return [Message("system", INSTRUCTIONS), *examples, Message("user", str(digest))]


def schema(tools: Sequence[str] = (), files: Sequence[str] = (), readable: Sequence[str] = ()) -> Schema:
    """The shape of an answer. An empty list of tools or files leaves that choice open."""
    tool = _closed(tool=_choice(tools), file=_choice(files), use=_choice(USES))
    read = {"anyOf": [{"type": "null"}, _choice(readable)]} if readable else {"type": "null"}
    return _closed(tools={"type": "array", "items": tool, "maxItems": MAX_TOOLS}, read=read)


def _choice(values: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(dict.fromkeys(values))} if values else {"type": "string"}


def _closed(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
