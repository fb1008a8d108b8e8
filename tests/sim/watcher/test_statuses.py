"""The status objects: what they hold, how seldom they are written, and when they count."""

import json
from collections import Counter
from unittest.mock import Mock, patch

import pytest

from restamp.errors import TimedOutError, UserError
from restamp.watcher.reconcile import Reconciler
from tests.sim.evidence.pods import (
    make_pod,
    replace_pods,
    run,
    running,
    start_containers,
    word,
    write,
)
from tests.sim.harness.playing import report_healthy, report_rolling
from tests.support import objects as o

KINDS = ("SourceStatus", "WorkloadStatus")
WRITES = ("create", "update", "patch", "delete")


def stored(sim, name, kind):
    status = sim.get(name, kind)["status"]
    (condition,) = status["conditions"]
    return status, (condition["type"], condition["status"])


def writes(sim, kind=KINDS):
    return len(sim.requests(verb=WRITES, kind=kind))


def as_a_viewer(sim):
    sim.refuse(403, message="cannot patch", verb="patch", user="cli")
    sim.refuse(403, kind="Secret", user="cli")


def test_they_follow_a_change(sim):
    sim.start()
    running(sim, hold="true")
    write(sim, "10s", password="hunter2")
    source, delivered = stored(sim, "secret-db", "SourceStatus")
    workload, current = stored(sim, "deployment-web", "WorkloadStatus")
    assert (source["pods"], delivered) == (
        {"new": 0, "old": 1, "unknown": 0},
        ("Delivered", "False"),
    )
    assert source["resourceVersion"] == sim.get("db", "Secret")["metadata"]["resourceVersion"]
    assert (workload["status"], current) == ("held", ("Current", "False"))
    assert workload["detail"] == "Secret/db changed; held by restamp.dev/hold"
    assert "hunter2" not in json.dumps([source, workload])

    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1s")
    replace_pods(sim)
    sim.pass_time("10s")
    assert stored(sim, "secret-db", "SourceStatus")[1] == ("Delivered", "True")
    workload, current = stored(sim, "deployment-web", "WorkloadStatus")
    assert (workload["status"], current) == ("current", ("Current", "True"))
    assert workload["workload"]["generation"] == sim.get("web")["metadata"]["generation"]


@pytest.mark.parametrize("then", ["rest", "failover", "restart"])
def test_nothing_is_written_when_nothing_changes(sim, then):
    leader = sim.start()
    sim.start()
    running(sim)
    sim.pass_time_until(lambda: stored(sim, "secret-db", "SourceStatus")[0]["pods"]["new"])
    before = writes(sim)
    if then == "failover":
        leader.kill()
    elif then == "restart":
        for replica in list(sim.replicas):
            replica.kill()
        sim.restart(leader)
    sim.pass_time("10m", stride=1)
    assert (writes(sim), word(sim)) == (before, "current")


def test_they_follow_a_restart_that_changes_what_a_pod_has_of_an_unwatched_source(sim):
    def answers():
        sim.pass_time("40s")
        counts = stored(sim, "secret-db", "SourceStatus")[0]["pods"]
        detail = stored(sim, "deployment-web", "WorkloadStatus")[0]["detail"]
        return max(counts, key=counts.get), "Secret/db" in detail

    sim.start()
    sim.create(o.secret("api", token="0"))
    running(sim, o.env("db", "password"), o.env("api", "token"), exclude_secrets="db")
    assert answers() == ("new", False)
    write(sim, "10s", password="1")
    assert answers() == ("old", True)
    start_containers(sim, "web-0")
    assert answers() == ("new", False)


def test_an_unwatched_source_that_is_past_a_limit_costs_no_reconcile_at_rest(sim):
    sim.start()
    sim.create(o.secret("api", token="0"))
    running(sim, o.env("db", "password"), o.env("api", "token"), exclude_secrets="api")
    with patch("restamp.model.limits.NAMESPACE_KEYS", Mock(excess=lambda *_: "too many keys")):
        sim.set_secret("api", token="1")
        sim.pass_time("10s")
        with patch.object(Reconciler, "reconcile", autospec=True, return_value=None) as reconcile:
            sim.pass_time("10s")
    assert not reconcile.called


