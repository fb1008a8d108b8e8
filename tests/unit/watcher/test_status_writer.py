import asyncio
from types import SimpleNamespace

from restamp.clock import Clock
from restamp.kube.resources import WORKLOAD_STATUSES
from restamp.watcher.statuses import ObjectName, StatusWriter


def test_a_write_that_waits_for_touches_outlives_the_end_of_a_mass_rollout():
    async def play():
        clock = Clock()
        client = SimpleNamespace(last_touch=clock.monotonic() + 60)
        cluster = SimpleNamespace(clock=clock, client=client)
        writer = StatusWriter(cluster, "WorkloadStatus", WORKLOAD_STATUSES, dict, lambda: True)
        writer.controller.queue = [ObjectName("shop", "web")] * 100
        waiting = asyncio.create_task(writer._let_touches_pass())
        await asyncio.sleep(0)
        was_waiting = not waiting.done()
        writer.controller.queue.clear()
        await writer._let_touches_pass()
        client.last_touch = 0
        await waiting
        return was_waiting

    assert asyncio.run(play())
