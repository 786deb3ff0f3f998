"""PostgreSQL's extensions, between their names in SQL and in nixpkgs."""

import re

from autodev.resolve.tables import table, words


def package(name: str) -> str | None:
    """The attribute among the server's `pkgs` for either kind of name. Empty if it is built in, None if unknown."""
    packages: dict[str, str] = table("extensions")["packages"]
    found = (attr for attr, names in packages.items() if name in (attr, *names.split()))
    return "" if name in words("extensions", "built_in") else next(found, None)


def in_sql(name: str) -> str:
    return str(table("extensions")["packages"].get(name, name).split()[0])


def requested(word: str) -> str | None:
    """The extension that a user means by `pgvector` or `postgresql16Packages.postgis`, if that is one."""
    name = re.sub(r"^postgresql_?\d*(?:Packages|\.pkgs)\.", "", word)
    return name if name in table("extensions")["packages"] or name == "timescaledb" else None
