"""How `status`, `wait` and `plan` present the verdict."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from restamp.cli.common.report import Surroundings, WorkloadReport
from restamp.cli.common.statuses import _row, _unknown
from restamp.cli.plan.effects import plan_changes
from restamp.cli.plan.sources import Edit
from restamp.features.templates.template import read_template, waits_for
from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import DONE, Phase, Progress
from restamp.model.options import SourceOptions
from restamp.model.times import timestamp
from restamp.stamp.compare import State
from restamp.stamp.observation import RECORD, ROLL
from restamp.stamp.record import BY_UNDO, Record, Rollout
from restamp.stamp.stored import encode_record
from restamp.watcher.evaluate import evaluate
from restamp.watcher.explanation import Explanation, SourceReport
from restamp.watcher.status import is_delivered, status_of
from restamp.watcher.stored_status import About, StoredStatus, decode_status, encode_status
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, LABELLED, NOW, observation_of, secret_id

DB = secret_id("db")
HELD = Condition("Held", "held by restamp.dev/hold")
WINDOW = Condition("OutsideWindow", "held by the window", NOW + 60)
REFUSED = Condition("TouchFailed", "cannot touch it")
ROLLED = Rollout(1, NOW, "Secret/db")


def look(last=None, hold=None, failure=None, **more):
    """What the watcher has observed."""
    observation = observation_of(record=Record(rollout=last))
    return observation._replace(
        holds=[lambda *_: hold],
        failures=dict.fromkeys((ROLL, RECORD), failure) if failure else {},
        **more,
    )


def as_stored(observation):
    """What a command reads of the leader's answer."""
    verdict, since = evaluate(observation, NOW), observation.stale_since
    word, detail, *rest = status_of(verdict, observation, since and timestamp(since))
    about = About("Deployment", "web", "", 1)
    stored = StoredStatus(about, word, detail, "", "", "", "", "", (), *rest, verdict.conditions)
    return decode_status(json.loads(encode_status(stored)))


TEMPLATE = read_template(o.config_template("db", {"f": ""}), "shop")
NO_INPUT = Condition(StatusReason.TEMPLATE_FAILING, "no input")
UNRENDERED = {"unknown": [waits_for(DB, TEMPLATE, NO_INPUT, "shop")]}
EDITED = "its pods started before an edit of Secret/db"
OLDER = {"of_pods": Condition(StatusReason.OLDER_PODS, EDITED)}
CHANGED = {"changed": {DB: SourceOptions()}}
ROLLING = {"progress": Progress(Phase.ROLLING)}
STUCK = {"progress": Progress(Phase.WAITING, "it is paused")}
FAILED = {"progress": Progress(Phase.FAILED, "too slow")}
EMPTY = {"progress": Progress(Phase.EMPTY, "no replicas")}
OFF = Condition(StatusReason.UNMANAGED, "it is off")

STATUS_CASES = [
    (look(), "current", ""),
    (look(failure=REFUSED), "current", ""),
    (look(hold=HELD, needs_recording=True), "current", ""),
    (look(failure=REFUSED, needs_recording=True), "stale", "cannot touch it"),
    (look(unmanaged=OFF, **FAILED), "unmanaged", "it is off"),
    (look(missing={DB: ()}), "blocked", "Secret/db is missing, or lacks a key"),
    (look(**CHANGED), "stale", "Secret/db changed"),
    (look(pinned="x", **CHANGED, **FAILED), "stale", "Secret/db changed"),
    (look(failure=REFUSED, **CHANGED), "stale", "Secret/db changed; cannot touch it"),
    (
        look(failure=REFUSED, stale_since=NOW, **CHANGED),
        "stale",
        "Secret/db changed at 2023-11-14T22:13:20Z; cannot touch it",
    ),
    (look(hold=HELD, **CHANGED), "held", f"Secret/db changed; {HELD.message}"),
    (look(pinned="rolled back", **FAILED), "pinned", "rolled back"),
    (look(ROLLED, **ROLLING, **UNRENDERED), "rolling", "for Secret/db"),
    (look(**ROLLING), "rolling", "a new pod template"),
    (look(ROLLED, **FAILED), "failed", "for Secret/db: too slow"),
    (look(**STUCK), "stamped-not-rolled", "it is paused"),
    (look(ROLLED, **EMPTY), "stamped-not-rolled", "no replicas"),
    (look(**EMPTY), "current", ""),
    (look(**UNRENDERED, **OLDER), "blocked", "Secret/db waits for ConfigTemplate/db: no input"),
    (look(**OLDER), "adopted-older", EDITED),
    *(
        (look(of_pods=Condition(reason, "as said")), word, "as said")
        for reason, word in [
            (StatusReason.ADOPTED, "adopted"),
            (StatusReason.OUTDATED_PODS, "rolling"),
            (StatusReason.UNPROVEN, "unknown"),
        ]
    ),
    (
        look(old_unwatched=[DB]),
        "current",
        "its pods have old content of Secret/db, which is not watched",
    ),
]


