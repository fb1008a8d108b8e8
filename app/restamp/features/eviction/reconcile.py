"""Brings an operator's own pods to their current config. Each carries a record of its own."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from restamp.cache.views import CachedView, LiveView, ReverseIndex, View
from restamp.errors import ApiError
from restamp.features.eviction.cache import Member
from restamp.features.eviction.evictor import Evictions, Evictor
from restamp.features.eviction.operator_pods import FirstEviction, ManagedPod, PodSet
from restamp.features.eviction.rules import Move, Step
from restamp.features.stages.controller import Gatekeeper
from restamp.model.conditions import Condition, Reason
from restamp.model.kind import USUAL_DEADLINE
from restamp.model.pod import crash_detail
from restamp.model.text import listing
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.warnings import about_workload
from restamp.stamp.causes import ConfigRollout, changed_keys
from restamp.stamp.compare import Changes
from restamp.stamp.digest import Key
from restamp.stamp.notes import encode_notes, for_a_pod
from restamp.stamp.observation import Action, Facts
from restamp.stamp.record import Record, Rollout, encode_record, next_rollout
from restamp.watcher.assessment import Assessment, assess
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.finder import WatcherSettings
from restamp.watcher.report import Reporter
from restamp.watcher.settle import Debounce

_READ_AGAIN_AFTER, _LOOK_FOR_A_REPLACEMENT_EVERY = 10.0, 30.0
_WAIT_FOR_AN_ONLY_POD = 2 * USUAL_DEADLINE


class _Annotations(NamedTuple):
    """A pod's record and notes, with what it has been adopted on since this process saw it."""

    record: str | None
    notes: str | None


@dataclass(slots=True)
class _State:
    pod_set: PodSet | None = None
    # By uid.
    annotations: dict[str, _Annotations] = field(default_factory=dict)
    # The config that `evictions` and `start` are for.
    content: frozenset[object] = frozenset()
    evictions: Evictions = field(default_factory=Evictions)
    start: FirstEviction | None = None
    debounce: Debounce | None = None
    rollout: Rollout | None = None
    stale_since: float | None = None


