"""A staged rollout, with pods that crash after they were ready."""

import pytest

from restamp.cli.common.consumers import find_readers
from restamp.cli.wait.query import wait_for_readers
from restamp.errors import UserError
from tests.sim.features.stages.stories import DB, STAGE, begin, stall_stateful_sets
from tests.sim.harness.services import Services
from tests.sim.stories import pod_requests
from tests.support import objects as o


@pytest.fixture
def services(sim):
    return Services(sim)


def statuses(sim):
    return [item["status"] for item in sim.cli.status().values()]


def test_a_good_value_goes_stage_by_stage_and_each_bakes(sim, services):
    begin(sim, services)
    services.rotate("1", then=10)
    assert (services.had("1"), statuses(sim)) == ("a", ["baking", *["held"] * 4])
    assert sim.events("b", "WaitingForStage") == [
        "Secret/db changed; held behind stage 1 of 3 of Secret/db (not yet good: Deployment/a)"
    ]
    assert sim.get("secret-db", "SourceStatus")["status"]["stage"] == "1/3"
    (release,) = sim.cli.query(lambda reader, _: find_readers(reader, DB)).staged_rollouts
    assert [(place.stage, place.state) for place in release.consumers] == [
        (1, "baking"),
        *[(2, "waiting")] * 2,
        *[(3, "waiting")] * 2,
    ]
    waits = [sim.cli.begin_wait(), sim.cli.begin(lambda reader, _: wait_until_safe(reader))]
    services.run(36)
    assert services.had("1") == "abcde"
    assert not any(wait.done() for wait in waits), "the last stage is still baking"
    services.run(STAGE)
    assert statuses(sim) == ["current"] * 5
    assert "stage" not in sim.get("secret-db", "SourceStatus")["status"]
    assert [wait.exception() for wait in waits] == [None, None]
    (a,), (b,), (c,), (d,), (e,) = map(sim.rollout_times, "abcde")
    assert [b - a, c - b, d - c, e - d] == pytest.approx([18, 0, 18, 0], abs=2)


async def wait_until_safe(reader):
    return await wait_for_readers(reader, DB, None, (), 600, lambda _: None)


def test_a_bad_value_is_rolled_back_in_the_first_stage_and_the_fix_starts_there(sim, services):
    replica = begin(sim, services, snapshot="all", on_failure="rollback")
    services.rotate("bad", then=2 * STAGE)
    assert services.passwords == {"a": ["0", "bad", "0"]} | {name: ["0"] for name in "bcde"}
    rolled, back = sim.rollout_times("a")
    assert back - rolled < 16, "it does not wait for a deadline"
    assert sim.events("db", "ReleaseStopped") == [
        "the release has stopped at stage 1 of 3: in Deployment/a, a container restarted while it "
        "baked (Error, exit code 1, in app of pod/a-6-x), so it was rolled back. Users that have "
        "not got the value: 4. Correct the value, and it goes there first; or, to try the same "
        "value again, run kubectl -n shop rollout restart deployment/a"
    ]
    assert replica.metric("stopped_releases") == 1
    with pytest.raises(UserError, match=r"deployment/b will not roll.*stopped at stage 1"):
        sim.cli.wait("deploy/b")
    with pytest.raises(UserError, match="Secret/db: the release has stopped"):
        sim.cli.query(lambda reader, _: wait_until_safe(reader))

    services.rotate("fixed", then=10)
    assert (services.had("fixed"), replica.metric("stopped_releases")) == ("a", 0)
    services.run(2 * STAGE)
    assert (services.had("fixed"), services.had("bad")) == ("abcde", "a")
    assert len(sim.events("db", "ReleaseStopped")) == 1


def test_a_value_that_was_rolled_back_before_stops_the_stages_at_once(sim, services):
    begin(sim, services, "ab", snapshot="all", on_failure="rollback")
    for password in ("bad", "fixed", "bad"):
        services.rotate(password, then=2 * STAGE)
    assert services.passwords == {"a": ["0", "bad", "0", "fixed"], "b": ["0", "fixed"]}
    assert "in Deployment/a, it was rolled back before" in sim.events("db", "ReleaseStopped")[-1]
    with pytest.raises(UserError, match=r"has stopped .* it was rolled back before"):
        sim.cli.query(lambda reader, _: wait_until_safe(reader))


def test_the_whole_stage_goes_back_but_not_what_a_person_rolls_afterwards(sim, services):
    begin(
        sim, services, "abc", {"stages": "2", "bake": "15s"}, snapshot="all", on_failure="rollback"
    )
    services.rotate("1", then=6)
    services.restart_container("b")
    services.run(6)
    assert services.passwords == {"a": ["0", "1", "0"], "b": ["0", "1", "0"], "c": ["0"]}
    assert "in Deployment/b, a container restarted" in sim.cli.status()["c"]["detail"]
    assert not sim.cli.roll("deploy/c")["c"][0]
    sim.cli.roll("deploy/c", force=True)
    services.run(6)
    assert services.passwords["c"] == ["0", "1"]
    assert len(sim.events("db", "ReleaseStopped")) == 1


