"""Warnings at admission about settings that do nothing."""

from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def test_a_write_that_only_annotates_is_warned_without_a_read(sim):
    space = sim.new_namespace("team", "annotated")
    sim.start()
    deploy(space, "web")
    sim.pass_time("1s")
    reads = len(sim.requests(verb="get", namespace="team")) + len(sim.requests(kind="Namespace"))
    space.annotate("web", o.ours(hold="true"))
    (warning,) = space.warnings
    assert warning.endswith('to opt in, give it the annotation restamp.dev/enabled: "true"')
    assert reads == len(sim.requests(verb="get", namespace="team") + sim.requests(kind="Namespace"))
    space.annotate("web", o.ours(enabled="true"))
    assert space.warnings == []


def test_a_hold_that_is_a_label_of_the_source_is_reported_and_holds_nothing(sim):
    sim.start()
    deploy(sim, "web")
    sim.patch("db", {"metadata": {"labels": o.ours(hold="true")}}, "Secret")
    rotate(sim, 1)
    assert sim.rollouts("web") == 1
    (event,) = sim.events("web", "SettingIgnored")
    assert "on Secret/db: restamp.dev/hold has no effect as a label" in str(event)
