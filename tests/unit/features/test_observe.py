"""Observe mode's rules: the decision, and the proof that pods have a pending change."""

from dataclasses import replace

import jsonpatch
import pytest

from restamp.evidence.delivery import is_spared
from restamp.model.pod import read_pod
from restamp.model.workload import read_workload
from restamp.stamp.compare import compare
from restamp.stamp.request import RollBack, last_rollout_id
from restamp.stamp.stored import load_record, record_of
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, NOW, admit, kind_named, observed
from tests.unit.evidence.examples import CHANGED, COPY, DB, history, pod, unscheduled

ROLL_BACK = "restamp-rollback-"


@pytest.mark.parametrize("kind", ["Deployment", "Rollout"])
@pytest.mark.parametrize("had_stamp", [True, False])
@pytest.mark.parametrize("manager", ["", "helm", "restamp", "restamp-roll", ROLL_BACK])
@pytest.mark.parametrize("write", ["touch", "image", "restore"])
def test_no_write_changes_the_spec_of_an_observed_workload(kind, had_stamp, manager, write):
    restarts = {"reloader.stakater.com/rollout-strategy": "restart"}
    settings = o.ours(observe=str(not had_stamp).lower()) | restarts
    web = o.workload("web", o.env("db", "a"), annotations=settings) | {"kind": kind}
    created = admit(None, web, {"db": {"a": "1"}}, kind=kind_named(kind))
    old = jsonpatch.apply_patch(web, created.patch)
    assert had_stamp or o.stamp_of(old) is None
    old["metadata"]["annotations"] |= o.ours(observe="true")
    new = jsonpatch.apply_patch(old, [])
    if write == "image":
        o.template_of(new)["spec"]["containers"][0]["image"] = "app:2"
    if manager == ROLL_BACK:
        record = load_record("shop", o.record_of(old), None, o.stamp_of(old))
        manager = RollBack(last_rollout_id(o.stamp_of(old), record), "0a").value
    stored = None if write == "restore" else old
    decision = admit(stored, new, {"db": {"a": "2"}}, manager, kind=kind_named(kind))
    after = jsonpatch.apply_patch(new, decision.patch)
    assert after["spec"] == new["spec"]
    is_delivered = write == "image" and kind == "Deployment"
    assert (o.record_of(after) != o.record_of(old)) == is_delivered


ALL = o.env_from("db")
LEAVING = {"deletionTimestamp": "2030-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("pods", "known", "have_it"),
    [
        ([pod(ALL, 6)], CHANGED, True),
        ([pod(ALL, 5)], CHANGED, False),
        ([pod(ALL, 6), pod(ALL, -50)], CHANGED, False),
        ([pod(ALL, 6), pod(ALL, -50, **LEAVING)], CHANGED, True),
        ([pod(ALL, 6, **LEAVING)], CHANGED, False),
        ([pod({}, 6)], CHANGED, True),
        ([pod({}, -50)], CHANGED, False),
        ([unscheduled(ALL, 6)], CHANGED, False),
        ([unscheduled(ALL, -50)], CHANGED, False),
        ([pod(o.env_from(COPY), 6)], CHANGED, False),
        ([pod(ALL, 6)], history({-9000: "a1 b1", 0: "a3 b1", 50: "a2 b1"}), False),
        ([pod(ALL, 6)], replace(CHANGED, nodes=frozenset({"node"}), holds_unseen=None), False),
        # managedFields never show that a pod is new.
        ([pod(ALL, 6)], history({100: "a2 b1"}, [(-10, "ab")]), False),
    ],
)
def test_pods_settle_a_change_only_by_proof(pods, known, have_it):
    web = o.workload("web", ALL, annotations=o.ours(observe="true"))
    web = jsonpatch.apply_patch(web, admit(None, web, {"db": {"a": "1", "b": "1"}}).patch)
    workload = read_workload(kind_named("Deployment"), "shop", web, INSTALL)
    record, (found, _) = record_of(workload), observed(workload, {"db": {"a": "2", "b": "1"}})
    diff = compare(workload, record, found.selection, found.watched, KEY)
    pods = list(map(read_pod, pods))
    assert is_spared(diff, record, pods, {DB: known}, False, NOW + 200) == have_it
