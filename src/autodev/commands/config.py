"""Settings from their four sources: flags, then `AUTODEV_*` variables, the project's file and the user's file."""

import codecs
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autodev.commands import environment_keys, project_keys, shell_keys
from autodev.core.environment import as_template
from autodev.core.errors import InputError
from autodev.core.need import PROJECT_FILE as PROJECT_FILE
from autodev.core.need import Naming, Need
from autodev.core.settings import Declared, Settings
from autodev.core.shell import SYSTEMS, Shell
from autodev.core.step import Step
from autodev.project import formats
from autodev.project.decoding import decode
from autodev.resolve.names import program
from autodev.system.storage import user_folder

FORMAT = 1
MAX_BYTES = 1 << 20
# The last release of nixpkgs that has this system.
INTEL_MAC, INTEL_MAC_NIXPKGS = "x86_64-darwin", "github:NixOS/nixpkgs/nixos-26.05"
RELEASE = re.compile(r"(nixos-|nixpkgs-)?((?:\d\d\.\d\d|unstable)(?:-small|-darwin)?)", re.ASCII)


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a string that is not empty")
    return value.strip()


def _reference(value: Any) -> str:
    """`25.05`, `unstable` and `nixos-25.05` are branches, which Nix would take for names in its registry."""
    text = _text(value)
    if match := RELEASE.fullmatch(text):
        return f"github:NixOS/nixpkgs/{match[1] or 'nixos-'}{match[2]}"
    if not re.fullmatch(r"[a-z+]+:\S.*|[./].*|nixpkgs(/\S+)?", text):
        raise ValueError("a release such as 26.05, or a flake reference such as github:NixOS/nixpkgs/nixos-unstable")
    return text


def _texts(value: Any) -> tuple[str, ...]:
    items = value.split() if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("a list of strings")
    return tuple(items)


def _systems(value: Any) -> tuple[str, ...]:
    systems = tuple(dict.fromkeys(_texts(value)))
    if not systems or not set(systems) <= {*SYSTEMS, INTEL_MAC}:
        raise ValueError(f"some of {', '.join(SYSTEMS)} and {INTEL_MAC}")
    return systems


def _switch(value: Any) -> bool:
    known = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
    if str(value).lower() not in known:
        raise ValueError("true or false")
    return known[str(value).lower()]


def _number(least: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if not text.isascii() or not text.isdigit() or int(text) < least:
            raise ValueError(f"a whole number from {least} up")
        return int(text)

    return read


def _one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if str(value) not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return str(value)

    return read


def _inputs(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, Mapping) else [item.partition("=")[::2] for item in _texts(value)]
    if not all(name and ref and isinstance(ref, str) for name, ref in pairs):
        raise ValueError("pairs such as nixpkgs=path:../nixpkgs")
    return dict(pairs)


def _prices(value: Any) -> dict[str, tuple[float, float]]:
    try:
        return {name: (float(sent), float(received)) for name, (sent, received) in value.items()}
    except (AttributeError, TypeError, ValueError):
        raise ValueError('a table such as { "openai:NAME" = [1.25, 10] }, in dollars a million tokens') from None


# Each key of a file, which is also a variable in upper case: its field of Settings, and how it is read.
KEYS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "packages": ("with_packages", _texts),
    "without": ("without_packages", _texts),
    "exclude": ("exclude", _texts),
    "systems": ("systems", _systems),
    "editor_tools": ("editor_tools", _switch),
    "older_releases": ("older_releases", _switch),
    "model": ("models", _texts),
    "prompt": ("prompt", _text),
    "depth": ("depth", _number(0)),
    "attempts": ("attempts", _number(1)),
    "context": ("context", _number(512)),
    "timeout": ("timeout", _number(1)),
    "prices": ("prices", _prices),
    "repair": ("repair", _one_of("full", "model", "none")),
    "verify": ("verify", _one_of("none", "check", "enter")),
    "step_timeout": ("step_timeout", _number(1)),
    "pass_variables": ("pass_variables", _texts),
    "pass_files": ("pass_files", _texts),
    "nixpkgs": ("nixpkgs", _reference),
    "override_inputs": ("override_inputs", _inputs),
    "allow_unfree": ("allow_unfree", _switch),
    "allow_insecure": ("allow_insecure", _switch),
    "strict": ("strict", _switch),
    "direnv": ("direnv", _switch),
    "git_add": ("git_add", _switch),
}
# Only a project's file has these.
TABLES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "workflow": ("workflow", project_keys.read_workflow),
    "needs": ("needs", project_keys.read_needs),
    "shells": ("shells", shell_keys.read_shells),
    "env": ("needs", environment_keys.read_env),
    "hook": ("needs", environment_keys.read_hook),
    "services": ("needs", environment_keys.read_services),
    "moved": ("moved", environment_keys.read_moved),
}
# A project may be a stranger's, so its file cannot name a model or an endpoint, nor give consent to its own workflow.
PROJECT_KEYS = ("packages", "without", "exclude", "systems", "editor_tools", "older_releases", "nixpkgs", *TABLES)


