"""Telling teams apart: metrics by namespace, and notifications by restamp.dev/notify."""

import pytest

from restamp import metrics
from restamp.errors import UserError
from restamp.features.notify.notifier import Notifier
from tests.sim.harness.services import Services
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def by_namespace(replica, name):
    return {tuple(sample.labels.values()): sample.value for sample in replica.samples(name)}


def test_each_namespace_has_its_own_figures_and_only_the_leader_gives_them(sim):
    leader, follower = sim.start(), sim.start()
    cart = sim.new_namespace("cart")
    deploy(sim, "web", "api")
    deploy(cart, "web", "api", hold="true")
    assert by_namespace(leader, "namespace_rollouts_total") == {("shop",): 0, ("cart",): 0}
    cart.set_secret("db", password="1")
    rotate(sim, 1, then="10s")
    assert by_namespace(leader, "namespace_rollouts_total") == {("shop",): 2, ("cart",): 0}
    assert by_namespace(leader, "namespace_stale_workloads") == {("cart", "Held"): 2}
    assert 7 < by_namespace(leader, "namespace_stale_oldest_seconds")["cart", "Held"] <= 10
    assert by_namespace(follower, "namespace_stale_workloads") == {}
    assert (leader.metric("rollouts_total"), leader.metric("stale_workloads")) == (2, 2)
    cart.annotate("web", o.ours(observe="true"))
    cart.annotate("api", o.ours(hold=None))
    sim.pass_time("3s")
    assert by_namespace(leader, "namespace_stale_workloads") == {}


def test_namespaces_past_the_cap_share_a_label_and_a_deleted_one_frees_its_place(sim, monkeypatch):
    monkeypatch.setattr(metrics, "MOST_NAMESPACES", 2)
    replica = sim.start()
    spaces = [sim.new_namespace(name) for name in "abc"]
    for space in spaces:
        deploy(space, "web", hold="true")
        space.set_secret("db", password="1")
    sim.pass_time("3s")
    stale = by_namespace(replica, "namespace_stale_workloads")
    assert stale == {("a", "Held"): 1, ("_other", "Held"): 2}
    sim.delete("shop", "Namespace")
    sim.pass_time("1s")
    assert len(by_namespace(replica, "namespace_stale_workloads")) == 3
    assert ("shop",) not in by_namespace(replica, "namespace_rollouts_total")


@pytest.fixture
def posted(monkeypatch):
    """The host, format and namespace of each notification."""
    posted = []

    async def deliver(self, session, batch):
        host = self.sink.url.removeprefix("http://")
        posted.extend((host, self.sink.format, each.namespace) for each in batch)
        return True

    monkeypatch.setattr(Notifier, "_deliver", deliver)
    return posted


def route(sim, folder, name, **files):
    for key, content in files.items():
        (folder / key).write_text(content)
    sim.annotate("shop", o.ours(notify=name), "Namespace")


@pytest.mark.parametrize(
    ("name", "files", "gets", "warns"),
    [
        (
            "a",
            {"url": "http://all", "a": "http://a\n", "b": "http://b"},
            ["a json", "all json"],
            False,
        ),
        ("a", {"a": "http://a", "a.format": "Slack\n"}, ["a slack"], False),
        ("a", {"url": "http://all", "a": "http://all"}, ["all json"], False),
        ("url", {"url": "http://all"}, ["all json"], False),
        (None, {"a": "http://a"}, [], False),
        ("http://mine", {"a": "http://a"}, [], True),
        ("../a", {"a": "http://a"}, [], True),
        ("a", {"url": "http://all", "a": "file:///a"}, ["all json"], True),
        ("a", {"a": "http://a", "a.format": "irc"}, [], True),
    ],
)
def test_who_is_notified(sim, posted, tmp_path, name, files, gets, warns):
    route(sim, tmp_path, name, **files)
    (tmp_path / "..data").mkdir()
    sim.start(notify_folder=tmp_path)
    deploy(sim, "web")
    sim.create(o.workload("other"))
    assert bool(sim.warnings) == warns
    rotate(sim, 1, then="10s")
    assert sorted(f"{host} {format}" for host, format, _ in posted) == gets


def test_a_team_hears_only_of_its_own_and_urls_change_without_a_restart(sim, posted, tmp_path):
    route(sim, tmp_path, "a")
    replica = sim.start(notify_folder=tmp_path, notify_url="http://all")
    deploy(sim, "web")
    deploy(cart := sim.new_namespace("cart"), "web")
    sim.create(o.workload("other"))
    assert "no URL named a" in sim.warnings[0]
    for number, url in enumerate(["http://one", "http://two", None], 1):
        (tmp_path / "a").write_text(url) if url else (tmp_path / "a").unlink()
        sim.pass_time("5s")
        cart.set_secret("db", password=str(number))
        rotate(sim, number, then="10s")
    assert [(host, space) for host, _, space in posted if host != "all"] == [
        ("one", "shop"),
        ("two", "shop"),
    ]
    assert len(posted) == 8
    assert replica.metric("notifications_total", result="unrouted") == 1


def test_a_stopped_staged_rollout_reaches_the_sources_team_once_through_a_failover(
    sim, posted, tmp_path
):
    route(sim, tmp_path, "a", a="http://a")
    leader, follower = sim.start(notify_folder=tmp_path), sim.start(notify_folder=tmp_path)
    sim.create(o.secret("db", o.ours(stages="1", bake="30s"), password="0"))
    services = Services(sim)
    services.deploy(*"ab")
    services.rotate("bad", then=25)
    leader.stop()
    services.run(12)
    assert posted == [("a", "json", "shop")] * 2  # ConfigChanged and ReleaseStopped
    assert by_namespace(follower, "namespace_stopped_releases") == {("shop",): 1}


def test_a_folder_that_is_not_there_is_refused_at_start(sim, tmp_path):
    with pytest.raises(UserError, match=r"--notify-folder: .*absent: No such file"):
        sim.start(notify_folder=tmp_path / "absent")
