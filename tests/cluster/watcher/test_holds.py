"""Holds beside real applies and controllers. The simulation has those that end with time."""

import itertools
import json
import time

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.api import metric
from tests.support.crds import install_crd, set_status
from tests.support.fleet import Kubelet, Witness, is_complete, rolled

PAUSE = "deployment.reloader.stakater.com/pause-period"


def web(name="web", **more):
    return o.workload(name, o.env_from("db"), **more)


def stale(replica, reason):
    return metric(replica, "restamp_stale_workloads", reason=reason)


def test_a_manual_hold_outlasts_applies_and_a_restart_and_says_so_once(start, space):
    replica, held = start(), web(annotations=o.ours(hold="true"))
    space.create(o.secret("db", a="1"))
    space.apply(held)
    for value in "23":
        space.set_secret("db", a=value)
        space.wait_event("web", "Held")
        space.apply(held)
    replica.process.stop()
    replica.launch()
    replica.wait_until_ready()
    space.expect(web=0)
    assert space.events("web", "Held") == ["Secret/db changed; held by restamp.dev/hold"]
    assert stale(replica, "Held") == 1
    assert metric(replica, "restamp_stale_oldest_seconds", reason="Held") > 0

    space.apply(web())
    space.expect(web=1)
    assert space.wait_event("web", "HoldEnded") == [
        "it is no longer held by restamp.dev/hold or --hold; there is nothing to do"
    ]
    assert stale(replica, "Held") == 0


def test_a_new_image_takes_the_held_config_with_it(ns):
    hold = o.ours(hold="true")
    ns.create(o.secret("db", a="1"))
    before = o.record_of(ns.apply(web(annotations=hold)))
    ns.set_secret("db", a="2")
    ns.wait_event("web", "Held")
    assert o.record_of(ns.apply(web(annotations=hold, image="app:2"))) != before
    ns.wait_event("web", "HoldEnded")
    ns.apply(web(image="app:2"))
    ns.expect(web=1)


def test_what_cannot_be_read_holds_that_workload_and_no_other(ns):
    wrong = {
        "settle": (o.ours(settle="5"), "is not a duration"),
        "interval": (o.ours(min_interval="1 day"), "is not a duration"),
        "pause": ({PAUSE: "soon"}, "is not a duration"),
        "cron": (o.ours(window="0 25 * * * for 2h"), "is not a cron line: bad hour"),
        "zone": (o.ours(window="* * * * * for 2h Europe/Berlim"), "is not a time zone"),
        "hold": (o.ours(hold="ture"), 'did you mean "true"'),
    }
    ns.create(o.secret("db", a="1"), web())
    for name, (annotations, words) in wrong.items():
        ns.create(web(name, annotations=annotations))
        assert words in ns.warnings[0]
    ns.set_secret("db", a="2")
    ns.expect(web=1, **dict.fromkeys(wrong, 0))
    for name, (_, words) in wrong.items():
        assert words in ns.wait_event(name, "UnreadableHold")[0]


@pytest.mark.parametrize("lent", [False, True], ids=["template", "workloadRef"])
def test_a_rollout_that_is_aborted_or_mid_canary_waits(ns, cluster, lent):
    install_crd(cluster, "Rollout")
    rollout, kind = web(kind="Rollout"), "Deployment" if lent else "Rollout"
    if lent:
        rollout["spec"] = {"workloadRef": {"kind": "Deployment", "name": "web"}}
        ns.create(web(replicas=0))
    ns.create(o.secret("db", a="1"), rollout)
    set_status(ns, "web", "Rollout", stableRS="a", currentPodHash="b")
    ns.annotate("web", o.ours(wait_for_the_watch=""), "Rollout")
    ns.wait_event("web", "SettingIgnored")
    ns.set_secret("db", a="2")
    assert "middle of a canary" in ns.wait_event("web", "CanaryInProgress")[0]
    set_status(ns, "web", "Rollout", currentPodHash="a", abort=True)
    ns.expect(kind, web=0)
    set_status(ns, "web", "Rollout", abort=False)
    ns.expect(kind, web=1)


