"""Runs the checks of `restamp doctor`, first those of the path from the API server to restamp."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from restamp.cli.common.output import Format, print_data, table
from restamp.cli.common.reader import ClusterReader
from restamp.cli.doctor.checks import (
    Check,
    certificate,
    freezes,
    owned_workloads,
    peer_remnants,
    quotas,
)
from restamp.cli.doctor.installations import (
    OURS,
    coverage,
    install_namespaces,
    mixed_images,
    other_leader,
    overlaps,
)
from restamp.errors import ApiError, SuppressStatus
from restamp.features.eviction.rules import SELECTOR
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import NAMESPACES, PODS, WEBHOOK_CONFIGURATIONS, Resource, name_of
from restamp.model import names
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.objects import Json, annotations, entries, mapping, strings, text
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.stamp.request import TouchRequest
from restamp.webhook.health import ServerHealth

_LABEL = f"kubectl label namespace {{}} {names.NAMESPACE_LABEL}={{}}"
# For what is off that a chart value alone does not bring back.
_FIXES = {
    "statusDefinitions": "set the chart's statusDefinitions to true, or apply manifests/crds",
    "statusPermissions": "grant sourcestatuses and workloadstatuses as the chart's RBAC does, "
    "then restart restamp",
}
_PROBE = {
    "metadata": {"generateName": "restamp-doctor-"},
    "spec": {
        "replicas": 0,
        "selector": {"matchLabels": {"app": "restamp-doctor"}},
        "template": {
            "metadata": {"labels": {"app": "restamp-doctor"}},
            "spec": {"containers": [{"name": "none", "image": "none"}]},
        },
    },
}


async def checkup(reader: ClusterReader) -> list[Check]:
    configurations = await _configurations(reader)
    checks = await _registration(reader, configurations)
    workloads, within = await reader.find(), defaultdict(list)
    for workload, _ in workloads:
        within[workload.id.namespace].append(workload)
    namespaces = await reader.read_namespaces(sorted({reader.namespace, *within} - {""}))
    checks += [check async for check in _path(reader, namespaces, configurations or [])]
    for name, namespace in namespaces.items():
        asking = [workload for workload in within[name] if _asks(workload, reader)]
        if asking and namespace and not namespace.is_called and not await _probe_ok(reader, name):
            found = listing(f"{w.kind_name}/{w.id.name}" for w in asking)
            problem = f"namespace {name} has no label, so nothing rolls {found}"
            checks.append(Check("namespaces", "failed", problem, _LABEL.format(name, "annotated")))
        options = namespace or NamespaceOptions()
        checks += [check async for check in quotas(reader, name, options, within[name])]
    for flag in ("observe", "hold"):
        if getattr(reader.install, flag):
            found = f"restamp runs with --{flag}, so nothing will roll"
            checks.append(Check("mode", "warning", found, f"set the chart's {flag} to false"))
    checks += owned_workloads(workloads, namespaces, reader.install)
    now, homes = reader.client.clock.now(), install_namespaces(configurations or [])
    checks += freezes(namespaces | await reader.read_namespaces(homes), homes, now)
    left = [check for found in workloads for check in peer_remnants(*found, reader.install, now)]
    return checks + (left or [Check("leftovers", "ok", "nothing is left paused or unschedulable")])


def show_checks(checks: Sequence[Check], output: Format) -> bool:
    """Returns whether none has failed."""
    if not print_data(output, {"items": [check._asdict() for check in checks]}):
        rows: list[tuple[str, ...]] = []
        for check in checks:
            rows += [check[:3], ("", "", f"Fix: {check.fix}")] if check.fix else [check[:3]]
        table(("CHECK", "RESULT", "DETAIL"), rows)
    return all(check.result != "failed" for check in checks)


async def _configurations(reader: ClusterReader) -> list[Json] | None:
    with SuppressStatus(403):
        return await reader.client.list_all(WEBHOOK_CONFIGURATIONS.path(), {"labelSelector": OURS})
    return None


async def _registration(reader: ClusterReader, configurations: list[Json] | None) -> list[Check]:
    if configurations is None:
        return [Check("registration", "skipped", "you may not list webhook configurations")]
    if not configurations:
        return [Check("registration", "failed", "restamp is not registered", "install restamp")]
    checks = list(map(_bundle_and_path, configurations))
    if len(configurations) > 1:
        only = f"metadata.name={reader.namespace}" if reader.namespace else ""
        namespaces = await reader.listed(NAMESPACES, "", METADATA_LIST, fieldSelector=only)
        checks += overlaps(configurations, namespaces)
    return checks + await mixed_images(reader, configurations)


def _bundle_and_path(configuration: Json) -> Check:
    name = name_of(configuration)[1]
    configs = [webhook["clientConfig"] for webhook in entries(configuration, "webhooks")]
    paths = [text(c, "url") or text(mapping(c, "service"), "path") for c in configs]
    if all(c.get("caBundle") for c in configs) and all("/mutate/" in path for path in paths):
        return Check("registration", "ok", f"{name} has a CA bundle and a path")
    fix = "restamp fills these in; see that its pods run, and that no tool resets them"
    return Check("registration", "failed", f"{name} lacks its CA bundle or path", fix)


async def _path(
    reader: ClusterReader,
    namespaces: dict[str, NamespaceOptions | None],
    configurations: list[Json],
) -> AsyncIterator[Check]:
    """Checks by a dry run that the API server reaches restamp, then checks restamp's health."""
    labelled = [name for name, namespace in namespaces.items() if namespace and namespace.label]
    others = []
    if configurations or not labelled:
        every = await reader.listed(NAMESPACES, "", METADATA_LIST)
        others = [obj for obj in every if _label_of(obj) is not None]
    covered = coverage(configurations, others) if configurations else {}
    # Do not probe namespaces that no webhook selects: the failure would be blamed on a firewall.
    unselected = {name for name, covering in covered.items() if not covering}
    asking = [name_of(obj)[1] for obj in others if str(_label_of(obj)).lower() != "false"]
    if missed := [n for n in asking if n in unselected and reader.namespace in ("", n)]:
        found = f"namespace {listing(missed)} has the label, but no webhook of restamp selects it"
        fix = (
            "see the chart's namespaces, namespacesToIgnore and namespaceSelector; GKE Autopilot "
            "and AKS also keep webhooks out of their own namespaces"
        )
        yield Check("namespaces", "failed" if reader.namespace else "warning", found, fix)
    labelled = [
        name for name in (*labelled, *(name_of(obj)[1] for obj in others)) if name not in unselected
    ]
    where = next(iter(labelled), reader.namespace or "default")
    try:
        health = await _probe(reader, where)
    except ApiError as error:
        fix = "run this with the edit role, in a labelled namespace that lets you make a Deployment"
        yield Check("webhook", "skipped", f"the dry run was refused: {error}", fix)
        return
    if health is None and not labelled:
        found = f"no namespace {'that restamp covers ' * bool(unselected)}is labelled"
        fix = _LABEL.format(where, "true") + "  # or =annotated, for only the workloads that opt in"
        yield Check("webhook", "failed", found, fix)
    elif health is None:
        fix = (
            "see that restamp's pods are ready, and that no firewall or NetworkPolicy keeps the "
            "API server from their webhook port (8443 unless changed)"
        )
        yield Check("webhook", "failed", f"a dry run in {where} did not reach restamp", fix)
    else:
        yield Check("webhook", "ok", f"a dry run in {where} reached restamp {health.version}")
        for check in (*_health(health, reader.client.clock.now()), *other_leader(health)):
            yield check
        asking = [] if health.evicts_pods else await _pods_that_ask(reader)
        if asking:
            problem = f"nothing evicts {listing(asking)}, which has the label {SELECTOR}"
            yield Check("features", "warning", problem, "set the chart's evictPods to true")


