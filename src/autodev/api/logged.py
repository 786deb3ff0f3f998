"""The API's progress, which goes to the logger `autodev`."""

import logging

from autodev.core.progress import Progress

_LOG = logging.getLogger("autodev")
_LOG.addHandler(logging.NullHandler())


class Logged(Progress):
    def step(self, text: str) -> None:
        _LOG.info(text)

    def note(self, text: str) -> None:
        _LOG.info(text)

    def alert(self, text: str) -> None:
        _LOG.warning(text)
