"""The page of statuses. The code says which reason gives which, and this file what to do."""

from restamp.model.conditions import Reason, StatusReason
from restamp.watcher.status import WORDS, WorkloadStatus
from tools.reference import page, table

_MEANINGS = {
    "current": "Every pod is [`new`](../rotating.md#the-evidence) for all that the workload "
    "watches. The detail names any unwatched source of which a pod has old content. There is "
    "nothing to do.",
    "rolling": "Pods are being replaced.",
    "baking": "A config rollout is done, and must [stay healthy](../stages.md#baking) a while yet.",
    "failed": "The last config rollout has failed.",
    "stale": "The workload lacks a change, and no hold is the cause. The detail says which source "
    "changed, and when.",
    "held": "A source has changed, and a [hold](../holds.md) delays the rollout. The detail says "
    "until when.",
    "would-roll": "A source has changed, and only someone else's rollout delivers the change.",
    "stamped-not-rolled": "The workload has the new stamp, and no pod with it is coming.",
    "pinned": "The workload was rolled back.",
    "blocked": "restamp cannot roll the workload until you repair something.",
    "adopted": "There is no proof, and no sign of staleness. `wait` takes this as done.",
    "adopted-older": "A pod may have old content, for which restamp does not roll by itself.",
    "unmanaged": "restamp leaves the workload alone.",
    "unknown": "restamp cannot tell. `ReadFailed`, which is listed under [`stale`](#stale), gives "
    "this status if restamp cannot read enough to see a change.",
}
# The reasons that only the commands show, and so no Event or metric.
_QUIET = {
    StatusReason.UNMANAGED: "Its namespace has no label, it has not opted in, or it opts out.",
    StatusReason.SOURCE_CHANGED: "The change is settling, or its touch is waiting for its turn.",
    StatusReason.ROLLING: "A rollout is under way, or not all pods are healthy.",
    StatusReason.BAKING: "The bake has not ended.",
    StatusReason.NO_PODS: "The workload has no pods. `wait` takes this as done.",
    StatusReason.TEMPLATE_FAILING: "A [ConfigTemplate](../templates.md) behind a source cannot be "
    "rendered.",
    StatusReason.TEMPLATE_PENDING: "A ConfigTemplate has yet to render a change.",
    StatusReason.OLDER_PODS: "A pod is older than a write from before the workload watched the "
    "source.",
    StatusReason.ADOPTED: "A pod is from before restamp or started while it was down, and no later "
    "write is known.",
    StatusReason.OUTDATED_PODS: "A terminating pod or a running Job still has old content.",
    StatusReason.UNPROVEN: "restamp is down, has not judged the live state, or may not watch pods. "
    "Or you may not read the status objects.",
}
_WAIT = "Wait."
_ROLL = "run `restamp roll deployment/NAME`"
_WAIT_OR_ROLL = f"Wait, or {_ROLL}."
_CORRECT = "Correct the value. The workload then rolls by itself."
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
    StatusReason.ADOPTED: "Nothing. For proof, run `restamp roll --users-of secret/NAME`.",
    StatusReason.OUTDATED_PODS: _WAIT,
    StatusReason.UNPROVEN: _DOCTOR,
}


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
        sections += [f"## {word}", _MEANINGS[word]]
        sections += [table(("Event", "Because", "What to do"), rows)] * bool(rows)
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
        "A workload that lacks a change is `blocked`, `held` or `would-roll` if that is the\n"
        "cause, and otherwise `stale`. With no reason at all it is `current`.",
        "A reason with a name in the first column leaves that Event when it begins. Except for\n"
        "`WouldRoll`, the name is also a value of [the metrics'](monitoring.md) label `reason`.",
        *sections,
    )
