"""The kinds that tests address, and where the API serves them."""

from typing import NamedTuple

from tests.support import objects as o


class Kind(NamedTuple):
    name: str
    api_version: str

    @property
    def group(self):
        return self.api_version.rpartition("/")[0]

    @property
    def version(self):
        return self.api_version.rpartition("/")[2]

    @property
    def plural(self):
        return self.name.lower() + ("es" if self.name.endswith("s") else "s")

    @property
    def root(self):
        return f"/apis/{self.api_version}" if self.group else "/api/v1"

    def path(self, namespace="", name=""):
        where = f"/namespaces/{namespace}" if namespace and self.name not in _GLOBAL else ""
        return f"{self.root}{where}/{self.plural}/{name}".rstrip("/")


_GLOBAL = ("Namespace", "MutatingWebhookConfiguration", "SelfSubjectAccessReview")
_API_VERSIONS = {
    **o.API_VERSIONS,
    **dict.fromkeys(("Namespace", "Secret", "ConfigMap", "Event", "Pod"), "v1"),
    **dict.fromkeys(("ReplicaSet", "ControllerRevision"), "apps/v1"),
    **dict.fromkeys(("ConfigTemplate", "SourceStatus", "WorkloadStatus"), "restamp.dev/v1alpha1"),
    "SecretProviderClass": "secrets-store.csi.x-k8s.io/v1",
    "SecretProviderClassPodStatus": "secrets-store.csi.x-k8s.io/v1",
    "Lease": "coordination.k8s.io/v1",
    "MutatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
    "SelfSubjectAccessReview": "authorization.k8s.io/v1",
}
KINDS = {name: Kind(name, api_version) for name, api_version in _API_VERSIONS.items()}
