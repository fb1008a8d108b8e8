"""The page of statuses. The code says which reason gives which, and this file what to do."""

from restamp.model.conditions import Reason, StatusReason
from restamp.watcher.status import WORDS, WorkloadStatus
from tools.reference import page, table

# A status that is not here needs no words beyond those of its reasons.
_MEANINGS = {
    "current": "Every pod is [`new`](../rotating.md#the-evidence) for all that the workload "
    "watches. The detail names any unwatched source of which a pod has old content.",
    "stale": "The workload lacks a change, and no hold is the cause.",
    "held": "A source has changed, and a [hold](../holds.md) delays the rollout. The detail gives "
    "its end, if it has one.",
    "blocked": "Config cannot reach the pods until you repair something.",
    "unknown": "restamp cannot tell. [`ReadFailed`](#stale) can give this status too.",
}
# The reasons that only the commands show, and so no Event or metric.
_QUIET = {
    StatusReason.UNMANAGED: "The workload has not opted in, opts out, or is in a namespace without "
    "the label.",
    StatusReason.SOURCE_CHANGED: "restamp is waiting out `settle` or its rate limit.",
    StatusReason.ROLLING: "A rollout is under way, or not all pods are healthy.",
    StatusReason.BAKING: "A config rollout is done, and must [stay healthy](../stages.md#baking) "
    "a while yet.",
    StatusReason.NO_PODS: "The workload has no pods. `wait` takes this as done.",
    StatusReason.TEMPLATE_FAILING: "A [ConfigTemplate](../templates.md) behind a source cannot be "
    "rendered.",
    StatusReason.TEMPLATE_PENDING: "A ConfigTemplate has yet to render a change.",
    StatusReason.OLDER_PODS: "A source was written after a pod started, and before the workload "
    "watched it. restamp does not roll for that by itself.",
    StatusReason.ADOPTED: "restamp cannot prove what a pod has, as when the pod is older than "
    "restamp, and knows of no later write. `wait` takes this as done.",
    StatusReason.OUTDATED_PODS: "A terminating pod or a running Job still has old content.",
    StatusReason.UNPROVEN: "restamp is down, may not watch pods, or cannot judge a pod yet. "
    "Or you may not read the status objects.",
}
_WAIT = "Wait."
_ROLL = "run `restamp roll deployment/NAME`"
_WAIT_OR_ROLL = f"Wait, or {_ROLL}."
_CORRECT = "Correct the value, which rolls the workload."
_IF_FAILED = (
    "If the workload ahead [has failed](../stages.md#when-a-stage-fails), correct the value, or "
    "else repair that workload."
)
_DOCTOR = "If that lasts, run `restamp doctor`."
_NARROW = "Bring it within the limit that the detail names."
ADVICE = {
    Reason.WOULD_ROLL: "Roll it with your present tool, or leave observe mode.",
    Reason.FROZEN: "Lift the [freeze](../holds.md#freezing).",
    Reason.HELD: f"Lift the hold, or {_ROLL}.",
    Reason.UNREADABLE_HOLD: "Correct the annotation that the detail names.",
    Reason.CANARY: "Promote the canary, or revert its image.",
    Reason.FLAPPING: "[Stop one of the writers](../on-call.md#restampflapping).",
    Reason.PAUSE_PERIOD: _WAIT_OR_ROLL,
    Reason.MIN_INTERVAL: _WAIT_OR_ROLL,
    Reason.OUTSIDE_WINDOW: _WAIT_OR_ROLL,
    Reason.WAITING_FOR_ORDER: f"Wait. {_IF_FAILED}",
    Reason.WAITING_FOR_STAGE: f"Wait. {_IF_FAILED}",
    Reason.WAITING_FOR_SLOT: f"Wait for a [slot](../holds.md#concurrency). {_IF_FAILED}",
    Reason.SOURCE_MISSING: "Create the source or key that the detail names.",
    Reason.SOURCE_RECREATED: "Give the source a new name. Or [allow snapshots]"
    "(../snapshots.md#recreated-immutable-sources), and then run `kubectl rollout restart`.",
    Reason.STAMPED_NOT_ROLLED: "[Resume it, or delete its old pods]"
    "(../kinds.md#where-a-stamp-does-not-restart-pods).",
    Reason.EVICTION_BLOCKED: "Make room in the disruption budget, or repair the pod that is down.",
    Reason.EVICTION_STOPPED: "Remove [the cause](../kinds.md#eviction) that the detail names. If "
    "you change the pod template for that, delete the old pods yourself.",
    Reason.ROLLOUT_FAILED: _CORRECT,
    Reason.PINNED: _CORRECT,
    Reason.REJECTED: _CORRECT,
    Reason.JOB_NOT_STARTED: "Remove the cause of the refusal. restamp tries again.",
    Reason.WEBHOOK_UNREACHABLE: "[Open the way to restamp's pods]"
    "(../on-call.md#restampwebhookunreachable).",
    Reason.OVERLAP: "Uninstall one, or [narrow its scope](../install.md#only-some-namespaces). "
    "`restamp doctor -A` names both.",
    Reason.TOUCH_FAILED: "Exempt restamp from the policy that the detail quotes.",
    Reason.READ_FAILED: "Grant the permission, if the detail quotes a refusal.",
    Reason.RECORDING_SKIPPED: "Have that webhook leave an unchanged template alone.",
    Reason.TOO_MANY_SOURCES: _NARROW,
    Reason.LIMIT_EXCEEDED: _NARROW,
    Reason.NEWER_RECORD: "Upgrade restamp.",
    StatusReason.UNMANAGED: "[Opt it in](../getting-started.md), if you want it managed.",
    StatusReason.SOURCE_CHANGED: _DOCTOR,
    StatusReason.ROLLING: _WAIT,
    StatusReason.BAKING: _WAIT,
    StatusReason.NO_PODS: "Nothing.",
    StatusReason.TEMPLATE_FAILING: "Correct the template or its input.",
    StatusReason.TEMPLATE_PENDING: _DOCTOR,
    StatusReason.OLDER_PODS: "Run the `restamp roll` that the detail gives.",
    StatusReason.ADOPTED: "For proof, run `restamp roll --users-of secret/NAME`.",
    StatusReason.OUTDATED_PODS: _WAIT,
    StatusReason.UNPROVEN: _DOCTOR,
}


