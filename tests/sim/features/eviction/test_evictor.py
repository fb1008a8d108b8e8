"""Evicting the pods of an OnDelete StatefulSet, and an operator's own."""

import pytest

from tests.sim.evidence.pods import make_pod
from tests.sim.features.eviction.stories import EVICTIONS, begin, rotate
from tests.sim.harness.members import EVICT, Members, run
from tests.support import objects as o

MISSING = "no old pod is evicted until a missing pod is back"
both = pytest.mark.parametrize("is_operators", [False, True], ids=["StatefulSet", "operator"])


@both
def test_each_pod_is_evicted_once_when_the_last_is_ready_and_baked(sim, is_operators):
    _, pg = begin(sim, is_operators, bake="8s")
    sim.set_secret("db", other="1")
    run(sim, 4, pg)
    rotate(sim, "1", 45, pg)
    assert (pg.started, pg.fewest_ready) == (["1"] * 3, 2)
    first, second, third = (request.time for request in sim.requests(**EVICTIONS))
    assert min(second - first, third - second) >= 9
    assert sim.reasons("pg").count("Evicting") == 3
    assert sim.events("pg", "ConfigChanged") == ["Secret/db changed (key password)"]
    assert is_operators or sim.cli.status()["pg"]["status"] == "current"


@both
def test_a_crash_that_a_hung_watch_hides_costs_no_second_pod(sim, is_operators):
    _, pg = begin(sim, is_operators, bake="10s")
    sim.set_secret("db", password="bad")
    while not pg.started:
        run(sim, 1, pg)
    run(sim, 2, pg)
    with sim.stall_watches(kind="Pod"):
        run(sim, 20, pg)
    run(sim, 5, pg)
    assert len(sim.requests(**EVICTIONS)) == 1
    assert sim.events("pg", "RolloutFailed")


@both
@pytest.mark.parametrize("bad", ["bad", "dead"])
def test_a_bad_value_costs_one_pod_and_the_fix_replaces_that_first(sim, is_operators, bad):
    replica, pg = begin(sim, is_operators, bake="6s", progress_deadline="5s")
    rotate(sim, bad, 20, pg)
    assert sim.events("pg", "RolloutFailed")
    sim.restart(replica)
    run(sim, 8, pg)
    assert pg.passwords == ["0", "0", bad]
    rotate(sim, "fixed", 6, pg)
    assert pg.passwords == ["0", "0", "fixed"]
    run(sim, 24, pg)
    assert (pg.started, pg.fewest_ready) == ([bad, *["fixed"] * 3], 2)


@pytest.mark.parametrize(("is_only_change", "started"), [(True, []), (False, ["1"] * 3)])
def test_a_recreated_source_stops_it_only_if_nothing_else_changed(sim, is_only_change, started):
    sim.start(evict_pods=True, snapshots="none")
    sim.create(o.secret("db", password="0"), o.secret("tls", crt="0") | {"immutable": True})
    pg = Members(sim, "pg", reads=[o.env("tls", "crt")])
    make_pod(sim, "holder", spec=o.pod_spec(o.env("tls", "crt")))
    sim.delete("tls", "Secret")
    sim.create(o.secret("tls", crt="1") | {"immutable": True})
    rotate(sim, "0" if is_only_change else "1", 45, pg)
    assert (pg.started, bool(sim.events("pg", "EvictionStopped"))) == (started, is_only_change)


def test_a_rollback_evicts_only_the_failed_pod(sim):
    _, pg = begin(sim, bake="8s", snapshot="all", on_failure="rollback")
    rotate(sim, "bad", 25, pg)
    assert (pg.started, sim.cli.status()["pg"]["status"]) == (["bad", "0"], "pinned")


@both
def test_a_budgets_refusal_is_a_reported_wait(sim, is_operators):
    replica, pg = begin(sim, is_operators)
    with sim.refuse(429, message="it would violate the pod's disruption budget", **EVICTIONS):
        rotate(sim, "1", 16, pg)
        (message,) = sim.events("pg", "EvictionBlocked")
        assert "cannot evict pod/pg-2" in message
        assert is_operators or "disruption budget" in sim.cli.status()["pg"]["detail"]
        assert replica.metric("stale_workloads", reason="EvictionBlocked") == 1
        assert len(sim.requests(**EVICTIONS)) <= 4
    run(sim, 18, pg)
    assert pg.started == ["1"] * 3


