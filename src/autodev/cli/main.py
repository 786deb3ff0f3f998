"""The `autodev` command. Only the subcommand that runs is imported, so that starting stays quick."""

import contextlib
import importlib
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from autodev import __version__
from autodev.cli.common import fail, say_json
from autodev.core.errors import AutodevError

# Each command's place in this package, as `module` or `module:function`, and its line in the help.
GROUPS = {
    "Everyday use": {
        "generate": ("generate", "Write a checked flake.nix for a project."),
        "prove": ("prove", "Run the project's own build and tests in the shell, and repair it until they pass."),
        "plan": ("plan", "Show what a project needs, the evidence, and the packages chosen."),
    },
    "Keeping the shell right": {
        "check": ("check", "Check an existing flake, and report its drift from the project."),
        "fix": ("fix", "Repair an existing flake in place."),
        "update": ("update", "Move to a newer nixpkgs, repair what that breaks, and show the versions."),
        "add": ("change:add", "Add packages to the dev shell, or change a version."),
        "remove": ("change:remove", "Take packages out of the dev shell."),
        "search": ("search", "Find packages by name, command, library or description."),
        "chat": ("chat", "Change or question the dev shell in plain words."),
        "doctor": ("doctor", "Check Nix, flakes and the model servers."),
    },
    "Models and agents": {
        "mcp": ("mcp", "Serve these commands to a coding agent, over stdio."),
        "models": ("models", "List, download and remove models."),
        "prompt": ("prompt", "Print the prompt that a model would be sent."),
        "bench": ("bench", "Find out which model and prompt can set up a project."),
    },
}
COMMANDS = {name: row for group in GROUPS.values() for name, row in group.items()}
# Typer does not export it, and its module differs between releases.
UsageError: Any = typer.BadParameter.__base__


class Grouped(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in group.items()])


def build(names: Sequence[str]) -> typer.Typer:
    """The commands in `names` are loaded. The others only appear in the help."""
    app = typer.Typer(
        cls=Grouped,
        help="Write a Nix flake whose dev shell builds and tests your project.",
        epilog="Start with `autodev generate`, then `autodev prove`. Enter the shell with `nix develop`.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_options)
    for name, (place, summary) in COMMANDS.items():
        if name not in names:
            app.command(name, short_help=summary)(lambda: None)
            continue
        module_name, _, function = place.partition(":")
        module = importlib.import_module(f"autodev.cli.{module_name}")
        if not function and hasattr(module, "app"):
            app.add_typer(module.app, name=name, short_help=summary)
        else:
            app.command(name, short_help=summary)(getattr(module, function or "command"))
    return app


def _version(asked: bool) -> None:
    if asked:
        print(f"autodev {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks. It may stand anywhere.")] = False,
) -> None:
    pass


def _normalised(arguments: list[str]) -> Iterator[str]:
    """Takes `--debug` out, puts a leading `-C DIR` after the command, and joins `--override-input NAME REF`."""
    if arguments[:1] == ["-C"]:
        arguments = [*arguments[2:3], *arguments[:2], *arguments[3:]]
    words = iter(arguments)
    for word in words:
        if word != "--debug":
            yield word
        if word == "--":
            yield from words
        elif word == "--override-input" and (name := next(words, None)):
            yield name if "=" in name or (ref := next(words, None)) is None else f"{name}={ref}"


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _dispatch(words: list[str]) -> int:
    typed = words
    if "_AUTODEV_COMPLETE" in os.environ:  # the shell passes its line in a variable
        typed = (os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")).split()
    return int(build([word for word in typed if word in COMMANDS][:1])(words, "autodev", standalone_mode=False) or 0)


def _flush() -> None:
    """What cannot be written is dropped, or Python would try again on leaving, and exit with 120."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def run(arguments: Sequence[str]) -> int:
    """The exit status of one command line."""
    try:
        try:
            return _dispatch(list(_normalised(list(arguments))))
        finally:
            _flush()
    except typer.Exit as done:
        return done.exit_code
    except BrokenPipeError:  # as after `| head`
        return 1
    except SystemExit as done:
        return done.code if isinstance(done.code, int) else int(bool(done.code))
    except KeyboardInterrupt:
        return 130
    except UsageError as error:
        error.show()
        message, status = str(error.format_message()), int(error.exit_code)
    except Exception as error:
        if "--debug" in arguments:
            raise
        message, status = _explained(error)
        fail(message)
    if "--json" in arguments:
        with contextlib.suppress(OSError):  # stdout itself may be what failed
            say_json({"ok": False, "error": message})
    return status


def _explained(error: Exception) -> tuple[str, int]:
    if isinstance(error, AutodevError):
        return str(error), error.exit_code
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{where}. Check the free space and permissions.", 2
    return f"Unexpected {type(error).__name__}: {error}. Run this with --debug, and report the traceback.", 1


def main() -> NoReturn:
    # Unwinding is what ends child processes and removes scratch folders.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    sys.exit(run(sys.argv[1:]))
