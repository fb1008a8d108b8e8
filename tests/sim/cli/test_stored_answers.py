"""The commands read the status objects, and trust one only while it is about what is live."""

from contextlib import nullcontext

import pytest

from restamp.cli.common.statuses import statuses
from restamp.cli.history import caused_revisions
from restamp.errors import ApiError, TimedOutError, UserError
from tests.sim.evidence.pods import replace_pods, running, wait_line, word, write
from tests.sim.harness.playing import add_revision, report_healthy
from tests.sim.readers import has
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def as_viewer(sim):
    sim.refuse(403, kind="Secret", user="cli")
    for verb in ("create", "update", "patch", "delete"):
        sim.refuse(403, verb=verb, user="cli")


@pytest.fixture(params=["admin", "view"])
def role(sim, request):
    if request.param == "view":
        as_viewer(sim)
    return request.param


def test_each_role_gets_the_same_answers(sim, role):
    sim.start()
    running(sim, hold="true")
    add_revision(sim, "web", 1)
    assert word(sim) == "current"
    write(sim, "3s", password="1")
    (row,) = sim.cli.query(statuses)
    assert row.status[:2] == ("held", "Secret/db changed; held by restamp.dev/hold")
    assert [(s.name, s.state) for s in row.report.explanation.sources] == [("db", "changed")]
    assert has(sim) == {"web-0": "old"}
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1s")
    add_revision(sim, "web", 2)
    replace_pods(sim)
    assert sim.cli.wait(timeout="5s") == ["current"]
    last = sim.cli.query(caused_revisions, "deploy/web")[-1]
    assert last.rollout.message == "Secret/db changed (key password by kubectl-patch)"
    assert wait_line(sim).startswith("Safe to revoke") == (role == "admin")


def test_a_wait_right_after_a_change_sees_it(sim, role):
    sim.start()
    running(sim, hold="true")
    sim.set_secret("db", password="1")
    with pytest.raises(TimedOutError, match=r"web \((stale|held)\)"):
        sim.cli.wait(timeout="0")


def test_a_change_that_the_leader_has_not_seen_is_no_all_clear(sim):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Secret", user="replica-1"):
        sim.set_secret("db", password="1")
        assert word(sim) == "unknown"
        with pytest.raises(TimedOutError, match="unknown"):
            sim.cli.wait(timeout="10s")


@pytest.mark.parametrize("how", ["dead", "hung", "unable to write", "stopped"])
@pytest.mark.parametrize("is_changed", [False, True])
def test_without_a_working_leader_there_is_no_all_clear(sim, role, how, is_changed):
    replica = sim.start()
    running(sim)
    if how == "hung":
        sim.delay("1h", user="replica-1")
    elif how == "unable to write":
        sim.refuse(500, kind="WorkloadStatus", user="replica-1")
        sim.annotate("web", o.ours(bake="1m"))
    else:
        replica.kill() if how == "dead" else replica.stop()
    if is_changed:
        sim.set_secret("db", password="1")
    with pytest.raises(TimedOutError, match="unknown"):
        sim.cli.wait(timeout="0")
    with pytest.raises(TimedOutError):
        wait_line(sim)
    sim.pass_time("15s")
    assert word(sim) == "unknown"


@pytest.mark.parametrize("kind", ["SourceStatus", "WorkloadStatus"])
def test_a_quota_on_status_objects_gives_no_all_clear(sim, role, kind):
    sim.refuse(403, message="exceeded quota", verb="create", kind=kind)
    sim.start()
    running(sim, hold="true")
    write(sim, "10s", password="1")
    with pytest.raises(TimedOutError):
        sim.cli.wait(timeout="20s")
    with pytest.raises(UserError):
        wait_line(sim, timeout=20)


def test_without_its_consumers_status_a_source_is_not_safe_to_revoke(sim):
    sim.refuse(403, message="exceeded quota", verb="create", kind="WorkloadStatus")
    sim.start()
    running(sim)
    write(sim, "10s", password="1")
    replace_pods(sim)
    with pytest.raises(TimedOutError, match="web"):
        wait_line(sim, timeout=20)


@pytest.mark.parametrize("kind", ["SourceStatus", "WorkloadStatus"])
def test_a_status_that_cannot_be_created_holds_up_no_other(sim, kind):
    sim.start()
    running(sim)
    with sim.refuse(403, message="exceeded quota", verb="create", kind=kind):
        sim.create(o.secret("more", a="1"), o.workload("other", o.env_from("more")))
        sim.pass_time("10s")
        assert sim.cli.wait("deploy/web", timeout="20s") == ["current"]


