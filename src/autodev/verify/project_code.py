"""What a project's own files put into a shell that could execute: showing it, and consent before it runs."""

from collections.abc import Iterable

from autodev.core.environment import shown
from autodev.core.errors import InputError
from autodev.core.need import Need
from autodev.core.notice import Notice
from autodev.resolve.plan import Plan
from autodev.verify.consent import Consent


def beyond(plan: Plan, flake: str) -> list[Need]:
    """The plan's code that this text of a flake does not have already."""
    held = " ".join(flake.split())
    return [need for need, text in plan.code.items() if " ".join(text.split()) not in held]


def listing(needs: Iterable[Need]) -> str:
    lines = (line for need in needs for line in (f"# {need.evidence.place}", *shown(need).split("\n")))
    return "\n".join(f"  {line}" for line in lines)


def require_consent(needs: list[Need], consent: Consent) -> None:
    if needs and not consent.to_run(code := listing(needs), Notice("settings.code-to-run", code=code)):
        files = list(dict.fromkeys(need.evidence.file for need in needs))
        raise InputError(str(Notice("settings.declined", files=files)))
