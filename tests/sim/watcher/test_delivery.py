"""When a change counts as due, and when as delivered."""

import pytest

from restamp.errors import TimedOutError
from tests.sim.evidence.pods import replace_pods, run, start_containers, word
from tests.sim.harness.playing import report_healthy, report_rolling, start_pod
from tests.sim.stories import deploy, rotate
from tests.support import objects as o

SEARCH = {"reloader.stakater.com/search": "true"}
MATCH = "reloader.stakater.com/match"


def write_db(sim, password, annotations, then="5s"):
    """One write of the data and the annotations."""
    sim.patch(
        "db",
        {"metadata": {"annotations": annotations}, "stringData": {"password": password}},
        "Secret",
    )
    sim.pass_time(then)


def deploy_searching(sim):
    sim.label("annotated")
    web = o.workload("web", o.env("db", "password"), annotations=SEARCH)
    sim.create(o.secret("db", password="0"), web)
    sim.pass_time("1s")


@pytest.mark.parametrize("is_down", [False, True])
def test_a_mark_that_arrives_with_a_renewal_rolls_once(sim, is_down):
    replica = sim.start()
    deploy_searching(sim)
    write_db(sim, "unmarked", {})
    assert sim.rollouts("web") == 0
    if is_down:
        replica.kill()
    write_db(sim, "renewed", {MATCH: "true"})
    if is_down:
        sim.restart(replica)
    sim.pass_time("10s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, ["ConfigChanged"])


def test_a_mark_alone_rolls_nothing(sim):
    sim.start()
    deploy_searching(sim)
    write_db(sim, "unmarked", {})
    write_db(sim, "unmarked", {MATCH: "true"})
    assert (sim.rollouts("web"), list(sim.record("web")["sources"])) == (0, ["Secret/db"])


def test_an_unmarked_source_that_never_rests_causes_no_touch(sim):
    sim.start()
    deploy_searching(sim)
    for number in range(20):
        write_db(sim, str(number), {}, then="1s")
    assert sim.requests(verb="patch", manager="restamp") == []


@pytest.mark.parametrize(("gap", "rollouts"), [("30s", 1), ("6m", 0)])
@pytest.mark.parametrize("key", [MATCH, "restamp.dev/ignore"])
def test_a_digest_outlives_a_short_gap_in_being_watched(sim, key, gap, rollouts):
    sim.start()
    deploy_searching(sim)
    write_db(sim, "0", {MATCH: "true"})
    write_db(sim, "in the gap", {key: "false" if key == MATCH else "true"})
    sim.pass_time(gap, stride="7s")
    assert sim.record("web")["sources"] == {}
    write_db(sim, "in the gap", {MATCH: "true", "restamp.dev/ignore": None})
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize("erases_record", [False, True])
def test_a_digest_that_outlives_its_key_rolls_nothing(sim, erases_record):
    replica = sim.start()
    deploy(sim, "web")
    write_db(sim, "0", {"restamp.dev/ignore": "true"})
    replica.kill()
    sim.within("restamp-system").delete("restamp-key", "Secret")
    if erases_record:
        sim.annotate("web", {o.RECORD: None})
    sim.restart(replica)
    sim.pass_time("10s")
    write_db(sim, "0", {"restamp.dev/ignore": None})
    assert (sim.rollouts("web"), list(sim.record("web")["sources"])) == (0, ["Secret/db"])


def test_a_replica_that_reads_no_secrets_loses_no_change(sim):
    wide = sim.start()
    deploy(sim, "web", hold="true")
    rotate(sim, 1)
    wide.stop()
    narrow = sim.start(resources_to_ignore="secrets")
    sim.pass_time("5s")
    assert sim.record("web")["sources"] == {}
    narrow.stop()
    sim.start()
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


def test_a_replica_that_leaves_the_namespace_alone_keeps_the_record_from_a_rolling_touch(sim):
    replica = sim.start()
    deploy(sim, "web")
    record = sim.record("web")
    replica.kill()
    sim.start("narrow", namespaces_to_ignore="shop", wait=False)
    sim.pass_time("2s")
    sim.patch("web", {}, fieldManager="restamp-roll")
    assert sim.record("web") == record


def test_an_awaited_secret_that_came_and_went_unseen_has_not_just_arrived(sim):
    replica = sim.start()
    sim.create(o.workload("web", o.env("db", "password")))
    replica.kill()
    sim.create(o.secret("db", password="the pods start on this"))
    sim.delete("db", "Secret")
    sim.restart(replica)
    sim.create(o.secret("db", password="other"))
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("then_edited", [False, True])
def test_pods_that_were_restarted_into_a_missing_secret_take_what_arrives(sim, then_edited):
    sim.start()
    deploy(sim, "web")
    sim.delete("db", "Secret")
    stamp = o.stamp_of(sim.set_image("web", "app:2"))
    sim.create(o.secret("db", password="new"))
    if then_edited:
        sim.set_secret("db", password="newer")
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1 + then_edited
    # The first revision's pods had the first password, so a revert must not revive them.
    assert o.stamp_of(sim.set_image("web", "app:1")) != stamp


@pytest.mark.parametrize(
    ("settings", "needed"),
    [
        ({"exclude_secrets": "tls"}, o.env("tls", "crt")),
        ({"watch": "static"}, o.volume("tls", items=[{"key": "crt", "path": "crt"}])),
    ],
)
@pytest.mark.parametrize("lost", ["source", "key"])
def test_a_missing_source_blocks_a_rollout_also_if_it_is_not_watched(sim, settings, needed, lost):
    sim.start()
    web = o.workload("web", o.env("db", "password"), needed, annotations=o.ours(**settings))
    sim.create(o.secret("db", password="0"), o.secret("tls", crt="1"), web)
    report_healthy(sim, "web")
    sim.delete("tls", "Secret") if lost == "source" else sim.set_secret("tls", crt=None)
    assert sim.cli.status()["web"]["status"] == "current"
    assert sim.cli.plan(o.secret("db", password="1")) == {"web": "blocked"}
    rotate(sim, 1)
    sim.patch("web", {}, fieldManager="restamp-roll")
    assert (sim.rollouts("web"), sim.cli.status()["web"]["status"]) == (0, "blocked")
    assert "Secret/tls is missing" in sim.events("web", "SourceMissing")[0]
    sim.create(o.secret("tls", crt="2")) if lost == "source" else sim.set_secret("tls", crt="2")
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def recreate_immutable(sim, settings, is_immutable=True):
    web = o.workload("web", o.env("db", "password"), annotations=settings)
    sim.create(o.secret("db", password="old") | {"immutable": True}, web)
    run(sim, "other", spec=o.pod_spec(o.env("db", "password")))
    sim.pass_time("1s")
    sim.delete("db", "Secret")
    sim.create(o.secret("db", password="new") | {"immutable": is_immutable})
    sim.pass_time("5s")
    report_healthy(sim, "web")
    sim.pass_time("1s")


def test_an_optional_immutable_source_that_is_only_deleted_is_reported_too(sim):
    sim.start(snapshots="none")
    uses = o.env("db", "password", optional=True)
    sim.create(o.secret("db", password="old") | {"immutable": True}, o.workload("web", uses))
    run(sim, "other", spec=o.pod_spec(uses))
    sim.pass_time("1s")
    sim.delete("db", "Secret")
    sim.pass_time("5s")
    report_healthy(sim, "web")
    sim.pass_time("1s")
    assert sim.events("web", "SourceRecreated")


def test_a_recreated_immutable_source_is_delivered_through_a_copy_from_then_on(sim):
    sim.start()
    recreate_immutable(sim, None)
    assert sim.cli.status()["web"]["status"] == "current"
    sim.set_image("web", "app:2")
    (variable,) = start_pod(sim, "web", "pod")["spec"]["containers"][0]["env"]
    copy = variable["valueFrom"]["secretKeyRef"]["name"]
    assert (copy != "db", sim.secret(copy)) == (True, {"password": "new"})


@pytest.mark.parametrize(
    ("snapshots", "settings", "is_immutable"),
    [("none", None, True), ("none", None, False), ("secrets", o.ours(snapshot="none"), True)],
)
def test_without_a_copy_a_recreated_immutable_source_is_never_current(
    sim, snapshots, settings, is_immutable
):
    sim.start(snapshots=snapshots)
    recreate_immutable(sim, settings, is_immutable)
    assert (sim.rollouts("web"), sim.cli.status()["web"]["status"]) == (1, "unknown")
    assert "use a new name" in sim.events("web", "SourceRecreated")[0]
    with pytest.raises(TimedOutError):
        sim.cli.wait(timeout="1s")
    sim.delete("other", "Pod")
    sim.pass_time("1s")
    assert (sim.rollouts("web"), sim.cli.status()["web"]["status"]) == (1, "current")


@pytest.mark.parametrize("hold", ["false", "true"])
def test_a_paused_workload_is_still_reported_after_a_new_image(sim, hold):
    replica = sim.start()
    deploy(sim, "web", hold=hold)

    def report_old_pods():
        seen = sim.get("web")["metadata"]["generation"]
        sim.set_status("web", observedGeneration=seen, updatedReplicas=0)
        sim.pass_time("3s")

    sim.patch("web", {"spec": {"paused": True}})
    rotate(sim, 1)
    if hold == "false":
        report_old_pods()
    sim.set_image("web", "app:2")
    report_old_pods()
    assert replica.metric("stale_workloads", reason="StampedNotRolled") == 1
    assert "Resolved" not in sim.reasons("web")
    sim.patch("web", {"spec": {"paused": False}})
    report_rolling(sim, "web")
    sim.pass_time("1s")
    assert sim.reasons("web")[-1] == "Resolved"


@pytest.mark.parametrize(
    ("later", "rollouts"),
    [
        ([], 1),
        ([{"metadata": {"labels": {"team": "a"}}}], 1),
        ([{"stringData": {"host": "other"}}], 1),
        ([{"stringData": {"password": "2"}}], 2),
        ([{"stringData": {"password": "2"}}, {"stringData": {"password": "1"}}], 2),
    ],
)
def test_a_write_whose_read_failed_costs_no_second_rollout(sim, later, rollouts):
    sim.start()
    sim.create(o.secret("db", password="0"), o.workload("web", o.env("db", "password")))
    with sim.refuse(500, verb="get", kind="Secret"):
        rotate(sim, 1, then="100ms")
        sim.set_image("web", "app:2")
        assert "could not read the config" in sim.warnings[0]
        for change in later:
            sim.patch("db", change, "Secret")
    sim.pass_time("10s")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize("consents_to", ["shop", "others"])
def test_a_failed_read_records_the_version_of_a_source_that_consents(sim, consents_to):
    sim.start()
    shared = sim.new_namespace("shared")
    shared.create(o.secret("ca", o.ours(allow_namespaces="shop"), crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="shared/ca")))
    with sim.refuse(500, verb="get", kind="Secret"):
        shared.annotate("ca", o.ours(allow_namespaces=consents_to), "Secret")
        shared.set_secret("ca", crt="2")
        sim.pass_time("10ms")
        sim.set_image("web", "app:2")
        assert "could not read the config" in sim.warnings[0]
        assert bool(sim.record("web").get("unread")) == (consents_to == "shop")
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("where", "off", "on"),
    [
        ("shop", o.ours(ignore="true"), o.ours(ignore=None)),
        ("shared", o.ours(allow_namespaces=None), o.ours(allow_namespaces="shop")),
    ],
)
def test_status_is_not_current_just_after_a_changed_source_is_watched_again(sim, where, off, on):
    sim.start()
    space = sim if where == "shop" else sim.new_namespace(where)
    space.create(o.secret("ca", o.ours(allow_namespaces="shop"), crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets=f"{where}/ca", hold="true")))
    report_healthy(sim, "web")
    space.annotate("ca", off, "Secret")
    space.set_secret("ca", crt="2")
    sim.pass_time("10s")
    report_healthy(sim, "web")
    assert sim.cli.status()["web"]["status"] == "current"
    with sim.delay("1s", kind="WorkloadStatus", verb="update"):
        space.annotate("ca", on, "Secret")
        assert sim.cli.status()["web"]["status"] == "held"


