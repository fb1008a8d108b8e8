"""The real API server, as the tests see it."""

import base64
import itertools
import json
import re
import ssl
import subprocess
import uuid

import httpx
from prometheus_client.parser import text_string_to_metric_families

from restamp.demo.processes import wait_for
from restamp.stamp.digest import Key
from restamp.stamp.stored import is_sealed, unsealed
from tests.support import objects as o

GROUPS = (
    o.API_VERSIONS
    | {
        "ReplicaSet": "apps/v1",
        "ControllerRevision": "apps/v1",
        "ConfigTemplate": "restamp.dev/v1alpha1",
        "SecretProviderClass": "secrets-store.csi.x-k8s.io/v1",
        "SecretProviderClassPodStatus": "secrets-store.csi.x-k8s.io/v1",
        "Kustomization": "kustomize.toolkit.fluxcd.io/v1",
        "HelmRelease": "helm.toolkit.fluxcd.io/v2",
        "Certificate": "cert-manager.io/v1",
        "Lease": "coordination.k8s.io/v1",
        "MutatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
        "ValidatingAdmissionPolicy": "admissionregistration.k8s.io/v1",
        "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    }
    | dict.fromkeys(("SourceStatus", "WorkloadStatus"), "restamp.dev/v1alpha1")
    | dict.fromkeys(("Application", "AppProject"), "argoproj.io/v1alpha1")
    | dict.fromkeys(
        ("GitRepository", "OCIRepository", "Bucket", "HelmChart"), "source.toolkit.fluxcd.io/v1"
    )
    | dict.fromkeys(
        ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"), "rbac.authorization.k8s.io/v1"
    )
)
# For plain HTTP. Left to itself, httpx loads all public CAs for each request, which is slow.
_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_barriers = itertools.count()


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def plural_of(kind):
    return re.sub("ys$", "ies", kind.lower() + ("es" if kind.endswith("s") else "s"))


class Api:
    """Objects in one namespace, or with none, the cluster's own."""

    def __init__(self, plane, http, name=""):
        self.plane, self.http, self.name = plane, http, name
        self.warnings = []

    @classmethod
    def connect(cls, plane):
        http = httpx.Client(
            base_url=plane.url,
            verify=ssl.create_default_context(cafile=plane.ca_file),
            headers={"Authorization": f"Bearer {plane.token}"},
            trust_env=False,
            timeout=60,
        )
        return cls(plane, http)

    def within(self, namespace):
        return Api(self.plane, self.http, namespace)

    def path(self, kind, name=""):
        root = f"/apis/{GROUPS[kind]}" if kind in GROUPS else "/api/v1"
        where = f"/namespaces/{self.name}" if self.name else ""
        return f"{root}{where}/{plural_of(kind)}/{name}".rstrip("/")

    def send(self, method, path, body=None, content_type="application/json", **params):
        content = None if body is None else json.dumps(body)
        headers = {"Content-Type": content_type}
        reply = self.http.request(method, path, content=content, headers=headers, params=params)
        assert reply.is_success, reply.text
        self.warnings = [json.loads(w[6:]) for w in reply.headers.get_list("Warning")]
        return reply.json()

    def create(self, *objects, **params):
        """Returns the last one as stored."""
        return [self.send("POST", self.path(obj["kind"]), obj, **params) for obj in objects][-1]

    def get(self, name, kind="Deployment"):
        return self.send("GET", self.path(kind, name))

    def exists(self, name, kind):
        return self.http.get(self.path(kind, name)).is_success

    def all(self, kind, **params):
        return self.send("GET", self.path(kind), **params)["items"]

    def patch(self, name, body, kind="Deployment", **params):
        merge = "application/merge-patch+json"
        return self.send("PATCH", self.path(kind, name), body, merge, **params)

    def replace(self, obj, **params):
        return self.send("PUT", self.path(obj["kind"], obj["metadata"]["name"]), obj, **params)

    def apply(self, obj):
        path = self.path(obj["kind"], obj["metadata"]["name"])
        apply = "application/apply-patch+yaml"
        return self.send("PATCH", path, obj, apply, fieldManager="gitops", force="true")

    def delete(self, name, kind="Deployment"):
        self.send("DELETE", self.path(kind, name))

    def annotate(self, name, annotations, kind="Deployment"):
        return self.patch(name, {"metadata": {"annotations": annotations}}, kind)

    def label(self, value):
        labels = {"metadata": {"labels": {"restamp.dev/enabled": value}}}
        self.within("").patch(self.name, labels, "Namespace")

    def set_secret(self, name, **data):
        return self.patch(name, {"stringData": data}, "Secret")

    def set_config_map(self, name, **data):
        return self.patch(name, {"data": data}, "ConfigMap")

    def set_image(self, name, image, kind="Deployment"):
        patch = [
            {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image}
        ]
        return self.send("PATCH", self.path(kind, name), patch, "application/json-patch+json")

    def kubectl(self, *arguments, objects=(), check=True):
        command = [*self.plane.kubectl_command(), f"--namespace={self.name}", *map(str, arguments)]
        stdin = "".join(f"---\n{json.dumps(obj)}\n" for obj in objects)
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def token(self, account):
        path = self.path("ServiceAccount", f"{account}/token")
        return self.send("POST", path, {"spec": {}})["status"]["token"]

    def allows(self, user, verb, group, resource):
        request = {"namespace": self.name, "verb": verb, "group": group, "resource": resource}
        review = {"spec": {"user": user, "resourceAttributes": request}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.send("POST", path, review)["status"]["allowed"]

    def stamp(self, name, kind="Deployment"):
        return o.stamp_of(self.get(name, kind))

    def record(self, name, kind="Deployment"):
        return json.loads(o.record_of(self.get(name, kind)) or "null")

    def state(self, name, kind="Deployment"):
        """What the watcher has stored of it. None until it has a WorkloadStatus."""
        name = f"{kind.lower()}-{name}"
        if not self.exists(name, "WorkloadStatus"):
            return None
        return self.get(name, "WorkloadStatus")["status"]["state"]

    def watched(self, name, kind="Deployment"):
        record = o.record_of(self.get(name, kind))
        return set(
            json.loads(unsealed(record, self.key()) if is_sealed(record) else record or "{}").get(
                "sources", ()
            )
        )

    def key(self):
        secret = self.within("restamp-system").get("restamp-key", "Secret")
        return Key(base64.b64decode(secret["data"]["key"]))

    def wait_recorded(self, name, kind="Deployment"):
        return wait_for(lambda: self.record(name, kind), f"the record of {name}")

    def events(self, name, reason):
        selector = f"involvedObject.name={name},reason={reason}"
        return [event["message"] for event in self.all("Event", fieldSelector=selector)]

    def wait_event(self, name, reason):
        return wait_for(lambda: self.events(name, reason), f"a {reason} Event on {name}")

    def causes(self, name):
        """Waits for its `ConfigChanged` Events, and gives their messages without the keys."""
        return [message.partition(" (")[0] for message in self.wait_event(name, "ConfigChanged")]

    def rollouts(self, name, kind="Deployment"):
        """New revisions, as Kubernetes' own controller counts them. Else, changes to the spec."""
        if kind not in ("Deployment", "StatefulSet", "DaemonSet"):
            return self.get(name, kind)["metadata"]["generation"] - 1

        def observed():
            obj = self.get(name, kind)
            return obj["status"].get("observedGeneration") == obj["metadata"]["generation"] and obj

        uid = wait_for(observed, f"the controller of {name}")["metadata"]["uid"]
        revisions = [
            int(obj.get("revision") or o.annotations_of(obj)["deployment.kubernetes.io/revision"])
            for obj in self.all("ReplicaSet" if kind == "Deployment" else "ControllerRevision")
            if obj["metadata"].get("ownerReferences", [{}])[0].get("uid") == uid
        ]
        return max(revisions) - 1

    def wait_rollouts(self, name, count, kind="Deployment"):
        wait_for(lambda: self.rollouts(name, kind) >= count, f"rollout {count} of {name}")

    def expect(self, kind="Deployment", **rollouts):
        """Exactly these counts, once restamp has dealt with everything so far."""
        for name, count in rollouts.items():
            self.wait_rollouts(name, count, kind)
        self.barrier()
        assert {name: self.rollouts(name, kind) for name in rollouts} == rollouts

    def barrier(self):
        """Sends a fresh change through both source watches, the settle time and the queue."""
        name = f"zz-barrier-{next(_barriers)}"
        fragments = (o.env_from(name), o.env_from(name, "configMap"))
        sentinel = o.workload(name, *fragments, annotations=o.ours(enabled="true"), replicas=0)
        self.create(o.secret(name, a="1"), o.config_map(name, a="1"), sentinel)
        before = self.wait_recorded(name)["sources"]
        self.set_secret(name, a="2")
        self.set_config_map(name, a="2")
        wait_for(lambda: not before.items() & self.record(name)["sources"].items(), "the barrier")
        self.delete(name)


def metric(replica, name, **labels):
    """The sum of a metric's samples that have these labels."""
    page = probe(replica, "/metrics").text
    return sum(
        sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def probe(replica, path):
    return httpx.get(f"{replica.metrics_url}{path}", verify=_TRUSTS_NOBODY, trust_env=False)
