"""What one tenant's input costs, at a large size and at ten times that, and past its limit."""

import asyncio
import json
import resource
import subprocess
import sys
import time
from contextlib import asynccontextmanager

import aiohttp

from bench import contenders as c
from bench.rig import each, rig, until
from restamp.demo.replica import ReplicaProcess
from restamp.kube.client import JSON
from tests.support import objects as o
from tests.support import oversized as big

# Each with its smaller count. The namespace has 1,000 ConfigMaps and a Secret of 10,000 keys.
WITHIN = {
    "entries in each of two lists": (big.both_lists, 100),
    "wildcards that exclude": (big.excluded_wildcards, 25),
    "large regular expressions": (big.heavy_patterns, 2),
    "variables from one Secret": (big.variables, 400),
    "items, each with a mount": (big.mounted_items, 400),
    "sources": (big.sources, 100),
}
PAST = {
    "10,000 entries in each of two lists": lambda: big.both_lists(10_000),
    "14,000 regular expressions": lambda: big.heavy_patterns(14_000),
    "250 large regular expressions": lambda: big.heavy_patterns(250),
    "10,000 unknown settings": lambda: big.unknown_settings(10_000),
    "5,000 sources in a volume with 5,000 mounts": lambda: big.projected_mounts(5000),
    "60,000 tolerations": lambda: big.tolerations(60_000),
    "20,000 variables": lambda: big.variables(20_000),
}


async def writes(peers, repeats):
    """CPU seconds for one create and all that follows from it, and for `explain` of it."""
    results = {}
    async with rig() as r:
        await r.namespace("shop")
        await r.create("shop", big.many_keys(10_000))
        await each(lambda n: r.create("shop", o.config_map(f"c{n}", a="1")), range(1000))
        inputs = {
            f"{count:,} {name}": make(count)
            for name, (make, usual) in WITHIN.items()
            for count in (usual, 10 * usual)
        } | {name: make() for name, make in PAST.items()}
        with ReplicaProcess(r.plane) as replica:
            for name, obj in inputs.items():
                results[name] = await _one_write(r, replica, obj, repeats)
    return results


async def sources(peers, repeats):
    """What a very large source, and a very busy one, make restamp store in their SourceStatus."""
    cases = {
        "64,000 keys, written every 3 s": (64_000, 10, 3),
        "64 keys, written ten times a second": (64, 300, 0.1),
        "1 key, written ten times a second": (1, 300, 0.1),
    }
    results = {}
    async with rig() as r, c.restamp(r) as process:
        for number, (name, case) in enumerate(cases.items()):
            await r.namespace(namespace := f"shop-{number}")
            results[name] = await _rewritten(r, process, namespace, *case)
    return results


async def _rewritten(r, process, namespace, keys, edits, pause):
    async def follow():
        path = f"/apis/restamp.dev/v1alpha1/namespaces/{namespace}/sourcestatuses"
        async for event in r.client.watch(path, {}, 3000, JSON, list):
            sizes.append(len(json.dumps(event["object"], separators=(",", ":"))))

    await r.create(namespace, big.many_keys(keys), o.workload("web", o.volume("many")))
    sizes, following = [], asyncio.create_task(follow())
    assert await until(lambda: sizes, 60)
    await c.at_rest(process)
    sizes.clear()
    began, cpu = time.perf_counter(), c.cpu_seconds(process)
    for edit in range(edits):
        await r.set(namespace, "Secret", "many", k0=str(edit))
        await asyncio.sleep(began + (edit + 1) * pause - time.perf_counter())
    seconds = time.perf_counter() - began
    await c.at_rest(process)
    following.cancel()
    return {
        "edits": edits,
        "seconds": seconds,
        "status writes": len(sizes),
        "largest status, bytes": max(sizes),
        "CPU s": c.cpu_seconds(process) - cpu,
        "peak MiB": round(c.peak_mib(process)),
    }


async def tenants(peers, repeats):
    """How one namespace fares while another does the most that the limits allow."""
    async with rig() as r:
        for name in ("shop", "other"):
            await r.namespace(name)
        await each(lambda n: r.create("shop", o.config_map(f"c{n}", a="1")), range(900))
        with ReplicaProcess(r.plane, "--settle=100ms") as replica:
            await r.create("other", o.secret("db", a="0"), o.workload("web", o.env_from("db")))
            results = {"is idle": await _beside(r, replica, repeats)}
            for number in range(300):
                entries = big.listed(1000, f"{number}-{{:012}}")
                lists = o.ours(exclude_secrets=entries, exclude_configmaps=entries)
                lists[big.RELOAD] = big.listed(20, f"[a-z]{{{{900}}}}{number}-{{}}")
                path, obj = r.path("shop", "Deployment"), big.annotated(lists)
                await r.client.request("POST", path, obj, {"dryRun": "All"})
            results["has sent 300 different dry runs"] = await _beside(r, replica, repeats)
            slow = o.ours(include_configmaps=big.listed(250, "*x{}*"))
            await r.create("shop", *(o.workload(f"w{n}", annotations=slow) for n in range(50)))
            results["keeps 50 workloads with 250 wildcards busy"] = await _beside(
                r, replica, repeats
            )
    return results


async def _beside(r, replica, repeats):
    """Each change in `shop` has all its workloads with wildcards looked at again."""
    times, began, before = [], time.perf_counter(), _cpu(replica)
    async with _probing(replica) as waits, r.watching("Deployment") as changes:
        for number in range(repeats):
            await r.set("shop", "ConfigMap", "c0", a=str(time.time()))
            await asyncio.sleep(1)
            changed = time.perf_counter()
            await r.set("other", "Secret", "db", a=str(time.time()))
            assert await until(lambda n=number: changes.counts["other", "web"] > n, 60)
            times.append(changes.last - changed)
            for enabled in ("false", None):  # a new record, or the flap guard would hold it
                patch = {"metadata": {"annotations": o.ours(enabled=enabled)}}
                await r.patch("other", "Deployment", "web", patch)
            await asyncio.sleep(1)
    return {
        "seconds to roll": max(times),
        "slowest probe": max(waits),
        "share of a core": (_cpu(replica) - before) / (time.perf_counter() - began),
        "peak MiB": round(c.peak_mib(replica.process)),
    }


async def _one_write(r, replica, obj, repeats):
    path, costs = r.path("shop", "Deployment"), []
    async with _probing(replica) as waits:
        for _ in range(repeats):
            before = _cpu(replica)
            await r.client.request("POST", path, obj)
            await c.at_rest(replica.process, 0.5)
            costs.append(_cpu(replica) - before)
            if len(costs) == repeats:
                command = await asyncio.to_thread(_command_cpu, r, "explain", "deployment/big")
            await r.client.request("DELETE", f"{path}/big")
    return {
        "server": sorted(costs)[repeats // 2],
        "`explain`": command,
        "slowest probe": max(waits),
        "peak MiB": round(c.peak_mib(replica.process)),
    }


@asynccontextmanager
async def _probing(replica):
    waits = []

    async def ask(session):
        while True:
            began = time.perf_counter()
            async with session.get(f"{replica.metrics_url}/healthz") as reply:
                reply.raise_for_status()
            waits.append(time.perf_counter() - began)
            await asyncio.sleep(0.2)

    async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as tasks:
        task = tasks.create_task(ask(session))
        yield waits
        task.cancel()


def _cpu(replica):
    return c.cpu_seconds(replica.process)


def _command_cpu(r, *words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    flags = ("-n", "shop", f"--kubeconfig={r.plane.kubeconfig}")
    subprocess.run(
        [sys.executable, "-m", "restamp", *words, *flags], capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
