"""When a config rollout has failed, and is to be rolled back."""

from restamp.core.model.options import WorkloadOptions
from restamp.core.model.progress import ROLLING, Phase
from restamp.core.model.workload import Workload
from restamp.core.rollout.facts import Facts
from restamp.core.rollout.slots import USUAL_DEADLINE
from restamp.core.stamping.changes import Changes
from restamp.core.stamping.notes import Trial
from restamp.core.stamping.pins import is_pinned
from restamp.core.stamping.record import BY_FAILURE, Record


def rollback_due(facts: Facts) -> float | None:
    """The time from which it is due, if things stay as they are."""
    workload, options, record = facts.workload, facts.selection.options, facts.record
    if not (options.on_failure == "rollback" and record.may_fall_back and record.rollout):
        return None
    trial = record.notes.trial if record.is_unbaked else None
    is_recalled = facts.is_recalled and record.notes.trial and record.notes.trial.by_stage
    if workload.progress.phase is Phase.FAILED or (trial and trial.crash) or is_recalled:
        return 0
    if workload.progress != ROLLING or workload.id.kind.has_deadline:
        return None
    return deadline_of(record.rollout.time, options, trial)


def deadline_of(began: float, options: WorkloadOptions, trial: Trial | None) -> float:
    """For kinds that have none. A pod may be rescheduled at any time during the bake."""
    return began + (options.progress_deadline or USUAL_DEADLINE) + (trial.bake if trial else 0)


def refuses_again(record: Record, changes: Changes, options: WorkloadOptions) -> bool:
    """Its sources are as they were in a rollout that was rolled back."""
    is_armed = options.on_failure == "rollback" and bool(record.rejected)
    return is_armed and changes.sources_hash() in record.rejected


def pin_message(workload: Workload, record: Record) -> str | None:
    if not is_pinned(workload.copies, record):
        return None
    how = "rolled back"
    if record.pinned == BY_FAILURE and record.rollout:
        how = f"the rollout for {record.rollout.cause} failed and was rolled back"
    return f"{how}; it stays on that snapshot until a source or its template changes"
