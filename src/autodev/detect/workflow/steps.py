"""Choosing each phase's steps from a project's tasks, its ecosystems' conventions, and what CI and the docs say."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autodev.core.need import Naming, Need, Weight
from autodev.core.step import Phase, Step
from autodev.detect.base import table
from autodev.detect.run import detect
from autodev.detect.scope import own
from autodev.detect.scripts import shell
from autodev.detect.scripts.make import Makefile
from autodev.detect.scripts.programs import canonical, services
from autodev.detect.scripts.tasks import SHELLS, Tasks, interpreter
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.detect.workflow.calls import Recorder, Seen, quote
from autodev.detect.workflow.fitness import Fitness, finds_nothing, inner, judge, text, work
from autodev.detect.workflow.part import Part, Survey, matches
from autodev.detect.workflow.parts import parts
from autodev.project.view import Project

MAX_TRIED = 20


@dataclass(frozen=True)
class Offer:
    """A command of the project's own that could be a step."""

    step: Step
    fitness: Fitness
    parts: list[Part]  # those whose work it does


def find(project: Project, needs: Sequence[Need] | None = None, apart: Collection[str] = ()) -> tuple[Step, ...]:
    """The steps in the order in which they run. Pass `needs` when they are known, to save detecting them again.

    The folders in `apart` have shells of their own, so no step in another folder does their work.
    """
    survey = Survey(project, detect(project) if needs is None else needs, apart)
    found = parts(survey)
    install = [step for part in found for step in _conventional(part, Phase.INSTALL)]
    build, test = (_phase(survey, found, phase) for phase in (Phase.BUILD, Phase.TEST))
    return tuple(dict.fromkeys([*install, *build, *(_with_server(survey, step) for step in test)]))


def _conventional(part: Part, phase: Phase) -> list[Step]:
    if phase is Phase.TEST and "tests" in part.row and not part.value("tests"):
        return []
    evidence = part.evidence.get(phase) or part.marker.cite(f"shows that the project uses {part.row['name']}")
    start = part.variables if phase is Phase.TEST else ""
    return [Step(phase, start + command, part.folder, evidence) for command in part.commands(phase)]


def _phase(survey: Survey, found: list[Part], phase: Phase) -> list[Step]:
    usual = {part: _conventional(part, phase) for part in found}
    own_steps: list[Step] = []
    done: set[Part] = set()
    for folder in dict.fromkeys(["", *(part.folder for part in found)]):
        here = [part for part in found if part.folder == folder]
        if (here and done.issuperset(here)) or any(part.row.get("configured") and usual[part] for part in here):
            continue
        offer = max(_tasks(survey, found, folder, phase), key=lambda offer: offer.fitness, default=None)
        if offer and (offer.fitness is Fitness.GOOD or not any(usual[part] for part in offer.parts)):
            own_steps.append(offer.step)
            done.update(offer.parts)
    steps = [step for part in found if part not in done for step in usual[part]] + own_steps
    guessed = all(part.row.get("loose") for part in found)
    if (guessed and not own_steps) or (not steps and phase is Phase.TEST):
        offers = (offer for call in _written(survey, found, phase) if (offer := _offer(survey, found, call, phase)))
        return next(([offer.step] for offer in offers), steps)
    return steps


def _task_files(survey: Survey, folder: str) -> Iterator[tuple[str, Tasks]]:
    for runner in table("workflow")["tasks"]["runners"].split():
        if runner == "make":
            tasks = survey.recorder.makefile(folder)
        else:
            tasks = survey.recorder.tasks_of(runner, folder) if runner in survey.shell else None
        if tasks:
            yield runner, tasks


def _tasks(survey: Survey, found: list[Part], folder: str, phase: Phase) -> Iterator[Offer]:
    known = table("workflow")["tasks"]
    here = [part for part in found if part.folder == folder]
    if phase is Phase.BUILD and here and all(part.row.get("packaged") for part in here):
        return
    for runner, tasks in _task_files(survey, folder):
        names = [name for name in known[phase].split() if name in tasks.names]
        # With no convention to say how, a Makefile's first target builds, whatever it is called.
        if phase is Phase.BUILD and runner == "make" and not any(part.commands(phase) for part in here):
            builds = re.fullmatch(r"\w[\w./+-]*", tasks.default) and tasks.default not in known["test"].split()
            names = [tasks.default, *names] if builds and not matches("special", tasks.default) else names
        programs = _test_programs(tasks) if phase is Phase.TEST else []
        for name in names or (programs if len(programs) == 1 else []):
            line = tasks.file.line_of(
                re.search(rf"(?m)^[ \t@\"]*{re.escape(name)}(?![\w-]|.*:=).*:", tasks.file.text) or 1
            )
            verb = known["verbs"].get(runner, "").split()
            # Beside a folder or program of its name, a target that is not phony would pass without running.
            exists = name in programs or (survey.project.root / folder / name).is_dir()
            if isinstance(tasks, Makefile) and name not in tasks.phony and exists:
                verb = ["--always-make"]
            call = Seen((runner, *verb, name), tasks.file, line, folder)
            if offer := _offer(survey, found, call, phase, f"has a {name} {tasks.noun}"):
                yield offer


