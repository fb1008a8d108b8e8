"""Posts notifications in the background. The URL is a credential and is never logged."""

import asyncio

import aiohttp

from restamp.cache.cluster import Cluster
from restamp.features.notify.formats import Notification, body, parts
from restamp.features.notify.sinks import EVERYTHING, Sink, SinkSettings
from restamp.kube.client import backoff
from restamp.log import log
from restamp.metrics import Metrics

_BACKLOG = 1000
_ATTEMPTS = 6
# Chat services take about one message a second, so a mass rollout goes out in batches.
_GATHER = 1.0
_TIMEOUT = aiohttp.ClientTimeout(total=10)

_READ_EVERY = 5.0


class Notifier:
    def __init__(self, sink: Sink, metrics: Metrics) -> None:
        # The Router may replace `sink` at any time, even between two attempts.
        self.sink, self._metrics = sink, metrics
        self._queue: asyncio.Queue[Notification] = asyncio.Queue(_BACKLOG)

    def send(self, notification: Notification) -> None:
        try:
            self._queue.put_nowait(notification)
        except asyncio.QueueFull:
            self._metrics.notifications.labels("dropped").inc()

    async def run(self) -> None:
        async with aiohttp.ClientSession(timeout=_TIMEOUT) as session:
            while True:
                batch = [await self._queue.get()]
                await asyncio.sleep(_GATHER)
                batch += [self._queue.get_nowait() for _ in range(self._queue.qsize())]
                for part in parts(self.sink.format, batch):
                    result = "sent" if await self._deliver(session, part) else "failed"
                    self._metrics.notifications.labels(result).inc(len(part))
                for _ in batch:
                    self._queue.task_done()

    async def flush(self) -> None:
        await self._queue.join()

    async def _deliver(self, session: aiohttp.ClientSession, batch: list[Notification]) -> bool:
        for attempt in range(1, _ATTEMPTS + 1):
            sink, status, wait = self.sink, 0, ""
            message = body(sink.format, batch, sink.heading)
            try:
                async with session.post(
                    sink.url, json=message, proxy=sink.proxy, allow_redirects=False
                ) as response:
                    status, wait = response.status, response.headers.get("Retry-After", "")
                cause = f"HTTP {status}"
            except (aiohttp.ClientError, OSError, ValueError) as error:
                cause = type(error).__name__  # its message holds the URL
            if 200 <= status < 300:
                return True
            log.warning("cannot send a notification", error=cause, attempt=attempt)
            if 300 <= status < 500 and status not in (408, 429):
                break
            at_least = min(int(wait), 60) if wait.isdecimal() else 0
            await asyncio.sleep(backoff(attempt, first=1, at_least=at_least))
        return False


class Router:
    """Routes notifications to sinks, each with its own queue so that a dead URL delays no other."""

    def __init__(self, settings: SinkSettings, cluster: Cluster) -> None:
        self._settings, self._cluster = settings, cluster
        self._notifiers: dict[str, Notifier] = {}
        self.problems: list[str] = []
        self._refresh()

    def send(self, notification: Notification) -> None:
        route = self._cluster.namespaces.get(notification.namespace).own.notify
        if route and route not in self._notifiers:
            self._cluster.metrics.notifications.labels("unrouted").inc()
        chosen = (self._notifiers.get(name) for name in (route or EVERYTHING, EVERYTHING))
        for notifier in {each.sink.url: each for each in chosen if each}.values():
            notifier.send(notification)

    async def run(self) -> None:
        running: dict[Notifier, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                wanted = self._notifiers.values()
                for gone in running.keys() - wanted:
                    running.pop(gone).cancel()
                running |= {n: group.create_task(n.run()) for n in wanted if n not in running}
                await asyncio.sleep(_READ_EVERY)
                self._refresh()

    async def flush(self) -> None:
        for notifier in list(self._notifiers.values()):
            await notifier.flush()

    def _refresh(self) -> None:
        try:
            sinks, problems = self._settings.read()
        except OSError as error:
            # This also happens while the kubelet swaps the files, so keep the current sinks.
            problems = [f"cannot read {error.filename}: {error.strerror}"]
        else:
            self._notifiers = {name: self._notifier(name, sink) for name, sink in sinks.items()}
            self._cluster.notify_routes = self._notifiers.keys()
        for problem in (problem for problem in problems if problem not in self.problems):
            log.warning(problem)
        self.problems = problems

    def _notifier(self, name: str, sink: Sink) -> Notifier:
        notifier = self._notifiers.get(name) or Notifier(sink, self._cluster.metrics)
        notifier.sink = sink
        return notifier
