"""Following a project's workflow from one command into the tasks and scripts that it runs."""

from __future__ import annotations

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from autodev.core.need import Detected, Evidence, Naming, Need, Supplied, Weight
from autodev.detect.base import table
from autodev.detect.connections import started_in_ci
from autodev.detect.limits import first, within
from autodev.detect.scope import is_aside, own
from autodev.detect.scripts import shell as script
from autodev.detect.scripts.installs import (
    STANDALONE,
    Install,
    choose,
    downloaded,
    is_global,
    language_packages,
    system_packages,
)
from autodev.detect.scripts.make import Makefile
from autodev.detect.scripts.own import own_programs
from autodev.detect.scripts.programs import canonical, is_familiar, listed, services
from autodev.detect.scripts.site import SIDE_JOB, Site, Trust
from autodev.detect.scripts.tasks import SHELLS, Snippet, Tasks, interpreter, justfile, mise, scripts, taskfile
from autodev.detect.scripts.versions import Use, known_to_work
from autodev.detect.scripts.wrappers import UNKNOWN, operands, option
from autodev.project.view import File, Project

MAX_STEPS = 4000  # in building and testing, and as many beside them
RUNNERS: dict[str, dict[str, str]] = table("programs")["runners"]
RUNNERS = RUNNERS | dict.fromkeys(("pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"), RUNNERS["npm"])
READERS = {"just": justfile, "task": taskfile, "mise": mise}  # the others keep scripts in a JSON file
MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
# These run a program out of the project's own environment.
MANAGED = re.compile(r"(?:uv|poetry|pdm|pipenv|hatch|rye|pixi) run|(?:bundle|opam|pnpm|npm|yarn|mise) exec")


