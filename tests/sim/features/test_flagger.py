"""Flagger keeps its target at no pods. Those of its primary serve, on copies of the sources."""

import copy
from dataclasses import replace

import pytest

from restamp.cli.common.consumers import find_readers
from restamp.errors import TimedOutError
from tests.sim.evidence.pods import run, wait_line, write
from tests.sim.harness.playing import report_healthy, report_rolling
from tests.sim.readers import DB, has
from tests.support import objects as o

STATUS = "WorkloadStatus"
OWNER = {"apiVersion": "flagger.app/v1beta1", "kind": "Canary", "name": "web", "uid": "1"}


def primary_template(sim):
    """As Flagger makes it: the target's annotations, with labels and sources of its own."""
    template = copy.deepcopy(o.template_of(sim.get("web")))
    template["metadata"]["labels"] = {"app": "web-primary"}
    return template | {"spec": o.pod_spec(o.env("db-primary", "password"))}


def scale(sim, replicas):
    sim.patch("web", {"spec": {"replicas": replicas}})
    report_healthy(sim, "web")
    sim.pass_time("10s")


def begin(sim, annotations=None):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0"), o.secret("db-primary", password="0"))
    target = sim.create(o.workload("web", o.env("db", "password"), annotations=annotations))
    primary = o.workload("web-primary", annotations=o.annotations_of(target))
    primary["metadata"]["ownerReferences"] = [OWNER | {"controller": True}]
    primary["spec"]["template"] = primary_template(sim)
    sim.create(primary)
    run(sim, "serving-0", "web-primary")
    report_healthy(sim, "web-primary")
    scale(sim, 0)


def analyse(sim):
    scale(sim, 1)
    run(sim, "canary", "web")


def promote(sim):
    sim.patch("db-primary", {"data": sim.get("db", "Secret")["data"]}, "Secret")
    sim.patch("web-primary", {"spec": {"template": primary_template(sim)}})
    report_rolling(sim, "web-primary")
    sim.pass_time("10s")
    run(sim, "serving-1", "web-primary")


def finish(sim):
    sim.delete("serving-0", "Pod")
    report_healthy(sim, "web-primary")


def test_a_target_is_rolling_until_its_primary_has_the_change(sim):
    begin(sim)
    assert sim.cli.wait_once("deploy/web")
    write(sim, "3s", password="1")
    report_healthy(sim, "web")
    for step in (analyse, promote, finish):
        with pytest.raises(TimedOutError, match=r"deployment/web \(rolling\)"):
            sim.cli.wait("deploy/web", timeout="3s")
        assert "deployment/web-primary" in sim.get("deployment-web", STATUS)["status"]["detail"]
        step(sim)
    assert sim.cli.wait("deploy/web")[-1] == "current"


@pytest.mark.parametrize("settings", [{}, {"enabled": "false"}, {"snapshot": "all"}], ids=str)
def test_a_value_is_not_safe_to_revoke_while_the_primary_has_a_copy_of_it(sim, settings):
    begin(sim, o.ours(**settings))
    write(sim, "3s", password="1")
    analyse(sim)
    for step in (promote, finish):
        with pytest.raises(TimedOutError, match="pod/serving-0"):
            wait_line(sim)
        step(sim)
    assert has(sim) == {"canary": "new", "serving-1": "new"}
    assert wait_line(sim).startswith("Safe to revoke")


def test_a_pod_counts_though_its_primary_no_longer_names_the_copy(sim):
    begin(sim)
    write(sim, "3s", password="1")
    analyse(sim)
    sim.patch("web-primary", {"spec": {"template": {"spec": o.pod_spec(o.env("other", "a"))}}})
    with pytest.raises(TimedOutError, match="pod/serving-0"):
        wait_line(sim)


def test_a_copy_whose_original_is_gone_is_unknown_among_all_namespaces(sim):
    begin(sim)
    sim.new_namespace("other").create(o.secret("db", password="0"))
    sim.delete("db", "Secret")
    findings = sim.cli.query(lambda reader, _: find_readers(replace(reader, namespace=""), DB))
    assert [(r.pod.name, r.answer.has, r.answer.evidence) for r in findings.readers] == [
        ("serving-0", "unknown", "Secret/db does not exist")
    ]


def test_a_canary_that_started_on_a_held_change_does_not_spare_its_target_the_stamp(sim):
    begin(sim, o.ours(hold="true"))
    write(sim, "10s", password="1")
    analyse(sim)
    sim.pass_time("10s")
    assert sim.cli.status()["web"]["status"] == "held"
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("10s")
    assert sim.stamp("web") != sim.stamp("web-primary")
