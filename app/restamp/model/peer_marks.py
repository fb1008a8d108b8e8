"""What Reloader and Wave put on a pod template to roll it."""

from restamp.model import names
from restamp.model.objects import Json, entries, mapping, sha256_of, text, without_annotations

_ANNOTATIONS = ("reloader.stakater.com/last-reloaded-from", "wave.pusher.com/config-hash")
_VARIABLE_PREFIX = "STAKATER_"
_GROUPS = ("containers", "initContainers")


def peer_marks(template: Json) -> tuple[str, str] | None:
    """A hash of the marks, and one of the rest of the template. None if it has no mark."""
    if not (marks := _marks_in(template)):
        return None
    return sha256_of(sorted(marks))[:6].hex(), sha256_of(_without_marks(template))[:6].hex()


def _marks_in(template: Json) -> set[tuple[str, str]]:
    own, spec = mapping(template, "metadata", "annotations"), mapping(template, "spec")
    containers = (container for group in _GROUPS for container in entries(spec, group))
    variables = (v for container in containers for v in entries(container, "env") if _is_mark(v))
    found = {(text(variable, "name"), text(variable, "value")) for variable in variables}
    return found | {(key, text(own, key)) for key in _ANNOTATIONS if key in own}


def _without_marks(template: Json) -> Json:
    spec = mapping(template, "spec")
    groups = {
        group: [
            container | {"env": [v for v in entries(container, "env") if not _is_mark(v)]}
            for container in entries(spec, group)
        ]
        for group in _GROUPS
    }
    return without_annotations(template, (*_ANNOTATIONS, *names.WRITTEN_BY_US)) | {
        "spec": spec | groups
    }


def _is_mark(variable: Json) -> bool:
    return text(variable, "name").startswith(_VARIABLE_PREFIX)
