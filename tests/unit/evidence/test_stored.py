"""A history as a SourceStatus stores it."""

import copy
import json
from dataclasses import replace

import pytest

from restamp.evidence.history import History
from restamp.evidence.stored import decode_history, encode_history
from tests.support.pure import NOW, secret_id
from tests.unit.evidence.examples import ABSENT, COPY, DB, GAP, OUTAGE, edits, history, state

WHOLE = history(
    {0: "a1 immutable", 10: ABSENT, 20: OUTAGE, 30.5: "a2"},
    owners=[(25, "ba")],
    key_sets=[("b",), ("a", "b")],
    nodes=frozenset({"n2", "n1"}),
    pods_before=NOW + 15,
    holds_unseen=None,
    copies={COPY: state("a1 many")},
)
LIVE = WHOLE.live._replace(writers={"a": "helm"}, was_absent=True)
WHOLE = replace(WHOLE, states=(*WHOLE.states[:-1], LIVE), managers=())

GOLDEN = {
    "source": {"kind": "Secret", "name": "db"},
    "resourceVersion": "4",
    "history": {
        "key": "1368d39a",
        "states": [
            {
                "kind": "content",
                "since": 1700000000.0,
                "version": "1",
                "uid": "u",
                "digests": {
                    "*": "08762400e36628a08789",
                    "a": "08762400e36628a08789",
                    "b": "-086edb98f0a7e519bf99",
                    ",3554d2b8a1e3": "08762400e36628a08789",
                },
                "has_every_key": True,
                "is_immutable": True,
            },
            {"kind": "absent", "earliest": 1700000010.0, "since": 1700000010.0},
            {
                "kind": "gap",
                "earliest": 1700000020.0,
                "since": 1700000020.0,
                "writes": {"a": 1700000025.0, "b": 1700000025.0},
            },
            {
                "kind": "content",
                "earliest": 1700000020.0,
                "since": 1700000030.5,
                "version": "4",
                "uid": "uu",
                "digests": {
                    "*": "a8ce188c6e5286f8070d",
                    "a": "a8ce188c6e5286f8070d",
                    "b": "-086edb98f0a7e519bf99",
                    ",3554d2b8a1e3": "a8ce188c6e5286f8070d",
                },
                "has_every_key": True,
                "was_absent": True,
                "writers": {"a": "helm"},
            },
        ],
        "nodes": ["n1", "n2"],
        "pods_before": 1700000015.0,
        "holds_unseen": None,
        "copies": {
            "db-restamp-00000000000000000000": {
                "kind": "content",
                "version": "1",
                "uid": "u",
                "digests": {"*": "804fe41ddd929ba56aa2"},
            }
        },
    },
}


def test_the_stored_form_is_pinned():
    assert encode_history(WHOLE) == GOLDEN
    assert decode_history(DB, GOLDEN) == WHOLE


@pytest.mark.parametrize(
    "known",
    [
        history({0: ABSENT}),
        history({0: ""}),
        history({0: "a1 many", 5: GAP, 9: "a2"}),
        history({-9: ABSENT, -5: GAP} | edits(0, 30)),
    ],
)
def test_a_round_trip_keeps_everything(known):
    assert decode_history(DB, json.loads(json.dumps(encode_history(known)))) == known


def changed(path, value):
    status = holder = copy.deepcopy(GOLDEN)
    for part in path[:-1]:
        holder = holder[part]
    holder[path[-1]] = value
    return status


LAST = ("history", "states", -1)


@pytest.mark.parametrize(
    "status",
    [
        {},
        *(changed(["history"], junk) for junk in (None, 7, "x", [], {})),
        changed(["source"], None),
        changed(["resourceVersion"], {}),
        changed(["history", "states"], []),
        changed([*LAST, "kind"], "later"),
        changed([*LAST, "kind"], "gap"),
        changed([*LAST, "digests"], {"a": 1}),
        *(changed([*LAST, "since"], time) for time in ("nan", "inf", 1e99, -1, NOW, None)),
    ],
)
def test_garbage_is_no_history(status):
    assert decode_history(DB, status) is None


def test_another_sources_history_is_none():
    assert decode_history(secret_id("other"), GOLDEN) is None


def paths(value, path=()):
    if isinstance(value, dict | list):
        for part in value if isinstance(value, dict) else range(len(value)):
            yield (*path, part)
            yield from paths(value[part], (*path, part))


@pytest.mark.parametrize("junk", [None, True, -1, 10**400, "", "\ud800", [[]], {"": ""}], ids=type)
def test_no_damaged_field_raises(junk):
    for path in paths(GOLDEN):
        if isinstance(found := decode_history(DB, changed(path, junk)), History):
            found.last_change(None)
            found.live.key_names()
