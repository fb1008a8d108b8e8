"""Whether a Secrets Store rotation is pending. Each pod is judged against its own start.

Versions are not compared between pods, since nodes report at different times and some providers
give each pod its own. A pod of the present template whose mount got new versions while it ran is
the whole evidence. It stays in the cluster until that pod is replaced, and the pods that a rollout
replaces stop counting.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from sys import intern
from typing import NamedTuple

from restamp.model.conditions import Condition, Reason, held
from restamp.model.installation import InstallSettings
from restamp.model.kind import Phase
from restamp.model.names import PROVIDER_CLASS
from restamp.model.objects import Json, entries, mapping, number, sha256_of, text
from restamp.model.options import SourceOptions
from restamp.model.pod import Pod
from restamp.model.source import Content, SourceId
from restamp.model.times import parse_timestamp
from restamp.stamp.compare import Comparison
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.stamp.state import ClassState


class ProviderClass(NamedTuple):
    version: str
    options: SourceOptions
    # The Secrets in its `secretObjects`.
    synced: tuple[str, ...]


class Mount(NamedTuple):
    """One class in one pod: a SecretProviderClassPodStatus."""

    provider_class: str
    pod: str
    pod_uid: str
    created: float
    # It has no status subresource, so each new set of versions raises its generation. So does
    # each poll of a pod with two volumes of the class: they share it, and differ in `targetPath`.
    rewrites: int
    # The second of the driver's last write, or infinity if managedFields do not say.
    written: float
    # A fingerprint of its objects' ids and versions. Some providers make those from the values.
    versions: bytes
    # This process saw the write that `written` dates, so it was not for a path alone.
    is_witnessed: bool = False


def read_class(obj: Json, install: InstallSettings) -> ProviderClass:
    objects = entries(mapping(obj, "spec"), "secretObjects")
    synced = tuple(text(entry, "secretName").strip() for entry in objects)
    version = text(mapping(obj, "metadata"), "resourceVersion")
    return ProviderClass(version, install.read_source(obj), synced)


def read_mount(obj: Json) -> Mount:
    metadata, status = mapping(obj, "metadata"), mapping(obj, "status")
    owners = (owner for owner in entries(metadata, "ownerReferences") if owner.get("kind") == "Pod")
    writes = (
        parse_timestamp(text(entry, "time"), math.inf)
        for entry in entries(metadata, "managedFields")
        if "f:status" in mapping(entry, "fieldsV1")
    )
    versions = sorted((text(o, "id"), text(o, "version")) for o in entries(status, "objects"))
    return Mount(
        intern(text(status, "secretProviderClassName")),
        text(status, "podName"),
        text(next(owners, {}), "uid"),
        parse_timestamp(text(metadata, "creationTimestamp"), 0),
        number(metadata, "generation", 1) - 1,
        max(writes, default=math.inf),
        sha256_of(versions),
    )


def updated(known: Mount | None, mount: Mount) -> Mount:
    """The mount after a write, which is news only if it brings other versions or another pod."""
    if known is None or known.created != mount.created:
        return mount
    if (known.pod_uid, known.versions) == (mount.pod_uid, mount.versions):
        return known
    return mount._replace(rewrites=known.rewrites + 1, is_witnessed=True)


# For the difference between the clocks of a node, the API server and restamp.
_MARGIN = 5
# Of the time when the kubelet takes a pod.
_MOUNTED_WITHIN = 60
# So many rollouts in a row, for rotations that come more often than this, and the next is held.
FLAPPING_ROLLOUTS, _FLAPPING_INTERVAL = 4, 3600
# The driver writes the synced Secret after the pod's status, and retries every few seconds.
_WAIT_FOR_SYNC = 60.0


def may_count(mount: Mount, state: ClassState) -> bool:
    """What rotated before the class was followed is adopted."""
    return mount.rewrites > 0 and mount.written + 1 > state.adopted


def content_of(mount: Mount) -> Content:
    return {"versions": mount.versions}


class RotatedPod(NamedTuple):
    """One whose files have changed since it mounted them."""

    stamp: str | None
    created: float
    # A container had started by then, and has not restarted since.
    is_stale: bool


def rotated_pod(mount: Mount, pod: Pod) -> RotatedPod | None:
    if pod.is_leaving or pod.uid != mount.pod_uid:
        return None
    first = _first_start(pod)
    # A StatefulSet's new pod may take over the object, in a write that precedes its containers.
    if mount.created < pod.created:
        is_stale = first + _MARGIN < mount.written < math.inf
        if not (is_stale or (pod.started or math.inf) + _MOUNTED_WITHIN < mount.written < math.inf):
            return None
    else:
        is_stale = first - _MARGIN < mount.written
    return RotatedPod(pod.stamp, pod.created, is_stale)


def _first_start(pod: Pod) -> float:
    return min((c.started for c in pod.containers if c.started), default=math.inf)


def starting_versions(
    mounts: Sequence[tuple[Mount, Pod]],
    all_mounts: Collection[Mount],
    source: SourceId,
    state: ClassState,
    key: Key,
) -> dict[str, tuple[str, ...]]:
    """Brings `state.versions` up to date, for a class that a pod mounts twice.

    The driver rewrites such a mount at every poll, so only its versions show a rotation. Versions
    that are mounted and that no pod started on are listed too, with no pods.
    """
    # Digests under another key compare with nothing.
    known = {d: pods for d, pods in (state.versions or {}).items() if d.startswith(key.id)}
    noted = {pod: digest for digest, pods in known.items() for pod in pods}
    found: dict[str, list[str]] = {}
    for mount, pod in mounts:
        live, rotated = _digest(mount, source, key), rotated_pod(mount, pod)
        if not (may_count(mount, state) and rotated and rotated.is_stale):
            started_on = live
        elif _short_uid(mount) in noted:
            started_on = noted[_short_uid(mount)]
        else:
            # Nobody saw it start. Versions that were there before it did cannot be a rotation.
            were_there = live in known or not known or _were_there_at_start(mount, pod, all_mounts)
            started_on = live if were_there and not mount.is_witnessed else key.id
        found.setdefault(live, [])
        found.setdefault(started_on, []).append(_short_uid(mount))
    return {digest: tuple(sorted(pods)) for digest, pods in found.items()} or dict.fromkeys(
        known, ()
    )


def _were_there_at_start(mount: Mount, pod: Pod, all_mounts: Collection[Mount]) -> bool:
    """Whether the driver reported these versions before the pod's containers started."""
    is_for_second_volume = mount.rewrites == 1 and mount.written < _first_start(pod) + _MARGIN
    return is_for_second_volume or any(
        other.versions == mount.versions and other.written + _MARGIN < pod.created
        for other in all_mounts
    )


