"""Brings trials to an end, by looking at their new pods from time to time."""

import math
from dataclasses import dataclass

from restamp.cache.pods import pods_of
from restamp.features.eviction.rules import Move, Step
from restamp.features.stages.verification import (
    ended,
    for_running_pods,
    healthy_since,
    new_pods,
    progress_of_stamp,
)
from restamp.kube.client import Client
from restamp.model.kind import Phase, Progress
from restamp.model.pod import crash_in, read_health
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.notes import Verification
from restamp.stamp.record import Record
from restamp.stamp.request import VerificationResult

# A crash of a ready pod shows in the workload's status, and is looked into at once. So this
# matters only for pods that never get ready.
_LOOK_EVERY = 3.0
_LOOKS_A_SECOND = 5


@dataclass(slots=True)
class Baking:
    """One trial under way. Losing this can only lengthen a bake, or bring the same end again."""

    verification: Verification
    progress: Progress
    # When the rollout was first seen done, and since when it has been without a break.
    first_done: float | None = None
    done_since: float | None = None
    looked: float | None = None
    ends: float | None = None
    result: VerificationResult | None = None
    has_tried_to_store: bool = False

    def observe(self, verification: Verification, progress: Progress, now: float) -> None:
        """`progress` leaves the bake out of account."""
        if verification.bake != self.verification.bake:
            self.result = None
        if (verification.bake, progress) != (self.verification.bake, self.progress):
            self.looked = self.ends = None
        self.verification, self.progress = verification, progress
        if progress.phase is Phase.DONE:
            self.first_done, self.done_since = self.first_done or now, self.done_since or now
        elif not progress.is_lagging:
            self.done_since = None

    def end_by(self, step: Step) -> None:
        """Whoever evicts its pods has baked each of them."""
        if self.verification.evicts and step.move in (Move.DONE, Move.FAILED):
            self.result = VerificationResult(self.verification.id, step.detail)

    def due_in(self, others: int, now: float) -> float | None:
        """The more bake at once, the less often each is looked at."""
        if self.result:
            return 0
        if not self.verification.bake:
            return 0 if self.progress.phase is Phase.DONE else None
        if self.progress.phase is Phase.EMPTY:
            return None
        if self.looked is None:
            return 0
        pause = max(_LOOK_EVERY, others / _LOOKS_A_SECOND)
        # One that stays unfinished for weeks is not worth a request every few seconds.
        pause = max(pause, (now - self.verification.began) / 100)
        return min(self.looked + pause, self.ends or math.inf) - now

    async def look(self, client: Client, workload: Workload) -> None:
        """Where its pods cannot be listed or found, the workload's status has to do."""
        now, verification = client.clock.now(), self.verification
        listed = await pods_of(client, workload.id, read_health) if verification.bake else None
        pods = new_pods(listed or (), verification, workload.stamp)
        self.looked, self.ends = now, None
        if crash := crash_in(pods, verification.bake):
            self.result = VerificationResult(verification.id, crash)
        elif self.progress.phase is Phase.DONE and self.first_done:
            since = healthy_since(pods, self.first_done) if pods else self.done_since
            self.ends = since and since + verification.bake
            if self.ends and now >= self.ends:
                self.result = VerificationResult(verification.id)


class Bakes:
    def __init__(self) -> None:
        self._under_way: dict[WorkloadId, Baking] = {}

    def with_verification(
        self, workload: Workload, record: Record, diff: Comparison | None, now: float
    ) -> Record:
        """An end that has been seen counts at once, also while it cannot be stored."""
        verification = for_running_pods(record, diff, now) if diff else None
        if not (verification and verification.is_unproven) or verification.crash or record.pinned:
            self.forget(workload.id)
            return record.with_verification(verification)
        progress = progress_of_stamp(workload, record.with_verification(None))
        baking = self.get(workload.id)
        if baking is None or baking.verification.id != verification.id:
            baking = self._under_way[workload.id] = Baking(verification, progress)
        baking.observe(verification, progress, now)
        return record.with_verification(ended(verification, baking.result))

    def get(self, key: WorkloadId) -> Baking | None:
        return self._under_way.get(key)

    def forget(self, key: WorkloadId) -> None:
        self._under_way.pop(key, None)

    def due_in(self, key: WorkloadId, now: float) -> float | None:
        return baking.due_in(len(self._under_way), now) if (baking := self.get(key)) else None

    def owes_crash(self, key: WorkloadId) -> bool:
        baking = self.get(key)
        return bool(
            baking and baking.result and baking.result.crash and not baking.has_tried_to_store
        )
