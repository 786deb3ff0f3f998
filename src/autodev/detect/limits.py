"""The bounds on reading, which keep a very large or hostile project from taking long. Reaching one gives a warning."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from autodev.project.view import File

MAX_MANIFESTS = 400  # and build files, of one kind
MAX_SOURCES = 4000  # in one search
MAX_SOURCE_BYTES = 2_000_000

Items = TypeVar("Items", bound=Sequence[object])


def within(file: File, count: int, limit: int, what: str) -> bool:
    """Whether reading may go on. `what` names the things that are counted."""
    if count > limit:
        file.warn("limit", limit=limit, what=what)
    return count <= limit


def first(file: File, items: Items, limit: int, what: str = "characters") -> Items:
    """As much of a file's text, or of a list from it, as the limit allows."""
    return items if within(file, len(items), limit, what) else items[:limit]  # type: ignore[return-value]


def first_files(files: Sequence[File], limit: int = MAX_MANIFESTS) -> Iterator[File]:
    """As many files as the limit allows. A search that ends before the limit gives no warning."""
    yield from files[:limit]
    if len(files) > limit:
        files[limit].warn("file-limit", limit=limit, count=len(files))


def source_text(file: File) -> str:
    """A source file's text. Several searches read the same thousands, so it is kept for as long as there is room."""
    if file.kept is not None:
        return file.kept
    text = file.read(MAX_SOURCE_BYTES) or ""
    if text:
        within(file, file.size, MAX_SOURCE_BYTES, "bytes")
    if len(text) <= file.project.room:
        file.project.room -= len(text)
        file.kept = text
    return text
