"""A workload that was rolled back, as a beginning for tests."""

from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
)
from tests.support import objects as o

GUARDED = o.ours(snapshot="all", on_failure="rollback")


def pin_for_a_bad_config_map(sim, settings=GUARDED):
    web = o.workload(
        "web", o.env("db", "password"), o.volume("conf", "configMap"), annotations=settings
    )
    sim.start()
    sim.create(o.secret("db", password="0"), o.config_map("conf", a="good"), web)
    report_healthy(sim, "web")
    add_revision(sim, "web", 1)
    sim.set_config_map("conf", a="bad")
    sim.pass_time("3s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert (sim.rollouts("web"), sim.cli.status()["web"]["status"]) == (2, "pinned")