def test_a_pod_is_counted_by_its_stamp_although_its_workload_is_seen_late(sim):
    sim.start()
    sim.create(o.secret("db", password="0"))
    sim.pass_time("10s")
    with sim.stall_watches(kind="Deployment"):
        write(sim, password="1")
        sim.create(o.workload("web", o.env("db", "password")))
        replace_pods(sim)
        sim.pass_time("10s")
    sim.pass_time("10s")
    assert stored(sim, "secret-db", "SourceStatus")[0]["pods"]["new"] == 1


def test_a_new_label_on_a_source_costs_one_write(sim):
    sim.start()
    running(sim)
    before = writes(sim)
    sim.patch("db", {"metadata": {"labels": {"new": "label"}}}, "Secret")
    sim.pass_time("1m")
    assert (writes(sim), word(sim)) == (before + 1, "current")


def test_a_source_that_is_written_ten_times_a_second_has_a_bounded_object_and_rate(sim):
    sim.start()
    sim.create(o.secret("db", **{f"key-{n}": "0" for n in range(64)}))
    run(sim, "bare", spec=o.pod_spec(o.env_from("db")))
    for number in range(300):
        sim.set_secret("db", **{f"key-{number % 64}": str(number)})
        sim.pass_time("100ms")
    assert writes(sim) <= 2 * 30 + 2
    assert len(json.dumps(sim.get("secret-db", "SourceStatus"))) < 32 * 1024


def test_a_source_of_many_keys_has_a_small_object(sim):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0", **{f"key-{n}": "" for n in range(5000)}))
    run(sim, "bare", spec=o.pod_spec(o.env("db", "password")))
    sim.pass_time("10s")
    for number, (key, has) in enumerate([("key-1", "new"), ("password", "old")]):
        sim.set_secret("db", **{key: f"changed {number}"})
        sim.pass_time("10s")
        assert stored(sim, "secret-db", "SourceStatus")[0]["pods"][has] == 1
    assert len(json.dumps(sim.get("secret-db", "SourceStatus"))) < 2048


def test_only_sources_in_use_get_one_and_are_fetched(sim):
    sim.start()
    shared = sim.new_namespace("shared")
    shared.create(o.secret("private", a="0"))
    sim.create(o.secret("unused", a="0"), o.config_map("kube-root-ca.crt", ca="0"))
    running(sim, extra_secrets="shared/private")
    run(sim, "bare", spec=o.pod_spec(o.volume("kube-root-ca.crt", "configMap")))
    sim.set_secret("unused", a="1")
    sim.pass_time("10s")
    assert (sim.names("SourceStatus"), shared.names("SourceStatus")) == (["secret-db"], [])
    assert not sim.requests(verb="get", name=("unused", "kube-root-ca.crt"))


def test_a_source_status_outlives_its_source_and_goes_an_hour_after_nothing_names_it(sim):
    sim.start()
    running(sim)
    sim.delete("db", "Secret")
    sim.pass_time("2h", stride=5)
    assert stored(sim, "secret-db", "SourceStatus")[0]["resourceVersion"] == ""
    sim.delete("web-0", "Pod")
    sim.delete("web")
    sim.pass_time("55m", stride=5)
    assert (sim.names("SourceStatus"), sim.names("WorkloadStatus")) == (["secret-db"], [])
    sim.pass_time("10m", stride=5)
    assert sim.names("SourceStatus") == []


def test_they_go_when_the_namespace_loses_its_label(sim):
    sim.start()
    running(sim)
    sim.label(None)
    sim.pass_time("5m", stride=1)
    assert [sim.names(kind) for kind in KINDS] == [[], []]


def test_deleted_objects_are_written_again_from_memory(sim):
    sim.start()
    running(sim)
    write(sim, "3s", host="1")
    before = stored(sim, "secret-db", "SourceStatus")[0]["history"]
    sim.delete("secret-db", "SourceStatus")
    sim.delete("deployment-web", "WorkloadStatus")
    sim.pass_time("10s")
    assert (stored(sim, "secret-db", "SourceStatus")[0]["history"], word(sim)) == (
        before,
        "current",
    )


def test_another_installations_objects_are_left_alone(sim):
    other = sim.new_namespace("other", mode=None)
    for name, kind in (("secret-db", "SourceStatus"), ("deployment-web", "WorkloadStatus")):
        other.create({"kind": kind, "metadata": {"name": name}, "status": {"key": "theirs"}})
    sim.start()
    sim.pass_time("2h", stride=5)
    assert writes(sim) == 0


