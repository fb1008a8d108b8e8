"""etcd is restored from a backup while restamp runs, and its revision goes back with it."""

from unittest.mock import patch

import pytest

from restamp.watcher.reconcile import Reconciler
from tests.sim.evidence.pods import replace_pods, running
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def version(space, name, kind="Secret"):
    return int(space.get(name, kind)["metadata"]["resourceVersion"])


def advance(sim, revisions):
    """As other writers do, with nothing that restamp watches."""
    sim.api.store.version += revisions


def restore(sim, backup):
    """The API server is down meanwhile."""
    with sim.disconnect():
        sim.restore(backup, rewind=True)
        sim.pass_time("20s")


@pytest.mark.parametrize("settings", [{}, {"namespaces": ("shop",)}])
def test_watches_from_the_future_are_given_up(sim, settings):
    replicas = sim.start(**settings), sim.start(**settings)
    deploy(sim, "web")
    stamp, backup = sim.stamp("web"), sim.backup()
    advance(sim, 10_000)
    sim.create(o.workload("later", o.env_from("db")))
    rotate(sim, 1)
    sim.restore(backup, rewind=True)
    sim.pass_time("5s")
    assert sim.stamp("web") == stamp
    assert [replica.metric("managed_workloads") for replica in replicas] == [1, 1]
    rotate(sim, 2)
    assert sim.stamp("web") != stamp


def test_a_store_that_has_caught_up_is_listed_again_too(sim):
    replica = sim.start()
    deploy(sim, "web")
    backup = sim.backup()
    sim.create(o.workload("later", o.env_from("db")))
    sim.pass_time("1s")
    with sim.disconnect():
        sim.restore(backup, rewind=True)
        advance(sim, 10_000)
        sim.pass_time("5s")
    sim.pass_time("11s")
    assert (replica.metric("managed_workloads"), sim.rollouts("web")) == (1, 0)


def test_a_version_that_is_used_twice_is_not_taken_for_the_same_content(sim):
    sim.start()
    deploy(sim, "web")
    backup = sim.backup()
    rotate(sim, "lost")
    reused, lost = version(sim, "db"), sim.record("web")["sources"]
    advance(sim, 10_000)
    sim.create(o.secret("other", a="1"))
    sim.pass_time("1s")
    sim.restore(backup, rewind=True)
    sim.api.store.version = reused - 1
    kept = sim.record("web")["sources"]
    sim.api.store.put(
        "Secret", backup.objects["Secret"]["shop", "db"] | {"data": {"password": "bmV3"}}
    )
    sim.pass_time("10s")
    assert version(sim, "db") == reused
    assert sim.record("web")["sources"] not in (lost, kept)


def test_the_key_and_the_lease_go_back_too(sim):
    first = sim.start()
    deploy(sim, "web")
    key, backup = sim.record("web")["key"], sim.backup()
    first.stop()
    advance(sim, 10_000)
    sim.within("restamp-system").delete("restamp-key", "Secret")
    sim.start()
    sim.pass_time("3s")
    assert sim.record("web")["key"] != key
    restore(sim, backup)
    sim.pass_time("30s")
    assert (sim.record("web")["key"], sim.rollouts("web")) == (key, 0)
    rotate(sim, 1)
    assert sim.rollouts("web") == 1


def test_a_watch_that_is_only_cut_goes_on_without_a_new_list(sim):
    replica = sim.start()
    deploy(sim, "web")
    sim.pass_time("3s")
    reads = len(sim.requests(verb="get", name="db"))
    sim.api.cut_watches()
    sim.pass_time("3s")
    # The first list, and one look at the store's version.
    assert len(sim.requests(verb="list", kind="Deployment")) == 2
    sim.pass_time("2m")
    assert len(sim.requests(verb="list", kind="Deployment")) == 2
    assert (len(sim.requests(verb="get", name="db")), replica.unready) == (reads, None)


def test_no_workload_is_reconciled_while_one_cache_is_still_from_before_the_restore(sim):
    sim.start()
    deploy(sim, "web")
    backup = sim.backup()
    rotate(sim, "lost")
    with sim.disconnect(kind="Deployment", user="replica-1"):
        restore(sim, backup)
        with patch.object(Reconciler, "reconcile", autospec=True, return_value=None) as reconcile:
            sim.pass_time("30s")
    assert not reconcile.called
    sim.pass_time("15s")
    stamp = sim.stamp("web")
    rotate(sim, 1)
    assert sim.stamp("web") != stamp


def test_a_restore_is_no_deletion_of_a_source_whose_copy_is_being_read(sim):
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    sim.create(o.workload("copied", o.env("db", "password"), annotations=o.ours(snapshot="all")))
    (copy,) = set(sim.names("Secret")) - {"db"}
    with sim.stall_watches(kind="Pod"):
        replace_pods(sim, "copied")
        sim.delay("8s", verb="get", name=copy, times=1)
    replace_pods(sim)
    backup = sim.backup()
    advance(sim, 10_000)
    sim.create(o.secret("other", a="1"))
    sim.pass_time("1s")
    sim.restore(backup, rewind=True)
    sim.pass_time("1m")
    assert sim.rollouts("web") == 0


def test_the_reply_to_a_touch_replaces_a_workload_from_before_the_restore(sim):
    sim.start()
    running(sim)
    backup = sim.backup()
    advance(sim, 10_000)
    sim.annotate("web", {"note": "taken back"})
    sim.pass_time("1s")
    with sim.refuse(401, kind="Deployment", verb=("list", "watch")):
        sim.restore(backup, rewind=True)
        sim.pass_time("5s")
        sim.set_secret("db", password="1")
        sim.pass_time("20s")
        assert sim.get("deployment-web", "WorkloadStatus")["status"]["status"] == "rolling"
    assert len(sim.requests(verb="patch", kind="Deployment")) == 1
