"""Golden records. If one changes, an upgrade would roll workloads or lose their records."""

import json
from dataclasses import replace

import jsonpatch
import pytest

from restamp.model.source import SourceId
from restamp.stamp.digest import Key
from restamp.stamp.record import Entry, Record, Rollout
from restamp.stamp.stored import encode_record, is_sealed, load_record, unsealed
from tests.support import objects as o
from tests.support.pure import KEY, NOW, admit, secret_id
from tests.unit.stamp.goldens import RECORD_2, SEALED, UNSEALED

DB, TLS, TENANT = map(secret_id, ("db", "tls", "tenant-a"))
CA = SourceId("ConfigMap", "shared", "ca")
# What holds under any stamp.
LASTING = Record(
    "0a1b2c3d",
    {
        DB: Entry("00112233445566778899", ("password", "user")),
        TLS: Entry("awaited"),
        CA: Entry("absent"),
    },
    {DB: ("password", "user")},
    Rollout(3, NOW, "Secret/db", superseded=True, staged=True),
    immutable=frozenset({DB}),
    pinned="undo",
    listed="0c",
)
WHOLE = replace(
    LASTING,
    replaced=NOW + 2.5,
    changed=(DB,),
    versions={DB: "8", TLS: "awaited", CA: "absent"},
    unread={DB: "7"},
    owes_stamp=True,
    pin_is_whole=True,
)
WITH_WILDCARDS = Record(
    KEY.id,
    {DB: Entry("00"), TENANT: Entry("11"), TLS: Entry("22", ("ca.crt",))},
    {TLS: ("*.crt",)},
    Rollout(1, NOW, "Secret/*"),
    replaced=NOW + 0.5,
    changed=(TENANT,),
    versions={DB: "7", TENANT: "8"},
    unread={TENANT: "9"},
    hidden=frozenset({TENANT}),
)


def read(encoded, namespace="shop", stamp="0a"):
    return load_record(namespace, encoded, None, stamp)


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
        '{"v":2,"key":"1368d39a","namespace":"shop","stamp":"e793ce2ba32fa6eb3b7e",'
        '"sources":{"Secret/db":["a8ce188c6e5286f8070d","a"]},'
        '"rollout":{"number":1,"time":1700000000,"cause":"Secret/db"},'
        '"replaced":1700000000.001,"changed":["Secret/db"],"versions":{"Secret/db":"1"}}'
    )


def test_golden_record():
    assert read(RECORD_2) == WHOLE
    assert encode_record(WHOLE, "shop", "0a", KEY) == RECORD_2


def test_the_goldens_have_every_field():
    unset = [
        name
        for name in Record.__slots__
        if not any(getattr(record, name) for record in (WHOLE, WITH_WILDCARDS))
    ]
    assert unset == []


@pytest.mark.parametrize(
    ("namespace", "stamp", "record"),
    [("shop", "0b", LASTING), ("shop", None, LASTING), ("other", "0a", Record())],
)
def test_what_holds_under_another_stamp_or_namespace(namespace, stamp, record):
    assert read(RECORD_2, namespace, stamp) == record


def test_golden_sealed_record():
    assert (is_sealed(SEALED), unsealed(SEALED, KEY)) == (True, UNSEALED)
    assert (read(UNSEALED), read(UNSEALED).hidden) == (WITH_WILDCARDS, {TENANT})


def test_sealing_gives_the_golden_but_for_what_zlib_chooses():
    encoded = encode_record(WITH_WILDCARDS, "shop", "0a", KEY)
    assert encoded.partition('"sealed":')[0] == SEALED.partition('"sealed":')[0]
    assert unsealed(encoded, KEY) == UNSEALED
    assert encode_record(WITH_WILDCARDS, "shop", "0a", KEY) == encoded


SEAL = json.loads(SEALED)["sealed"]


@pytest.mark.parametrize(
    ("seal", "key"),
    [(SEAL, Key(bytes(32))), (SEAL[4:], KEY), (SEAL[1:], KEY), ("", KEY), ("é", KEY)],
    ids=["another key", "cut", "no base64", "empty", "no ascii"],
)
def test_a_record_that_cannot_be_unsealed_has_what_it_shows(seal, key):
    record = read(unsealed(SEALED.replace(SEAL, seal), key))
    assert record.entries == {DB: Entry("00"), TLS: Entry("22")}


def test_a_key_list_without_an_entry_does_not_stop_the_encoding():
    # A write whose sources cannot be read encodes the stored record again, as anyone left it.
    record = read(RECORD_2.replace('"keyLists":{', '"keyLists":{"Secret/other":["*"],'))
    assert read(unsealed(encode_record(record, "shop", "0a", KEY), KEY)).entries == record.entries


def test_a_newer_record_is_recognised_whatever_else_it_holds():
    assert read('{"v":3}') is None


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"v":2', '"v":true'),
        ('"namespace":"shop",', ""),
        ('Secret/db":', 'Secret/../db":'),
        ('["Secret/db"]', '["db"]'),
        ('"password"', "7"),
        ('"password"', '"\\ud800"'),
        ("1700000000", "1e99"),
        ("1700000000", "99999999999"),
        ("1700000002.5", "1e99"),
        ('"absent"', "[" * 5000),
    ],
    ids=lambda text: text[:16],
)
def test_a_damaged_record_is_no_record(right, wrong):
    assert read(RECORD_2.replace(right, wrong)) == Record()
