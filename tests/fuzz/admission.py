"""The admission endpoint, from the HTTP body to the reply. The API server is a stand-in."""

import asyncio
import base64
import copy
import json
from collections import defaultdict
from unittest.mock import AsyncMock

import jsonpatch
from prometheus_client import CollectorRegistry
from structlog.testing import capture_logs

from restamp.cache.cluster import Cluster
from restamp.cache.observe import Observer
from restamp.clock import Clock
from restamp.features.snapshots.admission import SnapshotAdmitter
from restamp.features.snapshots.store import CopyStore, correct_by_copies
from restamp.metrics import Metrics
from restamp.model import names
from restamp.model.installation import RELOADER_NAMES
from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.objects import MAX_ANNOTATION_BYTES
from restamp.model.options import WorkloadOptions, settings_of
from restamp.server.features import HOLD_RULES, about_sources, about_workload
from restamp.stamp.state import WorkloadState
from restamp.watcher.holds import would_hold
from restamp.webhook.admission import Admission
from restamp.webhook.app import create_app
from restamp.webhook.health import ServerHealth
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, NOW, admit

_VALUE = "a-value-that-no-reply-may-show"
_ENCODED = base64.b64encode(_VALUE.encode()).decode()


class _ApiServer:
    """A labelled namespace, in which every source exists unless it is called `gone`."""

    clock = Clock()

    def __init__(self):
        self.list_slots = defaultdict(asyncio.Semaphore)

    async def get(self, path, **_):
        name = path.rpartition("/")[2]
        metadata = {"name": name, "resourceVersion": "1", "labels": o.ours(enabled="true")}
        return None if name == "gone" else {"metadata": metadata, "data": {"a": _ENCODED}}

    async def pages(self, path, *_, **__):
        yield {"items": [await self.get("db")] if path.endswith(("secrets", "configmaps")) else []}


def _review():
    fragments = (o.env("db", "a"), o.env_from("gone", optional=True), o.volume("app", "configMap"))
    settings = o.ours(extra_secrets="d*", window="0 2 * * * for 1h", min_interval="1h")
    settings |= {"secret.reloader.stakater.com/reload": "d.*"}
    new = o.workload("web", *fragments, annotations=settings)
    old = jsonpatch.apply_patch(new, admit(None, new, {"db": {"a": "before"}}).patch)
    request = {
        "uid": "1",
        "resource": {"group": "apps", "version": "v1", "resource": "deployments"},
        "operation": "UPDATE",
        "namespace": "shop",
        "options": {"fieldManager": "restamp-roll"},
        "userInfo": {"username": "someone"},
        "object": copy.deepcopy(old),
        "oldObject": old,
    }
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}


def _places(value):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


REVIEW = json.dumps(_review())
_LOOP = asyncio.new_event_loop()
_CLUSTER = Cluster(_ApiServer(), Metrics(CollectorRegistry()), INSTALL, BUILT_IN_KINDS)
_OBSERVER = Observer(
    _CLUSTER, lambda: KEY, about_workload, about_sources, corrections=[correct_by_copies]
)
_SNAPSHOTS = SnapshotAdmitter(
    CopyStore(_CLUSTER, lambda: KEY), AsyncMock(return_value=WorkloadState())
)
_ADMISSION = Admission(
    _OBSERVER,
    _SNAPSHOTS,
    lambda observation: would_hold(observation._replace(holds=HOLD_RULES), NOW),
    lambda observation: False,
    AsyncMock(return_value=ServerHealth("2", NOW, True, [], "2", 60)),
)
_APP = create_app(_ADMISSION, Clock(), _CLUSTER.metrics)
# What the API server takes in one request.
LARGEST_OBJECT = 3 * 1024 * 1024
_SETTINGS = [
    *((key, "%s") for key in (*settings_of(WorkloadOptions), *RELOADER_NAMES.values())),
    ("secrets.exclude.reloader.stakater.com/reload", "%s"),
    ("wave.pusher.com/extra-secrets", "%s"),
    (names.RECORD, '{"v":1,"key":"' + KEY.id + '","sources":{%s}}'),
    (names.RECORD, '{"v":2,"key":"' + KEY.id + '","namespace":"shop","sources":{%s}}'),
    (names.NOTES, '{"namespace":"shop","key":"' + KEY.id + '","sources":{%s}}'),
]
_FRAGMENTS = [
    lambda texts: {"env": [o.env("db", text)["env"][0] for text in texts]},
    lambda texts: {"envFrom": [{"secretRef": {"name": text}} for text in texts]},
    lambda texts: o.volume(
        "db",
        mounts=[{"subPath": text} for text in texts],
        items=[{"key": text, "path": text} for text in texts],
    ),
]
# For each place, a text that suits it at full size and at a size within the limits.
LARGE_SEEDS = [
    f"{chr(place)}{chr(size)}{unit}"
    for place, (key, _) in enumerate([*_SETTINGS, *[("", "")] * (1 + len(_FRAGMENTS))])
    for unit in [{names.RECORD: '"Secret/d#":"0a"', names.NOTES: '"Secret/d#":{}'}.get(key, "d#")]
    for size in (0, 6)
]
_SHAPES = (None, True, -1, 1e300, "", [], {}, [None], [{}], [[]], {"name": 1}, {"": None})


