"""The recipe for OpenTofu, with its real Kubernetes provider."""

import json
import re

import pytest

from restamp.demo.processes import run
from tests.neighbours.installation import environment_for
from tests.neighbours.programs import packaged, provider_folder
from tests.neighbours.recipes import recipe
from tests.support import objects as o
from tests.support.fleet import Kubelet


class Tofu:
    def __init__(self, ns, folder):
        self.main, self._folder = folder / "main.tf", folder
        self.main.write_text(recipe("main.tf").replace('"shop"', f'"{ns.name}"'))
        # With an override, nothing is looked up in a registry.
        override = f'dev_overrides {{\n"hashicorp/kubernetes" = "{provider_folder()}"\n}}'
        (settings := folder / "tofurc").write_text(f"provider_installation {{\n{override}\n}}\n")
        self._variables = environment_for(ns.plane) | {
            "TF_CLI_CONFIG_FILE": str(settings),
            "KUBE_CONFIG_PATH": str(ns.plane.kubeconfig),
            "TF_VAR_password": "first",
        }

    def edit(self, pattern, new):
        text, count = re.subn(pattern, new, self.main.read_text(), flags=re.S)
        assert count
        self.main.write_text(text)

    def _run(self, *arguments):
        command = [packaged("tofu"), f"-chdir={self._folder}", *arguments, "-no-color"]
        return run(command, environment=self._variables)

    def apply(self, password=None):
        self._variables |= {"TF_VAR_password": password} if password else {}
        self._run("apply", "-auto-approve")

    def plan(self):
        return self._run("plan")


@pytest.fixture
def tofu(ns, tmp_path):
    with Kubelet(ns):
        yield Tofu(ns, tmp_path)


def test_plans_stay_empty_and_each_change_rolls_once(ns, tofu):
    ns.within("").annotate(ns.name, o.ours(snapshot="all"), "Namespace")
    tofu.apply()
    tofu.apply(password="second")
    ns.expect(web=1)
    assert "restamp.dev/snapshots" in json.dumps(o.template_of(ns.get("web")))
    assert "No changes." in tofu.plan()

    # On a busy machine, its two writes are further apart than the tests' settle time.
    ns.within("").annotate(ns.name, o.ours(settle="2m"), "Namespace")
    tofu.edit("app:1", "app:2")
    tofu.apply(password="third")
    ns.within("").annotate(ns.name, o.ours(settle=None), "Namespace")
    ns.expect(web=2)
    assert "No changes." in tofu.plan()

    tofu.edit(r"lifecycle \{.*?\n  \}", "")
    assert o.STAMP in tofu.plan()
    tofu.edit(r"ignore_annotations = [^\n]*", "")
    assert o.RECORD in tofu.plan()
    tofu.apply()
    ns.expect(web=2)


def test_scaling_while_restamp_is_down_rolls_and_loses_nothing(restamp, ns, tofu):
    tofu.apply()
    with restamp.stopped():
        before = restamp.failed_calls()
        tofu.edit("replicas = 1", "replicas = 2")
        tofu.apply(password="second")
        assert (ns.get("web")["spec"]["replicas"], ns.rollouts("web")) == (2, 0)
        assert restamp.failed_calls() == before
    ns.expect(web=1)
