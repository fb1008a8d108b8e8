"""The states that are captured. Each function leads a release into one, in its own namespace.

A function's name is that of its file and its namespace, and its docstring goes into the file.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

from restamp.demo.processes import wait_for
from tests.golden.kubelet import CRASHES, NEVER_READY, is_ready
from tests.support import objects as o
from tests.support import secrets_store as csi
from tests.support.fleet import is_complete
from tests.support.space import with_data

PASSWORD = o.env("db", "password")
# Outlasts the capture, so that a bake or a settle time is still running at its end.
LONG = "5m"
# restamp cannot tell which came first, a pod's start or a write, if they are within 5 s.
_CLEARLY_LATER = 7


class State(NamedTuple):
    reach: Callable
    # The first release that has the feature.
    since: str
    # What that release's `status` must say of these workloads in the end, by name.
    statuses: dict


STATES = {}


def state(since="0.1", **statuses):
    def register(reach):
        STATES[reach.__name__.replace("_", "-")] = State(reach, since, statuses)
        return reach

    return register


def pause():
    """Puts as much time between two steps as restamp needs to tell their order from timestamps."""
    time.sleep(_CLEARLY_LATER)


def apply(ns, *objects):
    """With kubectl, so that managedFields and annotations are those of a real client."""
    ns.kubectl("apply", "--server-side", "-f-", objects=map(with_data, objects))


def set_password(ns, password, marks=None, **more):
    apply(ns, o.secret("db", marks, password=password, host="db.example") | more)
    pause()


def deploy(ns, *names, reads=(PASSWORD,), spec=None, **settings):
    for name in names:
        apply(ns, o.workload(name, *reads, annotations=o.ours(**settings), **spec or {}))
    for name in names:
        wait_rolled(ns, name, 0)
    pause()


def wait_rolled(ns, name, rollouts):
    ns.wait_rollouts(name, rollouts)
    wait_for(lambda: is_complete(ns.get(name)), f"the pods of {ns.name}/{name}")


def wait_ready(ns, count):
    wait_for(lambda: sum(map(is_ready, ns.all("Pod"))) == count, f"{count} pods in {ns.name}")
    pause()


@state(web="current")
def adopted(ns, _):
    """The Deployment ran before its namespace was labelled. It has a record and no stamp."""
    ns.label(None)
    set_password(ns, "first")
    deploy(ns, "web")
    ns.label("true")
    ns.wait_recorded("web")


@state(web="current", queue="current", agent="current", report="current")
def stamped(ns, _):
    """A workload of each built-in kind has rolled once, for the password.

    Each reads one key of a Secret, a whole ConfigMap, and an optional Secret that is absent.
    """
    kinds = {"web": "Deployment", "queue": "StatefulSet", "agent": "DaemonSet", "report": "CronJob"}
    reads = (PASSWORD, o.volume("app", "configMap"), o.env_from("extra", optional=True))
    apply(ns, o.config_map("app", greeting="héllo") | {"binaryData": {"logo": "/wA="}})
    set_password(ns, "first")
    apply(ns, *(o.workload(name, *reads, kind=kind) for name, kind in kinds.items()))
    wait_ready(ns, 3)
    set_password(ns, "second")
    for name, kind in kinds.items():
        ns.wait_rollouts(name, 1, kind)
    wait_ready(ns, 3)


@state(web="stale")
def pending(ns, _):
    """The password has changed, and the Deployment's settle time of 5 minutes is not over."""
    set_password(ns, "first")
    deploy(ns, "web", settle=LONG)
    set_password(ns, "second")


@state(web="held")
def held(ns, _):
    """The password has changed, and the Deployment has a hold."""
    set_password(ns, "first")
    deploy(ns, "web", hold="true")
    set_password(ns, "second")
    ns.wait_event("web", "Held")


@state(web="held")
def min_interval(ns, _):
    """The Deployment has rolled once, and a second change waits for its interval of 5 minutes."""
    set_password(ns, "first")
    deploy(ns, "web", min_interval=LONG)
    set_password(ns, "second")
    wait_rolled(ns, "web", 1)
    set_password(ns, "third")
    ns.wait_event("web", "MinInterval")


@state(web="current")
def flapping(ns, _):
    """The Deployment has rolled six times in a row, so the flap guard slows it down."""
    set_password(ns, "first")
    deploy(ns, "web")
    for number in range(1, 7):
        ns.set_secret("db", password=f"flap-{number}")
        wait_rolled(ns, "web", number)
    ns.wait_event("web", "Flapping")


