"""restamp under the `flux` command, and under Flux's own controllers."""

import json
import shutil

import pytest
import yaml

from restamp.demo.binaries import kubernetes_version
from restamp.demo.processes import wait_for
from tests.neighbours import flux
from tests.neighbours.installation import VALUES, new_namespace
from tests.neighbours.programs import given
from tests.neighbours.recipes import objects_of, recipe
from tests.neighbours.stories import consumer_of
from tests.neighbours.suite import Suite
from tests.support import objects as o
from tests.support.control_plane import mutating_policies_version
from tests.support.fleet import Kubelet
from tests.support.keep_policy import API
from tools.manifests import CHART, render


class TestCommand(Suite):
    @pytest.fixture(scope="class")
    @classmethod
    def apps(cls, cluster, restamp):
        return {"flux": flux.Command(new_namespace(cluster, "flux"))}


class TestKustomizeController(Suite):
    @pytest.fixture(scope="class")
    @classmethod
    def controller(cls, cluster, restamp):
        with flux.controller(cluster, *given("KUSTOMIZE_CONTROLLER", "KUSTOMIZE_CRDS")) as started:
            yield started

    @pytest.fixture(scope="class")
    @classmethod
    def apps(cls, cluster, controller):
        return {"kustomize": flux.Kustomization(new_namespace(cluster, "kustomize"), controller)}

    def test_a_template_and_an_image_in_one_commit_roll_once(self, controller, ns, tmp_path):
        kustomizations = objects_of("kustomizations.yaml")
        for number in (1, 2):
            template = o.config_template("db", {"file": f"version {number}"})
            web = consumer_of("db", "configMap", image=f"app:{number}", settle="2m")
            for folder, obj in {"config": template, "workloads": web}.items():
                (tmp_path / folder).mkdir(exist_ok=True)
                (tmp_path / folder / "all.yaml").write_text(json.dumps(obj))
            digest = controller.publish(ns, "GitRepository", "shop", tmp_path)
            for obj in kustomizations:
                obj["spec"]["targetNamespace"] = ns.name
                ns.apply(obj)
            flux.wait_applied(ns, "workloads", digest)
        assert ns.get("db", "ConfigMap")["data"] == {"file": "version 2"}
        ns.annotate("db", o.ours(settle="0s"))
        ns.expect(db=1)

    def test_a_freeze_by_hand_lasts_only_with_the_field_manager(self, controller, cluster, ns):
        app = flux.Kustomization(ns, controller)
        metadata = {"name": ns.name, "labels": {"restamp.dev/enabled": "true"}}
        app.declare({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        app.sync()
        _, *command = recipe("freeze.sh").replace("shop", ns.name).split()

        def lasts(arguments):
            ns.kubectl(*arguments)
            app.drift()
            return "restamp.dev/freeze" in o.annotations_of(cluster.get(ns.name, "Namespace"))

        assert not lasts([word for word in command if "field-manager" not in word])
        assert lasts(command)

    def test_the_chart_shows_no_drift(self, controller, restamp):
        app, before = flux.Kustomization(restamp.space, controller), restamp.bundles()
        apis = [API] if mutating_policies_version() else []
        app.declare(*render(VALUES, kubernetes=kubernetes_version(), apis=apis))
        app.sync()
        assert (app.drift(), restamp.bundles()) == (set(), before)


class TestHelmController(Suite):
    @pytest.fixture(scope="class")
    @classmethod
    def controller(cls, cluster, restamp):
        with flux.controller(cluster, *given("HELM_CONTROLLER", "HELM_CRDS")) as started:
            yield started

    @pytest.fixture(scope="class")
    @classmethod
    def apps(cls, cluster, controller):
        return {"helm": flux.HelmRelease(new_namespace(cluster, "helm"), controller)}

    def test_the_chart_shows_no_drift(self, controller, restamp):
        (manifest,) = objects_of("helm-release.yaml")
        manifest["spec"]["values"] |= VALUES
        app, before = flux.HelmRelease(restamp.space, controller, manifest), restamp.bundles()
        shutil.copytree(CHART, app.folder / "restamp")
        with Kubelet(restamp.space):
            app.publish()
        assert (app.drift(), restamp.bundles()) == (set(), before)

    def test_a_bad_value_fails_the_release_and_the_good_one_comes_back(self, controller, cluster):

        def starts(_pod):
            return ns.get("db", "Secret")["data"]["password"] == "Z29vZA=="

        def deliver(password):
            objects = [o.secret("db", password=password), o.workload("web", o.env_from("db"))]
            app.write(yaml.safe_dump_all(objects))

        ns, source = new_namespace(cluster, "gate"), {"kind": "OCIRepository", "name": "app"}
        upgrade = {"timeout": "10s", "remediation": {"remediateLastFailure": True}}
        spec = {"interval": "1h", "chartRef": source, "upgrade": upgrade}
        app = flux.HelmRelease(ns, controller, flux.flux_object("HelmRelease", "app", **spec))
        with Kubelet(ns, starts):
            deliver("good")
            app.publish()
            deliver("bad")
            controller.publish(ns, "OCIRepository", "app", app.folder)
            wait_for(
                lambda: "RollbackSucceeded" in str(ns.get("app", "HelmRelease")), "its rollback"
            )
        assert ns.get("db", "Secret")["data"] == {"password": "Z29vZA=="}
