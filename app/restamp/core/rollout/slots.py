"""Who counts against a limit on concurrent rollouts, and who must wait for them."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import NamedTuple

from restamp.core.model.progress import Phase
from restamp.core.model.sources import SourceId
from restamp.core.model.workload import WorkloadId
from restamp.core.rollout.facts import Facts
from restamp.core.rollout.reach import progress_of_stamp
from restamp.core.stamping.record import BY_FAILURE

NEVER = float("inf")
# For rollouts whose controller sets no deadline. It is a Deployment's default.
USUAL_DEADLINE = 600


class SlotHolder(NamedTuple):
    """A workload that restamp has rolled and that is not healthy, or not baked, yet."""

    began: float
    workload: WorkloadId
    sources: tuple[SourceId, ...]
    # After this it still holds its sources' slots, but no longer the cluster's.
    deadline: float = NEVER
    # Its controller has not seen the last write, which may be a mere annotation of a healthy one.
    is_lagging: bool = False


def holder_of(facts: Facts) -> SlotHolder | None:
    workload, record, trial = facts.workload, facts.record, facts.record.notes.trial
    progress = progress_of_stamp(workload, record)
    sources = record.sources_in(workload.id.namespace)
    if record.rollout and record.pinned == BY_FAILURE:
        # Healthy again, but if that freed the slot, the bad value would visit every user in turn.
        return SlotHolder(record.rollout.time, workload.id, sources, deadline=0)
    if record.rollout and progress.phase in (Phase.ROLLING, Phase.FAILED):
        deadline = NEVER if progress.has_deadline else record.rollout.time + USUAL_DEADLINE
        deadline = 0 if progress.phase is Phase.FAILED else deadline
        return SlotHolder(record.rollout.time, workload.id, sources, deadline, progress.is_lagging)
    if facts.pinned and trial and not trial.is_good and facts.tried:
        # A person has taken the value back from it, so that value must not go on to the next user.
        return SlotHolder(trial.began, workload.id, tuple(facts.tried), deadline=0)
    return None


class Slots:
    """The slots under one limit, as one pass of the gate hands them out.

    They belong to the latest to roll, and those may roll again: that lets a fix through. Without
    the order, an outage that made every user unhealthy would let them all roll at once.
    """

    def __init__(self, most: int, holders: Iterable[SlotHolder]) -> None:
        self._most, self._holders = most, sorted(holders, reverse=True)
        self._places = {holder.workload: place for place, holder in enumerate(self._holders)}
        self._taken: list[WorkloadId] = []
        # The places that those had before, sorted.
        self._vacated: list[int] = []
        self._owners: list[WorkloadId] | None = None

    def has_one_for(self, me: WorkloadId) -> bool:
        last = len(self._holders)
        place = self._places.get(me, last)
        # Times tie within a second, so one that may well be healthy claims nothing.
        if place < last and self._holders[place].is_lagging:
            return last - 1 + self._overtakers(last) < self._most
        return place + self._overtakers(place) < self._most

    def take(self, me: WorkloadId) -> None:
        self._taken.append(me)
        self._owners = None
        insort(self._vacated, self._places.get(me, len(self._holders)))

    def owners(self) -> list[WorkloadId]:
        if self._owners is None:
            latest = (holder.workload for holder in self._holders[: self._most + 1])
            # One more, since one whose status lags may be among them and waiting too.
            self._owners = list(dict.fromkeys((*self._taken, *latest)))[: self._most + 1]
        return self._owners

    def soonest_deadline(self) -> float | None:
        soonest = min((holder.deadline for holder in self._holders[: self._most]), default=NEVER)
        return None if soonest == NEVER else soonest

    def _overtakers(self, place: int) -> int:
        return len(self._vacated) - bisect_left(self._vacated, place)
