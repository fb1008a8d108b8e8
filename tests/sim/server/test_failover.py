"""Replicas that stop, die, restart or lose the API server, and a store that is restored."""

from tests.sim.stories import ROLLING_TOUCH, deploy, rotate
from tests.support import objects as o


def test_only_the_leader_touches(sim):
    leader, _ = sim.start(), sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then="30s")
    assert [touch.user for touch in sim.requests(**ROLLING_TOUCH)] == [leader.name]


def test_a_leader_that_stops_is_replaced_within_two_seconds(sim):
    leader, follower = sim.start(), sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then="1s")
    leader.stop()
    assert sim.pass_time_until(lambda: follower.is_leader) < 2.2
    sim.pass_time("2s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, ["ConfigChanged"])


def test_a_leader_that_stops_finishes_its_touch_first(sim):
    leader = sim.start()
    deploy(sim, "web")
    sim.start()
    sim.delay("1s", **ROLLING_TOUCH)
    rotate(sim, 1, then="2500ms")
    assert sim.rollouts("web") == 0
    leader.stop()
    assert sim.rollouts("web") == 1


def test_a_leader_that_dies_is_replaced_when_its_lease_runs_out(sim):
    leader, follower = sim.start(), sim.start()
    deploy(sim, "web")
    sim.create(o.secret("quiet", a="1"), o.workload("neighbour", o.env_from("quiet")))
    leader.kill()
    sim.set_secret("db", password="1")
    assert 13 < sim.pass_time_until(lambda: sim.rollouts("web")) < 19
    assert sim.leader is follower
    sim.pass_time("30s")
    assert (sim.rollouts("web"), sim.rollouts("neighbour")) == (1, 0)


def test_a_leader_that_is_cut_off_gives_up_before_another_takes_over(sim):
    leader, follower = sim.start(), sim.start()
    deploy(sim, "web")
    with sim.disconnect(user=leader.name):
        sim.set_secret("db", password="1")
        sim.pass_time_until(lambda: not leader.is_leader, within="10s")
        assert sim.pass_time_until(lambda: follower.is_leader) > 4
    sim.pass_time("45s")
    assert (sim.leader, sim.rollouts("web")) == (follower, 1)


def test_a_restart_takes_the_lease_back_at_once_and_writes_to_no_workload(sim):
    replica = sim.start()
    deploy(sim, "web")
    before, began = sim.get("web"), sim.elapsed
    sim.restart(replica)
    assert sim.elapsed - began < 1
    sim.pass_time("30s")
    assert (sim.get("web"), sim.requests(verb="patch")) == (before, [])


def test_a_change_made_while_restamp_is_down_rolls_when_it_is_back(sim):
    replica = sim.start()
    deploy(sim, "web")
    replica.stop()
    rotate(sim, 1, then="24h")
    sim.restart(replica)
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def test_installing_and_losing_the_key_roll_nothing(sim):
    deploy(sim, "web")
    replica = sim.start()
    sim.pass_time("3s")
    key = sim.record("web")["key"]
    replica.stop()
    sim.within("restamp-system").delete("restamp-key", "Secret")
    sim.restart(replica)
    sim.pass_time("3s")
    assert sim.record("web")["key"] != key
    assert sim.rollouts("web") == 0


def test_after_a_restore_the_caches_follow_the_store_back(sim):
    sim.start()
    deploy(sim, "web")
    stamp, backup = sim.stamp("web"), sim.backup()
    sim.create(o.workload("later", o.env_from("db")))
    rotate(sim, 1)
    sim.restore(backup)
    sim.pass_time("30s")
    assert sim.stamp("web") == stamp
    assert sim.leader.metric("managed_workloads") == 1
    rotate(sim, 1)
    assert sim.stamp("web") != stamp


def test_a_stamped_workload_does_not_roll_when_the_key_is_lost(sim):
    replica, own = sim.start(), sim.within("restamp-system")
    deploy(sim, "web")
    key = sim.record("web")["key"]
    replica.stop()
    own.delete("restamp-key", "Secret")
    sim.restart(replica)
    sim.pass_time("30s")
    assert sim.record("web")["key"] != key
    assert sim.rollouts("web") == 0
    rotate(sim, 1, then="30s")
    assert sim.rollouts("web") == 1
