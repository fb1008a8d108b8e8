"""How `status`, `wait` and `plan` present the verdict."""

from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from restamp.cli.common.report import WorkloadReport
from restamp.cli.plan.effects import plan_changes
from restamp.cli.plan.sources import Edit
from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase
from restamp.model.options import SourceOptions
from restamp.model.times import timestamp
from restamp.stamp.compare import State
from restamp.stamp.record import Record, Rollout, encode_record
from restamp.watcher.evaluate import evaluate
from restamp.watcher.reconcile import Standing
from restamp.watcher.status import is_delivered, status_of
from restamp.webhook.explanation import Explanation, SourceReport
from tests.support import objects as o
from tests.support.pure import NOW, observation_of, secret_id

DB = secret_id("db")
HELD = Condition("Held", "held by restamp.dev/hold")
WINDOW = Condition("OutsideWindow", "held by the window", NOW + 60)
NOT_ASKED = "restamp could not be asked whether its config is current; run restamp doctor"
REFUSED = Condition("TouchFailed", "cannot touch it")
ROLLED = Rollout(1, NOW, "Secret/db")


def report(state="same", last=None, is_verified=True, use=None, **more):
    source = SourceReport(*DB, True, "", state=State(state) if is_verified else None, **use or {})
    workload = replace(
        observation_of().workload, record=encode_record(Record(rollout=last), "shop")
    )
    return WorkloadReport(
        workload, {}, Explanation(sources=[source], is_verified=is_verified, **more)
    )


UNRENDERED = {"unrendered": {DB: "ConfigTemplate/db: no input"}}
EDITED = "Secret/db was edited after its pods started"
OLDER = {"of_pods": Condition(StatusReason.OLDER_PODS, EDITED)}
STUCK = {"phase": Phase.WAITING, "phase_detail": "it is paused"}
FAILED = {"phase": Phase.FAILED, "phase_detail": "too slow"}
EMPTY = {"phase": Phase.EMPTY, "phase_detail": "no replicas"}
UNASKED = {"is_verified": False}


@pytest.mark.parametrize(
    ("found", "event", "more", "word", "detail"),
    [
        (report(), None, {}, "current", ""),
        (report(), REFUSED, {}, "current", ""),
        (report("new", standing=Standing(would_hold=[HELD])), None, {}, "current", ""),
        (report("new"), REFUSED, {}, "stale", "cannot touch it"),
        (report("changed", unmanaged="it is off"), None, {}, "unmanaged", "it is off"),
        (report("missing"), None, {}, "blocked", "Secret/db is missing, or lacks a key"),
        (report("changed"), HELD, {}, "stale", "Secret/db changed"),
        (report("changed", pinned="x", **FAILED), None, {}, "stale", "Secret/db changed"),
        (report("changed"), REFUSED, {}, "stale", "Secret/db changed; cannot touch it"),
        (
            report("changed", standing=Standing(NOW, REFUSED)),
            None,
            {},
            "stale",
            "Secret/db changed at 2023-11-14T22:13:20Z; cannot touch it",
        ),
        (
            report("changed", standing=Standing(None, HELD)),
            None,
            {},
            "held",
            f"Secret/db changed; {HELD.message}",
        ),
        (report(pinned="rolled back", **FAILED), None, {}, "pinned", "rolled back"),
        (report(last=ROLLED, phase=Phase.ROLLING), None, UNRENDERED, "rolling", "for Secret/db"),
        (report(phase=Phase.ROLLING), None, {}, "rolling", "a new pod template"),
        (report(last=ROLLED, **FAILED), None, {}, "failed", "for Secret/db: too slow"),
        (report(**STUCK), None, {}, "stamped-not-rolled", "it is paused"),
        (report(last=ROLLED, **EMPTY), None, {}, "stamped-not-rolled", "no replicas"),
        (report(**EMPTY), None, {}, "current", ""),
        (
            report(),
            None,
            UNRENDERED | OLDER,
            "blocked",
            "Secret/db waits for ConfigTemplate/db: no input",
        ),
        (report(), None, OLDER, "adopted-older", EDITED),
        *(
            (report(), None, {"of_pods": Condition(reason, "as said")}, word, "as said")
            for reason, word in [
                (StatusReason.ADOPTED, "adopted"),
                (StatusReason.OUTDATED_PODS, "rolling"),
                (StatusReason.UNPROVEN, "unknown"),
            ]
        ),
        (
            report(),
            None,
            {"old_unwatched": [DB]},
            "current",
            "its pods have old content of Secret/db, which is not watched",
        ),
        (report(**UNASKED), None, OLDER, "unknown", NOT_ASKED),
        (report(**UNASKED), Condition("Pinned", "once"), {}, "unknown", NOT_ASKED),
        (report(**UNASKED), HELD, {}, "held", HELD.message),
        (report(**UNASKED, **FAILED), REFUSED, {}, "stale", REFUSED.message),
        (report(**UNASKED), Condition("RolloutFailed", "as said"), {}, "failed", "as said"),
        (report(**UNASKED), Condition("SourceMissing", "as said"), {}, "blocked", "as said"),
    ],
)
def test_status(found, event, more, word, detail):
    observation = replace(found.observation(event), **more)
    verdict = evaluate(observation, NOW)
    since = found.explanation.standing.stale_since
    assert status_of(verdict, observation, False, since and timestamp(since))[:2] == (word, detail)
    is_done = word in ("current", "adopted") or detail == "no replicas"
    assert is_delivered(verdict) == is_done


