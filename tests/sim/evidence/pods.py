"""Plays a kubelet and a Deployment's controller, one write at a time."""

from restamp.cli.wait.query import wait_for_readers
from restamp.cli.wait.revocation import verdict_line
from restamp.model.times import timestamp
from tests.sim.harness.playing import report_healthy
from tests.sim.readers import DB
from tests.support import objects as o


def make_pod(space, name, of=None, spec=None, kind="Deployment", injected=None):
    """A pod on a node, whose containers have yet to start. `injected` is a sidecar's fragment."""
    metadata = {"name": name}
    if of:
        obj = space.get(of, kind)
        metadata, spec = o.pod_metadata(obj) | metadata, o.template_of(obj)["spec"]
    if injected:
        more = o.pod_spec(injected)
        sidecar = more["containers"][0] | {"name": "sidecar"}
        volumes = [*spec.get("volumes", ()), *more.get("volumes", ())]
        spec = spec | {"containers": [*spec["containers"], sidecar], "volumes": volumes}
    space.create({"kind": "Pod", "metadata": metadata, "spec": spec | {"nodeName": "node"}})


def start_containers(sim, name, only=None):
    """Starts them, or starts them again."""
    pod, now = sim.get(name, "Pod"), timestamp(sim.clock.now())
    status = pod.get("status", {})
    found = {each["name"]: each for each in status.get("containerStatuses", ())}
    for container in only or [each["name"] for each in pod["spec"]["containers"]]:
        ended = {"lastState": {"terminated": {"finishedAt": now}}} if container in found else {}
        found[container] = {"name": container, "state": {"running": {"startedAt": now}}} | ended
    sim.set_status(
        name,
        "Pod",
        phase="Running",
        startTime=status.get("startTime", now),
        conditions=[{"type": "Ready", "status": "True", "lastTransitionTime": now}],
        containerStatuses=list(found.values()),
    )


def run(sim, name, of=None, **more):
    make_pod(sim, name, of, **more)
    start_containers(sim, name)


def replace_pods(sim, name="web", **more):
    """The rollout ends: one new pod has replaced the others."""
    for pod in sim.names("Pod", labelSelector=f"app={name}"):
        sim.delete(pod, "Pod")
    run(sim, f"{name}-{sim.rollouts(name)}", name, **more)
    report_healthy(sim, name)


def running(sim, *fragments, annotations=None, db=None, **settings):
    """The Secret `db`, and the Deployment `web` with the pod `web-0`, well after their start."""
    sim.pass_time("10s")
    own = o.ours(**settings) | (annotations or {})
    sim.create(o.secret("db", db, password="0", host="0"))
    sim.create(o.workload("web", *fragments or [o.env("db", "password")], annotations=own))
    replace_pods(sim)
    sim.pass_time("10s")


def write(sim, then="0s", manager="kubectl-patch", **data):
    """Writes keys of `db`, with the managedFields that the API server would then have."""
    owned = {"f:data": {f"f:{key}": {} for key, value in data.items() if value is not None}}
    entry = {"manager": manager, "time": timestamp(sim.clock.now()), "fieldsV1": owned}
    sim.patch("db", {"metadata": {"managedFields": [entry]}, "stringData": data}, "Secret")
    sim.pass_time(then)


def word(sim, name="web"):
    """As `status` prints it, once the controller has seen the last write."""
    if sim.get(name):
        report_healthy(sim, name)
    return sim.cli.status()[name]["status"]


def wait_line(sim, *keys, changed_after=None, timeout=3):
    """The last line of `wait secret/db`. Raises its UserError."""
    question = DB._replace(keys=keys)
    findings = sim.cli.query(
        lambda reader, _: wait_for_readers(
            reader, question, changed_after, (), timeout, lambda _: None
        )
    )
    return verdict_line(findings, question, changed_after)
