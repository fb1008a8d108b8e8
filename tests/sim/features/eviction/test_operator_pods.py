"""What must not go wrong where restamp knows neither the template nor the number of pods."""

import pytest

from restamp.model.times import timestamp
from tests.sim.features.eviction.stories import EVICTIONS, begin, rotate
from tests.sim.harness.members import Members, run
from tests.support import objects as o
from tests.support.secrets_store import provider_class, volume


def words(sim):
    return [obj["status"]["status"] for obj in sim.all("WorkloadStatus")]


def write_with_time(sim, **data):
    """The stand-in keeps no managedFields by itself."""
    edit = {"manager": "sync", "time": timestamp(sim.clock.now() + 1), "fieldsV1": {"f:data": {}}}
    sim.patch("db", {"metadata": {"managedFields": [edit]}, "stringData": data}, "Secret")


def test_an_eviction_whose_answer_is_lost_counts(sim):
    _, pg = begin(sim, True)
    pg.is_working = False
    with sim.lose_replies(times=1, **EVICTIONS):
        rotate(sim, "1", 15, pg)
    assert pg.passwords == ["0", "0"]
    pg.is_working = True
    run(sim, 12, pg)
    assert (pg.started, sim.events("pg", "ConfigChanged")) == (["1"] * 3, ["Secret/db changed"])


def test_the_pods_of_one_controller_have_one_status(sim):
    _, pg = begin(sim, True)
    with sim.refuse(429, **EVICTIONS):
        rotate(sim, "1", 5, pg)
        assert words(sim) == ["stamped-not-rolled"]
    run(sim, 60, pg)
    assert (pg.passwords, words(sim)) == (["1"] * 3, ["current"])


def test_a_pod_that_its_operator_takes_down_after_a_refusal_is_waited_for(sim):
    _, pg = begin(sim, True)
    pg.is_working = False
    with sim.refuse(403, **EVICTIONS):
        rotate(sim, "1", 4, pg)
    sim.delete("pg-2", "Pod")
    run(sim, 12, pg)
    assert pg.passwords == ["0", "0"]


def test_a_second_change_waits_for_the_missing_pod_also_with_no_event(sim):
    _, pg = begin(sim, True)
    pg.is_working = False
    with sim.refuse(403, verb="create", kind="Event"):
        rotate(sim, "1", 5, pg)
        rotate(sim, "2", 8, pg)
    assert pg.passwords == ["0", "0"]
    pg.is_working = True
    run(sim, 12, pg)
    assert pg.started == ["2"] * 3


def test_the_replacement_of_another_pod_does_not_end_the_wait(sim):
    _, pg = begin(sim, True)
    pg.is_working = False
    rotate(sim, "1", 5, pg)
    sim.delete("pg-1", "Pod")
    pg._count, pg.is_working = 2, True
    run(sim, 10, pg)
    assert pg.passwords == ["0", "1"]


def test_a_write_of_an_unwatched_key_does_not_excuse_a_crash(sim):
    _, pg = begin(sim, True, bake="20s")
    rotate(sim, "bad", 7, pg)
    write_with_time(sim, other="1")
    run(sim, 25, pg)
    assert pg.started == ["bad"]


def test_a_cache_that_lags_does_not_make_a_new_pod_old(sim):
    leader, pg = begin(sim, True)
    sim.start(evict_pods=True)
    leader._is_listening = False  # a live read by its webhook would refresh its cache
    with sim.stall_watches(kind="Secret"):
        sim.set_secret("db", password="1")
        sim.delete("pg-0", "Pod")
        pg.step()
        uid = sim.get("pg-0", "Pod")["metadata"]["uid"]
        run(sim, 10, pg)
        assert sim.get("pg-0", "Pod")["metadata"]["uid"] == uid
    run(sim, 12, pg)
    assert pg.started == ["1"] * 3


def test_pods_with_a_source_each_are_one_rollout(sim):
    sim.create(*(o.secret(f"pg-{number}", id=str(number)) for number in range(3)))
    _, pg = begin(sim, True, reads=[o.env("NAME", "id")], min_interval="1h")
    rotate(sim, "1", 15, pg)
    assert (pg.started, pg.fewest_ready) == (["1"] * 3, 2)


def test_a_hold_on_any_pod_holds_them_all(sim):
    _, pg = begin(sim, True)
    sim.annotate("pg-1", o.ours(hold="true"), "Pod")
    rotate(sim, "1", 10, pg)
    assert (pg.started, sim.reasons("pg")) == ([], ["Held"])


def test_a_pod_that_has_opted_out_stays_and_counts_while_it_is_down(sim):
    _, pg = begin(sim, True)
    sim.annotate("pg-0", o.ours(enabled="false"), "Pod")
    sim.set_status("pg-0", "Pod", conditions=[])
    write_with_time(sim, password="1")
    run(sim, 8, pg)
    assert pg.started == []
    assert "until pod/pg-0 is ready or gone" in sim.events("pg", "EvictionBlocked")[0]
    sim.set_status("pg-0", "Pod", conditions=[{"type": "Ready", "status": "True"}])
    run(sim, 12, pg)
    assert pg.passwords == ["0", "1", "1"]


def test_it_says_what_it_cannot_do_for_them(sim):
    sim.start(evict_pods=True, patch_pods=True, enable_csi_integration=True)
    sim.create(o.secret("db", password="0"), provider_class("vault"))
    settings = {"csi": "true", "sync_files": "true", "watch": "static"}
    Members(sim, "pg", is_operators=True, reads=[volume("vault")], **settings)
    said = " ".join(sim.events("pg", "SettingIgnored"))
    assert "restamp.dev/csi is not honoured: an operator's own pods follow no class" in said
    assert "restamp.dev/sync-files has no effect on an operator's own pods" in said


