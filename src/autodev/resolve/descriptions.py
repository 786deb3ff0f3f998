"""What each package of the catalog is for. It is a file of its own, so that other commands never read it.

The file is gzipped text. Its first line is `autodev-descriptions FORMAT`. Each other line has the tab-separated
attribute, the number of nixpkgs' files that use it, and its `meta.description`.
"""

import gzip
from functools import cache
from typing import NamedTuple

from autodev.resolve import releases
from autodev.resolve.tables import DATA

FORMAT = 1
FILE = DATA / "descriptions.tsv.gz"


class About(NamedTuple):
    users: int = 0
    description: str = ""


@cache
def every() -> dict[str, About]:
    rows = (line.split("\t") for line in gzip.decompress(FILE.read_bytes()).decode().splitlines()[1:])
    return {attr: About(int(users), description) for attr, users, description in rows}


def of(attr: str) -> About:
    return every().get(releases.current(attr), About())
