"""Golden values. If one changes, an upgrade would roll workloads or lose their records."""

import copy
import hashlib
import hmac
import json

import jsonpatch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restamp.model.source import SourceId, fingerprints
from restamp.stamp.copies import copy_name, decode_copies, encode_copies
from restamp.stamp.notes import decode_notes, encode_notes
from restamp.stamp.record import (
    Entry,
    NewerFormatError,
    Record,
    Rollout,
    decode_record,
    encode_record,
)
from tests.support import objects as o
from tests.support.pure import KEY, admit, secret_content, secret_id

RECORD = (
    '{"v":1,"key":"0a1b2c3d","sources":{"ConfigMap/shared/ca":"absent",'
    '"Secret/db":["00112233445566778899","password","user"],"Secret/tls":"awaited"},'
    '"rollout":{"number":3,"time":1700000000,"cause":"Secret/db",'
    '"earlier":[1699999990],"flaps":2},"run":"abcdef",'
    '"fallback":"0a","pinned":"undo","listed":"0c","rejected":["0b"]}'
)


def test_the_digest_is_as_documented():
    parts = [b"digest", b"Secret", b"shop", b"db", b"a", hashlib.sha256(b"s1").digest()]
    message = b"".join(len(part).to_bytes(4, "big") + part for part in parts)
    expected = hmac.new(bytes(range(32)), message, "sha256").hexdigest()[:20]
    assert KEY.digest(secret_id("db"), secret_content({"a": "1", "b": "2"}), ("a",)) == expected


def test_golden_digests():
    content = fingerprints("ConfigMap", {"data": {"a": "é"}, "binaryData": {"b": "/wA="}})
    assert KEY.id == "1368d39a"
    assert KEY.digest(SourceId("ConfigMap", "shop", "c"), content, None) == "5a064a0f91c9e25325eb"


def test_golden_stamps_and_records():
    web = o.workload("web", o.env("db", "a"))
    created = jsonpatch.apply_patch(web, admit(None, web, {"db": {"a": "1"}}).patch)
    touch = admit(created, created, {"db": {"a": "2"}}, "restamp-roll")
    rolled = jsonpatch.apply_patch(created, touch.patch)
    assert (o.stamp_of(created), o.stamp_of(rolled)) == (
        "76eb61ae6e75aa98f726",
        "e793ce2ba32fa6eb3b7e",
    )
    assert o.record_of(rolled) == (
        '{"v":1,"key":"1368d39a","sources":{"Secret/db":["a8ce188c6e5286f8070d","a"]},'
        '"rollout":{"number":1,"time":1700000000,"cause":"Secret/db"}}'
    )


def test_golden_copies():
    copies = {
        secret_id("db"): copy_name(secret_id("db"), secret_content({"a": "1"}), KEY),
        secret_id("late"): "",
    }
    encoded = '{"Secret/db":"db-restamp-29935b4432b1ba83a434","Secret/late":""}'
    assert (encode_copies(copies), decode_copies(encoded, "shop")) == (encoded, copies)


def test_golden_record():
    record = Record(
        "0a1b2c3d",
        {
            secret_id("db"): Entry("00112233445566778899", ("password", "user")),
            secret_id("tls"): Entry("awaited"),
            SourceId("ConfigMap", "shared", "ca"): Entry("absent"),
        },
        Rollout(3, 1_700_000_000, "Secret/db", (1_699_999_990,), 2),
        "abcdef",
        "0a",
        "undo",
        "0c",
        ("0b",),
    )
    assert decode_record(RECORD, "shop") == record
    assert encode_record(record, "shop") == RECORD


NOTES = (
    '{"namespace":"shop","key":"0a1b2c3d","stamp":"0a","sources":{"Secret/db":{"digest":["00","a"],'
    '"lapsed":1700000000.5,"awaited":1700000001.0,"version":"7",'
    '"seen":1700000002.0,"stamped":"8","changed":{"a":1700000001.0},"immutable":true,"recreated":true,'
    '"pending":["9",1700000003.0],'
    '"later":[1]},"Secret/shared/ca":{"digest":"absent"}},"from_stable":true,"owes_stamp":true,'
    '"pin_is_whole":true,"observed":true,"spared":2,'
    '"trial":{"began":1700000004.5,"rollout":3,"sources":{"Secret/db":"0a1b"},"bake":300.0,'
    '"was_unfit":true,"by_stage":true,"is_good":true,"crash":"Error"},"future":{"a":null}}'
)


def test_golden_notes_keep_the_fields_of_later_releases():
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
    assert (db.pending, notes.observed, notes.spared) == (("9", 1700000003), True, 2)
    assert encode_notes(notes) == NOTES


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
    notes["future"] = notes["sources"]["Secret/db"]["future"] = 1
    created["metadata"]["annotations"][o.NOTES] = json.dumps(notes)
    touch = admit(created, created, {"db": {"a": "2"}}, "restamp-roll")
    after = json.loads(o.annotations_of(jsonpatch.apply_patch(created, touch.patch))[o.NOTES])
    assert (after["future"], after["sources"]["Secret/db"]["future"]) == (1, 1)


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


def test_a_newer_record_is_recognised_whatever_else_it_holds():
    with pytest.raises(NewerFormatError):
        decode_record('{"v":2}', "shop")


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
)
def test_a_damaged_record_is_no_record(right, wrong):
    assert decode_record(RECORD.replace(right, wrong), "shop") == Record()


_DATA = st.dictionaries(st.text("a=;", min_size=1, max_size=3), st.text("a=;", max_size=3))


@given(_DATA, _DATA)
def test_different_content_has_different_digests(first, second):
    digests = [KEY.digest(secret_id("db"), secret_content(d), None) for d in (first, second)]
    assert (digests[0] == digests[1]) == (first == second)
