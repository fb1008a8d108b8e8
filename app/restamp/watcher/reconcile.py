"""Brings one workload a step closer to its current config: observe, evaluate, report, act."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from restamp.cache.observe import Observer
from restamp.cache.views import CachedView, ReverseIndex
from restamp.errors import ApiError
from restamp.kube.queue import Pace
from restamp.model.conditions import HOLDS, Condition, Reason
from restamp.model.options import NamespaceOptions
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.select import only_observes
from restamp.stamp.decision import needs_recording
from restamp.stamp.observation import NOTE, READ, RECORD, ROLL, Observation
from restamp.stamp.request import Refresh, TouchRequest, staged_hash
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.extensions import Extension, StepOwner
from restamp.watcher.holds import holds_on, written_by
from restamp.watcher.pods import PodCheck
from restamp.watcher.report import Reporter
from restamp.watcher.retries import RetryError, cannot
from restamp.watcher.scheduling import Scheduler
from restamp.watcher.settings import WatcherSettings
from restamp.watcher.timing import ReconcileState
from restamp.watcher.touch import reread, touch
from restamp.watcher.workload_statuses import WorkloadStatuses


@dataclass
class Standing:
    """For the commands: what the watcher is waiting for, and what would hold a change made now."""

    stale_since: float | None = None
    waiting: Condition | None = None
    would_hold: list[Condition] = field(default_factory=list)


@dataclass
class Reconciler:
    observer: Observer
    index: ReverseIndex
    reporter: Reporter
    scheduler: Scheduler
    pace: Pace
    settings: WatcherSettings
    pods: PodCheck
    statuses: WorkloadStatuses
    is_leader: Callable[[], bool]
    extensions: list[Extension] = field(default_factory=list)
    step_owners: list[StepOwner] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._cluster, self._clock = self.observer.cluster, self.observer.cluster.clock
        self._states: dict[WorkloadId, ReconcileState] = {}
        metrics = self._cluster.metrics
        metrics.workloads.set_function(lambda: len(self._managed()))
        metrics.observed.set_function(lambda: sum(map(self.reporter.is_observed, self._managed())))

    async def reconcile(self, key: WorkloadId) -> float | None:
        """Returns the seconds until the next reconcile, if nothing changes before."""
        self.scheduler.reconcile_begins(key)
        workload = self._cluster.workloads.effective(key)
        namespace = self._cluster.namespaces.get(key.namespace)
        if workload is None or workload.deleting or not namespace.is_called:
            self._forget(key)
            return None
        state = self._states.get(key) or self._states.setdefault(key, ReconcileState())
        self.reporter.observing(key, only_observes(workload, namespace, self._cluster.install))
        try:
            if state.may_have_started:  # until that is known, it keeps its slot
                await reread(self._cluster, workload)
                state.may_have_started = False
                workload = self._cluster.workloads.effective(key) or workload
            observation = await self._observe(workload, state)
        except ApiError as error:
            return self._read_failed(workload, namespace, state, error)

        self._report_warnings(observation)
        observation = self.scheduler.with_turn(self._plan(observation, state))
        verdict = evaluate(observation, self._clock.now())
        self._report(observation, verdict, state)
        self.statuses.report(observation, verdict)
        delay = await self._act(verdict.action, observation, state)
        return min((w for w in (verdict.requeue_after, delay) if w is not None), default=None)

    def standing(self, observation: Observation) -> Standing:
        """A follower knows it too, all but the failures of touches."""
        workload = observation.workload
        state = self._states.get(workload.id) or ReconcileState()
        unchanged = Observation(
            workload,
            observation.record,
            workload.progress,
            selection=observation.selection,
            holds=self.settings.holds,
            stale_since=state.stale_since,
            hold_all=self.settings.hold_all,
        )
        waiting = self.scheduler.wait_of(workload.id) or state.hold
        waiting = waiting or next(iter(state.retries.conditions().values()), None)
        return Standing(state.stale_since, waiting, holds_on(unchanged, self._clock.now()))

    async def _observe(self, workload: Workload, state: ReconcileState) -> Observation:
        key = workload.id
        view = CachedView(self._cluster, self.index, key)
        namespace = self._cluster.namespaces.get(key.namespace)
        observation = await self.observer.observe(workload, namespace, view)
        if state.touch_warnings:
            observation = replace(observation, touch_warnings=state.touch_warnings)
        for extension in (self.pods, *self.extensions):
            observation = await extension.complete(observation, view)
        state.is_managed, state.touch_warnings = not observation.unmanaged, ()
        if observation.unmanaged:
            self.index.update(key, view.interests)
        return observation

    def _plan(self, observation: Observation, state: ReconcileState) -> Observation:
        """Adds what only the watcher knows, and the features' steps."""
        cluster, settings, diff = self._cluster, self.settings, observation.diff
        is_stale, now = bool(observation.changed), self._clock.monotonic()
        state.stale_since = (state.stale_since or self._clock.now()) if is_stale else None
        writers = (w for source in observation.changed for w in cluster.sources.writers(source))
        settles_in = state.settles_in(observation, diff, settings.settle, now) if diff else 0
        observation = replace(
            observation,
            holds=settings.holds,
            needs_recording=needs_recording(observation),
            notes_due_in=state.notes_due_in(
                observation, settings.settle, cluster.workloads.count(), self._clock
            ),
            stale_since=state.stale_since,
            writers=tuple(dict.fromkeys(writers)),
            hold_all=settings.hold_all,
            failures=state.retries.conditions(),
            is_aborted=self.scheduler.is_aborted(observation.workload.id),
            settles_in=max(settles_in, observation.not_before - self._clock.now()),
        )
        for owner in self.step_owners:
            observation = owner.plan(observation)
        return observation

    def _report_warnings(self, observation: Observation) -> None:
        found = self.observer.about_workload(observation.workload, self._cluster.install)
        # A limit that it is past has an Event of its own.
        said = observation.unmanaged.message if observation.unmanaged else ""
        found = [warning for warning in found if warning not in said]
        found += self.observer.warnings(observation)
        self.reporter.warnings(observation.workload, found)
        self.reporter.standing_warnings(observation.workload, observation.standing_warnings)

    def _report(self, observation: Observation, verdict: Verdict, state: ReconcileState) -> None:
        workload, first = observation.workload, next(iter(verdict.conditions), None)
        state.hold = first if first and first.reason in HOLDS else None
        was_led, state.was_led = state.was_led, self.is_leader()
        if state.was_led and not was_led and observation.changed and not verdict.find(Reason.HELD):
            self.reporter.end_earlier_hold(workload, verdict.find(*HOLDS, Reason.SOURCE_MISSING))
        if verdict.is_conclusive:
            self.reporter.report_condition(workload, verdict.event)
        if verdict.action == ROLL and not state.is_quiet:
            which, by = observation.named(observation.changed), written_by(observation.writers)
            self.reporter.flapping(workload, f"{which} keeps changing{by}")

    async def _act(
        self, action: str | None, observation: Observation, state: ReconcileState
    ) -> float | None:
        """Returns the seconds until the next reconcile, if the action asks for one."""
        is_to_roll = observation.settles_in > 0 or observation.waits_for_turn
        state.retries.keep_only((action, ROLL if is_to_roll else None))
        if action is None or not self.is_leader():
            return None
        if (backing_off := state.retries.wait(action, self._clock.monotonic())) > 0:
            return backing_off
        await self.pace.turn()
        workload = observation.workload
        if not self.is_leader() or self._cluster.workloads.effective(workload.id) != workload:
            return 0
        try:
            return await self._take_step(action, observation, state)
        except RetryError as error:
            state.retries.failed(action, error, self._clock.monotonic())
            return 0  # the next reconcile reports it, and waits out the back-off

    async def _take_step(
        self, action: str, observation: Observation, state: ReconcileState
    ) -> float | None:
        workload, delay = observation.workload, None
        if action == ROLL:
            takes_a_slot = self.scheduler.is_scheduled(workload.id)
            if (request := self.scheduler.start_rollout(observation)) is None:
                return 0
            if observation.stale_in_pods:
                refresh = Refresh.of(workload, observation.stale_in_pods[0])
                request = replace(refresh, sources_hash=staged_hash(request))
            state.may_have_started = takes_a_slot
            state.touch_warnings = await touch(self.observer, workload, ROLL, request)
            state.may_have_started = False
            state.rolled(self._clock.monotonic())
        elif action in (RECORD, NOTE):
            request = TouchRequest.RECORD
            await touch(self.observer, workload, action, request, is_for_notes=action == NOTE)
        elif action == self.pods.action:
            delay = await self.pods.run(observation)
        else:
            (owner,) = (owner for owner in self.step_owners if owner.action == action)
            delay = await owner.run(observation)
        state.retries.keep_only(())
        return delay

    def _read_failed(
        self,
        workload: Workload,
        namespace: NamespaceOptions,
        state: ReconcileState,
        error: ApiError,
    ) -> float:
        if not state.may_have_started:
            self.scheduler.report_unread(workload, namespace.defaults)
        why = cannot(Reason.READ_FAILED, "read its config", error)
        failure = RetryError(why, error.retry_after)
        self.statuses.report_unread(workload, why)
        wait = state.retries.failed(READ, failure, self._clock.monotonic())
        if condition := state.retries.conditions().get(READ):
            self.reporter.report_condition(workload, condition)
        return wait

    def _forget(self, key: WorkloadId) -> None:
        self._states.pop(key, None)
        self.index.update(key, ())
        self.reporter.forget(key)
        self.statuses.forget(key)
        self.pods.forget(key)
        for owner in self.step_owners:
            owner.forget(key)
        self.scheduler.report(key, None)

    def _managed(self) -> list[WorkloadId]:
        return [key for key, state in self._states.items() if state.is_managed]
