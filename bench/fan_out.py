"""One Secret, a thousand Deployments: from the change to the last new template."""

import operator
import time
from functools import partial
from statistics import median

from bench import contenders as c
from bench.rig import each, rig, until, user
from tests.support import objects as o

SIZE = 1000
# Nine times what restamp's default rate allows, which is enough to settle an eightfold claim.
GIVE_UP_AFTER = 200


async def trial(start, by_hand=False, prepare=None):
    """Seconds, how many had rolled by then, and the CPU seconds of control plane and contender."""
    names = [f"web-{number}" for number in range(SIZE)]
    async with rig() as r, r.watching("Deployment") as changes:
        await r.namespace("shop")
        await r.create("shop", o.secret("db", a="1"))

        async def deploy():
            await each(lambda name: r.create("shop", user(name, o.env_from("db"))), names)

        if prepare:
            async with prepare(r) as process:
                await deploy()
                await c.at_rest(process)
        async with start(r) as process:
            if not prepare:
                await deploy()
            await (c.at_rest(process) if process else changes.quiet(2))
            changes.counts.clear()
            plane = [r.plane.process(name) for name in ("kube-apiserver", "etcd")]

            def cpu():
                return sum(map(c.cpu_seconds, plane)), c.cpu_seconds(process) if process else 0.0

            before, began = cpu(), time.perf_counter()
            if by_hand:
                edit = {"spec": {"template": {"metadata": {"annotations": {"a": "2"}}}}}
                await each(lambda name: r.patch("shop", "Deployment", name, edit), names)
            else:
                await r.set("shop", "Secret", "db", a="2")
            is_done = await until(lambda: len(changes.counts) == SIZE, GIVE_UP_AFTER)
            seconds = changes.last - began if is_done else GIVE_UP_AFTER
            return seconds, len(changes.counts), *map(operator.sub, cpu(), before)


async def unlimited(peers, repeats):
    trials = {
        "patching directly": partial(trial, c.nothing, by_hand=True),
        "the same, with an empty webhook": partial(trial, c.empty_webhook, by_hand=True),
        "restamp": partial(trial, lambda r: c.restamp(r, "--rate=0", "--settle=0")),
    }
    if peers.wave:
        trials["Wave"] = partial(trial, lambda r: c.wave(r, peers.wave, *c.LIFTED, webhooks=True))
    runs = {name: [] for name in trials}
    for _ in range(repeats):
        for name, run in trials.items():
            runs[name].append(await run())
    floor, results = median(run[0] for run in runs["patching directly"]), {}
    for name, mine in runs.items():
        seconds, _, plane, own = zip(*mine, strict=True)
        results[name] = {
            "median s": median(seconds),
            "least s": min(seconds),
            "most s": max(seconds),
            "ratio": median(seconds) / floor,
            "control plane CPU s": median(plane),
            "own CPU s": median(own),
        }
    return results


async def defaults(peers, repeats):
    """Rate limits decide this, so one trial of each is enough."""
    results = {"restamp": await trial(c.restamp)}
    if peers.reloader:
        results["Reloader"] = await trial(lambda r: c.reloader(r, peers.reloader))
    if peers.wave:
        # At its default rate, Wave's first pass over the Deployments would itself take 15 minutes.
        results["Wave"] = await trial(
            lambda r: c.wave(r, peers.wave), prepare=lambda r: c.wave(r, peers.wave, *c.LIFTED)
        )
    return {
        name: {"s": seconds, "rolled": rolled, "ratio": seconds / results["restamp"][0]}
        for name, (seconds, rolled, *_) in results.items()
    }