@pytest.mark.parametrize("kind", ["SourceStatus", "WorkloadStatus"])
@pytest.mark.parametrize("is_here", [False, True])
def test_a_status_that_cannot_be_updated_holds_up_its_own_namespace_alone(sim, role, kind, is_here):
    sim.start()
    running(sim)
    space = sim if is_here else sim.new_namespace("tenant")
    space.create(o.secret("more", a="1"), o.workload("other", o.env_from("more")))
    sim.pass_time("10s")
    with sim.refuse(403, message="denied", verb="update", kind=kind, namespace=space.namespace):
        space.set_secret("more", a="2")
        sim.pass_time("10s")
        lease = sim.within("restamp-system").get("restamp", "Lease")
        assert "tenant" not in o.annotations_of(lease)["restamp.dev/written-except"]
        for ask in (lambda: sim.cli.wait("deploy/web", timeout="20s"), lambda: wait_line(sim)):
            with pytest.raises(TimedOutError) if is_here else nullcontext():
                ask()
    sim.pass_time("1m")
    assert sim.cli.wait("deploy/web", timeout="20s") == ["current"]
    lease = sim.within("restamp-system").get("restamp", "Lease")
    assert "restamp.dev/written-except" not in o.annotations_of(lease)


def test_a_wait_outlasts_a_restart(sim):
    replica = sim.start()
    running(sim)
    replica.kill()
    waiting = sim.cli.begin_wait()
    sim.pass_time("1m")
    sim.restart(replica)
    sim.pass_time("15s")
    assert waiting.result() == ["unknown", "current"]


def test_a_leader_with_another_clock_is_seen_to_be_alive(sim):
    sim.start()
    running(sim)
    client = sim.cli._client
    client.clock = client.clock._replace(now=lambda: sim.clock.now() + 3600)
    assert (word(sim), sim.cli.wait(timeout="0")) == ("current", ["current"])


def test_a_new_setting_of_the_namespace_counts_at_once(sim):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Namespace"):
        sim.annotate("shop", o.ours(observe="true"), "Namespace")
        assert word(sim) == "unknown"
    assert sim.cli.status()["web"]["detail"] == "observed"


def test_a_role_without_the_status_objects_is_told_the_rule(sim):
    sim.start()
    running(sim)
    sim.refuse(403, kind="WorkloadStatus", user="cli")
    rule = "get, list and watch on workloadstatuses and sourcestatuses in the API group restamp.dev"
    assert word(sim) == "unknown"
    with pytest.raises(UserError, match=rule):
        sim.cli.wait()


def test_wait_watches_in_place_of_polling(sim):
    sim.start()
    deploy(sim, "web", hold="true")
    rotate(sim, 1)
    waiting = sim.cli.begin_wait()
    sim.pass_time("5s")
    asked = len(sim.requests(user="cli"))
    sim.pass_time("20s")
    assert len(sim.requests(user="cli")) == asked
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert sim.pass_time_until(waiting.done) < 4
    assert waiting.result()[-1] == "current"


@pytest.mark.no_cover
def test_status_of_all_namespaces_takes_a_few_lists_and_no_work_of_the_server(sim):
    replica = sim.start()

    async def everywhere(reader, targets):
        reader.namespace = ""
        return await statuses(reader, targets)

    counts = []
    for names in ("abc", "defghi"):
        for name in names:
            deploy(sim.new_namespace(name), *(f"web-{number}" for number in range(10)))
            for number in range(4):
                own = o.workload(f"own-{number}", o.env_from(f"own-{number}"), kind="CronJob")
                sim.within(name).create(o.secret(f"own-{number}", a="1"), own)
        sim.pass_time("10s")
        before, admitted = len(sim.requests()), replica.metric("admissions_total")
        assert {row.status.word for row in sim.cli.query(everywhere)} == {"current"}
        sent = [request for request in sim.requests()[before:] if request.kind != "Lease"]
        assert {request.user for request in sent} == {"cli"}
        assert replica.metric("admissions_total") == admitted
        counts.append(len(sent))
    assert counts[0] == counts[1] <= 15


def test_plan_goes_by_the_servers_settings(sim):
    sim.start(default_mode="annotated", auto_annotation="my.co/auto", hold=True)
    space = sim.new_namespace("plain", mode=None)
    web = o.workload("web", o.env("db", "password"))
    space.create(o.secret("db", password="0"), web)
    asking = o.workload("web", o.env("db", "password"), annotations={"my.co/auto": "true"})
    sim.pass_time("1s")
    assert space.cli.plan(asking) == {"web": "opts-in"}
    space.annotate("web", {"my.co/auto": "true"})
    sim.pass_time("1s")
    assert space.cli.plan(o.secret("db", password="1"), field="detail") == {"web": "held by --hold"}
    assert not [request for request in sim.requests(user="cli") if request.is_dry_run]


@pytest.mark.parametrize("is_served", [False, True])
def test_a_refused_list_leaves_something_out_only_if_its_kind_exists(sim, is_served):
    """RBAC answers 403 before the API server finds that it has no such path."""
    if not is_served:
        sim.api.served.remove("Rollout")
    sim.start()
    running(sim)
    sim.refuse(403, kind="Rollout", user="cli")
    assert word(sim) == "current"
    assert ("may not list rollouts" in str(sim.cli.notes)) == is_served


def test_a_kind_that_a_starting_api_server_cannot_list_yet_is_no_all_clear(sim):
    sim.start()
    running(sim)
    sim.refuse(503, kind="Rollout", user="cli")
    with pytest.raises(ApiError):
        sim.cli.wait(timeout="0")
