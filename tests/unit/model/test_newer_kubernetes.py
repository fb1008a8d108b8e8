"""What Kubernetes 1.35 to 1.37 add, written from their API types. The sandbox cannot run them."""

import pytest

from restamp.cli.common.views import advice_for
from restamp.model.installation import InstallSettings
from restamp.model.pod import crash_in, reduce_pod
from restamp.model.references import find_references
from restamp.model.workload import read_workload
from restamp.stamp.write import same_template
from tests.support import spellings as s
from tests.support.pure import kind_named
from tools.manifests import render

STATEFUL_SET = kind_named("StatefulSet")


@pytest.mark.parametrize(("strategy", "recreates"), [("Recreate", True), ("RollingUpdate", False)])
def test_a_recreating_stateful_set_needs_no_eviction_and_has_an_outage(strategy, recreates):
    spec = {"replicas": 3, "updateStrategy": {"type": strategy}, "template": s.template_with({})}
    assert (STATEFUL_SET.outdated_pods({"spec": spec}, spec) is None) == recreates
    workload = read_workload(STATEFUL_SET, "shop", {"spec": spec}, InstallSettings())
    assert any("outage" in line for line in advice_for(workload, {"spec": spec})) == recreates


@pytest.mark.parametrize(
    ("pods", "updated", "ready", "phase"),
    [(2, 0, 2, "rolling"), (0, 0, 0, "rolling"), (2, 2, 1, "rolling"), (2, 2, 2, "done")],
)
def test_the_progress_of_a_recreating_stateful_set(pods, updated, ready, phase):
    spec = {"replicas": 2, "updateStrategy": {"type": "Recreate"}}
    status = {"replicas": pods, "updatedReplicas": updated, "readyReplicas": ready}
    obj = {"metadata": {"generation": 2}, "spec": spec}
    assert STATEFUL_SET.progress(obj, spec, status | {"observedGeneration": 2}).phase == phase


@pytest.mark.parametrize(
    ("last", "crash"),
    [
        ({"reason": "Error", "exitCode": 88}, "Error, exit code 88, in app"),
        (None, "RestartingAllContainers, exit code 137, in proxy"),
    ],
)
def test_a_restart_of_all_containers_fails_a_bake_and_names_its_cause(last, crash):
    removed = {"reason": "RestartingAllContainers", "exitCode": 137}
    statuses = [
        {"name": name, "restartCount": 1, "lastState": {"terminated": ended}}
        for name, ended in (("proxy", removed), ("app", last or removed))
    ]
    pod = reduce_pod({"metadata": {"name": "web"}, "status": {"containerStatuses": statuses}})
    assert crash_in([pod], 60) == f"{crash} of pod/web"


@pytest.mark.parametrize("served", [["v1"], ["v1", "v1beta1"]])
def test_the_chart_prefers_the_stable_policy(served):
    group, kind = "admissionregistration.k8s.io", "MutatingAdmissionPolicy"
    apis = [f"{group}/{version}/{kind}" for version in served]
    objects = render({"keepStampPolicy": True}, kubernetes="1.36.0", apis=apis)
    assert {obj["kind"]: obj["apiVersion"] for obj in objects if kind in obj["kind"]} == {
        kind: f"{group}/v1",
        f"{kind}Binding": f"{group}/v1",
    }


def secret(item=None, **fields):
    items = [{"key": "a", "path": "a"} | (item or {})]
    return s.volume(secret={"secretName": "db", "items": items} | fields)


@pytest.mark.parametrize(
    ("without", "with_it"),
    [
        (secret(), secret(defaultUser=0)),
        (secret(), secret({"user": 0})),
        (s.volume(emptyDir={}), s.volume(emptyDir={"mode": 0})),
        (s.mount(), s.mount(bindMountOptions=["noexec"])),
        (s.probe(), s.probe({"protocol": "HTTP1"})),
        ({}, {"schedulingGroup": {"podGroupName": "web"}}),
    ],
)
def test_a_new_pod_field_changes_the_template_and_not_what_is_watched(without, with_it):
    before, after = map(s.template_with, (without, with_it))
    assert not same_template(kind_named("Rollout"), before, after)
    assert find_references(before, "shop") == find_references(after, "shop")
