"""The writes that a gap keeps of the versions that were read back. Times are seconds from NOW."""

import pytest

from restamp.evidence.gaps import Gap, with_gap
from restamp.evidence.history import StateKind
from restamp.model.source import Source, SourceMeta
from tests.support.pure import KEY, NOW
from tests.unit.evidence.examples import content, history, managers

ENDED, ANY, CREATION = 100, "", "*"


def version(number, words, *owners, uid="u", created=-50):
    meta = SourceMeta(str(number), uid=uid, created=NOW + created, managers=managers(*owners))
    return Source(meta._replace(immutable="immutable" in words), content(words))


def after(*versions):
    """The history knew `a1 b1` at version 1. The versions are those read, oldest first."""
    gap = Gap(NOW, NOW + ENDED, versions[-1], versions[-1])
    for earlier in reversed(versions[:-1]):
        gap.step_back(earlier)
    return with_gap(history({-50: "a1 b1"}), gap, KEY)


KNOWN = version(1, "a1 b1", (-50, "ab"))
WRITES = {
    "a label": ([KNOWN, version(2, "a1 b1", (10, "ab"))], None),
    "a label, once compacted": ([version(2, "a1 b1", (10, "ab"))], [(10, "ab")]),
    "an undated write, once compacted": ([version(2, "a1 b1", (-50, "ab"))], []),
    "other content at the known version": ([version(1, "a2 b1"), version(2, "a2 b1")], []),
    "one of its manager's keys": ([KNOWN, version(2, "a2 b1", (10, "ab"))], [(10, "a")]),
    "a reversal": (
        [KNOWN, version(2, "a2 b1", (10, "ab")), version(3, "a1 b1", (20, "ab"))],
        [(20, "a")],
    ),
    "a removal": ([KNOWN, version(2, "a1", (-50, "a"))], [(ENDED, "b")]),
    "a removal before an edit": (
        [KNOWN, version(2, "a1", (-50, "a")), version(3, "a2", (20, "a"))],
        [(20, "b"), (20, "a")],
    ),
    "an edit that moves no time": ([KNOWN, version(2, "a2 b1", (-50, "ab"))], [(ENDED, "a")]),
    "a deletion": ([KNOWN, None], [(ENDED, ANY)]),
    "a recreation": (
        [KNOWN, None, version(3, "a1 b1", uid="v", created=30)],
        [(30, ANY), (30, CREATION)],
    ),
    "more than are kept": (
        [
            KNOWN,
            *(
                version(i + 2, f"a1 b1 {'c1 d1 e1 f1 g1'[: 3 * i + 2]}", (i, "cdefg"))
                for i in range(5)
            ),
        ],
        [(1, "cd"), (2, "e"), (3, "f"), (4, "g")],
    ),
}


@pytest.mark.parametrize(("versions", "writes"), WRITES.values(), ids=WRITES)
def test_the_writes_of_a_gap(versions, writes):
    live = after(*versions).live
    found = [(write.time - NOW, "".join(sorted(write.keys))) for write in live.writes]
    assert (found if live.kind is StateKind.GAP else None) == writes


@pytest.mark.parametrize(
    ("gone", "is_held"), [("a2 immutable", True), ("a3 immutable", False), ("a2", False)]
)
def test_a_node_may_hold_an_immutable_source_with_other_content(gone, is_held):
    found = after(KNOWN, None, version(3, gone, uid="v"), None, version(5, "a3", uid="w"))
    assert found.holds_unseen == is_held
