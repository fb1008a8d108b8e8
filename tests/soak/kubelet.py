"""Starts pods without running anything, and notes what each one read."""

import re
from datetime import UTC, datetime

from tests.soak.model.facts import BAD, BAD_FOR_SOME, BAKE, NUDGED, PICKY, REREADS, references_in
from tests.support import objects as o

# The shortest of a kubelet's 60 to 90 s.
_REFRESH_PERIOD = 60
_BACK_OFF = 2


def timestamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_ready(pod):
    conditions = pod.get("status", {}).get("conditions", ())
    return any((c["type"], c["status"]) == ("Ready", "True") for c in conditions)


class Kubelet:
    """A program reads its config as it starts, and its files again only with the label REREADS.

    On a bad value it is ready for a moment and crashes. It starts again once it would run.
    """

    def __init__(self, cluster, model):
        self._cluster, self._model = cluster, model
        # By uid: when it is looked at next, and the last nudge.
        self._due, self._nudges = {}, {}

    def step(self):
        pods = {pod["metadata"]["uid"]: pod for pod in self._cluster.objects["Pod"].values()}
        self._due = {uid: due for uid, due in self._due.items() if uid in pods}
        self._nudges = {uid: nudge for uid, nudge in self._nudges.items() if uid in pods}
        now = self._cluster.now()
        for uid, pod in pods.items():
            run, nudge = self._model.run_of(uid), o.annotations_of(pod).get(NUDGED)
            is_due = now >= self._due.get(uid, 0)
            if "nodeName" not in pod["spec"]:
                self._schedule(pod)
            elif not is_ready(pod):
                if is_due:
                    self._start(pod, has_run=run is not None)
            elif run.is_doomed:
                self._end(pod, run, "Error", 1, _BACK_OFF)
            elif REREADS in pod["metadata"]["labels"] and (
                is_due or nudge != self._nudges.get(uid)
            ):
                self._nudges[uid] = nudge
                self._refresh(pod)

    def restart(self, pod):
        """As when its node has rebooted. The container starts again at the next step."""
        self._end(pod, self._model.run_of(pod["metadata"]["uid"]), "Unknown", 255, 0)

    def _schedule(self, pod):
        """There is no scheduler. A DaemonSet's pod names its node in its affinity."""
        metadata, asked = pod["metadata"], re.search(r"node-\d+", str(pod["spec"].get("affinity")))
        target = {"kind": "Node", "name": asked[0] if asked else "node-0"}
        binding = {"kind": "Binding", "metadata": {"name": metadata["name"]}, "target": target}
        where = ("Pod", metadata["namespace"], f"{metadata['name']}/binding")
        self._cluster.send("create", *where, binding, tolerates=(404, 409))

    def _start(self, pod, has_run):
        uid, references = pod["metadata"]["uid"], references_in(pod["spec"])
        self._due[uid] = self._cluster.now() + _BACK_OFF
        reads = self._read(pod, references)
        if not self._may_start(pod, references, reads, has_run):
            if "startTime" not in pod.get("status", {}):
                waiting = {"waiting": {"reason": "CreateContainerConfigError"}}
                self._report(pod, {"ready": False, "restartCount": 0, "state": waiting}, "Pending")
            return
        now, status = self._cluster.now(), pod.get("status", {})
        container = status.get("containerStatuses", [{"restartCount": 0}])[0]
        container = container | {"ready": True, "state": {"running": {"startedAt": timestamp(now)}}}
        if self._report(pod, container):
            self._due[uid] = now + _REFRESH_PERIOD
            self._model.pod_started(pod, reads, self._cluster.revision, now, _is_fatal(pod, reads))

    def _may_start(self, pod, references, reads, has_run):
        is_blocked = any(r.required and reads[r.source] is None for r in references)
        return not is_blocked and not (has_run and _is_fatal(pod, reads))

    def _end(self, pod, run, reason, code, back_off):
        container, now = pod["status"]["containerStatuses"][0], self._cluster.now()
        ended = {"reason": reason, "exitCode": code, "finishedAt": timestamp(now)}
        ended["startedAt"] = timestamp(run.started)
        crashed = {
            "ready": False,
            "restartCount": container["restartCount"] + 1,
            "state": {"waiting": {"reason": "CrashLoopBackOff"}},
            "lastState": {"terminated": ended},
        }
        self._report(pod, container | crashed)
        self._due[pod["metadata"]["uid"]] = now + back_off
        # Times in a status are rounded down to the second.
        was_in_time = self._cluster.now() - run.started < BAKE - 1
        self._model.pod_crashed(pod["metadata"]["uid"], now, was_in_time)

    def _refresh(self, pod):
        files = [reference for reference in references_in(pod["spec"]) if reference.is_file]
        reads = self._read(pod, files)
        kept = {r.source: reads[r.source] for r in files if reads[r.source] or not r.required}
        self._due[pod["metadata"]["uid"]] = self._cluster.now() + _REFRESH_PERIOD
        self._model.pod_reread(pod["metadata"]["uid"], kept)

    def _read(self, pod, references):
        """From the mirror, which has just caught up. A kubelet reads from a cache too."""
        namespace, node, reads = pod["metadata"]["namespace"], pod["spec"]["nodeName"], {}
        for reference in references:
            obj = self._cluster.objects[reference.kind].get((namespace, reference.name))
            reads[reference.source] = self._model.past.nodes.read(node, reference, obj)
        return reads

    def _report(self, pod, container, phase="Running"):
        """False if the pod has gone."""
        metadata, now = pod["metadata"], timestamp(self._cluster.now())
        ready = {"type": "Ready", "status": str(container["ready"]), "lastTransitionTime": now}
        image = pod["spec"]["containers"][0]["image"]
        status = {
            "phase": phase,
            "startTime": pod.get("status", {}).get("startTime", now),
            "conditions": [ready],
            "containerStatuses": [container | {"name": "app", "image": image, "imageID": ""}],
        }
        where = ("Pod", metadata["namespace"], f"{metadata['name']}/status")
        body = {"metadata": {"uid": metadata["uid"]}, "status": status}
        reply = self._cluster.send("patch", *where, body, tolerates=(404, 409, 422))
        return reply.status == 200


def _is_fatal(pod, reads):
    bad = [data["a"] for data in reads.values() if data and data["a"].endswith(BAD)]
    return any(PICKY in pod["metadata"]["labels"] or not v.endswith(BAD_FOR_SOME) for v in bad)
