"""An operator's own pods, taken together as one consumer of their sources."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from restamp.features.eviction.rules import MARGIN, EvictionTerms, Move, NextMove
from restamp.model.kind import DONE, USUAL_DEADLINE, WorkloadKind
from restamp.model.kinds.table import POD
from restamp.model.options import SourceOptions
from restamp.model.pod import Pod, crash_detail
from restamp.model.source import SourceId, WatchedKeys, widest
from restamp.model.text import listing
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.rules import Selection
from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation
from restamp.stamp.record import Record, Rollout
from restamp.watcher.scheduling import NEVER, Consumer, Health, Result, SlotHolder

# Sources that are written within so many seconds are taken for one change.
_TOGETHER = 60


class PodOwner(WorkloadKind):
    """A controller of which restamp knows only the pods."""


def owner_of(pod: Pod) -> WorkloadId:
    """A pod with no controller is its own owner."""
    api_version, kind, name, _ = pod.controller or ("v1", POD.name, pod.name, "")
    group, _, version = api_version.rpartition("/")
    return WorkloadId(PodOwner(kind, group, version, ""), pod.namespace, name)


class ManagedPod(NamedTuple):
    health: Pod
    diff: Comparison
    # The webhook recorded it at its creation. Any other pod is taken to have the config that this
    # process first saw.
    is_recorded: bool


class Watched(NamedTuple):
    """A source, over all the pods that watch it."""

    options: SourceOptions
    keys: WatchedKeys
    # Its last write, which may have left those keys as they were.
    written: float


class FirstEviction(NamedTuple):
    """This process's first eviction for the live config."""

    time: float
    # Kept here, since the only pod that reads one of them may be the one that is being replaced.
    sources: Mapping[SourceId, SourceOptions]


