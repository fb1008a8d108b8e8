"""Memory, and what it costs to do nothing."""

import asyncio
import json
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from bench import contenders as c
from bench.rig import each, in_turns, medians, rig, user
from restamp.demo.replica import ReplicaProcess
from restamp.kube.write_times import NO_OBJECT
from tests.support import objects as o

NAMESPACES = 50
_IDLE_SECONDS = 30


def source(number, value):
    return (o.secret if number % 2 else o.config_map)(f"s-{number}", a=value)


def own_sources(n):
    return o.env_from(f"s-{2 * n + 1}"), o.volume(f"s-{2 * n}", "configMap")


async def populate(r, workloads, unused=0):
    """Each workload has a Secret and a ConfigMap of its own."""
    for number in range(NAMESPACES):
        await r.namespace(f"team-{number}")

    async def deploy(n):
        objects = (source(2 * n, "1"), source(2 * n + 1, "1"), user(f"web-{n}", *own_sources(n)))
        await r.create(f"team-{n % NAMESPACES}", *objects)

    await each(deploy, range(workloads))
    numbers = range(2 * workloads, 2 * workloads + unused)
    await each(lambda n: r.create(f"team-{n % NAMESPACES}", source(n, "x" * 23_000)), numbers)


async def memory(peers, repeats, workloads=500, unused=9000):
    starts = {"restamp": c.restamp}
    if peers.reloader:
        starts["Reloader"] = lambda r: c.reloader(r, peers.reloader)
    if peers.wave:
        starts["Wave"] = lambda r: c.wave(r, peers.wave, *c.LIFTED)

    async def trial(start):
        async with start(r) as process:
            await c.at_rest(process, 8)
            return {"peak MiB": c.peak_mib(process)}

    async with rig() as r:
        await populate(r, workloads, unused)
        trials = {name: partial(trial, start) for name, start in starts.items()}
        runs = await in_turns(trials, repeats)
    return medians(runs, "peak MiB", against="restamp")


async def small(peers, repeats):
    return await memory(peers, repeats, workloads=50, unused=0)


async def idle(peers, repeats):
    """Requests are counted in the API server's audit log."""
    with tempfile.TemporaryDirectory() as folder:
        policy, audit = Path(folder, "policy.json"), Path(folder, "audit.log")
        rules = [{"level": "Metadata", "omitStages": ["RequestReceived", "ResponseStarted"]}]
        policy.write_text(
            json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules})
        )
        async with rig(f"--audit-policy-file={policy}", f"--audit-log-path={audit}") as r:
            r.plane.kubectl("create", "serviceaccount", "measured")
            grant = ("--clusterrole=cluster-admin", "--serviceaccount=default:measured")
            r.plane.kubectl("create", "clusterrolebinding", "measured", *grant)
            token = r.plane.kubectl("create", "token", "measured").strip()
            replica = ReplicaProcess(
                r.plane, kubeconfig=r.plane.write_kubeconfig("measured", token)
            )
            with replica:
                await populate(r, 500, unused=10)
                await c.at_rest(replica.process)
            with audit.open() as log:
                log.read()
                return await _at_rest(r, replica, log)


async def _at_rest(r, replica, log):
    async def churn():
        for edit in range(_IDLE_SECONDS * 20):
            await r.set("team-0", "ConfigMap", "s-1000", a=str(edit))
            await asyncio.sleep(0.05)

    results = {}
    with replica:
        process = replica.process
        await c.at_rest(process)
        results["restart"] = _requests(log)
        for name, work in (
            ("idle", lambda: asyncio.sleep(_IDLE_SECONDS)),
            ("600 edits of an unused source", churn),
        ):
            cpu, began = c.cpu_seconds(process), time.perf_counter()
            await work()
            share = 100 * (c.cpu_seconds(process) - cpu) / (time.perf_counter() - began)
            results[name] = _requests(log) | {"% of a core": share}
    return results


def _requests(log):
    counts = Counter({"Lease writes": 0, "other writes": 0, "object reads": 0})
    for event in map(json.loads, log):
        resource = event.get("objectRef", {}).get("resource")
        # An access review is a question, although it is a POST.
        if event["user"]["username"].endswith(":measured") and resource not in (
            None,
            "selfsubjectaccessreviews",
        ):
            if NO_OBJECT["fieldSelector"] in unquote(event["requestURI"]):
                counts["empty lists"] += 1
            elif event["verb"] in ("get", "list"):
                counts["object reads"] += 1
            elif event["verb"] != "watch":
                counts["Lease writes" if resource == "leases" else "other writes"] += 1
    return dict(counts)
