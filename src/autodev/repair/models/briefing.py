"""What a model is told at each attempt, cut to fit its window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from autodev.core.message import Message
from autodev.core.verdict import Cause, Problem
from autodev.flake.packages import listed
from autodev.flake.text import declaration, string
from autodev.llm.base import Reply
from autodev.llm.calls import size
from autodev.prompt import budget
from autodev.prompt.builder import Filled, filled
from autodev.repair.candidate import Candidate
from autodev.repair.planner import Planner
from autodev.resolve import names, search
from autodev.system.secrets import redact

MAX_PROBLEMS = 6
OUTPUT_LINES = 12
ANSWER = "Reply with the whole corrected flake.nix in one code block."
FRAME = """\
{{
  inputs.nixpkgs.url = {nixpkgs};
  outputs = {{ nixpkgs, ... }}: {{
    devShells = nixpkgs.lib.genAttrs [ {systems} ] (system:
      let pkgs = nixpkgs.legacyPackages.${{system}}; in {{
        default = pkgs.mkShell {{
          packages = [ ];
        }};
      }});
  }};
}}
"""


@dataclass(frozen=True)
class Attempt:
    """One attempt: the reply, the flake in it, and the best that the rules could make of that."""

    model: str
    reply: Reply
    text: str
    result: Candidate
    repeated: bool = False

    @property
    def summary(self) -> str:
        problems = self.result.verdict.problems
        line = " ".join(problems[0].message.split()) if problems else f"it only reached `{self.result.verdict.rung}`."
        return line if len(line) <= 160 else line[:157] + "..."


class Briefing:
    def __init__(self, planner: Planner) -> None:
        self.planner = planner
        self._prompts: dict[int, Filled] = {}

    def messages(self, context: int, attempts: Sequence[Attempt]) -> list[Message]:
        repair = self.planner.settings.repair
        if not attempts or repair == "none":
            return [self._task(context)]
        room = context - budget.reply_room(context)
        return (
            self._conversation(context, room, attempts)
            if repair == "model"
            else [self._summary(context, room, attempts)]
        )

    def _task(self, context: int) -> Message:
        return Message("user", self.prompt(context).text)

    def prompt(self, context: int) -> Filled:
        if context not in self._prompts:
            settings = self.planner.settings
            self._prompts[context] = filled(
                self.planner.project, settings.prompt, context, depth=settings.depth, progress=self.planner.progress
            )
        return self._prompts[context]

    def _conversation(self, context: int, room: int, attempts: Sequence[Attempt]) -> list[Message]:
        """The task and the last exchange always stay. Prose and thoughts go first, then the oldest exchanges."""
        task = self._task(context)
        complaints = [
            Message("user", _complaint(each, min(budget.ERROR_TOKENS * 2, context // 12))) for each in attempts
        ]
        in_full = [each.reply.text or "(nothing)" for each in attempts]
        flakes = [each.text or budget.head(reply, 100) for each, reply in zip(attempts, in_full, strict=True)]
        for answers, first in ((in_full, 0), *((flakes, first) for first in range(len(attempts)))):
            messages = [task]
            for answer, complaint in zip(answers[first:], complaints[first:], strict=True):
                messages += [Message("assistant", answer), complaint]
            if size(messages) <= room:
                return messages
        left = room - size([task, complaints[-1]]) - budget.MESSAGE_TOKENS
        return [task, Message("assistant", budget.head(flakes[-1], left) or "..."), complaints[-1]]

    def _summary(self, context: int, room: int, attempts: Sequence[Attempt]) -> Message:
        """One message with no history. A model that is getting nowhere is given a frame to fill in instead."""
        best = max(reversed(attempts), key=lambda each: each.result.rank)
        history = "\n".join(f"- Attempt {number}: {each.summary}" for number, each in enumerate(attempts, 1))
        advice = [*self._candidates(best.result), f"What went wrong before:\n{history}"]
        if best.result.text and not attempts[-1].repeated:
            parts = [
                "This flake.nix should give a development shell for a project, but it does not work yet.",
                f"```nix\n{best.result.text}```",
                _diagnosis(best, context // 8),
                *advice,
                ANSWER,
            ]
            if size([message := Message("user", "\n\n".join(parts))]) <= room:
                return message
        shell = self.planner.plan.shell
        frame = FRAME.format(nixpkgs=string(shell.nixpkgs), systems=" ".join(map(string, shell.systems)))
        ran = best.result.verdict.has(Cause.BUILD, Cause.ENTER, Cause.COMMAND)
        ending = [
            *([_diagnosis(best, context // 8)] if ran else []),
            *advice,
            "Start again from this flake. Put the project's tools in `packages`, each as pkgs.NAME. "
            "Change nothing else, and reply with the whole flake.nix in one code block.",
            f"```nix\n{frame}```",
        ]
        tail = "\n\n".join(ending)
        task = budget.head(self._task(context).content, room - budget.estimate(tail) - 2 * budget.MESSAGE_TOKENS)
        return Message("user", f"{task}\n\n{tail}")

    def _candidates(self, candidate: Candidate) -> list[str]:
        """Real names, so that the model need not guess again."""
        planner, failure = self.planner, candidate.verdict.failure
        needed = dict.fromkeys(each.package.attr for each in planner.plan.requirements)
        blamed = [
            each.subject for each in candidate.verdict.problems if each.cause in (Cause.UNKNOWN_NAME, Cause.REMOVED)
        ]
        written = listed(candidate.text)
        real = planner.packages.lookup(written)
        doubtful = list(dict.fromkeys(filter(None, [*blamed, *(name for name in written if name not in real)])))
        options = {name: search.suggest(name) for name in doubtful[:MAX_PROBLEMS]}
        options |= {need.name: names.candidates(need)[:5] for need in (failure.needs if failure else ())}
        real = planner.packages.lookup({attr for attrs in options.values() for attr in attrs})
        lines = [f"The project needs these nixpkgs packages: {', '.join(needed)}."] if needed else []
        for each in planner.plan.shell.inputs:
            if each.packages:
                lines.append(f"Add `inputs.{declaration(each)}` and let `{each.set_name} = {each.packages};`.")
        for name, attrs in options.items():
            if found := ", ".join(attr for attr in attrs if attr in real and attr != name):
                lines.append(f"For {name}, nixpkgs has: {found}.")
        return ["\n".join(lines)] if lines else []


def _complaint(attempt: Attempt, tokens: int) -> str:
    return f"{_diagnosis(attempt, tokens)}\n\n{ANSWER}"


def _diagnosis(attempt: Attempt, tokens: int) -> str:
    cut = "\nThe reply was cut off at the length limit, so keep it short." if attempt.reply.truncated else ""
    return diagnosis(attempt.result, tokens) + cut


def diagnosis(candidate: Candidate, tokens: int) -> str:
    problems, lines = candidate.verdict.problems[:MAX_PROBLEMS], redact(candidate.text).split("\n")
    return "\n".join(["The check failed:", *(_cause(problem, lines, tokens // len(problems)) for problem in problems)])


def _cause(problem: Problem, lines: Sequence[str], tokens: int) -> str:
    """One problem, cut to fit: the line at fault, since a model cannot count lines, and the end of any output."""
    text = redact(problem.message)
    if problem.line and problem.line <= len(lines) and (line := lines[problem.line - 1].strip()):
        text += f"\nLine {problem.line} is: {line[:160]}"
    text = budget.head(text, tokens)
    printed = [line[:200] for line in redact(problem.output).splitlines() if line.strip() and line.strip() not in text]
    printed = printed[-OUTPUT_LINES:]
    while printed and budget.estimate("\n".join([text, *printed])) > tokens:
        del printed[0]
    return "\n".join([text.rstrip("\n"), *printed])