def has_other_versions(mount: Mount, source: SourceId, state: ClassState, key: Key) -> bool:
    """Whether the mount's versions have changed under its pod, by `starting_versions`."""
    started_on_these = (state.versions or {}).get(_digest(mount, source, key), ())
    return mount.is_witnessed or _short_uid(mount) not in started_on_these


def _digest(mount: Mount, source: SourceId, key: Key) -> str:
    return key.id + key.value_digest(source, content_of(mount))


def _short_uid(mount: Mount) -> str:
    return mount.pod_uid[:13]


def calls_for_rollout(pod: RotatedPod, observation: Observation, state: ClassState) -> bool:
    """Whether one of the workload's own pods calls for a rollout."""
    workload, record = observation.workload, observation.record
    verification, volumes = observation.state.verification, workload.store_volumes
    # A pod that keeps crashing takes a correction by itself, but the evictions must start again.
    has_failed = verification and verification.evicts and verification.crash
    if not (volumes and (pod.is_stale or has_failed)):
        return False
    # Its pods outlast a new template, and with that the first stamp.
    if workload.outdated_pods and workload.keeps_old_pods:
        return pod.stamp == workload.stamp or record.rollout is None
    if pod.stamp != workload.stamp:
        return False
    # An undo brings earlier pods back into favour, so once a rollout is over they all count.
    if workload.progress.phase is Phase.DONE:
        return True
    return state.template == volumes.checksum and pod.created > (state.replaced or 0) - _MARGIN


def is_quick(mount: Mount, state: ClassState) -> bool:
    """Whether it rotates often, by the mean time between rotations, which a hold does not hide."""
    return (mount.written - (state.replaced or state.adopted)) / mount.rewrites < _FLAPPING_INTERVAL


def next_state(before: ClassState | None, observation: Observation, now: float) -> ClassState:
    """Takes note of pods that have been replaced."""
    volumes, replaced = observation.workload.store_volumes, observation.record.replaced
    assert volumes
    if before is None:
        return ClassState(round(now, 3), template=volumes.checksum)
    after = ClassState(before.adopted, template=volumes.checksum, versions=before.versions)
    if replaced and replaced > (before.replaced or before.adopted):
        return replace(after, replaced=replaced, streak=before.streak + 1 if before.is_quick else 0)
    if before.template != volumes.checksum:  # by a write that missed the webhook
        return replace(after, replaced=round(now, 3))
    return before


def keeps_rotating(observation: Observation, now: float) -> Condition | None:
    """Holds a workload whose classes rotate again after each rollout, until a person steps in."""
    flapping = [
        source
        for source in observation.changed
        if source.kind == PROVIDER_CLASS
        and (state := (observation.state.classes or {}).get(source.name))
        if state.is_quick and state.streak >= FLAPPING_ROLLOUTS
    ]
    if not flapping or len(flapping) < len(observation.changed):
        return None
    why = (
        f"because {observation.named(flapping)} has rotated again soon after each of the last "
        f"{FLAPPING_ROLLOUTS} rollouts, as versions do that differ at every poll; run restamp "
        'roll, or set restamp.dev/csi to "false"'
    )
    return held(Reason.FLAPPING, why)


def least_settle(diff: Comparison) -> float:
    """Seconds to wait for the Secret that a rotated class syncs to, so that both roll once."""
    for source in diff.changed:
        found = diff.watched[source].source
        if found and (rotation := found.meta.rotation):
            synced = diff.watched.keys() & rotation.synced
            if synced and synced.isdisjoint(diff.changed):
                return _WAIT_FOR_SYNC
    return 0
