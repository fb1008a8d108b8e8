"""Eviction under the chart's own RBAC, by what the processes in the pods read."""

import pytest

from restamp.demo.processes import wait_for
from tests.e2e.pods import CRASH_ON_BAD, busybox, execute, is_ready, read_variable, wait_pods
from tests.support import objects as o

EVICT = o.ours(strategy="evict")


@pytest.fixture
def restamp(chart):
    return chart.install(evictPods=True, snapshots={"secrets": True})


def stateful_set(ns, settings, **spec):
    ns.create(o.secret("db", a="good"))
    options = {"kind": "StatefulSet", "annotations": EVICT | settings, "replicas": 2}
    ns.create(busybox("pg", o.env("db", "a"), **CRASH_ON_BAD, **options, **spec))
    return uids(wait_pods(ns, "pg", "StatefulSet"))


def uids(pods):
    return [pod["metadata"]["uid"] for pod in pods]


def test_on_delete_waits_for_its_budget_loses_one_pod_to_a_bad_value_and_gets_the_fix(ns):
    before = stateful_set(ns, o.ours(bake="2s"), updateStrategy={"type": "OnDelete"})
    ns.kubectl("create", "poddisruptionbudget", "pg", "--selector=app=pg", "--min-available=2")
    ns.set_secret("db", a="bad")
    assert "disruption budget" in ns.wait_event("pg", "EvictionBlocked")[0]
    assert uids(ns.all("Pod")) == before

    ns.kubectl("delete", "poddisruptionbudget", "pg")
    assert "in app of pod/pg-1" in ns.wait_event("pg", "RolloutFailed")[0]
    assert uids(ns.all("Pod"))[0] == before[0]

    ns.set_secret("db", a="fixed")
    wait_for(lambda: len(ns.events("pg", "Evicting")) >= 2, "the last eviction", 90)
    wait_for(lambda: before[0] not in uids(ns.all("Pod")), "the last old pod to go")
    assert read_variable(ns, "pg", "DB_A", "StatefulSet") == ["fixed"] * 2


def test_an_ordered_stateful_set_is_rid_of_the_pod_that_blocks_its_rollback(ns):
    before = stateful_set(ns, o.ours(snapshot="all", on_failure="rollback", bake="1m"))
    ns.set_secret("db", a="bad")
    ns.wait_event("pg", "Pinned")
    assert read_variable(ns, "pg", "DB_A", "StatefulSet") == ["good"] * 2
    assert uids(ns.all("Pod"))[0] == before[0]


def test_an_operators_own_pods_are_replaced_one_at_a_time(ns):
    owner = ns.create(o.secret("db", a="1"), o.config_map("brokers"))
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "brokers", "controller": True}
    metadata = {"labels": EVICT, "ownerReferences": [reference | {"uid": owner["metadata"]["uid"]}]}
    spec, ready = o.template_of(busybox("broker", o.volume("db")))["spec"], []

    def operate(wanted_evictions):
        """As an operator does: a pod that is gone is made again."""
        pods = {pod["metadata"]["name"]: pod for pod in ns.all("Pod")}
        for name in {"broker-0", "broker-1"} - pods.keys():
            ns.create({"kind": "Pod", "metadata": metadata | {"name": name}, "spec": spec})
        ready.append(sum(map(is_ready, pods.values())))
        is_evicted = len(ns.events("brokers", "Evicting")) == wanted_evictions
        return is_evicted and ready[-1] == 2 and list(pods.values())

    before = wait_for(lambda: operate(0), "the pods")
    ready.clear()
    ns.set_secret("db", a="2")
    after = wait_for(lambda: operate(2), "both to be replaced", 90)
    assert (min(ready), set(uids(before)) & set(uids(after))) == (1, set())
    assert [execute(ns, pod, "cat", "/secret-db/0/a") for pod in after] == ["2", "2"]
