"""Slots and holds, with the statuses that other controllers write."""

import pytest

from tests.sim.stories import rotate
from tests.support import objects as o

PODS = {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1}


def report(sim, name, kind, **status):
    seen = sim.get(name, kind)["metadata"]["generation"]
    sim.set_status(name, kind, observedGeneration=seen, **status)
    sim.pass_time("1s")


def rolled(sim, kind):
    return [name for name in "ab" if sim.rollouts(name, kind)]


def deploy(sim, kind, db=None, names="ab", **spec):
    sim.create(o.secret("db", db, password="0"))
    sim.create(*(o.workload(name, o.env_from("db"), kind=kind, **spec) for name in names))


def test_a_stateful_set_keeps_its_slot_until_its_pods_are_available(sim):
    kind = "StatefulSet"
    sim.start()
    deploy(sim, kind, o.ours(max_concurrent="1"), minReadySeconds=30)
    rotate(sim, 1)
    (first,) = rolled(sim, kind)
    report(sim, first, kind, **PODS)
    assert rolled(sim, kind) == [first]
    report(sim, first, kind, availableReplicas=1)
    assert rolled(sim, kind) == ["a", "b"]


def test_a_cancelled_deployment_config_fails_and_frees_the_clusters_slot(sim):
    kind = "DeploymentConfig"
    sim.start(max_concurrent_rollouts=1)
    deploy(sim, kind)
    rotate(sim, 1)
    (first,) = rolled(sim, kind)
    report(sim, first, kind, conditions=[{"type": "Progressing", "reason": "RolloutCancelled"}])
    assert rolled(sim, kind) == ["a", "b"]
    assert sim.cli.status()[first]["status"] == "failed"


def test_a_manual_deployment_config_is_reported_when_a_template_edit_takes_the_change(sim):
    kind = "DeploymentConfig"
    sim.start()
    deploy(sim, kind, names="a", triggers=[])
    rotate(sim, 1, then="500ms")
    sim.set_image("a", "app:2", kind)
    report(sim, "a", kind, availableReplicas=1, **PODS)
    assert "oc rollout latest" in sim.cli.status()["a"]["detail"]


def test_traffic_that_is_pinned_to_a_revision_is_reported_until_it_moves(sim):
    kind, ready = "Service", [{"type": "Ready", "status": "True"}]
    sim.start()
    deploy(sim, kind, names="a", traffic=[{"revisionName": "a-1", "percent": 100}])
    rotate(sim, 1)
    report(sim, "a", kind, conditions=ready, latestCreatedRevisionName="a-2")
    assert 'pinned to "a-1"' in sim.events("a", "StampedNotRolled")[0]
    assert sim.cli.status()["a"]["status"] == "stamped-not-rolled"
    sim.patch("a", {"spec": {"traffic": [{"revisionName": "a-2", "percent": 100}]}}, kind)
    report(sim, "a", kind)
    assert sim.cli.status()["a"]["status"] == "current"


@pytest.mark.parametrize(("is_seen", "rollouts"), [(True, 2), (False, 1)])
def test_a_correction_passes_the_canary_guard_if_the_template_was_stable(sim, is_seen, rollouts):
    kind = "Rollout"
    sim.start()
    deploy(sim, kind, names="a")
    report(sim, "a", kind, phase="Progressing", stableRS="1", currentPodHash="1")
    if not is_seen:
        sim.set_image("a", "app:bad", kind)
    before = sim.rollouts("a", kind)
    rotate(sim, "bad")
    report(sim, "a", kind, phase="Degraded", currentPodHash="2", abort=True)
    rotate(sim, "good")
    assert sim.rollouts("a", kind) - before == rollouts


def test_roll_all_skips_a_canary_that_is_also_held(sim):
    sim.start(hold=True)
    deploy(sim, "Rollout")
    report(sim, "a", "Rollout", phase="Progressing", stableRS="1", currentPodHash="2")
    report(sim, "b", "Rollout", phase="Healthy", stableRS="1", currentPodHash="1")
    rotate(sim, 1)
    assert sim.cli.roll()["a"][1].startswith("skipped")
    assert rolled(sim, "Rollout") == ["b"]
