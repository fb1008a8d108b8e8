"""--namespaces with a long list."""

from collections import Counter

import pytest

from tests.sim.stories import deploy, rotate
from tests.support import objects as o
from tests.support.kinds import KINDS

NAMES = ("shop", *(f"team-{number}" for number in range(39)))
NEEDED = (
    *("Lease", "MutatingWebhookConfiguration", "SelfSubjectAccessReview"),
    *("SourceStatus", "WorkloadStatus"),
)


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
    in_names = Counter((r.verb, r.kind) for r in at_rest if r.namespace in NAMES)
    for kind in ("Secret", "ConfigMap"):
        assert in_names.pop(("list", kind)) <= 60 / 3  # for the present resourceVersion
        assert in_names.pop(("watch", kind)) <= 20 * 60  # the probes
    assert set(in_names) <= {("get", "Namespace")}

    reads = len(sim.requests(kind="Namespace", name="shop"))
    sim.pass_time_until(lambda: len(sim.requests(kind="Namespace", name="shop")) > reads)
    sim.pass_time("5.5s")
    sim.patch("shop", {"metadata": {"annotations": o.ours(hold="true")}}, "Namespace")
    rotate(sim, 1)
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, ["Held"])


@pytest.mark.no_cover
def test_a_viewer_gets_an_answer_with_a_hundred_names(sim):
    sim.api.served -= {kind.name for kind in KINDS.values() if "." in kind.group} - set(NEEDED)
    names = ("shop", *(f"team-{number}" for number in range(99)))
    sim.start(namespaces=names, ignored_workload_types=("statefulsets", "daemonsets", "cronjobs"))
    deploy(sim, "web")
    sim.refuse(403, kind="Secret", user="cli")
    for _ in range(3):
        sim.pass_time("1s")
        assert sim.cli.status()["web"]["status"] == "current"


def test_a_kind_that_is_installed_later_is_watched_in_every_namespace(sim):
    sim.api.served.remove("Rollout")
    sim.start(namespaces=NAMES[:3])
    sim.api.served.add("Rollout")
    sim.pass_time("5s")
    assert {r.namespace for r in sim.requests(kind="Rollout", verb="watch")} == set(NAMES[:3])
