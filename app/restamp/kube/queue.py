"""A work queue that is fair between namespaces, its workers, and a rate limit."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from restamp.clock import Clock
from restamp.errors import ApiError
from restamp.kube.client import backoff
from restamp.log import crash_site, log

# A reconcile that takes more seconds than this, such as a touch stuck in someone's webhook, goes on
# running but frees its worker for another key.
_SLOW = 0.5
# A typical reconcile takes a millisecond of CPU. After one that takes over _COSTLY seconds, its
# namespace is paused _REST_TIMES as long, and so gets at most a fifth of the event loop.
_COSTLY, _REST_TIMES = 0.05, 4


class Namespaced(Hashable, Protocol):
    @property
    def namespace(self) -> str: ...


K = TypeVar("K", bound=Namespaced)


class WorkQueue(Generic[K]):
    """A de-duplicating queue. A key that is added while a worker has it is queued again after."""

    def __init__(self) -> None:
        # In the order in which the namespaces get their turns.
        self._lines: dict[str, deque[K]] = {}
        self._resting: dict[str, deque[K]] = {}
        # Each with the event loop's time at which it was added, oldest first.
        self._waiting: dict[K, float] = {}
        self._taken: dict[K, float] = {}
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._has_work = asyncio.Event()

    def __len__(self) -> int:
        return len(self._waiting)

    def __contains__(self, key: K) -> bool:
        return key in self._waiting

    def is_taken(self, key: K) -> bool:
        return key in self._taken

    def oldest(self) -> float:
        """By the event loop's time, when the earliest key that is not done yet was added."""
        return min(next(iter(self._waiting.values()), math.inf), *self._taken.values(), math.inf)

    def add(self, key: K) -> None:
        if key not in self._waiting:
            self._waiting[key] = asyncio.get_running_loop().time()
            if key not in self._taken:
                self._line_up(key)

    async def take(self) -> K:
        while not self._lines:
            self._has_work.clear()
            await self._has_work.wait()
        line = self._lines.pop(next(iter(self._lines)))
        key = line.popleft()
        if line:
            self._lines[key.namespace] = line
        self._taken[key] = self._waiting.pop(key)
        if not self._waiting:
            self._waiting.clear()  # frees the table that a burst has grown
        if timer := self._timers.pop(key, None):
            timer.cancel()
        return key

    def done(self, key: K, requeue_after: float | None) -> None:
        del self._taken[key]
        if key in self._waiting:
            self._line_up(key)
        elif requeue_after is not None:
            self._timers[key] = asyncio.get_running_loop().call_later(requeue_after, self.add, key)

    def rest(self, namespace: str, seconds: float) -> None:
        """Pauses a namespace: none of its keys is taken for `seconds`."""
        if namespace not in self._resting:
            self._resting[namespace] = self._lines.pop(namespace, deque())
            asyncio.get_running_loop().call_later(seconds, self._resume, namespace)

    def _resume(self, namespace: str) -> None:
        for key in self._resting.pop(namespace):
            self._line_up(key)

    def _line_up(self, key: K) -> None:
        if key.namespace in self._resting:
            self._resting[key.namespace].append(key)
            return
        self._lines.setdefault(key.namespace, deque()).append(key)
        self._has_work.set()


@dataclass
class Controller(Generic[K]):
    """Runs `reconcile` for queued keys on a pool of workers, and retries failures with back-off."""

    # What a key is called in the log.
    subject: str
    # Returns the seconds after which to requeue the key, or None to wait for a change.
    reconcile: Callable[[K], Awaitable[float | None]]
    workers: int
    # The cap on running reconciles, including slow ones that have freed their worker.
    most_at_once: int
    clock: Clock
    # While true, slow reconciles keep their workers: more would only queue up elsewhere.
    is_congested: Callable[[], bool] = lambda: False

    def __post_init__(self) -> None:
        self.queue: WorkQueue[K] = WorkQueue()
        # How often in a row each key's reconcile has raised.
        self.failures: dict[K, int] = {}
        self.is_stopping = False
        self._last_start = 0.0
        self._free = asyncio.Semaphore(self.workers)
        self._running: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while await self._free.acquire() and (key := await self.queue.take()):
                if self.is_stopping:
                    return
                task = tasks.create_task(self._work_on(key))
                self._running.add(task)
                task.add_done_callback(self._running.discard)
                # Start one task for each turn of the event loop, so that a probe never waits for
                # all workers. This resumes at the task's first suspension, after it has read the
                # caches.
                await asyncio.sleep(0)
                if (took := self.clock.cpu() - self._last_start) > _COSTLY:
                    self.queue.rest(key.namespace, took * _REST_TIMES)

    async def drain(self) -> None:
        """Starts no more work, and waits for what is under way."""
        self.is_stopping = True
        if self._running:
            await asyncio.wait(self._running)

    async def _work_on(self, key: K) -> None:
        loop, has_worker = asyncio.get_running_loop(), True
        timer: asyncio.TimerHandle
        self._last_start = self.clock.cpu()

        # It is passed to itself, since naming itself would leave a cycle for each reconcile.
        def step_aside(again: Callable[..., None]) -> None:
            nonlocal timer, has_worker
            if self.is_congested() or len(self._running) >= self.most_at_once:
                timer = loop.call_later(_SLOW, again, again)
            else:
                has_worker = False
                self._free.release()

        timer = loop.call_later(_SLOW, step_aside, step_aside)
        try:
            requeue_after = await self.reconcile(key)
            self.failures.pop(key, None)
        except Exception as error:
            requeue_after = self._failed(key, error)
        finally:
            timer.cancel()
            if has_worker:
                self._free.release()
        self.queue.done(key, requeue_after)

    def _failed(self, key: K, error: Exception) -> float:
        self.failures[key] = self.failures.get(key, 0) + 1
        if isinstance(error, ApiError):
            log.warning("cannot reconcile", **{self.subject: str(key)}, error=str(error))
            return backoff(self.failures[key], at_least=error.retry_after)
        log.error("cannot reconcile", **{self.subject: str(key)}, error=crash_site(error))
        return backoff(self.failures[key])


class Pace:
    """A rate limiter that spaces requests evenly. A rate of 0 is no cap."""

    def __init__(self, rate: float, clock: Clock) -> None:
        self._clock = clock
        self._gap = 1 / rate if rate else 0.0
        self._next = 0.0
        self.waiting = 0

    async def turn(self) -> None:
        now = self._clock.monotonic()
        wait = self._next - now
        self._next = max(self._next, now) + self._gap
        if wait > 0:
            self.waiting += 1
            try:
                await asyncio.sleep(wait)
            finally:
                self.waiting -= 1
