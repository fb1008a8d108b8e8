"""A list that finds nothing still tells how far the real API server has got."""

import asyncio
import time

import pytest

from restamp.kube.client import connect
from restamp.kube.login import Credentials
from restamp.kube.resources import SECRETS, version_of
from restamp.kube.write_times import WriteTimes
from tests.support import objects as o


@pytest.mark.parametrize("refused", [(), ("no/such",)], ids=["one namespace", "one that fails"])
def test_a_write_is_dated_by_the_requests_around_it(plane, new_namespace, refused):
    asked, other = new_namespace(mode=None), new_namespace(mode=None)

    def write(name):
        other.create(o.secret(name, password="0"))
        return version_of(other.get(name, "Secret")), time.time()

    async def date_two_writes():
        async with connect(Credentials(str(plane.kubeconfig))) as client:
            times = WriteTimes(client, SECRETS, (*refused, asked.name))
            first, written = write("first")
            asking = asyncio.create_task(times.run())
            async with asyncio.timeout(30):
                while times.of(str(2**62), 0)[0] < written:
                    await asyncio.sleep(0.05)
            asking.cancel()
            second, last = write("second")
        await asyncio.sleep(0.05)  # TLS connections take a few turns of the loop to close
        (early, late), (after, _) = times.of(first, 0), times.of(second, 0)
        assert early < written < late < last
        assert written < after < last

    asyncio.run(date_two_writes())