class Workflow:
    """Gathers what the sources find. Some things can be weighed only when all have spoken."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.found: list[Detected] = []
        self.installs: list[Install] = []
        self.versions: list[Use] = []
        self.tested_in_ci = False
        self._functions: set[str] = set()
        self._called: set[str] = set()  # by the build and the tests
        self._by_hand: list[Need] = []  # the programs that CI or the docs install on their own
        self._tasks: dict[tuple[str, str], Tasks] = {}
        self._done: set[tuple[object, ...]] = set()
        self._queue: deque[Callable[[], None]] = deque()
        self._steps = {True: 0, False: 0}  # how many were followed, required and not
        self._has_files: dict[str, bool] = {}

    @cached_property
    def own_programs(self) -> frozenset[str]:
        return own_programs(self.project)

    def findings(self) -> Iterator[Detected]:
        while self._queue:
            self._queue.popleft()()
        seen = set()
        used = [replace(need, required=True) for need in self._by_hand if need.name in self._called]
        for finding in [*self.found, *used, *choose(self.installs, self.tested_in_ci), *known_to_work(self.versions)]:
            is_call = finding.naming is Naming.COMMAND and not is_familiar(finding.name)
            key = replace(finding, evidence=Evidence(finding.evidence.file, None, ""))
            if key not in seen and not (is_call and finding.name in self._functions):
                seen.add(key)
                yield finding

    def run(
        self, step: Snippet, site: Site, variables: Mapping[str, str] | None = None, given: Sequence[str] = ()
    ) -> None:
        self._steps[site.required] += 1
        if not self._may_go_on(step.file, site):
            return
        text = first(step.file, step.text, script.MAX_TEXT, "characters of shell")
        parsed = script.read(text, variables, site.folder, step.file.folder, given)
        within(step.file, parsed.depth, script.MAX_DEPTH, "levels of nesting")
        self._functions |= parsed.functions
        for call in parsed.calls:
            aside = is_aside(f"{call.folder}/") and not call.folder.startswith("..")
            here = replace(site, folder=call.folder).only_if(call.certain and not aside)
            self.call(call.words, step.file, step.line + call.line, here)

    def _may_go_on(self, file: File, site: Site) -> bool:
        return within(file, self._steps[site.required], MAX_STEPS, "steps of the workflow")

    def call(self, words: Sequence[str], file: File, line: int, site: Site) -> None:
        name = words[0]
        if packages := system_packages(words):
            self.install(*packages, file, line, site)
        if packages or site.installs_only:
            return
        if "/" in name or name.endswith(".sh"):
            if self.script(name, words[1:], site) or not re.match(r"/(?:usr|opt|bin)/", name):
                return
            name = posixpath.basename(name)
        if UNKNOWN in name:
            return
        words = [name, *words[1:]]
        fetched = downloaded(words) if site.origin != "docs" or name != "git" else []  # the docs clone the project
        for program in (*language_packages(words), *fetched):
            evidence = file.cite(f"installs {program}{site.where}", line, Weight.HINT)
            self._installed(program, evidence, site, bool(STANDALONE.match(" ".join(words)) or fetched))
        self.command(name, file, line, site)
        self._follow(words, file, line, site)
        self._implied(words, file, line, site)
        if site.origin == "ci" and site.group:
            self.found += started_in_ci(words, file.cite(site.where, line, Weight.HINT), required=site.required)

    def _follow(self, words: Sequence[str], file: File, line: int, site: Site) -> None:
        """Goes into the project's tasks and scripts that a call runs."""
        name, rest = words[0], operands(list(words[1:]))
        if name in ("make", "gmake"):
            self._make(words, site)
        elif MANAGED.fullmatch(" ".join(words[:2])):
            inner = next((n for n, word in enumerate(words) if n > 1 and not word.startswith("-")), len(words))
            if words[inner:] and (words[inner] in ("make", "just", *SHELLS) or "/" in words[inner]):
                self.call(words[inner:], file, line, site)
        elif name in RUNNERS:
            self._runner(words, site)
        elif name in (*SHELLS, "source", ".") and rest:
            self.script(rest[0], rest[1:], site, shell=True)

    def _implied(self, words: Sequence[str], file: File, line: int, site: Site) -> None:
        """Notes the plug-ins, programs and libraries that a call uses in turn."""
        name, rest = words[0], operands(list(words[1:]))
        if name == "cargo" and (sub := next((word for word in rest if word[:1] != "+"), "")):
            if sub not in listed("cargo"):
                # Any other word may be an alias in .cargo/config.toml, unless something installs it.
                here = site if is_familiar(f"cargo-{sub}") else replace(site, trust=Trust.MENTION)
                self.command(f"cargo-{sub}", file, line, here)
        elif name == "git" and rest[:1] == ["lfs"]:
            self.command("git-lfs", file, line, replace(site, trust=Trust.ANY))
        elif name == "npm" and site.required and is_global(words, others=site.origin == "tasks"):
            evidence = file.cite(f"runs npm {rest[0]}{site.where}", line, Weight.HINT)
            self.found.append(Need(Naming.FEATURE, "npm-link", evidence))
        elif name == "autoreconf":
            for part in ("autoconf", "automake") if self.project.find("Makefile.am") else ("autoconf",):
                self.command(part, file, line, site)
        elif canonical(name) == "pkg-config":
            wanted = site.required and site.trust is Trust.ANY and not re.search(r"--exists|--atleast", " ".join(words))
            for module in (word for word in rest if re.fullmatch(r"[A-Za-z][\w.+-]*", word)):
                evidence = file.cite(f"asks pkg-config for {module}", line, Weight.HINT)
                self.found.append(Need(Naming.PKG_CONFIG, module, evidence, required=wanted))

    def command(self, name: str, file: File, line: int, site: Site, verb: str = "runs") -> None:
        command = canonical(name)
        if command in listed("ignored") or name == "autoreconf" or not re.fullmatch(r"[A-Za-z][\w+.-]*", command):
            return
        evidence = file.cite(f"{verb} {name}{site.where}", line, Weight.HINT)
        if service := services("commands").get(command):
            self.found.append(Need(Naming.SERVICE, service, evidence, required=site.required))
            return
        if command in self.own_programs:
            return
        self._called.update([command] if site.required else [])
        if command in listed("known") | listed("helpers"):
            required = site.trust > Trust.MENTION or self.has_files_for(command)
        elif is_familiar(command):
            required = site.trust is Trust.ANY and command not in listed("elsewhere")
        elif site.trust is Trust.ANY and site.required and re.fullmatch(r"[a-z][a-z0-9+-]+", command):
            required = True
        else:
            return
        options = (("runs", name),) if name != command else ()
        self.found.append(Need(Naming.COMMAND, command, evidence, required=required and site.required, options=options))

    def has_files_for(self, command: str) -> bool:
        if command not in self._has_files:
            names = table("programs")["works_on"].get(command, "").split()
            wrapped = command in ("gradle", "mvn") and self.project.find(f"{command}w")
            self._has_files[command] = not wrapped and (not names or bool(own(self.project, *names, tests=True)))
        return self._has_files[command]

    def install(self, naming: Naming, names: Sequence[str], file: File, line: int, site: Site) -> None:
        if site.origin == "docs" and len(names) < 3 and not self.own_programs.isdisjoint(names):
            return  # how users get the project itself
        below = "\n".join(file.text.split("\n", line + 80)[line - 1 : line + 80])
        for name in names:
            at = line + below.count("\n", 0, max(below.find(name), 0))
            evidence = file.cite(f"installs {name}{site.where}", at, Weight.HINT)
            self.installs.append(Install(naming, name, evidence, site.origin, site.group, site.rank * site.required))

    def _installed(self, program: str, evidence: Evidence, site: Site, standalone: bool) -> None:
        """A CI job or a reader of the docs installs a standalone tool by hand, and the shell saves them that."""
        known, need = program in listed("known"), Need(Naming.COMMAND, program, evidence, required=site.required)
        by_hand = standalone and site.origin != "tasks" and program not in self.own_programs
        if by_hand and (known or program.startswith("protoc-gen-")):
            self.found.append(replace(need, required=site.required and self.has_files_for(program)))
        elif by_hand and site.required and not (is_familiar(program) or SIDE_JOB.search(program)):
            self._by_hand.append(need)
        elif not known or (site.required and site.trust > Trust.MENTION):
            self.found.append(Supplied(Naming.COMMAND, program, evidence))

    def version(self, command: str, written: str, file: File, line: int, site: Site) -> None:
        evidence = file.cite(f"uses {command} {written}{site.where}", line, Weight.HINT)
        self.versions.append(Use(command, written, evidence, site))

    def script(self, path: str, given: Sequence[str], site: Site, *, shell: bool = False) -> bool:
        """Follows a call of one of the project's files. False when there is no such file."""
        tail = path.rpartition(UNKNOWN)[2].lstrip("/")
        places = [script.join(site.folder, tail if UNKNOWN in path else path), script.join("", tail)]
        file = next(filter(None, map(self.project.file, places)), None)
        if file is None or file.name in ("configure", "gradlew", "mvnw", "mill", "sbt", "config.guess", "config.sub"):
            return file is not None
        site = site.only_if(site.trust > Trust.MENTION or site.testing or not SIDE_JOB.search(file.name))
        if self._first_time(site, file.path, *given[:1]):
            self._queue.append(lambda: self._script(file, given, site.inside(""), shell))
        return True

    def _script(self, file: File, given: Sequence[str], site: Site, shell: bool) -> None:
        program = interpreter(file.text)
        if program:
            self.command(program, file, 1, site, "is run by")
        if program in SHELLS or (not program and (shell or file.name.endswith(".sh"))):
            self.run(Snippet(file, 1, file.text), site, given=given)

    def _first_time(self, site: Site, *what: str) -> bool:
        key = (*what, site.required, site.origin, site.trust, site.group if site.required else "")
        new = key not in self._done and (site.required or what not in self._done)
        self._done |= {key, what}
        return new

    def makefile(self, folder: str, path: str = "") -> Tasks | None:
        files = (self.project.file(script.join(folder, name)) for name in ([path] if path else MAKEFILES))
        file = next(filter(None, files), None)
        if file and (file.path, folder) not in self._tasks:
            self._tasks[file.path, folder] = Makefile(file, folder)
        return self._tasks[file.path, folder] if file else None

    def tasks_of(self, runner: str, folder: str) -> Tasks | None:
        names, read = RUNNERS[runner]["files"].split(), READERS.get(runner, scripts)
        file = next(filter(None, (self.project.file(script.join(folder, name)) for name in names)), None)
        if file and (file.path, "") not in self._tasks:
            self._tasks[file.path, ""] = read(file)
        return self._tasks[file.path, ""] if file else None

    def _make(self, words: Sequence[str], site: Site) -> None:
        folder = script.join(site.folder, option(list(words), "-C --directory"))
        if tasks := self.makefile(folder, option(list(words), "-f --file")):
            names = operands(list(words[1:]), "-C -f -I --directory --file")
            names = [name for name in names if "=" not in name and not name.isdigit()]
            self._named(tasks, names or [tasks.default], site.only_if(not is_aside(f"{folder}/")))

    def _runner(self, words: Sequence[str], site: Site) -> None:
        folder = script.join(site.folder, option(list(words), "--prefix -C --dir --cwd -d"))
        if tasks := self.tasks_of(words[0], folder):
            names = operands(list(words[1:]), RUNNERS[words[0]]["valued"])
            names = names[1:] if names[:1] in (["run"], ["run-script"], ["task"]) else names
            several = words[0] in ("task", "just", "run-s", "run-p", "npm-run-all")
            self._named(tasks, (names if several else names[:1]) or [tasks.default], site)

    def _named(self, tasks: Tasks, names: list[str], site: Site) -> None:
        for name in names:
            side = site.trust is Trust.MENTION and (
                SIDE_JOB.search(name) or (name == "install" and tasks.noun == "target")
            )
            self.task(tasks, name, site.only_if(not side))

    def task(self, tasks: Tasks, pattern: str, site: Site) -> None:
        for name in tasks.matching(pattern):
            if within(tasks.file, len(self._done), 10 * MAX_STEPS, "tasks") and self._first_time(
                site, tasks.file.path, name
            ):
                self._queue.append(partial(self._task, tasks, name, site))

    def _task(self, tasks: Tasks, name: str, site: Site) -> None:
        if not self._may_go_on(tasks.file, site) or not (task := tasks.get(name)):
            return
        site = site.only_if(name != "help")
        shown = name.replace(f"{script.TOP}/", "").replace(UNKNOWN, "*").lstrip("/")
        site = replace(site.inside(f" for the {shown} {tasks.noun}"), folder=task.folder).only_if(task.certain)
        for step in task.steps:
            self.run(step, replace(site, trust=Trust.KNOWN) if tasks.noun == "script" else site)
        for other in task.after:
            self.task(tasks, other, site)
