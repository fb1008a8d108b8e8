"""Where the installations run, in which versions, and which of them cover a namespace."""

from collections.abc import Iterator, Sequence

from restamp.cli.common.reader import ClusterReader
from restamp.cli.doctor.checks import Check
from restamp.kube.resources import PODS, name_of
from restamp.model import names
from restamp.model.labels import Requirement, Selector, selects
from restamp.model.objects import Json, entries, mapping, strings, text
from restamp.model.pod import has_ended
from restamp.model.text import listing
from restamp.webhook.health import ServerHealth

OURS = f"{names.APP_LABEL}=restamp"
_FINISH = "finish the upgrade; till then the older replicas ignore newer settings"


def install_namespaces(configurations: Sequence[Json]) -> list[str]:
    """The namespaces of restamp's own pods."""
    webhooks = (webhook for found in configurations for webhook in entries(found, "webhooks"))
    homes = {text(mapping(w, "clientConfig", "service"), "namespace") for w in webhooks}
    return sorted(homes - {""})


def coverage(configurations: Sequence[Json], namespaces: Sequence[Json]) -> dict[str, list[str]]:
    """For each namespace, the webhook configurations that select it as they are stored."""
    selectors = {
        name_of(configuration)[1]: [
            _selector(mapping(webhook, "namespaceSelector"))
            for webhook in entries(configuration, "webhooks")
        ]
        for configuration in configurations
    }
    labelled = {name_of(obj)[1]: strings(obj, "metadata", "labels") for obj in namespaces}
    return {
        namespace: [name for name, own in selectors.items() if any(selects(s, labels) for s in own)]
        for namespace, labels in labelled.items()
    }


def overlaps(configurations: Sequence[Json], namespaces: Sequence[Json]) -> Iterator[Check]:
    shared: dict[str, list[str]] = {}
    for namespace, covering in coverage(configurations, namespaces).items():
        if len(covering) > 1:
            shared.setdefault(" and ".join(covering), []).append(namespace)
    for which, where in shared.items():
        found = f"the installations {which} overlap in namespace {listing(where)}"
        fix = (
            "each overwrites the other's records; uninstall one, or part them with the chart's "
            "namespaces, namespacesToIgnore or namespaceSelector"
        )
        yield Check("overlap", "failed", found, fix)


def _selector(selector: Json) -> Selector:
    equal = [Requirement(k, frozenset([v])) for k, v in strings(selector, "matchLabels").items()]
    expressions = [
        Requirement(
            term["key"],
            frozenset(term["values"]) if term.get("values") else None,
            term["operator"] in ("NotIn", "DoesNotExist"),
        )
        for term in entries(selector, "matchExpressions")
    ]
    return (*equal, *expressions)


async def mixed_images(reader: ClusterReader, configurations: Sequence[Json]) -> list[Check]:
    """Warns if replicas run different images. Reads pods, as dry runs reach only one replica."""
    checks = []
    for home in install_namespaces(configurations):
        images = {
            text(container, "image")
            for pod in await reader.listed(PODS, home, labelSelector=OURS)
            if not has_ended(pod)
            for container in entries(pod["spec"], "containers")
            if text(container, "name") == "restamp"
        }
        if len(images) > 1:
            found = f"the replicas in {home} run {listing(sorted(images))}"
            checks.append(Check("versions", "warning", found, _FINISH))
    return checks


def other_leader(health: ServerHealth) -> Iterator[Check]:
    """Warns if the replica that answered and the leader run different versions."""
    answered, leader = health.version, health.leader_version
    if health.has_leader and leader != answered:
        found = f"the replica that answered runs {answered}, and the leader {leader}"
        yield Check("versions", "warning", found, _FINISH)
