"""Looking into parsed data whose shape cannot be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Data:
    """A value of any shape. Asking for what is not there gives an empty answer: `data["a"]["b"].text`."""

    value: object = None

    def __getitem__(self, key: str) -> Data:
        return Data(self.value.get(key) if isinstance(self.value, dict) else None)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict | list) and key in self.value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __iter__(self) -> Iterator[Data]:
        """The elements of a list; any other value counts as a list of one."""
        return map(Data, self.value if isinstance(self.value, list) else [self.value] if self.value else [])

    @property
    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        if isinstance(self.value, int) and self.value.bit_length() > 1000:
            return ""  # TOML can spell a number in hexadecimal that Python refuses to print
        return str(self.value) if isinstance(self.value, str | int | float) else ""

    @property
    def texts(self) -> list[str]:
        return [text for item in self if (text := item.text)]

    @property
    def entries(self) -> dict[str, Data]:
        return {key: Data(value) for key, value in self.value.items()} if isinstance(self.value, dict) else {}