def test_those_that_cannot_progress_are_reported_and_take_no_slot(ns):
    partition = {"rollingUpdate": {"partition": 1}}
    stuck = {
        "on-delete": web("on-delete", kind="StatefulSet", updateStrategy={"type": "OnDelete"}),
        "partition": web("partition", kind="StatefulSet", updateStrategy=partition),
        "paused": web("paused"),
    }
    ns.create(o.secret("db", o.ours(max_concurrent="1"), a="1"), *stuck.values())
    ns.create(web("empty", replicas=0))
    wait_for(lambda: len(ns.all("Pod")) == 3, "the pods")
    ns.patch("paused", {"spec": {"paused": True}})
    ns.set_secret("db", a="2")
    for name, words in zip(stuck, ("waits for pod deletion", "partition", "paused"), strict=True):
        assert words in ns.wait_event(name, "StampedNotRolled")[0]
    ns.wait_rollouts("empty", 1)
    for edit in "123":
        ns.annotate("paused", {"edit": edit})
        ns.wait_rollouts("paused", 0)
    ns.barrier()
    assert len(ns.events("paused", "StampedNotRolled")) == 1

    ns.create(web())
    ns.set_secret("db", a="3")
    ns.wait_rollouts("web", 1)


def deploy_fleet(ns, size, annotations=None, **spec):
    ns.create(o.secret("db", annotations, a="0"), *(web(f"web-{n}", **spec) for n in range(size)))
    wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "the fleet")


def wait_all_rolled(ns, least):
    wait_for(lambda: min(rolled(ns).values()) >= least, f"rollout {least} of all", 180)
    wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "all to be healthy")


@pytest.mark.slow
def test_fifty_consumers_roll_two_at_a_time_through_a_bad_value_and_a_killed_leader(start, space):
    replica = start()
    with Kubelet(space) as kubelet:
        deploy_fleet(space, 50, o.ours(max_concurrent="2"))
        witness = Witness(space)
        space.set_secret("db", a="good")
        wait_for(lambda: sum(rolled(space).values()) >= 10, "the first rollouts")
        replica.process.stop()
        replica.launch()
        wait_all_rolled(space, 1)
        assert witness.catch_up() == 2

        kubelet.set_healthy(False)
        space.set_secret("db", a="bad")
        for _ in range(2):
            wait_for(lambda: stale(replica, "WaitingForSlot") == 48, "48 to wait")
            space.barrier()
            assert sorted(rolled(space).values()) == [1] * 48 + [2] * 2
            replica.process.stop()
            replica.launch()
            replica.wait_until_ready()
        waiting = min(rolled(space).items(), key=lambda item: item[1])[0]
        wait_for(lambda: len(space.events(waiting, "WaitingForSlot")) >= 1, "its Event")
        assert "Secret/db lets 2 roll at once" in space.events(waiting, "WaitingForSlot")[0]
        assert len(space.events(waiting, "WaitingForSlot")) <= 2

        space.set_secret("db", a="fixed")
        wait_for(lambda: max(rolled(space).values()) == 3, "the fix to reach a holder")
        kubelet.set_healthy(True)
        wait_all_rolled(space, 2)
        assert sorted(rolled(space).values()) == [2] * 48 + [3] * 2
        assert witness.catch_up() == 2


def test_the_clusters_cap_does_not_count_rollouts_past_their_deadline(start, space):
    start("--max-concurrent-rollouts=1")
    with Kubelet(space) as kubelet:
        deploy_fleet(space, 4)
        witness = Witness(space)
        space.set_secret("db", a="1")
        wait_all_rolled(space, 1)
        assert witness.catch_up() == 1

        kubelet.set_healthy(False)
        space.set_secret("db", a="2")
        wait_for(lambda: max(rolled(space).values()) == 2, "one to roll")
        space.create(o.secret("other", a="1"), o.workload("late", o.env_from("other")))
        space.set_secret("other", a="2")
        assert "--max-concurrent-rollouts=1" in space.wait_event("late", "WaitingForSlot")[0]
        assert sorted(rolled(space).values()) == [1, 1, 1, 2]
        for name in rolled(space):
            space.patch(name, {"spec": {"progressDeadlineSeconds": 1}})
        wait_for(lambda: set(rolled(space).values()) == {2}, "each to pass its deadline in turn")
        space.wait_rollouts("late", 1)


@pytest.mark.slow
def test_a_secret_rewritten_ten_times_a_second_for_a_minute(ns):
    ns.create(o.secret("db", a="0"), web())
    began, writers = time.monotonic(), itertools.cycle(("left-operator", "right-operator"))
    for tick in range(1, 601):
        time.sleep(max(0, began + tick / 10 - time.monotonic()))  # the load, not a wait
        ns.patch("db", {"stringData": {"a": str(tick)}}, "Secret", fieldManager=next(writers))

    def is_current():
        probe = ns.patch("web", {}, fieldManager="restamp-roll", dryRun="All")
        return o.stamp_of(probe) == ns.stamp("web")

    wait_for(is_current, "the last value", 180)
    assert 5 < ns.rollouts("web") <= 10
    warnings = json.dumps(ns.events("web", "Flapping"))
    assert "left-operator" in warnings
    assert "right-operator" in warnings
