"""Brings an operator's own pods to their current config. Each carries a record of its own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from restamp.cache.histories import Histories
from restamp.cache.observe import Observer
from restamp.cache.views import CachedView, LiveView, View
from restamp.errors import ApiError
from restamp.evidence.causes import changed_keys
from restamp.evidence.delivery import Watch, not_new, watched_keys
from restamp.evidence.history import MARGIN
from restamp.features.eviction.evictor import Evictions, Evictor
from restamp.features.eviction.operator_pods import (
    FirstEviction,
    ManagedPod,
    OperatorPods,
    PodOwner,
    owner_of,
)
from restamp.features.eviction.rules import Move, NextMove
from restamp.model.conditions import Condition, Reason, StatusReason
from restamp.model.kind import USUAL_DEADLINE
from restamp.model.pod import Pod, crash_detail
from restamp.model.source import SourceId, WatchedKeys, widest
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.causes import ChangedKeys, ConfigRollout
from restamp.stamp.compare import Comparison, State, with_entries
from restamp.stamp.observation import ROLL, Observation
from restamp.stamp.record import Record, Rollout
from restamp.stamp.state import Flaps, WorkloadState
from restamp.stamp.stored import encode_record, record_or_empty
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.flapping import after_rollout
from restamp.watcher.pods import due_sources
from restamp.watcher.retries import cannot
from restamp.watcher.scheduling import Scheduler
from restamp.watcher.settings import WatcherSettings
from restamp.watcher.settle import Debounce
from restamp.watcher.watched_since import first_made_in
from restamp.watcher.watcher import Watcher

_READ_AGAIN_AFTER, _LOOK_FOR_A_REPLACEMENT_EVERY = 10.0, 30.0
_WAIT_FOR_AN_ONLY_POD = 2 * USUAL_DEADLINE


class Member(NamedTuple):
    as_workload: Workload
    health: Pod


@dataclass(slots=True)
class _State:
    operator_pods: OperatorPods | None = None
    # By uid: each pod's record, with what it has been adopted on since this process saw it.
    records: dict[str, str] = field(default_factory=dict)
    # The config that `evictions` and `start` are for.
    content: frozenset[object] = frozenset()
    evictions: Evictions = field(default_factory=Evictions)
    start: FirstEviction | None = None
    debounce: Debounce | None = None
    rollout: Rollout | None = None
    flaps: Flaps | None = None
    stale_since: float | None = None


class OperatorPodReconciler:
    def __init__(
        self,
        observer: Observer,
        histories: Histories,
        evictor: Evictor,
        watcher: Watcher,
        scheduler: Scheduler,
        settings: WatcherSettings,
    ) -> None:
        self._observer, self._histories, self._evictor = observer, histories, evictor
        self._cluster, self._clock = observer.cluster, observer.cluster.clock
        self._index, self._reporter = watcher.index, watcher.reporter
        self._statuses, self._named_by = watcher.reconciler.statuses, watcher.reconciler.named_by
        self._scheduler, self._settings = scheduler, settings
        self._pods, self._queue = observer.cluster.pods, watcher.queue
        self._pods.listeners.append(self._pod_changed)
        # By owner, and by the pod's name.
        self._members: dict[WorkloadId, dict[str, Member]] = {}
        self._states: dict[WorkloadId, _State] = {}

    def consumers(self, namespace: str = "") -> list[WorkloadId]:
        return [key for key in self._members if namespace in ("", key.namespace)]

    def named_by(self, key: WorkloadId) -> set[SourceId]:
        pods = (member.as_workload for member in self._members_of(key))
        return {source for pod in pods for source in self._named_by(pod)}

    def handles(self, key: WorkloadId) -> bool:
        return isinstance(key.kind, PodOwner)

    async def reconcile(self, key: WorkloadId) -> float | None:
        """Returns the seconds until the next reconcile, if nothing changes before."""
        self._scheduler.reconcile_begins(key)
        members, state = self._members_of(key), self._states.setdefault(key, _State())
        if members and not self._pods.is_known(key.namespace):
            # The watcher queues the whole namespace once its pods are known.
            self._unread(key, members, self._pods.trouble(key.namespace))
            return None
        try:
            state.operator_pods = (
                await self._read(key, members, state) if members else self._gone(state)
            )
            if state.operator_pods is None:
                self._forget(key)
                return None
            return await self._advance(state.operator_pods, members, state)
        except ApiError as error:
            self._unread(key, members, cannot(Reason.READ_FAILED, "read its config", error))
            return _READ_AGAIN_AFTER

    def _pod_changed(self, before: Pod | None, after: Pod | None) -> None:
        if before and before.as_workload:
            del self._members[key := owner_of(before)][before.name]
            if not self._members[key]:
                del self._members[key]
            self._queue.add(key)
        if after and after.as_workload:
            key = owner_of(after)
            self._members.setdefault(key, {})[after.name] = Member(after.as_workload, after)
            self._queue.add(key)

    def _members_of(self, key: WorkloadId) -> list[Member]:
        return [member for _, member in sorted(self._members.get(key, {}).items())]

    async def _read(
        self, key: WorkloadId, members: Collection[Member], state: _State
    ) -> OperatorPods | None:
        """None if none of its pods is managed."""
        view = CachedView(self._cluster, self._index, key)
        alike: dict[object, tuple[Observation, str, list[str]]] = {}
        observed, records, warnings = [], {}, []
        for pod, health in members:
            record = state.records.get(health.uid, pod.record)
            same = (pod.references, record, pod.notes, *pod.options.given.items())
            if same not in alike:
                found = await self._observe_pod(replace(pod, record=record), view)
                alike[same] = (found, _adopted(found), self._observer.warnings(found))
            found, adopted, about_sources = alike[same]
            if found.diff:
                observed.append((Member(pod, health), found))
                records[health.uid] = adopted
                warnings += self._observer.about_workload(pod, self._cluster.install)
                warnings += about_sources
        if not observed:
            return None
        state.records, owner = records, _as_owner(key, members)
        managed = await self._with_evidence(owner, observed)
        operator_pods = OperatorPods.of(owner, [m.health for m in members], managed)
        self._reporter.observing(key, operator_pods.selection.observes)
        self._reporter.warnings(owner, [*dict.fromkeys(warnings), *operator_pods.about_unproven()])
        return operator_pods

    async def _with_evidence(
        self, owner: Workload, observed: Sequence[tuple[Member, Observation]]
    ) -> list[ManagedPod]:
        """A container may have restarted on a value that has been taken back since."""
        watches = await self._watches(owner, observed)
        stored, here, now = self._statuses.state_of(owner), owner.id.namespace, self._clock.now()
        watched = {source for _, found in observed for source in found.keys}
        # A history that is not known for now proves nothing.
        due = {SourceId.parse(name, here) for name in stored.due} & (watched - watches.keys())
        managed = []
        for (pod, health), found in observed:
            assert found.diff
            recorded = record_or_empty(pod, self._observer.key()).entries
            # Its record answers for the time of its creation, and opting in evicts nothing.
            made = health.created + MARGIN
            own = [
                Watch(
                    history,
                    watched_keys(found.diff, history),
                    made if s in recorded else max(made, since),
                )
                for s, (history, _, since) in watches.items()
                if s in found.keys
            ]
            judged = not_new(pod, found.record, [health], own, now)
            stale, lasting = due_sources(
                found._replace(state=stored), found.diff, [health], judged, now
            )
            due |= lasting
            diff = found.diff.override(State.CHANGED, stale)
            managed.append(ManagedPod(health, diff, is_recorded=bool(pod.record)))
        self._statuses.keep(
            owner, replace(stored, due=tuple(s.seen_from(here) for s in sorted(due)))
        )
        return managed

    async def _watches(
        self, owner: Workload, observed: Sequence[tuple[Member, Observation]]
    ) -> dict[SourceId, Watch]:
        """The sources that any of its pods watches, and that have a history."""
        key_sets: dict[SourceId, set[WatchedKeys]] = {}
        selected: dict[SourceId, WatchedKeys] = {}
        for diff in filter(None, (found.diff for _, found in observed)):
            for source, (usage, _) in diff.watched.items():
                key_sets.setdefault(source, set()).add(usage.scope)
                selected[source] = widest(selected.get(source, ()), usage.selected)
        outages = self._histories.recent_outages(owner.id.namespace)
        began = min(self._clock.now(), first_made_in(outages, (pod for (_, pod), _ in observed)))
        watched = {
            source: (selected[source], await self._histories.current(source, *sets), began)
            for source, sets in key_sets.items()
        }
        since = self._statuses.watches(owner, watched)
        return {
            s: Watch(history, keys, since[s])
            for s, (keys, history, _) in watched.items()
            if history
        }

    async def _observe_pod(self, pod: Workload, view: View) -> Observation:
        namespace = self._cluster.namespaces.get(pod.id.namespace)
        return await self._observer.observe(pod, namespace, view)

    def _gone(self, state: _State) -> OperatorPods | None:
        """With no pod left, the owner counts only while its replacement pod is awaited."""
        last = state.evictions.last
        is_awaited = last and self._clock.now() < last.time + _WAIT_FOR_AN_ONLY_POD
        return state.operator_pods.without_pods() if state.operator_pods and is_awaited else None

    async def _advance(
        self, operator_pods: OperatorPods, members: Collection[Member], state: _State
    ) -> float | None:
        operator_pods = self._catch_up(operator_pods, state)
        evictions, now = state.evictions, self._clock.now()
        is_short = evictions.is_short(operator_pods.pods, operator_pods.deadline, now)
        terms = self._evictor.as_known(
            operator_pods.terms(is_short), operator_pods.owner.id.namespace
        )
        step = evictions.step(operator_pods.pods, terms, now)
        observation = self._observation(operator_pods, state)
        verdict, may_go = self._ask_scheduler(operator_pods, observation, step, state)

        condition = _failure(step) or verdict.event or evictions.trouble(step)
        if observation.settles_in <= 0 and (may_go or verdict.event):
            self._reporter.report_condition(operator_pods.owner, condition)
        self._statuses.report(
            observation, _with_evictions(verdict, condition, step, operator_pods), []
        )
        if step.pod and may_go and verdict.action == ROLL and self._evictor.is_leader():
            return await self._evict(operator_pods, operator_pods.old[step.pod.uid], members, state)
        if step.move is Move.DONE:
            state.evictions, state.start = Evictions(), None
        waits = (
            verdict.requeue_after,
            step.until and step.until - now,
            _LOOK_FOR_A_REPLACEMENT_EVERY if is_short else None,
        )
        return min(filter(None, waits), default=None)

    def _catch_up(self, operator_pods: OperatorPods, state: _State) -> OperatorPods:
        """Takes note of a pod that went after a refused eviction, and of new config."""
        self._evictor.note_departure(operator_pods.owner, operator_pods.pods, state.evictions)
        self._note_start(operator_pods, state)
        if not operator_pods.content <= state.content:
            state.content, state.start = operator_pods.content, None
            state.evictions = state.evictions.for_new_config()
        return replace(operator_pods, start=state.start)

    def _observation(self, operator_pods: OperatorPods, state: _State) -> Observation:
        now, options = self._clock.monotonic(), operator_pods.selection.options
        settle = self._settings.settle if options.settle is None else options.settle
        content = hash(state.content)
        debounce = (state.debounce or Debounce(content, now, now)).after(content, now, settle)
        settles_in = debounce.ends(settle) - now if operator_pods.changed else 0
        state.debounce = debounce._replace(is_awaited=settles_in > 0)
        state.stale_since = (
            (state.stale_since or self._clock.now()) if operator_pods.changed else None
        )
        # Its own start must not hold it by min-interval.
        record = Record(rollout=None if state.start else state.rollout)
        return operator_pods.observation(record)._replace(
            state=WorkloadState(flaps=None if state.start else state.flaps),
            settles_in=settles_in,
            stale_since=state.stale_since,
            holds=self._settings.holds,
            hold_all=self._settings.hold_all,
        )

    def _ask_scheduler(
        self,
        operator_pods: OperatorPods,
        observation: Observation,
        step: NextMove,
        state: _State,
    ) -> tuple[Verdict, bool]:
        """The verdict with the scheduler's answer in it, and whether a pod may be evicted."""
        key, scheduler, now = operator_pods.owner.id, self._scheduler, self._clock.now()
        verdict = evaluate(observation, now)
        is_held = verdict.action != ROLL and observation.settles_in <= 0
        scheduler.note_order(
            key, tuple(operator_pods.watched) if observation.selection.options.order else ()
        )
        consumer = operator_pods.consumer(observation, step, state.rollout, is_held)
        if state.evictions.refused:  # a budget may refuse for ever, so others must get their turn
            holder = consumer.holder and consumer.holder._replace(
                deadline=consumer.began + operator_pods.deadline
            )
            consumer = consumer._replace(is_refused=True, holder=holder)
        scheduler.report(key, scheduler.with_rejections(consumer, operator_pods.comparisons))
        may_go = scheduler.may_start(key) and not scheduler.is_aborted(key)
        if not may_go and (wait := scheduler.wait_of(key)):
            verdict = evaluate(observation._replace(waits_for_turn=wait), now)
        return verdict, may_go

    async def _evict(
        self,
        operator_pods: OperatorPods,
        pod: ManagedPod,
        members: Collection[Member],
        state: _State,
    ) -> float:
        owner = operator_pods.owner
        if not state.start and await self._evictor.has_evicted_down_to(owner, operator_pods.pods):
            return _LOOK_FOR_A_REPLACEMENT_EVERY
        # Its record was made from a live read, so a cache that lags makes a new pod look old.
        live = (await self._observe_pod(pod.diff.workload, LiveView(self._cluster))).diff
        if live is None or live.state() != pod.diff.state():
            return _READ_AGAIN_AFTER
        is_unchanged = (
            self._pods.is_known(owner.id.namespace) and self._members_of(owner.id) == members
        )
        if is_unchanged and self._scheduler.may_start(owner.id):
            self._scheduler.start(owner.id)
            await self._evictor.evict(owner, pod.health, operator_pods.pods, state.evictions)
            self._note_start(operator_pods, state)
        return 0

    def _note_start(self, operator_pods: OperatorPods, state: _State) -> None:
        """The first eviction for a config begins a rollout."""
        if state.start or not (first := state.evictions.last):
            return
        state.start = FirstEviction(first.time, operator_pods.changed)
        cause = operator_pods.observation(Record()).named(operator_pods.changed) or "its config"
        number = state.rollout.number + 1 if state.rollout else 1
        state.rollout = Rollout(number, int(first.time), cause)
        state.flaps = after_rollout(state.flaps, state.rollout.time)
        evicted = operator_pods.old.get(first.pod.uid)
        keys = self._changed_keys(evicted.diff) if evicted else {}
        told = ConfigRollout(state.rollout.number, state.rollout.time, cause, keys)
        self._reporter.rollout(operator_pods.owner, told, is_repeat=False)

    def _changed_keys(self, diff: Comparison) -> dict[str, ChangedKeys]:
        before = record_or_empty(diff.workload, diff.key)
        after = with_entries(before, diff, diff.for_new_pods())
        namespace = diff.workload.id.namespace
        return changed_keys(diff.changed, before, after, namespace, self._observer.history)

    def _unread(self, key: WorkloadId, members: Collection[Member], why: Condition | None) -> None:
        last = self._scheduler.last_seen(key)
        self._scheduler.report(key, last and last._replace(is_held=True))
        if members and why:
            self._reporter.report_condition(_as_owner(key, members), why)
            self._statuses.report_unread(_as_owner(key, members), why)

    def _forget(self, key: WorkloadId) -> None:
        del self._states[key]
        self._index.update(key, ())
        self._reporter.forget(key)
        self._statuses.forget(key)
        self._scheduler.note_order(key, ())
        self._scheduler.report(key, None)


