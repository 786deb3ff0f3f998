"""Asking the user's nixpkgs what it has."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from autodev.core.errors import InputError
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo
from autodev.core.shell import release_of
from autodev.flake.text import string
from autodev.nix import diagnosis
from autodev.nix.cache import Entry
from autodev.nix.runner import DOWNLOAD, EVALUATION, NO_BUILDS, Nix, limit_to_fetch, question, scratch
from autodev.resolve.catalog import catalog
from autodev.system import process

FLAKE = """{
  inputs.nixpkgs.url = %s;
  inputs.nixpkgs.flake = %s;
  outputs = { nixpkgs, ... }: {
    source = nixpkgs.outPath;
    answer = import ./question.nix (builtins.fromJSON (builtins.readFile ./argument.json)) nixpkgs;
  };
}
"""
_ATTR = re.compile(r"[\w+'-]{1,200}(\.[\w+'-]{1,200}){0,8}", re.ASCII)
_REVISION = re.compile(r"(?:[?&]rev=|^(?:github|gitlab|sourcehut):[^/]+/[^/]+/)([0-9a-f]{40})(?:$|[&?])")


class Nixpkgs:
    """A PackageSource. `lock` is the text of a flake.lock, whose revision of `ref` is then the one asked.

    `name` is the input's, by which an override goes. The bundled table answers for attributes of other releases.
    """

    def __init__(
        self,
        nix: Nix,
        ref: str,
        systems: Sequence[str],
        lock: str | None = None,
        name: str = "nixpkgs",
        *,
        flake: bool = True,
    ) -> None:
        self.nix, self.systems, self._flake = nix, tuple(systems), flake
        self.ref = nix.overrides.get(name, ref)
        self._lock = None if name in nix.overrides else _nixpkgs_only(lock, ref)
        self._confirmed: set[str] = set()
        self.before_asking: Callable[[], None] = lambda: None  # hears that an answer is not at hand

    @cached_property
    def revision(self) -> str:
        """The commit, or the content's hash where there is none. Once it is known, Nix has the source."""
        limit, fetched = limit_to_fetch([self.ref]), Entry("fetched", self.nix.store, self.ref, self._lock)
        if first := limit == DOWNLOAD and not fetched.read():
            self.nix.progress.note(str(Notice("repair.first-download", ref=self.ref)))
        revision = match[1] if (match := _REVISION.search(self.ref)) else self._locked(limit)
        if first and not self._run(["eval", "--raw", "path:.#source"], "refusal", None, limit).status:
            fetched.write(True)
        return revision

    def _locked(self, limit: str) -> str:
        self.nix.progress.tick(f"fetching {self.ref}")
        done = self._run(["flake", "metadata", "--json", "path:."], "refusal", None, limit)
        if done.status:
            raise self._unusable(done)
        locks = json.loads(done.stdout)["locks"]
        self._lock = json.dumps(locks)  # every later question gets this revision, even if the branch moves
        locked = locks["nodes"][locks["nodes"][locks["root"]]["inputs"]["nixpkgs"]]["locked"]
        return str(locked.get("rev") or locked["narHash"])

    def lookup(self, attrs: Collection[str], patterns: Collection[str] = ()) -> Mapping[str, PackageInfo]:
        return self._infos(self.defined(attrs, patterns)) | _of_older(attrs)

    def defined(self, attrs: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        known = self._known
        wanted = sorted(filter(_is_own, set(attrs)))
        new_attrs = [attr for attr in wanted if attr not in known["shallow"]]
        new_patterns = sorted(set(patterns) - known["patterns"].keys())
        if new_attrs or new_patterns:
            self._learn(new_attrs, new_patterns, deep=False)
            self._entry.write(known)
        wanted += [attr for pattern in patterns for attr in known["patterns"][pattern]]
        return [attr for attr in wanted if known["shallow"][attr] is not None]

    def confirm(self, attrs: Collection[str]) -> Mapping[str, PackageInfo]:
        """As `lookup`, but evaluates each package in full on every system. Later lookups give these answers."""
        wanted = sorted(filter(_is_own, set(attrs)))
        if new := [attr for attr in wanted if attr not in self._known["deep"]]:
            self._learn(new, [], deep=True)
            self._entry.write(self._known)
        self._confirmed.update(wanted)
        return self._infos(wanted) | _of_older(attrs)

    def why_not(self, attr: str) -> str:
        """What nixpkgs says when the attribute is used. Empty when it works."""
        if not _ATTR.fullmatch(attr):
            return "it is not an attribute name"
        refusals: dict[str, str] = self._known["refusals"]
        if attr not in refusals:
            system = self.nix.system if self.nix.system in self.systems else self.systems[0]
            done = self._ask("refusal", {"path": attr.split("."), "system": system})
            refusals[attr] = diagnosis.cause_of(done.stderr) if done.status else ""
            self._entry.write(self._known)
        return refusals[attr]

    @cached_property
    def _entry(self) -> Entry:
        return Entry("packages", self.nix.version, self.ref, self.revision, self.systems, question("packages"))

    @cached_property
    def _known(self) -> dict[str, dict[str, Any]]:
        return self._entry.read() or {"shallow": {}, "deep": {}, "patterns": {}, "refusals": {}}

    def _infos(self, attrs: Sequence[str]) -> dict[str, PackageInfo]:
        # An earlier run's deep answers stay hidden until asked for, so that the cache never changes a result.
        found = {attr: self._known["deep" if attr in self._confirmed else "shallow"][attr] for attr in attrs}
        return {attr: _info(attr, facts) for attr, facts in found.items() if facts}

    def _learn(self, attrs: list[str], patterns: list[str], *, deep: bool, trusted: bool = False) -> None:
        done = self._describe(attrs, patterns, deep)
        answers = self._known["deep" if deep else "shallow"]
        if not done.status:
            answer = json.loads(done.stdout)
            answers.update(zip(attrs, answer["attrs"], strict=True))
            for pattern, matches in zip(patterns, answer["patterns"], strict=True):
                prefix = pattern[: pattern.rfind(".") + 1]
                answers.update({prefix + name: facts for name, facts in matches.items()})
                self._known["patterns"][pattern] = [prefix + name for name in matches]
            for line in re.findall(r"^trace: autodev (.*)", done.stderr, re.MULTILINE):
                path, kind, name = json.loads(line)
                if (facts := answers.get(".".join(path))) and name not in facts[kind]:
                    facts[kind].append(name)
            return
        # Nix cannot catch every error, so one bad package fails the whole question. Halve until it stands alone.
        if not trusted and (sound := self._describe(["stdenv"], [], deep=False)).status:
            raise self._unusable(sound)
        if len(attrs) + len(patterns) == 1:
            answers.update(dict.fromkeys(attrs))
            self._known["patterns"].update({pattern: [] for pattern in patterns})
            return
        half = (len(attrs) + len(patterns)) // 2
        cut = max(half - len(attrs), 0)
        self._learn(attrs[:half], patterns[:cut], deep=deep, trusted=True)
        self._learn(attrs[half:], patterns[cut:], deep=deep, trusted=True)

    def _describe(self, attrs: list[str], patterns: list[str], deep: bool) -> process.Finished:
        self.before_asking()
        argument = {
            "attrs": [attr.split(".") for attr in attrs],
            "patterns": [{"parent": parent, "regex": regex} for *parent, regex in (p.split(".") for p in patterns)],
            "systems": self.systems,
            "deep": deep,
        }
        return self._ask("packages", argument)

    def _ask(self, name: str, argument: object) -> process.Finished:
        return self._run(
            ["eval", "--json", "--read-only", "--no-eval-cache", *NO_BUILDS, "path:.#answer"], name, argument
        )

    def _run(self, args: list[str], name: str, argument: object, limit: str = EVALUATION) -> process.Finished:
        with scratch() as folder:
            (folder / "flake.nix").write_text(FLAKE % (string(self.ref), json.dumps(self._flake)), "utf-8")
            (folder / "question.nix").write_text(question(name), "utf-8")
            (folder / "argument.json").write_text(json.dumps(argument))
            if self._lock:
                (folder / "flake.lock").write_text(self._lock)
            return self.nix.run([*args, "--no-write-lock-file"], folder, limit=limit)

    def _unusable(self, done: process.Finished) -> InputError:
        cause = diagnosis.cause_of(done.stderr).splitlines()[0].rstrip(".")
        return InputError(
            f"Cannot use {self.ref} as nixpkgs: {cause}. Check --nixpkgs, --override-input and the systems."
        )


def _is_own(attr: str) -> bool:
    return bool(_ATTR.fullmatch(attr)) and not release_of(attr)


def _of_older(attrs: Collection[str]) -> dict[str, PackageInfo]:
    return dict(catalog().lookup(list(filter(release_of, attrs))))


def _info(attr: str, facts: dict[str, Any]) -> PackageInfo:
    tuples: dict[str, Any] = {key: tuple(facts[key]) for key in ("systems", "unfree", "insecure")}
    return PackageInfo(attr, **facts | tuples)


def _nixpkgs_only(lock: str | None, ref: str) -> str | None:
    """A lock holding just the entry for `ref`, whatever the flake calls it. Nix drops it if it is for another ref."""
    try:
        locks = json.loads(lock or "")
        inputs = locks["nodes"][locks["root"]]["inputs"]
        nodes = {name: locks["nodes"][key] for name, key in inputs.items() if isinstance(key, str)}

        def likeness(name: str) -> tuple[bool, int, bool]:
            parts = [str(value).lower() for key, value in nodes[name]["original"].items() if key != "type"]
            return all(part in ref.lower() for part in parts), len(parts), name == "nixpkgs"

        node = nodes[max(nodes, key=likeness)]
        kept = {
            "nixpkgs": {key: node[key] for key in ("locked", "original", *node.keys() & {"flake"})},
            "root": {"inputs": {"nixpkgs": "nixpkgs"}},
        }
        return json.dumps({"nodes": kept, "root": "root", "version": locks["version"]})
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
