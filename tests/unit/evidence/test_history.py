"""A source's states, and the questions that its history answers. Times are seconds from NOW."""

import json
from dataclasses import replace
from itertools import groupby

import pytest

from restamp.evidence.history import (
    BEFORE,
    MOST_KEY_SETS,
    MOST_KEYS,
    History,
    has_key_set,
    state_of,
    with_key_sets,
    with_writers,
)
from restamp.evidence.merging import MOST_STATES, bounded
from restamp.evidence.stored import encode_history
from restamp.model.source import Source, SourceMeta
from restamp.model.writes import ManagerEntry
from restamp.stamp.record import Entry
from tests.support.pure import KEY, NOW
from tests.unit.evidence.examples import ABSENT, DB, GAP, OUTAGE, content, edits, history, state

A, B, AB = ("a",), ("b",), ("a", "b")


@pytest.mark.parametrize(
    ("first", "second", "keys", "key_sets", "is_equal"),
    [
        ("a1 b1", "a1 b1", None, (), True),
        ("a1 b1", "a1 b2", None, (), False),
        ("a1 b1", "a1 b2", A, (), True),
        ("a1 b1", "a1 b2", B, (), False),
        ("a1 b1", "a1 b2", AB, (), False),
        ("a1 b1 c1", "a1 b1 c2", AB, (), True),
        ("a1 b1", "a1", B, (), False),
        ("a1 b1", "a1", None, (), False),
        ("a1", "a2", B, (), True),
        # An absent source gives a container what an empty one does.
        (ABSENT, ABSENT, None, (), True),
        (ABSENT, "", None, (), True),
        (ABSENT, "", None, (A, AB), True),
        (ABSENT, "a1", None, (), False),
        (ABSENT, "a1", A, (), False),
        (ABSENT, "a1", B, (), True),
        (GAP, GAP, None, (), None),
        (GAP, "a1", A, (), None),
        (GAP, ABSENT, None, (), None),
        # Past 64 keys, only the whole and the sets that are read have digests.
        ("a1 many", "a1 many", A, (), True),
        ("a1 many", "a2 many", None, (), False),
        ("a1 many", "a2 many", A, (), None),
        ("a1 many", "a2 many", A, (A,), False),
        ("a1 c1 many", "a1 c2 many", AB, (), None),
        ("a1 c1 many", "a1 c2 many", AB, (AB,), True),
        ("a1 b1 many", "a1 b2 many", AB, (AB,), False),
        ("a1 many", "a2 many", B, (B,), True),
        ("a1 many", "a1", A, (A,), True),
        ("a1 many", ABSENT, None, (), False),
        ("a1 many", ABSENT, A, (), None),
        # A subPath can name what no key can.
        ("a1", "a2", ("*",), (("*",),), True),
        ("a1", "a2", ("",), (("",),), True),
        ("a1 b1 c1", "a2 b1 c1", ("a", "b", "c"), (("a,b", "c"),), False),
    ],
)
def test_equals(first, second, keys, key_sets, is_equal):
    one, other = state(first, key_sets=key_sets), state(second, key_sets=key_sets)
    assert (one.equals(other, keys), other.equals(one, keys)) == (is_equal, is_equal)


def test_the_time_before_the_history_equals_nothing():
    assert [BEFORE.equals(other, None) for other in (BEFORE, state("a1"))] == [None, None]


def test_a_key_that_is_read_and_lacking_is_not_among_the_keys():
    found = state("a1", key_sets=(B, AB))
    assert (found.key_names(), found.lacks("a"), found.lacks("b")) == (["a"], False, True)


def test_a_large_source_gets_the_digest_that_a_record_has_once_its_keys_are_read():
    large = state("a1 b1 many")
    assert (has_key_set(large, AB), large.digest(AB), large.lacks("c")) == (False, None, False)
    large = with_key_sets(large, DB, content("a1 b1 many"), KEY, [AB, ("c",)])
    assert (has_key_set(large, AB), large.lacks("c")) == (True, True)
    assert large.digest(AB) == KEY.digest(DB, content("a1 b1"), AB)


@pytest.mark.parametrize(
    ("writes", "states", "version"),
    [
        ({0: "a1"}, "content:-:0", "1"),
        ({0: "a1", 5: "a1"}, "content:-:0", "2"),
        ({0: "a1", 5: "a2", 9: "a1"}, "content:-:0 content:5:5 content:9:9", "3"),
        ({0: "a1", 5: "a1 immutable"}, "content:-:0 content:5:5", "2"),
        ({0: "a1", 5: ABSENT, 7: ABSENT}, "content:-:0 absent:5:5", ""),
        ({0: "a1", 5: ABSENT, 9: "a1"}, "content:-:0 absent:5:5 content:9:9", "3"),
        # What follows a gap may have begun at any time in it.
        ({0: "a1", 5: GAP, 7: OUTAGE, 9: "a1"}, "content:-:0 gap:5:5 content:5:9", "4"),
        # The clock steps back.
        ({0: "a1", 5: "a2", 3: "a3"}, "content:-:0 content:5:5 content:5:5", "3"),
    ],
)
def test_then(writes, states, version):
    first, *rest = (found := history(writes)).states
    told = (f"{s.kind}:{s.earliest - NOW if s.earliest else '-'}:{s.since - NOW}" for s in rest)
    assert (first, " ".join(told), found.version) == (BEFORE, states, version)


