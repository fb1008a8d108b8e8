"""Crashes, outages and a misbehaving API server."""

import json
import signal
import time

import pytest
from aiohttp import web as aiohttp_web

from restamp.demo.processes import free_port, wait_for
from tests.support import objects as o
from tests.support.api import metric, probe
from tests.support.servers import refusal

pytestmark = pytest.mark.slow

WEBHOOKS = "MutatingWebhookConfiguration"


@pytest.fixture
def app(space):
    def deploy():
        space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
        space.wait_recorded("web")
        return space

    return deploy


def leader_of(*replicas):
    return wait_for(lambda: next((r for r in replicas if metric(r, "restamp_leader")), None), "one")


def test_a_change_while_restamp_is_down_rolls_once_on_return(start, app):
    replica, ns = start(), app()
    ns.create(o.secret("quiet", a="1"), o.workload("neighbour", o.env_from("quiet")))
    replica.process.stop()
    ns.set_secret("db", a="2")
    ns.create(o.workload("meanwhile", o.env_from("db")))
    replica.launch()
    ns.wait_recorded("meanwhile")
    ns.expect(web=1, neighbour=0, meanwhile=0)


def test_killed_in_the_middle_of_a_change_each_workload_rolls_once(start, space):
    replica = start("--rate=10")
    names = [f"web-{number}" for number in range(20)]
    space.create(
        o.secret("db", a="1"), *(o.workload(n, o.env_from("db"), replicas=0) for n in names)
    )
    space.set_secret("db", a="2")
    wait_for(lambda: metric(replica, "restamp_rollouts_total") >= 2, "the first rollouts")
    replica.process.stop()
    assert sum(space.rollouts(name) for name in names) < len(names)
    replica.launch()
    space.expect(**dict.fromkeys(names, 1))
    assert [len(space.wait_event(name, "ConfigChanged")) for name in names] == [1] * len(names)


def test_a_restart_with_nothing_changed_writes_only_the_lease(start, proxy, app):
    replica, ns = start(kubeconfig=proxy.kubeconfig()), app()
    ns.set_secret("db", a="2")
    ns.wait_event("web", "ConfigChanged")

    def statuses_are_written():
        web, counts = ns.get("web"), ns.get("secret-db", "SourceStatus")["status"].get("pods", {})
        about = ns.get("deployment-web", "WorkloadStatus")["status"]["workload"]
        seen = {about["generation"], web["status"].get("observedGeneration")}
        return (
            seen == {web["metadata"]["generation"]} and counts.get("new") == len(ns.all("Pod")) > 0
        )

    wait_for(statuses_are_written, "the statuses of the rollout")
    assert replica.process.stop(grace=30) == 0
    mark = len(proxy.requests)
    replica.launch()
    replica.wait_until_ready()
    leader_of(replica)
    ns.barrier()
    writes = [
        path
        for method, path in proxy.work_since(mark)
        if method != "GET" and "accessreviews" not in path and "zz-barrier" not in path
        # A create names no object in its path, and those of the barrier are the only new ones.
        if not (method == "POST" and path.endswith("statuses"))
    ]
    assert set(writes) <= {ns.path("Event")}

    def events_of_barrier():
        ours = ns.all("Event", fieldSelector="source=restamp")
        return sum("zz-barrier" in event["involvedObject"]["name"] for event in ours)

    wait_for(lambda: len(writes) <= events_of_barrier(), "every write to be the barrier's Event")
    assert (ns.rollouts("web"), len(ns.events("web", "ConfigChanged"))) == (1, 1)


def test_a_graceful_stop_hands_the_lease_over(start, app, cluster):
    replicas = [start(), start()]
    ns, leader = app(), leader_of(*replicas)
    (follower,) = set(replicas) - {leader}
    assert metric(follower, "restamp_leader") == 0
    follower.process.popen.send_signal(signal.SIGSTOP)
    assert leader.process.stop(grace=30) == 0
    lease = cluster.within("restamp-system").get("restamp", "Lease")
    assert not lease["spec"].get("holderIdentity")
    follower.process.popen.send_signal(signal.SIGCONT)
    ns.set_secret("db", a="2")
    ns.expect(web=1)


def test_replicas_that_start_together_agree_on_key_and_certificate(start):
    replicas = [start(wait=False) for _ in range(3)]
    for replica in replicas:
        replica.wait_until_ready()
    logs = [list(map(json.loads, r.log.read_text().splitlines())) for r in replicas]
    assert len({line["key_id"] for log in logs for line in log if "key_id" in line}) == 1
    written = [line["name"] for log in logs for line in log if line["event"] == "wrote Secret"]
    assert sorted(written) == ["restamp-key", "restamp-tls"]


@pytest.mark.parametrize("record", ["{", '{"v":1,"sources":7}', '{"v":3,"future":true}'])
def test_a_forged_record_is_replaced_and_a_newer_one_left_alone(restamp, new_namespace, record):
    ns = new_namespace(None)
    ns.create(o.secret("db", a="1"))
    ns.create(o.workload("web", o.env_from("db"), annotations={o.RECORD: record}))
    ns.label("true")
    if "future" in record:
        ns.wait_event("web", "NewerRecord")
        assert o.record_of(ns.replace(o.workload("web", o.env_from("db")))) == record
    else:
        wait_for(lambda: o.record_of(ns.get("web")) != record, "adoption")
        assert ns.watched("web") == {"Secret/db"}
    ns.expect(web=0)


