"""What one container has of one source. Times are seconds from the change of its key `a`."""

from dataclasses import replace

import pytest

from restamp.evidence.history import History
from restamp.evidence.readers import uses_by_source, uses_of_watched
from restamp.evidence.rule import EVERY_NODE, Use, judge
from restamp.model.pod import read_pod
from tests.support import objects as o
from tests.support.pure import NOW
from tests.unit.evidence.examples import (
    ABSENT,
    CHANGED,
    COPY,
    DB,
    GAP,
    OUTAGE,
    edits,
    history,
    pod,
    stamp,
    state,
    unscheduled,
)

A, B, ALL, FILE = o.env("db", "a"), o.env("db", "b"), o.env_from("db"), o.volume("db")
OPTIONAL = o.env("db", "a", optional=True)
SUB_PATH = o.volume("db", mounts=[{"subPath": "a"}])
ITEMS = [{"key": key, "path": key} for key in "ab"]
CREDENTIAL = {
    "volumes": [{"name": "v", "csi": {"nodePublishSecretRef": {"name": "db"}}}],
    "volumeMounts": [{"name": "v", "mountPath": "/v"}],
}

REVERTED = history({-9000: "a1", -100: "a2", 0: "a1"})
RECREATED = history({-9000: "a1", -100: ABSENT, 0: "a2"})
KEY_IS_BACK = history({-9000: "a1 b1", -100: "b1", 0: "a2 b1"})
UNREAD = history({-9000: "a1", -100: GAP, 0: "a1"})
ADOPTED = history({0: "a2 b1"})


def answer(obj, known, made_on=None, rereads=False, now=1000):
    read = read_pod(obj)
    uses = [Use(read, c, r, r.keys, rereads, made_on) for c, r in uses_by_source(read)[DB]]
    return judge(uses, known, NOW + now)


@pytest.mark.parametrize(
    ("obj", "known", "has"),
    [
        # The window has 5 s on each side, and a start time is rounded down.
        (pod(A, 6), CHANGED, "new"),
        (pod(A, 5), CHANGED, "unknown"),
        (pod(A, -6), CHANGED, "unknown"),
        (pod(A, -7), CHANGED, "old"),
        (pod(A, -20, started=8), CHANGED, "unknown"),
        # Only the keys that it reads count.
        (pod(B, -100), CHANGED, "new"),
        (pod(ALL, -100), CHANGED, "old"),
        (pod(ALL, -100), history({-9000: "a1 b1", 0: "a1"}), "old"),
        (pod(A, -100), history({-9000: "a1", 0: "a1"}), "new"),
        (pod(A, -200), REVERTED, "new"),
        (pod(A, -50), REVERTED, "old"),
        (pod(A, -200, started=-50, ended=-60), REVERTED, "old"),
        (pod(A, -100), history({-9000: "a1", -100: "a2", 0: "a3"}), "old"),
        # Variables are read again at each start, and volumes are not.
        (pod(A, -100, started=7, ended=6), CHANGED, "new"),
        (pod(ALL, -100, started=7, ended=6), CHANGED, "new"),
        (pod(A, -100, started=60, ended=5), CHANGED, "unknown"),
        *(
            row
            for mounted in (SUB_PATH, FILE, o.projected("db"), CREDENTIAL)
            for row in [
                (pod(mounted, 6), CHANGED, "new"),
                (pod(mounted, -100), CHANGED, "old"),
                (pod(mounted, -100, started=500, ended=499), CHANGED, "unknown"),
            ]
        ),
        (pod(o.init(A), -100, state="terminated"), CHANGED, "old"),
        # A waiting container may have been given its variables already.
        (pod(A, -100, state="waiting"), CHANGED, "unknown"),
        (pod(A, -100, ended=6, state="waiting"), CHANGED, "new"),
        # No container starts without what it requires.
        (pod(A, -50, started=1), RECREATED, "new"),
        (pod(A, -50, started=1), KEY_IS_BACK, "new"),
        (pod(A, -150, started=1), RECREATED, "unknown"),
        (pod(A, -50), RECREATED, "unknown"),
        (pod(OPTIONAL, -50, started=1), RECREATED, "unknown"),
        (pod(OPTIONAL, -50), RECREATED, "old"),
        (pod(OPTIONAL, -50), KEY_IS_BACK, "old"),
        (pod(OPTIONAL, 50), history({0: ABSENT}), "new"),
        (
            pod(o.env_from("db", optional=True), 50),
            history({0: ABSENT, 99: ""}, (), [("a",)]),
            "new",
        ),
        # States that are not known.
        (pod(A, -50), UNREAD, "unknown"),
        (pod(A, -200), UNREAD, "new"),
        (pod(A, 6), UNREAD, "new"),
        (pod(A, 50), history({0: "a1", 500: GAP}), "unknown"),
        (pod(A, -50), ADOPTED, "unknown"),
        (pod(A, 6), ADOPTED, "new"),
        (pod(A, 50), History(DB), "unknown"),
        (pod(A, 50), replace(CHANGED, unknown_because="you may not get it"), "unknown"),
        (pod(A, -50), history({-9000: "a1 many", 0: "a1 b1 many"}), "unknown"),
        (pod(A, -50), history({-9000: "a1 many", 0: "a1 b1 many"}, (), [("a",)]), "new"),
        # Merged states.
        (pod(A, 15), history(edits(0, 30)), "new"),
        (pod(B, 15), history(edits(0, 30)), "unknown"),
        (pod(ALL, 15), history(edits(0, 30) | {900: "a2"}), "old"),
        (pod(A, 15), history({-9: ABSENT} | edits(50, 30)), "new"),
        (pod(OPTIONAL, 15), history({-9: ABSENT} | edits(50, 30)), "unknown"),
        # The worst of a container's ways of reading it.
        (pod(A | SUB_PATH, -100, started=7, ended=6), CHANGED, "unknown"),
        (pod(B | FILE, -100), CHANGED, "old"),
    ],
)
def test_the_states_in_the_window_decide(obj, known, has):
    assert answer(obj, known).has == has


