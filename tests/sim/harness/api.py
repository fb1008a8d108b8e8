"""The API stand-in. It stores what it is sent, and tests/contract holds it to the real server.

It has no defaulting, validation, authorization, server-side apply, garbage collection or
controllers. A request that would need one raises NotImplementedError.
"""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic_core import from_json, to_json

from tests.sim.harness.admission import Admission
from tests.sim.harness.managers import managed_fields
from tests.sim.harness.selectors import is_selected
from tests.sim.harness.store import Store
from tests.support import objects as o
from tests.support.kinds import KINDS, Kind

_PATH = re.compile(
    r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/(status|eviction))?"
)
_BY_PLURAL = {(kind.root, kind.plural): kind for kind in KINDS.values()}
# These count generations, and their status is written apart from the rest.
_WITH_STATUS = {*o.API_VERSIONS, "ReplicaSet", "ConfigTemplate"}
# These count generations, and their status is a field like any other.
_WITH_PLAIN_STATUS = {"SecretProviderClassPodStatus", "SourceStatus", "WorkloadStatus"}
_SET_BY_SERVER = ("uid", "creationTimestamp", "generation", "resourceVersion")


class RefusedError(Exception):
    def __init__(self, status, message, retry_after=""):
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        self.body = {"kind": "Status", "status": "Failure", "code": status, "message": message}


class Request(NamedTuple):
    user: str
    # As in RBAC: get, list, watch, create, update, patch or delete.
    verb: str
    path: str
    # None for discovery.
    kind: Kind | None
    namespace: str
    name: str
    subresource: str
    params: dict
    headers: dict
    body: dict | None

    @classmethod
    def of(cls, user, call):
        found, params = _PATH.fullmatch(call.path), dict(call.params or {})
        root, namespace, plural, name, part = found.groups("") if found else [""] * 5
        read = "watch" if "watch" in params else "get" if name or not found else "list"
        verbs = {"GET": read, "POST": "create", "PUT": "update"}
        verb, kind = verbs.get(call.method, call.method.lower()), _BY_PLURAL.get((root, plural))
        body = call.body and from_json(call.body)
        name = name or (body or {}).get("metadata", {}).get("name", "")
        return cls(user, verb, call.path, kind, namespace, name, part, params, call.headers, body)

    @property
    def resource(self):
        return f"{self.kind.plural}/{self.subresource}".rstrip("/")

    @property
    def is_dry_run(self):
        return "dryRun" in self.params


class Reply(NamedTuple):
    status: int
    body: dict
    warnings: tuple = ()


