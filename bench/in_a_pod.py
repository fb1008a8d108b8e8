"""The real image's memory on a small cluster: python -m tests.node python -m bench.in_a_pod"""

import re

from tests.e2e.chart import Chart
from tests.e2e.pods import busybox, execute
from tests.node.node import Node
from tests.support import objects as o
from tests.support.api import Api
from tools.reference import table

_WORKLOADS = 50


def roll_a_small_cluster(cluster):
    """Each workload has a Secret and a ConfigMap of its own, and rolls once. None has a pod."""
    labels = {"restamp.dev/enabled": "true"}
    cluster.create({"kind": "Namespace", "metadata": {"name": "shop", "labels": labels}})
    shop, names = cluster.within("shop"), [f"web-{n}" for n in range(_WORKLOADS)]
    for name in names:
        workload = busybox(name, o.env_from(name), o.volume(name, "configMap"))
        workload["spec"]["replicas"] = 0
        shop.create(o.secret(name, a="1"), o.config_map(name, a="1"), workload)
    for name in names:
        shop.set_secret(name, a="2")
    for name in names:
        shop.wait_event(name, "ConfigChanged")


def memory_of(chart, pod):
    """In MiB. The anonymous part is what the kernel cannot take back."""
    status = execute(chart.home, pod, "cat", "/proc/1/status")
    sizes = (re.search(rf"{field}:\s+(\d+)", status)[1] for field in ("VmHWM", "RssAnon"))
    role = "the leader" if pod["metadata"]["name"] == chart.leader() else "the other replica"
    return [role, *(f"{int(size) / 1024:.1f}" for size in sizes)]


if __name__ == "__main__":
    with Node() as node, (cluster := Api.connect(node.plane)).http:
        chart = Chart(cluster).install()
        roll_a_small_cluster(cluster)
        print(table(["", "peak MiB", "anonymous MiB"], [memory_of(chart, p) for p in chart.pods()]))
