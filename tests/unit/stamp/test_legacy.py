"""What releases 0.1 and 0.2 stored. If it were read otherwise, an upgrade would roll workloads."""

import json
from dataclasses import replace

import jsonpatch
import pytest

from restamp.model.source import SourceId
from restamp.stamp.causes import ConfigRollout
from restamp.stamp.legacy import read_legacy
from restamp.stamp.record import Entry, Record, Rollout
from restamp.stamp.state import Flaps, Lapse, Verification, WorkloadState
from restamp.stamp.stored import load_record
from tests.support import objects as o
from tests.support.pure import NOW, admit, secret_id
from tests.unit.stamp.goldens import NOTES, RECORD_1, RECORD_2

DB = secret_id("db")
# What the record says by itself.
RECORD = Record(
    "0a1b2c3d",
    {
        DB: Entry("00112233445566778899", ("password", "user")),
        secret_id("tls"): Entry("awaited"),
        SourceId("ConfigMap", "shared", "ca"): Entry("absent"),
    },
    rollout=Rollout(3, NOW, "Secret/db"),
    pinned="undo",
    listed="0c",
)
STATE = WorkloadState(
    rollouts=(ConfigRollout(3, NOW, "Secret/db"),),
    flaps=Flaps(NOW, (NOW - 10,), 2),
    last_good_revision="0a",
    rejected=("0b",),
    owed_job="abcdef",
)
# What the notes add under any key and stamp.
VERIFIED = Verification(
    NOW + 4.5,
    {"Secret/db": "0a1b"},
    300,
    was_unfit=True,
    by_stage=True,
    is_good=True,
    crash="Error",
)
LASTING = replace(STATE, recreated=("Secret/db",), spared=2, verification=VERIFIED)
# And under their own.
WHOLE_RECORD = replace(
    RECORD,
    replaced=NOW + 2,
    versions={DB: "awaited"},
    unread={DB: "7"},
    owes_stamp=True,
    pin_is_whole=True,
)
WHOLE_STATE = replace(LASTING, from_stable=True, lapses={"Secret/shared/ca": Lapse("absent")})
DAMAGED_NOTES = [None, "", "[", '{"sources":7}', '{"sources":{"Secret/../x":{}}}']


@pytest.mark.parametrize(
    ("notes", "stamp", "record", "state"),
    [
        (NOTES, "0a", WHOLE_RECORD, WHOLE_STATE),
        (NOTES, "0b", RECORD, LASTING),
        (NOTES, None, RECORD, LASTING),
        (NOTES.replace("0a1b2c3d", "ffffffff"), "0a", RECORD, LASTING),
        *((notes, "0a", RECORD, STATE) for notes in DAMAGED_NOTES),
        (NOTES.replace("1700000002.0", "1e99"), "0a", RECORD, STATE),
        (NOTES.replace('{"Secret/db":"0a1b"}', '{"db":"0a1b"}'), "0a", RECORD, STATE),
    ],
    ids=range(11),
)
def test_the_golden_record_and_notes_are_read(notes, stamp, record, state):
    assert read_legacy("shop", RECORD_1, notes, stamp) == (record, state)
    assert load_record("shop", RECORD_1, notes, stamp) == record


@pytest.mark.parametrize(
    ("golden", "other", "in_record", "in_state"),
    [
        ('"awaited":1700000001.0,', "", {"versions": {DB: "8"}}, {}),
        ('"version":"7"', '"key_list":["a*"]', {"unread": {}, "key_lists": {DB: ("a*",)}}, {}),
        # The write that last replaced the pods began the verification.
        (
            "1700000004.5",
            "1700000002.0",
            {"changed": (DB,)},
            {"verification": replace(VERIFIED, began=NOW + 2)},
        ),
        ('"rollout":3', '"rollout":2', {}, {"verification": None}),
        (
            '"Secret/shared/ca":{',
            '"Secret/old":{"lapsed":5.0,"key_list":["a*"],',
            {},
            {"lapses": {"Secret/old": Lapse("absent", ("a*",), 5)}},
        ),
        # It only lacked a mark.
        ("Secret/shared/ca", "Secret/old", {}, {"lapses": None}),
    ],
)
def test_other_notes(golden, other, in_record, in_state):
    assert read_legacy("shop", RECORD_1, NOTES.replace(golden, other), "0a") == (
        replace(WHOLE_RECORD, **in_record),
        replace(WHOLE_STATE, **in_state),
    )


def test_what_was_saved_in_another_namespace_is_no_record():
    assert read_legacy("other", RECORD_1, NOTES, "0a") is None
    assert load_record("other", RECORD_1, NOTES, "0a") == Record()


@pytest.mark.parametrize("record", [None, "", RECORD_2, '{"v":3}'])
def test_notes_count_only_beside_a_record_of_their_time(record):
    assert read_legacy("shop", record, NOTES, "0a") is None


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"v":1', '"v":true'),
        ('Secret/db":', 'Secret/../db":'),
        ('"password"', "7"),
        ('"password"', '"\\ud800"'),
        ("1700000000", "1e99"),
        ('"abcdef"', '"../x"'),
        ('"absent"', "[" * 5000),
    ],
    ids=lambda text: text[:16],
)
def test_a_damaged_record_is_no_record(right, wrong):
    damaged = RECORD_1.replace(right, wrong)
    assert read_legacy("shop", damaged, NOTES, "0a") is None
    assert load_record("shop", damaged, NOTES, "0a") == Record()


# As release 0.2 left a workload after its first config rollout.
STAMP = "e793ce2ba32fa6eb3b7e"
ROLLED = (
    '{"v":1,"key":"1368d39a","sources":{"Secret/db":["a8ce188c6e5286f8070d","a"]},'
    '"rollout":{"number":1,"time":1700000000,"cause":"Secret/db"}}'
)
ITS_NOTES = (
    f'{{"namespace":"shop","key":"1368d39a","stamp":"{STAMP}","sources":{{"Secret/db":'
    '{"digest":["a8ce188c6e5286f8070d","a"],"seen":1700000000.0,"stamped":"1"}}}'
)


@pytest.mark.parametrize("notes", [ITS_NOTES, *DAMAGED_NOTES])
@pytest.mark.parametrize(("value", "rollouts"), [("2", 1), ("3", 2)])
def test_with_or_without_the_notes_only_a_change_rolls(notes, value, rollouts):
    web = o.workload("web", o.env("db", "a"), annotations={o.RECORD: ROLLED, o.NOTES: notes})
    o.template_of(web)["metadata"]["annotations"] = {o.STAMP: STAMP}
    after = jsonpatch.apply_patch(web, admit(web, web, {"db": {"a": value}}, "restamp-roll").patch)
    record, is_same = json.loads(o.record_of(after)), rollouts == 1
    assert (after["spec"] == web["spec"]) == is_same
    assert (record["sources"] == json.loads(ROLLED)["sources"]) == is_same
    assert (record["v"], record["rollout"]["number"]) == (2, rollouts)
    assert o.annotations_of(after).get(o.NOTES) is None