@state(web="blocked")
def awaited(ns, _):
    """The Deployment was created before its Secret, which is still missing. Its pod is blocked."""
    apply(ns, o.workload("web", PASSWORD))
    wait_for(lambda: [p for p in ns.all("Pod") if "containerStatuses" in p["status"]], "the pod")


@state(web="current")
def other_namespace(ns, capture):
    """The Deployment also watches a Secret of another namespace, which consents."""
    lender = capture.new_namespace(f"{ns.name}-lender")
    apply(lender, o.secret("ca", o.ours(allow_namespaces=ns.name), bundle="first"))
    set_password(ns, "first")
    deploy(ns, "web", extra_secrets=f"{lender.name}/ca")


@state(web="current")
def copies(ns, _):
    """The Deployment runs on copies of a Secret and a ConfigMap, and has rolled once."""
    apply(ns, o.config_map("app", greeting="hello"))
    set_password(ns, "first")
    deploy(ns, "web", reads=(PASSWORD, o.volume("app", "configMap")), snapshot="all")
    set_password(ns, "second")
    wait_rolled(ns, "web", 1)


@state(web="pinned")
def pinned(ns, _):
    """After a rollout for the second password, `kubectl rollout undo` brought the first back."""
    set_password(ns, "first")
    deploy(ns, "web", snapshot="all")
    set_password(ns, "second")
    wait_rolled(ns, "web", 1)
    ns.kubectl("rollout", "undo", "deploy/web")
    ns.wait_event("web", "Pinned")
    wait_rolled(ns, "web", 2)


@state(web="rolling")
def rolling(ns, _):
    """A rollout is under way, and its pod is not ready. If it fails, it is to be rolled back."""
    set_password(ns, "first")
    deploy(ns, "web", snapshot="all", on_failure="rollback")
    set_password(ns, NEVER_READY)
    ns.wait_rollouts("web", 1)


@state(web="pinned")
def rolled_back(ns, _):
    """A rollout passed its deadline, and restamp went back to the first password."""
    set_password(ns, "first")
    deploy(ns, "web", spec={"progressDeadlineSeconds": 20}, snapshot="all", on_failure="rollback")
    set_password(ns, NEVER_READY)
    ns.wait_event("web", "Pinned")
    wait_rolled(ns, "web", 2)


@state()
def owing_a_job(ns, _):
    """The CronJob has its new stamp, but a quota refused the Job of `run-on-change`."""
    quota = {"metadata": {"name": "no-jobs"}, "spec": {"hard": {"count/jobs.batch": "0"}}}
    ns.create({"kind": "ResourceQuota"} | quota)
    set_password(ns, "first")
    asks = o.ours(run_on_change="true")
    apply(ns, o.workload("report", PASSWORD, kind="CronJob", annotations=asks))
    set_password(ns, "second")
    ns.wait_event("report", "JobNotStarted")


@state(web="current")
def template(ns, _):
    """A ConfigTemplate has rendered the password into a Secret, which the Deployment mounts."""
    set_password(ns, "first")
    apply(ns, o.config_template("settings", {"url": "db://app:$(password)@db"}, o.env_from("db")))
    wait_for(lambda: ns.exists("settings", "Secret"), "the output")
    pause()
    deploy(ns, "web", reads=(o.volume("settings"),))


@state(since="0.2", web="current", proxy="current")
def key_lists(ns, _):
    """`web` leaves out the keys `*.p12`, and `proxy` watches only `*.crt`.

    The keystore has changed since their pods started.
    """
    apply(ns, o.secret("tls", **{"tls.crt": "first", "tls.key": "first", "store.p12": "first"}))
    pause()
    deploy(ns, "web", reads=(o.volume("tls"),), exclude_secrets="tls[*.p12]")
    deploy(ns, "proxy", reads=(o.volume("tls"),), include_secrets="tls[*.crt]")
    ns.set_secret("tls", **{"store.p12": "second"})


@state(since="0.2", web="current")
def lapsed(ns, _):
    """The Deployment watches only marked sources. The Secret has just lost its mark, and changed.

    The ConfigMap never had a mark.
    """
    apply(ns, o.config_map("app", greeting="hello"))
    set_password(ns, "first", o.ours(trigger="true"))
    deploy(ns, "web", reads=(PASSWORD, o.volume("app", "configMap")), enabled="only-annotated")
    set_password(ns, "second")
    wait_for(lambda: not ns.watched("web"), "the Secret to leave the record")


