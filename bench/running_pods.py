"""Running pods of the size that a real cluster has: about 7 KB of JSON each."""

import base64
import json
import time
import uuid

import aiohttp

from restamp.model.times import timestamp
from tests.support import objects as o

_IMAGE = "registry.example.com/shop/web"
_CONDITIONS = (
    "PodReadyToStartContainers",
    "Initialized",
    "Ready",
    "ContainersReady",
    "PodScheduled",
)
_STATUSES = "containerStatuses"
_PROBE = {"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 10}
_CONTAINER = {
    "image": f"{_IMAGE}:1.42.0",
    "env": [{"name": f"SETTING_{n}", "value": f"value-{n}"} for n in range(8)],
    "ports": [{"name": "http", "containerPort": 8080}],
    "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
    "readinessProbe": _PROBE,
    "livenessProbe": _PROBE,
}
_TOKEN_SOURCES = [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {
        "downwardAPI": {
            "items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]
        }
    },
]


def running_pod(deployment, number):
    """As the ReplicaSet, the service account's admission, the scheduler and a kubelet leave it."""
    now, token = timestamp(time.time()), f"kube-api-access-{number:05}"
    spec = o.template_of(deployment)["spec"]
    (app,) = spec["containers"]
    mount = {"name": token, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
    app = app | _CONTAINER | {"volumeMounts": [*app["volumeMounts"], mount]}
    volumes = [*spec["volumes"], {"name": token, "projected": {"sources": _TOKEN_SOURCES}}]
    spec = spec | {"containers": [app], "volumes": volumes, "nodeName": f"node-{number % 1000}"}
    status = _status(app, number, now)
    metadata = o.pod_metadata(deployment) | {
        "namespace": deployment["metadata"]["namespace"],
        "name": pod_name(deployment, number),
        "uid": str(uuid.uuid4()),
        "creationTimestamp": now,
    }
    metadata["managedFields"] = [
        _managed("kube-controller-manager", now, spec=spec),
        _managed("kubelet", now, status=status) | {"subresource": "status"},
    ]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def pod_name(deployment, number):
    return f"{o.pod_metadata(deployment)['ownerReferences'][0]['name']}-{number:05}"


def unready():
    """The part of a pod's status that changes when its probe fails."""
    return {"conditions": _conditions(False, timestamp(time.time()))}


def restarted():
    """The part of a pod's status that changes when its container has crashed and is back."""
    now = timestamp(time.time())
    (container,) = _status({"name": "app", "volumeMounts": []} | _CONTAINER, 0, now)[_STATUSES]
    crash = {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": now}}
    container |= {"restartCount": 1, "lastState": crash}
    return {"conditions": _conditions(True, now), _STATUSES: [container]}


def _conditions(is_ready, now):
    return [
        {"type": name, "status": str(is_ready or not name.endswith("Ready"))}
        | {"lastProbeTime": None, "lastTransitionTime": now}
        for name in _CONDITIONS
    ]


async def store(plane, pods):
    """Straight into etcd. The API server takes a pod's status only in a second, slower request."""

    def put(pod):
        key = "/registry/pods/{namespace}/{name}".format(**pod["metadata"])
        return {"requestPut": {"key": _base64(key), "value": _base64(json.dumps(pod))}}

    body = {"success": list(map(put, pods))}
    async with aiohttp.request("POST", f"{plane.etcd_url}/v3/kv/txn", json=body) as reply:
        reply.raise_for_status()


def _status(app, number, now):
    address = f"10.{number >> 16}.{number >> 8 & 255}.{number & 255}"
    container = {
        "name": app["name"],
        "image": app["image"],
        "imageID": f"{_IMAGE}@sha256:{'5d' * 32}",
        "containerID": f"containerd://{number:064x}",
        "ready": True,
        "started": True,
        "restartCount": 0,
        "state": {"running": {"startedAt": now}},
        "resources": app["resources"],
        "volumeMounts": app["volumeMounts"],
    }
    return {
        "phase": "Running",
        "qosClass": "Burstable",
        "startTime": now,
        "hostIP": "192.0.2.1",
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": _conditions(True, now),
        _STATUSES: [container],
    }


def _managed(manager, now, **parts):
    entry = {"manager": manager, "operation": "Update", "apiVersion": "v1", "time": now}
    return entry | {"fieldsType": "FieldsV1", "fieldsV1": _fields(parts)}


def _fields(value):
    """The paths to everything in a value, as managedFields write them."""
    if isinstance(value, dict):
        return {f"f:{name}": _fields(inner) for name, inner in value.items()}
    return {
        "k:" + json.dumps({key: item[key]}, separators=(",", ":")): {".": {}} | _fields(item)
        for item in (value if isinstance(value, list) else ())
        for key in ("name", "type")
        if key in item
    }


def _base64(text):
    return base64.b64encode(text.encode()).decode()
