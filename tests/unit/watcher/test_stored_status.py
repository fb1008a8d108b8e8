"""The golden WorkloadStatus. The next release's leader and commands go on from it."""

import json
from dataclasses import fields, replace

import pytest

from restamp.model.conditions import Condition
from restamp.model.kind import Phase
from restamp.stamp.causes import ChangedKeys, ConfigRollout
from restamp.stamp.compare import State
from restamp.stamp.state import ClassState, Flaps, Lapse, Seen, Verification, WorkloadState
from restamp.watcher.explanation import Explanation, SourceReport
from restamp.watcher.status import WorkloadStatus
from restamp.watcher.stored_status import About, Basis, StoredStatus, decode_status, encode_status
from tests.support.pure import NOW, secret_id
from tests.unit.stamp.goldens import STATUS

DB = secret_id("db")
STATE = WorkloadState(
    Seen("{}", "0a", "{}", NOW + 2.5, Phase.DONE, True, True, ("Secret/tls",), ("1a", "1b")),
    rollouts=(
        ConfigRollout(3, NOW, "Secret/db", {"Secret/db": ChangedKeys((("a", "helm"),), 2)}, "jane"),
    ),
    rollbacks=(NOW - 1000,),
    flaps=Flaps(NOW, (NOW - 10,), 2),
    from_stable=True,
    lapses={"Secret/tls": Lapse(("00", "a"), ("a*",), NOW + 1.5), "Secret/unmarked": Lapse()},
    due=("Secret/tls",),
    recreated=("Secret/db",),
    verification=Verification(
        NOW + 2.5, {"Secret/db": "0a1b"}, 300.0, True, True, True, True, "Error"
    ),
    stuck_until=7.5,
    last_good_revision="09",
    last_good_copies="0e",
    rejected=("0b",),
    owed_job="0a",
    spared=2,
    classes={"vault": ClassState(1.5, 2.5, "0c", True, 3, {"1c": ("web-0",)})},
)
STORED = StoredStatus(
    About("Deployment", "web", "u", 4),
    WorkloadStatus.HELD,
    "Secret/db changed; held",
    revision="0d",
    settings="0e",
    phase="done",
    key="1368d39a",
    home="restamp-system",
    sources=(Basis(DB, "8", NOW + 0.5, "0f"),),
    changed=("Secret/db",),
    since="2023-11-14T22:13:20Z",
    until="2023-11-14T22:14:20Z",
    reasons=(Condition("Held", "held", NOW + 60.0, (DB,), is_stopped=True),),
    explanation=Explanation(
        sources=[SourceReport(*DB, True, "selected", keys=["a"], state=State.CHANGED)],
        notices=["a notice"],
    ),
    state=STATE,
)


def test_golden_status():
    assert decode_status(json.loads(STATUS)) == STORED
    assert json.loads(encode_status(STORED)) == json.loads(STATUS)


@pytest.mark.parametrize(
    "part",
    [
        STORED,
        STATE,
        STATE.seen,
        STATE.rollouts[0],
        STATE.flaps,
        STATE.lapses["Secret/tls"],
        STATE.verification,
        STATE.classes["vault"],
    ],
    ids=lambda part: type(part).__name__,
)
def test_the_golden_has_every_field(part):
    assert [f.name for f in fields(part) if getattr(part, f.name) in (f.default, {})] == []


@pytest.mark.parametrize(
    ("golden", "other", "found"),
    [
        ('"spared":2', '"spared":2,"later":1', STORED),
        ('"home":', '"conditions":[{}],"home":', STORED),
        ('"spared":2,', "", replace(STORED, state=replace(STATE, spared=0))),
        # The API server writes a whole number without its point.
        ("300.0", "300", STORED),
        ('"revision":"0d",', "", None),
        ('"status":"held"', '"status":"later"', None),
        ("1700000002.5", "1e99", None),
        ('"recreated":["Secret/db"]', '"recreated":["db"]', None),
        ('"pending":["Secret/tls"]', '"pending":["tls"]', None),
        ('{"Secret/db":"0a1b"}', '{"db":"0a1b"}', None),
        ('"Secret/unmarked"', '"Secret/../x"', None),
    ],
)
def test_what_is_read_of_another_status(golden, other, found):
    assert decode_status(json.loads(STATUS.replace(golden, other))) == found
