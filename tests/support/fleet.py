"""Many Deployments on one Secret, and a witness of how many roll at once."""

import json
import threading
import time

from tests.support import objects as o


class Witness:
    """Replays the API server's own history of Deployments, so no moment is missed."""

    def __init__(self, ns, prefix="web-"):
        self._ns, self._prefix = ns, prefix
        listed = ns.send("GET", ns.path("Deployment"))
        self._version = listed["metadata"]["resourceVersion"]
        self._stamps = {obj["metadata"]["name"]: o.stamp_of(obj) for obj in listed["items"]}
        self._rolling, self.most_at_once = set(), 0
        self._caught_up = time.monotonic()

    def keep_up(self):
        """For a long wait: the API server keeps its history for only 75 s for certain."""
        if time.monotonic() - self._caught_up > 20:
            self.catch_up()

    def catch_up(self):
        ns, self._caught_up = self._ns, time.monotonic()
        last = ns.create(o.workload(f"zz-witness-{self._version}", replicas=0))
        params = {"watch": "true", "resourceVersion": self._version}
        with ns.http.stream("GET", ns.path("Deployment"), params=params) as response:
            for line in response.iter_lines():
                obj = json.loads(line)["object"]
                self._version = obj["metadata"]["resourceVersion"]
                if obj["metadata"]["uid"] == last["metadata"]["uid"]:
                    break
                if obj["metadata"]["name"].startswith(self._prefix):
                    self._see(obj)
        return self.most_at_once

    def _see(self, obj):
        name = obj["metadata"]["name"]
        if o.stamp_of(obj) != self._stamps[name]:
            self._stamps[name] = o.stamp_of(obj)
            self._rolling.add(name)
        elif is_complete(obj):
            self._rolling.discard(name)
        self.most_at_once = max(self.most_at_once, len(self._rolling))


def is_complete(deployment):
    status = deployment["status"]
    counts = {status.get(f, 0) for f in ("replicas", "updatedReplicas", "availableReplicas")}
    is_observed = status.get("observedGeneration") == deployment["metadata"]["generation"]
    return is_observed and counts == {deployment["spec"]["replicas"]}


def rolled(ns, prefix="web-"):
    """How many config rollouts each Deployment has had."""
    return {
        obj["metadata"]["name"]: json.loads(o.record_of(obj)).get("rollout", {}).get("number", 0)
        for obj in ns.all("Deployment")
        if obj["metadata"]["name"].startswith(prefix)
    }


class Kubelet:
    """The control plane has no node, so this marks pods ready while `is_healthy` says so."""

    def __init__(self, ns, starts=lambda _pod: True):
        self._starts = starts
        self._ns, self._stop, self.is_healthy = ns.within(ns.name), threading.Event(), True
        self._thread = threading.Thread(target=self._run)
        self._round = threading.Lock()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def set_healthy(self, is_healthy):
        with self._round:
            self.is_healthy = is_healthy

    def _run(self):
        ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        merge = {"Content-Type": "application/merge-patch+json"}
        while not self._stop.wait(0.03):
            with self._round:
                pending = self._ns.all("Pod", fieldSelector="status.phase=Pending")
                for pod in filter(self._starts, pending) if self.is_healthy else ():
                    path = self._ns.path("Pod", f"{pod['metadata']['name']}/status")
                    self._ns.http.patch(path, json={"status": ready}, headers=merge)
