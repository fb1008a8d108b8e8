"""`sync-files`: whose volumes are refreshed, and when. tests/e2e has the kubelet's part."""

import pytest

from restamp.cli.doctor.checkup import checkup
from restamp.model.times import timestamp
from tests.sim.harness.playing import report_healthy, start_pod
from tests.sim.stories import gaps, pod_requests, rotate
from tests.support import objects as o

REFRESH = {"verb": "patch", "kind": "Pod"}
REFRESHED = "state.restamp.dev/nudged"


def run_pod(sim, name, of="web"):
    start_pod(sim, of, name)
    sim.set_status(name, "Pod", phase="Running", startTime=timestamp(sim.clock.now()))


def deploy(sim, *fragments, pods=1, **settings):
    sim.create(o.secret("db", password="0", other="0"))
    settings = o.ours(**{"sync_files": "true", "watch": "static"} | settings)
    sim.create(o.workload("web", *fragments or [o.volume("db")], annotations=settings))
    report_healthy(sim, "web")
    for number in range(pods):
        run_pod(sim, f"web-{number}")
    sim.pass_time("10s")


def rotate_unseen(sim, then):
    """With the entry that a real API server would put in managedFields."""
    entry = {"time": timestamp(sim.clock.now()), "fieldsV1": {"f:data": {"f:password": {}}}}
    sim.patch("db", {"metadata": {"managedFields": [entry]}}, "Secret")
    rotate(sim, 1, then)


def refreshed(sim):
    return [request.name for request in sim.requests(**REFRESH)]


def times(sim, since=0):
    return [request.time - since for request in sim.requests(**REFRESH)]


@pytest.mark.parametrize(
    "settings", [{}, *({"watch": "all", "exclude_secrets": entry} for entry in ("db", "db[pass*]"))]
)
def test_the_leader_refreshes_each_pod_twice_and_nothing_rolls(sim, settings):
    leader = sim.start(patch_pods=True)
    sim.start(patch_pods=True)
    deploy(sim, pods=2, **settings)
    assert not pod_requests(sim)
    began = sim.elapsed
    rotate(sim, 1, then="20s")
    assert refreshed(sim) == ["web-0", "web-1"] * 2
    assert times(sim, began) == pytest.approx([0, 0, 5, 5], abs=0.5)
    assert pod_requests(sim) == sim.requests(**REFRESH)
    assert leader.metric("nudges_total", result="ok") == 4
    assert (sim.rollouts("web"), sim.events("web", "SettingIgnored")) == (0, [])
    assert o.annotations_of(sim.get("web-0", "Pod"))[REFRESHED].startswith("2030-01-07T12:00:")


def test_only_a_mounted_key_that_rolls_nothing_counts(sim):
    sim.start(patch_pods=True)
    items = [{"key": key, "path": key} for key in ("password", "other")]
    deploy(sim, o.volume("db", items=items), o.env("db", "other"))
    sim.annotate("db", {"note": "1"}, "Secret")
    sim.set_secret("db", unmounted="1")
    sim.set_secret("db", other="1")
    sim.pass_time("10s")
    assert (refreshed(sim), sim.rollouts("web")) == ([], 1)
    rotate(sim, 1)
    assert (refreshed(sim), sim.rollouts("web")) == (["web-0"], 1)


def test_pods_of_others_and_pods_that_have_not_started_or_have_ended_are_left(sim):
    sim.start(patch_pods=True)
    deploy(sim)
    twin = o.workload("web", o.volume("db"), annotations=o.ours(observe="true"))
    twin["metadata"]["name"] = "twin"
    sim.create(twin)
    run_pod(sim, "twin-0", of="twin")
    start_pod(sim, "web", "pending")
    run_pod(sim, "ended")
    sim.set_status("ended", "Pod", phase="Succeeded")
    rotate(sim, 1, then="10s")
    assert refreshed(sim) == ["web-0"] * 2


def test_a_change_while_restamp_was_down_is_synced_and_no_start_repeats_it(sim):
    replica = sim.start(patch_pods=True)
    deploy(sim)
    replica.stop()
    rotate_unseen(sim, "10s")
    run_pod(sim, "later")
    for _ in range(2):
        replica = sim.restart(replica)
        sim.pass_time("7s")
        assert refreshed(sim) == ["web-0"]


def test_a_start_long_after_a_change_touches_no_pod(sim):
    deploy(sim)
    rotate_unseen(sim, "2m")
    sim.start(patch_pods=True)
    sim.pass_time("10s")
    assert not pod_requests(sim)


def test_a_new_leader_finishes_the_second_round(sim):
    leader = sim.start(patch_pods=True)
    sim.start(patch_pods=True)
    deploy(sim)
    rotate(sim, 1, then="1s")
    leader.kill()
    sim.pass_time("30s")
    assert [request.user for request in sim.requests(**REFRESH)] == ["replica-1", "replica-2"]


@pytest.mark.parametrize(
    ("name", "kind", "setting"),
    [
        ("web", "Deployment", "observe"),
        ("web", "Deployment", "hold"),
        ("db", "Secret", "hold"),
        ("shop", "Namespace", "freeze"),
        ("restamp-system", "Namespace", "freeze"),
    ],
)
@pytest.mark.parametrize("value", ["true", "unreadable"])
def test_a_stop_is_obeyed_until_it_is_lifted(sim, name, kind, setting, value):
    sim.start(patch_pods=True)
    deploy(sim)
    sim.annotate(name, o.ours(**{setting: value}), kind)
    rotate(sim, 1, then="10s")
    assert refreshed(sim) == []
    sim.annotate(name, o.ours(**{setting: "false"}), kind)
    sim.pass_time("7s")
    assert refreshed(sim) == ["web-0"]


