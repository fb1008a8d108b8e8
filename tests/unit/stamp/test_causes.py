"""Who wrote a key, how a cause is stored and worded, and why a pod was made."""

import json
import math
from dataclasses import replace

import pytest

from restamp.cli.explain.origin import EvictionEvent, PodObservation, PodRevision, origin_of_pod
from restamp.model.objects import Owner
from restamp.model.workload import read_workload
from restamp.model.writes import ManagerEntry, writer_of
from restamp.stamp.causes import ChangedKeys, ConfigRollout, described
from restamp.stamp.legacy import read_legacy
from restamp.stamp.record import Record, Rollout
from restamp.stamp.stored import encode_record
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.pure import INSTALL, KEY, NOW, kind_named, reduced_pod


@pytest.mark.parametrize(
    ("earlier", "later", "author"),
    [
        ({"helm": -99}, {"edit": (0, "a"), "helm": (-99, "b")}, "edit"),
        # Another wrote another key later.
        ({}, {"edit": (-30, "a"), "helm": (0, "b")}, "edit"),
        # The second write within one second.
        ({"helm": 0}, {"helm": (0, "a")}, "helm"),
        # It applied stringData, so the earlier owner stays.
        ({"helm": -99}, {"helm": (-99, "a"), "flux": (0, "a")}, "flux"),
        # One of them only applied the same value.
        ({}, {"helm": (-1, "a"), "flux": (0, "a")}, ""),
        # A webhook changed it, in a write of someone else's.
        ({"helm": -99}, {"helm": (-99, "a"), "label": (0, "b")}, ""),
        # The key was removed.
        ({"helm": -99}, {"helm": (0, "b")}, ""),
        ({}, {}, ""),
    ],
)
def test_the_author_of_a_key(earlier, later, author):
    managers = [ManagerEntry(m, NOW + t, frozenset(key)) for m, (t, key) in later.items()]
    before = [ManagerEntry(m, NOW + t, frozenset()) for m, t in earlier.items()]
    assert writer_of("a", managers, before, NOW) == author


NOTES = (
    '{"namespace":"shop","cause":{"rollout":3,"time":1700000000,"sources":{"Secret/db":'
    '{"keys":[["a",""],["b","helm"],["c","helm"]],"more":2,"later":1}},"later":2},'
    '"rolled_back":1700000009}'
)


@pytest.mark.parametrize(
    ("number", "time", "details"),
    [(3, NOW, " (keys b, c by helm, key a, and 2 more)"), (4, NOW, ""), (3, NOW + 1, "")],
)
def test_the_golden_cause_holds_for_its_own_rollout_alone(number, time, details):
    rollout = {"number": number, "time": time, "cause": "Secret/db"}
    stored = json.dumps({"v": 1, "key": "00", "sources": {}, "rollout": rollout})
    record, state = read_legacy("shop", stored, NOTES, None)
    assert state.rollbacks == (NOW + 9,)
    assert described(record.rollout, state.rollouts).message == f"Secret/db changed{details}"


@pytest.mark.parametrize(
    ("number", "time", "details"), [(3, NOW, "key a"), (4, NOW, ""), (3, NOW + 1, "")]
)
def test_the_keys_that_the_watcher_found_hold_for_their_own_rollout_alone(number, time, details):
    known = [ConfigRollout(3, NOW, "Secret/db", {"Secret/db": ChangedKeys((("a", ""),))})]
    assert described(Rollout(number, time, "Secret/db"), known).details == details


def test_a_managers_name_cannot_pass_for_restamps_words():
    keys = {"Secret/db": ChangedKeys(keys=(("a", 'x), "key b\n'),))}
    assert ConfigRollout(1, NOW, "Secret/db", keys).details == r'key a by "x), \"key b\n"'


