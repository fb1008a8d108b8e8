"""Each workload's status: its explanation, with what Events, pods and ConfigTemplates show."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from restamp.cli.common.pods import evidence_in, readers_around
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.targets import Target
from restamp.cli.common.templates import unobserved, unrendered
from restamp.features.templates.graph import TemplateGraph
from restamp.kube.resources import EVENTS, version_of
from restamp.model.conditions import HOLDS, REASONS, Condition, EventReason, Reason, StatusReason
from restamp.model.objects import Json, mapping, text
from restamp.model.source import SourceId
from restamp.model.times import timestamp
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import State
from restamp.stamp.observation import Observation
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.webhook.explanation import Explanation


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
    ADOPTED_OLDER = "adopted-older"
    UNMANAGED = "unmanaged"
    UNKNOWN = "unknown"


class Status(NamedTuple):
    word: WorkloadStatus
    detail: str = ""
    sources: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None


_WORDS: dict[str, WorkloadStatus] = dict.fromkeys(HOLDS, WorkloadStatus.HELD) | {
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
    StatusReason.UNVERIFIED: WorkloadStatus.UNKNOWN,
    StatusReason.OLDER_PODS: WorkloadStatus.ADOPTED_OLDER,
}


def status_of(verdict: Verdict, observation: Observation, explanation: Explanation) -> Status:
    """Turns the verdict's first condition into a status. An unmapped reason gives `stale`."""
    status = _status(verdict, observation, explanation)
    if not explanation.is_observed:
        return status
    parts = [status.detail, "observed" * (status.word is not WorkloadStatus.WOULD_ROLL)]
    if spared := observation.record.notes.spared:
        parts.append(f"restamp would have spared it {spared} rollout{'s' * (spared > 1)}")
    return status._replace(detail="; ".join(filter(None, parts)))


def _status(verdict: Verdict, observation: Observation, explanation: Explanation) -> Status:
    if not verdict.conditions:
        return Status(WorkloadStatus.CURRENT)
    first, last = verdict.conditions[0], observation.record.rollout
    word, detail = _WORDS.get(first.reason, WorkloadStatus.STALE), first.message
    cause = f"for {last.cause}" if last and not last.superseded else "a new pod template"
    if first is observation.last_event and not observation.changed:
        return Status(word, detail)
    if first.reason == Reason.SOURCE_MISSING:
        detail = f"{observation.named(first.sources)} is missing, or lacks a key"
    elif changed := verdict.find(StatusReason.SOURCE_CHANGED):
        return _stale(first, changed, observation, explanation)
    elif word in (WorkloadStatus.ROLLING, WorkloadStatus.BAKING, WorkloadStatus.FAILED):
        detail = cause if word is WorkloadStatus.ROLLING else f"{cause}: {detail}"
    return Status(word, detail, _short_names(first, observation))


def is_delivered(verdict: Verdict) -> bool:
    """Whether there is nothing left to wait for."""
    harmless = (StatusReason.NO_PODS, StatusReason.OLDER_PODS)
    return all(condition.reason in harmless for condition in verdict.conditions)


def needs_action(verdict: Verdict) -> bool:
    """Whether a managed workload's pods are not known to run on its current config."""
    harmless = (StatusReason.NO_PODS, StatusReason.UNMANAGED)
    return any(condition.reason not in harmless for condition in verdict.conditions)


def _stale(
    first: Condition, changed: Condition, observation: Observation, explanation: Explanation
) -> Status:
    # The watcher may have started after the edit, and the source may have been edited again.
    times = [source.edited for source in explanation.in_state(State.CHANGED) if source.edited]
    times += [timestamp(seen)] if (seen := explanation.standing.stale_since) else []
    since, names = min(times, default=None), _short_names(changed, observation)
    if first.reason in HOLDS:
        until = timestamp(first.until) if first.until else None
        return Status(
            _WORDS[first.reason], f"{changed.message}; {first.message}", names, since, until
        )
    detail = changed.message + (f" at {since}" if since else "")
    detail += "" if first is changed else f"; {first.message}"
    return Status(WorkloadStatus.STALE, detail, names, since)


def _short_names(condition: Condition, observation: Observation) -> tuple[str, ...]:
    return tuple(
        source.seen_from(observation.workload.id.namespace) for source in condition.sources
    )


class Row(NamedTuple):
    report: WorkloadReport
    status: Status
    verdict: Verdict


async def statuses(
    reader: ClusterReader, targets: Sequence[Target], templates: TemplateGraph | None = None
) -> list[Row]:
    """Finds each target's status. Lists the ConfigTemplates unless the caller passes them."""
    # List templates first, so that an output read later is at least as new as its status says.
    templates = templates or TemplateGraph(await reader.templates(reader.namespace))
    reports = await reader.reports(targets)
    managed = [report for report in reports if not report.explanation.unmanaged]
    events = []
    if managed:
        events = await reader.listed(EVENTS, reader.namespace, fieldSelector="source=restamp")
    reported = _open_conditions(events)
    adopted = [report for report in managed if _is_adopted(report)]
    older: dict[WorkloadId, set[SourceId]] = {}
    for found in await readers_around(reader, adopted, with_others=False) if adopted else ():
        if found.workload and found.answer.is_older:
            older.setdefault(found.workload.id, set()).add(found.source)

    rows = []
    for report in reports:
        workload, explanation = report.workload, report.explanation
        observation = replace(
            report.observation(reported.get(workload.uid)),
            unknown=[*explanation.doubts, *unobserved(report, templates)],
            unrendered=unrendered(report, templates),
            newer_than_pods=tuple(
                s for s in explanation.watched if s in older.get(workload.id, ())
            ),
        )
        verdict = evaluate(observation, reader.client.clock.now())
        rows.append(Row(report, status_of(verdict, observation, explanation), verdict))
    return rows


def _is_adopted(report: WorkloadReport) -> bool:
    """Whether the workload watches a source that was adopted, with no stamp made for it."""
    evidence = evidence_in(report.explanation).values()
    if report.workload.stamp and evidence:
        return any(each.seen and not each.stamp for each in evidence)
    return report.workload.stamp is None and report.last_rollout is None


def _open_conditions(events: list[Json]) -> dict[str, Condition]:
    """For each workload's uid, the condition that no later Event has ended."""
    reports: dict[str, Condition] = {}
    for event in sorted(events, key=lambda event: version_of(event).zfill(20)):
        uid, reason = text(mapping(event, "involvedObject"), "uid"), text(event, "reason")
        if reason in REASONS:
            reports[uid] = Condition(reason, text(event, "message"))
        elif reason in (EventReason.CONFIG_CHANGED, EventReason.HOLD_ENDED, EventReason.RESOLVED):
            reports.pop(uid, None)
    return reports
