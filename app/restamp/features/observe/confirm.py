"""Observe mode's part in the watcher: it learns from the rollouts that others make."""

from restamp.cache.observe import Observer
from restamp.cache.pods import pods_of
from restamp.evidence.history import History
from restamp.features.observe.rules import all_have, pods_may_have
from restamp.kube.client import METADATA, Client
from restamp.kube.events import Event
from restamp.kube.resources import source_path
from restamp.metrics import Metrics
from restamp.model.conditions import EventReason, Reason
from restamp.model.pod import read_pod
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation, Step, StepKind
from restamp.stamp.record import record_or_empty
from restamp.stamp.request import Delivered
from restamp.watcher.report import Reporter
from restamp.watcher.retries import retried
from restamp.watcher.touch import touch

# Pods are not watched, and a workload's status does not show each one that is replaced.
_CHECK_PODS_EVERY = 300.0


class Confirmations:
    """The watcher's step that records a pending change once every pod has it."""

    action = "confirm"

    def __init__(self, observer: Observer) -> None:
        self._observer, self._clock = observer, observer.cluster.clock
        # The circumstances in which each one's pods were last found to lack a change, and when.
        self._lacked: dict[WorkloadId, tuple[int, float]] = {}

    def plan(self, observation: Observation) -> Observation:
        workload, diff = observation.workload, observation.diff
        if not (diff and pods_may_have(observation.record, diff, workload.copies)):
            return observation
        due_in, lacked = 0.0, self._lacked.get(workload.id)
        if lacked and lacked[0] == _circumstances(diff):
            due_in = lacked[1] + _CHECK_PODS_EVERY - self._clock.monotonic()
        return observation.with_steps([Step(self.action, StepKind.BEFORE_HOLDS, due_in)])

    async def run(self, observation: Observation) -> float:
        workload, diff = observation.workload, observation.diff
        assert diff
        with retried(Reason.READ_FAILED, "read its pods"):
            have_it = await _pods_have(self._observer.cluster.client, workload.id, diff)
        if have_it:
            await touch(self._observer, workload, self.action, Delivered(diff.sources_hash()))
        else:
            self._lacked[workload.id] = (_circumstances(diff), self._clock.monotonic())
        return 0

    def forget(self, key: WorkloadId) -> None:
        self._lacked.pop(key, None)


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


def _circumstances(diff: Comparison) -> int:
    """Differs when the pods are worth checking again."""
    return hash((diff.state(), diff.workload.progress, diff.selection.observes))


async def _pods_have(client: Client, workload: WorkloadId, diff: Comparison) -> bool:
    """Whether they all have its pending change."""
    now = client.clock.now()
    pods = list(filter(None, await pods_of(client, workload, read_pod) or ()))
    for source in diff.changed:
        path = source_path(source)
        found = await client.get(path, accept=METADATA) if pods else None
        if not (found and all_have(pods, History.of(source, found), diff.sources[source], now)):
            return False
    return True
