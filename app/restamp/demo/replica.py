"""A `restamp serve` process beside a sandbox's control plane."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from restamp.demo.control_plane import ControlPlane, answers
from restamp.demo.processes import Process, free_port, wait_for


class ReplicaProcess:
    def __init__(
        self,
        plane: ControlPlane,
        *flags: str,
        kubeconfig: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.port, self.metrics_port = free_port(), free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.metrics_url = f"http://127.0.0.1:{self.metrics_port}"
        self.log = plane.folder / f"restamp-{self.port}.log"
        self.flags, self._environment = list(flags), environment
        self._kubeconfig = kubeconfig or plane.kubeconfig

    def __enter__(self) -> Self:
        self.launch()
        try:
            self.wait_until_ready()
        except BaseException:
            self.process.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.stop(grace=15)

    def launch(self) -> None:
        command = [
            *(sys.executable, "-m", "restamp", "serve"),
            f"--kubeconfig={self._kubeconfig}",
            "--host=127.0.0.1",
            f"--port={self.port}",
            f"--metrics-port={self.metrics_port}",
            f"--webhook-url={self.url}",
            *self.flags,
        ]
        self.process = Process(command, self.log, self._environment)

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            self.process.check_alive()
            return answers(f"{self.metrics_url}/readyz")

        wait_for(is_ready, "restamp to be ready", 120)