def test_they_need_no_watch_of_their_own(sim):
    _, pg = begin(sim, True)
    rotate(sim, "1", 15, pg)
    reads = [r.verb for r in sim.requests(kind="Pod") if r.verb in ("list", "watch")]
    assert (pg.started, reads) == (["1"] * 3, ["list", "watch"])


def test_nothing_is_evicted_or_current_while_pods_cannot_be_watched(sim):
    _, pg = begin(sim, True)
    sim.refuse(403, kind="Pod")
    sim.expire_watches()
    sim.pass_time("5s")
    assert words(sim) == ["unknown"]
    rotate(sim, "1", 10, pg)
    assert pg.started == []
    assert "cannot watch its pods" in sim.events("pg", "ReadFailed")[0]
    sim.heal()
    run(sim, 30, pg)
    assert (pg.started, pg.fewest_ready) == (["1"] * 3, 2)


def start_container(sim, pod):
    running = {"running": {"startedAt": (now := timestamp(sim.clock.now()))}}
    last = {"terminated": {"finishedAt": now}}
    sim.set_status(
        pod, "Pod", containerStatuses=[{"name": "app", "state": running, "lastState": last}]
    )


def test_a_pod_that_restarted_on_a_value_that_was_taken_back_is_evicted(sim):
    _, pg = begin(sim, True)
    for pod in ("pg-0", "pg-1", "pg-2"):
        start_container(sim, pod)
    sim.annotate("pg-0", o.ours(hold="true"), "Pod")
    run(sim, 10, pg)
    rotate(sim, "wrong", 10, pg)
    start_container(sim, "pg-1")
    run(sim, 10, pg)
    rotate(sim, "0", 10, pg)
    assert words(sim) == ["held"]
    kept = [sim.get(pod, "Pod")["metadata"]["uid"] for pod in ("pg-0", "pg-2")]
    sim.annotate("pg-0", o.ours(hold=None), "Pod")
    run(sim, 5, pg)
    start_container(sim, "pg-1")
    run(sim, 20, pg)
    assert pg.started == ["0"]
    assert [sim.get(pod, "Pod")["metadata"]["uid"] for pod in ("pg-0", "pg-2")] == kept
    assert words(sim) == ["current"]


def held_with_started_pods(sim):
    replica, pg = begin(sim, True)
    for pod in ("pg-0", "pg-1", "pg-2"):
        start_container(sim, pod)
    sim.annotate("pg-0", o.ours(hold="true"), "Pod")
    sim.pass_time("10s")
    return replica, pg


def write(sim, **data):
    sim.patch("db", {"stringData": data}, "Secret")
    sim.pass_time("10s")


@pytest.mark.parametrize("successor", [None, "restart", "slow restart", "failover"])
def test_a_held_pod_stays_stale_although_the_history_merges_the_states_that_showed_it(
    sim, successor
):
    replica, pg = held_with_started_pods(sim)
    if successor == "failover":
        sim.start(evict_pods=True)
    write(sim, password="wrong")
    start_container(sim, "pg-1")
    sim.pass_time("10s")
    for number in (*range(1, 20), 0):
        write(sim, password=str(number))
    if successor == "failover":
        replica.stop()
    elif successor == "restart":
        sim.restart(replica)
    elif successor:
        replica.stop()
        sim.delay("5s", verb="list", kind="Pod", times=1)
        sim.restart(replica)
    sim.pass_time("20s")
    assert words(sim) == ["held"]
    sim.annotate("pg-0", o.ours(hold=None), "Pod")
    run(sim, 30, pg)
    assert (pg.started[:1], words(sim)) == (["0"], ["current"])
    assert sim.get("pg-1", "Pod")["metadata"]["creationTimestamp"] > timestamp(sim.clock.now() - 31)


def test_many_changes_that_no_pod_took_evict_none_once_they_are_taken_back(sim):
    _, pg = held_with_started_pods(sim)
    for password in (*"abcdefghijkl", "0"):
        write(sim, password=password)
    sim.annotate("pg-0", o.ours(hold=None), "Pod")
    run(sim, 10, pg)
    assert pg.started == []


def test_a_held_change_of_pods_without_a_record_outlasts_a_restart(sim):
    replica = sim.start(evict_pods=True)
    sim.create(o.secret("db", password="0"))
    sim.pass_time("10s")
    sim.block_webhook()
    pg = Members(sim, "pg", is_operators=True)
    sim.heal()
    for pod in ("pg-0", "pg-1", "pg-2"):
        start_container(sim, pod)
    sim.annotate("shop", o.ours(freeze="true"), "Namespace")
    sim.pass_time("10s")
    write(sim, password="1")
    sim.restart(replica)
    sim.pass_time("20s")
    assert words(sim) == ["held"]
    sim.annotate("shop", o.ours(freeze=None), "Namespace")
    run(sim, 20, pg)
    assert pg.started == ["1"] * 3


@pytest.mark.parametrize(("key", "started"), [("password", ["1"] * 3), ("other", [])])
def test_pods_that_were_made_while_restamp_was_down_take_a_later_change(sim, key, started):
    replica = sim.start(evict_pods=True)
    sim.create(o.secret("db", password="0"))
    sim.pass_time("10s")
    replica.kill()
    pg = Members(sim, "pg", is_operators=True)
    for pod in ("pg-0", "pg-1", "pg-2"):
        start_container(sim, pod)
    sim.pass_time("10s")
    write(sim, **{key: "1"})
    sim.restart(replica)
    run(sim, 40, pg)
    assert pg.started == started
