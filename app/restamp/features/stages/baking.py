"""Ends each verification, by what becomes of its new pods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from restamp.cache.pods import PodCache
from restamp.features.stages.verification import (
    healthy_since,
    new_pods,
    progress_of_stamp,
    sources_in_verification,
)
from restamp.model.kind import Phase, Progress
from restamp.model.pod import KNOWN_AFTER, Pod, crash_in
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation, Step, StepKind, reach_of_stamp
from restamp.stamp.state import Verification


@dataclass(slots=True)
class Baking:
    """One verification under way. Losing it can only lengthen a bake."""

    began: float
    # When the rollout was first seen done, and since when it has been without a break.
    first_done: float | None = None
    done_since: float | None = None
    # Set once its evictions have ended: the crash that stopped them, or nothing.
    evicted: str | None = None
    has_had_pods: bool = False

    def observe(self, progress: Progress, now: float) -> None:
        """Takes in the workload's own progress, in which a bake counts as done."""
        if progress.phase is Phase.DONE:
            self.first_done, self.done_since = self.first_done or now, self.done_since or now
        elif not progress.is_lagging:
            self.done_since = None

    def ends(self, pods: Sequence[Pod], progress: Progress, bake: float) -> float | None:
        """When it is good, if no pod changes before. With no pod ever, the status has to do."""
        self.has_had_pods |= bool(pods)
        if progress.phase is not Phase.DONE or not self.first_done:
            return None
        since = healthy_since(pods, self.first_done) if self.has_had_pods else self.done_since
        return since and since + bake


class Bakes:
    def __init__(self, pods: PodCache) -> None:
        self._pods = pods
        self._under_way: dict[WorkloadId, Baking] = {}

    def plan(self, observation: Observation, now: float) -> Observation:
        workload, record, diff = observation.workload, observation.record, observation.diff
        verification = observation.state.verification
        if (
            diff
            and verification
            and verification.is_unproven
            and not (verification.crash or record.pinned)
        ):
            observation = self._judged(observation, verification, now)
        else:
            self.forget(workload.id)
        if not (diff and (verification := observation.state.verification)):
            return observation
        sources = sources_in_verification(verification, diff)
        return observation._replace(
            progress=progress_of_stamp(workload, record, observation.state),
            verifying={s: diff.options_of(s) for s in sources if s not in observation.changed},
        )

    def forget(self, key: WorkloadId) -> None:
        self._under_way.pop(key, None)

    def evictions_ended(self, key: WorkloadId, crash: str) -> None:
        """Eviction bakes each replacement before it goes on, so its end is the verification's."""
        if baking := self._under_way.get(key):
            baking.evicted = crash

    def _judged(
        self, observation: Observation, verification: Verification, now: float
    ) -> Observation:
        workload, record = observation.workload, observation.record
        baking, progress = self._under_way.get(workload.id), reach_of_stamp(workload, record)
        if baking is None or baking.began != verification.began:
            baking = self._under_way[workload.id] = Baking(verification.began)
        baking.observe(progress, now)
        if verification.evicts and baking.evicted is not None:
            return _ended(observation, verification, baking.evicted)
        pods: list[Pod] = []
        if needs_pods := verification.bake and self._pods.is_enabled:
            if not self._pods.is_known(workload.id.namespace):
                trouble = self._pods.trouble(workload.id.namespace)
                return observation.with_steps(
                    [Step("bake", StepKind.AFTER_RECORDING, None, trouble=trouble)]
                )
            own = self._pods.of(workload) if progress.phase is not Phase.EMPTY else ()
            pods = new_pods(own, verification, workload.stamp, record.rollout, progress)
        if crash := crash_in(pods, verification.bake):
            return _ended(observation, verification, crash)
        if not (ends := baking.ends(pods, progress, verification.bake)) or now < ends:
            return observation.with_timer(ends)
        if needs_pods and self._pods.known_until(workload.id.namespace) < ends:
            return observation.with_timer(now + KNOWN_AFTER)
        return _ended(observation, verification, "")


def _ended(observation: Observation, verification: Verification, crash: str) -> Observation:
    ended = replace(verification, crash=crash or None, is_good=not crash)
    return observation.with_state(verification=ended)
