"""Replicas of restamp, an API stand-in and a clock, driven by a test that is not async."""

import asyncio
import gc
import math
import random
import uuid
from collections import defaultdict
from contextlib import ExitStack
from datetime import datetime
from unittest.mock import patch

import fastapi.dependencies.models
from structlog.testing import capture_logs

from restamp.clock import Clock
from restamp.kube.client import Client
from restamp.model.times import parse_duration
from restamp.server.settings import Settings
from tests.sim.harness.api import Api
from tests.sim.harness.commands import Commands
from tests.sim.harness.loop import VirtualLoop, owner
from tests.sim.harness.network import TEST, Fault, Network, is_among
from tests.sim.harness.replica import SimReplica
from tests.support import objects as o
from tests.support.space import Space

# A Monday.
START = "2030-01-07T12:00:00Z"
# All replicas are behind this one name, as behind a Service.
_HOST = "restamp.test"
# Longer than any request may take, so a task that is left after it would never end.
_LAST_REQUESTS_END_WITHIN = 60
_LOOK_EVERY = 0.1


class SimSpace(Space):
    def __init__(self, simulation, namespace):
        run, self._simulation = simulation.loop.run_until_complete, simulation
        super().__init__(simulation.client_of(TEST), run, namespace)
        self.cli = Commands(simulation.client_of("cli"), simulation.loop, namespace)

    def rollouts(self, name, kind="Deployment"):
        """How often a write has changed its pod template."""
        return len(self.rollout_times(name, kind))

    def rollout_times(self, name, kind="Deployment"):
        """When it did, by `elapsed`."""
        uid = self._simulation.api.store.get(kind, self.namespace, name)["metadata"]["uid"]
        return list(self._simulation.template_changes[uid])

    def label(self, mode):
        labels = {"restamp.dev/enabled": mode}
        self.patch(self.namespace, {"metadata": {"labels": labels}}, "Namespace")


