"""One Secret, a thousand Deployments: from the change to the last new template."""

import operator
import time
from functools import partial

from bench import contenders as c
from bench.rig import MOST_SLOW_REPEATS, each, in_turns, medians, rig, until, user
from restamp.stamp.request import TouchRequest
from tests.support import objects as o

SIZE = 1000
# Ten times what restamp's default rate allows, which is enough to settle an eightfold claim.
GIVE_UP_AFTER = 220
_YARDSTICK = "a webhook that only stamps"


async def trial(start, touches=False, prepare=None):
    """The change is to the Secret, or else the benchmark itself `touches` each Deployment."""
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
            await c.at_rest(process)
            changes.counts.clear()
            plane = [r.plane.process(name) for name in ("kube-apiserver", "etcd")]

            def cpu():
                """A yardstick's share includes the benchmark's, which touches and watches."""
                own = c.cpu_seconds(process) + (time.process_time() if touches else 0)
                return sum(map(c.cpu_seconds, plane)), own

            before, began = cpu(), time.perf_counter()
            if touches:
                paths = [r.path("shop", "Deployment", name) for name in names]
                await each(lambda path: r.client.touch(path, TouchRequest.ROLL), paths)
            else:
                await r.set("shop", "Secret", "db", a="2")
            is_done = await until(lambda: len(changes.counts) == SIZE, GIVE_UP_AFTER)
            plane_cpu, own_cpu = map(operator.sub, cpu(), before)
            return {
                "s": changes.last - began if is_done else GIVE_UP_AFTER,
                "rolled": len(changes.counts),
                "control plane CPU s": plane_cpu,
                "own CPU s": own_cpu,
            }


async def unlimited(peers, repeats):
    trials = {
        _YARDSTICK: partial(trial, lambda r: c.yardstick(r, "stamping"), touches=True),
        "the same, with live reads": partial(
            trial, lambda r: c.yardstick(r, "reading"), touches=True
        ),
        "restamp": partial(trial, lambda r: c.restamp(r, "--rate=0", "--settle=0")),
    }
    if peers.wave:
        trials["Wave"] = partial(trial, lambda r: c.wave(r, peers.wave, *c.LIFTED, webhooks=True))
    return medians(await in_turns(trials, repeats), "s", against=_YARDSTICK)


async def defaults(peers, repeats):
    trials = {"restamp": partial(trial, c.restamp)}
    if peers.reloader:
        trials["Reloader"] = partial(trial, lambda r: c.reloader(r, peers.reloader))
    if peers.wave:
        # At its default rate, Wave's first pass over the Deployments would itself take 15 minutes.
        trials["Wave"] = partial(
            trial,
            lambda r: c.wave(r, peers.wave),
            prepare=lambda r: c.wave(r, peers.wave, *c.LIFTED),
        )
    return medians(await in_turns(trials, min(repeats, MOST_SLOW_REPEATS)), "s", against="restamp")
