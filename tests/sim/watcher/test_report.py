"""What still holds can be seen for as long as it does, and is news only once."""

from unittest.mock import patch

import pytest

from restamp.kube import events
from restamp.model.conditions import Reason, ending
from restamp.model.times import parse_timestamp
from tests.sim.stories import deploy, rotate
from tests.support import objects as o

# The API server's hour, and the writer's times with it, are divided by this.
SPEED = 40
KEPT_FOR = 3600 / SPEED


@pytest.fixture
def quick(monkeypatch):
    for name in ("_RENEW_EVERY", "_FRESH_FOR", "_CHECK_RENEWALS_EVERY"):
        monkeypatch.setattr(events, name, getattr(events, name) / SPEED)


def age(sim, hours):
    """Deletes Events as they expire. Returns those that could be seen all the time."""
    always = None
    for _ in range(int(hours * 6)):
        sim.pass_time(KEPT_FOR / 6, stride=1)
        for event in sim.all("Event"):
            if sim.clock.now() - parse_timestamp(event["lastTimestamp"], 0) > KEPT_FOR:
                sim.delete(event["metadata"]["name"], "Event")
        seen = {(event["involvedObject"]["name"], event["reason"]) for event in sim.all("Event")}
        always = seen if always is None else always & seen
    return always


def test_standing_events_outlast_their_hour_and_are_not_notified_again(sim, quick):
    news = []
    with patch.object(events.EventWriter, "__init__", listening(news)):
        replica = sim.start()
        deploy(sim, "web", hold="true", hodl="true")
        sim.create(o.workload("lacking", o.env_from("gone")), o.config_template("t", {"f": "$(X)"}))
        rotate(sim, 1)
        standing = {("web", "Held"), ("web", "SettingIgnored")}
        standing |= {("lacking", "SourceMissing"), ("t", "UnknownName")}
        assert age(sim, 1.5) == standing
        replica.stop()
        sim.restart(replica)
        assert age(sim, 1.5) == standing
        sim.annotate("web", o.ours(hold=None, hodl=None))
        age(sim, 1.2)
    assert sim.reasons("web") == []
    assert (news.count("SourceMissing"), news.count("UnknownName")) == (1, 1)
    assert sim.requests(kind="Event", verb=("patch", "update", "list")) == []


def listening(news):
    """A constructor that also lets the test hear all that the notifier would."""
    original = events.EventWriter.__init__

    def construct(writer, *arguments):
        original(writer, *arguments)
        writer.listeners.append(lambda event: news.append(event.reason))

    return construct


@pytest.mark.parametrize("is_rolling_upgrade", [False, True])
def test_lifting_the_hold_flag_is_reported_by_the_next_process(sim, is_rolling_upgrade):
    holding = sim.start(hold=True)
    deploy(sim, "web")
    if is_rolling_upgrade:
        sim.start()
    rotate(sim, 1)
    holding.stop()
    if not is_rolling_upgrade:
        sim.start()
    sim.pass_time("5s")
    assert sorted(sim.reasons("web")) == ["ConfigChanged", "Held", "HoldEnded"]


def test_a_change_that_nothing_held_ends_no_hold(sim):
    replica = sim.start()
    deploy(sim, "web")
    replica.stop()
    rotate(sim, 1)
    sim.start()
    sim.pass_time("5s")
    assert sim.reasons("web") == ["ConfigChanged"]


def test_each_reason_ends_in_words_of_its_own():
    assert [reason for reason in Reason if reason in ending(reason, None)] == []