@state(since="0.2", web="would-roll")
def observed(ns, _):
    """In observe mode, Reloader has rolled the Deployment needlessly. Then the password changed."""
    set_password(ns, "first")
    deploy(ns, "web", observe="true")
    marker = {"annotations": {"reloader.stakater.com/last-reloaded-from": "{}"}}
    ns.patch("web", {"spec": {"template": {"metadata": marker}}}, fieldManager="Reloader")
    wait_rolled(ns, "web", 1)
    pause()
    set_password(ns, "second")
    ns.wait_event("web", "WouldRoll")


def _change_in_stages(ns, password):
    marks = o.ours(stages="1, 100%", bake=LONG)
    set_password(ns, "first", marks)
    deploy(ns, "api", "web")
    set_password(ns, password, marks)


@state(since="0.2", api="baking", web="held")
def baking(ns, _):
    """A change goes out in stages. `api` has it and bakes for 5 minutes, while `web` waits."""
    _change_in_stages(ns, "second")
    wait_rolled(ns, "api", 1)


@state(since="0.2", api="failed", web="held")
def stopped(ns, _):
    """A change went out in stages. `api` crashed while it baked, so `web` does not get it."""
    _change_in_stages(ns, CRASHES)
    ns.wait_event("db", "ReleaseStopped")


@state(since="0.2", web="current", api="held")
def secrets_store(ns, capture):
    """Both Deployments mount a SecretProviderClass, which has rotated once.

    `web` has rolled for that, and `api` has a hold.
    """
    driver = csi.Driver(ns, ns.name, time.time, is_simulated=False)
    capture.kubelet.mounters[ns.name] = driver.poll
    ns.create(csi.provider_class("vault"))
    deploy(ns, "web", reads=(csi.volume("vault"),), csi="true")
    deploy(ns, "api", reads=(csi.volume("vault"),), csi="true", hold="true")
    driver.version = "v2"
    driver.poll(*(pod["metadata"]["name"] for pod in ns.all("Pod")))
    wait_rolled(ns, "web", 1)
    ns.wait_event("api", "Held")


@state(since="0.2", queue="rolling")
def evicting(ns, _):
    """An OnDelete StatefulSet of two pods: restamp has evicted one, whose replacement bakes."""
    set_password(ns, "first")
    asks = o.ours(strategy="evict", bake=LONG)
    spec = {"replicas": 2, "updateStrategy": {"type": "OnDelete"}}
    apply(ns, o.workload("queue", PASSWORD, kind="StatefulSet", annotations=asks, **spec))
    wait_ready(ns, 2)
    set_password(ns, "second")
    ns.wait_event("queue", "Evicting")
    wait_for(lambda: ns.get("queue", "StatefulSet")["status"].get("updatedReplicas"), "a new pod")
    wait_ready(ns, 2)


@state(since="0.2")
def operators_pods(ns, _):
    """An operator's two pods ask for eviction, and have a record each.

    `broker-0` is from before the password changed. A hold on the namespace keeps it.
    """
    ns.within("").annotate(ns.name, o.ours(hold="true"), "Namespace")
    set_password(ns, "first")
    broker = ns.create({"apiVersion": "example.com/v1", "kind": "Gadget"} | _named("broker"))
    owner = {key: broker[key] for key in ("apiVersion", "kind")}
    owner |= {"name": "broker", "uid": broker["metadata"]["uid"], "controller": True}

    def make_pod(name):
        metadata = _named(name, labels=o.ours(strategy="evict"), ownerReferences=[owner])
        ns.create({"kind": "Pod", "spec": o.pod_spec(PASSWORD)} | metadata)

    make_pod("broker-0")
    wait_ready(ns, 1)
    set_password(ns, "second")
    make_pod("broker-1")
    wait_ready(ns, 2)


def _named(name, **more):
    return {"metadata": {"name": name, **more}}


@state(since="0.2", web="current", api="unknown")
def recreated(ns, _):
    """An immutable Secret was deleted, and created again with another password.

    Both Deployments have rolled: `web` onto a copy, and `api`, which refuses copies, without one.
    """
    set_password(ns, "first", immutable=True)
    deploy(ns, "web")
    deploy(ns, "api", snapshot="none")
    ns.delete("db", "Secret")
    set_password(ns, "second", immutable=True)
    wait_rolled(ns, "web", 1)
    wait_rolled(ns, "api", 1)
    ns.wait_event("api", "SourceRecreated")