class Simulation(SimSpace):
    """Use it in a `with` block. It also stands for the labelled namespace `shop`.

    Under one PYTHONHASHSEED, the same seed and the same calls give the same history.
    """

    def __init__(self, seed=0, start=START):
        self.seed, self.random = seed, random.Random(f"simulation {seed}")
        self.loop = VirtualLoop()
        self._began = self.loop.time()
        self._wall_offset = datetime.fromisoformat(start).timestamp() - self._began
        monotonic = self.loop.monotonic
        self.clock = Clock(lambda: self.loop.time() + self._wall_offset, monotonic, cpu=monotonic)
        self.api = Api(self.clock.now, lambda: str(uuid.UUID(int=self.random.getrandbits(128))))
        self.api.admission.servers[_HOST] = self._route
        self.api.store.listeners.append(self._note_template_change)
        self.network = Network(self.api, lambda: self.elapsed, self.random)
        self.replicas, self.logs, self.template_changes = [], [], defaultdict(list)
        self._webhook_faults, self._unhandled, self._stack = [], [], ExitStack()
        self.loop.set_exception_handler(lambda _, context: self._unhandled.append(context))
        super().__init__(self, "shop")

    def __enter__(self):
        self._stack.callback(random.setstate, random.getstate())
        random.seed(self.seed)
        self._stack.enter_context(patch("secrets.token_bytes", self.random.randbytes))
        self.logs = self._stack.enter_context(capture_logs([self._place_log_line]))
        self._stack.callback(self._close_loop)
        self.new_namespace(self.namespace)
        return self

    def __exit__(self, error_type, *_):
        with self._stack:
            if error_type is None:
                self._stop_and_check()
        # FastAPI remembers each endpoint, and with it the whole simulation.
        for cached in vars(fastapi.dependencies.models).values():
            if hasattr(cached, "cache_clear"):
                cached.cache_clear()

    def client_of(self, user):
        return Client(self.network.transport(user), self.clock)

    def new_namespace(self, name, mode="true", annotations=None):
        labels = {"kubernetes.io/metadata.name": name} | (o.ours(enabled=mode) if mode else {})
        metadata = {"name": name, "labels": labels, "annotations": annotations or {}}
        self.create({"kind": "Namespace", "metadata": metadata})
        return self.within(name)

    def within(self, namespace):
        return SimSpace(self, namespace)

    # Time. A duration is seconds, or text such as "1h30m".

    @property
    def elapsed(self):
        """Seconds since the simulation began. Setting the clock does not change it."""
        return self.loop.time() - self._began

    def pass_time(self, duration, stride=0):
        """A stride makes hours cheap: timers fire up to that late. Over 7 s, the Lease lapses."""
        self.loop.pass_time(_seconds(duration), _seconds(stride))

    def pass_time_until(self, condition, within="1m"):
        """Returns the seconds that it took."""
        began = self.elapsed
        while not condition():
            assert self.elapsed - began < _seconds(within), f"it did not happen within {within}"
            self.pass_time(_LOOK_EVERY)
        return self.elapsed - began

    def set_clock(self, time):
        """Steps the wall clock, as NTP would. No timer fires for it."""
        wall = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time
        self._wall_offset = wall - self.loop.time()

    # Replicas.

    def start(self, name=None, *, wait=True, **settings):
        """Starts a replica with these Settings, and waits until it is ready and one leads."""
        name = name or f"replica-{len(self.replicas) + 1}"
        settings = Settings(**{"webhook_url": f"https://{_HOST}"} | settings)
        replica = SimReplica(name, settings, self.loop, self.clock, self.network.transport(name))
        self.replicas.append(replica)
        replica.start()
        if wait:
            self.pass_time_until(lambda: replica.unready is None and self.leader)
        return replica

    def restart(self, replica, *, wait=True, **settings):
        """Kills it if it runs, and starts another in its place with its name and settings."""
        replica.kill()
        kept = replica.settings.model_dump(exclude_unset=True)
        return self.start(replica.name, wait=wait, **kept | settings)

    @property
    def leader(self):
        return next((replica for replica in self.replicas if replica.is_leader), None)

    # Faults. Keywords choose requests by the fields of network.Entry, as in `kind="Secret"`.

    def refuse(self, status, *, message="refused", retry_after=None, times=math.inf, **wanted):
        return self.network.inject(Fault(wanted, times, status, message, retry_after))

    def disconnect(self, *, times=math.inf, **wanted):
        return self.network.inject(Fault(wanted, times, status=0))

    def delay(self, duration, *, times=math.inf, **wanted):
        return self.network.inject(Fault(wanted, times, delay=_seconds(duration)))

    def slow_replies(self, duration, *, times=math.inf, **wanted):
        return self.network.inject(Fault(wanted, times, reply_delay=_seconds(duration)))

    def lose_replies(self, *, times=math.inf, **wanted):
        return self.network.inject(Fault(wanted, times, loses_reply=True))

    def stall_watches(self, **wanted):
        return self.network.inject(Fault(wanted | {"verb": "watch"}, stalls=True))

    def block_webhook(self, *, hang=False):
        """The API server cannot reach it: calls fail at once, or else time out."""
        self._webhook_faults.append(Fault({}, delay=math.inf if hang else 0))
        return self._webhook_faults[-1]

    def heal(self):
        """Ends every fault."""
        self.network.heal()
        self._webhook_faults.clear()

    def expire_watches(self):
        """Ends them and compacts the store, so that each informer that is behind lists again."""
        self.api.store.compact()
        self.api.cut_watches()

    def backup(self):
        return self.api.store.backup()

    def restore(self, backup, *, rewind=False):
        """As etcd's restore with --bump-revision and --mark-compacted. `rewind` is without."""
        self.api.store.restore(backup, rewind)
        self.api.cut_watches()

    # What happened.

    def requests(self, **wanted):
        """Those of the replicas and the command line, chosen as for a fault."""
        return [e for e in self.network.journal if e.user != TEST and is_among(e, wanted)]

    def logged(self, event):
        return [line for line in self.logs if line["event"] == event]

    async def _route(self, path, query, body):
        if fault := next((f for f in self._webhook_faults if f.times), None):
            return await asyncio.Event().wait() if fault.delay else None
        serving = [replica for replica in self.replicas if replica.is_serving]
        return await self.random.choice(serving).review(path, query, body) if serving else None

    def _note_template_change(self, kind, before, after):
        if before and kind in o.API_VERSIONS and o.template_of(before) != o.template_of(after):
            self.template_changes[after["metadata"]["uid"]].append(self.elapsed)

    def _place_log_line(self, _logger, _level, line):
        return {"time": round(self.elapsed, 3), "replica": owner.get()} | line

    def _stop_and_check(self):
        self.heal()
        for replica in self.replicas:
            if replica.is_running:
                replica.stop()
        self.pass_time(_LAST_REQUESTS_END_WITHIN)
        # A task's exception that nobody took is reported when the task is freed.
        gc.collect(0)
        problems = [replica.crashed for replica in self.replicas if replica.crashed]
        problems += [
            f"logged {line}" for line in self.logs if line["log_level"] in ("error", "critical")
        ]
        problems += [f"unhandled {context}" for context in self._unhandled]
        problems += [f"leaked {task}" for task in self.loop.tasks if not task.done()]
        assert not problems, "\n".join(problems)

    def _close_loop(self):
        while tasks := list(self.loop.tasks):
            for task in tasks:
                task.cancel()
            self.loop.run_until_complete(asyncio.wait(tasks))
        self.loop.run_until_complete(self.loop.shutdown_asyncgens())
        self.loop.close()


def _seconds(duration):
    return parse_duration(duration) if isinstance(duration, str) else duration
