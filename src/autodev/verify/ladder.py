"""Taking a flake up the ladder, one rung at a time, until something stops it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from autodev.core.notice import Notice
from autodev.core.verdict import Cause, Lack, Origin, Problem, Rung, Verdict
from autodev.flake import syntax
from autodev.nix import diagnosis, workspace
from autodev.nix.evaluate import Staged, evaluate
from autodev.nix.header import Header, read_header
from autodev.nix.runner import NO_BUILDS, NO_FETCHES, Nix, scratch
from autodev.project.view import Project
from autodev.resolve.plan import Plan, Requirement
from autodev.verify import contents, guard, project_code
from autodev.verify.consent import Consent
from autodev.verify.proof import Proof, given_steps

CAUSES = {Lack.MISSING: Cause.MISSING_NEED, Lack.VERSION: Cause.WRONG_VERSION}


class Ladder:
    def __init__(self, nix: Nix, project: Project, consent: Consent, proof: Proof | None = None) -> None:
        self.nix, self.project, self.consent = nix, project, consent
        self.settings, self.progress = consent.settings, consent.progress
        self.proof = proof or Proof(given_steps(self.settings.run))

    def climb(self, text: str, origin: Origin, up_to: Rung, plan: Plan, edits: Mapping[str, str]) -> Verdict:
        """The highest rung reached, at most `up_to`, and what barred the next. `edits` are the changed imports."""
        if up_to <= Rung.UNCHECKED:
            return Verdict(Rung.UNCHECKED)
        self.progress.step("Checking the flake with Nix")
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
            return self._climb(self._stage(work / "flake", text, header, origin, up_to), text, origin, up_to, plan)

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
        verdict = replace(verdict, rung=Rung.EVALUATES, lock=evaluation.lock)
        if up_to is Rung.EVALUATES:
            return verdict
        unmet = contents.unmet(plan, found, self.nix.system)
        drift = tuple(Problem(CAUSES[each.lack], str(each.notice), each.name) for each in unmet if each.package)
        verdict = replace(verdict, rung=Rung.EVALUATES if unmet else Rung.COMPLETE, problems=drift, unmet=unmet)
        if up_to is Rung.COMPLETE or (drift and up_to is Rung.ENTERS):
            return verdict
        if origin is Origin.MODEL and (refusal := self._without_consent(text, shell)):
            return replace(verdict, problems=(*drift, refusal))
        # The flake on disk is the user's to enter. What autodev adds to it from the project's files is not yet.
        saved = self.project.file("flake.nix").text if origin is Origin.USER else ""
        if text != saved:
            project_code.require_consent(project_code.beyond(plan, saved), self.consent)
        lacking = {each.package for each in unmet}
        needed = [
            e for e in plan.requirements if contents.applies(e, self.nix.system) and e.package.attr not in lacking
        ]
        flake = replace(flake, sources=evaluation.sources)
        worked = self._work_in(flake, shell["drv"], up_to, needed, found)
        # Unmet needs are a forecast. They hold the rung down unless the steps prove it wrong.
        rung = verdict.rung if unmet and worked.rung < Rung.RUNS else worked.rung
        return replace(verdict, rung=rung, problems=drift + worked.problems, run=worked.run, failure=worked.failure)

    def _work_in(
        self, flake: Staged, derivation: str, up_to: Rung, needed: list[Requirement], found: list[contents.Member]
    ) -> Verdict:
        """In a copy the steps decide, and the tools are asked only after a failure. In the project they go first."""
        from autodev.verify import enter, failures

        copy = self.proof.copy
        session = enter.Visit(flake, self.project.root, self.progress, copy, derivation, self.settings.step_timeout)
        if not copy and (problems := tuple(session.enter(needed, found))):
            return Verdict(Rung.COMPLETE, problems)
        if up_to is Rung.ENTERS or not self.proof.steps:
            return Verdict(Rung.ENTERS)
        run, problem = session.run(self.proof.steps)
        if not problem:
            return Verdict(Rung.RUNS, run=run)
        if not run.failed:
            return Verdict(Rung.COMPLETE, (problem,), run=run)
        tools = tuple(session.enter(needed, found)) if copy else ()
        failure = failures.read(run.failed, self.project.supplied)
        return Verdict(Rung.COMPLETE if tools else Rung.ENTERS, (*tools, problem), run=run, failure=failure)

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
