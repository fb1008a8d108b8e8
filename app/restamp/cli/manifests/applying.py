"""Predicts what `kubectl apply` of a manifest makes of a live object."""

import json
from contextlib import suppress
from typing import Any

from restamp.model.names import HELM_MANAGERS
from restamp.model.objects import Json, annotations, entries, mapping, text

_APPLIERS = ("kubectl", "argocd-controller", "kustomize-controller")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def apply_manifest(live: Json, manifest: Json) -> Json:
    """A source's or Namespace's data and metadata after an apply. `live` is empty if new."""
    metadata = {
        field: _merge_map(live, manifest, "metadata", field) for field in ("annotations", "labels")
    }
    after = {field: _merge_map(live, manifest, field) for field in ("data", "binaryData")}
    if not appliers(live):
        # A client-side apply leaves out a key of stringData that has no value, so the data stays.
        kept = mapping(manifest, "stringData").keys() & mapping(live, "data").keys()
        after["data"] = {key: live["data"][key] for key in kept} | after["data"]
    return after | {"metadata": mapping(live, "metadata") | metadata}


def _merge_map(live: Json, manifest: Json, *path: str) -> Json:
    """Merges one map. A null value becomes "" in a server-side apply, and else drops the key."""
    given, is_server_side = mapping(manifest, *path), bool(appliers(live))
    dropped = _applied_keys(live, path) | given.keys()
    others = {key: value for key, value in mapping(live, *path).items() if key not in dropped}
    return others | {k: v or "" for k, v in given.items() if v is not None or is_server_side}


def _applied_keys(live: Json, path: tuple[str, ...]) -> set[str]:
    """The keys that the last apply set. The next apply removes those that it does not list."""
    # Keys from stringData are stored under data, where the apply does not look for them.
    if (manifest := last_applied(live)) is not None:
        return set(mapping(manifest, *path))
    if (tool := _tool(live)) is None:
        return set()
    # A server-side apply leaves a key that another manager has set too.
    others = (entry for entry in _managers(live) if entry is not tool and tool in appliers(live))
    return _owned(tool, path).difference(*(_owned(entry, path) for entry in others))


def doubtful_keys(live: Json, manifest: Json) -> frozenset[str]:
    """The keys that the manifest lacks, if managedFields do not tell whether they would stay."""
    tool, found = _tool(live), set()
    for field in ("data", "binaryData") if last_applied(live) is None else ():
        lacking = mapping(live, field).keys() - mapping(manifest, field).keys()
        if tool is None:
            found |= {key for entry in appliers(live) for key in lacking & _owned(entry, (field,))}
        elif tool not in appliers(live):
            # Helm 3 removes what its last manifest had under `data`, whoever has written it since.
            is_sure = text(manifest, "kind") != "Secret"
            found |= lacking - (_owned(tool, (field,)) if is_sure else set())
    return frozenset(found)


def _tool(live: Json) -> Json | None:
    """The managedFields entry of the tool that will apply it, if that can be told."""
    found = appliers(live)
    helms = [entry for entry in _managers(live) if text(entry, "manager") in HELM_MANAGERS]
    known = [entry for entry in found if entry in helms or text(entry, "manager") in _APPLIERS]
    return next(iter(known or helms or (found if len(found) == 1 else ())), None)


def _owned(entry: Json, path: tuple[str, ...]) -> set[str]:
    fields = mapping(entry, "fieldsV1", *(f"f:{step}" for step in path))
    return {key.removeprefix("f:") for key in fields}


def _managers(live: Json) -> list[Json]:
    found = entries(mapping(live, "metadata"), "managedFields")
    return [entry for entry in found if not entry.get("subresource")]


def last_applied(live: Json) -> Json | None:
    with suppress(KeyError, ValueError, RecursionError):
        return mapping(json.loads(annotations(live)[_LAST_APPLIED]))
    return None


def appliers(live: Json) -> list[Json]:
    """The managedFields entries of server-side applies."""
    return [entry for entry in _managers(live) if text(entry, "operation") == "Apply"]


