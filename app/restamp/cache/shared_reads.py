"""Lets requests share a live read without ever getting one from before they arrived."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from restamp.clock import Clock

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# If the last read is still under way, many are asking: the next one waits this long for sharers.
_GATHER = 0.01


@dataclass(slots=True)
class _Read(Generic[V]):
    task: "asyncio.Task[V]"
    # Infinite until the request is sent, so that anyone may join.
    began: float = float("inf")


class SharedReads(Generic[K, V]):
    def __init__(self, fetch: Callable[[K], Awaitable[V]], clock: Clock) -> None:
        self._fetch, self._clock = fetch, clock
        self._latest: dict[K, _Read[V]] = {}

    def read(self, key: K, since: float) -> Awaitable[V]:
        """The result of a read that began at `since` or later, by the monotonic clock."""
        latest = self._latest.get(key)
        if latest is None or latest.began < since:
            latest = self._start(key, latest)
        # One caller's deadline must not cancel the read for the others.
        return asyncio.shield(latest.task)

    def _start(self, key: K, previous: _Read[V] | None) -> _Read[V]:
        async def run() -> V:
            if previous is not None:
                await asyncio.sleep(_GATHER)
            read.began = self._clock.monotonic()
            return await self._fetch(key)

        def finished(task: "asyncio.Task[V]") -> None:
            if self._latest.get(key) is read:
                del self._latest[key]
            if not task.cancelled():
                task.exception()  # everyone who cares has been given it

        read = self._latest[key] = _Read(asyncio.create_task(run()))
        read.task.add_done_callback(finished)
        return read
