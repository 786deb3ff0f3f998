"""The table `shells` of autodev.toml: each named shell's folder and packages."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from autodev.commands.environment_keys import EntryError
from autodev.core.settings import Declared
from autodev.core.shell import DEFAULT, Shell

NAME = re.compile(r"\w[\w+-]*(?:\.[\w+-]+)*", re.ASCII)


def read_shells(value: Any) -> dict[str, Declared]:
    if not isinstance(value, Mapping):
        raise ValueError("tables that are each named for a shell, such as [shells.api]")
    shells = {name: _shell(name, entry) for name, entry in value.items()}
    for name, shell in shells.items():
        first = next(other for other, each in shells.items() if each.folder == shell.folder)
        if shell.folder and first != name:
            raise EntryError(f"{name}.folder", shell.folder, f"another folder than that of the shell {first}")
    return shells


def table(document: Any, shell: Shell) -> Any:
    """A shell's table in a document of tomlkit's, which is made if there is none."""
    import tomlkit

    shells = document.setdefault("shells", tomlkit.table(is_super_table=True))
    inline = isinstance(shells, tomlkit.items.InlineTable)
    entry = shells.setdefault(shell.name, tomlkit.inline_table() if inline else tomlkit.table())
    if shell.folder:
        entry.setdefault("folder", shell.folder)
    return entry


def _shell(name: str, entry: Any) -> Declared:
    if not NAME.fullmatch(name):
        raise EntryError(name, name, "a name of letters, digits, _ and -")
    if not isinstance(entry, Mapping) or set(entry) - {"folder", "packages", "without"}:
        raise EntryError(name, entry, "a table with any of folder, packages and without")
    lists = {key: entry.get(key, []) for key in ("packages", "without")}
    for key, words in lists.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise EntryError(f"{name}.{key}", words, "a list of strings")
    folder = posixpath.normpath(given) if isinstance(given := entry.get("folder", "."), str) else "/"
    if folder.split("/")[0] in ("", "..") or not folder.isprintable():
        raise EntryError(f"{name}.folder", given, "a folder inside the project, such as services/api")
    if name == DEFAULT and folder != ".":
        raise EntryError(f"{name}.folder", given, "left out, since the default shell is for the top of the project")
    return Declared("" if folder == "." else folder, tuple(lists["packages"]), tuple(lists["without"]))
