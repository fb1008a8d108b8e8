"""Whether a Secrets Store rotation is pending. Each pod is judged against its own start.

Versions are not compared between pods, since nodes report at different times and some providers
give each pod its own. A pod of the present template whose mount got new versions while it ran is
the whole evidence. It stays in the cluster until that pod is replaced, and the pods that a rollout
replaces stop counting.
"""

import math
from collections.abc import Mapping
from sys import intern
from typing import NamedTuple

from restamp.model.conditions import Condition, Reason, held
from restamp.model.kind import Phase
from restamp.model.names import PROVIDER_CLASS
from restamp.model.objects import (
    Json,
    entries,
    mapping,
    number,
    sha256_of,
    text,
)
from restamp.model.options import SourceOptions
from restamp.model.pod import Pod
from restamp.model.source import Content, SourceId
from restamp.model.times import parse_timestamp
from restamp.model.workload import Workload
from restamp.stamp.compare import Comparison
from restamp.stamp.digest import Key
from restamp.stamp.notes import ClassNote
from restamp.stamp.observation import Observation
from restamp.stamp.record import Record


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


def synced_secrets(provider_class: Json) -> tuple[str, ...]:
    objects = entries(mapping(provider_class, "spec"), "secretObjects")
    return tuple(text(entry, "secretName").strip() for entry in objects)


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


def may_count(mount: Mount, note: ClassNote) -> bool:
    """What rotated before the class was followed is adopted."""
    return mount.rewrites > 0 and mount.written + 1 > note.adopted


def has_other_versions(mount: Mount, source: SourceId, note: ClassNote, key: Key) -> bool:
    """For a class that a pod mounts twice, where a rewritten mount is no evidence.

    Unless this process saw the versions change, they are compared with those that the class had
    when the pods were last replaced.
    """
    noted = _noted_versions(note, key)
    return mount.is_witnessed or noted not in ("", _versions_digest(source, content_of(mount), key))


def content_of(mount: Mount) -> Content:
    return {"versions": mount.versions}


def _versions_digest(source: SourceId, content: Content, key: Key) -> str:
    return key.id + key.value_digest(source, content)


def _noted_versions(note: ClassNote, key: Key) -> str:
    """Empty if there are none, or they were noted under another key."""
    noted = note.versions
    return noted if noted.startswith(key.id) else ""


class RotatedPod(NamedTuple):
    """One whose files have changed since it mounted them."""

    stamp: str | None
    created: float
    # A container had started by then, and has not restarted since.
    is_stale: bool


def rotated_pod(mount: Mount, pod: Pod) -> RotatedPod | None:
    if pod.is_leaving or pod.uid != mount.pod_uid:
        return None
    first = min((c.started for c in pod.containers if c.started), default=math.inf)
    # A StatefulSet's new pod may take over the object, in a write that precedes its containers.
    if mount.created < pod.created:
        is_stale = first + _MARGIN < mount.written < math.inf
        if not (is_stale or (pod.started or math.inf) + _MOUNTED_WITHIN < mount.written < math.inf):
            return None
    else:
        is_stale = first - _MARGIN < mount.written
    return RotatedPod(pod.stamp, pod.created, is_stale)


def calls_for_rollout(pod: RotatedPod, workload: Workload, record: Record, note: ClassNote) -> bool:
    """Whether one of the workload's own pods calls for a rollout."""
    verification, volumes = record.verification, workload.store_volumes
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
    return note.template == volumes.checksum and pod.created > (note.replaced or 0) - _MARGIN


def is_quick(mount: Mount, note: ClassNote) -> bool:
    """Whether it rotates often, by the mean time between rotations, which a hold does not hide."""
    return (mount.written - (note.replaced or note.adopted)) / mount.rewrites < _FLAPPING_INTERVAL


def next_class_notes(
    before: Mapping[str, ClassNote], diff: Comparison, now: float, replaces_pods: bool
) -> dict[str, ClassNote]:
    if not (volumes := diff.workload.store_volumes):
        return {}
    if not diff.selection.follows_csi:  # another replica may
        return dict(before)
    notes = {}
    for source in (source for source in diff.watched if source.kind == PROVIDER_CLASS):
        note = before.get(source.name) or ClassNote(adopted=now, template=volumes.checksum)
        # The checksum tells of a template that was written while no such notes could be.
        if replaces_pods or note.template != volumes.checksum:
            streak = note.streak + 1 if source in _quick(diff) and replaces_pods else 0
            update = {"replaced": now, "template": volumes.checksum, "streak": streak}
            note = note.model_copy(update=update)
        live, is_new = diff.watched[source].source, note.replaced == now
        is_due = source.name in volumes.repeated and (is_new or not _noted_versions(note, diff.key))
        if is_due and live and live.content:
            versions = _versions_digest(source, live.content, diff.key)
            note = note.model_copy(update={"versions": versions})
        notes[source.name] = note
    return notes


def keeps_rotating(observation: Observation, now: float) -> Condition | None:
    """Holds a workload whose classes rotate again after each rollout, until a person steps in."""
    notes, diff = observation.record.notes.classes, observation.diff
    flapping = [
        s for s in (_quick(diff) if diff else ()) if notes[s.name].streak >= FLAPPING_ROLLOUTS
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


def _quick(diff: Comparison) -> list[SourceId]:
    found = ((source, diff.watched[source].source) for source in diff.changed)
    return [s for s, live in found if live and live.meta.rotation and live.meta.rotation.is_quick]