@pytest.mark.parametrize("starts_meanwhile", [False, True])
@pytest.mark.parametrize(
    ("where", "off", "on"),
    [
        ("shop", o.ours(ignore="true"), o.ours(ignore=None)),
        ("shared", o.ours(allow_namespaces=None), o.ours(allow_namespaces="shop")),
    ],
)
def test_a_reversal_in_an_unwatched_source_rolls_a_pod_that_started_in_between(
    sim, where, off, on, starts_meanwhile
):
    sim.start()
    space = sim if where == "shop" else sim.new_namespace(where)
    space.create(o.secret("ca", o.ours(allow_namespaces="shop"), crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets=f"{where}/ca")))
    replace_pods(sim)
    space.annotate("ca", off, "Secret")
    for value in ("2", "1"):
        sim.pass_time("10s")
        if starts_meanwhile:
            start_containers(sim, "web-0")
        sim.pass_time("10s")
        space.set_secret("ca", crt=value)
    space.annotate("ca", on, "Secret")
    sim.pass_time("30s")
    assert sim.rollouts("web") == starts_meanwhile


CONSENT = o.ours(allow_namespaces="shop")


def watch_a_shared_source(sim):
    sim.start()
    shared = sim.new_namespace("shared")
    shared.create(o.secret("ca", CONSENT, crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="shared/ca")))
    sim.pass_time("10s")
    return shared


