"""`sync-files`: which mounted keys it covers, and when a pod's volumes are to be refreshed."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from restamp.evidence.history import History
from restamp.evidence.rule import REFRESH_PERIOD
from restamp.model.installation import InstallSettings
from restamp.model.objects import Json
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.pod import REFRESHED_AT, Pod
from restamp.model.references import Reference, by_source, keys_read
from restamp.model.source import SourceId, SourceMeta, WatchedKeys, covers
from restamp.model.text import listing
from restamp.model.values import Freeze
from restamp.model.workload import Workload
from restamp.model.writes import last_written
from restamp.selection.rules import Selection
from restamp.selection.sources import SourceUsage
from restamp.stamp.copies import decode_copies

SETTING = "restamp.dev/sync-files"
NEEDS_PERMISSION = "restamp may not patch pods; set the chart's patchPods (--patch-pods)"

# Pods are refreshed in rounds, this many seconds after a change. The second round is needed because
# the kubelet's cache may still be stale at the first, and restamp cannot tell.
_ROUNDS = (0.0, 5.0)
# The precision of the time in REFRESHED_AT, in seconds.
_PRECISION = 0.001


class SyncedKeys(NamedTuple):
    """The keys of one source that the kubelet refreshes, and whose change rolls nothing."""

    mounted: WatchedKeys
    usage: SourceUsage | None

    def has(self, key: str) -> bool:
        return covers(self.mounted, (key,)) and not _rolls_for(self.usage, (key,))


def synced_keys(
    workload: Workload, usages: Mapping[SourceId, SourceUsage], install: InstallSettings
) -> dict[SourceId, SyncedKeys]:
    mounted = (r for r in _unwatched(workload, usages) if not r.static)
    return {
        source: SyncedKeys(keys_read(references), usages.get(source))
        for source, references in by_source(mounted).items()
        if source.kind in install.source_kinds
    }


def without_effect(
    workload: Workload,
    selection: Selection,
    usages: Mapping[SourceId, SourceUsage],
    install: InstallSettings,
) -> list[str]:
    """Warns where `sync-files` can do nothing for a workload that sets it.

    A workload that only inherits the setting gets no warning: a namespace's default need not suit
    each of its workloads.
    """
    if not (workload.options.sync_files and selection.options.sync_files):
        return []
    if not workload.id.kind.template_path:
        return [f"{SETTING} has no effect on an operator's own pods"]
    unwatched = _unwatched(workload, usages)
    out_of_reach = {
        "the kubelet never updates a variable or a subPath mount": [
            r.source for r in unwatched if r.static
        ],
        "--resources-to-ignore leaves out that kind": [
            r.source for r in unwatched if r.source.kind not in install.source_kinds
        ],
    }
    warnings = _cannot_update(out_of_reach)
    # Without a source's content, it is not known which keys a list leaves out.
    is_unknown = any(usage.key_list and usage.scope is None for usage in usages.values())
    if not (unwatched or is_unknown):
        warnings.append(
            f"{SETTING} has no effect: it mounts no source but those that it rolls for; set "
            "restamp.dev/watch: static, or exclude a mounted source or key"
        )
    return warnings


def without_permission(
    workload: Workload,
    selection: Selection,
    usages: Mapping[SourceId, SourceUsage],
    install: InstallSettings,
) -> list[str]:
    """Warns if `sync-files` lacks --patch-pods. Server only: the command line lacks the flags."""
    if install.patch_pods or not (selection.options.sync_files and workload.id.kind.template_path):
        return []
    is_meant = workload.options.sync_files or synced_keys(workload, usages, install)
    return [f"{SETTING} has no effect: {NEEDS_PERMISSION}"] if is_meant else []


def _cannot_update(by_reason: Mapping[str, list[SourceId]]) -> list[str]:
    return [
        f"{SETTING} cannot update {listing(named)}: {why}"
        for why, sources in by_reason.items()
        if (named := dict.fromkeys(source.seen_from(source.namespace) for source in sources))
    ]


def _unwatched(workload: Workload, usages: Mapping[SourceId, SourceUsage]) -> list[Reference]:
    return [r for r in workload.references if not _rolls_for(usages.get(r.source), r.keys)]


def _rolls_for(usage: SourceUsage | None, keys: WatchedKeys) -> bool:
    return usage is not None and covers(usage.scope, keys)


def synced_changes(
    workload: Workload,
    synced: Mapping[SourceId, SyncedKeys],
    histories: Mapping[SourceId, History | None],
) -> dict[SourceId, float]:
    """When each source last changed in a synced key, if a kubelet can deliver that to a pod."""
    created = workload.created
    return {
        source: changed
        for source, history in histories.items()
        if history and not history.live.is_immutable
        if int(changed := _last_change(history, synced[source])) > created
    }


def _last_change(history: History, keys: SyncedKeys) -> float:
    known = [state for state in history.states if state.is_known]
    names = {name for state in known for name in state.key_names() if keys.has(name)}
    key_sets: list[WatchedKeys] = [(name,) for name in names]
    # Of a source with very many keys, the history tells only that some mounted key has changed.
    if any(state.digests and not state.has_every_key for state in known):
        key_sets = [keys.mounted]
    if changes := list(filter(None, map(history.last_change, key_sets))):
        return max(change.time for change in changes)
    # Before the history began, a write in managedFields is all there is to go by.
    written = last_written(history.managers, keys.mounted)
    return written if written and known and written <= known[0].since else 0


def can_speed_up(changed: float, meta: SourceMeta | None, now: float) -> bool:
    """Not once the kubelet has delivered the change by itself, nor while the source is held."""
    return now < changed + REFRESH_PERIOD and not (meta and _is_held(meta.options))


def rounds_due(changes: Mapping[SourceId, float], now: float) -> dict[SourceId, float]:
    """For each source, when its latest round of refreshes became due."""
    return {
        source: changed + after
        for source, changed in changes.items()
        for after in _ROUNDS
        if changed + after <= now
    }


def next_round(
    changes: Mapping[SourceId, float], freeze: Freeze | None, now: float
) -> float | None:
    """When there may be more to do, if nothing changes."""
    times = [changed + after for changed in changes.values() for after in _ROUNDS]
    if freeze and any(freeze.until < changed + REFRESH_PERIOD for changed in changes.values()):
        times.append(freeze.until)
    return min((time for time in times if time > now), default=None)


def is_stopped(selection: Selection, now: float) -> bool:
    """Whether refreshes are off: by the setting, observe mode, a hold or a freeze.

    Settings that only pace rollouts, such as a window, do not apply to mounted files.
    """
    options = selection.options
    return not options.sync_files or bool(
        selection.observes or _is_held(options) or selection.is_frozen(now)
    )


def _is_held(options: WorkloadOptions | SourceOptions) -> bool:
    """Whether `restamp.dev/hold` is on. An unreadable value holds, as it does for a rollout."""
    return "restamp.dev/hold" in options.given and options.hold is not False


def is_due(pod: Pod, rounds: Mapping[SourceId, float], now: float) -> bool:
    """Whether a round for a mounted source came after the pod's start and its last refresh."""
    if pod.started is None or pod.is_leaving:
        return False
    # Ignore a time in the future: it is from another clock, or was not written by restamp.
    refreshed = pod.refreshed + _PRECISION if pod.refreshed and pod.refreshed <= now else 0
    fresh = max(pod.started, refreshed)
    return any(
        not reference.static and fresh < rounds.get(reference.source, 0)
        for container in pod.containers
        for reference in container.references
    )


def refresh_patch(now: float) -> Json:
    time = datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds")
    return {"metadata": {"annotations": {REFRESHED_AT: time.replace("+00:00", "Z")}}}


def out_of_reach(workload: Workload, mounted: Mapping[SourceId, History | None]) -> list[str]:
    """Warns of the mounted sources that no refresh can update: copied and immutable ones."""
    copies = decode_copies(workload.copies, workload.id.namespace)
    found = {
        "its pods mount a snapshot's copy until their next rollout": [
            name for name in mounted if name in copies
        ],
        "the kubelet never reads an immutable source again": [
            name for name, history in mounted.items() if history and history.live.is_immutable
        ],
    }
    return _cannot_update(found)
