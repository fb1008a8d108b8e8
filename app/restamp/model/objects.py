"""Reads and patches API objects, which may have any shape: a CRD's schema promises nothing."""

import copy
import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import jsonpatch
from jsonpointer import JsonPointer, escape

Json = dict[str, Any]

# The API server's limit for one object's keys and values together.
MAX_ANNOTATION_BYTES = 256 * 1024


def mapping(value: Any, *path: str) -> Json:
    """The object at `path`, or an empty one."""
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def entries(holder: Json, field: str) -> list[Json]:
    """The objects in a list field."""
    value = holder.get(field)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(holder: Json, field: str) -> str:
    value = holder.get(field)
    return value if isinstance(value, str) else ""


def number(holder: Json, field: str, default: int = 0) -> int:
    value = holder.get(field)
    return value if isinstance(value, int) else default


def strings(holder: Json, *path: str) -> dict[str, str]:
    """The string values of the map at `path`."""
    return {key: value for key, value in mapping(holder, *path).items() if isinstance(value, str)}


def annotations(holder: Json) -> dict[str, str]:
    return strings(holder, "metadata", "annotations")


def without_annotations(holder: Json, keys: Collection[str]) -> Json:
    metadata = mapping(holder, "metadata")
    others = {k: v for k, v in mapping(metadata, "annotations").items() if k not in keys}
    return holder | {"metadata": metadata | {"annotations": others}}


def count_values(value: Any, most: int) -> int:
    """Counts the fields and list items in a JSON value, and stops once past `most`."""
    count, holders = 0, [value]
    while holders and (count := count + len(holder := holders.pop())) <= most:
        inner = holder.values() if isinstance(holder, dict) else holder
        holders += [item for item in inner if isinstance(item, (dict, list))]
    return count


class Owner(NamedTuple):
    api_version: str
    kind: str
    name: str
    uid: str


def controller_of(obj: Json) -> Owner | None:
    owners = (
        o for o in entries(mapping(obj, "metadata"), "ownerReferences") if o.get("controller")
    )
    fields = ("apiVersion", "kind", "name", "uid")
    return next((Owner(*(text(owner, field) for field in fields)) for owner in owners), None)


def sha256_of(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()


class AnnotationsTooLargeError(Exception):
    """The API server would refuse the patched object, whatever the failure policy."""


def set_annotations(obj: Json, path: Sequence[str], wanted: Mapping[str, str | None]) -> list[Json]:
    """Operations that give the object at `path` the wanted annotations. None removes one."""
    holder = mapping(obj, *path)
    present = annotations(holder)
    changes = {key: value for key, value in wanted.items() if present.get(key) != value}
    added = {key: value for key, value in changes.items() if value is not None}
    if added:
        check_size(present | changes)
    if not changes:
        return []
    metadata = pointer(*path, "metadata")
    if not isinstance(holder.get("metadata"), dict):
        return [{"op": "add", "path": metadata, "value": {"annotations": added}}]
    if not isinstance(holder["metadata"].get("annotations"), dict):
        return [{"op": "add", "path": f"{metadata}/annotations", "value": added}]
    return [
        {"op": "remove", "path": f"{metadata}/annotations/{escape(key)}"}
        if value is None
        else {"op": "add", "path": f"{metadata}/annotations/{escape(key)}", "value": value}
        for key, value in changes.items()
    ]


def pointer(*path: str) -> str:
    return "".join(f"/{escape(step)}" for step in path)


def patched(obj: Json, patch: list[Json]) -> Json:
    """Returns `obj` with a JSON patch applied, or raises. Copies only the patched paths."""
    result = dict(obj)
    # Copy each container once, or patching every item of a list would copy the list each time. The
    # values keep the copies alive, so that their ids stay unique.
    copies = {}
    for operation in patch:
        holder = result
        for step in JsonPointer(operation["path"]).parts[:-1]:
            index = int(step) if isinstance(holder, list) else step
            if id(holder[index]) not in copies:
                holder[index] = copy.copy(holder[index])
                copies[id(holder[index])] = holder[index]
            holder = holder[index]
    jsonpatch.apply_patch(result, patch, in_place=True)
    return result


def check_size(found: Mapping[str, str | None], headroom: int = 0) -> None:
    size = sum(len(key.encode()) + len(v.encode()) for key, v in found.items() if v is not None)
    if size + headroom > MAX_ANNOTATION_BYTES:
        raise AnnotationsTooLargeError
