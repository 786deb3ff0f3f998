"""Whether a flake serves a project. Only the project's key counts, never what the detector found."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from autodev.bench.samples import Sample
from autodev.core.errors import InputError
from autodev.core.need import Evidence, Naming, Need
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.shell import Package, Shell
from autodev.core.verdict import Held, Origin, Problem, Rung, Verdict
from autodev.flake.text import string
from autodev.nix import diagnosis
from autodev.nix.header import Header
from autodev.nix.runner import Nix, scratch
from autodev.project.view import ANSWER_KEY, Project
from autodev.resolve import families, releases
from autodev.resolve.catalog import catalog
from autodev.resolve.plan import Plan, Requirement
from autodev.verify.consent import Consent
from autodev.verify.contents import Member
from autodev.verify.ladder import Ladder

Method = Literal["run", "evaluation"]
# What goes with a command that a key requires, and so is never unasked.
COMPANIONS = {
    **dict.fromkeys(("sbt", "mvn", "gradle", "mill", "lein", "clojure", "kotlinc", "scala"), "java"),
    **dict.fromkeys(("elixir", "mix", "gleam", "rebar3"), "erl"),
    **dict.fromkeys(("pnpm", "yarn"), "node"),
    "cargo": "rustc",
    "cabal": "ghc",
    "crystal": "shards",
    "lua": "luarocks",
}
EMPTY_SHELL = """{
  inputs.nixpkgs.url = %s;
  outputs = { nixpkgs, ... }: { shell = nixpkgs.legacyPackages.%s.mkShell { }; };
}
"""


@dataclass(frozen=True)
class Judgement:
    method: Method
    rung: Rung
    problems: tuple[Problem, ...] = ()
    remark: str = ""
    unasked: list[str] | None = None  # None when the shell does not evaluate

    @property
    def passed(self) -> bool:
        return self.rung >= (Rung.RUNS if self.method == "run" else Rung.COMPLETE)


def judge(
    sample: Sample,
    copy: Path,
    text: str,
    settings: Settings,
    method: Method,
    origin: Origin = Origin.MODEL,
    files: Sequence[str] = (),
    beside: Mapping[str, str] | None = None,
) -> Judgement:
    """`copy` is where the workflow runs, and `files` are those of the project that the flake names."""
    consent = Consent(replace(settings, run=sample.workflow), Progress())
    ladder = Ladder(Nix.find(settings, consent.progress), Project(copy), consent)

    def climb(up_to: Rung, required: Iterable[Requirement]) -> Verdict:
        plan = Plan(Shell("", files=[*files]), "", requirements=[*required])
        return ladder.climb(text, origin, up_to, plan, beside or {})

    groups = list(requirements(sample))
    verdict = climb(Rung.COMPLETE, [each for group in groups for each in group])
    if verdict.rung < Rung.EVALUATES:
        return Judgement(method, verdict.rung, verdict.problems)
    extra = unasked(sample, verdict.held)
    faults = {problem.subject: problem for problem in verdict.problems}
    met = [next((each for each in group if each.need.name not in faults), None) for group in groups]
    if unmet := tuple(faults[group[0].need.name] for group, each in zip(groups, met, strict=True) if not each):
        return Judgement(method, Rung.EVALUATES, unmet, unasked=extra)
    if method == "evaluation":
        return Judgement(method, Rung.COMPLETE, unasked=extra)
    verdict = climb(Rung.RUNS, filter(None, met))
    if not all(consent.answers.values()):
        remark = "The shell would run code that the model wrote, so it was not entered. --yes allows that."
        return Judgement("evaluation", Rung.COMPLETE, remark=remark, unasked=extra)
    return Judgement(method, verdict.rung, verdict.problems, unasked=extra)


def unasked(sample: Sample, held: Iterable[Held]) -> list[str]:
    """The packages that the shell lists itself, and that the key neither requires nor calls harmless."""
    required = [each for group in requirements(sample) for each in group]
    optional = [*sample.optional, *(COMPANIONS[e.command] for e in required if e.command and e.command in COMPANIONS)]
    optional += ["pkg-config"] * bool(sample.libraries)
    harmless = [attr for name in optional for attr in (name, *_providers(name))]
    pnames = {info.pname for attr in harmless if (info := catalog().info(attr))}
    pnames = pnames.union(optional, *(each.pnames for each in required))
    commands = [*optional, *(each.command for each in required if each.command)]
    members = (Member(each.pname, each.version, each.main) for each in held if each.direct)
    return sorted({m.pname for m in members if not (m.is_one_of(pnames) or any(map(m.gives, commands)))})


def requirements(sample: Sample) -> Iterator[list[Requirement]]:
    """The key, as groups of which a shell must meet one each."""
    for group in sample.commands:
        yield [_requirement(sample, name, Naming.COMMAND) for name in group]
    for group in sample.libraries:
        yield [_requirement(sample, name, Naming.NIX) for name in group]


def _requirement(sample: Sample, name: str, naming: Naming) -> Requirement:
    command = name if naming is Naming.COMMAND else None
    attrs = _providers(name) if command else [name]
    if not (infos := [info for attr in attrs if (info := catalog().info(attr))]):
        what = "installs the command" if command else "is called"
        raise InputError(
            f"No package that autodev knows {what} {name}, which {sample.root / ANSWER_KEY} requires. Correct the "
            "name, or leave it out if the project's own package manager installs it."
        )
    need = Need(naming, name, Evidence(ANSWER_KEY, None, "requires it"))
    version = sample.versions.get(name)
    old = (each for each in reversed(releases.lines()) if each.tool == infos[0].attr)
    infos += catalog().lookup([next(iter(each.places)).qualified(each.attr) for each in old if version]).values()
    best = next((info for info in infos if not version or version.allows(info.version)), infos[0])
    package = Package(best.attr, best.version, "", library=command is None)
    return Requirement(need, package, frozenset(i.pname for i in infos), command, version)


def _providers(command: str) -> list[str]:
    """The usual packages come first."""
    attrs = catalog().providers(Naming.COMMAND, command)
    if not (family := families.of_command(command)):
        return attrs
    # The catalog has no list of files for a package that is put together on the user's machine, such as TeX Live.
    unlisted = [] if catalog().commands(family.default) else [family.default]
    return sorted([*unlisted, *attrs], key=lambda attr: not family.holds(attr))


def obstacle(nix: Nix, nixpkgs: str) -> str:
    """Why shells cannot be built here; empty when they can. Nothing is built to find out."""
    with scratch() as folder:
        (folder / "flake.nix").write_text(EMPTY_SHELL % (string(nixpkgs), nix.system), "utf-8")
        overrides = Header((), {"nixpkgs": {"url": nixpkgs}}).overrides(nix.overrides)
        done = nix.run(["build", "--dry-run", f"path:{folder}#shell", "--no-write-lock-file", *overrides], folder)
    if done.status:
        return f"Nix cannot plan an empty shell: {diagnosis.cause_of(done.stderr)}"
    unbuilt = re.findall(r"(?m)^\s+(/\S+\.drv)$", done.stderr)
    # Only a derivation that downloads a source has a hash for its output.
    if unbuilt and re.search(r'"(outputHash|hash)":\s*"[^"]', nix.run(["derivation", "show", *unbuilt]).stdout):
        return "no binary cache answers for this nixpkgs, so even an empty shell would be compiled from source"
    return ""
