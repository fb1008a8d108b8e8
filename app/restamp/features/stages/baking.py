"""Ends each verification, by what becomes of its new pods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from restamp.cache.observe import Observer
from restamp.features.stages.verification import (
    ended,
    for_running_pods,
    healthy_since,
    new_pods,
    progress_of_stamp,
    sources_in_verification,
)
from restamp.model.kind import Phase, Progress
from restamp.model.pod import Pod, crash_in
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.notes import Verification
from restamp.stamp.observation import Observation, Step, StepKind, reach_of_stamp
from restamp.stamp.record import Record
from restamp.stamp.request import VerificationResult
from restamp.watcher.touch import touch


@dataclass(slots=True)
class Baking:
    """One verification under way. Losing it can only lengthen a bake, or repeat its result."""

    verification: Verification
    # When the rollout was first seen done, and since when it has been without a break.
    first_done: float | None = None
    done_since: float | None = None
    # When it will be good, if no pod changes before.
    ends: float | None = None
    result: VerificationResult | None = None
    has_tried_to_store: bool = False

    def observe(self, verification: Verification, progress: Progress, now: float) -> None:
        """Takes in the workload's own progress, in which a bake counts as done."""
        if verification.bake != self.verification.bake:
            self.result = None
        self.verification, self.ends = verification, None
        if progress.phase is Phase.DONE:
            self.first_done, self.done_since = self.first_done or now, self.done_since or now
        elif not progress.is_lagging:
            self.done_since = None

    def judge(self, pods: Sequence[Pod], progress: Progress, now: float) -> None:
        """Looks for a crash or the end of the bake. Without pods, the status has to do."""
        verification = self.verification
        if crash := crash_in(pods, verification.bake):
            self.result = VerificationResult(verification.id, crash)
        elif progress.phase is Phase.DONE and self.first_done:
            since = healthy_since(pods, self.first_done) if pods else self.done_since
            self.ends = since and since + verification.bake
            if self.ends and now >= self.ends:
                self.result = VerificationResult(verification.id)


class Bakes:
    """The watcher's step that checks the new pods, and stores how a verification has ended."""

    action = "bake"

    def __init__(self, observer: Observer) -> None:
        self._observer, self._clock = observer, observer.cluster.clock
        self._pods = observer.cluster.pods
        self._under_way: dict[WorkloadId, Baking] = {}

    def plan(self, observation: Observation) -> Observation:
        workload, diff, now = observation.workload, observation.diff, self._clock.now()
        record = self._with_verification(workload, observation.record, diff, now)
        if record.verification is None and observation.record.verification is None:
            return observation
        sources = sources_in_verification(record, diff) if diff else ()
        return replace(
            observation,
            record=record,
            progress=progress_of_stamp(workload, record),
            verifying={
                s: diff.options_of(s) for s in sources if diff and s not in observation.changed
            },
            steps=(*observation.steps, *self._steps(workload.id, now)),
        )

    async def run(self, observation: Observation) -> float:
        workload = observation.workload
        if (baking := self._under_way.get(workload.id)) and baking.result:
            baking.has_tried_to_store = True
            await touch(self._observer, workload, self.action, baking.result, is_for_notes=True)
        return 0

    def forget(self, key: WorkloadId) -> None:
        self._under_way.pop(key, None)

    def evictions_ended(self, key: WorkloadId, crash: str) -> None:
        """Eviction bakes each replacement before it goes on, so its end is the verification's."""
        if (baking := self._under_way.get(key)) and baking.verification.evicts:
            baking.result = VerificationResult(baking.verification.id, crash)

    def _with_verification(
        self, workload: Workload, record: Record, diff: Comparison | None, now: float
    ) -> Record:
        """An end that has been seen counts at once, also while it cannot be stored."""
        verification = for_running_pods(record, diff, now) if diff else None
        if not (verification and verification.is_unproven) or verification.crash or record.pinned:
            self.forget(workload.id)
            return record.with_verification(verification)
        progress = reach_of_stamp(workload, record)
        baking = self._under_way.get(workload.id)
        if baking is None or baking.verification.id != verification.id:
            baking = self._under_way[workload.id] = Baking(verification)
        baking.observe(verification, progress, now)
        if not baking.result and progress.phase is not Phase.EMPTY:
            if not (verification.bake and self._pods.is_enabled):
                baking.judge((), progress, now)
            elif self._pods.is_known(workload.id.namespace):
                own = self._pods.of(workload)
                pods = new_pods(own, verification, workload.stamp, record.rollout, progress)
                baking.judge(pods, progress, now)
        return record.with_verification(ended(verification, baking.result))

    def _steps(self, key: WorkloadId, now: float) -> list[Step]:
        if (baking := self._under_way.get(key)) is None:
            return []
        due_in = 0 if baking.result else baking.ends and baking.ends - now
        trouble = self._pods.trouble(key.namespace) if baking.verification.bake else None
        steps = [Step(self.action, StepKind.BEFORE_RECORDING, due_in, trouble=trouble)]
        # A crash is stored first, since a rollback would take away the pods that show it.
        if baking.result and baking.result.crash and not baking.has_tried_to_store:
            steps.append(Step(self.action, StepKind.BEFORE_HOLDS))
        return steps
