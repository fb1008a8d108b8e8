"""The current code takes over what each release stored. Each file's first lines say what that is.

The checks go by what a user could see, and read no record, so they hold for any later format.
"""

from datetime import UTC, datetime

import pytest

from tests.golden import loading
from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
    start_pod,
)
from tests.sim.harness.simulation import Simulation
from tests.support import objects as o
from tests.support.release import RELEASES
from tests.support.secrets_store import MOUNT

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
MINUTE = 60
# By the name of a state, a function that goes on from it.
CHECKS = {}


def check(function):
    CHECKS[function.__name__.replace("_", "-")] = function
    return function


class Upgraded:
    """A golden file's namespace under the current code. Rollouts count from the upgrade."""

    def __init__(self, sim, golden):
        self.sim, self.golden, self.ns = sim, golden, sim.within(golden["namespace"])
        self._kinds = {
            obj["metadata"]["name"]: obj["kind"]
            for obj in golden["objects"]
            if obj["kind"] in WORKLOADS
        }
        # By Deployment, the number of rollouts that its status already describes.
        self._reported = {name: 0 for name, kind in self._kinds.items() if kind == "Deployment"}

    def touch_all(self):
        """Has the webhook write what it stores anew, in the current format."""
        for name, kind in self._kinds.items():
            self.ns.patch(name, {}, kind, fieldManager="restamp")

    def expect(self, after=10, **rollouts):
        """Lets seconds pass. A workload that is not named must not have rolled."""
        for _ in range(0, after, 5):
            self.sim.pass_time(5, stride=1)
            self._observe_generations()
        found = {name: self.ns.rollouts(name, kind) for name, kind in self._kinds.items()}
        assert found == dict.fromkeys(self._kinds, 0) | rollouts

    def _observe_generations(self):
        """A new annotation raises a Deployment's generation, and its controller confirms that."""
        for name, reported in self._reported.items():
            if self.ns.rollouts(name) == reported:
                generation = self.ns.get(name)["metadata"]["generation"]
                self.ns.set_status(name, observedGeneration=generation)

    def rotate(self, password="later"):
        self.ns.set_secret("db", password=password)

    def status(self, name):
        return self.ns.cli.status()[name]["status"]

    def now(self):
        return datetime.fromtimestamp(self.sim.clock.now(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def pods(self):
        return self.ns.names("Pod")

    def finish_rollout(self, name):
        """Plays the Deployment controller and the kubelet: a ready pod replaces the old ones."""
        for pod in self.ns.names("Pod", labelSelector=f"app={name}"):
            self.ns.delete(pod, "Pod")
        number = len(self.ns.all("ReplicaSet")) + 10
        add_revision(self.ns, name, number)
        start_pod(self.ns, name, f"{name}-{number}-new")
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": self.now()}
        self.ns.set_status(f"{name}-{number}-new", "Pod", phase="Running", conditions=[ready])
        report_healthy(self.ns, name)
        self._reported[name] = self.ns.rollouts(name)

    def given_to_new_pod(self, name):
        """The Secret that admission has a new pod read, and the password in it."""
        pod = start_pod(self.ns, name, "probe")
        self.ns.delete("probe", "Pod")
        secret = pod["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"]["name"]
        return "db" if secret == "db" else "copy", self.ns.secret(secret)["password"]


def must_stay(objects):
    """The pod templates, the pods, and the content of sources, copies and outputs."""
    parts = dict.fromkeys(WORKLOADS, o.template_of)
    parts |= dict.fromkeys(("Secret", "ConfigMap"), lambda obj: obj.get("data"))
    parts["Pod"] = lambda obj: obj["spec"]
    return {
        (obj["kind"], obj["metadata"]["name"], obj["metadata"]["uid"]): parts[obj["kind"]](obj)
        for obj in objects
        if obj["kind"] in parts
    }


@pytest.mark.parametrize("is_rewritten", [False, True], ids=["as-stored", "rewritten"])
@pytest.mark.parametrize("path", loading.FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_state_carries_over(path, is_rewritten):
    golden = loading.read(path)
    with Simulation() as sim:
        loading.restore(sim, golden)
        up = Upgraded(sim, golden)
        replica = sim.start(**loading.settings_of(golden))
        up.expect()
        if is_rewritten:
            # The next replica has only what the current code has stored to go by.
            up.touch_all()
            replica.stop()
            sim.restart(replica)
            up.expect()

        stored = [
            obj
            for obj in golden["objects"]
            if obj["metadata"].get("namespace") == golden["namespace"]
        ]
        live = [
            obj for kind in (*WORKLOADS, "Secret", "ConfigMap", "Pod") for obj in up.ns.all(kind)
        ]
        assert must_stay(live) == must_stay(stored)
        CHECKS[path.stem](up)


def test_every_check_has_a_file_and_every_release_has_files():
    assert {path.stem for path in loading.FILES} == CHECKS.keys()
    assert {path.parent.name for path in loading.FILES} == RELEASES.keys()


@check
def adopted(up):
    up.ns.set_secret("db", host="a key that no pod reads")
    up.expect()
    assert up.ns.stamp("web") is None
    up.rotate()
    up.expect(web=1)


@check
def stamped(up):
    everyone = ("web", "queue", "agent", "report")
    # Their pods are from before the history, and one of their sources was absent at the stamp.
    assert [up.status(name) for name in everyone] == ["adopted"] * 3 + ["current"]
    up.ns.set_secret("db", host="a key that no pod reads")
    up.expect()
    up.rotate()
    up.expect(**dict.fromkeys(everyone, 1))
    up.ns.patch("app", {"binaryData": {"logo": "/wE="}}, "ConfigMap")
    up.expect(**dict.fromkeys(everyone, 2))
    up.ns.create(o.secret("extra", a="1"))
    up.expect(**dict.fromkeys(everyone, 3))


@check
def pending(up):
    assert up.status("web") == "stale"
    up.expect(after=6 * MINUTE, web=1)
    up.rotate()
    up.expect(after=6 * MINUTE, web=2)


@check
def held(up):
    # A record that has been written anew gets its own Event.
    is_rewritten = "namespace" in up.ns.record("web")
    assert (up.status("web"), len(up.ns.events("web", "Held"))) == ("held", 1 + is_rewritten)
    up.ns.annotate("web", o.ours(hold=None))
    up.expect(web=1)
    up.rotate()
    up.expect(web=2)


@check
def min_interval(up):
    assert up.status("web") == "held"
    up.expect(after=5 * MINUTE, web=1)
    up.rotate()
    up.expect(web=1)
    up.expect(after=5 * MINUTE, web=2)


@check
def flapping(up):
    # After six rollouts in a row the guard's pause is 20 s, and after the seventh 40 s.
    up.rotate()
    up.sim.pass_time_until(lambda: up.ns.rollouts("web") == 1)
    up.rotate("later still")
    up.expect(after=30, web=1)
    up.expect(after=20, web=2)


@check
def awaited(up):
    assert up.status("web") == "blocked"
    # Only a replica that has watched all along can know that no pod ran on an earlier content.
    up.ns.create(o.secret("db", password="first"))
    up.expect(web=1)
    up.rotate()
    up.expect(web=2)


@check
def other_namespace(up):
    up.sim.within("other-namespace-lender").set_secret("ca", bundle="later")
    up.expect(web=1)


@check
def copies(up):
    assert up.given_to_new_pod("web") == ("copy", "second")
    # A copy that no revision named would be collected after 5 minutes.
    up.expect(after=11 * MINUTE)
    (first,) = (rs for rs in up.ns.all("ReplicaSet") if rs["spec"]["replicas"] == 0)
    undo(up.ns, "web", first)
    up.expect(web=1)
    assert (up.status("web"), up.given_to_new_pod("web")) == ("pinned", ("copy", "first"))
    up.rotate()
    up.expect(web=2)
    assert up.given_to_new_pod("web") == ("copy", "later")


def undo(ns, name, replica_set):
    """As `kubectl rollout undo`, which brings back the revision's template and annotations."""
    obj, template = ns.get(name), o.template_of(replica_set)
    template["metadata"]["labels"].pop("pod-template-hash")
    obj["spec"]["template"] = template
    obj["metadata"]["annotations"] = o.annotations_of(replica_set)
    ns.replace(obj)


@check
def pinned(up):
    assert (up.status("web"), up.given_to_new_pod("web")) == ("pinned", ("copy", "first"))
    up.rotate()
    up.expect(web=1)
    up.finish_rollout("web")
    up.expect(web=1)
    assert (up.status("web"), up.given_to_new_pod("web")) == ("current", ("copy", "later"))


@check
def rolling(up):
    assert up.status("web") == "rolling"
    report_deadline_exceeded(up.ns, "web")
    up.expect(web=1)
    assert (up.status("web"), up.given_to_new_pod("web")) == ("pinned", ("copy", "first"))
    up.rotate()
    up.expect(web=2)


@check
def rolled_back(up):
    failed = up.ns.secret("db")["password"]
    pinned(up)
    up.rotate(failed)
    up.expect(web=1)
    assert up.status("web") == "held"


@check
def owing_a_job(up):
    (job,) = up.ns.all("Job")
    assert o.stamp_of(job) == up.ns.stamp("report", "CronJob")
    up.ns.delete(job["metadata"]["name"], "Job")
    up.sim.restart(up.sim.leader)
    up.expect()
    assert up.ns.all("Job") == []
    up.rotate()
    up.expect(report=1)
    assert len(up.ns.all("Job")) == 1


@check
def template(up):
    # Only 0.2 noted the version that a stamp was made on.
    assert up.status("web") == ("current" if o.NOTES in str(up.golden) else "adopted")
    up.rotate()
    up.expect(web=1)
    assert up.ns.secret("settings") == {"url": "db://app:later@db"}


@check
def key_lists(up):
    up.ns.set_secret("tls", **{"store.p12": "later", "new.p12": "later"})
    up.expect()
    up.ns.set_secret("tls", **{"tls.key": "later"})
    up.expect(web=1)
    up.ns.set_secret("tls", **{"new.crt": "later"})
    up.expect(web=2, proxy=1)


@check
def lapsed(up):
    up.ns.annotate("db", o.ours(trigger="true"), "Secret")
    up.expect(web=1)
    # A write that brings both the mark and new content is a change.
    marked = {"metadata": {"annotations": o.ours(trigger="true")}, "data": {"greeting": "later"}}
    up.ns.patch("app", marked, "ConfigMap")
    up.expect(web=2)


@check
def observed(up):
    status = up.ns.cli.status()["web"]
    assert (status["status"], status["sparedRollouts"]) == ("would-roll", 1)
    up.ns.annotate("web", o.ours(observe=None))
    up.expect(web=1)
    up.rotate()
    up.expect(web=2)


@check
def baking(up):
    assert (up.status("api"), up.status("web")) == ("baking", "held")
    up.expect(after=MINUTE)
    up.expect(after=4 * MINUTE, web=1)
    up.finish_rollout("web")
    up.expect(after=6 * MINUTE, web=1)
    up.rotate()
    up.expect(api=1, web=1)


@check
def stopped(up):
    # With a healthy pod in place of the one that crashed, only what is stored tells of the failure.
    up.finish_rollout("api")
    up.expect(after=6 * MINUTE)
    assert (up.status("api"), up.status("web")) == ("failed", "held")
    assert len(up.ns.events("db", "ReleaseStopped")) == 1
    up.rotate()
    up.expect(api=1)
    up.finish_rollout("api")
    up.expect(after=6 * MINUTE, api=1, web=1)


@check
def secrets_store(up):
    assert (up.status("web"), up.status("api")) == ("current", "held")
    up.ns.annotate("api", o.ours(hold=None))
    up.expect(api=1)
    (mount,) = (m for m in up.ns.names(MOUNT) if m.startswith("web-"))
    status = {"objects": [{"id": "secret/password", "version": "v3"}]}
    write = {"manager": "secrets-store-csi", "time": up.now(), "fieldsV1": {"f:status": {}}}
    up.ns.patch(mount, {"metadata": {"managedFields": [write]}, "status": status}, MOUNT)
    up.expect(api=1, web=1)


@check
def evicting(up):
    (replaced,) = (
        pod["metadata"]["name"]
        for pod in up.ns.all("Pod")
        if o.annotations_of(pod).get(o.STAMP) == up.ns.stamp("queue", "StatefulSet")
    )
    up.expect(after=MINUTE)
    assert len(up.pods()) == 2
    up.expect(after=4 * MINUTE)
    assert up.pods() == [replaced]
    up.rotate()
    up.expect(queue=1)


@check
def operators_pods(up):
    old = up.ns.get("broker-0", "Pod")
    up.ns.annotate(up.ns.namespace, o.ours(hold=None), "Namespace")
    up.expect()
    assert up.pods() == ["broker-1"]

    metadata = {key: old["metadata"][key] for key in ("name", "labels", "ownerReferences")}
    up.ns.create({"kind": "Pod", "metadata": metadata, "spec": old["spec"]})
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": up.now()}
    up.ns.set_status("broker-0", "Pod", phase="Running", conditions=[ready])
    up.expect()
    assert len(up.pods()) == 2
    up.rotate()
    up.expect()
    assert len(up.pods()) == 1


@check
def recreated(up):
    assert (up.status("web"), up.status("api")) == ("current", "unknown")
    up.ns.set_image("web", "app:2")
    assert up.given_to_new_pod("web") == ("copy", "second")
    up.ns.delete("db", "Secret")
    up.ns.create(o.secret("db", password="later") | {"immutable": True})
    up.expect(web=2, api=1)
    assert up.given_to_new_pod("web") == ("copy", "later")
