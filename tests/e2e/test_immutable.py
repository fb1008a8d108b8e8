"""An immutable Secret that is deleted and created again, by what the kubelet gives the pods."""

import pytest

from restamp.demo.processes import wait_for
from tests.e2e.pods import busybox, read_variable
from tests.support import objects as o
from tests.support.command import items, restamp_cli


@pytest.fixture
def restamp(chart):
    return chart.install(snapshots={"configMaps": True, "secrets": True, "grace": "2s"})


def test_only_a_copy_delivers_it_and_without_one_nothing_is_called_current(ns):
    uncopied = busybox("uncopied", o.env("db", "a"), annotations=o.ours(snapshot="none"))
    ns.create(
        o.secret("db", a="old") | {"immutable": True}, busybox("web", o.env("db", "a")), uncopied
    )
    assert [read_variable(ns, name, "DB_A") for name in ("web", "uncopied")] == [["old"]] * 2

    ns.delete("db", "Secret")
    ns.create(o.secret("db", a="new") | {"immutable": True})

    ns.expect(web=1, uncopied=1)
    assert [read_variable(ns, name, "DB_A") for name in ("web", "uncopied")] == [["new"], ["old"]]
    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    restamp_cli("wait", "deploy/web", *where)
    restamp_cli("wait", "deploy/uncopied", "--timeout=0", *where, code=3)
    (status,) = items(restamp_cli("status", "deploy/uncopied", "-ojson", *where))
    assert status["status"] == "unknown"
    wait_for(lambda: ns.events("uncopied", "SourceRecreated"), "the warning")