def test_the_same_content_under_another_uid_is_a_new_state():
    assert len(history({0: "a1"}).then(state("a1", uid="other")).states) == 3


def test_an_outage_keeps_only_the_writes_in_it():
    found = history({0: "a1", 50: OUTAGE}, owners=[(49, "a"), (50, "b")])
    assert found.live.writes == {"b": NOW + 50}


@pytest.mark.parametrize(
    ("oldest", "keys", "is_equal", "was_absent"),
    [
        (("a1 b1", "a1 b2"), A, True, False),
        (("a1 b1", "a1 b2"), B, None, False),
        (("a1 b1", "a1 b2"), None, None, False),
        (("a0 b1", "a0 b2"), A, False, False),
        (("a0 b1", "a0 b2"), None, False, False),
        (("a1 b1", "a1 b2"), ("c",), True, False),
        (("a1 b1", "b1"), A, None, False),
        (("a1 b1", GAP), A, None, False),
        ((GAP, "a1 b1"), A, None, False),
        ((GAP, ABSENT), A, None, True),
        (("a1 b1", ABSENT), A, True, True),
        ((ABSENT, "a1 b1", "a1 b2"), A, True, True),
    ],
)
def test_old_states_merge_into_what_they_shared(oldest, keys, is_equal, was_absent):
    found = history(dict(enumerate(oldest)) | edits(100, MOST_STATES - 2))
    merged = found.states[1]
    assert (len(found.states), merged.kind, merged.since) == (MOST_STATES, "content", NOW)
    assert (merged.equals(found.live, keys), merged.was_absent) == (is_equal, was_absent)


@pytest.mark.parametrize(
    ("read", "values_of_a"),
    [
        ((A,), ["a0", "a1", "a0"]),
        ((A, B), ["a0", "a1", "a0"]),
        # For a reader of both keys, or of all, each edit counts the same.
        ((AB,), [None, "a0"]),
        ((), [None, "a0"]),
    ],
)
def test_edits_of_one_key_leave_the_changes_of_another_that_is_read(read, values_of_a):
    often = {100 + n: f"a0 b{n}" for n in range(1, 40)}
    found = history({0: "a0 b0", 10: "a1 b0", 20: "a0 b0"} | often, key_sets=read)
    names = {state(words).digest(A): words for words in ("a0", "a1")}
    assert [
        name for name, _ in groupby(names.get(s.digest(A)) for s in found.states[1:])
    ] == values_of_a
    assert len(found.states) == MOST_STATES
    assert [s.since - NOW for s in found.states[-6:]] == list(often)[-6:]


def test_a_merged_state_remembers_that_the_source_was_immutable():
    assert history({0: "a1 immutable", 1: ABSENT} | edits(100, 20)).states[1].is_immutable


@pytest.mark.parametrize(
    ("start", "end", "places"),
    [(-9, -1, [0, 1]), (1, 9, [1]), (10, 10, [1, 2]), (21, 22, [3, 4]), (31, 99, [4])],
)
def test_between(start, end, places):
    found = history({0: "a1", 10: "a2", 20: GAP, 30: "a3"})
    assert found.between(NOW + start, NOW + end) == places


@pytest.mark.parametrize(
    ("found", "keys", "time"),
    [
        (history({0: "a1"}), None, None),
        (history({0: "a1 b1", 10: "a2 b1", 20: "a2 b2"}), None, 20),
        (history({0: "a1 b1", 10: "a2 b1", 20: "a2 b2"}), A, 10),
        (history({0: "a1 b1", 10: "a2 b1"}), B, None),
        (history({0: "a1 b1", 10: "a1"}), B, 10),
        (history({0: "a1", 10: "a2", 20: "a1"}), A, 20),
        (history({0: ABSENT, 10: "a1"}), A, 10),
        (history({0: "a1", 10: GAP, 20: "a1"}), A, None),
        (history({0: "a1", 10: "a2", 20: GAP, 30: "a2"}), A, 10),
        (history({0: "a1", 10: OUTAGE, 90: "a2"}), A, 90),
        # managedFields date a change that was seen late, and no other.
        (history({0: "a1", 10: OUTAGE, 90: "a2"}, [(40, "a")]), A, 40),
        (history({0: "a1", 10: OUTAGE, 90: "a2"}, [(5, "a")]), A, 90),
        (history({0: "a1", 90: "a2"}, [(40, "a")]), A, 90),
        (history(edits(0, 30)), A, None),
    ],
)
def test_last_change(found, keys, time):
    change = found.last_change(keys)
    assert (change and change.time - NOW) == time


