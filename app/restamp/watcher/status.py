"""A verdict as the one word and the detail that `status` prints and a WorkloadStatus stores."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from restamp.model.conditions import HOLDS, Condition, Reason, StatusReason
from restamp.model.times import timestamp
from restamp.stamp.observation import Observation
from restamp.watcher.evaluate import Verdict


class WorkloadStatus(StrEnum):
    CURRENT = "current"
    ROLLING = "rolling"
    BAKING = "baking"
    FAILED = "failed"
    STALE = "stale"
    HELD = "held"
    WOULD_ROLL = "would-roll"
    NOT_ROLLED = "stamped-not-rolled"
    PINNED = "pinned"
    BLOCKED = "blocked"
    ADOPTED = "adopted"
    ADOPTED_OLDER = "adopted-older"
    UNMANAGED = "unmanaged"
    UNKNOWN = "unknown"


class Status(NamedTuple):
    word: WorkloadStatus
    detail: str = ""
    sources: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None


WORDS: dict[str, WorkloadStatus] = dict.fromkeys(HOLDS, WorkloadStatus.HELD) | {
    StatusReason.UNMANAGED: WorkloadStatus.UNMANAGED,
    Reason.WOULD_ROLL: WorkloadStatus.WOULD_ROLL,
    Reason.SOURCE_MISSING: WorkloadStatus.BLOCKED,
    Reason.TOO_MANY_SOURCES: WorkloadStatus.BLOCKED,
    Reason.LIMIT_EXCEEDED: WorkloadStatus.BLOCKED,
    Reason.SOURCE_RECREATED: WorkloadStatus.UNKNOWN,
    Reason.NEWER_RECORD: WorkloadStatus.UNKNOWN,
    Reason.PINNED: WorkloadStatus.PINNED,
    StatusReason.ROLLING: WorkloadStatus.ROLLING,
    StatusReason.BAKING: WorkloadStatus.BAKING,
    Reason.ROLLOUT_FAILED: WorkloadStatus.FAILED,
    Reason.STAMPED_NOT_ROLLED: WorkloadStatus.NOT_ROLLED,
    Reason.EVICTION_BLOCKED: WorkloadStatus.NOT_ROLLED,
    Reason.EVICTION_STOPPED: WorkloadStatus.NOT_ROLLED,
    StatusReason.NO_PODS: WorkloadStatus.NOT_ROLLED,
    StatusReason.TEMPLATE_FAILING: WorkloadStatus.BLOCKED,
    StatusReason.UNPROVEN: WorkloadStatus.UNKNOWN,
    StatusReason.OUTDATED_PODS: WorkloadStatus.ROLLING,
    StatusReason.ADOPTED: WorkloadStatus.ADOPTED,
    StatusReason.OLDER_PODS: WorkloadStatus.ADOPTED_OLDER,
}


def status_of(verdict: Verdict, observation: Observation, since: str | None) -> Status:
    """Turns the verdict's first condition into a status. An unmapped reason gives `stale`.

    `since` is when the first of its pending changes was made.
    """
    status = _status(verdict, observation, since)
    if not observation.selection.observes:
        return status
    parts = [status.detail, "observed" * (status.word is not WorkloadStatus.WOULD_ROLL)]
    if spared := observation.state.spared:
        parts.append(f"restamp would have spared it {spared} rollout{'s' * (spared > 1)}")
    return status._replace(detail="; ".join(filter(None, parts)))


def _status(verdict: Verdict, observation: Observation, since: str | None) -> Status:
    conditions = [c for c in verdict.conditions if c.reason != StatusReason.SETTLING]
    if not conditions:
        old = observation.named(observation.old_unwatched)
        return Status(
            WorkloadStatus.CURRENT,
            old and f"its pods have old content of {old}, which is not watched",
        )
    first, last = conditions[0], observation.record.rollout
    word, detail = WORDS.get(first.reason, WorkloadStatus.STALE), first.message
    cause = f"for {last.cause}" if last and not last.superseded else "a new pod template"
    if first.reason == Reason.SOURCE_MISSING:
        detail = f"{observation.named(first.sources)} is missing, or lacks a key"
    elif changed := verdict.find(StatusReason.SOURCE_CHANGED):
        return _stale(first, changed, observation, since)
    elif first.reason != StatusReason.OUTDATED_PODS and word in (
        WorkloadStatus.ROLLING,
        WorkloadStatus.BAKING,
        WorkloadStatus.FAILED,
    ):
        detail = cause if word is WorkloadStatus.ROLLING else f"{cause}: {detail}"
    return Status(word, detail, _short_names(first, observation))


def is_delivered(conditions: Iterable[Condition]) -> bool:
    """Whether there is nothing left to wait for."""
    harmless = (StatusReason.NO_PODS, StatusReason.ADOPTED)
    return all(condition.reason in harmless for condition in conditions)


def needs_action(conditions: Iterable[Condition]) -> bool:
    """Whether a managed workload's pods are not known to run on its current config."""
    harmless = (StatusReason.NO_PODS, StatusReason.UNMANAGED, StatusReason.ADOPTED)
    return any(condition.reason not in harmless for condition in conditions)


def _stale(
    first: Condition, changed: Condition, observation: Observation, since: str | None
) -> Status:
    names = _short_names(changed, observation)
    if first.reason in HOLDS:
        until = timestamp(first.until) if first.until else None
        return Status(
            WORDS[first.reason], f"{changed.message}; {first.message}", names, since, until
        )
    detail = changed.message + (f" at {since}" if since else "")
    detail += "" if first is changed else f"; {first.message}"
    return Status(WorkloadStatus.STALE, detail, names, since)


def _short_names(condition: Condition, observation: Observation) -> tuple[str, ...]:
    return tuple(
        source.seen_from(observation.workload.id.namespace) for source in condition.sources
    )
