"""Concurrency, with pods that really crash."""

import pytest

from restamp.demo.processes import wait_for
from tests.e2e.pods import CRASH_ON_BAD, busybox, read_variable
from tests.support import objects as o
from tests.support.command import items, restamp_cli
from tests.support.fleet import Witness, is_complete, rolled


@pytest.mark.timeout(900)
def test_a_bad_value_stops_at_two_of_twenty_and_the_fix_reaches_all(ns, restamp):
    def wait_all_rolled(least, witness=None):
        def is_done():
            if witness:
                witness.keep_up()
            return min(rolled(ns).values()) >= least and all(map(is_complete, ns.all("Deployment")))

        wait_for(is_done, f"rollout {least} of all", 280)

    def kill_the_leader():
        restamp.home.kubectl("delete", "pod", restamp.leader(), "--grace-period=0", "--force")

    def statuses():
        flags = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, "-ojson")
        return [item for item in items(restamp_cli("status", *flags)) if "web-" in item["name"]]

    ns.create(o.secret("db", o.ours(max_concurrent="2"), a="first"))
    ns.create(*(busybox(f"web-{n}", o.env("db", "a"), **CRASH_ON_BAD) for n in range(20)))
    wait_all_rolled(0)
    witness = Witness(ns)

    ns.set_secret("db", a="good")
    wait_for(lambda: sum(rolled(ns).values()) >= 6, "the first rollouts", 120)
    kill_the_leader()
    wait_all_rolled(1, witness)
    assert witness.catch_up() == 2

    ns.set_secret("db", a="bad")
    wait_for(lambda: sum(rolled(ns).values()) == 22, "two to take it")
    kill_the_leader()
    witness.catch_up()
    restamp.wait_ready()
    wait_for(lambda: sum("lets 2 roll at once" in s["detail"] for s in statuses()) == 18, "18")
    ns.barrier()
    assert sorted(rolled(ns).values()) == [1] * 18 + [2] * 2

    witness.catch_up()
    ns.set_secret("db", a="fixed")
    wait_all_rolled(2, witness)
    assert (sorted(rolled(ns).values()), witness.catch_up()) == ([2] * 18 + [3] * 2, 2)
    assert {value for name in rolled(ns) for value in read_variable(ns, name, "DB_A")} == {"fixed"}
