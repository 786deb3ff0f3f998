"""What "it", "the other database" and "what I just added" point at."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from autodev.chat import vocabulary
from autodev.chat.facts import Facts
from autodev.chat.history import Turn
from autodev.chat.things import Pointer, Thing
from autodev.chat.vocabulary import key

RECENT_TURNS = 6
RECENT_CLAUSES = 12


@dataclass(frozen=True)
class Referents:
    """The packages meant, or, where `unclear`, those to choose from."""

    names: list[str]
    unclear: bool = False


@dataclass
class Context:
    facts: Facts
    turns: Sequence[Turn]
    # The packages of this message's latest clauses.
    said: deque[list[str]] = field(default_factory=lambda: deque(maxlen=RECENT_CLAUSES))

    @property
    def groups(self) -> list[list[str]]:
        """What was talked about together, latest first."""
        earlier = [turn.subjects for turn in self.turns[-RECENT_TURNS:]]
        return [_distinct(group) for group in reversed([*earlier, *self.said]) if group]

    @property
    def latest(self) -> list[str]:
        return next(iter(self.groups), [])

    @property
    def changes(self) -> list[Turn]:
        """Those that still stand, latest first."""
        return [turn for turn in reversed(self.turns) if (turn.added or turn.removed) and not turn.undone]

    def added(self) -> list[list[str]]:
        """What each turn brought in that is still there, latest first. A change of version brings nothing in."""
        new = ([each for each in turn.added if key(each) not in map(key, turn.removed)] for turn in self.changes)
        return [held for group in new if (held := [each for each in group if self.facts.held(each)])]

    def removed(self) -> list[str]:
        gone = ([each for each in turn.removed if not self.facts.held(each)] for turn in self.changes)
        return next(filter(None, gone), [])

    def resolve(self, thing: Thing, adding: bool) -> Referents:
        pointer, latest = thing.pointer, self.latest
        if pointer is Pointer.NAME:
            return Referents([thing.name])
        if pointer is Pointer.VERSION or (pointer is Pointer.IT and thing.version):
            return self._having(thing.version, pointer is Pointer.IT)
        if pointer is Pointer.EVERYTHING:
            return Referents([] if adding else self.facts.attrs)
        if pointer is Pointer.PREVIOUS:
            return Referents(next((_distinct((*turn.added, *turn.removed)) for turn in self.changes), []))
        if pointer is Pointer.IT:
            return _one_of(latest)
        if pointer is Pointer.THEM:
            return Referents(latest if len(latest) > 1 else _distinct(chain(*self.groups[:2])))
        if pointer in (Pointer.ADDED, Pointer.ALL_ADDED):
            return Referents(_distinct(chain(*self.added()[: 1 if pointer is Pointer.ADDED else None])))
        if pointer is Pointer.REMOVED:
            return Referents(self.removed())
        if pointer in (Pointer.FIRST, Pointer.SECOND, Pointer.LAST, Pointer.BEFORE_LAST):
            in_order = [*chain(*reversed(self.added()))]
            row = latest if len(latest) > 1 and " add" not in thing.text else in_order or latest
            places = {Pointer.FIRST: row[:1], Pointer.SECOND: row[1:2], Pointer.LAST: row[-1:]}
            return Referents(places.get(pointer, row[-2:-1]))
        return self._other(thing, adding) if pointer is Pointer.OTHER else self._of_a_kind(thing, adding)

    def _having(self, version: str, pointed: bool) -> Referents:
        """The tool that a bare version is for: the one just talked about, or the only one that has such a version."""

        def has(word: str) -> bool:
            wanted = f"{version.removeprefix('>=')}."
            return any(wanted.startswith(f"{line}.") for line in vocabulary.release_lines(word))

        latest = self.latest
        if len(latest) == 1 and (vocabulary.is_versioned(latest[0]) or (pointed and has(latest[0]))):
            return Referents(latest)
        for group in (*self.groups, self.facts.attrs):
            if fitting := [each for each in group if vocabulary.is_versioned(each) and has(each)]:
                return _one_of(fitting)
        return Referents(latest if pointed else [], unclear=pointed)

    def _other(self, thing: Thing, adding: bool) -> Referents:
        groups = self.groups
        talked = _distinct(each for group in groups for each in group)
        if not thing.kind:
            pair = next((group for group in groups[1:] if len(group) > 1), talked[:2])
            if len(pair) == 1:
                pair = [attr for attr in self.facts.attrs if vocabulary.are_alike(attr, pair[0])]
            rest = [each for each in pair if key(each) not in map(key, groups[0])]
            return Referents(rest) if thing.text.lower().endswith(("s", "rest")) else _one_of(rest)
        members = set(map(key, thing.kind))
        this = next((each for each in talked if key(each) in members), "")
        named = [each.package.attr for each in (*self.facts.plan.choices, *self.facts.plan.optional) if each.package]
        pools = [[*talked, *named], thing.kind] if adding and not thing.version else [self.facts.attrs, talked]
        for pool in pools:
            others = [each for each in _distinct(pool) if key(each) in members and (not this or key(each) != key(this))]
            if others := [each for each in others if not adding or not self.facts.held(each)] or others:
                return Referents(others, unclear=len(others) > 1 or pool is thing.kind)
        return Referents([])

    def _of_a_kind(self, thing: Thing, adding: bool) -> Referents:
        members = set(map(key, thing.kind))
        held = [attr for attr in self.facts.attrs if key(attr) in members]
        if thing.pointer is Pointer.A_KIND and adding:
            absent = [each for each in thing.kind if not self.facts.held(each)]
            return Referents(absent or held, unclear=len(thing.kind) > 1)
        said = thing.text.lower()
        if past := re.search(r"\b(?:(remove|drop|delete|took|uninstall)|add|install|put|asked)", said):
            pool = self.removed() if past[1] else [*chain(*self.added())]
            return Referents([each for each in pool if key(each) in members][:1]) if members else _one_of(pool)
        if said.startswith(("both", "all", "which", "what")) or thing.pointer is Pointer.A_KIND or said.endswith("s"):
            return Referents(held)
        if len(held) == 1 and (not adding or thing.version):
            return Referents(held)
        for group in self.groups[: None if adding else 1]:
            if talked := [each for each in group if key(each) in members]:
                return _one_of(talked)
        return _one_of(held or (list(thing.kind) if adding else []))


def _one_of(names: list[str]) -> Referents:
    return Referents(names, unclear=len(names) > 1)


def _distinct(words: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for word in words:
        found.setdefault(key(word), word.partition("@")[0])
    return list(found.values())
