"""Runs a release on a real control plane, and writes what it stored to tests/golden/VERSION.

python -m tests.golden.capture VERSION [STATE...]
"""

import argparse
import base64
import inspect
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import yaml

from restamp.demo.binaries import kubernetes_version
from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from tests.golden.kubelet import Kubelet, timestamp
from tests.golden.states import STATES
from tests.support import objects as o
from tests.support.api import GROUPS, Api, metric
from tests.support.command import items
from tests.support.control_plane import ControlPlane
from tests.support.crds import OPEN, install_crd
from tests.support.release import RELEASES, install_release
from tests.support.secrets_store import CLASS, MOUNT, crd

HOME = "restamp-system"
KEY = b"only-for-tests-of-golden-files-0"
# Each flag, and the first release that has it.
FLAGS = {
    "--snapshots=configmaps,secrets": "0.1",
    "--evict-pods": "0.2",
    "--enable-csi-integration": "0.2",
}
CONTROLLERS = (
    "deployment,replicaset,statefulset,daemonset,serviceaccount,garbagecollector,resourcequota"
)
# restamp reads the managedFields of these, to learn when they were written and by whom.
SOURCES = ("Secret", "ConfigMap", CLASS, MOUNT)
KINDS = (
    *SOURCES,
    "ConfigTemplate",
    *("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Gadget"),
    *("ReplicaSet", "ControllerRevision", "Job", "Pod", "Event"),
)


class Capture:
    """One release in one cluster. All states are reached at once, since most steps only wait."""

    def __init__(self, version, plane, stack):
        self._version, self._release = version, install_release(version)
        self._plane, self._stack = plane, stack
        self._cluster = self._connect()
        self._flags = [flag for flag, since in FLAGS.items() if is_in(version, since)]
        self.kubelet = Kubelet(self._connect())

    def run(self, names):
        """Returns the content of each state's file, by name."""
        self._prepare_cluster()
        replica = ReplicaProcess(self._plane, *self._flags, environment=self._release.environment)
        with replica, self.kubelet:
            wait_for(lambda: metric(replica, "restamp_leader"), "restamp to lead")
            with ThreadPoolExecutor(len(names)) as pool:
                list(pool.map(self._reach, names))
            self.new_namespace("barrier").barrier()
            statuses = self._ask_statuses(names)
        # restamp has stopped as for an upgrade, and nothing writes any more.
        return {name: self._read_state(name, statuses[name]) for name in names}

    def new_namespace(self, name):
        metadata = {"name": name, "labels": o.ours(enabled="true")}
        ns = self._connect().within(name)
        ns.within("").create({"kind": "Namespace", "metadata": metadata})
        wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
        # The token's volume would double the length of each pod.
        ns.patch("default", {"automountServiceAccountToken": False}, "ServiceAccount")
        return ns

    def _connect(self):
        """Each thread gets its own client. A busy shared one closes connections that are in use."""
        api = Api.connect(self._plane)
        self._stack.enter_context(api.http)
        return api

    def _prepare_cluster(self):
        cluster = self._cluster
        cluster.create({"kind": "Namespace", "metadata": {"name": HOME}})
        key = {"key": base64.b64encode(KEY).decode()}
        secret = {"kind": "Secret", "metadata": {"name": "restamp-key"}, "data": key}
        cluster.within(HOME).create(secret)
        cluster.kubectl("apply", "--server-side", "-f", self._release.chart / "crds")
        cluster.create(crd(CLASS, spec=OPEN), crd(MOUNT, status=OPEN))
        install_crd(cluster, "Gadget")
        wait_for(lambda: all(cluster.exists("", kind) for kind in KINDS), "the CRDs")

    def _reach(self, name):
        STATES[name].reach(self.new_namespace(name), self)

    def _ask_statuses(self, names):
        """The release itself must agree that each state is what its name says."""
        kubeconfig = f"--kubeconfig={self._plane.kubeconfig}"
        found = items(self._release.cli("status", "-A", "-ojson", kubeconfig))
        said = {
            name: {item["name"]: item["status"] for item in found if item["namespace"] == name}
            for name in names
        }
        wrong = {
            name: words
            for name, words in said.items()
            if STATES[name].statuses.items() - words.items()
        }
        assert not wrong, f"release {self._version} gives other statuses: {wrong}"
        return said

    def _read_state(self, name, statuses):
        home = self._cluster.within(HOME)
        objects = [self._cluster.get(HOME, "Namespace")]
        objects += [home.get("restamp-key", "Secret"), home.get("restamp", "Lease")]
        for namespace in self._cluster.all("Namespace"):
            if (where := namespace["metadata"]["name"]) in (name, f"{name}-lender"):
                objects.append(namespace | type_of("Namespace"))
                ns = self._cluster.within(where)
                objects += [obj | type_of(kind) for kind in KINDS for obj in ns.all(kind)]
        return {
            "release": self._version,
            "commit": RELEASES[self._version],
            "kubernetes": kubernetes_version(),
            "flags": self._flags,
            "time": timestamp(),
            "namespace": name,
            "statuses": statuses,
            "objects": [without_noise(obj) for obj in objects if not is_noise(obj)],
        }


def is_in(version, since):
    """Whether a release has what came with the release `since`."""
    order = list(RELEASES)
    return order.index(version) >= order.index(since)


def type_of(kind):
    return {"apiVersion": GROUPS.get(kind, "v1"), "kind": kind}


def is_noise(obj):
    return obj["kind"] == "Event" and obj["source"].get("component") != "restamp"


def without_noise(obj):
    metadata = dict(obj["metadata"])
    if obj["kind"] not in SOURCES or metadata["namespace"] == HOME:
        metadata.pop("managedFields", None)
    obj = type_of(obj["kind"]) | {"metadata": metadata} | without(obj, "metadata")
    if "reportingInstance" in obj:
        # It names this machine.
        obj["reportingInstance"] = "replica"
    return obj


def without(obj, field):
    return {key: value for key, value in obj.items() if key != field}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def write(path, about, content):
    comment = f"{about}\n\nWritten by `python -m tests.golden.capture`. Do not edit."
    header = "".join(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
    path.parent.mkdir(exist_ok=True)
    path.write_text(header + text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("version", choices=RELEASES)
    parser.add_argument("states", nargs="*", help="by default, all that the release has")
    arguments = parser.parse_args()
    known = [name for name, state in STATES.items() if is_in(arguments.version, state.since)]
    if unknown := set(arguments.states) - set(known):
        parser.error(f"{', '.join(unknown)}: the states of that release are {', '.join(known)}")
    with ControlPlane(controllers=CONTROLLERS) as plane, ExitStack() as stack:
        captured = Capture(arguments.version, plane, stack).run(arguments.states or known)
    for name, content in captured.items():
        path = Path(__file__).parent / arguments.version / f"{name}.yaml"
        write(path, inspect.getdoc(STATES[name].reach), content)
        print(path)


if __name__ == "__main__":
    main()
