"""Brings one workload a step closer to its current config."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from restamp import metrics
from restamp.core import names, notices
from restamp.core.changes import Changes
from restamp.core.digest import Key
from restamp.core.lending import as_lent
from restamp.core.objects import listing
from restamp.core.reasons import Finding, Reason
from restamp.core.settle import Burst
from restamp.core.workload import Workload, WorkloadId
from restamp.kube.backoff import backoff
from restamp.kube.client import ApiError
from restamp.kube.cluster import Cluster
from restamp.kube.reading import LiveView
from restamp.watcher.assessment import Assessment, assess
from restamp.watcher.index import CachedView, ReverseIndex
from restamp.watcher.jobs import start_owed_job
from restamp.watcher.pace import Pace
from restamp.watcher.reporter import Reporter
from restamp.watcher.toucher import Toucher, WouldRollError

# One failure is usually a race with another writer, and not worth anyone's attention.
_REPORT_AFTER = 2
# The replica that answers may not have seen a source arrive. Then only a rollout is safe.
_DOUBT_AFTER = 3
_LOOK_FOR_ACTIVE_JOBS_EVERY = 2.0

_UNANSWERED = (
    "a touch changed nothing, so the API server probably cannot reach restamp's webhook; check "
    "the firewall between them and the MutatingWebhookConfiguration"
)
_WOULD_ROLL = (
    "not recorded, because another webhook would change the pod template and so roll the pods; "
    "restamp takes over with the next rollout"
)


class _RetryError(Exception):
    """With no finding, nothing is wrong but a cache that is behind."""

    def __init__(self, finding: Finding | None, at_least: float = 0, longest: float = 30) -> None:
        self.finding, self.at_least, self.longest = finding, at_least, longest


@dataclass(slots=True)
class _Memory:
    """Only timing. Losing it delays work and loses none."""

    burst: Burst | None = None
    failures: int = 0
    retry_at: float = 0.0
    is_managed: bool = False
    ran: str | None = None


class Reconciler:
    def __init__(
        self,
        cluster: Cluster,
        index: ReverseIndex,
        reporter: Reporter,
        pace: Pace,
        key: Callable[[], Key],
        is_leader: Callable[[], bool],
        settle: float,
    ) -> None:
        self._cluster, self._index, self._reporter, self._pace = cluster, index, reporter, pace
        self._key, self._is_leader, self._settle = key, is_leader, settle
        self._toucher = Toucher(cluster)
        self._memories: dict[WorkloadId, _Memory] = {}
        metrics.WORKLOADS.set_function(lambda: sum(m.is_managed for m in self._memories.values()))

    async def reconcile(self, key: WorkloadId) -> float | None:
        """Returns the seconds until it should be looked at again, if nothing changes before."""
        workload = self._cluster.workloads.effective(key)
        is_called = self._cluster.namespaces.get(key.namespace).is_called
        if workload is None or workload.deleting or not is_called:
            self._memories.pop(key, None)
            self._index.update(key, ())
            self._reporter.forget(key)
            return None
        memory = self._memories.setdefault(key, _Memory())
        try:
            try:
                return await self._step(workload, memory)
            except ApiError as error:
                finding = Finding(Reason.READ_FAILED, f"cannot read its config: {error}")
                raise _RetryError(finding, error.retry_after) from None
        except _RetryError as retry:
            memory.failures += 1
            if retry.finding and memory.failures >= _REPORT_AFTER:
                self._reporter.finding(workload, retry.finding)
            delay = backoff(memory.failures, longest=retry.longest, at_least=retry.at_least)
            memory.retry_at = time.monotonic() + delay
            return delay

    async def _step(self, workload: Workload, memory: _Memory) -> float | None:
        assessment = await self._assess_cached(workload, memory)
        changes, finding, wait = assessment.changes, assessment.obstacle, None
        if changes is not None:
            settling = self._time_to_settle(changes, memory)
            if (changes.changed or changes.missing) and settling > 0:
                wait = settling
            elif changes.missing:
                finding = _missing(changes, workload)
            elif changes.changed:
                return await self._act(workload, memory, rolling=True)
        if assessment.needs_recording:
            return await self._act(workload, memory, rolling=False)
        if assessment.record.run and changes is not None:
            return await self._run_job(workload, memory, assessment.record.run)
        if wait is None:
            finding = finding or assessment.not_rolled(workload)
            memory.failures, memory.retry_at = 0, 0.0
            self._reporter.finding(workload, finding)
        return wait

    async def _assess_cached(self, workload: Workload, memory: _Memory) -> Assessment:
        cluster, namespace = self._cluster, self._cluster.namespaces.get(workload.id.namespace)
        view = CachedView(cluster.sources, self._index, workload.id)
        doubt = memory.failures >= _DOUBT_AFTER
        assessment = await assess(workload, namespace, cluster.policy, view, self._key(), doubt)
        found = notices.about_workload(workload, cluster.policy)
        memory.is_managed = assessment.gathered is not None
        if assessment.gathered is None:
            self._index.update(workload.id, tuple(view.shelves))
        else:
            found += assessment.gathered.notices
        self._reporter.notices(workload, found)
        return assessment

    def _time_to_settle(self, changes: Changes, memory: _Memory) -> float:
        now, state = time.monotonic(), changes.state()
        burst = memory.burst or Burst(state, now, now)
        if state != burst.state:
            memory.retry_at = 0.0  # new content deserves a prompt try
        memory.burst = burst.after(state, now, self._settle)
        return memory.burst.ends(self._settle) - now

    async def _act(self, workload: Workload, memory: _Memory, rolling: bool) -> float | None:
        if not self._is_leader():
            return None
        if (backing_off := memory.retry_at - time.monotonic()) > 0:
            return backing_off
        await self._pace.turn()
        if not self._is_leader() or self._cluster.workloads.effective(workload.id) != workload:
            return 0
        await self._touch(workload, rolling)
        memory.failures = 0
        if rolling and memory.burst:
            memory.burst = memory.burst._replace(began=time.monotonic())
        return None

    async def _run_job(self, workload: Workload, memory: _Memory, stamp: str) -> float | None:
        if not self._is_leader():
            return None
        try:
            # A Job may be collected as soon as it ends, so its name alone would not stop a repeat.
            if memory.ran != stamp:
                if not await start_owed_job(self._cluster.client, workload, stamp):
                    return _LOOK_FOR_ACTIVE_JOBS_EVERY
                memory.ran = stamp
            after, _ = await self._toucher.touch(workload, names.RAN_MANAGER + stamp)
        except ApiError as error:
            finding = Finding(Reason.JOB_NOT_STARTED, f"cannot start its Job: {error}")
            raise _RetryError(finding, error.retry_after) from None
        if after.record == workload.record:
            raise _RetryError(Finding(Reason.WEBHOOK_UNREACHABLE, _UNANSWERED))
        return None

    async def _touch(self, workload: Workload, rolling: bool) -> None:
        result = "failed"
        try:
            send = self._toucher.roll if rolling else self._toucher.record
            after, warnings = await send(workload)
            if after.record != workload.record:
                result = "ok"
            elif await self._still_needs_touch(after, rolling):
                result = "unanswered"
                ours = [w.removeprefix("restamp: ") for w in warnings if w.startswith("restamp: ")]
                finding = Finding(Reason.WEBHOOK_UNREACHABLE, _UNANSWERED)
                raise _RetryError(Finding(Reason.TOUCH_FAILED, ours[0]) if ours else finding)
            else:
                result = "needless"
                raise _RetryError(None)
        except WouldRollError:
            result = "skipped"
            raise _RetryError(Finding(Reason.RECORDING_SKIPPED, _WOULD_ROLL), longest=300) from None
        except ApiError as error:
            finding = Finding(Reason.TOUCH_FAILED, f"cannot touch it: {error}")
            raise _RetryError(finding, error.retry_after) from None
        finally:
            metrics.TOUCHES.labels("roll" if rolling else "record", result).inc()

    async def _still_needs_touch(self, workload: Workload, rolling: bool) -> bool:
        """Tells a webhook that was not reached from one that knew better than our cache."""
        cluster, view = self._cluster, LiveView(self._cluster)
        namespace = await cluster.namespaces.live(workload.id.namespace, view.since)
        workload = as_lent(workload, cluster.workloads.borrowers(workload.id))
        live = await assess(workload, namespace, cluster.policy, view, self._key(), doubt=False)
        return namespace.is_called and (live.needs_recording or (rolling and live.can_roll))


def _missing(changes: Changes, workload: Workload) -> Finding:
    missing = listing(changes.describe_missing(workload.id.namespace))
    waits = "; a config change waits for it" if changes.changed else ""
    return Finding(Reason.SOURCE_MISSING, f"{missing} is missing, so new pods cannot start{waits}")