def test_a_client_cannot_overwrite_the_record(ns, app):
    before = o.record_of(app().get("web"))
    assert o.record_of(ns.annotate("web", {o.RECORD: '{"v":3}'})) == before


def test_an_unreachable_webhook_is_reported_and_the_change_is_not_lost(start, space):
    first = start()
    space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    space.barrier()
    first.process.stop(grace=30)
    walled = start(f"--webhook-url=https://127.0.0.1:{free_port()}")
    space.set_secret("db", a="2")
    assert "firewall" in space.wait_event("web", "WebhookUnreachable")[0]
    assert metric(walled, "restamp_stale_workloads", reason="WebhookUnreachable") == 1
    assert space.rollouts("web") == 0
    walled.process.stop(grace=30)
    start()
    space.expect(web=1)


def test_a_reset_registration_is_repaired(ns, cluster):
    right = cluster.get("restamp", WEBHOOKS)
    reset = cluster.get("restamp", WEBHOOKS)
    for webhook in reset["webhooks"]:
        webhook["clientConfig"] = {"url": webhook["clientConfig"]["url"].partition("/mutate")[0]}
    for damage in (lambda: cluster.replace(reset), lambda: cluster.delete("restamp", WEBHOOKS)):
        damage()
        wait_for(lambda: cluster.exists("restamp", WEBHOOKS), "the registration")
        wait_for(
            lambda: cluster.get("restamp", WEBHOOKS)["webhooks"] == right["webhooks"], "repair"
        )
    ns.barrier()


@pytest.mark.parametrize("fault", ["error", "hang"])
def test_when_reads_fail_the_write_is_admitted_with_its_stamp_kept(start, proxy, app, fault):
    async def fail_reads(request):
        if request.path.endswith("/secrets/db"):
            return refusal(500) if fault == "error" else await proxy.loop.create_future()
        return None

    replica, ns = start(kubeconfig=proxy.kubeconfig()), app()
    before = ns.get("web")
    proxy.fault = fail_reads
    after = ns.replace(o.workload("web", o.env_from("db"), image="app:2"))
    assert "could not read the config" in ns.warnings[0]
    old, new = (json.loads(o.record_of(obj))["sources"] for obj in (before, after))
    assert (o.stamp_of(after), new) == (o.stamp_of(before), old)
    assert metric(replica, "restamp_admissions_total", result="read_failed") >= 1
    if fault == "error":
        ns.set_secret("db", a="2")
        ns.wait_event("web", "ReadFailed")
        proxy.fault = None
        ns.expect(web=2)


@pytest.mark.parametrize("expired", [False, True], ids=["cut", "410"])
def test_changes_during_a_broken_watch_are_caught_up(start, proxy, app, expired):
    async def refuse_watches(request):
        return refusal(429) if "watch" in request.query else None

    async def expire_once(request):
        # A probe is a watch too, but asks for no bookmarks.
        if "allowWatchBookmarks" in request.query and request.path not in relisted:
            relisted.add(request.path)
            return aiohttp_web.Response(text='{"type":"ERROR","object":{"code":410}}\n')
        return None

    start(kubeconfig=proxy.kubeconfig())
    ns, relisted = app(), set()
    ns.create(o.secret("gone", a="1"), o.workload("loses", o.env_from("gone", optional=True)))
    ns.barrier()
    proxy.fault = refuse_watches
    proxy.cut_watches()
    ns.set_secret("db", a="2")
    ns.delete("gone", "Secret")
    mark = len(proxy.requests)
    proxy.fault = expire_once if expired else None
    ns.expect(web=1, loses=1)
    # A list of one only asks for the store's version.
    limits = {
        q.get("limit") for _, path, q, _ in proxy.requests[mark:] if path == "/api/v1/secrets"
    }
    assert bool(limits - {None, "1"}) == expired


def test_retry_after_is_honoured(start, proxy, app):
    attempts = []

    async def throttle_once(request):
        if request.method == "PATCH" and request.path.endswith("/web"):
            attempts.append(time.monotonic())
            return refusal(429, **{"Retry-After": "2"}) if len(attempts) == 1 else None
        return None

    start(kubeconfig=proxy.kubeconfig())
    ns = app()
    ns.barrier()
    proxy.fault = throttle_once
    ns.set_secret("db", a="2")
    ns.expect(web=1)
    assert attempts[1] - attempts[0] >= 2


def test_a_renewed_token_is_picked_up(start, proxy, app, plane):
    async def expire(request):
        return refusal(401) if request.headers["Authorization"].endswith(plane.token) else None

    kubeconfig = proxy.kubeconfig()
    start(kubeconfig=kubeconfig)
    ns = app()
    ns.kubectl("create", "serviceaccount", "next")
    account = f"--serviceaccount={ns.name}:next"
    ns.kubectl("create", "clusterrolebinding", ns.name, "--clusterrole=cluster-admin", account)
    token = ns.kubectl("create", "token", "next").stdout.strip()
    kubeconfig.write_text(kubeconfig.read_text().replace(plane.token, token))
    proxy.fault = expire
    ns.set_secret("db", a="2")
    ns.expect(web=1)


def test_readiness_follows_the_api_server_and_liveness_does_not(start, plane, app):
    replica, ns = start(), app()
    plane.stop_api_server()
    try:
        wait_for(lambda: probe(replica, "/readyz").status_code == 503, "readiness to fail")
        assert probe(replica, "/readyz").text == "the API server does not answer\n"
        assert probe(replica, "/healthz").status_code == 200
    finally:
        plane.start_api_server()
    replica.wait_until_ready()
    ns.set_secret("db", a="2")
    ns.expect(web=1)
