"""The keys of autodev.toml that say what the shell sets and runs: `env`, `hook` and `services`."""

from collections.abc import Mapping
from typing import Any

from autodev.core import environment
from autodev.core.environment import Value
from autodev.core.need import PROJECT_FILE, Evidence, Need, Weight

OWN = Evidence(PROJECT_FILE, None, "asks for it", Weight.USER, "user")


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
    value = _value(script)
    return (environment.hook(value, evidence),) if environment.as_template(value).strip() else ()


def _value(value: Any) -> Value:
    is_template = isinstance(value, Mapping) and value.keys() == {"template"}
    text = value["template"] if is_template else value
    if not isinstance(text, str):
        raise ValueError('text in quotes, or a table such as { template = "{{root}}/data" }')
    if environment.UNPRINTABLE.search(text):
        raise ValueError("text with no control characters but tabs and line ends")
    return environment.from_template(text) if is_template else environment.joined(text)
