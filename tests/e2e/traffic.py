"""Writes that go on while a test disturbs restamp, and the check of what came of them."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from restamp.demo.processes import wait_for
from tests.e2e.pods import busybox, names_of, wait_pods
from tests.support import objects as o

_PAUSE = 0.2
_MOST_ROUNDS = 900


class Traffic:
    """Each round creates a workload and changes its Secret once, so it must roll exactly once.

    Each round also replaces a running bystander from its manifest, which has no stamp. That rolls
    it if the webhook misses the write.
    """

    def __init__(self, space):
        self._space, self._stop = space, threading.Event()
        self._bystander = busybox("bystander", o.env("steady", "a"))
        self._changed, self._unstamped = [], []

    def __enter__(self):
        self._space.create(o.secret("steady", a="1"), self._bystander)
        self._pods = names_of(wait_pods(self._space, "bystander"))
        self._pool = ThreadPoolExecutor(1)
        self._writer = self._pool.submit(self._write)
        self._wait_rounds()
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                self._wait_rounds()
        finally:
            self._stop.set()
            self._pool.shutdown()
        self._writer.result()

    def assert_unharmed(self):
        """No failed admission, no lost change and no extra rollout."""
        assert not self._unstamped, f"created with no stamp: {self._unstamped}"
        # One list for all: `Api.expect` lists the ReplicaSets anew for each workload.
        wanted = Counter(bystander=1, **dict.fromkeys(self._changed, 2))
        wait_for(lambda: self._revisions() >= wanted, "every change to roll its workload")
        self._space.barrier()
        extra = self._revisions() - wanted
        assert not extra, f"extra rollouts: {extra}"
        assert names_of(wait_pods(self._space, "bystander")) == self._pods, "its pod was replaced"

    def _revisions(self):
        owners = (obj["metadata"]["labels"]["app"] for obj in self._space.all("ReplicaSet"))
        return Counter(name for name in owners if name in ("bystander", *self._changed))

    def _wait_rounds(self):
        goal = len(self._changed) + 3
        wait_for(lambda: self._writer.done() or len(self._changed) >= goal, "writes to flow")

    def _write(self):
        for number in range(_MOST_ROUNDS):
            name = f"flow-{number}"
            # With no pods, so that the node's pace does not limit the writes.
            workload = busybox(name, o.env(name, "a"), replicas=0)
            if not o.stamp_of(self._space.create(o.secret(name, a="1"), workload)):
                self._unstamped.append(name)
            self._space.set_secret(name, a="2")
            self._space.replace(self._bystander)
            self._changed.append(name)
            if self._stop.wait(_PAUSE):
                return
        raise AssertionError("the writes ran out before the test was done")
