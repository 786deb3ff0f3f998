"""The keys of autodev.toml that say what the shell sets and runs: `env`, `hook`, `services` and `moved`."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from autodev.commands import project_keys
from autodev.core import environment
from autodev.core.environment import Value
from autodev.core.need import PROJECT_FILE, Evidence, Naming, Need, Weight
from autodev.core.service import Detail
from autodev.core.version import Constraint

OWN = Evidence(PROJECT_FILE, None, "asks for it", Weight.USER, "user")
SERVICE_KEYS = {
    "port": Detail.PORT,
    "user": Detail.USER,
    "password": Detail.PASSWORD,
    "databases": Detail.DATABASE,
    "extensions": Detail.EXTENSION,
}


class EntryError(ValueError):
    """One entry of a table is wrong. `str` says what it must be."""

    def __init__(self, key: str, value: object, expected: str) -> None:
        super().__init__(expected)
        self.key, self.value = key, value


def read_env(table: Any, evidence: Evidence = OWN) -> tuple[Need, ...]:
    if not isinstance(table, Mapping):
        raise ValueError('a table of variables, such as APP_MODE = "dev" under [env]')
    needs = []
    for name, value in table.items():
        if not environment.NAME.fullmatch(name) or name in environment.READ_ONLY:
            raise EntryError(
                name, value, "named with letters, digits and _, and not like one that bash keeps, such as UID"
            )
        try:
            text = str(value).lower() if isinstance(value, int) else value
            needs.append(environment.variable(name, _value(text), evidence))
        except ValueError as error:
            raise EntryError(name, value, str(error)) from None
    return tuple(needs)


def read_hook(script: Any, evidence: Evidence = OWN) -> tuple[Need, ...]:
    if isinstance(script, list) and all(isinstance(line, str) for line in script):
        script = "\n".join(script)
    value = _value(script, strip=True)
    return (environment.hook(value, evidence),) if value else ()


def _value(value: Any, *, strip: bool = False) -> Value:
    is_template = isinstance(value, Mapping) and value.keys() == {"template"}
    text = value["template"] if is_template else value
    if not isinstance(text, str):
        raise ValueError('text in quotes, or a table such as { template = "{{root}}/data" }')
    text = textwrap.dedent(text).strip() if strip else text
    if environment.UNPRINTABLE.search(text):
        raise ValueError("text with no control characters but tabs and line ends")
    return environment.from_template(text) if is_template else environment.joined(text)


def read_services(value: Any) -> tuple[Need, ...]:
    """A list of names, or a table for each."""
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        parts = [word.partition("@") for word in value]
        value = {name: {"version": version} if at else {} for name, at, version in parts}
    if not isinstance(value, Mapping):
        raise ValueError('a list such as ["postgresql@16", "redis"], or tables such as [services.postgresql]')
    return tuple(_service(name, {} if entry is True else entry) for name, entry in value.items())


def _service(name: str, entry: Any) -> Need:
    from autodev.detect.scripts.programs import services

    if not (service := services("names").get(name)):
        raise EntryError("", name, f"among {', '.join(dict.fromkeys(services('names').values()))}")
    if not isinstance(entry, Mapping) or entry.keys() - {"version", *SERVICE_KEYS}:
        raise EntryError(name, entry, f"a table with some of version, {', '.join(SERVICE_KEYS)}")
    written = entry.get("version")
    version = Constraint.pinned(str(written)) if type(written) in (str, int) else None
    if "version" in entry and not version:
        raise EntryError(f"{name}.version", written, 'a release such as "16"')
    options = [
        (detail, text)
        for key, detail in SERVICE_KEYS.items()
        if key in entry
        for text in _details(name, key, entry[key])
    ]
    return Need(Naming.SERVICE, service, OWN, version, options=tuple(options))


def _details(name: str, key: str, value: Any) -> list[str]:
    if key == "port":
        if type(value) is not int or not 0 < value < 1 << 16:
            raise EntryError(f"{name}.port", value, "a number from 1 to 65535")
        return [str(value)]
    texts = value if isinstance(value, list) and key.endswith("s") else [value]
    shape = r"[ -~]+" if key == "password" else r"[\w.-]+"
    if not all(isinstance(text, str) and re.fullmatch(shape, text) for text in texts):
        expected = "text in quotes" if key == "password" else "names in quotes, of letters, digits, and any of _.-"
        raise EntryError(f"{name}.{key}", value, expected)
    return texts


def read_moved(value: Any) -> dict[str, tuple[Need, ...]]:
    """What `moved_table` wrote, by the file that it was carried from."""
    if not isinstance(value, Mapping) or not all(isinstance(entry, Mapping) for entry in value.values()):
        raise ValueError('tables such as [moved."devbox.json"], as `autodev generate` writes them')
    moved = {}
    for path, entry in value.items():
        if entry.keys() - {"needs", "env", "hook"} or environment.UNPRINTABLE.search(path):
            raise EntryError(path, list(entry), "a table with some of needs, env and hook")
        evidence = Evidence(PROJECT_FILE, None, f"keeps it from {path}")
        try:
            needs = project_keys.read_carried(entry.get("needs", []), evidence)
            moved[path] = (
                *needs,
                *read_env(entry.get("env", {}), evidence),
                *read_hook(entry.get("hook", ""), evidence),
            )
        except EntryError as error:
            raise EntryError(f"{path}.env.{error.key}", error.value, str(error)) from None
    return moved


def moved_table(needs: Sequence[Need]) -> Any:
    """The table that keeps what one file states."""
    import tomlkit

    def written(need: Need) -> Any:
        text = environment.as_template(need.options)
        string = tomlkit.string(f"{text}\n", multiline=True) if need.naming is Naming.HOOK else text
        if environment.is_text(need.options):
            return string
        (table := tomlkit.inline_table())["template"] = string
        return table

    table, listing = tomlkit.table(), tomlkit.array().multiline(multiline=True)
    table.add(tomlkit.comment("This counts once that file is gone. Until then, `autodev generate` renews it."))
    entries = [project_keys.carried_entry(need) for need in needs if not environment.is_setting(need)]
    for fields in (fields for index, fields in enumerate(entries) if fields not in entries[:index]):
        (entry := tomlkit.inline_table()).update(fields)
        listing.append(entry)
    hooks = {need.name: written(need) for need in needs if need.naming is Naming.HOOK}
    variables = {need.name: written(need) for need in needs if need.naming is Naming.VARIABLE}
    table.update({key: value for key, value in {"needs": listing, **hooks, "env": variables}.items() if value})
    return table