TWO_EDITS = history({0: "a1 b1", 10: "a2 b1", 20: "a2 b2"}, [(20, "ab")])
LARGE = {0: "a1 b1 many", 10: "a1 b2 many"}


@pytest.mark.parametrize(
    ("found", "time", "keys", "has_changed"),
    [
        (TWO_EDITS, 15, "", True),
        (TWO_EDITS, 15, "a", False),
        (TWO_EDITS, 15, "ab", False),
        (TWO_EDITS, 10.9, "ab", True),
        (TWO_EDITS, 21, "", False),
        (history({0: "a1 b1", 10: "a1 b2"}, [(10, "ab")]), 5, "a", False),
        # Before the history began, there are only managedFields.
        (history({0: "a1"}, [(-10, "a")]), -20, "a", True),
        (history({0: "a1"}, [(-10, "a")]), -5, "a", False),
        (history({0: "a1"}), -20, "a", False),
        # An edit of another key must not pass for one of this key where its digest is not kept.
        (history(LARGE), 5, "a", False),
        (history(LARGE, key_sets=[B]), 5, "b", True),
        (history({0: "a0 b1", 10: "a1 b1"} | edits(100, 6)), 50, "a", False),
        (history({0: "a1 b1", 10: GAP} | edits(100, 6)), 50, "a", False),
    ],
)
def test_has_changed_after(found, time, keys, has_changed):
    assert found.has_changed_after(NOW + time, list(keys)) is has_changed


def written(*writes):
    """A history in which each write is by one manager, who then owns every key."""
    found = History(DB)
    for time, (words, manager) in enumerate(writes):
        owners = [ManagerEntry(manager, NOW + 10 * time, frozenset(content(words)))]
        new = with_writers(state(words)._replace(since=NOW + 10 * time), found, owners)
        found = replace(found.then(new), managers=owners)
    return found


WRITTEN = written(("a1 b1 c1", "x"), ("a2 b1 c1", "helm"), ("a2 b2", "flux"))


@pytest.mark.parametrize(
    ("found", "recorded", "scope", "added", "rolled", "changed"),
    [
        (WRITTEN, "a1 b1 c1", None, "", "a2 b2", {"a": "helm", "b": "flux", "c": ""}),
        (WRITTEN, "a2 b1 c1", None, "", "a2 b2", {"b": "flux", "c": ""}),
        (WRITTEN, "a1", A, "", "a2 b2", {"a": "helm", "b": "flux", "c": ""}),
        (WRITTEN, "a9", None, "", "a2 b2", None),
        # The history has yet to see the new version, and a record's digest tells of no key.
        (WRITTEN, "a2 b1 c1", None, "", "a2 b3 c1", None),
        # What was written after the rollout is not its cause.
        (WRITTEN, "a1 b1 c1", None, "", "a2 b1 c1", {"a": "helm"}),
        (written(("a1", "x"), ("a2", "y"), ("a1 b1", "z")), "a1", None, "", "a1 b1", {"b": "z"}),
        (written(("a1", "x"), ("a1 b1", "y")), "a1", A, "b", "a1 b1", {"b": "y"}),
        (written(("a1 many", "x"), ("a2 many", "y")), "a1 many", None, "", "a2 many", None),
    ],
)
def test_changed_keys(found, recorded, scope, added, rolled, changed):
    old = Entry(KEY.digest(DB, content(recorded), scope), scope)
    new = Entry(KEY.digest(DB, content(rolled), None))
    assert found.changed_keys(old, new, list(added)) == changed


def stored_size(contents, key_sets):
    found = History(DB)
    for time, data in enumerate(contents):
        owners = [ManagerEntry("m" * 128, NOW + time, frozenset(data))]
        new = state_of(DB, Source(SourceMeta(str(time)), data), KEY, key_sets)
        new = with_writers(new._replace(since=NOW + time), found, owners)
        found = bounded(found.then(new), key_sets)
    return len(json.dumps(encode_history(found)))


SETS = [("key-0", f"key-{i + 1}") for i in range(MOST_KEY_SETS)]


@pytest.mark.no_cover
@pytest.mark.parametrize(
    ("contents", "key_sets", "most"),
    [
        (({f"key-{k}": b"%d" % i for k in range(64_000)} for i in range(2)), SETS, 3_500),
        (({"a": b"%d" % i, "b": b""} for i in range(1000)), (), 3_800),
        (({f"key-{i}": b""} for i in range(1000)), (), 5_500),
        # The worst: every write replaces as many keys as are kept, with the longest names.
        (({f"{i}-{k:0250}": b"" for k in range(MOST_KEYS)} for i in range(20)), SETS, 640_000),
    ],
    ids=["64,000 keys", "1,000 changes", "1,000 renamed keys", "worst"],
)
def test_a_stored_history_is_bounded(contents, key_sets, most):
    assert stored_size(contents, key_sets) < most
