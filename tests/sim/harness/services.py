"""Deployments of one pod each, whose program crashes 10 s after it is ready on a bad password.

The statuses are those that `tests/e2e/test_stages.py` meets on a real node.
"""

import base64

from restamp.model.times import timestamp
from tests.sim.harness.playing import add_revision, report_healthy, report_rolling, start_pod
from tests.support import objects as o

READY_AFTER, CRASHES_AFTER = 1, 10


class Services:
    def __init__(self, sim):
        self._sim, self._pods, self._seen, self._revisions = sim, {}, {}, 0
        # By name, the passwords that its pods have started on.
        self.passwords = {}

    def deploy(self, *names, reads=None, **settings):
        for name in names:
            reads = reads or o.env("db", "password")
            self._sim.create(o.workload(name, reads, annotations=o.ours(**settings)))
            self.passwords[name] = []
        self.run(READY_AFTER + 1)

    def had(self, password):
        return "".join(name for name, all_had in self.passwords.items() if password in all_had)

    def rotate(self, password, then):
        self._sim.set_secret("db", password=password)
        self.run(then)

    def run(self, seconds):
        for _ in range(seconds):
            for name in self.passwords:
                if obj := self._sim.api.store.get("Deployment", self._sim.namespace, name):
                    self._step(name, obj)
            self._sim.pass_time(1)

    def restart_container(self, name, reason="Error", exit_code=1):
        pod = self._pods[name]
        pod["restarts"] += 1
        last = {"terminated": {"reason": reason, "exitCode": exit_code}}
        self._set_ready(name, restartCount=pod["restarts"], lastState=last)

    def _step(self, name, obj):
        sim, pod, template = self._sim, self._pods.get(name), o.template_of(obj)
        if obj["spec"].get("replicas") == 0:
            return
        if pod is None or pod["template"] != template:
            self._replace_pod(name, template)
            return
        age = round(sim.elapsed - pod["started"])
        if age == READY_AFTER:
            self._set_ready(name)
        if age == READY_AFTER or self._seen[name] != obj["metadata"]["generation"]:
            report_healthy(sim, name)
            self._seen[name] = obj["metadata"]["generation"]
        if age == READY_AFTER + CRASHES_AFTER and self.passwords[name][-1].startswith("bad"):
            self.restart_container(name)

    def _replace_pod(self, name, template):
        sim = self._sim
        self._revisions += 1
        add_revision(sim, name, self._revisions)
        if name in self._pods:
            sim.delete(self._pods[name]["name"], "Pod")
        pod = start_pod(sim, name, f"{name}-{self._revisions}-x")
        named = pod["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"]
        value = sim.get(named["name"], "Secret")["data"][named["key"]]
        self.passwords[name].append(base64.b64decode(value).decode())
        self._pods[name] = {"name": pod["metadata"]["name"], "template": template}
        self._pods[name] |= {"started": sim.elapsed, "restarts": 0}
        report_rolling(sim, name)
        self._seen[name] = None

    def _set_ready(self, name, **restarted):
        now = timestamp(self._sim.clock.now())
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": now}
        container = {"name": "app", "state": {"running": {"startedAt": now}}} | restarted
        status = {"conditions": [ready], "containerStatuses": [container]}
        status |= {} if restarted else {"startTime": now}
        self._sim.set_status(self._pods[name]["name"], "Pod", **status)
