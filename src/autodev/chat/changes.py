"""Taking changes through Nix's checks and the repair loop. Nothing here writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autodev.chat import vocabulary
from autodev.chat.agenda import Change
from autodev.chat.history import Clarification
from autodev.chat.leftovers import Leftover
from autodev.commands import change, files, fix
from autodev.commands.change import BrokenFlakeError, ChangeError, Proposal
from autodev.commands.request import Request, for_own_flake
from autodev.core.notice import worded
from autodev.core.verdict import Rung
from autodev.resolve import search
from autodev.resolve.wishes import UnclearNameError

MAX_UNREAD = 5


@dataclass
class Attempt:
    """The proposal for those of the changes that can be made, and what stands in the way of the others."""

    proposal: Proposal | None = None
    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    clarifications: list[Clarification] = field(default_factory=list)


def attempt(request: Request, changes: Sequence[Change]) -> Attempt:
    result, left = Attempt(), list(changes)
    while left:
        try:
            result.add, result.remove = _words(left)
            result.proposal = _propose(request, left)
            break
        except UnclearNameError as error:
            unclear = next(each for each in left if error.word in (*each.add, *each.remove))
            left.remove(unclear)
            result.clarifications.append(_clarification(error, unclear))
        except ChangeError as error:
            refusals = [error.cause] if len(left) == 1 else [_refusal(request, each) for each in left]
            result.failures += [each for each in refusals if each] or [error.cause]
            left = [each for each, refusal in zip(left, refusals, strict=True) if not refusal and any(refusals)]
    result.failures = list(dict.fromkeys(result.failures))
    return result


def about_unread(unread: Sequence[Leftover], held: Sequence[str]) -> list[Clarification]:
    """A question for each thing that was not understood, with the packages that it might be."""
    asked = []
    for each in unread[:MAX_UNREAD]:
        exact = [each.text] * (vocabulary.is_attribute(each.text) if each.adding else each.text in held)
        options = exact or (search.suggest(each.text, 3) if each.adding and not each.plain else [])
        cure = "Did you mean a package below?" if options else "If it is a package, give its name in backticks."
        question = f'I did not understand "{each.text}". {cure}'
        asked.append(Clarification(question, options, "add" if each.adding else "remove"))
    if rest := unread[MAX_UNREAD:]:
        asked.append(Clarification(f"Nor did I understand {', '.join(each.text for each in rest)}."))
    return asked


def repaired(request: Request) -> tuple[Proposal | None, Sequence[str]]:
    """What `autodev fix` would write, and what would still be wrong."""
    repair = fix.propose(request)
    before, after = repair.before, repair.after
    left = worded([*(problem.message for problem in after.verdict.problems), *repair.advice])
    proposal = Proposal(request.project.root, before.flake, after.flake, after.verdict, repair.fixes)
    return proposal if repair.diff else None, left


def _words(changes: Sequence[Change]) -> tuple[list[str], list[str]]:
    return [word for each in changes for word in each.add], [word for each in changes for word in each.remove]


def _refusal(request: Request, one: Change) -> str:
    try:
        _propose(request, [one])
    except ChangeError as error:
        return error.cause
    except UnclearNameError:
        pass
    return ""


def _propose(request: Request, changes: Sequence[Change]) -> Proposal:
    """Where the flake was broken already, it is repaired first, and the one diff holds both."""
    try:
        return change.propose(request, *_words(changes))
    except BrokenFlakeError:
        if (
            request.settings.repair == "none"
            or not for_own_flake(request, files.load(request.project.root))[0].connection.nix
        ):
            raise
        mended = repaired(request)[0]
        if not mended or mended.verdict.rung < Rung.EVALUATES:
            raise
    proposal = change.propose(request, *_words(changes), start=mended.after)
    return replace(proposal, before=mended.before, descriptions=(*mended.descriptions, *proposal.descriptions))


def _clarification(error: UnclearNameError, unclear: Change) -> Clarification:
    act, version = "add" if error.word in unclear.add else "remove", error.word.partition("@")[2]
    options = [f"{attr}@{version}" if version else attr for attr in error.candidates]
    add, remove = ([word for word in words if word != error.word] for words in (unclear.add, unclear.remove))
    return Clarification(error.cause, options, act, add, remove)
