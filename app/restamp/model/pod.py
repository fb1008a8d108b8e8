"""What each container of a pod reads and since when, and whether the pod is healthy."""

import math
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple

from restamp.model import names
from restamp.model.kind import USUAL_DEADLINE, status_condition
from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.limits import LimitError
from restamp.model.objects import (
    Json,
    Owner,
    annotations,
    controller_of,
    entries,
    mapping,
    number,
    strings,
    text,
)
from restamp.model.patterns import is_source_name
from restamp.model.references import Reference, find_references, sites
from restamp.model.source import SourceId
from restamp.model.times import parse_timestamp
from restamp.model.workload import Workload

_NO_SOURCES = frozenset[SourceId]()
_GROUPS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
_CHANGED_BY_A_RUN = ("version", "ready_since", "containers", "restarts")

# Reasons that do not blame the program: it never ran, as at the first start after a subPath source
# changed, or its node went down. A second such restart does count as a crash.
_NOT_A_CRASH = ("StartError", "Unknown", "ContainerStatusUnknown")
# Another container's exit restarted the whole pod. Prefer to name that container, if known.
_RESTARTED_WITH_POD = "RestartingAllContainers"

NOT_READY = "no pod got ready"
# A watch that hangs shows no crash, so a bake ends only once the cache has proved that it was
# complete. That takes it so many seconds.
KNOWN_AFTER = 1.2

# The form of a reference that gives a volume its credential.
CREDENTIAL = "credential"
_WITH_SECRET_REF = ("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos")

# The pod annotation with the time of the last volume refresh. Changing it makes the kubelet update
# the pod's files. Nothing in it derives from a source's content.
REFRESHED_AT = "state.restamp.dev/nudged"

# In `Pod.made_for`: any kind of --extra-kinds, whose revision label restamp does not know.
EXTRA_KIND = ""
# Reversed, so that a Knative Service comes before the Deployment that Knative makes for it.
_INDIRECT_KINDS = [kind for kind in reversed(BUILT_IN_KINDS) if kind.pod_owner]
_REVISION_LABELS = tuple(dict.fromkeys(kind.revision_label for kind in BUILT_IN_KINDS))


class Container(NamedTuple):
    name: str
    # None unless the status has a start time: the container may be waiting, or just have started.
    started: float | None
    is_running: bool
    # A reference to a snapshot's copy has the copy's name, not the original's.
    references: tuple[Reference, ...]
    # When the run before that start ended, or for a waiting container its last run.
    previous_end: float | None = None


class Restart(NamedTuple):
    container: str
    times: int
    # These describe the last restart. The status keeps nothing of earlier ones.
    reason: str
    exit_code: int
    time: float = 0


class Pod(NamedTuple):
    namespace: str
    name: str
    node: str
    controller: Owner | None
    stamp: str | None
    copies: str | None
    created: float
    # When the kubelet accepted the pod, which is before it mounts anything. None if unscheduled.
    started: float | None
    is_terminating: bool
    # Sources that share a projected volume. If one is missing, the kubelet refreshes none of them.
    projected_together: frozenset[SourceId]
    containers: tuple[Container, ...]
    uid: str = ""
    version: str = ""
    # None unless the pod is ready.
    ready_since: float | None = None
    has_ended: bool = False
    # The Secrets in `imagePullSecrets`.
    pull_secrets: tuple[str, ...] = ()
    # The kind and name of each workload behind an `owner` such as a ReplicaSet, outermost first.
    made_for: tuple[tuple[str, str], ...] = ()
    # The label that tells its pod template from the workload's others. Empty if it has none.
    revision: str = ""
    restarts: tuple[Restart, ...] = ()
    # When `sync-files` last had its volumes refreshed.
    refreshed: float | None = None
    # Only in the cache, for an operator's own pod: it has settings and a record, like a workload.
    as_workload: Workload | None = None

    @property
    def owner(self) -> tuple[str, str] | None:
        """The kind and name of its controller."""
        return self.controller and (self.controller.kind, self.controller.name)

    @property
    def is_leaving(self) -> bool:
        return self.is_terminating or self.has_ended


