"""A short watch of the real API server tells a quiet watch from one that has missed a write."""

import asyncio
import time
from contextlib import asynccontextmanager
from unittest.mock import Mock

from restamp.kube.client import connect
from restamp.kube.informer import Informer
from restamp.kube.login import Credentials
from restamp.kube.resources import SECRETS
from tests.support import objects as o


@asynccontextmanager
async def watching(informer):
    task = asyncio.create_task(informer.run())
    await informer.synced.wait()
    yield
    task.cancel()


async def proves_the_present(informer):
    now = time.time()
    await informer.probe()
    return informer.known_until > now


def test_a_probe_proves_only_a_store_that_has_every_write(plane, new_namespace):
    ns = new_namespace(mode=None)

    async def probe():
        async with connect(Credentials(str(plane.kubeconfig))) as client, asyncio.timeout(60):
            informer = Informer(client, SECRETS, Mock(names=lambda _: ()), ns.name)
            async with watching(informer):
                pass
            assert await proves_the_present(informer)
            ns.create(o.secret("db", password="0"))
            ns.delete("db", "Secret")
            assert not await proves_the_present(informer)
            async with watching(informer):
                while not await proves_the_present(informer):
                    pass
        await asyncio.sleep(0.05)  # TLS connections take a few turns of the loop to close

    asyncio.run(probe())
