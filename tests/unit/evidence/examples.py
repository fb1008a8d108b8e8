"""A pod, and the history of the source that it reads. Times are seconds from NOW."""

from dataclasses import replace

from restamp.evidence.gaps import after_outage
from restamp.evidence.history import History, State, StateKind, state_of
from restamp.evidence.merging import bounded
from restamp.evidence.rule import Stamp
from restamp.model.source import Source, SourceMeta
from restamp.model.times import timestamp
from restamp.model.writes import ManagerEntry
from restamp.stamp.record import Entry
from tests.support import objects as o
from tests.support.pure import KEY, NOW, secret_content, secret_id

DB, COPY = secret_id("db"), f"db-restamp-{'0' * 20}"
ABSENT, GAP, OUTAGE = "absent", "gap", "outage"


def content(words):
    """In `a1 b2` the key `a` has the value 1. The word `many` adds more keys than a state keeps."""
    data = {word[0]: word[1:] for word in words.split() if word[1:].isdecimal()}
    return secret_content(data | {f"k{i}": "" for i in range(65 * ("many" in words))})


def state(words, version="1", uid="u", key_sets=()):
    if words in (ABSENT, GAP):
        return State(StateKind(words))
    meta = SourceMeta(version, uid=uid, immutable="immutable" in words)
    return state_of(DB, Source(meta, content(words)), KEY, key_sets)


def managers(*owners):
    """Each owner is the time of its last write, and its keys."""
    return tuple(ManagerEntry("helm", NOW + time, frozenset(keys)) for time, keys in owners)


def history(writes, owners=(), key_sets=(), **more):
    """`writes` maps times to contents. The versions count from 1, and a deletion ends a uid."""
    found, uid = History(DB, key_id=KEY.id), "u"
    for version, (time, words) in enumerate(writes.items(), 1):
        uid += "u" * (words == ABSENT)
        if words == OUTAGE:
            found = after_outage(found, NOW + time, managers(*owners))
        else:
            written = state(words, str(version), uid, key_sets)
            found = found.then(written._replace(earliest=NOW + time, since=NOW + time))
        found = bounded(found, key_sets)
    return replace(found, managers=managers(*owners), **more)


def edits(first, count, words="a1 b{}"):
    """Writes that each give a new content, 10 s apart."""
    return {first + 10 * i: words.format(100 + i) for i in range(count)}


def stamp(words, version, time, keys=None):
    """The stamp `s1`, made on that content and version."""
    digest = ABSENT if words == ABSENT else KEY.digest(DB, content(words), keys)
    return Stamp("s1", Entry(digest, keys), str(version), NOW + time)


def pod(fragment, created, started=None, ended=None, ready=None, stamp=None, **more):
    """Its container started as it was created, or at `started`. An earlier run ended at `ended`."""
    state, node = more.pop("state", "running"), more.pop("node", "node")
    started = created if started is None else started
    status = {"state": {state: {"startedAt": timestamp(NOW + started)}}}
    if ended is not None:
        status["lastState"] = {"terminated": {"finishedAt": timestamp(NOW + ended)}}
    statuses = [{"name": name, **status} for name in ("app", "init")]
    condition = {
        "type": "Ready",
        "status": str(ready is not False),
        "lastTransitionTime": timestamp(NOW + (ready or started)),
    }
    return {
        "metadata": {
            "name": "web-1",
            "namespace": "shop",
            "creationTimestamp": timestamp(NOW + created),
            "annotations": {o.STAMP: stamp},
            **more,
        },
        "spec": o.pod_spec(fragment) | {"nodeName": node},
        "status": {
            "phase": "Running",
            "startTime": timestamp(NOW + created),
            "conditions": [condition],
            "containerStatuses": statuses,
            "initContainerStatuses": statuses,
        },
    }


def unscheduled(fragment, created):
    return pod(fragment, created, node="") | {"status": {"phase": "Pending"}}


# The key `a` changes at 0, which is version 2.
CHANGED = history({-9000: "a1 b1", 0: "a2 b1"})
