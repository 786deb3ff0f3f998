"""Where the rules find no workflow, a model chooses one among the commands that the project's docs give."""

from collections.abc import Sequence
from dataclasses import replace

from autodev.core.errors import AutodevError
from autodev.core.notice import Notice
from autodev.core.step import Phase, Step
from autodev.detect.workflow.quoted import Quote, quotes
from autodev.llm import calls
from autodev.llm.base import ContextOverflowError, Model, ModelTimeoutError, Reply
from autodev.llm.connect import connect
from autodev.llm.replies import read_json
from autodev.prompt import workflow as prompt
from autodev.prompt.budget import estimate
from autodev.repair.planner import Planner


def chosen_steps(planner: Planner, replies: list[tuple[str, Reply]]) -> tuple[Step, ...]:
    """Those of the first model that chooses any. Raises when none does. `replies` gets each, with its model."""
    whole, settings, root = planner.whole or planner, planner.settings, planner.project.root
    if whole.steps or settings.workflow.keys() == set(Phase):
        return ()
    found = quotes(planner.project)
    if not (shown := prompt.likeliest(found)):
        raise AutodevError(str(Notice("prove.none_quoted", root=root)))
    if len(shown) < len(found):
        planner.progress.note(str(Notice("prove.some_quoted", shown=len(shown), count=len(found))))
    models = [connect(name, settings, planner.progress) for name in dict.fromkeys(settings.models)]
    for model in models:
        planner.progress.step(f"Asking {model.name} which commands of the docs build and test the project")
        try:
            reply = _ask(model, shown)
        except (ContextOverflowError, ModelTimeoutError) as error:
            if model is models[-1]:
                raise
            planner.progress.note(str(Notice("repair.no-answer", model=model.name, cause=str(error))))
            continue
        replies.append((model.name, reply))
        if steps := [step for step in _steps(shown, reply, model.name) if step.phase not in settings.workflow]:
            workflow = {phase: tuple(step for step in steps if step.phase is phase) for phase in Phase}
            told = whole.choosing(replace(whole.settings, workflow=workflow))
            return (replace(planner, whole=told) if planner.whole else told).steps
    listing = "\n".join(f"  {prompt.label(quote)}  # {quote.evidence.place}" for quote in shown)
    raise AutodevError(str(Notice("prove.none_chosen", root=root, models=settings.models, commands=listing)))


def _ask(model: Model, shown: Sequence[Quote]) -> Reply:
    messages, room = prompt.messages(shown), sum(estimate(prompt.label(quote)) + 16 for quote in shown) + 16
    if calls.size(messages) + room > model.context:
        raise calls.overflow(model.name, model.context)
    return model.chat(messages, schema=prompt.schema(shown), max_tokens=room, steady=True)


def _steps(shown: Sequence[Quote], reply: Reply, model: str) -> list[Step]:
    """Of the reply only the labels count, so no word of it is in a step.

    The phases run in turn, so a line is never given an earlier phase than one above it in its block.
    """
    answer = read_json(reply.text, map(prompt.label, shown))
    steps: dict[Quote, Step] = {}
    reached: dict[tuple[str, int], Phase] = {}
    for quote in shown:
        if answer and (said := prompt.USES.get(answer[prompt.label(quote)].text)):
            block = quote.evidence.file, quote.block
            phase = reached[block] = max(said, reached.get(block, said), key=list(Phase).index)
            for each in (*quote.before, quote):
                evidence = replace(each.evidence, why=f"gives it, and {model} chose it", author=model)
                steps.setdefault(each, Step(phase, each.command, each.folder, evidence))
    return list(steps.values())
