"""What is remembered of a source while it is not watched. Times are seconds from NOW."""

import pytest

from restamp.evidence.lapses import SHORT_GAP, lapses_end, next_lapses
from restamp.model.options import SourceOptions
from restamp.model.source import Source, SourceMeta
from restamp.selection.sources import SourceChoice, SourceUsage
from restamp.stamp.compare import WatchedSource, compare
from restamp.stamp.record import Entry, Record
from restamp.stamp.state import Lapse, Replacement, Seen, WorkloadState
from tests.support.pure import KEY, NOW, observation_of, secret_id
from tests.unit.evidence.examples import DB, GAP, content, history

FAR = secret_id(("shared", "db"))
IGNORED = SourceChoice(None, "", is_unwatched=True)
UNMARKED = IGNORED._replace(lacks_mark=True)
EXCLUDED = SourceChoice(None, "")
WATCHED = SourceChoice(SourceUsage(None), "")
BY_A = SourceChoice(SourceUsage(("a",)), "")
SEARCH = {"reloader.stakater.com/search": "true"}
MARKED = SourceMeta("2", SourceOptions.parse({"reloader.stakater.com/match": "true"}))
OLD = KEY.digest(DB, content("a1 b1"), None)
NEW_PODS = Replacement(NOW, (), False, Seen(), Record())


def lapse_of(choice, known=None, source=DB, live="a2 b1", past=None, **more):
    state = WorkloadState(lapses={source.seen_from("shop"): known} if known else None)
    look = observation_of(SEARCH, state=state, choices={source: choice}, **more)
    found = live and Source(MARKED, content(live))
    watched = {source: WatchedSource(choice.usage, found)} if choice.usage else {}
    diff = compare(look.workload, look.record, look.selection, watched, KEY)
    return next_lapses(look._replace(diff=diff), diff, lambda _: past, NOW).get(source)


def recorded(source=DB, key_id=KEY.id):
    return Record(key_id, {source: Entry("00", ("a",))}, {source: ("a*",)})


def since(time):
    return Lapse(OLD, since=NOW + time)


@pytest.mark.parametrize(
    ("found", "lapse"),
    [
        (lapse_of(IGNORED), None),
        (lapse_of(UNMARKED), Lapse()),
        (lapse_of(IGNORED, record=recorded()), Lapse(("00", "a"), ("a*",), NOW)),
        (lapse_of(IGNORED, record=recorded(key_id="another")), None),
        (lapse_of(WATCHED, since(-9), record=recorded(key_id="another")), None),
        # The workload itself has dropped it.
        (lapse_of(EXCLUDED, since(-9), record=recorded()), None),
        # What the pods have goes before what the record has taken since.
        (lapse_of(IGNORED, Lapse(OLD), record=recorded()), since(0)),
        (lapse_of(IGNORED, since(1 - SHORT_GAP)), since(1 - SHORT_GAP)),
        (lapse_of(IGNORED, since(-SHORT_GAP)), None),
        (lapse_of(UNMARKED, since(-SHORT_GAP)), Lapse()),
        (lapse_of(IGNORED, since(-9), replacement=NEW_PODS), None),
        # One of another namespace may come back at any time.
        (lapse_of(IGNORED, None, FAR, record=recorded(FAR)), Lapse(("00", "a"), ("a*",), NOW)),
        (lapse_of(IGNORED, since(-9000), FAR, replacement=NEW_PODS), since(-9000)),
    ],
)
def test_while_a_source_is_not_watched(found, lapse):
    assert found == lapse


CAME_WITH_MARK = history({-90: "a1 b1", 0: "a2 b1"})


@pytest.mark.parametrize(
    ("found", "lapse"),
    [
        (lapse_of(WATCHED, past=CAME_WITH_MARK), None),
        (lapse_of(WATCHED, since(-9)), Lapse(OLD)),
        (lapse_of(WATCHED, since(-9), live="a1 b1", record=recorded()), None),
        (lapse_of(WATCHED, since(-9), live=None, record=recorded()), None),
        # The record lacks it, so the cache may lag.
        (lapse_of(WATCHED, since(-9), live="a1 b1"), since(-9)),
        (lapse_of(WATCHED, since(-9), replacement=NEW_PODS), None),
        (lapse_of(WATCHED, Lapse(OLD), FAR), Lapse(OLD)),
        (lapse_of(WATCHED, Lapse(OLD), FAR, replacement=NEW_PODS, record=recorded(FAR)), None),
        (lapse_of(WATCHED, Lapse(OLD), FAR, replacement=NEW_PODS), Lapse(OLD)),
        # It only lacked its mark, so no change counts but one in the write that brought that.
        (lapse_of(WATCHED, Lapse(), past=CAME_WITH_MARK), Lapse("other")),
        (lapse_of(WATCHED, Lapse("other")), Lapse("other")),
        (lapse_of(WATCHED, Lapse()), None),
        (lapse_of(WATCHED, Lapse(), past=history({-90: "a2 b1", 0: "a2 b1"})), None),
        (lapse_of(WATCHED, Lapse(), past=history({-90: GAP, 0: "a2 b1"})), None),
        (lapse_of(BY_A, Lapse(), past=history({-90: "a2 b0", 0: "a2 b1"})), None),
    ],
)
def test_once_it_is_watched_again(found, lapse):
    assert found == lapse


@pytest.mark.parametrize(
    ("lapses", "end"),
    [({}, None), ({FAR: since(0)}, None), ({DB: since(-9), FAR: since(-90)}, NOW - 9 + SHORT_GAP)],
)
def test_when_the_first_is_to_be_forgotten(lapses, end):
    assert lapses_end(lapses, DB.namespace) == end
