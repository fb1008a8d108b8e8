"""One source's live value on its way to the source's users."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from restamp.model.source import SourceId, WatchedKeys
from restamp.model.values import Stages
from restamp.watcher.scheduling import NEVER, Fitness, Result, User


class Stage(NamedTuple):
    number: int
    of: int

    def __str__(self) -> str:
        return f"stage {self.number} of {self.of}"


class Release:
    """`users` lack the value or have tried it. `take` adds one that the gate lets start."""

    def __init__(self, source: SourceId, stages: Stages | None, users: Sequence[User]) -> None:
        self.source, self.stages = source, stages
        self.waiting = [user for user in users if source in user.changed]
        self._tried = tried = [user for user in users if source in user.tried]
        self.good = [user for user in tried if user.result is Result.GOOD]
        # Each takes a place in the open stage.
        self.unproven = [user for user in tried if _has_place(user)]
        self.failed = sorted((u for u in self.unproven if u.is_stuck), key=_failure_rank)
        provers = sum(user.can_prove and source not in user.tried for user in self.waiting)
        provers += len(self.good) + len(self.unproven)
        self.sizes = (stages.sizes(provers) if stages else []) or [provers]
        passed = min(bisect_right(self.sizes, len(self.good)), len(self.sizes) - 1)
        self.stage = Stage(passed + 1, len(self.sizes))
        self._readers = _Readers([user.keys.get(source) for user in self.good])
        attempts = (u.began for u in tried if u.by_stage or u.is_stuck or u.began == NEVER)
        self.attempted = max(attempts, default=0)
        # When the last of the unproven began, if each has another change to try.
        self._retry_after = 0.0
        for user in self.unproven:
            self._count(user, user.began if user.changed and not user.is_held else NEVER)

    @property
    def is_stopped(self) -> bool:
        """Not if the correction lies in another source, and is on its way to those that failed."""
        is_touching = self.attempted == NEVER
        return bool(self.failed) and not (is_touching or _awaits_correction(self.failed[0]))

    @property
    def recalled(self) -> list[User]:
        """The rest of a stage that has failed. What a person has rolled since is their decision."""
        if all(user.changed for user in self.failed):
            return []
        return [user for user in self.unproven if user.result is Result.OPEN and user.by_stage]

    @cached_property
    def lowest_order(self) -> list[User]:
        """Of those that are not good yet. Without pods, one has nothing to be good at."""
        unfinished = [u for u in self._tried if u.is_unfinished]
        pending = [u for u in (*unfinished, *self.waiting) if u.fitness is not Fitness.IDLE]
        lowest = min((user.order for user in pending), default=0)
        found = {user.id: user for user in pending if user.order == lowest}
        return sorted(found.values(), key=lambda user: (not user.is_stuck, user.id))

    def has_room_for(self, user: User) -> bool:
        if self.stages is None or self.is_waited_for(user):
            return True
        if self.failed or len(self.good) + len(self.unproven) >= self.sizes[self.stage.number - 1]:
            return False
        # A key that no good user reads is still at the first stage.
        return self._readers.most_of_unproven(user.keys.get(self.source)) < self.sizes[0]

    def is_waited_for(self, user: User) -> bool:
        """Breaks a deadlock: two users that each failed with one source, and lack the other."""
        return user.is_unfinished and 0 < self._retry_after < user.began

    def take(self, user: User) -> None:
        if user.can_prove:
            self.unproven.append(user)
            self._count(user, NEVER)

    def by_stage(self) -> Iterator[tuple[int, User]]:
        """Each user's stage, as things stand. Those that prove nothing come with the last."""
        started = sorted((*self.good, *self.unproven), key=lambda user: user.began)
        waiting = (user for user in self.waiting if self.source not in user.tried)
        ahead = sorted(waiting, key=lambda user: (not user.can_prove, user.is_held, user.rank))
        for place, user in enumerate((*started, *ahead)):
            yield min(bisect_right(self.sizes, place) + 1, len(self.sizes)), user

    def _count(self, user: User, began: float) -> None:
        self._retry_after = max(self._retry_after, began)
        self._readers.add(user.keys.get(self.source))


def _awaits_correction(user: User) -> bool:
    return bool(user.changed) and not user.is_held


def _failure_rank(user: User) -> tuple[bool, bool, float]:
    return _awaits_correction(user), not user.has_crashed, user.began


def _has_place(user: User) -> bool:
    if user.result is Result.FAILED:
        return True
    # One that is paused halfway keeps it: that is how people stop a bad rollout.
    return user.result is Result.OPEN and (user.can_prove or not user.was_unfit)


class _Readers:
    """Counts the users that are trying each key that no good user reads."""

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

    def most_of_unproven(self, keys: WatchedKeys) -> int:
        if self._is_all_proven:
            return 0
        if keys is None:
            return self._of_all + self._most
        return max((self._of_all + self._by_key[key] for key in self._unproven(keys)), default=0)

    def _unproven(self, keys: WatchedKeys) -> list[str]:
        return [key for key in keys or () if key not in self._proven]
