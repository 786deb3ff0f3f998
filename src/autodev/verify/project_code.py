"""What a project's own files put into a shell that could execute: showing it, and consent before it runs."""

import re
from collections.abc import Iterable

from autodev.core.environment import is_setting, shown
from autodev.core.errors import InputError
from autodev.core.need import Naming, Need
from autodev.core.notice import Notice
from autodev.flake import hook
from autodev.resolve.plan import Plan
from autodev.verify.consent import Consent


def beyond(plan: Plan, flake: str) -> list[Need]:
    """The plan's code that this text of a flake does not have already."""
    held = " ".join(flake.split())
    hooks = " ".join(re.findall(f"{re.escape(hook.OWN_START)}(.*?){re.escape(hook.OWN_END)}", held))
    return [
        need
        for need, text in plan.code.items()
        if f" {' '.join(text.split())} " not in (hooks if need.naming is Naming.HOOK else held.replace(" env.", " "))
    ]


def absent(plan: Plan, flake: str) -> list[str]:
    """The names of the project's variables, and `hook`, that a flake which someone else wrote does not have."""
    settings = (need for need in plan.needs if is_setting(need))
    named = {need.name: hook.OWN_START if need.naming is Naming.HOOK else need.name for need in settings}
    return [name for name, mark in named.items() if mark not in flake]


def listing(needs: Iterable[Need]) -> str:
    lines = (line for need in needs for line in (f"# {need.evidence.place}", *shown(need).split("\n")))
    return "\n".join(f"  {line}" for line in lines)


def require_consent(needs: list[Need], consent: Consent) -> None:
    if needs and not consent.to_run(code := listing(needs), Notice("settings.code-to-run", code=code)):
        files = list(dict.fromkeys(need.evidence.file for need in needs))
        raise InputError(str(Notice("settings.declined", files=files)))
