"""A stopped rollout stays stopped, whatever becomes of the failed workload or of restamp."""

import pytest

from restamp.cli.common.consumers import find_readers
from restamp.cli.common.pod_views import advice_on
from restamp.cli.roll import roll_consumers
from tests.sim.features.stages.stories import DB, STAGE, begin
from tests.sim.harness.members import Members, run
from tests.sim.harness.playing import report_deadline_exceeded, report_healthy, report_rolling
from tests.sim.harness.services import Services
from tests.sim.stories import deploy, rolled, rotate
from tests.support import objects as o

ROLLS_BACK = {"snapshot": "all", "on_failure": "rollback"}


def replace_past_the_webhook(sim):
    with sim.block_webhook():
        sim.replace(o.workload("a", o.env("db", "password"), image="app:2"))


def create_again(sim):
    sim.delete("a")
    sim.create(o.workload("a", o.env("db", "other")))


FATES = {
    "deleted": lambda sim: sim.delete("a"),
    "opted out": lambda sim: sim.annotate("a", o.ours(enabled="false")),
    "observed": lambda sim: sim.annotate("a", o.ours(observe="true")),
    "excludes it": lambda sim: sim.annotate("a", o.ours(exclude_secrets="db")),
    "scaled to zero": lambda sim: sim.patch("a", {"spec": {"replicas": 0}}),
    "replaced": replace_past_the_webhook,
    "created again": create_again,
}


def stop(sim, **settings):
    replica = begin(sim, services := Services(sim), **settings)
    services.rotate("bad", then=STAGE)
    assert services.had("bad") == "a"
    return replica, services


def users_of(sim, force=False):
    async def work(reader, _):
        return {name: is_ok async for _, name, is_ok, _ in roll_consumers(reader, DB, force)}

    return sim.cli.query(work)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("fate", FATES)
def test_it_stays_stopped_until_the_value_changes(sim, fate, restarts):
    replica, services = stop(sim)
    if restarts:
        replica.kill()
    FATES[fate](sim)
    del services.passwords["a"]
    replica = sim.restart(replica) if restarts else replica
    services.run(2 * STAGE)
    sim.set_secret("db", other="a key that none of them reads")
    services.run(STAGE)
    assert (services.had("bad"), replica.metric("stopped_releases")) == ("", 1)
    (release,) = sim.cli.query(lambda reader, _: find_readers(reader, DB)).staged_rollouts
    assert "in Deployment/a, a container restarted while it baked" in release.stop

    sim.patch("a", {"spec": {"replicas": 0}}) if sim.get("a") else None
    services.rotate("fixed", then=4 * STAGE)
    assert (services.had("fixed"), replica.metric("stopped_releases")) == ("bcde", 0)
    assert "rejected" not in sim.get("secret-db", "SourceStatus")["status"]


def test_it_stays_stopped_through_a_failover_and_the_loss_of_its_status(sim):
    leader, services = stop(sim)
    sim.start()
    sim.delete("a")
    sim.delete("secret-db", "SourceStatus")
    services.run(10)
    leader.kill()
    services.run(3 * STAGE)
    assert (services.had("bad"), sim.leader.metric("stopped_releases")) == ("a", 1)


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize(
    ("rewind", "late"), [(False, "SourceStatus"), (True, "WorkloadStatus"), (True, "Deployment")]
)
def test_it_is_stopped_again_by_a_restore_of_etcd(sim, is_deleted, rewind, late):
    replica, _ = stop(sim)
    if is_deleted:
        sim.delete("a")
        sim.pass_time("2s")

    def stamps():
        return [sim.stamp(name) for name in "bcde"]

    backup, before = sim.backup(), stamps()
    sim.set_secret("db", password="fixed")
    sim.pass_time("5s")
    with sim.disconnect():
        sim.restore(backup, rewind=rewind)
        sim.pass_time("6s")
    with sim.delay("15s", verb="list", kind=late):
        sim.pass_time("2m")
    assert (stamps(), replica.metric("stopped_releases")) == (before, 1)


def test_a_restore_of_etcd_brings_back_what_a_first_stage_has_yet_to_prove(sim):
    sim.create(o.secret("more", a="0"))
    begin(sim, services := Services(sim), extra_secrets="more")
    services.rotate("new", then=5)
    sim.set_secret("more", a="1")  # the record names only this change from now on
    services.run(12)
    backup, verification = sim.backup(), sim.state("a")["verification"]
    assert verification["sources"].keys() == {"Secret/db", "Secret/more"}
    services.rotate("newer", then=5)
    with sim.disconnect():
        sim.restore(backup)
        sim.pass_time("6s")
    sim.pass_time("12s")
    assert sim.state("a")["verification"]["sources"] == verification["sources"]


