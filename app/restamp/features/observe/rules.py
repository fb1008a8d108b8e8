"""Observe mode: what the record and the notes learn from other people's rollouts."""

from dataclasses import replace

from restamp.model.objects import Json, entries, mapping, text, without_annotations
from restamp.stamp.compare import Comparison
from restamp.stamp.notes import Notes
from restamp.stamp.record import Record
from restamp.stamp.write import Write, WriteKind, same_template


def with_observation(notes: Notes, diff: Comparison | None, observes: bool) -> Notes:
    """Notes that the workload is observed. `diff` is None if the pods are being replaced."""
    if not (observes or notes.observed):
        return notes
    observed = observes or bool(diff and diff.changed)
    return notes.model_copy(update={"observed": observed, "spared": notes.spared * observed})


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