@both
@pytest.mark.parametrize(
    ("name", "kind", "setting"), [("shop", "Namespace", "freeze"), ("db", "Secret", "hold")]
)
def test_a_freeze_or_a_hold_stops_it_halfway(sim, is_operators, name, kind, setting):
    _, pg = begin(sim, is_operators, bake="3s")
    rotate(sim, "1", 5, pg)
    sim.annotate(name, o.ours(**{setting: "true"}), kind)
    run(sim, 12, pg)
    assert pg.started == ["1"]
    assert {"Frozen", "Held"} & set(sim.reasons("pg"))
    sim.annotate(name, o.ours(**{setting: None}), kind)
    run(sim, 16, pg)
    assert pg.started == ["1"] * 3


@both
def test_observe_mode_evicts_nothing(sim, is_operators):
    _, pg = begin(sim, is_operators, observe="true")
    rotate(sim, "1", 8, pg)
    assert (pg.started, len(sim.events("pg", "WouldRoll"))) == ([], 1)


@both
def test_with_no_replacement_not_even_a_new_leader_evicts_another(sim, is_operators):
    replica, pg = begin(sim, is_operators)
    pg.is_working = False
    rotate(sim, "1", 8, pg)
    sim.restart(replica)
    run(sim, 8, pg)
    assert pg.passwords == ["0", "0"]
    pg.is_working = True
    run(sim, 12, pg)
    assert pg.passwords == ["1"] * 3


@pytest.mark.parametrize("then", ["deploy", "correction", "restart of restamp"])
def test_a_replacement_that_never_comes_is_reported_whatever_happens_meanwhile(sim, then):
    replica, pg = begin(sim)
    pg.is_working = False
    rotate(sim, "1", 8, pg)
    if then == "deploy":
        sim.set_image("pg", "app:2", "StatefulSet")
    elif then == "correction":
        sim.set_secret("db", password="2")
    else:
        sim.restart(replica)
    run(sim, 20, pg)
    assert sim.events("pg", "EvictionBlocked") == [MISSING]
    assert MISSING in sim.cli.status()["pg"]["detail"]
    pg.is_working = True
    run(sim, 12, pg)
    assert (len(pg.started), sim.cli.status()["pg"]["status"]) == (3, "current")


def test_a_rollout_restart_replaces_the_pod_that_failed(sim):
    _, pg = begin(sim, bake="8s")
    rotate(sim, "bad", 25, pg)
    restarted = {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}
    sim.patch("pg", {"spec": {"template": restarted}}, "StatefulSet")
    run(sim, 25, pg)
    assert (pg.started, pg.passwords) == (["bad"] * 2, ["0", "0", "bad"])


@both
def test_a_change_while_restamp_is_down_is_not_lost(sim, is_operators):
    replica, pg = begin(sim, is_operators)
    replica.stop()
    rotate(sim, "1", 3, pg)
    sim.restart(replica)
    run(sim, 18, pg)
    assert pg.started == ["1"] * 3


@both
def test_a_bad_value_stops_at_the_first_stage(sim, is_operators):
    _, pg = begin(sim, is_operators, o.ours(stages="1", bake="6s"))
    other = Members(sim, "redis", 1, is_operators=not is_operators)
    rotate(sim, "bad", 20, pg, other)
    assert (pg.started, other.started) == (["bad"], [])
    assert len(sim.events("db", "ReleaseStopped")) == 1
    rotate(sim, "fixed", 25, pg, other)
    assert (pg.passwords, other.started) == (["fixed"] * 3, [])
    run(sim, 18, pg, other)
    assert other.started == ["fixed"]


@pytest.mark.parametrize(
    ("guard", "count", "bad", "deploy_after"),
    [
        ({"stages": "1"}, 1, "bad", 7),
        ({"stages": "1"}, 3, "bad", 25),
        ({"stages": "1"}, 1, "dead", 25),
        ({"max_concurrent": "1"}, 1, "bad", 25),
        ({"max_concurrent": "1"}, 3, "dead", 7),
    ],
)
def test_a_deploy_tries_a_bad_value_again_and_does_not_prove_it(
    sim, guard, count, bad, deploy_after
):
    sim.start(evict_pods=True)
    sim.create(o.secret("db", o.ours(bake="8s", **guard), password="0"))
    pg = Members(sim, "pg", count, progress_deadline="5s")
    other = Members(sim, "redis", 1, hold="true")
    rotate(sim, bad, deploy_after, pg, other)
    assert pg.started == [bad]
    sim.annotate("redis", o.ours(hold=None), "StatefulSet")
    sim.set_image("pg", "app:2", "StatefulSet")
    run(sim, 40, pg, other)
    assert (pg.started, pg.passwords.count(bad), other.started) == ([bad] * 2, 1, [])
    assert sim.cli.status()["pg"]["status"] == "failed"