STAMP = "0123456789abcdef0123"
LAST = Rollout(2, NOW, "Secret/db")
OURS = PodRevision(3, "", ConfigRollout(2, NOW, "Secret/db", {}))
THEIRS = PodRevision(3, "image a to b", None)
ON_DELETE = {"kind": "StatefulSet", "updateStrategy": {"type": "OnDelete"}}


def facts(age=5, owner="ReplicaSet/web-1", stamp=STAMP, last=LAST, spec=None, **more):
    """The pod was made `age` seconds after the last config rollout."""
    record = {o.RECORD: encode_record(Record("00", rollout=last), "shop", STAMP, KEY)}
    obj = o.workload("web", annotations=record, **(spec or {}))
    o.template_of(obj)["metadata"]["annotations"] = {o.STAMP: STAMP}
    workload = read_workload(kind_named(obj["kind"]), "shop", obj, INSTALL)
    controller = owner and Owner("apps/v1", *owner.split("/"), "uid")
    pod = reduced_pod("web-0", stamp=stamp, created=NOW + age, controller=controller)
    return replace(PodObservation(pod, workload), **more)


@pytest.mark.parametrize(
    ("given", "made_by"),
    [
        (facts(revision=OURS, rollout_ended=NOW + 5), "config-rollout"),
        (facts(revision=OURS, rollout_ended=NOW + 4), "not-restamp"),
        (facts(9000, revision=OURS, rollout_ended=math.inf), "config-rollout"),
        (facts(600, revision=OURS), "config-rollout"),
        (facts(601, revision=OURS), "unknown"),
        (facts(revision=THEIRS), "not-restamp"),
        # The workload has come back to its revision, and that overwrote the record there.
        (facts(revision=THEIRS._replace(left=NOW + 60)), "unknown"),
        (facts(90, revision=THEIRS._replace(left=NOW + 60)), "not-restamp"),
        # Its kind keeps no revisions.
        (facts(), "config-rollout"),
        (facts(last=None), "not-restamp"),
        (facts(last=replace(LAST, superseded=True)), "unknown"),
        (facts(-60, stamp="earlier"), "unknown"),
        (facts(-60, stamp=None, last=replace(LAST, number=1)), "not-restamp"),
        (facts(owner=None), "not-restamp"),
        (facts(workload=None), "unknown"),
        (facts(workload=None, stamp=None), "not-restamp"),
        (facts(workload=None, stamp=None, asks_for_eviction=True), "unknown"),
        (facts(owner="Job/web-0123456789", spec={"kind": "CronJob"}), "config-rollout"),
        (facts(owner="Job/web-28333333", spec={"kind": "CronJob"}), "not-restamp"),
        (facts(owner="StatefulSet/web", spec=ON_DELETE, revision=OURS), "not-restamp"),
        *(
            (
                facts(age, "StatefulSet/web", spec=ON_DELETE, evictions=[EvictionEvent(NOW, pod)]),
                made_by,
            )
            for age, pod, made_by in [
                (35, "web-0", "eviction"),
                (35, "web-1", "not-restamp"),
                (600, "web-0", "not-restamp"),
                (-600, "web-0", "not-restamp"),
            ]
        ),
        (facts(owner="Broker/b", workload=None, evictions=[EvictionEvent(NOW, "b-x")]), "eviction"),
    ],
)
def test_why_a_pod_was_made(given, made_by):
    assert origin_of_pod(given).made_by == made_by


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("history -A", "give --since"),
        ("history deploy/web -A", "go with --since"),
        ("history --since 1w", "not a duration"),
        ("history pod/web-0", "use explain pod/NAME"),
        ("explain pod", "one pod at a time"),
        ("explain pod/", "one pod at a time"),
        ("explain pod/a,b=c", "one pod at a time"),
        ("explain deploy/web po/a", "one pod at a time"),
        ("explain pod web-0 -l a=b", "do not go with a pod"),
    ],
)
def test_a_wrong_command_line_is_refused(arguments, error):
    assert error in restamp_main(*arguments.split(), code=2).stderr
