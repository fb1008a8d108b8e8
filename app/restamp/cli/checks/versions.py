"""Whether the replicas of one installation are of different releases."""

from collections.abc import AsyncIterator, Iterator, Sequence

from restamp.cli.checks.installations import OURS, homes_of
from restamp.cli.checks.result import Check, Result
from restamp.cli.queries.reader import ClusterReader
from restamp.core.model.pod_health import has_ended
from restamp.core.status.explanation import Health
from restamp.core.util.objects import Json, entries, listing, text
from restamp.kube.resources import PODS


async def mixed_images(
    reader: ClusterReader, configurations: Sequence[Json]
) -> AsyncIterator[Check]:
    """The API server keeps its connection to one replica, so no dry run shows the others."""
    for home in homes_of(configurations):
        images = {
            text(container, "image")
            for pod in await reader.listed(PODS, home, labelSelector=OURS)
            if not has_ended(pod)
            for container in entries(pod["spec"], "containers")
            if text(container, "name") == "restamp"
        }
        if len(images) > 1:
            yield _mixed(f"the replicas in {home} run {listing(sorted(images))}")


def other_leader(health: Health) -> Iterator[Check]:
    """Whether the replica that answered and the one that leads are of different releases."""
    answered, leader = health.version, health.leader_version
    if health.has_leader and leader != answered:
        yield _mixed(f"the replica that answered runs {answered}, and the leader {leader}")


def _mixed(found: str) -> Check:
    fix = "finish the upgrade; till then the older replicas ignore newer settings"
    return Check("versions", Result.WARNING, found, fix)
