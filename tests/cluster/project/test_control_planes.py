"""The chart beside AKS's admissions enforcer, and under API priority and fairness."""

import json

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import run, wait_for
from restamp.errors import UserError
from tests.support.api import unique
from tools.manifests import CHART, render

REGISTRATION = "MutatingWebhookConfiguration"


def enforce(cluster, name, is_obedient=True):
    """As AKS does, unless the configuration opts out."""
    stored = cluster.get(name, REGISTRATION)
    if is_obedient and stored["metadata"]["annotations"].get("admissions.enforcer/disabled"):
        return
    term = {"key": "control-plane", "operator": "NotIn", "values": ["true"]}
    for webhook in stored["webhooks"]:
        webhook["namespaceSelector"]["matchExpressions"].append(term)
    cluster.replace(stored, fieldManager="admissionsenforcer")


@pytest.mark.slow
def test_helm_upgrades_beside_the_enforcer(cluster, new_namespace, tmp_path):
    home, name = new_namespace(mode=None), unique("restamp")
    values = {"name": name, "namespaces": [home.name], "replicas": 0}

    def helm(*arguments):
        where = (f"--kubeconfig={home.plane.kubeconfig}", f"--namespace={home.name}")
        run([program("helm4"), *arguments, *where], json.dumps(values), {"HOME": str(tmp_path)})

    upgrade = ("upgrade", "restamp", CHART, "--values=-")
    helm(*upgrade, "--install", "--skip-crds")
    try:
        enforce(cluster, name)
        helm(*upgrade)
        # As on a cluster that ran a release without the annotation.
        enforce(cluster, name, is_obedient=False)
        with pytest.raises(UserError, match="admissionsenforcer"):
            helm(*upgrade)
        helm(*upgrade, "--force-conflicts")
    finally:
        helm("uninstall", "restamp")


@pytest.mark.slow
def test_what_an_admission_waits_for_has_its_own_priority_level(cluster):
    name = unique("restamp")
    objects = [o for o in render({"name": name}) if o["apiVersion"].startswith("flowcontrol")]
    created = cluster.kubectl("create", "-f-", "-o=jsonpath={.metadata.uid} ", objects=objects)

    def is_own_level(method, kind, one="", namespace="shop"):
        headers = {"Impersonate-User": f"system:serviceaccount:restamp-system:{name}"}
        path = cluster.within(namespace).path(kind, one)
        reply = cluster.http.request(method, path, headers=headers)
        return reply.headers["X-Kubernetes-Pf-Prioritylevel-Uid"] in created.stdout.split()

    try:
        wait_for(lambda: is_own_level("GET", "Secret", "db"), "the FlowSchema")
        assert is_own_level("GET", "Namespace", "shop", namespace="")
        assert is_own_level("GET", "ReplicaSet")
        assert is_own_level("POST", "ConfigMap")
        assert is_own_level("PUT", "Lease", "restamp")
        assert not is_own_level("PATCH", "Deployment", "web")
    finally:
        cluster.kubectl("delete", "-f-", objects=objects)


@pytest.mark.slow
def test_the_flow_schema_can_be_left_out():
    assert "FlowSchema" not in {obj["kind"] for obj in render({"flowSchema": {"enabled": False}})}
