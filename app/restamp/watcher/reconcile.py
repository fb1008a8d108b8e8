"""Brings one workload a step closer to its current config: observe, evaluate, report, act."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from restamp.cache.observe import Observer
from restamp.cache.views import CachedView, ReverseIndex
from restamp.errors import ApiError
from restamp.evidence.history import MARGIN
from restamp.kube.queue import Pace
from restamp.model.conditions import HOLDS, Condition, Reason
from restamp.model.names import PROVIDER_CLASS
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.rules import Selection
from restamp.selection.select import only_observes
from restamp.selection.sources import may_watch
from restamp.selection.warnings import about_opting_in, about_reloading
from restamp.stamp.causes import described
from restamp.stamp.copies import pin_message
from restamp.stamp.observation import CONFIRM, READ, RECORD, ROLL, Observation
from restamp.stamp.request import Refresh, TouchRequest, staged_hash
from restamp.stamp.state import WorkloadState
from restamp.stamp.stored import record_or_empty
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.extensions import Action, Extension, Rule
from restamp.watcher.holds import written_by
from restamp.watcher.pods import PodCheck
from restamp.watcher.replacements import (
    RECENT,
    as_seen,
    is_taken_back,
    with_cause,
    with_replacement,
)
from restamp.watcher.report import Reporter
from restamp.watcher.retries import RetryError, cannot
from restamp.watcher.scheduling import Scheduler
from restamp.watcher.settings import WatcherSettings
from restamp.watcher.timing import ReconcileState
from restamp.watcher.touch import needs_recording, reread, touch
from restamp.watcher.workload_statuses import WorkloadStatuses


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
    # What features add, in the order in which a reconcile calls it.
    state_rules: list[Rule] = field(default_factory=list)
    extensions: list[Extension] = field(default_factory=list)
    step_rules: list[Rule] = field(default_factory=list)
    actions: dict[str, Action] = field(default_factory=dict)
    # Each is told a workload that is gone, or no longer in a labelled namespace.
    on_gone: list[Callable[[WorkloadId], None]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._cluster, self._clock = self.observer.cluster, self.observer.cluster.clock
        self._states: dict[WorkloadId, ReconcileState] = {}
        self.actions[CONFIRM] = self.pods.run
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

        doubts = [each.message for each in observation.unmatched if not each.is_evident]
        if (wait := state.doubts_count_in(doubts, self._clock.monotonic())) > 0:
            observation, doubts = observation.with_timer(self._clock.now() + wait), []
        notices = self._report_warnings(observation, doubts)
        observation = self.scheduler.with_turn(self._plan(observation, state))
        verdict = evaluate(observation, self._clock.now())
        self._report(observation, verdict, state)
        self.statuses.keep(workload, as_seen(observation, self.observer.key()))
        self.statuses.report(observation, verdict, notices)
        delay = await self._act(verdict.action, observation, state)
        return min((w for w in (verdict.requeue_after, delay) if w is not None), default=None)

    def stays_current(self, key: WorkloadId, earlier_start: float) -> bool:
        """Whether it does so if a container restarts that had started at that time."""
        since = state.same_since if (state := self._states.get(key)) else None
        return since is not None and since < earlier_start + MARGIN

    def named_by(self, workload: Workload) -> set[SourceId]:
        """The sources that it may watch, as far as that is known with no read.

        Its record is the tenant's word, so another namespace's source counts only with consent.
        """
        cluster, here = self._cluster, workload.id.namespace
        recorded = record_or_empty(workload, self.observer.key()).entries
        classes = workload.store_volumes.classes if workload.store_volumes else ()
        return {SourceId(PROVIDER_CLASS, here, name) for name in classes} | {
            s for s in recorded if may_watch(here, s, cluster.sources.meta(s), cluster.install)
        }

    async def _observe(self, workload: Workload, state: ReconcileState) -> Observation:
        key, known = workload.id, self.statuses.state_of(workload)
        view = CachedView(self._cluster, self.index, key)
        namespace = self._cluster.namespaces.get(key.namespace)
        self.pods.reading(workload, namespace)
        observation = await self.observer.observe(workload, namespace, view, known)
        # A restore of etcd takes the WorkloadStatus back too, to what was known of that record.
        if is_taken_back(observation) and (restored := self.statuses.take_restored(workload)):
            observation = await self.observer.observe(workload, namespace, view, restored)
        if observation.is_opted_out:
            observation = observation._replace(state=WorkloadState(rollouts=known.rollouts))
        if state.touch_warnings:
            observation = observation._replace(touch_warnings=state.touch_warnings)
        for rule in (with_replacement, *self.state_rules):
            observation = rule(observation, self._clock.now())
        for extension in (self.pods, *self.extensions):
            observation = await extension.complete(observation, view)
        state.is_managed, state.touch_warnings = not observation.unmanaged, ()
        if observation.unmanaged:
            self.index.update(key, view.interests)
        return with_cause(observation, self.observer.history)

    def _plan(self, observation: Observation, state: ReconcileState) -> Observation:
        """Adds what only the watcher knows, and the features' steps."""
        settings, diff = self.settings, observation.diff
        is_stale, now = bool(observation.changed), self._clock.monotonic()
        state.stale_since = (state.stale_since or self._clock.now()) if is_stale else None
        # A tenant must not learn who writes in another namespace.
        near = (s for s in observation.changed if s.namespace == observation.workload.id.namespace)
        histories = filter(None, map(self.observer.history, near))
        settles_in = state.settles_in(observation, diff, settings.settle, now) if diff else 0
        observation = observation._replace(
            holds=settings.holds,
            needs_recording=needs_recording(observation),
            stale_since=state.stale_since,
            writers=tuple(dict.fromkeys(name for history in histories for name in history.writers)),
            hold_all=settings.hold_all,
            failures=state.retries.conditions(),
            is_aborted=self.scheduler.is_aborted(observation.workload.id),
            settles_in=max(settles_in, observation.not_before - self._clock.now()),
        )
        for rule in self.step_rules:
            observation = rule(observation, self._clock.now())
        return observation

    def _report_warnings(self, observation: Observation, doubts: list[str]) -> list[str]:
        """Returns all that `explain` should warn of, which is more than gets an Event."""
        workload, cluster = observation.workload, self._cluster
        found = self.observer.about_workload(workload, cluster.install)
        # A limit that it is past has an Event of its own.
        said = observation.unmanaged.message if observation.unmanaged else ""
        found = [warning for warning in found if warning not in said]
        found += [*self.observer.warnings(observation), *doubts]
        self.reporter.warnings(workload, found)
        self.reporter.standing_warnings(workload, observation.standing_warnings)
        more = observation.namespace.problems(cluster.notify_routes)
        if observation.is_opted_out:
            more += about_opting_in(workload, observation.namespace, cluster.install)
        return [*found, *more, *observation.notices]

    def _report(self, observation: Observation, verdict: Verdict, state: ReconcileState) -> None:
        workload, found = observation.workload, observation.replacement
        state.same_since = None if verdict.conditions else observation.same_since
        was_led, state.was_led = state.was_led, self.is_leader()
        if last := observation.record.rollout:
            is_news = found is not None and found.is_rollout and found.before is not None
            # A new leader makes sure of a recent Event: the last one may have died first.
            if is_news or (not was_led and last.time > self._clock.now() - RECENT):
                rollout = described(last, observation.state.rollouts)
                advice = about_reloading(
                    workload, observation.selection, found.changed if found else ()
                )
                self.reporter.rollout(workload, rollout, not (is_news and was_led), advice)
        if state.was_led and not was_led and observation.changed and not verdict.find(Reason.HELD):
            self.reporter.end_earlier_hold(workload, verdict.find(*HOLDS, Reason.SOURCE_MISSING))
        if verdict.is_conclusive:
            is_quiet = _stops_staged_rollout(observation, verdict.event)
            self.reporter.report_condition(workload, verdict.event, is_quiet)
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
            if observation.unrecorded:
                refresh = Refresh.of(workload, observation.unrecorded[0])
                request = replace(refresh, sources_hash=staged_hash(request))
            state.may_have_started = takes_a_slot
            state.touch_warnings = await touch(self.observer, workload, ROLL, request)
            state.may_have_started = False
            state.rolled(self._clock.monotonic())
        elif action == RECORD:
            await touch(self.observer, workload, action, TouchRequest.RECORD)
        else:
            delay = await self.actions[action](observation)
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
            record, known = record_or_empty(workload), self.statuses.state_of(workload)
            selection = Selection(
                options=workload.options_in(namespace),
                observes=self.reporter.is_observed(workload.id),
            )
            progress, pinned = workload.progress, pin_message(workload, record)
            unread = Observation(workload, record, progress, pinned, None, selection, known)
            self.scheduler.report_unread(unread, self.named_by(workload))
        why = cannot(Reason.READ_FAILED, "read its config", error)
        failure = RetryError(why, error.retry_after)
        state.same_since = None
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
        for forget in (self.pods.forget, *self.on_gone):
            forget(key)
        self.scheduler.report(key, None)

    def _managed(self) -> list[WorkloadId]:
        return [key for key, state in self._states.items() if state.is_managed]


def _stops_staged_rollout(observation: Observation, event: Condition | None) -> bool:
    found = observation.state.verification
    is_failure = event is not None and event.reason in (Reason.ROLLOUT_FAILED, Reason.PINNED)
    return bool(
        is_failure and found and found.is_staged and found.is_unproven and not found.was_unfit
    )
