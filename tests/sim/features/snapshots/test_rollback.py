"""Automatic rollback, and the collection of copies. The tests play the workloads' controllers."""

import pytest

from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
    report_rolling,
    report_stateful_set,
    start_pod,
)
from tests.sim.stories import deploy, gaps, rotate
from tests.support import objects as o

GUARDED = {"snapshot": "all", "on_failure": "rollback"}


def copied_passwords(sim):
    copies = sim.names("Secret", labelSelector="restamp.dev/copy=true")
    return sorted(sim.secret(name)["password"] for name in copies)


def password_of(sim, pod):
    (variable,) = pod["spec"]["containers"][0]["env"]
    return sim.secret(variable["valueFrom"]["secretKeyRef"]["name"])["password"]


def roll_out_a_bad_value(sim):
    add_revision(sim, "web", 1)
    rotate(sim, "bad")
    add_revision(sim, "web", 2)
    report_rolling(sim, "web")


def test_a_deployment_goes_back_when_its_controller_gives_up(sim):
    sim.start()
    deploy(sim, "web", **GUARDED)
    roll_out_a_bad_value(sim)
    sim.pass_time("11m", stride="7s")
    assert password_of(sim, start_pod(sim, "web", "before")) == "bad"

    report_deadline_exceeded(sim, "web")
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert password_of(sim, start_pod(sim, "web", "after")) == "0"
    sim.pass_time("30s")
    assert (sim.rollouts("web"), len(sim.events("web", "Pinned"))) == (2, 1)
    assert sim.cli.status()["web"]["status"] == "pinned"

    rotate(sim, "good")
    assert password_of(sim, start_pod(sim, "web", "corrected")) == "good"
    report_healthy(sim, "web")
    rotate(sim, "bad")
    assert (sim.rollouts("web"), sim.reasons("web")[-1]) == (3, "RejectedContent")

    sim.annotate("web", o.ours(on_failure=None))
    sim.pass_time("3s")
    assert password_of(sim, start_pod(sim, "web", "unguarded")) == "bad"


def test_a_rollback_that_the_lost_key_rules_out_does_not_keep_the_correction_away(sim):
    replica = sim.start()
    deploy(sim, "web", **GUARDED)
    roll_out_a_bad_value(sim)
    replica.stop()
    report_deadline_exceeded(sim, "web")
    sim.within("restamp-system").delete("restamp-key", "Secret")
    sim.restart(replica)
    sim.pass_time("3s")
    rotate(sim, "good")
    assert password_of(sim, start_pod(sim, "web", "corrected")) == "good"
    assert sim.rollouts("web") == 2


def test_a_stateful_set_goes_back_at_its_deadline_also_after_a_failover(sim):
    leader, _ = sim.start(), sim.start()
    settings = o.ours(progress_deadline="1m", **GUARDED)
    pg = o.workload("pg", o.env("db", "password"), kind="StatefulSet", annotations=settings)
    stamp = o.stamp_of(sim.create(o.secret("db", password="0"), pg))
    add_revision(sim, "pg", 1, "StatefulSet")
    report_stateful_set(sim, "pg", is_ready=True)
    rotate(sim, "bad")
    report_stateful_set(sim, "pg", is_ready=False)
    leader.kill()
    sim.pass_time("70s")
    assert gaps(sim.rollout_times("pg", "StatefulSet")) == pytest.approx([60], abs=1)
    assert sim.stamp("pg", "StatefulSet") == stamp


