"""The servers of a proof: which a compose file supplies, which the steps start, and a shell that has the rest."""

from collections.abc import Sequence
from dataclasses import replace

from autodev.core.need import Naming, Need
from autodev.core.service import Detail
from autodev.core.shell import DEFAULT, Package
from autodev.core.step import Step
from autodev.detect.clients import SQL, settings_sections
from autodev.detect.workflow.steps import servers_started
from autodev.repair.planner import Planner
from autodev.resolve.recipes.services import BINDING
from autodev.resolve.resolver import ASKED
from autodev.verify.servers import Servers


def for_proof(planner: Planner, steps: Sequence[Step]) -> Servers:
    """A compose file's server counts where something else in the project names it too."""
    needs = [need for need in planner.needs if need.naming is Naming.SERVICE]
    required = {name for shell in planner.plan.shell.every for name in shell.servers}
    in_compose, elsewhere = ({e.name for e in needs if bool(e.values(Detail.SUPPLIED)) is has} for has in (True, False))
    elsewhere |= {need.name for need in needs if need.values(Detail.VARIABLE) or need.values(Detail.CONFIGURED)}
    elsewhere |= {"valkey"} if "redis" in elsewhere else set()
    supplied = (in_compose & elsewhere) - required
    if any(each.service == "sqlite" for _, each in settings_sections(planner.project)):
        supplied -= SQL  # the project's own settings do without, and a container's variables would change that
    by_steps = servers_started(planner.project, steps) if needs or required else frozenset()
    if not (wanted := (required | supplied) - by_steps):
        return Servers(by_steps=by_steps)
    chosen = [replace(need, required=True) for need in needs if need.name in wanted]
    alone = planner.of(DEFAULT).choosing(replace(planner.settings, with_packages=(), editor_tools=False))
    chosen += [Need(Naming.SERVICE, name, ASKED) for name in sorted(wanted - {need.name for need in needs})]
    plan = alone.resolve(chosen)
    for warning in (*plan.warnings, *(each.notice for each in plan.unmet if each not in planner.plan.unmet)):
        if warning not in planner.plan.warnings:
            planner.progress.note(str(warning))
    command = Package(BINDING, "", "", expression=BINDING)
    spare = replace(plan.shell, packages=[*plan.shell.packages, command], hook=[], name=DEFAULT)
    return Servers(spare if spare.servers else None, frozenset(supplied), by_steps)
