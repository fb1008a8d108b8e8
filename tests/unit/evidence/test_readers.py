"""What one container has of one source. Times are seconds from the source's last write."""

from dataclasses import replace

import pytest

from restamp.cli.common.pod_views import advice_on
from restamp.evidence.history import Evidence, History
from restamp.evidence.readers import earlier_nodes, readers_in
from restamp.model.options import WorkloadOptions
from restamp.model.pod import read_pod
from tests.support import objects as o
from tests.support.pure import NOW, observation_of
from tests.unit.evidence.examples import COPY, DB, STAMPED, history, pod

VARIABLE, ALL, FILE = o.env("db", "a"), o.env_from("db"), o.volume("db")
SUB_PATH = o.volume("db", mounts=[{"subPath": "a"}])
TOGETHER = o.projected("db")
TOGETHER["volumes"][0]["projected"]["sources"].append({"configMap": {"name": "other"}})


ADOPTED = Evidence(None, "7", NOW + 500)
UNCHANGED = Evidence(("a",), "7", NOW - 500, "s1")
COPIED = {"content": {"a": b"2", "b": b"2"}, "copies": {COPY: {"a": b"2", "b": b"1"}}}


def readers(obj, known, keys=(), now=1000, **settings):
    workload, read = observation_of(o.ours(**settings)).workload, read_pod(obj)
    return list(readers_in(read, workload, WorkloadOptions(), {DB: known}, {DB: keys}, NOW + now))


@pytest.mark.parametrize(
    ("obj", "known", "has", "evidence"),
    [
        # The stamp.
        (pod(VARIABLE, 2, stamp="s1"), history(STAMPED), "new", "stamped with the live content"),
        (pod(SUB_PATH, 2, stamp="s1"), history(STAMPED), "new", "stamped"),
        (pod(VARIABLE, -100, stamp="s1"), history(UNCHANGED), "new", "stamped"),
        (pod(VARIABLE, 2, stamp="s0"), history(STAMPED), "unknown", "too close"),
        (pod(ALL, 2, stamp="s1"), history(STAMPED), "unknown", "too close"),
        (
            pod(VARIABLE, 2, stamp="s1"),
            history(replace(STAMPED, version="6")),
            "unknown",
            "too close",
        ),
        (pod(VARIABLE, -100, stamp="s1"), history(STAMPED), "old", "before the change"),
        (pod(VARIABLE, -100), history(ADOPTED), "unknown", "started before the last write"),
        # Times.
        (pod(FILE, 6), history(), "new", "the pod started after the last write"),
        (pod(VARIABLE, 6), history(), "new", "by managedFields alone"),
        (pod(VARIABLE, 5), history(), "unknown", "too close"),
        (pod(VARIABLE, -100, restarted=6), history(STAMPED), "new", "the container started after"),
        (pod(SUB_PATH, -100, restarted=6), history(STAMPED), "unknown", "the pod started before"),
        (
            pod(VARIABLE, -100, state="waiting"),
            history(STAMPED),
            "unknown",
            "the pod started before",
        ),
        (pod(VARIABLE, -50), history(owners=[(-100, "a"), (0, "b")]), "new", "started after"),
        (pod(ALL, -50), history(owners=[(-100, "a"), (0, "b")]), "unknown", "started before"),
        (pod(VARIABLE, -100), history(UNCHANGED), "new", "first seen"),
        (pod(VARIABLE, 100), history(owners=[]), "unknown", "nothing says when"),
        (pod(VARIABLE, 100), history(owners=[(0, "b")]), "unknown", "nothing says when"),
        (pod(ALL, 100), history(Evidence(changed={"gone": NOW})), "unknown", "nothing says when"),
        (pod(ALL, 100), history(Evidence(None, "6", NOW + 50)), "unknown", "nothing says when"),
        # Old.
        (pod(VARIABLE, -6), history(STAMPED), "old", "before the change"),
        (pod(VARIABLE, -5), history(STAMPED), "unknown", "started before"),
        (pod(SUB_PATH, -100), history(STAMPED), "old", "before the change"),
        (pod(o.init(VARIABLE), -100, state="terminated"), history(STAMPED), "old", "before"),
        (pod(o.env("db", "b"), -100), history(STAMPED), "unknown", "started before"),
        (pod(ALL, -100), history(Evidence(("a", "b"), changed={"*": NOW})), "old", "before"),
        (
            pod(VARIABLE, -100),
            history(Evidence(("a", "b"), changed={"*": NOW})),
            "unknown",
            "before",
        ),
        (pod(VARIABLE, -100), history(Evidence(None, changed={"*": NOW})), "unknown", "before"),
        (pod(FILE, -100), history(STAMPED), "unknown", "rereads its files cannot be seen"),
        # Copies.
        (
            pod(o.env(COPY, "a"), -100),
            history(**COPIED, immutable=True),
            "new",
            "copy with the live",
        ),
        (pod(o.env_from(COPY), 100), history(**COPIED), "old", "copy with other content"),
        (pod(o.env(COPY, "a"), 100), history(), "unknown", "cannot be read"),
        (pod(o.env(COPY, "a"), 2, stamp="s1"), history(STAMPED), "new", "stamped"),
        # What a node may hold.
        (pod(VARIABLE, 100, stamp="s1"), history(STAMPED, immutable=True), "unknown", "immutable"),
        (pod(VARIABLE, 100), history(replace(STAMPED, was_immutable=True)), "unknown", "immutable"),
        (pod(VARIABLE, 100), history(earlier_nodes={"node"}), "unknown", "recreated"),
        (pod(VARIABLE, 100), history(earlier_nodes={"other"}), "new", "started after"),
        (pod(VARIABLE, 100), History(DB, "you may not get it"), "unknown", "you may not get it"),
        # The worst of a container's ways of reading it.
        (pod(VARIABLE | SUB_PATH, -100, restarted=6), history(STAMPED), "unknown", "the pod"),
        (pod(VARIABLE | FILE, -100), history(STAMPED), "old", "before the change"),
    ],
)
def test_what_a_container_has(obj, known, has, evidence):
    (found,) = readers(obj, known)
    assert (found.answer.has, evidence in found.answer.evidence) == (has, True), found.answer
    assert bool(advice_on(found)) == (has != "new")


