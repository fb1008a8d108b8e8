"""What work costs, counted in API requests."""

import pytest

from restamp.kube.informer import PROBE_SECONDS
from tests.support import objects as o


def about(proxy, mark, *words):
    return [call for call in proxy.work_since(mark) if any(word in call[1] for word in words)]


def test_a_routine_write_costs_no_request(start, proxy, space):
    start(kubeconfig=proxy.kubeconfig())
    web = o.workload("web", o.env_from("db"))
    space.create(o.secret("db", a="1"))
    space.apply(web)
    space.barrier()
    space.wait_event("web", "ScalingReplicaSet")
    mark = len(proxy.requests)

    space.apply(web)
    space.replace(web)
    space.annotate("web", {"team": "a"})
    space.patch("web", {"spec": {"replicas": 3}})

    # A status names the generation that it is about.
    asked = [path for _, path in proxy.work_since(mark) if "/workloadstatuses" not in path]
    assert [path for path in asked if "/events" not in path and "barrier" not in path] == []


@pytest.mark.slow
def test_sources_are_listed_in_pages_as_metadata_and_fetched_only_if_used(start, proxy, space):
    space.create(*(o.config_map(f"unused-{number}", a="x") for number in range(510)))
    space.create(
        o.config_map("zz-used", a="1"), o.workload("web", o.volume("zz-used", "configMap"))
    )
    start(kubeconfig=proxy.kubeconfig())
    space.wait_recorded("web")
    space.set_config_map("unused-1", a="y")
    space.set_config_map("zz-used", a="2")
    space.expect(web=1)

    assert about(proxy, 0, "unused") == []
    whole = [r for r in proxy.requests if r[1] in ("/api/v1/configmaps", "/api/v1/secrets")]
    assert all("PartialObjectMetadata" in accept for *_, accept in whole)
    assert any("continue" in query for _, _, query, _ in whole)
    watches = [query for _, _, query, _ in whole if "watch" in query]
    # Not the probes, which end after a second and are never resumed.
    watches = [query for query in watches if query["timeoutSeconds"] != str(PROBE_SECONDS)]
    assert watches
    assert all(q["allowWatchBookmarks"] == "true" and q["timeoutSeconds"] for q in watches)


def test_many_known_sources_are_checked_by_one_list_and_changes_are_still_seen(start, proxy, space):
    start("--settle=1h", kubeconfig=proxy.kubeconfig())
    names = [f"rules-{number}" for number in range(12)]
    space.create(*(o.config_map(name, a="1") for name in names))
    fragments = [o.volume(name, "configMap") for name in names]
    space.create(o.workload("first", *fragments))
    mark = len(proxy.requests)
    space.create(o.workload("second", *fragments))
    assert space.record("second")["sources"] == space.record("first")["sources"]
    assert about(proxy, mark, "configmaps") == [("GET", space.path("ConfigMap"))]

    space.set_config_map("rules-3", a="2")
    space.delete("rules-4", "ConfigMap")
    space.create(o.workload("third", *fragments))
    assert "ConfigMap/rules-4 is missing" in space.warnings[0]
    before, after = (space.record(name)["sources"] for name in ("first", "third"))
    assert [name[-1] for name in before if before[name] != after[name]] == ["3", "4"]
