"""What a webhook adds to a write. Each contender has a namespace, and the writes take turns."""

import asyncio
import random
import time
from contextlib import AsyncExitStack
from statistics import quantiles

from bench import contenders as c
from bench.rig import rig, user
from tests.support import objects as o
from tests.support.api import Api
from tests.support.control_plane import mutating_policies_version
from tests.support.keep_policy import install_keep_policy

# The shape of kube-prometheus's Grafana: 36 sources, about 1 MB together.
MANY = [o.config_map(f"dashboard-{n}", a="x" * 29_000) for n in range(34)] + [
    o.secret(f"grafana-{n}", a="x" * 500) for n in range(2)
]
FEW = [o.secret("db", a="1"), o.secret("tls", a="1"), o.config_map("conf", a="1")]
# So that no write is timed while another contender is still busy with its last.
_PAUSE = 0.004


def using(name, sources):
    kinds = {"Secret": "secret", "ConfigMap": "configMap"}
    return user(name, *(o.volume(s["metadata"]["name"], kinds[s["kind"]]) for s in sources))


async def added(peers, repeats):
    ours = ["restamp"] + ["with-policy"] * bool(mutating_policies_version())
    names = ["none", "empty", "reading", *ours] + ["wave"] * bool(peers.wave)
    async with rig() as r, AsyncExitStack() as stack:
        for name in names:
            await r.namespace(name, None if name in ours else {})
            await r.create(name, *MANY, *FEW)
        if "with-policy" in ours:
            with (api := Api.connect(r.plane)).http:
                install_keep_policy(api.within("with-policy"), {"namespaces": ["with-policy"]})
        for name in ("empty", "reading"):
            await stack.enter_async_context(c.yardstick(r, name, namespace=name))
        process = await stack.enter_async_context(
            c.restamp(r, "--namespaces-to-ignore=none,empty,reading,wave")
        )
        if peers.wave:
            flags = (*c.LIFTED, "--namespaces=wave")
            await stack.enter_async_context(
                c.wave(r, peers.wave, *flags, webhooks=True, namespace="wave")
            )
        await c.at_rest(process)
        for name in names:
            await r.create(name, using("web", FEW))

        def annotate(name, n):
            return r.patch(name, "Deployment", "web", {"metadata": {"annotations": {"n": str(n)}}})

        works = {
            "routine write": (400, annotate),
            "create, 3 sources": (200, lambda name, n: r.create(name, using(f"few-{n}", FEW))),
            "create, 36 sources": (100, lambda name, n: r.create(name, using(f"many-{n}", MANY))),
        }
        results = {}
        for work, (count, write) in works.items():
            results |= _compared(work, await _timed(names, write, count * repeats))
        return results


async def _timed(names, write, count):
    order, times = random.Random(0), {name: [] for name in names}
    for number in range(-10, count):
        for name in order.sample(names, len(names)):
            await asyncio.sleep(_PAUSE)
            began = time.perf_counter()
            await write(name, number + 10)
            times[name] += [(time.perf_counter() - began) * 1000] * (number >= 0)
    return {name: quantiles(samples, n=100) for name, samples in times.items()}


def _compared(work, percentiles):
    base = percentiles.pop("none")
    return {
        f"{work}: {name}": {"p50 ms": mine[49] - base[49], "p99 ms": mine[98] - base[98]}
        for name, mine in percentiles.items()
    }
