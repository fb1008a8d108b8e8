"""The operating system's side of a replica: sockets, probes, signals and memory."""

import asyncio
import ctypes
import gc
import os
import signal
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest

from restamp.clock import Clock
from restamp.errors import UserError
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from restamp.metrics import Metrics
from restamp.model.memo import forget_memos
from restamp.server.replica import Replica, certificate_setup
from restamp.server.settings import Settings
from restamp.webhook.app import bare_app

# The API server keeps idle connections for 90 s, and does not retry a POST on a closed one.
_KEEP_ALIVE = 120
_FINISH_REQUESTS_WITHIN = 5

# Returns what is wrong, or None.
Check = Callable[[], str | None]

# With the GC threshold that `main` sets, a full collection hardly ever runs by itself, and closed
# connections would pile up.
_RECLAIM_EVERY = 45.0
# One walks every cache, and on a large cluster holds up the webhook for most of a second. Garbage
# comes from work, so the next waits until other work has taken so many times its CPU time.
_WORK_TIMES = 15


async def serve(settings: Settings) -> None:
    with (
        _listen(settings.host, settings.port, "--port") as webhook_socket,
        _listen(settings.host, settings.metrics_port, "--metrics-port") as probes_socket,
    ):
        # A process that restarts in the same place takes its own Lease back without waiting.
        identity = f"{socket.gethostname()}_{settings.host}:{settings.port}"
        setup = certificate_setup(settings, Clock())
        async with connect(Credentials(settings.kubeconfig)) as client:
            replica = Replica(settings, setup, client, Metrics(REGISTRY), identity)
            await _run(replica, webhook_socket, probes_socket, settings.shutdown_delay)


async def _run(
    replica: Replica, webhook_socket: socket.socket, probes_socket: socket.socket, delay: int
) -> None:
    app = create_probes(lambda: replica.crashed, replica.unready, REGISTRY)
    probes = HttpServer(app, probes_socket)
    webhook = HttpServer(replica.webhook, webhook_socket, replica.tls.context, delay)
    replica.spawn("probes", probes.listen)
    try:
        await replica.start(webhook.listen)
        replica.spawn("memory", reclaim_memory)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, replica.stopping.set)
        await replica.stopping.wait()
        await replica.hand_over()
        await webhook.stop()
    finally:
        replica.stopping.set()
        await probes.stop()
        await replica.cancel()
    if replica.crashed:
        raise UserError(replica.crashed)


def _listen(host: str, port: int, flag: str) -> socket.socket:
    """Opens a listening socket. An empty host, or `::`, is every IPv4 and IPv6 address."""
    try:
        if host in ("", "::") and socket.has_dualstack_ipv6():
            return socket.create_server(("", port), family=socket.AF_INET6, dualstack_ipv6=True)
        host = "" if host == "::" else host
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise UserError(
            f"cannot listen on {host}:{port}: {cause}; change --host or {flag}"
        ) from None


class HttpServer(uvicorn.Server):
    def __init__(
        self, app: FastAPI, sock: socket.socket, tls: ssl.SSLContext | None = None, delay: int = 0
    ) -> None:
        config = uvicorn.Config(
            app,
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_lame_duck=delay,
            timeout_graceful_shutdown=_FINISH_REQUESTS_WITHIN,
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        super().__init__(config)
        self._socket = sock
        self._ended = asyncio.Event()

    async def listen(self) -> None:
        try:
            await self.serve([self._socket])
        finally:
            self._ended.set()

    async def stop(self) -> None:
        self.should_exit = True
        await self._ended.wait()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Installs no signal handlers, because `_run` orders the shutdown."""
        yield


def create_probes(liveness: Check, readiness: Check, registry: CollectorRegistry) -> FastAPI:
    app = bare_app()

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def healthz() -> Response:
        return _probe_reply(liveness())

    @app.api_route("/readyz", methods=["GET", "HEAD"])
    async def readyz() -> Response:
        return _probe_reply(readiness())

    @app.api_route("/metrics", methods=["GET", "HEAD"])
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return app


def _probe_reply(problem: str | None) -> Response:
    return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)


async def reclaim_memory() -> None:
    """Periodically clears the memos, collects garbage and returns free pages to the system."""
    # What is loaded by now stays for good, so the collector need not walk it again.
    gc.freeze()
    # glibc keeps freed pages unless they are the heap's last, so each burst would stay resident.
    release_free_pages = getattr(ctypes.CDLL(None), "malloc_trim", None)
    due = 0.0
    while True:
        await asyncio.sleep(_RECLAIM_EVERY)
        # Memos only help in bursts. Old entries would pin pages that are otherwise free.
        forget_memos()
        if (began := _cpu_time()) >= due:
            gc.collect()
            due = _cpu_time() + (_cpu_time() - began) * _WORK_TIMES
        if release_free_pages:
            release_free_pages(ctypes.c_size_t(0))


def _cpu_time() -> float:
    times = os.times()
    return times.user + times.system
