"""A shell.nix, devenv.nix, devbox.json, flox manifest or dev container, and the packages of a default.nix."""

import posixpath
from collections.abc import Callable, Iterator

from autodev.core.need import Need
from autodev.detect.base import detector
from autodev.detect.limits import within
from autodev.detect.moving import devcontainer, manifests
from autodev.detect.moving.move import Move, not_moved
from autodev.detect.sources.containers import DOCKERFILES, instructions_in
from autodev.project.view import File, Project

MAX_NIX = 100_000
NIX_SHELLS = ("shell.nix", "devenv.nix")
READERS: dict[str, Callable[[Move], None]] = {
    "devbox.json": manifests.devbox,
    "devbox.jsonc": manifests.devbox,
    ".flox/env/manifest.toml": manifests.flox,
}


@detector
def detect(project: Project) -> Iterator[Need]:
    for file in (project.file("shell.nix") or project.file("default.nix"), project.file("devenv.nix")):
        is_own = file.text.strip() and "flake-compat" not in file.text and "getFlake" not in file.text
        if is_own and within(file, len(file.text), MAX_NIX, "characters"):
            yield from _nix(file)
    for path, read in READERS.items():
        if file := project.file(path):
            read(move := Move(file))
            yield from move.needs()
    for file in devcontainer.files(project)[:1]:
        devcontainer.read(move := Move(file))
        yield from move.needs()
        for path in project.find(*DOCKERFILES):
            if path.startswith(".devcontainer/") and posixpath.dirname(path) in (file.folder, ".devcontainer"):
                devcontainer.read_image(move := Move(project.file(path)), instructions_in(move.file.text))
                yield from move.needs()


def _nix(file: File) -> Iterator[Need]:
    from autodev.detect.moving import nix_shells
    from autodev.flake.packages import listed

    move = Move(file)
    if file.name != "default.nix":
        (nix_shells.devenv if file.name == "devenv.nix" else nix_shells.shell_nix)(move)
        yield from move.needs()
        return
    # It builds a package, which a shell does not replace, so its lists are only hints.
    for name in (name for name in listed(file.text) if not name.startswith(("stdenv", "lib.", "config."))):
        move.package(name)
    del file.project.left_behind[file.path]
    yield from not_moved(move.needs(), [file.path])
