"""Taking a flake up the ladder, one rung at a time, until something stops it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from autodev.core.notice import Notice
from autodev.core.shell import Shell
from autodev.core.verdict import Cause, Origin, Problem, Rung, Verdict
from autodev.flake import syntax
from autodev.nix import diagnosis, workspace
from autodev.nix.evaluate import Scope, Staged, evaluate
from autodev.nix.header import Header, read_header
from autodev.nix.runner import NO_BUILDS, NO_FETCHES, Nix, scratch
from autodev.project.view import Project
from autodev.resolve.plan import Plan
from autodev.verify import contents, guard, project_code
from autodev.verify.consent import Consent
from autodev.verify.proof import Proof, given_steps
from autodev.verify.shells import Judged, joined


class Ladder:
    def __init__(self, nix: Nix, project: Project, consent: Consent, proof: Proof | None = None) -> None:
        self.nix, self.project, self.consent = nix, project, consent
        self.settings, self.progress = consent.settings, consent.progress
        self.proof = proof or Proof(given_steps(self.settings.run))

    def climb(
        self, text: str, origin: Origin, up_to: Rung, plan: Plan, edits: Mapping[str, str], scope: Scope | None = None
    ) -> Verdict:
        """The highest rung reached, at most `up_to`, and what barred the next. `edits` are the changed imports."""
        if up_to <= Rung.UNCHECKED:
            return Verdict(Rung.UNCHECKED)
        header = read_header(self.nix, text)
        if isinstance(header, Problem):
            # Nix finds an undefined variable as it parses, but the syntax is sound.
            return Verdict(Rung.PARSES if header.cause is Cause.UNKNOWN_NAME else Rung.REJECTED, (header,))
        if origin is Origin.MODEL and (refused := tuple(guard.refusals(text, header, self.settings.nixpkgs))):
            return Verdict(Rung.REJECTED, refused)
        if up_to is Rung.PARSES:
            return Verdict(Rung.PARSES)
        with scratch() as work:
            workspace.fill(work / "flake", self.project, text, origin, plan.shell.files, edits)
            name, *others = plan.shells
            scope = scope or Scope(plan.shell.systems if origin is Origin.RULES else ())
            flake = self._stage(work / "flake", text, header, origin, up_to)
            flake = replace(flake, shell=name, others=others, scope=scope)
            return self._climb(flake, text, origin, up_to, plan)

    def _stage(self, folder: Path, text: str, header: Header, origin: Origin, up_to: Rung) -> Staged:
        overrides = header.overrides(self.nix.overrides, every_copy=origin is Origin.MODEL)
        if origin is not Origin.USER:
            return Staged(self.nix, folder, overrides, [*NO_BUILDS, *NO_FETCHES])
        # The copy is no git checkout, and flakes commonly read `self.rev`.
        revision = hashlib.sha1(syntax.encode(text), usedforsecurity=False).hexdigest()
        query = f"?rev={revision}&revCount=1" if re.search(r"\b(?:shortRev|rev|revCount)\b", text) else ""
        return Staged(self.nix, folder, overrides, NO_BUILDS if up_to < Rung.ENTERS else (), query)

    def _climb(self, flake: Staged, text: str, origin: Origin, up_to: Rung, plan: Plan) -> Verdict:
        evaluation = evaluate(flake)
        shell, problems = evaluation.shell, tuple(map(self._if_untracked, evaluation.problems))
        found = contents.members(shell) if shell else []
        verdict = Verdict(Rung.PARSES, problems, contents.held(found), shell["hook"] if shell else "")
        if problems or shell is None:
            barred = origin is Origin.MODEL and problems[0].cause is Cause.FORBIDDEN
            return replace(verdict, rung=Rung.REJECTED) if barred else verdict
        if up_to is Rung.EVALUATES:
            return replace(verdict, rung=Rung.EVALUATES, lock=evaluation.lock)
        answers = {flake.shell: shell, **shell["others"]}
        judged = [Judged(each, answers.get(name, shell), self.nix.system) for name, each in plan.shells.items()]
        present, absent = ([each for each in judged if (each.name in answers) is has] for has in (True, False))
        verdict = replace(joined(present, absent), lock=evaluation.lock)
        if up_to is Rung.COMPLETE or (verdict.problems and up_to is Rung.ENTERS):
            return verdict
        for each in present if origin is Origin.MODEL else ():
            if refusal := self._without_consent(text, each.answer):
                return replace(verdict, problems=(*verdict.problems, refusal))
        # The flake on disk is the user's to enter. What autodev adds to it from the project's files is not yet.
        saved = self.project.file("flake.nix").text if origin is Origin.USER else ""
        if text != saved:
            project_code.require_consent(project_code.beyond(plan, saved), self.consent)
        self._work_in(replace(flake, sources=evaluation.sources), up_to, present)
        for each in absent:
            each.reached(present[0].verdict.rung)
        return replace(joined(present, absent), lock=evaluation.lock)

    def _work_in(self, flake: Staged, up_to: Rung, shells: list[Judged]) -> None:
        """In a copy the steps decide, and the tools are asked only after a failure. In the project they go first."""
        from autodev.verify import enter, failures

        copy, root, seconds = self.proof.copy, self.project.root, self.settings.step_timeout
        visits = {
            each.name: enter.Visit(
                replace(flake, shell=each.name), root, self.progress, copy, each.answer["drv"], seconds
            )
            for each in shells
        }
        problems: tuple[Problem, ...] = ()
        for each in shells:
            faults = () if copy else tuple(visits[each.name].enter(each.needed, each.found))
            each.reached(Rung.COMPLETE if faults else Rung.ENTERS, faults)
            problems += faults
        if problems or up_to is Rung.ENTERS or not self.proof.steps:
            return
        for each in shells:
            if isinstance(script := self._servers(each.answer["hook"]), Problem):
                each.reached(Rung.COMPLETE, (script,))
                return
            visits[each.name].servers = script
        run, problem = visits[flake.shell].run(self.proof.steps, visits)
        if not problem:
            for each in shells:
                each.reached(Rung.RUNS)
                each.verdict = replace(each.verdict, run=run)
            return
        name = problem.shell or (run.failed.step if run.failed else self.proof.steps[run.passed]).shell
        last = next((each for each in shells if each.name == name), shells[0])
        tools = tuple(visits[last.name].enter(last.needed, last.found)) if copy and run.failed else ()
        failure = failures.read(run.failed, self.project.supplied) if run.failed else None
        last.reached(Rung.COMPLETE if tools or not run.failed else Rung.ENTERS, (*tools, problem))
        last.verdict = replace(last.verdict, run=run, failure=failure)

    def _servers(self, hook: str) -> str | Problem:
        """Bash that starts the workflow's servers in the shell with this hook."""
        from autodev.flake.render import rendered
        from autodev.nix import shell

        def build(spare: Shell) -> shell.Built | Problem:
            flake = rendered(spare)
            if isinstance(header := read_header(self.nix, flake.text), Problem):
                return header
            with scratch() as work:
                workspace.fill(work / "flake", self.project, flake.text, Origin.RULES, (), flake.edits)
                staged = self._stage(work / "flake", flake.text, header, Origin.RULES, Rung.RUNS)
                return shell.build(staged, "", self.progress)

        return self.proof.servers.script(hook, build) if self.proof.servers else ""

    def _if_untracked(self, problem: Problem) -> Problem:
        """Nix says that a file does not exist when git does not track it."""
        if problem.cause is Cause.NO_FILE and (path := workspace.untracked(self.project.root, problem.subject)):
            return replace(problem, message=str(Notice("repair.untracked", path=path)))
        return problem

    def _without_consent(self, text: str, shell: Mapping[str, Any]) -> Problem | None:
        """Code that a model wrote runs only once the user has seen it and agreed."""
        if ways := guard.own_code(text, shell["variables"]):
            subject, what, code = ways[0], f"code of its own ({', '.join(ways)})", text
        elif shell["hook"].strip():
            subject, what, code = "shellHook", "a shellHook", shell["hook"]
        else:
            return None
        if self.consent.to_run(code, Notice("repair.model-code", what=what, code=diagnosis.printable(code))):
            return None
        message = f"The shell was not entered: it has {what} that a model wrote. Remove that, or allow it with --yes."
        return Problem(Cause.ENTER, message, subject)