def load(root: Path, **flags: Any) -> Settings:
    """`flags` are fields of Settings. None and empty lists are unset."""
    variables = {key: value for key in KEYS if (value := os.environ.get(f"AUTODEV_{key.upper()}"))}
    given = {name: value for name, value in flags.items() if value not in (None, [], (), {})}
    keys = {name: key for key, (name, _) in KEYS.items()}
    layers = [
        _from_file(user_folder("config") / "config.toml", KEYS),
        _from_file(root / PROJECT_FILE, PROJECT_KEYS, inside=root),
        _read(variables, lambda key: f"AUTODEV_{key.upper()}"),
        _read(
            {keys[name]: value for name, value in given.items() if name in keys},
            lambda key: f"--{key.replace('_', '-')}",
        )
        | {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
            if name not in keys
        },
    ]
    settings = Settings()
    for layer in layers:
        settings = _layered(settings, layer)
    gone = [need for path, needs in settings.moved.items() if not os.path.lexists(root / path) for need in needs]
    settings = replace(settings, needs=(*gone, *settings.needs))
    if not all(command.strip() for command in settings.run):
        raise InputError("--run was given an empty command, which would prove nothing. Give one such as 'make test'.")
    if settings.with_packages and settings.without_packages:
        _refuse_contradiction(settings)
    if (settings.run or settings.prove) and settings.verify == "none":
        entering = "Proving" if settings.prove else "--run"
        raise InputError(f"{entering} enters the shell, which --verify none rules out. Drop one of them.")
    if settings.isolate and not settings.prove:
        raise InputError("--isolate is for the steps of --prove. Add that, or drop it.")
    if sys.platform == "darwin" and platform.machine() == "x86_64" and settings.systems == SYSTEMS:
        settings = replace(settings, systems=(*SYSTEMS, INTEL_MAC))
    if INTEL_MAC in settings.systems and not settings.nixpkgs:
        settings = replace(settings, nixpkgs=INTEL_MAC_NIXPKGS)
    return settings


def _refuse_contradiction(settings: Settings) -> None:
    """A stronger source has settled any between two sources, so this one lies within a source."""
    if both := [word for word in settings.with_packages if word in settings.without_packages]:
        raise InputError(f"{both[0]} is both asked for and left out. Drop one of them, in the flags or {PROJECT_FILE}.")


def release_in(url: str) -> str | None:
    """The short name that stands for a branch of nixpkgs, such as 26.05."""
    branch = url.removeprefix("github:NixOS/nixpkgs/")
    return branch.removeprefix("nixos-") if RELEASE.fullmatch(branch) and _reference(branch) == url else None


def with_recorded(
    root: Path,
    add: Iterable[str] = (),
    remove: Iterable[str] = (),
    needs: Iterable[Need] = (),
    nixpkgs: str | None = None,
    shell: Shell | None = None,
    moved: Mapping[str, Sequence[Need]] | None = None,
    steps: Iterable[Step] = (),
) -> str:
    """The text of the project's file with these choices and needs. Its comments, layout and line ends are kept.

    With `shell`, the choices are that shell's own.
    """
    import tomlkit

    path = root / PROJECT_FILE
    before = _layered(Settings(), _from_file(path, PROJECT_KEYS, inside=root))
    document = tomlkit.parse(_content(path, root))
    document.setdefault("version", FORMAT)
    table: Any = document
    if shell and (add or remove):
        own = before.shells.get(shell.name, Declared())
        before, table = (
            Settings(with_packages=own.packages, without_packages=own.without),
            shell_keys.table(document, shell),
        )
    after = with_choices(before, add, remove)
    for key in ("packages", "without"):
        values = getattr(after, KEYS[key][0])
        if values != getattr(before, KEYS[key][0]):
            if not isinstance(table.get(key), list):
                table[key] = []
            listed = table[key]
            for value in [value for value in listed if value not in values]:
                listed.remove(value)
            listed.extend([value for value in values if value not in listed])
    if nixpkgs and (release := release_in(nixpkgs)):
        document["nixpkgs"] = release
    elif nixpkgs:
        document.pop("nixpkgs", None)
    for need in needs:
        _record(document, need)
    for step in steps:
        project_keys.record_step(document, step)
    for name, stated in (moved or {}).items():
        document.setdefault("moved", tomlkit.table(is_super_table=True))[name] = environment_keys.moved_table(stated)
    start = path.read_bytes()[:MAX_BYTES] if path.is_file() else b""
    text = tomlkit.dumps(document).replace("\r\n", "\n")
    return "\ufeff" * start.startswith(codecs.BOM_UTF8) + (text.replace("\n", "\r\n") if b"\r" in start else text)


