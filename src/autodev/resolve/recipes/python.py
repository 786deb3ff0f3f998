"""What makes a Python project's installer work on the shell's own Python: a virtual environment, and variables.

nixpkgs' Python has no pip, and Poetry, PDM, Pipenv and Hatch each prefer the Python that they run on. All of them
take a `.venv` that is already there, so the hook makes one.
"""

import posixpath
import re
import textwrap

from autodev.core.need import Need, Weight
from autodev.core.notice import Notice
from autodev.flake import hook
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.wants import loose_module

MANIFEST = re.compile(
    r"(?:.*/)?(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|uv\.toml|(?:uv|poetry|pdm)\.lock)|.*[Rr]equirement.*\.(?:txt|in)"
)
SOURCE = (".py", ".ipynb")
# These keep an environment beside each project's manifest. The lines lead them to another, where that is the user's.
INSTALLERS = {
    "uv": "export UV_PROJECT_ENVIRONMENT=$venv",
    "pdm": "export PDM_PYTHON=$venv/bin/python",
    "poetry": "",
    "pipenv": "",
}
VARIABLES = {
    # A downloaded Python cannot start on NixOS.
    "uv": {"UV_PYTHON_DOWNLOADS": '"never"', "UV_PYTHON_PREFERENCE": '"only-system"'},
    # Its default, virtualenv, is found only through PYTHONPATH.
    "pdm": {"PDM_VENV_BACKEND": '"venv"'},
    # It would remark on the active environment at every command.
    "pipenv": {"PIPENV_VERBOSITY": '"-1"'},
}
CONDA = ("pixi", "micromamba")

FIND_PYTHON = 'python=$(realpath "$(type -P python3)")'
IS_FOREIGN = "if [[ -e $venv && ! -e $venv/.made-for && ! $venv/bin/python -ef $python ]]; then"
# The mark is there from the start and filled at the end, so an attempt that was cut short is made again.
MAKE = """\
if [[ ! -e $venv || -e $venv/.made-for && $(<"$venv/.made-for") != "$python $venv" ]]; then
  [[ ! -e $venv ]] || echo "$venv is out of date, and is made again. Install your packages anew." >&2
  rm -rf "$venv" && {folder} && touch "$venv/.made-for"
  "$python" -m venv {options}"$venv" && echo "$python $venv" >"$venv/.made-for"
fi"""


def apply(draft: Draft) -> None:
    if not (python := draft.tool("python3")):
        return
    for name, variables in VARIABLES.items():
        if draft.tool(name) and not (name == "uv" and python.shortfall):
            draft.shell.env |= variables
    places = folders(draft, python)
    own = places or any(_is_source(need) or need.evidence.weight is Weight.USER for need in python.want.required)
    loose = [(pick, held) for pick in draft.picks.values() if (held := loose_module(pick.want))]
    bundled = [(pick, found[0]) for pick, name in loose if (found := _in_bundle(draft, name))]
    for pick, module in bundled:
        if not module.startswith("pkgs.python3."):
            pick.write(module)  # or a second Python would come with it
    # Any other is found through PYTHONPATH alone.
    if own and len(bundled) == len(loose):
        draft.shell.hook.append("unset PYTHONPATH")
    if places:
        lines = _one(draft, places[0]) if len(places) == 1 else _several(draft, places)
        # Hatch's own environments lie inside this one, so that they are made again with it.
        lines += ["export HATCH_PYTHON=$python HATCH_DATA_DIR=$venv/hatch"] if _uses(draft, "hatch") else []
        draft.shell.hook.append("\n".join(lines))
        draft.notes += [Notice("python.several", first=posixpath.join(places[0], ".venv"))] * (len(places) > 1)


def folders(draft: Draft, python: Pick) -> list[str]:
    """The folders that get a `.venv`, from the shell's own and shallowest first. pip's is at the top."""
    # Where nixpkgs lacks the version, uv is left to fetch it.
    if any(_uses(draft, name) for name in CONDA) or (python.shortfall and _uses(draft, "uv")):
        return []
    managed = {folder for name in INSTALLERS for folder in _manifests(draft, draft.tool(name))}
    apart = [f for f in _manifests(draft, python) if not any(not m or f"{f}/".startswith(f"{m}/") for m in managed)]
    by_pip = apart or (not managed and is_scripts_with_pip(python))
    return sorted(managed | ({""} if by_pip else set()), key=lambda folder: (bool(folder), folder.count("/"), folder))


def is_scripts_with_pip(python: Pick) -> bool:
    """Whether the project has no manifest, and its docs or tasks call pip."""
    return any(map(_is_source, python.want.required)) and not {"pip", "pip3"}.isdisjoint(python.want.values("runs"))


def _is_source(need: Need) -> bool:
    return need.evidence.file.endswith(SOURCE)


def _manifests(draft: Draft, pick: Pick | None) -> list[str]:
    """The folders of the manifests that ask for a tool. One above the shell's own folder counts as that."""
    top = f"{draft.shell.folder}/" if draft.shell.folder else ""
    files = (need.evidence.file for need in (pick.want.required if pick else ()))
    found = filter(MANIFEST.fullmatch, files)
    return [posixpath.dirname(file.removeprefix(top)) if file.startswith(top) else "" for file in found]


def _uses(draft: Draft, name: str) -> bool:
    """Whether the project itself works with this tool."""
    pick = draft.tool(name)
    return pick is not None and any(need.evidence.weight is not Weight.USER for need in pick.want.required)


def _in_bundle(draft: Draft, module: str) -> re.Match[str] | None:
    """The module as the shell's Python names it, if that has it."""
    return re.search(rf"[\w.-]+\.pkgs\.{re.escape(module)}(?=\s)", draft.shell.bindings.get("python", ""))


def _path(folder: str) -> str:
    return hook.in_project(posixpath.join(folder, ".venv"))


def _make(options: str = "") -> str:
    return MAKE.format(folder=hook.make_folder("$venv"), options=options)


def _one(draft: Draft, folder: str) -> list[str]:
    return [
        "# A virtual environment on this Python. One that you made yourself is never changed.",
        f"venv={_path(folder)} {FIND_PYTHON}",
        IS_FOREIGN,
        '  echo "$venv is on another Python, so this shell uses $venv-nix. Delete it to have just one." >&2',
        "  venv+=-nix",
        *(f"  {line}" for name, line in INSTALLERS.items() if line and _uses(draft, name)),
        "fi",
        _make(),
        "export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH",
    ]


def _several(draft: Draft, places: list[str]) -> list[str]:
    """None is made the active one, which every installer would prefer to its own. The first is on PATH."""
    # Putting pip into an environment takes seconds, and uv has no use for it.
    only_uv = set(places) <= set(_manifests(draft, draft.tool("uv")))
    return [
        "# A virtual environment on this Python for each project. One that you made yourself is never changed.",
        FIND_PYTHON,
        f"for venv in {' '.join(map(_path, reversed(places)))}; do",
        f"  {IS_FOREIGN}",
        '    echo "$venv is on another Python. Delete it and enter again to have one on this shell\'s." >&2',
        "  fi",
        textwrap.indent(_make("--without-pip " * only_uv), "  "),
        "done",
        "unset VIRTUAL_ENV",
        "[[ ! $venv/bin/python -ef $python ]] || export PATH=$venv/bin:$PATH",
    ]