class Api:
    def __init__(self, now, new_uid):
        self._now, self._new_uid = now, new_uid
        self.store = Store()
        self.admission = Admission(self.store, new_uid)
        # Take a kind out, and its CRD is not installed.
        self.served = set(KINDS)
        self._watches_cut = Counter()

    async def answer(self, request):
        if "/customresourcedefinitions" in request.path:
            raise RefusedError(403, "only a test installs a CRD here, through `served`")
        if request.kind is None:
            return Reply(200, self._discovery(request.path))
        self.require_served(request)
        if request.kind.name == "SelfSubjectAccessReview":
            return Reply(201, request.body | {"status": {"allowed": True}})
        if "stringData" in (request.body or ()):
            raise NotImplementedError("the stand-in does not convert stringData: send data")
        return await getattr(self, f"_{request.verb}")(request)

    def require_served(self, request):
        if request.kind is None or request.kind.name not in self.served:
            raise RefusedError(404, "the server could not find the requested resource")

    async def watch(self, request):
        """Yields the events in batches, until `timeoutSeconds` have passed.

        An object that stops matching the selector gives no event.
        """
        kind, version = request.kind.name, int(request.params["resourceVersion"])
        ends = asyncio.get_running_loop().time() + int(request.params["timeoutSeconds"])
        cuts = self._watches_cut[kind]
        while cuts == self._watches_cut[kind]:
            if version < self.store.oldest:
                gone = RefusedError(410, f"too old resource version: {version}")
                yield [{"type": "ERROR", "object": gone.body}]
                return
            if changes := self.store.changes_after(kind, version):
                version = changes[-1].version
                yield [
                    {"type": change.type, "object": _as_asked(change.obj, request)}
                    for change in changes
                    if request.namespace in ("", change.obj["metadata"].get("namespace"))
                    and is_selected(change.obj, request.params)
                ]
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout_at(ends):
                    await self.store.wait_for_change(kind)
                continue
            return

    def cut_watches(self, *kinds):
        """Those of these kinds, or all."""
        self._watches_cut.update(kinds or KINDS.keys())
        self.store.wake_watches()

    def _discovery(self, path):
        kinds = [kind for kind in KINDS.values() if kind.name in self.served]
        if path == "/apis":
            return {"groups": [{"name": g} for g in sorted({kind.group for kind in kinds}) if g]}
        if resources := [{"name": kind.plural} for kind in kinds if kind.root == path]:
            return {"resources": resources}
        raise RefusedError(404, "the server could not find the requested resource")

    async def _get(self, request):
        return Reply(200, _as_asked(self._stored(request), request))

    async def _list(self, request):
        """In one page: the API lets a server ignore `limit`."""
        found, version = self.store.list(request.kind.name, request.namespace), self.store.version
        if request.params.get("resourceVersionMatch") == "Exact":
            version = int(request.params["resourceVersion"])
            if version < self.store.oldest_in_etcd:
                raise RefusedError(410, "the resourceVersion for the provided list is too old")
            found = self.store.list_at(request.kind.name, request.namespace, version)
        items = [_as_asked(obj, request) for obj in found if is_selected(obj, request.params)]
        metadata = {"resourceVersion": str(version)}
        return Reply(200, {"metadata": metadata, "items": items})

    async def _create(self, request):
        if request.subresource == "eviction":
            return self._evict(request)
        kind = request.kind.name
        new, warnings = await self.admission.admit(request, _addressed(request.body, request), None)
        if self.store.get(kind, request.namespace, request.name):
            raise RefusedError(409, f'{request.resource} "{request.name}" already exists')
        new = _with_metadata(new, uid=self._new_uid(), creationTimestamp=self._timestamp())
        new = self._with_managers(request, {}, new)
        if kind in _WITH_STATUS | _WITH_PLAIN_STATUS:
            new = _with_metadata(
                _without(new, "status") if kind in _WITH_STATUS else new, generation=1
            )
        return Reply(201, new if request.is_dry_run else self.store.put(kind, new), warnings)

    def _evict(self, request):
        """At once, as for a pod on no node. A budget's refusal is a fault to inject."""
        stored = self._stored(request)
        if request.body["deleteOptions"]["preconditions"]["uid"] != stored["metadata"]["uid"]:
            raise RefusedError(409, "the uid differs")
        self.store.delete("Pod", stored)
        return Reply(201, {"kind": "Status", "status": "Success"})

    async def _update(self, request):
        if "resourceVersion" not in request.body["metadata"]:
            raise NotImplementedError("the stand-in replaces only with a resourceVersion")
        return await self._change(request, lambda old: _addressed(request.body, request))

    async def _patch(self, request):
        if request.headers["Content-Type"] != "application/merge-patch+json":
            raise NotImplementedError("the stand-in takes only merge patches")
        return await self._change(request, lambda old: merged(old, request.body))

    async def _delete(self, request):
        stored = self._stored(request)
        if stored["metadata"].get("finalizers"):
            raise NotImplementedError("the stand-in knows no finalizers")
        _require_version(stored, (request.body or {}).get("preconditions", {}))
        return Reply(200, self.store.delete(request.kind.name, stored))

    async def _change(self, request, edit):
        """If another write lands during admission, it starts again from that."""
        while True:
            old = self._stored(request)
            new, warnings = await self.admission.admit(request, edit(old), old)
            if self._stored(request) is old:
                break
        _require_version(old, new["metadata"])
        uid = old["metadata"]["uid"]
        is_custom_status = request.subresource and "." in request.kind.group
        if new["metadata"].get("uid", uid) != uid and not is_custom_status:
            raise RefusedError(422 if request.verb == "patch" else 409, "the uid differs")
        new = self._with_managers(request, old, _next_state(request, old, new))
        is_stored = new != old and not request.is_dry_run
        return Reply(200, self.store.put(request.kind.name, new) if is_stored else new, warnings)

    def _with_managers(self, request, old, new):
        if request.kind.name not in ("Secret", "ConfigMap"):
            return new
        entries = managed_fields(old, new, request.params.get("fieldManager"), self._timestamp())
        metadata = _without(new["metadata"], "managedFields")
        return new | {"metadata": metadata | ({"managedFields": entries} if entries else {})}

    def _timestamp(self):
        return datetime.fromtimestamp(self._now(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _stored(self, request):
        if obj := self.store.get(request.kind.name, request.namespace, request.name):
            return obj
        raise RefusedError(404, f'{request.kind.plural} "{request.name}" not found')


def merged(target, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def encode_events(events):
    return b"".join(to_json(event) + b"\n" for event in events)


def _next_state(request, old, new):
    if request.subresource:
        return _without(old, "status") | _only(new, "status")
    new = _with_metadata(new, **_only(old["metadata"], *_SET_BY_SERVER))
    if request.kind.name in _WITH_STATUS:
        new = _without(new, "status") | _only(old, "status")
    elif request.kind.name not in _WITH_PLAIN_STATUS:
        return new
    is_next = _without(new, "metadata") != _without(old, "metadata") or (
        request.kind.name == "Deployment" and o.annotations_of(new) != o.annotations_of(old)
    )
    return _with_metadata(new, generation=old["metadata"]["generation"] + is_next)


def _require_version(stored, wanted):
    if wanted.get("resourceVersion") not in (None, stored["metadata"]["resourceVersion"]):
        raise RefusedError(409, "the object has been modified")


def _addressed(obj, request):
    obj = obj | {"apiVersion": request.kind.api_version, "kind": request.kind.name}
    return _with_metadata(obj, namespace=request.namespace) if request.namespace else obj


def _as_asked(obj, request):
    if "as=PartialObjectMetadata" not in request.headers["Accept"]:
        return obj
    partial = {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata"}
    return partial | _only(obj, "metadata")


def _with_metadata(obj, **fields):
    return obj | {"metadata": obj["metadata"] | fields}


def _without(obj, key):
    return {k: v for k, v in obj.items() if k != key}


def _only(obj, *keys):
    return {key: obj[key] for key in keys if key in obj}
