"""A workload's earlier pod templates, from its ReplicaSets or ControllerRevisions."""

from typing import NamedTuple

from restamp.kube.client import Client
from restamp.kube.resources import Resource
from restamp.model import names
from restamp.model.kind import WorkloadKind
from restamp.model.objects import Json, annotations, entries, mapping, number, strings, text
from restamp.model.workload import Workload

_HASH_LABEL = "pod-template-hash"


class Revision(NamedTuple):
    kind: WorkloadKind
    number: int
    created: str
    cause: str
    template: Json
    # Controllers copy a workload's annotations to its revisions.
    record: str | None
    notes: str | None
    name: str

    @property
    def stamp(self) -> str | None:
        return annotations(self.template).get(names.STAMP)

    @property
    def copies(self) -> str | None:
        return annotations(self.template).get(names.COPIES)


def template_in(revision: Json) -> Json:
    """A revision's pod template as the workload had it, without what the controller adds."""
    template = mapping(revision, "spec", "template")
    template = template or mapping(revision, "data", "spec", "template")
    metadata = mapping(template, "metadata")
    labels = {k: v for k, v in strings(metadata, "labels").items() if k != _HASH_LABEL}
    return {"metadata": metadata | {"labels": labels}, "spec": mapping(template, "spec")}


async def revisions_of(client: Client, workload: Workload, obj: Json) -> list[Revision]:
    """Lists the revisions that the workload owns, oldest first."""
    if workload.id.kind.revisions is None:
        return []
    resource = Resource.of(workload.id.kind.revisions)
    labels = strings(obj, "spec", "selector", "matchLabels").items()
    params = {"labelSelector": ",".join(map("=".join, labels))}
    found = [
        _revision(workload.id.kind, item)
        async for page in client.pages(resource.path(workload.id.namespace), params)
        for item in entries(page, "items")
        if any(o.get("uid") == workload.uid for o in entries(item["metadata"], "ownerReferences"))
    ]
    return sorted(found, key=lambda revision: revision.number)


def _revision(kind: WorkloadKind, item: Json) -> Revision:
    own = annotations(item)
    counted = own.get("deployment.kubernetes.io/revision", "")
    return Revision(
        kind,
        int(counted) if counted.isdecimal() else number(item, "revision"),
        text(item["metadata"], "creationTimestamp"),
        own.get(names.CHANGE_CAUSE, ""),
        template_in(item),
        own.get(names.RECORD),
        own.get(names.NOTES),
        text(item["metadata"], "name"),
    )
