"""The `enters` and `runs` rungs: building the shell, and working in it without help from the host's tools."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autodev.core.errors import UnavailableError
from autodev.core.notice import Notice
from autodev.core.progress import Progress
from autodev.core.run import Ran, Run
from autodev.core.step import Phase, Step
from autodev.core.verdict import Cause, Problem
from autodev.nix import diagnosis, shell
from autodev.nix.cache import Entry
from autodev.nix.evaluate import Staged
from autodev.nix.runner import BUILD_SECONDS, scratch
from autodev.resolve.plan import Requirement
from autodev.system.secrets import redact
from autodev.verify import answers, contents, copying, failures
from autodev.verify.places import InCopy, InProject, Scratch
from autodev.verify.servers import PORT_TAKEN
from autodev.verify.strict import strictly
from autodev.verify.transcript import Part, Transcript

ENTER_SECONDS = 1800
STEP_SECONDS = 3600
TAIL_LINES = 60
TAIL_CHARACTERS = 8000
_HOOK_FAULT = re.compile(r"^.*(?:: command not found$|: syntax error|: unexpected EOF).*", re.MULTILINE)
# Where a tool is, and the status and text of its answer when it was asked for its version.
Answer = tuple[str, int | None, str]


@dataclass
class Visit:
    flake: Staged
    root: Path
    progress: Progress
    copy: Scratch | None = None  # None is the project's own folder, with the user's variables
    derivation: str = ""  # of the shell. With it, what was built or checked before is not done again.
    step_seconds: float | None = None
    servers: str = ""  # bash that starts them before the steps, and leaves a `$status`

    def enter(self, needed: Sequence[Requirement], found: Sequence[contents.Member]) -> Iterator[Problem]:
        """Checks that the hook works, and that each required tool is Nix's and has the right version."""
        if isinstance(self._built, Problem):
            yield self._built
            return
        tools = [(requirement.command, requirement) for requirement in needed if requirement.command]
        passed = Entry("entered", self.derivation, str(self.root), [(name, repr(tool.version)) for name, tool in tools])
        if self.copy and self.derivation and passed.read():
            return
        self.progress.step("Entering the shell")
        transcript = Transcript(self.progress, min(self.step_seconds or ENTER_SECONDS, ENTER_SECONDS), self._secrets)
        script = "".join(_question(transcript, n, name, tool, found) for n, (name, tool) in enumerate(tools))
        with self._place(self._built) as place:
            (place.control / "empty").mkdir()
            problem = _start(place, script, transcript)
            for number, part in transcript.parts.items():
                if part.timed_out:
                    name = tools[number // 2][0]
                    notice = Notice("prove.step_timed_out", command=name, seconds=transcript.limit)
                    problem = Problem(Cause.ENTER, str(notice), name)
            judged = (self._judge(name, tool, place, _answer(transcript, n)) for n, (name, tool) in enumerate(tools))
            problems = [problem] if problem else list(dict.fromkeys(filter(None, judged)))
        if self.copy and self.derivation and not problems:
            passed.write(True)
        yield from problems

    def run(self, steps: Sequence[Step], shells: Mapping[str, Visit] | None = None) -> tuple[Run, Problem | None]:
        """In order, until one fails. The problem is that step's, or the shell's if it cannot be built or entered.

        The steps share one shell, so a server that one starts is there for the next. Only isolation parts the
        install steps from the others. A step for one of `shells` runs in that, and in the same copy.
        """
        visits = [(shells or {}).get(step.shell, self) for step in steps]
        for visit in visits:
            if isinstance(visit._built, Problem):
                return Run(), visit._built if visit is self else replace(visit._built, shell=visit.flake.shell)
        run, problem, taken = self._run(steps, visits, isolate=bool(self.copy and self.copy.isolate))
        if taken and problem and self.copy and not self.copy.isolate:
            if not self.copy.bwrap:
                return run, replace(problem, message=str(Notice("services.taken")))
            self.progress.note(str(Notice("services.isolated")))
            run, problem, _ = self._run(steps, visits, isolate=True)
        return run, problem

    def _run(self, steps: Sequence[Step], visits: list[Visit], *, isolate: bool) -> tuple[Run, Problem | None, bool]:
        """Also tells whether a server found its port taken."""
        seconds = self.step_seconds or (STEP_SECONDS if self.copy else BUILD_SECONDS)
        titles = [f"{step.command} (in {step.folder})" if step.folder else step.command for step in steps]
        transcript = Transcript(self.progress, seconds, self._secrets, titles, self.root.name)
        settings = [
            (visit, not isolate or step.phase is Phase.INSTALL) for visit, step in zip(visits, steps, strict=True)
        ]
        groups = itertools.groupby(enumerate(steps), lambda each: settings[each[0]])
        ran: list[Ran] = []
        problem = None
        with visits[0]._place(visits[0]._entered) as place:
            for (visit, online), group in ((setting, dict(group)) for setting, group in groups):
                place.use(visit.flake, visit._entered)
                script = "".join(_command(transcript, number, step) for number, step in group.items())
                # The servers are a part of their own, with a number that no step has.
                own = len(steps) + min(group)
                if visit.servers and not (isolate and online):
                    script = _part(transcript, own, visit.servers) + script
                if problem := _start(place, script, transcript, online):
                    break
                if (part := transcript.parts.get(own)) and part.status != 0:
                    said = _tail(transcript.output(part))
                    problem = Problem(Cause.ENTER, str(Notice("services.not_started")), "services", output=said)
                    return Run(tuple(ran), transcript.log), problem, part.status == PORT_TAKEN
                for number, step in group.items():
                    part = transcript.parts.get(number, Part())
                    ran.append(Ran(step, part.status, part.seconds, transcript.output(part), part.timed_out))
                    if part.status != 0:
                        return Run(tuple(ran), transcript.log), _step_problem(ran[-1], seconds), False
        if not problem and (line := failures.no_test_ran(ran)):
            ran[-1] = replace(ran[-1], idle=line)
            problem = _step_problem(ran[-1], seconds)
        return Run(tuple(ran), transcript.log), problem, False

    @cached_property
    def _built(self) -> shell.Built | Problem:
        built = shell.build(self.flake, self.derivation, self.progress)
        return replace(built, output=_tail(built.output)) if isinstance(built, Problem) else built

    @property
    def _entered(self) -> shell.Built:
        assert not isinstance(self._built, Problem)
        return self._built

    @cached_property
    def _secrets(self) -> set[str]:
        return self.copy.secrets if self.copy else set()

    @contextlib.contextmanager
    def _place(self, built: shell.Built) -> Iterator[InProject]:
        with scratch() as control:
            if not self.copy:
                yield InProject(self.flake, built, self.root, control)
                return
            self.progress.step("Copying the project")
            try:
                with copying.room_for(self.root.resolve()) as room:
                    root = copying.copy(self.root.resolve(), room / "src", self.progress)
                    yield InCopy(self.flake, built, root, control, room, self.copy)
            except OSError as error:
                raise UnavailableError(str(Notice("prove.no_copy", cause=error))) from error

    def _judge(self, command: str, requirement: Requirement, place: InProject, answer: Answer) -> Problem | None:
        path, status, said = answer
        evidence, wanted = requirement.need.evidence, requirement.version
        if not path:
            return Problem(Cause.MISSING_NEED, f"{command} is not on the shell's own PATH: {evidence}.", command)
        if not self._leads_to_store(Path(path), place):
            return Problem(Cause.ENTER, f"In the shell, {command} is {path}, which is not from Nix.", command)
        if status and answers.is_known(command):
            message = f"`{command} {answers.arguments(command)}` failed with status {status} in the shell."
            return Problem(Cause.ENTER, message, command, output=_tail(said))
        version = answers.version_in(command, said) if status == 0 else None
        # A reply of "27" cannot be held to "27.3"; the package's own version already was.
        if wanted and version and not wanted.allows(version) and not ("." not in version and version in wanted.text):
            message = f"In the shell, {command} reports {version}, not {wanted.text}: {evidence}."
            return Problem(Cause.WRONG_VERSION, message, command)
        return None

    def _leads_to_store(self, path: Path, place: InProject) -> bool:
        """Directly, or by links such as those of a virtual environment."""
        for _ in range(40):
            path = place.outside(path)
            if Path(os.path.normpath(path)).is_relative_to(self.flake.nix.store):
                return True
            if not path.is_symlink():
                break
            path = path.parent / path.readlink()
        return path.resolve().is_relative_to(self.flake.nix.store)


def _question(
    transcript: Transcript, number: int, command: str, requirement: Requirement, found: Sequence[contents.Member]
) -> str:
    """Bash for two parts: where a tool is, and what version it reports."""
    word = shlex.quote(command)
    script = f"{transcript.mark('begin', 2 * number)}type -P -- {word} >&2"
    # A launcher would download the real tool to answer.
    launched = any(member.pname in contents.LAUNCHERS for member in contents.providers(requirement, found)[:1])
    if (requirement.version or answers.is_known(command)) and not launched:
        # In an empty folder, so that no file of the project's makes it switch versions or start a build.
        asking = f'(cd "$control/empty" && {word} {answers.arguments(command)}) >&2\n'
        script += f" && {{ {transcript.mark('begin', 2 * number + 1)}{asking}{transcript.mark('end', '$?')}}}"
    return script + "\n"


def _answer(transcript: Transcript, number: int) -> Answer:
    where, version = (transcript.parts.get(2 * number + offset, Part()) for offset in (0, 1))
    path = next((line for line in where.lines if "/" in line), "")
    return path, version.status, transcript.output(version).strip()


def _command(transcript: Transcript, number: int, step: Step) -> str:
    command = f'(cd ./{shlex.quote(step.folder)} && exec "$BASH" -c {shlex.quote(strictly(step.command))} bash) >&2\n'
    return _part(transcript, number, f"{command}status=$?\n")


def _part(transcript: Transcript, number: int, script: str) -> str:
    """The script leaves a `$status`, and nothing runs after one that is not 0."""
    return (
        f"{transcript.mark('begin', number)}{script}{transcript.mark('end', '$status')}[[ $status == 0 ]] || exit 0\n"
    )


def _start(place: InProject, script: str, transcript: Transcript, online: bool = True) -> Problem | None:
    """Runs the script, and gives what was wrong with the hook before it."""
    place.start(transcript.mark("end", 0) + script, transcript, online=online)
    output = transcript.output(transcript.hook)
    if transcript.hook.timed_out:
        notice = Notice("prove.hook_timed_out", seconds=transcript.limit)
    elif transcript.hook.status is None:
        if refused := re.match(r"bwrap: (.*)", output):
            raise UnavailableError(str(Notice("prove.sandbox_failed", cause=refused[1])))
        if re.search(r"^error:", output, re.MULTILINE):
            diagnosis.raise_outage(1, output)
        notice = Notice("prove.hook_ended")
    elif fault := _HOOK_FAULT.search(output):
        notice = Notice("prove.hook_failed", line=re.sub(r"^.*?line [0-9]+: ", "", _tail(fault[0])))
    else:
        return None
    return Problem(Cause.ENTER, str(notice), "shellHook", output=_tail(output))


def _step_problem(ran: Ran, seconds: float) -> Problem:
    ending = "timed_out" if ran.timed_out else "ended" if ran.status is None else "idle" if ran.idle else "failed"
    notice = Notice(f"prove.step_{ending}", command=ran.step.command, status=ran.status, seconds=seconds)
    return Problem(Cause.COMMAND, str(notice), ran.step.command, output=_tail(ran.output))


def _tail(output: str) -> str:
    lines = diagnosis.printable(output[-4 * TAIL_CHARACTERS :]).strip().split("\n")
    return redact("\n".join(lines[-TAIL_LINES:]), scanner=False)[-TAIL_CHARACTERS:]
