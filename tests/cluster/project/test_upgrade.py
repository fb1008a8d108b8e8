"""Upgrades from each release to the current code. Both run as processes, one after the other."""

import base64
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import free_port, run, wait_for
from tests.support import keep_policy
from tests.support import objects as o
from tests.support.api import metric, unique
from tests.support.command import items
from tests.support.control_plane import mutating_policies_version
from tests.support.crds import install_template_crd
from tests.support.fleet import Kubelet, is_complete
from tests.support.release import CURRENT, LATEST, RELEASES, documents, install_release

pytestmark = pytest.mark.slow

HOME = "restamp-system"
HOLD, SNAPSHOT = o.ours(hold="true"), o.ours(snapshot="all")
REGISTRATION = "MutatingWebhookConfiguration"

# Values that the oldest release knows. Do not add later ones.
VALUES = {
    "settle": "100ms",
    "shutdownDelay": 0,
    "snapshots": {"configMaps": True, "secrets": True, "grace": "1s"},
    "configTemplates": {"enabled": True},
}
OTHER_VALUES = {
    "hold": True,
    "defaultMode": "annotated",
    "namespaces": ["default"],
    "namespaceSelector": {"matchLabels": {"team": "a"}},
    "extraKinds": [{"group": "example.com", "version": "v1", "resource": "widgets"}],
    "annotationNames": {"auto": "my.co/auto"},
    "notifications": {"secretName": "chat"},
    "certificates": {"secretName": "mine", "clientCaConfigMap": "callers"},
    "networkPolicy": {"enabled": True, "apiServerFrom": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
    "serviceMonitor": {"enabled": True, "alerts": True},
}


@pytest.fixture(params=RELEASES)
def release(request):
    return install_release(request.param)


def container_of(objects):
    (deployment,) = (obj for obj in objects if obj["kind"] == "Deployment")
    return o.template_of(deployment)["spec"]["containers"][0]


class Installation:
    """A chart's permissions and flags, with a process for its pod."""

    def __init__(self, space, release, start):
        self._space, self._cluster = space, space.within("")
        self._release, self._start = release, start
        # Every version listens here, so the webhook keeps its address, as behind a Service.
        self._port = free_port()
        self._granted, self._replicas = [], []

    def __enter__(self):
        self._cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": HOME}})
        # Helm leaves a CRD as it was first installed.
        self._cluster.kubectl("apply", "--server-side", "-f", self._release.chart / "crds")
        templates = self._cluster.path("ConfigTemplate")
        wait_for(lambda: self._cluster.http.get(templates).is_success, "the CRD")
        return self

    def __exit__(self, *_):
        for replica in self._replicas:
            replica.process.stop()
        self._cluster.kubectl("delete", "--ignore-not-found", "-f-", objects=self._granted)
        install_template_crd(self._cluster)

    def run(self, version):
        """Applies its chart with the release's values. Returns its replica once it works."""
        objects = version.render(VALUES, self._release, HOME)
        flags = [flag for flag in container_of(objects)["args"][1:] if "port=" not in flag]
        flags += [f"--port={self._port}", f"--webhook-url=https://127.0.0.1:{self._port}"]
        options = {"kubeconfig": self._apply(objects), "environment": version.environment}
        replica = self._start(*flags, usual=(), **options)
        self._replicas.append(replica)
        wait_for(lambda: metric(replica, "restamp_leader"), "the replica to lead")
        probe = o.workload("probe", o.env_from("none", "configMap"))
        wait_for(lambda: o.stamp_of(self._space.create(probe, dryRun="All")), "admission")
        return replica

    def _apply(self, objects):
        """Returns a kubeconfig for the chart's ServiceAccount."""
        rbac = [obj for obj in objects if re.search("Role|ServiceAccount", obj["kind"])]
        self._granted += rbac
        self._cluster.kubectl("apply", "-f-", objects=rbac)
        if not self._cluster.exists("restamp", REGISTRATION):
            self._cluster.create(*(obj for obj in objects if obj["kind"] == REGISTRATION))
        token = self._cluster.within(HOME).kubectl("create", "token", "restamp").stdout.strip()
        return self._cluster.plane.write_kubeconfig(unique("restamp"), token)


@pytest.fixture
def installation(space, release, start):
    with Installation(space, release, start) as installation:
        yield installation


def uses(name, annotations=None, **more):
    """A workload on the Secret of its own name."""
    return o.workload(name, o.env_from(name), annotations=annotations, **more)


def flags_for(ns):
    return (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)


def value_in(ns, secret):
    return ns.exists(secret, "Secret") and base64.b64decode(ns.get(secret, "Secret")["data"]["a"])


def source_of_new_pods(ns, name):
    template = o.template_of(ns.get(name))
    metadata = {"name": "probe", "annotations": o.annotations_of(template)}
    pod = ns.create({"kind": "Pod", "metadata": metadata, "spec": template["spec"]}, dryRun="All")
    return pod["spec"]["containers"][0]["envFrom"][0]["secretRef"]["name"]


# A case has the release store something, yields for the upgrade, and checks that the current code
# goes on from there. It returns how many rollouts each of its Deployments must have had in the end.
# Cases run at once in one namespace, so each has its own names.


def records_of_every_shape(ns):
    fragments = (
        o.env("shapes", "a"),
        o.volume("shapes", "configMap"),
        o.env_from("shapes-late", optional=True),
    )
    kinds = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
    workloads = [o.workload("shapes", *fragments, kind=kind) for kind in kinds]
    config_map = o.config_map("shapes", text="é") | {"binaryData": {"blob": "/wA="}}
    ns.create(o.secret("shapes", a="1", unread="1"), config_map)
    for workload in workloads:
        ns.apply(workload)
    yield
    ns.set_secret("shapes", unread="2")
    for workload in workloads:
        ns.apply(workload)
        ns.replace(workload)
    ns.barrier()
    assert [ns.rollouts("shapes", kind) for kind in kinds] == [0] * len(kinds)
    ns.create(o.secret("shapes-late", a="1"))
    for kind in kinds:
        ns.wait_rollouts("shapes", 1, kind)
    return {"shapes": 1}


def an_adopted_workload(ns):
    ns.create(o.secret("adopted", a="1"), uses("adopted", o.ours(enabled="false")))
    ns.annotate("adopted", o.ours(enabled=None))
    ns.wait_recorded("adopted")
    yield
    assert ns.stamp("adopted") is None
    ns.set_secret("adopted", a="2")
    return {"adopted": 1}


def an_earlier_rollout(ns):
    ns.create(o.secret("spaced", a="1"), uses("spaced", o.ours(min_interval="1h")))
    ns.set_secret("spaced", a="2")
    ns.wait_event("spaced", "ConfigChanged")
    yield
    ns.set_secret("spaced", a="3")
    ns.wait_event("spaced", "MinInterval")
    assert ns.causes("spaced") == ["Secret/spaced changed"]
    return {"spaced": 1}


def a_change_that_is_settling(ns):
    ns.create(o.secret("settling", a="1"), uses("settling", o.ours(settle="1h")))
    ns.set_secret("settling", a="2")
    yield
    ns.annotate("settling", o.ours(settle=None))
    return {"settling": 1}


def a_held_change(ns):
    ns.create(o.secret("held", a="1"), uses("held", HOLD))
    ns.set_secret("held", a="2")
    ns.wait_event("held", "Held")
    yield
    assert (ns.rollouts("held"), len(ns.events("held", "Held"))) == (0, 1)
    ns.annotate("held", o.ours(hold=None))
    assert ns.causes("held") == ["Secret/held changed"]
    return {"held": 1}


def a_pin(ns):
    ns.create(o.secret("pinned", a="good"), uses("pinned", SNAPSHOT))
    ns.wait_rollouts("pinned", 0)
    ns.set_secret("pinned", a="bad")
    ns.wait_rollouts("pinned", 1)
    ns.kubectl("rollout", "undo", "deploy/pinned")
    ns.wait_event("pinned", "Pinned")
    yield
    ask = ("status", "deploy/pinned", "-ojson", *flags_for(ns))
    wait_for(lambda: items(CURRENT.cli(*ask))[0]["status"] == "pinned", "the status pinned")
    assert value_in(ns, source_of_new_pods(ns, "pinned")) == b"good"
    ns.set_secret("pinned", a="fixed")
    ns.wait_rollouts("pinned", 3)
    assert value_in(ns, source_of_new_pods(ns, "pinned")) == b"fixed"
    assert "pinned" not in ns.record("pinned")
    return {"pinned": 3}


def copies(ns):
    ns.create(o.secret("copied", a="1"), uses("copied", SNAPSHOT))
    ns.create(o.secret("retired", a="1"), uses("retired", SNAPSHOT, replicas=0))
    ns.wait_rollouts("copied", 0)
    ns.set_secret("copied", a="2")
    ns.wait_rollouts("copied", 1)
    retired = source_of_new_pods(ns, "retired")
    yield
    ns.delete("retired")
    wait_for(lambda: not ns.exists(retired, "Secret"), "the unused copy to be collected")
    ns.kubectl("rollout", "undo", "deploy/copied")
    assert value_in(ns, source_of_new_pods(ns, "copied")) == b"1"
    return {"copied": 2}


def a_templates_output(ns):
    template = o.config_template("output", {"a": "$(a|json)"}, o.env_from("input"))
    ns.create(o.secret("input", a='"é"'), template)
    wait_for(lambda: value_in(ns, "output"), "the output")
    ns.create(uses("output"))
    yield
    ns.set_secret("input", a="2")
    wait_for(lambda: value_in(ns, "output") == b'"2"', "the next output")
    return {"output": 1}


CASES = (
    records_of_every_shape,
    an_adopted_workload,
    an_earlier_rollout,
    a_change_that_is_settling,
    a_held_change,
    a_pin,
    copies,
    a_templates_output,
)


def at_once(function, arguments):
    """Most of the time goes to waiting, for controllers and for processes to start."""
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, arguments))


