"""`restamp doctor`: a sound installation, peers' remnants, other installations and quotas."""

import shlex

import pytest

from restamp.demo.processes import wait_for
from tests.cluster.cli.workloads import uses
from tests.support import objects as o
from tests.support.api import metric
from tests.support.command import items, restamp_main


@pytest.fixture
def admin(plane, space):
    flags = (f"--kubeconfig={plane.kubeconfig}", "-n", space.name)
    return lambda *arguments, **options: restamp_main(*arguments, *flags, **options)


def found(admin, check, **options):
    checks = items(admin("doctor", "-ojson", **options))
    return [(item["result"], item["found"]) for item in checks if item["check"] == check]


def wait_leading(replica):
    wait_for(lambda: metric(replica, "restamp_leader"), "the replica to lead")


def test_an_overlap_a_quota_and_two_images_are_named(start, space, cluster, admin):
    replicas = [start(wait=False), start("--name=second", "--namespace=second", wait=False)]
    for replica in replicas:
        replica.wait_until_ready()
        wait_leading(replica)
    snapshot = o.ours(snapshot="all")
    space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), annotations=snapshot))
    assert "restamp doctor" in space.wait_event("web", "InstallationsOverlap")[0]
    assert space.events("web", "WebhookUnreachable") == []

    space.kubectl("create", "quota", "few", "--hard=secrets=5,pods=5")
    service = {"service": {"name": "restamp", "namespace": space.name, "path": "/mutate/"}}
    webhook = {"name": "a.restamp.dev", "clientConfig": service, "sideEffects": "None"}
    webhook |= {"admissionReviewVersions": ["v1"]}
    webhook |= {"namespaceSelector": {"matchLabels": {"elsewhere": "true"}}}
    ours = {"labels": {"app.kubernetes.io/name": "restamp"}}
    third = {"metadata": {"name": "third"} | ours, "webhooks": [webhook]}
    cluster.create({"kind": "MutatingWebhookConfiguration"} | third)
    wait_for(lambda: space.exists("default", "ServiceAccount"), "the service account")
    for tag in "12":
        spec = {"containers": [{"name": "restamp", "image": f"restamp:{tag}"}]}
        pod = {"kind": "Pod", "metadata": {"name": f"restamp-{tag}"} | ours, "spec": spec}
        space.create(pod)

    checks = {item["check"]: item for item in items(admin("doctor", "-ojson", code=1))}
    assert checks["overlap"]["found"].endswith(f"and second overlap in namespace {space.name}")
    assert checks["versions"]["found"].endswith("run restamp:1, restamp:2")
    assert checks["quota"]["result"] == "warning"
    assert "ResourceQuota few" in checks["quota"]["found"]
    assert "secrets: 5 allowed, 2 by copies" in checks["quota"]["found"]


def test_a_freeze_is_named_while_it_is_in_force(start, space, admin):
    start()
    space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    named = ("warning", f"namespace {space.name} is frozen, so no config rollout starts there")
    for end, expected in {"true": [named], "2020-01-01T00:00:00Z": []}.items():
        freeze = f"restamp.dev/freeze={end}"
        space.kubectl("annotate", "--overwrite", "namespace", space.name, freeze)
        assert found(admin, "freeze") == expected


def test_pods_that_ask_for_eviction_in_vain_are_named(ns):
    metadata = {"name": "broker-0", "labels": o.ours(strategy="evict")}
    wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
    ns.create({"kind": "Pod", "metadata": metadata, "spec": o.pod_spec()})
    said = restamp_main("doctor", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name).stdout
    assert "nothing evicts pod/broker-0" in said
    assert "evictPods" in said


def results(done):
    return {item["check"]: item["result"] for item in items(done)}


def test_doctor_on_a_sound_installation(ns, cli):
    assert results(cli("doctor", "-ojson")) == {"registration": "skipped"} | dict.fromkeys(
        ("webhook", "certificate", "leader", "permissions", "leftovers"), "ok"
    )
    assert ns.all("Deployment") == []


def test_doctor_finds_what_was_left_behind_and_its_fixes_work(ns, new_namespace, plane):
    forgotten = new_namespace(mode=None)
    forgotten.create(uses("web", annotations={"reloader.stakater.com/auto": "true"}))
    paused_at = {"deployment.reloader.stakater.com/paused-at": "2026-01-01T00:00:00Z"}
    unscheduled = uses(
        "unscheduled", annotations={"wave.pusher.com/scheduling-disabled": "my-scheduler"}
    )
    o.template_of(unscheduled)["spec"]["schedulerName"] = "wave.pusher.com/invalid"
    ns.create(uses("paused", annotations=paused_at, paused=True), unscheduled)
    doctor = ("doctor", "-A", "-ojson", f"--kubeconfig={plane.kubeconfig}")

    fixes = [item["fix"] for item in items(restamp_main(*doctor, code=1)) if item["fix"]]

    assert len(fixes) == 3
    for fix in fixes:
        ns.kubectl(*shlex.split(fix)[1:])
    assert set(results(restamp_main(*doctor)).values()) == {"ok"}
    assert o.template_of(ns.get("unscheduled"))["spec"]["schedulerName"] == "my-scheduler"


def test_doctor_says_that_nothing_will_roll_under_observe(start, space):
    replica = start("--observe")
    wait_for(lambda: metric(replica, "restamp_leader"), "restamp to lead")
    said = restamp_main("doctor", f"--kubeconfig={space.plane.kubeconfig}", "-n", space.name).stdout
    assert "restamp runs with --observe, so nothing will roll" in said