def test_a_deploy_during_the_bake_neither_ends_it_nor_evicts_that_pod_again(sim):
    sim.start(evict_pods=True)
    sim.create(o.secret("db", o.ours(bake="20s", stages="1"), password="0"))
    pg, other = Members(sim, "pg", 1), Members(sim, "redis", 1)
    rotate(sim, "1", 8, pg, other)
    sim.set_image("pg", "app:2", "StatefulSet")
    run(sim, 10, pg, other)
    assert (pg.started, other.started) == (["1"], [])
    run(sim, 20, pg, other)
    assert (pg.started, other.started) == (["1"], ["1"])


def test_if_the_replacement_is_old_too_it_stops_and_says_so(sim):
    _, pg = begin(sim, is_operators=True)
    copied = sim.get("pg-0", "Pod")["metadata"]["annotations"]
    o.template_of(pg._obj)["metadata"]["annotations"] = copied
    sim.block_webhook()
    rotate(sim, "1", 12, pg)
    assert len(pg.started) == 1
    assert "pod/pg-2 has replaced an evicted pod" in sim.events("pg", "EvictionStopped")[0]


def test_pods_that_were_there_first_are_adopted_and_a_bare_one_is_never_evicted(sim):
    sim.create(o.secret("db", password="0"))
    pg = Members(sim, "pg", is_operators=True)
    spec = o.pod_spec(o.env_from("db"))
    sim.create({"kind": "Pod", "metadata": {"name": "bare", "labels": EVICT}, "spec": spec})
    sim.start(evict_pods=True)
    run(sim, 4, pg)
    assert pg.started == []
    rotate(sim, "1", 15, pg)
    assert (pg.started, bool(sim.get("bare", "Pod"))) == (["1"] * 3, True)
    assert "has no controller" in sim.events("bare", "EvictionStopped")[0]


def test_a_new_image_alone_evicts_nothing(sim):
    _, pg = begin(sim)
    rotate(sim, "1", 18, pg)
    sim.set_image("pg", "app:2", "StatefulSet")
    run(sim, 8, pg)
    assert pg.started == ["1"] * 3


def test_without_the_permission_it_warns_and_with_it_takes_up_the_pending_change(sim):
    replica = sim.start()
    sim.create(o.secret("db", password="0"))
    pg = Members(sim, "pg")
    rotate(sim, "1", 8, pg)
    assert (pg.started, sim.cli.status()["pg"]["status"]) == ([], "stamped-not-rolled")
    assert "evictPods" in sim.events("pg", "SettingIgnored")[0]
    replica.stop()
    sim.restart(replica, evict_pods=True)
    run(sim, 16, pg)
    assert pg.started == ["1"] * 3


@both
def test_only_the_keys_of_a_key_list_evict_and_a_new_match_does(sim, is_operators):
    sim.create(o.secret("tls", **{"a.crt": "0", "store.p12": "0"}))
    replica, pg = begin(sim, is_operators, reads=[o.volume("tls")], exclude_secrets="tls[*.p12]")
    sim.set_secret("tls", **{"store.p12": "1"})
    run(sim, 6, pg)
    assert pg.started == []
    replica.stop()
    sim.set_secret("tls", **{"b.crt": "0"})
    sim.restart(replica)
    run(sim, 18, pg)
    assert (len(pg.started), pg.fewest_ready) == (3, 2)


def test_a_synced_file_evicts_nothing_and_a_variable_still_does(sim):
    sim.start(evict_pods=True, patch_pods=True)
    sim.create(o.secret("db", password="0"), o.secret("tls", crt="0"))
    pg = Members(sim, "pg", reads=[o.volume("tls")], watch="static", sync_files="true")
    for name in ("pg-0", "pg-1", "pg-2"):
        sim.set_status(name, "Pod", phase="Running")
    sim.set_secret("tls", crt="1")
    run(sim, 8, pg)
    assert (pg.started, len(sim.requests(manager="restamp-nudge"))) == ([], 6)
    rotate(sim, "1", 18, pg)
    assert (pg.started, pg.fewest_ready) == (["1"] * 3, 2)
