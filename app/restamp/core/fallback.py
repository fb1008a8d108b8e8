"""When a config rollout has failed, and is to be rolled back."""

from restamp.core.annotations import ON_FAILURE, PROGRESS_DEADLINE
from restamp.core.progress import Phase
from restamp.core.record import BY_FAILURE, Record
from restamp.core.rules import Selection
from restamp.core.slots import USUAL_DEADLINE
from restamp.core.workload import Workload


def rollback_due(workload: Workload, selection: Selection, record: Record) -> float | None:
    """The time from which it is due, if things stay as they are."""
    is_wanted = ON_FAILURE.read(selection.settings) == "rollback"
    if not (is_wanted and record.may_fall_back and record.rollout):
        return None
    if workload.progress.phase is Phase.FAILED:
        return 0
    if workload.progress.phase is not Phase.ROLLING or workload.id.kind.resource == "deployments":
        return None
    return record.rollout.time + (PROGRESS_DEADLINE.read(selection.settings) or USUAL_DEADLINE)


def has_succeeded(workload: Workload, record: Record) -> bool:
    """Then the fallback must go, or a pod that fails next month would roll the config back."""
    return record.fallback is not None and workload.progress.phase is Phase.DONE


def pin_message(workload: Workload, record: Record) -> str | None:
    if not (record.pinned and workload.copies):
        return None
    how = "rolled back"
    if record.pinned == BY_FAILURE and record.rollout:
        how = f"the rollout for {record.rollout.cause} failed and was rolled back"
    return f"{how}; it stays on that snapshot until a source or its template changes"