def _test_programs(tasks: Tasks) -> list[str]:
    """The targets that make a test program of their own name, and run it."""
    named = (name for name in tasks.names if re.fullmatch(table("workflow")["tasks"]["programs"], name))
    recipes = {name: "\n".join(step.text for step in task.steps) for name in named if (task := tasks.get(name))}
    return [name for name, recipe in recipes.items() if re.search(rf"(?<!-o )\./{name}(?!\S)", recipe)]


def _written(survey: Survey, found: list[Part], phase: Phase) -> list[Seen]:
    """Lines of CI, the docs, tox and nox that look like this phase, then the scripts that are named for it."""
    calls = [*survey.written, *(call for part in found for call in part.written)]
    for file in own(survey.project, "*.sh", "test", "build", tests=True):
        if re.fullmatch(table("workflow")["tasks"]["scripts"], file.path):
            calls.append(Seen((interpreter(file.text) or "bash", file.path), file, 1, ""))
    plain = (call for call in calls if UNKNOWN not in call.text and all(map(str.isprintable, call.words)))
    return [call for call in plain if matches(phase, text(call)) and not matches("special", call.text)][:MAX_TRIED]


def _offer(survey: Survey, found: list[Part], start: Seen, phase: Phase, why: str = "") -> Offer | None:
    here = [part for part in found if part.folder == start.folder]
    calls = survey.recorder.reached(start)
    programs = {(call.folder, canonical(name)) for call in calls for name in (call.words[0], inner(call)[0])}
    served = [part for part in found if any((part.folder, name) in programs for name in _programs(part))] or here
    if any(survey.shell_of(part.folder) != survey.shell_of(start.folder) for part in served):
        return None
    # Make's built-in rules compile C with no recipe to show for it.
    implicit = phase is Phase.BUILD and any(part.row.get("implicit") for part in here)
    fitness = judge(survey, here, [*calls, replace(start, words=("cc",))] if implicit else calls)
    if not fitness or (phase is Phase.TEST and finds_nothing(served, calls)) or not _is_there(survey, start):
        return None
    if phase is Phase.TEST and all(matches("compiles", text(call)) for call in work(calls)):
        return None
    if phase is Phase.TEST and start.words[-1] == "check" and any(matches("chores", text(call)) for call in calls):
        fitness = Fitness.DOUBTFUL
        if not any(matches("test", text(call)) for call in calls[1:]):
            return None
    before = "".join(part.variables for part in here) if phase is Phase.TEST else ""
    command = " ".join(filter(None, [*(part.value("enter") for part in here), quote(start.words)]))
    evidence = start.file.cite(why or f"runs {start.words[0]}", start.line, Weight.MANIFEST if why else Weight.HINT)
    return Offer(Step(phase, before + command, start.folder, evidence), fitness, served)


def _programs(part: Part) -> list[str]:
    return [*part.row.get("programs", "").split(), *part.row.get("shell", "").split()]


def _is_there(survey: Survey, call: Seen) -> bool:
    """Whether the folder, and the scripts and sources that a call names, are the project's. Docs go stale."""
    paths = [
        word for word in call.words if re.fullmatch(r"\./[\w./-]+|[\w./-]+\.(?:sh|py|[cm]?js|c|cc|cpp|java)", word)
    ]
    project = survey.project
    there = all((project.root / shell.join(call.folder, path)).exists() for path in paths if len(path) < 200)
    return there and (not call.folder or any(path.startswith(f"{call.folder}/") for path in project.paths))


def servers_started(project: Project, steps: Sequence[Step]) -> frozenset[str]:
    """The servers that these steps start themselves, through the project's tasks and scripts."""
    recorder, starters = Recorder(project), table("programs")["starters"]
    calls = [
        Seen(call.words, project.file(step.evidence.file), 1, call.folder)
        for step in steps
        for call in shell.read(step.command, folder=step.folder).calls
    ]
    reached = (each.text.partition(" ") for call in calls for each in recorder.reached(call))
    return frozenset(
        name
        for program, _, rest in reached
        for name, starts in starters.items()
        if re.match(starts, f"{program.rpartition('/')[2]} {rest}") and not re.search(r"--version|-[vV]$", rest)
    )


def _with_server(survey: Survey, step: Step) -> Step:
    """A test step inside the project's own script for running a command beside a server that it needs."""
    wanted = {need.name for need in survey.needs if need.naming is Naming.SERVICE and need.required}
    for file in own(survey.project, "*.sh", tests=True)[:MAX_TRIED] if wanted and not step.folder else ():
        if interpreter(file.text) in SHELLS and re.search(r'(?m)^(?:exec )?"\$@"$', file.text):
            start = Seen(("bash", file.path), file, 1, "")
            calls = survey.recorder.reached(start)
            serves = any(services("commands").get(call.words[0]) in wanted for call in calls)
            if serves and "entrypoint" not in file.name and not any(matches("forbidden", c.text) for c in calls):
                plain = re.fullmatch(r"[\w ./-]+", step.command) and not step.command.startswith(".")
                command = step.command if plain else quote(["bash", "-c", step.command])
                return replace(step, command=f"{quote(start.words)} {command}")
    return step
