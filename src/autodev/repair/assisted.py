"""The `grounded` way: rules write the flake, and a model may only add to their plan."""

from functools import partial

from autodev.llm.base import ContextOverflowError, ModelTimeoutError
from autodev.repair.grounded import ground
from autodev.repair.ranking import unless_empty
from autodev.repair.run_fixes import meet_run_needs
from autodev.repair.session import Session
from autodev.verdict import Rung


def assist_rules(session: Session) -> None:
    job = session.job
    for model in session.turns():
        try:
            candidate = ground(job, model, partial(session.heard, model))
        except (ContextOverflowError, ModelTimeoutError) as error:
            if not session.has_next_model and not job.plan.choices:
                raise
            session.pass_over(model, error)
            if session.has_next_model:
                continue
            break
        if not (candidate.plan and candidate.plan.choices):
            session.remark(f"{model.name} named no package that the project supports.")
            continue
        session.consider(unless_empty(job, candidate))
        latest = meet_run_needs(job, candidate, session.consider)
        if session.accepted:
            return
        # Additions can only help with a command that fails, and that is the one thing a model has yet to be told.
        if latest.verdict.rung != Rung.ENTERS and not session.has_next_model:
            break
    if job.plan.choices:
        session.consider(by_rules := job.by_rules())
        meet_run_needs(job, by_rules, session.consider)
