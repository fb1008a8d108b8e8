"""Argo CD applies a source, pauses 2 s, and applies the workload in a later wave."""

import pytest

from tests.sim.stories import deploy, rotate
from tests.support import objects as o

WAVE = "argocd.argoproj.io/sync-wave"


@pytest.mark.parametrize(
    ("on_source", "on_workload"),
    [({WAVE: "-1"}, {}), ({}, {WAVE: "1"}), ({"argocd.argoproj.io/hook": "PreSync"}, {WAVE: "-1"})],
)
def test_a_source_and_the_image_of_a_later_wave_roll_once(sim, on_source, on_workload):
    sim.start()
    deploy(sim, "web", db=on_source)
    sim.annotate("web", on_workload)
    rotate(sim, 1, then="4500ms")
    sim.set_image("web", "app:2")
    sim.pass_time("12s")
    assert sim.rollouts("web") == 1
    rotate(sim, 2, then="11s")
    assert sim.rollouts("web") == 2


@pytest.mark.parametrize(
    ("on_input", "on_template", "rollouts"),
    [({WAVE: "-1"}, {}, 1), ({}, {WAVE: "-1"}, 1), ({}, {}, 2)],
)
def test_an_output_is_in_the_waves_of_what_it_is_made_from(sim, on_input, on_template, rollouts):
    sim.start()
    template = o.config_template("url", {"url": "$(password)"}, o.env_from("db"))
    template["metadata"]["annotations"] = on_template
    sim.create(o.secret("db", on_input, password="0"), template)
    sim.pass_time("1s")
    sim.create(o.workload("web", o.env_from("url")))
    rotate(sim, 1, then="4500ms")
    sim.set_image("web", "app:2")
    sim.pass_time("12s")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize("on_workload", [{WAVE: "-1"}, o.ours(settle="1s")])
def test_the_same_wave_or_its_own_settle_time_adds_no_delay(sim, on_workload):
    sim.start()
    deploy(sim, "web", db={WAVE: "-1"})
    sim.annotate("web", on_workload)
    rotate(sim, 1)
    assert sim.rollouts("web") == 1