@dataclass(frozen=True)
class OperatorPods:
    owner: Workload
    # Also those that have opted out: while one of them is down, no other may go.
    pods: Sequence[Pod]
    managed: Sequence[ManagedPod]
    selection: Selection
    start: FirstEviction | None = None

    @classmethod
    def of(cls, owner: Workload, pods: Sequence[Pod], managed: Sequence[ManagedPod]) -> Self:
        """The newest pod's settings count, unless another's say to stop."""
        leading = max(managed, key=lambda pod: (_stops(pod.diff.selection), pod.health.created))
        return cls(owner, pods, managed, leading.diff.selection)

    def without_pods(self) -> Self:
        return replace(self, pods=(), managed=())

    @cached_property
    def old(self) -> dict[str, ManagedPod]:
        """By uid."""
        return {pod.health.uid: pod for pod in self.managed if pod.diff.changed}

    @cached_property
    def watched(self) -> dict[SourceId, Watched]:
        watched: dict[SourceId, Watched] = {}
        for diff in self.comparisons:
            for source, (usage, live) in diff.watched.items():
                keys = (
                    widest(watched[source].keys, usage.scope) if source in watched else usage.scope
                )
                written = live.meta.edited if live else 0
                watched[source] = Watched(diff.options_of(source), keys, written)
        return watched

    @cached_property
    def changed(self) -> dict[SourceId, SourceOptions]:
        changed = {source for diff in self.comparisons for source in diff.changed}
        return {source: self.watched[source].options for source in sorted(changed)}

    @property
    def content(self) -> frozenset[tuple[SourceId, str]]:
        """The live digests. It shrinks while a pod with a source of its own is being replaced."""
        return frozenset(
            (source, compared.live.digest)
            for diff in self.comparisons
            for source, compared in diff.sources.items()
        )

    def about_unproven(self) -> list[str]:
        unproven = [
            f"pod/{health.name}"
            for health, diff, is_recorded in self.managed
            if not (is_recorded or diff.changed)
            if any(health.created + MARGIN < self.watched[s].written for s in diff.watched)
        ]
        warning = (
            f"{listing(unproven)} started before its config was last written, and has no "
            "record that would prove it old, so it is not evicted; delete it if it needs to be"
        )
        return [warning] if unproven else []

    def observation(self, record: Record) -> Observation:
        missing = {s: keys for each in self.comparisons for s, keys in each.missing.items()}
        return Observation(
            self.owner,
            record,
            DONE,
            selection=self.selection,
            changed=self.changed,
            missing=missing,
            passing=frozenset(s for diff in self.comparisons for s in diff.passing),
        )

    @property
    def deadline(self) -> float:
        return self.selection.options.progress_deadline or USUAL_DEADLINE

    def terms(self, is_short: bool) -> EvictionTerms:
        """A pod that restarts or is not ready is a failure only while pods are being replaced."""
        is_replacing = bool(self.start or self.old)
        bakes = [self.selection.options.bake, *(each.bake for each in self._verifying.values())]
        return EvictionTerms(
            old=self.old.keys(),
            since=self._replaced_since(),
            bake=max(filter(None, bakes), default=0),
            deadline=self.deadline if is_replacing else math.inf,
            is_short=is_short,
            heeds_restarts=is_replacing,
            is_futile=any(diff.recreated for diff in self.comparisons),
        )

    def consumer(
        self, observation: Observation, step: NextMove, rollout: Rollout | None, is_held: bool
    ) -> Consumer:
        """What the scheduler needs to know."""
        consumer = Consumer(
            self.owner.id,
            keys={source: watched.keys for source, watched in self.watched.items()},
            order=self.selection.options.order or 0,
            health=Health.HEALTHY if self._is_ready else Health.UNHEALTHY,
            began=rollout.time if rollout else 0,
            is_held=is_held,
            is_settling=observation.settles_in > 0,
            stale_since=observation.stale_since or 0,
            by_stage=True,
        )
        if self.selection.observes:
            return consumer
        if step.move is Move.FAILED or (self.start and step.move is not Move.DONE):
            return self._holding_a_slot(consumer, step)
        return (
            self._waiting(consumer, step, rollout) if self.old else self._replaced(consumer, step)
        )

    def _holding_a_slot(self, consumer: Consumer, step: NextMove) -> Consumer:
        has_failed = step.move is Move.FAILED
        holder = SlotHolder(
            consumer.began, self.owner.id, tuple(consumer.keys), 0 if has_failed else NEVER
        )
        consumer = consumer._replace(verifying=self._verifying, result=Result.OPEN, holder=holder)
        if has_failed:
            return consumer._replace(result=Result.FAILED, failure=crash_detail(step.detail))
        return consumer

    def _waiting(self, consumer: Consumer, step: NextMove, rollout: Rollout | None) -> Consumer:
        # With pods of several ages, an earlier value or an earlier leader has got halfway.
        is_halfway = len(self.old) < len(self.managed) or not self._is_ready
        return consumer._replace(
            changed=self.changed,
            result=Result.OPEN if is_halfway and (rollout or self._is_ready) else Result.NONE,
            is_held=consumer.is_held or step.move is Move.STOPPED,
        )

    def _replaced(self, consumer: Consumer, step: NextMove) -> Consumer:
        """With no verification stored, the pods' ages tell which values they have run on."""
        oldest = min((pod.health.created for pod in self.managed), default=0)
        verifying = {
            source: options
            for source, options in self._verifying.items()
            if source in self.watched and oldest >= self.watched[source].written
        }
        if step.move is Move.DONE:
            return consumer._replace(verifying=verifying, result=Result.GOOD)
        return consumer._replace(verifying=verifying, result=Result.OPEN, was_unhealthy=True)

    def _replaced_since(self) -> float:
        """From when pods count as replacements. A write of an unwatched key does not move it."""
        written = (self.watched[s].written for s in self._verifying if s in self.watched)
        newest_old = max((pod.health.created for pod in self.old.values()), default=math.inf)
        on_live_config = [
            pod.health.created + MARGIN
            for pod in self.managed
            if pod.health.created > newest_old and pod.diff.watched.keys() & self.changed
        ]
        started = self.start.time if self.start else math.inf
        return min(max(written, default=0), started, *on_live_config)

    @cached_property
    def _verifying(self) -> dict[SourceId, SourceOptions]:
        """The sources that its evictions are for, or were last for."""
        if self.start or self.changed:
            started = self.start.sources if self.start else {}
            live = {s: self.watched[s].options for s in started if s in self.watched}
            return {**started, **live, **self.changed}
        latest = max((watched.written for watched in self.watched.values()), default=0)
        return {s: w.options for s, w in self.watched.items() if w.written >= latest - _TOGETHER}

    @property
    def _is_ready(self) -> bool:
        return all(pod.ready_since for pod in self.pods)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Pods that are alike share one."""
        return list(dict.fromkeys(pod.diff for pod in self.managed))


def _stops(selection: Selection) -> bool:
    return bool(selection.observes or selection.options.hold)
