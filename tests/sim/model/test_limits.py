"""A workload that is past a limit is blocked: it loses no change, and rolls for none needlessly."""

import asyncio
from collections import namedtuple

import pytest

from restamp.kube.queue import Controller
from restamp.model import limits
from tests.sim.harness.playing import report_healthy, start_pod
from tests.sim.stories import deploy, rotate
from tests.support import objects as o
from tests.support.oversized import listed, many_keys


@pytest.mark.parametrize(
    ("where", "setting", "reason"),
    [
        (("web", "Deployment"), {"exclude_secrets": listed(1001)}, "LimitExceeded"),
        (("shop", "Namespace"), {"exclude_secrets": listed(1001)}, "LimitExceeded"),
        (("web", "Deployment"), {"extra_secrets": listed(1000)}, "TooManySources"),
    ],
)
def test_a_change_waits_until_the_workload_is_within_the_limit(sim, where, setting, reason):
    sim.start()
    deploy(sim, "web")
    before = sim.record("web")
    sim.annotate(where[0], o.ours(**setting), where[1])
    rotate(sim, 1, then="10s")
    assert (sim.rollouts("web"), sim.record("web")) == (0, before)
    (message,) = sim.events("web", reason)
    assert "limit" in message
    assert not sim.events("web", "SettingIgnored")
    assert sim.cli.status()["web"]["status"] == "blocked"

    sim.annotate(where[0], dict.fromkeys(o.ours(**setting)), where[1])
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


def test_an_exclude_list_past_its_limit_rolls_nothing(sim):
    sim.start()
    deploy(sim, "web", exclude_secrets="db")
    sim.annotate("web", o.ours(exclude_secrets=f"{listed(1000)},db"))
    assert "past the limit of 1,000 entries" in sim.warnings[0]
    rotate(sim, 1, then="10s")
    sim.annotate("web", o.ours(exclude_secrets="db"))
    sim.pass_time("10s")
    assert sim.rollouts("web") == 0


def test_a_new_image_past_a_limit_takes_the_change_and_is_the_only_rollout(sim):
    sim.start()
    deploy(sim, "web")
    sim.annotate("web", o.ours(exclude_secrets=listed(1001)))
    rotate(sim, 1)
    containers = o.pod_spec(o.env("db", "password"), image="app:2")
    sim.patch("web", {"spec": {"template": {"spec": containers}}})
    assert [w for w in sim.warnings if "limit" in w] == sim.warnings[:1]
    assert "no config change rolls it" in sim.warnings[0]
    report_healthy(sim, "web")
    sim.annotate("web", o.ours(exclude_secrets=None))
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


def test_too_many_keys_stop_one_namespace_and_only_for_as_long(sim, monkeypatch):
    monkeypatch.setattr(limits, "NAMESPACE_KEYS", limits.NAMESPACE_KEYS._replace(most=10))
    sim.start()
    other = sim.new_namespace("other")
    deploy(other, "web")
    sim.create(many_keys(10), o.workload("web", o.env_from("many")))
    sim.set_secret("many", more="1")
    other.set_secret("db", password="1")
    sim.pass_time("20s")
    assert (sim.rollouts("web"), other.rollouts("web")) == (0, 1)
    assert "namespace shop is past the limit of 10 keys" in sim.events("web", "ReadFailed")[0]
    sim.patch("many", {"data": {"k0": None}}, "Secret")
    sim.pass_time("5s")
    assert sim.rollouts("web") == 1


def test_a_pod_past_a_limit_gets_the_live_sources_and_a_warning(sim):
    sim.start()
    deploy(sim, "web", snapshot="all")
    assert "db-restamp-" in str(start_pod(sim, "web", "usual")["spec"])
    template = o.template_of(sim.get("web"))
    spec = template["spec"]
    spec["containers"][0]["args"] = [""] * 100_000
    pod = {"kind": "Pod", "metadata": template["metadata"] | {"name": "big"}, "spec": spec}
    assert sim.create(pod, dryRun="All")["spec"]["containers"] == spec["containers"]
    assert "no snapshot of this pod: the pod is past the limit of 100,000" in sim.warnings[0]


@pytest.mark.parametrize(
    ("clocks", "expected"),
    [
        (("monotonic", "cpu"), [("heavy", 0), *[("light", 0)] * 3, ("heavy", 2), ("heavy", 4)]),
        (("monotonic",), [("heavy", 0), ("light", 0)] * 3),
    ],
    ids=["its work holds the loop", "the process is suspended during its work"],
)
def test_a_namespace_rests_only_for_what_its_work_costs(sim, clocks, expected):
    key, started, busy = namedtuple("Key", "namespace name"), [], [0.0]

    async def reconcile(key):
        started.append((key.namespace, round(sim.elapsed - began)))
        busy[0] += 0.5 if key.namespace == "heavy" else 0.001

    async def work():
        clock = sim.clock._replace(**dict.fromkeys(clocks, lambda: busy[0]))
        controller = Controller("thing", reconcile, 16, 16, clock)
        for number in range(3):
            controller.queue.add(key("heavy", number))
            controller.queue.add(key("light", number))
        await asyncio.wait([task := asyncio.create_task(controller.run())], timeout=10)
        task.cancel()

    began = sim.elapsed
    sim.loop.run_until_complete(work())
    assert started == expected
