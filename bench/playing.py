"""Plays the scenarios against each tool."""

import asyncio

from bench import contenders as c
from bench.rig import rig
from bench.scenarios import CAP, MASS_ROTATION, QUIET, SCENARIOS
from tests.support import objects as o
from tests.support.api import Api
from tests.support.crds import install_crd


async def rollouts(peers, repeats):
    """Counts follow from each tool's logic, so each is played once."""
    starts = {"restamp": c.restamp}
    if peers.reloader:
        starts["Reloader"] = lambda r: c.reloader(r, peers.reloader, "--is-Argo-Rollouts=true")
    if peers.wave:
        starts["Wave"] = lambda r: c.wave(r, peers.wave)
        starts["Wave, webhooks on"] = lambda r: c.wave(r, peers.wave, *c.LIFTED, webhooks=True)
    # Neither peer has such a flag.
    capped = starts | {"restamp": lambda r: c.restamp(r, f"--max-concurrent-rollouts={CAP}")}
    results = {s.name: {"right": s.right} for s in (*SCENARIOS, MASS_ROTATION)}
    for scenarios, tools in ((SCENARIOS, starts), ([MASS_ROTATION], capped)):
        for name, start in tools.items():
            for scenario, count in zip(scenarios, await _play(start, scenarios), strict=True):
                results[scenario.name][name] = count
    return results


async def _play(start, scenarios):
    placed = [(f"case-{number}", scenario) for number, scenario in enumerate(scenarios)]
    async with rig() as r:
        api = Api.connect(r.plane)
        with api.http:
            install_crd(api, "Rollout")
        async with r.watching("Deployment", "StatefulSet") as changes:

            async def act(when):
                await asyncio.gather(*(s.act(r, ns) for ns, s in placed if s.when == when))

            async with start(r):
                for ns, scenario in placed:
                    await r.namespace(ns, o.ours(enabled="annotated"))
                    await r.create(ns, *scenario.objects)
                await changes.quiet(QUIET / 2)
                await asyncio.gather(*(s.prepare(r, ns) for ns, s in placed if s.prepare))
                await changes.quiet(QUIET / 2)
            await act("down")
            await changes.quiet(1)
            changes.counts.clear()
            async with start(r):
                await changes.quiet(QUIET / 2)
                await act("together")
                await changes.quiet(QUIET)
                for ns, scenario in placed:
                    if scenario.when == "alone":
                        await scenario.act(r, ns)
                        await changes.quiet(QUIET / 2)
            return [await scenario.count(r, ns, changes) for ns, scenario in placed]
