"""Rounds of operations under faults. Each ends at quiet points, where the model judges."""

import pickle
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from tests.soak.kubelet import Kubelet
from tests.soak.model import delivery
from tests.soak.operations import Operations

# Faults that share a part wait for each other. All others overlap.
PARTS = {
    "hung_watch": "watches",
    "sigstop": "replicas",
    "kill": "replicas",
    "deleted_key": "replicas",
    "deleted_certificate": "replicas",
    "lost_key": "replicas",
    "etcd_restore": "replicas",
    "api_restart": "watches",
    "compaction": "watches",
    "cut_watches": "watches",
    "throttling": "replies",
    "server_errors": "replies",
    "slow_replies": "replies",
    "expired_token": "replies",
    "unreachable_webhook": "webhook",
    "denying_policy": "policy",
    "saved_object": "objects",
}
# A hung watch and the longest back-off, one after the other, with room to spare.
_PATIENCE = 150
# So many operations right after a fault has struck are never routine.
_INTO_A_FAULT = 3


class Scale(NamedTuple):
    workloads: int
    namespaces: Sequence[str]
    # Every workload is a Deployment with snapshots, and undos are common.
    favours_undos: bool = False


class Pace(NamedTuple):
    # Gives the seconds to wait after an operation.
    pause: Callable[[], float]
    # The seconds for which operations may follow each other before the stand-ins work again.
    stand_ins_rest: float = 0
    # The share of operations after which a command is asked.
    questions: float = 0.06
    # The share of operations that are routine writes.
    routine: float = 0.1


class History:
    """`restamp` is the installation, with `tend`, `wait_until_ready`, `scrape` and commands."""

    def __init__(self, cluster, model, restamp, controllers, seed, scale, pace):
        self.cluster, self.model, self.restamp = cluster, model, restamp
        self._controllers, self._kubelet, self._pace = controllers, Kubelet(cluster, model), pace
        self._random = Random(f"history {seed}")
        self.operations = Operations(cluster, model, Random(f"operations {seed}"), *scale)
        self.done, self.injected = 0, Counter()

    def round(self, until, faults, kinds):
        """Operations go on past `until` for as long as faults are left."""
        waiting, now = self._random.sample(kinds, len(kinds)), self.cluster.now
        # First, so that the time it takes to notice them is spent working.
        waiting.sort(key=lambda kind: kind != "hung_watch")
        gap, due = (until - self.done) * 0.8 / max(1, len(waiting)), self.done
        active, progressed, lived, struck = {}, now(), now(), self.done
        while (self.done < until or waiting or active) and not self.model.violations:
            kind = next((kind for kind in waiting if PARTS[kind] not in active), None)
            if kind and self.done >= due:
                waiting.remove(kind)
                self.injected[kind] += 1
                active[PARTS[kind]] = (getattr(faults, kind)(), 0)
                due, progressed, struck = due + gap, now(), self.done
            for part, (fault, resumes) in list(active.items()):
                if now() >= resumes:
                    del active[part]
                    if (seconds := next(fault, None)) is not None:
                        active[part] = (fault, now() + seconds)
            assert not active or now() < progressed + _PATIENCE, f"no recovery in {list(active)}"
            is_routine = self.done >= struck + _INTO_A_FAULT
            is_routine &= self._random.random() < self._pace.routine
            (self.operations.routine_step if is_routine else self.operations.step)()
            self.model.counts["routine operations"] += is_routine
            self.done += 1
            if self._random.random() < self._pace.questions:
                self._ask()
            if now() >= lived + self._pace.stand_ins_rest:
                self.live(self._pace.pause())
                lived = now()

    def settle(self):
        """All that is stale has to be reported. Then the way is cleared, and it has to arrive."""
        self.restamp.wait_until_ready()
        self.quiet_point(is_clear=False)
        if not self.model.violations:
            self.operations.clear_the_way()
            self.quiet_point(is_clear=True)

    def checkpoint(self):
        """Of all that a restore of etcd takes back. The pods' containers go back with it."""
        self.cluster.catch_up()
        return self.cluster.checkpoint(), pickle.dumps((self.model.past, self.operations.desired))

    def rewind(self, checkpoint):
        self.cluster.rewind(checkpoint[0])
        past, self.operations.desired = pickle.loads(checkpoint[1])
        self.model.rewind(past, self.cluster.revision)
        self._controllers.forget()

    def report(self):
        return {
            "operations": self.done,
            "faults": dict(self.injected),
            "seen": dict(sorted(self.model.counts.items())),
            "allowed": dict(self.model.allowed),
            "violations": list(dict.fromkeys(self.model.violations)),
        }

    def live(self, seconds):
        """The stand-ins work, at least once."""
        ends = self.cluster.now() + seconds
        while True:
            self.restamp.tend()
            for stand_in in (self._controllers, self._kubelet):
                self.cluster.catch_up()
                stand_in.step()
            if (left := ends - self.cluster.now()) <= 0:
                return
            self.cluster.pause(min(left, 0.25))

    def quiet_point(self, is_clear, patience=_PATIENCE):
        model, ends = self.model, self.cluster.now() + patience
        while not model.violations:
            self.live(1)
            self.cluster.catch_up()
            if is_clear:
                self.operations.help_out(*delivery.left_to_people(model.past))
                self.cluster.catch_up()
            if not (problems := delivery.unsettled(model.past, self.restamp.scrape(), is_clear)):
                model.quiet_at = self.cluster.revision if is_clear else model.quiet_at
                delivery.count_waits(model.past, model.counts)
                for namespace in self.operations.namespaces:
                    self.ask_status(namespace)
                    self._ask_any_readers()
                return
            if self.cluster.now() > ends:
                model.report(problems)

    def _ask(self):
        if self._random.random() < 0.3:
            self.ask_status(self._random.choice(self.operations.namespaces))
        else:
            self._ask_any_readers()

    def _ask_any_readers(self):
        self.ask_readers(self.operations.any_source(), self._random.choice((None, "a")))

    def ask_status(self, namespace):
        self.cluster.catch_up()
        with self.model.judging_statuses() as current:
            items = self.restamp.status(namespace)
            current += [item["name"] for item in items if item["status"] == "current"]
            self.cluster.catch_up()

    def ask_readers(self, source, key=None):
        self.cluster.catch_up()
        with self.model.judging_readers(key) as items:
            items += self.restamp.readers(source, key)
            self.cluster.catch_up()


class UsersFaults:
    """Those that are the same in any cluster.

    Each fault is a generator: it does its harm, yields for how many seconds, and then undoes it.
    """

    def __init__(self, history, random):
        self._history, self._random = history, random

    def denying_policy(self):
        """It lasts through the next quiet point, where the workload has to be reported."""
        self._history.operations.deny_one()
        yield 0

    def saved_object(self):
        """A workload is saved, and later put back over itself or created again."""
        operations = self._history.operations
        saved = operations.save()
        yield 4 * self._moment()
        if self._random.random() < 0.5:
            operations.discard(saved[0].name)
            yield self._moment()
        self._history.cluster.catch_up()
        operations.apply_saved(saved)

    def _moment(self):
        return self._random.uniform(0.3, 1.5)
