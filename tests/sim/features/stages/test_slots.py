"""Limits on concurrent rollouts. The tests play the workloads' controllers."""

from tests.sim.harness.playing import (
    report_deadline_exceeded,
    report_healthy,
    report_rolling,
    report_stateful_set,
)
from tests.sim.stories import deploy, rolled, rotate
from tests.support import objects as o

NAMES = ("a", "b", "c", "d")


def test_a_source_lets_the_next_roll_when_one_is_healthy(sim):
    sim.start()
    deploy(sim, *NAMES, db=o.ours(max_concurrent="2"))
    rotate(sim, 1, then="30s")
    first, _ = rolled(sim, *NAMES)
    report_healthy(sim, first)
    sim.pass_time("1s")
    assert len(rolled(sim, *NAMES)) == 3
    report_healthy(sim, *rolled(sim, *NAMES))
    sim.pass_time("1s")
    assert [sim.rollouts(name) for name in NAMES] == [1, 1, 1, 1]


def test_a_bad_value_stops_at_the_slots_and_its_correction_gets_through(sim):
    sim.start()
    deploy(sim, *NAMES, db=o.ours(max_concurrent="1"))
    rotate(sim, "bad")
    (stuck,) = rolled(sim, *NAMES)
    report_deadline_exceeded(sim, stuck)
    sim.pass_time("11m", stride="7s")
    assert sim.events(stuck, "RolloutFailed")
    rotate(sim, "good")
    assert (rolled(sim, *NAMES), sim.rollouts(stuck)) == ([stuck], 2)


def test_a_write_that_its_controller_has_not_seen_wins_a_healthy_workload_no_slot(sim):
    sim.start(settle="10ms")
    deploy(sim, "a", "b", db=o.ours(max_concurrent="1"))
    rotate(sim, "good", then="50ms")
    for _ in "ab":
        report_healthy(sim, *rolled(sim, "a", "b"))
        sim.pass_time("50ms")
    sim.annotate("b", o.ours(hold="true"))  # so that a is the one to roll
    rotate(sim, "bad", then="150ms")
    report_healthy(sim, "b")  # it has seen restamp's note of the change
    sim.pass_time("100ms")
    report_rolling(sim, "a")
    assert (sim.rollouts("a"), sim.rollouts("b")) == (2, 1)
    assert len({sim.record(name)["rollout"]["time"] for name in "ab"}) == 1, "they must tie"
    sim.annotate("b", o.ours(hold="false"))
    sim.pass_time("1s")
    assert sim.rollouts("b") == 1


def test_deleting_a_workload_frees_its_slot(sim):
    sim.start()
    deploy(sim, "a", "b", db=o.ours(max_concurrent="1"))
    rotate(sim, 1)
    (first,) = rolled(sim, "a", "b")
    sim.delete(first)
    sim.pass_time("1s")
    assert sim.rollouts("b" if first == "a" else "a") == 1


def test_a_new_leader_counts_the_rollouts_that_are_under_way(sim):
    leader, _ = sim.start(), sim.start()
    deploy(sim, *NAMES, db=o.ours(max_concurrent="1"))
    rotate(sim, 1)
    leader.kill()
    sim.pass_time("30s")
    (first,) = rolled(sim, *NAMES)
    report_healthy(sim, first)
    sim.pass_time("1s")
    assert len(rolled(sim, *NAMES)) == 2


def test_the_clusters_cap_waits_for_a_deployments_own_deadline(sim):
    sim.start(max_concurrent_rollouts=1)
    deploy(sim, "a", "b")
    rotate(sim, 1)
    (first,) = rolled(sim, "a", "b")
    report_rolling(sim, first)
    sim.pass_time("11m", stride="7s")
    assert rolled(sim, "a", "b") == [first]
    report_deadline_exceeded(sim, first)
    sim.pass_time("1s")
    assert rolled(sim, "a", "b") == ["a", "b"]


def test_the_clusters_cap_gives_a_stateful_set_ten_minutes(sim):
    sim.start(max_concurrent_rollouts=1)
    deploy(sim, "web")
    sim.create(o.secret("pg", a="0"), o.workload("pg", o.env_from("pg"), kind="StatefulSet"))
    sim.set_secret("pg", a="1")
    sim.pass_time("3s")
    report_stateful_set(sim, "pg", is_ready=False)
    rotate(sim, 1)
    sim.pass_time("9m30s", stride="7s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["WaitingForSlot"])
    sim.pass_time("30s")
    (began,), (next_began,) = sim.rollout_times("pg", "StatefulSet"), sim.rollout_times("web")
    assert 599 <= next_began - began <= 601
