"""`wait secret/db` says "Safe to revoke" only on grounds."""

import pytest

from restamp.errors import TimedOutError, UserError
from restamp.model.times import timestamp
from tests.sim.evidence.pods import (
    make_pod,
    replace_pods,
    run,
    running,
    start_containers,
    wait_line,
    write,
)
from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
    report_rolling,
)
from tests.sim.readers import has
from tests.support import objects as o

SAFE = "Safe to revoke: "
BARE = o.pod_spec(o.env_from("db"))


def rotated(sim, password="1", **more):
    write(sim, "3s", password=password)
    replace_pods(sim, **more)


@pytest.fixture(autouse=True)
def replica(sim):
    return sim.start()


def test_a_finished_rotation_is_safe_and_the_line_gives_its_time(sim):
    running(sim)
    changed = timestamp(sim.clock.now())
    rotated(sim)
    assert wait_line(sim) == (
        f"{SAFE}every pod that reads Secret/db (1) has its live content, "
        f"which replaced the old value at {changed}."
    )


def test_one_value_ever_gives_no_grounds(sim):
    running(sim)
    assert "no grounds to revoke anything: it is not known to have had other" in wait_line(sim)


def test_no_reader_gives_no_grounds(sim):
    running(sim, o.env_from("other", optional=True))
    write(sim, "3s", password="1")
    assert wait_line(sim).startswith("No pod reads Secret/db, so this gives no grounds")


def test_a_value_that_has_come_back_gives_no_grounds(sim):
    running(sim)
    rotated(sim, "1")
    rotated(sim, "0")
    assert "it has had its live content before" in wait_line(sim)


def test_an_edit_of_another_key_is_not_the_change_that_it_waits_for(sim):
    running(sim)
    since = sim.clock.now()
    write(sim, "3s", host="1", password="0")
    with pytest.raises(TimedOutError, match="Secret/shop/db to change"):
        wait_line(sim, "password", changed_after=since)
    assert not wait_line(sim, "password").startswith(SAFE)
    rotated(sim)
    assert wait_line(sim, "password", changed_after=since).startswith(SAFE)


def test_managed_fields_that_move_back_make_no_pod_new(sim):
    """Flux folds kubectl's entry into its own, which has an older time."""
    running(sim, hold="true")
    write(sim, "10s", password="1")
    folded = sim.get("db", "Secret")["metadata"]["managedFields"][0]
    folded |= {"manager": "kustomize-controller", "time": "2030-01-01T00:00:00Z"}
    sim.patch("db", {"metadata": {"managedFields": [folded]}}, "Secret")
    assert has(sim) == {"web-0": "old"}


def test_a_removed_key_makes_a_bare_pod_old(sim):
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0", old="0"))
    run(sim, "bare", spec=BARE)
    sim.pass_time("10s")
    sim.set_secret("db", old=None)
    assert has(sim) == {"bare": "old"}


def test_a_container_that_starts_long_after_its_pod_was_made_may_have_either(sim):
    running(sim, hold="true")
    make_pod(sim, "slow", "web")
    write(sim, "8s", password="1")
    start_containers(sim, "slow")
    assert has(sim)["slow"] == "unknown"


def test_it_waits_for_the_pod_of_a_workload_that_only_lists_the_source(sim):
    listed = {"secret.reloader.stakater.com/reload": "db"}
    running(sim, o.env_from("other", optional=True), annotations=listed)
    write(sim, "3s", password="1")
    report_rolling(sim, "web")
    with pytest.raises(TimedOutError, match=r"pod/web-0 \(old\)"):
        wait_line(sim)
    replace_pods(sim)
    assert wait_line(sim).startswith(SAFE)


