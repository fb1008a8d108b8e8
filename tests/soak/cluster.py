"""What the operations and the stand-ins need of a cluster, real or simulated."""

from collections import defaultdict
from typing import NamedTuple

KINDS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Widget")
EXTRA_KINDS = "example.com/v1/widgets:spec.workers.pod"
SOURCE_KINDS = ("Secret", "ConfigMap")
REVISION_KINDS = ("ReplicaSet", "ControllerRevision")
STATUS_KINDS = ("SourceStatus", "WorkloadStatus")
FOLLOWED = (*KINDS, *SOURCE_KINDS, *REVISION_KINDS, *STATUS_KINDS)
FOLLOWED += ("Pod", "Job", "Event", "Namespace")
# Of the namespaces that the operations use.
PREFIX = "soak-"
NAMESPACES = ("soak-0", "soak-1", "soak-2")
# In this one, each workload asks in another tool's words.
OF_DIALECTS = NAMESPACES[1]
# It has no workloads, only sources that the other namespaces watch.
SHARED = "soak-shared"
_VERSION = "resourceVersion"


class Reply(NamedTuple):
    status: int
    body: dict
    warnings: str


class Change(NamedTuple):
    revision: int
    kind: str
    namespace: str
    name: str
    # None for a deletion.
    obj: dict | None


class RefusedError(AssertionError):
    pass


class Cluster:
    """It mirrors the operations' namespaces, and shows the model every version of every object.

    A subclass gives `request`, `changes`, `now` and `pause`. No mirrored object is ever edited.
    """

    def __init__(self, model):
        self._model = model
        # The latest that the model has seen.
        self.revision = 0
        # By kind, then by namespace and name.
        self.objects = defaultdict(dict)

    def request(self, verb, kind, namespace, name, body, params) -> Reply:
        """`verb` is get, create, update, patch, apply or delete."""
        raise NotImplementedError

    def changes(self):
        """Every `Change` after `revision` up to this moment, in order."""
        raise NotImplementedError

    def now(self):
        raise NotImplementedError

    def pause(self, seconds):
        raise NotImplementedError

    def send(self, verb, kind, namespace, name="", body=None, *, tolerates=(), **params):
        reply = self.request(verb, kind, namespace, name, body, params)
        if reply.status >= 300 and reply.status not in tolerates:
            raise RefusedError(f"{verb} of {kind} {name}: {reply.body.get('message')}")
        if kind in SOURCE_KINDS and (version := reply.body.get("metadata", {}).get(_VERSION)):
            self._model.touches.stored(int(version))
        return reply

    def catch_up(self):
        asked, changes = self.now(), list(self.changes())
        self._model.set_time(self.now())
        for change in changes:
            self.revision, held = max(self.revision, change.revision), self.objects[change.kind]
            if (change.namespace or change.name).startswith(PREFIX):
                before = held.pop(key := (change.namespace, change.name), None)
                if change.obj and change.kind != "Event":
                    held[key] = change.obj
                self._model.see(change, before)
        self._model.touches.stored(self.revision)
        self._model.touches.forget_until(asked)

    def by_app(self, *kinds):
        """The objects of each workload, which its name labels."""
        found = defaultdict(list)
        for kind in kinds:
            for obj in self.objects[kind].values():
                found[obj["metadata"]["labels"]["app"]].append(obj)
        return found

    def checkpoint(self):
        return self.revision, {kind: dict(held) for kind, held in self.objects.items()}

    def rewind(self, checkpoint):
        self.revision, self.objects = checkpoint[0], defaultdict(dict, checkpoint[1])
