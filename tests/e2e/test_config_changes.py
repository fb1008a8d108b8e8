"""What a process in a pod sees."""

import pytest

from tests.e2e.pods import busybox, read_variable
from tests.support import objects as o


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_a_process_reads_the_rotated_secret(ns, kind):
    ns.create(o.secret("db", password="old"))
    ns.create(busybox("web", o.env("db", "password"), kind=kind, replicas=2))
    assert read_variable(ns, "web", "DB_PASSWORD", kind) == ["old", "old"]

    ns.set_secret("db", password="new")

    ns.expect(kind, web=1)
    assert read_variable(ns, "web", "DB_PASSWORD", kind) == ["new", "new"]
    assert ns.wait_event("web", "ConfigChanged")