@pytest.mark.parametrize(
    "volume",
    [
        {"csi": {"driver": "any", "nodePublishSecretRef": {"name": "db"}}},
        {"azureFile": {"secretName": "db", "shareName": "any"}},
        *({kind: {"secretRef": {"name": "db"}}} for kind in ("cephfs", "rbd", "iscsi", "cinder")),
    ],
    ids=lambda volume: next(iter(volume)),
)
def test_a_volumes_credential_is_read(sim, volume):
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0"))
    container = {"name": "app", "volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    run(sim, "bare", spec={"containers": [container], "volumes": [volume | {"name": "data"}]})
    sim.pass_time("10s")
    write(sim, password="1")
    assert has(sim) == {"bare": "old"}


def test_a_credential_whose_name_no_secret_can_have_gets_no_history(sim):
    container = {"name": "app", "volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    volume = {"name": "data", "azureFile": {"secretName": "a,b", "shareName": "any"}}
    run(sim, "bare", spec={"containers": [container], "volumes": [volume]})
    sim.pass_time("10s")
    assert sim.all("SourceStatus") == []


def test_a_pull_secret_is_listed_and_not_waited_for(sim):
    running(sim)
    run(sim, "puller", spec=o.pod_spec() | {"imagePullSecrets": [{"name": "db"}]})
    rotated(sim)
    assert wait_line(sim).startswith(SAFE)
    assert list(sim.cli.notes) == ["not waited for: pod/puller pulls its images with Secret/db"]


def immutable(**data):
    return o.secret("db", **data) | {"immutable": True}


@pytest.mark.parametrize("again", [immutable(password="1"), o.secret("db", password="1")])
def test_a_node_keeps_an_immutable_source_until_no_pod_there_names_it(sim, again):
    sim.pass_time("10s")
    sim.create(immutable(password="0"))
    run(sim, "bare", spec=BARE)
    sim.pass_time("10s")
    assert has(sim) == {"bare": "new"}
    sim.delete("db", "Secret")
    sim.create(again)
    sim.pass_time("10s")
    start_containers(sim, "bare")
    run(sim, "beside", spec=BARE)
    assert has(sim) == {"bare": "unknown", "beside": "unknown"}
    sim.delete("bare", "Pod")
    sim.pass_time("1s")
    assert has(sim) == {"beside": "unknown"}
    sim.delete("beside", "Pod")
    sim.pass_time("1s")
    run(sim, "after", spec=BARE)
    assert has(sim) == {"after": "new"}


@pytest.mark.parametrize(("removed", "answer"), [(None, "unknown"), ("kept", "new")])
def test_a_volume_that_lacks_a_key_is_not_refreshed(sim, removed, answer):
    items = [{"key": key, "path": key} for key in ("password", "host")]
    running(sim, o.volume("db", items=items), watch="static")
    write(sim, "2m", password="1", host=removed)
    assert has(sim) == {"web-0": answer}


def test_a_failed_rollout_is_no_all_clear_although_its_pod_is_new(sim):
    running(sim)
    rotated(sim, "bad")
    report_deadline_exceeded(sim, "web")
    assert has(sim) == {"web-1": "new"}
    with pytest.raises(UserError, match="deployment/web has failed on the new content"):
        wait_line(sim)


def test_a_rollback_is_no_all_clear_although_the_last_pod_is_new(sim):
    running(sim, snapshot="all", on_failure="rollback")
    add_revision(sim, "web", 1)
    write(sim, "3s", password="bad")
    sim.delete("web-0", "Pod")
    run(sim, "web-1", "web")
    report_deadline_exceeded(sim, "web")
    sim.pass_time_until(lambda: sim.rollouts("web") == 2)
    assert has(sim) == {"web-1": "new"}
    with pytest.raises(UserError, match="deployment/web was rolled back"):
        wait_line(sim)


def test_it_waits_for_a_workload_without_pods_that_would_start_on_an_old_copy(sim):
    running(sim)
    held = o.ours(snapshot="all", hold="true")
    sim.create(o.workload("idle", o.env_from("db"), annotations=held, replicas=0))
    rotated(sim)
    with pytest.raises(TimedOutError, match=r"deployment/idle \(on an old copy\)"):
        wait_line(sim)
    sim.annotate("idle", o.ours(hold=None))
    sim.pass_time("3s")
    report_healthy(sim, "idle")
    assert wait_line(sim).startswith(SAFE)


@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment"])
def test_workloads_that_may_not_be_listed_leave_no_grounds(sim, kind):
    running(sim)
    rotated(sim)
    sim.pass_time("10s")
    replace_pods(sim)
    sim.refuse(403, verb="list", kind=kind, user="cli")
    assert "a workload that you may not list" in wait_line(sim)


def test_a_source_that_other_namespaces_may_watch_takes_all_namespaces(sim):
    running(sim, db=o.ours(allow_namespaces="*"))
    rotated(sim)
    assert wait_line(sim).endswith("add -A.")


@pytest.mark.parametrize(
    "flags", [{"allow_cross_namespace": True}, {"source_default": "allow-namespaces=acme"}]
)
def test_so_does_one_that_the_installation_shares(sim, replica, flags):
    replica.stop()
    sim.start(**flags)
    running(sim)
    rotated(sim)
    assert wait_line(sim).endswith("add -A.")


def test_a_change_that_restamp_has_not_seen_is_no_all_clear(sim, replica):
    running(sim)
    rotated(sim)
    replica.kill()
    sim.set_secret("db", password="2")
    with pytest.raises(TimedOutError, match=r"pod/web-1 \(unknown\)"):
        wait_line(sim)


def test_a_key_that_was_only_added_replaces_no_value(sim):
    running(sim, o.env("db", "password"))
    rotated(sim, "1")
    sim.patch("db", {"data": {"note": "eA=="}}, "Secret")
    sim.pass_time("10s")
    assert "no grounds to revoke anything: it has only gained keys since" in wait_line(sim)
    assert wait_line(sim, "password").startswith(SAFE)
