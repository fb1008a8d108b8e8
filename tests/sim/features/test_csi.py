"""Secrets Store CSI rotation: who reports it when, and what restamp makes of that."""

import pytest

from restamp.errors import UserError
from tests.sim.harness.playing import report_healthy, report_rolling
from tests.sim.stories import pod_requests
from tests.support import objects as o
from tests.support.secrets_store import CLASS, Driver, provider_class, volume

CAUSE = "SecretProviderClass/vault"


def begin(sim, *fragments, marks=None, synced=(), **settings):
    """The Deployment `web` with the pods `a` and `b`, which have run for a while."""
    if not sim.replicas:
        sim.start(enable_csi_integration=True)
    sim.create(provider_class("vault", marks, synced))
    driver = Driver(sim, "shop", sim.clock.now)
    add(sim, driver, "web", "ab", *fragments, **settings)
    sim.pass_time("10s")
    return driver


def add(sim, driver, name, pods, *fragments, **settings):
    annotations = o.ours(**{"csi": "true"} | settings)
    sim.create(o.workload(name, volume("vault"), *fragments, annotations=annotations))
    driver.start(name, *pods)
    report_healthy(sim, name)


def rotate(sim, driver, version, pods, then="3s"):
    driver.version = version
    driver.poll(*pods)
    sim.pass_time(then)


def replace(sim, driver, old, new, name="web"):
    driver.start(name, *new)
    driver.stop(*old)
    report_healthy(sim, name)


def status(sim, name="web"):
    return sim.cli.status()[name]["status"]


def test_one_rotation_is_one_rollout_however_late_a_node_reports_it(sim):
    driver = begin(sim)
    assert (sim.warnings, status(sim)) == ([], "current")
    rotate(sim, driver, "v2", "a", then=0)
    assert status(sim) == "stale"
    sim.pass_time("3s")
    assert (sim.rollouts("web"), sim.record("web")["sources"]) == (1, {})
    assert CAUSE in sim.events("web", "ConfigChanged")[0]
    rotate(sim, driver, "v2", "b", then="20s")
    replace(sim, driver, "ab", "cd")
    rotate(sim, driver, "v2", "cd", then="10s")
    assert (sim.rollouts("web"), status(sim)) == (1, "current")
    rotate(sim, driver, "v3", "d")
    assert sim.rollouts("web") == 2


def test_new_pods_and_restarts_roll_nothing_and_downtime_loses_nothing(sim):
    driver = begin(sim)
    driver.version = "its own"
    driver.start("web", "c")
    replica = sim.restart(sim.replicas[0])
    sim.pass_time("10s")
    assert (sim.rollouts("web"), pod_requests(sim)) == (0, [])
    replica.kill()
    rotate(sim, driver, "v2", "abc")
    sim.restart(replica)
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


def test_a_stateful_sets_pod_takes_over_a_status_without_a_rollout(sim):
    driver = begin(sim)
    sim.create(
        o.workload("db", volume("vault"), kind="StatefulSet", annotations=o.ours(csi="true"))
    )
    driver.start("db", "db-0", kind="StatefulSet")
    sim.pass_time("10s")
    driver.stop("db-0", collect=False)
    driver.version = "v2"
    driver.start("db", "db-0", kind="StatefulSet")
    sim.pass_time("10s")
    assert sim.rollouts("db", "StatefulSet") == 0
    rotate(sim, driver, "v3", ["db-0"])
    assert (sim.rollouts("db", "StatefulSet"), sim.rollouts("web")) == (1, 0)


