"""The watcher's step that evicts the next pod that a new stamp has left in place."""

from collections.abc import Callable
from dataclasses import dataclass, field

from restamp.features.eviction.evictor import Evictions, Evictor
from restamp.features.eviction.rules import (
    EVICT,
    Move,
    NextMove,
    eviction_hold,
    may_have_outdated_pods,
    terms_for,
    with_advice,
    with_stuck_time,
)
from restamp.model.pod import Pod
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation, Step, StepKind

_ASK_AT_LEAST_EVERY = 300.0
_ENDS = (Move.DONE, Move.FAILED)
_NOT_ITS_PODS = NextMove(Move.STOPPED, detail="it is not the controller of its pods")


@dataclass(slots=True)
class _State:
    """Of the evictions for one pod template."""

    # Its stamp, and when it was written.
    template: tuple[str | None, float | None]
    began: float
    evictions: Evictions = field(default_factory=Evictions)
    # The last end that `on_end` was told of.
    told: NextMove | None = None

    def due_in(self, step: NextMove, now: float) -> float | None:
        if step.pod and (refused := self.evictions.refused):
            # A refusal that has stood for days is not worth a request every few seconds.
            last_news = self.evictions.last.time if self.evictions.last else self.began
            pause = min((refused.attempt.time - last_news) / 100, _ASK_AT_LEAST_EVERY)
            return refused.attempt.time + pause - now
        if step.pod or (step.move in _ENDS and step != self.told):
            return 0
        return step.until and step.until - now


class OutdatedPodEvictor:
    def __init__(
        self,
        evictor: Evictor,
        is_queued: Callable[[WorkloadId], bool],
        on_end: Callable[[WorkloadId, str], None],
    ) -> None:
        """`on_end` is told when no pod is left to evict, or of the crash that stops them."""
        self._evictor, self._clock = evictor, evictor.cluster.clock
        self._is_queued, self._on_end = is_queued, on_end
        self._pods = evictor.cluster.pods
        self._states: dict[WorkloadId, _State] = {}

    def note_stuck_time(self, observation: Observation, now: float) -> Observation:
        workload = observation.workload
        is_ordered = workload.outdated_pods and workload.outdated_pods.only_broken
        if not (is_ordered and observation.diff):
            return observation.with_state(stuck_until=0)
        if not self._pods.is_known(workload.id.namespace):
            return observation
        return with_stuck_time(observation, self._pods.of(workload), now)

    def plan(self, observation: Observation, now: float) -> Observation:
        workload = observation.workload
        if not may_have_outdated_pods(observation):
            if not workload.progress.is_lagging:
                self.forget(workload.id)
            return self._with_advice(observation, now)
        state = self._states.get(workload.id)
        template = (workload.stamp, observation.record.replaced)
        if state is None or state.template != template:
            state = self._states[workload.id] = _State(template, now)
        _, step = self._next(observation, state, now)
        if step.move is Move.DONE and step == state.told:
            return observation
        trouble = self._pods.trouble(workload.id.namespace) or state.evictions.trouble(step)
        hold, due_in = eviction_hold(observation, now), state.due_in(step, now)
        return observation.with_steps([Step(EVICT, StepKind.REPLACES_PODS, due_in, hold, trouble)])

    def _with_advice(self, observation: Observation, now: float) -> Observation:
        """For a pod that restamp may not evict."""
        workload = observation.workload
        if not (workload.outdated_pods and workload.outdated_pods.only_broken):
            return observation
        return with_advice(observation, self._pods.of(workload), now)

    async def run(self, observation: Observation) -> float:
        workload, state = observation.workload, self._states[observation.workload.id]
        # If it is queued again, something has changed while it waited for its turn.
        if self._is_queued(workload.id):
            return 0
        pods, step = self._next(observation, state, self._clock.now())
        if step.pod:
            await self._evictor.evict(workload, step.pod, pods, state.evictions)
        elif step.move in _ENDS:
            state.told = step
            self._on_end(workload.id, step.detail)
        return 0

    def _next(
        self, observation: Observation, state: _State, now: float
    ) -> tuple[list[Pod], NextMove]:
        workload = observation.workload
        if not self._pods.is_known(workload.id.namespace):
            return [], NextMove(Move.WAIT)
        found = self._pods.of(workload)
        pods = [pod for pod in found if pod.controller and pod.controller.uid == workload.uid]
        # An extra kind may run its pods through a kind that restamp does not know.
        if not pods and (found or (workload.id.kind.is_extra and not state.evictions.last)):
            return [], _NOT_ITS_PODS
        terms = self._evictor.as_known(terms_for(observation, pods, now), workload.id.namespace)
        return pods, state.evictions.step(pods, terms, now)

    def forget(self, key: WorkloadId) -> None:
        self._states.pop(key, None)
