"""The commands over many sources and namespaces, and `cleanup`."""

import pytest

from restamp.demo.processes import wait_for
from tests.cluster.pods import outlast_the_second, pending_pods, start_pod
from tests.support import objects as o
from tests.support.api import unique
from tests.support.command import items, restamp_main


def run(ns, *words, **options):
    return restamp_main(*words, f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, **options)


def test_many_sources_and_the_fleets_views(ns):
    label = f"rotation={unique('db')}"
    ns.create(o.secret("db", a="1"), o.secret("api", a="1"))
    ns.kubectl("label", "secrets", "db", "api", label)
    held = o.ours(hold="true")
    ns.create(*(o.workload(name, o.env_from(name), annotations=held) for name in ("db", "api")))
    ns.create(o.workload("idle", replicas=0))
    for pod in pending_pods(ns, 2):
        start_pod(ns, pod, ago=0)
    outlast_the_second()
    for name in ("db", "api"):
        ns.set_secret(name, a="2")
        ns.wait_event(name, "Held")

    for asked in (("secrets", "-l", label, "-A"), ("secret/db", "secret/api")):
        found = items(run(ns, "status", *asked, "--exit-code", "-ojson", code=4))
        assert {"Secret/db", "Secret/api"} <= {item["source"] for item in found}
    late = run(ns, "wait", "secrets", "-l", label, "-A", "--timeout=0", code=3).stdout
    assert late.startswith(f"{ns.name}: deployment/api (")
    assert {i["name"] for i in items(run(ns, "status", "--status=held,failed", "-ojson"))} == {
        "db",
        "api",
    }
    header, line = map(str.split, run(ns, "status", "--summary").stdout.splitlines())
    assert dict(zip(header, line, strict=True)).items() >= {"WORKLOADS": "3", "HELD": "2"}.items()
    run(ns, "roll", "--users-of=secret/db", "--users-of=secret/api")
    assert len(items(run(ns, "history", "--since=2d", "-ojson"))) == 2


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("wait secrets", 2, "or select them"),
        ("wait secret/db -l a=b", 2, "or select them"),
        ("wait secret/db deploy/web", 2, "either sources or workloads"),
        ("wait secrets -l a=b", 1, "has no Secret with a=b"),
        ("status --status=hold", 2, 'did you mean "held"'),
        ("status secret/db --summary", 2, "go with workloads"),
        ("roll --users-of=secrets -l a=b", 2, "takes a source"),
        ("history --since=2days", 2, "is not a duration"),
    ],
)
def test_bad_input_gets_a_clear_error(ns, words, code, said):
    assert said in run(ns, *words.split(), code=code).stderr


def test_cleanup_leaves_only_what_a_pod_uses_and_rolls_nothing(start, shared, space):
    def left():
        kinds = ("Secret", "SourceStatus", "WorkloadStatus")
        return {obj["metadata"]["name"] for kind in kinds for obj in space.all(kind)}

    replica = start()
    own = o.secret("mine", a="1")
    own["metadata"]["labels"] = {"restamp.dev/copy": "true"}
    space.create(own, o.secret("db", a="1"))
    space.create(
        o.workload("web", o.env_from("db"), annotations=o.ours(snapshot="all"), replicas=0)
    )
    space.set_secret("db", a="2")
    space.wait_rollouts("web", 1)
    space.patch("web", {"spec": {"replicas": 1}})
    (pod,) = pending_pods(space, 1)
    used = pod["spec"]["containers"][0]["envFrom"][0]["secretRef"]["name"]
    wait_for(lambda: {"secret-db", "deployment-web"} <= left(), "the status objects")
    assert "covers namespace" in run(space, "cleanup", code=1).stderr

    replica.process.stop()
    shared.uninstall()
    before, template = left(), o.template_of(space.get("web"))
    assert "would be deleted" in run(space, "cleanup", "--dry-run").stdout
    assert (left(), len(before)) == (before, 6)
    said = run(space, "cleanup").stdout
    assert f"secret/{used} is kept: pod/{pod['metadata']['name']} still uses it" in said
    assert (left(), o.template_of(space.get("web"))) == ({"mine", "db", used}, template)
