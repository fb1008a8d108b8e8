"""A large cluster: memory, a restart, a stream of pod updates, and rest."""

import asyncio
import json
import os
import random
import re
import sys
import time
from collections import Counter

from bench import contenders as c
from bench.footprint import NAMESPACES, own_sources, source
from bench.rig import each, report_healthy, rig, user
from bench.running_pods import pod_name, restarted, running_pod, store, unready
from restamp.kube.lease import renewal_of

_PODS_EACH = 5
_UPDATES_A_SECOND = 50
# restamp sweeps its caches every two minutes. A shorter phase has that only by chance.
_SECONDS = 120
_WRITES = re.compile(
    r'^apiserver_request_total{.*,resource="(\w+)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*} (.+)',
    re.MULTILINE,
)


async def large(peers, repeats):
    """BENCH_WORKLOADS chooses other sizes, from 1,200 up, with commas between them."""
    results = {}
    for size in map(int, os.environ.get("BENCH_WORKLOADS", "10000").split(",")):
        name = f"{size:,} workloads, {2 * size:,} sources, {_PODS_EACH * size:,} pods"
        results[name] = {}
        async with rig() as r:
            async for figures in _measure(r, size):
                print(f"{name}: {json.dumps(figures)}", file=sys.stderr, flush=True)
                results[name] |= figures
    return results


async def _measure(r, size):
    async with c.restamp(r) as process:
        pods = await _populate(r, size)
        await _all_written(r, process)
        namespace, name = pods[0]
        stored = await r.client.get(r.path(namespace, "Pod", name))
        pod_bytes = len(json.dumps(stored, separators=(",", ":")))
        yield {"bytes a pod": pod_bytes, "peak MiB as it grew": c.peak_mib(process)}
        share, writes = await _cost(r, process, asyncio.sleep(_SECONDS))
        yield {"% of a core at rest": share, "writes at rest": writes}
        for name, status in (("readiness", unready), ("container restarts", restarted)):
            share, writes = await _cost(r, process, _update_pods(r, pods, status))
            yield {f"% of a core for {name}": share, f"writes for {name}": writes}
        yield {"peak MiB": c.peak_mib(process), "current": await _count_current(r)}

    began, before = time.perf_counter(), await _writes(r)
    async with c.restamp(r) as process:
        ready = time.perf_counter() - began
        await _all_written(r, process)
        await c.at_rest(process)
        yield {
            "ready s": ready,
            "all checked s": time.perf_counter() - began - 2,
            "CPU s to restart": c.cpu_seconds(process),
            "writes to restart": _described(await _writes(r) - before),
            "peak MiB after a restart": c.peak_mib(process),
        }


async def _populate(r, size):
    """Each workload has a Secret and a ConfigMap of its own. Gives the pods' names."""
    for number in range(NAMESPACES):
        await r.namespace(f"team-{number}")
    pods = []

    async def deploy(n):
        namespace = f"team-{n % NAMESPACES}"
        await r.create(namespace, source(2 * n, "1"), source(2 * n + 1, "1"))
        wanted = user(f"web-{n}", *own_sources(n), replicas=_PODS_EACH)
        deployment = await r.client.create(r.path(namespace, "Deployment"), wanted)
        numbers = range(_PODS_EACH * n, _PODS_EACH * (n + 1))
        await store(r.plane, [running_pod(deployment, number) for number in numbers])
        await report_healthy(r, deployment, _PODS_EACH)
        pods.extend((namespace, pod_name(deployment, number)) for number in numbers)

    await each(deploy, range(size))
    return pods


async def _update_pods(r, pods, status):
    """Each update is of another pod, and changes something that restamp keeps."""
    chosen = random.Random(0).sample(pods, _UPDATES_A_SECOND * _SECONDS)
    began = time.perf_counter()

    async def update(number):
        await asyncio.sleep(began + number / _UPDATES_A_SECOND - time.perf_counter())
        namespace, name = chosen[number]
        await r.patch(namespace, "Pod", f"{name}/status", {"status": status()})

    await each(update, range(len(chosen)))


async def _cost(r, process, work):
    """The share is of the time that the work should take, so a slow load does not lower it."""
    before, cpu = await _writes(r), c.cpu_seconds(process)
    await work
    await c.at_rest(process)
    share = 100 * (c.cpu_seconds(process) - cpu) / _SECONDS
    return share, _described(await _writes(r) - before)


async def _all_written(r, process):
    """Until the Lease says that all statuses up to now are written."""
    now = time.time()
    while True:
        process.check_alive()
        leases = await r.client.list_all("/apis/coordination.k8s.io/v1/leases")
        if any((renewal_of(lease)[1] or 0) > now for lease in leases):
            return
        await asyncio.sleep(1)


async def _writes(r):
    """By the API server's own count, without the Lease, the load's updates, and access reviews."""
    counts = Counter()
    metrics = await asyncio.to_thread(r.plane.kubectl, "get", "--raw=/metrics")
    for resource, count in _WRITES.findall(metrics):
        if resource not in ("leases", "pods", "selfsubjectaccessreviews"):
            counts[resource] += int(float(count))
    return counts


def _described(writes):
    return ", ".join(f"{count} of {resource}" for resource, count in writes.items()) or "none"


async def _count_current(r):
    """A restamp that judged nothing would be small and quick."""
    pages = r.client.pages("/apis/restamp.dev/v1alpha1/workloadstatuses")
    return sum([s["status"]["status"] == "current" async for page in pages for s in page["items"]])
