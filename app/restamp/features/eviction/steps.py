"""The watcher's step that evicts the next pod that a new stamp has left in place."""

from collections.abc import Callable
from dataclasses import dataclass, field

from restamp.cache.pods import pods_of
from restamp.features.eviction.evictor import Evictions, Evictor
from restamp.features.eviction.rules import (
    EVICT,
    Move,
    NextMove,
    eviction_hold,
    may_have_outdated_pods,
    terms_for,
)
from restamp.model.conditions import Reason
from restamp.model.kind import Progress
from restamp.model.pod import reduce_pod
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation, Step, StepKind
from restamp.watcher.retries import retried

_CHECK_EVERY, _CHECK_AT_LEAST_EVERY = 2.0, 300.0
_NOT_ITS_PODS = NextMove(Move.STOPPED, detail="it is not the controller of its pods")


@dataclass(slots=True)
class _State:
    """Of the evictions for one stamp."""

    stamp: str | None
    began: float
    evictions: Evictions = field(default_factory=Evictions)
    # What the last check of its pods found, when, and at which progress of the workload.
    step: NextMove | None = None
    checked: float = 0
    progress: Progress | None = None


class OutdatedPodEvictor:
    action = EVICT

    def __init__(
        self,
        evictor: Evictor,
        is_queued: Callable[[WorkloadId], bool],
        on_end: Callable[[WorkloadId, str], None],
    ) -> None:
        """`on_end` is told when no pod is left to evict, or of the crash that stops them."""
        self._evictor, self._clock = evictor, evictor.cluster.clock
        self._is_queued, self._on_end = is_queued, on_end
        self._states: dict[WorkloadId, _State] = {}

    def plan(self, observation: Observation) -> Observation:
        workload, now = observation.workload, self._clock.now()
        if not may_have_outdated_pods(observation):
            if not workload.progress.is_lagging:
                self.forget(workload.id)
            return observation
        state = self._states.get(workload.id)
        if state is None or state.stamp != workload.stamp:
            state = self._states[workload.id] = _State(workload.stamp, now)
        if state.step is None or state.progress != workload.progress:
            due_in = 0.0
        elif state.step.move is Move.DONE:
            return observation
        else:
            # One that stays unfinished for days is not worth a request every few seconds.
            last_news = state.evictions.last.time if state.evictions.last else state.began
            pause = min(max(_CHECK_EVERY, (now - last_news) / 100), _CHECK_AT_LEAST_EVERY)
            due_in = state.checked + pause - now
        hold = eviction_hold(observation, now)
        trouble = state.step and state.evictions.trouble(state.step)
        return observation.with_steps([Step(EVICT, StepKind.REPLACES_PODS, due_in, hold, trouble)])

    async def run(self, observation: Observation) -> float:
        workload, state = observation.workload, self._states[observation.workload.id]
        with retried(Reason.READ_FAILED, "read its pods"):
            listed = await pods_of(self._evictor.cluster.client, workload.id, reduce_pod) or ()
        pods = [pod for pod in listed if pod.controller and pod.controller.uid == workload.uid]
        now = self._clock.now()
        step = state.evictions.step(pods, terms_for(observation, pods), now)
        if listed and not pods:
            step = _NOT_ITS_PODS
        # If it is queued again, something has changed while its pods were listed.
        if step.pod and not self._is_queued(workload.id):
            await self._evictor.evict(workload, step.pod, pods, state.evictions)
        state.step, state.checked, state.progress = step, now, workload.progress
        if step.move in (Move.DONE, Move.FAILED):
            self._on_end(workload.id, step.detail)
        return 0

    def forget(self, key: WorkloadId) -> None:
        self._states.pop(key, None)
