"""The one watch of pods: what it knows and when, and what waits for it."""

import pytest

from restamp.kube.resources import PODS
from restamp.server import preflight
from tests.sim.features.eviction import stories as eviction
from tests.sim.harness.members import run
from tests.sim.harness.playing import report_healthy, report_rolling, start_pod
from tests.sim.harness.services import Services
from tests.sim.stories import deploy, pod_requests, rotate
from tests.support import objects as o

CRASHED = [{"name": "app", "restartCount": 1, "lastState": {"terminated": {"exitCode": 1}}}]


def held(replica, namespace="shop"):
    """None unless they are known."""
    return names(replica, namespace) if replica.cluster.pods.is_known(namespace) else None


def names(replica, namespace):
    return sorted(name for _, name in replica.cluster.pods.names(namespace))


def with_pods(space, *pods):
    deploy(space, "web")
    for pod in pods:
        start_pod(space, "web", pod)
    return space


def break_the_watch(sim):
    fault = sim.refuse(500, kind="Pod", verb=("list", "watch"))
    sim.expire_watches()
    sim.pass_time("4s")
    return fault


def status(sim, name):
    return sim.cli.status()[name]["status"]


def test_a_namespace_is_listed_when_it_is_labelled_and_dropped_with_its_label(sim):
    replica, told = sim.start(), []
    replica.cluster.pods.listed_listeners.append(told.append)
    later = with_pods(sim.new_namespace("later", mode=None), "a", "b")
    sim.pass_time("1s")
    assert (held(replica, "later"), names(replica, "later")) == (None, [])
    later.label("true")
    sim.pass_time("1s")
    assert (held(replica, "later"), told.count("later")) == (["a", "b"], 1)
    later.label(None)
    sim.pass_time("1s")
    assert (held(replica, "later"), names(replica, "later")) == (None, [])
    later.delete("a", "Pod")
    later.label("true")
    sim.pass_time("1s")
    assert held(replica, "later") == ["b"]


def test_what_happens_during_that_list_is_not_undone_by_it(sim):
    replica = sim.start()
    later = with_pods(sim.new_namespace("later", mode=None), "deleted", "ended")
    sim.slow_replies("5s", verb="list", kind="Pod", namespace="later")
    later.label("true")
    sim.pass_time("1s")
    later.delete("deleted", "Pod")
    later.set_status("ended", "Pod", phase="Failed")
    start_pod(later, "web", "made")
    sim.pass_time("1s")
    assert held(replica, "later") is None
    sim.pass_time("5s")
    assert held(replica, "later") == ["ended", "made"]
    ended = [n for n in names(replica, "later") if replica.cluster.pods.get("later", n).has_ended]
    assert ended == ["ended"]


def test_one_namespace_that_cannot_be_listed_holds_up_no_other(sim):
    replica = sim.start()
    with sim.refuse(500, verb="list", kind="Pod", namespace="first"):
        for name in ("first", "second"):
            with_pods(sim.new_namespace(name), "a")
        sim.pass_time("5s")
        assert (held(replica, "first"), held(replica, "second")) == (None, ["a"])
    sim.pass_time_until(lambda: held(replica, "first") == ["a"])


def test_a_broken_watch_knows_nothing_until_it_has_caught_up(sim):
    replica = sim.start()
    with_pods(sim, "a", "b")
    with break_the_watch(sim):
        sim.delete("a", "Pod")
        assert (held(replica), replica.unready) == (None, None)
        assert replica.metric("watch_failing_seconds", resource="pods") > 2
    sim.pass_time_until(lambda: held(replica) is not None)
    assert held(replica) == ["b"]


def test_scoped_mode_watches_only_its_namespaces(sim):
    with_pods(sim, "a")
    with_pods(sim.new_namespace("other"), "b")
    replica = sim.start(namespaces=["shop"])
    start_pod(sim, "web", "c")
    sim.pass_time("10s")
    assert (held(replica), held(replica, "other")) == (["a", "c"], None)
    assert {request.namespace for request in sim.requests(kind="Pod")} == {"shop"}


def test_without_the_permission_a_bake_goes_by_the_status(sim, monkeypatch):
    async def lacking(_client, wanted):
        return [each for each in wanted if (each.verb, each.resource) == ("watch", PODS)]

    monkeypatch.setattr(preflight, "lacking", lacking)
    replica = sim.start()
    deploy(sim, "web", bake="20s")
    rotate(sim, 1)
    report_healthy(sim, "web")
    sim.pass_time("15s")
    assert status(sim, "web") == "baking"
    sim.pass_time("10s")
    report_healthy(sim, "web")
    assert (status(sim, "web"), held(replica)) == ("unknown", None)
    assert "set the chart's readPods" in sim.cli.status()["web"]["detail"]
    assert not sim.requests(kind="Pod", user=replica.name)


@pytest.mark.parametrize(("password", "outcome"), [("good", "current"), ("bad", "failed")])
def test_a_bake_does_not_end_while_the_watch_is_broken(sim, password, outcome):
    sim.start()
    sim.create(o.secret("db", password="0"))
    (services := Services(sim)).deploy("web", bake="15s")
    services.rotate(password, then=5)
    with break_the_watch(sim):
        services.run(30)
        assert status(sim, "web") not in ("current", "failed")
        assert "cannot watch its pods" in sim.events("web", "ReadFailed")[0]
    services.run(30)
    assert status(sim, "web") == outcome