def test_a_failed_lower_order_stops_the_rest_after_it_has_gone(sim):
    sim.start()
    deploy(sim, "first", "second")
    sim.annotate("first", o.ours(order="-1"))
    rotate(sim, "bad")
    report_deadline_exceeded(sim, "first")
    sim.pass_time("2s")
    sim.delete("first")
    sim.pass_time("1m")
    assert rolled(sim, "second") == []
    rotate(sim, "fixed")
    assert rolled(sim, "second") == ["second"]


def test_a_lower_order_that_was_unhealthy_before_holds_nobody_once_it_has_gone(sim):
    sim.start()
    deploy(sim, "first", "second")
    sim.annotate("first", o.ours(order="-1"))
    report_deadline_exceeded(sim, "first")
    rotate(sim, "good")
    report_deadline_exceeded(sim, "first")
    sim.pass_time("2s")
    assert rolled(sim, "first", "second") == ["first"]
    sim.delete("first")
    sim.pass_time("1m")
    assert rolled(sim, "second") == ["second"]


def test_an_operators_failed_pod_stops_the_rest_after_a_restart(sim):
    replica = sim.start(evict_pods=True)
    sim.create(o.secret("db", o.ours(stages="1", bake="10s"), password="0"))
    first, second = (Members(sim, name, 1, is_operators=True) for name in ("first", "second"))
    sim.set_secret("db", password="bad")
    run(sim, 15, first, second)
    sim.restart(replica)
    run(sim, 60, first, second)
    assert (first.started, second.started) == (["bad"], [])
    sim.set_secret("db", password="fixed")
    run(sim, 60, first, second)
    assert first.passwords + second.passwords == ["fixed"] * 2


@pytest.mark.parametrize("is_deleted", [False, True])
def test_only_force_passes_it(sim, is_deleted):
    _, services = stop(sim, **ROLLS_BACK)
    advice = {advice_on(r) for r in sim.cli.query(lambda r, _: find_readers(r, DB)).readers}
    assert advice == {"correct the value: its release has stopped"}
    if is_deleted:
        sim.delete("a")
    sim.annotate("e", o.ours(hold="true"))
    services.run(2)
    assert not any(users_of(sim)[f"deployment/{name}"] for name in "bcde")
    assert {is_ok for name, (is_ok, _) in sim.cli.roll().items() if name != "a"} == {False}
    services.run(5)
    assert services.had("bad") == "a"
    users_of(sim, force=True)
    services.run(2)
    assert services.had("bad") == "abcde"


def test_a_first_stage_that_was_unhealthy_and_stays_so_is_reported_as_stopped(sim):
    replica = sim.start()
    deploy(sim, "a", "b", db=o.ours(stages="1"))
    for name in "ab":
        report_rolling(sim, name)
    rotate(sim, 1)
    report_healthy(sim, "b")
    report_deadline_exceeded(sim, "a")
    sim.pass_time("5s")
    (message,) = sim.events("db", "ReleaseStopped")
    assert "in Deployment/a, which was unhealthy before, " in message
    assert (rolled(sim, "a", "b"), replica.metric("stopped_releases")) == (["a"], 1)
    report_healthy(sim, "a")
    sim.pass_time("5s")
    assert (rolled(sim, "a", "b"), replica.metric("stopped_releases")) == (["a", "b"], 0)


@pytest.mark.parametrize("is_operators", [False, True])
def test_a_budget_that_allows_no_eviction_gives_up_the_clusters_slot(sim, is_operators):
    sim.start(evict_pods=True, max_concurrent_rollouts=1)
    sim.create(o.secret("db", password="0"), o.secret("other", a="0"))
    sim.create(o.workload("web", o.env("other", "a")))
    report_healthy(sim, "web")
    pg = Members(sim, "pg", is_operators=is_operators)
    sim.refuse(429, verb="create", kind="Pod", user="replica-1")
    sim.set_secret("db", password="1")
    run(sim, 10, pg)
    sim.set_secret("other", a="1")
    sim.pass_time("11m", stride="5s")
    assert (pg.started, rolled(sim, "web")) == ([], ["web"])
