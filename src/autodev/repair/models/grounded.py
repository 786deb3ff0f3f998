"""The `grounded` way: rules write the flake, and a model may only add to their plan what the project bears out."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autodev.core.author import Author, Role
from autodev.core.message import Message
from autodev.core.need import Need, recorded
from autodev.core.notice import Notice
from autodev.core.verdict import Cause
from autodev.flake.render import rendered
from autodev.llm import calls
from autodev.llm.base import ContextOverflowError, Model, ModelTimeoutError
from autodev.llm.replies import read_json
from autodev.project.data import Data
from autodev.prompt import grounded as prompt
from autodev.prompt.digest import Digest, digest, excerpt
from autodev.prompt.passages import read
from autodev.prompt.tree import shown
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.models.briefing import diagnosis
from autodev.repair.models.citations import Addition, BadCitationError, Claim, check_claim
from autodev.repair.models.session import Session
from autodev.repair.planner import Planner
from autodev.resolve.names import program
from autodev.resolve.plan import Plan

MAX_READS = 2
MAX_SUBSETS = 12  # of a model's additions, tried when Nix refuses them together
MAX_TRIALS = 3  # of suggestions after a failed step; each costs a run
FILE_TOKENS = 400
FAILURE_TOKENS = 200
REPLY_TOKENS = 256


class AddToPlan:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self.stalled = False
        self._doubtful: dict[str, Addition] = {}  # those that rest on a mention

    def suggestions(self, best: Candidate | None) -> dict[str, Need]:
        """By attribute, what the models named and nothing has borne out."""
        held = {package.attr for package in best.plan.packages} if best else set()
        return {attr: each.need for attr, each in self._doubtful.items() if attr not in held}

    def attempt(self, model: Model, session: Session) -> Iterator[Candidate]:
        planner, loop = self._planner, session.loop
        summary, checked = digest(planner.project, planner.plan), len(loop.checked)
        # A command that fails is the one thing that a model has not yet been told, and that additions may cure.
        failing = loop.best if loop.best and loop.best.verdict.has(Cause.COMMAND) else None
        planner.progress.step(f"Asking {model.name} what the rules missed")
        claims = _converse(planner, model, session, summary, diagnosis(failing, FAILURE_TOKENS) if failing else "")
        additions = _additions(planner, model, summary, claims)
        left_out = set(map(program, planner.settings.without_packages))
        doubtful = [each for each in additions if not each.firm and program(each.attr) not in left_out]
        self._doubtful |= {each.attr: each for each in doubtful}
        yield from self._with_most_of([each for each in additions if each.firm], model.name, loop)
        yield from self._on_trial(doubtful, model.name, loop)
        if not loop.best:
            session.remark(f"{model.name} named no package that the project bears out.")
        elif len(loop.checked) == checked or not loop.best.verdict.has(Cause.COMMAND):
            self.stalled = True

    @property
    def can_fall_back(self) -> bool:
        return bool(self._planner.plan.choices or self._planner.plan.shell.packages or self._planner.settings.prove)

    def fall_back(self, _: Loop) -> Iterator[Candidate]:
        if self.can_fall_back:
            yield Candidate.rendered(self._planner.plan)

    def _with_most_of(self, additions: Sequence[Addition], model: str, loop: Loop) -> Iterator[Candidate]:
        """All of the additions, then fewer for as long as the shell does not start, and at last none."""
        subsets = (kept for size in range(len(additions), 0, -1) for kept in itertools.combinations(additions, size))
        for kept in [*itertools.islice(subsets, MAX_SUBSETS), ()]:
            proposal = self._with(kept, model) if kept else next(self.fall_back(loop), None)
            if proposal:
                dropped = [Notice("repair.dropped", model=model, attr=e.attr) for e in additions if e not in kept]
                yield replace(proposal, notes=tuple(dropped))
                result = loop.result_of(proposal)
                if result and result.verdict.has(Cause.COMMAND):
                    return

    def _on_trial(self, doubtful: Sequence[Addition], model: str, loop: Loop) -> Iterator[Candidate]:
        """One at a time while a step fails. The loop keeps one only if that step gets further with it."""
        for each in doubtful[:MAX_TRIALS]:
            best = loop.best
            failed = best and best.verdict.run and best.verdict.run.failed
            if not (best and failed) or loop.verifier.clears(best.verdict):
                return
            reason = f"{model} found that the {failed.step.phase} step needs {each.need.name}"
            need = recorded(each.need, reason, model) if self._planner.settings.prove else each.need
            plan = self._planner.extended(best.plan, [need])
            if plan.unmet == best.plan.unmet and _extends(plan, best.plan, [replace(each, need=need)]):
                fixed = best.fixed(rendered(plan.shell), [Notice("reader.added", model=model, what=each.attr)], plan)
                yield replace(fixed, author=Author(Role.ADDITIONS, model), guess=need)

    def _with(self, additions: Sequence[Addition], model: str) -> Candidate | None:
        """The rules' flake with these additions, unless that loses anything."""
        rules = self._planner.plan
        plan = self._planner.extended(rules, [addition.need for addition in additions])
        warns = self._planner.settings.strict and plan.warnings != rules.warnings
        if warns or plan.unmet != rules.unmet or not _extends(plan, rules, additions):
            return None
        guesses = [
            Notice("repair.guessed", attr=each.attr, model=model, extension=each.guessed_for)
            for each in additions
            if each.guessed_for
        ]
        return Candidate.rendered(plan, Author(Role.ADDITIONS, model), guesses)


