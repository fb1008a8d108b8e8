"""Observe mode. A peer's write is as its source makes it: a variable, or an annotation."""

import pytest

from restamp.cli.common.consumers import Question
from restamp.cli.roll import roll_consumers
from restamp.errors import TimedOutError
from restamp.model.times import timestamp
from restamp.stamp.request import RollBack, last_rollout_id
from restamp.stamp.stored import load_record
from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
    start_pod,
)
from tests.sim.stories import deploy, pod_requests, rotate
from tests.support import objects as o


def mark(sim, value, marker="wave.pusher.com/config-hash", image=None):
    template = o.template_of(sim.get("web"))
    container = template["spec"]["containers"][0]
    if marker.startswith("STAKATER_"):
        others = [variable for variable in container["env"] if variable["name"] != marker]
        container["env"] = [*others, {"name": marker, "value": value}]
    else:
        template["metadata"].setdefault("annotations", {})[marker] = value
    container["image"] = image or container["image"]
    sim.patch("web", {"spec": {"template": template}})
    report_healthy(sim, "web")
    sim.pass_time("3s")


def run_pod(sim, name):
    start_pod(sim, "web", name)
    now = timestamp(sim.clock.now())
    running = [{"name": "app", "state": {"running": {"startedAt": now}}}]
    sim.set_status(name, "Pod", phase="Running", startTime=now, containerStatuses=running)


def status(sim):
    return sim.cli.status()["web"]["status"]


@pytest.mark.parametrize("how", ["workload", "namespace", "flag", "unreadable"])
def test_a_change_is_reported_and_nothing_rolls_it(sim, how):
    replica = sim.start(observe=how == "flag")
    if how == "namespace":
        sim.annotate("shop", o.ours(observe="true"), "Namespace")
    own = {"workload": "true", "flag": "false", "unreadable": "yes"}
    deploy(sim, "web", **({"observe": own[how]} if how in own else {}))
    assert sim.cli.status()["web"]["detail"] == "observed"
    assert sim.cli.plan(o.secret("db", password="1")) == {"web": "would-roll"}
    rotate(sim, 1, then="10s")
    before = sim.record("web")
    for manager in ("restamp-roll", "restamp-refresh-0", "restamp-has-0"):
        sim.patch("web", {}, fieldManager=manager)
    assert (sim.stamp("web"), sim.rollouts("web"), sim.record("web")) == (None, 0, before)
    assert status(sim) == "would-roll"
    assert sim.events("web", "WouldRoll") == [
        "Secret/db changed; restamp would roll it, but only observes it"
    ]
    gauges = ("observed_workloads", "would_roll_workloads", "stale_workloads")
    assert [replica.metric(name) for name in gauges] == [1, 1, 0]
    assert replica.metric("would_roll_oldest_seconds") > 5


def test_the_commands_say_why_they_cannot_deliver_it(sim):
    sim.start(observe=True)
    deploy(sim, "web")
    run_pod(sim, "old")
    rotate(sim, 1)

    async def consumers(reader, _):
        return [found[2:] async for found in roll_consumers(reader, Question("Secret", "db"))]

    for is_ok, message in [sim.cli.roll("deploy/web")["web"], *sim.cli.query(consumers)]:
        assert not is_ok
        assert "only observes" in message
    with pytest.raises(TimedOutError, match="would-roll"):
        sim.cli.wait(timeout="1s")
    waiting = sim.cli.begin_wait()
    sim.delete("old", "Pod")
    mark(sim, "1")
    assert sim.loop.run_until_complete(waiting)[-1] == "current"


