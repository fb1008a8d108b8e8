"""The operating system's side of a replica: sockets, signals, and the real clock and network."""

import asyncio
import signal
import socket

from prometheus_client import REGISTRY

from restamp.clock import Clock
from restamp.errors import UserError
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from restamp.metrics import Metrics
from restamp.server.http import HttpServer
from restamp.server.memory import keep_tidy
from restamp.server.probes import create_probes
from restamp.server.replica import Replica
from restamp.server.settings import Settings
from restamp.server.wiring import certificate_setup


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
        replica.spawn("memory", keep_tidy)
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
    """An empty host, or `::`, is every address of both families that the machine has."""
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
