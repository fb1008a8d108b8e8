"""Each workload's status: its explanation, with what Events, pods and ConfigTemplates show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.reader import READ_ONLY, ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.stored_statuses import StoredStatus, stored_statuses
from restamp.cli.common.targets import Target
from restamp.cli.common.templates import unobserved, unrendered
from restamp.features.templates.graph import TemplateGraph
from restamp.kube.resources import EVENTS, version_of
from restamp.model.conditions import REASONS, Condition, EventReason, StatusReason
from restamp.model.objects import Json, mapping, text
from restamp.model.times import timestamp
from restamp.stamp.compare import State
from restamp.watcher.evaluate import Verdict, evaluate
from restamp.watcher.status import Status, WorkloadStatus, is_delivered, status_of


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
    now = reader.client.clock.now()
    rows = [_row(report, reported.get(report.workload.uid), templates, now) for report in reports]
    # The webhook knows the records, and only the leader knows the pods.
    asked = [row.report for row in rows if _needs_stored(row, reader)]
    verified = {report.workload.id for report in asked if report.explanation.is_verified}
    stored = await stored_statuses(reader, [report.workload for report in asked], verified)
    if any(found.status.word is not WorkloadStatus.UNKNOWN for found in stored.values()):
        reader.notes.pop(READ_ONLY, None)
    return [_with_stored(row, stored.get(row.report.workload.id)) for row in rows]


def _row(
    report: WorkloadReport, last_event: Condition | None, templates: TemplateGraph, now: float
) -> Row:
    explanation = report.explanation
    observation = replace(
        report.observation(last_event),
        unknown=[*explanation.doubts, *unobserved(report, templates)],
        unrendered=unrendered(report, templates),
    )
    verdict = evaluate(observation, now)
    # The watcher may have started after the edit, and the source may have been edited again.
    times = [source.edited for source in explanation.in_state(State.CHANGED) if source.edited]
    times += [timestamp(seen)] if (seen := explanation.standing.stale_since) else []
    status = status_of(verdict, observation, explanation.is_observed, min(times, default=None))
    return Row(report, status, verdict)


def _needs_stored(row: Row, reader: ClusterReader) -> bool:
    """Whether the record gives no reason against `current`, or the caller may not ask about it."""
    explanation = row.report.explanation
    if explanation.unmanaged:
        return False
    if not explanation.is_verified:
        of_templates = (StatusReason.TEMPLATE_FAILING, StatusReason.TEMPLATE_PENDING)
        return reader.is_read_only and not row.verdict.find(*of_templates)
    return is_delivered(row.verdict)


def _with_stored(row: Row, stored: StoredStatus | None) -> Row:
    if stored is None:
        return row
    is_unproven = stored.status.word is WorkloadStatus.UNKNOWN
    if is_unproven and not row.report.explanation.is_verified:
        return row  # what its record and its Events say
    return Row(row.report, stored.status, row.verdict._replace(conditions=stored.conditions))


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
