"""Each fault is a generator: it does its harm, yields for how many seconds, and then undoes it."""

import asyncio
import signal
from random import Random

import httpx

from restamp.sandbox.binaries import kubernetes_version
from tests.soak.installation import NAMESPACE
from tests.soak.operations import DENIED, KINDS
from tests.support.servers import refusal

# Faults that share a part wait for each other. All others overlap.
PARTS = {
    "hung_watch": "watches",
    "sigstop": "replicas",
    "kill": "replicas",
    "deleted_key": "replicas",
    "deleted_certificate": "replicas",
    "api_restart": "watches",
    "compaction": "watches",
    "cut_watches": "watches",
    "throttling": "replies",
    "server_errors": "replies",
    "slow_replies": "replies",
    "expired_token": "replies",
    "unreachable_webhook": "webhook",
    "denying_policy": "policy",
}
_LONGER_THAN_THE_LEASE = 20

# In 1.29, admission policies are beta and off.
_POLICY_API, POLICY_FLAGS = "admissionregistration.k8s.io/v1", ()
if kubernetes_version().startswith("1.29"):
    _POLICY_API += "beta1"
    POLICY_FLAGS = (
        "--feature-gates=ValidatingAdmissionPolicy=true",
        f"--runtime-config={_POLICY_API}=true",
    )


class Faults:
    def __init__(self, cluster, network, installation, observer, operations, random):
        self._cluster, self._network, self._installation = cluster, network, installation
        self._observer, self._operations, self._random = observer, operations, random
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
        self._installation.down.add(victim)
        victim.process.popen.send_signal(signal.SIGSTOP)
        self._network.withdraw(victim.port, after=0.3)
        yield seconds
        victim.process.popen.send_signal(signal.SIGCONT)
        self._installation.down.remove(victim)

    def deleted_key(self):
        return self._deleted("restamp-key")

    def deleted_certificate(self):
        return self._deleted("restamp-tls")

    def api_restart(self):
        self._cluster.plane.stop_api_server()
        self._cluster.plane.start_api_server()
        yield 0

    def compaction(self):
        """The watches are kept out until what they would resume from is gone."""
        self._network.refuses_watches = True
        self._network.cut_watches()
        yield self._moment()
        url = f"{self._cluster.plane.etcd_url}/v3/kv/compaction"
        body = {"revision": self._observer.catch_up()}
        httpx.post(url, json=body, trust_env=False, timeout=60).raise_for_status()
        self._network.refuses_watches = False

    def cut_watches(self):
        self._network.cut_watches()
        yield 0

    def hung_watch(self):
        """It answers 200 and then nothing, for as long as restamp puts up with that."""
        kind = self._random.choice(("Secret", "ConfigMap", *KINDS))
        self._network.to_hang.append(f"{kind.lower()}s")
        self._network.cut_watches()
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

    def denying_policy(self):
        """It lasts through the next quiet point, where the workload has to be reported."""
        self._operations.deny_one()
        yield 0

    def _moment(self):
        return self._random.uniform(0.3, 1.5)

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
        own = self._cluster.within(NAMESPACE)
        before = own.get(name, "Secret")["data"]
        own.delete(name, "Secret")
        while not own.exists(name, "Secret"):
            yield 0.2
        assert own.get(name, "Secret")["data"] == before, f"{name} came back changed"

    def _install_policy(self):
        rule = {
            "apiGroups": ["apps"],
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
        self._cluster.kubectl("create", "-f-", objects=objects)
