"""Two simulated replicas, kept running, and the commands that ask them."""

from collections import Counter

from prometheus_client import generate_latest

from restamp.cli.common.consumers import Question, find_readers
from restamp.cli.common.pod_views import reader_data
from restamp.cli.wait.query import wait_for_readers
from restamp.cli.wait.revocation import verdict_line
from restamp.errors import ApiError, UserError
from tests.soak.cluster import EXTRA_KINDS
from tests.soak.leaks import leaks

_SETTINGS = {"settle": "200ms", "evict_pods": True, "patch_pods": True, "snapshot_grace": "20s"}


class SimInstallation:
    def __init__(self, sim, model):
        self._sim, self._model = sim, model
        # By name. Those that a fault has killed are down.
        self.replicas = {name: self._start(name) for name in ("first", "second")}
        self.down = set()
        self.wait_until_ready()

    def tend(self):
        """Returns whether both are in service."""
        for name, replica in self.replicas.items():
            if name not in self.down and not replica.is_running:
                self.replicas[name] = self._start(name)
        return all(replica.is_serving for replica in self.replicas.values())

    def wait_until_ready(self):
        self._sim.pass_time_until(self.tend, within="2m")

    def wait_until_led(self):
        self._sim.pass_time_until(lambda: self._sim.leader)

    def kill(self, name):
        self._check_metrics(self.replicas[name])
        self.down.add(name)
        self.replicas[name].kill()

    def scrape(self):
        """Waiting workloads by reason."""
        stale = Counter()
        for replica in self.replicas.values():
            for sample in replica.samples("stale_workloads"):
                stale[sample.labels["reason"]] += int(sample.value)
            stale["WouldRoll"] += int(sum(s.value for s in replica.samples("would_roll_workloads")))
        return stale

    def status(self, namespace):
        return list(self._sim.within(namespace).cli.status().values())

    def readers(self, source, key):
        question = Question(source.kind, source.name, [key] if key else ())
        cli = self._sim.within(source.namespace).cli
        return list(map(reader_data, cli.query(lambda r, _: find_readers(r, question)).readers))

    def wait(self, namespace, *targets):
        """The items of a `wait` that looks once, if it succeeds."""
        try:
            return self._sim.within(namespace).cli.wait_once(*targets)
        except UserError:
            return []

    def wait_for_source(self, source, key):
        """Its last line."""
        question = Question(source.kind, source.name, [key] if key else ())
        try:
            findings = self._sim.within(source.namespace).cli.query(
                lambda reader, _: wait_for_readers(reader, question, None, (), 0, lambda _: None)
            )
        except UserError as error:
            return str(error)
        return verdict_line(findings, question, None)

    def check_output(self):
        self._model.report(leaks("a log", str(self._sim.logs)))
        for replica in self.replicas.values():
            self._check_metrics(replica)

    def _check_metrics(self, replica):
        self._model.report(leaks("the metrics", generate_latest(replica.registry).decode()))

    def _start(self, name):
        try:
            return self._sim.start(name, wait=False, extra_kinds=EXTRA_KINDS, **_SETTINGS)
        except (ApiError, UserError):
            # One that cannot reach the API server as it starts is meant to give up.
            return self._sim.replicas[-1]
