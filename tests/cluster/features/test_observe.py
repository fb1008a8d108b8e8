"""Observe mode with a real API server, and real pods that have not had the change."""

import json

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import restamp_main


def test_an_observed_workload_is_reported_and_rolls_once_when_it_leaves(ns):
    web = o.workload("web", o.env_from("db"), annotations=o.ours(observe="true"))
    ns.create(o.secret("db", a="1"), web)
    ns.set_secret("db", a="2")
    ns.wait_event("web", "WouldRoll")
    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    (item,) = json.loads(restamp_main("status", "-o", "json", *where).stdout)["items"]
    assert (item["status"], item["observed"]) == ("would-roll", True)
    ns.kubectl("patch", "deploy/web", "--type=merge", "-p={}", "--field-manager=restamp-roll")
    assert o.stamp_of(ns.get("web")) is None

    ns.annotate("web", o.ours(observe=None))
    wait_for(lambda: o.stamp_of(ns.get("web")), "the rollout")
    assert json.loads(o.record_of(ns.get("web")))["rollout"]["number"] == 1
