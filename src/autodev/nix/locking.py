"""Moving the inputs of a flake.lock, in a scratch copy of the flake."""

from collections.abc import Collection

from autodev.core.errors import InputError
from autodev.core.verdict import Origin
from autodev.flake import lock
from autodev.flake.source import LOCK, Flake
from autodev.nix import diagnosis, workspace
from autodev.nix.runner import DOWNLOAD, NO_BUILDS, Nix, scratch
from autodev.project.view import Project


def moved(nix: Nix, project: Project, flake: Flake, names: Collection[str]) -> str:
    """The project's lock, with these inputs at the newest that their URLs give. Overrides play no part in it."""
    with scratch() as folder:
        workspace.fill(folder, project, flake.text, Origin.USER, (), flake.edits)
        file = folder / LOCK
        # Builds of Nix spell `flake update NAME` in different ways, and all of them lock an input that has no entry.
        if file.exists():
            file.write_text(lock.without(file.read_text("utf-8"), names), "utf-8")
        done = nix.run(["flake", "lock", f"path:{folder}", "--refresh", *NO_BUILDS], folder, limit=DOWNLOAD)
        if done.status:
            cause = diagnosis.diagnose(done.stderr, [str(folder)]).message.splitlines()[0].rstrip(".")
            raise InputError(f"Nix cannot lock the inputs: {cause}. Nothing was changed. Check their URLs.")
        return file.read_text("utf-8")