def test_a_second_bad_value_goes_back_to_the_last_baked_revision(sim, services):
    begin(sim, services, "ab", snapshot="all", on_failure="rollback")
    services.rotate("unproven", then=6)
    services.rotate("bad", then=STAGE)
    assert services.passwords == {"a": ["0", "unproven", "bad", "0"], "b": ["0"]}


def test_taking_the_value_back_ends_the_stop(sim, services):
    replica = begin(sim, services, "ab", snapshot="all", on_failure="rollback")
    services.rotate("bad", then=STAGE)
    services.rotate("0", then=5)
    assert (statuses(sim), replica.metric("stopped_releases")) == (["current"] * 2, 0)
    assert services.passwords == {"a": ["0", "bad", "0"], "b": ["0"]}


@pytest.mark.parametrize("killed_after", [3, 12, 19, 24])
def test_a_failover_skips_no_stage_and_repeats_no_rollout(sim, services, killed_after):
    leader = begin(sim, services, "abc", {"stages": "1, 2", "bake": "15s"})
    sim.start()
    services.rotate("1", then=killed_after)
    leader.kill()
    services.run(62 - killed_after)
    (a,), (b,), (c,) = map(sim.rollout_times, "abc")
    assert min(b - a, c - b) >= 16


def test_a_crash_outlasts_its_pod_and_restamp(sim, services):
    replica = begin(sim, services, "ab")
    services.rotate("bad", then=STAGE)
    sim.delete("a-3-x", "Pod")
    sim.restart(replica)
    sim.pass_time("30s")
    assert (services.had("bad"), statuses(sim)) == ("a", ["failed", "held"])
    assert len(sim.events("db", "ReleaseStopped")) == 1


def test_a_crash_while_restamp_is_down_is_found(sim, services):
    replica = begin(sim, services, "ab")
    services.rotate("bad", then=5)
    replica.kill()
    services.run(30)
    sim.restart(replica)
    services.run(5)
    assert (services.had("bad"), statuses(sim)) == ("a", ["failed", "held"])


@pytest.mark.parametrize(("value", "had"), [("bad", "a"), ("1", "ab")])
def test_no_bake_ends_while_the_watch_of_pods_hangs(sim, services, value, had):
    begin(sim, services, "ab")
    services.rotate(value, then=5)
    with sim.stall_watches(kind="Pod"):
        sim.create({"kind": "Pod", "metadata": {"name": "other"}, "spec": o.pod_spec()})
        services.run(STAGE)
        assert (services.had(value), statuses(sim)) == ("a", ["baking", "held"])
    services.run(5)
    assert services.had(value) == had


@pytest.mark.parametrize(("reason", "goes_on"), [("StartError", True), ("OOMKilled", False)])
def test_one_restart_that_the_program_did_not_cause_is_excused(sim, services, reason, goes_on):
    begin(sim, services, "ab")
    services.rotate("1", then=6)
    services.restart_container("a", reason, 128)
    services.run(STAGE)
    assert services.had("1") == ("ab" if goes_on else "a")


def test_a_restart_of_the_workload_tries_the_same_value_again(sim, services):
    begin(sim, services, "ab")
    services.rotate("1", then=6)
    services.restart_container("a")
    services.run(STAGE)
    sim.set_image("a", "app:2")
    services.run(10)
    assert statuses(sim) == ["baking", "held"]
    services.run(10)
    assert services.had("1") == "ab"


def test_a_stage_that_is_scaled_to_zero_or_deleted_proves_nothing(sim, services):
    begin(sim, services, "abcd")
    services.rotate("1", then=6)
    sim.patch("a", {"spec": {"replicas": 0}})
    services.run(6)
    assert services.had("1") == "ab"
    sim.delete("b")
    services.run(6)
    assert services.had("1") == "abc"


def test_consumers_that_were_good_on_another_key_prove_nothing(sim, services):
    begin(sim, services, "ab", {"stages": "1"})
    services.deploy(*"cde", reads=o.env("db", "other"))
    services.rotate("1", then=10)
    sim.set_secret("db", other="1")
    sim.pass_time("5s")
    assert [sim.rollouts(name) for name in "abcde"] == [1, 1, 1, 0, 0]


