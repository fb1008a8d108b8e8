"""One replica of restamp, put together as `restamp serve` does but with no socket."""

import asyncio
from contextvars import Context

from prometheus_client import CollectorRegistry

from restamp.kube.client import Client
from restamp.metrics import Metrics
from restamp.server.replica import Replica, certificate_setup
from tests.sim.harness.loop import owner


class SimReplica:
    def __init__(self, name, settings, loop, clock, transport):
        self.name, self.settings, self._loop = name, settings, loop
        self.registry, self._context = CollectorRegistry(), Context()
        self._context.run(owner.set, self)
        setup, client = certificate_setup(settings, clock), Client(transport, clock)
        self._replica = Replica(settings, setup, client, Metrics(self.registry), name)
        self.tls, self.cluster = self._replica.tls, self._replica._cluster
        self.is_running = self._is_listening = False

    def __repr__(self):
        return self.name

    @property
    def crashed(self):
        return self._replica.crashed

    @property
    def unready(self):
        """What /readyz would say is wrong, or None."""
        return self._replica.unready() if self.is_running else "not running"

    @property
    def is_leader(self):
        return self.is_running and self.metric("leader") == 1

    @property
    def is_serving(self):
        return self._is_listening and self.unready is None

    def samples(self, name):
        families = self.registry.restricted_registry([f"restamp_{name}"]).collect()
        return [sample for family in families for sample in family.samples]

    def metric(self, name, **labels):
        """The sum of the samples of `restamp_NAME` that have these labels."""
        samples = self.samples(name)
        assert samples, f"restamp_{name} has no samples"
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def start(self):
        """Raises what would end the process, such as a UserError."""
        self.is_running = True
        try:
            self._loop.run_until_complete(self._spawn(self._replica.start(self._listen)))
        except BaseException:
            self.kill()
            raise

    def stop(self):
        """As on SIGTERM."""

        async def stop():
            self._replica.stopping.set()
            await self._replica.hand_over()
            await self._replica.cancel()

        self._loop.run_until_complete(self._spawn(stop()))
        self.is_running = False

    def kill(self):
        """As on SIGKILL: it finishes nothing and releases nothing."""
        self.is_running = False
        while tasks := [task for task, its in self._loop.tasks.items() if its is self]:
            for task in tasks:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(tasks))

    async def review(self, path, query, body):
        """The webhook's reply. As over HTTP, it works on if the caller gives up."""
        task = self._spawn(self._post(path, query, body))
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    async def _post(self, path, query, body):
        sent = []

        async def receive():
            return {"type": "http.request", "body": body}

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "POST", "path": path, "query_string": query.encode()}
        await self._replica.webhook(scope | {"headers": []}, receive, send)
        assert sent[0]["status"] == 200, sent
        return b"".join(message["body"] for message in sent[1:])

    async def _listen(self):
        self._is_listening = True

    def _spawn(self, coroutine):
        return self._loop.create_task(coroutine, context=self._context.copy())
