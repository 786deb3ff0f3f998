"""A limit on the clock for HTTP requests. A socket's own timeout restarts with every byte, even a keep-alive."""

import contextlib
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

from autodev.core.errors import UnavailableError


class Deadline:
    """Shared by the requests of one call. It runs from the first connection, and raises `error` once it has passed."""

    def __init__(self, seconds: float, error: UnavailableError) -> None:
        self.seconds, self.error = seconds, error
        self._end: float | None = None
        self._watches = contextlib.ExitStack()

    @property
    def left(self) -> float:
        return self.seconds if self._end is None else self._end - time.monotonic()

    @contextlib.contextmanager
    def enforced(self) -> Iterator[None]:
        """A connection that was shut looks like a fault of the server's or like a short reply, so both are replaced."""
        self._check()
        try:
            with self._watches:
                yield
        except Exception:
            self._check()
            raise
        self._check()

    def watch(self, request: Any) -> None:
        """A request hook for either client's HTTP library, whose `trace` extension reveals the socket."""
        request.extensions["trace"] = self._trace
        request.extensions["timeout"] = {
            phase: max(min(limit or self.left, self.left), 0.001)
            for phase, limit in request.extensions["timeout"].items()
        }

    def _trace(self, event: str, info: Mapping[str, Any]) -> None:
        if event.endswith("connect_tcp.started") and self._end is None:
            self._end = time.monotonic() + self.seconds
        elif event.endswith("connect_tcp.complete"):
            # A duplicate, since TLS takes the original over.
            connection = self._watches.enter_context(info["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(min(self.left, threading.TIMEOUT_MAX), _shut, [connection])
            timer.daemon = True
            timer.start()
            self._watches.callback(timer.cancel)

    def _check(self) -> None:
        if self.left <= 0:
            raise self.error from None


def _shut(connection: socket.socket) -> None:
    """Wakes whoever is reading, and tells the server to stop writing."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
