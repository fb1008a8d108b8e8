"""The command line's queries, as time passes."""

import pytest

from restamp.errors import TimedOutError, UserError
from tests.sim.harness.playing import report_deadline_exceeded, report_healthy, report_rolling
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def test_wait_sees_a_change_that_is_still_settling_through_to_healthy_pods(sim):
    sim.start()
    deploy(sim, "web")
    sim.set_secret("db", password="1")
    waiting = sim.cli.begin_wait("deploy/web")
    sim.pass_time("3s")
    report_rolling(sim, "web")
    sim.pass_time("3s")
    assert not waiting.done()
    report_healthy(sim, "web")
    sim.pass_time_until(waiting.done, within="6s")
    assert list(dict.fromkeys(waiting.result())) == ["stale", "rolling", "current"]


def test_wait_times_out_on_a_hold_and_roll_overrides_it(sim):
    sim.start()
    deploy(sim, "web", hold="true")
    rotate(sim, 1)
    began = sim.elapsed
    with pytest.raises(TimedOutError, match="held"):
        sim.cli.wait(timeout="5s")
    assert sim.elapsed - began == pytest.approx(5, abs=0.1)
    assert sim.cli.roll("deploy/web") == {"web": (True, "rolled for Secret/db")}
    assert sim.rollouts("web") == 1


def test_wait_outlasts_an_outage_and_fails_with_the_rollout(sim):
    sim.start()
    deploy(sim, "web")
    rotate(sim, 1)
    waiting = sim.cli.begin_wait()
    sim.pass_time("1s")
    with sim.refuse(503, user="cli"):
        sim.pass_time("10s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("1s")
    with pytest.raises(UserError, match="has failed"):
        waiting.result()


def test_plan_foretells_what_then_rolls(sim):
    sim.start()
    deploy(sim, "web")
    sim.create(o.workload("held", o.env_from("db"), annotations=o.ours(hold="true")))
    assert sim.cli.plan(o.secret("db", password="0")) == {}
    assert sim.cli.plan(o.secret("db", password="1")) == {"web": "roll", "held": "held"}
    rotate(sim, 1)
    assert (sim.rollouts("web"), sim.rollouts("held")) == (1, 0)


def test_roll_does_not_call_a_failed_rollout_current(sim):
    sim.start()
    deploy(sim, "web")
    rotate(sim, 1)
    report_deadline_exceeded(sim, "web")
    ((is_ok, message),) = sim.cli.roll("deploy/web").values()
    assert (is_ok, message.startswith("has no config change to roll; it is failed")) == (True, True)


def test_a_workload_that_cannot_be_recorded_is_not_current(sim):
    """No change to its sources is noticed meanwhile."""
    deploy(sim, "web")
    with sim.refuse(403, message="denied by policy", verb="patch", manager="restamp"):
        sim.start()
        rotate(sim, 1)
        found = sim.cli.status()["web"]
        assert (found["status"], "denied by policy" in found["detail"]) == ("stale", True)
    sim.pass_time("1m")
    report_healthy(sim, "web")
    assert sim.cli.status()["web"]["status"] == "current"
