"""An OnDelete StatefulSet with Secrets Store CSI and eviction."""

import pytest

from tests.sim.harness.members import EVICT
from tests.support import objects as o
from tests.support.secrets_store import Driver, provider_class, volume

PODS = ("pg-0", "pg-1", "pg-2")


class Database:
    """Its controller replaces a pod that has gone, and the new one takes over its status."""

    def __init__(self, sim, *fragments, **settings):
        self._sim, self.driver = sim, Driver(sim, "shop", sim.clock.now)
        # Each replacement's name and version.
        self.started, self._templates = [], {}
        sim.create(
            provider_class("vault"),
            o.workload(
                "pg",
                volume("vault"),
                *fragments,
                kind="StatefulSet",
                annotations=EVICT | o.ours(csi="true", **settings),
                replicas=3,
                updateStrategy={"type": "OnDelete"},
            ),
        )
        self.run(10)
        self.started = []

    def run(self, seconds):
        sim = self._sim
        for _ in range(seconds):
            obj = sim.get("pg", "StatefulSet")
            gone = [name for name in PODS if not sim.api.store.get("Pod", "shop", name)]
            assert len(gone) <= 1 or not self._templates
            self.driver.start("pg", *gone, kind="StatefulSet")
            self.started += [(name, self.driver.version) for name in gone]
            self._templates |= dict.fromkeys(gone, o.template_of(obj))
            updated = [*self._templates.values()].count(o.template_of(obj))
            counts = {"replicas": 3, "readyReplicas": 3, "updatedReplicas": updated}
            seen = {"observedGeneration": obj["metadata"]["generation"]}
            sim.set_status("pg", "StatefulSet", **counts, **seen)
            sim.pass_time(1)

    def rotate(self, version, pods, then):
        self.driver.version = version
        self.driver.poll(*pods)
        self.run(then)


def start(sim):
    return sim.start(evict_pods=True, enable_csi_integration=True)


def test_one_rotation_evicts_each_pod_once_however_late_a_node_reports_it(sim):
    start(sim)
    pg = Database(sim, bake="6s")
    pg.rotate("v2", ["pg-1"], then=6)
    assert sim.cli.status()["pg"]["status"] == "rolling"
    pg.rotate("v2", PODS, then=30)
    assert pg.started == [(name, "v2") for name in reversed(PODS)]
    assert (sim.rollouts("pg", "StatefulSet"), sim.cli.status()["pg"]["status"]) == (1, "current")


@pytest.mark.parametrize("was_there_first", [False, True])
def test_a_pending_template_does_not_hide_a_rotation(sim, was_there_first):
    if not was_there_first:
        start(sim)
    sim.create(o.secret("db", password="0"))
    pg = Database(sim, o.env("db", "password"))
    if was_there_first:
        start(sim)
        pg.run(5)
    template = {"metadata": {"labels": {"version": "1"}}}
    sim.patch("pg", {"spec": {"template": template}}, "StatefulSet")
    pg.run(8)
    assert pg.started == []
    pg.rotate("v2", PODS, then=20)
    assert sorted(pg.started) == [(name, "v2") for name in PODS]


def test_the_correction_gets_through_while_the_failed_pod_is_between_restarts(sim):
    start(sim)
    pg = Database(sim, bake="6s")
    pg.rotate("bad", PODS, then=5)
    container = {"name": "app", "restartCount": 3, "state": {"waiting": {}}}
    sim.set_status("pg-2", "Pod", phase="Running", containerStatuses=[container], conditions=[])
    pg.run(8)
    sim.pass_time("1m")
    assert (pg.started, sim.cli.status()["pg"]["status"]) == ([("pg-2", "bad")], "failed")
    pg.rotate("fixed", PODS, then=35)
    assert pg.started[1:] == [(name, "fixed") for name in reversed(PODS)]
