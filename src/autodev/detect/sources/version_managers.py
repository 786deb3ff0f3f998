"""Pins in the files of asdf, mise, SDKMAN! and proto, and the variables and hook of mise."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Detected, Naming, Need, Weight
from autodev.core.version import Constraint
from autodev.detect import ranges
from autodev.detect.base import detector
from autodev.detect.moving import mise
from autodev.detect.moving.move import Move, platform_of
from autodev.detect.scope import own
from autodev.detect.scripts.programs import command_for, is_familiar, listed, services
from autodev.project.data import Data
from autodev.project.view import File, Project

# Strongest first.
MISE_FILES = (
    *("mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml"),
    *(".config/mise.toml", ".config/mise/config.toml", ".rtx.toml"),
)
MISE_FRAGMENT = re.compile(r"(?:\.config/mise|\.?mise)/conf\.d/[^/]+\.toml")
MOVING = re.compile(r"latest|lts.*|stable|system|nightly.*|beta.*|master|main|\*|")


@detector
def detect(project: Project) -> Iterator[Detected]:
    seen: set[str] = set()
    paths = [*MISE_FILES, *filter(MISE_FRAGMENT.fullmatch, project.find("*.toml")), ".tool-versions"]
    top = [file for path in paths if (file := project.file(path))]
    for file in dict.fromkeys([*top, *own(project, ".tool-versions", ".sdkmanrc", ".prototools", *MISE_FILES[:2])]):
        pins = [pin for pin in _pins(file) if not (file.folder and _name(pin[0]) in seen)]
        if file in top:
            yield from _moved(file, pins)
        else:
            needs = (need for pin in pins if _name(pin[0]) not in listed("ignored") for need in _needs(file, *pin))
            yield from (
                e if e.name in listed("known") or e.kind == "service" else replace(e, required=False) for e in needs
            )
        seen.update(_name(name) for name, _, _ in pins)


def _moved(file: File, pins: list[tuple[str, str, int]]) -> list[Need]:
    """All that a file for the whole project asks for, and not only what builds it."""
    move, tools = Move(file), file.toml()["tools"] if file.name.endswith(".toml") else Data()
    for name, written, line in pins:
        entry = next(iter(tools[name]), Data())
        options = [(key, each) for key in ("component", "target") for each in _words(entry[f"{key}s"])]
        needs = list(_needs(file, name, written, line))
        for need in needs:
            move.add(replace(need, platform=platform_of(entry["os"].texts), options=(*need.options, *options)))
        if not needs:
            move.leave(name, "no-package", line)
        others = tools[name].texts[1:] if tools else file.text.splitlines()[line - 1].partition("#")[0].split()[2:]
        if others:
            move.leave(f"{name} {' '.join(others)}", "one-version", line)
        move.leave_rest(entry, "version os components targets profile", f"{name}'s ")
    if file.name.endswith(".toml"):
        mise.read(move)
    return move.needs()


def _words(listing: Data) -> list[str]:
    return re.findall(r"[\w.-]+", ",".join(listing.texts))


def _pins(file: File) -> Iterator[tuple[str, str, int]]:
    if file.name.endswith((".toml", ".prototools")):
        tools = file.toml() if file.name == ".prototools" else file.toml()["tools"]
        for name, value in tools.entries.items():
            first = next(iter(value), value)
            if version := first.text or first["version"].text or first["prefix"].text or "latest" * bool(first):
                at = re.search(rf"^[\"']?{re.escape(name)}\b", file.text, re.MULTILINE)
                yield name, version, file.line_of(at or name)
        return
    for number, line in enumerate(file.text.splitlines(), 1):
        words = line.partition("#")[0].replace("=", " ").split()
        if len(words) >= 2:
            yield words[0], words[1], number


def _name(name: str) -> str:
    """`aqua:casey/just` and `go:example.org/x/cmd/gen/v2` are named by their last part."""
    parts = re.sub(r"/v\d+$|\[.*", "", name.rpartition(":")[2]).split("/")
    if is_familiar(command := command_for("/".join(parts))):
        return command
    return command_for(parts[-2] if len(parts) > 1 and parts[-1] == "cli" else parts[-1])


def _needs(file: File, name: str, written: str, line: int) -> Iterator[Need]:
    command = _name(name)
    if not re.fullmatch(r"\w[\w.+-]*", command):
        return
    # Vendors come first in `temurin-21.0.2` and last in `21.0.2-tem`; Java 8 is also written 1.8.
    number = re.sub(r"^(?:prefix:|[a-z]+(?:-[a-z]+)*-)(?=\d)", "", written)
    number = re.sub(r"^1\.(?=[5-8]\b)", "", number) if command == "java" else number
    other_runtime = command in ("python3", "ruby") and number != written and not written.startswith("prefix:")
    version = None if other_runtime else Constraint.pinned(number) or ranges.npm(number)
    if name in ("npm", "bundler", "pip"):
        version = None  # of a part, not of the toolchain that brings it
    elif version is None and not MOVING.fullmatch(written):
        file.warn("no-release", line, tool=name, text=written)
    evidence = file.cite(f"pins {name} {written}", line, Weight.PIN_FILE)
    if service := services("names").get(command):
        yield Need(Naming.SERVICE, service, evidence, version)
        return
    options = [("distribution", "graalvm")] if command == "java" and "graal" in written else []
    if command == "cargo" and written.startswith(("nightly", "beta")):
        options, version = [("channel", written)], None
    yield Need(Naming.COMMAND, command, evidence, version, options=tuple(options))
    if command == "elixir" and (otp := re.search(r"-otp-(\d+)", written)):
        yield Need(Naming.COMMAND, "erl", evidence, Constraint.floor(otp[1]), required=False)