# The lists of a built-in kind that merge item by item. Any other list is replaced.
_BY_NAME = ("containers", "initContainers", "env", "volumes", "imagePullSecrets", "resourceClaims")
_LIST_KEYS = dict.fromkeys((*_BY_NAME, "claims", "schedulingGates"), "name") | {
    "volumeMounts": "mountPath",
    "volumeDevices": "devicePath",
    "ports": "containerPort",
    "hostAliases": "ip",
    "topologySpreadConstraints": "topologyKey",
}
# Maps with several writers. A server-side apply that drops one removes only its own keys.
_SHARED = ("metadata", "annotations", "labels")
# In the tree of fields that the last apply owns, marks a value that is owned as a whole.
_WHOLE = True


def merge_manifest(live: Json, manifest: Json, is_built_in: bool) -> Json:
    """The whole object after an apply: a three-way merge with the fields last applied."""
    owned = last_applied(live)
    merge = _Merge(is_built_in, is_client_side=owned is not None and not appliers(live))
    given = mapping(manifest, "metadata")
    metadata = {"annotations": annotations(manifest), "labels": mapping(given, "labels")}
    wanted = {key: value for key, value in manifest.items() if key != "status"}
    owned = _managed(live) if owned is None else owned
    owned = {key: value for key, value in owned.items() if key in wanted}
    owned["metadata"] = {field: mapping(owned, "metadata", field) for field in metadata}
    return merge.objects(live, wanted | {"metadata": metadata}, owned)


class _Merge:
    def __init__(self, is_built_in: bool, is_client_side: bool) -> None:
        self._list_keys = _LIST_KEYS if is_built_in else {}
        self._is_client_side = is_client_side

    def objects(self, live: Json, wanted: Json, owned: Json) -> Json:
        result = dict(live)
        for field in dict.fromkeys((*owned, *wanted)):
            if (value := wanted.get(field)) is not None:
                result[field] = self._value(field, live.get(field), value, owned.get(field))
            elif self._is_client_side or (field in owned and field not in _SHARED):
                result.pop(field, None)
            elif field in _SHARED and field in live:
                result[field] = self.objects(mapping(live, field), {}, mapping(owned, field))
        return result

    def _value(self, field: str, live: Any, wanted: Any, owned: Any) -> Any:
        if isinstance(wanted, dict):
            # A strategy of another type leaves nothing of the old one.
            is_retyped = wanted.get("type") not in (None, mapping(live).get("type"))
            is_new = (is_retyped and field.lower().endswith("strategy")) or (
                owned is _WHOLE and wanted and field not in _SHARED
            )
            return self.objects({} if is_new else mapping(live), wanted, mapping(owned))
        if not (key := self._list_keys.get(field)):
            return wanted
        lives, wants, owns = (_by_key(items, key) for items in (live, wanted, owned))
        if lives is None or wants is None:
            return wanted
        owns = owns or {}
        items = {n: self.objects(lives.get(n, {}), i, owns.get(n, {})) for n, i in wants.items()}
        others = {name: item for name, item in lives.items() if name not in owns}
        is_in_order = [name for name in lives if name in wants] == list(wants)
        order = lives if is_in_order else (*wants, *others)
        return [
            (items.get(n) or others[n]) for n in dict.fromkeys(order) if n in items or n in others
        ]


def _by_key(items: Any, key: str) -> dict[str, Json] | None:
    """Indexes a list by its merge key. None unless each item has a distinct key."""
    if not isinstance(items, list):
        return None
    found = {f"{i[key]} {i.get('protocol') or 'TCP'}": i for i in items if key in mapping(i)}
    return found if len(found) == len(items) else None


def _managed(live: Json) -> Json:
    """The fields owned by the tool that applies it, or else by the applier that owns most.

    Helm 3 writes with updates, but like an apply it removes the fields that it set before.
    """
    found = [tool] if (tool := _tool(live)) else appliers(live)
    owned = (mapping(entry, "fieldsV1") for entry in found)
    return mapping(_shape(max(owned, key=lambda fields: len(str(fields)), default={})))


def _shape(fields: Json) -> Any:
    """Converts a field set from managedFields into the shape of the object."""
    items = []
    for name in (name for name in fields if name.startswith("k:")):
        with suppress(ValueError):
            items.append(mapping(_shape(mapping(fields, name))) | mapping(json.loads(name[2:])))
    named = {name[2:]: _shape(mapping(fields, name)) for name in fields if name.startswith("f:")}
    return items or named or _WHOLE
