"""Observe mode: what the record and the notes learn from other people's rollouts."""

from collections.abc import Sequence
from dataclasses import replace

from restamp.evidence.history import Evidence, History
from restamp.evidence.rule import Has, Use, judge
from restamp.model.names import PROVIDER_CLASS
from restamp.model.objects import Json, entries, mapping, text, without_annotations
from restamp.model.pod import Pod
from restamp.model.references import Reference
from restamp.model.source import widest
from restamp.stamp.compare import Compared, Comparison, State
from restamp.stamp.notes import Notes
from restamp.stamp.record import Record
from restamp.stamp.request import Delivered
from restamp.stamp.write import Write, WriteKind, same_template


def with_observation(notes: Notes, diff: Comparison | None, observes: bool, now: float) -> Notes:
    """Notes an observed workload's pending changes. `diff` is None if the pods are replaced."""
    if not (observes or notes.observed):
        return notes
    versions = {
        source.seen_from(notes.namespace): found.meta.version
        for source in (diff.changed if diff else ())
        if diff and (found := diff.watched[source].source)
    }
    sources = {}
    for name, note in notes.sources.items():
        pending = (versions[name], round(now, 3)) if name in versions else None
        is_known = pending and note.pending and note.pending[0] == pending[0]
        sources[name] = note if is_known else note.model_copy(update={"pending": pending})
    observed = observes or bool(diff and diff.changed)
    update = {"sources": sources, "observed": observed, "spared": notes.spared * observed}
    return notes.model_copy(update=update)


def pods_may_have(record: Record, diff: Comparison, copies: str | None) -> bool:
    """Whether pods that nobody saw being replaced could settle the pending change."""
    is_served_live = not (copies or diff.recreated)
    # A rotation is pending only for as long as a pod lacks it.
    has_rotated = any(source.kind == PROVIDER_CLASS for source in diff.changed)
    return record.notes.observed and diff.can_roll and is_served_live and not has_rotated


def with_delivered(write: Write, record: Record, diff: Comparison) -> Comparison:
    """Takes the changes as delivered, if the touch says that the pods have these very contents."""
    is_delivered = (
        isinstance(write.asked, Delivered)
        and write.asked == Delivered(diff.sources_hash())
        and pods_may_have(record, diff, write.old_copies)
    )
    return diff.override(State.NEW, diff.changed) if is_delivered else diff


def after_rollout_by_others(write: Write, before: Record, diff: Comparison) -> Record:
    """The record after someone else's rollout, whose pods get the live sources."""
    took_change = bool(diff.changed or before.pinned)
    is_spared = not took_change and before.key_id == diff.key.id and _is_by_peer(write)
    update = {
        "owes_stamp": before.notes.owes_stamp or took_change,
        "spared": before.notes.spared + is_spared,
        "from_stable": False,
        "pin_is_whole": False,
        "trial": None,
    }
    return replace(
        before,
        key_id=diff.key.id,
        entries=diff.for_new_pods(),
        rollout=before.rollout and before.rollout._replace(superseded=True),
        last_good_revision=None,
        listed=None,
        pinned=None,
        notes=before.notes.model_copy(update=update),
    )


def _is_by_peer(write: Write) -> bool:
    if write.kind is not WriteKind.TEMPLATE or write.old is None:
        return False
    kind = write.workload.id.kind
    old, new = kind.template(write.old), kind.template(write.new)
    has_new_marker = bool(markers_in(new) - markers_in(old))
    return has_new_marker and same_template(kind, without_markers(old), without_markers(new))


_ANNOTATIONS = ("reloader.stakater.com/last-reloaded-from", "wave.pusher.com/config-hash")
_VARIABLE_PREFIX = "STAKATER_"
_GROUPS = ("containers", "initContainers")


def markers_in(template: Json) -> set[tuple[str, str]]:
    own, spec = mapping(template, "metadata", "annotations"), mapping(template, "spec")
    containers = (container for group in _GROUPS for container in entries(spec, group))
    variables = (v for container in containers for v in entries(container, "env") if _is_marker(v))
    found = {(text(variable, "name"), text(variable, "value")) for variable in variables}
    return found | {(key, text(own, key)) for key in _ANNOTATIONS if key in own}


def without_markers(template: Json) -> Json:
    spec = mapping(template, "spec")
    groups = {
        group: [
            container | {"env": [v for v in entries(container, "env") if not _is_marker(v)]}
            for container in entries(spec, group)
        ]
        for group in _GROUPS
    }
    return without_annotations(template, _ANNOTATIONS) | {"spec": spec | groups}


def _is_marker(variable: Json) -> bool:
    return text(variable, "name").startswith(_VARIABLE_PREFIX)


def all_have(pods: Sequence[Pod], history: History, compared: Compared, now: float) -> bool:
    """Whether every pod provably has the live content. A wrong yes would be a missed rollout."""
    keys, note, source = compared.live.scope, compared.note, history.source
    if note.key_list is not None and compared.recorded:  # a key that has gone counts too
        keys = widest(keys, compared.recorded.scope)
    version, seen = note.pending or (None, None)
    history = replace(
        history,
        evidence=[Evidence(keys, version, seen, was_immutable=note.immutable)],
        # Removing a key moves no time in managedFields, which shows only if the keys have names.
        managers=() if keys is None else history.managers,
    )
    # The program may fetch a source by itself as it starts.
    unreferenced = Reference(source, "volume", keys, static=True, required=False)
    staying = [pod for pod in pods if not pod.is_terminating]
    for pod in staying:
        pod = pod._replace(started=pod.created if pod.started is None else pod.started)
        uses = [
            Use(pod, container, reference, keys)
            for container in pod.containers
            for reference in container.references
            if reference.source == source
        ] or [Use(pod, container, unreferenced, keys) for container in pod.containers]
        if pod.copies or not uses or judge(uses, history, now).has is not Has.NEW:
            return False
    return bool(staying)
