"""`restamp audit`, with real managedFields and real pods, and every request that it sends."""

import json

from restamp.demo.processes import wait_for
from restamp.kube.client import METADATA_LIST
from tests.cluster.pods import pending_pods, start_pod
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.servers import refusal


def test_an_audit_finds_older_pods_and_neither_writes_nor_fetches_a_secret(new_namespace, proxy):
    ns = new_namespace(mode=None)

    def audit(*words, code=0):
        return restamp_main("audit", f"--kubeconfig={proxy.kubeconfig()}", *words, code=code)

    def refuse(resource, code):
        async def fault(request):
            return refusal(code) if request.path.endswith(resource) else None

        proxy.fault = fault

    # Applied, so that its metadata holds the value.
    ns.kubectl("apply", "-f-", objects=[o.secret("db", password="hunter2")])
    auto = {"reloader.stakater.com/auto": "true"}
    ns.create(o.workload("web", o.env("db", "password"), annotations=auto))
    start_pod(ns, *pending_pods(ns, 1), ago=0)
    wait_for(lambda: ns.all("Pod", fieldSelector="status.phase=Running"), "the pod to run")
    assert audit("-n", ns.name, "--exit-code").stdout.startswith(
        "Pods older than their config: 0 of 1\n"
    )

    ns.create(o.workload("mailer", o.env_from("db")))
    start_pod(ns, *pending_pods(ns, 1), ago=60)
    done = audit("-n", ns.name, "--exit-code", "-ojson", code=4)
    found = json.loads(done.stdout)
    assert [(f["user"], f["source"]) for f in found["older"]] == [
        ("deployment/mailer", "Secret/db")
    ]
    assert (found["pods"], found["unknown"], found["unread"]) == (2, [], [])
    assert {
        w["name"]: (w["protection"], w["differences"][-1]["change"]) for w in found["workloads"]
    } == {
        "deployment/mailer": ("nothing", "would-roll"),
        "deployment/web": ("reloader", "used-keys-only"),
    }
    wide = audit("-A", "-owide").stdout
    assert found["older"][0]["pod"] in wide
    assert "hunter2" not in done.stdout + done.stderr + wide

    assert {method for method, *_ in proxy.requests} == {"GET"}
    # Only a ConfigMap without managedFields is fetched, to see whether it is empty.
    of_sources = [r for r in proxy.requests if "/secrets" in r[1] or r[1].endswith("/configmaps")]
    assert {accept for *_, accept in of_sources} == {METADATA_LIST}
    assert all("limit" in query for _, path, query, _ in proxy.requests if path.endswith("/pods"))

    refuse("/secrets", 403)
    partial = audit("-n", ns.name, "--exit-code", code=4).stdout
    assert "cannot be told: 2" in partial
    assert partial.endswith("incomplete: you may not list secrets.\n")
    for resource, code in (("/pods", 403), ("/secrets", 500)):
        refuse(resource, code)
        assert audit("-n", ns.name, code=1).stdout == ""
    assert "no namespace" in audit("-n", "misspelt", code=1).stderr
