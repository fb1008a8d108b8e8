"""restamp as an operator installs it."""

import json
from pathlib import Path

from restamp.demo.binaries import program
from restamp.demo.processes import run, wait_for
from restamp.kube.lease import renewal_of
from tests.e2e.pods import busybox, wait_pods
from tests.support import objects as o
from tests.support.api import unique

MANIFESTS = Path(__file__).parents[2] / "manifests"
NAMESPACE = "restamp-system"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
WEBHOOKS = "MutatingWebhookConfiguration"

_VALUES = {"settle": "200ms"}


class Chart:
    def __init__(self, cluster):
        self._cluster, self.home = cluster, cluster.within(NAMESPACE)
        self._values = self._installed = None
        self._probes = cluster.within(unique("probes"))
        metadata = {"name": self._probes.name, "labels": {"restamp.dev/enabled": "true"}}
        cluster.create({"kind": "Namespace", "metadata": metadata})
        self._probes.create(o.secret("probe", a="1"))

    def install(self, **values):
        """Afresh, unless it is there with these values and no test has changed its Deployment."""
        if self._installed != (values, self._deployed()):
            self.remove()
            self._cluster.create(
                {"kind": "Namespace", "metadata": {"name": NAMESPACE, "labels": RESTRICTED}}
            )
            self._release("install", values)
            self._installed = (values, self._deployed())
        self.wait_ready()
        return self

    def upgrade(self, **values):
        self._installed = None
        self._release("upgrade", self._values | values)
        self.wait_ready()

    def remove(self):
        """Also what an uninstall leaves: the namespace, with the key and the certificates."""
        self.helm("uninstall", "restamp", "--ignore-not-found")
        self._cluster.kubectl("delete", "--ignore-not-found", "-f", MANIFESTS / "install.yaml")

    def helm(self, *arguments, stdin=""):
        plane = self._cluster.plane
        folders = {
            f"HELM_{use}_HOME": f"{plane.folder}/helm" for use in ("CACHE", "CONFIG", "DATA")
        }
        flags = (f"--kubeconfig={plane.kubeconfig}", f"--namespace={NAMESPACE}")
        return run([program("helm4"), *flags, *arguments], stdin, folders)

    def pods(self):
        return self.home.all("Pod", labelSelector="app.kubernetes.io/name=restamp")

    def leader(self):
        """The name of the pod that holds the Lease, if any does."""
        holders = [lease["spec"].get("holderIdentity", "") for lease in self.home.all("Lease")]
        return "".join(holders).partition("_")[0]

    def written_until(self):
        """The time up to which the leader has written the statuses."""
        return renewal_of(self.home.get("restamp", "Lease"))[1] or 0

    def wait_ready(self):
        pods = [pod["metadata"]["name"] for pod in wait_pods(self.home, "restamp")]
        wait_for(lambda: self.leader() in pods, "a replica to lead")
        wait_for(self.is_stamping, "the API server to call the webhook")

    def is_stamping(self):
        probe = busybox("probe", o.env("probe", "a"))
        return bool(o.stamp_of(self._probes.create(probe, dryRun="All")))

    def logs(self):
        """Of the pods that exist now."""
        arguments = ("--selector=app.kubernetes.io/name=restamp", "--prefix", "--tail=-1")
        return self.home.kubectl("logs", *arguments, check=False).stdout

    def assert_healthy(self):
        for pod in self.pods():
            for container in pod["status"].get("containerStatuses", ()):
                assert not container["restartCount"], container["lastState"]
        # A permission that the chart does not grant shows as a warning, and is retried for ever.
        signs = ('"level": "error"', "is forbidden: User")
        faults = [line for line in self.logs().splitlines() if any(s in line for s in signs)]
        assert not faults, "\n".join(faults)

    def _release(self, verb, values):
        self._values = _VALUES | values
        self.helm(verb, "restamp", MANIFESTS / "chart", "-f", "-", stdin=json.dumps(self._values))

    def _deployed(self):
        found = self.home.all("Deployment", fieldSelector="metadata.name=restamp")
        return [(each["metadata"]["uid"], each["spec"]) for each in found]
