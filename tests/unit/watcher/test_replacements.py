"""What the watcher makes of a record that has moved. Times are seconds from NOW."""

from dataclasses import replace

import pytest

from restamp.model.kind import DONE, ROLLING
from restamp.stamp.record import BY_FAILURE, BY_UNDO, Entry, Record, Rollout
from restamp.stamp.state import Flaps, Seen, Verification, WorkloadState
from restamp.stamp.stored import encode_record
from restamp.watcher.replacements import RECENT, with_replacement
from tests.support.pure import KEY, NOW, observation_of, secret_id

DB, TLS = secret_id("db"), secret_id("tls")


def record(replaced=None, changed=(), rollout=None, **more):
    entries = {DB: Entry("00"), TLS: Entry("11")}
    time = None if replaced is None else NOW + replaced
    return Record(KEY.id, entries, rollout=rollout, replaced=time, changed=changed, **more)


def rollout(number, time, cause="Secret/db", **more):
    return Rollout(number, NOW + time, cause, **more)


def seen(earlier, **more):
    return Seen(encode_record(earlier, "shop", None, KEY), replaced=earlier.replaced, **more)


def look(before, now, progress=DONE, **state):
    state = WorkloadState(before, **state)
    return with_replacement(observation_of(record=now, progress=progress, state=state), NOW)


CREATED = record(-900)
ROLLED = record(-50, (DB,), rollout(1, -50))
AGAIN = record(-9, (DB,), rollout(2, -9))
EDITED = record(-20, (), rollout(1, -50, superseded=True))
OLD = record(-RECENT - 1, (DB,), rollout(1, -RECENT - 1))


@pytest.mark.parametrize(
    ("observation", "found"),
    [
        (look(seen(CREATED), CREATED), None),
        (look(seen(ROLLED), ROLLED), None),
        (look(seen(CREATED), ROLLED), (-50, "db", True)),
        (look(seen(ROLLED), AGAIN), (-9, "db", True)),
        # Its author has changed the template.
        (look(seen(CREATED), record(-20)), (-20, "", False)),
        (look(seen(CREATED), record(-20, (TLS,))), (-20, "tls", False)),
        (look(seen(ROLLED), EDITED), (-20, "", False)),
        # Both came between two looks, so only the cause tells what the rollout was for.
        (look(seen(CREATED), EDITED), (-20, "db", True)),
        (look(seen(CREATED), record(None, (), rollout(1, -9, "Secret/*"))), (-9, "db tls", True)),
        (look(seen(CREATED, pending=("Secret/tls",)), ROLLED), (-50, "db tls", True)),
        # The stamp has moved in a write that missed the webhook.
        (look(seen(ROLLED), record(None, (), ROLLED.rollout)), None),
        # With nothing stored, a change counts unless its rollout is long over.
        (look(None, CREATED), None),
        (look(None, ROLLED), (-50, "db", True)),
        (look(None, ROLLED, verification=Verification(NOW - 50)), None),
        (look(None, OLD), None),
        (look(None, OLD, ROLLING), (-RECENT - 1, "db", True)),
        (look(None, replace(OLD, pinned=BY_FAILURE)), (-RECENT - 1, "db", True)),
    ],
)
def test_which_write_has_replaced_the_pods(observation, found):
    told = observation.replacement
    names = told and " ".join(source.name for source in told.changed)
    assert (told and (told.time - NOW, names, told.is_rollout)) == found
    assert told is None or told.before == observation.state.seen


@pytest.mark.parametrize(
    ("observation", "from_stable"),
    [
        (look(seen(CREATED, is_stable=True), ROLLED), True),
        (look(seen(CREATED), ROLLED), False),
        (look(seen(ROLLED), ROLLED, from_stable=True), True),
        (look(seen(ROLLED), AGAIN, from_stable=True), True),
        (look(seen(ROLLED), EDITED, from_stable=True), False),
        (look(seen(EDITED), AGAIN, from_stable=True), False),
        (look(None, ROLLED), False),
    ],
)
def test_whether_only_config_has_changed_since_it_was_stable(observation, from_stable):
    assert observation.state.from_stable == from_stable


@pytest.mark.parametrize(
    ("now", "flaps"),
    [(ROLLED, Flaps(NOW - 50)), (EDITED, Flaps(NOW - 50)), (AGAIN, Flaps(NOW - 9, (NOW - 50,)))],
)
def test_only_a_config_rollout_counts_for_the_flap_guard(now, flaps):
    assert look(seen(ROLLED), now, flaps=Flaps(NOW - 50)).state.flaps == flaps


@pytest.mark.parametrize(
    ("was", "pinned", "known", "rollbacks"),
    [
        (None, BY_FAILURE, (), (NOW - 20,)),
        (None, BY_FAILURE, (*range(10),), (*range(1, 10), NOW - 20)),
        (None, BY_UNDO, (), ()),
        (BY_FAILURE, BY_FAILURE, (1,), (1,)),
    ],
)
def test_the_last_rollbacks_after_a_failure_are_kept(was, pinned, known, rollbacks):
    found = look(seen(replace(ROLLED, pinned=was)), replace(EDITED, pinned=pinned), rollbacks=known)
    assert found.state.rollbacks == rollbacks


@pytest.mark.parametrize(
    ("last", "restored"),
    [(AGAIN, CREATED), (AGAIN, OLD), (AGAIN, ROLLED), (record(-20, (TLS,)), CREATED)],
)
def test_a_restore_ends_what_was_about_the_later_rollout(last, restored):
    later = {"verification": Verification(NOW - 9), "last_good_revision": "0a", "owed_job": "0b"}
    found = look(seen(last), restored, rejected=("0c",), **later)
    assert found.state == WorkloadState(seen(last), rejected=("0c",))
    assert found.replacement is None or found.replacement.before is None