def _as_owner(key: WorkloadId, members: Collection[Member]) -> Workload:
    """The pods' controller in the shape of a workload, for Events to be about."""
    pod, health = max(members, key=lambda member: member.health.created)
    uid = health.controller.uid if health.controller else health.uid
    return replace(
        pod, id=key, uid=uid, kind_name=key.kind.name, record=None, notes=None, generation=""
    )


def _adopted(observation: Observation) -> str:
    """What a recording touch would give it, if a pod were touched."""
    if (diff := observation.diff) is None:
        return ""
    record = with_entries(observation.record, diff, diff.for_running_pods())
    return encode_record(record, diff.workload.id.namespace, None, diff.key)


def _with_evictions(
    verdict: Verdict, trouble: Condition | None, step: NextMove, operator_pods: OperatorPods
) -> Verdict:
    """The verdict for its status, since no controller reports how its rollout goes."""
    found = [*verdict.conditions]
    if trouble and trouble is not verdict.event:
        found = [trouble]
    elif operator_pods.start and step.move is not Move.DONE:
        found = [Condition(StatusReason.OUTDATED_PODS, "its old pods are being evicted")]
    elif not all(pod.is_recorded for pod in operator_pods.managed):
        found.append(Condition(StatusReason.ADOPTED, "a pod has no record of what it started on"))
    return verdict._replace(conditions=tuple(found))


def _failure(step: NextMove) -> Condition | None:
    if step.move is not Move.FAILED:
        return None
    how = "correct the value, or delete the failed pod to try it again"
    return Condition(
        Reason.ROLLOUT_FAILED, f"evictions have stopped: {crash_detail(step.detail)}; {how}"
    )
