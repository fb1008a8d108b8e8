"""Stand-ins for the controllers that make pods: Widget's operator, and all in the simulation."""

import json
import zlib

from tests.soak.cluster import REVISION_KINDS
from tests.soak.kubelet import is_ready, timestamp
from tests.support import objects as o

NODES = 2
_HASH, _REVISION_HASH = "pod-template-hash", "controller-revision-hash"
_NUMBER = "deployment.kubernetes.io/revision"
_COMPLETE, _TIMED_OUT = "NewReplicaSetAvailable", "ProgressDeadlineExceeded"


class Controllers:
    """A Deployment surges by one pod. The others replace theirs one by one, the last first."""

    def __init__(self, cluster, kinds, collects_garbage=False):
        self._cluster, self._kinds, self._collects_garbage = cluster, kinds, collects_garbage
        # By uid: all that the last look went by.
        self._looked, self._made = {}, 0

    def step(self):
        pods, revisions = self._cluster.by_app("Pod"), self._cluster.by_app(*REVISION_KINDS)
        second, looked = int(self._cluster.now()), {}
        for kind in self._kinds:
            for (_, name), obj in self._cluster.objects[kind].items():
                mine, earlier, uid = pods.pop(name, []), revisions.pop(name, []), _uid(obj)
                is_timed = kind == "Deployment" and not all(map(is_ready, mine))
                looked[uid] = (is_timed and second, [_version(x) for x in (obj, *mine)])
                if looked[uid] != self._looked.get(uid):
                    self._sync(obj, mine, earlier)
        self._looked = looked
        if self._collects_garbage:
            for orphans in (*pods.values(), *revisions.values()):
                for orphan in orphans:
                    self._delete(orphan)

    def forget(self):
        self._looked = {}

    def _sync(self, obj, pods, revisions):
        kind, template = obj["kind"], o.template_of(obj)
        digest = f"{zlib.crc32(json.dumps(template, sort_keys=True).encode()):08x}"
        wanted = NODES if kind == "DaemonSet" else obj["spec"]["replicas"]
        new = [pod for pod in pods if _digest_of(pod) == digest]
        owner = obj if kind == "Widget" else self._keep_revision(obj, digest, pods, revisions)
        counts = len(pods), len(new), sum(map(is_ready, pods))
        if kind == "Deployment":
            self._surge(obj, owner, digest, pods, new)
        else:
            self._replace(obj, digest, wanted, pods, new)
        status = _status(obj, wanted, *counts)
        if kind == "Deployment":
            status["conditions"] = [self._progressing(obj, digest, status)]
        elif kind == "StatefulSet":
            status["updateRevision"] = _revision_label(obj, digest)[_REVISION_HASH]
        if status != obj.get("status"):
            self._write("patch", obj, {"status": status}, "/status")

    def _surge(self, obj, replica_set, digest, pods, new):
        wanted, old = obj["spec"]["replicas"], [pod for pod in pods if pod not in new]
        spare = len(pods) - wanted - sum(not is_ready(pod) for pod in new)
        if len(new) < wanted and len(pods) <= wanted:
            self._made += 1
            self._make_pod(obj, replica_set, digest, f"{digest}-{self._made}")
        elif spare > 0 and (broken := [pod for pod in old if not is_ready(pod)]):
            self._delete(broken[0])
        elif old and sum(map(is_ready, pods)) > wanted:
            self._delete(old[0])

    def _replace(self, obj, digest, wanted, pods, new):
        by_number = {int(pod["metadata"]["name"].rpartition("-")[2]): pod for pod in pods}
        for number in (absent := [n for n in range(wanted) if n not in by_number]):
            self._make_pod(obj, obj, digest, number)
        if absent or obj["spec"].get("updateStrategy"):
            return
        for _, pod in sorted(by_number.items(), reverse=True):
            if pod not in new:
                self._delete(pod)
            if pod not in new or not is_ready(pod):
                return

    def _keep_revision(self, obj, digest, pods, revisions):
        """The newest has the highest number. A ReplicaSet also follows the annotations."""
        name, template = f"{obj['metadata']['name']}-{digest}", o.template_of(obj)
        present = next((r for r in revisions if r["metadata"]["name"] == name), None)
        others = sorted((r for r in revisions if r is not present), key=_number)
        number = max(_number(others[-1]) + 1 if others else 1, _number(present) if present else 1)
        annotations = o.annotations_of(obj)
        if obj["kind"] == "Deployment":
            annotations = annotations | {_NUMBER: str(number)}
            fresh = {"kind": "ReplicaSet", "spec": {"template": template}}
            update = {"metadata": {"annotations": annotations}}
        else:
            data = {"spec": {"template": template | {"$patch": "replace"}}}
            fresh, update = {"kind": "ControllerRevision", "data": data}, {"revision": number}
        used = set(map(_digest_of, pods))
        unused = [r for r in others if r["metadata"]["name"].rpartition("-")[2] not in used]
        for revision in unused[: -obj["spec"]["revisionHistoryLimit"]]:
            self._delete(revision)
        if present:
            return self._write("patch", present, update).body
        metadata = _child(obj, obj, name) | {"annotations": annotations}
        metadata["labels"] = metadata["labels"] | _revision_label(obj, digest)
        fresh = fresh | update | {"metadata": metadata}
        return self._write("create", fresh, fresh).body

    def _progressing(self, obj, digest, status):
        before, now = obj.get("status", {}), self._cluster.now()
        last = before.get("conditions", [{}])[0]
        is_same = last.get("message") == digest
        is_updated = status["updatedReplicas"] == status["replicas"] == obj["spec"]["replicas"]
        gains = [status[k] - before.get(k, 0) for k in ("updatedReplicas", "readyReplicas")]
        deadline = timestamp(now - obj["spec"]["progressDeadlineSeconds"])
        if is_same and last["reason"] == _COMPLETE:
            return last
        if is_updated and status["readyReplicas"] == status["replicas"]:
            reason = _COMPLETE
        elif not is_same or max(gains) > 0 or status["replicas"] < before["replicas"]:
            reason = "ReplicaSetUpdated"
        elif last["reason"] != _TIMED_OUT and last["lastUpdateTime"] < deadline:
            reason = _TIMED_OUT
        else:
            return last
        found = {"status": str(reason != _TIMED_OUT), "reason": reason, "message": digest}
        return found | {"type": "Progressing", "lastUpdateTime": timestamp(now)}

    def _make_pod(self, obj, owner, digest, suffix):
        template = o.template_of(obj)
        metadata = _child(obj, owner, f"{obj['metadata']['name']}-{suffix}")
        metadata["labels"] = metadata["labels"] | _revision_label(obj, digest)
        metadata["annotations"] = o.annotations_of(template)
        spec = template["spec"] | {
            "nodeName": f"node-{suffix if obj['kind'] == 'DaemonSet' else 0}"
        }
        pod = {"kind": "Pod", "metadata": metadata, "spec": spec}
        self._write("create", pod, pod)

    def _delete(self, obj):
        self._write("delete", obj, None)

    def _write(self, verb, obj, body, part=""):
        where = (obj["kind"], obj["metadata"]["namespace"], obj["metadata"]["name"] + part)
        return self._cluster.send(verb, *where, body, tolerates=[404], fieldManager="controller")


