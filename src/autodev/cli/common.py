"""What the commands share: their options, and the terminal."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args

import typer

from autodev.core import settings
from autodev.core.errors import InputError
from autodev.core.progress import Progress

if TYPE_CHECKING:
    from rich.status import Status

    from autodev.commands.request import Request

MODELS, CHECKING, PACKAGES = "Models", "Checking", "Packages"


def _option(
    *names: str,
    text: str,
    value: str | None = None,
    panel: str | None = None,
    offer: Callable[[], list[str]] | None = None,
) -> Any:
    """`offer` gives the values that the shell completes."""
    return typer.Option(
        *names, help=text, metavar=value, rich_help_panel=panel, show_default=False, autocompletion=offer
    )


def _prompts() -> list[str]:
    from autodev.prompt.template import GROUNDED, NAMES

    return [GROUNDED, *NAMES]


def _choices(kind: Any) -> Callable[[], list[str]]:
    return lambda: list(get_args(kind))


Folder = Annotated[
    Path, typer.Argument(metavar="[DIR]", help="The project; by default this folder.", show_default=False)
]
InFolder = Annotated[Path, _option("-C", text="The project; by default this folder.", value="DIR")]
Json = Annotated[bool, _option("--json", text="Print the result as JSON.")]
Quiet = Annotated[bool, _option("--quiet", "-q", text="Print only results, warnings and errors.")]
Yes = Annotated[bool | None, _option("--yes", "-y", text="Agree without being asked.")]
Shell = Annotated[str | None, _option("--shell", text="Work on this one of the flake's shells.", value="NAME")]
DryRun = Annotated[bool | None, _option("--dry-run", text="Print the result and write nothing.")]
Strict = Annotated[bool | None, _option("--strict", text="Exit 1 on any warning.", panel=CHECKING)]
Models = Annotated[
    list[str] | None,
    _option("--model", "-m", text="An Ollama name, or openai:NAME. Repeat to escalate.", value="MODEL", panel=MODELS),
]
Prompt = Annotated[
    str | None,
    _option(
        "--prompt",
        "-p",
        text="grounded (default), CATEGORY_shallow, CATEGORY_deep or a file.",
        value="NAME",
        panel=MODELS,
        offer=_prompts,
    ),
]
Depth = Annotated[
    int | None, _option("--depth", text="How many folders deep the prompt reads.", value="N", panel=MODELS)
]
Attempts = Annotated[
    int | None, _option("--attempts", text="Model calls that propose a flake (3).", value="N", panel=MODELS)
]
Context = Annotated[int | None, _option("--context", text="The model's window in tokens.", value="N", panel=MODELS)]
Timeout = Annotated[
    int | None, _option("--timeout", text="The limit on one model call (600).", value="SECONDS", panel=MODELS)
]
Repair = Annotated[
    str | None,
    _option(
        "--repair", text="full (default), model or none.", value="HOW", panel=CHECKING, offer=_choices(settings.Repair)
    ),
]
Verify = Annotated[
    str | None,
    _option(
        "--verify", text="none, check (default) or enter.", value="HOW", panel=CHECKING, offer=_choices(settings.Verify)
    ),
]
Run = Annotated[
    list[str] | None,
    _option("--run", text="A command that must pass in the shell. Repeatable.", value="CMD", panel=CHECKING),
]
Isolate = Annotated[
    bool | None, _option("--isolate", text="Leave the steps only loopback, once they have installed.", panel=CHECKING)
]
Nixpkgs = Annotated[
    str | None, _option("--nixpkgs", text="The input written into the flake.", value="REF", panel=PACKAGES)
]
# Typer cannot declare a repeated pair, so `main` joins the two words with `=`.
OverrideInput = Annotated[
    list[str] | None,
    _option("--override-input", text="Check against REF; it is never written.", value="NAME REF", panel=CHECKING),
]
With = Annotated[
    list[str] | None, _option("--with", text="Add a package, such as node@22.", value="PKG", panel=PACKAGES)
]
Without = Annotated[list[str] | None, _option("--without", text="Leave a package out.", value="PKG", panel=PACKAGES)]
Exclude = Annotated[list[str] | None, _option("--exclude", text="Files never to read.", value="GLOB", panel=PACKAGES)]
EditorTools = Annotated[
    bool | None, _option("--editor-tools", text="Add language servers and formatters.", panel=PACKAGES)
]
AllowUnfree = Annotated[bool | None, _option("--allow-unfree", text="Accept unfree packages.", panel=PACKAGES)]
AllowInsecure = Annotated[bool | None, _option("--allow-insecure", text="Accept insecure packages.", panel=PACKAGES)]

# Control characters, and the marks that reorder or cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from a project or a model cannot move the cursor, recolour or retitle the terminal."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def say(text: str) -> None:
    print(printable(text), end="" if text.endswith("\n") else "\n", flush=True)


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


def warn(text: object) -> None:
    print(f"warning: {printable(str(text))}", file=sys.stderr, flush=True)


def fail(text: str) -> None:
    print(f"error: {printable(text)}", file=sys.stderr, flush=True)


class Terminal(Progress):
    """Progress on stderr: a spinner on a terminal, and plain lines elsewhere."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self._status: Status | None = None
        self._step = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pause()

    def pause(self) -> None:
        """Take the spinner away, so that something else can be printed. The next step brings it back."""
        if self._status:
            self._status.stop()
            self._status = None

    def step(self, text: str) -> None:
        repeated, self._step = text == self._step, text
        if sys.stderr.isatty():
            self._spin(text)
        elif not repeated:
            self.note(f"{text}...")

    def tick(self, text: str) -> None:
        if sys.stderr.isatty():
            self._spin(f"{self._step}: {text}")

    def note(self, text: str) -> None:
        if not self.quiet:
            self.alert(text)

    def alert(self, text: str) -> None:
        self.pause()
        print(printable(text), file=sys.stderr, flush=True)

    def confirm(self, question: str) -> bool:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return False
        self.pause()
        print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def _spin(self, text: str) -> None:
        if self.quiet:
            return
        from rich.console import Console
        from rich.text import Text

        label = Text(" ".join(printable(text).split()), no_wrap=True, overflow="ellipsis")
        if not self._status:
            self._status = Console(stderr=True).status(label)
            self._status.start()
        self._status.update(label)


def project(folder: Path, in_folder: Path) -> Path:
    """The folder of a command that takes both DIR and -C."""
    if Path() not in (folder, in_folder):
        raise InputError("The project is named twice, as DIR and with -C. Drop one of them.")
    return in_folder / folder


def make_request(folder: Path, terminal: Terminal, **flags: Any) -> Request:
    """`flags` are fields of Settings, and None leaves one to the environment and the config files."""
    from autodev.commands import config
    from autodev.commands.request import Request

    if isinstance(pairs := flags.get("override_inputs"), list):
        if not all("=" in pair for pair in pairs):
            raise InputError(
                "--override-input takes a name and a flake reference: --override-input nixpkgs path:../nixpkgs"
            )
        flags["override_inputs"] = dict(pair.split("=", 1) for pair in pairs)
    return Request(folder, config.load(folder, **flags), terminal)
