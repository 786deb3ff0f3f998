"""The tables in resolve/data."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def words(name: str, key: str) -> frozenset[str]:
    """A table's value that is a list of words in one string."""
    return frozenset(table(name)[key].split())


@cache
def features() -> dict[str, dict[str, Any]]:
    return {**table("features")["feature"], **table("platforms")["feature"]}
