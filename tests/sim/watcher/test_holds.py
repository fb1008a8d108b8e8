"""Holds that end with time."""

import pytest

from tests.sim.stories import deploy, gaps, rotate
from tests.support import objects as o

PAUSE = "deployment.reloader.stakater.com/pause-period"


@pytest.mark.no_cover
def test_a_window_opens(sim):
    sim.set_clock("2030-01-07T01:30:00+01:00")
    replica = sim.start()
    deploy(sim, "web", window="0 2 * * 1-5 for 1h Europe/Berlin")
    rotate(sim, 1)
    assert sim.cli.status()["web"]["status"] == "held"
    sim.pass_time("29m40s", stride="7s")
    assert sim.rollouts("web") == 0
    assert replica.metric("stale_oldest_seconds", reason="OutsideWindow") > 1770

    sim.pass_time_until(lambda: sim.rollouts("web"))
    assert sim.cli.status()["web"]["lastRollout"]["time"] == "2030-01-07T01:00:00Z"
    sim.pass_time("1s")
    assert [*dict.fromkeys(sim.reasons("web"))] == ["OutsideWindow", "ConfigChanged", "HoldEnded"]
    assert replica.metric("stale_workloads") == 0


def test_a_window_that_closes_during_the_settle_time_holds(sim):
    sim.set_clock("2030-01-07T12:59:50Z")
    sim.start(settle="15s")
    deploy(sim, "web", window="0 12 * * * for 1h")
    rotate(sim, 1, then="30s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["OutsideWindow"])


def test_a_clock_that_is_stepped_into_the_window_is_noticed_within_five_minutes(sim):
    sim.start()
    deploy(sim, "web", window="0 2 * * * for 1h")
    rotate(sim, 1)
    sim.set_clock("2030-01-08T02:00:00Z")
    sim.pass_time("5m10s", stride="5s")
    assert sim.rollouts("web") == 1


def test_min_interval_gathers_changes_and_outlasts_a_restart(sim):
    replica = sim.start()
    deploy(sim, "web", min_interval="2m")
    for password in (1, 2, 3):
        rotate(sim, password, then="20s")
    sim.restart(replica)
    sim.pass_time("80s")
    assert gaps(sim.rollout_times("web")) == pytest.approx([120], abs=1)
    assert len(sim.events("web", "MinInterval")) == 1


def test_pause_period_counts_from_the_first_change(sim):
    sim.start()
    pause = {PAUSE: "1m"}
    sim.create(o.secret("db", password="0"), o.workload("web", o.env_from("db"), annotations=pause))
    rotate(sim, 1, then="40s")
    rotate(sim, 2, then="19s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["PausePeriod"])
    sim.pass_time("2s")
    assert sim.rollouts("web") == 1
    assert "paused" not in sim.get("web")["spec"]


@pytest.mark.no_cover
def test_the_flap_guard_doubles_its_pause_and_then_lets_go(sim):
    sim.start()
    deploy(sim, "web")
    for password in range(1, 9):
        sim.set_secret("db", password=str(password))
        sim.pass_time_until(lambda count=password: sim.rollouts("web") == count)
    assert gaps(sim.rollout_times("web")) == pytest.approx([2, 2, 2, 2, 10, 20, 40], abs=1)
    assert "Flapping" in sim.reasons("web")

    sim.pass_time("11m", stride="7s")
    rotate(sim, "calm")
    rotate(sim, "still calm")
    assert sim.rollouts("web") == 10


@pytest.mark.no_cover
@pytest.mark.parametrize(("period", "burst"), [(60, 0), (20, 0), (60, 6)])
def test_a_credential_that_is_renewed_on_a_schedule_always_arrives_within_seconds(
    sim, period, burst
):
    sim.start()
    deploy(sim, "web")
    for number in range(1, burst + 1):
        sim.set_secret("db", password=f"by hand {number}")
        sim.pass_time_until(lambda count=number: sim.rollouts("web") == count)
    sim.pass_time(period)
    reported = sim.events("web", "Flapping")
    for number in range(1, 17):
        rotate(sim, number, then="9s")
        assert sim.rollouts("web") == burst + number
        sim.pass_time(period - 9)
    assert sim.events("web", "Flapping") == reported
    assert burst or not reported


@pytest.mark.no_cover
def test_a_program_that_rewrites_its_secret_after_each_start_is_slowed_and_reported(sim):
    sim.start()
    deploy(sim, "web")
    for number in range(1, 11):
        sim.set_secret("db", password=str(number))
        sim.pass_time_until(lambda count=number: sim.rollouts("web") == count, within="5m")
        assert ("Flapping" in sim.reasons("web")) == (number >= 7)
        sim.pass_time(125)
    slowed = [127, 127, 127, 127, 133, 139, 151, 175, 223]
    assert gaps(sim.rollout_times("web")) == pytest.approx(slowed, abs=1.5)


@pytest.mark.no_cover
@pytest.mark.slow
def test_a_source_that_never_goes_quiet_is_slowed_too(sim):
    sim.start()
    deploy(sim, "web")
    for number in range(1, 600):
        rotate(sim, number, then="1s")
    assert gaps(sim.rollout_times("web"))[-1] > 75


def test_a_hold_lasts_until_it_is_lifted(sim):
    sim.start()
    deploy(sim, "web", hold="true")
    rotate(sim, 1, then="1m")
    assert sim.rollouts("web") == 0
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1s")
    assert sim.rollouts("web") == 1
    assert sim.events("web", "HoldEnded") == [
        "it is no longer held by restamp.dev/hold or --hold; there is nothing to do"
    ]


@pytest.mark.parametrize("own", [{}, {"hold": "false"}], ids=["unset", "false"])
def test_what_the_hold_flag_kept_back_rolls_after_a_restart_without_it(sim, own):
    replica = sim.start(hold=True)
    deploy(sim, "web", **own)
    rotate(sim, 1, then="30s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["Held"])
    assert "held by --hold" in sim.events("web", "Held")[0]
    sim.restart(replica, hold=False)
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def test_a_window_says_when_it_opens_and_a_wider_one_ends_the_hold(sim):
    sim.set_clock("2030-01-07T12:00:00Z")
    sim.start()
    deploy(sim, "web", window="0 17 * * * for 1h")
    rotate(sim, 1, then="30s")
    assert "until 2030-01-07T17:00:00Z" in sim.events("web", "OutsideWindow")[0]
    assert sim.rollouts("web") == 0
    sim.annotate("web", o.ours(window="0 17 * * * for 22h Etc/UTC"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_min_interval_says_when_it_ends_and_a_shorter_one_counts_at_once(sim):
    sim.start()
    deploy(sim, "web", min_interval="1h")
    rotate(sim, 1)
    rotate(sim, 2)
    assert "min-interval of 1h, until 20" in sim.events("web", "MinInterval")[0]
    assert sim.rollouts("web") == 1
    sim.annotate("web", o.ours(min_interval="10s"))
    sim.pass_time("30s")
    first, second = sim.rollout_times("web")
    assert second - first >= 10


def test_a_shorter_pause_period_counts_at_once(sim):
    sim.start()
    web = o.workload("web", o.env_from("db"), annotations={PAUSE: "1h"})
    sim.create(o.secret("db", password="0"), web)
    for password in (1, 2):
        rotate(sim, password, then="10s")
        assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["PausePeriod"])
    assert "paused" not in sim.get("web")["spec"]
    sim.annotate("web", {PAUSE: "3s"})
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1
