"""A control plane of its own for each trial, and the means to load and watch it."""

import asyncio
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from statistics import median

from restamp.kube.client import JSON, MERGE_PATCH, connect
from restamp.kube.login import Credentials
from tests.support import objects as o
from tests.support.api import Api
from tests.support.control_plane import ControlPlane

# Every tool finds its own, and ignores the others'.
OPT_IN = {"reloader.stakater.com/auto": "true", "wave.pusher.com/update-on-config-change": "true"}
AT_ONCE = 16
# For trials that take minutes, and that sizes or rate limits decide.
MOST_SLOW_REPEATS = 3


class Rig:
    def __init__(self, plane, client):
        self.plane, self.client = plane, client

    def path(self, namespace, kind, name=""):
        return Api(self.plane, None, namespace).path(kind, name)

    async def namespace(self, name, labels=None):
        labels = o.ours(enabled="true") if labels is None else labels
        await self.create("", {"kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    async def create(self, namespace, *objects):
        for obj in objects:
            await self.client.request("POST", self.path(namespace, obj["kind"]), obj)

    async def patch(self, namespace, kind, name, body):
        path = self.path(namespace, kind, name)
        await self.client.request("PATCH", path, body, content_type=MERGE_PATCH)

    async def set(self, namespace, kind, name, **data):
        await self.patch(
            namespace, kind, name, {"stringData" if kind == "Secret" else "data": data}
        )

    @asynccontextmanager
    async def watching(self, *kinds):
        changes, tasks = Changes(), []
        for kind in kinds:
            path, version = self.path("", kind), ""
            async for page in self.client.pages(path):
                version = page["metadata"]["resourceVersion"]
                for obj in page["items"]:
                    changes.see(obj)
            tasks.append(asyncio.create_task(self._follow(path, version, changes)))
        try:
            yield changes
        finally:
            for task in tasks:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

    async def _follow(self, path, version, changes):
        async for event in self.client.watch(path, {"resourceVersion": version}, 3000, JSON, list):
            changes.see(event["object"])


class Changes:
    """A change to a pod template is a rollout, whoever makes it."""

    def __init__(self):
        self._templates, self.counts, self.last = {}, Counter(), time.perf_counter()

    def see(self, obj):
        key = (obj["metadata"]["namespace"], obj["metadata"]["name"])
        template = hash(repr(o.template_of(obj)))
        if self._templates.setdefault(key, template) != template:
            self._templates[key], self.last = template, time.perf_counter()
            self.counts[key] += 1

    async def quiet(self, seconds):
        self.last = time.perf_counter()
        await until(lambda: time.perf_counter() - self.last > seconds, 600)


@asynccontextmanager
async def rig(*api_flags):
    """No controller runs, so the two cores go to the API server and the contender."""
    with ControlPlane(api_flags, controllers="") as plane:
        async with connect(Credentials(str(plane.kubeconfig))) as client:
            yield Rig(plane, client)


async def each(work, items):
    pending = iter(items)

    async def worker():
        for item in pending:
            await work(item)

    await asyncio.gather(*(worker() for _ in range(AT_ONCE)))


async def in_turns(trials, repeats):
    """Runs each trial once, and so on in rounds. Gives each one's results, figure by figure."""
    runs = {name: [] for name in trials}
    for _ in range(repeats):
        for name, trial in trials.items():
            runs[name].append(await trial())
    return {
        name: {figure: [run[figure] for run in mine] for figure in mine[0]}
        for name, mine in runs.items()
    }


def medians(runs, ranged=None, against=None):
    """With the range of one figure, and its ratio to one contender's."""
    results = {name: {f: median(all_) for f, all_ in mine.items()} for name, mine in runs.items()}
    for name, row in results.items() if ranged else ():
        row |= {"least": min(runs[name][ranged]), "most": max(runs[name][ranged])}
        row["ratio"] = row[ranged] / results[against][ranged]
    return results


async def until(condition, seconds):
    deadline = time.perf_counter() + seconds
    while not (is_met := condition()) and time.perf_counter() < deadline:
        await asyncio.sleep(0.05)
    return is_met


async def report_healthy(r, deployment, replicas=1):
    """As its controller does."""
    metadata = deployment["metadata"]
    fields = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
    counts = dict.fromkeys(fields, replicas)
    status = {"status": counts | {"observedGeneration": metadata["generation"]}}
    await r.patch(metadata["namespace"], "Deployment", f"{metadata['name']}/status", status)


async def place_pod(r, namespace, app, number, uses):
    """As a ReplicaSet makes it, on a node. It counts as started from then on."""
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-5d8f7c9b6"}
    labels = {"app": app, "pod-template-hash": "5d8f7c9b6"}
    metadata = {"name": f"{app}-5d8f7c9b6-{number}", "labels": labels}
    metadata["ownerReferences"] = [owner | {"uid": app, "controller": True}]
    spec = o.pod_spec(*uses) | {"nodeName": f"node-{number % 100}"}
    await r.create(namespace, {"kind": "Pod", "metadata": metadata, "spec": spec})


def user(name, *fragments, **more):
    return o.workload(name, *fragments, annotations=OPT_IN, **more)
