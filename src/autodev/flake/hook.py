"""A shell's hook: how it finds the project, and the folders that it makes there.

An entry of `Shell.hook` is one line or several, as they stand between `''`s, and is added to a flake or taken out
whole. It may name `$PROJECT_ROOT`: the lines that set this are written ahead of the entries whenever one does.
"""

import re
from collections.abc import Sequence

from autodev.core.shell import Shell
from autodev.flake.text import in_script

ROOT = "PROJECT_ROOT"
# The first and last lines of the one entry that holds the project's own variables and hook.
OWN_START, OWN_END = "# The project's own settings", "# End of the project's own settings"
# Nix tells a hook nothing of where its flake lies. Whoever enters from outside the project can, with this variable.
GIVEN_ROOT = "DEV_SHELL_ROOT"
_FOLDER = re.compile(rf'export (\w+)="\${ROOT}/([\w.-]+)"\n')
_ISOLATES_PYTHON = re.compile(r"^unset PYTHONPATH$|-m venv .*\.made-for", re.MULTILINE)
_GIVES_MODULES = re.compile(r"python\d*(?:Packages|\.pkgs|\.withPackages)(?:\.[\w-]+)?|extraLibs|PYTHONPATH ?=")


def entries(shell: Shell) -> list[str]:
    """The whole hook."""
    return [root(shell)] * any(map(uses_root, shell.hook)) + shell.hook


def own(lines: Sequence[str]) -> str:
    """The entry for the project's own lines. It counts them, so that one which a person has added can be told."""
    count = sum(each.count("\n") + 1 for each in lines)
    return "\n".join([OWN_START, *lines, f"{OWN_END} ({count} line{'s' * (count != 1)})"])


def uses_root(text: str) -> bool:
    return re.search(rf"\$\{{?{ROOT}\b", text) is not None


def root(shell: Shell) -> str:
    """Sets `$PROJECT_ROOT`, from the nearest folder with a flake.nix, or else from the current one."""
    below = _quoted(f"/{shell.folder}" if shell.folder else "")
    return (
        "root=$(pwd -P); while [[ $root && ! -f $root/flake.nix ]]; do root=''${root%/*}; done\n"
        f"""[[ $root''${{{GIVEN_ROOT}-}} ]] || echo "No flake.nix here or above, so the shell keeps its files here. """
        f'Set {GIVEN_ROOT} to move them." >&2\n'
        f"""export {ROOT}=$(realpath -m "''${{{GIVEN_ROOT}:-''${{root:-.}}}}{below}")"""
    )


def top(shell: Shell) -> str:
    """What stands in `${...}` for the flake's folder. In a part's shell, `$PROJECT_ROOT` is the part's."""
    return ROOT + f"%{'/*' * len(shell.folder.split('/'))}" * bool(shell.folder)


def in_project(path: str) -> str:
    """One word of bash for a path below `$PROJECT_ROOT`."""
    return f'"${ROOT}/{_quoted(path)}"'


def _quoted(path: str) -> str:
    return in_script(re.sub(r'[\\"$`]', r"\\\g<0>", path))


def make_folder(path: str) -> str:
    """A command that makes a folder which git ignores. `path` stands in double quotes, and is most often a variable."""
    return f"""mkdir -p "{path}" && echo '*' >"{path}/.gitignore\""""


def folder(variable: str, name: str) -> str:
    """An entry that makes such a folder in the project, and exports its path."""
    return f"export {variable}={in_project(name)}\n" + make_folder(f"${variable}")


def spellings(entry: str) -> list[str]:
    """An entry, and the lines that earlier versions wrote in its place."""
    found = _FOLDER.match(entry)
    return [entry, f'export {found[1]}="$PWD/{found[2]}"', f'mkdir -p "${found[1]}"'] if found else [entry]


def would_hide_modules(entry: str, flake: str, planned: str) -> bool:
    """Whether an entry would keep Python from modules that a flake gives it in a way that the planned one does not."""
    own = set(_GIVES_MODULES.findall(flake)) - set(_GIVES_MODULES.findall(planned))
    return bool(own and _ISOLATES_PYTHON.search(entry))


def summary(entry: str) -> str:
    """One line that stands for an entry in a message."""
    first, *rest = entry.split("\n")
    return f"{first} ..." if rest else first