@pytest.mark.parametrize(("value", "rollouts"), [("1", 0), ("2", 1)])
def test_a_digest_outlives_a_write_that_drops_it_before_the_watcher_knows(sim, value, rollouts):
    shared = watch_a_shared_source(sim)
    with sim.stall_watches(kind="Secret"):
        shared.annotate("ca", o.ours(allow_namespaces=None), "Secret")
        sim.patch("web", {}, fieldManager="restamp")
        sim.pass_time("5s")
    shared.set_secret("ca", crt=value)
    sim.pass_time("10s")
    shared.annotate("ca", CONSENT, "Secret")
    sim.pass_time("30s")
    assert (sim.rollouts("web"), len(sim.record("web")["sources"])) == (rollouts, 1)


@pytest.mark.parametrize(
    ("label", "restarts", "pause", "result"),
    [
        ({}, False, "70m", ("current", 1)),
        ("true", True, "70m", ("current", 1)),
        # Nothing is stored in that namespace, and restamp may not begin to read the source.
        ({}, True, "0s", ("adopted", 0)),
    ],
)
def test_a_reversal_without_consent_rolls_while_there_is_a_history(
    sim, label, restarts, pause, result
):
    replica = sim.start()
    shared, consent = sim.new_namespace("shared", label), o.ours(allow_namespaces="shop")
    shared.create(o.secret("ca", consent, crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="shared/ca")))
    replace_pods(sim)
    shared.annotate("ca", o.ours(allow_namespaces=None), "Secret")
    sim.pass_time("10s")
    if restarts:
        replica.kill()
        sim.restart(replica)
    sim.pass_time(pause, stride="7s")
    for value in ("2", "1"):
        sim.pass_time("20s")
        start_containers(sim, "web-0")
        sim.pass_time("10s")
        shared.set_secret("ca", crt=value)
    shared.annotate("ca", consent, "Secret")
    sim.pass_time("30s")
    if sim.rollouts("web"):
        replace_pods(sim)
        sim.pass_time("10s")
    assert (word(sim), sim.rollouts("web")) == result


