"""Observe mode's rules: the decision, and the proof that pods have a pending change."""

import jsonpatch
import pytest

from restamp.evidence.history import History
from restamp.features.observe.rules import all_have
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference
from restamp.model.writes import ManagerEntry
from restamp.stamp.compare import Compared, State
from restamp.stamp.notes import SourceNote
from restamp.stamp.record import Entry
from tests.support import objects as o
from tests.support.pure import admit, kind_named, secret_id

DB = secret_id("db")


@pytest.mark.parametrize("kind", ["Deployment", "Rollout"])
@pytest.mark.parametrize("had_stamp", [True, False])
@pytest.mark.parametrize("manager", ["", "helm", "restamp", "restamp-roll", "restamp-rollback"])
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
    stored = None if write == "restore" else old
    decision = admit(stored, new, {"db": {"a": "2"}}, manager, kind=kind_named(kind))
    after = jsonpatch.apply_patch(new, decision.patch)
    assert after["spec"] == new["spec"]
    is_delivered = write == "image" and kind == "Deployment"
    assert (o.record_of(after) != o.record_of(old)) == is_delivered


def pod(started, reads=True, **more):
    references = (Reference(DB, "envFrom", None, True, True),) * reads
    container = Container("app", started, True, references)
    usual = Pod(
        "shop", "web", "node", None, None, None, 0, started, False, frozenset(), (container,)
    )
    return usual._replace(**more)


NOTED = SourceNote(pending=("7", 100))


@pytest.mark.parametrize(
    ("pods", "note", "keys", "have_it"),
    [
        ([pod(105)], NOTED, None, True),
        ([pod(104)], NOTED, None, False),
        ([pod(105), pod(50)], NOTED, None, False),
        ([pod(105), pod(50, is_terminating=True)], NOTED, None, True),
        ([pod(105, is_terminating=True)], NOTED, None, False),
        ([pod(105, reads=False)], NOTED, None, True),
        ([pod(50, reads=False)], NOTED, None, False),
        ([pod(None, created=105)], NOTED, None, True),
        ([pod(None, created=50)], NOTED, None, False),
        ([pod(105, copies="{}")], NOTED, None, False),
        ([pod(105)], SourceNote(pending=("6", 100)), None, False),
        ([pod(105)], SourceNote(pending=("7", 100), immutable=True), None, False),
        # By managedFields alone, which would not show that a key was removed.
        ([pod(105)], SourceNote(), ("a",), True),
        ([pod(105)], SourceNote(), ("a", "removed"), False),
        ([pod(105)], SourceNote(), None, False),
    ],
)
def test_pods_settle_a_change_only_by_proof(pods, note, keys, have_it):
    written = ManagerEntry("kubectl", 90, frozenset("a"), True)
    history = History(DB, version="7", managers=[written])
    compared = Compared(State.CHANGED, Entry("00", keys), Entry("01", keys), note)
    assert all_have(pods, history, compared, 200) == have_it
