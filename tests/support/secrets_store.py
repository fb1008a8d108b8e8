"""A stand-in for the Secrets Store CSI driver and the kubelet, after the source of driver 1.6."""

from restamp.model.times import timestamp
from tests.support import objects as o

CLASS, MOUNT = "SecretProviderClass", "SecretProviderClassPodStatus"
GROUP = "secrets-store.csi.x-k8s.io"
_MANAGER = "secrets-store-csi"


def volume(name, called=None):
    csi = {"driver": "secrets-store.csi.k8s.io", "volumeAttributes": {"secretProviderClass": name}}
    name = called or name
    return {
        "volumes": [{"name": name, "csi": csi | {"readOnly": True}}],
        "volumeMounts": [{"name": name, "mountPath": f"/{name}"}],
    }


def provider_class(name, annotations=None, synced=()):
    spec = {"provider": "test", "secretObjects": [{"secretName": secret} for secret in synced]}
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": f"{GROUP}/v1", "kind": CLASS, "metadata": metadata, "spec": spec}


def crd(kind, **properties):
    """Like the driver's own, it has no status subresource."""
    schema = {"openAPIV3Schema": {"type": "object", "properties": properties}}
    plural = f"{kind.lower()}es"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


class Driver:
    """`version` is what the provider answers. With `is_simulated` it writes managedFields too."""

    def __init__(self, space, namespace, now, is_simulated=True):
        self._space, self._namespace, self._now = space, namespace, now
        self._is_simulated, self.version, self._mounts = is_simulated, "v1", {}

    def start(self, workload, *names, kind="Deployment"):
        """Makes pods of the present template, and runs them."""
        stored = self._space.get(workload, kind)
        template = o.template_of(stored)
        for name in names:
            metadata = o.pod_metadata(stored) | {"name": name}
            self._space.create({"kind": "Pod", "metadata": metadata, "spec": template["spec"]})
        self.run(*names)

    def run(self, *names):
        """The kubelet has each pod's volumes mounted, and then starts its container."""
        for name in names:
            self.poll(name)
            running = {"running": {"startedAt": (now := timestamp(self._now()))}}
            container = {"name": "app", "image": "app", "imageID": "", "ready": True}
            statuses = [container | {"restartCount": 0, "state": running}]
            status = {"phase": "Running", "containerStatuses": statuses}
            status["conditions"] = [{"type": "Ready", "status": "True", "lastTransitionTime": now}]
            self._space.patch(f"{name}/status", {"status": status}, "Pod")

    def poll(self, *names):
        """NodePublishVolume: it creates the status, or replaces the one that is there."""
        for pod in (self._space.get(name, "Pod") for name in names):
            for each in (v for v in pod["spec"]["volumes"] if "csi" in v):
                named = each["csi"]["volumeAttributes"]["secretProviderClass"]
                self._publish(pod["metadata"], named, each["name"])

    def stop(self, *names, collect=True):
        """Without `collect`, the garbage collector has not got to their statuses yet."""
        for name in names:
            self._space.delete(name, "Pod")
            for mount in self._mounts.pop(name) if collect else ():
                self._space.delete(mount, MOUNT)

    def _publish(self, pod, provider_class, volume_name):
        name = f"{pod['name']}-{self._namespace}-{provider_class}"
        volumes = f"/var/lib/kubelet/pods/{pod['uid']}/volumes/kubernetes.io~csi"
        status = {
            "podName": pod["name"],
            "targetPath": f"{volumes}/{volume_name}/mount",
            "mounted": True,
            "secretProviderClassName": provider_class,
            "objects": [{"id": "secret/password", "version": self.version}],
        }
        owner = {"apiVersion": "v1", "kind": "Pod", "name": pod["name"], "uid": pod["uid"]}
        known = self._mounts.setdefault(pod["name"], set())
        before = self._space.get(name, MOUNT) if name in known else {"metadata": {"name": name}}
        metadata = before["metadata"] | {"ownerReferences": [owner]}
        if self._is_simulated and before.get("status") != status:
            write = {"manager": _MANAGER, "time": timestamp(self._now())}
            metadata["managedFields"] = [write | {"fieldsV1": {"f:status": {}}}]
        obj = {"apiVersion": f"{GROUP}/v1", "kind": MOUNT, "metadata": metadata, "status": status}
        method, path = ("PUT", name) if name in known else ("POST", "")
        self._space.send(method, self._space.path(MOUNT, path), obj, fieldManager=_MANAGER)
        known.add(name)
