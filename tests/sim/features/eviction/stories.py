"""Beginnings that the tests of eviction share."""

from tests.sim.harness.members import Members, run
from tests.support import objects as o

EVICTIONS = {"verb": "create", "kind": "Pod", "user": "replica-1"}


def begin(sim, is_operators=False, db=None, **settings):
    replica = sim.start(evict_pods=True)
    sim.create(o.secret("db", db, password="0", other="0"))
    return replica, Members(sim, "pg", is_operators=is_operators, **settings)


def rotate(sim, password, seconds, *sets):
    sim.set_secret("db", password=password)
    run(sim, seconds, *sets)