def earlier_start(before: Pod, after: Pod) -> float | None:
    """When the containers that have now stopped or started had last done so. Infinite if none has.

    None if more has changed than those and the pod's readiness.
    """
    runs = {field: getattr(after, field) for field in _CHANGED_BY_A_RUN}
    if before._replace(**runs) != after or len(before.containers) != len(after.containers):
        return None
    changed = (
        old for old, new in zip(before.containers, after.containers, strict=True) if old != new
    )
    return min((c.started or c.previous_end or before.created for c in changed), default=math.inf)


def read_pod(obj: Json) -> Pod | None:
    """Reads a pod. None if the pod has ended, and so uses no config."""
    return None if has_ended(obj) else reduce_pod(obj)


def reduce_pod(obj: Json, earlier: Pod | None = None) -> Pod:
    """`earlier` is the last pod of this name. If it is the same pod, what it reads is reused."""
    metadata, spec, status = (mapping(obj, part) for part in ("metadata", "spec", "status"))
    namespace, own = intern(text(metadata, "namespace")), annotations(obj)
    created = parse_timestamp(text(metadata, "creationTimestamp"), 0)
    # A kubelet may have started the pod without reporting it yet, so fall back on the creation.
    started = parse_timestamp(text(status, "startTime"), created)
    is_placed = bool(text(spec, "nodeName")) or text(status, "phase") == "Running"
    owner = controller_of(obj)
    ready, labels = status_condition(status, "Ready"), strings(metadata, "labels")
    ready_since = parse_timestamp(text(ready, "lastTransitionTime"), created)
    same = earlier if earlier and earlier.uid and earlier.uid == text(metadata, "uid") else None
    return Pod(
        namespace,
        text(metadata, "name"),
        intern(text(spec, "nodeName")),
        owner and Owner(intern(owner.api_version), intern(owner.kind), owner.name, owner.uid),
        own.get(names.STAMP),
        own.get(names.COPIES),
        created,
        started if is_placed else None,
        bool(metadata.get("deletionTimestamp")),
        same.projected_together if same else _projected_together(spec, namespace),
        tuple(_containers(spec, status, namespace, same)),
        text(metadata, "uid"),
        text(metadata, "resourceVersion"),
        ready_since if ready.get("status") == "True" else None,
        has_ended(obj),
        tuple(text(secret, "name") for secret in entries(spec, "imagePullSecrets")),
        _made_for(obj, owner) if owner else (),
        next(filter(None, map(labels.get, _REVISION_LABELS)), ""),
        tuple(_restarts(status)),
        parse_timestamp(own.get(REFRESHED_AT, ""), 0) or None,
    )


def _made_for(obj: Json, owner: Owner) -> tuple[tuple[str, str], ...]:
    named = tuple(
        (kind.name, intern(name))
        for kind in _INDIRECT_KINDS
        if kind.pod_owner == owner.kind and (name := kind.name_behind(owner.name, obj))
    )
    name, _, suffix = owner.name.rpartition("-")
    is_revision = name and suffix in strings(obj, "metadata", "labels").values()
    return named or (((EXTRA_KIND, name),) if is_revision else ())


def _restarts(status: Json) -> Iterator[Restart]:
    for each in entries(status, "initContainerStatuses") + entries(status, "containerStatuses"):
        if times := number(each, "restartCount"):
            last = mapping(each, "lastState", "terminated")
            reason, ended = text(last, "reason"), parse_timestamp(text(last, "finishedAt"), 0)
            yield Restart(text(each, "name"), times, reason, number(last, "exitCode"), ended)


