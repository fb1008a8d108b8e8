"""Helm's own gate, with a program that cannot live with one value."""

from tests.e2e.pods import CRASH_ON_BAD, busybox, read_variable
from tests.node.images import BUSYBOX
from tests.support import objects as o
from tests.support.helm import Release


def test_helm_fails_on_a_bad_value_and_brings_the_good_one_back(ns, tmp_path):
    (container,) = o.template_of(busybox("web", **CRASH_ON_BAD))["spec"]["containers"]
    more = {field: container[field] for field in ("command", "securityContext", "startupProbe")}
    release = Release(ns, "helm4", tmp_path, image=BUSYBOX, container=more)
    assert release.upgrade("--wait", password="good") == 0
    assert release.upgrade("--wait", "--rollback-on-failure", "--timeout=20s", password="bad") == 1
    assert read_variable(ns, "web", "DB_A") == ["good"]
