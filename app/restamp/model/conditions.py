"""Why a workload is not on its current config. One list feeds Events, logs, metrics and status."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from restamp.model.source import SourceId
from restamp.model.times import timestamp

# A reason's nature. _INTENDED is a hold that works as configured, whose Event is no warning. _HOLD
# is any other hold. _FAULT is everything else.
_INTENDED, _HOLD, _FAULT = range(3)


class Reason(StrEnum):
    """Why a workload is not on its current config.

    Each reason emits an Event when it begins. All but WouldRoll are values of the metric label
    `reason`.
    """

    nature: int
    meaning: str
    # The text of the Event that reports the condition's end.
    ending: str

    def __new__(cls, value: str, nature: int, meaning: str, ending: str) -> Self:
        reason = str.__new__(cls, value)
        reason._value_, reason.nature = value, nature
        reason.meaning, reason.ending = meaning, ending
        return reason

    WOULD_ROLL = (
        "WouldRoll",
        _INTENDED,
        "The workload is [observed](../migrating.md#observe-mode), and nobody has rolled it for a "
        "change that restamp would roll it for.",
        "the change was delivered or taken back, or observe mode has ended",
    )
    FROZEN = (
        "Frozen",
        _INTENDED,
        "The workload's namespace, or restamp's own, has `restamp.dev/freeze`.",
        "it is no longer frozen",
    )
    HELD = (
        "Held",
        _INTENDED,
        "The workload or a changed source has `restamp.dev/hold`, or restamp runs with `--hold`.",
        "it is no longer held by restamp.dev/hold or --hold",
    )
    UNREADABLE_HOLD = (
        "UnreadableHold",
        _HOLD,
        "A hold's annotation cannot be read, so the workload waits.",
        "it is no longer held by an annotation that cannot be read",
    )
    CANARY = (
        "CanaryInProgress",
        _INTENDED,
        "The workload's Argo Rollout is aborted or in the middle of a canary.",
        "it no longer waits for its canary",
    )
    FLAPPING = (
        "Flapping",
        _HOLD,
        "The workload's config keeps changing. The message names who writes it.",
        "it no longer waits for its config to stop changing",
    )
    PAUSE_PERIOD = (
        "PausePeriod",
        _INTENDED,
        "Reloader's `pause-period` is gathering changes.",
        "it no longer waits out Reloader's pause-period",
    )
    MIN_INTERVAL = (
        "MinInterval",
        _INTENDED,
        "The workload's last config rollout is more recent than `restamp.dev/min-interval`.",
        "it no longer waits out restamp.dev/min-interval",
    )
    OUTSIDE_WINDOW = (
        "OutsideWindow",
        _INTENDED,
        "The workload's `restamp.dev/window` is closed.",
        "it no longer waits for restamp.dev/window to open",
    )
    WAITING_FOR_ORDER = (
        "WaitingForOrder",
        _INTENDED,
        "A consumer of the changed source with a lower `restamp.dev/order` is not good yet.",
        "it no longer waits for workloads of a lower order",
    )
    WAITING_FOR_STAGE = (
        "WaitingForStage",
        _INTENDED,
        "An earlier stage of the source's staged rollout is not good yet, or has failed.",
        "it no longer waits for an earlier stage",
    )
    WAITING_FOR_SLOT = (
        "WaitingForSlot",
        _INTENDED,
        "As many rollouts are under way as a source or the cluster allows.",
        "it no longer waits for other workloads to finish rolling",
    )
    SOURCE_MISSING = (
        "SourceMissing",
        _FAULT,
        "A required source or key is absent, so new pods could not start.",
        "it no longer waits for a missing source or key",
    )
    SOURCE_RECREATED = (
        "SourceRecreated",
        _FAULT,
        "A source that is or was immutable has been recreated. A node may keep its old content.",
        "it no longer depends on an immutable source that was recreated",
    )
    STAMPED_NOT_ROLLED = (
        "StampedNotRolled",
        _FAULT,
        "The workload has the new stamp, and cannot replace its pods by itself.",
        "its config rollout no longer waits for pods to be replaced",
    )
    EVICTION_BLOCKED = (
        "EvictionBlocked",
        _FAULT,
        "A disruption budget, a webhook or a pod that is down keeps an old pod from eviction.",
        "its evictions are no longer blocked",
    )
    EVICTION_STOPPED = (
        "EvictionStopped",
        _FAULT,
        "Evicting the old pods would not deliver the new config, or nothing would replace them.",
        "its evictions are no longer stopped",
    )
    ROLLOUT_FAILED = (
        "RolloutFailed",
        _FAULT,
        "A config rollout has passed its deadline, was aborted, or had a restart while it baked.",
        "its failed config rollout has recovered or been superseded",
    )
    PINNED = (
        "Pinned",
        _FAULT,
        "The workload was rolled back, and runs on a snapshot that differs from the live config.",
        "it is no longer pinned to older config",
    )
    REJECTED = (
        "RejectedContent",
        _HOLD,
        "A rollout would bring back content that was rolled back.",
        "it is no longer held for content that was rolled back",
    )
    JOB_NOT_STARTED = (
        "JobNotStarted",
        _FAULT,
        "The Job that `restamp.dev/run-on-change` asks for was refused.",
        "it no longer owes a Job that cannot be started",
    )
    WEBHOOK_UNREACHABLE = (
        "WebhookUnreachable",
        _FAULT,
        "restamp's patch changed nothing, because the API server did not reach the webhook.",
        "it no longer waits for the API server to reach restamp's webhook",
    )
    OVERLAP = (
        "InstallationsOverlap",
        _FAULT,
        "Another installation of restamp covers the namespace too, and overwrites the record.",
        "its record is no longer overwritten by another installation",
    )
    TOUCH_FAILED = (
        "TouchFailed",
        _FAULT,
        "The API server refused restamp's patch of the workload, often because of a policy.",
        "it no longer waits for the API server to accept restamp's patch",
    )
    READ_FAILED = (
        "ReadFailed",
        _FAULT,
        "A source could not be read.",
        "its config can be read again",
    )
    RECORDING_SKIPPED = (
        "RecordingSkipped",
        _FAULT,
        "Another webhook would change the pod template on any write.",
        "another webhook no longer keeps restamp from recording its config",
    )
    TOO_MANY_SOURCES = (
        "TooManySources",
        _FAULT,
        "The workload has more than 1,000 sources, so no config change rolls it.",
        "it is within the limit on sources again",
    )
    LIMIT_EXCEEDED = (
        "LimitExceeded",
        _FAULT,
        "The workload is past another [limit](../limits.md), so no config change rolls it.",
        "it is within restamp's limits again",
    )
    NEWER_RECORD = (
        "NewerRecord",
        _FAULT,
        "A later release of restamp wrote the record.",
        "its record can be read again",
    )


REASONS = frozenset(Reason)
INTENDED = frozenset(reason for reason in Reason if reason.nature == _INTENDED)
HOLDS = frozenset(reason for reason in Reason if reason.nature != _FAULT)


class StatusReason(StrEnum):
    """Conditions that only the commands show."""

    UNMANAGED = "Unmanaged"
    SETTLING = "Settling"
    SOURCE_CHANGED = "SourceChanged"
    ROLLING = "Rolling"
    BAKING = "Baking"
    NO_PODS = "NoPods"
    TEMPLATE_FAILING = "TemplateFailing"
    TEMPLATE_PENDING = "TemplatePending"
    OLDER_PODS = "OlderPods"
    ADOPTED = "Adopted"
    # A pod that is on its way out, or a Job's, has old content.
    OUTDATED_PODS = "OutdatedPods"
    UNPROVEN = "Unproven"


class EventReason(StrEnum):
    """The reasons of the other Events, which say what happened and not what is stuck."""

    CONFIG_CHANGED = "ConfigChanged"
    HOLD_ENDED = "HoldEnded"
    RESOLVED = "Resolved"
    WOULD_NOT_ROLL = "WouldNotRoll"
    NO_SNAPSHOT = "NoSnapshot"
    SETTING_IGNORED = "SettingIgnored"
    EVICTING = "Evicting"
    RELEASE_STOPPED = "ReleaseStopped"


@dataclass(frozen=True, slots=True)
class Condition:
    # A Reason or a StatusReason.
    reason: str
    message: str = ""
    # When the condition ends by itself. None if it lasts until something in the cluster changes.
    until: float | None = None
    sources: tuple[SourceId, ...] = ()
    # The workload waits for a rollout that has failed, so a person has to act.
    is_stopped: bool = False


NEWER_RECORD = Condition(
    Reason.NEWER_RECORD,
    "a later release of restamp wrote the record; upgrade restamp to manage it again",
)


def held(reason: Reason, why: str, until: float | None = None) -> Condition:
    end = "" if until is None else f", until {timestamp(until)}"
    return Condition(reason, f"held {why}{end}", until)


def ending(reason: str, following: Condition | None) -> str:
    ended = next((r.ending for r in Reason if r == reason), f"what {reason} reported is over")
    if following:
        return f"{ended}; the Event {following.reason} says what stands in its way now"
    return f"{ended}; there is nothing to do"
