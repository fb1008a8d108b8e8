"""Settings for workloads whose own annotations a chart does not offer."""

import json

import pytest

from restamp.cli.common.statuses import statuses
from restamp.errors import UserError
from restamp.server.settings import load_settings
from tests.sim.stories import rotate
from tests.support import objects as o

PLACES = [
    "defaults.workload",
    "defaults.selected",
    "its namespace",
    "its pod template",
    "the workload",
]


def prometheus(own=None, on_template=None):
    obj = o.workload("web", o.volume("db"), annotations=own)
    obj["metadata"]["labels"] = {"app": "prometheus"}
    o.template_of(obj)["metadata"]["annotations"] = on_template or {}
    return obj


@pytest.mark.parametrize("winner", range(len(PLACES)))
@pytest.mark.parametrize("holds", [True, False])
def test_each_place_wins_over_those_before_it_and_explain_names_it(sim, winner, holds):
    values = [str(holds == (place == winner)).lower() for place in range(winner + 1)]
    default, selected, namespace, template, own = (*({"hold": v} for v in values), *[{}] * 4)[:5]
    entries = [{"selector": "app=prometheus"} | selected, {"selector": "app=other", "settle": "1h"}]
    sim.start(workload_default=[f"hold={default['hold']}"], selected_defaults=json.dumps(entries))
    sim.annotate("shop", o.ours(**namespace), "Namespace")
    sim.create(o.secret("db", password="0"), prometheus(o.ours(**own), o.ours(**template)))
    assert sim.warnings == []
    assert sim.cli.plan(o.secret("db", password="1")) == {"web": "held" if holds else "roll"}
    rotate(sim, 1)
    (row,) = sim.cli.query(statuses)
    assert row.report.explanation.settings == [("restamp.dev/hold", values[-1], PLACES[winner])]
    assert sim.rollouts("web") == (not holds)


def test_a_new_label_brings_the_settings_and_rolls_nothing(sim):
    sim.start(selected_defaults='[{"selector": "app=prometheus", "watch": "static"}]')
    sim.create(o.secret("db", password="0"), o.workload("web", o.volume("db")))
    sim.patch("web", {"metadata": {"labels": {"app": "prometheus"}}})
    sim.pass_time("1s")
    rotate(sim, 1)
    assert (sim.rollouts("web"), sim.record("web")["sources"]) == (0, {})


def test_a_pod_annotation_opts_a_workload_in(sim):
    sim.start()
    sim.label("annotated")
    sim.create(o.secret("db", password="0"), prometheus(on_template=o.ours(enabled="true")))
    rotate(sim, 1)
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('[{"watch": "static"}]', "each have a selector"),
        ('[{"selector": "a b", "watch": "static"}]', "no label selector"),
        ('[{"selector": "a", "wach": "static"}]', "did you mean restamp.dev/watch"),
        ("watch=static", "selected-defaults"),
    ],
)
def test_a_wrong_entry_stops_the_server(written, words):
    with pytest.raises(UserError, match=words):
        load_settings({"selected_defaults": written})
