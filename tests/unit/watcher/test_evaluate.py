"""The one verdict, and each hold's rule."""

import math
from dataclasses import replace

import pytest

from restamp.features.jobs.rules import job_steps
from restamp.features.snapshots.rollback import rollback_steps
from restamp.model.conditions import HOLDS, Condition, Reason
from restamp.model.kind import Phase, Progress
from restamp.model.options import SourceOptions
from restamp.model.values import Freeze
from restamp.stamp.observation import ROLL
from restamp.stamp.record import Record, Rollout
from restamp.stamp.state import Flaps, WorkloadState
from restamp.watcher.evaluate import evaluate
from tests.support import objects as o
from tests.support.pure import NOW, observation_of, secret_id

DB = secret_id("db")
PAUSE = "deployment.reloader.stakater.com/pause-period"
LAST = Rollout(1, NOW - 10, "Secret/db")
ROLLED = Record(rollout=LAST)
FLAPPING = WorkloadState(flaps=Flaps(LAST.time, count=2))
REFUSED = Condition(Reason.TOUCH_FAILED, "cannot touch it")
FAILED = Progress(Phase.FAILED, "too slow")


def stale(annotations=None, source=None, **more):
    return observation_of(annotations, changed={DB: SourceOptions.parse(source or {})}, **more)


def frozen(until, reason=""):
    observation = stale(o.ours(hold="false"))
    return observation._replace(
        selection=observation.selection._replace(freeze=Freeze(until, "ops", reason))
    )


HOLD_CASES = [
    (stale(o.ours(observe="true", hold="true")), "WouldRoll", "only observes", None),
    (stale(o.ours(hold="true")), "Held", "held by restamp.dev/hold", None),
    (stale(o.ours(hold="false"), hold_all=True), "Held", "held by --hold", None),
    (stale(o.ours(hold="ture")), "UnreadableHold", 'did you mean "true"', None),
    (stale({PAUSE: "soon"}), "UnreadableHold", "pause-period: ", None),
    (stale(source=o.ours(max_concurrent="0")), "UnreadableHold", "whole number", None),
    (stale(progress=Progress(Phase.DONE, canary="x")), "CanaryInProgress", "because x", None),
    (stale(is_rejected=True), "RejectedContent", "before", None),
    (stale(record=ROLLED, state=FLAPPING, writers=("a",)), "Flapping", "by a", 10),
    (stale({PAUSE: "1m"}, stale_since=NOW - 20), "PausePeriod", "of 1m", 40),
    (stale(o.ours(min_interval="1m"), record=ROLLED), "MinInterval", "of 1m", 51),
    (stale(o.ours(window="0 23 * * * for 1h")), "OutsideWindow", "T23:00:00Z", 2800),
    (frozen(math.inf, "an\nincident"), "Frozen", 'namespace ops ("an\\nincident")', None),
    (frozen(NOW + 60), "Frozen", "until 2023-11-14T22:14:20Z", 60),
    (stale(source=o.ours(hold="true")), "Held", "restamp.dev/hold on Secret/db", None),
    (stale(source=o.ours(hold="ja")), "UnreadableHold", "restamp.dev/hold", None),
    (stale(source=o.ours(stages="half")), "UnreadableHold", "percentage", None),
    (stale(source=o.ours(bake="long")), "UnreadableHold", "duration", None),
    (stale(o.ours(bake="long")), "UnreadableHold", "duration", None),
    (stale(o.ours(order="first")), "UnreadableHold", "whole number", None),
    *(
        (stale(waits_for_turn=Condition(reason, "held for x")), reason, "for x", None)
        for reason in ("WaitingForOrder", "WaitingForStage", "WaitingForSlot")
    ),
]


@pytest.mark.parametrize(("observation", "reason", "words", "ends_in"), HOLD_CASES)
def test_what_holds_a_change(observation, reason, words, ends_in):
    verdict = evaluate(observation, NOW)
    hold, changed = verdict.conditions
    assert (hold.reason, changed.reason, verdict.action) == (reason, "SourceChanged", None)
    assert words in hold.message
    assert verdict.event.message == f"Secret/db changed; {hold.message}"
    assert hold.until == (ends_in and NOW + ends_in)
    assert verdict.requeue_after == (ends_in and min(ends_in, 300))
    assert evaluate(observation._replace(changed={}), NOW).conditions == ()
    if ends_in:
        assert evaluate(observation, hold.until).action == ROLL


