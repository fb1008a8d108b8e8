"""Beside a stand-in for GKE Autopilot, which adds a term to each webhook's namespaceSelector."""

import json
import sys

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import Process, free_port, run, wait_for
from tests.support import objects as o
from tests.support.api import unique
from tests.support.command import items, restamp_main
from tests.support.control_plane import mutating_policies_version
from tools.manifests import CHART, render

pytestmark = pytest.mark.skipif(not mutating_policies_version(), reason="the stand-in is one")

REGISTRATION = "MutatingWebhookConfiguration"
ADD_THE_TERM = """
object.webhooks.transformList(i, w,
  !w.namespaceSelector.matchExpressions.exists(e, has(e.values) && 'MANAGED' in e.values),
  JSONPatch{op: 'add', path: '/webhooks/' + string(i) + '/namespaceSelector/matchExpressions/-',
    value: {'key': dyn('kubernetes.io/metadata.name'), 'operator': dyn('NotIn'),
            'values': dyn(['kube-system', 'MANAGED'])}})
"""


def has_the_term(registration, managed):
    return all(
        json.dumps(w["namespaceSelector"]).count(managed) == 1 for w in registration["webhooks"]
    )


def fill_in(home, name, log):
    """Runs restamp as in a pod: with no URL, it only adds to the chart's configuration."""
    command = [sys.executable, "-m", "restamp", "serve", f"--kubeconfig={home.plane.kubeconfig}"]
    command += [f"--name={name}", f"--namespace={home.name}", f"--namespaces={home.name}"]
    process = Process([*command, f"--port={free_port()}", f"--metrics-port={free_port()}"], log)
    try:
        wait_for(lambda: process.check_alive() or '"started"' in log.read_text(), "restamp", 120)
    finally:
        process.stop()
    assert log.read_text().count("wrote the webhook configuration") == 1


@pytest.fixture(scope="module")
def managed(cluster):
    """The name of a namespace of Autopilot's own. It sorts before those of the tests."""
    name, group = unique("gke"), "admissionregistration.k8s.io"
    rule = {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"]}
    rule["resources"] = ["mutatingwebhookconfigurations"]
    patch = {"expression": ADD_THE_TERM.replace("MANAGED", name)}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "reinvocationPolicy": "Never"}
    policy["mutations"] = [{"patchType": "JSONPatch", "jsonPatch": patch}]
    specs = {
        "MutatingAdmissionPolicy": policy,
        "MutatingAdmissionPolicyBinding": {"policyName": name},
    }
    version = f"{group}/{mutating_policies_version()}"
    objects = [
        {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        for kind, spec in specs.items()
    ]
    probe = [obj for obj in render({"name": name}) if obj["kind"] == REGISTRATION]

    def is_added():
        command = ("create", "--dry-run=server", "-ojson", "-f-")
        done = cluster.kubectl(*command, objects=probe, check=False)
        return done.stdout and has_the_term(json.loads(done.stdout), name)

    cluster.kubectl("create", "-f-", objects=objects)
    try:
        wait_for(is_added, "the stand-in")
        yield name
    finally:
        cluster.kubectl("delete", "-f-", objects=objects)
    wait_for(lambda: not is_added(), "the stand-in to go")


@pytest.mark.parametrize("binary", ["helm3", "helm4"])
@pytest.mark.slow
def test_helm_upgrades_what_restamp_has_filled_in(
    managed, cluster, new_namespace, tmp_path, binary
):
    home, name = new_namespace(mode=None), unique("restamp")
    values = {"name": name, "namespaces": [home.name], "replicas": 0}

    def helm(*arguments):
        where = (f"--kubeconfig={home.plane.kubeconfig}", f"--namespace={home.name}")
        run([program(binary), *arguments, *where], json.dumps(values), {"HOME": str(tmp_path)})

    upgrade = ("upgrade", "restamp", CHART, "--values=-")
    helm(*upgrade, "--install", "--skip-crds")
    try:
        fill_in(home, name, tmp_path / "log")
        helm(*upgrade)
        helm(*upgrade, "--set=namespacesToIgnore={lab}")
        stored = cluster.get(name, REGISTRATION)
        assert has_the_term(stored, managed)
        for webhook in stored["webhooks"]:
            assert "lab" in json.dumps(webhook["namespaceSelector"])
            assert webhook["clientConfig"]["caBundle"]
            assert "/mutate/" in webhook["clientConfig"]["service"]["path"]
    finally:
        helm("uninstall", "restamp")


def test_restamp_leaves_the_term_and_doctor_names_what_it_keeps_out(managed, start, space, cluster):
    start()
    cluster.create({"kind": "Namespace", "metadata": {"name": managed}})
    (theirs := cluster.within(managed)).label("true")
    try:
        before = cluster.get("restamp", REGISTRATION)
        assert has_the_term(before, managed)
        for ns in (theirs, space):
            ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), replicas=0))
        space.wait_recorded("web")
        space.set_secret("db", a="2")
        space.expect(web=1)

        def doctor(*where, code):
            kubeconfig = f"--kubeconfig={cluster.plane.kubeconfig}"
            checks = items(restamp_main("doctor", "-ojson", kubeconfig, *where, code=code))
            assert [c["result"] for c in checks if c["check"] == "webhook"] == ["ok"]
            return [(c["result"], "Autopilot" in c["fix"]) for c in checks if managed in c["found"]]

        assert doctor("-n", space.name, code=0) == []
        assert doctor("-n", managed, code=1) == [("failed", True)]
        assert doctor("-A", code=None) == [("warning", True)]
        assert cluster.get("restamp", REGISTRATION) == before
    finally:
        theirs.delete("web")
        theirs.label("false")