def test_a_value_that_is_written_between_the_scheduler_and_the_touch_starts_at_the_first_stage(
    sim, services
):
    begin(sim, services, "a", {"stages": "1"})
    services.deploy(*"bc", hold="true")
    services.rotate("1", then=6)
    sim.stall_watches(kind="Secret")
    sim.set_secret("db", password="bad")
    for name in "bc":
        sim.annotate(name, o.ours(hold="false"))
    sim.pass_time("5s")
    assert any(touch.manager.startswith("restamp-stage") for touch in sim.requests(name="b"))
    assert [sim.rollouts(name) for name in "abc"] == [2, 0, 0]


def test_order_needs_no_stages_and_waits_for_a_held_consumer(sim, services):
    begin(sim, services, "ab", {})
    services.deploy("z", order="-1", hold="true")
    services.rotate("1", then=10)
    assert sim.events("a", "WaitingForOrder") == [
        "Secret/db changed; held by restamp.dev/order, for order -1 "
        "(not yet good: Deployment/z, which is held)"
    ]
    sim.annotate("z", o.ours(hold="false"))
    # Or the stand-in would report the old pod as healthy for the generation that has just rolled.
    sim.pass_time("100ms")
    services.run(5)
    (a,), (b,), (z,) = map(sim.rollout_times, "abz")
    assert z + 1 <= min(a, b)
    assert not pod_requests(sim)


def test_a_bake_keeps_its_slot_and_the_longest_applies(sim, services):
    begin(sim, services, "ab", {"max_concurrent": "1", "bake": "2s"}, bake="12s")
    services.rotate("1", then=STAGE)
    (a,), (b,) = map(sim.rollout_times, "ab")
    assert 13 <= abs(b - a) <= 17


def test_without_the_right_to_list_pods_a_bake_goes_by_the_workloads_status(sim, services):
    begin(sim, services, "ab")
    sim.refuse(403, verb="list", kind="Pod", user="replica-1")
    services.rotate("1", then=STAGE + 1)
    (a,), (b,) = map(sim.rollout_times, "ab")
    assert b - a >= 16


@pytest.mark.parametrize("seconds", [30, 900])
@pytest.mark.parametrize("is_default", [False, True])
def test_a_stateful_set_that_never_gets_ready_stops_the_stages_at_its_deadline(
    sim, seconds, is_default
):
    def stop_by_the_commands():
        return sim.cli.query(lambda reader, _: find_readers(reader, DB)).staged_rollouts[0].stop

    if is_default:
        replica = sim.start(workload_default=f"progress-deadline={seconds}s")
        stall_stateful_sets(sim)
    else:
        replica = sim.start()
        stall_stateful_sets(sim, progress_deadline=f"{seconds}s")
    sim.pass_time(seconds - 5, stride="7s")
    assert (replica.metric("stopped_releases"), stop_by_the_commands()) == (0, None)
    sim.pass_time("5s")
    (event,) = sim.events("db", "ReleaseStopped")
    assert "StatefulSet/a, it has passed its progress" in event
    assert stop_by_the_commands() == event


@pytest.mark.parametrize("lost_after", [4, STAGE])
def test_a_bad_value_stays_in_its_stage_when_the_statuses_are_lost(sim, services, lost_after):
    begin(sim, services, "ab")
    services.rotate("bad", then=lost_after)
    replica = sim.leader
    replica.kill()
    for kind in ("WorkloadStatus", "SourceStatus"):
        for name in sim.names(kind):
            sim.delete(name, kind)
    sim.restart(replica)
    services.run(2 * STAGE)
    assert (services.had("bad"), statuses(sim)) == ("a", ["failed", "held"])
    assert sim.state("a")["verification"]["crash"]


def test_the_installations_defaults_guard_a_fleet_and_plan_shows_the_stages(sim, services):
    sim.start(workload_default="bake=15s", source_default="stages=1, 50%, 100%,max-concurrent=9")
    sim.create(o.secret("db", password="0"))
    services.deploy(*"abc")
    services.deploy("d", order="-1")
    assert sim.cli.plan(o.secret("db", password="bad"), field="detail") == {
        "d": "stage 1 of 3, order -1, 9 at a time",
        "a": "stage 2 of 3, order 0, 9 at a time",
        "b": "stage 3 of 3, order 0, 9 at a time",
        "c": "stage 3 of 3, order 0, 9 at a time",
    }
    services.rotate("bad", then=2 * STAGE)
    assert services.had("bad") == "d"


def test_under_a_cap_a_workload_waits_for_its_stage_and_then_for_a_slot_once(sim, services):
    begin(sim, services, "abcdef", {"stages": "1, 4", "bake": "2s", "max_concurrent": "1"})
    services.rotate("1", then=70)
    assert services.had("1") == "abcdef"
    waits = [[r for r in sim.reasons(name) if r.startswith("Waiting")] for name in "def"]
    both = ["WaitingForStage", "WaitingForSlot"]
    assert waits == [both, ["WaitingForStage"], both]
