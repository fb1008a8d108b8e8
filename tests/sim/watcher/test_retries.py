"""What restamp does while the API server refuses it, or cannot reach the webhook."""

import pytest

from tests.sim.stories import ROLLING_TOUCH, deploy, gaps, rotate
from tests.support import objects as o


def touch_gaps(sim):
    return gaps([touch.time for touch in sim.requests(**ROLLING_TOUCH)])


@pytest.mark.no_cover
def test_a_refused_touch_backs_off_to_30_s_and_is_still_tried_after_an_hour(sim):
    replica = sim.start()
    deploy(sim, "web")
    with sim.refuse(403, message="denied by policy", **ROLLING_TOUCH):
        rotate(sim, 1, then="2m")
        early = touch_gaps(sim)
        sim.pass_time("1h", stride="7s")
        assert replica.metric("stale_workloads", reason="TouchFailed") == 1
    ceilings = [0.25, 0.5, 1, 2, 4, 8, 16, 30]
    assert all(top / 2 <= gap <= top + 0.1 for top, gap in zip(ceilings, early[:8], strict=True))
    assert all(15 <= gap <= 30 + 7.1 for gap in touch_gaps(sim)[8:])

    sim.pass_time("31s")
    assert sim.rollouts("web") == 1
    assert set(sim.events("web", "TouchFailed")) == {
        "cannot patch it, and will try again: denied by policy"
    }
    assert replica.metric("stale_workloads") == 0


def test_new_content_cuts_a_back_off_short(sim):
    sim.start()
    deploy(sim, "web")
    sim.refuse(500, times=8, **ROLLING_TOUCH)
    rotate(sim, 1)
    sim.pass_time_until(lambda: len(sim.requests(**ROLLING_TOUCH)) == 8)
    rotate(sim, 2)
    assert sim.rollouts("web") == 1


def test_nothing_cuts_retry_after_short(sim):
    sim.start()
    deploy(sim, "web")
    sim.refuse(429, retry_after=60, times=1, **ROLLING_TOUCH)
    rotate(sim, 1)
    rotate(sim, 2, then="70s")
    assert touch_gaps(sim) == pytest.approx([60], abs=0.3)
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, ["ConfigChanged"])


def test_a_touch_whose_reply_is_lost_rolls_once(sim):
    sim.start()
    deploy(sim, "web")
    sim.lose_replies(times=1, **ROLLING_TOUCH)
    rotate(sim, 1, then="30s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, ["ConfigChanged"])


def test_touches_that_hang_give_up_their_workers(sim):
    sim.start(rate=0)
    hanging = tuple(f"slow-{number}" for number in range(16))
    deploy(sim, *hanging, settle="0s")
    sim.create(o.workload("web", o.env_from("db"), annotations=o.ours(settle="100ms")))
    sim.delay("1h", name=hanging, **ROLLING_TOUCH)
    rotate(sim, 1, then="1s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("hang", [False, True])
def test_an_unreachable_webhook_is_reported_and_the_change_is_not_lost(sim, hang):
    replica = sim.start()
    deploy(sim, "web")
    with sim.block_webhook(hang=hang):
        rotate(sim, 1, then="1m")
        assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["WebhookUnreachable"])
        assert replica.metric("touches_total", result="unanswered") > 1
        assert sim.cli.status()["web"]["status"] != "current"
    sim.pass_time("40s")
    assert sim.rollouts("web") == 1
    assert replica.metric("stale_workloads") == 0


def test_a_workload_made_while_the_webhook_is_unreachable_is_adopted_without_a_rollout(sim):
    sim.start()
    with sim.block_webhook():
        deploy(sim, "web")
        sim.pass_time("5s")
        assert sim.record("web") is None
    sim.pass_time_until(lambda: sim.record("web"))
    assert sim.rollouts("web") == 0
    rotate(sim, 1)
    assert sim.rollouts("web") == 1


def test_a_source_that_cannot_be_read_is_reported_and_read_again(sim):
    sim.start()
    deploy(sim, "web")
    with sim.refuse(500, message="etcd is down", verb="get", name="db"):
        rotate(sim, 1, then="10s")
        assert sim.events("web", "ReadFailed") == [
            "cannot read its config, and will try again: etcd is down"
        ]
    sim.pass_time("20s")
    assert sim.rollouts("web") == 1


def test_a_write_is_admitted_with_its_stamp_after_70_percent_of_the_timeout(sim):
    sim.start()
    deploy(sim, "web")
    stamp, began = sim.stamp("web"), sim.elapsed
    with sim.delay("1m", verb="get", name="db"):
        sim.replace(o.workload("web", o.env("db", "password"), image="app:2"))
    assert sim.elapsed - began == pytest.approx(3.5, abs=0.1)
    assert "could not read" in sim.warnings[0]
    assert sim.stamp("web") == stamp


def test_a_change_that_no_watch_showed_is_found_by_the_next_list(sim):
    sim.start()
    deploy(sim, "web")
    sim.pass_time("1s")
    with sim.disconnect(verb=("list", "watch"), kind="Secret"):
        rotate(sim, 1, then="5s")
        sim.expire_watches()
        assert sim.rollouts("web") == 0
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_a_replica_is_unready_after_15_s_without_the_api_server_and_then_recovers(sim):
    replica = sim.start()
    deploy(sim, "web")
    with sim.disconnect():
        rotate(sim, 1, then="12s")
        assert (replica.unready, replica.is_leader) == (None, False)
        sim.pass_time("5s")
        assert replica.unready == "the API server does not answer"
    sim.pass_time("45s")
    assert (replica.unready, sim.rollouts("web")) == (None, 1)


def test_a_source_is_dropped_and_nothing_rolls_again_after_refused_touches(sim):
    """The write that could not read took the change along."""
    replica = sim.start()
    sim.create(o.secret("db", password="0"), o.secret("old", a="0"))
    sim.create(o.workload("web", o.env_from("db"), o.env_from("old")))
    with sim.refuse(500, **ROLLING_TOUCH), sim.refuse(500, verb="patch", manager="restamp"):
        rotate(sim, 1, then="100ms")
        with sim.refuse(500, verb="get", kind="Secret"):
            sim.replace(o.workload("web", o.env_from("db")))
        sim.pass_time("30s")
    sim.pass_time("1m")
    assert list(sim.record("web")["sources"]) == ["Secret/db"]
    assert (sim.rollouts("web"), replica.metric("stale_workloads")) == (1, 0)
