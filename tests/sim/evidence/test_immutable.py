"""A node keeps a deleted, immutable source. restamp must know that, whatever it has lost."""

import pytest

from tests.sim.evidence.pods import make_pod, replace_pods, run, word
from tests.sim.readers import has
from tests.support import objects as o

REQUIRED, OPTIONAL = o.env("db", "password"), o.env("db", "password", optional=True)
COPIES = "restamp.dev/snapshots"


def immutable(password):
    return o.secret("db", password=password) | {"immutable": True}


def recreate(sim, again):
    sim.delete("db", "Secret")
    if again:
        sim.create(again)
    sim.pass_time("10s")


def deploy(sim, uses=REQUIRED, name="web"):
    sim.create(o.workload(name, uses))
    replace_pods(sim, name)
    sim.pass_time("10s")


def start_with_holder(sim, uses=REQUIRED, **settings):
    """The bare pod `holder` makes the node keep the first `db`."""
    replica = sim.start(**settings)
    sim.pass_time("10s")
    sim.create(immutable("0"))
    run(sim, "holder", spec=o.pod_spec(uses))
    sim.pass_time("10s")
    return replica


def lose_statuses(sim):
    for kind in ("SourceStatus", "WorkloadStatus"):
        for name in sim.names(kind):
            sim.delete(name, kind)


def lose_key(sim):
    sim.within("restamp-system").delete("restamp-key", "Secret")


def has_copy(sim, name="web"):
    return COPIES in o.annotations_of(o.template_of(sim.get(name)))


@pytest.mark.parametrize("snapshots", ["secrets", "none"])
@pytest.mark.parametrize("again", [None, o.secret("db", password="1"), immutable("1")])
def test_the_record_shows_it_if_the_history_is_lost(sim, again, snapshots):
    replica = start_with_holder(sim, OPTIONAL, snapshots=snapshots)
    deploy(sim, OPTIONAL)
    replica.kill()
    lose_statuses(sim)
    recreate(sim, again)
    sim.restart(replica)
    sim.pass_time("30s")
    assert (sim.rollouts("web"), has_copy(sim)) == (1, snapshots != "none")
    run(sim, "beside", spec=o.pod_spec(OPTIONAL))
    sim.pass_time("10s")
    assert has(sim)["beside"] == "unknown"
    if snapshots == "none":
        replace_pods(sim)
        assert (word(sim), len(sim.events("web", "SourceRecreated"))) == ("unknown", 1)


def test_a_held_change_rests_if_no_node_has_the_source(sim):
    replica = sim.start()
    sim.create(immutable("0"), o.workload("web", REQUIRED, annotations=o.ours(hold="true")))
    sim.create({"kind": "Pod", "metadata": {"name": "unscheduled"}, "spec": o.pod_spec(REQUIRED)})
    replica.kill()
    lose_statuses(sim)
    recreate(sim, immutable("1"))
    sim.restart(replica)
    sim.pass_time("30s")
    assert word(sim) == "held"


def test_a_mutable_source_that_goes_with_its_history_needs_no_copy(sim):
    replica = sim.start()
    sim.create(o.secret("db", password="0"))
    deploy(sim, OPTIONAL)
    replica.kill()
    lose_statuses(sim)
    recreate(sim, None)
    sim.restart(replica)
    sim.pass_time("30s")
    replace_pods(sim)
    assert (sim.rollouts("web"), has_copy(sim), word(sim)) == (1, False, "current")


def test_the_record_follows_a_source_that_is_made_immutable(sim):
    sim.start()
    sim.create(o.secret("db", password="0"))
    deploy(sim)
    sim.patch("db", {"immutable": True}, "Secret")
    sim.pass_time("5s")
    assert (sim.record("web").get("immutable"), sim.rollouts("web")) == (["Secret/db"], 0)


@pytest.mark.parametrize(
    ("losses", "is_holder_older"),
    [([lose_key], False), ([lose_statuses], True), ([lose_key, lose_statuses], True)],
)
def test_a_workload_that_comes_later_gets_a_copy(sim, losses, is_holder_older):
    replica = start_with_holder(sim)
    replica.kill()
    for lose in losses:
        lose(sim)
    recreate(sim, immutable("1"))
    if not is_holder_older:
        run(sim, "next", spec=o.pod_spec(REQUIRED))
        sim.delete("holder", "Pod")
    sim.restart(replica)
    sim.pass_time("30s")
    sim.create(o.workload("web", REQUIRED))
    assert has_copy(sim)


@pytest.mark.parametrize(("is_recreated", "status"), [(True, "unknown"), (False, "adopted")])
def test_installing_reports_a_source_that_is_younger_than_its_pods(sim, is_recreated, status):
    sim.create(immutable("0"))
    deploy(sim)
    if is_recreated:
        recreate(sim, immutable("1"))
    sim.start()
    sim.pass_time("30s")
    assert (sim.rollouts("web"), word(sim)) == (0, status)
    sim.set_image("web", "app:2")
    assert has_copy(sim) == is_recreated


@pytest.mark.parametrize("is_held_by_a_node", [False, True])
def test_one_that_arrives_again_needs_a_copy_only_if_a_node_has_the_last(sim, is_held_by_a_node):
    start_with_holder(sim)
    if not is_held_by_a_node:
        sim.delete("holder", "Pod")
    recreate(sim, None)
    sim.create(o.workload("web", REQUIRED))
    make_pod(sim, "web-0", "web")
    sim.pass_time("20s")
    sim.create(immutable("1"))
    sim.pass_time("30s")
    assert (sim.rollouts("web"), has_copy(sim)) == (is_held_by_a_node, is_held_by_a_node)