def test_a_viewer_gets_an_admins_answer(sim):
    sim.start()
    running(sim, hold="true")
    as_a_viewer(sim)
    assert (word(sim), sim.cli.wait()) == ("current", ["current"])
    write(sim, password="1")
    assert word(sim) == "held"


@pytest.mark.parametrize("is_viewer", [False, True])
@pytest.mark.parametrize("fault", ["dead", "behind", "hung", "cannot write"])
def test_a_stored_word_from_before_a_change_is_no_all_clear(sim, is_viewer, fault):
    replica = sim.start()
    running(sim)
    if is_viewer:
        as_a_viewer(sim)
    if fault == "dead":
        replica.kill()
    elif fault == "behind":
        sim.refuse(500, kind="Secret", verb=("watch", "list"), user=replica.name)
        sim.api.cut_watches()
    elif fault == "hung":
        sim.stall_watches(kind="Secret", user=replica.name)
    else:
        sim.refuse(500, kind=KINDS, verb=WRITES)
    write(sim, "200ms", password="between")
    replace_pods(sim)
    write(sim, password="0")
    with pytest.raises(TimedOutError):
        sim.cli.wait(timeout="1s")


@pytest.mark.parametrize("hung", [("Secret",), ("Secret", "Pod")])
def test_nor_is_one_about_an_absent_source_that_came_and_went_while_a_watch_hung(sim, hung):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.workload("web", o.env("db", "password", optional=True)))
    replace_pods(sim)
    sim.pass_time("10s")
    assert word(sim) == "current"
    with sim.stall_watches(kind=hung):
        sim.create(o.secret("db", password="0"))
        start_containers(sim, "web-0")
        sim.delete("db", "Secret")
        assert word(sim) == "unknown"
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_a_gap_begins_when_the_watch_began_to_hang_and_not_when_the_replica_died(sim):
    replica = sim.start()
    running(sim)
    with sim.stall_watches(kind="Secret"):
        write(sim, "1s", password="between")
        start_containers(sim, "web-0")
        write(sim, "20s", password="0")
        replica.kill()
    sim.restart(replica)
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_without_the_definitions_it_rolls_and_gives_no_all_clear(sim):
    sim.api.served -= set(KINDS)
    sim.start()
    running(sim)
    write(sim, "3s", password="1")
    replace_pods(sim)
    assert (sim.rollouts("web"), word(sim)) == (1, "unknown")
    with pytest.raises(UserError, match="the status definitions are not installed"):
        sim.cli.wait()

    sim.api.served |= set(KINDS)
    sim.pass_time("3m")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), word(sim), sim.names("SourceStatus")) == (
        1,
        "current",
        ["secret-db"],
    )


def test_a_plain_change_costs_one_touch_one_event_and_few_status_writes(sim):
    sim.start()
    running(sim)
    before = len(sim.requests())
    write(sim, "3s", password="1")
    report_rolling(sim, "web")
    make_pod(sim, "web-1", "web")
    sim.pass_time("6s")
    start_containers(sim, "web-1")
    sim.pass_time("6s")
    sim.delete("web-0", "Pod")
    report_healthy(sim, "web")
    sim.pass_time("1m")
    writes = [r for r in sim.requests()[before:] if r.verb in ("create", "update", "patch")]
    assert Counter(r.kind for r in writes if r.kind != "Lease") == {
        "Deployment": 1,
        "Event": 1,
        "WorkloadStatus": 3,
        "SourceStatus": 2,
    }
    assert word(sim) == "current"


def test_a_new_leader_keeps_the_status_of_a_workload_that_a_restore_brings_back(sim):
    sim.start()
    running(sim)
    backup = sim.backup()
    sim.delete("web")
    sim.pass_time("5s")
    with sim.disconnect():
        sim.api.cut_watches()
        sim.pass_time("30s")
        sim.restore(backup)
        unlisted = sim.disconnect(kind="Deployment")
        deletions = len(sim.requests(verb="delete", kind="WorkloadStatus"))
    with unlisted:
        sim.pass_time("3m")
    sim.pass_time("30s")
    assert len(sim.requests(verb="delete", kind="WorkloadStatus")) == deletions