@pytest.mark.parametrize("is_dropped_before", [False, True])
@pytest.mark.parametrize(("value", "rollouts"), [("1", 1), ("2", 2)])
def test_a_deploy_while_the_cache_still_shows_the_consent_loses_no_change(
    sim, value, rollouts, is_dropped_before
):
    shared = watch_a_shared_source(sim)
    with sim.stall_watches(kind="Secret"):
        shared.annotate("ca", o.ours(allow_namespaces=None), "Secret")
        if is_dropped_before:
            sim.patch("web", {}, fieldManager="restamp")
        sim.pass_time("1s")
        sim.set_image("web", "app:2")
        replace_pods(sim)
        sim.pass_time("10s")
    shared.set_secret("ca", crt=value)
    sim.pass_time("10s")
    shared.annotate("ca", CONSENT, "Secret")
    sim.pass_time("30s")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize(("order", "rollouts"), [("change deploy", 1), ("deploy change", 2)])
def test_consent_that_returns_during_a_rollout_rolls_only_for_a_later_change(sim, order, rollouts):
    shared = watch_a_shared_source(sim)
    replace_pods(sim)
    shared.annotate("ca", o.ours(allow_namespaces=None), "Secret")
    for step in order.split():
        sim.pass_time("10s")
        if step == "change":
            shared.set_secret("ca", crt="2")
        else:
            sim.set_image("web", "app:2")
            report_rolling(sim, "web")
    sim.pass_time("1s")
    shared.annotate("ca", CONSENT, "Secret")
    sim.pass_time("30s")
    assert sim.rollouts("web") == rollouts


def test_a_read_that_is_ahead_of_the_watch_tells_of_no_change_without_consent(sim):
    shared = watch_a_shared_source(sim)
    with sim.stall_watches(kind="Secret"):
        shared.annotate("ca", o.ours(allow_namespaces=None), "Secret")
        shared.set_secret("ca", crt="2")
        shared.create(o.workload("own", o.env("ca", "crt")))
        sim.annotate("web", o.ours(hold="true"))
        sim.pass_time("5s")
        assert "changed" not in sim.get("deployment-web", "WorkloadStatus")["status"]["detail"]
    assert sim.events("web", "Held") == []


def test_a_source_of_another_namespace_rolls_when_it_returns_changed_however_late(sim):
    sim.start()
    shared, consent = sim.new_namespace("shared"), o.ours(allow_namespaces="shop")
    shared.create(o.secret("ca", consent, crt="1"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="shared/ca")))
    shared.delete("ca", "Secret")
    sim.pass_time("6m", stride="7s")
    shared.create(o.secret("ca", consent, crt="2"))
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


def test_wait_does_not_pass_over_a_workload_whose_record_is_of_a_later_release(sim):
    sim.create(o.workload("later", annotations={o.RECORD: '{"v":3}'}))
    sim.start()
    deploy(sim, "web")
    assert sim.cli.status()["later"]["status"] == "unknown"
    with pytest.raises(TimedOutError, match="deployment/later"):
        sim.cli.wait(timeout="0")
