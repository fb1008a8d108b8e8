"""The CRDs of SourceStatus and WorkloadStatus. `make generate` writes the manifests from these."""

import asyncio

from restamp.errors import ApiError
from restamp.kube.client import Client
from restamp.kube.discovery import Discovery
from restamp.kube.resources import SOURCE_STATUSES, WORKLOAD_STATUSES, Resource
from restamp.log import log
from restamp.model.objects import Json, mapping

_CRDS = Resource("apiextensions.k8s.io", "v1", "customresourcedefinitions")
_SERVED_WITHIN = 30.0
_CHECK_EVERY = 0.1
# Installations share the definitions, so removing one installation must leave them.
_KEEP = {
    "helm.sh/resource-policy": "keep",
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


def _time(description: str) -> Json:
    return _text(description) | {"format": "date-time"}


def _integer(description: str) -> Json:
    return {"type": "integer", "format": "int64", "description": description}


def _object(description: str, **properties: Json) -> Json:
    return {"type": "object", "description": description, "properties": properties}


def _conditions(description: str) -> Json:
    condition = _object(
        "A condition.",
        type=_text("What the condition is about."),
        status=_text("True, False or Unknown."),
        reason=_text("Why, in one word."),
        message=_text("Why, in a sentence. It never holds a value."),
        lastTransitionTime=_time("When the status last changed."),
    )
    return {"type": "array", "description": description, "items": condition}


def _column(name: str, kind: str, field: str) -> Json:
    return {"name": name, "type": kind, "jsonPath": f".status.{field}"}


def _definition(
    resource: Resource, kind: str, description: str, columns: list[Json], **fields: Json
) -> Json:
    status = _object("Only restamp writes this. Fields not listed here may change.", **fields)
    schema = _object(
        description,
        apiVersion={"type": "string"},
        kind={"type": "string"},
        metadata={"type": "object"},
        status=status | {"x-kubernetes-preserve-unknown-fields": True},
    )
    # No status subresource, so that the leader can write a whole object in one request.
    version = {
        "name": resource.version,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": columns,
        "schema": {"openAPIV3Schema": schema},
    }
    names = {
        "kind": kind,
        "listKind": f"{kind}List",
        "plural": resource.plural,
        "singular": kind.lower(),
        "categories": ["restamp"],
    }
    return {
        "apiVersion": f"{_CRDS.group}/{_CRDS.version}",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": str(resource), "annotations": dict(_KEEP)},
        "spec": {
            "group": resource.group,
            "scope": "Namespaced",
            "names": names,
            "versions": [version],
        },
    }


DEFINITIONS = {
    SOURCE_STATUSES: _definition(
        SOURCE_STATUSES,
        "SourceStatus",
        "What restamp knows of one Secret or ConfigMap, and of the pods that read it.",
        [
            _column("Changed", "date", "changed"),
            _column("New", "integer", "pods.new"),
            _column("Old", "integer", "pods.old"),
            _column("Unknown", "integer", "pods.unknown"),
            _column("Stage", "string", "stage"),
        ],
        source=_object(
            "The source, in this namespace.", kind=_text("Its kind."), name=_text("Its name.")
        ),
        resourceVersion=_text("The version of the source that was judged."),
        changed=_time("When the content last changed. Absent if restamp knows of no change."),
        pods=_object(
            "How many of the pods that read the source have which content.",
            new=_integer("Pods that have the live content."),
            old=_integer("Pods that have earlier content."),
            unknown=_integer("Pods for which there is no proof of either."),
        ),
        stage=_text("The stage that consumers of the source wait behind, such as 1/3."),
        conditions=_conditions("Delivered says whether the pods have the live content."),
    ),
    WORKLOAD_STATUSES: _definition(
        WORKLOAD_STATUSES,
        "WorkloadStatus",
        "Whether one workload runs on its current config, and if not, why.",
        [_column("Status", "string", "status"), _column("Detail", "string", "detail")],
        workload=_object(
            "The workload, in this namespace.",
            kind=_text("Its kind."),
            name=_text("Its name."),
            uid=_text("Its UID."),
            generation=_integer("The generation that was judged."),
        ),
        status=_text("The word that `restamp status` prints."),
        detail=_text("The reason for that word. It never holds a value."),
        conditions=_conditions("Current says whether every pod has all the watched config."),
    ),
}


async def are_served(client: Client) -> bool:
    discovery = Discovery(client)
    return all([await discovery.serves(resource) for resource in DEFINITIONS])


async def install(client: Client) -> None:
    """Applies the definitions and waits until they are served. restamp can run without them."""
    try:
        for definition in DEFINITIONS.values():
            await _apply(client, definition)
    except ApiError as error:
        if error.status != 403:
            raise
        log.info("may not apply the status definitions; if they are missing, apply manifests/crds")
        return
    deadline = client.clock.monotonic() + _SERVED_WITHIN
    while not await are_served(client):
        if client.clock.monotonic() > deadline:
            log.warning("the status definitions are not served yet; starting without them")
            return
        await asyncio.sleep(_CHECK_EVERY)


async def _apply(client: Client, definition: Json) -> None:
    """Creates or updates one definition, and reads it again if another writer came first."""
    path = _CRDS.path(name=definition["metadata"]["name"])
    while True:
        stored = await client.get(path)
        if stored is None:
            written = await client.create(_CRDS.path(), definition)
        elif _needs_update(stored, definition):
            spec = stored["spec"] | definition["spec"]
            written = await client.replace(path, stored | {"spec": spec})
        else:
            return
        if written:
            return


def _needs_update(stored: Json, definition: Json) -> bool:
    # Helm 4 refuses to upgrade a field that someone else has changed. An older definition does
    # no harm meanwhile, because it keeps the fields that it does not know.
    if "meta.helm.sh/release-name" in mapping(mapping(stored, "metadata"), "annotations"):
        return False
    return any(stored["spec"].get(field) != value for field, value in definition["spec"].items())
