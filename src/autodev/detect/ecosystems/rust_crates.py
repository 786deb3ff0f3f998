"""Which crates a Cargo workspace builds with its default features and CI's, and on which platforms."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autodev.core.need import Platform
from autodev.detect.scope import upwards
from autodev.project.data import Data
from autodev.project.view import File

ALL = "--all-features"
KINDS = ("dependencies", "build-dependencies", "dev-dependencies")
UNIX = {"unix", "target_family=unix", "target_arch=x86_64", "target_arch=aarch64", "target_pointer_width=64"}
FACTS: dict[Platform, set[str]] = {
    "linux": UNIX | {"target_os=linux", "target_env=gnu", "target_endian=little"},
    "darwin": UNIX | {"target_os=macos", "target_vendor=apple", "target_endian=little"},
}


@dataclass
class Dependency:
    file: File
    key: str  # its name in this manifest
    crate: str
    version: str
    platforms: list[Platform]
    enabled: bool
    path: str  # the manifest of a crate in this project
    features: set[str]
    dormant: set[str] = field(default_factory=set)  # features that only a feature which is off would turn on


def platforms(target: str) -> list[Platform]:
    """The development machines that a `[target.…]` key selects."""
    if not target.startswith("cfg("):
        triples: dict[Platform, str] = {"linux": "unknown-linux-gnu", "darwin": "apple-darwin"}
        return [name for name, rest in triples.items() if target in (f"x86_64-{rest}", f"aarch64-{rest}")]
    tokens = re.findall(r"\w+\(|\)|[\w=.-]+", re.sub(r'[\s"]', "", target[:2000]))

    def holds(facts: set[str]) -> bool:
        stack: list[tuple[str, list[bool]]] = [("", [])]
        for token in tokens:
            if token.endswith("("):
                stack.append((token, []))
            elif token != ")":
                stack[-1][1].append(token in facts)
            elif len(stack) > 1:
                operator, values = stack.pop()
                stack[-1][1].append({"any(": any(values), "not(": not any(values)}.get(operator, all(values)))
        return any(stack[0][1])

    return [name for name, facts in FACTS.items() if holds(facts)]


def workspace_of(file: File) -> File:
    return next((other for other in upwards(file, "Cargo.toml") if "workspace" in other.toml()), file)


def _declared(file: File) -> Iterator[Dependency]:
    data, workspace = file.toml(), workspace_of(file)
    sections = [(data, list(FACTS)), *((section, platforms(key)) for key, section in data["target"].entries.items())]
    for section, where in sections:
        for key, spec in (entry for kind in KINDS for entry in section[kind].entries.items()):
            base, home = (
                (workspace.toml()["workspace"]["dependencies"][key], workspace) if spec["workspace"] else (spec, file)
            )
            features = {*spec["features"].texts, *base["features"].texts}
            if "false" not in (base["default-features"].text, base["default_features"].text):
                features.add("default")
            path = (
                posixpath.normpath(posixpath.join(home.folder, base["path"].text, "Cargo.toml")) if base["path"] else ""
            )
            crate, version = base["package"].text or key, base.text or base["version"].text
            yield Dependency(file, key, crate, version, where, not spec["optional"], path, features)


def _turn_on(features: Data, wanted: set[str], dependencies: list[Dependency]) -> None:
    queue = list(wanted)
    for feature in queue:
        more = set(features[feature].texts) - wanted
        wanted |= more
        queue.extend(more)
    for feature in wanted:
        key, _, inner = feature.removeprefix("dep:").partition("/")
        for dependency in dependencies:
            if dependency.key == key.rstrip("?"):
                dependency.features.update([inner] if inner else [])
                dependency.enabled |= not key.endswith("?") and feature not in features


def dependencies(manifests: list[File], asked: Collection[str] = ()) -> list[Dependency]:
    """Every dependency of these crates, with features unified between them as Cargo does.

    `asked` are the features that a command line turns on, or ALL.
    """
    declared = {file.path: list(_declared(file)) for file in manifests}
    wanted = {file.path: {"default"} for file in manifests}
    for file in manifests:
        every = [*file.toml()["features"].entries, *(each.key for each in declared[file.path] if not each.enabled)]
        crate = file.toml()["package"]["name"].text
        wanted[file.path].update(name for name in every if not {ALL, name, f"{crate}/{name}"}.isdisjoint(asked))
    pending = list(manifests)
    for file in pending:
        _turn_on(file.toml()["features"], wanted[file.path], declared[file.path])
        for dependency in declared[file.path]:
            local = file.project.file(dependency.path)
            if not (dependency.enabled and dependency.platforms and local):
                continue
            if local.path not in declared:
                declared[local.path], wanted[local.path] = list(_declared(local)), set()
                pending.append(local)
            if not dependency.features <= wanted[local.path]:
                wanted[local.path] |= dependency.features
                pending.append(local)
    for path, listed in declared.items():
        for dependency in listed:
            features = dependency.file.toml()["features"].entries
            off = (text for name, items in features.items() if name not in wanted[path] for text in items.texts)
            prefixes = (f"{dependency.key}/", f"{dependency.key}?/")
            dependency.dormant = {text.partition("/")[2] for text in off if text.startswith(prefixes)}
    return [dependency for listed in declared.values() for dependency in listed]


def locked(lock: File) -> dict[str, list[str]]:
    """Each crate of Cargo.lock with its dependencies. Cargo keeps one layout, so the file is scanned and not parsed."""
    graph: dict[str, list[str]] = {}
    for entry in lock.text.split('[[package]]\nname = "')[1:]:
        graph.setdefault(entry.partition('"')[0], []).extend(re.findall(r'^ "([\w-]+)', entry, re.MULTILINE))
    return graph