@pytest.mark.parametrize(
    ("obj", "now", "has"),
    [
        (pod(FILE, -100), 96, "new"),
        (pod(FILE, -100), 95, "unknown"),
        (pod(SUB_PATH, -100), 1000, "unknown"),
        (pod(FILE, -100, state="terminated"), 1000, "unknown"),
        (pod(FILE, -100, deletionTimestamp="2030-01-01T00:00:00Z"), 1000, "unknown"),
        (pod(TOGETHER, -100), 1000, "unknown"),
    ],
)
def test_watch_static_is_the_owners_word_that_files_are_read_again(obj, now, has):
    assert readers(obj, history(), now=now, watch="static")[0].answer.has == has


def test_a_key_narrows_the_readers_and_what_is_asked_of_them():
    known = history(owners=[(-100, "a"), (0, "b")])
    assert readers(pod(VARIABLE, -50), known, keys=["b"]) == []
    assert [readers(pod(ALL, -50), known, keys=[key])[0].answer.has for key in "ab"] == [
        "new",
        "unknown",
    ]


def test_a_pod_that_no_node_has_taken_will_start_on_the_live_content():
    waiting = pod(FILE, -100) | {"status": {"phase": "Pending"}, "spec": o.pod_spec(FILE)}
    assert [readers(waiting, history(), now=now)[0].answer.has for now in (5, 6)] == [
        "unknown",
        "new",
    ]


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_pod_that_has_ended_holds_nothing(phase):
    assert read_pod(pod(VARIABLE, -100) | {"status": {"phase": phase}}) is None


def test_a_pod_from_before_the_source_marks_its_node():
    assert [earlier_nodes([read_pod(pod(VARIABLE, t))], DB, NOW) for t in (-2, 0)] == [
        {"node"},
        set(),
    ]
