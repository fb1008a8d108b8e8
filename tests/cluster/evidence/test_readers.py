"""The commands about a source, with real managedFields, real roles and real controllers' names."""

from datetime import UTC, datetime, timedelta

from restamp.demo.processes import wait_for
from tests.cluster.pods import outlast_the_margin, pending_pods, start_pod
from tests.support import objects as o
from tests.support.command import STATUSES_READER, items, restamp_main


def as_reader(ns):
    """Someone who may read and nothing else."""
    resources = "pods,secrets,configmaps,deployments,statefulsets,daemonsets,cronjobs"
    rules = [
        {
            "apiGroups": ["", "apps", "batch"],
            "resources": resources.split(","),
            "verbs": ["get", "list"],
        }
    ]
    rules.append(
        {"apiGroups": ["restamp.dev"], "resources": ["configtemplates"], "verbs": ["list"]}
    )
    rules.append(STATUSES_READER)
    ns.create({"kind": "Role", "metadata": {"name": "reader"}, "rules": rules})
    ns.kubectl("create", "rolebinding", "reader", "--role=reader", "--user=reader")
    can = ("auth", "can-i", "list", "pods", "--as=reader")
    wait_for(lambda: ns.kubectl(*can, check=False).returncode == 0, "the role")
    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    return lambda *words, **options: restamp_main(*words, *where, "--as=reader", **options), where


def test_from_a_rotation_to_safe_to_revoke_with_read_access_only(ns):
    cli, where = as_reader(ns)
    off = o.workload("off", o.env("db", "password"), annotations=o.ours(enabled="false"))
    ns.create(o.secret("db", password="hunter2", host="h"))
    outlast_the_margin()
    ns.create(o.workload("web", o.env("db", "password")), off)
    for pod in pending_pods(ns, 2):
        start_pod(ns, pod, ago=0)
    outlast_the_margin()
    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    unchanged = cli("wait", "secret/db", f"--changed-after={soon}", "--timeout=0", code=3)
    assert f"Secret/{ns.name}/db to change" in unchanged.stderr

    ns.set_secret("db", password="hunter3")
    start_pod(ns, *pending_pods(ns, 1), ago=0)
    wait_for(lambda: len(ns.all("Pod")) == 2, "the old pod to go")

    done = cli("status", "secret/db", "--key=password", "--exit-code", "-ojson", code=4)
    assert {item["user"]: (item["container"], item["has"]) for item in items(done)} == {
        "deployment/off": ("app", "old"),
        "deployment/web": ("app", "new"),
    }
    refused = cli("wait", "secret/db", "--timeout=0", code=3)
    assert "restart deployment/off" in refused.stdout
    accepted = cli("wait", "secret/db", "--ignore=deploy/off", "--timeout=0").stdout
    assert "Secret/db last changed at 20" in accepted
    assert "Safe to revoke" not in accepted
    assert accepted.endswith("but for deployment/off, which you ignore.\n")
    assert "hunter" not in done.stdout + refused.stdout + accepted
    assert "has no key" in cli("wait", "secret/db", "--key=pasword", code=1).stderr
    absent = cli("wait", "secret/none", code=1).stderr
    assert f"Secret/none does not exist in namespace {ns.name}" in absent
    assert "not rolled: restart" in cli("roll", "--users-of=secret/db").stdout
    everywhere = items(restamp_main("status", "secret/db", "-A", "-ojson", where[0]))
    assert sum(item["namespace"] == ns.name for item in everywhere) == 2
    restamp_main("status", "--exit-code", *where)
    ns.kubectl("scale", "deployment/off", "--replicas=0")
    safe = restamp_main("wait", "secret/db", "--timeout=60s", *where).stdout
    assert "\nSafe to revoke: " in safe
    restamp_main(
        "plan", "-f-", "--exit-code", *where, objects=[o.secret("db", password="x")], code=4
    )


def test_a_status_object_that_is_refused_holds_up_no_other_namespace(ns, new_namespace):
    """A volume may name `a..b`, and no object can have that name."""
    odd = {"volumes": [{"name": "odd", "secret": {"secretName": "a..b"}}]}
    new_namespace().create(
        o.workload("odd", odd | {"volumeMounts": [{"name": "odd", "mountPath": "/odd"}]})
    )
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), replicas=0))
    restamp_main("wait", "--timeout=30s", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