class PodSetReconciler:
    def __init__(
        self,
        evictor: Evictor,
        index: ReverseIndex,
        reporter: Reporter,
        gate: Gatekeeper,
        settings: WatcherSettings,
        key: Callable[[], Key],
    ) -> None:
        self._evictor, self._cluster, self._clock = evictor, evictor.cluster, evictor.cluster.clock
        self._index, self._reporter, self._gate = index, reporter, gate
        self._settings, self._key = settings, key
        self._states: dict[WorkloadId, _State] = {}

    async def reconcile(self, key: WorkloadId) -> float | None:
        """Returns the seconds until it should be looked at again, if nothing changes before."""
        self._gate.look_begins(key)
        members, state = self._cluster.pod_sets.members(key), self._states.setdefault(key, _State())
        try:
            state.pod_set = await self._read(key, members, state) if members else self._gone(state)
            if state.pod_set is None:
                self._forget(key)
                return None
            return await self._advance(state.pod_set, members, state)
        except ApiError as error:
            self._unread(key, members, error)
            return _READ_AGAIN_AFTER

    async def _read(
        self, key: WorkloadId, members: Collection[Member], state: _State
    ) -> PodSet | None:
        """None if none of its pods is managed."""
        if not self._cluster.namespaces.get(key.namespace).is_called:
            return None
        view = CachedView(self._cluster, self._index, key)
        alike: dict[object, Assessment] = {}
        managed, annotations, warnings = [], {}, []
        for pod, health in members:
            record, notes = state.annotations.get(health.uid, (pod.record, pod.notes))
            same = (pod.references, record, notes, *pod.options.given.items())
            if same not in alike:
                alike[same] = await self._assess(replace(pod, record=record, notes=notes), view)
            found = alike[same]
            if found.gathered and found.changes:
                managed.append(ManagedPod(health, found.changes, is_recorded=bool(pod.record)))
                annotations[health.uid] = _adopted(found, found.changes)
                warnings += about_workload(pod, self._cluster.install)
                warnings += found.gathered.notices
        if not managed:
            return None
        state.annotations = annotations
        pod_set = PodSet.of(_as_owner(key, members), [m.health for m in members], managed)
        self._reporter.observing(key, pod_set.selection.observes)
        self._reporter.notices(pod_set.owner, [*dict.fromkeys(warnings), *pod_set.about_unproven()])
        return pod_set

    async def _assess(self, pod: Workload, view: View) -> Assessment:
        namespace = self._cluster.namespaces.get(pod.id.namespace)
        return await assess(pod, namespace, self._cluster, view, self._key(), doubt=True)

    def _gone(self, state: _State) -> PodSet | None:
        """If its only pod was evicted, it lasts until the replacement comes."""
        last = state.evictions.last
        is_awaited = last and self._clock.now() < last.time + _WAIT_FOR_AN_ONLY_POD
        return state.pod_set.without_pods() if state.pod_set and is_awaited else None

    async def _advance(
        self, pod_set: PodSet, members: Collection[Member], state: _State
    ) -> float | None:
        pod_set = self._catch_up(pod_set, state)
        evictions, now = state.evictions, self._clock.now()
        is_short = evictions.is_short(pod_set.pods, pod_set.deadline, now)
        step = evictions.step(pod_set.pods, pod_set.terms(is_short), now)
        facts = self._facts(pod_set, state)
        verdict, may_go = self._ask_the_gate(pod_set, facts, step, state.rollout)

        if facts.settles_in <= 0 and (may_go or verdict.event):
            condition = _failure(step) or verdict.event or evictions.trouble(step)
            condition = condition or _held_up(pod_set, step)
            self._reporter.report_condition(pod_set.owner, condition)
        if step.pod and may_go and verdict.action is Action.ROLL and self._evictor.is_leader():
            return await self._evict(pod_set, pod_set.old[step.pod.uid], members, state)
        if step.move is Move.DONE:
            state.evictions, state.start = Evictions(), None
        waits = (
            verdict.again_in,
            step.until and step.until - now,
            _LOOK_FOR_A_REPLACEMENT_EVERY if is_short else None,
        )
        return min(filter(None, waits), default=None)

    def _catch_up(self, pod_set: PodSet, state: _State) -> PodSet:
        """Takes note of a pod that went after a refused eviction, and of new config."""
        self._evictor.note_departure(pod_set.owner, pod_set.pods, state.evictions)
        self._note_start(pod_set, state)
        if not pod_set.content <= state.content:
            state.content, state.start = pod_set.content, None
            state.evictions = state.evictions.for_new_config()
        return replace(pod_set, start=state.start)

    def _facts(self, pod_set: PodSet, state: _State) -> Facts:
        now, options = self._clock.monotonic(), pod_set.selection.options
        settle = self._settings.settle if options.settle is None else options.settle
        content = hash(state.content)
        debounce = (state.debounce or Debounce(content, now, now)).after(content, now, settle)
        settles_in = debounce.ends(settle) - now if pod_set.changed else 0
        state.debounce = debounce._replace(is_awaited=settles_in > 0)
        state.stale_since = (state.stale_since or self._clock.now()) if pod_set.changed else None
        # Its own start must not hold it by min-interval.
        record = Record(rollout=None if state.start else state.rollout)
        return replace(
            pod_set.facts(record),
            settles_in=settles_in,
            stale_since=state.stale_since,
            hold_all=self._settings.hold_all,
        )

    def _ask_the_gate(
        self, pod_set: PodSet, facts: Facts, step: Step, rollout: Rollout | None
    ) -> tuple[Verdict, bool]:
        """The verdict with the gate's answer in it, and whether the gate lets a pod go."""
        key, gate, now = pod_set.owner.id, self._gate, self._clock.now()
        verdict = evaluate(facts, now)
        is_held = verdict.action is not Action.ROLL and facts.settles_in <= 0
        gate.note_order(key, tuple(pod_set.watched) if facts.selection.options.order else ())
        gate.report(key, pod_set.user(facts, step, rollout, is_held))
        may_go = gate.may_start(key) and not gate.is_recalled(key)
        if not may_go and (wait := gate.wait_of(key)):
            verdict = evaluate(replace(facts, at_gate=wait), now)
        return verdict, may_go

    async def _evict(
        self, pod_set: PodSet, pod: ManagedPod, members: Collection[Member], state: _State
    ) -> float:
        owner = pod_set.owner
        if not state.start and await self._evictor.has_evicted_down_to(owner, pod_set.pods):
            return _LOOK_FOR_A_REPLACEMENT_EVERY
        # Its record was made from a live read, so a cache that lags makes a new pod look old.
        live = (await self._assess(pod.changes.workload, LiveView(self._cluster))).changes
        if live is None or live.state() != pod.changes.state():
            return _READ_AGAIN_AFTER
        is_unchanged = self._cluster.pod_sets.members(owner.id) == members
        if is_unchanged and self._gate.may_start(owner.id):
            self._gate.start(owner.id)
            await self._evictor.evict(owner, pod.health, pod_set.pods, state.evictions)
            self._note_start(pod_set, state)
        return 0

    def _note_start(self, pod_set: PodSet, state: _State) -> None:
        """The first eviction for a config begins a rollout."""
        if state.start or not (first := state.evictions.last):
            return
        state.start = FirstEviction(first.time, pod_set.changed)
        cause = pod_set.facts(Record()).named(pod_set.changed) or "its config"
        state.rollout = next_rollout(state.rollout, int(first.time), cause)
        evicted = pod_set.old.get(first.pod.uid)
        keys = changed_keys(evicted.changes) if evicted else {}
        told = ConfigRollout(state.rollout.number, state.rollout.time, cause, keys)
        self._reporter.rollout(pod_set.owner, told, is_repeat=False)

    def _unread(self, key: WorkloadId, members: Collection[Member], error: ApiError) -> None:
        last = self._gate.last_seen(key)
        self._gate.report(key, last and last._replace(is_held=True))
        if members:
            message = f"cannot read its config, and will try again: {error}"
            self._reporter.report_condition(
                _as_owner(key, members), Condition(Reason.READ_FAILED, message)
            )

    def _forget(self, key: WorkloadId) -> None:
        del self._states[key]
        self._index.update(key, ())
        self._reporter.forget(key)
        self._gate.note_order(key, ())
        self._gate.report(key, None)


