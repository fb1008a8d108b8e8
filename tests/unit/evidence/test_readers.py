"""Who reads a source, and what they are told. Times are seconds from the change of its key `a`."""

from dataclasses import replace

import pytest

from restamp.cli.common.pod_views import advice_on
from restamp.evidence.history import History
from restamp.evidence.readers import is_among, readers_in, uses_by_source, uses_of_watched
from restamp.model.options import NamespaceOptions
from restamp.model.pod import read_pod
from restamp.model.workload import read_workload
from restamp.stamp.record import Record
from restamp.stamp.stored import encode_record
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, NOW, kind_named
from tests.unit.evidence.examples import (
    ABSENT,
    CHANGED,
    COPY,
    DB,
    GAP,
    edits,
    history,
    pod,
    stamp,
    state,
)

VARIABLE, ALL, FILE = o.env("db", "a"), o.env_from("db"), o.volume("db")
SUB_PATH = o.volume("db", mounts=[{"subPath": "a"}])
ADOPTED = history({500: "a2 b1"}, [(0, "ab")])
COPIED = replace(CHANGED, copies={COPY: state("a2 b0")})
RECREATED = history({-900: "a1 immutable", -9: ABSENT, 0: "a2"}, nodes=frozenset({"node"}))


def workload(fragment=ALL, keys=None, stamped="2", **settings):
    """Its stamp `s1` was made on version 2, just after the change."""
    entries, versions = {DB: stamp("a2 b1", 2, 1, keys).entry}, {DB: stamped} if stamped else {}
    record = Record(KEY.id, entries, replaced=NOW + 1, versions=versions)
    stored = {o.RECORD: encode_record(record, "shop", "s1", KEY)}
    obj = o.workload("web", fragment, annotations=stored | o.ours(**settings))
    o.template_of(obj)["metadata"]["annotations"] = {o.STAMP: "s1"}
    return read_workload(kind_named("Deployment"), "shop", obj, INSTALL)


WEB = workload()


def readers(obj, known=CHANGED, keys=(), owner=WEB):
    found = readers_in(
        read_pod(obj), owner, NamespaceOptions(), {DB: known}, {DB: keys}, NOW + 1000
    )
    return list(found)


@pytest.mark.parametrize(
    ("obj", "known", "has", "evidence"),
    [
        (pod(VARIABLE, 2, stamp="s1"), CHANGED, "new", "stamped with the live content"),
        (pod(VARIABLE, 2, stamp="s0"), CHANGED, "unknown", "too close to the change at 2023"),
        (pod(VARIABLE, -100, stamp="s1"), CHANGED, "old", "before the change at 2023"),
        (pod(VARIABLE, 6), CHANGED, "new", "had the live content when the container started"),
        (pod(VARIABLE, 6, state="waiting"), CHANGED, "new", "will start on the live content"),
        (pod(VARIABLE, -100, state="waiting"), CHANGED, "unknown", "may yet start on old"),
        (pod(SUB_PATH, -100), CHANGED, "old", "before the change"),
        (pod(FILE, -100), CHANGED, "old", "before the change"),
        (pod(VARIABLE, -100), ADOPTED, "unknown", "the container started before the last write"),
        (pod(FILE, -100, 6, 5), ADOPTED, "unknown", "the pod started before the last write"),
        (pod(VARIABLE, 100), ADOPTED, "unknown", "before restamp kept a history"),
        (pod(ALL, 50), history({0: "a1", 9: GAP, 99: "a1"}), "unknown", "went by unread"),
        (pod(ALL, -50), history({0: "a1", 99: "a2"}), "unknown", "may have started before"),
        (pod(ALL, 15), history(edits(0, 30)), "unknown", "changed too often"),
        (pod(ALL, 50), history({0: ABSENT, 99: "a1"}), "unknown", "no state that it can have"),
        (pod(o.env(COPY, "a"), -100), COPIED, "new", "copy with the live"),
        (pod(o.env_from(COPY), 100), COPIED, "old", "copy with other content"),
        (pod(o.env(COPY, "a"), 100), CHANGED, "unknown", "cannot be read"),
        (pod(VARIABLE, 100, stamp="s1"), RECREATED, "unknown", "immutable"),
        (pod(ALL, 100), History(DB, unknown_because="you may not"), "unknown", "you may not"),
    ],
)
def test_each_answer_has_its_evidence_and_advice(obj, known, has, evidence):
    (found,) = readers(obj, known)
    assert (found.answer.has, evidence in found.answer.evidence) == (has, True), found.answer
    assert bool(advice_on(found)) == (has != "new")


