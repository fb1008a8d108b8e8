"""Rounds of operations under faults. Each ends at quiet points, where the model judges."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.soak.kubelet import Kubelet, is_ready
from tests.soak.model import delivery
from tests.soak.model.facts import BAD_FOR_SOME, BAKE
from tests.soak.model.limits import Limit, ceilings, past_ceilings
from tests.soak.operations import Operations

# Faults that share a part wait for each other. All others overlap.
PARTS = {
    "hung_watch": "watches",
    "sigstop": "replicas",
    "kill": "replicas",
    "deleted_key": "replicas",
    "deleted_certificate": "replicas",
    "lost_key": "replicas",
    "outage": "replicas",
    "etcd_restore": "replicas",
    "api_restart": "watches",
    "compaction": "watches",
    "cut_watches": "watches",
    "cut_pod_watch": "watches",
    "throttling": "replies",
    "server_errors": "replies",
    "slow_replies": "replies",
    "expired_token": "replies",
    "unreachable_webhook": "webhook",
    "denying_policy": "policy",
    "saved_object": "objects",
    "deleted_statuses": "statuses",
}
# Faults of these parts can keep restamp from watching.
_BLINDING = ("watches", "replicas", "replies")
# The share of operations, of those that are not routine, that start a container between a change
# and its reversal.
_REVERSALS = 0.08
# A hung watch and the longest back-off, one after the other, with room to spare.
_PATIENCE = 150
# So many operations right after a fault has struck are never routine.
_INTO_A_FAULT = 3


class Scale(NamedTuple):
    workloads: int
    namespaces: Sequence[str]
    # With "undos", every workload is a Deployment with snapshots, and undos are common.
    # With "stages", every workload has a reference to one source with stages.
    favours: str = ""


class Pace(NamedTuple):
    # Gives the seconds to wait after an operation.
    pause: Callable[[], float]
    # The seconds for which operations may follow each other before the stand-ins work again.
    stand_ins_rest: float = 0
    # The share of operations after which a command is asked.
    questions: float = 0.12
    # The share of operations that are routine writes.
    routine: float = 0.1


class History:
    """`restamp` is the installation, with `tend`, `wait_until_ready`, `scrape` and commands."""

    def __init__(self, cluster, model, restamp, controllers, seed, scale, pace):
        self.cluster, self.model, self.restamp = cluster, model, restamp
        self._controllers, self._kubelet, self._pace = controllers, Kubelet(cluster, model), pace
        self._random = Random(f"history {seed}")
        self.operations = Operations(cluster, model, Random(f"operations {seed}"), *scale)
        # An operation is one write that changes something.
        self.done, self.injected = 0, Counter()

    def round(self, until, faults, kinds):
        """Operations go on past `until` for as long as faults are left."""
        waiting, now = self._random.sample(kinds, len(kinds)), self.cluster.now
        # First, so that the time it takes to notice them is spent working.
        waiting.sort(key=lambda kind: kind != "hung_watch")
        gap, due = (until - self.done) * 0.8 / max(1, len(waiting)), self.done
        active, progressed, lived, struck = {}, now(), now(), self.done
        while (self.done < until or waiting or active) and not self.model.has_seen_enough:
            kind = next((kind for kind in waiting if PARTS[kind] not in active), None)
            if kind and self.done >= due:
                waiting.remove(kind)
                self.injected[kind] += 1
                active[PARTS[kind]] = (self._strike(faults, kind), 0)
                due, progressed, struck = due + gap, now(), self.done
            for part, (fault, resumes) in list(active.items()):
                if now() >= resumes:
                    del active[part]
                    if (seconds := next(fault, None)) is not None:
                        active[part] = (fault, now() + seconds)
            assert not active or now() < progressed + _PATIENCE, f"no recovery in {list(active)}"
            is_routine = self.done >= struck + _INTO_A_FAULT
            is_routine &= self._random.random() < self._pace.routine
            changes = self.operations.changes
            if is_routine:
                self.operations.routine_step()
            elif self._random.random() < _REVERSALS:
                self._reverse_any()
            else:
                self.operations.step()
            changes = self.operations.changes - changes
            self.model.counts["further steps, which changed nothing"] += not changes
            self.done += changes
            if self._random.random() < self._pace.questions:
                self._ask()
            if now() >= lived + self._pace.stand_ins_rest:
                self.live(self._pace.pause())
                lived = now()

    def _strike(self, faults, kind):
        self._note(f"fault {kind} begins")
        with self.model.blinding(self.cluster.now) if PARTS[kind] in _BLINDING else nullcontext():
            yield from getattr(faults, kind)()
        self._note(f"fault {kind} ends")

    def _note(self, text):
        self.model.timeline.note(self.cluster.now(), text)

    def _reverse_any(self):
        contents, random = self.operations.desired.contents, self._random
        present = {str(source): source for source in contents if contents[source][-1]}
        choices = [
            (pod, present[source])
            for pod in self._running_pods()
            for source in self.model.run_of(pod["metadata"]["uid"]).reads
            if source in present
        ]
        if choices:
            self.reverse(*random.choice(choices), random.choice((0, 0, 1)), random.random() < 0.5)

    def reverse(self, pod, source, seconds, replaces_pod=False):
        """Changes the source and changes it back. In between, the pod starts again."""
        earlier = self.operations.desired.contents[source][-1]
        self.operations.edit(source)
        if replaces_pod:
            self.operations.remove_pod(pod["metadata"]["namespace"], pod["metadata"]["name"])
        else:
            self.restart(pod)
        self.live(seconds)
        self.operations.store(source, earlier)
        self.model.counts["reversals around a start"] += 1

    def restart(self, pod):
        self._kubelet.restart(pod)

    def _running_pods(self):
        self.cluster.catch_up()
        return [pod for _, pod in sorted(self.cluster.objects["Pod"].items()) if is_ready(pod)]

    def uneventful(self, faults, kind=None):
        """With all delivered and nothing written, an outage rolls nothing, whatever it loses."""
        if self.model.has_seen_enough or not all(map(self.ask_wait, self.operations.namespaces)):
            return
        self.model.is_calm = True
        self.model.counts["uneventful outages"] += 1
        kind = kind or self._random.choice(("outage", "lost_key"))
        for number, seconds in enumerate(self._strike(faults, kind)):
            if number == 0 and self._random.random() < 0.5:
                list(self._strike(faults, "deleted_statuses"))
            if number == 0 and (pods := self._running_pods()):
                self.restart(self._random.choice(pods))
            self.live(seconds)
        self.restamp.wait_until_ready()
        self.restamp.wait_until_led()
        self.live(2)
        self.quiet_point(is_clear=False)
        self.model.is_calm = False

    def spoil_for_some(self):
        """Among other operations, few values last long enough to fail past the first stage."""
        for source in self.operations.desired.contents:
            if source.role == "stages":
                self.operations.spoil(source, BAD_FOR_SOME)
        self.live(2 * BAKE)

    def settle(self):
        """All that is stale has to be reported. Then the way is cleared, and it has to arrive."""
        self.restamp.wait_until_ready()
        self.quiet_point(is_clear=False)
        if not self.model.has_seen_enough:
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
        self.model.report(past_ceilings(self.model.allowed, self.done))
        return {
            "operations": self.done,
            "faults": dict(self.injected),
            "seen": dict(sorted(self.model.counts.items())),
            "allowed": dict(self.model.allowed),
            "ceilings": ceilings(self.done),
            "violations": list(dict.fromkeys(self.model.violations)),
        }

    def save_evidence(self, logs):
        """Returns a new folder with the timeline, and with these texts by name."""
        folder = Path(tempfile.mkdtemp(prefix="restamp-violation-"))
        self.model.timeline.save(folder, self.model.violations)
        for name, text in logs.items():
            (folder / name).write_text(text)
        return str(folder)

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
        self._note(f"quiet point{', with the way clear' * is_clear}")
        while not model.has_seen_enough:
            self.live(1)
            self.cluster.catch_up()
            if is_clear:
                self.operations.help_out(*delivery.left_to_people(model.past))
                self.cluster.catch_up()
            problems, lost = delivery.unsettled(model.past, self.restamp.scrape(), is_clear)
            if not problems:
                for name in lost:
                    model.allow(Limit.LOST_EVENT, name)
                model.quiet_at = self.cluster.revision if is_clear else model.quiet_at
                delivery.count_waits(model.past, model.counts)
                for namespace in self.operations.namespaces:
                    self.ask_status(namespace)
                    self._ask_any_readers()
                    self._ask_any_revocation()
                return
            if self.cluster.now() > ends:
                model.report(problems)
                return

    def _ask(self):
        self._random.choice(
            (
                lambda: self.ask_status(self._random.choice(self.operations.namespaces)),
                self._ask_any_readers,
                self._ask_any_wait,
                self._ask_any_revocation,
            )
        )()

    def _ask_any_readers(self):
        source = self.operations.any_source(but=["shared"])
        self.ask_readers(source, self._random.choice((None, "a")))

    def _ask_any_wait(self):
        workload = self._random.choice(self.operations.desired.workloads)
        self.ask_wait(workload.namespace, f"{workload.kind.lower()}/{workload.name}")

    def _ask_any_revocation(self):
        """Mostly of a source that has changed, since no other can be called safe."""
        contents = self.operations.desired.contents
        sources = [self.operations.any_source(but=["shared"]) for _ in range(3)]
        source = max(sources, key=lambda source: len(contents[source]))
        self.ask_revocation(source, self._random.choice((None, "a")))

    def ask_status(self, namespace):
        self.cluster.catch_up()
        with self.model.judging_statuses() as items:
            items += self.restamp.status(namespace)
            self.cluster.catch_up()

    def ask_wait(self, namespace, *targets):
        """Returns whether it succeeded."""
        self.cluster.catch_up()
        with self.model.judging_statuses(by_wait=True) as items:
            items += self.restamp.wait(namespace, *targets)
            self.cluster.catch_up()
        self.model.counts[f"`wait`s that {'passed' if items else 'did not pass'}"] += 1
        return bool(items)

    def ask_revocation(self, source, key=None):
        self.cluster.catch_up()
        with self.model.judging_revocation(str(source), key) as lines:
            lines.append(self.restamp.wait_for_source(source, key))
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

    @contextmanager
    def _counting_starts(self):
        counts = self._history.model.counts
        before = counts["containers started"]
        yield
        started = counts["containers started"] - before
        counts["containers started while the watch of pods was cut"] += started

    def _moment(self):
        return self._random.uniform(0.3, 1.5)
