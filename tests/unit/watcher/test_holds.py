"""The holds' rules, on a clock that the test sets."""

from datetime import datetime

import pytest

from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.times import timestamp
from restamp.model.values import parse_window
from restamp.watcher.flapping import after_rollout, pause_after

NIGHTLY = "0 2 * * * for 2h Europe/Berlin"
SHORT = "30 2 * * * for 15m Europe/Berlin"


@pytest.mark.parametrize(
    ("window", "now", "opens"),
    [
        (NIGHTLY, "2027-03-27T00:59:59", "2027-03-27T01:00:00"),
        (NIGHTLY, "2027-03-27T02:59:59", "2027-03-27T01:00:00"),
        # In spring 02:00 does not exist: it opens as the clocks jump, and lasts its two hours.
        (NIGHTLY, "2027-03-27T03:00:00", "2027-03-28T01:00:00"),
        (NIGHTLY, "2027-03-28T02:59:59", "2027-03-28T01:00:00"),
        (NIGHTLY, "2027-03-28T03:00:00", "2027-03-29T00:00:00"),
        # In autumn 02:00 comes twice: it opens the first time only.
        (NIGHTLY, "2027-10-31T01:59:59", "2027-10-31T00:00:00"),
        (NIGHTLY, "2027-10-31T02:00:00", "2027-11-01T01:00:00"),
        (SHORT, "2027-10-31T00:40:00", "2027-10-31T00:30:00"),
        (SHORT, "2027-10-31T01:40:00", "2027-11-01T01:30:00"),
        ("0 22 * * fri for 56h", "2027-01-03T12:00:00", "2027-01-01T22:00:00"),
        ("0 2 * * 1-5 for 2h America/New_York", "2027-03-13T12:00:00", "2027-03-15T06:00:00"),
    ],
)
def test_windows_across_daylight_saving(window, now, opens):
    at = datetime.fromisoformat(now + "Z").timestamp()
    assert timestamp(parse_window(window).opens(at)) == opens + "Z"


@pytest.mark.parametrize(
    "window",
    [
        "",
        "@daily for 2h",
        "0 2 * * * 2h",
        "0 2 30 2 * for 1h",
        "0 2 * * * for 0",
        "* * * * * for 1h ../x",
        "* * * * * for 1h Europe",
    ],
)
def test_what_is_no_window(window):
    with pytest.raises(ValueError, match=r"is not a|cannot last"):
        parse_window(window)


def pauses(gaps):
    rollout, now, found = None, 0, []
    for gap in gaps:
        now += max(gap, pause_after(rollout) if rollout else 0)
        rollout = after_rollout(rollout, now)
        found.append(pause_after(rollout))
    return found


def test_the_flap_guard_starts_after_five_in_an_hour_and_doubles():
    assert pauses([1] * 13) == [0, 0, 0, 0, 10, 20, 40, 80, 160, 320, 600, 600, 600]
    assert pauses([901] * 20) == [0] * 20
    assert pauses([125] * 13)[4:] == [131, 137, 149, 173, 221, 320, 600, 600, 600]
    assert pauses([1] * 7 + [700, 1]) == [0, 0, 0, 0, 10, 20, 40, 0, 0]


def condition(name, **fields):
    return {"conditions": [{"type": name, **fields}]}


PODS = {"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2, "readyReplicas": 2}
NODES = {"desiredNumberScheduled": 2, "updatedNumberScheduled": 2, "numberAvailable": 2}
PARTITION = {"updateStrategy": {"rollingUpdate": {"partition": 1}}}
ON_DELETE = {"updateStrategy": {"type": "OnDelete"}}


@pytest.mark.parametrize(
    ("kind", "spec", "status", "phase"),
    [
        ("Deployment", {}, PODS, "done"),
        ("Deployment", {}, PODS | {"observedGeneration": 1}, "rolling"),
        ("Deployment", {}, PODS | {"replicas": 3}, "rolling"),
        ("Deployment", {}, PODS | {"availableReplicas": 1}, "rolling"),
        ("Deployment", {}, condition("Progressing", reason="ProgressDeadlineExceeded"), "failed"),
        ("Deployment", {"paused": True}, PODS | {"updatedReplicas": 0}, "waiting"),
        ("Deployment", {"replicas": 0}, {}, "empty"),
        ("StatefulSet", {}, PODS, "done"),
        ("StatefulSet", {}, PODS | {"readyReplicas": 1}, "rolling"),
        ("StatefulSet", PARTITION, PODS | {"updatedReplicas": 0}, "rolling"),
        ("StatefulSet", PARTITION, PODS | {"updatedReplicas": 1}, "waiting"),
        ("StatefulSet", ON_DELETE, PODS, "done"),
        ("DaemonSet", {}, NODES, "done"),
        ("DaemonSet", {}, NODES | {"numberAvailable": 1}, "rolling"),
        ("DaemonSet", ON_DELETE, NODES | {"updatedNumberScheduled": 1}, "waiting"),
        ("Rollout", {}, {"observedGeneration": "2", "phase": "Healthy"}, "done"),
        ("Rollout", {"restartAt": "2030"}, {"phase": "Healthy", "restartedAt": "2029"}, "rolling"),
        ("Rollout", {}, {"abort": True}, "failed"),
        ("CloneSet", {}, {"updatedReadyReplicas": 1, "expectedUpdatedReplicas": 1}, "waiting"),
        ("Service", {}, condition("Ready", status="Unknown"), "rolling"),
        ("Service", {}, condition("Ready", status="False"), "failed"),
        ("CronJob", {}, {}, "done"),
    ],
)
def test_whether_a_rollout_is_finished(kind, spec, status, phase):
    (row,) = (row for row in BUILT_IN_KINDS if row.name == kind)
    obj = {"metadata": {"generation": 2}, "spec": {"replicas": 2} | spec}
    obj["status"] = {"observedGeneration": 2} | status
    assert row.progress(obj, obj["spec"], obj["status"]).phase == phase
