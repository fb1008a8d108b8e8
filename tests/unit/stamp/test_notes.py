"""Golden notes, which keep the fields of later releases and may be lost."""

import copy
import json

import jsonpatch
import pytest

from restamp.stamp.notes import decode_notes, encode_notes
from tests.support import objects as o
from tests.support.pure import admit

NOTES = (
    '{"namespace":"shop","key":"0a1b2c3d","stamp":"0a","sources":{"Secret/db":{"digest":["00","a"],'
    '"lapsed":1700000000.5,"awaited":1700000001.0,"version":"7",'
    '"seen":1700000002.0,"stamped":"8","changed":{"a":1700000001.0},"immutable":true,"recreated":true,'
    '"pending":["9",1700000003.0]'
    '},"Secret/shared/ca":{"digest":"absent"}},"from_stable":true,"owes_stamp":true,'
    '"pin_is_whole":true,"observed":true,"spared":2,'
    '"trial":{"began":1700000004.5,"rollout":3,"sources":{"Secret/db":"0a1b"},"bake":300.0,'
    '"was_unfit":true,"by_stage":true,"is_good":true,"crash":"Error"},"future":{"a":null}}'
)


def test_golden_notes_are_read():
    notes = decode_notes(NOTES, "0a")
    db = notes.sources["Secret/db"]
    assert (db.digest, db.lapsed, db.awaited, db.version) == (
        ("00", "a"),
        1700000000.5,
        1700000001,
        "7",
    )
    assert all(
        (db.immutable, db.recreated, notes.from_stable, notes.owes_stamp, notes.pin_is_whole)
    )
    assert (db.seen, db.stamped, notes.observed, notes.spared) == (1700000002, "8", True, 2)


def test_golden_notes_lose_only_what_the_history_has_taken_over():
    kept = encode_notes(decode_notes(NOTES, "0a"))
    dropped = ('"changed":{"a":1700000001.0},', ',"pending":["9",1700000003.0]')
    assert kept == NOTES.replace(dropped[0], "").replace(dropped[1], "")


def test_a_rollout_keeps_what_a_later_release_noted():
    web = o.workload("web", o.env("db", "a"))
    created = jsonpatch.apply_patch(web, admit(None, web, {"db": {"a": "1"}}).patch)
    notes = json.loads(o.annotations_of(created)[o.NOTES])
    assert notes == {
        "namespace": "shop",
        "key": "1368d39a",
        "stamp": "76eb61ae6e75aa98f726",
        "sources": {
            "Secret/db": {
                "digest": json.loads(o.record_of(created))["sources"]["Secret/db"],
                "seen": 1700000000,
                "stamped": "1",
            }
        },
    }
    notes["future"] = 1
    created["metadata"]["annotations"][o.NOTES] = json.dumps(notes)
    touch = admit(created, created, {"db": {"a": "2"}}, "restamp-roll")
    after = json.loads(o.annotations_of(jsonpatch.apply_patch(created, touch.patch))[o.NOTES])
    assert after["future"] == 1


@pytest.mark.parametrize(
    "notes", [None, "", "[", '{"sources":7}', '{"sources":{"Secret/../x":{}}}']
)
def test_losing_the_notes_rolls_nothing(notes):
    web = o.workload("web", o.env("db", "a"))
    created = jsonpatch.apply_patch(web, admit(None, web, {"db": {"a": "1"}}).patch)
    damaged = copy.deepcopy(created)
    damaged["metadata"]["annotations"][o.NOTES] = notes
    touch = admit(damaged, damaged, {"db": {"a": "1"}}, "restamp-roll")
    after = jsonpatch.apply_patch(damaged, touch.patch)
    assert (after["spec"], o.record_of(after)) == (created["spec"], o.record_of(created))
