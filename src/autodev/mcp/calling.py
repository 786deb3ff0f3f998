"""Running one command for a tool call.

Each is a process of its own, so that its result is the command's own JSON, nothing that it prints can reach the
protocol's stream, and a call that is cancelled unwinds as after Ctrl-C.
"""

import contextlib
import itertools
import json
import math
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import anyio
from anyio import from_thread, to_thread
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent

from autodev.system import process

GRACE_SECONDS = 15  # for a cancelled command to stop its servers and remove its scratch folders


def result(answer: dict[str, Any]) -> CallToolResult:
    """A flake that falls short is a result. A command that could not take place is an error."""
    text = TextContent(type="text", text=json.dumps(answer))
    return CallToolResult(content=[text], structured_content=answer, is_error=answer.keys() == {"ok", "error"})


async def call(
    context: Context[Any, Any], command: str, options: Mapping[str, object], words: Sequence[str] = ()
) -> CallToolResult:
    """Each line that the command prints on stderr is reported as progress."""
    line = [sys.executable, "-P", "-m", "autodev", command, "--json", *_flags(options), "--", *words]
    cancel, count = threading.Event(), itertools.count(1)

    def report(text: str) -> None:
        from_thread.run(context.report_progress, next(count), None, text)

    async def watch() -> None:
        try:
            await anyio.sleep_forever()
        finally:
            cancel.set()

    async with anyio.create_task_group() as group:
        group.start_soon(watch)
        answer = await to_thread.run_sync(_answer, line, report, cancel)
        group.cancel_scope.cancel()
    return result(answer)


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    """A value is joined to its flag, so that it cannot be taken for another."""
    for flag, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value:
                yield flag if value is True else f"{flag}{'=' * flag.startswith('--')}{value}"


def _answer(line: list[str], report: Callable[[str], None], cancel: threading.Event) -> dict[str, Any]:
    try:
        done = process.run(line, timeout=math.inf, on_stderr=report, cancel=cancel, grace=GRACE_SECONDS)
    except (OSError, ValueError) as error:  # cancelled, or an argument that no command line can hold
        return {"ok": False, "error": f"The command did not run to its end: {error}. Check the arguments."}
    with contextlib.suppress(ValueError):
        return dict(json.loads(done.stdout))
    return {"ok": False, "error": f"The command ended with status {done.status} and no result: {done.stderr[-2000:]}"}
