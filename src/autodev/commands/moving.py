"""Moving in from other tools: what autodev.toml is to keep of their files, and what could not be carried."""

from collections.abc import Iterator

from autodev.commands.environment_keys import moved_table, read_moved
from autodev.commands.project_keys import can_keep
from autodev.core.environment import is_setting
from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.detect.sources.nix_files import NIX_SHELLS, READERS
from autodev.detect.sources.version_managers import MISE_FILES
from autodev.project.view import Project
from autodev.repair.planner import Planner
from autodev.resolve.plan import Plan
from autodev.verify.verifier import WITH_MKSHELL


def to_record(planner: Planner) -> dict[str, list[Need]]:
    """The needs of each file that autodev.toml does not have as they are now."""
    carried = _carried(planner.project, planner.needs)
    read = read_moved({path: moved_table(needs).unwrap() for path, needs in carried.items()})
    return {path: needs for path, needs in carried.items() if read[path] != planner.settings.moved.get(path, ())}


def _carried(project: Project, needs: list[Need]) -> dict[str, list[Need]]:
    """By the file that states them. A dev container's Dockerfile goes when its folder does, so it counts too."""
    paths = [*project.left_behind, *(e.evidence.file for e in needs if e.evidence.file.startswith(".devcontainer/"))]
    counting = [need for need in needs if is_setting(need) or ((need.required or need.version) and can_keep(need))]
    return {
        path: [need for need in counting if need.evidence.file == path]
        for path in paths
        if not project.file(path).fault
    }


def left_behind(project: Project, plan: Plan) -> Iterator[Notice]:
    """What the readers could not carry, then what the shell does not hold of the rest. Unmet needs are told anyway."""
    for notices in project.left_behind.values():
        yield from notices
    yield from _in_parts(project)
    moved = {need for needs in _carried(project, plan.needs).values() for need in needs}
    unmet = {each.name for each in plan.unmet}
    held = {choice.package.attr for choice in plan.choices if choice.package}
    for need in plan.unmapped:
        if need in moved and need.required and need.name not in unmet:
            yield _left(need, need.name, Notice("settings.why-no-package"))
    for choice in (*plan.choices, *plan.optional):
        need, package, version = choice.need, choice.package, choice.need.version
        if need not in moved or need.name in unmet:
            continue
        if not package and need.required and choice.remark and choice.remark != WITH_MKSHELL:
            yield _left(need, need.name, Notice("settings.why-remark", remark=choice.remark))
        elif package and package.attr in held and version and not need.required and not version.allows(package.version):
            yield _left(need, f"{need.name} {version.text}", Notice("settings.why-version", found=package.version))


def _in_parts(project: Project) -> Iterator[Notice]:
    for folder in sorted(project.parts):
        for file in (project.file(f"{folder}/{name}") for name in (*NIX_SHELLS, *READERS, *MISE_FILES)):
            if file and (
                file.path.removeprefix(f"{folder}/") not in MISE_FILES or file.toml()["env"] or file.toml()["hooks"]
            ):
                why = Notice("settings.why-part", folder=folder)
                yield Notice("settings.left", place=file.path, what="what it sets beside versions", why=why)


def _left(need: Need, what: str, why: Notice) -> Notice:
    return Notice("settings.left", place=need.evidence.place, what=what, why=why)
