"""The one way to change a flake: apply the difference between two shells to it, whoever wrote it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import dropwhile

from autodev.core.notice import Notice
from autodev.core.shell import OLDER_SET, Input, Package, Shell, release_of
from autodev.flake import (
    allow,
    attributes,
    beside,
    bindings,
    edit,
    hook,
    modules,
    overlays,
    scope,
    sharing,
    shells,
    text,
)
from autodev.flake.add import add
from autodev.flake.inputs import inputs
from autodev.flake.mentions import mentions
from autodev.flake.packages import Entry, entries
from autodev.flake.render import expression, render
from autodev.flake.revision import Reviser
from autodev.flake.source import Flake, UnsafeEditError
from autodev.flake.spelling import written_out
from autodev.flake.tidy import tidied


@dataclass(frozen=True)
class Edited:
    flake: Flake
    done: tuple[Notice, ...]
    refused: tuple[Notice, ...]


def apply(flake: Flake, before: Shell, after: Shell, program: Callable[[str], str]) -> Edited:
    """Make the flake agree with `after` in everything in which the two shells differ, and touch nothing else.

    Attributes for which `program` gives the same are versions of one program. `before` need not describe the flake
    exactly. What cannot be done safely is refused, and the rest is still applied.
    """
    change = _Change(flake, before, after, program)
    change.run()
    result = tidied(flake, change.flake, render(before), render(after))
    return Edited(result, tuple(dict.fromkeys(change.done)), tuple(dict.fromkeys(change.refused)))


def _only(these: Sequence[str], those: Sequence[str]) -> list[str]:
    return [each for each in dict.fromkeys(these) if each not in those]


class _Change(Reviser):
    def __init__(self, flake: Flake, before: Shell, after: Shell, program: Callable[[str], str]) -> None:
        super().__init__(flake, before, after)
        self.program = program
        self.done: list[Notice] = []
        self.refused: list[Notice] = []
        self.switched: set[str] = set()  # attributes that took another version's place
        self.kept: dict[str, str] = {}  # attributes for which the flake keeps a version of its own

    @property
    def old(self) -> dict[str, Package]:
        return self._by_attr(self.before)

    @property
    def new(self) -> dict[str, Package]:
        return self._by_attr(self.after)

    def _by_attr(self, shell: Shell) -> dict[str, Package]:
        return {each.attr: replace(each, attr=self.kept.get(each.attr, each.attr)) for each in shell.packages}

    def run(self) -> None:
        for wanted in (each for each in self.after.inputs if each not in self.before.inputs):
            self._revise_release(wanted) if wanted.packages else self._add_input(wanted)
        succeeded = {attr: self._predecessor(attr) for attr in self.new}
        settled = [attr for attr in self.new if self._settle_version(attr, succeeded[attr])]
        for attr in (attr for attr in self.old if attr not in succeeded.values()):
            self._remove(self.old[attr])
        for attr in settled:
            self._provide(self.new[attr], self.old.get(succeeded[attr] or ""))
        for name in {**self.before.env, **self.after.env}:
            self._variable(name)
        self._hardening()
        self._reasons()
        self._calls()
        self._hook()
        self._allowances("unfree", self.before.unfree, self.after.unfree)
        self._allowances("insecure", self.before.insecure, self.after.insecure)
        self.flake = bindings.pruned(self.flake, self.original)
        self.flake = beside.settled(self.flake, self.original, self.before, self.after)
        self._settle_inputs()

    def _settle_inputs(self) -> None:
        """Tell of the older releases that came with packages, and drop the inputs that have fallen out of use."""
        had, has = inputs(self.original), inputs(self.flake)
        older = [each.name for each in self.after.inputs if each.packages and each.name in has.keys() - had.keys()]
        self.done += [Notice("flake.input_added", name=name) for name in older]
        gone = [each for each in self.before.inputs if each not in self.after.inputs and not each.packages]
        if names := [name for name in had if re.fullmatch(f"nix{OLDER_SET}", name)]:
            used = {f"nix{release_of(each.attr)}" for each in mentions(self.original)}
            gone += [Input(name, had[name]) for name in names if name in used]
        for unwanted in gone:
            with self._step(Notice("flake.input_removed", name=unwanted.name), "cannot_drop", name=unwanted.name):
                self.flake = overlays.drop(self.flake, unwanted)

    def name(self, text: str) -> None:
        """An older release joins the flake with the first package that is taken from it."""
        for wanted in self.after.inputs:
            name = wanted.set_name
            if wanted.packages and f"{name}." in self.whole(text) and not bindings.bound(self.flake, name):
                try:
                    self.flake = overlays.release(self.flake, wanted, wanted.packages)
                except UnsafeEditError as error:
                    raise UnsafeEditError(f"{error}, and {name} must hold the packages of {wanted.url}") from error
        super().name(text)

    def _revise_release(self, wanted: Input) -> None:
        """Bring the URL and the allowances of an older release up to date, if only the shell's packages use it."""
        name, programs = wanted.set_name, set(map(self.program, self.new))
        if not (wanted.packages and bindings.bound(self.flake, name)):
            return
        old = next((each.packages for each in self.before.inputs if each.name == wanted.name), None)
        listed = [entry.name for entry in entries(self.flake) if release_of(entry.name) == name]
        plain = text.package_set(wanted.name)
        with self._step(Notice("flake.changed", attr=name), "cannot_change", attr=name, text=wanted.packages):
            if programs.issuperset(map(self.program, listed)):
                self.flake = overlays.repoint(self.flake, wanted)
            if (old or plain) != wanted.packages:
                self.revise(lambda flake: bindings.bound(flake, name), old or plain, wanted.packages, exactly=True)

    @contextmanager
    def _step(self, done: Notice | None, refusal: str, **fields: object) -> Iterator[None]:
        """One change, which is made whole or not at all, and is told only if the text changed."""
        start, terms = self.flake, self.terms
        try:
            yield
        except UnsafeEditError as error:
            self.flake, self.terms = start, terms
            self.refused.append(Notice(f"flake.{refusal}", reason=str(error), **fields))
        if done and (self.flake.text, self.flake.edits) != (start.text, start.edits):
            self.done.append(done)

    def _add_input(self, wanted: Input) -> None:
        self.lacking.append(wanted)
        with self._step(
            Notice("flake.input_added", name=wanted.name), "cannot_input", name=wanted.name, url=wanted.url
        ):
            self.flake = overlays.declare(self.flake, wanted)
            if wanted.overlay:
                self.flake, local = overlays.overlay(self.flake, wanted)
                if local:
                    self.respell(f"pkgs.{wanted.overlay}", after=f"(pkgs.extend {local}).{wanted.overlay}")
            self.lacking.remove(wanted)

    def _predecessor(self, attr: str) -> str | None:
        gone = (each for each in self.old if each not in self.new and self.program(each) == self.program(attr))
        return attr if attr in self.old else next(gone, None)

    def _listed(self, flake: Flake, *packages: Package | None) -> list[Entry]:
        """The entries that are one of these packages, by their attribute or as the shell spells them."""
        known = [each for each in packages if each]
        return [
            entry
            for entry in entries(flake)
            if any(entry.name == each.attr or self.spells(entry.expr, each.expression) for each in known)
        ]

    def _settle_version(self, attr: str, was: str | None) -> bool:
        """Leaves one version of the program in the flake and in both shells. False if that was refused."""
        if was == attr and not self.differs(expression(self.old[attr]), expression(self.new[attr])):
            return True
        names = dict.fromkeys(entry.name for entry in entries(self.flake) if entry.mention)
        others = [name for name in names if name not in self.new and self.program(name) == self.program(attr)]
        if was == attr:
            if others and attr not in names:  # the version is not what changes, so the flake's own stays
                self.respell(text.package(attr), before=text.package(others[0]), after=text.package(others[0]))
                self.kept[attr] = others[0]
            return True
        count = len(self.refused)
        for other in others:
            self._switch(other, self.new[attr])
        if was:
            self.respell(text.package(was), before=text.package(attr))
        return len(self.refused) == count

    def _switch(self, old: str, package: Package) -> None:
        new = package.attr
        hid = any(entry.name == new and not entry.within.conditional for entry in entries(self.flake))
        done = Notice("flake.removed", attr=old) if hid else Notice("flake.replaced", old=old, new=new)
        with self._step(done, "cannot_replace", attr=new, old=old):
            if hid:
                self._take_out(Package(old, "", ""))
            self.name(text.package(new))
            self.flake = edit.switch(self.flake, old, new, package.reason)
            self.switched.add(new)

    def _take_out(self, package: Package) -> None:
        self.flake = sharing.unshared(self.flake, lambda flake: [each.expr for each in self._listed(flake, package)])
        for _ in self._listed(self.flake, package):
            self.flake = edit.remove(self.flake, [each.expr for each in self._listed(self.flake, package)[:1]])

    def _remove(self, package: Package) -> None:
        with self._step(Notice("flake.removed", attr=package.attr), "cannot_remove", attr=package.attr):
            shells.required(self.flake)
            self._take_out(package)

    def _provide(self, package: Package, was: Package | None) -> None:
        attr, text = package.attr, expression(package)
        same = was is not None and was.attr == attr
        moves = was is not None and (was.systems, was.library) != (package.systems, package.library)
        if was and same and not moves and not self.differs(expression(was), text):
            self._comment(package, was)
            return
        listed = self._listed(self.flake, package, was)
        if len(listed) == 1 and attr not in self.switched and self._own_modules(listed[0], package, was):
            return
        settled = was or package.systems or attr in self.switched
        if not same and not any(settled or not entry.within.conditional for entry in listed):
            with self._step(Notice("flake.added", attr=attr), "cannot_add", attr=attr):
                self._add(package)
        elif listed and (was or (attr in self.switched and not self.is_plain(text))):
            done = (
                Notice("flake.changed", attr=attr) if same else Notice("flake.replaced", old=was and was.attr, new=attr)
            )
            with self._step(None if attr in self.switched else done, "cannot_change", attr=attr, text=self.whole(text)):
                self._change(package, was, moves=moves)
            self._comment(package, was)

    def _own_modules(self, entry: Entry, package: Package, was: Package | None) -> bool:
        """Whether the change was one to the list of a `withPackages` that is written in the flake's own way."""
        old, new = written_out(expression(was), self.before.bindings) if was else "", self.whole(expression(package))
        if ".withPackages (" not in old + new or self.spells(scope.value(entry.expr), old or None):
            return False
        start = self.flake
        with self._step(Notice("flake.changed", attr=package.attr), "cannot_change", attr=package.attr, text=new):
            self.flake = modules.following(entry.expr, old, new) or self.flake
        return self.flake is not start

    def _add(self, package: Package) -> None:
        later = list(dropwhile(lambda each: each != package, self.new.values()))[1:]
        self.name(expression(package))
        ahead_of = self._listed(self.flake, *later)
        items = [each.expr for each in ahead_of]
        self.flake = add(self.flake, package, self.after.bindings, self.terms.named, items, self.after.systems)

    def _change(self, package: Package, was: Package | None, *, moves: bool) -> None:
        self.revise(
            lambda flake: [each.expr for each in self._listed(flake, package, was)],
            expression(was) if was else None,
            expression(package),
        )
        if moves:
            if not all(self.spells(each.expr, expression(package)) for each in self._listed(self.flake, package)):
                raise UnsafeEditError("it is written in the flake's own way")
            self._take_out(package)
            self._add(package)

    def _comment(self, package: Package, was: Package | None) -> None:
        if was and was.reason != package.reason:
            items = [each.expr for each in self._listed(self.flake, package)]
            self.flake = edit.reword(self.flake, items, was.reason, package.reason)

    def _variable(self, name: str) -> None:
        old, new = self.before.env.get(name), self.after.env.get(name)
        found = attributes.variable(self.flake, name)
        if new is None:
            with self._step(Notice("flake.unset", name=name), "cannot_unset", name=name):
                self.flake = attributes.remove(self.flake, [each for each in found if self.spells(each, old)])
        elif old is None or self.differs(old, new):
            with self._step(Notice("flake.set", name=name), "cannot_set", name=name, text=self.whole(new)):
                if found and (old or not all(self.spells(each, self.whole(new)) for each in found)):
                    self.revise(lambda flake: attributes.variable(flake, name), old, new, exactly=True)
                elif old is None and not attributes.is_set(self.flake, name):
                    self.name(new)
                    self.flake = attributes.add_variable(self.flake, name, lambda at: at.expression(new, self.terms))

    def _hardening(self) -> None:
        for flag in _only(self.after.hardening_disable, self.before.hardening_disable):
            with self._step(Notice("flake.hardening_off", flag=flag), "cannot_harden", flag=flag):
                if not attributes.hardening(self.flake, flag) and not attributes.hardening(self.flake, "all"):
                    self.flake = attributes.disable_hardening(self.flake, flag)
        for flag in _only(self.before.hardening_disable, self.after.hardening_disable):
            with self._step(Notice("flake.hardening_on", flag=flag), "cannot_drop", name=f"{flag} in hardeningDisable"):
                if attributes.hardening(self.flake, flag):
                    self.flake = attributes.enable_hardening(self.flake, flag)

    def _reasons(self) -> None:
        for name in {**self.before.reasons, **self.after.reasons}:
            old, new = (shell.reasons.get(name, "") for shell in (self.before, self.after))
            if old != new:
                self.flake = attributes.with_reason(self.flake, attributes.variable(self.flake, name), old, new)

    def _hook(self) -> None:
        """New entries keep their order among the old, and stay ahead of the lines that a person put after those."""
        theirs = [line for entry in self.before.hook[-1:] for line in attributes.line_after(self.flake, entry)]
        for entry in _only(self.before.hook, self.after.hook):
            self._unhook(entry)
        for entry in _only(self.after.hook, self.before.hook):
            if hook.would_hide_modules(entry, "\n".join(file.text for file in self.flake.sources), render(self.after)):
                continue
            with self._step(Notice("flake.hook_added", line=hook.summary(entry)), "cannot_hook", line=entry):
                self._add_to_hook(entry, theirs)
        if attributes.hook_uses_root(self.original) and not attributes.hook_uses_root(self.flake):
            self._unhook(hook.root(self.before))

    def _add_to_hook(self, entry: str, theirs: Sequence[str] = ()) -> None:
        name = attributes.assigned(entry)
        if not attributes.hook_has(self.flake, entry) and not (name and attributes.is_set(self.flake, name)):
            rootless = hook.uses_root(entry) and not attributes.is_set(self.flake, hook.ROOT)
            later = [*self.after.hook[self.after.hook.index(entry) + 1 :], *theirs]
            self.flake = attributes.add_to_hook(self.flake, [hook.root(self.after)] * rootless + [entry], later)

    def _calls(self) -> None:
        """Bind what calls a file beside the flake, or bring its arguments up to date. The hook names it."""
        for name, new in self.after.bindings.items():
            old = self.before.bindings.get(name, "")
            if old == new or not any(f" ./{path} " in new for path in self.after.beside):
                continue
            start, entries = self.flake, [entry for entry in self.after.hook if f"${{{name}}}" in entry]
            try:
                if found := bindings.bound(self.flake, name):
                    self.flake = beside.with_arguments(found[0], old, new)
                elif bound := bindings.bind(self.flake, name, beside.from_shell(self.flake, new), self.terms):
                    self.flake = bound
                    for entry in entries:
                        self._add_to_hook(entry)
                else:
                    raise UnsafeEditError(f"the flake uses the name {name} for something else")
                self.done += [Notice("services.changed")] * (self.flake.text != start.text)
            except UnsafeEditError as error:
                self.flake = start
                kept = [entry for entry in self.after.hook if entry not in entries or entry in self.before.hook]
                self.after = replace(self.after, hook=kept)
                self.refused.append(Notice("services.cannot_change", reason=str(error), text=f"{name} = {new};"))

    def _unhook(self, entry: str) -> None:
        for spelt in hook.spellings(entry):
            line = hook.summary(spelt)
            with self._step(Notice("flake.hook_removed", line=line), "cannot_drop", name=f"`{line}` in the shellHook"):
                if attributes.hook_has(self.flake, spelt):
                    self.flake = attributes.remove_from_hook(self.flake, spelt)

    def _allowances(self, kind: allow.Refusal, old: Sequence[str], new: Sequence[str]) -> None:
        for name in _only(new, old):
            named = (each for each in self.after.packages if re.match(rf"{re.escape(name)}(?![a-z-])", each.attr))
            version = next((each.version for each in named), "")
            done = Notice("flake.allowed", kind=kind, name=name)
            with self._step(done, "cannot_allow", kind=kind, name=name, text=allow.setting(kind, [name])):
                if not allow.allows(self.flake, kind, name):
                    self.flake = allow.allow(self.flake, kind, name, version)
        # A package that could not be taken out still needs its leave.
        for name in _only(old, new) if not self.refused else ():
            with self._step(Notice("flake.disallowed", kind=kind, name=name), "cannot_drop", name=name):
                self.flake = allow.disallow(self.flake, kind, name)