def test_a_rollout_that_was_healthy_is_not_rolled_back_by_a_later_failure(sim):
    sim.start()
    deploy(sim, "web", **GUARDED)
    roll_out_a_bad_value(sim)
    report_healthy(sim, "web")
    sim.pass_time("5s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("replicas", [1, 2])
def test_it_goes_back_although_its_controller_keeps_no_revision(sim, replicas):
    for _ in range(replicas):
        sim.start(snapshot_grace="10s")
    deploy(sim, "web", **GUARDED)
    rotate(sim, "bad")
    report_rolling(sim, "web")
    sim.pass_time("40s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("3s")
    assert password_of(sim, start_pod(sim, "web", "after")) == "0"


def test_without_the_healthy_copy_the_failure_is_reported(sim):
    sim.start()
    deploy(sim, "web", **GUARDED)
    (healthy,) = sim.names("Secret", labelSelector="restamp.dev/copy=true")
    roll_out_a_bad_value(sim)
    sim.delete(healthy, "Secret")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1
    assert "cannot be rolled back" in sim.events("web", "RolloutFailed")[0]


@pytest.mark.parametrize(
    ("kind", "spec", "settings", "armed"),
    [
        ("Deployment", {"revisionHistoryLimit": 0}, {}, "armed"),
        ("Deployment", {"paused": True}, {}, "not armed: it is paused"),
        ("StatefulSet", {"podManagementPolicy": "Parallel"}, {}, "armed"),
        ("StatefulSet", {}, {}, "not armed: its template would go back"),
        ("StatefulSet", {}, {"strategy": "evict"}, "armed"),
        ("StatefulSet", {"updateStrategy": {"type": "OnDelete"}}, {}, "not armed: it is paused"),
    ],
)
def test_rollback_is_armed_only_where_it_brings_healthy_pods(sim, kind, spec, settings, armed):
    sim.start(evict_pods=True)
    annotations = o.ours(**GUARDED, **settings)
    web = o.workload("web", o.env("db", "password"), kind=kind, annotations=annotations, **spec)
    sim.create(o.secret("db", password="0"), web)
    if kind == "Deployment":
        report_healthy(sim, "web")
    else:
        report_stateful_set(sim, "web", is_ready=True)
    sim.pass_time("2s")
    assert sim.stored("web", kind)["explanation"]["rollback"].startswith(armed)


def test_a_refused_copy_leaves_the_source_live_and_says_so(sim):
    sim.start()
    deploy(sim, "web", snapshot="all")
    sim.refuse(403, verb="create", kind="Secret")
    rotate(sim, 1)
    assert password_of(sim, start_pod(sim, "web", "pod")) == "1"
    assert (copied_passwords(sim), len(sim.events("web", "NoSnapshot"))) == (["0"], 1)


def test_an_unused_copy_goes_after_one_grace_period_and_before_the_second_is_over(sim):
    sim.start(snapshot_grace="30s")
    deploy(sim, "web", snapshot="all")
    rotate(sim, 1, then="32s")
    assert copied_passwords(sim) == ["0", "1"]
    sim.pass_time("30s")
    assert copied_passwords(sim) == ["1"]


@pytest.mark.parametrize("kind", ["ReplicaSet", "Pod"])
def test_a_copy_stays_while_something_names_it(sim, kind):
    sim.start(snapshot_grace="10s")
    deploy(sim, "web", snapshot="all")
    holder = start_pod(sim, "web", "old") if kind == "Pod" else add_revision(sim, "web", 1)
    rotate(sim, 1, then="40s")
    assert copied_passwords(sim) == ["0", "1"]
    sim.delete(holder["metadata"]["name"], kind)
    sim.pass_time("21s")
    assert copied_passwords(sim) == ["1"]


def test_nothing_is_collected_while_the_pods_cannot_be_listed(sim):
    sim.start(snapshot_grace="10s")
    deploy(sim, "web", snapshot="all")
    with sim.refuse(500, kind="Pod"):
        rotate(sim, 1, then="40s")
        assert copied_passwords(sim) == ["0", "1"]
    sim.pass_time("21s")
    assert copied_passwords(sim) == ["1"]


def test_a_secret_that_only_looks_like_a_copy_is_left_alone(sim):
    sim.start(snapshot_grace="10s")
    deploy(sim, "web", snapshot="all")
    (name,) = sim.names("Secret", labelSelector="restamp.dev/copy=true")
    marks = sim.get(name, "Secret")["metadata"]
    sim.create(o.secret("mine", marks["annotations"], marks["labels"], password="mine"))
    sim.pass_time("40s")
    assert copied_passwords(sim) == ["0", "mine"]


def test_a_copy_that_is_taken_up_while_the_sweep_deletes_others_stays(sim):
    sim.start(snapshot_grace="10s")
    deploy(sim, "web", snapshot="all")
    (copy,) = sim.names("Secret", labelSelector="restamp.dev/copy=true")
    sim.delete("web")
    sim.pass_time("1s")
    reads = len(sim.requests(verb="get", name=copy))
    with sim.slow_replies("5s", times=1, verb="get", name=copy, user="replica-1"):
        sim.pass_time_until(lambda: len(sim.requests(verb="get", name=copy)) > reads)
        sim.create(o.workload("again", o.env("db", "password"), annotations=o.ours(snapshot="all")))
    sim.pass_time("1m")
    assert copied_passwords(sim) == ["0"]
