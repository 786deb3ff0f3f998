"""Listing the files that git tracks or would track."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autodev.project import git
from autodev.project.decoding import decode
from autodev.project.secrets import is_secret

MAX_DEPTH = 100
MAX_IGNORE_BYTES = 1 << 20
VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})
# Other people's code and tools' caches, even where they are committed.
VENDORED = frozenset(
    """node_modules bower_components vendor vendored third_party third-party thirdparty 3rdparty Pods site-packages
    .venv venv .tox .nox __pycache__ .mypy_cache .pytest_cache .ruff_cache .direnv .devenv .gradle .terraform .yarn
    .stack-work dist-newstyle _opam .zig-cache zig-cache zig-out .dart_tool elm-stuff .next .nuxt .bloop .metals
    .idea""".split()  # noqa: SIM905
)
# Usually output, but a project that commits one of these keeps its own scripts or sources there.
BUILD = frozenset({"build", "_build", ".build", "builddir", "dist", "target", "out", "obj", "deps", "coverage"})


class Ignores:
    """The patterns of one ignore file, which apply below `base`."""

    def __init__(self, lines: Sequence[str], base: str = "", above: str = "") -> None:
        from pathspec import GitIgnoreSpec

        self.base, self.above, self.patterns = base, above, []
        for line in lines:
            try:
                # `dir/**` holds what is in the folder and not the folder, so that a later `!dir/keep` works.
                spec = GitIgnoreSpec.from_lines([re.sub(r"/\*\*\s*$", "/**/*", line)] if line.strip() else [])
            except (ValueError, re.error):
                continue  # git skips a malformed pattern too
            self.patterns += [pattern for pattern in spec.patterns if pattern.include is not None]
        self.patterns.reverse()

    def verdict(self, path: str) -> bool | None:
        """True to ignore, False to keep, None when no pattern speaks of it. A folder ends in a slash."""
        path = self.above + path[len(self.base) :]
        for pattern in self.patterns:
            # A pattern that names a parent folder was weighed there, and says nothing of what is below.
            match = pattern.regex.search(path) if pattern.regex else None
            if match and match.end() >= len(path.rstrip("/")):
                return pattern.include
        return None


def _read_ignores(file: Path, base: str = "", above: str = "") -> list[Ignores]:
    try:
        if not file.is_file() or file.stat().st_size > MAX_IGNORE_BYTES:
            return []
        return [Ignores((decode(file.read_bytes()) or "").split("\n"), base, above)]
    except OSError:
        return []


def _outer_ignores(root: Path) -> list[Ignores]:
    """What the enclosing repository ignores, weakest first."""
    top = git.top_level(root)
    if top is None:
        return []
    personal = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")) / "git/ignore"
    files = [(personal, top), (top / ".git/info/exclude", top)]
    files += [(parent / ".gitignore", parent) for parent in reversed(root.parents) if parent.is_relative_to(top)]
    found = []
    for file, folder in files:
        found += _read_ignores(file, above="" if folder == root else f"{root.relative_to(folder)}/")
    return found


def _ignored(path: str, ignores: Sequence[Ignores]) -> bool:
    for rules in reversed(ignores):
        if (verdict := rules.verdict(path)) is not None:
            return verdict
    return False


def _stays_inside(link: str, root: Path) -> bool:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root) or not target.is_file():
        return False
    inside = target.relative_to(root)
    return not is_secret(inside.as_posix()) and VERSION_CONTROL.isdisjoint(inside.parts)


def walk(root: Path, exclude: Sequence[str] = (), *, own_only: bool = True) -> Iterator[str]:
    """Regular files below `root`, without secrets, ignored files or links that leave it.

    `own_only` also leaves out vendored code, submodules and build output.
    """
    tracked = git.tracked_files(root)
    tracked_folders: set[str] = set()
    for path in tracked:
        while (path := path.rpartition("/")[0]) and path not in tracked_folders:
            tracked_folders.add(path)
    excluded = [Ignores(exclude)] if exclude else []
    pending = [("", _outer_ignores(root), False)]
    while pending:
        base, ignores, only_tracked = pending.pop()
        try:
            with os.scandir(root / base) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            continue
        if own_only and base and not {".git", "pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG"}.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            ignores = ignores + _read_ignores(root / base / ".gitignore", base)
        for name, entry in entries.items():
            path = base + name
            if name in VERSION_CONTROL:
                continue
            if entry.is_dir(follow_symlinks=False):
                if (own_only and name in VENDORED) or path.count("/") >= MAX_DEPTH or _ignored(f"{path}/", excluded):
                    continue
                output = own_only and name in BUILD and "src" not in base.split("/")
                hidden = only_tracked or output or _ignored(f"{path}/", ignores)
                if not hidden or path in tracked_folders:
                    pending.append((f"{path}/", ignores, hidden))
            elif (
                (path in tracked or not (only_tracked or _ignored(path, ignores)))
                and not is_secret(path)
                and not _ignored(path, excluded)
                and (_stays_inside(entry.path, root) if entry.is_symlink() else entry.is_file())
            ):
                yield path
