"""The demo's control plane, with what only tests and benchmarks need of it."""

from restamp.demo import control_plane
from restamp.demo.binaries import kubernetes_version

_POLICY_FLAGS = (
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
)


def mutating_policies_version():
    """The version in which the sandbox serves MutatingAdmissionPolicy."""
    minor = int(kubernetes_version().split(".")[1])
    return "v1" if minor >= 36 else "v1beta1" if minor >= 34 else None


class ControlPlane(control_plane.ControlPlane):
    def __init__(self, api_flags=(), **options):
        policies = _POLICY_FLAGS if mutating_policies_version() == "v1beta1" else ()
        super().__init__((*policies, *api_flags), **options)

    def process(self, name):
        return self._processes[name]

    def stop_api_server(self):
        self.process("kube-apiserver").stop()
