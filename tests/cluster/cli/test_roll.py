"""`restamp roll`, for someone with the edit role in one namespace."""

from tests.cluster.cli.workloads import HOLD, uses
from tests.support import objects as o


def test_roll_releases_held_workloads_and_no_others(ns, cli):
    ns.create(o.secret("db", a="1"), o.secret("quiet", a="1"), uses("current", "quiet"))
    ns.create(*(uses(name, annotations=HOLD) for name in "abc"))
    ns.set_secret("db", a="2")
    for unclear in ([], ["deploy"], ["deploy/"], ["deploy", ""], ["deploy/a", "deploy"]):
        cli("roll", *unclear, code=2)
    assert cli("roll", "deploy/a", "deploy/current").stdout.splitlines() == [
        "deployment/a rolled for Secret/db",
        "deployment/current already has its current config",
    ]
    ns.expect(a=1, b=0, c=0, current=0)
    assert ns.causes("a") == ["Secret/db changed"]
    cli("roll", "--all")
    ns.expect(a=1, b=1, c=1, current=0)