def _converse(planner: Planner, model: Model, session: Session, summary: Digest, failure: str) -> list[Claim]:
    """The claims of the last answer, after any files that the model asked for."""
    messages = prompt.messages(summary)
    if failure:
        messages[-1] = Message("user", f"{messages[-1].content}\n\n{failure}")
    seen: list[str] = []
    claims: list[Claim] = []
    if calls.size(messages) + REPLY_TOKENS > model.context:
        raise calls.overflow(model.name, model.context)
    while True:
        readable = [path for path in summary.readable if path not in seen] if len(seen) < MAX_READS else []
        try:
            reply = session.ask(model, messages, REPLY_TOKENS, prompt.schema(summary, readable, bool(seen)))
        except (ContextOverflowError, ModelTimeoutError):
            if not seen:
                raise
            return claims
        answer = read_json(reply.text, ("compiler", "candidates", "tools", "read"))
        if answer is None:
            planner.progress.note(f"{model.name} did not answer in the form that was asked for.")
            return claims
        claims = _merged(claims, answer, summary)
        wanted = planner.project.file(answer["read"].text).path
        if wanted in seen or len(seen) == MAX_READS or not read(planner.project, wanted):
            return claims
        seen.append(wanted)
        said = [*messages, Message("assistant", json.dumps(answer.value))]
        room = min(FILE_TOKENS, model.context - calls.size(said) - REPLY_TOKENS - 64)
        if room <= 0:
            return claims
        session.disclose(model, [wanted])
        messages = [
            *said,
            Message("user", f"{shown(wanted)}:\n{excerpt(planner.project, wanted, room)}\n\nAnswer again."),
        ]


def _merged(earlier: list[Claim], answer: Data, summary: Digest) -> list[Claim]:
    """A later answer may change its mind about a candidate, and need not repeat the other tools."""
    uses = answer["candidates"]
    chosen = [lead for lead in summary.leads if uses[lead.tool.name].text in prompt.NEEDED]
    claims = [Claim(lead.tool.name, lead.passage.file) for lead in chosen]
    claims += [claim for claim in earlier if claim.tool not in uses]
    if command := answer["compiler"]["command"].text.split():
        claims.append(Claim(command[0], answer["compiler"]["file"].text))
    others = [Claim(entry["tool"].text, entry["file"].text) for entry in answer["tools"] if entry["tool"].text]
    return list(dict.fromkeys([*claims, *others[: prompt.MAX_TOOLS]]))


def _additions(planner: Planner, model: Model, summary: Digest, claims: list[Claim]) -> list[Addition]:
    additions: dict[str, Addition] = {}
    for claim in claims:
        try:
            addition = check_claim(claim, planner.project, summary, model.name)
        except BadCitationError as error:
            planner.progress.note(shown(f"{model.name} named {claim.tool[:60]!r}, which {error}. It was left out."))
            continue
        guessed = {each.guessed_for for each in additions.values()} - {""}
        if addition and addition.guessed_for not in guessed:
            additions.setdefault(addition.attr, addition)
    return list(additions.values())


def _extends(plan: Plan, rules: Plan, additions: Sequence[Addition]) -> bool:
    """Whether every addition got a package, and the rules' own packages are all still there."""
    had, has = ({package.attr for package in each.packages} for each in (rules, plan))
    met = {choice.need.evidence for choice in plan.choices if choice.package}
    return had < has and all(addition.need.evidence in met for addition in additions)
