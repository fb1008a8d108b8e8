"""Snapshots, by what the processes in the pods read."""

import pytest

from restamp.demo.processes import wait_for
from tests.e2e.pods import CRASH_ON_BAD, busybox, execute, is_ready, read_variable, wait_pods
from tests.support import objects as o

ALL = o.ours(snapshot="all")


@pytest.fixture
def restamp(chart):
    return chart.install(snapshots={"configMaps": True, "secrets": True, "grace": "2s"})


def deploy(ns, annotations=ALL, **more):
    fragments = (o.env("db", "a"), o.volume("conf", "configMap"))
    web = busybox("web", *fragments, annotations=annotations, **CRASH_ON_BAD | more)
    ns.create(o.secret("db", a="good"), o.config_map("conf", file="first"))
    ns.kubectl("apply", "--server-side", "-f-", objects=[web])
    assert set(read_variable(ns, "web", "DB_A", web["kind"])) == {"good"}
    return web


def assert_no_drift(ns, web):
    assert ns.kubectl("diff", "--server-side", "-f-", objects=[web]).stdout == ""


def copies(ns):
    selector = "restamp.dev/copy"
    return [c for kind in ("Secret", "ConfigMap") for c in ns.all(kind, labelSelector=selector)]


def test_an_old_pod_comes_back_on_old_config_and_undo_brings_it_back_for_good(ns):
    web = deploy(ns)
    (old,) = wait_pods(ns, "web")
    ns.set_secret("db", a="bad")
    ns.set_config_map("conf", file="second")
    ns.wait_rollouts("web", 1)
    assert_no_drift(ns, web)

    ns.kubectl("delete", "pod", old["metadata"]["name"])
    selector = f"pod-template-hash={old['metadata']['labels']['pod-template-hash']}"
    (back,) = wait_for(lambda: list(filter(is_ready, ns.all("Pod", labelSelector=selector))), "it")
    assert execute(ns, back, "sh", "-c", "echo $DB_A $(cat /configmap-conf/0/file)") == "good first"

    ns.kubectl("rollout", "undo", "deployment/web", "--to-revision=1")
    ns.kubectl("apply", "--server-side", "-f-", objects=[web])
    ns.barrier()
    assert read_variable(ns, "web", "DB_A") == ["good"]
    assert_no_drift(ns, web)

    before = ns.rollouts("web")
    ns.set_secret("db", a="fixed")
    ns.expect(web=before + 1)
    assert read_variable(ns, "web", "DB_A") == ["fixed"]
    assert_no_drift(ns, web)


@pytest.mark.parametrize(
    "more",
    [
        {"strategy": {"type": "Recreate"}, "progressDeadlineSeconds": 10},
        {"kind": "StatefulSet", "podManagementPolicy": "Parallel"},
    ],
    ids=["Deployment", "StatefulSet"],
)
def test_automatic_rollback_restores_service(ns, more):
    web = deploy(ns, ALL | o.ours(on_failure="rollback", progress_deadline="8s"), **more)
    written = ns.set_secret("db", a="bad")
    ns.wait_event("web", "Pinned")
    assert read_variable(ns, "web", "DB_A", web["kind"]) == ["good"]
    assert ns.get("db", "Secret") == written
    assert_no_drift(ns, web)


def test_a_hundred_edits_leave_only_the_copies_that_history_needs(ns, restamp):
    deploy(ns, revisionHistoryLimit=3)
    for edit in range(100):
        ns.set_config_map("conf", file=f"edit {edit}")
        ns.patch("web", {}, fieldManager="restamp-roll")  # as `restamp roll` does, past the guard
        if edit == 50:
            restamp.home.kubectl("delete", "pod", restamp.leader())
            restamp.wait_ready()
    ns.patch("web", {}, fieldManager="restamp-roll")
    (pod,) = wait_pods(ns, "web")
    wait_for(lambda: len(copies(ns)) == 5, "one Secret and four ConfigMaps", 120)
    assert execute(ns, pod, "cat", "/configmap-conf/0/file") == "edit 99"
    assert ns.exists(pod["spec"]["volumes"][0]["configMap"]["name"], "ConfigMap")
    ns.delete("web")
    wait_for(lambda: not copies(ns), "no copy to be left")


def test_pods_start_with_restamp_stopped_and_after_uninstalling_it(ns, restamp):
    deploy(ns)
    restamp.home.kubectl("scale", "deployment/restamp", "--replicas=0")
    wait_for(lambda: not restamp.pods(), "restamp to stop")
    for value, step in (("stopped", lambda: None), ("uninstalled", restamp.remove)):
        step()
        ns.set_secret("db", a=value)
        ns.kubectl("delete", "pods", "--all")
        assert read_variable(ns, "web", "DB_A") == [value]