def begin_cases(ns):
    wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
    cases = [case(ns) for case in CASES]
    at_once(next, cases)
    ns.barrier()
    return cases


def finish_cases(ns, cases):
    def finish(case):
        with pytest.raises(StopIteration) as end:
            next(case)
        return end.value.value

    ns.expect(**{name: n for rollouts in at_once(finish, cases) for name, n in rollouts.items()})


def stored(ns):
    """What an upgrade must leave as it is: all but the barriers and the workload `gap`."""
    home, found = ns.within(HOME), {}
    for kind in ("Deployment", "StatefulSet", "DaemonSet", "CronJob"):
        for obj in ns.all(kind):
            record = json.loads(o.record_of(obj) or "null")
            found[kind, obj["metadata"]["name"]] = (o.template_of(obj), record)
    own = [home.get(name, "Secret") for name in ("restamp-key", "restamp-tls")]
    for kind, objects in (("Secret", ns.all("Secret") + own), ("ConfigMap", ns.all("ConfigMap"))):
        for obj in objects:
            found[kind, obj["metadata"]["name"]] = (obj["metadata"]["uid"], obj.get("data"))
    # The CA bundle, and the path that proves the caller.
    webhook = ns.within("").get("restamp", REGISTRATION)["webhooks"][0]
    found[REGISTRATION, "restamp"] = webhook["clientConfig"]
    return {key: value for key, value in found.items() if not key[1].startswith(("zz-", "gap"))}


