"""The revision that a failed rollout goes back to, and the content that is then refused."""

from dataclasses import replace

import pytest

from restamp.features.snapshots.rollback import track_revisions
from restamp.stamp.compare import compare
from restamp.stamp.record import BY_FAILURE, BY_UNDO, Record, Rollout
from restamp.stamp.state import Replacement, Seen, Verification, WorkloadState
from tests.support.pure import KEY, NOW, observation_of, observed, secret_id

DB, TLS = secret_id("db"), secret_id("tls")
COPIES = '{"Secret/db":"db-restamp-absent"}'
LAST = Rollout(1, NOW, "Secret/db")
HEALTHY = Seen(stamp="previous", copies=COPIES, was_complete=True)
UNFINISHED = replace(HEALTHY, was_complete=False)
ROLLED = Replacement(NOW, (DB,), True, HEALTHY, Record())
BAKING = Verification(NOW - 9, bake=60)

WEB = observation_of().workload
FOUND, _ = observed(WEB, {"db": {"a": "1"}})
DIFF = compare(WEB, Record(), FOUND.selection, FOUND.watched, KEY)
FAILED = DIFF.sources_hash()


def tracked(found, last=LAST, copies=COPIES, pinned=None, **state):
    record = Record(KEY.id, DIFF.for_new_pods(), rollout=last, pinned=pinned)
    state = WorkloadState(last_good_revision="earlier", **state)
    observation = observation_of(record=record, replacement=found, state=state, diff=DIFF)
    return track_revisions(observation._replace(workload=replace(WEB, copies=copies)), NOW).state


@pytest.mark.parametrize(
    ("state", "revision"),
    [
        (tracked(ROLLED), "previous"),
        (tracked(None), "earlier"),
        (tracked(ROLLED._replace(before=None)), "earlier"),
        # The previous revision has not proved good.
        (tracked(ROLLED._replace(before=UNFINISHED)), "earlier"),
        (tracked(ROLLED, verification=BAKING), "earlier"),
        (tracked(ROLLED, verification=replace(BAKING, is_good=True)), "previous"),
        # It had, before it was gone back to.
        (
            tracked(ROLLED._replace(before=UNFINISHED, earlier=Record(pinned=BY_FAILURE))),
            "previous",
        ),
        (tracked(ROLLED._replace(before=UNFINISHED, earlier=Record(pinned=BY_UNDO))), "earlier"),
        # A chart has moved its checksum after restamp's rollout.
        (tracked(ROLLED._replace(is_rollout=False)), "earlier"),
        # More than config has changed.
        (tracked(ROLLED, replace(LAST, superseded=True)), None),
        # No copy would undo the change.
        (tracked(ROLLED._replace(changed=(DB, TLS))), None),
        (tracked(ROLLED._replace(before=replace(HEALTHY, copies=None))), None),
        (tracked(ROLLED, copies=None), None),
    ],
)
def test_the_revision_to_go_back_to(state, revision):
    assert state.last_good_revision == revision


WENT_BACK = ROLLED._replace(changed=(), is_rollout=False)


@pytest.mark.parametrize(
    ("found", "pinned", "known", "rejected"),
    [
        (WENT_BACK, BY_FAILURE, (), (FAILED,)),
        (WENT_BACK._replace(before=None), BY_FAILURE, (), (FAILED,)),
        (WENT_BACK, BY_FAILURE, (FAILED, "a"), ("a", FAILED)),
        (WENT_BACK, BY_FAILURE, (*"abcde",), (*"bcde", FAILED)),
        (WENT_BACK, BY_UNDO, (), ()),
        (ROLLED, None, ("a",), ("a",)),
        (None, BY_FAILURE, (), ()),
    ],
)
def test_what_a_rollback_has_rejected(found, pinned, known, rejected):
    assert tracked(found, pinned=pinned, rejected=known).rejected == rejected
