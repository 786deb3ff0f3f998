"""Asking models why a step failed, where no rule knows. They choose a change, and the next run judges it."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from autodev.core import environment
from autodev.core.author import Author, Role
from autodev.core.message import Message, Schema
from autodev.core.need import Naming, Need, recorded
from autodev.core.notice import Notice
from autodev.core.run import Blame, Ran
from autodev.core.verdict import Origin
from autodev.flake.source import MAIN
from autodev.llm import calls
from autodev.llm.base import Model
from autodev.llm.replies import read_json
from autodev.project.data import Data
from autodev.prompt import failure as prompt
from autodev.prompt.budget import head
from autodev.prompt.digest import excerpt
from autodev.prompt.passages import MAX_FILE_BYTES, read, telling_files
from autodev.prompt.tree import shown
from autodev.repair.candidate import Candidate
from autodev.repair.loop import Loop
from autodev.repair.models import remedies
from autodev.repair.models.remedies import RefusedError, Remedy, Verb
from autodev.repair.models.session import Session, Task
from autodev.repair.planner import Planner
from autodev.repair.policy import POLICIES, Proposals
from autodev.repair.rules import plans
from autodev.repair.shells import in_each_shell, view
from autodev.system.secrets import is_secret
from autodev.verify import failures

MAX_QUESTIONS = 2  # searches and files, in one attempt
MAX_FILES = 3  # that are offered
MAX_SEARCHED = 200  # files, for a use of a variable
FILE_TOKENS = 200
REPLY_TOKENS = 96


@dataclass
class _Inquiry:
    """What has been said of one failure."""

    tried: dict[str, Remedy] = field(default_factory=dict)  # by what the model is told of them
    closed: dict[str, str] = field(default_factory=dict)  # each model that has no more to offer, and its last answer


class ReadFailure:
    """`otherwise` has the turn while no step has failed, and once a model has found no cure among the choices."""

    def __init__(self, planner: Planner, otherwise: Task) -> None:
        self._planner, self._otherwise = planner, otherwise
        self._inquiries: defaultdict[Candidate, _Inquiry] = defaultdict(_Inquiry)
        self._reading = False  # whether the last turn was this task's own
        self.stalled = False

    @property
    def can_fall_back(self) -> bool:
        return self._reading or self._otherwise.can_fall_back

    def suspected_by(self, candidate: Candidate | None) -> str:
        """The last model that put this candidate's failure down to the project."""
        closed = self._inquiries[candidate].closed if candidate else {}
        return next((model for model in reversed(closed) if closed[model] == prompt.PROJECT), "")

    def fall_back(self, loop: Loop) -> Iterable[Candidate]:
        return self._otherwise.fall_back(loop)

    def attempt(self, model: Model, session: Session) -> Iterator[Candidate]:
        loop = session.loop
        best, self._reading, self.stalled = loop.best, self._can_read(loop.best, model), False
        if best and self._reading:
            yield from self._read(best, model, session)
        elif not best or not (
            loop.verifier.clears(best.verdict) or self._inquiries[best].closed.get(model.name) == prompt.PROJECT
        ):
            yield from self._otherwise.attempt(model, session)
            self.stalled = self._otherwise.stalled and not self._can_read(loop.best, model)

    def _can_read(self, candidate: Candidate | None, model: Model) -> bool:
        if not (candidate and candidate.verdict.failure) or candidate.verdict.failure.blame is Blame.NETWORK:
            return False
        return model.name not in self._inquiries[candidate].closed

    def _read(self, best: Candidate, model: Model, session: Session) -> Iterator[Candidate]:
        failed, inquiry = best.verdict.run and best.verdict.run.failed, self._inquiries[best]
        assert failed
        session.announce(model, "why the step failed")
        shell = view(best, failed.step.shell) if failed.step.shell in best.plan.parts else best
        answer, value = _Question(self._planner, shell, failed, inquiry.tried).put_to(model, session)
        if not isinstance(answer, Remedy):
            session.remark(str(Notice(f"reader.{answer or 'no-choice'}", model=model.name)))
            inquiry.closed[model.name] = answer
            return
        said = f"{answer.label} {shown(value[:40]) * (answer.verb is Verb.SET)}".strip()
        if said in inquiry.tried:
            session.remark(str(Notice("reader.repeated", model=model.name, answer=said)))
            inquiry.closed[model.name] = said
            return
        inquiry.tried[said] = answer
        try:
            yield self._changed(best, failed, answer.completed(value), model.name)
        except RefusedError as error:
            session.remark(str(Notice("reader.refused", model=model.name, answer=answer.label, why=error.args[0])))

    def _changed(self, best: Candidate, failed: Ran, need: Need, model: str) -> Candidate:
        """Raises RefusedError unless the shell can have the need, with all that the project asks for."""
        what = environment.shown(need) if environment.is_setting(need) else need.name
        what += f" {need.version.text}" if need.version else ""
        kept = recorded(need, f"{model} found that the {failed.step.phase} step needs {what}", model)

        def rule(candidate: Candidate, planner: Planner) -> Proposals:
            return plans.with_needs(candidate, planner, [kept])

        renders = POLICIES[best.origin].renders
        made = in_each_shell(rule, best, self._planner, renders=renders) if best.plan.parts else None
        changed = next((each for each in made or rule(best, self._planner) if isinstance(each, Candidate)), best)
        if changed.key == best.key or any(each not in best.plan.unmet for each in changed.plan.unmet):
            raise RefusedError(Notice("reader.not-to-be-had"))
        if any(each.code == "resolve.conflict" and each not in best.plan.warnings for each in changed.plan.warnings):
            raise RefusedError(Notice("reader.conflict"))
        verb = "set" if need.naming is Naming.VARIABLE else "chose" if need.version else "added"
        fix = str(Notice(f"reader.{verb}", model=model, what=what))
        author = Author(Role.ADDITIONS if best.origin is Origin.RULES else Role.MODEL, model)
        return replace(changed, author=author, fixes=(*best.fixes, fix), latest_fixes=(fix,), guess=kept)