@pytest.mark.parametrize(
    ("written", "started", "is_older"), [(-10, -50, True), (-50, -50, False), (-900, -50, False)]
)
def test_managed_fields_show_only_that_a_pod_is_older(written, started, is_older):
    found = answer(pod(A, started), history({0: "a1 b1"}, [(written, "a"), (-1, "b")]))
    assert (found.has, found.is_older) == ("unknown", is_older)


ON_LIVE = stamp("a2 b1", 2, 1)
LATE = history({-9000: "a1 b1", -500: OUTAGE, 500: "a2 b1"}, [(0, "ab")])
GONE = {-9000: "a1", 0: ABSENT}


@pytest.mark.parametrize(
    ("obj", "known", "made_on", "has"),
    [
        (pod(A, 1, stamp="s1"), CHANGED, ON_LIVE, "new"),
        (pod(SUB_PATH, 1, stamp="s1"), CHANGED, ON_LIVE, "new"),
        (pod(ALL, 1, stamp="s1"), CHANGED, stamp("a2", 2, 1, ("a",)), "new"),
        (pod(A, 1, stamp="s0"), CHANGED, ON_LIVE, "unknown"),
        (pod(A, 1), CHANGED, ON_LIVE, "unknown"),
        # Only a label was written in between.
        (pod(A, 2, stamp="s1"), replace(CHANGED, version="9"), stamp("a2 b1", 5, 1), "new"),
        (pod(A, -50, stamp="s1"), ADOPTED, stamp("a2 b1", 1, -51), "new"),
        # It closes the window to earlier states alone.
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a1 b1", 1, -9), "unknown"),
        (pod(A, -50, stamp="s1"), REVERTED, stamp("a1", 1, -200), "old"),
        (pod(A, -50, stamp="s1"), UNREAD, stamp("a1", 1, -200), "unknown"),
        # Forged, or from another cluster.
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a9 b1", 2, 1), "unknown"),
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a2 b1", 1, 1), "unknown"),
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a2 b1", 3, 1), "unknown"),
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a2 b1", "x", 1), "unknown"),
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a2 b1", "9" * 5000, 1), "unknown"),
        (pod(A, 1, stamp="s1"), CHANGED, stamp("a2 b1", 2, -60), "unknown"),
        (pod(A, -50, stamp="s1"), ADOPTED, stamp("a2 b1", 777, -51), "unknown"),
        # Put on a running pod.
        (pod(A, -7, stamp="s1"), CHANGED, ON_LIVE, "old"),
        (pod(A, -50, stamp="s1"), history({9: "a2"}, [(0, "a")]), stamp("a2", 1, 1), "unknown"),
        (pod(A, -50, stamp="s1"), LATE, stamp("a2 b1", 3, 1), "unknown"),
        (pod(A, 1, stamp="s1"), LATE, stamp("a2 b1", 3, 1), "new"),
        # Made while the source was absent.
        (pod(OPTIONAL, 1, stamp="s1"), history(GONE), stamp(ABSENT, ABSENT, 1), "new"),
        (pod(OPTIONAL, 1, stamp="s1"), history(GONE), stamp("a1", ABSENT, 1), "unknown"),
        (
            pod(OPTIONAL, 2, stamp="s1"),
            history(GONE | {2: "a2", 4: ABSENT}),
            stamp(ABSENT, ABSENT, 1),
            "unknown",
        ),
        (pod(OPTIONAL, 1, stamp="s1"), history({900: ABSENT}), stamp(ABSENT, ABSENT, 1), "unknown"),
    ],
)
def test_a_stamp_closes_the_window_to_earlier_states(obj, known, made_on, has):
    assert answer(obj, known, made_on).has == has


