"""The definitions of the status objects, as `serve --webhook-url` applies them."""

from restamp.server.definitions import DEFINITIONS

CRD = "CustomResourceDefinition"
NAMES = [str(resource) for resource in DEFINITIONS]


def test_replicas_that_start_at_once_apply_them(start, cluster, space):
    cluster.kubectl("delete", "crd", *NAMES, "--ignore-not-found")
    for replica in [start(wait=False), start(wait=False)]:
        replica.wait_until_ready()
    assert all(space.exists("", kind) for kind in ("SourceStatus", "WorkloadStatus"))
