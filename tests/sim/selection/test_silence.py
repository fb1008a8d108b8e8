"""No setting does nothing in silence, and what cannot be read is no consent to a rollout."""

import pytest

from restamp.cli.common import views
from restamp.cli.common.statuses import statuses
from restamp.cli.explain.files import review
from restamp.cli.manifests.loading import Manifest
from restamp.model.installation import InstallSettings
from restamp.model.kinds.table import BUILT_IN_KINDS
from tests.sim.harness.playing import report_healthy
from tests.sim.stories import deploy, rotate
from tests.support import objects as o

RELOAD = "secret.reloader.stakater.com/reload"
SOURCES = [o.secret("db-login", a="1"), o.config_map("settings", a="1")]


def web(annotations):
    reads = (o.env_from("db-login"), o.env_from("settings", "configMap"))
    return o.workload("web", *reads, annotations=annotations)


def reviewed(*objects):
    manifests = [Manifest("file:1", "shop", obj) for obj in objects]
    return review(manifests, InstallSettings(), BUILT_IN_KINDS, "annotated")


def notices(sim):
    return sim.cli.query(statuses)[0].report.explanation.notices


@pytest.mark.parametrize(
    ("annotations", "words"),
    [
        ({RELOAD: "true"}, "it takes names, and is no switch; the pod reads"),
        ({RELOAD: "db-logn"}, '"db-logn" matches no Secret; the pod reads Secret/db-login'),
        ({RELOAD: "settings"}, "matches no Secret; the pod reads ConfigMap/settings"),
        ({RELOAD: "db-login api"}, "put commas between names"),
        ({RELOAD: "db-login\napi"}, "put commas between names"),
        (o.ours(include_secrets="db.*"), "write * and not .*; the pod reads Secret/db-login"),
        (o.ours(include_secrets="db-login", include_configmaps="setings"), "ConfigMap/settings"),
        (o.ours(enabled="true", exclude_secrets="db-logn"), "the pod reads Secret/db-login"),
        ({"reloader.stakater.io/auto": "true"}, "did you mean reloader.stakater.com/auto?"),
        ({"Restamp.dev/enabled": "true"}, "did you mean restamp.dev/enabled?"),
    ],
)
def test_a_mistake_is_said_on_apply_in_an_event_by_status_and_for_files(sim, annotations, words):
    sim.start()
    sim.label("annotated")
    sim.create(*SOURCES, web(annotations))
    warnings = sim.warnings
    sim.pass_time("1s")
    events, mistakes = sim.events("web", "SettingIgnored"), reviewed(web(annotations)).mistakes
    for said in (warnings, events, notices(sim), mistakes):
        assert any(words in message for message in said), said


@pytest.mark.parametrize("annotations", [{RELOAD: "db-login, vault"}, o.ours(extra_secrets="vau*")])
@pytest.mark.parametrize("is_created", [False, True])
def test_a_source_that_comes_a_moment_later_is_no_alarm(sim, annotations, is_created):
    sim.start()
    sim.create(*SOURCES, web(annotations))
    assert (sim.warnings, reviewed(web(annotations)).mistakes) == ([], [])
    sim.pass_time("30s")
    if is_created:
        sim.create(o.secret("vault", a="1"))
    sim.pass_time("35s")
    for said in (sim.events("web", "SettingIgnored"), notices(sim)):
        assert ["matches no Secret" in message for message in said] == [True] * (not is_created)


def test_a_namespaces_list_need_not_match_in_every_workload(sim):
    sim.start()
    sim.annotate("shop", o.ours(extra_secrets="ca-*"), "Namespace")
    sim.create(*SOURCES, web(None))
    sim.pass_time("2m")
    assert notices(sim) == []


def test_an_absent_source_is_not_called_the_same(sim):
    sim.start()
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="vault")))
    (row,) = sim.cli.query(statuses)
    assert views.details(row.report, row.status)["sources"][0]["state"] == "absent"


@pytest.mark.parametrize(("version", "kind"), [("v1", "Pod"), ("apps/v1", "ReplicaSet")])
def test_an_opt_in_on_what_cannot_roll_is_a_mistake(version, kind):
    metadata = {"name": "web", "annotations": {"reloader.stakater.com/auto": "true"}}
    (mistake,) = reviewed({"apiVersion": version, "kind": kind, "metadata": metadata}).mistakes
    assert f"has no effect on a {kind}" in mistake


@pytest.mark.parametrize(
    ("name", "kind", "annotations"),
    [
        ("web", "Deployment", o.ours(enabled="off")),
        ("web", "Deployment", o.ours(watch="statc")),
        ("web", "Deployment", o.ours(exclude_secrets="DB")),
        ("shop", "Namespace", o.ours(enabled="no")),
        ("db", "Secret", o.ours(ignore="yes")),
    ],
)
def test_what_cannot_be_read_rolls_nothing_and_loses_nothing(sim, name, kind, annotations):
    sim.start()
    deploy(sim, "web")
    sim.annotate(name, annotations, kind)
    rotate(sim, 1, then="10s")
    assert (sim.rollouts("web"), len(sim.events("web", "UnreadableHold"))) == (0, 1)
    sim.annotate(name, dict.fromkeys(annotations), kind)
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def test_a_freeze_that_cannot_be_read_says_so_where_it_holds(sim):
    sim.start()
    deploy(sim, "web")
    sim.annotate("restamp-system", o.ours(freeze="2027-01-04"), "Namespace")
    rotate(sim, 1)
    assert "write true, false, or an RFC 3339 end" in sim.cli.status()["web"]["detail"]


def test_a_zone_may_be_in_lower_case(sim):
    sim.start()
    deploy(sim, "web", window="0 12 * * * for 1h utc")
    rotate(sim, 1)
    assert sim.rollouts("web") == 1


def test_a_namespace_that_the_selector_leaves_out_gets_no_event(sim):
    sim.start(namespace_selector="team=a")
    deploy(sim, "web")
    rotate(sim, 1, then="10s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, [])


def test_the_event_advises_watch_static_for_files_that_a_sidecar_may_reload(sim):
    sim.start()
    app = o.workload("web", o.volume("settings", "configMap"), o.env("db", "password"))
    o.template_of(app)["spec"]["containers"].append({"name": "config-reloader", "image": "x"})
    sim.create(*SOURCES, o.secret("db", password="0"), app)
    report_healthy(sim, "web")
    sim.set_config_map("settings", a="2")
    sim.pass_time("3s")
    rotate(sim, 1)
    assert ["watch: static" in said for said in sim.events("web", "ConfigChanged")] == [True, False]


def test_reloader_2s_renamed_exclusion_counts_on_the_pod_template(sim):
    sim.start(secret_exclude_annotation="my.co/skip")
    app = o.workload("web", o.env("db", "password"))
    o.template_of(app)["metadata"]["annotations"] = {"my.co/skip": "db"}
    sim.create(o.secret("db", password="0"), app)
    assert sim.warnings == []
    rotate(sim, 1)
    assert sim.rollouts("web") == 0
