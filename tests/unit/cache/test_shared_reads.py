"""Which callers may share one read of a source."""

import asyncio
import time

from restamp.cache.shared_reads import SharedReads
from restamp.clock import Clock


def test_a_read_is_shared_only_by_those_who_came_before_it_began():
    async def results():
        begun, may_answer = [], asyncio.Event()

        async def fetch(_):
            begun.append(number := len(begun))
            await may_answer.wait()
            return number

        reads = SharedReads(fetch, Clock())
        early = [reads.read("db", time.monotonic()) for _ in range(2)]
        while not begun:
            await asyncio.sleep(0)
        late = [reads.read("db", time.monotonic() + 1e-3) for _ in range(2)]
        may_answer.set()
        return await asyncio.gather(*early, *late)

    assert asyncio.run(results()) == [0, 0, 1, 1]
