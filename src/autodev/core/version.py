"""Version numbers, and the sets of them that a project accepts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

Version = tuple[int, ...]
Row = TypeVar("Row")


def parse_version(text: str) -> Version:
    """The leading numbers of `v20.11.1-rc1` or `8u412`; empty when there are none."""
    match = re.match(r"\s*[vV]?(\d{1,18}(?:\.\d{1,18})*)", text, re.ASCII)
    return tuple(int(part) for part in match[1].split(".")) if match else ()


def show_version(version: Version) -> str:
    return ".".join(map(str, version))


def following(version: Version) -> Version:
    """The first version that does not begin with this one: 3.12 gives 3.13."""
    return (*version[:-1], version[-1] + 1)


def row_for(rows: Mapping[str, Row], version: str) -> Row:
    """Of rows that each hold from their key's version until the next one listed. The first key is "0"."""
    reached = (first for first in rows if Span(parse_version(first)).holds(parse_version(version)))
    return rows[max(reached, key=parse_version)]


def _padded(version: Version) -> Version:
    return version + (0,) * (6 - len(version))


@dataclass(frozen=True)
class Span:
    """The versions from `low`, included, up to `high`, excluded. An empty bound is no bound."""

    low: Version = ()
    high: Version = ()

    def holds(self, version: Version) -> bool:
        return _padded(self.low) <= _padded(version) and (not self.high or _padded(version) < _padded(self.high))

    def overlap(self, other: Span) -> Span | None:
        low = max(self.low, other.low, key=_padded)
        span = Span(low, min((high for high in (self.high, other.high) if high), key=_padded, default=()))
        return span if span.holds(low) else None


@dataclass(frozen=True)
class Constraint:
    """Acceptable versions: any of `spans`. `pin` is set when the project names one version rather than a range."""

    spans: tuple[Span, ...]
    text: str
    pin: Version = ()
    implied: bool = False  # the ceiling is a dependency's, and not the project's own

    @staticmethod
    def pinned(text: str) -> Constraint | None:
        version = parse_version(text)
        return Constraint((Span(version, following(version)),), show_version(version), version) if version else None

    @staticmethod
    def exactly(text: str) -> Constraint | None:
        """Unlike a pin, it is not met by the rest of its release line."""
        pinned = Constraint.pinned(text)
        return pinned and Constraint(pinned.spans, pinned.text)

    @staticmethod
    def floor(text: str) -> Constraint | None:
        version = parse_version(text)
        return Constraint((Span(version),), f">={show_version(version)}") if version else None

    def allows(self, version: str) -> bool:
        return any(span.holds(parse_version(version)) for span in self.spans)

    def on_line(self, width: int) -> Constraint:
        """A pin, widened to its release line of `width` numbers: Node 20.11.1 is met by any Node 20."""
        line = self.pin[:width]
        return Constraint((Span(line, following(line)),), self.text, self.pin) if line else self

    def both(self, other: Constraint) -> Constraint | None:
        """The versions that meet both, or None when they conflict."""
        spans = tuple(span for a in self.spans for b in other.spans if (span := a.overlap(b)))
        pinned = self if self.pin else other
        same = next((each.text for each in (self, other) if each.spans == spans), None)
        text = pinned.text if pinned.pin else same or f"{self.text} and {other.text}"
        return Constraint(spans, text, pinned.pin) if spans else None
