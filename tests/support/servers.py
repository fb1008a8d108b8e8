"""Servers that stand between or beside restamp and the API server, to watch or to misbehave."""

import asyncio
import base64
import json
import ssl
import threading
from contextlib import suppress

import aiohttp
from aiohttp import web

from restamp.demo.processes import free_port, wait_for
from restamp.kube.write_times import NO_OBJECT
from tests.support import objects as o
from tests.support.api import unique
from tests.support.kinds import KINDS


class Server:
    tls = None

    def __enter__(self):
        self.port, started = free_port(), threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(started)))
        self._thread.start()
        assert started.wait(30)
        return self

    def __exit__(self, *_):
        self.loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _run(self, started):
        self.loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/{path:.*}", self.handle)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout()
        ) as self.session:
            await web.TCPSite(runner, "127.0.0.1", self.port, ssl_context=self.tls).start()
            started.set()
            await self._stop.wait()
            await runner.cleanup()
        await asyncio.sleep(0.05)  # TLS connections take a few turns of the loop to close


class Proxy(Server):
    """In front of the API server. `fault` may answer a request itself, or hold it."""

    def __init__(self, plane):
        self._plane = plane
        self._upstream_tls = ssl.create_default_context(cafile=plane.ca_file)
        self.requests = []
        self.fault = None
        self._watches = set()

    def kubeconfig(self, token=None):
        url = f"http://127.0.0.1:{self.port}"
        return self._plane.write_kubeconfig(unique("proxy"), token or self._plane.token, url)

    def cut_watches(self):
        for transport in list(self._watches):
            self.loop.call_soon_threadsafe(transport.abort)
        wait_for(lambda: not self._watches or not self.fault, "the watches to end")

    def work_since(self, mark):
        """Without what goes on when idle: the Lease, discovery, watches and the empty lists."""
        return [
            (method, path)
            for method, path, query, _ in self.requests[mark:]
            if "/leases" not in path and path.count("/") > 1 and "watch" not in query
            if query != NO_OBJECT
            if not (path.startswith("/apis/") and path.count("/") == 3)
        ]

    async def handle(self, request):
        self.requests.append(
            (request.method, request.path, dict(request.query), request.headers.get("Accept"))
        )
        if self.fault and (answer := await self.fault(request)) is not None:
            return answer
        passed = ("Accept", "Authorization", "Content-Type", "Accept-Encoding")
        transport, response = request.transport, web.StreamResponse(status=502)
        if "watch" in request.query:
            self._watches.add(transport)
        with suppress(aiohttp.ClientError, ConnectionError):
            try:
                async with self.session.request(
                    request.method,
                    self._plane.url + request.path_qs,
                    data=await request.read(),
                    headers={key: request.headers[key] for key in passed if key in request.headers},
                    ssl=self._upstream_tls,
                ) as upstream:
                    response.set_status(upstream.status)
                    for warning in upstream.headers.getall("Warning", ()):
                        response.headers.add("Warning", warning)
                    await response.prepare(request)
                    async for chunk in upstream.content.iter_any():
                        await response.write(chunk)
            finally:
                self._watches.discard(transport)
        return response


def refusal(code, message="injected", **headers):
    status = {"kind": "Status", "code": code, "message": message}
    return web.json_response(status, status=code, headers=headers)


class OtherWebhook(Server):
    """A second mutating webhook for one namespace. Webhooks are called in the order of names."""

    def __init__(self, space, mutate, prefix="zz", kind="Deployment", **more):
        self._kind, self._more = KINDS[kind], more
        self._space, self._mutate, self._name = space, mutate, unique(prefix)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(space.plane.folder / "tls.crt", space.plane.folder / "tls.key")
        self._is_called = False

    def __enter__(self):
        super().__enter__()
        webhook = {
            "name": "other.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "clientConfig": {
                "url": f"https://127.0.0.1:{self.port}/",
                "caBundle": base64.b64encode(self._space.plane.ca_file.read_bytes()).decode(),
            },
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self._space.name}},
            "rules": [
                {
                    "apiGroups": [self._kind.group],
                    "apiVersions": [self._kind.version],
                    "resources": [self._kind.plural],
                    "operations": ["CREATE", "UPDATE"],
                }
            ],
        } | self._more
        kind, metadata = "MutatingWebhookConfiguration", {"name": self._name}
        self._space.within("").create({"kind": kind, "metadata": metadata, "webhooks": [webhook]})
        probe = o.workload("zz-probe", kind=self._kind.name)
        wait_for(lambda: self._space.create(probe, dryRun="All") and self._is_called, "the webhook")
        return self

    def __exit__(self, *_):
        self._space.within("").delete(self._name, "MutatingWebhookConfiguration")
        self._is_called, probe = True, o.workload("zz-probe", kind=self._kind.name)

        def is_forgotten():
            self._is_called = False
            return self._space.create(probe, dryRun="All") and not self._is_called

        wait_for(is_forgotten, "the API server to forget the webhook")
        super().__exit__()

    async def handle(self, request):
        self._is_called, review = True, await request.json()
        response = {"uid": review["request"]["uid"], "allowed": True}
        if not review["request"]["name"].startswith("zz-"):
            result = await self._mutate(review["request"])
            if isinstance(result, str):
                response |= {"allowed": False, "status": {"message": result}}
            elif result:
                patch = base64.b64encode(json.dumps(result).encode()).decode()
                response |= {"patchType": "JSONPatch", "patch": patch}
        return web.json_response({**review, "request": None, "response": response})