def _label_of(namespace: Json) -> str | None:
    return strings(namespace, "metadata", "labels").get(names.NAMESPACE_LABEL)


async def _pods_that_ask(reader: ClusterReader) -> list[str]:
    pods = await reader.listed(PODS, reader.namespace, METADATA_LIST, labelSelector=SELECTOR)
    return [f"pod/{name_of(pod)[1]}" for pod in pods]


def _health(health: ServerHealth, now: float) -> Iterator[Check]:
    yield certificate(health, now)
    if health.has_leader:
        yield Check("leader", "ok", "a replica holds the Lease")
    else:
        fix = "read restamp's log for why it cannot take the Lease"
        yield Check("leader", "failed", "no replica holds the Lease, so nothing rolls", fix)
    for problem in health.problems:
        yield Check("permissions", "failed", problem, "grant it, as the chart's RBAC does")
    if not health.problems:
        yield Check("permissions", "ok", "restamp has all that it needs")
    for problem in health.notify_problems:
        yield Check("notifications", "warning", problem, "correct notifications.secretName")
    for value, cost in health.switched_off.items():
        fix = _FIXES.get(value, f"set the chart's {value} to true")
        yield Check("features", "warning", cost, fix)


async def _probe(reader: ClusterReader, namespace: str) -> ServerHealth | None:
    params = {"dryRun": "All", "fieldManager": TouchRequest.PROBE.value}
    path = Resource.of(DEPLOYMENT).path(namespace)
    told = annotations((await reader.client.request("POST", path, _PROBE, params)).body)
    with suppress(ValidationError):
        return TypeAdapter(ServerHealth).validate_json(told.get(names.HEALTH, ""))
    return None


async def _probe_ok(reader: ClusterReader, namespace: str) -> bool:
    """Whether a dry run reaches restamp. --default-mode may cover an unlabelled namespace."""
    try:
        return await _probe(reader, namespace) is not None
    except ApiError:
        return False


def _asks(workload: Workload, reader: ClusterReader) -> bool:
    return not isinstance(
        select(workload, NamespaceOptions(Mode.ANNOTATED), reader.install), Unmanaged
    )
