"""CPU seconds of each command at a usual size and at ten times that: `python -m bench.commands`."""

import resource
import tempfile
from pathlib import Path

import yaml

from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from tests.support import objects as o
from tests.support.api import Api, metric
from tests.support.command import restamp_cli
from tests.support.control_plane import ControlPlane
from tests.support.crds import install_template_crd

IN_FILES, IN_A_CLUSTER = (500, 5000), (20, 200)


def sources(count, value="1"):
    return [o.secret(f"db-{n}", password=value) for n in range(count)]


def templates(count):
    return [
        o.config_template(f"url-{n}", {"url": "db://$(password|url)@host"}, o.env_from(f"db-{n}"))
        for n in range(count)
    ]


def workloads(count):
    return [o.workload(f"web-{n}", o.volume(f"url-{n}"), replicas=0) for n in range(count)]


def saved(folder, objects):
    file = Path(folder) / "objects.yaml"
    file.write_text(yaml.dump_all(objects, Dumper=yaml.CSafeDumper))
    return file


def measure(label, count, *arguments):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    restamp_cli(*arguments)
    show(label, count, used() - before)


def show(label, count, seconds):
    print(f"{label:20} {count:6} {seconds:6.2f} s", flush=True)


def in_files(folder):
    for count in IN_FILES:
        file = saved(folder, [*sources(count), *templates(count), *workloads(count)])
        measure("explain -f", count, "explain", "-f", file)
        measure("render -f", count, "render", "-f", file)


def in_a_cluster(folder):
    with (
        ControlPlane(controllers="") as plane,
        ReplicaProcess(plane) as replica,
        (api := Api.connect(plane)).http,
    ):
        install_template_crd(api)
        for count in IN_A_CLUSTER:
            space = api.within(f"shop-{count}")
            metadata = {"name": space.name, "labels": o.ours(enabled="true")}
            api.create({"kind": "Namespace", "metadata": metadata})
            space.create(*sources(count))
            before = metric(replica, "process_cpu_seconds_total")
            space.create(*templates(count))
            wait_for(lambda s=space, n=count: len(s.all("Secret")) == 2 * n, "the outputs", 300)
            show("server: rendering", count, metric(replica, "process_cpu_seconds_total") - before)
            space.create(*workloads(count))
            flags = (f"--kubeconfig={plane.kubeconfig}", "-n", space.name)
            measure("status", count, "status", *flags)
            measure("explain secret/NAME", count, "explain", "secret/db-0", *flags)
            measure("plan", count, "plan", "-f", saved(folder, sources(count, "2")), *flags)
            measure("roll --all", count, "roll", "--all", *flags)
            measure("wait, one look", count, "wait", "--timeout=0", *flags)
            measure("doctor", count, "doctor", *flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        in_files(scratch)
        in_a_cluster(scratch)
