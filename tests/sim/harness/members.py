"""Pods that their controller replaces only when they are gone, as under OnDelete or an operator.

A pod on a password that starts with "bad" crashes 5 s after it is ready, and on "dead" it never is.
"""

import base64
import json

from restamp.model.times import timestamp
from tests.sim.harness.playing import add_revision
from tests.support import objects as o

EVICT = o.ours(strategy="evict")


class Members:
    def __init__(self, sim, name="db", count=3, *, is_operators=False, reads=(), **settings):
        """`reads` are further fragments of the pod. "NAME" in one becomes each pod's name."""
        self._sim, self._name, self._count, self._pods = sim, name, count, {}
        self._is_operators, self._revisions = is_operators, []
        # The password of each pod that has started, in order, and the fewest that were ready.
        self.started, self.fewest_ready, self.is_working = [], count, True
        self._obj = o.workload(
            name,
            o.env("db", "password"),
            *reads,
            kind="StatefulSet",
            annotations=EVICT | o.ours(**settings),
            replicas=count,
            updateStrategy={"type": "OnDelete"},
        )
        if is_operators:
            o.template_of(self._obj)["metadata"]["labels"] |= EVICT
            o.template_of(self._obj)["metadata"]["annotations"] = o.ours(**settings)
        else:
            sim.create(self._obj)
        run(sim, 3, self)
        self.started, self.fewest_ready = [], count

    @property
    def passwords(self):
        return [pod["password"] for _, pod in sorted(self._pods.items())]

    def step(self):
        sim = self._sim
        obj = self._obj if self._is_operators else self._stored("StatefulSet", self._name)
        if not self._is_operators and o.template_of(obj) not in self._revisions:
            self._revisions.append(o.template_of(obj))
            add_revision(sim, self._name, len(self._revisions), "StatefulSet")
        self._pods = {name: pod for name, pod in self._pods.items() if self._stored("Pod", name)}
        self.fewest_ready = min(self.fewest_ready, self._ready())
        for name in (f"{self._name}-{number}" for number in range(self._count)):
            if name in self._pods:
                self._age(name, self._pods[name])
            elif self.is_working:
                self._start(name, obj)
        if not self._is_operators:
            updated = sum(pod["template"] == o.template_of(obj) for pod in self._pods.values())
            counts = {"replicas": len(self._pods), "updatedReplicas": updated}
            seen = {"observedGeneration": obj["metadata"]["generation"]}
            sim.set_status(self._name, "StatefulSet", readyReplicas=self._ready(), **counts, **seen)

    def _stored(self, kind, name):
        return self._sim.api.store.get(kind, self._sim.namespace, name)

    def _ready(self):
        return sum(pod["is_ready"] for pod in self._pods.values())

    def _start(self, name, obj):
        template, uid = o.template_of(obj), obj["metadata"].get("uid", self._name)
        kind = ("example.com/v1", "Broker") if self._is_operators else ("apps/v1", "StatefulSet")
        owner = {"apiVersion": kind[0], "kind": kind[1], "name": self._name, "uid": uid}
        metadata = template["metadata"] | {"name": name}
        metadata["ownerReferences"] = [owner | {"controller": True}]
        spec = json.loads(json.dumps(template["spec"]).replace("NAME", name))
        pod = self._sim.create({"kind": "Pod", "metadata": metadata, "spec": spec})
        named = pod["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"]["name"]
        password = base64.b64decode(self._stored("Secret", named)["data"]["password"]).decode()
        self._pods[name] = {"password": password, "template": template, "is_ready": False, "age": 0}
        self.started.append(password)

    def _age(self, name, pod):
        pod["age"] += 1
        if pod["age"] == 1 and pod["password"] != "dead":
            pod["is_ready"] = True
            ready = {"type": "Ready", "status": "True"}
            ready["lastTransitionTime"] = timestamp(self._sim.clock.now())
            self._sim.set_status(name, "Pod", conditions=[ready])
        if pod["age"] == 6 and pod["password"].startswith("bad"):
            last = {"terminated": {"reason": "Error", "exitCode": 1}}
            container = {"name": "app", "restartCount": 1, "lastState": last}
            self._sim.set_status(name, "Pod", containerStatuses=[container])


def run(sim, seconds, *sets):
    for _ in range(seconds):
        for members in sets:
            members.step()
        sim.pass_time(1)