def body(data):
    """Any bytes."""
    with capture_logs() as logs:
        status, reply = _LOOP.run_until_complete(_post(data))
    assert not [line for line in logs if line["log_level"] == "error"], logs
    assert status in (200, 400)
    if status == 400:
        return
    request, response = json.loads(data)["request"], json.loads(reply)["response"]
    assert (response["uid"], response["allowed"]) == (request["uid"], True)
    patch = base64.b64decode(response.get("patch", "")).decode()
    assert not any(value in f"{reply} {patch} {logs}" for value in (_VALUE, _ENCODED))
    if patch:
        jsonpatch.apply_patch(request["object"], json.loads(patch))


def reshaped(obj, data):
    """Each line of `data` picks one of the object's fields, and gives it a shape or a text."""
    places = list(_places(obj))
    for line in data.split(b"\n"):
        if len(line) >= 2:
            holder, key = places[line[0] % len(places)]
            shape = copy.deepcopy(_SHAPES[line[1] % len(_SHAPES)])
            holder[key] = line[2:].decode(errors="replace") or shape
    return obj


def fields(data):
    """A sound review, with fields of any shape."""
    review = json.loads(REVIEW)
    reshaped(review["request"], data)
    body(json.dumps(review).encode())


def large(data):
    """A sound review, in which one thing is repeated until the object is as large as it may be.

    Mutation alone makes no large input with a structure. Two bytes pick the place and the size, and
    the rest is the text to repeat, with `#` for a counter.
    """
    if len(data) < 3:
        return
    review, unit = json.loads(REVIEW), data[2:300].decode(errors="replace")
    request = review["request"]
    new, place = request["object"], data[0] % (len(_SETTINGS) + 1 + len(_FRAGMENTS))
    share = 2.0 ** -(data[1] % 12)

    def texts(size, each):
        count = int(size * share) // (len(json.dumps(unit.replace("#", "#####"))) + each)
        return [unit.replace("#", str(number)) for number in range(count)]

    if place < len(_SETTINGS):
        key, form = _SETTINGS[place]
        if key == names.NOTES:  # they are read only beside a record of format 1
            o.annotations_of(new)[names.RECORD] = '{"v":1,"key":"' + KEY.id + '","sources":{}}'
        o.annotations_of(new)[key] = form % ",".join(texts(MAX_ANNOTATION_BYTES, 0))
    elif place == len(_SETTINGS):
        keys = (f"restamp.dev/{text}" for text in texts(MAX_ANNOTATION_BYTES, 12))
        o.annotations_of(new).update(dict.fromkeys(keys, ""))
    else:
        fragment = _FRAGMENTS[place - len(_SETTINGS) - 1]
        each = len(json.dumps(fragment([unit] * 2))) - len(json.dumps(fragment([unit])))
        o.template_of(new)["spec"] = o.pod_spec(fragment(texts(LARGEST_OBJECT, each + 20)))
    request["oldObject"] = new
    body(json.dumps(review, ensure_ascii=False).encode())


async def _post(data):
    sent = []

    async def receive():
        return {"type": "http.request", "body": data}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": f"/mutate/{KEY.caller_token}"}
    await _APP(scope | {"headers": [], "query_string": b"timeout=30s"}, receive, send)
    return sent[0]["status"], sent[1]["body"]
