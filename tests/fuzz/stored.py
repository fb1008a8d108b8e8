"""Targets for what restamp stores and reads back, which others can edit in between."""

import json
from dataclasses import replace

from restamp.model.source import SourceId
from restamp.model.times import timestamp
from restamp.stamp.legacy import read_legacy
from restamp.stamp.stored import encode_record, load_record, unsealed
from restamp.watcher.flapping import after_rollout, pause_after
from restamp.watcher.stored_status import decode_status, encode_status
from tests.fuzz.admission import reshaped
from tests.fuzz.parsers import as_text
from tests.support.pure import KEY, NOW
from tests.unit.stamp.goldens import NOTES, RECORD_1, SEALED, STATUS

_STAMP = "0a"
_STORED, _SEAL = decode_status(json.loads(STATUS)), json.loads(SEALED)["sealed"]
_MORE_NOTES = {
    "namespace": "shop",
    "key": "0a1b2c3d",
    "stamp": _STAMP,
    "sources": {"Secret/old": {"digest": ["a8ce", "a"], "key_list": ["*"], "lapsed": 1.5}},
    "classes": {"vault": {"adopted": 1, "streak": 2}},
    "cause": {"rollout": 3, "time": NOW, "sources": {"Secret/db": {"keys": [["a", "helm"]]}}},
    "rolled_back": NOW,
}
LEGACY_SEEDS = [RECORD_1, *(f"{RECORD_1}\n{notes}" for notes in (json.dumps(_MORE_NOTES), NOTES))]


def record(data):
    """Any format, sealed or not."""
    if found := _read(as_text(data)):
        _check_record(found)


def sealed(data):
    """No mutation makes a seal, so the input is sealed here. It is also tried as a seal."""
    text = as_text(data)
    assert unsealed(SEALED.replace(_SEAL, KEY.seal(text)), KEY) == text
    forged = SEALED.replace(f'"{_SEAL}"', json.dumps(text))
    assert unsealed(forged, KEY) in (forged, unsealed(SEALED, KEY))
    if (found := _read(text)) and found.hidden:
        shown = load_record("shop", encode_record(found, "shop", _STAMP, KEY), None, _STAMP)
        named = (shown.entries, shown.key_lists, shown.changed, shown.versions, shown.unread)
        assert found.hidden.isdisjoint(shown.hidden.union(*named))


def legacy(data):
    """A record of format 1, and from the second line on its notes."""
    encoded, _, notes = as_text(data).partition("\n")
    for stamp in (_STAMP, "another"):
        if found := read_legacy("shop", encoded, notes, stamp):
            _check_record(found.record)
            _check_status(replace(_STORED, state=found.state))


def status(data):
    try:
        obj = json.loads(as_text(data))
        json.dumps(obj, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):  # the API server would not pass it on
        return
    if found := decode_status(obj):
        _check_status(found)


def status_fields(data):
    """A sound status, with fields of any shape."""
    status(json.dumps(reshaped(json.loads(STATUS), data)).encode())


def _read(encoded):
    return load_record("shop", unsealed(encoded, KEY), None, _STAMP)


def _check_record(found):
    again = _read(encode_record(found, "shop", _STAMP, KEY))
    assert again == replace(found, changed=tuple(sorted({*found.changed})))
    assert again.hidden == found.hidden
    for time in filter(None, (found.replaced, found.rollout and found.rollout.time)):
        timestamp(time)


def _check_status(found):
    """It survives storing, and the watcher can go on from its state."""
    state, encoded = found.state, encode_status(found)
    again = decode_status(json.loads(encoded))
    assert (again.state, encode_status(again)) == (state, encoded)
    names = [*(state.lapses or ()), *state.recreated, *(state.seen.pending if state.seen else ())]
    times = [*state.rollbacks, *(rollout.time for rollout in state.rollouts)]
    times += [lapse.since for lapse in (state.lapses or {}).values()]
    if verification := state.verification:
        names += verification.sources
        times.append(verification.began + verification.bake)
    if state.flaps:
        times.append(state.flaps.time + pause_after(state.flaps))
        after_rollout(state.flaps, NOW)
    for name in names:
        SourceId.parse(name, "shop")
    for time in filter(None, times):
        timestamp(time)
    assert all(rollout.message for rollout in state.rollouts)
