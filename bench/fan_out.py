"""One Secret, a thousand Deployments: from the change to the last new template."""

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
    """Seconds, and how many had rolled by then."""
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
            began = time.perf_counter()
            if by_hand:
                edit = {"spec": {"template": {"metadata": {"annotations": {"a": "2"}}}}}
                await each(lambda name: r.patch("shop", "Deployment", name, edit), names)
            else:
                await r.set("shop", "Secret", "db", a="2")
            is_done = await until(lambda: len(changes.counts) == SIZE, GIVE_UP_AFTER)
            return (changes.last - began if is_done else GIVE_UP_AFTER), len(changes.counts)


async def unlimited(peers, repeats):
    trials = {
        "patching directly": partial(trial, c.nothing, by_hand=True),
        "the same, with an empty webhook": partial(trial, c.empty_webhook, by_hand=True),
        "restamp": partial(trial, lambda r: c.restamp(r, "--rate=0", "--settle=0")),
    }
    if peers.wave:
        trials["Wave"] = partial(trial, lambda r: c.wave(r, peers.wave, *c.LIFTED, webhooks=True))
    seconds = {name: [] for name in trials}
    for _ in range(repeats):
        for name, run in trials.items():
            seconds[name].append((await run())[0])
    floor = median(seconds["patching directly"])
    return {
        name: {
            "median s": median(s),
            "least s": min(s),
            "most s": max(s),
            "ratio": median(s) / floor,
        }
        for name, s in seconds.items()
    }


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
        for name, (seconds, rolled) in results.items()
    }
