"""What each container of a pod reads and since when, and whether the pod is healthy."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from restamp.model import names
from restamp.model.kind import USUAL_DEADLINE, status_condition
from restamp.model.limits import LimitError
from restamp.model.objects import (
    Json,
    Owner,
    annotations,
    controller_of,
    entries,
    mapping,
    number,
    text,
)
from restamp.model.references import Reference, find_references, sites
from restamp.model.source import SourceId
from restamp.model.times import parse_timestamp

_NO_SOURCES = frozenset[SourceId]()
_GROUPS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}

# The program never ran, as at the first start after a subPath source changed, or its node went
# down. The second such restart counts.
_NOT_A_CRASH = ("StartError", "Unknown", "ContainerStatusUnknown")
# A container's exit restarted its whole pod. That one is to be named, if its status still tells.
_RESTARTED_WITH_POD = "RestartingAllContainers"

NOT_READY = "no pod got ready"


class Container(NamedTuple):
    name: str
    # None unless its status says when: it may be waiting, or have started a moment ago.
    started: float | None
    is_running: bool
    # They name copies as such.
    references: tuple[Reference, ...]


class Pod(NamedTuple):
    namespace: str
    name: str
    node: str
    # The kind and name of its controller.
    owner: tuple[str, str] | None
    stamp: str | None
    copies: str | None
    created: float
    # When the kubelet took it, which is before it mounts anything. None if it has not.
    started: float | None
    is_terminating: bool
    # The sources in a projected volume with another, whose absence would stop their refresh.
    projected_together: frozenset[SourceId]
    containers: tuple[Container, ...]


def read_pod(obj: Json) -> Pod | None:
    """None if it has ended: it then holds nothing."""
    metadata, spec, status = (mapping(obj, part) for part in ("metadata", "spec", "status"))
    if has_ended(obj):
        return None
    namespace, own = intern(text(metadata, "namespace")), annotations(obj)
    created = parse_timestamp(text(metadata, "creationTimestamp"), 0)
    # A kubelet may have started it and not yet have said so.
    started = parse_timestamp(text(status, "startTime"), created)
    is_placed = bool(text(spec, "nodeName")) or text(status, "phase") == "Running"
    owner = controller_of(obj)
    return Pod(
        namespace,
        text(metadata, "name"),
        intern(text(spec, "nodeName")),
        (intern(owner.kind), intern(owner.name)) if owner else None,
        own.get(names.STAMP),
        own.get(names.COPIES),
        created,
        started if is_placed else None,
        bool(metadata.get("deletionTimestamp")),
        _projected_together(spec, namespace),
        tuple(_containers(spec, status, namespace)),
    )


def _containers(spec: Json, status: Json, namespace: str) -> Iterator[Container]:
    volumes = {text(volume, "name"): volume for volume in entries(spec, "volumes")}
    for group, statuses in _GROUPS.items():
        states = {text(s, "name"): mapping(s, "state") for s in entries(status, statuses)}
        for container in entries(spec, group):
            mounted = {text(mount, "name") for mount in entries(container, "volumeMounts")}
            alone = {
                "containers": [container],
                "volumes": [volumes[n] for n in mounted & volumes.keys()],
            }
            state = states.get(name := text(container, "name"), {})
            last = mapping(state, "running") or mapping(state, "terminated")
            started = parse_timestamp(text(last, "startedAt"), 0) or None
            references = _shared(_references(alone, namespace))
            yield Container(intern(name), started, "running" in state, references)


@lru_cache(64)
def _shared(references: tuple[Reference, ...]) -> tuple[Reference, ...]:
    """A workload's pods read the same, and a list has them side by side."""
    return references


def _references(spec: Json, namespace: str) -> tuple[Reference, ...]:
    try:
        return find_references({"spec": spec}, namespace)
    except LimitError:  # then all that is known is that it names them
        named = {SourceId(site.kind, namespace, site.name) for site in sites({"spec": spec})}
        return tuple(Reference(source, "volume", None, False, False) for source in sorted(named))


def _projected_together(spec: Json, namespace: str) -> frozenset[SourceId]:
    found: set[SourceId] = set()
    for volume in entries(spec, "volumes"):
        if "projected" in volume:
            named = sites({"spec": {"volumes": [volume]}})
            together = {SourceId(site.kind, namespace, site.name) for site in named}
            found |= together if len(together) > 1 else set()
    return frozenset(found) or _NO_SOURCES


class Restart(NamedTuple):
    container: str
    times: int
    # Of the last one. Earlier ones leave no trace.
    reason: str
    exit_code: int
    time: float = 0


class PodHealth(NamedTuple):
    name: str
    stamp: str | None
    created: float
    ready_since: float | None
    is_leaving: bool
    restarts: tuple[Restart, ...]
    uid: str = ""
    owner: Owner | None = None


def has_ended(pod: Json) -> bool:
    return mapping(pod, "status").get("phase") in ("Succeeded", "Failed")


def read_health(obj: Json) -> PodHealth:
    metadata, status = mapping(obj, "metadata"), mapping(obj, "status")
    created = parse_timestamp(text(metadata, "creationTimestamp"), 0)
    ready = status_condition(status, "Ready")
    since = parse_timestamp(text(ready, "lastTransitionTime"), created)
    containers = entries(status, "initContainerStatuses") + entries(status, "containerStatuses")
    return PodHealth(
        text(metadata, "name"),
        annotations(obj).get(names.STAMP),
        created,
        since if ready.get("status") == "True" else None,
        bool(metadata.get("deletionTimestamp")) or has_ended(obj),
        tuple(
            Restart(
                text(container, "name"),
                times,
                text(last, "reason"),
                number(last, "exitCode"),
                parse_timestamp(text(last, "finishedAt"), 0),
            )
            for container in containers
            if (times := number(container, "restartCount"))
            for last in [mapping(container, "lastState", "terminated")]
        ),
        text(metadata, "uid"),
        controller_of(obj),
    )


def crash_in(pods: Iterable[PodHealth], bake: float) -> str | None:
    """Short, since it travels as a field manager, and what matters most comes first."""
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
    """Also one that came long after the bake would have ended, had anyone been looking."""
    is_unrelated = restart.reason in _NOT_A_CRASH or after_bake > USUAL_DEADLINE
    return restart.times == 1 and is_unrelated


def crash_detail(crash: str) -> str:
    if crash.startswith(NOT_READY):
        return f"after an eviction, {crash}"
    return f"a container restarted while it baked ({crash})"