def _reasons(rows):
    """A table, or sentences if there is only one reason."""
    if len(rows) != 1:
        return rows and table(("Event", "Because", "What to do"), rows)
    ((event, meaning, advice),) = rows
    return f"{meaning} {advice}" + f" The Event is {event}." * bool(event)


def statuses():
    """A reason without a meaning or advice is a KeyError, so a new one cannot be left out."""
    meanings = {reason: reason.meaning for reason in Reason}
    meanings |= {reason: _QUIET[reason] for reason in StatusReason if reason != "Settling"}
    sections = []
    for word in WorkloadStatus:
        rows = [
            ("" if reason in _QUIET else f"`{reason}`", meaning, ADVICE[reason])
            for reason, meaning in meanings.items()
            if WORDS.get(reason, WorkloadStatus.STALE) is word
        ]
        sections += filter(None, (f"## {word}", _MEANINGS.get(word), _reasons(rows)))
    return page(
        "Statuses, their reasons, and what to do",
        "```text\n$ restamp status -n shop\n"
        "NAME             STATUS   SOURCES   DETAIL\n"
        "deployment/api   held     1         Secret/db changed; held by restamp.dev/hold\n```",
        "This Deployment has two reasons not to be current: a source has changed, and it has a\n"
        "hold. The first reason in this order gives the status:",
        "1. What keeps it from rolling: a missing source, a hold, or a request that failed.\n"
        "2. A change that it lacks.\n"
        "3. A rollback.\n"
        "4. The state of its rollout, and what its pods have.",
        "The Events below come when a reason begins. Except for `WouldRoll`, each is also a value\n"
        "of [the metrics'](monitoring.md) label `reason`.",
        *sections,
    )
