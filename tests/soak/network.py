"""The two paths that faults cut: from restamp to the API server, and back to the webhook."""

import asyncio
import itertools
import time
from contextlib import suppress
from weakref import WeakKeyDictionary

from aiohttp import web

from restamp.demo.processes import free_port
from tests.support.servers import Proxy, refusal

# A hung watch that ends sooner than this was ended by something other than restamp's own timeout.
_NOTICED_AFTER = 40


class Network(Proxy):
    """The proxy, and one webhook port that spreads its connections over `backends`."""

    def __init__(self, plane, touches):
        super().__init__(plane)
        self._touches, self._resources = touches, WeakKeyDictionary()
        self.webhook_port, self.backends, self.is_cut = free_port(), set(), False
        self.expired_tokens, self.refuses_watches = set(), False
        self.refuses_pods = False
        # The resources whose next watch hangs.
        self.to_hang, self.hangs_noticed, self._hung = [], 0, set()
        # One for each start of a replica, and one each time that its watch has expired.
        self.lists_of_secrets = 0
        self._links, self._turns = {}, itertools.count()

    def __enter__(self):
        super().__enter__()
        listening = asyncio.start_server(self._forward, "127.0.0.1", self.webhook_port)
        self._server = asyncio.run_coroutine_threadsafe(listening, self.loop).result()
        return self

    def __exit__(self, *_):
        self.loop.call_soon_threadsafe(self._server.close)
        self.drop_connections()
        super().__exit__()

    def withdraw(self, backend, after=0.0):
        """As a Service does with a pod that has stopped being ready."""
        self.backends.discard(backend)
        self.drop_connections(backend, after)

    def drop_connections(self, backend=None, after=0.0):
        def drop():
            for transport, port in list(self._links.items()):
                if backend in (None, port):
                    transport.abort()

        self.loop.call_soon_threadsafe(self.loop.call_later, after, drop)

    def cut_watches(self, resource=None):
        """Those of one resource, or all."""
        self._abort(self._watches, resource)

    def end_hangs(self):
        self.to_hang.clear()
        self._abort(self._hung)

    def _abort(self, transports, resource=None):
        def abort():
            for transport in filter(None, list(transports)):
                if resource in (None, self._resources.get(transport)):
                    transport.abort()

        self.loop.call_soon_threadsafe(abort)

    async def handle(self, request):
        self.requests.clear()
        if request.headers["Authorization"].split()[-1] in self.expired_tokens:
            return refusal(401)
        if self.refuses_pods and request.path == "/api/v1/pods":
            return refusal(503)
        resource = name = request.path.rpartition("/")[2]
        if request.method == "PATCH" and name.startswith("app-"):
            with self._touches.sending(name, time.time) as answered:
                if (response := await super().handle(request)).status < 500:
                    answered()
                return response
        if "watch" in request.query and request.transport:
            self._resources[request.transport] = resource
            if self.refuses_watches:
                return refusal(503)
            if resource in self.to_hang:
                self.to_hang.remove(resource)
                await self._hang(request)
        response = await super().handle(request)
        is_list = request.path == "/api/v1/secrets" and "watch" not in request.query
        self.lists_of_secrets += is_list and response.status == 200
        return response

    async def _hang(self, request):
        began, transport = time.monotonic(), request.transport
        self._hung.add(transport)
        try:
            await web.StreamResponse().prepare(request)
            await self.loop.create_future()
        finally:
            self._hung.discard(transport)
            self.hangs_noticed += time.monotonic() - began > _NOTICED_AFTER

    async def _forward(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            if (backends := sorted(self.backends)) and not self.is_cut:
                self._links[writer.transport] = port = backends[next(self._turns) % len(backends)]
                answers, onward = await asyncio.open_connection("127.0.0.1", port)
                await asyncio.gather(_copy(reader, onward), _copy(answers, writer))
        self._links.pop(writer.transport, None)
        writer.close()


async def _copy(reader, writer):
    try:
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                writer.write(chunk)
    finally:
        writer.close()
