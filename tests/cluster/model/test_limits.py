"""One tenant's largest inputs, against a server that has less memory than the chart gives it."""

import re
import resource
from pathlib import Path

import pytest

from tests.support import objects as o
from tests.support import oversized as big
from tests.support.api import probe

MIB = 2**20
# Many times what all of this takes. Without the limits the first request alone takes hours.
CPU_SECONDS = 60

REFUSED = [
    (big.both_lists(10_000), "65,536 characters of settings"),
    (big.both_lists(2000), "1,000 entries"),
    (big.annotated({big.RELOAD: big.listed(14_000, "[a-z]{{900}}{}")}), "65,536 characters"),
    (big.heavy_patterns(250), "20,000 RE2 instructions"),
    (big.unknown_settings(10_000), "100 settings"),
    (big.projected_mounts(5000), "10,000 references"),
]


def capped(replica):
    """The kernel ends it past either cap, so a fault fails the test and spares the machine."""
    pid = replica.process.popen.pid
    resource.prlimit(pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.prlimit(pid, resource.RLIMIT_DATA, (512 * MIB, 512 * MIB))
    return replica


def peak_mib(replica):
    status = Path(f"/proc/{replica.process.popen.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


@pytest.mark.slow
def test_input_past_a_limit_is_named_and_stops_no_other_namespace(start, new_namespace):
    tenant, other = new_namespace(), new_namespace()
    replica = capped(start())
    other.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    for number, (obj, words) in enumerate(REFUSED):
        # A CronJob, so that no controller copies it.
        spec = o.workload("", kind="CronJob")["spec"]
        spec["jobTemplate"]["spec"]["template"]["spec"] |= o.template_of(obj)["spec"]
        metadata = obj["metadata"] | {"name": f"big-{number}"}
        obj = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec}
        for params in ({"dryRun": "All"}, {}):
            assert o.stamp_of(tenant.create(obj, **params)) is None
            assert words in tenant.warnings[0]
    assert peak_mib(replica) < 256

    # Together they are more than a page may hold.
    filler = {"env": [{"name": "FILLER", "value": "x" * MIB}]}
    tenant.create(*(o.workload(f"filler-{n}", filler, kind="CronJob") for n in range(5)))
    replica.process.stop()
    replica = capped(start())
    other.set_secret("db", a="2")
    other.expect(web=1)
    for number, (_, words) in enumerate(REFUSED):
        assert words in tenant.wait_event(f"big-{number}", "LimitExceeded")[0]
    assert probe(replica, "/healthz").status_code == 200
    assert peak_mib(replica) < 256
