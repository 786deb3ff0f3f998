"""Nix's structured log, as one line of progress and as the text of any error."""

import json

from autodev.nix.diagnosis import printable
from autodev.progress import Progress

# Nix's numbers for kinds of activity, and for the result that reports progress.
_TRANSFER, _COPIES, _BUILDS, _PROGRESS = 101, 103, 104, 105


class BuildLog:
    """Give `hear` each line that Nix writes under `--log-format internal-json`."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.messages: list[str] = []
        self._kinds: dict[int, int] = {}
        self._counts: dict[int, dict[int, tuple[int, int]]] = {_TRANSFER: {}, _COPIES: {}, _BUILDS: {}}
        self._said = ""

    def hear(self, line: str) -> None:
        try:
            event = json.loads(line.removeprefix("@nix "))
            if event["action"] == "msg":
                self.messages.append(printable(event["msg"]))
            elif event["action"] == "start":
                self._kinds[event["id"]] = event["type"]
            elif event["action"] == "result" and event["type"] == _PROGRESS:
                self._count(event["id"], *event["fields"][:2])
        except (ValueError, LookupError, TypeError):
            self.messages.append(printable(line))

    def _count(self, activity: int, done: int, expected: int) -> None:
        if (kind := self._kinds.get(activity, 0)) not in self._counts:
            return
        self._counts[kind][activity] = (done, expected)
        (size, _), (copied, to_copy), (built, to_build) = (
            (sum(done for done, _ in counts.values()), sum(total for _, total in counts.values()))
            for counts in self._counts.values()
        )
        parts = [f"downloaded {copied} of {to_copy} packages ({size / 1e6:.0f} MB)"] if to_copy else []
        parts += [f"built {built} of {to_build}"] if to_build else []
        if (text := ", ".join(parts)) and text != self._said:
            self._said = text
            self.progress.tick(text)
