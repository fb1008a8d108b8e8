"""Targets for what restamp reads from objects and files, with fields of any type."""

import json
import tempfile
from pathlib import Path

from restamp.cli.manifests.applying import merge_manifest
from restamp.errors import UserError
from restamp.features.csi.rotation import read_mount
from restamp.kube.login import Credentials
from restamp.model.pod import reduce_pod
from restamp.model.references import store_volumes
from restamp.model.writes import manager_entries
from tests.fuzz.admission import reshaped
from tests.support import objects as o
from tests.support.secrets_store import volume

_TOKEN = "a-token-that-no-error-may-show"
_TIME = "2030-01-07T12:00:00Z"
KUBECONFIG = """current-context: a
contexts: [{name: a, context: {cluster: a, user: a, namespace: shop}}]
clusters: [{name: a, cluster: {server: "https://127.0.0.1:1", insecure-skip-tls-verify: true}}]
users: [{name: a, user: { token: TOKEN, as: jane, as-groups: [a], as-user-extra: {a: [b]}}}]
"""
_FIELDS = {"f:data": {"f:a": {}}, "f:status": {}, "f:spec": {'k:{"name":"app"}': {"f:image": {}}}}
_STATE = {"running": {"startedAt": _TIME}, "terminated": {"exitCode": 1, "finishedAt": _TIME}}
_CONTAINER = {"name": "app", "restartCount": 1, "state": _STATE, "lastState": _STATE}
_OBJECT = json.dumps(
    {
        "metadata": {
            "name": "web",
            "creationTimestamp": _TIME,
            "generation": 2,
            "ownerReferences": [{"kind": "Pod", "name": "web", "controller": True}],
            "managedFields": [
                {"manager": "a", "operation": "Apply", "time": _TIME, "fieldsV1": _FIELDS}
            ],
        },
        "spec": o.pod_spec(o.env("db", "a"), o.projected("tls"), volume("vault")),
        "status": {
            "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": _TIME}],
            "containerStatuses": [_CONTAINER],
            "objects": [{"id": "a", "version": "1"}],
        },
    }
)


def readers(data):
    """A pod, a source's managedFields and a CSI mount, in one object."""
    obj = reshaped(json.loads(_OBJECT), data)
    for read in (reduce_pod, read_mount, store_volumes, manager_entries):
        read(obj)


def applying(data):
    """An apply leaves its inputs alone, and gives JSON."""
    pair = reshaped({"live": json.loads(_OBJECT), "manifest": json.loads(_OBJECT)}, data)
    if all(isinstance(obj, dict) for obj in pair.values()):
        before = json.dumps(pair)
        for is_built_in in (True, False):
            json.dumps(merge_manifest(pair["live"], pair["manifest"], is_built_in))
        assert json.dumps(pair) == before


def kubeconfigs(data):
    # They would run a program, read any file, or ask an issuer.
    if any(
        word in data for word in (b"exec", b"File", b"auth-", b"certificate", b"client-", b"\\")
    ):
        return
    with tempfile.TemporaryDirectory() as folder:
        path, said = Path(folder, "config"), ""
        path.write_bytes(data.replace(b" token: TOKEN", f" token: {_TOKEN}".encode()))
        try:
            Credentials(str(path))
        except UserError as error:
            said = str(error)
    assert _TOKEN not in said
