"""Reads one workload's pods. They are listed as needed, and never watched."""

from collections.abc import Callable
from typing import TypeVar

from restamp.errors import SuppressStatus
from restamp.kube.client import Client
from restamp.kube.resources import PODS, path_of
from restamp.model.objects import Json, entries, strings
from restamp.model.workload import WorkloadId

T = TypeVar("T")


async def pods_of(
    client: Client, workload: WorkloadId, read: Callable[[Json], T]
) -> list[T] | None:
    """Lists a workload's pods. None if they have no label to be found by, or may not be listed."""
    obj = await client.get(path_of(workload)) or {}
    labels = strings(obj, "spec", "selector", "matchLabels")
    if not (labels := labels or strings(workload.kind.template(obj), "metadata", "labels")):
        return None
    params = {"labelSelector": ",".join(map("=".join, labels.items()))}
    with SuppressStatus(403):
        pages = client.pages(PODS.path(workload.namespace), params)
        return [read(item) async for page in pages for item in entries(page, "items")]
    return None