def _status(obj, wanted, present, updated, ready):
    seen = {"observedGeneration": obj["metadata"]["generation"]}
    if obj["kind"] == "DaemonSet":
        counts = {"updatedNumberScheduled": updated, "numberAvailable": ready}
        return seen | counts | {"desiredNumberScheduled": wanted}
    counts = {"replicas": present, "updatedReplicas": updated}
    status = seen | counts | {"readyReplicas": ready, "availableReplicas": ready}
    if obj["kind"] == "Widget":
        status["conditions"] = [{"type": "Ready", "status": str(updated == ready == wanted)}]
    return status


def _child(obj, owner, name):
    fields = {key: owner[key] for key in ("apiVersion", "kind")}
    fields |= {"name": owner["metadata"]["name"], "uid": _uid(owner), "controller": True}
    labels, namespace = o.template_of(obj)["metadata"]["labels"], obj["metadata"]["namespace"]
    return {"name": name, "namespace": namespace, "labels": labels, "ownerReferences": [fields]}


def _revision_label(obj, digest):
    if obj["kind"] == "StatefulSet":
        return {_REVISION_HASH: f"{obj['metadata']['name']}-{digest}"}
    return {_REVISION_HASH if obj["kind"] == "DaemonSet" else _HASH: digest}


def _digest_of(pod):
    labels = pod["metadata"]["labels"]
    return labels.get(_HASH) or labels[_REVISION_HASH].rpartition("-")[2]


def _number(revision):
    return revision.get("revision") or int(o.annotations_of(revision)[_NUMBER])


def _uid(obj):
    return obj["metadata"]["uid"]


def _version(obj):
    return obj["metadata"]["resourceVersion"]