TOGETHER = o.projected("db")
TOGETHER["volumes"][0]["projected"]["sources"].append({"configMap": {"name": "other"}})
WITH_ITEMS = o.volume("db", items=ITEMS)
TWO_MOUNTS = o.volume("db", items=ITEMS, mounts=[{"subPath": "b"}, {}])
LOST_B = history({-9000: "a1 b1", 0: "a2"})


@pytest.mark.parametrize(
    ("obj", "known", "now", "has", "until"),
    [
        (pod(FILE, -100), CHANGED, 96, "new", None),
        (pod(FILE, -100), CHANGED, 95, "unknown", 95),
        (pod(FILE, 6), CHANGED, 7, "new", None),
        (pod(WITH_ITEMS, -100), CHANGED, 96, "new", None),
        (pod(SUB_PATH, -100), CHANGED, 1000, "old", None),
        # It rereads, so it has not kept the content on which it started.
        (pod(FILE, -200), REVERTED, 10, "unknown", 95),
        # The kubelet may not be refreshing its files.
        (pod(FILE, -100, state="terminated"), CHANGED, 1000, "unknown", None),
        (pod(FILE, -100, ready=False), CHANGED, 1000, "unknown", None),
        (pod(FILE, -100, deletionTimestamp="2030-01-01T00:00:00Z"), CHANGED, 1000, "unknown", None),
        (pod(TOGETHER, -100), CHANGED, 1000, "unknown", None),
        (pod(WITH_ITEMS, -100), LOST_B, 1000, "unknown", None),
        (pod(WITH_ITEMS, -100), history({-900: "a1 b1 many", 0: "a2 many"}), 999, "unknown", None),
        (pod(FILE, -200), history({-9000: "a1", -100: ABSENT}), 1000, "unknown", None),
        # It has only lately been able to.
        (pod(FILE, -100, ready=990), CHANGED, 1000, "unknown", 1080),
        (pod(FILE, -200), RECREATED, 10, "unknown", 95),
        (pod(FILE, -200), RECREATED, 96, "new", None),
        (pod(WITH_ITEMS, -200), KEY_IS_BACK, 10, "unknown", 95),
    ],
)
def test_a_program_that_rereads_has_what_the_kubelet_last_gave_it(obj, known, now, has, until):
    found = answer(obj, known, rereads=True, now=now)
    assert (found.has, found.until and round(found.until - NOW)) == (has, until)