@pytest.mark.parametrize("flag", ["observe", "hold"])
def test_so_is_the_flag(sim, flag):
    sim.start(patch_pods=True, **{flag: True})
    deploy(sim)
    rotate(sim, 1, then="10s")
    assert not pod_requests(sim)


def test_a_freeze_stops_a_round_under_way_which_goes_on_at_its_end(sim):
    sim.start(patch_pods=True, rate=1)
    deploy(sim, pods=4)
    rotate(sim, 1, then="1.5s")
    sim.annotate("shop", o.ours(freeze=timestamp(sim.clock.now() + 20)), "Namespace")
    sim.pass_time("15s")
    assert refreshed(sim) == ["web-0", "web-1"]
    sim.pass_time("15s")
    assert refreshed(sim)[2:] == ["web-0", "web-1", "web-2", "web-3"]
    assert min(gaps(times(sim))) > 0.9


def test_what_paces_rollouts_does_not_apply(sim):
    sim.start(patch_pods=True)
    deploy(sim, window="0 2 * * * for 1h", min_interval="1h", order="5")
    sim.annotate("db", o.ours(stages="1, 100%", bake="5m"), "Secret")
    rotate(sim, 1, then="1s")
    assert refreshed(sim) == ["web-0"]


def test_a_source_that_never_rests_costs_one_refresh_in_two_seconds(sim):
    sim.start(patch_pods=True)
    deploy(sim)
    for password in range(1, 41):
        rotate(sim, password, then=0.25)
    last = sim.elapsed - 0.25
    sim.pass_time("10s")
    assert min(gaps(times(sim))) > 1.9
    assert len(times(sim)) >= 6
    assert times(sim, last)[-1] == pytest.approx(5, abs=0.5)


def test_a_refused_pod_is_reported_and_tried_again_and_holds_up_no_other(sim):
    sim.start(patch_pods=True)
    deploy(sim, pods=2)
    sim.refuse(403, name="web-0", **REFRESH)
    rotate(sim, 1, then="10s")
    assert REFRESHED in o.annotations_of(sim.get("web-1", "Pod"))
    (warning,) = sim.events("web", "SettingIgnored")
    assert "refused with HTTP 403; check the chart's patchPods" in warning
    sim.heal()
    sim.pass_time_until(lambda: REFRESHED in o.annotations_of(sim.get("web-0", "Pod")))


def test_without_the_permission_the_warning_names_the_value(sim):
    sim.start()
    deploy(sim)
    rotate(sim, 1, then="10s")
    (warning,) = sim.events("web", "SettingIgnored")
    assert "set the chart's patchPods" in warning
    assert not pod_requests(sim)


def test_doctor_names_the_value_once_a_workload_asks(sim):
    async def names_it(reader, _):
        return any("patchPods" in str(check) for check in await checkup(reader))

    sim.start()
    assert not sim.cli.query(names_it)
    deploy(sim)
    assert sim.cli.query(names_it)


def test_beside_snapshots_the_unwatched_source_stays_live_and_is_synced(sim):
    sim.start(patch_pods=True)
    sim.create(o.secret("api", token="0"))
    deploy(sim, o.volume("db"), o.env("api", "token"), snapshot="all")
    assert "api-restamp-" in str(sim.get("web-0", "Pod")["spec"])
    rotate(sim, 1)
    assert (refreshed(sim), sim.rollouts("web")) == (["web-0"], 0)


def test_a_templates_output_is_synced(sim):
    sim.start(patch_pods=True)
    sim.create(o.secret("api", token="0"))
    sim.create(o.config_template("out", {"file": "$(API_TOKEN)"}, o.env("api", "token")))
    sim.pass_time("3s")
    deploy(sim, o.volume("out"))
    sim.set_secret("api", token="1")
    sim.pass_time("3s")
    assert (sim.secret("out"), refreshed(sim)) == ({"file": "1"}, ["web-0"])


def test_an_immutable_source_gets_a_warning_and_no_refresh(sim):
    sim.start(patch_pods=True)
    deploy(sim)
    sim.delete("db", "Secret")
    sim.create(o.secret("db", password="1") | {"immutable": True})
    sim.pass_time("10s")
    assert sim.events("web", "SettingIgnored") == [
        "restamp.dev/sync-files cannot update Secret/db: the kubelet never reads an immutable "
        "source again"
    ]
    assert len(refreshed(sim)) <= 1  # for the deletion, if that was seen by itself


def test_a_pod_that_the_watch_shows_late_is_refreshed_then(sim):
    sim.start(patch_pods=True)
    deploy(sim, pods=0)
    with sim.stall_watches(kind="Pod"):
        run_pod(sim, "late")
        sim.pass_time("2s")
        rotate(sim, 1, then="10s")
        assert refreshed(sim) == []
    sim.pass_time("3s")
    assert refreshed(sim) == ["late"]


def test_a_source_with_more_keys_than_its_history_names_is_synced(sim):
    sim.start(patch_pods=True)
    deploy(sim, o.volume("db", items=[{"key": "password", "path": "password"}]))
    sim.set_secret("db", **{f"key-{number}": "0" for number in range(100)})
    sim.pass_time("10s")
    sim.set_secret("db", other="1")
    sim.pass_time("10s")
    assert refreshed(sim) == []
    rotate(sim, 1)
    assert refreshed(sim) == ["web-0"]
