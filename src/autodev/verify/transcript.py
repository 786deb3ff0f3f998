"""Following a script while it runs: its progress, its time limits, its log, and what each part of it printed."""

import contextlib
import os
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autodev.core.notice import Notice
from autodev.core.progress import Progress
from autodev.nix.diagnosis import printable
from autodev.system.secrets import redact
from autodev.system.storage import user_folder

KEPT_LINES, KEPT_CHARACTERS = 1500, 150_000
MAX_LOGS, MAX_LOG_MEGABYTES = 50, 50
_BATCH_LINES, _TICK_SECONDS = 5000, 0.1


@dataclass
class Part:
    """The hook, or one command."""

    began: float = field(default_factory=time.monotonic)
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=KEPT_LINES))
    status: int | None = None
    seconds: float = 0
    timed_out: bool = False


class Transcript:
    """A script tells where its parts begin and end with the lines of `mark`. Each part has `limit` seconds."""

    def __init__(
        self, progress: Progress, limit: float, secrets: Collection[str], titles: Sequence[str] = (), name: str = ""
    ) -> None:
        """With `titles`, one for each command, they are shown as they begin, and a log is kept under `name`."""
        self.progress, self.limit, self.secrets, self.titles = progress, limit, secrets, titles
        self.most = min(limit * (len(titles) + 2), threading.TIMEOUT_MAX)
        self.late = threading.Event()
        self.hook = Part()
        self.parts: dict[int, Part] = {}
        self.log = _new_log(name) if titles else None
        self._part, self._word = self.hook, f"autodev-{os.urandom(8).hex()}"
        self._timer: threading.Timer | None = None
        self._unlogged: list[str] = []
        self._ticked, self._room = 0.0, MAX_LOG_MEGABYTES << 20

    def mark(self, event: str, number: object) -> str:
        """Bash that reports `begin` with a part's number, or `end` with its status."""
        return f"printf '%s:%s:%s\\n' {self._word} {event} {number} >&2\n"

    def output(self, part: Part) -> str:
        return self._blanked(printable("\n".join(part.lines)[-2 * KEPT_CHARACTERS :]))[-KEPT_CHARACTERS:]

    def _blanked(self, text: str) -> str:
        """Whatever goes on to a model or into a trace is blanked again, with the scanner."""
        return redact(text, self.secrets, scanner=False)

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Around one start of the shell, which is to end with TimeoutError once `late` is set."""
        self.hook = Part()
        self._begin(self.hook)
        try:
            yield
        except TimeoutError:
            self._part.timed_out = self._part.status is None
        finally:
            if self._timer:
                self._timer.cancel()
            if self._part.status is None:
                self._part.seconds = time.monotonic() - self._part.began
            self._flush()

    def hear(self, line: str) -> None:
        text, marked, rest = line.partition(f"{self._word}:")
        if text or not marked:
            self._printed(text.rstrip("\r")[:KEPT_CHARACTERS])
        event, _, number = rest.partition(":")
        if not (number.isascii() and number.isdigit()):
            return
        if event == "end":
            self._part.status, self._part.seconds = int(number), time.monotonic() - self._part.began
            self._unlogged += [f"[status {number}, {self._part.seconds:.1f} s]"] if self._part is not self.hook else []
        else:
            self._begin(self.parts.setdefault(int(number), Part()))
            for title in self.titles[int(number) : int(number) + 1]:
                self.progress.step(f"Running {title}")
                self._unlogged.append(f"$ {title}")
        self._flush()

    def _begin(self, part: Part) -> None:
        if self._timer:
            self._timer.cancel()
        self._part, self._ticked = part, 0
        self._timer = threading.Timer(min(self.limit, threading.TIMEOUT_MAX), self.late.set)
        self._timer.daemon = True
        self._timer.start()

    def _printed(self, line: str) -> None:
        self._part.lines.append(line)
        self._unlogged.append(line)
        if len(self._unlogged) >= _BATCH_LINES:
            self._flush()
        if time.monotonic() - self._ticked >= _TICK_SECONDS:
            text = printable(line.rpartition("\r")[2]).strip()
            if text and not text.startswith(("warning:", "•")):
                self._ticked = time.monotonic()
                # With the lines before it, as a secret may span several.
                before = [self._part.lines[index] for index in range(-min(len(self._part.lines), 60), -1)]
                shown = self._blanked("\n".join([*before, text[:2000]])[-8000:]).rpartition("\n")[2]
                self.progress.tick(shown[:200])

    def _flush(self) -> None:
        lines, self._unlogged = self._unlogged, []
        if not (self.log and lines and self._room > 0):
            return
        text = self._blanked(printable("\n".join(lines)))[: self._room] + "\n"
        self._room -= len(text)
        cut = f"{Notice('prove.log_cut', megabytes=MAX_LOG_MEGABYTES)}\n" if self._room <= 0 else ""
        with contextlib.suppress(OSError), self.log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(text + cut)


def _new_log(name: str) -> Path | None:
    """None where the state folder cannot be written, which is no reason not to run."""
    folder = user_folder("state").absolute() / "logs"
    log = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{name[:40]}-{os.urandom(2).hex()}.log"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        log.touch(0o600)
        for old in sorted(folder.glob("*.log"), key=os.path.getmtime)[:-MAX_LOGS]:
            old.unlink(missing_ok=True)
    return log if os.path.exists(log) else None
