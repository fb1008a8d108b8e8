"""Beginnings that the tests of stages share."""

from restamp.cli.common.consumers import Question
from tests.sim.harness.playing import report_stateful_set
from tests.support import objects as o

GUARDS = {"stages": "1, 3", "bake": "15s"}
# The settle time, getting ready, the bake, and some to spare.
STAGE = 21
DB = Question("Secret", "db")


def begin(sim, services, names="abcde", db=GUARDS, **settings):
    replica = sim.start()
    sim.create(o.secret("db", o.ours(**db), password="0", other="0"))
    services.deploy(*names, **settings)
    return replica


def stall_stateful_sets(sim, **settings):
    """`a` takes a new value in the first stage, and does not get ready. `b` waits."""
    sim.create(o.secret("db", o.ours(stages="1"), password="0"))
    for name in "ab":
        reads, annotations = o.env_from("db"), o.ours(**settings)
        sim.create(o.workload(name, reads, kind="StatefulSet", annotations=annotations))
        report_stateful_set(sim, name, is_ready=True)
    sim.set_secret("db", password="bad")
    sim.pass_time("3s")
    report_stateful_set(sim, "a", is_ready=False)