def test_a_bake_reads_no_pod(sim):
    sim.start()
    sim.create(o.secret("db", password="0"))
    (services := Services(sim)).deploy("web", bake="15s")
    services.rotate("good", then=25)
    assert (status(sim, "web"), pod_requests(sim)) == ("current", [])


@pytest.mark.parametrize("is_operators", [False, True])
def test_nothing_is_evicted_while_the_watch_is_broken(sim, is_operators):
    _, members = eviction.begin(sim, is_operators)
    with break_the_watch(sim):
        eviction.rotate(sim, "1", 20, members)
        assert not sim.requests(**eviction.EVICTIONS)
    run(sim, 40, members)
    assert members.started == ["1"] * 3


def test_a_crash_of_a_neighbour_with_the_same_labels_fails_no_bake(sim):
    sim.start()
    deploy(sim, "web", bake="20s")
    twin = o.workload("web", o.env("db", "password"), annotations=o.ours(bake="20s"))
    twin["metadata"]["name"] = "web-twin"
    sim.create(twin)
    rotate(sim, 1)
    assert sim.stamp("web") == sim.stamp("web-twin")
    report_healthy(sim, "web", "web-twin")
    start_pod(sim, "web-twin", "crashes")
    sim.set_status("crashes", "Pod", containerStatuses=CRASHED)
    sim.pass_time("25s")
    report_healthy(sim, "web")
    assert (status(sim, "web"), status(sim, "web-twin")) == ("current", "failed")


@pytest.mark.parametrize("is_replaced_first", [False, True])
def test_a_crash_of_a_pod_from_just_before_a_template_change_fails_no_bake(sim, is_replaced_first):
    sim.start()
    deploy(sim, "web", bake="20s")
    rotate(sim, 1)
    start_pod(sim, "web", "before")
    sim.pass_time("1s")
    sim.set_image("web", "app:2")
    report_rolling(sim, "web")
    if is_replaced_first:
        start_pod(sim, "web", "after")
    sim.set_status("before", "Pod", containerStatuses=CRASHED)
    sim.pass_time("5s")
    if not is_replaced_first:
        start_pod(sim, "web", "after")
    report_healthy(sim, "web")
    sim.pass_time("5s")
    assert status(sim, "web") == "baking"
    sim.set_status("after", "Pod", containerStatuses=CRASHED)
    sim.pass_time("1s")
    assert status(sim, "web") == "failed"


def test_a_rollouts_pods_count_for_the_deployment_whose_template_it_runs(sim):
    replica = sim.start()
    deploy(sim, "web")
    runner = o.workload("runner", kind="Rollout")
    runner["spec"] = {"workloadRef": {"kind": "Deployment", "name": "web"}}
    sim.create(runner)
    for name, label in (("runner", "rollouts-pod-template-hash"), ("web", "app")):
        owner = {"kind": "ReplicaSet", "name": f"{name}-5d8f", "controller": True}
        metadata = {"name": name, "labels": {label: "5d8f"}, "ownerReferences": [owner]}
        sim.create({"kind": "Pod", "metadata": metadata, "spec": o.pod_spec()})
    sim.pass_time("1s")
    (web,) = replica.cluster.workloads.named("shop", "web")
    assert [pod.name for pod in replica.cluster.pods.of(web)] == ["runner"]


@pytest.mark.parametrize("through", ["StatefulSet", "Unknown"])
def test_an_extra_kind_that_runs_its_pods_through_another_evicts_none(sim, through):
    replica = sim.start(extra_kinds=["example.com/v1/widgets:spec.workers.pod"], evict_pods=True)
    sim.create(o.secret("db", password="0"))
    widget = o.workload("pg", o.env_from("db"), kind="Widget", annotations=o.ours(strategy="evict"))
    widget["spec"]["updateStrategy"] = {"type": "OnDelete"}
    uid = sim.create(widget)["metadata"]["uid"]
    inner = o.workload("inner", kind="StatefulSet")
    owner = {"kind": "Widget", "name": "pg", "uid": uid, "controller": True}
    inner["metadata"]["ownerReferences"] = [owner]
    sim.create(inner)
    (owner,) = start_pod(sim, "inner", "inner-0", "StatefulSet")["metadata"]["ownerReferences"]
    sim.patch("inner-0", {"metadata": {"ownerReferences": [owner | {"kind": through}]}}, "Pod")
    sim.set_status("pg", "Widget", replicas=1, updatedReplicas=0)
    rotate(sim, 1, then="10s")
    (found,) = replica.cluster.workloads.named("shop", "pg")
    assert len(replica.cluster.pods.of(found)) == (through == "StatefulSet")
    assert "not the controller of its pods" in sim.events("pg", "EvictionStopped")[0]
    assert not sim.requests(**eviction.EVICTIONS)


@pytest.mark.parametrize(
    ("replicas", "owner", "word"),
    [(1, "Widget", "current"), (1, "Unknown", "unknown"), (0, None, "current")],
)
def test_an_extra_kind_is_not_current_while_its_pods_cannot_be_found(sim, replicas, owner, word):
    sim.start(extra_kinds=["example.com/v1/widgets:spec.workers.pod"])
    sim.create(o.secret("db", password="0"), o.workload("pg", o.env_from("db"), kind="Widget"))
    if owner:
        (named,) = start_pod(sim, "pg", "pg-0", "Widget")["metadata"]["ownerReferences"]
        sim.patch("pg-0", {"metadata": {"ownerReferences": [named | {"kind": owner}]}}, "Pod")
    sim.set_status("pg", "Widget", replicas=replicas)
    sim.pass_time("10s")
    assert status(sim, "pg") == word
