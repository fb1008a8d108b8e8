"""The writes that a gap keeps of the versions that were read back. Times are seconds from NOW."""

from itertools import pairwise

import pytest

from restamp.evidence.gaps import Gap, with_gap
from restamp.evidence.history import MOST_KEYS, StateKind
from restamp.model.source import Source, SourceMeta
from tests.support.pure import KEY, NOW
from tests.unit.evidence.examples import content, history, managers

ENDED, ANY, CREATION = 100, "*", "+"


def version(number, words, *owners, uid="u", created=-50):
    meta = SourceMeta(str(number), uid=uid, created=NOW + created, managers=managers(*owners))
    return Source(meta._replace(immutable="immutable" in words), content(words))


def stepped_back(versions):
    gap = Gap(NOW, NOW + ENDED, versions[-1], versions[-1])
    for earlier in reversed(versions[:-1]):
        gap.step_back(earlier)
    return gap


def replayed(versions):
    gap = Gap(NOW, NOW + ENDED, versions[-1], versions[0], is_replayed=True)
    for earlier, later in pairwise(versions):
        gap.step_on(earlier, later)
    return gap


def after(*versions, read=stepped_back):
    """The history knew `a1 b1` at version 1. The versions are those read, oldest first."""
    return with_gap(history({-50: "a1 b1"}), read(versions), KEY)


def writes_of(found):
    if found.live.kind is not StateKind.GAP:
        return None
    return {name: time - NOW for name, time in found.live.writes.items()}


KNOWN = version(1, "a1 b1", (-50, "ab"))
WRITES = {
    "a label": ([KNOWN, version(2, "a1 b1", (10, "ab"))], None),
    "an undated write, once compacted": ([version(2, "a1 b1", (-50, "ab"))], {}),
    "other content at the known version": ([version(1, "a2 b1"), version(2, "a2 b1")], {}),
    "one of its manager's keys": ([KNOWN, version(2, "a2 b1", (10, "ab"))], {"a": 10}),
    "a reversal": (
        [KNOWN, version(2, "a2 b1", (10, "ab")), version(3, "a1 b1", (20, "ab"))],
        {"a": 20},
    ),
    "a removal": ([KNOWN, version(2, "a1", (-50, "a"))], {"b": ENDED}),
    "a removal before an edit": (
        [KNOWN, version(2, "a1", (-50, "a")), version(3, "a2", (20, "a"))],
        {"a": 20, "b": 20},
    ),
    "an edit that moves no time": ([KNOWN, version(2, "a2 b1", (-50, "ab"))], {"a": ENDED}),
    "a deletion": ([KNOWN, None], {ANY: ENDED}),
    "a recreation": (
        [KNOWN, None, version(3, "a1 b1", uid="v", created=30)],
        {ANY: 30, CREATION: 30},
    ),
    "one key after another": (
        [
            KNOWN,
            *(
                version(i + 2, f"a1 b1 {'c1 d1 e1 f1 g1'[: 3 * i + 2]}", (i, "cdefg"))
                for i in range(5)
            ),
        ],
        {"c": 0, "d": 1, "e": 2, "f": 3, "g": 4},
    ),
}


@pytest.mark.parametrize("read", [stepped_back, replayed])
@pytest.mark.parametrize(("versions", "writes"), WRITES.values(), ids=WRITES)
def test_the_writes_of_a_gap(versions, writes, read):
    assert writes_of(after(*versions, read=read)) == writes


@pytest.mark.parametrize(
    ("words", "read", "writes"),
    [
        ("a1 b1", stepped_back, {"a": 10, "b": 10}),
        ("a1 b1", replayed, {}),
        ("a2 b1", replayed, {"a": 10}),
    ],
)
def test_once_compacted_only_a_watch_shows_that_a_write_was_the_first(words, read, writes):
    assert writes_of(after(version(2, words, (10, "ab")), read=read)) == writes


def test_past_the_keys_that_a_state_keeps_the_earliest_count_as_any_key():
    many = version(2, "a1 b1 many", (10, [f"k{i}" for i in range(65)]))
    found = writes_of(after(KNOWN, many, version(3, "a2 b1 many", (20, "a"))))
    assert (len(found), found[ANY], found["a"]) == (1 + MOST_KEYS, 10, 20)


@pytest.mark.parametrize(
    ("gone", "is_held"), [("a2 immutable", True), ("a3 immutable", False), ("a2", False)]
)
def test_a_node_may_hold_an_immutable_source_with_other_content(gone, is_held):
    found = after(KNOWN, None, version(3, gone, uid="v"), None, version(5, "a3", uid="w"))
    assert found.holds_unseen == is_held
