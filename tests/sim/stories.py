"""Beginnings that many tests share."""

from itertools import pairwise

from tests.sim.harness.playing import report_healthy
from tests.support import objects as o

# The watcher's touch that asks for a rollout, as `sim.requests` and the faults choose it.
ROLLING_TOUCH = {"verb": "patch", "manager": "restamp-roll"}


def deploy(space, *names, db=None, **settings):
    """The Secret `db`, with these annotations, and healthy Deployments that read it."""
    space.create(o.secret("db", db, password="0"))
    for name in names:
        space.create(o.workload(name, o.env("db", "password"), annotations=o.ours(**settings)))
    report_healthy(space, *names)


def rotate(sim, password, then="3s"):
    """Changes `db`. By default, the settle time then passes."""
    sim.set_secret("db", password=str(password))
    sim.pass_time(then)


def rolled(space, *names):
    return [name for name in names if space.rollouts(name)]


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


def pod_requests(sim):
    """The replicas' requests about pods, besides one list and the watch for each start."""
    found = [r for r in sim.requests(kind="Pod") if r.verb != "watch" and r.user != "cli"]
    first_lists = [r for r in found if r.verb == "list" and not r.namespace][: len(sim.replicas)]
    return [request for request in found if request not in first_lists]
