"""Groups files by what they hold, whatever they are called."""

import magic


def by_type(files: dict[str, bytes]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, content in sorted(files.items()):
        groups.setdefault(magic.from_buffer(content, mime=True), []).append(name)
    return groups