def _as_owner(key: WorkloadId, members: Collection[Member]) -> Workload:
    """The pods' controller in the shape of a workload, for Events to be about."""
    pod, health = max(members, key=lambda member: member.health.created)
    uid = health.owner.uid if health.owner else health.uid
    return replace(pod, id=key, uid=uid, kind_name=key.kind.name, record=None, notes=None)


def _adopted(assessment: Assessment, changes: Changes) -> _Annotations:
    """What a recording touch would give it, if a pod were touched."""
    record = Record(changes.key.id, changes.for_running_pods())
    return _Annotations(
        encode_record(record, changes.workload.id.namespace),
        encode_notes(for_a_pod(assessment.notes or assessment.record.notes)),
    )


def _held_up(pod_set: PodSet, step: Step) -> Condition | None:
    """A wait with no end, as for a pod that has completed. No status would show it."""
    down = [f"pod/{pod.name}" for pod in pod_set.pods if pod.is_leaving or not pod.ready_since]
    if not (pod_set.old and down and step.move is Move.WAIT and step.until is None):
        return None
    message = f"no old pod is evicted until {listing(down)} is ready or gone"
    return Condition(Reason.EVICTION_BLOCKED, message)


def _failure(step: Step) -> Condition | None:
    if step.move is not Move.FAILED:
        return None
    how = "correct the value, or delete the failed pod to try it again"
    return Condition(
        Reason.ROLLOUT_FAILED, f"evictions have stopped: {crash_detail(step.detail)}; {how}"
    )
