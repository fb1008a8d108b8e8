"""Adds to the explanations what Events, pods and ConfigTemplates show."""

from collections.abc import Sequence
from typing import NamedTuple

from restamp.core.explanation import Wait
from restamp.core.objects import Json, mapping, strings, text
from restamp.core.reasons import MEANINGS, News
from restamp.core.status import Status, status_of, with_templates
from restamp.core.subject import Subject
from restamp.core.templating.template import Template, makers_among
from restamp.inquiry.survey import Survey
from restamp.inquiry.targets import Target
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import EVENTS, PODS
from restamp.kube.store import name_of, version_of


class Row(NamedTuple):
    subject: Subject
    status: Status


async def statuses(
    survey: Survey, targets: Sequence[Target], templates: Sequence[Template] | None = None
) -> list[Row]:
    """The ConfigTemplates are listed unless the caller has them already."""
    subjects = await survey.subjects(targets)
    managed = [subject for subject in subjects if not subject.explanation.unmanaged]
    if templates is None:
        templates = await survey.templates(survey.namespace) if managed else []
    events, makers = [], makers_among(templates)
    if managed:
        events = await survey.listed(EVENTS, survey.namespace, fieldSelector="source=restamp")
    reported = _open_reports(events)
    pods: dict[str, list[Json]] = {}
    for namespace in {subject.workload.id.namespace for subject in managed if _is_adopted(subject)}:
        pods[namespace] = await survey.listed(PODS, namespace, METADATA_LIST)

    rows = []
    for subject in subjects:
        workload, namespace = subject.workload, subject.workload.id.namespace
        oldest = _oldest_pod(subject, pods.get(namespace, [])) if _is_adopted(subject) else None
        last, wait = subject.last_rollout, reported.get(workload.uid)
        status = status_of(subject.explanation, namespace, last, wait, oldest)
        rows.append(Row(subject, with_templates(status, subject.explanation, namespace, makers)))
    return rows


def _is_adopted(subject: Subject) -> bool:
    return subject.workload.stamp is None and subject.last_rollout is None


def _oldest_pod(subject: Subject, pods: list[Json]) -> str | None:
    template = mapping(subject.obj, *subject.workload.id.kind.template_path)
    labels = strings(template, "metadata", "labels").items()
    prefix = f"{subject.workload.id.name[:40]}"
    times = [
        text(pod["metadata"], "creationTimestamp")
        for pod in pods
        if labels <= strings(pod, "metadata", "labels").items()
        and name_of(pod)[1].startswith(prefix)
        and not pod["metadata"].get("deletionTimestamp")
    ]
    return None if subject.workload.id.kind.is_cron_job else min(times, default=None)


def _open_reports(events: list[Json]) -> dict[str, Wait]:
    """For each workload's uid, the finding that no later Event has ended."""
    reports: dict[str, Wait] = {}
    for event in sorted(events, key=lambda event: version_of(event).zfill(20)):
        uid, reason = text(mapping(event, "involvedObject"), "uid"), text(event, "reason")
        if reason in MEANINGS:
            reports[uid] = Wait(reason, text(event, "message"))
        elif reason in (News.CONFIG_CHANGED, News.HOLD_ENDED, News.RESOLVED):
            reports.pop(uid, None)
    return reports
