"""restamp under the real Argo CD."""

import json
import shutil

import pytest
import yaml

from restamp.demo.processes import run, wait_for
from restamp.watcher.status import WorkloadStatus
from tests.neighbours.argo_cd import HEALTH_CHECK, Application, argo_cd
from tests.neighbours.installation import VALUES, environment_for, new_namespace
from tests.neighbours.programs import packaged
from tests.neighbours.recipes import objects_of
from tests.neighbours.stories import consumer_of
from tests.neighbours.suite import Suite
from tests.support import objects as o
from tools.manifests import CHART

SERVER_SIDE = "ServerSideApply=true"
WAYS = {
    "client-side": ((), ""),
    "server-side": ((SERVER_SIDE,), "ServerSideDiff=false"),
    "server-side-diff": ((SERVER_SIDE,), "ServerSideDiff=true"),
    "replace": (("Replace=true",), ""),
}


@pytest.fixture(scope="module", autouse=True)
def argo(cluster, restamp):
    with argo_cd(cluster):
        yield


class TestApplications(Suite):
    @pytest.fixture(scope="class")
    @classmethod
    def apps(cls, cluster):
        apps = {
            way: Application(new_namespace(cluster, way), *options, compare=compare)
            for way, (options, compare) in WAYS.items()
        }
        yield apps
        for app in apps.values():
            app.abandon()


@pytest.mark.parametrize(
    ("seen", "ready", "health"),
    [
        (None, None, "Progressing"),
        (1, "True", "Progressing"),
        (1, "False", "Progressing"),
        (2, "True", "Healthy"),
        (2, "False", "Degraded"),
    ],
)
def test_the_health_check_goes_by_the_present_spec(cluster, tmp_path, seen, ready, health):
    template = o.config_template("db", {})
    template["metadata"]["generation"] = 2
    condition = {"type": "Ready", "status": ready, "reason": "Why", "message": "words"}
    template |= (
        {"status": {"conditions": [condition | {"observedGeneration": seen}]}} if seen else {}
    )
    assert f"STATUS: {health}" in health_of(template, cluster, tmp_path)


def test_the_health_check_knows_every_status(cluster, tmp_path):
    head = {"apiVersion": "restamp.dev/v1alpha1", "kind": "WorkloadStatus"}
    found = {
        word: health_of(head | {"status": {"status": word}}, cluster, tmp_path).split()[1]
        for word in WorkloadStatus
    }
    assert [word for word in found if found[word] == "Unknown"] == ["unknown"]
    assert {w for w in found if found[w] == "Healthy"} == {"current", "adopted", "unmanaged"}


def health_of(judged, cluster, tmp_path):
    settings = o.config_map("argocd-cm") | yaml.safe_load(HEALTH_CHECK.read_text())
    for name, obj in {"judged": judged, "settings": settings}.items():
        (tmp_path / name).write_text(json.dumps(obj))
    command = [packaged("argocd"), "admin", "settings", "resource-overrides", "health"]
    command += [tmp_path / "judged", f"--argocd-cm-path={tmp_path / 'settings'}"]
    return run(command, environment=environment_for(cluster.plane))


def test_a_diff_that_includes_webhooks_comes_to_rest(ns):
    app = Application(ns, SERVER_SIDE, compare="ServerSideDiff=true,IncludeMutationWebhook=true")
    ns.create(o.secret("db", a="1"))
    app.declare(consumer_of("db"), consumer_of("db", name="held", hold="true"))
    app.sync()
    ns.set_secret("db", a="2")
    ns.expect(db=1, held=0)
    # It may have self-healed during the rollout, which `drift` reports until the next sync.
    app.sync()
    assert app.drift() == set()
    ns.expect(db=1, held=0)
    app.abandon()


def test_earlier_waves_roll_once_with_an_image_and_a_bad_template_is_degraded(ns):
    app = Application(ns)
    login, template = objects_of("waves.yaml")

    def commit(number):
        login["stringData"]["password"] = str(number)
        template["spec"]["files"]["db.conf"] += "#"
        app.declare(login, template)
        app.declare(*(consumer_of(name, image=f"app:{number}") for name in ("login", "db")))
        app.sync()

    commit(1)
    commit(2)
    ns.expect(login=1, db=1)
    assert app.health("ConfigTemplate", "db") == {
        "status": "Healthy",
        "message": "Secret/db is current",
    }

    template["spec"]["files"]["db.conf"] = "$(MISSPELT)"
    app.declare(consumer_of("db", image="app:3"))
    with pytest.raises(AssertionError, match="Failed"):
        app.sync()
    wait_for(lambda: app.health("ConfigTemplate", "db")["status"] == "Degraded", "its health")
    assert "MISSPELT" in app.health("ConfigTemplate", "db")["message"]
    assert o.template_of(ns.get("db"))["spec"]["containers"][0]["image"] == "app:2"
    app.abandon()


# In this order. A server-side apply removes the annotation that a client-side one leaves, and
# Argo CD takes that for drift until its cache of definitions has caught up, seconds later.
@pytest.mark.parametrize("way", ["server-side-diff", "client-side"])
def test_the_chart_shows_no_drift(restamp, ns, way):
    (manifest,) = objects_of("application.yaml")
    manifest["metadata"]["name"] += f"-{way}"
    manifest["spec"]["source"]["helm"]["valuesObject"] |= VALUES
    options, compare = WAYS[way]
    manifest["spec"]["syncPolicy"]["syncOptions"] += options
    # Helm has installed the same objects, so Argo CD would see no need to apply them.
    manifest["operation"] = {"sync": {"syncOptions": options}}
    app, before = Application(restamp.space, compare=compare, manifest=manifest), restamp.bundles()
    shutil.copytree(CHART, app.folder / "manifests/chart")
    app.commit()
    wait_for(lambda: app.status()["sync"]["status"] == "Synced", "the chart to be in sync")
    assert (app.drift(), restamp.bundles()) == (set(), before)
    app.abandon()
