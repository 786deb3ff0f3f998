"""Asking git about a folder without running anything that the folder configures."""

import os
from pathlib import Path

from autodev import process

INERT = ("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "--no-optional-locks", "--literal-pathspecs")


def top_level(folder: Path) -> Path | None:
    """The root of the repository, worktree or submodule that holds the folder."""
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def git(folder: Path, *args: str) -> process.Finished:
    """A missing or hanging git is reported like any other failure."""
    env = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    try:
        return process.run(["git", *INERT, *args], cwd=folder, env=env, timeout=30)
    except OSError as error:
        return process.Finished(127, "", f"git: {error.strerror or 'no answer in 30 seconds'}")


def tracked_files(folder: Path) -> set[str]:
    return set(git(folder, "ls-files", "-z").stdout.split("\0")) - {""} if top_level(folder) else set()
