"""Flux's command and its two controllers that apply. The tests play source-controller."""

import hashlib
import io
import json
import re
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from restamp.demo.processes import run, wait_for
from tests.neighbours.apps import App
from tests.neighbours.installation import environment_for, install_crds, running
from tests.neighbours.programs import packaged
from tests.support import objects as o
from tests.support.api import GROUPS, unique
from tests.support.crds import install_crd

REQUESTED = "reconcile.fluxcd.io/requestedAt"
_APPLIED = "server-side apply completed"


def flux_object(kind, name, **spec):
    return {"apiVersion": GROUPS[kind], "kind": kind, "metadata": {"name": name}, "spec": spec}


class Command(App):
    """`flux install --manifests` applies with the library of kustomize-controller."""

    prunes = False

    def deliver(self, manifests):
        # The command ends by waiting for a Deployment with a component's name.
        awaited = json.dumps(o.workload("source-controller", replicas=0))
        (self.folder / "app.yaml").write_text(f"{manifests}---\n{awaited}")
        kustomization = {"namespace": self.ns.name, "resources": ["app.yaml"]}
        (self.folder / "kustomization.yaml").write_text(json.dumps(kustomization))
        self.drift()

    def drift(self):
        plane = self.ns.plane
        command = [packaged("flux"), "install", f"--kubeconfig={plane.kubeconfig}", "--force"]
        command += ["-n", self.ns.name, "--components=source-controller"]
        # It reports on stderr.
        merged = ["sh", "-c", '"$@" 2>&1', "sh", *command, f"--manifests={self.folder}"]
        report = run(merged, environment=environment_for(plane))
        return _changed(dict(re.findall(r"^(\w+/\S+) (\w+)$", report, re.M)))


def _changed(actions):
    assert actions
    return {_short(name) for name, action in actions.items() if action != "unchanged"}


def _short(name):
    return re.sub("/.*/", "/", name)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Controller:
    def __init__(self, process, folder, url):
        self._log, self._folder, self._url = process.log, folder, url

    def logged(self, ns, words):
        """The entries about a namespace whose message begins so."""
        lines = self._log.read_text().split("\n")[:-1]
        found = (json.loads(line) for line in lines if f'"msg":"{words}' in line)
        return [entry for entry in found if entry.get("namespace") == ns.name]

    def publish(self, ns, kind, name, folder):
        """Packs a folder, and names the tarball in a source's status."""
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for path in folder.iterdir():
                tar.add(path, path.name)
        digest = hashlib.sha256(packed.getvalue()).hexdigest()
        (self._folder / digest).write_bytes(packed.getvalue())
        if not ns.exists(name, kind):
            ns.create(flux_object(kind, name))
        artifact = {
            "url": f"{self._url}/{digest}",
            "path": digest,
            "revision": f"sha256:{digest}",
            "digest": f"sha256:{digest}",
        }
        status = {"observedGeneration": 1, "artifact": artifact}
        ns.patch(f"{name}/status", {"status": status}, kind)
        return digest


@contextmanager
def controller(cluster, program, crds):
    install_crds(cluster, crds)
    for kind in ("GitRepository", "OCIRepository", "Bucket", "HelmChart"):
        install_crd(cluster, kind)
    (folder := cluster.plane.folder / "artifacts").mkdir(exist_ok=True)
    command = [program, "--metrics-addr=0", "--health-addr=0", "--requeue-dependency=2s"]
    command += ["--log-level=debug"]  # helm-controller names what has drifted only there
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server,
        running(cluster.plane, "flux", command, "Starting workers") as process,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Controller(process, folder, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def wait_ready(ns, name, kind, check):
    def is_ready():
        status = ns.get(name, kind).get("status", {})
        conditions = {found["type"]: found["status"] for found in status.get("conditions", ())}
        return conditions.get("Ready") == "True" and check(status)

    wait_for(is_ready, f"{kind}/{name} in {ns.name}", 120)


def reconcile(ns, name, kind):
    """As `flux reconcile` does."""
    ns.annotate(name, {REQUESTED: (mark := unique("now"))}, kind)
    wait_ready(ns, name, kind, lambda status: status.get("lastHandledReconcileAt") == mark)


class Kustomization(App):
    def __init__(self, ns, flux):
        super().__init__(ns)
        self._flux = flux
        source = {"kind": "GitRepository", "name": "app"}
        spec = {"interval": "1h", "prune": True, "sourceRef": source, "targetNamespace": ns.name}
        ns.create(flux_object("Kustomization", "app", **spec))

    def deliver(self, manifests):
        (self.folder / "app.yaml").write_text(manifests)
        wait_applied(
            self.ns, "app", self._flux.publish(self.ns, "GitRepository", "app", self.folder)
        )

    def drift(self):
        before = len(self._flux.logged(self.ns, _APPLIED))
        reconcile(self.ns, "app", "Kustomization")
        applies = self._flux.logged(self.ns, _APPLIED)[before:]
        return set.union(*(_changed(entry["output"]) for entry in applies))


def wait_applied(ns, name, digest):
    wait_ready(ns, name, "Kustomization", lambda s: digest in s.get("lastAppliedRevision", ""))


class HelmRelease(App):
    """With drift detection on."""

    def __init__(self, ns, flux, manifest=None):
        super().__init__(ns)
        # The stories leave pods unready on purpose.
        hasty = {"install": {"disableWait": True}, "upgrade": {"disableWait": True}}
        source = {"kind": "OCIRepository", "name": "app"}
        spec = {"interval": "1h", "chartRef": source, "driftDetection": {"mode": "enabled"}}
        self._manifest = manifest or flux_object("HelmRelease", "app", **spec, **hasty)
        self._flux, self._name = flux, self._manifest["metadata"]["name"]

    def deliver(self, manifests):
        self.write(manifests)
        self.publish()

    def write(self, manifests):
        (self.folder / "app/templates").mkdir(parents=True, exist_ok=True)
        (self.folder / "app/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
        (self.folder / "app/templates/app.yaml").write_text(manifests)

    def publish(self):
        ns, source = self.ns, self._manifest["spec"]["chartRef"]
        digest = self._flux.publish(ns, source["kind"], source["name"], self.folder)
        if not ns.exists(self._name, "HelmRelease"):
            ns.create(self._manifest)

        def is_released(status):
            last = status.get("history", [{}])[0]
            return last.get("status") == "deployed" and digest[:12] in last["chartVersion"]

        wait_ready(ns, self._name, "HelmRelease", is_released)

    def drift(self):
        before = len(self._flux.logged(self.ns, "resource "))
        reconcile(self.ns, self._name, "HelmRelease")
        return {
            _short(entry["resource"]) for entry in self._flux.logged(self.ns, "resource ")[before:]
        }
