"""The ways in which Sealed Secrets, External Secrets and cert-manager write."""

from restamp.demo.processes import wait_for
from tests.support import objects as o


def test_a_secret_that_arrives_late_and_is_then_renewed(ns):
    ns.create(o.workload("web", o.volume("tls")))
    ns.wait_event("web", "SourceMissing")
    ns.apply(o.secret("tls", crt="first"))
    wait_for(lambda: ns.record("web")["sources"]["Secret/tls"] != "awaited", "the arrival")
    ns.expect(web=0)
    ns.apply(o.secret("tls", crt="second"))
    ns.expect(web=1)


def test_a_placeholder_that_is_filled_in_later(ns):
    ns.create(o.secret("tls", crt=""), o.workload("web", o.volume("tls")))
    ns.set_secret("tls", crt="issued", ca="issued")
    ns.expect(web=1)


def test_a_placeholder_that_arrives_late_and_is_filled_in_at_once(ns):
    ns.create(o.workload("web", o.volume("tls")), o.secret("tls", crt="temporary"))
    ns.set_secret("tls", crt="issued")
    ns.expect(web=1)


def test_a_refresh_that_rewrites_equal_data(ns):
    ns.create(o.secret("db", a="1", b="2"), o.workload("web", o.env_from("db")))
    for refresh in range(3):
        ns.replace(o.secret("db", {"example.com/refreshed": str(refresh)}, b="2", a="1"))
    ns.expect(web=0)


def test_an_immutable_secret_that_is_replaced_by_deleting_it(ns):
    ns.create(o.secret("db", a="1") | {"immutable": True}, o.workload("web", o.env_from("db")))
    for value, rollouts in (("1", 0), ("2", 1)):
        ns.delete("db", "Secret")
        ns.create(o.secret("db", a=value) | {"immutable": True})
        ns.expect(web=rollouts)
