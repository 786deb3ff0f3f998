"""What the detectors find only when they start from another folder: a part's own needs, and pins above the project."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autodev.core.environment import is_setting
from autodev.core.need import Need, Weight
from autodev.detect import parts
from autodev.detect.limits import first_files
from autodev.detect.scope import is_side, own
from autodev.project import git
from autodev.project.view import Project

Detect = Callable[[Project], list[Need]]
MAX_VIEWS = 48
PIN_FOLDERS = ("", ".config/", ".config/mise/", ".mise/", "mise/")
FILE = "toolchain-file"  # an option that is a path


def overlooked(project: Project, needs: Sequence[Need], detect: Detect) -> Iterator[Need]:
    """The needs of each part whose manifest was taken for an extra, as a small one in another language is."""
    built = {need.evidence.file for need in needs if need.required}
    missed = [f for f in sorted(project.parts) if built.isdisjoint(each.path for each in parts.manifests(project, f))]
    # Folders that hold the same manifest and nothing else need the same, so one look serves them all.
    unlike = sorted({_contents(project, folder) or folder: folder for folder in reversed(missed)}.values())
    return (need for need in within(project, unlike, needs, detect) if need.evidence.weight > Weight.HINT)


def _contents(project: Project, folder: str) -> tuple[str, str] | None:
    """The name and text of a folder's only file."""
    first, *others = project.below(folder) or ("",)
    return None if others or not first else (first, project.file(f"{folder}/{first}").text)


def within(project: Project, folders: Iterable[str], needs: Sequence[Need], detect: Detect) -> Iterator[Need]:
    """What each folder would need if it were a project of its own. A workspace's members are passed over."""
    built = {need.evidence.file for need in needs if need.required}
    builds = [
        [each for each in parts.manifests(project, folder) if parts.is_a_build(each, built)] for folder in folders
    ]
    # Only the whole project shows which servers compose supplies, and its settings have been read already.
    settled = {need.name for need in needs if need.kind == "service"}
    for file in first_files([files[0] for files in builds if files], MAX_VIEWS):
        view = project.view(file.folder, project.below(file.folder))
        for need in detect(view):
            supplied = need.evidence.weight is Weight.HINT and need.name in project.supplied
            if not (supplied or is_setting(need) or need.name in settled):
                yield _moved(need, view)
        project.supplied |= view.supplied
        for notice in view.warnings:
            project.warn(notice)


def pins_below(project: Project, needs: Sequence[Need], detect: Detect) -> Iterator[Need]:
    """Most detectors read one pin file. These are the pins in the others, for the tools that the project needs."""
    nested = [
        file
        for file in own(project, *parts.pin_names(project))
        if file.folder in project.parts or (file.folder and not is_side(file))
    ]
    seen = {(need.evidence.file, need.name) for need in needs}
    read = {path for path, _ in seen}
    unread = {file.folder: file for file in nested if file.path not in read or parts.pins_several(file)}
    for file in first_files(list(unread.values()), MAX_VIEWS):
        view = project.view(file.folder, project.names_in(file.folder))
        yield from (each for each in _pins(project, view, needs, detect) if (each.evidence.file, each.name) not in seen)


def pins_above(project: Project, needs: Sequence[Need], detect: Detect) -> Iterator[Need]:
    """From each folder up to the root of the repository. What is said nearer to the project wins."""
    top, nearer = git.top_level(project.root), list(needs)
    # A repository of dotfiles holds every folder in the home, and its pins are the user's and not the project's.
    folders = project.root.parents if top and top != Path.home() else ()
    for folder in (each for each in folders if top and each.is_relative_to(top)):
        if not (pins := list(_pin_files(folder))):
            continue
        down = project.root.relative_to(folder).as_posix()
        manifests = [f"{down}/{file.name}" for file in parts.manifests(project, "")]
        view = project.view(posixpath.relpath(".", down), [*pins, *manifests])
        found = [need for need in _pins(project, view, needs, detect) if not any(_overrules(e, need) for e in nearer)]
        # A flake cannot name a file outside its own folder.
        nearer += [replace(need, options=tuple(each for each in need.options if each[0] != FILE)) for need in found]
    yield from nearer[len(needs) :]


def _pin_files(folder: Path) -> Iterator[str]:
    """No link is followed, since it could lead out of the repository."""
    for inner in PIN_FOLDERS:
        names = sorted(os.listdir(folder / inner)) if os.access(f"{folder}/{inner}", os.R_OK | os.X_OK) else []
        for path in (inner + name for name in names if parts.PINS.fullmatch(inner + name)):
            if (folder / path).is_file() and (folder / path).resolve() == folder / path:
                yield path


def _overrules(nearer: Need, need: Need) -> bool:
    if nearer.name != need.name or nearer.evidence.weight is Weight.HINT:
        return False
    conflicts = nearer.version and need.version and not nearer.version.both(need.version)
    return bool(conflicts and not (nearer.version and nearer.version.implied)) or (
        nearer.evidence.weight is Weight.PIN_FILE and "/" not in nearer.evidence.file.replace("../", "")
    )


def _pins(project: Project, view: Project, needs: Sequence[Need], detect: Detect) -> Iterator[Need]:
    """What a view's pin files say of the tools that `needs` require."""
    required = {(need.naming, need.name) for need in needs if need.required}
    for need in detect(view):
        if parts.PINS.fullmatch(need.evidence.file) and (need.naming, need.name) in required:
            # Recipes read the options of required needs alone.
            yield replace(_moved(need, view), required=bool(need.options))
    for notice in view.warnings:
        if notice.code != "project.too-many-warnings" and parts.PINS.fullmatch(
            notice["path"].removeprefix(view.prefix)
        ):
            project.warn(notice)


def _moved(need: Need, view: Project) -> Need:
    """With its paths from the project's top. A pin below that weighs as much as a manifest, as `pin_weight` has it."""
    weight = need.evidence.weight if view.prefix.startswith("../") else min(need.evidence.weight, Weight.MANIFEST)
    evidence = replace(need.evidence, file=view.prefix + need.evidence.file, weight=weight)
    options = tuple((key, view.prefix + value if key == FILE else value) for key, value in need.options)
    return replace(need, evidence=evidence, options=options)
