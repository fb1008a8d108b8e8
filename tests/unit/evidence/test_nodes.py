"""Which nodes may hold an earlier, immutable source. Times are seconds from NOW."""

from dataclasses import replace

import pytest

from restamp.evidence.nodes import is_recreated, was_there, with_cached_nodes, with_nodes
from restamp.evidence.rule import EVERY_NODE
from restamp.model.pod import read_pod
from restamp.model.source import SourceMeta
from restamp.stamp.compare import Compared, State
from restamp.stamp.record import AWAITED, Entry
from tests.support import objects as o
from tests.support.pure import KEY, NOW
from tests.unit.evidence.examples import (
    ABSENT,
    COPY,
    DB,
    GAP,
    content,
    history,
    pod,
    state,
    unscheduled,
)

A = o.env("db", "a")
FROZEN = {-900: "a1 immutable"}


@pytest.mark.parametrize(
    ("earlier", "words", "uid", "pods_before"),
    [
        (FROZEN, ABSENT, "", 5),
        (FROZEN, "a2", "other", 5),
        (FROZEN | {-9: GAP}, "a2 immutable", "other", 5),
        (FROZEN, "a1 immutable", "u", None),
        (FROZEN, GAP, "", None),
        ({-900: "a1"}, ABSENT, "", None),
        ({-900: "a1"}, "a1 immutable", "u", None),
        ({-900: ABSENT}, "a1 immutable", "u", None),
        ({-900: ABSENT, -9: GAP}, "a1 immutable", "other", 5),
        ({-900: "a1", -9: GAP}, "a2 immutable", "other", 5),
        ({-900: "a1", -9: GAP}, "a1 immutable", "u", None),
        # The history begins, with a source that was created at -50.
        ({}, "a1", "u", -51),
        ({}, "a1 immutable", "u", 0),
        ({}, ABSENT, "", None),
    ],
)
def test_when_nodes_come_into_doubt(earlier, words, uid, pods_before):
    before = history(earlier)
    after = before.then(state(words, uid=uid)._replace(earliest=NOW, since=NOW))
    found = with_cached_nodes(before, after, NOW - 50).pods_before
    assert (found and found - NOW) == pods_before


@pytest.mark.parametrize(
    ("writes", "obj", "is_marked"),
    [
        ({0: "a1"}, pod(A, -2), True),
        ({0: "a1"}, pod(A, 0), False),
        # It only waited for the source to be created.
        ({0: "a1"}, pod(A, -50, started=2), False),
        ({0: "a1"}, pod(A, -50, state="waiting"), False),
        # It may have run before.
        ({0: "a1"}, pod(A, -50, started=20, ended=19), True),
        (FROZEN, pod(A, -50, started=2), True),
        (FROZEN, pod(A, -50, state="waiting"), True),
        (FROZEN, pod(A, 0), False),
        (FROZEN, unscheduled(A, -50), False),
        (FROZEN, pod(o.env(COPY, "a"), -50), False),
    ],
)
def test_a_pod_from_before_the_source_marks_its_node(writes, obj, is_marked):
    found = with_nodes(history(writes, pods_before=NOW - 1), [read_pod(obj)])
    assert (found.nodes, found.pods_before) == ({"node"} if is_marked else set(), None)


def test_a_node_is_cleared_once_no_pod_there_names_the_source():
    known = history(FROZEN, nodes=frozenset({"kept", "left"}))
    pods = [read_pod(pod(A, 500, node=node)) for node in ("kept", "fresh")]
    assert with_nodes(known, pods).nodes == {"kept"}


def test_past_a_thousand_nodes_all_are_in_doubt_until_they_can_be_named():
    old, new = read_pod(pod(A, -50)), read_pod(pod(A, 500))
    pods = [old._replace(node=str(i)) for i in range(1001)]
    known = with_nodes(replace(history(FROZEN), pods_before=NOW), pods)
    assert known.nodes == with_nodes(known, pods).nodes == {EVERY_NODE}
    assert with_nodes(known, [new._replace(node="7")]).nodes == {"7"}


def compared(recorded, live="a2 b1", keys=None):
    old, new = (
        Entry(words if words in (ABSENT, AWAITED) else KEY.digest(DB, content(words), keys), keys)
        for words in (recorded, live)
    )
    return Compared(State.SAME if old == new else State.CHANGED, old, new, differs=old != new)


PENDING, TAKEN = compared("a1 b1"), compared("a2 b1")
RECREATED = history({-900: "a1 b1 immutable", -9: ABSENT, 0: "a2 b1"})
ON_A_NODE = replace(RECREATED, nodes=frozenset({"node"}))
BEGUN_AGAIN = history({0: "a2 b1"}, nodes=frozenset({"node"}), holds_unseen=None)
ALIKE = history({-900: "a2 b1 immutable", -9: ABSENT, 0: "a2 b1"}, nodes=frozenset({"node"}))


@pytest.mark.parametrize(
    ("found", "is_immutable", "known", "was", "is_so"),
    [
        (PENDING, False, RECREATED, False, True),
        (PENDING, False, history({-900: "a1 b1", -9: ABSENT, 0: "a2 b1"}), False, False),
        # It was edited, and only then made immutable.
        (PENDING, True, history({-900: "a1 b1", 0: "a2 b1 immutable"}), False, False),
        # Nothing shows what it was when it was recorded.
        (PENDING, True, history({0: "a2 b1 immutable"}), False, True),
        (PENDING, True, None, False, True),
        (PENDING, False, None, False, False),
        (compared(ABSENT), True, None, False, False),
        (compared(AWAITED), True, None, False, False),
        # Once the record has the new content, it lasts while a node may hold the old.
        (TAKEN, False, ON_A_NODE, False, True),
        (TAKEN, False, replace(RECREATED, pods_before=NOW), False, True),
        (TAKEN, False, RECREATED, True, False),
        (compared("a1 b1", keys=("b",)), False, ON_A_NODE, False, False),
        (TAKEN, False, BEGUN_AGAIN, True, True),
        (TAKEN, False, BEGUN_AGAIN, False, False),
        (TAKEN, False, replace(BEGUN_AGAIN, holds_unseen=True), False, True),
        # It was only deleted for a moment, unless another came and went unseen.
        (TAKEN, False, ALIKE, True, False),
        (TAKEN, False, replace(ALIKE, holds_unseen=None), False, True),
        (PENDING._replace(was_immutable=True), False, None, False, True),
        (TAKEN, False, None, True, True),
        (TAKEN, True, None, False, False),
    ],
)
def test_whether_new_pods_may_get_an_earlier_source(found, is_immutable, known, was, is_so):
    live = SourceMeta("3", uid=known.live.uid if known else "u", immutable=is_immutable)
    assert is_recreated(found, live, known, was) == is_so


@pytest.mark.parametrize(
    ("started", "behind", "is_marked"),
    [(-1, None, True), (0, None, False), (0, 60, True), (1, 60, False), (1, -5, True)],
)
def test_a_pod_that_is_seen_late_may_have_been_there(started, behind, is_marked):
    found, late = history(FROZEN | {0: ABSENT, 0.5: "a2"}), read_pod(pod(A, started))
    assert was_there(found, late, behind and NOW + behind) == is_marked
