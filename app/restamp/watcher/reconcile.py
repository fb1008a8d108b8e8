"""Brings one workload a step closer to its current config."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from restamp.cache.cluster import Cluster
from restamp.cache.observe import Gathered
from restamp.cache.views import CachedView, ReverseIndex
from restamp.errors import ApiError
from restamp.features.jobs.runner import start_job
from restamp.features.observe.confirm import pods_have
from restamp.features.snapshots.rollback import snapshot_status
from restamp.features.stages.baking import Baking
from restamp.kube.queue import Pace
from restamp.model.conditions import HOLDS, Condition, Reason
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.select import only_observes
from restamp.selection.warnings import about_workload
from restamp.stamp.compare import Comparison
from restamp.stamp.digest import Key
from restamp.stamp.observation import Action, Observation
from restamp.stamp.record import Record
from restamp.stamp.request import Delivered, JobStarted, Staged
from restamp.watcher.assessment import Assessment, assess
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.finder import FactFinder, ReconcileState, circumstances
from restamp.watcher.holds import written_by
from restamp.watcher.report import Reporter
from restamp.watcher.retries import RetryError
from restamp.watcher.touch import UNANSWERED, Toucher
from restamp.webhook.explanation import Standing

# The replica that answers may not have seen a source arrive. Then only a rollout is safe.
_DOUBT_AFTER = 3
_LOOK_FOR_ACTIVE_JOBS_EVERY = 2.0


class Reconciler:
    def __init__(
        self,
        cluster: Cluster,
        index: ReverseIndex,
        reporter: Reporter,
        pace: Pace,
        key: Callable[[], Key],
        is_leader: Callable[[], bool],
        finder: FactFinder,
        is_queued: Callable[[WorkloadId], bool],
    ) -> None:
        self._cluster, self._index, self._reporter, self._pace = cluster, index, reporter, pace
        self._key, self._is_leader, self._finder = key, is_leader, finder
        self._clock, self._is_queued = cluster.clock, is_queued
        self._toucher = Toucher(cluster, key)
        self._states: dict[WorkloadId, ReconcileState] = {}
        cluster.metrics.workloads.set_function(
            lambda: sum(m.is_managed for m in self._states.values())
        )
        cluster.metrics.observed.set_function(
            lambda: sum(m.is_managed and reporter.is_observed(k) for k, m in self._states.items())
        )

    async def reconcile(self, key: WorkloadId) -> float | None:
        """Returns the seconds until it should be looked at again, if nothing changes before."""
        self._finder.scheduler.reconcile_begins(key)
        workload = self._cluster.workloads.effective(key)
        namespace = self._cluster.namespaces.get(key.namespace)
        if workload is None or workload.deleting or not namespace.is_called:
            self._states.pop(key, None)
            self._index.update(key, ())
            self._reporter.forget(key)
            self._finder.forget(key)
            return None
        state = self._states.get(key) or self._states.setdefault(key, ReconcileState())
        self._reporter.observing(key, only_observes(workload, namespace, self._cluster.install))
        try:
            if state.may_have_started:  # until that is known, it keeps its place at the gate
                await self._toucher.reread(workload)
                state.may_have_started = False
                workload = self._cluster.workloads.effective(key) or workload
            assessment = await self._assess(workload, state)
        except ApiError as error:
            if not state.may_have_started:
                self._finder.unread(workload, namespace)
            unread = Condition(
                Reason.READ_FAILED, f"cannot read its config, and will try again: {error}"
            )
            wait = state.retries.failed(
                Action.READ, RetryError(unread, error.retry_after), self._clock.monotonic()
            )
            if condition := state.retries.conditions().get(Action.READ):
                self._reporter.report_condition(workload, condition)
            return wait

        observation = self._finder.observation(workload, assessment, state)
        verdict = evaluate(observation, self._clock.now())
        self._note(observation, verdict, state)
        delay = await self._attempt(verdict.action, observation, assessment, state)
        return min(
            (wait for wait in (verdict.requeue_after, delay) if wait is not None), default=None
        )

    def standing(self, gathered: Gathered, record: Record) -> Standing:
        """For the command line. A follower knows it too, all but the failures of touches."""
        state = self._states.get(gathered.workload.id) or ReconcileState()
        return self._finder.standing(gathered, record, state)

    def _note(self, observation: Observation, verdict: Verdict, state: ReconcileState) -> None:
        workload, first = observation.workload, next(iter(verdict.conditions), None)
        state.hold = first if first and first.reason in HOLDS else None
        is_to_roll = observation.settles_in > 0 or observation.waits_for_turn
        state.retries.keep_only((verdict.action, Action.ROLL if is_to_roll else None))
        was_led, state.was_led = state.was_led, self._is_leader()
        if state.was_led and not was_led and observation.changed and not verdict.find(Reason.HELD):
            self._reporter.end_earlier_hold(workload, verdict.find(*HOLDS, Reason.SOURCE_MISSING))
        if verdict.is_conclusive:
            self._reporter.report_condition(workload, verdict.event)
        if verdict.action is Action.ROLL and not state.is_quiet:
            which = observation.named(observation.changed)
            message = f"{which} keeps changing{written_by(observation.writers)}"
            self._reporter.flapping(workload, message)

    async def _assess(self, workload: Workload, state: ReconcileState) -> Assessment:
        cluster, namespace = self._cluster, self._cluster.namespaces.get(workload.id.namespace)
        view = CachedView(cluster, self._index, workload.id)
        doubt = state.retries.count(Action.RECORD) >= _DOUBT_AFTER
        doubt = doubt or state.retries.count(Action.ROLL) > 0
        assessment = await assess(workload, namespace, cluster, view, self._key(), doubt)
        found = about_workload(workload, cluster.install)
        state.is_managed = assessment.gathered is not None
        if assessment.gathered is None:
            self._index.update(workload.id, view.interests)
            said = assessment.obstacle.message if assessment.obstacle else ""
            found = [warning for warning in found if warning not in said]
        else:
            found += assessment.gathered.warnings
        self._reporter.warnings(workload, found)
        gathered, diff = assessment.gathered, assessment.diff
        if gathered and diff:
            cover = snapshot_status(workload, gathered.selection.options, diff, assessment.copies)
            cover = cover.while_observed() if gathered.selection.observes else cover
            self._reporter.snapshot_gaps(workload, cover.gaps)
        return assessment

    async def _attempt(
        self,
        action: Action | None,
        observation: Observation,
        assessment: Assessment,
        state: ReconcileState,
    ) -> float | None:
        if action is None or not self._is_leader():
            return None
        if (backing_off := state.retries.wait(action, self._clock.monotonic())) > 0:
            return backing_off
        await self._pace.turn()
        workload = observation.workload
        if not self._is_leader() or self._cluster.workloads.effective(workload.id) != workload:
            return 0
        scheduler, diff, request = self._finder.scheduler, assessment.diff, None
        takes_a_place = action is Action.ROLL and scheduler.is_scheduled(workload.id)
        if action is Action.ROLL and diff:
            if not scheduler.may_start(workload.id):
                return 0
            scheduler.start(workload.id)
            if any(diff.options_of(source).stages for source in diff.changed):
                request = Staged(diff.sources_hash())
        try:
            if action is Action.BAKE and (baking := self._finder.bakes.get(workload.id)):
                return await self._bake(workload, baking, state)
            if action is Action.EVICT:
                return await self._evict(observation, state)
            if action is Action.RUN:
                return await self._run_job(workload, assessment, state)
            if action is Action.CONFIRM and assessment.gathered and assessment.diff:
                return await self._confirm(assessment.gathered, assessment.diff, state)
            if refusals := await self._toucher.touch(workload, action, request):
                self._reporter.copies_refused(workload, refusals)
        except RetryError as error:
            state.retries.failed(action, error, self._clock.monotonic())
            state.may_have_started = takes_a_place
            return 0  # the next look reports it, and waits out the back-off
        state.retries.keep_only(())
        if action is Action.ROLL and state.debounce:
            state.debounce, state.stale_since = (
                state.debounce._replace(began=self._clock.monotonic()),
                None,
            )
        return None

    async def _evict(self, observation: Observation, state: ReconcileState) -> float:
        key = observation.workload.id
        with _reading_pods():
            step = await self._finder.outdated_pods.advance(
                observation, lambda: not self._is_queued(key)
            )
        if baking := self._finder.bakes.get(key):
            baking.end_by(step)
        state.retries.keep_only(())
        return 0

    async def _bake(self, workload: Workload, baking: Baking, state: ReconcileState) -> float:
        if baking.result:
            baking.has_tried_to_store = True
            await self._toucher.touch(workload, Action.BAKE, baking.result)
        else:
            with _reading_pods():
                await baking.look(self._cluster.client, workload)
        state.retries.keep_only(())
        return 0

    async def _confirm(self, gathered: Gathered, diff: Comparison, state: ReconcileState) -> float:
        workload = gathered.workload
        with _reading_pods():
            have_it = await pods_have(self._cluster.client, workload.id, diff)
        if have_it:
            await self._toucher.touch(workload, Action.CONFIRM, Delivered(diff.sources_hash()))
        else:
            state.pods_lacked = (circumstances(gathered, diff), self._clock.monotonic())
        state.retries.keep_only(())
        return 0

    async def _run_job(
        self, workload: Workload, assessment: Assessment, state: ReconcileState
    ) -> float | None:
        stamp, gathered = assessment.record.run or "", assessment.gathered
        is_cancelled = gathered and not gathered.selection.options.run_on_change
        try:
            # A Job may be collected as soon as it ends, so its name alone would not stop a repeat.
            if state.ran != stamp and not is_cancelled:
                warn, cluster = partial(self._reporter.warning, workload), self._cluster
                if not await start_job(cluster, workload.id, stamp, warn):
                    return _LOOK_FOR_ACTIVE_JOBS_EVERY
                state.ran = stamp
            after, _ = await self._toucher.send(workload, JobStarted(stamp))
        except ApiError as error:
            condition = Condition(
                Reason.JOB_NOT_STARTED, f"cannot start its Job, and will try again: {error}"
            )
            raise RetryError(condition, error.retry_after) from None
        if after.record == workload.record:
            raise RetryError(UNANSWERED)
        return None


@contextmanager
def _reading_pods() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        message = f"cannot read its pods, and will try again: {error}"
        raise RetryError(Condition(Reason.READ_FAILED, message), error.retry_after) from None
