"""etcd, kube-apiserver and kube-controller-manager on free loopback ports, without root."""

import base64
import json
import secrets
import shutil
import ssl
import tempfile
import urllib.request
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from restamp.demo.binaries import program
from restamp.demo.processes import Process, free_port, run, wait_for
from restamp.webhook.certificates.authority import Certificates, renewed


def answers(url: str, tls: ssl.SSLContext | None = None, token: str = "") -> bool:
    """Whether a GET gives 200. It never goes through a proxy."""
    handlers = (urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.build_opener(*handlers).open(request, timeout=2):
            return True
    except urllib.error.HTTPError as error:
        error.close()
        return False
    except OSError:
        return False


class ControlPlane:
    """A local control plane with no node: controllers create pods, and none of them runs."""

    def __init__(
        self,
        api_flags: Sequence[str] = (),
        controllers: str = "*",
        address: str = "127.0.0.1",
        port: int | None = None,
    ) -> None:
        self.port = port or free_port()
        self._api_flags, self._controllers, self.address = api_flags, controllers, address
        self._processes: dict[str, Process] = {}
        self.token = secrets.token_hex(16)

    def __enter__(self) -> Self:
        program("kube-apiserver")  # a failed download leaves nothing behind
        self.folder = Path(tempfile.mkdtemp(prefix="restamp-sandbox-"))
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes.values()):
            process.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def spawn(self, name: str, *arguments: object) -> Process:
        """Starts one of the sandbox's programs, to end with the control plane."""
        self._processes[name] = Process([program(name), *arguments], self.folder / f"{name}.log")
        return self._processes[name]

    def kubectl_command(self) -> list[str]:
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'kubectl'}"]
        return [str(program("kubectl")), *flags]

    def kubectl(self, *arguments: object, stdin: str = "") -> str:
        return run([*self.kubectl_command(), *arguments], stdin)

    def write_kubeconfig(self, name: str, token: str, server: str | None = None) -> Path:
        authority = base64.b64encode(self.ca_file.read_bytes()).decode()
        cluster = {"server": server or self.url, "certificate-authority-data": authority}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "sandbox", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": name}}],
            "current-context": "sandbox",
        }
        path = self.folder / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path

    def start_api_server(self) -> None:
        key = self.folder / "tls.key"
        process = self.spawn(
            "kube-apiserver",
            f"--etcd-servers={self.etcd_url}",
            f"--bind-address={self.address}",
            f"--advertise-address={self.address}",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self.folder / 'tls.crt'}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--authorization-mode=RBAC",
            "--endpoint-reconciler-type=none",  # it refuses a loopback address
            *self._api_flags,
        )
        tls = ssl.create_default_context(cafile=self.ca_file)

        def is_ready() -> bool:
            self._processes["etcd"].check_alive()
            process.check_alive()
            return answers(f"{self.url}/readyz", tls, self.token)

        wait_for(is_ready, "kube-apiserver", 120)

    def _start(self) -> None:
        made = renewed(Certificates(), [self.address], timedelta(days=365), datetime.now(UTC))
        for name, content in made.encode().items():
            (self.folder / name).write_bytes(content)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        self.ca_file = self.folder / "ca.crt"
        self.url = f"https://{self.address}:{self.port}"
        self.kubeconfig = self.write_kubeconfig("admin", self.token)

        self.etcd_url, peer_url = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.spawn(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        )
        self.start_api_server()
        if self._controllers:
            self.spawn(
                "kube-controller-manager",
                f"--kubeconfig={self.kubeconfig}",
                f"--controllers={self._controllers}",
                f"--root-ca-file={self.ca_file}",
                f"--flex-volume-plugin-dir={self.folder / 'volume-plugins'}",
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=500",
                "--kube-api-burst=500",
            )
