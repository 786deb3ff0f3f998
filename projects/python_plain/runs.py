"""Run-length coding."""

from itertools import groupby


def encode(text: str) -> list[tuple[str, int]]:
    return [(letter, len(list(run))) for letter, run in groupby(text)]


def decode(runs: list[tuple[str, int]]) -> str:
    return "".join(letter * count for letter, count in runs)
