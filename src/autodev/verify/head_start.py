"""Evaluating the flake that the catalog predicts while nixpkgs is being asked, as it is nearly always the same one.

The prediction only fills the cache of Nix's answers, so a wrong one costs processor time and changes no result.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable

from autodev.core.errors import AutodevError
from autodev.flake.source import Flake


class HeadStart:
    def __init__(self, flake: Flake, evaluate: Callable[[threading.Event], object]) -> None:
        """`evaluate` runs in another thread, and is to end once its event is set."""
        self._flake, self._cancel = flake, threading.Event()
        self._done = threading.Event()  # an interrupted `join` takes the thread for ended, and none waits for it again
        self._thread = threading.Thread(target=self._run, args=(evaluate,))
        self._thread.start()

    def finish(self, flake: Flake | None) -> None:
        """Waits for the evaluation if it is of this flake, and otherwise ends it."""
        try:
            if flake and (flake.text, flake.edits) == (self._flake.text, self._flake.edits):
                while not self._done.wait(0.05):  # a signal that another thread receives wakes no endless wait
                    pass
        finally:
            self._cancel.set()
            self._thread.join()

    def _run(self, evaluate: Callable[[threading.Event], object]) -> None:
        try:
            with contextlib.suppress(AutodevError, OSError):  # the real check meets the same, and reports it
                evaluate(self._cancel)
        finally:
            self._done.set()
