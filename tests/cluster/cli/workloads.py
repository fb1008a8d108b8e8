"""Workloads for the tests of the commands."""

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.fleet import is_complete

HOLD = o.ours(hold="true")


def uses(name, source="db", **more):
    return o.workload(name, o.env_from(source), **more)


def wait_healthy(ns):
    wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "all to be healthy")
