"""Each thing that happens is notified once, whoever leads and whatever becomes of its Event."""

import pytest

from restamp.features.notify.notifier import Notifier
from tests.sim.harness.services import Services
from tests.sim.stories import deploy, rotate
from tests.support import objects as o

URL = "http://chat.test"


@pytest.fixture
def posted(monkeypatch):
    """The name and reason of each notification."""
    posted = []

    async def deliver(self, session, batch):
        posted.extend((notification.name, notification.reason) for notification in batch)
        return True

    monkeypatch.setattr(Notifier, "_deliver", deliver)
    return posted


@pytest.mark.parametrize(
    "fault",
    [
        lambda sim: sim.refuse(500, times=0),
        lambda sim: sim.refuse(403, kind="Event", verb="create"),
        lambda sim: sim.refuse(500, kind="Event"),
        lambda sim: sim.delay("1h", kind="Event"),
        lambda sim: sim.lose_replies(kind="Event", verb="create", times=1),
    ],
    ids=["none", "quota", "error", "hang", "lost reply"],
)
def test_once_each_through_failovers(sim, posted, fault):
    leader, follower = sim.start(notify_url=URL), sim.start(notify_url=URL)
    deploy(sim, "api", "web")
    once = [("api", "ConfigChanged"), ("web", "ConfigChanged")]
    with fault(sim):
        rotate(sim, 1, then="15s")
        assert sorted(posted) == once
        leader.kill()
        sim.pass_time("30s")
        assert follower.is_leader
    sim.restart(follower)
    sim.pass_time("10s")
    assert sorted(posted) == once
    assert sim.reasons("web") == ["ConfigChanged"]
    lease = sim.within("restamp-system").get("restamp", "Lease")
    assert "restamp.dev/notified" not in o.annotations_of(lease)


def test_the_next_leader_notifies_if_the_last_one_died_first(sim, posted):
    leader, _ = sim.start(notify_url=URL), sim.start(notify_url=URL)
    deploy(sim, "web")
    sim.refuse(403, kind="Event", verb="create")
    rotate(sim, 1)
    leader.kill()
    assert posted == []
    sim.pass_time("30s")
    assert posted == [("web", "ConfigChanged")]


def test_a_stopped_staged_rollout_is_one_warning_however_many_fail_and_whoever_leads(sim, posted):
    leader, _ = sim.start(notify_url=URL), sim.start(notify_url=URL)
    sim.create(o.secret("db", o.ours(stages="2", bake="30s"), password="0"))
    services = Services(sim)
    services.deploy(*"abc", snapshot="all", on_failure="rollback")
    services.rotate("bad", then=25)
    leader.stop()
    services.run(12)
    assert posted == [("a", "ConfigChanged"), ("b", "ConfigChanged"), ("db", "ReleaseStopped")]
