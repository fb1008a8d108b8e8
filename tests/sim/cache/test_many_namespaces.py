"""--namespaces with a long list."""

import pytest

from tests.sim.stories import deploy, rotate
from tests.support import objects as o

NAMES = ("shop", *(f"team-{number}" for number in range(39)))


@pytest.mark.no_cover
def test_rest_costs_what_it_does_with_twenty_names_and_no_hold_is_late(sim):
    sim.api.served = {"Deployment", "Secret", "ConfigMap", "Namespace", "Event", "Lease", "Pod"}
    sim.api.served |= {"MutatingWebhookConfiguration", "SelfSubjectAccessReview"}
    ignored = ("statefulsets", "daemonsets", "cronjobs")
    sim.start(namespaces=NAMES, ignored_workload_types=ignored)
    deploy(sim, "web")
    sim.pass_time("1s")
    before = len(sim.requests())
    sim.pass_time("60s")
    at_rest = sim.requests()[before:]
    assert sum(request.kind == "Namespace" for request in at_rest) <= 21 * 60 / 5
    in_names = [r for r in at_rest if r.verb in ("watch", "list") and r.namespace in NAMES]
    assert {r.verb for r in in_names} == {"list"}
    assert len(in_names) <= 2 * 60 / 3  # for the resourceVersions of Secrets and of ConfigMaps

    reads = len(sim.requests(kind="Namespace", name="shop"))
    sim.pass_time_until(lambda: len(sim.requests(kind="Namespace", name="shop")) > reads)
    sim.pass_time("5.5s")
    sim.patch("shop", {"metadata": {"annotations": o.ours(hold="true")}}, "Namespace")
    rotate(sim, 1)
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["Held"])


def test_a_kind_that_is_installed_later_is_watched_in_every_namespace(sim):
    sim.api.served.remove("Rollout")
    sim.start(namespaces=NAMES[:3])
    sim.api.served.add("Rollout")
    sim.pass_time("5s")
    assert {r.namespace for r in sim.requests(kind="Rollout", verb="watch")} == set(NAMES[:3])
