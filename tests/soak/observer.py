"""Watches the workloads straight from the API server, and misses no version of any."""

import json
import threading
from collections import deque
from contextlib import suppress

import httpx

from restamp.sandbox.processes import wait_for
from tests.soak.leaks import leaks
from tests.soak.model import Version
from tests.soak.operations import KINDS, WRITE
from tests.support import objects as o
from tests.support.api import Api, unique

_MARKER = "marker"


class Observer:
    def __init__(self, cluster, model):
        self._cluster, self._model, self._markers = cluster, model, cluster.within("default")
        self._seen, self._stop = deque(), threading.Event()
        self._revisions = {}

    def __enter__(self):
        wait_for(lambda: self._cluster.exists("default", "Namespace"), "the default namespace")
        for kind in KINDS:
            marker = self._markers.create(o.workload(_MARKER, kind=kind))
            self._revisions[kind] = int(marker["metadata"]["resourceVersion"])
        self._threads = [threading.Thread(target=self._follow, args=[kind]) for kind in KINDS]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def catch_up(self):
        """Shows the model all that has happened. Returns a revision that every watch is past."""
        marks = {}
        for kind in KINDS:
            marker = self._markers.annotate(_MARKER, {WRITE: unique("mark")}, kind)
            marks[kind] = int(marker["metadata"]["resourceVersion"])
        wait_for(lambda: all(self._revisions[k] >= marks[k] for k in KINDS), "our own watches")
        while self._seen:
            event = self._seen.popleft()
            obj = event["object"]
            self._model.violations += leaks(obj["metadata"]["name"], json.dumps(obj))
            self._model.see(_version(obj, event["type"] == "DELETED"))
        return min(marks.values())

    def _follow(self, kind):
        api = Api.connect(self._cluster.plane)
        with api.http:
            while not self._stop.wait(0.05):
                params = {"watch": 1, "resourceVersion": self._revisions[kind], "timeoutSeconds": 2}
                with (
                    suppress(httpx.TransportError),
                    api.http.stream("GET", api.path(kind), params=params) as reply,
                ):
                    for event in map(json.loads, reply.iter_lines() if reply.is_success else ()):
                        # After an error it resumes. If it cannot, `catch_up` fails.
                        if event["type"] != "ERROR":
                            self._note(kind, event)

    def _note(self, kind, event):
        metadata = event["object"]["metadata"]
        if metadata["name"] != _MARKER:
            self._seen.append(event)
        self._revisions[kind] = int(metadata["resourceVersion"])


def _version(obj, is_deleted):
    metadata, template, record = obj["metadata"], o.template_of(obj), o.record_of(obj)
    others = {key: value for key, value in o.annotations_of(template).items() if key != o.STAMP}
    return Version(
        uid=metadata["uid"],
        name=metadata["name"],
        revision=int(metadata["resourceVersion"]),
        write=int(metadata["annotations"][WRITE]),
        template=json.dumps([template["spec"], template["metadata"]["labels"], others]),
        stamp=o.stamp_of(obj),
        record=record,
        recorded=frozenset(json.loads(record)["sources"] if record else ()),
        is_deleted=is_deleted,
    )