@pytest.mark.parametrize("name", [*RELEASES, "current"])
def test_each_version_runs_its_own_code(name, start):
    versions = {release: install_release(release) for release in RELEASES} | {"current": CURRENT}
    version, verbose = versions[name], {"PYTHONVERBOSE": "1"}
    replica = start(environment=version.environment | verbose)
    for log in (replica.log.read_text(), version.cli("--version", variables=verbose).stderr):
        loaded = [Path(path) for path in re.findall(r"^# code object from '?([^'\n]+)", log, re.M)]
        owners = {
            owner
            for owner, candidate in versions.items()
            if any(path.is_relative_to(candidate.packages / "restamp") for path in loaded)
        }
        assert owners == {name}


def test_all_carries_over_and_nothing_rolls(installation, space, release):
    replica = installation.run(release)
    space.create(o.secret("gap", a="1"), uses("gap"))
    cases = begin_cases(space)
    before = stored(space)
    assert replica.process.stop(grace=30) == 0
    space.set_secret("gap", a="changed while neither runs")

    replica = installation.run(CURRENT)

    space.expect(gap=1)
    assert stored(space) == before
    wait_for(lambda: metric(replica, "restamp_stale_workloads", reason="Held"), "the hold to count")
    finish_cases(space, cases)
    assert "forbidden" not in replica.log.read_text()