@pytest.mark.parametrize("gap", [0, 20, None])
def test_a_class_that_syncs_to_a_watched_secret_adds_no_rollout(sim, gap):
    """With no gap, what rotated is not among what is synced."""
    sim.create(o.secret("db", password="1"))
    driver = begin(sim, o.env("db", "password"), synced=["db"])
    rotate(sim, driver, "v2", "a", then=gap or 0)
    assert status(sim) == "stale"
    if gap is not None:
        sim.set_secret("db", password="2")
        sim.pass_time("3s")
        assert sim.rollouts("web") == 1
    rotate(sim, driver, "v2", "b", then="70s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("is_unseen", [False, True])
def test_pods_that_a_new_image_replaces_do_not_count_unless_it_is_undone(sim, is_unseen):
    driver = begin(sim)
    if is_unseen:
        sim.block_webhook()
    sim.set_image("web", "app:2")
    sim.heal()
    report_rolling(sim, "web")
    rotate(sim, driver, "v2", "ab", then="10s")
    assert (sim.rollouts("web"), status(sim)) == (1, "rolling")
    sim.set_image("web", "app:1")
    report_healthy(sim, "web")
    sim.pass_time("3s")
    assert (sim.rollouts("web"), sim.record("web")["rollout"]["cause"]) == (3, CAUSE)


def test_opting_in_and_losing_the_status_adopt_what_has_rotated(sim):
    driver = begin(sim, csi="false")
    rotate(sim, driver, "v2", "ab")
    sim.annotate("web", o.ours(csi="true"))
    sim.pass_time("10s")
    (replica := sim.leader).kill()
    sim.delete("deployment-web", "WorkloadStatus")
    sim.restart(replica)
    sim.pass_time("10s")
    assert sim.rollouts("web") == 0
    rotate(sim, driver, "v3", "a")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("name", "kind", "setting", "word"),
    [
        ("web", "Deployment", "hold", "held"),
        ("vault", CLASS, "hold", "held"),
        ("shop", "Namespace", "freeze", "held"),
        ("web", "Deployment", "observe", "would-roll"),
    ],
)
def test_what_holds_a_change_holds_a_rotation(sim, name, kind, setting, word):
    driver = begin(sim)
    sim.annotate(name, o.ours(**{setting: "true"}), kind)
    report_healthy(sim, "web")
    rotate(sim, driver, "v2", "a", then="10s")
    found = sim.cli.status()["web"]
    assert (sim.rollouts("web"), found["status"], found["causes"]) == (0, word, (CAUSE,))
    with pytest.raises(UserError):
        sim.cli.wait("deploy/web", timeout="5s")
    sim.annotate(name, o.ours(**{setting: None}), kind)
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("marks", "order"),
    [({}, "1"), (o.ours(stages="1, 100%"), "0"), (o.ours(max_concurrent="1"), "0")],
)
def test_the_scheduler_and_the_bake_apply(sim, marks, order):
    driver = begin(sim, marks=marks, bake="20s")
    add(sim, driver, "worker", "w", order=order)
    sim.pass_time("10s")
    rotate(sim, driver, "v2", "a", then="0.5s")
    rotate(sim, driver, "v2", "w", then="5s")
    replace(sim, driver, "ab", "cd")
    sim.pass_time("10s")
    assert (status(sim), status(sim, "worker"), sim.rollouts("worker")) == ("baking", "held", 0)
    sim.pass_time("20s")
    report_healthy(sim, "web")
    sim.pass_time("3s")
    assert (status(sim), sim.rollouts("web"), sim.rollouts("worker")) == ("current", 1, 1)


def test_versions_that_differ_at_every_poll_end_in_a_hold_and_a_warning(sim):
    driver, pods = begin(sim), "ab"
    for poll in range(7):
        sim.set_clock(sim.clock.now() + 1200)
        before = sim.rollouts("web")
        rotate(sim, driver, f"lease-{poll}", pods)
        if sim.rollouts("web") > before:
            replace(sim, driver, pods, pods := [f"pod-{poll}"])
    assert (sim.rollouts("web"), status(sim)) == (4, "held")
    assert "at every poll" in sim.events("web", "Flapping")[0]
    assert sim.cli.roll("deploy/web")["web"] == (True, f"rolled for {CAUSE}")
    replace(sim, driver, pods, "z")
    sim.set_clock(sim.clock.now() + 86400)
    rotate(sim, driver, "a day later", "z")
    assert sim.rollouts("web") == 6


