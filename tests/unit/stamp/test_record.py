"""Golden records. If one changes, an upgrade would roll workloads or lose their records."""

import jsonpatch
import pytest

from restamp.model.source import SourceId
from restamp.stamp.record import (
    Entry,
    NewerFormatError,
    Record,
    Rollout,
    decode_record,
    encode_record,
)
from tests.support import objects as o
from tests.support.pure import admit, secret_id

RECORD = (
    '{"v":1,"key":"0a1b2c3d","sources":{"ConfigMap/shared/ca":"absent",'
    '"Secret/db":["00112233445566778899","password","user"],"Secret/tls":"awaited"},'
    '"rollout":{"number":3,"time":1700000000,"cause":"Secret/db",'
    '"earlier":[1699999990],"flaps":2},"run":"abcdef",'
    '"fallback":"0a","pinned":"undo","listed":"0c","rejected":["0b"]}'
)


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