def test_every_hold_has_a_case():
    assert {case[1] for case in HOLD_CASES} == HOLDS


@pytest.mark.parametrize(
    "observation",
    [
        stale(o.ours(hold="false")),
        stale(o.ours(min_interval="1m")),
        stale(o.ours(window="0 22 * * * for 1h")),
        stale(o.ours(sync_files="nonsense")),
        stale(o.ours(settle="0") | {PAUSE: "1m"}),
        frozen(NOW),
        stale(source=o.ours(hold="false")),
        stale(pinned="rolled back"),
    ],
)
def test_what_holds_nothing(observation):
    assert evaluate(observation, NOW).action == ROLL


def test_every_condition_is_given_and_the_most_pressing_first():
    settings = o.ours(window="0 23 * * * for 1h", hold="true", min_interval="1m")
    observation = stale(
        settings, record=ROLLED, missing={secret_id("tls"): ["crt"]}, progress=FAILED
    )
    verdict = evaluate(observation, NOW)
    reasons = "SourceMissing Held MinInterval OutsideWindow SourceChanged RolloutFailed"
    assert [condition.reason for condition in verdict.conditions] == reasons.split()
    assert verdict.event.message == (
        "key crt of Secret/tls is missing, so new pods cannot start; a config change waits for it"
    )


OWES = WorkloadState(owed_job="ab")
ARMED = {"record": ROLLED, "state": WorkloadState(last_good_revision="ab")}
BACK = o.ours(on_failure="rollback")
OFF = Condition("Unmanaged", "off")
THEIRS = Record(rollout=replace(LAST, superseded=True))
STANDS = "the last Event stands"


@pytest.mark.parametrize(
    ("observation", "action", "requeue_after", "event"),
    [
        (observation_of(), None, None, None),
        (stale(), "roll", None, STANDS),
        (stale(needs_recording=True), "roll", None, STANDS),
        (stale(settles_in=2), None, 2, STANDS),
        (stale(o.ours(hold="true"), settles_in=2, needs_recording=True), "record", 2, STANDS),
        (stale(o.ours(hold="true"), needs_recording=True), "record", None, "Held"),
        (stale(o.ours(hold="true"), failures={"roll": REFUSED}), None, None, "Held"),
        (stale(failures={"roll": REFUSED}), "roll", None, "TouchFailed"),
        (stale(failures={"roll": REFUSED}, settles_in=2), None, 2, "TouchFailed"),
        (observation_of(failures={"roll": REFUSED}), None, None, None),
        (observation_of(state=OWES), "run", None, STANDS),
        (observation_of(state=OWES, unmanaged=OFF), None, None, None),
        (observation_of(unmanaged=OFF, needs_recording=True), "record", None, STANDS),
        (observation_of(unmanaged=Condition(Reason.NEWER_RECORD)), None, None, "NewerRecord"),
        (observation_of(record=ROLLED, progress=FAILED), None, None, "RolloutFailed"),
        (observation_of(record=THEIRS, progress=FAILED), None, None, None),
        (
            observation_of(record=ROLLED, progress=Progress(Phase.WAITING)),
            None,
            None,
            "StampedNotRolled",
        ),
        (observation_of(record=ROLLED, progress=FAILED, pinned="x"), None, None, "Pinned"),
        (observation_of(BACK, **ARMED, progress=FAILED), "rollback", None, STANDS),
        (observation_of(BACK, **ARMED, progress=Progress(Phase.ROLLING)), None, None, None),
        (
            observation_of(BACK, "StatefulSet", **ARMED, progress=Progress(Phase.ROLLING)),
            None,
            590,
            None,
        ),
        (stale(BACK, **ARMED, progress=FAILED), "roll", None, STANDS),
    ],
)
def test_the_action_and_the_event(observation, action, requeue_after, event):
    steps = [*rollback_steps(observation, NOW), *job_steps(observation, NOW)]
    verdict = evaluate(observation.with_steps(steps), NOW)
    said = (verdict.event and verdict.event.reason) if verdict.is_conclusive else STANDS
    assert (verdict.action, verdict.requeue_after, said) == (action, requeue_after, event)
