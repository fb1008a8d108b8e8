"""The checks of the certificate, freezes, quotas and single workloads, each with its fix."""

import json
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from restamp.cli.audit.protection import runs_reloader_for_all
from restamp.cli.common.reader import ClusterReader
from restamp.features.snapshots.copies import asked_kinds
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import SOURCES, Resource, name_of
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.objects import Json, mapping, strings, text
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.patterns import is_source_name
from restamp.model.text import listing
from restamp.model.times import parse_duration, parse_timestamp, timestamp
from restamp.model.workload import Workload
from restamp.selection.rules import Unmanaged
from restamp.selection.select import opted_out, select
from restamp.stamp.copies import decode_copies
from restamp.webhook.health import ServerHealth


class Check(NamedTuple):
    check: str
    result: Literal["ok", "skipped", "warning", "failed"]
    found: str
    fix: str = ""


_WEEK = 7 * 86400


def certificate(health: ServerHealth, now: float) -> Check:
    """Checks expiry as the alert `RestampCertificateExpiring` does.

    Renewal is due with a third of the lifetime left, so under a quarter means it is overdue.
    """
    expires = f"it expires at {timestamp(health.certificate_expires)}"
    if health.certificate_expires - now < min(_WEEK, health.certificate_lifetime / 4):
        return Check("certificate", "warning", expires, "find out why it has not been renewed")
    return Check("certificate", "ok", expires)


def freezes(
    namespaces: Mapping[str, NamespaceOptions | None], homes: Collection[str], now: float
) -> Iterator[Check]:
    for name, namespace in sorted(namespaces.items()):
        if namespace and namespace.freeze and namespace.freeze.is_in_force(now):
            where = "anywhere" if name in homes else "there"
            found = f"namespace {name} is frozen, so no config rollout starts {where}"
            found += f" ({reason})" if (reason := namespace.freeze.reason) else ""
            fix = f"when it may end: kubectl annotate namespace {name} restamp.dev/freeze-"
            yield Check("freeze", "warning", found, fix)


_QUOTAS = Resource("", "v1", "resourcequotas")


async def quotas(
    reader: ClusterReader, name: str, namespace: NamespaceOptions, workloads: Sequence[Workload]
) -> AsyncIterator[Check]:
    kinds = {source.kind for w in workloads for source in decode_copies(w.copies, name)}
    kinds.update(k for w in workloads for k in asked_kinds(w.options_in(namespace)))
    for quota in await reader.listed(_QUOTAS, name) if kinds else ():
        hard, used = strings(quota, "spec", "hard"), strings(quota, "status", "used")
        for resource in (SOURCES[kind] for kind in sorted(kinds)):
            for limit in sorted(hard.keys() & {resource.plural, f"count/{resource.plural}"}):
                selector = names.COPY_LABEL
                copies = await reader.listed(resource, name, METADATA_LIST, labelSelector=selector)
                taken = f"{used[limit]} used, " if limit in used else ""
                found = (
                    f"snapshots count against ResourceQuota {name_of(quota)[1]} in {name} "
                    f"({limit}: {hard[limit]} allowed, {taken}{len(copies)} by copies); "
                    "once it is full, your own are refused"
                )
                fix = "allow one more for each source and revision, or lower revisionHistoryLimit"
                yield Check("quota", "warning", found, fix)


def owned_workloads(
    workloads: Sequence[tuple[Workload, Json]],
    namespaces: Mapping[str, NamespaceOptions | None],
    install: InstallSettings,
) -> Iterator[Check]:
    reloader = next(
        (w for w, obj in workloads if runs_reloader_for_all(w.id.kind.template(obj))), None
    )

    def is_left_out(workload: Workload) -> bool:
        namespace = namespaces[workload.id.namespace] or NamespaceOptions()
        # Without a label, the chart's defaultMode decides, which only the server knows.
        is_for_all = namespace.label is None or namespace.mode is Mode.ALL
        return (
            bool(workload.has_controller and workload.references and not opted_out(workload))
            and bool(reloader or is_for_all)
            and isinstance(select(workload, NamespaceOptions(Mode.ALL), install), Unmanaged)
        )

    if not (owned := listing(workload.id for workload, _ in workloads if is_left_out(workload))):
        return
    found = (
        f"a controller owns {owned}; Reloader's --auto-reload-all covers such "
        "workloads, and restamp's true does not"
    )
    if reloader:
        fix = 'have each owner give its workload the annotation restamp.dev/enabled: "true"'
        yield Check("owned", "warning", f"{found}; {reloader.id} has that flag", fix)
    else:
        yield Check("owned", "ok", found)


_PAUSED_AT = "deployment.reloader.stakater.com/paused-at"
_WAVE_SCHEDULER = "wave.pusher.com/invalid"
_WAVE_SAVED = "wave.pusher.com/scheduling-disabled"
# Seconds of slack for Reloader's timer and for clock skew.
_RESUMES_WITHIN = 10


def peer_remnants(
    workload: Workload, obj: Json, install: InstallSettings, now: float
) -> Iterator[Check]:
    """Finds a pause that Reloader left on a workload, or a scheduler name that Wave left."""
    what = workload.kubectl_name
    kubectl, name = f"kubectl -n {workload.id.namespace}", f"{what} in {workload.id.namespace}"
    if _PAUSED_AT in workload.options.given and mapping(obj, "spec").get("paused"):
        if now < (ends := _pause_ends(workload, install)) + _RESUMES_WITHIN:
            found = f"Reloader has paused {name} until {timestamp(ends)}; keep it running till then"
            yield Check("leftovers", "ok", found)
        else:
            fix = f"{kubectl} rollout resume {what}"
            yield Check("leftovers", "failed", f"Reloader left {name} paused", fix)
    pod = mapping(obj, *workload.id.kind.template_path, "spec")
    if text(pod, "schedulerName") == _WAVE_SCHEDULER:
        saved = workload.options.given.get(_WAVE_SAVED, "")
        patch: Json = {"spec": {"schedulerName": saved if is_source_name(saved) else None}}
        for step in reversed(workload.id.kind.template_path):
            patch = {step: patch}
        fix = f"{kubectl} patch {what} --type=merge -p '{json.dumps(patch, separators=(',', ':'))}'"
        yield Check("leftovers", "failed", f"Wave left {name} unschedulable", fix)


def _pause_ends(workload: Workload, install: InstallSettings) -> float:
    given = workload.options.given
    try:
        period = parse_duration(
            given.get(install.reloader_names["pause_deployment_annotation"], "")
        )
        ends = parse_timestamp(given[_PAUSED_AT], 0) + period
        timestamp(ends)
    except ValueError:  # also a time past the year 9999
        return 0
    return ends
