"""A control plane with one real node: containerd and a kubelet, with the sandbox's images."""

import json
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from restamp.demo.processes import Process, run, wait_for
from restamp.errors import UserError
from tests.node.images import BUSYBOX
from tests.node.isolation import is_isolated
from tests.node.network import API_SERVICE_ADDRESS, CNI_CONFIG, NODE_ADDRESS
from tests.node.programs import system_program
from tests.support.control_plane import ControlPlane

IMAGES_VARIABLE = "RESTAMP_SANDBOX_IMAGES"

_CNI_PLUGINS = Path("/usr/lib/cni")
_API_FLAGS = (
    # With no kube-proxy and no DNS, webhooks and the kubelet are reached by their own addresses.
    "--enable-aggregator-routing",
    "--kubelet-preferred-address-types=InternalIP",
)
_CONTAINERD = """
version = 2
root = "{folder}/containerd"
state = "{folder}/containerd-state"
disabled_plugins = ["io.containerd.internal.v1.opt"]  # it would write to /opt
grpc.address = "{socket}"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
# Root in a container may be allowed neither.
restrict_oom_score_adj = true
disable_apparmor = true
cni.bin_dir = "{plugins}"
cni.conf_dir = "{folder}/cni"
"""
_KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "maxPods": 250,
    # Only the sandbox's own processes and pods are in this network namespace.
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "makeIPTablesUtilChains": False,
    "resolvConf": "",
    # An image that was collected could not be pulled again.
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "0%"},
    "kubeAPIQPS": 500,
    "kubeAPIBurst": 500,
}


def check_machine() -> None:
    for name in ("containerd", "ctr", "runc", "ip", "buildah", "busybox"):
        system_program(name)
    system_program(str(_CNI_PLUGINS / "bridge"))


class Node:
    """Its pods and files last until the isolated command ends, so that can start only one."""

    def __enter__(self) -> Self:
        if not is_isolated():
            raise UserError("a node starts only under make e2e, or python -m tests.node")
        # Not in the control plane's folder: removing that would reach into pods' mounts.
        self.folder = Path(tempfile.mkdtemp(prefix="node-"))
        self._socket = self.folder / "containerd.sock"
        with ExitStack() as stack:
            containerd = self._start_containerd()
            stack.callback(containerd.stop)
            self.plane = stack.enter_context(
                ControlPlane(_API_FLAGS, address=API_SERVICE_ADDRESS, port=443)
            )
            self._load_images(containerd)
            self._join()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start_containerd(self) -> Process:
        (self.folder / "cni").mkdir()
        (self.folder / "cni" / "sandbox.conflist").write_text(json.dumps(CNI_CONFIG))
        config = self.folder / "containerd.toml"
        config.write_text(
            _CONTAINERD.format(
                folder=self.folder, socket=self._socket, pause=BUSYBOX, plugins=_CNI_PLUGINS
            )
        )
        command = [system_program("containerd"), f"--config={config}"]
        return Process(command, self.folder / "containerd.log")

    def _load_images(self, containerd: Process) -> None:
        def is_listening() -> bool:
            containerd.check_alive()
            return self._socket.exists()

        wait_for(is_listening, "containerd")
        ctr = [system_program("ctr"), f"--address={self._socket}", "--namespace=k8s.io"]
        for archive in Path(os.environ[IMAGES_VARIABLE]).glob("*.tar"):
            run([*ctr, "images", "import", archive])

    def _join(self) -> None:
        kubeconfig = f"--kubeconfig={self.plane.kubeconfig}"
        scheduler = self.plane.spawn(
            "kube-scheduler", kubeconfig, "--secure-port=0", "--leader-elect=false"
        )
        config = self.folder / "kubelet.json"
        places = {
            "containerRuntimeEndpoint": f"unix://{self._socket}",
            "volumePluginDir": str(self.folder / "volume-plugins"),
        }
        config.write_text(json.dumps(_KUBELET | places))
        kubelet = self.plane.spawn(
            "kubelet",
            kubeconfig,
            f"--config={config}",
            f"--root-dir={self.folder / 'kubelet'}",
            f"--cert-dir={self.folder / 'kubelet-pki'}",
            f"--node-ip={NODE_ADDRESS}",
            "--hostname-override=sandbox",
        )

        def takes_pods() -> bool:
            scheduler.check_alive()
            kubelet.check_alive()
            nodes = json.loads(self.plane.kubectl("get", "nodes", "--output=json"))["items"]
            # A node is born with a taint, which goes when it is ready.
            return any(not node["spec"].get("taints") for node in nodes)

        wait_for(takes_pods, "the node to be ready", 120)
