"""managedFields, as the API server keeps them for a create, a replace or a merge patch.

Only Secrets and ConfigMaps have them here, and only from writes that name a field manager.
"""

_MAPS = (("data",), ("binaryData",), ("metadata", "annotations"), ("metadata", "labels"))


def managed_fields(old, new, manager, time):
    """The entries of `new`. A test that sends entries of its own gets just those."""
    stored = old.get("metadata", {}).get("managedFields", [])
    entries = new["metadata"].get("managedFields") or stored
    if entries != stored or not manager:
        return entries
    before, after = _fields(old), _fields(new)
    written = {path for path, value in after.items() if before.get(path) != value}
    owned = {e["manager"]: _owned(e) & after.keys() - written for e in entries}
    times = {e["manager"]: e.get("time") for e in entries}
    # A write that only removes fields moves no time.
    if written:
        owned[manager], times[manager] = owned.get(manager, set()) | written, time
    found = [_entry(name, times[name], paths) for name, paths in owned.items() if paths]
    return sorted(found, key=lambda entry: (entry["time"] or "", entry["manager"]))


def _fields(obj):
    return {(*path, key): value for path in _MAPS for key, value in _at(obj, path).items()}


def _owned(entry):
    return {
        (*path, key.removeprefix("f:"))
        for path in _MAPS
        for key in _at(entry["fieldsV1"], [f"f:{part}" for part in path])
    }


def _at(obj, path):
    for part in path:
        obj = obj.get(part) or {}
    return obj


def _entry(manager, time, paths):
    fields = {}
    for path in sorted(paths):
        place = fields
        for part in path:
            place = place.setdefault(f"f:{part}", {})
    how = {"operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1"}
    return how | {"manager": manager, "time": time, "fieldsV1": fields}