def _record(document: Any, need: Need) -> None:
    import tomlkit

    if need.naming is not Naming.VARIABLE:
        document.setdefault("needs", tomlkit.aot()).append(project_keys.entry_of(need))
        return
    variables = document.setdefault("env", tomlkit.table())
    variables[need.name] = as_template(need.options)
    if not isinstance(variables, tomlkit.items.InlineTable):
        variables[need.name].comment(f"chosen by {need.evidence.author}, for a step that failed without it")


def with_choices(settings: Settings, add: Iterable[str] = (), remove: Iterable[str] = ()) -> Settings:
    """The settings as they will be once these choices are recorded."""
    return _layered(settings, {"with_packages": tuple(add), "without_packages": tuple(remove)})


def _layered(settings: Settings, layer: Mapping[str, Any]) -> Settings:
    """Packages, exclusions and overrides add up; a later word on the same package replaces the earlier one."""
    added, removed = layer.get("with_packages", ()), layer.get("without_packages", ())
    named = {program(text) for text in (*added, *removed)} if settings.with_packages + settings.without_packages else ()

    def kept(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(text for text in texts if not named or program(text) not in named)

    summed = {
        "with_packages": kept(settings.with_packages) + added,
        "without_packages": kept(settings.without_packages) + removed,
        "exclude": settings.exclude + layer.get("exclude", ()),
        "override_inputs": {**settings.override_inputs, **layer.get("override_inputs", {})},
    }
    return replace(settings, **{**layer, **summed})


def _content(path: Path, inside: Path | None) -> str:
    try:
        if not os.path.lexists(path):
            return ""
        if not path.is_file() or (inside and not path.resolve().is_relative_to(inside.resolve())):
            raise InputError(f"{path} is not a plain file in its folder. Replace it with one, or remove it.")
        text = decode(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if text is None:
        raise InputError(f"{path} is not a text file of at most 1 MB. Fix or remove it.")
    return text


def _from_file(path: Path, allowed: Iterable[str], inside: Path | None = None) -> dict[str, Any]:
    try:
        values = {key.replace("-", "_"): value for key, value in formats.parse_toml(_content(path, inside)).items()}
    except formats.FormatError as error:
        raise InputError(f"{path}:{error.line or 1} is not valid TOML ({error}). Fix or remove it.") from error
    if (version := values.pop("version", FORMAT)) != FORMAT:
        raise InputError(f"{path} has format version {version!r}, and this autodev reads {FORMAT}. Upgrade autodev.")
    for key in values.keys() - set(allowed):
        if key in KEYS:
            raise InputError(
                f"{path} sets {key}, which a project's file may not. "
                f"Use a flag, or {user_folder('config') / 'config.toml'}."
            )
        raise InputError(f"{path} has an unknown key, {key!r}. The keys are {', '.join(allowed)}.")
    if not (inside and "nixpkgs" in values):
        return _read(values, lambda key: f"{key} in {path}")
    if not (isinstance(release := values["nixpkgs"], str) and RELEASE.fullmatch(release)):
        raise InputError(
            f'nixpkgs in {path} is {release!r}, but must be a release in quotes, such as "26.05", or "unstable". '
            "For an address, which a project's file may not name, use --nixpkgs."
        )
    return _read(values, lambda key: f"{key} in {path}") | {"project_nixpkgs": _reference(release)}


def _read(values: Mapping[str, Any], place: Callable[[str], str]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in values.items():
        name, read = (KEYS | TABLES)[key]
        try:
            result[name] = result[name] + read(value) if name in result else read(value)
        except environment_keys.EntryError as error:
            raise InputError(
                f"{place(f'{key}.{error.key}'.rstrip('.'))} is {error.value!r}, but must be {error}."
            ) from error
        except ValueError as error:
            raise InputError(f"{place(key)} is {value!r}, but must be {error}.") from error
    return result