def fields(value, path=""):
    """The path of each field in a JSON value."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    pairs = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(fields(item, f"{path}.{key}") for key, item in pairs))


def wait_healthy(ns, name):
    with Kubelet(ns):
        wait_for(lambda: is_complete(ns.get(name)), f"the pods of {name}")


def use_each_command(version, ns):
    """Returns the fields of the JSON answers."""
    name, answers = unique("web"), {}
    target, where = f"deploy/{name}", flags_for(ns)

    def ask(command, *arguments, **options):
        answers[command] = items(version.cli(command, *arguments, "-ojson", *where, **options))
        return answers[command]

    ns.create(o.secret(name, a="1"), uses(name, HOLD | SNAPSHOT))
    wait_healthy(ns, name)
    (plan,) = ask("plan", "-f-", objects=[o.secret(name, a="2")])
    assert (plan["effect"], plan["causes"]) == ("held", {f"Secret/{name}": ["a"]})
    ns.set_secret(name, a="2")
    ns.wait_event(name, "Held")
    (status,) = ask("status", target)
    assert (status["status"], status["causes"]) == ("held", [f"Secret/{name}"])
    (explained,) = ask("explain", target)
    assert [(source["name"], source["watched"]) for source in explained["sources"]] == [
        (name, True)
    ]
    assert f"rolled for Secret/{name}" in version.cli("roll", target, *where).stdout
    wait_healthy(ns, name)
    assert version.cli("wait", target, "--timeout=60s", *where).stdout.endswith("current\n")
    causes = [revision["cause"] for revision in ask("history", target)]
    assert causes == ["created", f"restamp: Secret/{name} changed"]
    assert version.cli("diff", target, *where).stdout == f"Secret/{name} key a: changed\n"
    passed = {check["check"] for check in ask("doctor") if check["result"] == "ok"}
    assert passed >= {"registration", "webhook", "certificate", "leader", "permissions"}
    assert ns.rollouts(name) == 1
    return {field.replace(name, "NAME") for field in fields(answers)}


@pytest.mark.parametrize("release", [LATEST], indirect=True)
def test_the_commands_still_print_every_json_field(installation, space, release):
    replica = installation.run(release)
    released = use_each_command(release, space)
    replica.process.stop(grace=30)

    installation.run(CURRENT)

    assert released - use_each_command(CURRENT, space) == set()


def by_name(objects):
    return {(obj["kind"], obj["metadata"]["name"]): obj for obj in objects}


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("values", [{}, VALUES, OTHER_VALUES], ids=["none", "usual", "other"])
def test_the_chart_renders_with_the_releases_values_alone(cluster, release, values, helm):
    before = release.render(values, release, "default", helm)
    after = CURRENT.render(values, release, "default", helm)
    assert by_name(before).keys() <= by_name(after).keys()
    flags = container_of(after)["args"]
    assert set(container_of(before)["args"]) <= set(flags)
    # What Go's templates make of a value that is not there.
    assert not [flag for flag in flags if flag.endswith("=")]
    assert not re.findall(r"<nil>|<no value>|%!\w", json.dumps(after))
    built_in = [obj for obj in after if not obj["apiVersion"].startswith("monitoring.coreos.com/")]
    # Another test's restamp may be registered, and have applied the CRDs.
    built_in = [obj for obj in built_in if obj["kind"] != "CustomResourceDefinition"]
    by_name(after)[REGISTRATION, "restamp"]["metadata"]["name"] = "probe"
    cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f-", objects=built_in)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_upgrades_with_reused_values(new_namespace, release, helm, tmp_path):
    home, values = new_namespace(mode=None), VALUES | {"name": unique("restamp")}

    def run_helm(*arguments):
        where = (f"--kubeconfig={home.plane.kubeconfig}", f"--namespace={home.name}")
        return run([program(helm), *arguments, *where], json.dumps(values), {"HOME": str(tmp_path)})

    run_helm("install", "restamp", release.chart, "--values=-", "--skip-crds")
    try:
        run_helm("upgrade", "restamp", CURRENT.chart, "--reuse-values")
        # So the other tests, which only render, have what Helm would give.
        upgraded = documents(run_helm("get", "manifest", "restamp"))
        apis = [keep_policy.API] if mutating_policies_version() else []
        rendered = CURRENT.render(values, release, home.name, helm, apis)
        # Helm leaves out the CRDs if another test has installed them.
        crds = [obj for obj in rendered if obj["kind"] == "CustomResourceDefinition"]
        assert by_name(upgraded + crds) == by_name(rendered)
    finally:
        run_helm("uninstall", "restamp")
