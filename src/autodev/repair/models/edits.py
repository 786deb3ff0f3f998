"""Asking models for search-and-replace edits, where no rule could mend a person's flake."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from autodev.core.author import Author, Role
from autodev.core.message import Message
from autodev.core.notice import Notice
from autodev.core.verdict import Cause, Problem, Rung
from autodev.flake import shells
from autodev.flake.source import MAIN, Flake, UnsafeEditError
from autodev.llm.base import Model
from autodev.prompt import budget
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.models import patches
from autodev.repair.models.briefing import diagnosis
from autodev.repair.models.session import Session
from autodev.repair.planner import Planner
from autodev.resolve import search
from autodev.system.secrets import redact
from autodev.verify.verifier import Verifier

MAX_PROBLEMS = 4
REPLY_TOKENS = 600
TASK = "The development shell of this Nix flake does not work. Mend it with the smallest edit."
ANSWER = """\
Answer with JSON only, like this: {"edits": [{"search": "the wrong text", "replace": "the right text"}]}
Copy each search from the file exactly. Keep it to a line or less, and long enough to be found only once.
Leave the comments, the inputs and the other outputs as they are."""
AFRESH = "That edit has been tried. Look for another cause, and change a different part."


class EditFlake:
    can_fall_back, stalled = True, False

    def __init__(self, planner: Planner, verifier: Verifier) -> None:
        self._consent, self._verifier = planner.consent, verifier
        self._failures: list[str] = []
        self._tried: list[list[patches.Patch]] = []
        self._repeated = False

    def attempt(self, model: Model, session: Session) -> Iterator[Candidate]:
        before = session.loop.best
        assert before
        session.announce(model, "for an edit")
        messages = [Message("user", self._prompt(before, model.context))]
        session.disclose(model, _shown(before.flake, before.verdict.problems))
        reply = session.ask(model, messages, min(REPLY_TOKENS, budget.reply_room(model.context)), patches.SCHEMA)
        try:
            proposal = self._edited(before, patches.read(reply.text), model.name)
        except UnsafeEditError as error:
            self._failures.append(f"{error}.")
            session.remark(f"The edit from {model.name} was not used: {error}.")
            return
        yield proposal
        problems = (session.loop.result_of(proposal) or proposal).verdict.problems
        self._failures += [f"it led to: {' '.join(redact(each.message).split())[:160]}" for each in problems[:1]]

    def fall_back(self, _: Loop) -> tuple[()]:
        return ()

    def _edited(self, before: Candidate, edits: list[patches.Patch], model: str) -> Candidate:
        self._repeated = edits in self._tried
        self._tried.append(edits)
        if not edits or self._repeated:
            raise UnsafeEditError("it repeated an earlier answer" if edits else "the answer held no edit")
        flake = patches.apply(before.flake, edits, _shown(before.flake, before.verdict.problems))
        said = (f"{model} replaced `{_short(each.search)}` with `{_short(each.replace)}`" for each in edits)
        edited = replace(before.fixed(flake, said), author=Author(Role.MODEL, model), parent=None)
        if edited.key == before.key:
            raise UnsafeEditError("it changed nothing")
        patches.vet(before.flake, flake, " ".join(problem.message for problem in before.verdict.problems))
        # The hook will run each time the user enters the shell, whether or not this run does.
        if (written := patches.hooks(flake)) != patches.hooks(before.flake):
            hook = self._verifier.verify(flake, before.origin, before.plan, Rung.EVALUATES).hook or "\n".join(written)
            if not self._consent.to_run(hook, Notice("repair.changed-hook", model=model, hook=hook)):
                raise UnsafeEditError("it changed the shellHook, which needs consent or --yes")
        return edited

    def _prompt(self, best: Candidate, context: int) -> str:
        flake, problems = best.flake, best.verdict.problems[:MAX_PROBLEMS]
        history = [f"- Attempt {number}: {text}" for number, text in enumerate(self._failures, 1)]
        ending = [
            diagnosis(best, context // 8),
            *filter(None, map(_real_names, problems)),
            *(["\n".join(["Earlier edits did not help:", *history])] if history else []),
            *([AFRESH] if self._repeated else []),
            ANSWER,
        ]
        paths = _shown(flake, problems)
        room = context - budget.reply_room(context) - budget.estimate("\n\n".join([TASK, *ending])) - 64
        focus = next((problem.line for problem in problems if problem.line), None)
        listings = [_listing(flake, path, focus if path == MAIN else None, room // len(paths)) for path in paths]
        return "\n\n".join([TASK, *listings, *ending])


def _short(text: str) -> str:
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= 60 else f"{line[:57]}..."


def _shown(flake: Flake, problems: tuple[Problem, ...]) -> list[str]:
    """flake.nix, and the imported files that hold the shell or the fault."""
    made = [part.file.path for shell in shells.shells(flake) for part in (shell.call, *(x.expr for x in shell.lists))]
    blamed = [file.path for file in flake.sources if any(file.path == problem.imported for problem in problems)]
    return list(dict.fromkeys([MAIN, *blamed, *made]))[:3]


def _listing(flake: Flake, path: str, focus: int | None, tokens: int) -> str:
    """The whole file, or as many lines around the fault, or else around the shell, as there is room for."""
    file = flake.file(path)
    lines = redact(file.text if file else "").split("\n")
    centre = focus or next((number for number, line in enumerate(lines) if "mkShell" in line), 0)
    reach = len(lines)
    while reach and budget.estimate("\n".join(lines[max(centre - reach, 0) : centre + reach])) > tokens:
        reach = reach * 3 // 4
    shown = lines[max(centre - reach, 0) : centre + reach]
    text = "\n".join(shown).rstrip()
    return f"{path if len(shown) == len(lines) else f'Part of {path}'}:\n```nix\n{text}\n```"


def _real_names(problem: Problem) -> str:
    real = search.suggest(problem.subject) if problem.cause in (Cause.UNKNOWN_NAME, Cause.REMOVED) else []
    return f"If {problem.subject} was meant as a package, nixpkgs has: {', '.join(real)}." if real else ""
