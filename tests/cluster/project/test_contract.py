"""The contract that the simulation's API stand-in keeps, against the real API server."""

import asyncio
import base64
import ssl
from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from restamp.demo.processes import wait_for
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from tests.contract import suite
from tests.contract.webhook import Webhook
from tests.support import objects as o
from tests.support.api import Api, unique
from tests.support.control_plane import ControlPlane
from tests.support.crds import install_template_crd
from tests.support.servers import Server
from tests.support.space import Space


class WebhookServer(Server):
    def __init__(self, plane, webhook):
        self._webhook, self.tls = webhook, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(plane.folder / "tls.crt", plane.folder / "tls.key")

    async def handle(self, request):
        body = await self._webhook(request.path, request.query_string, await request.read())
        return web.Response(body=body, status=200 if body else 500, content_type="application/json")


@pytest.fixture(scope="module")
def run():
    """It outlives the server, whose end closes the TLS connections that are still shutting down."""
    with asyncio.Runner() as runner:
        yield runner.run
        runner.run(asyncio.sleep(0.05))  # they need a few turns of the loop to notice


@pytest.fixture(scope="module")
def bare_plane(run):
    """With no workload controllers, as the stand-in has none: only the test writes."""
    with ControlPlane(controllers="serviceaccount") as plane:
        api = Api.connect(plane)
        with api.http:
            install_template_crd(api)
        yield plane


@pytest.fixture(scope="module")
def new_space(bare_plane, run):
    stack = AsyncExitStack()
    client = run(stack.enter_async_context(connect(Credentials(str(bare_plane.kubeconfig)))))

    def new_space():
        space = Space(client, run, unique("contract"))
        space.create({"kind": "Namespace", "metadata": {"name": space.namespace}})
        return space

    yield new_space
    run(stack.aclose())


@pytest.fixture
def api(new_space):
    return new_space()


@pytest.fixture
def elsewhere(new_space):
    return new_space()


@pytest.fixture
def webhook(bare_plane, api):
    webhook = Webhook()
    with WebhookServer(bare_plane, webhook) as server:
        bundle = base64.b64encode(bare_plane.ca_file.read_bytes()).decode()
        address = {"url": f"https://127.0.0.1:{server.port}/hook", "caBundle": bundle}
        api.create(webhook.configuration(api.namespace, address))
        probe = o.workload("probe")
        wait_for(lambda: api.create(probe, dryRun="All") and webhook.requests, "the webhook")
        webhook.reset()
        yield webhook


@pytest.fixture
def expired():
    """From before the CRD was installed, and so before the server's cache of it began."""
    return 1


class TestApiServer(suite.Contract):
    pass