def test_a_volume_with_two_mounts_needs_its_items_for_both():
    read = read_pod(pod(TWO_MOUNTS, -100))
    container, whole = uses_by_source(read)[DB][1]
    use = Use(read, container, whole, ("a",), rereads_files=True)
    assert judge([use], LOST_B, NOW + 1000).has == "unknown"


@pytest.mark.parametrize("known", [CHANGED, ADOPTED])
def test_a_pod_that_no_node_has_taken_will_start_on_the_live_content(known):
    early, late = (answer(unscheduled(FILE, -100), known, now=now) for now in (5, 6))
    assert (early.has, round(early.until - NOW), late.has) == ("unknown", 5, "new")


@pytest.mark.parametrize(
    ("obj", "has"),
    [(pod({}, -100), "old"), (pod({}, 6), "new"), (pod({}, -100, started=7, ended=6), "new")],
)
def test_a_listed_source_is_taken_to_be_fetched_at_each_start(obj, has):
    (uses,) = uses_of_watched(read_pod(obj), DB, (), None, None)
    assert judge(uses, CHANGED, NOW + 1000).has == has


@pytest.mark.parametrize(
    ("obj", "copy", "has"),
    [
        (pod(o.env(COPY, "a"), -100), "a2 b0", "new"),
        (pod(o.env_from(COPY), 100), "a2 b0", "old"),
        (pod(o.env_from(COPY, optional=True), 100), ABSENT, "old"),
        (pod(o.env(COPY, "a"), 100), None, "unknown"),
        (pod(o.env(COPY, "a"), 1, stamp="s1"), "a1 b1", "old"),
    ],
)
def test_a_pod_on_a_copy_is_judged_by_the_copy(obj, copy, has):
    known = replace(CHANGED, copies={COPY: state(copy)} if copy else {}, nodes=frozenset({"node"}))
    assert answer(obj, known, ON_LIVE).has == has


FROZEN = {-9000: "a1 immutable", -100: ABSENT, 0: "a2"}
FROZEN_ALIKE, NODE = FROZEN | {0: "a1 immutable"}, frozenset({"node"})
FROZEN_AGAIN = FROZEN | {200: ABSENT, 300: "a1"}


@pytest.mark.parametrize(
    ("obj", "known", "has"),
    [
        (pod(A, 100), history(FROZEN, nodes=frozenset({"node"})), "unknown"),
        (pod(A, 100), history(FROZEN, nodes=frozenset({"other"})), "new"),
        (pod(A, 100), history(FROZEN, nodes=frozenset({EVERY_NODE})), "unknown"),
        (pod(A, 100), history(FROZEN, pods_before=NOW), "unknown"),
        (pod(A, 100), history(FROZEN), "new"),
        (unscheduled(A, 100), history(FROZEN, nodes=frozenset({"other"})), "unknown"),
        (unscheduled(A, 100), history(FROZEN), "new"),
        (pod(A, -200), history(FROZEN, nodes=frozenset({"node"})), "old"),
        # What its node holds is the live content once more.
        (pod(A, 100), history(FROZEN_AGAIN, nodes=frozenset({"node"})), "unknown"),
        (pod(A, 100), history(FROZEN_AGAIN), "old"),
        (pod(A, 100), history(FROZEN_ALIKE, nodes=NODE), "new"),
        # It started while the source was deleted, so on what its node had.
        (pod(A, -50), history(FROZEN_ALIKE, nodes=NODE), "new"),
        (pod(A, -50), history(FROZEN, nodes=NODE), "unknown"),
        (pod(A, 100), history(FROZEN_ALIKE, nodes=NODE, holds_unseen=None), "unknown"),
        (pod(A, 100), history(FROZEN_ALIKE, nodes=NODE, holds_unseen=True), "unknown"),
    ],
)
def test_a_node_may_serve_an_earlier_immutable_source(obj, known, has):
    assert answer(obj, known).has == has
