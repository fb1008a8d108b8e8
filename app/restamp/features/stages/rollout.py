"""A staged rollout: the progress of one source's current value across its consumers."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from restamp.features.stages.rejections import as_consumer, is_of
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.values import Stages
from restamp.watcher.scheduling import NEVER, Consumer, Health, Result


class Stage(NamedTuple):
    number: int
    of: int

    def __str__(self) -> str:
        return f"stage {self.number} of {self.of}"


class StagedRollout:
    """Tracks which consumers have one source's current value, and which stage is open.

    Each of `consumers` lacks the value, or has rolled with it. A consumer is good once its rollout
    has passed verification, and unproven while the verification is open or has failed.
    """

    def __init__(
        self, source: SourceId, stages: Stages | None, consumers: Sequence[Consumer]
    ) -> None:
        self.source, self.stages = source, stages
        self.waiting = [consumer for consumer in consumers if source in consumer.changed]
        verifying = [consumer for consumer in consumers if source in consumer.verifying]
        verifying += _remembered(source, self.waiting, verifying)
        # Consumers without pods have nothing to verify, so no higher order waits for them.
        # Nor does it for one that was unhealthy before and has gone, which never becomes good.
        unfinished = (c for c in verifying if (c.is_unproven if c.is_gone else c.is_unfinished))
        self._pending = [c for c in (*unfinished, *self.waiting) if c.health is not Health.IDLE]
        self.lowest_order = min((consumer.order for consumer in self._pending), default=math.inf)
        self.good = [consumer for consumer in verifying if consumer.result is Result.GOOD]
        # Each unproven consumer takes a place in the open stage.
        self.unproven = [consumer for consumer in verifying if _has_place(consumer)]
        self.failed = sorted((c for c in self.unproven if c.is_stuck), key=_failure_rank)
        verifiers = sum(c.can_verify and source not in c.verifying for c in self.waiting)
        verifiers += len(self.good) + len(self.unproven)
        self.sizes = (stages.sizes(verifiers) if stages else []) or [verifiers]
        passed = min(bisect_right(self.sizes, len(self.good)), len(self.sizes) - 1)
        self.stage = Stage(passed + 1, len(self.sizes))
        # Consumers that were unhealthy before prove nothing against the value. But once they have
        # failed, and fill the stage, the rollout cannot go on.
        is_hopeless = all(c.result is Result.FAILED for c in self.unproven)
        is_awaited = any(source not in c.verifying for c in self.waiting)
        if stages and self.room <= 0 and is_hopeless and is_awaited:
            self.failed = sorted(self.unproven, key=_failure_rank)
        self._unproven_keys = _UnprovenKeys([consumer.keys.get(source) for consumer in self.good])
        attempts = (c.began for c in verifying if c.by_stage or c.is_stuck or c.began == NEVER)
        self.attempted = max(attempts, default=0)
        # When the latest unproven consumer began, if all of them wait to roll for another change.
        # Otherwise NEVER, or 0 if there are none.
        self._retry_after = 0.0
        for consumer in self.unproven:
            self._count(consumer, consumer.began if _awaits_correction(consumer) else NEVER)

    @property
    def room(self) -> int:
        """How many more consumers the open stage takes."""
        return self.sizes[self.stage.number - 1] - len(self.good) - len(self.unproven)

    @property
    def is_stopped(self) -> bool:
        """Whether a failure has stopped the rollout.

        False while a consumer is being touched, or while the failed consumers are about to roll for
        another change, which may be the fix.
        """
        is_touching = self.attempted == NEVER
        return bool(self.failed) and not (is_touching or _awaits_correction(self.failed[0]))

    @property
    def aborted(self) -> list[Consumer]:
        """The consumers to roll back because another consumer in their stage has failed.

        A consumer that a person rolled, and not the scheduler, is left alone.
        """
        if all(consumer.changed for consumer in self.failed):
            return []
        return [c for c in self.unproven if c.result is Result.OPEN and c.by_stage]

    @cached_property
    def first_in_order(self) -> list[Consumer]:
        """The consumers with the lowest order among those that are not good yet, failed first."""
        found = {c.id: c for c in self._pending if c.order == self.lowest_order}
        return sorted(found.values(), key=lambda consumer: (not consumer.is_stuck, consumer.id))

    def has_room_for(self, consumer: Consumer) -> bool:
        """Whether the open stage has a place for the consumer."""
        if self.stages is None or self.is_waited_for(consumer):
            return True
        if self.failed or self.room <= 0:
            return False
        # A key that no good consumer reads is untested, so the first stage's size applies to it.
        return self._unproven_keys.most_consumers(consumer.keys.get(self.source)) < self.sizes[0]

    def is_waited_for(self, consumer: Consumer) -> bool:
        """Whether the consumer may skip the stages, to break a deadlock between two sources.

        Two consumers can each fail with one source's change while lacking the other's. The consumer
        that began later goes first.
        """
        return consumer.is_unfinished and 0 < self._retry_after < consumer.began

    def take(self, consumer: Consumer) -> None:
        """Gives a place in the open stage to a consumer whose turn has come."""
        if consumer.can_verify:
            self.unproven.append(consumer)
            self._count(consumer, NEVER)

    def by_stage(self) -> Iterator[tuple[int, Consumer]]:
        """Yields each consumer with its expected stage. Those that can verify nothing come last."""
        started = sorted((*self.good, *self.unproven), key=lambda consumer: consumer.began)
        waiting = (consumer for consumer in self.waiting if self.source not in consumer.verifying)
        ahead = sorted(waiting, key=lambda c: (not c.can_verify, c.is_held, c.rank))
        for place, consumer in enumerate((*started, *ahead)):
            yield min(bisect_right(self.sizes, place) + 1, len(self.sizes)), consumer

    def _count(self, consumer: Consumer, began: float) -> None:
        self._retry_after = max(self._retry_after, began)
        self._unproven_keys.add(consumer.keys.get(self.source))


def _remembered(
    source: SourceId, waiting: Sequence[Consumer], verifying: Sequence[Consumer]
) -> list[Consumer]:
    """The consumers that have failed on this value, and neither show that nor are trying again."""
    if not (told := next((c for c in waiting if source in c.rejections), None)):
        return []
    present = [c.id for c in verifying if _has_place(c)]
    gone = (r for r in told.rejections[source] if not any(is_of(r, key) for key in present))
    return [as_consumer(rejection, source, told) for rejection in gone]


def _awaits_correction(consumer: Consumer) -> bool:
    return bool(consumer.changed) and not consumer.is_held


def _failure_rank(consumer: Consumer) -> tuple[bool, bool, bool, float]:
    return (
        _awaits_correction(consumer),
        consumer.was_unhealthy,
        not consumer.has_crashed,
        consumer.began,
    )


def _has_place(consumer: Consumer) -> bool:
    if consumer.result is Result.FAILED:
        return True
    # A consumer that is paused halfway keeps its place: pausing is how people stop a bad rollout.
    return consumer.result is Result.OPEN and (consumer.can_verify or not consumer.was_unhealthy)


class _UnprovenKeys:
    """For each key that no good consumer reads, counts the unproven consumers that read it."""

    def __init__(self, proven: Sequence[WatchedKeys]) -> None:
        self._is_all_proven = None in proven
        self._proven = {key for keys in proven for key in keys or ()}
        self._by_key: Counter[str] = Counter()
        self._of_all = self._most = 0

    def add(self, keys: WatchedKeys) -> None:
        self._of_all += keys is None
        for key in self._unproven(keys):
            self._by_key[key] += 1
            self._most = max(self._most, self._by_key[key])

    def most_consumers(self, keys: WatchedKeys) -> int:
        """The highest count among these keys. None stands for all keys."""
        if self._is_all_proven:
            return 0
        if keys is None:
            return self._of_all + self._most
        return max((self._of_all + self._by_key[key] for key in self._unproven(keys)), default=0)

    def _unproven(self, keys: WatchedKeys) -> list[str]:
        return [key for key in keys or () if key not in self._proven]
