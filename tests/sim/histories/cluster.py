"""The simulation, as the soak's operations see a cluster."""

from tests.sim.harness.api import RefusedError, Request
from tests.sim.harness.network import TEST
from tests.soak.cluster import FOLLOWED, Change, Cluster, Reply
from tests.support import objects as o
from tests.support.kinds import KINDS

# The model ignores them, but they move the revision.
_OTHERS = ("Lease", "ConfigTemplate", "MutatingWebhookConfiguration")
_HEADERS = {"Accept": "application/json", "Content-Type": "application/merge-patch+json"}


class SimCluster(Cluster):
    def __init__(self, sim, model):
        super().__init__(model)
        self._sim, self._store = sim, sim.api.store

    def request(self, verb, kind, namespace, name, body, params):
        name, _, part = name.partition("/")
        if verb == "apply":
            stored = self._store.get(kind, namespace, name)
            verb, body = ("patch", _as_patch(body, stored)) if stored else ("create", body)
        elif verb == "update" and "resourceVersion" not in body["metadata"]:
            version = self._store.get(kind, namespace, name)["metadata"]["resourceVersion"]
            body = body | {"metadata": body["metadata"] | {"resourceVersion": version}}
        request = Request(
            TEST, verb, "", KINDS[kind], namespace, name, part, params, _HEADERS, body
        )
        try:
            reply = self._sim.loop.run_until_complete(self._sim.api.answer(request))
        except RefusedError as error:
            return Reply(error.status, error.body, "")
        return Reply(reply.status, reply.body, " ".join(reply.warnings))

    def changes(self):
        if self._store.version == self.revision:
            return []
        assert self._store.oldest <= self.revision + 1, "catch up before a compaction"
        found = [
            Change(
                change.version,
                kind,
                change.obj["metadata"].get("namespace", ""),
                change.obj["metadata"]["name"],
                None if change.type == "DELETED" else change.obj,
            )
            for kind in (*FOLLOWED, *_OTHERS)
            for change in self._store.changes_after(kind, self.revision)
        ]
        return sorted(found, key=lambda change: change.revision)

    def now(self):
        return self._sim.clock.now()

    def pause(self, seconds):
        self._sim.pass_time(seconds)


def _as_patch(manifest, stored):
    """As a client-side apply sends it: what the manifest has dropped is removed."""
    kept = (o.RECORD, o.CAUSE)
    dropped = dict.fromkeys(key for key in o.annotations_of(stored) if key not in kept)
    manifest["metadata"]["annotations"] = dropped | o.annotations_of(manifest)
    o.template_of(manifest)["spec"].setdefault("volumes", None)
    return manifest
