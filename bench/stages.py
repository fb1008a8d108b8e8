"""What a release in stages costs the server, by the number of a source's users."""

import asyncio
import time

from bench import contenders as c
from bench.rig import each, report_healthy, rig
from restamp.kube.client import JSON
from tests.support import objects as o

_GUARDS = o.ours(stages="1, 10%, 100%", max_concurrent="10", bake="1s")


async def release(peers, repeats):
    return {f"{count:,} users": await _release(count) for count in (100, 1000)}


async def _release(count):
    async with rig() as r, c.restamp(r, "--settle=100ms", "--rate=0") as server:
        await r.namespace("shop")
        await r.create("shop", o.secret("db", _GUARDS, a="0"))
        good = set()
        controller = asyncio.create_task(_play_controller(r))
        results = asyncio.create_task(_count_good(r, good))
        await each(lambda n: r.create("shop", o.workload(f"w{n}", o.env_from("db"))), range(count))
        await c.at_rest(server)
        began, before = time.perf_counter(), c.cpu_seconds(server)
        await r.set("shop", "Secret", "db", a="1")
        async with asyncio.timeout(1200):
            while len(good) < count and not controller.done():
                await asyncio.sleep(0.2)
        assert controller.cancel(), controller.exception()
        results.cancel()
        spent = c.cpu_seconds(server) - before
        return {
            "seconds": time.perf_counter() - began,
            "CPU s": spent,
            "peak MiB": c.peak_mib(server),
        }


async def _play_controller(r):
    """Every rollout is done at once."""
    async for event in r.client.watch(r.path("shop", "Deployment"), {}, 3000, JSON, list):
        obj, metadata = event["object"], event["object"]["metadata"]
        if obj["status"].get("observedGeneration") != metadata["generation"]:
            await report_healthy(r, obj)


async def _count_good(r, good):
    async for event in r.client.watch(r.path("shop", "WorkloadStatus"), {}, 3000, JSON, list):
        if event["object"]["status"]["state"].get("verification", {}).get("is_good"):
            good.add(event["object"]["metadata"]["name"])
