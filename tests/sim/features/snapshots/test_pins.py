"""What the pods' copies have, against what the record says."""

import pytest

from restamp.cli.common import views
from restamp.cli.common.statuses import statuses
from tests.sim.evidence.pods import running, start_containers, word, write
from tests.sim.features.snapshots.stories import GUARDED, pin_for_a_bad_config_map
from tests.sim.harness.playing import (
    add_revision,
    report_healthy,
    start_pod,
)
from tests.sim.stories import deploy, rolled, rotate
from tests.support import objects as o

GUARDS = {
    "cap": o.ours(max_concurrent="1"),
    "cap and bake": o.ours(max_concurrent="1", bake="1m"),
    "stages": o.ours(stages="1, 100%"),
}


def explained(sim, name="web"):
    (row,) = sim.cli.query(statuses, f"deploy/{name}")
    return views.details(row.report, row.status)


@pytest.mark.parametrize("snapshot", ["all", "configmaps"])
def test_a_revert_to_the_pinned_content_ends_the_pin_and_rolls_nothing(sim, snapshot):
    pin_for_a_bad_config_map(sim, GUARDED | o.ours(snapshot=snapshot))
    sim.set_config_map("conf", a="good")
    sim.pass_time("5s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), sim.cli.status()["web"]["status"]) == (2, "current")
    assert "pinned" not in sim.record("web")
    rotate(sim, 1)
    assert sim.rollouts("web") == 3


@pytest.mark.parametrize("correction", ["good", "better"])
def test_another_change_does_not_bring_rejected_content_back(sim, correction):
    pin_for_a_bad_config_map(sim)
    assert sim.cli.plan(o.secret("db", password="1")) == {"web": "held"}
    assert sim.cli.plan(o.config_map("conf", a="better")) == {"web": "roll"}
    rotate(sim, 1)
    assert sim.rollouts("web") == 2
    assert "would bring back ConfigMap/conf" in sim.events("web", "RejectedContent")[0]
    sim.set_config_map("conf", a=correction)
    sim.pass_time("3s")
    assert sim.rollouts("web") == 3


@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
@pytest.mark.parametrize("fails_over", [False, True])
def test_an_undo_keeps_the_value_from_the_next_consumer_until_it_is_corrected(
    sim, guard, fails_over
):
    replica = sim.start()
    deploy(sim, "a", "b", db=guard, snapshot="all")
    before = o.template_of(add_revision(sim, "a", 1))
    sim.annotate("b", o.ours(hold="true"))  # under a cap, either could go first
    rotate(sim, "bad")
    sim.annotate("b", o.ours(hold=None))
    report_healthy(sim, "b")
    assert rolled(sim, "a", "b") == ["a"]
    sim.patch("a", {"spec": {"template": before}}, fieldManager=None)
    sim.pass_time("5s")
    report_healthy(sim, "a")
    if fails_over:
        replica.kill()
        sim.restart(replica)
    sim.pass_time("3m", stride="7s")
    assert (sim.cli.status()["a"]["status"], sim.rollouts("b")) == ("pinned", 0)
    rotate(sim, "good")
    for _ in range(3):  # each note that restamp writes is a generation for the controller to see
        report_healthy(sim, "a", "b")
        sim.pass_time("70s", stride="7s")
    assert [sim.rollouts(name) for name in "ab"] == [3, 1]


@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
@pytest.mark.parametrize("fails_over", [False, True])
def test_an_undo_keeps_the_value_back_while_another_source_cannot_be_read(sim, guard, fails_over):
    replica = sim.start()
    sim.create(o.secret("own", key="0"))
    deploy(sim, "b", db=guard)
    uses = (o.env("db", "password"), o.env("own", "key"))
    sim.create(o.workload("a", *uses, annotations=o.ours(snapshot="all")))
    report_healthy(sim, "a")
    before = o.template_of(add_revision(sim, "a", 1))
    sim.annotate("b", o.ours(hold="true"))
    rotate(sim, "bad")
    sim.patch("a", {"spec": {"template": before}}, fieldManager=None)
    sim.pass_time("5s")
    report_healthy(sim, "a")
    sim.annotate("b", o.ours(hold="false"))
    report_healthy(sim, "b")
    sim.refuse(500, verb="get", name="own")
    sim.annotate("own", {"note": "makes restamp read it again"}, "Secret")
    if fails_over:
        replica.kill()
        sim.restart(replica)
    sim.pass_time("3m", stride="7s")
    assert sim.events("a", "ReadFailed")
    assert sim.rollouts("b") == 0


def test_an_undo_onto_the_same_value_does_not_stop_that_value_for_good(sim):
    sim.start()
    sim.create(o.secret("own", key="good"))
    deploy(sim, "b", db=o.ours(stages="1, 100%", bake="1m"))
    uses = (o.env("db", "password"), o.env("own", "key"))
    sim.create(o.workload("a", *uses, annotations=o.ours(snapshot="all")))
    report_healthy(sim, "a", "b")
    rotate(sim, 1)
    report_healthy(sim, "a")
    with_password = o.template_of(add_revision(sim, "a", 2))
    sim.set_secret("own", key="bad")
    sim.pass_time("5s")
    assert [sim.rollouts(name) for name in "ab"] == [2, 0]
    sim.patch("a", {"spec": {"template": with_password}}, fieldManager=None)
    sim.pass_time("5s")
    report_healthy(sim, "a")
    assert (sim.cli.status()["a"]["status"], sim.rollouts("b")) == ("pinned", 0)
    sim.set_secret("own", key="good")
    sim.pass_time("5s")
    report_healthy(sim, "a")
    sim.pass_time("2m", stride="7s")
    assert [sim.rollouts(name) for name in "ab"] == [3, 1]


def test_a_new_template_tries_an_undone_value_again_beside_another_change(sim):
    sim.start()
    sim.create(o.secret("more", a="0"))
    deploy(sim, "a", "b", snapshot="all", extra_secrets="more")
    sim.annotate("a", o.ours(order="-1"))
    before = o.template_of(add_revision(sim, "a", 1))
    rotate(sim, "new")
    sim.patch("a", {"spec": {"template": before}}, fieldManager=None)
    report_healthy(sim, "a", "b")
    sim.pass_time("1m")
    assert (word(sim, "a"), rolled(sim, "b")) == ("pinned", [])
    sim.set_secret("more", a="1")
    sim.set_image("a", "app:2")
    sim.pass_time("5s")
    report_healthy(sim, "a")
    sim.pass_time("1m")
    assert rolled(sim, "b") == ["b"]


def test_an_undo_keeps_no_slot_of_the_cluster_or_of_another_source(sim):
    sim.start(max_concurrent_rollouts=1)
    sim.create(o.secret("other", o.ours(max_concurrent="1"), key="0"))
    sim.create(o.secret("db", o.ours(max_concurrent="1"), password="0"))
    uses = (o.env("db", "password"), o.env("other", "key"))
    sim.create(o.workload("a", *uses, annotations=o.ours(snapshot="all")), o.workload("b", uses[1]))
    report_healthy(sim, "a", "b")
    before = o.template_of(add_revision(sim, "a", 1))
    rotate(sim, "bad")
    sim.patch("a", {"spec": {"template": before}}, fieldManager=None)
    report_healthy(sim, "a")
    sim.set_secret("other", key="1")
    sim.pass_time("5s")
    report_healthy(sim, "a")
    sim.pass_time("1s")
    assert (sim.record("a")["pinned"], sim.rollouts("b")) == ("undo", 1)


def test_a_key_that_the_pod_began_to_read_while_restamp_was_down_is_not_served_old(sim):
    replica = sim.start()
    sim.create(
        o.secret("db", a="1", b="old"), o.workload("web", o.env("db", "a"), annotations=GUARDED)
    )
    sim.set_secret("db", b="new")
    sim.pass_time("5s")
    assert sim.rollouts("web") == 0
    replica.kill()
    sim.patch("web", {"spec": {"template": {"spec": o.pod_spec(o.env("db", "b"))}}})
    sim.restart(replica)
    sim.pass_time("10s")
    (variable,) = start_pod(sim, "web", "pod")["spec"]["containers"][0]["env"]
    assert sim.secret(variable["valueFrom"]["secretKeyRef"]["name"])["b"] == "new"
    assert sim.rollouts("web") == 2


def test_a_hold_that_is_lifted_before_the_controller_has_caught_up_leaves_a_way_back(sim):
    sim.start()
    deploy(sim, "web", snapshot="all", on_failure="rollback", hold="true")
    healthy = sim.stamp("web")
    rotate(sim, "bad")
    lagging = {"metadata": {"annotations": o.ours(hold=None)}, "spec": {"minReadySeconds": 1}}
    sim.patch("web", lagging)
    sim.pass_time("1s")
    assert sim.state("web")["last_good_revision"] == healthy


def test_an_undo_of_a_rollout_for_a_reversal_with_no_copy_is_a_pin(sim):
    """Both records agree with the live Secret, and the pod of the earlier revision does not."""
    sim.start()
    sim.create(o.config_map("conf", a="0"))
    running(sim, o.env_from("db"), o.volume("conf", "configMap"), snapshot="configmaps")
    before = o.template_of(add_revision(sim, "web", 1))
    with sim.block_webhook():
        write(sim, "10s", password="between")
        start_containers(sim, "web-0")
        write(sim, "10s", password="0")
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1
    sim.patch("web", {"spec": {"template": before}}, fieldManager=None)
    sim.pass_time("5s")
    assert (word(sim), len(sim.events("web", "Pinned"))) == ("pinned", 1)


def test_a_source_that_came_after_its_workload_is_said_to_have_no_copy(sim):
    sim.start()
    sim.create(o.workload("web", o.env("db", "password"), annotations=GUARDED))
    sim.create(o.secret("db", password="0"))
    sim.pass_time("3s")
    (message,) = sim.events("web", "NoSnapshot")
    assert "Secret/db: this revision has no copy" in message
    assert explained(sim)["rollback"].startswith("not armed")
    rotate(sim, 1)
    assert explained(sim)["rollback"].startswith("not armed: it has no revision that has been")
    report_healthy(sim, "web")
    answer = explained(sim)
    assert (answer["rollback"], len(sim.events("web", "NoSnapshot"))) == ("armed", 1)

    sim.delete(answer["sources"][0]["copy"], "Secret")
    sim.pass_time("1s")
    assert "its copy is gone" in sim.events("web", "NoSnapshot")[1]
    assert explained(sim)["sources"][0]["copy"] is None


@pytest.mark.parametrize("cause", ["the key is lost", "snapshots are switched off"])
def test_copies_that_pods_no_longer_get_do_not_count(sim, cause):
    replica = sim.start()
    deploy(sim, "web", snapshot="all", on_failure="rollback")
    replica.stop()
    if cause == "the key is lost":
        sim.within("restamp-system").delete("restamp-key", "Secret")
    sim.start(**{} if cause == "the key is lost" else {"snapshots": "none"})
    sim.pass_time("5s")
    assert (sim.rollouts("web"), explained(sim)["rollback"][:9]) == (0, "not armed")
    assert sim.events("web", "NoSnapshot")


def test_a_file_saved_before_a_rotation_does_not_bring_the_old_copy_back(sim):
    sim.start()
    deploy(sim, "web", snapshot="all", min_interval="1h", window="0 0 29 2 * for 1h")
    saved = sim.get("web")
    saved["metadata"] = {key: saved["metadata"][key] for key in ("name", "annotations")}
    rotate(sim, "rotated")
    sim.delete("web")
    sim.create(saved)
    (variable,) = start_pod(sim, "web", "pod")["spec"]["containers"][0]["env"]
    assert sim.secret(variable["valueFrom"]["secretKeyRef"]["name"]) == {"password": "rotated"}


def test_rollback_without_snapshots_is_said_not_to_be_armed(sim):
    sim.start()
    deploy(sim, "web", on_failure="rollback")
    sim.pass_time("1s")
    assert "needs restamp.dev/snapshot" in sim.events("web", "NoSnapshot")[0]


@pytest.mark.parametrize("value", ["none", "nnoe"])
def test_a_source_can_refuse_copies(sim, value):
    sim.start()
    web = o.workload("web", o.env_from("admin"), o.volume("conf", "configMap"), annotations=GUARDED)
    sim.create(o.secret("admin", o.ours(snapshot=value), a="1"), o.config_map("conf", a="1"), web)
    report_healthy(sim, "web")
    sim.pass_time("1s")
    assert (sim.names("Secret"), sim.events("web", "NoSnapshot")) == (["admin"], [])
    assert explained(sim)["rollback"] == "armed, but not for Secret/admin"
