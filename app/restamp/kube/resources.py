"""The API's addresses, and the names and versions of its objects."""

from sys import intern
from typing import NamedTuple
from urllib.parse import quote

from restamp.model.kind import Kind
from restamp.model.names import CONFIG_MAP, SECRET
from restamp.model.objects import Json, mapping, text
from restamp.model.source import SourceId

Name = tuple[str, str]


class Resource(NamedTuple):
    group: str
    version: str
    plural: str

    @classmethod
    def of(cls, kind: Kind) -> "Resource":
        return cls(kind.group, kind.version, kind.resource)

    @property
    def root(self) -> str:
        return f"/apis/{self.group}/{self.version}" if self.group else f"/api/{self.version}"

    def path(self, namespace: str = "", name: str = "") -> str:
        within = f"/namespaces/{quote(namespace, safe='')}" if namespace else ""
        one = f"/{quote(name, safe='')}" if name else ""
        return f"{self.root}{within}/{self.plural}{one}"

    def __str__(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural


SECRETS = Resource("", "v1", "secrets")
CONFIG_MAPS = Resource("", "v1", "configmaps")
SOURCES = {SECRET: SECRETS, CONFIG_MAP: CONFIG_MAPS}
NAMESPACES = Resource("", "v1", "namespaces")
EVENTS = Resource("", "v1", "events")
PODS = Resource("", "v1", "pods")
REPLICA_SETS = Resource("apps", "v1", "replicasets")
CONTROLLER_REVISIONS = Resource("apps", "v1", "controllerrevisions")
PROVIDER_CLASSES = Resource("secrets-store.csi.x-k8s.io", "v1", "secretproviderclasses")
CLASS_MOUNTS = PROVIDER_CLASSES._replace(plural="secretproviderclasspodstatuses")
SOURCE_STATUSES = Resource("restamp.dev", "v1alpha1", "sourcestatuses")
WORKLOAD_STATUSES = SOURCE_STATUSES._replace(plural="workloadstatuses")
JOBS = Resource("batch", "v1", "jobs")
LEASES = Resource("coordination.k8s.io", "v1", "leases")
WEBHOOK_CONFIGURATIONS = Resource(
    "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations"
)
ACCESS_REVIEWS = Resource("authorization.k8s.io", "v1", "selfsubjectaccessreviews")
RULES_REVIEWS = Resource("authorization.k8s.io", "v1", "selfsubjectrulesreviews")


def path_of(obj: tuple[Kind, str, str]) -> str:
    return Resource.of(obj[0]).path(*obj[1:])


def source_path(source: SourceId) -> str:
    return SOURCES[source.kind].path(source.namespace, source.name)


def name_of(obj: Json) -> Name:
    metadata = mapping(obj, "metadata")
    # Many caches keep these, and one string will do for all.
    return intern(text(metadata, "namespace")), intern(text(metadata, "name"))


def version_of(obj: Json) -> str:
    return text(mapping(obj, "metadata"), "resourceVersion")
