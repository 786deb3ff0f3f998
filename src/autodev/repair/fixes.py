"""What a rule gives back when it has changed a flake."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fix:
    text: str
    descriptions: tuple[str, ...]  # one for each change: "replaced nodjs with nodejs"
    edits: Mapping[str, str] = field(default_factory=dict)  # the new text of files that the flake imports
