"""restamp's chart on a control plane with no node, and a process in place of its pods."""

import json
import os
import sys
from contextlib import contextmanager

import yaml
from prometheus_client.parser import text_string_to_metric_families

from restamp.demo.binaries import program
from restamp.demo.control_plane import answers
from restamp.demo.processes import Process, run, wait_for
from tests.support import objects as o
from tests.support.api import metric, unique
from tools.manifests import CHART, NAMESPACE

VALUES = {
    "keepStampPolicy": True,
    "image": {"repository": "restamp"},
    "settle": "500ms",
    "shutdownDelay": 0,
    "snapshots": {"configMaps": True, "secrets": True},
    "configTemplates": {"enabled": True},
}


class Installation:
    """The process has the chart's arguments, its ServiceAccount and its Service's address."""

    def __init__(self, cluster, values=VALUES):
        self.cluster, self.space = cluster, cluster.within(NAMESPACE)
        helm = [program("helm3"), f"--kubeconfig={cluster.plane.kubeconfig}", "-n", NAMESPACE]
        command = [*helm, "install", "restamp", CHART, "--create-namespace", "--values=-"]
        run(command, json.dumps(values), {"HOME": str(cluster.plane.folder)})

    def start(self, *flags):
        space, plane = self.space, self.cluster.plane
        address = space.kubectl("get", "service/restamp", "-ojsonpath={.spec.clusterIP}").stdout
        token = space.kubectl("create", "token", "restamp", "--duration=3h").stdout.strip()
        arguments = o.template_of(space.get("restamp"))["spec"]["containers"][0]["args"]
        arguments += [f"--kubeconfig={plane.write_kubeconfig('restamp', token)}", *flags]
        command = [sys.executable, "-m", "restamp", *arguments, f"--host={address}", "--port=443"]
        self.process = Process(command, plane.folder / "restamp-serve.log")
        self.metrics_url = f"http://{address}:9090"

        def is_leading():
            self.process.check_alive()
            return answers(f"{self.metrics_url}/readyz") and metric(self, "restamp_leader")

        wait_for(is_leading, "restamp to lead", 120)

    def stop(self):
        self.process.stop(grace=15)
        assert '"level": "error"' not in self.process.log.read_text()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def failed_calls(self):
        """How often the API server has called the webhook in vain."""
        name = "apiserver_admission_webhook_fail_open_count"
        lines = self.cluster.http.get("/metrics").text.splitlines()
        page = "\n".join(line for line in lines if line.startswith(name))
        families = text_string_to_metric_families(page)
        return sum(sample.value for family in families for sample in family.samples)

    def bundles(self):
        webhooks = self.cluster.get("restamp", "MutatingWebhookConfiguration")["webhooks"]
        return [webhook["clientConfig"] for webhook in webhooks]


def new_namespace(cluster, prefix="test"):
    metadata = {"name": unique(prefix), "labels": {"restamp.dev/enabled": "true"}}
    cluster.create({"kind": "Namespace", "metadata": metadata})
    return cluster.within(metadata["name"])


def install_crds(cluster, folder):
    """Those in another project's folder, which may hold other files too."""
    texts = (path.read_text() for path in folder.glob("*.yaml"))
    objects = (obj for text in texts for obj in yaml.load_all(text, yaml.CSafeLoader) if obj)
    crds = [obj for obj in objects if obj["kind"] == "CustomResourceDefinition"]
    assert crds, f"{folder} holds no CRD"
    cluster.kubectl("apply", "--server-side", "-f-", objects=crds)
    established = ("wait", "--for=condition=Established", "crd", "--all")
    # kubectl fails, and does not wait, while a CRD has no conditions at all.
    wait_for(lambda: cluster.kubectl(*established, check=False).returncode == 0, "the CRDs")


def environment_for(plane):
    """A neighbour finds this cluster only, and keeps its files in the cluster's folder."""
    path = f"{program('helm3').parent}:{os.environ['PATH']}"
    folders = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(plane.folder))
    return folders | {"KUBECONFIG": str(plane.kubeconfig), "PATH": path}


@contextmanager
def running(plane, name, command, ready, **variables):
    """A neighbour, from when its log has the words `ready`."""
    log = plane.folder / f"{name}.neighbour.log"
    log.unlink(missing_ok=True)
    process = Process(command, log, environment_for(plane) | variables)

    def has_started():
        process.check_alive()
        return ready in log.read_text()

    try:
        wait_for(has_started, name, 120)
        yield process
    finally:
        process.stop()