def test_a_neighbour_with_the_same_labels_is_not_mistaken_for_it(sim):
    driver = begin(sim)
    canary = o.workload("web-canary", volume("vault"), annotations=o.ours(csi="false"))
    o.template_of(canary)["metadata"]["labels"] = {"app": "web", "track": "canary"}
    sim.create(canary)
    driver.start("web-canary", "c")
    sim.pass_time("10s")
    rotate(sim, driver, "v2", "c", then="10s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), pod_requests(sim)) == (0, [])


def test_a_replica_that_does_not_follow_keeps_the_state_and_the_rotation(sim):
    driver = begin(sim)
    replica = sim.restart(sim.replicas[0], enable_csi_integration=False)
    rotate(sim, driver, "v2", "a", then="10s")
    assert "enableCSIIntegration" in sim.events("web", "SettingIgnored")[0]
    assert list(sim.state("web")["classes"]) == ["vault"]
    sim.restart(replica, enable_csi_integration=True)
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


def test_a_missing_class_blocks_and_a_refused_read_is_never_current(sim):
    driver = begin(sim)
    sim.refuse(403, kind="Pod")
    sim.expire_watches()
    sim.pass_time("5s")
    rotate(sim, driver, "v2", "a", then="20s")
    assert sim.events("web", "ReadFailed")
    assert status(sim) != "current"
    sim.delete("vault", CLASS)
    sim.heal()
    sim.pass_time("35s")
    assert (sim.rollouts("web"), status(sim)) == (0, "blocked")
    sim.create(provider_class("vault"))
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def poll_in_vain(sim, driver, pods):
    for _ in range(3):
        rotate(sim, driver, driver.version, pods, then="10s")


def test_two_volumes_of_one_class_roll_only_for_new_versions(sim):
    driver = begin(sim, volume("vault", called="again"))
    poll_in_vain(sim, driver, "ab")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim)) == (0, "current")
    rotate(sim, driver, "v2", "ab")
    assert sim.rollouts("web") == 1
    replace(sim, driver, "ab", "cd")
    driver.version = "its own"
    driver.start("web", "e")
    poll_in_vain(sim, driver, "e")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim)) == (1, "current")


def test_two_volumes_of_one_class_across_restarts(sim):
    driver = begin(sim, volume("vault", called="again"))
    for rollouts, (old, new) in enumerate([("ab", "cd"), ("cd", "ef")]):
        poll_in_vain(sim, driver, old)
        replica = sim.restart(sim.replicas[-1])
        poll_in_vain(sim, driver, old)
        assert sim.rollouts("web") == rollouts
        replica.stop()
        rotate(sim, driver, f"after {old}", old)
        sim.restart(replica)
        sim.pass_time("5s")
        assert sim.rollouts("web") == rollouts + 1
        replace(sim, driver, old, new)


def test_two_volumes_are_judged_by_the_versions_that_each_pod_started_on(sim):
    driver = begin(sim, volume("vault", called="again"))

    def poll_each_in_vain():
        for driver.version, pods in (("v1", "ab"), ("v2", "c")):
            poll_in_vain(sim, driver, pods)

    driver.version = "v2"
    driver.start("web", "c")
    poll_each_in_vain()
    replica = sim.restart(sim.replicas[-1])
    poll_each_in_vain()
    assert (sim.rollouts("web"), status(sim)) == (0, "current")
    replica.stop()
    rotate(sim, driver, "v2", "a")
    sim.restart(replica)
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


def test_two_volumes_with_versions_of_their_own_are_adopted_for_good(sim):
    driver = begin(sim, volume("vault", called="again"), csi="false")
    rotate(sim, driver, "v2", "b")
    sim.annotate("web", o.ours(csi="true"))
    sim.pass_time("10s")
    for driver.version, pods in (("v1", "a"), ("v2", "b")):
        poll_in_vain(sim, driver, pods)
    sim.restart(sim.replicas[-1])
    sim.pass_time("10s")
    assert sim.rollouts("web") == 0


@pytest.mark.parametrize(("later", "rollouts"), [("v2", 1), ("v3", 2)])
def test_two_volumes_of_pods_that_started_while_restamp_was_down(sim, later, rollouts):
    driver = begin(sim, volume("vault", called="again"))
    rotate(sim, driver, "v2", "a")
    (replica := sim.leader).stop()
    replace(sim, driver, "ab", "cd")
    poll_in_vain(sim, driver, "cd")
    rotate(sim, driver, later, "c")
    sim.restart(replica)
    sim.pass_time("10s")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize(
    ("then", "rollouts"),
    [("nothing", 0), ("polls", 0), ("a rotation", 1), ("a rotation that another pod has", 1)],
)
def test_two_volumes_of_a_pod_that_started_unseen_on_versions_never_seen(sim, then, rollouts):
    """Until it is polled it has not rotated. After that, only an earlier mount can show as much."""
    driver = begin(sim, volume("vault", called="again"))
    add(sim, driver, "other", "", csi="false")
    (replica := sim.leader).stop()
    driver.version = "v2"
    if then == "polls":
        driver.start("other", "earlier")
        sim.pass_time("10s")
    replace(sim, driver, "ab", "c")
    if then != "nothing":
        poll_in_vain(sim, driver, "c")
    if "rotation" in then:
        rotate(sim, driver, "v3", "c")
    if "another" in then:
        driver.start("other", "later")
    replica = sim.restart(replica)
    poll_in_vain(sim, driver, "c")
    sim.restart(replica)
    sim.pass_time("10s")
    assert sim.rollouts("web") == rollouts
