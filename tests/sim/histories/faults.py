"""The soak's faults, as far as the simulation has them."""

from tests.soak.cluster import KINDS, SOURCE_KINDS, STATUS_KINDS
from tests.soak.history import PARTS, UsersFaults

# SIGSTOP needs a process of its own.
KINDS_OF_FAULT = tuple(kind for kind in PARTS if kind != "sigstop")
_OWN = "restamp-system"
_BOTH = ("first", "second")


class SimFaults(UsersFaults):
    def __init__(self, history, random, sim):
        super().__init__(history, random)
        self._sim, self._installation = sim, history.restamp

    def kill(self):
        name = self._random.choice(_BOTH)
        self._installation.kill(name)
        yield self._moment()
        self._installation.down.remove(name)

    def deleted_key(self):
        return self._deleted("restamp-key")

    def deleted_certificate(self):
        return self._deleted("restamp-tls")

    def lost_key(self):
        for name in _BOTH:
            self._installation.kill(name)
        self._history.cluster.send("delete", "Secret", _OWN, "restamp-key", tolerates=[404])
        self._history.cluster.catch_up()
        self._history.model.key_lost(self._history.cluster.revision)
        yield self._moment()
        self._installation.down.clear()

    def outage(self):
        for name in _BOTH:
            self._installation.kill(name)
        yield 6 * self._moment()
        if self._sim.api.store.version % 2:
            self._sim.api.store.compact_etcd()
        self._installation.down.clear()

    def deleted_statuses(self):
        store = self._sim.api.store
        for kind in STATUS_KINDS:
            for obj in store.list(kind):
                store.delete(kind, obj)
                self._history.model.counts["status objects lost"] += 1
        yield 0

    def etcd_restore(self):
        checkpoint, backup = self._history.checkpoint(), self._sim.backup()
        yield 4 * self._moment()
        with self._sim.disconnect():
            self._sim.pass_time(6)
            self._history.cluster.catch_up()
            self._sim.restore(backup, rewind=self._random.random() < 0.5)
            self._history.rewind(checkpoint)
            self._history.cluster.revision = self._sim.api.store.version
            self._sim.pass_time(self._moment())

    def api_restart(self):
        with self._sim.disconnect():
            self._sim.api.cut_watches()
            self._sim.pass_time(self._moment())
            self._history.cluster.catch_up()
            self._sim.api.store.empty_watch_cache()
        yield 0

    def compaction(self):
        with self._sim.refuse(503, verb="watch"):
            self._sim.api.cut_watches()
            yield self._moment()
            self._history.cluster.catch_up()
            self._sim.expire_watches()

    def cut_watches(self):
        self._sim.api.cut_watches()
        yield 0

    def cut_pod_watch(self):
        refusing = self._sim.refuse(503, kind="Pod", verb=("watch", "list"), user=_BOTH)
        with refusing, self._counting_starts():
            self._sim.api.cut_watches("Pod")
            yield 4 * self._moment()

    def hung_watch(self):
        kind, user = self._random.choice((*SOURCE_KINDS, *KINDS, "Pod")), self._random.choice(_BOTH)
        return self._lasting(self._sim.stall_watches(kind=kind, user=user), 8)

    def throttling(self):
        return self._lasting(self._sim.refuse(429, retry_after=1, **self._some()))

    def server_errors(self):
        if self._random.random() < 0.5:
            return self._lasting(self._sim.lose_replies(**self._some()))
        return self._lasting(self._sim.refuse(500, **self._some()))

    def slow_replies(self):
        # Now and then for longer than admission can wait.
        delay = self._random.choice((0.05, 0.2, 0.5, 4))
        return self._lasting(self._sim.delay(delay, **self._some()))

    def expired_token(self):
        return self._lasting(self._sim.refuse(401, user=_BOTH))

    def unreachable_webhook(self):
        return self._lasting(self._sim.block_webhook())

    def _some(self):
        verbs = self._random.sample(("get", "list", "patch", "create", "update"), 3)
        return {"user": _BOTH, "verb": tuple(verbs)}

    def _lasting(self, fault, times=2):
        with fault:
            yield times * self._moment()

    def _deleted(self, name):
        """With both replicas running, so it has to come back as it was."""
        store = self._sim.api.store
        while not (self._installation.tend() and (before := store.get("Secret", _OWN, name))):
            yield 0.2
        store.delete("Secret", before)
        while not (after := store.get("Secret", _OWN, name)):
            yield 0.2
        assert after["data"] == before["data"], f"{name} came back changed"
