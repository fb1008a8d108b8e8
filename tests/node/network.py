"""The node's network: one bridge, in a network namespace that has no way out."""

from restamp.demo.processes import run
from restamp.model.objects import Json
from tests.node.programs import system_program

# The first address of the control plane's Service range, which Kubernetes gives to its own Service.
API_SERVICE_ADDRESS = "10.96.0.1"
NODE_ADDRESS = "10.244.0.1"
_PODS = "10.244.0.0/16"
_BRIDGE = "pods0"

CNI_CONFIG: Json = {
    "cniVersion": "1.0.0",
    "name": "sandbox",
    "plugins": [
        {
            "type": "bridge",
            "bridge": _BRIDGE,
            "isDefaultGateway": True,
            "ipam": {"type": "host-local", "subnet": _PODS, "gateway": NODE_ADDRESS},
        }
    ],
}


def make_bridge() -> None:
    commands = (
        "link set lo up",
        # Left alone, a bridge takes a port's hardware address and changes it as pods come and go.
        f"link add {_BRIDGE} address 02:00:00:00:00:01 type bridge",
        f"address add {NODE_ADDRESS}/16 dev {_BRIDGE}",
        # The API server listens on its Service's own address, so pods need no kube-proxy.
        f"address add {API_SERVICE_ADDRESS}/32 dev lo",
        f"link set {_BRIDGE} up",
    )
    run([system_program("ip"), "-batch", "-"], "\n".join(commands) + "\n")
