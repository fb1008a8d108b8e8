"""Adds to the explanations what Events, pods and ConfigTemplates show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.queries.pods import readers_around, sightings_in
from restamp.cli.queries.reader import ClusterReader
from restamp.cli.queries.targets import Target
from restamp.core.model.conditions import REASONS, Condition, EventReason
from restamp.core.model.sources import SourceId
from restamp.core.model.workload import WorkloadId
from restamp.core.rollout.evaluate import Verdict, evaluate
from restamp.core.status.report import WorkloadReport
from restamp.core.status.summary import Status, status_of
from restamp.core.templating.feeding import unobserved, unrendered
from restamp.core.templating.graph import TemplateGraph
from restamp.core.util.objects import Json, mapping, text
from restamp.kube.resources import EVENTS
from restamp.kube.store import version_of


class Row(NamedTuple):
    report: WorkloadReport
    status: Status
    verdict: Verdict


async def statuses(
    reader: ClusterReader, targets: Sequence[Target], templates: TemplateGraph | None = None
) -> list[Row]:
    """The ConfigTemplates are listed unless the caller has them already."""
    # First, so that an output whose template is seen as rendered is also seen with that content.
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
        facts = replace(
            report.facts(reported.get(workload.uid)),
            doubts=[*explanation.doubts, *unobserved(report, templates)],
            unrendered=unrendered(report, templates),
            newer_than_pods=tuple(
                s for s in explanation.watched if s in older.get(workload.id, ())
            ),
        )
        verdict = evaluate(facts, reader.client.clock.now())
        rows.append(Row(report, status_of(verdict, facts, explanation), verdict))
    return rows


def _is_adopted(report: WorkloadReport) -> bool:
    """Whether it watches something that its stamp was not made on, as far as the server says."""
    sightings = sightings_in(report.explanation).values()
    if report.workload.stamp and sightings:
        return any(sighting.seen and not sighting.stamp for sighting in sightings)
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