@pytest.mark.parametrize(
    "marker",
    [
        "STAKATER_DB_SECRET",
        "reloader.stakater.com/last-reloaded-from",
        "wave.pusher.com/config-hash",
    ],
)
def test_a_peer_delivers_a_change_and_its_needless_rollouts_are_counted(sim, marker):
    replica = sim.start(observe=True)
    deploy(sim, "web")
    rotate(sim, 1)
    mark(sim, "1", marker)
    assert (status(sim), sim.reasons("web")) == ("current", ["WouldRoll", "Resolved"])
    sim.set_secret("db", unused="1")
    mark(sim, "2", marker)
    mark(sim, "3", marker, image="app:2")
    mark(sim, "1", "kubectl.kubernetes.io/restartedAt")
    item = sim.cli.status()["web"]
    assert (item["sparedRollouts"], item["stamp"], item["lastRollout"]) == (1, None, None)
    assert item["detail"] == "observed; restamp would have spared it 1 rollout"
    assert replica.metric("spared_rollouts_total") == len(sim.events("web", "WouldNotRoll")) == 1

    sim.restart(replica, observe=False)
    sim.pass_time("10s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim)) == (4, "current")
    assert not sim.cli.status()["web"].keys() & {"observed", "sparedRollouts"}
    assert "spared" not in sim.state("web")


@pytest.mark.parametrize("by_flag", [True, False])
@pytest.mark.parametrize(("pods", "rollouts"), [("new", 0), ("old new", 1), ("", 1)])
def test_leaving_rolls_only_what_may_be_stale(sim, by_flag, pods, rollouts):
    replica = sim.start(observe=by_flag)
    deploy(sim, "web", observe=str(not by_flag).lower())
    if "old" in pods:
        run_pod(sim, "old")
    rotate(sim, 1, then="15s")
    if "new" in pods:
        run_pod(sim, "new")
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert status(sim) == ("would-roll" if rollouts else "current")
    if by_flag:
        sim.restart(replica, observe=False)
    else:
        sim.annotate("web", o.ours(observe=None))
    sim.pass_time("10s")
    if "old" in pods:
        sim.delete("old", "Pod")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim)) == (rollouts, "current")
    rotate(sim, 2)
    assert sim.rollouts("web") == rollouts + 1


def test_pods_that_started_between_two_changes_do_not_settle_the_second(sim):
    sim.start()
    deploy(sim, "web", observe="true")
    rotate(sim, 1, then="15s")
    run_pod(sim, "between")
    sim.set_secret("db", password="2")
    sim.annotate("web", o.ours(observe=None))
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


def test_a_list_of_pods_that_fails_is_tried_again_before_anything_rolls(sim):
    replica = sim.start(observe=True)
    deploy(sim, "web")
    rotate(sim, 1, then="15s")
    with sim.block_webhook():
        run_pod(sim, "new")
        replica.stop()
    with sim.refuse(500, verb="list", kind="Pod"):
        sim.restart(replica, observe=False)
        sim.pass_time("15s")
    sim.pass_time("40s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim)) == (0, "current")


def test_replaced_pods_end_would_roll(sim):
    sim.start(observe=True)
    deploy(sim, "web")
    rotate(sim, 1, then="15s")
    run_pod(sim, "new")
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), status(sim), pod_requests(sim)) == (0, "current", [])
    assert sim.record("web")["owesStamp"]


def test_it_gets_no_rollback_no_copy_and_no_alert(sim):
    replica = sim.start()
    deploy(sim, "web", snapshot="all", on_failure="rollback")
    add_revision(sim, "web", 1)
    rotate(sim, 1)
    stamp, secrets = sim.stamp("web"), sim.names("Secret")
    sim.annotate("web", o.ours(observe="true"))
    sim.pass_time("3s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("5s")
    replaces = last_rollout_id(stamp, load_record("shop", o.record_of(sim.get("web")), None, stamp))
    (healthy,) = sim.all("ReplicaSet")
    sim.patch("web", {}, fieldManager=RollBack(replaces, o.stamp_of(healthy)).value)
    assert (sim.stamp("web"), status(sim), replica.metric("stale_workloads")) == (
        stamp,
        "failed",
        0,
    )
    rotate(sim, 2)
    mark(sim, "1")
    assert (sim.stamp("web"), sim.names("Secret"), status(sim)) == (stamp, secrets, "current")
    pod = start_pod(sim, "web", "pod")
    assert pod["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"]["name"] == "db"
    assert not sim.events("web", "NoSnapshot")


def test_a_cron_job_gets_no_job(sim):
    sim.start(observe=True)
    sim.create(o.secret("db", password="0"))
    settings = o.ours(run_on_change="true")
    sim.create(o.workload("sync", o.env_from("db"), kind="CronJob", annotations=settings))
    rotate(sim, 1)
    sim.set_image("sync", "app:2", "CronJob")
    sim.pass_time("5s")
    assert (sim.stamp("sync", "CronJob"), sim.all("Job")) == (None, [])
