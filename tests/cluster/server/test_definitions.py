"""The definitions of the status objects, and how `serve --webhook-url` applies them."""

import pytest

from restamp.demo.processes import wait_for
from tests.support.crds import (
    OPEN,
    STATUS_CRDS,
    STATUS_KINDS,
    install_crd,
    install_template_crd,
    remove_status_crds,
    stored_status_crds,
)

TIME = "2020-01-01T00:00:00Z"
CONDITION = {"status": "False", "reason": "Held", "message": "held", "lastTransitionTime": TIME}
OF_SOURCE = {
    "source": {"kind": "Secret", "name": "db"},
    "resourceVersion": "7",
    "changed": TIME,
    "pods": {"new": 9, "old": 3, "unknown": 0},
    "stage": "2/3",
    "conditions": [CONDITION | {"type": "Delivered"}],
    "unlisted": [{"kept": True}],
}
OF_WORKLOAD = {
    "workload": {"kind": "Deployment", "name": "api", "uid": "u", "generation": 2},
    "status": "held",
    "detail": "Secret/db changed",
    "conditions": [CONDITION | {"type": "Current"}],
    "unlisted": [{"kept": True}],
}


def status_object(kind, name, status):
    header = {"apiVersion": "restamp.dev/v1alpha1", "kind": kind}
    return header | {"metadata": {"name": name}, "status": status}


@pytest.fixture
def without_definitions(shared, cluster):
    shared.uninstall()
    remove_status_crds(cluster)
    yield
    remove_status_crds(cluster)


def test_a_whole_object_is_written_in_one_request_and_shown_in_columns(cluster, new_namespace):
    install_template_crd(cluster)
    wait_for(lambda: all(cluster.exists("", kind) for kind in STATUS_KINDS), "the CRDs")
    space = new_namespace(mode=None)
    source = space.create(status_object("SourceStatus", "secret-db", OF_SOURCE))
    workload = space.create(status_object("WorkloadStatus", "deployment-api", OF_WORKLOAD))
    assert (source["status"], workload["status"]) == (OF_SOURCE, OF_WORKLOAD)
    workload["status"]["status"] = "pinned"
    space.replace(workload)

    # kubectl keeps its discovery on disk, from before the CRDs were there.
    space.kubectl("api-resources")
    rows = [line.split() for line in space.kubectl("get", "restamp").stdout.splitlines()]
    assert ["NAME", "CHANGED", "NEW", "OLD", "UNKNOWN", "STAGE"] in rows
    assert ["NAME", "STATUS", "DETAIL"] in rows
    cells = {row[0]: row[1:] for row in rows if row}
    age, *others = cells["sourcestatus.restamp.dev/secret-db"]
    assert ("y" in age, others) == (True, ["9", "3", "0", "2/3"])
    assert cells["workloadstatus.restamp.dev/deployment-api"] == ["pinned", "Secret/db", "changed"]

    wrong = status_object("SourceStatus", "wrong", {"pods": {"new": "many"}})
    assert space.http.post(space.path("SourceStatus"), json=wrong).status_code == 422


def test_replicas_that_start_at_once_apply_them_and_a_restart_writes_nothing(
    without_definitions, start, cluster
):
    for replica in [start(wait=False), start(wait=False)]:
        replica.wait_until_ready()
    assert all(cluster.exists("", kind) for kind in STATUS_KINDS)
    before = stored_status_crds(cluster)
    start()
    assert stored_status_crds(cluster) == before


def test_an_older_definition_is_updated_unless_helm_owns_it(without_definitions, start, cluster):
    for kind in STATUS_KINDS:
        install_crd(cluster, kind, OPEN, has_status=False)
    owner = {"meta.helm.sh/release-name": "restamp"}
    helms = cluster.annotate(STATUS_CRDS[0], owner, "CustomResourceDefinition")
    start()
    first, second = stored_status_crds(cluster)
    assert first == helms
    assert second["spec"]["names"]["categories"] == ["restamp"]
    assert second["spec"]["versions"][0]["additionalPrinterColumns"]
