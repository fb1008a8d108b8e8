"""What is measured. Each is started beside a rig, and read through /proc."""

import base64
import os
import re
import shutil
import socket
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.rig import until
from restamp.demo.processes import Process, free_port
from restamp.demo.replica import ReplicaProcess
from restamp.model.installation import InstallSettings
from restamp.webhook.registration import matters

_WEBHOOKS = "MutatingWebhookConfiguration"
LIFTED = ("--update-rate=1000000", "--update-burst=1000000")


@dataclass(frozen=True)
class Peers:
    reloader: Path | None
    wave: Path | None


def peak_mib(process):
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def cpu_seconds(process):
    fields = Path(f"/proc/{process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def at_rest(process, seconds=2):
    """Until it has used next to no CPU for that long: the one sign of rest that all tools share."""
    while True:
        before = cpu_seconds(process)
        if not await until(lambda before=before: cpu_seconds(process) - before > 0.04, seconds):
            return


@asynccontextmanager
async def restamp(rig, *flags):
    with ReplicaProcess(rig.plane, *flags) as replica:
        yield replica.process


@asynccontextmanager
async def yardstick(rig, name, namespace=None):
    """`name` is a route of bench/yardstick.py. All but `empty` have restamp's match condition."""
    condition = None if name == "empty" else matters(InstallSettings(), ())
    port, folder = free_port(), rig.plane.folder
    certificate = (folder / "tls.crt", folder / "tls.key")
    command = [sys.executable, "-m", "bench.yardstick", port, *certificate]
    async with (
        _running(rig, name, command, port) as process,
        _registered(rig, name, f"https://127.0.0.1:{port}/{name}", namespace, condition=condition),
    ):
        yield process


def reloader(rig, binary, *flags):
    return _running(rig, "reloader", [binary, *flags], 9090)


@asynccontextmanager
async def wave(rig, binary, *flags, webhooks=False, namespace=None):
    if not webhooks:
        async with _running(rig, "wave", [binary, *flags], 8080) as process:
            yield process
        return
    certificates = rig.plane.folder / "k8s-webhook-server/serving-certs"
    certificates.mkdir(parents=True, exist_ok=True)
    for name in ("tls.crt", "tls.key"):
        shutil.copy(rig.plane.folder / name, certificates)
    url = "https://127.0.0.1:9443/mutate-apps-v1-"
    async with (
        _running(rig, "wave", [binary, "--enable-webhooks", *flags], 9443) as process,
        _registered(rig, "wave", f"{url}deployment", namespace),
        _registered(rig, "wave-sets", f"{url}statefulset", namespace, "statefulsets"),
    ):
        yield process


@asynccontextmanager
async def _running(rig, name, command, port):
    folder = rig.plane.folder
    environment = {
        "KUBECONFIG": str(rig.plane.kubeconfig),
        "TMPDIR": str(folder),
        "HOME": str(folder),
    }
    process = Process(command, folder / f"{name}.log", environment)

    def listens():
        process.check_alive()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        assert await until(listens, 120), f"{name} did not start"
        yield process
        process.check_alive()
    finally:
        process.stop()


@asynccontextmanager
async def _registered(rig, name, url, namespace, resource="deployments", condition=None):
    bundle = base64.b64encode(rig.plane.ca_file.read_bytes()).decode()
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": [resource]}
    labels = {"kubernetes.io/metadata.name": namespace} if namespace else {}
    webhook = {
        "name": f"{name}.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "NoneOnDryRun",
        "clientConfig": {"url": url, "caBundle": bundle},
        "namespaceSelector": {"matchLabels": labels},
        "rules": [rule | {"operations": ["CREATE", "UPDATE"]}],
        "matchConditions": [{"name": "matters", "expression": condition}] if condition else [],
    }
    await rig.create("", {"kind": _WEBHOOKS, "metadata": {"name": name}, "webhooks": [webhook]})
    try:
        yield
    finally:
        await rig.client.request("DELETE", rig.path("", _WEBHOOKS, name))
