"""The writes of Kubernetes' controllers. Nothing makes them but a test, one at a time."""

from tests.support import objects as o


def report_rolling(space, name):
    """The Deployment controller has made a new pod, which is not ready."""
    _report(space, name, "True", "ReplicaSetUpdated", surge=1)


def report_healthy(space, *names):
    for name in names:
        _report(space, name, "True", "NewReplicaSetAvailable", surge=0)


def report_deadline_exceeded(space, name):
    _report(space, name, "False", "ProgressDeadlineExceeded", surge=1)


def report_stateful_set(space, name, *, is_ready):
    """Its one pod is of the latest revision."""
    seen = space.get(name, "StatefulSet")["metadata"]["generation"]
    counts = {"replicas": 1, "updatedReplicas": 1, "readyReplicas": int(is_ready)}
    space.set_status(name, "StatefulSet", observedGeneration=seen, **counts)


def add_revision(space, name, number, kind="Deployment"):
    """Keeps the present pod template as `NAME-NUMBER`, a ReplicaSet or ControllerRevision."""
    obj = space.get(name, kind)
    template = o.template_of(obj)
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": obj["metadata"]["uid"]}
    metadata = {
        "name": f"{name}-{number}",
        "labels": template["metadata"]["labels"],
        "annotations": o.annotations_of(obj),
        "ownerReferences": [owner | {"controller": True}],
    }
    if kind == "Deployment":
        metadata["annotations"] |= {"deployment.kubernetes.io/revision": str(number)}
        revision = {"kind": "ReplicaSet", "spec": {"template": template}}
    else:
        data = {"spec": {"template": template | {"$patch": "replace"}}}
        revision = {"kind": "ControllerRevision", "revision": number, "data": data}
    return space.create(revision | {"metadata": metadata})


def start_pod(space, name, pod, kind="Deployment"):
    """A pod of the present template, as its controller makes it and admission leaves it."""
    obj = space.get(name, kind)
    metadata = o.pod_metadata(obj) | {"name": pod}
    return space.create({"kind": "Pod", "metadata": metadata, "spec": o.template_of(obj)["spec"]})


def _report(space, name, status, reason, surge):
    obj = space.get(name)
    wanted = obj["spec"].get("replicas", 1)
    space.set_status(
        name,
        observedGeneration=obj["metadata"]["generation"],
        replicas=wanted + surge,
        updatedReplicas=surge or wanted,
        readyReplicas=wanted,
        availableReplicas=wanted,
        conditions=[{"type": "Progressing", "status": status, "reason": reason}],
    )