def test_a_hold_that_the_server_reports_is_shown_with_its_end():
    hold = '{"reason":"OutsideWindow","message":"held by the window","until":1700000060}'
    wire = f'{{"would_hold":[{hold}]}}'
    found = report("changed", standing=TypeAdapter(Standing).validate_json(wire))
    status = status_of(evaluate(found.observation(), NOW), found.observation(), False, None)
    assert (status.word, status.sources, status.until) == (
        "held",
        ("Secret/db",),
        "2023-11-14T22:14:20Z",
    )


def edit(before="a1 b1", after="a2 b1", is_unreadable=False, **settings):
    old, new = (None if c is None else {k[0]: k[1] for k in c.split()} for c in (before, after))
    return Edit(old, new, SourceOptions.parse(o.ours(**settings)), is_unreadable)


BY_A = {"keys": ["a"], "required_keys": ["a"]}


@pytest.mark.parametrize(
    ("found", "change", "effect", "detail"),
    [
        (report(), edit(), "roll", ""),
        (report(), edit(after="a1 b1"), None, None),
        (report(use=BY_A), edit(after="a1 b2"), None, None),
        (report(), edit(ignore="true"), None, None),
        (report(), edit(before=None, after=""), "roll", ""),
        (report(), edit(before=None, is_unreadable=True), "may-roll", ""),
        (report("missing"), edit(before=None), "may-roll", ""),
        (report(use=BY_A), edit(after="b1"), "blocked", "Secret/db would be missing or lack a key"),
        (report("missing", use={"awaited": True}), edit(before=None), "starts", "by themselves"),
        (
            report(standing=Standing(would_hold=[HELD, WINDOW]), **STUCK),
            edit(),
            "held",
            HELD.message,
        ),
        (
            report("changed", standing=Standing(None, Condition("RejectedContent"))),
            edit(),
            "may-roll",
            "",
        ),
        (report(), edit(max_concurrent="few"), "held", "not a whole number above zero"),
        (report(use={"max_concurrent": 3}), edit(), "roll", "3 at a time"),
        (report(use={"max_concurrent": 3}), edit(max_concurrent="2"), "roll", "2 at a time"),
        (report(**STUCK), edit(), "stamped-not-rolled", "it is paused"),
        (report(**EMPTY), edit(), "stamped-not-rolled", "no replicas"),
        (report(pinned="x", **FAILED), edit(), "roll", ""),
    ],
)
def test_planned_change(found, change, effect, detail):
    told = next((told for _, told in plan_changes([found], {DB: change}, NOW)), None)
    assert (told and told.effect) == effect
    if told:
        assert told.detail.endswith(detail) if detail else told.detail == ""
        assert told.causes == {"Secret/db": change.keys}
