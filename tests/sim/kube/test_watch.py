"""A busy watch takes its events in batches. No event waits for long, however many come."""

import asyncio
import json
from contextlib import asynccontextmanager, closing

import pytest

from restamp.clock import Clock
from restamp.kube.client import JSON, Client
from restamp.kube.transport import Response
from tests.sim.harness.loop import VirtualLoop

PAUSE, POD_BYTES = 0.2, 7000
# What aiohttp holds before it stops reading from the socket.
BUFFERED = 512 * 1024 // POD_BYTES


def watch(a_second, seconds):
    """For each event: when it was sent, and when it was yielded."""
    now = asyncio.get_running_loop().time
    sent = [now() + number / a_second for number in range(a_second * seconds)]

    async def chunks():
        while sent:
            await asyncio.sleep(sent[0] - now())
            due = [sent.pop(0) for time in sent[:BUFFERED] if time <= now()]
            yield b"".join(json.dumps({"sent": t}).encode().ljust(POD_BYTES) + b"\n" for t in due)

    @asynccontextmanager
    async def transport(_):
        yield Response(200, None, [], "", None, chunks)

    events = Client(transport, Clock()).watch("/pods", {}, seconds, JSON, list, PAUSE)
    return ((event["sent"], now()) async for event in events)


@pytest.mark.parametrize(
    ("a_second", "seconds", "longest_wait", "most_wakes"),
    [(2, 45, 0.001, 90), (50, 45, PAUSE, 450), (2000, 3, PAUSE, 300)],
)
def test_no_event_is_lost_or_late(a_second, seconds, longest_wait, most_wakes):
    async def read():
        return [times async for times in watch(a_second, seconds)]

    with closing(VirtualLoop()) as loop:
        times = loop.run_until_complete(read())
    assert len(times) == a_second * seconds
    assert max(taken - sent for sent, taken in times) <= longest_wait
    assert len({taken for _, taken in times}) <= most_wakes
