"""The faults on a real control plane."""

import asyncio
import signal
from contextlib import contextmanager
from random import Random

from restamp.demo.binaries import kubernetes_version
from tests.soak.cluster import KINDS, STATUS_KINDS
from tests.soak.history import UsersFaults
from tests.soak.installation import NAMESPACE
from tests.soak.manifests import DENIED
from tests.support.servers import refusal

_LONGER_THAN_THE_LEASE = 20
_LONGEST_HANG = 90

# In 1.29, admission policies are beta and off.
_POLICY_API, POLICY_FLAGS = "admissionregistration.k8s.io/v1", ()
if kubernetes_version().startswith("1.29"):
    _POLICY_API += "beta1"
    POLICY_FLAGS = (
        "--feature-gates=ValidatingAdmissionPolicy=true",
        f"--runtime-config={_POLICY_API}=true",
    )


class Faults(UsersFaults):
    def __init__(self, history, random, network):
        super().__init__(history, random)
        self._cluster, self._installation = history.cluster, history.restamp
        self._network = network
        self.spares_first_replica = self.outlasts_lease = False
        self._install_policy()

    def kill(self):
        replicas = self._installation.replicas
        victim = replicas[1] if self.spares_first_replica else self._random.choice(replicas)
        self._installation.kill(victim)
        yield self._moment()
        self._installation.down.remove(victim)

    def sigstop(self):
        victim, seconds = self._random.choice(self._installation.replicas), self._moment()
        if self.outlasts_lease:
            victim, seconds = self._installation.leader(), _LONGER_THAN_THE_LEASE
            self.outlasts_lease = False
        with self._stopped(victim):
            yield seconds

    def deleted_key(self):
        return self._deleted("restamp-key")

    def deleted_certificate(self):
        return self._deleted("restamp-tls")

    def lost_key(self):
        """No replica runs, so none can put it back."""
        replicas = self._installation.replicas
        for replica in replicas:
            self._installation.kill(replica)
        self._cluster.send("delete", "Secret", NAMESPACE, "restamp-key", tolerates=[404])
        self._cluster.catch_up()
        self._history.model.key_lost(self._cluster.revision)
        yield self._moment()
        yield from self._start_both()

    def outage(self):
        for replica in self._installation.replicas:
            self._installation.kill(replica)
        yield 2 * self._moment()
        yield from self._start_both()

    def deleted_statuses(self):
        for namespace in self._history.operations.namespaces:
            for kind in STATUS_KINDS:
                reply = self._cluster.send("delete", kind, namespace, tolerates=[404])
                self._history.model.counts["status objects lost"] += len(reply.body["items"])
        yield 0

    def etcd_restore(self):
        checkpoint = self._history.checkpoint()
        self._cluster.back_up()
        yield 2 * self._moment()
        self._cluster.restore(lambda: self._history.rewind(checkpoint))

    def api_restart(self):
        self._cluster.plane.stop_api_server()
        self._cluster.plane.start_api_server()
        yield 0

    def compaction(self):
        """The watches are kept out until what they would resume from is gone."""
        self._network.refuses_watches = True
        self._network.cut_watches()
        yield self._moment()
        self._cluster.compact()
        self._network.refuses_watches = False

    def cut_watches(self):
        self._network.cut_watches()
        yield 0

    def cut_pod_watch(self):
        with self._counting_starts():
            self._network.refuses_pods = True
            self._network.cut_watches("pods")
            yield 3 * self._moment()
            self._network.refuses_pods = False

    def hung_watch(self):
        """It answers 200 and then nothing, for as long as restamp puts up with that."""
        kind = self._random.choice(("Secret", "ConfigMap", *KINDS, "Pod"))
        self._network.to_hang.append(f"{kind.lower()}s")
        self._network.cut_watches()
        # The fault ends at once, so that others can follow it, and the watch hangs on.
        self._history.model.past.blind.append([now := self._cluster.now(), now + _LONGEST_HANG])
        yield 0

    def throttling(self):
        return self._replies(lambda: refusal(429, **{"Retry-After": "1"}))

    def server_errors(self):
        return self._replies(lambda: refusal(500))

    def slow_replies(self):
        # Now and then for longer than admission can wait.
        return self._replies(lambda: None, delays=(0.05, 0.1, 0.2, 0.5) * 5 + (4,))

    def expired_token(self):
        self._installation.expire_token()
        yield self._moment()
        self._installation.renew_token()

    def unreachable_webhook(self):
        self._network.is_cut = True
        self._network.drop_connections()
        yield self._moment()
        self._network.is_cut = False

    def _start_both(self):
        self._installation.down.clear()
        while not self._installation.tend():
            yield 0.2

    @contextmanager
    def _stopped(self, replica):
        self._installation.down.add(replica)
        replica.process.popen.send_signal(signal.SIGSTOP)
        self._network.withdraw(replica.port, after=0.3)
        yield
        replica.process.popen.send_signal(signal.SIGCONT)
        self._installation.down.remove(replica)

    def _replies(self, answer, delays=(0,)):
        random = Random(self._random.random())

        async def fault(_):
            if random.random() < 0.5:
                return None
            await asyncio.sleep(random.choice(delays))
            return answer()

        self._network.fault = fault
        yield self._moment()
        self._network.fault = None

    def _deleted(self, name):
        """With both replicas running, so it has to come back as it was."""
        while not self._installation.tend():
            yield 0.2
        own = self._cluster.api.within(NAMESPACE)
        before = own.get(name, "Secret")["data"]
        own.delete(name, "Secret")
        while not own.exists(name, "Secret"):
            yield 0.2
        assert own.get(name, "Secret")["data"] == before, f"{name} came back changed"

    def _install_policy(self):
        rule = {
            "apiGroups": ["apps", "batch", "example.com"],
            "apiVersions": ["v1"],
            "operations": ["UPDATE"],
            "resources": [f"{kind.lower()}s" for kind in KINDS],
        }
        allowed = (
            "request.userInfo.username == 'admin' || !has(object.metadata.annotations)"
            f" || !('{DENIED}' in object.metadata.annotations)"
        )
        specs = {
            "ValidatingAdmissionPolicy": {
                "matchConstraints": {"resourceRules": [rule]},
                "validations": [{"expression": allowed, "message": "frozen by policy"}],
            },
            "ValidatingAdmissionPolicyBinding": {
                "policyName": "soak",
                "validationActions": ["Deny"],
            },
        }
        common = {"apiVersion": _POLICY_API, "metadata": {"name": "soak"}}
        objects = [common | {"kind": kind, "spec": spec} for kind, spec in specs.items()]
        self._cluster.api.kubectl("create", "-f-", objects=objects)