@pytest.mark.parametrize(
    "owner", [None, workload(stamped=None), replace(WEB, stamp_blocker="it updates in place")]
)
def test_a_stamp_needs_a_record_of_what_it_was_made_on(owner):
    assert readers(pod(VARIABLE, 2, stamp="s1"), owner=owner)[0].answer.has == "unknown"


def test_watch_static_is_the_owners_word_that_files_are_read_again():
    (found,) = readers(pod(FILE, -100), owner=workload(watch="static"))
    assert found.answer[:2] == ("new", "it rereads its files, which the kubelet has refreshed")
    assert "restamp.dev/watch: static" in advice_on(readers(pod(FILE, -100, stamp="s1"))[0])


@pytest.mark.parametrize(
    ("fragment", "owner", "keys", "found"),
    [
        (VARIABLE, WEB, "b", ""),
        (VARIABLE, WEB, "ab", "app:old"),
        (ALL, WEB, "a", "app:old"),
        (ALL, WEB, "b", "app:new"),
        (o.init(VARIABLE) | o.env("db", "b"), None, "", "init:old app:new"),
        (o.env_from("other"), None, "", ""),
        # A pod of an earlier template, which did not read it.
        ({}, WEB, "", ""),
        # The workload only names it in a list.
        (o.init({}), workload({}), "", "init:old app:old"),
        ({}, workload({}), "b", "app:new"),
        ({}, workload({}, ("b",)), "", "app:new"),
        ({}, workload({}, ("b",)), "a", ""),
    ],
)
def test_who_reads_the_keys_in_question(fragment, owner, keys, found):
    told = readers(pod(fragment, -100), keys=list(keys), owner=owner)
    assert [f"{each.container}:{each.answer.has}" for each in told] == found.split()


@pytest.mark.parametrize(
    ("keys", "forms"), [(("a",), ["env"]), (("b",), ["listed"]), (None, ["env", "listed"])]
)
def test_watched_keys_that_the_pod_does_not_name_count_as_listed(keys, forms):
    read = read_pod(pod(VARIABLE, 0))
    (uses,) = uses_of_watched(read, DB, uses_by_source(read)[DB], keys, None)
    assert [use.reference.form for use in uses] == forms


EDITED_AGAIN = history({-9000: "a1 b1", 0: "a2 b1", 500: "a3 b1"})


@pytest.mark.parametrize(
    ("obj", "known", "owner", "is_worth_it"),
    [
        (pod(ALL, 9, stamp="s1"), EDITED_AGAIN, WEB, True),
        (pod(ALL, 9, stamp="s0"), EDITED_AGAIN, WEB, False),
        (pod(ALL, 9, stamp="s1"), EDITED_AGAIN, None, False),
        (pod(ALL, 9, stamp="s1", deletionTimestamp="2030"), EDITED_AGAIN, WEB, False),
        (pod(ALL, 9, stamp="s1"), CHANGED, WEB, False),
        (pod(ALL, 9, stamp="s1"), RECREATED, WEB, False),
    ],
)
def test_whether_a_rollout_would_help(obj, known, owner, is_worth_it):
    assert readers(obj, known, owner=owner)[0].is_worth_a_roll is is_worth_it


def test_a_reader_goes_by_its_pod_its_owner_or_its_workload():
    controller = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": "web-a",
        "controller": True,
    }
    owned = pod(ALL, 0, ownerReferences=[controller])
    found = [*readers(owned), *readers(owned, owner=None), *readers(pod(ALL, 0), owner=None)]
    names = ["deployment/web", "replicaset/web-a", "pod/web-1"]
    assert [each.consumer for each in found] == names
    assert [is_among(found[0], [name]) for name in (*names, "pod/web")] == [True] * 3 + [False]


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_pod_that_has_ended_holds_nothing(phase):
    assert read_pod(pod(VARIABLE, -100) | {"status": {"phase": phase}}) is None
