"""Evicts one owner's pods, one at a time, and remembers the last."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.features.eviction.rules import (
    EvictionTerms,
    Move,
    NextMove,
    next_move,
)
from restamp.kube.events import Event, EventWriter
from restamp.kube.resources import PODS
from restamp.log import log
from restamp.model.conditions import Condition, EventReason, Reason
from restamp.model.pod import Pod
from restamp.model.workload import Workload
from restamp.watcher.retries import cannot

_ASK_AGAIN_AFTER = 5.0


class Eviction(NamedTuple):
    pod: Pod
    time: float
    # The uids of the owner's other pods.
    left: frozenset[str]


class Refusal(NamedTuple):
    attempt: Eviction
    condition: Condition


@dataclass(slots=True)
class Evictions:
    """One owner's evictions for one config. Losing this costs one more eviction at most."""

    last: Eviction | None = None
    refused: Refusal | None = None
    # The last eviction for an earlier config. Its pod may still be missing.
    earlier: Eviction | None = None

    def for_new_config(self) -> "Evictions":
        return Evictions(refused=self.refused, earlier=self.last or self.earlier)

    def is_short(self, pods: Sequence[Pod], deadline: float, now: float) -> bool:
        """Whether a pod is missing, for an owner that does not say how many it wants."""
        if not (latest := self.last or self.earlier):
            return False
        others = {pod.uid for pod in pods} - {latest.pod.uid}
        if self.last and others <= latest.left:
            return True
        # A new pod may have replaced another. Or the owner has scaled down, so this wait ends.
        return len(others) <= len(latest.left) and now < latest.time + deadline

    def step(self, pods: Sequence[Pod], terms: EvictionTerms, now: float) -> NextMove:
        if last := self.last:
            # A cache may not show yet that it is on its way out.
            pods = [p._replace(is_terminating=True) if p.uid == last.pod.uid else p for p in pods]
            terms = terms._replace(evicted=last.time, survivors=last.left)
        asked = self.refused.attempt if self.refused else None
        step = next_move(pods, terms._replace(asked=asked.pod.uid if asked else None), now)
        if step.move is not Move.EVICT:
            self.refused = None
        elif asked and now < (again := asked.time + _ASK_AGAIN_AFTER):
            return NextMove(Move.WAIT, until=again)
        return step

    def trouble(self, step: NextMove) -> Condition | None:
        if step.move is Move.STOPPED:
            return Condition(Reason.EVICTION_STOPPED, f"no pod is evicted: {step.detail}")
        if step.move is Move.WAIT and step.detail:
            return Condition(Reason.EVICTION_BLOCKED, step.detail)
        return self.refused.condition if self.refused else None


@dataclass(frozen=True)
class Evictor:
    cluster: Cluster
    events: EventWriter
    is_leader: Callable[[], bool]

    def as_known(self, terms: EvictionTerms, namespace: str) -> EvictionTerms:
        if not terms.bake:
            return terms
        return terms._replace(known_until=self.cluster.pods.known_until(namespace))

    async def evict(self, owner: Workload, pod: Pod, pods: Sequence[Pod], state: Evictions) -> None:
        if not self.is_leader():
            return
        left = frozenset(other.uid for other in pods) - {pod.uid}
        attempt = Eviction(pod, self.cluster.clock.now(), left)
        try:
            path = PODS.path(owner.id.namespace, pod.name)
            await self.cluster.client.evict(path, pod.name, pod.uid)
        except ApiError as error:
            self.cluster.metrics.evictions.labels("refused").inc()
            why = cannot(Reason.EVICTION_BLOCKED, f"evict pod/{pod.name}", error)
            state.refused = Refusal(attempt, why)
            return
        self.cluster.metrics.evictions.labels("ok").inc()
        self._note(owner, attempt, f"evicted pod/{pod.name}, which was outdated", state)

    def note_departure(self, owner: Workload, pods: Sequence[Pod], state: Evictions) -> None:
        """Counts a refused eviction whose pod has gone all the same.

        The answer can be lost, and some operators refuse an eviction and then replace the pod.
        """
        if state.refused is None:
            return
        attempt = state.refused.attempt
        if not any(pod.uid == attempt.pod.uid and not pod.is_leaving for pod in pods):
            message = f"pod/{attempt.pod.name} was outdated, and has gone since it was asked to"
            self._note(owner, attempt, message, state)

    def _note(self, owner: Workload, eviction: Eviction, message: str, state: Evictions) -> None:
        state.last, state.refused = eviction, None
        self.events.emit(event := _event(owner, message, eviction.left))
        log.info(event.message, reason=event.reason, workload=str(owner.id))

    async def has_evicted_down_to(self, owner: Workload, pods: Sequence[Pod]) -> bool:
        """Whether an eviction, by whichever leader, left these pods and none has come since."""
        event = _event(owner, "", (pod.uid for pod in pods))
        return await self.events.exists(event._replace(is_repeat=True))


def _event(owner: Workload, message: str, left: Iterable[str]) -> Event:
    occurrence = hashlib.sha256(" ".join(sorted(left)).encode()).hexdigest()
    return Event(owner, EventReason.EVICTING, message, False, occurrence)
