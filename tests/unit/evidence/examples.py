"""A pod, and the history of the source that it reads. Times are seconds from the last write."""

from dataclasses import replace

from restamp.evidence.history import Evidence, History
from restamp.model.times import timestamp
from tests.support import objects as o
from tests.support.pure import NOW, secret_id

DB, COPY = secret_id("db"), f"db-restamp-{'0' * 20}"


def pod(fragment, started, restarted=None, stamp=None, state="running", **metadata):
    since = {state: {"startedAt": timestamp(NOW + (started if restarted is None else restarted))}}
    statuses = [{"name": name, "state": since} for name in ("app", "init")]
    metadata |= {
        "name": "web-1",
        "namespace": "shop",
        "creationTimestamp": timestamp(NOW + started),
    }
    return {
        "metadata": metadata | {"annotations": {o.STAMP: stamp}},
        "spec": o.pod_spec(fragment) | {"nodeName": "node"},
        "status": {
            "phase": "Running",
            "startTime": timestamp(NOW + started),
            "containerStatuses": statuses,
            "initContainerStatuses": statuses,
        },
    }


def history(*evidence, owners=((0, "a", "b"),), immutable=False, **more):
    managed = [
        {"time": timestamp(NOW + time), "fieldsV1": {"f:data": {f"f:{key}": {} for key in keys}}}
        for time, *keys in owners
    ] + [{"fieldsV1": {"f:immutable": {}}}] * immutable
    metadata = {
        "resourceVersion": "7",
        "creationTimestamp": timestamp(NOW - 9000),
        "managedFields": managed,
    }
    return replace(History.of(DB, {"metadata": metadata}), evidence=evidence, **more)


STAMPED = Evidence(("a",), "7", NOW + 2, "s1", {"a": NOW})