@pytest.mark.parametrize(("observation", "word", "detail"), STATUS_CASES)
def test_status(observation, word, detail):
    row = _row(observation.workload, {}, as_stored(observation))
    assert row.status[:2] == (word, detail)
    is_done = word in ("current", "adopted") or detail == "no replicas"
    assert is_delivered(row.conditions) == is_done


@pytest.mark.parametrize("observation", [case[0] for case in STATUS_CASES])
def test_an_answer_that_does_not_count_is_unknown_whatever_it_says(observation):
    reader = SimpleNamespace(
        install=INSTALL, client=SimpleNamespace(clock=SimpleNamespace(now=lambda: NOW))
    )
    why = Condition(StatusReason.UNPROVEN, "restamp does not answer")
    stored, around = as_stored(observation), Surroundings({}, [])
    row = _unknown(reader, observation.workload, {}, stored, {"shop": LABELLED}, around, why)
    assert row.status[:2] == ("unknown", why.message)
    assert (is_delivered(row.conditions), row.report.is_verified) == (False, False)


def test_a_hold_that_the_server_reports_is_shown_with_its_end():
    status = as_stored(look(hold=WINDOW, **CHANGED)).word
    assert (status.word, status.sources, status.until) == (
        "held",
        ("Secret/db",),
        "2023-11-14T22:14:20Z",
    )


def report(state="same", use=None, progress=DONE, is_pinned=False, **more):
    source = SourceReport(*DB, True, "", state=State(state), **use or {})
    record = encode_record(Record(pinned=BY_UNDO if is_pinned else None), "shop", None, KEY)
    copies = '{"Secret/db":"db-restamp-absent"}' if is_pinned else None
    workload = replace(observation_of(progress=progress).workload, record=record, copies=copies)
    told = Explanation(sources=[source], **more).with_progress(progress)
    return WorkloadReport(workload, {}, told, is_verified=True)


def edit(before="a1 b1", after="a2 b1", is_unreadable=False, **settings):
    old, new = (None if c is None else {k[0]: k[1] for k in c.split()} for c in (before, after))
    return Edit(old, new, SourceOptions.parse(o.ours(**settings)), is_unreadable)


BY_A = {"keys": ["a"], "required_keys": ["a"]}
BY_THREES = {"settings": o.ours(max_concurrent="3")}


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
            report(would_hold=[HELD, WINDOW], **STUCK),
            edit(),
            "held",
            HELD.message,
        ),
        (
            report("changed", is_rejected=True),
            edit(),
            "may-roll",
            "",
        ),
        (report(), edit(max_concurrent="few"), "held", "not a whole number above zero"),
        (report(use=BY_THREES), edit(max_concurrent="3"), "roll", "3 at a time"),
        (report(use=BY_THREES), edit(before=None, is_unreadable=True), "may-roll", "3 at a time"),
        # An edit has the source's settings as they will be, so this one removes the limit.
        (report(use=BY_THREES), edit(), "roll", ""),
        (report(use=BY_THREES), edit(max_concurrent="2"), "roll", "2 at a time"),
        (report(**STUCK), edit(), "stamped-not-rolled", "it is paused"),
        (report(**EMPTY), edit(), "stamped-not-rolled", "no replicas"),
        (report(is_pinned=True, **FAILED), edit(), "roll", ""),
    ],
)
def test_planned_change(found, change, effect, detail):
    told = next((told for _, told in plan_changes([found], {DB: change}, NOW)), None)
    assert (told and told.effect) == effect
    if told:
        assert told.detail.endswith(detail) if detail else told.detail == ""
        assert told.causes == {"Secret/db": change.keys}