class _Question:
    """One attempt's conversation. The choices grow with what the model searches for and reads."""

    def __init__(self, planner: Planner, shell: Candidate, failed: Ran, tried: dict[str, Remedy]) -> None:
        self._project, self._shell, self._loader = planner.project, shell, failures.loader(failed.output)
        self._own = {path.rpartition("/")[2]: path for path in reversed(self._project.paths)}
        log = prompt.log_end(failures.cleaned(failed.output), failures.errors(failed))
        self._log, self._tried = log, tried
        # A variable may be given another value.
        self._spent = {each.label for each in tried.values() if each.verb is not Verb.SET}
        self._remedies: dict[str, Remedy] = {}
        self._offer(remedies.offered(shell, log, self._loader, self._own))
        self._files = {f"read {shown(path)}": path for path in self._readable(failed)}
        self._left = MAX_QUESTIONS
        self._messages = prompt.messages(failed.step.command, log, list(tried), self._choices)

    def put_to(self, model: Model, session: Session) -> tuple[Remedy | str, str]:
        """A remedy, PROJECT, OTHER or nothing, and the value that goes with it."""
        while True:
            said = self._ask(model, session, prompt.schema(self._choices), "answer")
            if not said or said["answer"].text not in self._choices:
                return "", ""
            answer, value = said["answer"].text, said["value"].text.strip()
            if remedy := self._remedies.get(answer):
                if remedy.verb is Verb.SET and not value:
                    value = self._value_of(remedy.need.name, model, session)
                return remedy, value
            if answer != prompt.SEARCH and answer not in self._files:
                return answer, value
            self._left -= 1
            session.disclose(model, [self._files[answer]] if answer in self._files else [])
            found = self._search(value or said["cause"].text) if answer == prompt.SEARCH else self._show(answer)
            self._messages.append(Message("user", f"{found}\n{prompt.listing(self._choices)}"))

    def _ask(self, model: Model, session: Session, schema: Schema, key: str) -> Data | None:
        if calls.size(self._messages) + REPLY_TOKENS > model.context:
            raise calls.overflow(model.name, model.context)
        reply = session.ask(model, list(self._messages), REPLY_TOKENS, schema, steady=True)
        if said := read_json(reply.text, [key]):
            self._messages.append(Message("assistant", json.dumps(said.value)))
        return said

    def _value_of(self, name: str, model: Model, session: Session) -> str:
        """Small models name a variable and leave its value out. They get words to pick from, and a use of it."""
        paths = sorted(self._project.paths, key=lambda path: path not in self._files.values())[:MAX_SEARCHED]
        # Blanking is slow, so it is kept for the files that have the name.
        likely = (path for path in paths if name in (self._project.file(path).read(MAX_FILE_BYTES) or ""))
        holders = (path for path in likely if not is_secret(path) and name in read(self._project, path))
        path, usage = next(holders, None), ""
        if path:
            lines = read(self._project, path).split("\n")
            at = next(number for number, line in enumerate(lines) if name in line)
            usage = head("\n".join(shown(e.strip()[:100]) for e in lines[max(at - 3, 0) : at + 4]), FILE_TOKENS)
        told = "\n".join(line for line in self._log.split("\n") if name in line)
        offered = [
            each for each in remedies.values(name, f"{told}\n{usage}") if f"set {name} {each}" not in self._tried
        ]
        if not offered:
            return ""
        session.disclose(model, [path] if path else [])
        self._messages.append(Message("user", prompt.value_question(name, f"{shown(path)}:\n{usage}" if path else "")))
        said = self._ask(model, session, prompt.value_schema(offered), "value")
        return said["value"].text.strip() if said else ""

    @property
    def _choices(self) -> dict[str, str]:
        asking = [*self._files, prompt.SEARCH] if self._left else []
        changes = {label: remedy.about for label, remedy in self._remedies.items()}
        return changes | dict.fromkeys([*asking, prompt.PROJECT, prompt.OTHER], "")

    def _offer(self, found: Iterable[Remedy]) -> int:
        """Gives the number of them that are new."""
        new = {each.label: each for each in found if each.label not in {*self._spent, *self._remedies}}
        self._remedies |= new
        return len(new)

    def _search(self, words: str) -> str:
        return f"The search found {self._offer(remedies.packages(self._shell, words, self._loader))} more."

    def _show(self, label: str) -> str:
        path = self._files.pop(label)
        text = excerpt(self._project, path, FILE_TOKENS)
        self._offer(remedies.variables(self._shell, text))
        self._offer(remedies.packages(self._shell, text, self._loader, self._own))
        return f"{shown(path)}:\n{text}"

    def _readable(self, failed: Ran) -> list[str]:
        """The last files that the step or its output names, and then those that say how the project is built."""
        names = dict.fromkeys(reversed(re.findall(r"[\w.-]+", f"{failed.step.command} {failed.output}")))
        telling = [path for path in telling_files(self._project) if path != MAIN]
        named = [self._own[name] for name in names if name in self._own and self._own[name] not in telling]
        paths = [*named[: MAX_FILES - 1], *telling[:MAX_FILES], *named[MAX_FILES - 1 : MAX_FILES]]
        return [path for path in paths if not is_secret(path) and read(self._project, path)][:MAX_FILES]
