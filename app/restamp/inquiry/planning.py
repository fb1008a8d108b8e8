"""Compares sources in files with the live ones. It only reads."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from restamp.core.forecast import Edit, Forecast, forecast
from restamp.core.objects import Json, annotations, entries, mapping, text
from restamp.core.sources import SourceId, fingerprints
from restamp.core.subject import Subject
from restamp.inquiry.survey import Survey
from restamp.kube.client import ApiError
from restamp.kube.resources import SOURCES

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_FIELDS = ("data", "binaryData")


class Plan(NamedTuple):
    edits: dict[SourceId, Edit]
    forecasts: list[tuple[Subject, Forecast]]


async def plan(survey: Survey, sources: Sequence[tuple[SourceId, Json]]) -> Plan:
    edits = {source: await _edit(survey, source, obj) for source, obj in sources}
    namespaces = sorted({source.namespace for source in edits}) if survey.namespace else [""]
    subjects = [s for name in namespaces for s in await replace(survey, namespace=name).subjects()]
    forecasts = [(s, forecast(s.explanation, s.workload.id.namespace, edits)) for s in subjects]
    return Plan(edits, [(subject, found) for subject, found in forecasts if found])


async def _edit(survey: Survey, source: SourceId, obj: Json) -> Edit:
    given, settings = fingerprints(source.kind, obj), survey.policy.settings_in(obj)
    try:
        live = await survey.client.get(SOURCES[source.kind].path(source.namespace, source.name))
    except ApiError as error:
        if error.status != 403:
            raise
        survey.notes[f"you may not read {source.kind}s, so each key counts as a change"] = None
        return Edit(None, given, settings, is_blind=True)
    if live is None:
        return Edit(None, given, settings)
    before, applied = fingerprints(source.kind, live), _applied_keys(live)
    kept = {key: value for key, value in before.items() if key not in applied}
    return Edit(before, kept | dict(given), settings)


def _applied_keys(live: Json) -> set[str]:
    """An apply removes the keys that it set before and no longer lists. Others stay."""
    # Keys from stringData are stored under data, where the apply does not look for them.
    with suppress(KeyError, ValueError, RecursionError):
        last = json.loads(annotations(live)[_LAST_APPLIED])
        return {key for field in _FIELDS for key in mapping(last, field)}
    managers = entries(mapping(live, "metadata"), "managedFields")
    appliers = [entry for entry in managers if text(entry, "operation") == "Apply"]
    return {
        key.removeprefix("f:")
        for entry in appliers
        if len(appliers) == 1 or text(entry, "manager") == "kubectl"
        for field in _FIELDS
        for key in mapping(entry, "fieldsV1", f"f:{field}")
    }