def test_it_does_not_say_that_a_source_was_immutable_which_it_never_saw(sim):
    sim.create(o.secret("db", password="0"))
    deploy(sim)
    recreate(sim, immutable("1"))
    sim.start()
    sim.pass_time("30s")
    assert word(sim) == "unknown"
    [event] = sim.events("web", "SourceRecreated")
    assert "if it was immutable" in event


@pytest.mark.parametrize("is_listed_again", [False, True])
def test_a_pod_that_a_broken_watch_brings_late_marks_its_node(sim, is_listed_again):
    sim.start()
    sim.create(immutable("0"), o.workload("other", REQUIRED))
    sim.pass_time("10s")
    with sim.refuse(500, kind="Pod", verb=("watch", "list")):
        sim.api.cut_watches("Pod")
        run(sim, "holder", spec=o.pod_spec(REQUIRED))
        recreate(sim, immutable("1"))
        run(sim, "next", spec=o.pod_spec(REQUIRED))
        sim.delete("holder", "Pod")
        if is_listed_again:
            sim.api.store.compact()
    sim.pass_time("30s")
    assert has(sim) == {"next": "unknown"}


def test_a_new_key_keeps_what_a_broken_watch_left_open(sim):
    replica = sim.start()
    sim.create(immutable("0"), o.workload("other", REQUIRED))
    sim.pass_time("10s")
    with sim.refuse(500, kind="Pod", verb=("watch", "list")):
        sim.api.cut_watches("Pod")
        sim.pass_time("100ms")
        run(sim, "holder", spec=o.pod_spec(REQUIRED))
        sim.delete("db", "Secret")
        sim.create(immutable("1"))
        sim.pass_time("1500ms")
        replica.kill()
    lose_key(sim)
    sim.restart(replica)
    sim.pass_time("30s")
    sim.create(o.workload("web", REQUIRED))
    assert has_copy(sim)


def test_so_it_does_if_only_a_record_shows_the_earlier_source(sim):
    sim.start()
    sim.create(immutable("0"))
    sim.pass_time("10s")
    with sim.refuse(500, kind="Pod", verb=("watch", "list")):
        sim.api.cut_watches("Pod")
        with sim.stall_watches(kind="Deployment"):
            sim.create(o.workload("first", REQUIRED))
            run(sim, "holder", spec=o.pod_spec(REQUIRED))
            sim.delete("db", "Secret")
            sim.create(immutable("1"))
            sim.pass_time("100ms")
        sim.pass_time("1500ms")
        run(sim, "next", spec=o.pod_spec(REQUIRED))
        sim.delete("holder", "Pod")
        sim.delete("first")
    sim.pass_time("30s")
    sim.create(o.workload("web", REQUIRED))
    assert has_copy(sim)


def test_so_does_one_that_a_stalled_watch_brings_late(sim):
    sim.start()
    sim.create(immutable("0"), o.workload("other", REQUIRED))
    sim.pass_time("10s")
    with sim.stall_watches(kind="Pod"):
        run(sim, "holder", spec=o.pod_spec(REQUIRED))
        sim.pass_time("2s")
        recreate(sim, immutable("1"))
        run(sim, "next", spec=o.pod_spec(REQUIRED))
        sim.delete("holder", "Pod")
    sim.pass_time("30s")
    assert has(sim) == {"next": "unknown"}


@pytest.mark.parametrize(
    ("again", "status"),
    [
        (None, "unknown"),
        (o.secret("db", password="0", skipped="0"), "unknown"),
        (o.secret("db", password="0", user="0"), "current"),
    ],
)
def test_a_node_keeps_a_listed_key_that_has_gone(sim, again, status):
    sim.start()
    sim.pass_time("10s")
    uses, listed = o.env_from("db", optional=True), o.ours(exclude_secrets="db[skip*]")
    sim.create(o.secret("db", password="0", user="0", skipped="0") | {"immutable": True})
    sim.create(o.workload("web", uses, annotations=listed))
    run(sim, "holder", spec=o.pod_spec(uses))
    sim.pass_time("10s")
    recreate(sim, again)
    replace_pods(sim)
    assert word(sim) == status


def test_the_same_content_again_leaves_its_pods_current(sim):
    start_with_holder(sim)
    deploy(sim)
    for _ in range(6):
        recreate(sim, immutable("0"))
    assert (sim.rollouts("web"), word(sim)) == (0, "current")


@pytest.mark.parametrize(("password", "rollouts"), [("0", 0), ("1", 1)])
def test_pods_that_started_on_a_deleted_source_roll_only_for_other_content(sim, password, rollouts):
    start_with_holder(sim)
    recreate(sim, None)
    deploy(sim)
    sim.create(immutable(password))
    sim.pass_time("30s")
    assert (sim.rollouts("web"), has_copy(sim)) == (rollouts, bool(rollouts))


@pytest.mark.parametrize("rewind", [False, True])
def test_a_node_keeps_it_through_a_restore_of_etcd(sim, rewind):
    start_with_holder(sim, snapshots="none")
    recreate(sim, immutable("1"))
    deploy(sim)
    sim.delete("holder", "Pod")
    sim.pass_time("10s")
    before, backup = has(sim), sim.backup()
    sim.api.store.version += 10_000
    run(sim, "taken-back", spec=o.pod_spec())
    sim.pass_time("1s")
    sim.restore(backup, rewind=rewind)
    sim.pass_time("30s")
    assert "new" not in before.values()
    assert (has(sim), word(sim)) == (before, "unknown")
