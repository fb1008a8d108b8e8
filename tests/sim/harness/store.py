"""Objects, resourceVersions and the changes that watches replay. No stored object is edited."""

import asyncio
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple


class Change(NamedTuple):
    version: int
    type: str
    obj: dict


class Backup(NamedTuple):
    version: int
    objects: dict


class Store:
    def __init__(self):
        self.version = 1
        # No watch can start before the first, and no list be exact before the second.
        self.oldest = self.oldest_in_etcd = 0
        self._objects = defaultdict(dict)
        self._changes = defaultdict(list)
        # The objects as they were before the oldest of those changes.
        self._compacted = {}
        self._changed = defaultdict(asyncio.Event)
        # Each is told the kind, what was stored and what is stored now.
        self.listeners = []

    def get(self, kind, namespace, name):
        return self._objects[kind].get((namespace, name))

    def list(self, kind, namespace=""):
        found = sorted(self._objects[kind].items())
        return [obj for (where, _), obj in found if namespace in ("", where)]

    def list_at(self, kind, namespace, version):
        """As it was then. The version must not have been compacted."""
        held = dict(self._compacted.get(kind, ()))
        for change in self._changes[kind]:
            if change.version <= version:
                held[_key(change.obj)] = None if change.type == "DELETED" else change.obj
        found = sorted((key, obj) for key, obj in held.items() if obj)
        return [obj for (where, _), obj in found if namespace in ("", where)]

    def put(self, kind, obj):
        before = self._objects[kind].get(_key(obj))
        obj = self._objects[kind][_key(obj)] = self._log(
            kind, "MODIFIED" if before else "ADDED", obj
        )
        for listener in self.listeners:
            listener(kind, before, obj)
        return obj

    def delete(self, kind, obj):
        del self._objects[kind][_key(obj)]
        return self._log(kind, "DELETED", obj)

    def changes_after(self, kind, version):
        changes = self._changes[kind]
        return changes[bisect_right(changes, version, key=lambda change: change.version) :]

    async def wait_for_change(self, kind):
        await self._changed[kind].wait()

    def wake_watches(self):
        for kind in list(self._changed):
            self._changed.pop(kind).set()

    def empty_watch_cache(self):
        """As a restart of the API server does. etcd keeps its versions."""
        self.oldest = self.version

    def compact_etcd(self):
        """The watch cache keeps its events."""
        self.oldest_in_etcd = self.version

    def compact(self):
        """Both."""
        self.oldest = self.oldest_in_etcd = self.version
        self._compacted = self.backup().objects
        self._changes.clear()

    def backup(self):
        return Backup(self.version, {kind: dict(held) for kind, held in self._objects.items()})

    def restore(self, backup, rewind):
        self._objects = defaultdict(dict, {k: dict(held) for k, held in backup.objects.items()})
        self.version = backup.version if rewind else self.version + 1
        self.compact()

    def _log(self, kind, change, obj):
        self.version += 1
        obj = obj | {"metadata": obj["metadata"] | {"resourceVersion": str(self.version)}}
        self._changes[kind].append(Change(self.version, change, obj))
        if kind in self._changed:
            self._changed.pop(kind).set()
        return obj


def _key(obj):
    return obj["metadata"].get("namespace", ""), obj["metadata"]["name"]
