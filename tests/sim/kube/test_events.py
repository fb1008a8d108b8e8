"""Each thing that happens gets one Event, whoever leads."""

import pytest

from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def test_no_failover_or_restart_repeats_an_event(sim):
    leader, follower = sim.start(), sim.start()
    deploy(sim, "web", min_interval="1h", hodl="true")
    rotate(sim, 1)
    rotate(sim, 2)
    said = ["SettingIgnored", "ConfigChanged", "MinInterval"]
    assert sim.reasons("web") == said
    leader.stop()
    sim.pass_time("5s")
    assert follower.is_leader
    assert sim.requests(verb="create", kind="Event", user=follower.name) == []
    sim.restart(follower)
    sim.pass_time("5s")
    assert sim.reasons("web") == said


def test_the_next_leader_writes_the_event_that_the_last_could_not(sim):
    leader, _ = sim.start(), sim.start()
    deploy(sim, "web")
    sim.disconnect(kind="Event", user=leader.name)
    rotate(sim, 1)
    leader.kill()
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, [])
    sim.pass_time("20s")
    assert sim.reasons("web") == ["ConfigChanged"]


def test_a_lost_reply_does_not_double_an_event(sim):
    sim.start()
    deploy(sim, "web")
    sim.lose_replies(kind="Event", times=1)
    rotate(sim, 1, then="10s")
    assert len(sim.requests(kind="Event", verb="create")) == 2
    assert sim.reasons("web") == ["ConfigChanged"]


def test_a_problem_that_comes_back_is_news_again(sim):
    sim.start()
    deploy(sim, "web")
    for _ in range(2):
        sim.delete("db", "Secret")
        sim.pass_time("10s")
        sim.create(o.secret("db", password="0"))
        sim.pass_time("10s")
    assert sim.reasons("web") == ["SourceMissing", "Resolved"] * 2
    assert sim.rollouts("web") == 0


def test_an_event_that_cannot_be_written_is_counted_and_delays_no_rollout(sim):
    replica = sim.start()
    deploy(sim, "web")
    sim.refuse(500, kind="Event")
    rotate(sim, 1)
    rotate(sim, 2)
    assert sim.rollouts("web") == 2
    sim.pass_time("70s")
    assert replica.metric("events_dropped_total") == 2


@pytest.mark.no_cover
def test_in_a_mass_rollout_events_wait_for_the_touches(sim):
    sim.start(rate=12)
    deploy(sim, *(f"web-{number}" for number in range(66)))
    rotate(sim, 1, then="10s")
    touches, events = sim.requests(verb="patch"), sim.requests(kind="Event", verb="create")
    assert touches[-1].time < events[0].time < touches[-1].time + 0.5
    assert len(events) == 66
