"""Variables and hooks as needs, and which of them could run code.

A value is a sequence of pieces, kept as the need's options. Text stays text in Nix and in bash; only the other pieces
stand for something.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import StrEnum

from autodev.core.need import Evidence, Naming, Need


class Piece(StrEnum):
    TEXT = "text"
    ROOT = "root"  # the project's top folder
    VARIABLE = "env"  # the value that a variable has when the shell is entered
    PACKAGE = "pkgs"  # the store path of an attribute, or of one of its outputs
    LIBRARIES = "libs"  # the search path of the libraries of some attributes, which spaces separate


Value = tuple[tuple[str, str], ...]  # each piece's kind and text

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
READ_ONLY = frozenset({"BASHOPTS", "BASH_VERSINFO", "EUID", "PPID", "SHELLOPTS", "UID"})
# Nix cannot hold NUL, and the others would hide from the user a part of what they are shown.
UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
RUN_ON_ENTERING = re.compile(r"(?!shellHook)\w+Hooks?|BASH_ENV|PROMPT_COMMAND|LD_PRELOAD|DYLD_INSERT_LIBRARIES")
# Names that choose a program, code for one to load, its options or its settings, or where code is downloaded from.
_CHOOSES_CODE = re.compile(
    r"""\w*[a-z]\w*  # mkShell's own attributes, npm_config_*, http_proxy
      | (?:LD|DYLD|NIX|BASH|GIT|SSH|SUDO|XDG|NPM_CONFIG|YARN|PNPM|COREPACK|BUN|DENO|PIP|UV|POETRY|PDM|CARGO|RUSTC|RUSTUP
          |BUNDLE|GEM|COMPOSER|CMAKE|CGO|CORECLR|COR|ERL|R|LUA|GTK|GIO|QT|OPENSSL|DIRENV|SSL|PYTEST|TF_CLI)_\w*
      | (?:PERL|LESS|JULIA_|PYTHON(?!UNBUFFERED$|DONTWRITEBYTECODE$|UTF8$|HASHSEED$|IOENCODING$))\w*
      | \w*(?:PATH|HOME|ROOT|DIRS?|OPTS?|OPTIONS|FLAGS|ARGS|LIBS?|LIBRARY|PRELOAD|PLUGINS?|HOOKS?|STARTUP|INIT|MODULES?
          |COMMAND|CMD|EXEC|EXECUTABLE|BIN|BINARY|PROG|PROGRAM|SCRIPT|WRAPPER|LAUNCHER|RUNNER|LINKER|COMPILER|TOOLCHAIN
          |SHELL|EDITOR|PAGER|BROWSER|ASKPASS|CONF|CONFIG|RC|FILES?|PROFILE|PYTHON|PROXY|MIRROR|REGISTRY|INDEX_URL
          |DOWNLOAD_\w+|_CERTS?|CA_BUNDLE)
      | ENV|IFS|PS[0-4]|VISUAL|CC|CXX|CPP|FC|AR|AS|LD|NM|RANLIB|STRIP|MAKE|RUSTC|RUSTDOC|NODE|RUBY|JAVA|VIRTUAL_ENV
      | GO(?:ENV|WORK|AUTH|INSECURE|SUMDB|NOSUMDB|CACHE|MODCACHE)""",
    re.VERBOSE,
)
# Bash runs these where it takes a value for a number or a prompt, and Make wherever it uses one.
_SUBSTITUTION = re.compile(r"\$\(|`|\$\{ ")
_PLACEHOLDER = re.compile(
    r"\{\{ ?(?:(root)|(env)\.([A-Za-z_]\w*)|(pkgs)\.(\w[\w.+-]*)|(libs)((?: \w[\w.+-]*)+)) ?\}\}", re.ASCII
)


def variable(name: str, value: str | Value, evidence: Evidence) -> Need:
    """Of two needs for one variable, the weightier wins, and then the later. Either wins over a recipe."""
    return Need(Naming.VARIABLE, name, evidence, options=joined(value))


def hook(script: str | Value, evidence: Evidence) -> Need:
    """Bash that runs whenever the shell is entered, after what the recipes do."""
    return Need(Naming.HOOK, "hook", evidence, options=joined(script))


def is_setting(need: Need) -> bool:
    """Whether it is a variable or a hook, which no package meets."""
    return need.naming in (Naming.VARIABLE, Naming.HOOK)


def joined(value: str | Iterable[tuple[str, str]]) -> Value:
    """With no two pieces of text in a row, and no empty one."""
    pieces: list[tuple[str, str]] = []
    for kind, text in [(Piece.TEXT, value)] if isinstance(value, str) else value:
        if kind == Piece.TEXT and pieces and pieces[-1][0] == kind:
            pieces[-1] = kind, pieces[-1][1] + text
        elif text or kind != Piece.TEXT:
            pieces.append((kind, text))
    return tuple(pieces)


def is_text(value: Value) -> bool:
    return all(kind == Piece.TEXT for kind, _ in value)


def from_template(template: str) -> Value:
    """`{{root}}`, `{{env.NAME}}`, `{{pkgs.ATTR}}` and `{{libs ATTR...}}` are pieces. All else is text."""
    pieces, done = [], 0
    for match in _PLACEHOLDER.finditer(template):
        kind, text, *_ = *filter(None, match.groups()), ""
        pieces += [(Piece.TEXT, template[done : match.start()]), (Piece(kind), text.strip())]
        done = match.end()
    return joined([*pieces, (Piece.TEXT, template[done:])])


def as_template(value: Value) -> str:
    joints: dict[str, str] = {Piece.ROOT: "", Piece.LIBRARIES: " "}
    return "".join(
        text if kind == Piece.TEXT else "{{" + kind + joints.get(kind, ".") + text + "}}" for kind, text in value
    )


def is_valid(need: Need) -> bool:
    """Whether a shell can have this variable or hook."""
    settable = NAME.fullmatch(need.name) and need.name not in READ_ONLY
    return bool(settable) and not any(UNPRINTABLE.search(text) for _, text in need.options)


def could_execute(need: Need) -> bool:
    """Whether a hook or variable may make the shell, or a tool in it, run code that its author chose.

    Any program may give any variable a meaning, so this goes by how such variables are named, and errs towards yes.
    """
    if need.naming is Naming.HOOK or RUN_ON_ENTERING.fullmatch(need.name) or _CHOOSES_CODE.fullmatch(need.name):
        return True
    return any(_SUBSTITUTION.search(text) for _, text in need.options)


def shown(need: Need) -> str:
    """As the user reads it before they agree to it."""
    text = as_template(need.options)
    return text.strip("\n") if need.naming is Naming.HOOK else f"{need.name}={text}"
