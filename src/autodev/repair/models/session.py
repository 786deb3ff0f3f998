"""The proposer that asks models: whose turn it is, the attempts that are left, and the record of it all."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Protocol

from autodev.core.author import Role
from autodev.core.errors import AutodevError, UnavailableError
from autodev.core.message import Message, Schema
from autodev.core.notice import Notice
from autodev.core.verdict import Origin
from autodev.llm.base import ContextOverflowError, Model, ModelTimeoutError, Reply
from autodev.llm.connect import connect
from autodev.llm.endpoint import Endpoint
from autodev.prompt.tree import shown
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.planner import Planner
from autodev.repair.trace import Trace


class Task(Protocol):
    """What the models are asked for."""

    def attempt(self, model: Model, session: Session) -> Iterable[Candidate]:
        """One model's turn. It goes on after a `yield` only if the loop could make nothing acceptable of that."""
        ...

    def fall_back(self, loop: Loop) -> Iterable[Candidate]:
        """What there is to try once the models have had their turns."""
        ...

    @property
    def can_fall_back(self) -> bool:
        """Whether the run is worth going on with when no model answers."""
        ...

    @property
    def stalled(self) -> bool:
        """Whether asking the same model again is of no use."""
        ...


class Session:
    """As a context, it closes the trace however the loop ends."""

    def __init__(self, planner: Planner, task: Task, loop: Loop) -> None:
        self.loop, self._task = loop, task
        self._settings, self._progress = planner.settings, planner.progress
        self.trace = Trace(
            project=str(planner.project.root),
            models=self._settings.models,
            prompt=self._settings.prompt,
            repair=self._settings.repair,
            max_attempts=loop.max_attempts,
        )
        self._turns = self._take_turns()
        self._began = self._answered = False
        self._warnings: list[Notice] = []
        self._disclosed: set[tuple[str, str]] = set()
        self._calls: list[tuple[Reply, float | None]] = []
        self._started = self._last_step = time.monotonic()

    def propose(self, _: Loop) -> Iterator[Candidate]:
        """Takes up the turns where they were left."""
        return self._turns

    def _take_turns(self) -> Iterator[Candidate]:
        """Each model in the order given, and then the last again, while attempts remain."""
        names, self._began = self._settings.models, True
        # All at once, so that a mistyped name is reported before the models ahead of it have taken their minutes.
        models = {name: connect(name, self._settings, self._progress) for name in dict.fromkeys(names)}
        if self.loop.best:
            self.record(self.loop.best)
        for turn in itertools.count():
            if self.loop.attempts >= self.loop.max_attempts:
                self._warnings += [Notice("repair.unasked", models=names[turn:])] * (turn < len(names))
                return
            model, last = models[names[min(turn, len(names) - 1)]], turn >= len(names) - 1
            self._answered = False
            try:
                yield from self._task.attempt(model, self)
            except (ContextOverflowError, ModelTimeoutError) as error:
                if last and not self._task.can_fall_back:
                    raise
                self._warnings.append(Notice("repair.no-answer", model=model.name, cause=str(error)))
                self._step("note", text=str(self._warnings[-1]))
            if last and (not self._answered or self._settings.repair == "none" or self._task.stalled):
                return

    def announce(self, model: Model, task: str) -> None:
        self._progress.step(
            f"Asking {model.name} {task} (attempt {self.loop.attempts + 1} of {self.loop.max_attempts})"
        )

    def disclose(self, model: Model, paths: Iterable[str]) -> None:
        """Call before a file's contents are sent. Names each file once for each host that is not this machine."""
        new = [path for path in paths if (model.host, path) not in self._disclosed]
        self._disclosed.update((model.host, path) for path in new)
        if new and not Endpoint(f"//{model.host}").local:
            self._progress.alert(str(Notice("repair.files-leave", host=model.host, files=", ".join(map(shown, new)))))

    def ask(
        self,
        model: Model,
        messages: Sequence[Message],
        max_tokens: int,
        schema: Schema | None = None,
        *,
        steady: bool = False,
    ) -> Reply:
        """One call. The first answer of a turn uses its attempt, so a server that gives none uses none."""
        reply = model.chat(messages, schema=schema, max_tokens=max_tokens, steady=steady)
        self.loop.attempts += not self._answered
        self._answered = True
        cost = reply.cost(self._settings.prices.get(model.name))
        self._calls.append((reply, cost))
        self._step(
            "call",
            model=model.name,
            host=model.host,
            messages=[asdict(message) for message in messages],
            reply=reply.text,
            truncated=reply.truncated,
            tokens_in=reply.tokens_in,
            tokens_out=reply.tokens_out,
            cost=cost,
        )
        return reply

    def record(self, candidate: Candidate) -> None:
        """Puts a check in the trace. A run that the rules finish by themselves leaves none."""
        if not self._began:
            return
        verdict, fixes = candidate.verdict, candidate.latest_fixes
        checked = {"flake": candidate.text, "rung": str(verdict.rung), "problems": list(map(asdict, verdict.problems))}
        self._step("check", author=str(candidate.author), fixes=fixes, **checked)
        if candidate.author.role is Role.SALVAGE:
            self.trace.keep("salvage.nix", candidate.text)
        elif fixes or candidate.origin is Origin.RULES:
            self.trace.keep(f"attempt-{self.loop.attempts}{'-fixed' if fixes else ''}.nix", candidate.text)

    def remark(self, text: str) -> None:
        self._progress.note(text)
        self._step("note", text=text)

    @property
    def spent(self) -> tuple[int, int, float | None]:
        """The tokens in and out, and the dollars for those models that have a price."""
        replies, costs = [reply for reply, _ in self._calls], [cost for _, cost in self._calls if cost is not None]
        return sum(r.tokens_in for r in replies), sum(r.tokens_out for r in replies), sum(costs) if costs else None

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return *self._warnings, *filter(None, [self.trace.failure])

    def _step(self, kind: str, **fields: object) -> None:
        now = time.monotonic()
        self.trace.add(kind, attempt=self.loop.attempts, seconds=round(now - self._last_step, 3), **fields)
        self._last_step = now

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        best, attempts = self.loop.best, self.loop.attempts
        if error:
            status = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
            failure: str | None = "unavailable" if isinstance(error, UnavailableError) else status
        elif self.loop.accepted:
            status, failure = "accepted", None
        else:
            status, failure = "failed", best.verdict.problems[0].cause if best and best.verdict.problems else "no_flake"
        by_a_model = best and best.author.role not in (Role.RULES, Role.SALVAGE)
        self.trace.finish(
            status=status,
            failure=failure,
            error=str(error) if error else None,
            rung=str(best.verdict.rung) if best else None,
            author=str(best.author) if best else None,
            attempts=attempts,
            passing_attempt=attempts if status == "accepted" and by_a_model else None,
            **dict(zip(("tokens_in", "tokens_out", "cost"), self.spent, strict=True)),
            seconds=round(time.monotonic() - self._started, 3),
        )
        if isinstance(error, AutodevError) and attempts and self.trace.folder:
            error.args = (f"{error} The attempts so far are kept in {self.trace.folder}.",)