def _containers(spec: Json, status: Json, namespace: str, same: Pod | None) -> Iterator[Container]:
    # Finding references is most of the work, and no update of a pod can change them.
    known = {container.name: container.references for container in same.containers} if same else {}
    volumes = {text(volume, "name"): volume for volume in entries(spec, "volumes")}
    for group, statuses in _GROUPS.items():
        states = {text(s, "name"): s for s in entries(status, statuses)}
        for container in entries(spec, group):
            reported = states.get(name := text(container, "name"), {})
            state, before = mapping(reported, "state"), mapping(reported, "lastState", "terminated")
            last = mapping(state, "running") or mapping(state, "terminated")
            started = parse_timestamp(text(last, "startedAt"), 0) or None
            ended = parse_timestamp(text(before, "finishedAt"), 0) or None
            references = known[name] if name in known else _read_by(container, volumes, namespace)
            yield Container(intern(name), started, "running" in state, references, ended)


def _read_by(container: Json, volumes: dict[str, Json], namespace: str) -> tuple[Reference, ...]:
    mounted = {text(mount, "name") for mount in entries(container, "volumeMounts")}
    used = [volumes[name] for name in sorted(mounted & volumes.keys())]
    alone = {"containers": [container], "volumes": used}
    return (*_references(alone, namespace), *credentials(alone, namespace))


def _references(spec: Json, namespace: str) -> tuple[Reference, ...]:
    try:
        return find_references({"spec": spec}, namespace)
    except LimitError:  # past the limit, assume that every named source is mounted whole
        valid = (site for site in sites({"spec": spec}) if is_source_name(site.name))
        named = {SourceId(site.kind, namespace, site.name) for site in valid}
        return tuple(Reference(source, "volume", None, False, False) for source in sorted(named))


def credentials(spec: Json, namespace: str) -> Iterator[Reference]:
    """The Secrets with which the kubelet logs in to a volume's storage, as it mounts the volume."""
    for volume in entries(spec, "volumes"):
        named = [text(mapping(volume, "azureFile"), "secretName")]
        named += [text(mapping(volume, "csi", "nodePublishSecretRef"), "name")]
        named += [text(mapping(volume, kind, "secretRef"), "name") for kind in _WITH_SECRET_REF]
        for name in filter(is_source_name, named):
            yield Reference(SourceId(names.SECRET, namespace, name), CREDENTIAL, None, True, True)


def _projected_together(spec: Json, namespace: str) -> frozenset[SourceId]:
    found: set[SourceId] = set()
    for volume in entries(spec, "volumes"):
        if "projected" in volume:
            named = sites({"spec": {"volumes": [volume]}})
            together = {SourceId(site.kind, namespace, site.name) for site in named}
            found |= together if len(together) > 1 else set()
    return frozenset(found) or _NO_SOURCES


def has_ended(pod: Json) -> bool:
    return mapping(pod, "status").get("phase") in ("Succeeded", "Failed")


def crash_in(pods: Iterable[Pod], bake: float) -> str | None:
    """Describes a container restart that fails the bake, or returns None.

    The text is sent in a field manager's name, so it is short and has the most important part
    first.
    """
    crashes = [
        (pod, restart)
        for pod in pods
        for restart in pod.restarts
        if not _is_excused(restart, restart.time - pod.created - bake)
    ]
    if not crashes:
        return None
    pod, restart = min(crashes, key=lambda crash: crash[1].reason == _RESTARTED_WITH_POD)
    return (
        f"{restart.reason or 'ended'}, exit code {restart.exit_code}, "
        f"in {restart.container} of pod/{pod.name}"
    )


def _is_excused(restart: Restart, after_bake: float) -> bool:
    """Whether a container's only restart does not count as a crash.

    It does not if the program was not at fault, or if it came long after the bake would have ended.
    """
    is_unrelated = restart.reason in _NOT_A_CRASH or after_bake > USUAL_DEADLINE
    return restart.times == 1 and is_unrelated


def crash_detail(crash: str) -> str:
    if crash.startswith(NOT_READY):
        return f"after an eviction, {crash}"
    return f"a container restarted while it baked ({crash})"
