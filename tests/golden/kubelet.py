"""A scheduler and a kubelet for the real control plane, which has neither. No program runs."""

import base64
import threading
from datetime import UTC, datetime

NODE = "node-1"
# A program that reads one of these passwords crashes soon after it is ready, or is never ready.
CRASHES, NEVER_READY = "crashes", "never-ready"
_CRASHES_AFTER = 3


def timestamp():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_ready(pod):
    conditions = pod["status"].get("conditions", ())
    return any(c["type"] == "Ready" and c["status"] == "True" for c in conditions)


class Kubelet:
    """Runs every pod of the cluster on one node, while its `with` block lasts."""

    def __init__(self, cluster):
        self._cluster, self._stop = cluster, threading.Event()
        self._thread = threading.Thread(target=self._run)
        # The uids of the pods that have started on the password CRASHES.
        self._doomed = set()
        # By namespace, a function that mounts the CSI volumes of the pod with a given name.
        self.mounters = {}

    def __enter__(self):
        self._cluster.create({"kind": "Node", "metadata": {"name": NODE}})
        # A new node is tainted as not ready, which would keep DaemonSets off it.
        self._cluster.patch(NODE, {"spec": {"taints": None}}, "Node")
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _run(self):
        while not self._stop.wait(0.3):
            for pod in self._cluster.all("Pod"):
                self._step(self._cluster.within(pod["metadata"]["namespace"]), pod)

    def _step(self, ns, pod):
        metadata = pod["metadata"]
        path = ns.path("Pod", metadata["name"])
        if "deletionTimestamp" in metadata:
            ns.http.delete(path, params={"gracePeriodSeconds": 0})
        elif "nodeName" not in pod["spec"]:
            binding = {"metadata": {"name": metadata["name"]}, "target": {"name": NODE}}
            ns.http.post(f"{path}/binding", json=binding)
        elif pod["status"]["phase"] == "Pending":
            self._start(ns, pod)
        elif metadata["uid"] in self._doomed and is_ready(pod):
            self._crash_when_due(ns, pod)

    def _start(self, ns, pod):
        values = _read_variables(ns, pod)
        if values is None:
            _report(ns, pod, "Pending", {"waiting": {"reason": "CreateContainerConfigError"}})
            return
        if mount := self.mounters.get(ns.name):
            mount(pod["metadata"]["name"])
        if CRASHES in values:
            self._doomed.add(pod["metadata"]["uid"])
        running = {"running": {"startedAt": timestamp()}}
        _report(ns, pod, "Running", running, ready=NEVER_READY not in values)

    def _crash_when_due(self, ns, pod):
        started = pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]
        if (datetime.now(UTC) - datetime.fromisoformat(started)).total_seconds() < _CRASHES_AFTER:
            return
        ended = {"reason": "Error", "exitCode": 1, "startedAt": started, "finishedAt": timestamp()}
        waiting = {"waiting": {"reason": "CrashLoopBackOff"}}
        _report(ns, pod, "Running", waiting, restartCount=1, lastState={"terminated": ended})


def _read_variables(ns, pod):
    """The values that it takes from single keys of Secrets. None if such a Secret is missing."""
    variables = pod["spec"]["containers"][0].get("env", ())
    values = []
    for selector in filter(None, (v["valueFrom"].get("secretKeyRef") for v in variables)):
        reply = ns.http.get(ns.path("Secret", selector["name"]))
        if not reply.is_success:
            return None
        values.append(base64.b64decode(reply.json()["data"][selector["key"]]).decode())
    return values


def _report(ns, pod, phase, state, ready=False, **more):
    """A refusal is ignored: the pod has gone meanwhile."""
    if state == pod["status"].get("containerStatuses", [{}])[0].get("state"):
        return
    spec = pod["spec"]["containers"][0]
    container = {"name": spec["name"], "image": spec["image"], "imageID": "", "restartCount": 0}
    status = {
        "phase": phase,
        "startTime": pod["status"].get("startTime", timestamp()),
        "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": timestamp()}],
        "containerStatuses": [container | {"state": state, "ready": ready} | more],
    }
    ns.http.patch(
        ns.path("Pod", f"{pod['metadata']['name']}/status"),
        json={"metadata": {"uid": pod["metadata"]["uid"]}, "status": status},
        headers={"Content-Type": "application/merge-patch+json"},
    )
