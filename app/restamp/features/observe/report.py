"""Reports the rollouts by Reloader or Wave that restamp would not have made."""

from restamp.kube.events import Event
from restamp.metrics import Metrics
from restamp.model.conditions import EventReason
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.record import record_or_empty
from restamp.watcher.report import Reporter


def report_spared(
    reporter: Reporter,
    metrics: Metrics,
    key: WorkloadId,
    before: Workload | None,
    after: Workload | None,
) -> None:
    """Listens to the workloads for a rollout by Reloader or Wave that restamp would not make."""
    if not (before and after and before.uid == after.uid and reporter.is_observed(key)):
        return
    earlier, spared = (record_or_empty(workload).notes.spared for workload in (before, after))
    if spared > earlier and reporter.is_leader():
        metrics.spared.inc()
        message = "Reloader or Wave rolled it, although nothing that restamp watches had changed"
        reporter.say(Event(after, EventReason.WOULD_NOT_ROLL, message, False, after.generation))
